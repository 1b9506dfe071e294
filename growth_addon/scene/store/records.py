"""Read and write the record that Growth keeps on a data-block.

Records point at objects and never name them, so they survive renaming, and duplicating a plant
gives a new plant.

When Blender's undo brings a deleted object back, a pointer to it sometimes comes back as one to the
object that holds it. No record names its own block, so such a field counts as missing.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.types import ID, Object

from ...errors import GrowthError
from ..blender.changes import Changes
from .schema import FORMAT, RECORD, Field, Role

_WRITABLE = 2  # the oldest format whose fields mean what today's do


def get(block: ID | None, field: str, default: Any = None) -> Any:
    record: Any = block and block.get(RECORD)
    value = record.get(field) if record else None
    return default if value is None or value == block else value


def has(block: Any, field: str) -> bool:
    """True also if the field pointed at a data-block that has been deleted from the file."""
    return field in block.get(RECORD, {})


def fields_of(block: ID | None) -> dict[str, Any]:
    """A copy, since a record's arrays dangle once it is rewritten."""
    record: Any = block and block.get(RECORD)
    return {k: v for k, v in record.to_dict().items() if v != block} if record else {}


def pointers(block: ID) -> list[Any]:
    """The data-blocks that its record names."""
    values = [*fields_of(block).values()]
    values += [each for value in values if isinstance(value, dict) for each in value.values()]
    return [value for value in values if isinstance(value, ID)]


def role(block: ID | None) -> str:
    return get(block, Field.ROLE, "")


def format_of(block: ID | None) -> int:
    return get(block, Field.FORMAT, FORMAT)


def stamp(block: ID, role: str, fields: Mapping[Field, Any] | None = None) -> None:
    """Mark a new data-block as one that Growth made."""
    _write(block, {Field.FORMAT: FORMAT, Field.ROLE: role, **(fields or {})})


def helper_object(changes: Changes, role: Role, data: Any, name: str = "") -> Any:
    """An object in no scene: it lives through what reads it, and cannot be deleted by accident."""
    obj = changes.new_object(name or data.name, data)
    stamp(obj, role)
    return obj


def helper_collection(changes: Changes, name: str, objects: list[Any]) -> Any:
    """A hidden collection in no scene."""
    collection = changes.created(bpy.data.collections.new(name))
    stamp(collection, Role.MEMBERS)
    collection.hide_viewport = collection.hide_render = True  # appending links it to the scene
    for obj in objects:
        collection.objects.link(obj)
    return collection


def update(changes: Changes, block: ID, fields: Mapping[Field, Any]) -> None:
    """Set fields of a record, or take them away with None."""
    if format_of(block) < _WRITABLE:
        raise AssertionError(f"{block.name!r} must be migrated before it is written to")
    before = fields_of(block)
    if any(before.get(field) != value for field, value in fields.items()):
        replace(changes, block, {**before, Field.FORMAT: FORMAT, **fields})


def replace(changes: Changes, block: ID, fields: Mapping[Any, Any] | None) -> None:
    """Give a data-block a whole new record, or none."""
    before = fields_of(block)
    changes.on_failure(lambda: _write(block, before))
    _write(block, fields or {})


def _write(block: ID, fields: Mapping[Any, Any]) -> None:
    # Blender keeps the type of a property that is assigned to, so the old one goes first.
    block.pop(RECORD, None)
    if kept := {str(field): value for field, value in fields.items() if value is not None}:
        block[RECORD] = kept


def in_scene(obj: Object | None) -> Object | None:
    """A deleted object lingers in the file for as long as a record points at it."""
    return obj if obj and obj.users_scene else None


def is_put_away(obj: Object | None) -> bool:
    """In no scene, but not deleted: the artist keeps it as an asset, or in a collection."""
    if not obj or obj.users_scene:
        return False
    return obj.use_fake_user or not all(map(role, obj.users_collection))


def check_format(obj: Object) -> None:
    if format_of(obj) > FORMAT:
        raise GrowthError(
            f'"{obj.name}" was grown by a newer version of Growth, and is left as it is. '
            "Update the add-on to edit it."
        )


def collections_by_object() -> dict[Any, tuple[Any, ...]]:
    """The user's collections through which objects show. Asking each object would scan them all."""
    found: dict[Any, tuple[Any, ...]] = {}
    tops = [scene.collection for scene in bpy.data.scenes]
    for collection in dict.fromkeys(c for top in tops for c in (top, *top.children_recursive)):
        for obj in () if collection.library or role(collection) else collection.objects:
            found[obj] = (*found.get(obj, ()), collection)
    return found
