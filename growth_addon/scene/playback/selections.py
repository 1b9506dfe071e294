"""What the artist's own geometry nodes read of a grown plant."""

from __future__ import annotations

from typing import Any

import bpy

from ..store import records, stack
from ..store.schema import Role
from .materials import named_by_modifiers, nodes_of

_SELECTING = ("MATERIAL_SELECTION", "REPLACE_MATERIAL")


def _selects(modifier: Any) -> bool:
    tree = None if stack.role_of(modifier) else getattr(modifier, "node_group", None)
    return any(node.type in _SELECTING for node in nodes_of(tree))


def _with_shown(obj: Any) -> list[Any]:
    """With the objects that it instances, or the poses that it scatters."""
    inner = list(obj.instance_collection.all_objects) if obj.instance_collection else []
    if records.role(obj) in (Role.FIELD, Role.LAYOUT):
        inner += (b for b in records.pointers(obj) if records.role(b) in (Role.LAYOUT, Role.POSES))
    return [obj, *(each for shown in inner for each in _with_shown(shown))]


def looked_for() -> dict[Any, set[Any]]:
    """The materials that they select by, for each object. A copy of one would not be found."""
    found: dict[Any, set[Any]] = {}
    for reader in (obj for obj in bpy.data.objects if any(map(_selects, obj.modifiers))):
        read = named_by_modifiers(reader, "Object")
        read += (o for each in named_by_modifiers(reader, "Collection") for o in each.all_objects)
        read += [reader] * any(map(_selects, stack.split(reader)[1]))
        for obj in (each for named in read for each in _with_shown(named)):
            found.setdefault(obj, set()).update(named_by_modifiers(reader, "Material"))
    return found


def read_twice(players: list[Any]) -> list[str]:
    """Warnings of nodes that read a collection in which they stand beside what they play for."""
    return [
        f'The nodes of "{reader.name}" read the collection "{collection.name}", which holds both '
        f'"{player.name}" and what is hidden for it. Have them read that one object.'
        for reader in bpy.data.objects
        if reader not in players
        for collection in dict.fromkeys(named_by_modifiers(reader, "Collection"))
        for player in [each for each in players if each.name in collection.all_objects][:1]
    ]
