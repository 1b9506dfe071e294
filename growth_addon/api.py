"""Growth for scripts. The panel and batch use these same calls.

`objects` is an object or several, and defaults to the selection. Keyword settings are those of
docs/controls.md. Bad input raises `GrowthError`, and any failure leaves the scene as it was.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from bpy.types import Object

from .errors import GrowthError
from .export import sampling, shape_keys, staging, writing
from .export.engines import ENGINES
from .export.sampling import Baked, Work
from .export.writing import Exported
from .scene import removal, selection
from .scene.blender import current
from .scene.blender.changes import leave_edit_mode, transaction
from .scene.growing import Job, OnProgress
from .scene.playback import modifiers as playback
from .scene.store import records, state, storing
from .scene.store.records import Plant
from .scene.store.state import Status
from .settings import LIVE, Values, checked

__all__ = [
    "ENGINES", "Baked", "Exported", "GrowthError", "Plant", "Status", "animate",
    "bake_shape_keys", "bake_size", "baking", "bind", "build_skeleton", "configure", "export",
    "exporting", "get_settings", "grow", "remove", "remove_shape_keys", "status",
]  # fmt: skip

_PLAYBACK = {"frame_start", "frame_end", "delay_group", *(setting.name for setting in LIVE)}

Objects = Object | Iterable[Object] | None


def grow(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Build a skeleton, bind and animate: the objects together become one growing plant.

    A skeleton that has been edited, or a curve of your own, is kept and used.
    """
    with _job(_listed(objects), settings, on_progress) as job:
        return job.bind(rebuild=True, animate=True)


def build_skeleton(
    objects: Objects = None,
    *,
    overwrite_edits: bool = False,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Plant:
    """Make the skeleton curve, which is then the plant's `skeleton`."""
    with _job(_whole_plants(objects), settings, on_progress) as job:
        if job.has_edited_skeleton() and not overwrite_edits:
            raise GrowthError(
                f'"{job.skeleton.name}" has been edited. Press Bind to use it, or ask to '
                "overwrite the edits."
            )
        return job.build_skeleton()


def bind(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Bind every vertex to the skeleton, or to `curve`, and write the attributes."""
    with _job(_whole_plants(objects), settings, on_progress) as job:
        return job.bind(rebuild=False, animate=False)


def animate(objects: Objects = None, **settings: Any) -> Plant:
    """Add the modifier and the Progress keys to a bound plant."""
    with _job(selection.the_plant(_listed(objects)).members, settings, None) as job:
        return job.animate()


def configure(objects: Objects = None, **settings: Any) -> None:
    """Change a plant's settings. Live ones act at once; the others wait for `bind`."""
    plant, given = selection.the_plant(_listed(objects)), _checked(settings)
    values = state.settings_of(plant) | given
    if state.is_baked(plant) and given.keys() & _PLAYBACK:
        raise GrowthError(
            f'"{plant.lead.name}" plays baked shape keys, which this would not change. '
            "Press Remove Shape Keys first."
        )
    with transaction() as changes:
        state.store_settings(changes, plant.lead, values)
        if modifier := playback.modifier_of(plant.lead):
            if given.keys() & {"frame_start", "frame_end"}:
                given |= {name: values[name] for name in ("frame_start", "frame_end")}
            playback.set_controls(changes, modifier, given)
        if "delay_group" in given and state.is_bound(plant):
            leave_edit_mode(changes)
            storing.store_delays(changes, plant.players, values["delay_group"])


def get_settings(objects: Objects = None) -> Values:
    return state.settings_of(selection.the_plant(_listed(objects)))


def status(objects: Objects = None) -> Status | None:
    """Whether the plant is up to date; None if the objects are part of none."""
    lead = next(filter(None, map(records.lead_of, _listed(objects))), None)
    return state.status_of(Plant(lead)) if lead else None


def remove(objects: Objects = None) -> None:
    """Take away all that Growth added to the objects' plants."""
    chosen = _listed(objects)
    plants = records.plants_of(chosen) or [selection.the_plant(chosen)]
    with transaction() as changes:
        leave_edit_mode(changes)
        changes.on_success(lambda: removal.remove_plants(plants))


def bake_size(objects: Objects = None, **settings: Any) -> int:
    """The most bytes that shape keys can take."""
    plant = selection.the_plant(_listed(objects))
    vertices = plant.vertex_count
    return sampling.largest_size(vertices, state.settings_of(plant) | _checked(settings))


def baking(objects: Objects = None, **settings: Any) -> Work[Baked]:
    """`bake_shape_keys` as a generator of the share done. Closing it cancels the bake."""
    with _playing(objects, settings) as (players, values):
        return (yield from shape_keys.bake(players, values))


def bake_shape_keys(objects: Objects = None, **settings: Any) -> Baked:
    """Turn the live growth into keyframed shape keys, and switch its modifier off."""
    return sampling.finish(baking(objects, **settings))


def remove_shape_keys(objects: Objects = None) -> None:
    """Take the baked keys away, and switch the modifier back on."""
    plant = selection.the_plant(_listed(objects))
    with transaction() as changes:
        leave_edit_mode(changes)
        for obj in plant.players:
            changes.on_success(lambda obj=obj: removal.remove_baked(obj))


def exporting(
    path: str | PathLike[str],
    objects: Objects = None,
    *,
    engine: str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Work[Exported]:
    """`export` as a generator of the share done. Closing it cancels the export."""
    path = Path(path).absolute()
    writing.check_kind(path, engine)
    with _playing(objects, settings) as (players, values), staging.staged(path, overwrite) as stage:
        return (yield from writing.write_export(players, path, engine, values, stage))


def export(
    path: str | PathLike[str],
    objects: Objects = None,
    *,
    engine: str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Exported:
    """Write a .glb or .fbx with one morph clip; or, for an engine, a static .glb and its shader."""
    return sampling.finish(exporting(path, objects, engine=engine, overwrite=overwrite, **settings))


def _listed(objects: Objects) -> list[Object]:
    if objects is None:
        return list(current.layer().objects.selected)
    return [objects] if isinstance(objects, Object) else list(objects)


def _whole_plants(objects: Objects) -> list[Object]:
    chosen = _listed(objects)
    present = set(current.scene().objects)
    return [
        obj for plant in records.plants_of(chosen) for obj in plant.members if obj in present
    ] + chosen


def _checked(settings: Values) -> Values:
    """Scripts may give the curve as an object."""
    curve = settings.get("curve")
    return checked(settings | {"curve": curve.name} if isinstance(curve, Object) else settings)


@contextmanager
def _job(objects: list[Object], settings: Values, on_progress: OnProgress | None) -> Iterator[Job]:
    given = _checked(settings)
    with transaction() as changes:
        leave_edit_mode(changes)
        yield Job(changes, selection.sources_among(objects), given, on_progress or (lambda _: None))


@contextmanager
def _playing(objects: Objects, settings: Values) -> Iterator[tuple[list[Object], Values]]:
    plant = selection.the_plant(_listed(objects))
    given = _checked(settings)
    for name in given.keys() - {"tolerance", "max_keys"}:
        raise GrowthError(
            f"{name} does not apply to a bake or an export. Set it with configure first."
        )
    if not state.is_bound(plant) or not all(map(playback.modifier_of, plant.players)):
        raise GrowthError(f'"{plant.lead.name}" is not animated. Press Grow first.')
    with transaction() as changes:
        leave_edit_mode(changes)
        yield plant.players, state.settings_of(plant) | given
