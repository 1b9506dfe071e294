"""Which materials the artist's own geometry nodes look for on an object, once it has grown.

A copy in the place of one of those would no longer be found, and what they add would vanish.
"""

from __future__ import annotations

from typing import Any

import bpy

from ..store import stack
from .materials import named_by_modifiers, nodes_of

_SELECTING = ("MATERIAL_SELECTION", "REPLACE_MATERIAL")


def _selects(modifier: Any) -> bool:
    tree = None if stack.role_of(modifier) else getattr(modifier, "node_group", None)
    return any(node.type in _SELECTING for node in nodes_of(tree))


def looked_for() -> dict[Any, set[Any]]:
    """By the object that is read."""
    found: dict[Any, set[Any]] = {}
    for reader in (obj for obj in bpy.data.objects if any(map(_selects, obj.modifiers))):
        read = named_by_modifiers(reader, "Object")
        read += (o for each in named_by_modifiers(reader, "Collection") for o in each.all_objects)
        read += [reader] * any(map(_selects, stack.split(reader)[1]))
        for obj in read:
            found.setdefault(obj, set()).update(named_by_modifiers(reader, "Material"))
    return found
