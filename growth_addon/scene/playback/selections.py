"""What the artist's own geometry nodes read of a grown plant."""

from __future__ import annotations

from typing import Any

import bpy

from ..blender.changes import Changes
from ..store import records, stack
from ..store.schema import Field, Role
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


def readers() -> dict[Any, Any]:
    """For each collection that they read, with those within it, an object whose nodes do."""
    modified = (obj for obj in bpy.data.objects if len(obj.modifiers) and obj.users)
    named = ((each, obj) for obj in modified for each in named_by_modifiers(obj, "Collection"))
    return {inner: obj for each, obj in named for inner in (each, *each.children_recursive)}


def tell_of_hidden(changes: Changes) -> None:
    """Nodes show what Growth has hidden in a collection, beside what plays for it."""
    for collection, reader in readers().items():
        hidden = (obj for obj in collection.objects if records.get(obj, Field.HIDDEN_BEFORE))
        if obj := next(hidden, None):
            changes.tell_once(
                f'The nodes of "{reader.name}" read "{collection.name}", and so may show '
                f'"{obj.name}", which is hidden while another object plays for it. Give them a '
                "collection of only the objects that show."
            )
