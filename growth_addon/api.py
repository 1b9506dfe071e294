"""Growth for scripts. The panel and batch use these same calls.

`objects` is an object or several, and defaults to the selection. Keyword settings are those of
docs/controls.md. Bad input raises `GrowthError`, and any failure leaves the scene as it was.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from bpy.types import Object

from .errors import GrowthError
from .export import sampling, shape_keys, staging, writing
from .export.engines import ENGINES
from .export.sampling import Baked
from .export.writing import Exported
from .scene import animating, marking, removal, selection
from .scene.blender import current
from .scene.blender.changes import Changes, leave_edit_mode, temporarily, transaction
from .scene.growing import Job
from .scene.marking import Place, Where
from .scene.store import marks, migrations, records
from .scene.store import status as statuses
from .scene.store.marks import Mark
from .scene.store.plants import Plant, lead_of, plants_of
from .scene.store.schema import Field
from .scene.store.status import Status
from .scene.store.stored_settings import settings_of
from .settings import BRANCH_TIMING, SETTINGS, Stage, Values, checked
from .work import OnProgress, Work, finish, part

__all__ = [
    "ENGINES", "Baked", "Exported", "GrowthError", "Plant", "Status", "animate",
    "bake_shape_keys", "bake_size", "baking", "bind", "binding", "build_skeleton",
    "building_skeleton", "configure", "export", "exporting", "get_settings", "grow", "growing",
    "remove", "remove_shape_keys", "status",
]  # fmt: skip

Objects = Object | Iterable[Object] | None


def growing(objects: Objects = None, **settings: Any) -> Work[Plant]:
    """`grow` as a generator of the share done. Closing it cancels."""
    groups = selection.kept_apart(_listed(objects))
    return _for_each(groups, settings, lambda job: job.bind(rebuild=True, animate=True))


def grow(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Build a skeleton, bind and animate: the objects together become one growing plant.

    Copies, and plants with settings of their own, stay apart. A skeleton that has been edited, or a curve
    of your own, is kept and used.
    """
    return finish(growing(objects, **settings), on_progress)


def building_skeleton(
    objects: Objects = None, *, overwrite_edits: bool = False, **settings: Any
) -> Work[Plant]:
    """`build_skeleton` as a generator of the share done. Closing it cancels."""

    def build(job: Job) -> Work[Plant]:
        if job.has_edited_skeleton() and not overwrite_edits:
            raise GrowthError(
                f'"{job.skeleton.name}" has been edited. Press Bind to use it, or ask to '
                "overwrite the edits."
            )
        return job.build_skeleton()

    return _for_each(selection.by_plant(_listed(objects)), settings, build)


def build_skeleton(
    objects: Objects = None,
    *,
    overwrite_edits: bool = False,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Plant:
    """Make the skeleton curve, which is then the plant's `skeleton`."""
    work = building_skeleton(objects, overwrite_edits=overwrite_edits, **settings)
    return finish(work, on_progress)


def binding(objects: Objects = None, **settings: Any) -> Work[Plant]:
    """`bind` as a generator of the share done. Closing it cancels."""
    groups = selection.by_plant(_listed(objects))
    return _for_each(groups, settings, lambda job: job.bind(rebuild=False, animate=False))


def bind(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Bind every vertex to the skeleton, or to `curve`. Several plants are each bound alone."""
    return finish(binding(objects, **settings), on_progress)


def animate(objects: Objects = None, **settings: Any) -> Plant:
    """Add the modifier and the Progress keys to a bound plant, or bring them up to date."""
    members, given = selection.the_plant(_listed(objects)).members, _checked(settings)
    with _editing() as changes:
        return Job(changes, selection.sources_among(members), given).animate()


def configure(objects: Objects = None, **settings: Any) -> None:
    """Change a plant's settings. Live ones act at once; the others wait for `bind`."""
    plant, given = selection.the_plant(_listed(objects)), _checked(settings)
    with transaction() as changes:
        animating.configure(changes, plant, given)


def get_settings(objects: Objects = None) -> Values:
    return settings_of(selection.the_plant(_listed(objects)))


def status(objects: Objects = None) -> Status | None:
    """Whether the plant is up to date; None if the objects are part of none."""
    lead = next(filter(None, map(lead_of, _listed(objects))), None)
    for obj in current.layer().objects.selected if lead else ():
        if obj.mode == "EDIT":
            obj.update_from_editmode()
    return statuses.status_of(Plant(lead)) if lead else None


def mark_kind(
    objects: Objects,
    kind: str,
    place: Place | None = None,
    *,
    like: bool = False,
    material: str = "",
    group: str = "",
) -> Mark:
    """Say what a part is, and bind again. It is the one at `place` on the finished plant, or that
    with a material or vertex group, or else the selected vertices. `like` marks all such parts."""
    where = Where(place, material, group)
    return finish(
        marking_part(
            objects, lambda changes, plant: marking.kind_mark(changes, plant, kind, where, like)
        )
    )


def mark_root(
    objects: Objects, place: Place | None = None, *, material: str = "", group: str = ""
) -> Mark:
    """Have growth start at a place, which replaces the roots of all that is joined to it."""
    return mark_kind(objects, marks.ROOT, place, material=material, group=group)


def mark_parent(objects: Objects, place: Place | None, host: Place) -> Mark:
    """Have the piece at `place`, or the selected one, grow from the piece at `host`."""
    return finish(
        marking_part(
            objects, lambda changes, plant: marking.parent_mark(changes, plant, place, host)
        )
    )


def marking_part(objects: Objects, make: Callable[[Changes, Plant], Mark]) -> Work[Mark]:
    plant = selection.the_plant(_listed(objects))
    with _editing(plant) as changes:
        animating.check_current(changes, plant)
        mark = make(changes, plant)
        yield from _set_marks(changes, plant, [*get_marks(plant.lead), mark], rebind=True)
    return mark


def time_branch(
    objects: Objects, branch: Place | Mark | None = None, *, delay: float = 0.0, speed: float = 1.0
) -> Mark:
    """Give a branch, and all that it carries, a delay and a speed of its own. `branch` is a place
    on it, or the mark that an earlier call gave; with neither it is the selected one."""
    plant = selection.the_plant(_listed(objects))
    timing = {
        name: BRANCH_TIMING[name].checked(v) for name, v in (("delay", delay), ("speed", speed))
    }
    with _editing(plant) as changes:
        if not isinstance(branch, Mark):
            animating.check_current(changes, plant)
            branch = marking.timing_mark(changes, plant, branch)
        mark, before = replace(branch, **timing), get_marks(plant.lead)
        every = {each.number: each for each in (*before, mark)}
        finish(_set_marks(changes, plant, list(every.values()), rebind=False))
    return mark


def get_marks(objects: Objects = None) -> list[Mark]:
    return marks.of_lead(selection.the_plant(_listed(objects)).lead)


def clear_mark(objects: Objects, mark: Mark | int) -> None:
    """Take one mark away, by itself or by its number."""
    finish(clearing_mark(objects, mark))


def clearing_mark(objects: Objects, mark: Mark | int) -> Work[None]:
    plant, number = (
        selection.the_plant(_listed(objects)),
        mark.number if isinstance(mark, Mark) else mark,
    )
    left = {each.number: each for each in get_marks(plant.lead)}
    if not (gone := left.pop(number, None)):
        raise GrowthError(f'"{plant.lead.name}" has no mark {number}. Take one from get_marks.')
    with _editing(plant) as changes:
        yield from _set_marks(changes, plant, list(left.values()), rebind=gone.what != marks.TIMING)
        marks.remove_unused_layers(changes, plant.members)


def _set_marks(changes: Changes, plant: Plant, every: list[Mark], rebind: bool) -> Work[None]:
    records.update(changes, plant.lead, {Field.MARKS: marks.written(every)})
    if rebind:
        job = Job(changes, selection.sources_among(selection.by_plant([plant.lead])[0]), {})
        yield from job.bind(rebuild=True, animate=False)
    else:
        animating.retime_branches(changes, plant)


def remove(objects: Objects = None) -> None:
    """Take away all that Growth added to the objects' plants."""
    chosen = _listed(objects)
    plants = plants_of(chosen) or [selection.the_plant(chosen)]
    with _editing(*plants) as changes:
        removal.remove_plants(changes, plants)


def bake_size(objects: Objects = None, **settings: Any) -> int:
    """The most bytes that shape keys can take."""
    plant = selection.the_plant(_listed(objects))
    return sampling.largest_size(plant.vertex_count, settings_of(plant) | _checked(settings))


def baking(objects: Objects = None, **settings: Any) -> Work[Baked]:
    """`bake_shape_keys` as a generator of the share done. Closing it cancels the bake."""
    plant = selection.the_plant(_listed(objects))
    with _editing(plant) as changes:
        values = _playing(changes, plant, settings)
        baked = yield from shape_keys.bake(changes, list(plant.hosts), plant.vertex_count, values)
        removal.tidy(changes, plant)
    return baked


def bake_shape_keys(objects: Objects = None, **settings: Any) -> Baked:
    """Turn the live growth into keyframed shape keys, and switch its modifier off."""
    return finish(baking(objects, **settings))


def remove_shape_keys(objects: Objects = None) -> None:
    """Take the baked keys away, and switch the modifier back on."""
    plant = selection.the_plant(_listed(objects))
    with _editing(plant) as changes:
        removal.unbake(changes, list(plant.hosts))
        removal.tidy(changes, plant)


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
    plant = selection.the_plant(_listed(objects))
    with temporarily() as changes, staging.staged(path, overwrite) as draft:
        leave_edit_mode(changes)
        migrations.migrate(changes, plant)
        values = _playing(changes, plant, settings)
        return (yield from writing.write_export(plant, path, engine, values, draft))


def export(
    path: str | PathLike[str],
    objects: Objects = None,
    *,
    engine: str | None = None,
    overwrite: bool = False,
    **settings: Any,
) -> Exported:
    """Write a .glb or .fbx with one morph clip; or, for an engine, a static .glb and its shader."""
    return finish(exporting(path, objects, engine=engine, overwrite=overwrite, **settings))


def _listed(objects: Objects) -> list[Object]:
    if objects is None:
        return list(current.layer().objects.selected)
    return [objects] if isinstance(objects, Object) else list(objects)


def _checked(settings: Values) -> Values:
    """Scripts may give the curve as an object."""
    curve = settings.get("curve")
    return checked(settings | {"curve": curve.name} if isinstance(curve, Object) else settings)


@contextmanager
def _editing(*plants: Plant) -> Iterator[Changes]:
    """A transaction in Object Mode, in which some plants are in today's format."""
    selection.check_local([obj for plant in plants for obj in plant.members])
    with transaction() as changes:
        leave_edit_mode(changes)
        for plant in plants:
            migrations.migrate(changes, plant)
        yield changes


def _for_each(
    groups: list[list[Object]], settings: Values, act: Callable[[Job], Work[Plant]]
) -> Work[Plant]:
    """One job for each group of objects, all or none. Gives the first plant."""
    given, plants = _checked(settings), list[Plant]()
    with _editing() as changes:
        for index, group in enumerate(groups):
            job = Job(changes, selection.sources_among(group), given)
            plants.append(
                (yield from part(act(job), index / len(groups), (index + 1) / len(groups)))
            )
    return plants[0]


def _playing(changes: Changes, plant: Plant, settings: Values) -> Values:
    """The settings for a bake or an export, of a plant that is fit for one."""
    given = _checked(settings)
    for name in (name for name in given if SETTINGS[name].stage is not Stage.BAKE):
        raise GrowthError(
            f"{name} does not apply to a bake or an export. Set it with configure first."
        )
    animating.check_current(changes, plant)
    return settings_of(plant) | given
