"""Hide an object while another plays for it, and show it again."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..blender import visibility
from ..blender.changes import Changes
from ..store import derived, keyframes, records
from ..store.schema import HOLD, Field
from . import schedules
from .schedules import RENDER


def hide(changes: Changes, objects: list[Any]) -> None:
    for obj in objects:
        flags = [getattr(obj, name) for name in visibility.FLAGS]
        held = [name for name in visibility.FLAGS if _hold(changes, obj, name)]
        before = list(records.get(obj, Field.HIDDEN_BEFORE, flags))
        records.update(
            changes, obj, {Field.HIDDEN_BEFORE: before, Field.HELD_HIDDEN: " ".join(held) or None}
        )
    visibility.set_flags(changes, dict.fromkeys(objects, (True, True)))


def _hold(changes: Changes, obj: Any, name: str) -> bool:
    """Keys or a driver would show it again on the next frame. Says whether it has either."""
    if not (curve := _driver(obj, name)):
        if keyed := bool(keyframes.frame_range(obj, name)):
            obj.driver_add(name).driver.expression = "1"
            changes.on_failure(partial(obj.driver_remove, name))
        return keyed
    if not (schedules.is_only_a_hold(obj, curve) or schedules.hold_on(curve)):
        hold = curve.modifiers.new("LIMITS")
        changes.on_failure(partial(curve.modifiers.remove, hold))
        hold.name, hold.use_min_y, hold.use_max_y = HOLD, True, True
        hold.max_y = hold.min_y = 1
    return True


def _driver(obj: Any, name: str) -> Any:
    return obj.animation_data and obj.animation_data.drivers.find(name)


def _held_drivers(obj: Any) -> list[Any]:
    names = records.get(obj, Field.HELD_HIDDEN, "").split()
    return list(filter(None, (_driver(obj, name) for name in names)))


def pass_on_schedule(changes: Changes, originals: list[Any], player: Any) -> None:
    """Keys or a driver that take the originals out of renders do so to what plays for them."""
    wanted, own = set(map(schedules.of, originals)), schedules.of(player)
    schedule = wanted.pop() if len(wanted) == 1 else None
    if schedule == own or schedules.is_artists(player):
        return
    untouched = not derived.is_touched(player)
    if former := _driver(player, RENDER):
        _remove_driver(changes, player, former)
    changes.set(player, RENDER, bool(own_switch(originals[0])))
    if schedule:
        keyframes.animation_of(changes, player)
        schedules.give(player, schedule)
        changes.on_failure(partial(player.driver_remove, RENDER))
    records.update(changes, player, {Field.MIRRORED_SCHEDULE: schedule and str(schedule)})
    hide(changes, [obj for obj in (*originals, player) if records.get(obj, Field.HIDDEN_BEFORE)])
    if untouched:
        derived.mark_untouched(changes, player)


def follow_instanced(changes: Changes, original: Any, player: Any) -> None:
    """An instance does not render while the collection that it shows is off in renders."""
    off = bool(original.instance_collection and original.instance_collection.hide_render)
    if off == records.get(player, Field.INSTANCED_OFF, False):
        return
    untouched, hidden = not derived.is_touched(player), off or bool(own_switch(original))
    switch(changes, player, hidden)
    records.update(changes, player, {Field.INSTANCED_OFF: off or None})
    if untouched:
        derived.mark_untouched(changes, player)


def own_switch(obj: Any) -> bool | None:
    """Whether the artist has it off in renders; None if keys or its collection decide that."""
    if schedules.of(obj) or records.get(obj, Field.INSTANCED_OFF):
        return None
    return is_off(obj)


def is_off(obj: Any) -> bool:
    """Its switch for renders, as it is when Growth does not hide it."""
    return bool(records.get(obj, Field.HIDDEN_BEFORE, [0, obj.hide_render])[1])


def stays_off(obj: Any) -> bool:
    return is_off(obj) and not schedules.of(obj)


def switch(changes: Changes, obj: Any, off: bool) -> None:
    """In renders. One that Growth has hidden is so once it is shown again."""
    if before := records.get(obj, Field.HIDDEN_BEFORE):
        records.update(changes, obj, {Field.HIDDEN_BEFORE: [bool(before[0]), off]})
    else:
        changes.set(obj, RENDER, off)


def keep_out_of_renders(changes: Changes, players: dict[Any, list[Any]]) -> None:
    """An original that is shown to be edited would render fully grown beside its stand-in."""
    on = [o for o in players if not o.hide_render and records.get(o, Field.HIDDEN_BEFORE)]
    if on := [obj for obj in on if not records.get(obj, Field.HELD_HIDDEN)]:
        visibility.set_flags(changes, {obj: (obj.hide_viewport, True) for obj in on})
        stand_in = players[on[0]][0].name
        changes.tell(f'"{on[0].name}" is off in renders again, since "{stand_in}" shows it.')


def _remove_driver(changes: Changes, obj: Any, curve: Any) -> None:
    """A spare object holds a copy until the step is over, so that a failure can bring it back."""
    changes.delete([spare := changes.new_object("Growth", None)])
    drivers = obj.animation_data.drivers
    kept = spare.animation_data_create().drivers.from_existing(src_driver=curve)
    changes.on_failure(lambda: drivers.from_existing(src_driver=kept))
    drivers.remove(curve)


def show_again(changes: Changes, objects: list[Any]) -> None:
    hidden = [obj for obj in objects if records.get(obj, Field.HIDDEN_BEFORE)]
    visibility.set_flags(changes, {o: list(records.get(o, Field.HIDDEN_BEFORE)) for o in hidden})
    for obj in hidden:
        for curve in _held_drivers(obj):
            if hold := schedules.hold_on(curve):
                changes.set(hold, "mute", True)
                changes.on_success(partial(curve.modifiers.remove, hold))
            elif schedules.is_only_a_hold(obj, curve):
                changes.set(curve, "mute", True)
                changes.on_success(partial(obj.driver_remove, curve.data_path))
        records.update(changes, obj, dict.fromkeys((Field.HIDDEN_BEFORE, Field.HELD_HIDDEN)))


def rendered(objects: list[Any]) -> list[Any]:
    """Those that the artist has on in renders at any time, whatever Growth did to their flags."""
    off = visibility.in_unrendered_collections(lambda each: not records.role(each))
    return [obj for obj in objects if obj not in off and not stays_off(obj)]


def reveal(changes: Changes, objects: list[Any]) -> None:
    """Have Blender evaluate objects, for as long as the changes last."""
    for obj in objects:
        for curve in _held_drivers(obj):
            if hold := schedules.hold_on(curve):
                changes.set(hold, "min_y", 0)
                changes.set(hold, "max_y", 0)
            elif schedules.is_only_a_hold(obj, curve):
                changes.set(curve.driver, "expression", "0")
    visibility.reveal(changes, objects)
