"""Correct how a plant was read, and time its branches."""

from __future__ import annotations

from dataclasses import replace
from numbers import Integral

from ..errors import GrowthError
from ..scene.blender.changes import Changes
from ..scene.steps import animating, marking, selection
from ..scene.steps.growing import Job
from ..scene.steps.marking import Place, Where
from ..scene.store import marks, records
from ..scene.store.marks import Mark
from ..scene.store.plants import Plant
from ..scene.store.schema import Field
from ..settings import BRANCH_TIMING
from ..work import Work, finish
from .arguments import of_type
from .calling import Objects, editing, listed


def marking_part(
    objects: Objects,
    what: str,
    place: Place | None = None,
    *,
    host: Place | None = None,
    direction: Place | None = None,
    like: bool = False,
    material: str = "",
    group: str = "",
) -> Work[Mark]:
    """`mark_kind`, `mark_root`, `mark_parent` or `mark_facing` as a generator of the share done.
    `what` is a kind, BLOOM, ROOT, PARENT or FACING."""
    for name in (what, material, group):
        of_type(name, str, "a name")
    plant = selection.the_plant(listed(objects))
    with editing(plant) as changes:
        animating.check_current(changes, plant)
        if what == marks.PARENT:
            mark = marking.parent_mark(changes, plant, place, host)
        elif what == marks.FACING:
            mark = marking.facing_mark(changes, plant, place, direction)
        else:
            mark = marking.kind_mark(changes, plant, what, Where(place, material, group), like)
        yield from _set_marks(changes, plant, [*get_marks(plant.lead), mark], rebind=True)
    return mark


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
    with a material or vertex group, or else the selected vertices. `like` marks all such parts.

    The kind BLOOM marks as petals all of the bloom that the part is of.
    """
    return finish(marking_part(objects, kind, place, like=like, material=material, group=group))


def mark_root(
    objects: Objects, place: Place | None = None, *, material: str = "", group: str = ""
) -> Mark:
    """Have growth start at a place, which replaces the roots of all that is joined to it."""
    return mark_kind(objects, marks.ROOT, place, material=material, group=group)


def mark_parent(objects: Objects, place: Place | None, host: Place) -> Mark:
    """Have the piece at `place`, or the selected one, grow from the piece at `host`."""
    return finish(marking_part(objects, marks.PARENT, place, host=host))


def mark_facing(objects: Objects, place: Place | None, direction: Place) -> Mark:
    """Say which way the bloom at `place`, or the selected one, faces. Its bud points that way."""
    return finish(marking_part(objects, marks.FACING, place, direction=direction))


def time_branch(
    objects: Objects, branch: Place | Mark | None = None, *, delay: float = 0.0, speed: float = 1.0
) -> Mark:
    """Give a branch, and all that it carries, a delay and a speed of its own. `branch` is a place
    on it, or the mark that an earlier call gave; with neither it is the selected one."""
    plant = selection.the_plant(listed(objects))
    timing = {
        name: BRANCH_TIMING[name].checked(v) for name, v in (("delay", delay), ("speed", speed))
    }
    with editing(plant) as changes:
        if not isinstance(branch, Mark):
            animating.check_current(changes, plant)
            branch = marking.timing_mark(changes, plant, branch)
        mark, before = replace(branch, **timing), get_marks(plant.lead)
        every = {each.number: each for each in (*before, mark)}
        finish(_set_marks(changes, plant, list(every.values()), rebind=False))
    return mark


def get_marks(objects: Objects = None) -> list[Mark]:
    return marks.of_lead(selection.the_plant(listed(objects)).lead)


def clear_mark(objects: Objects, mark: Mark | int) -> None:
    """Take one mark away, by itself or by its number."""
    finish(clearing_mark(objects, mark))


def clearing_mark(objects: Objects, mark: Mark | int) -> Work[None]:
    plant, number = (
        selection.the_plant(listed(objects)),
        mark.number if isinstance(mark, Mark) else mark,
    )
    left = {each.number: each for each in get_marks(plant.lead)}
    if not isinstance(number, Integral) or not (gone := left.pop(int(number), None)):
        raise GrowthError(f'"{plant.lead.name}" has no mark {number}. Take one from get_marks.')
    with editing(plant) as changes:
        yield from _set_marks(changes, plant, list(left.values()), rebind=gone.what != marks.TIMING)
        marks.remove_unused_layers(changes, plant.members)


def _set_marks(changes: Changes, plant: Plant, every: list[Mark], rebind: bool) -> Work[None]:
    records.update(changes, plant.lead, {Field.MARKS: marks.written(every)})
    if rebind:
        sources = selection.sources_among(selection.by_plant([plant.lead])[0])
        job = Job(changes, sources, {}, keeps_roots=True)
        yield from job.bind(rebuild=True, animate=False)
    else:
        animating.retime_branches(changes, plant)
