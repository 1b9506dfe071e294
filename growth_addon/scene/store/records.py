"""What Growth stores on objects, and the plants that those records make up.

Records point at objects and never name them, so they survive renaming, and duplicating a plant
gives a new plant. docs/how-it-works.md describes the format.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import ID, Object

from ...errors import GrowthError
from ..blender.changes import Changes

FORMAT = 1
KEY = "growth_record"


def get(block: ID | None, field: str, default: Any = None) -> Any:
    record: Any = block and block.get(KEY)
    value = record.get(field) if record else None
    return default if value is None else value


def stamp(block: ID, role: str) -> None:
    """Mark a data-block as one that Growth made."""
    block[KEY] = {"format": FORMAT, "role": role}


def role(block: ID | None) -> str:
    return get(block, "role", "")


def update(changes: Changes, block: ID, **fields: Any) -> None:
    """Set fields of a record; None takes one away."""
    stored: Any = block.get(KEY)
    before = stored.to_dict() if stored else None
    changes.on_failure(lambda: block.__setitem__(KEY, before) if before else block.pop(KEY, None))
    merged = (before or {}) | {"format": FORMAT} | fields
    block[KEY] = {field: value for field, value in merged.items() if value is not None}


def in_scene(obj: Object | None) -> Object | None:
    """A deleted object lingers in the file for as long as a record points at it."""
    return obj if obj and obj.users_collection else None


def check_format(obj: Object) -> None:
    if get(obj, "format", FORMAT) > FORMAT:
        raise GrowthError(
            f'"{obj.name}" was grown by a newer version of Growth, and is left as it is. '
            "Update the add-on to edit it."
        )


def is_lead(obj: Object | None) -> bool:
    return get(obj, "settings") is not None


def lead_of(obj: Object | None) -> Object | None:
    """The object that holds the settings and controls of the plant that `obj` is part of.

    What has lost its lead, or was copied without it, is a plant by itself.
    """
    if obj and role(obj) == "SKELETON":
        obj = obj.parent
    if obj is None or is_lead(obj):
        return obj
    lead, table = get(obj, "lead"), get(obj, "table")
    if is_lead(lead) and (not table or obj in get(lead, "players", {}).values()):
        return lead
    return obj if table or get(obj, "hidden_before") else None


def _in_any_scene() -> list[Object]:
    return list(dict.fromkeys(obj for scene in bpy.data.scenes for obj in scene.objects))


@dataclass(frozen=True)
class Plant:
    """A handle on a plant in the scene. It holds no state beyond its lead object."""

    lead: Object

    @property
    def members(self) -> list[Object]:
        """The user's objects and their stand-ins, the lead first."""
        others = [obj for obj in _in_any_scene() if get(obj, "lead") == self.lead]
        return [self.lead, *(obj for obj in others if lead_of(obj) == self.lead)]

    @property
    def players(self) -> list[Any]:
        """The objects that show the growth."""
        present = set(_in_any_scene())
        return [
            obj for obj in self.members if obj in present and get(obj, "stand_in") not in present
        ]

    @property
    def vertex_count(self) -> int:
        return sum(len(obj.data.vertices) for obj in self.players if obj.type == "MESH")

    @property
    def skeleton(self) -> Any:
        """The curve that the plant is bound to: the user's own, or else the one built for it."""
        return in_scene(get(self.lead, "curve")) or in_scene(get(self.lead, "skeleton"))


def plants_of(objects: Iterable[Object]) -> list[Plant]:
    leads: dict[Object, None] = {}
    for obj in objects:
        check_format(obj)
        if lead := lead_of(obj):
            leads[lead] = None
    for lead in leads:
        check_format(lead)
    return [Plant(lead) for lead in leads]


def sources_by_stand_in() -> dict[Object, list[Object]]:
    sources: dict[Object, list[Object]] = {}
    for obj in _in_any_scene():
        if stand_in := get(obj, "stand_in"):
            sources.setdefault(stand_in, []).append(obj)
    return sources
