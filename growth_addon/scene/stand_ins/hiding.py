"""Hide an object while another plays for it, and show it again."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..blender import visibility
from ..blender.changes import Changes
from ..store import keyframes, records
from ..store.schema import Field


def hide(changes: Changes, objects: list[Any]) -> None:
    for obj in objects:
        flags = [getattr(obj, name) for name in visibility.FLAGS]
        held = records.get(obj, Field.HELD_HIDDEN, "").split()
        for name in visibility.FLAGS:
            # Keys would show it again on the next frame; a driver overrules them.
            if keyframes.frame_range(obj, name) and not obj.animation_data.drivers.find(name):
                obj.driver_add(name).driver.expression = "1"
                changes.on_failure(partial(obj.driver_remove, name))
                held.append(name)
        before = list(records.get(obj, Field.HIDDEN_BEFORE, flags))
        records.update(
            changes, obj, {Field.HIDDEN_BEFORE: before, Field.HELD_HIDDEN: " ".join(held) or None}
        )
    visibility.set_flags(changes, dict.fromkeys(objects, (True, True)))


def show_again(changes: Changes, objects: list[Any]) -> None:
    hidden = [obj for obj in objects if records.get(obj, Field.HIDDEN_BEFORE)]
    visibility.set_flags(changes, {o: list(records.get(o, Field.HIDDEN_BEFORE)) for o in hidden})
    for obj in hidden:
        for name in records.get(obj, Field.HELD_HIDDEN, "").split():
            changes.set(obj.animation_data.drivers.find(name), "mute", True)
            changes.on_success(partial(obj.driver_remove, name))
        records.update(changes, obj, dict.fromkeys((Field.HIDDEN_BEFORE, Field.HELD_HIDDEN)))


def rendered(objects: list[Any]) -> list[Any]:
    """Those that the artist has left on in renders, whatever Growth has done to their flags."""
    off = visibility.in_unrendered_collections(lambda each: not records.role(each))
    on = (o for o in objects if not records.get(o, Field.HIDDEN_BEFORE, [0, o.hide_render])[1])
    return [obj for obj in on if obj not in off]


def reveal(changes: Changes, objects: list[Any]) -> None:
    """Have Blender evaluate objects, for as long as the changes last."""
    for obj in objects:
        for name in records.get(obj, Field.HELD_HIDDEN, "").split():
            changes.set(obj.animation_data.drivers.find(name).driver, "expression", "0")
    visibility.reveal(changes, objects)
