"""Hide an object while another plays for it, and show it again."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..blender import versions, visibility
from ..blender.changes import Changes
from ..store import derived, keyframes, records
from ..store.schema import Field

_RENDER = "hide_render"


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


def pass_on_keys(changes: Changes, originals: list[Any], player: Any) -> None:
    """Keys that take the originals out of renders do so to what plays for them."""
    keys = _render_keys(originals[0])
    keys = keys if keys and all(_render_keys(obj) == keys for obj in originals) else []
    drivers = player.animation_data and player.animation_data.drivers
    own = drivers.find(_RENDER) if drivers else None
    if keys == _keys_of(own) or (own and own.driver.expression != "frame") or _render_keys(player):
        return
    untouched = not derived.is_touched(player)
    changes.on_failure(partial(_drive_by, player, _keys_of(own), player.hide_render))
    _drive_by(player, keys, not rendered(originals[:1]))
    hide(changes, [obj for obj in originals if records.get(obj, Field.HIDDEN_BEFORE)])
    if untouched:
        derived.mark_untouched(changes, player)


def _keys_of(curve: Any) -> list[tuple[float, float]]:
    return [tuple(key.co) for key in curve.keyframe_points] if curve and not curve.mute else []


def _render_keys(obj: Any) -> list[tuple[float, float]]:
    curves = (c for c in versions.all_curves(obj) if c.data_path == _RENDER and not c.driver)
    return _keys_of(next(curves, None))


def _drive_by(obj: Any, keys: list[tuple[float, float]], otherwise: bool) -> None:
    """A driver's curve holds them, since an action would be taken for the artist's own."""
    obj.driver_remove(_RENDER)
    obj.hide_render = otherwise
    if keys:
        curve = obj.driver_add(_RENDER)
        curve.driver.expression, curve.extrapolation = "frame", "CONSTANT"
        curve.keyframe_points.clear()
        for modifier in list(curve.modifiers):
            curve.modifiers.remove(modifier)
        for key in keys:
            curve.keyframe_points.insert(*key).interpolation = "CONSTANT"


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
