"""Grow a plant, change it and take the growth away."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bpy.types import Object

from ..errors import GrowthError
from ..scene import following
from ..scene.binding import status as statuses
from ..scene.binding.status import Status
from ..scene.blender import current
from ..scene.blender.changes import temporarily, transaction
from ..scene.fields import handle, scattering, upkeep
from ..scene.steps import animating, removal, selection
from ..scene.steps.growing import Job
from ..scene.store import records
from ..scene.store.plants import Plant, lead_of, plants_of
from ..scene.store.schema import FORMAT, Role
from ..scene.store.stored_settings import settings_of
from ..settings import Values
from ..work import OnProgress, Work, finish, part
from .arguments import existing, progress_function
from .calling import Objects, checked_settings, editing, field_among, listed


def growing(objects: Objects = None, **settings: Any) -> Work[Plant]:
    """`grow` as a generator of the share done. Closing it cancels."""
    groups = selection.kept_apart(listed(objects, whole_plants=True))
    return _for_each(groups, settings, lambda job: job.bind(rebuild=True, animate=True))


def grow(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Build a skeleton, bind and animate: the objects together become one growing plant.

    Copies, and plants with settings of their own, stay apart. A skeleton that has been edited, or
    a curve of your own, is kept and used.
    """
    return finish(growing(objects, **settings), progress_function(on_progress))


def building_skeleton(
    objects: Objects = None, *, overwrite_edits: bool = False, **settings: Any
) -> Work[Plant]:
    """`build_skeleton` as a generator of the share done. Closing it cancels."""

    def build(job: Job) -> Work[Plant]:
        if job.has_edited_skeleton() and not overwrite_edits:
            raise GrowthError(
                f'"{job.found.skeleton.name}" has been edited. Press Bind to use it, or ask to '
                "overwrite the edits."
            )
        return job.build_skeleton()

    return _for_each(selection.by_plant(listed(objects)), settings, build)


def build_skeleton(
    objects: Objects = None,
    *,
    overwrite_edits: bool = False,
    on_progress: OnProgress | None = None,
    **settings: Any,
) -> Plant:
    """Make the skeleton curve, which is then the plant's `skeleton`."""
    work = building_skeleton(objects, overwrite_edits=overwrite_edits, **settings)
    return finish(work, progress_function(on_progress))


def binding(objects: Objects = None, **settings: Any) -> Work[Plant]:
    """`bind` as a generator of the share done. Closing it cancels."""
    groups = selection.by_plant(listed(objects))
    return _for_each(groups, settings, lambda job: job.bind(rebuild=False, animate=False))


def bind(
    objects: Objects = None, *, on_progress: OnProgress | None = None, **settings: Any
) -> Plant:
    """Bind every vertex to the skeleton, or to `curve`. Several plants are each bound alone."""
    return finish(binding(objects, **settings), progress_function(on_progress))


def animate(objects: Objects = None, **settings: Any) -> Plant:
    """Add the modifier and the Progress keys to a bound plant, or bring them up to date."""
    members, given = selection.the_plant(listed(objects)).members, checked_settings(settings)
    with editing() as changes:
        return Job(changes, selection.sources_among(members), given).animate()


def configure(objects: Objects = None, **settings: Any) -> None:
    """Change a plant's or a field's settings. Live ones act at once; others wait for `bind`."""
    following.watch()
    with transaction() as changes:
        if field := field_among(objects):
            given = scattering.checked_settings(existing(settings), len(field.poses), field.ground)
            scattering.configure(changes, field, given)
        else:
            plant = selection.the_plant(listed(objects))
            animating.configure(changes, plant, checked_settings(settings))
        following.follow(changes)


def get_settings(objects: Objects = None) -> Values:
    if field := field_among(objects):
        return handle.settings_of(field)
    return settings_of(selection.the_plant(listed(objects)))


def status(objects: Objects = None) -> Status | None:
    """Whether a plant or a field is up to date; None if the objects are part of neither."""
    following.watch()
    fields = (obj for obj in listed(objects) if records.role(obj) == Role.FIELD)
    if (obj := next(fields, None)) and records.format_of(obj) > FORMAT:
        return Status.NEWER
    if field := handle.field_of(obj):
        with temporarily():  # which allows what takes an evaluation to find out
            return upkeep.status_of(field)
    lead = next(filter(None, map(lead_of, listed(objects))), None)
    for obj in current.layer().objects.selected if lead else ():
        if obj and obj.mode == "EDIT":  # one that was just deleted is listed as None
            obj.update_from_editmode()
    with temporarily():
        return statuses.status_of(Plant(lead)) if lead else None


def remove(objects: Objects = None) -> None:
    """Take away the fields among the objects, and all that Growth added to their plants."""
    chosen = listed(objects)
    fields = list(filter(None, map(handle.field_of, chosen)))
    plants = plants_of(chosen) or ([] if fields else [selection.the_plant(chosen)])
    with editing(*plants) as changes:
        scattering.remove(changes, fields)
        removal.remove_plants(changes, plants)


def _for_each(
    groups: list[list[Object]], settings: Values, act: Callable[[Job], Work[Plant]]
) -> Work[Plant]:
    """One job for each group of objects, all or none. Gives the first plant."""
    given, plants = checked_settings(settings), list[Plant]()
    with editing() as changes:
        for index, group in enumerate(groups):
            job = Job(changes, selection.sources_among(group), given)
            plants.append(
                (yield from part(act(job), index / len(groups), (index + 1) / len(groups)))
            )
    return plants[0]
