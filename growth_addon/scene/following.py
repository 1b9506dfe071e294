"""Have all that Growth made from the artist's data take in what has changed in that.

Every call of the API does this, and so do a render, a save and, in the window, a pause in editing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import bpy

from ..errors import GrowthError
from .binding import dressing, migrations, recorded, tracking
from .blender import changes as journal
from .blender import current, main_thread, sculpts, undoing
from .blender.access import is_being_edited, is_linked
from .blender.changes import Changes, transaction
from .fields import instancing, poses, upkeep
from .playback import material_copies, passing_state, selections
from .stand_ins import homes, looks
from .steps import animating, duplicates, housekeeping, recordings
from .store import overrides, records, schema
from .store.plants import Plant, is_lead
from .store.schema import Field

Step = Callable[[Changes], object]


def _plants() -> list[Plant]:
    """Those that can be changed here. Any scene may be rendered from the one that is open."""
    leads = (obj for obj in current.objects_in_scenes() if is_lead(obj))
    own = (obj for obj in leads if not is_linked(obj))
    return [Plant(obj) for obj in own if records.format_of(obj) <= schema.FORMAT]


def _bring_back(plant: Plant, changes: Changes) -> bool:
    migrations.migrate(changes, plant)
    recordings.remove(changes, plant)
    housekeeping.stow(changes, plant)
    return True


def _follow_looks(plant: Plant, changes: Changes) -> None:
    if records.format_of(plant.lead) == schema.FORMAT:
        looks.follow(changes, plant.hosts)


def _take_in(plant: Plant, changes: Changes) -> bool:
    if not bpy.app.background and recorded.is_baked(plant):  # the panel cannot read them itself
        for obj in tracking.all_shown(plant.hosts):
            sculpts.checksum(obj)
    if changed := animating.take_in_edits(changes, plant):
        housekeeping.stow(changes, plant)
    return changed


def _plant_steps() -> list[Step]:
    plants = _plants()
    if bpy.context.mode != "OBJECT":  # what is being edited has not reached its mesh yet
        at_rest = (plant for plant in plants if not any(map(is_being_edited, plant.players)))
        return [partial(_follow_looks, plant) for plant in at_rest]
    lost = recorded.leads_of_lost(current.scene().objects)
    steps: list[Step] = [partial(_bring_back, plant) for plant in plants if plant.lead in lost]
    return steps + [partial(step, plant) for plant in plants for step in (_follow_looks, _take_in)]


def follow(changes: Changes) -> None:
    """What cannot follow stays as it is and says so in its status, and holds up nothing else."""

    def attempted(steps: list[Step]) -> bool:
        changed = False
        for step in steps:
            with suppress(GrowthError), changes.attempt() as own:
                changed |= bool(step(own))
        return changed

    overrides.point_at_each_other(changes)
    duplicates.free_recordings(changes)
    duplicates.untie_reparented(changes)
    housekeeping.take_helpers_out(changes)
    changed = attempted(_plant_steps())
    dressing.dress_all(changes)
    selections.tell_of_hidden(changes)
    upkeep.part_from_others(changes)
    fields = [field for field in upkeep.every() if not changes.is_doomed(field.object)]
    steps: list[Step] = [partial(upkeep.follow, field=field) for field in fields]
    steps += [partial(poses.follow, poses=each) for each in poses.every(changes)]
    steps += [partial(instancing.connect, node=node) for node in instancing.editable_nodes()]
    if attempted(steps) or changed:
        housekeeping.sweep(changes)


@contextmanager
def _unasked() -> Iterator[Changes]:
    """A transaction that no button has asked for, and so no undo step follows."""
    with transaction() as changes:
        yield changes
        if not changes.is_empty():
            undoing.note_unrecorded_change()


def refresh() -> None:
    with _unasked() as changes:
        follow(changes)


@bpy.app.handlers.persistent
def _before_saving(*_: Any) -> None:
    if not (journal.under_way or bpy.app.is_job_running("RENDER")):
        refresh()


@bpy.app.handlers.persistent
def _before_render(*_: Any) -> None:
    main_thread.run(lambda: journal.under_way or refresh())


@bpy.app.handlers.persistent
def _before_rendered_frame(*_: Any) -> None:
    """The artist's own handlers may change a material on each frame, and have yet to run."""
    waiting = bpy.app.handlers.frame_change_post
    if _after_own_handlers not in waiting and any(map(material_copies.is_copy, bpy.data.materials)):
        waiting.append(_after_own_handlers)


def _after_own_handlers(*_: Any) -> None:
    """Once only: motion blur changes the frame again, when the engine is reading the materials."""
    bpy.app.handlers.frame_change_post.remove(_after_own_handlers)
    main_thread.run(_follow_materials)


def _follow_materials() -> None:
    copies = filter(material_copies.is_copy, bpy.data.materials)
    if not (journal.under_way or all(map(material_copies.is_current, copies))):
        with _unasked() as changes:
            dressing.dress_all(changes)


@bpy.app.handlers.persistent
def _before_update(*_: Any) -> None:
    if not (journal.under_way or any(map(bpy.app.is_job_running, ("RENDER", "OBJECT_BAKE")))):
        passing_state.mirror()


@bpy.app.handlers.persistent
def _after_opening(*_: Any) -> None:
    """Take the fingerprints that an earlier release did not, so that edits from now on show."""
    journal.told.clear()
    homes.note_names()
    if journal.under_way:
        return
    with _unasked() as changes:
        overrides.point_at_each_other(changes)
        material_copies.mark_alike_as_untouched(changes)
        for plant in _plants():
            if recorded.is_baked(plant) and not records.get(plant.lead, Field.RECORDED_FROM):
                recorded.remember(changes, plant)
        for each in poses.every(changes):
            if (plant := poses.plant_of(each)) and not records.get(each, Field.MADE_FROM):
                poses.remember(changes, each, plant)
        for field in upkeep.every():
            if field.layout and not records.get(field.object, Field.MADE_FROM):
                upkeep.remember_sources(changes, field)


def _subscriptions() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.render_init, _before_render),
        (handlers.render_pre, _before_rendered_frame),
        (handlers.save_pre, _before_saving),
        (handlers.depsgraph_update_pre, _before_update),
        (handlers.object_bake_pre, _before_update),
        (handlers.load_post, _after_opening),
        *((each, undoing.before_undo) for each in (handlers.undo_pre, handlers.redo_pre)),
        *((each, undoing.after_undo) for each in (handlers.undo_post, handlers.redo_post)),
    ]


def watch() -> None:
    """Safe to call again. Scripts need not register the add-on, so the API calls it too."""
    main_thread.start_serving()
    for listeners, listener in _subscriptions():
        if listener not in listeners:
            listeners.append(listener)


def stop_watching() -> None:
    main_thread.stop_serving()
    for listeners, listener in _subscriptions():
        if listener in listeners:
            listeners.remove(listener)
