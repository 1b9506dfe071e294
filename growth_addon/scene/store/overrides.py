"""Blender reads an override's records from its library again each time that it opens the file."""

from __future__ import annotations

from collections import Counter
from typing import Any

import bpy

from ..blender.changes import Changes
from . import records
from .schema import RECORD


def point_at_each_other(changes: Changes) -> None:
    """Have the records of overrides name the overrides beside them, not the library's objects."""
    families: dict[Any, dict[Any, Any]] = {}
    for block in list[Any]((*bpy.data.objects, *bpy.data.collections)):
        if (override := block.override_library) and not block.library:
            families.setdefault(override.hierarchy_root, {})[override.reference] = block
    # Blender 5.2 may split a family as it opens the file, so an only override is everyone's.
    counts = Counter(reference for family in families.values() for reference in family)
    only = {ref: own for f in families.values() for ref, own in f.items() if counts[ref] == 1}
    for family in families.values():
        known = only | family
        for block in (block for block in family.values() if RECORD in block):
            if (wanted := _mapped(fields := records.fields_of(block), known)) != fields:
                records.replace(changes, block, wanted)


def _mapped(value: Any, family: dict[Any, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(each, family) for key, each in value.items()}
    return family.get(value, value) if isinstance(value, bpy.types.ID) else value
