"""Bake, rig and export."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import GrowthError
from ..export import rigging, sampling, shape_keys, staging, writing
from ..export.rigging import Rigged
from ..export.sampling import Baked
from ..export.writing import Exported
from ..scene import following
from ..scene.binding import migrations, recorded
from ..scene.blender.changes import Changes, leave_edit_mode, temporarily
from ..scene.fields import poses, upkeep
from ..scene.fields.handle import Scattered
from ..scene.steps import animating, housekeeping, recordings, selection
from ..scene.store.plants import Plant
from ..scene.store.stored_settings import settings_of
from ..settings import SETTINGS, Stage, Values
from ..work import Work, finish
from .arguments import of_type
from .calling import Objects, checked_settings, editing, field_among, listed


def bake_size(objects: Objects = None, **settings: Any) -> int:
    """The most bytes that shape keys can take."""
    plant = selection.the_plant(listed(objects))
    return sampling.largest_size(
        plant.vertex_count, settings_of(plant) | checked_settings(settings)
    )


def baking(objects: Objects = None, **settings: Any) -> Work[Baked]:
    """`bake_shape_keys` as a generator of the share done. Closing it cancels the bake."""
    plant = selection.the_plant(listed(objects))
    with editing(plant) as changes:
        recordings.check_unrigged(plant.lead)
        values = _playing(changes, plant, settings)
        baked = yield from shape_keys.bake(changes, list(plant.hosts), plant.vertex_count, values)
        recorded.remember(changes, plant)
        housekeeping.tidy(changes, plant)
    return baked


def bake_shape_keys(objects: Objects = None, **settings: Any) -> Baked:
    """Turn the live growth into keyframed shape keys, and switch its modifier off."""
    return finish(baking(objects, **settings))


def remove_shape_keys(objects: Objects = None) -> None:
    """Take the baked keys away, and switch the modifier back on."""
    plant = selection.the_plant(listed(objects))
    with editing(plant) as changes:
        recordings.check_unrigged(plant.lead)
        recordings.unbake(changes, list(plant.hosts))
        housekeeping.tidy(changes, plant)


def making_rig(objects: Objects = None, **settings: Any) -> Work[Rigged]:
    """`make_rig` as a generator of the share done. Closing it cancels."""
    plant = selection.the_plant(listed(objects))
    with editing(plant) as changes:
        recordings.check_unrigged(plant.lead)
        rigged = yield from rigging.make_rig(changes, plant, _playing(changes, plant, settings))
        recorded.remember(changes, plant)
        housekeeping.tidy(changes, plant)
    return rigged


def make_rig(objects: Objects = None, **settings: Any) -> Rigged:
    """Put an armature with an action, and a skinned copy of the plant, in the plant's place."""
    return finish(making_rig(objects, **settings))


def remove_rig(objects: Objects = None) -> None:
    """Take the armature and the skinned copy away, and play the live growth again."""
    plant = selection.the_plant(listed(objects))
    with editing(plant) as changes:
        recordings.remove(changes, plant)
        housekeeping.tidy(changes, plant)


def exporting(
    path: str | PathLike[str],
    objects: Objects = None,
    *,
    engine: str | None = None,
    rig: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Work[Exported]:
    """`export` as a generator of the share done. Closing it cancels the export."""
    path = Path(of_type(path, str | PathLike, "a path")).absolute()
    writing.check_kind(path, engine, rig)
    target = field_among(objects) or selection.the_plant(listed(objects))
    with temporarily() as changes, staging.staged(path, overwrite) as draft:
        leave_edit_mode(changes)
        if isinstance(target, Scattered):
            for name in settings:
                raise GrowthError(f"{name} does not apply to a field's export. Leave it out.")
            for plant in filter(None, map(poses.plant_of, target.poses)):
                animating.check_current(changes, plant)
            following.follow(changes)
            upkeep.check_current(target)
            return (yield from writing.write_field(target, path, engine, draft))
        migrations.migrate(changes, target)
        values = _playing(changes, target, settings)
        return (yield from writing.write_export(target, path, engine, rig, values, draft))


def export(
    path: str | PathLike[str],
    objects: Objects = None,
    *,
    engine: str | None = None,
    rig: bool = False,
    overwrite: bool = False,
    **settings: Any,
) -> Exported:
    """Write a .glb or .fbx with one clip, of morph targets or of a rig; or, for an engine, a static
    model with its shader."""
    work = exporting(path, objects, engine=engine, rig=rig, overwrite=overwrite, **settings)
    return finish(work)


def _playing(changes: Changes, plant: Plant, settings: Values) -> Values:
    """The settings for a bake or an export, of a plant that is fit for one."""
    given = checked_settings(settings)
    for name in (name for name in given if SETTINGS[name].stage is not Stage.BAKE):
        raise GrowthError(
            f"{name} does not apply to a bake or an export. Set it with configure first."
        )
    animating.check_current(changes, plant)
    return settings_of(plant) | given
