"""The Growth modifier: controls and keys on the lead object, drivers on the others."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Object

from ...errors import GrowthError
from ...settings import LIVE, Values
from ..blender import keyframes, versions
from ..blender.changes import Changes
from ..blender.node_builder import ensure_group
from ..store import records
from .growth_nodes import GROWTH, build_growth, socket_name

# Modifiers that keep a collapsed face collapsed and topology constant can run on the growing mesh.
_FINISHING = {"SUBSURF", "WEIGHTED_NORMAL"}


def modifier_of(obj: Object) -> Any:
    groups = ((modifier, getattr(modifier, "node_group", None)) for modifier in obj.modifiers)
    return next((modifier for modifier, group in groups if records.role(group) == GROWTH), None)


def own_modifiers(obj: Object) -> list[Any]:
    """Growth, and on a stand-in the modifier that follows its original."""
    return [m for m in obj.modifiers if records.role(getattr(m, "node_group", None))]


def switch_on(changes: Changes, obj: Object) -> None:
    for modifier in own_modifiers(obj):
        changes.set(modifier, "show_viewport", True)
        changes.set(modifier, "show_render", True)


def split_stack(obj: Object) -> tuple[list[Any], list[Any]]:
    """The other modifiers: those that belong before Growth, and those that belong after it."""
    own = modifier_of(obj)
    before, after = [modifier for modifier in obj.modifiers if modifier != own], []
    while before and (before[-1].type in _FINISHING or before[-1].use_pin_to_last):
        after.insert(0, before.pop())
    return before, after


def animate(changes: Changes, players: list[Object], values: Values, kept: set[Object]) -> None:
    """Make the players grow, led by the first. Those in `kept` keep the modifier that they have."""
    group, lead = ensure_group(changes, GROWTH, build_growth), None
    for obj in players:
        old, place = modifier_of(obj), len(split_stack(obj)[0])
        modifier = old if obj in kept and old else changes.new_modifier(obj, GROWTH, "NODES")
        if modifier != old:
            modifier.node_group = group
            if old:
                changes.on_success(lambda obj=obj, old=old: remove_modifier(obj, old))
            if lead:
                _drive(changes, modifier, lead)
        lead = lead or modifier
        switch_on(changes, obj)
        set_input(changes, modifier, "Table", records.get(obj, "table"))
        if old and modifier != old and obj.modifiers.find(old.name) < place:
            place += 1
        _move(changes, obj, modifier, place)
    set_controls(changes, lead, values)


def _move(changes: Changes, obj: Object, modifier: Any, place: int) -> None:
    if (before := obj.modifiers.find(modifier.name)) != place:
        obj.modifiers.move(before, place)
        changes.on_failure(lambda: obj.modifiers.move(place, before))


def _drive(changes: Changes, follower: Any, lead: Any) -> None:
    obj = follower.id_data
    keyframes.animation_of(changes, obj)
    for setting in LIVE:
        path = versions.input_path(follower, socket_name(setting))
        driver = obj.driver_add(path).driver
        changes.on_failure(lambda path=path: obj.driver_remove(path))
        # An average needs no Python, so it also runs where scripts are off.
        driver.type = "AVERAGE"
        target = driver.variables.new().targets[0]
        target.id, target.data_path = lead.id_data, versions.input_path(lead, socket_name(setting))


def set_input(changes: Changes, modifier: Any, name: str, value: Any) -> None:
    if (before := versions.get_input(modifier, name)) != value:
        changes.on_failure(lambda: versions.set_input(modifier, name, before))
        versions.set_input(modifier, name, value)


def set_inputs(changes: Changes, modifier: Any, values: Values) -> None:
    for setting in LIVE:
        if (value := values.get(setting.name)) is not None:
            value = value == setting.choices[1] if setting.choices else value
            set_input(changes, modifier, socket_name(setting), value)


def set_controls(changes: Changes, modifier: Any, values: Values) -> None:
    """Apply the live settings and the frames among `values`."""
    set_inputs(changes, modifier, values)
    if "frame_start" not in values:
        return
    obj, path = modifier.id_data, versions.input_path(modifier, "Progress")
    first, last = values["frame_start"], values["frame_end"]
    if first >= last:
        raise GrowthError(
            f'"{obj.name}" would grow from frame {first} to frame {last}. '
            "Set an end frame after the start frame."
        )
    if keyframes.frame_range(obj, path):
        keyframes.retime(changes, obj, path, first, last)
    else:
        keyframes.add_linear(changes, obj, {path: [(first, 0), (last, 1)]})


def controls(modifier: Any) -> Values:
    """The live settings as they stand, and the frames if Progress has keys."""
    values: Values = {}
    for setting in LIVE:
        value = versions.get_input(modifier, socket_name(setting))
        values[setting.name] = setting.choices[bool(value)] if setting.choices else value
    if frames := keyframes.frame_range(modifier.id_data, versions.input_path(modifier, "Progress")):
        values["frame_start"], values["frame_end"] = frames
    return values


def remove_modifier(obj: Object, modifier: Any) -> None:
    keyframes.remove(obj, (modifier.path_from_id(),))
    group = modifier.node_group
    obj.modifiers.remove(modifier)
    if not group.users:
        bpy.data.node_groups.remove(group)
