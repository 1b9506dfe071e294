"""The Growth modifiers: controls and keys on the lead, and drivers or a rider on the others."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object

from ...settings import Values
from ..blender import versions
from ..blender.changes import Changes
from ..store import controls, keyframes, records, stack
from ..store.schema import CONTROLS, Field, Group, Input
from . import groups

_SKEWED = 3  # times as long as it is thin: the scale of an object that spoils its custom normals
_HELPER_INPUTS = (Input.TABLE, Input.VERTICES, Input.INSTANCES, Input.RENDER_TABLE,
                  Input.RENDER_VERTICES, Input.RENDER_INSTANCES, Input.SOURCES, Input.VERTEX_COUNT,
                  Input.FIRST_VERTEX)  # fmt: skip


def animate(changes: Changes, hosts: list[Object], kept: set[Object], values: Values) -> Any:
    """Make bound objects grow, led by the first, and give the lead's modifier.

    Those in `kept` keep the modifier that they have, if it is of the right kind. A new one on the
    lead starts from `values`.
    """
    riders, lead = {obj for obj in hosts if records.get(obj, Field.RIDES)}, None
    # A host that has lost its modifier must move as the others do, by whatever group they have.
    remaining = filter(None, map(stack.modifier_of, kept))
    group_of_kind = {stack.role_of(modifier): modifier.node_group for modifier in remaining}
    for kind in {Group.GROWTH, *(Group.RIDER for _ in riders)} - group_of_kind.keys():
        group_of_kind[kind] = groups.ensure(changes, kind)
    for obj in hosts:
        kind = Group.RIDER if obj in riders else Group.GROWTH
        modifier = old = stack.modifier_of(obj)
        if obj not in kept or stack.role_of(old) != kind:
            modifier = changes.new_modifier(obj, Group.GROWTH, "NODES")
            modifier.node_group = group_of_kind[kind]
            if old:
                remove(changes, obj, old)
            if not lead:
                controls.write(changes, modifier, values)
            elif kind == Group.GROWTH:
                controls.drive(changes, modifier, lead)
        lead = lead or modifier
        switch(changes, modifier, True)
        place_after(changes, obj, modifier, next(reversed(stack.split(obj)[0]), None))
        connect(changes, obj, modifier)
        if versions.has_input(modifier, Input.SKEWED):
            controls.set_input(changes, modifier, Input.SKEWED, is_stretched(obj))
        if kind == Group.RIDER:
            controls.set_input(changes, modifier, Input.LEAD, hosts[0])
    controls.set_input(changes, lead, Input.CARRIES, bool(riders))
    return lead


def is_stretched(obj: Object) -> bool:
    longest, _, shortest = np.linalg.svd(np.array(obj.matrix_world)[:3, :3], compute_uv=False)
    return bool(longest > _SKEWED * shortest)


def connect(changes: Changes, obj: Object, modifier: Any) -> None:
    """Point a modifier at its object's binding."""
    helpers = dict(records.get(obj, Field.HELPERS, {})) | {
        Input.TABLE: records.get(obj, Field.TABLE)
    }
    for name in _HELPER_INPUTS:
        if versions.has_input(modifier, name):
            nothing = 0 if name in (Input.VERTEX_COUNT, Input.FIRST_VERTEX) else None
            shown = helpers.get(name.removeprefix("Render "), nothing)
            controls.set_input(changes, modifier, name, helpers.get(name, shown))


def renew(changes: Changes, obj: Object, lead: Object, values: Values) -> None:
    """Give a modifier today's node group. Its sockets keep their numbers, and so their keys.

    The settings that the old group lacked are taken from `values`.
    """
    modifier = stack.modifier_of(obj)
    if not modifier or groups.is_current(old := modifier.node_group):
        return
    sockets = [item.name for item in old.interface.items_tree if item.in_out == "INPUT"]
    before = {
        name: versions.get_input(modifier, name) for name in sockets if name != Input.GEOMETRY
    }
    changes.on_failure(lambda: [versions.set_input(modifier, *item) for item in before.items()])
    changes.set(modifier, "node_group", groups.ensure(changes, stack.role_of(modifier)))
    for name, value in before.items():
        if versions.has_input(modifier, name):
            versions.set_input(modifier, name, value)
    connect(changes, obj, modifier)
    new = {name: values[name] for name, setting in CONTROLS.items() if setting.label not in before}
    controls.write(changes, modifier, new)
    leading = stack.modifier_of(lead, Group.GROWTH)
    if obj != lead and leading and stack.role_of(modifier) == Group.GROWTH:
        controls.drive(changes, modifier, leading, [n for n in controls.DRIVEN if n not in before])
    groups.delete_unused(changes)


def switch(changes: Changes, modifier: Any, on: bool) -> None:
    changes.set(modifier, "show_viewport", on)
    changes.set(modifier, "show_render", on)


def switch_back_on(changes: Changes, obj: Object) -> None:
    """Growth's own modifiers, and those that a bake has switched off."""
    for modifier in obj.modifiers:
        if stack.role_of(modifier) or stack.renders(modifier) > modifier.show_render:
            switch(changes, modifier, True)


def place_after(changes: Changes, obj: Object, modifier: Any, other: Any) -> None:
    """Move a modifier to just after another, or to the start."""
    order = list(obj.modifiers)
    at, last = order.index(modifier), order.index(other) if other else -1
    if (place := last + (at > last)) != at:
        obj.modifiers.move(at, place)
        changes.on_failure(lambda: obj.modifiers.move(place, at))


def remove(changes: Changes, obj: Object, modifier: Any) -> None:
    keyframes.remove(changes, obj, (modifier.path_from_id(),))
    if stack.role_of(modifier) == Group.MATERIALS:
        for curve in versions.all_curves(obj):
            if curve.data_path.startswith(modifier.path_from_id()):
                changes.set(curve, "mute", True)  # its socket goes first
        changes.set(modifier, "node_group", None)
        changes.set(modifier, "bake_directory", stack.LEAVING)
    changes.on_success(partial(obj.modifiers.remove, modifier))
