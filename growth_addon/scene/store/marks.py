"""What the artist has said about parts of a plant, and where each mark is kept.

A mark is on a mesh's vertices wherever the mesh can hold it, and so goes along with any edit. It
also has places, for geometry that a modifier or a curve makes, and for vertices that are deleted.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import bpy

from ..blender import attributes
from ..blender.attributes import Attribute
from ..blender.changes import Changes
from . import records
from .schema import MARK_PREFIX, Field

ROOT, PARENT, TIMING, FACING = "ROOT", "PARENT", "TIMING", "FACING"


@dataclass(frozen=True)
class Mark:
    number: int
    what: str  # a kind's name, or ROOT, PARENT, TIMING or FACING
    # In the lead's space. For a kind, one on each piece; for PARENT, the part and then its host;
    # for FACING, one on the bloom and then one ahead of that.
    places: list[list[float]] = field(default_factory=list)
    on_vertices: bool = False
    material: str = ""  # or else it is on all that has this material
    group: str = ""  # or this vertex group
    delay: float = 0.0
    speed: float = 1.0

    def layer(self, side: int = 0) -> Attribute:
        return Attribute(f"{MARK_PREFIX}{self.number}{'_host' * side}", "BOOLEAN")

    @property
    def layers(self) -> list[Attribute]:
        return [self.layer(side) for side in range(1 + (self.what == PARENT))] * self.on_vertices

    def __str__(self) -> str:
        names = {ROOT: "Start", PARENT: "Grows from", TIMING: "Timing", FACING: "Facing"}
        name = names.get(self.what, self.what.title())
        return f"{name} {self.material or self.group or self.number}"


def parsed(text: str | None) -> list[Mark]:
    return [Mark(**fields) for fields in json.loads(text or "[]")]


def of_lead(lead: Any) -> list[Mark]:
    return parsed(records.get(lead, Field.MARKS))


def written(marks: list[Mark]) -> str | None:
    return json.dumps([asdict(mark) for mark in marks]) if marks else None


def next_number() -> int:
    """Unused in the whole file, since plants may be joined."""
    return 1 + max((mark.number for obj in bpy.data.objects for mark in of_lead(obj)), default=0)


def remove_unused_layers(changes: Changes, objects: list[Any]) -> None:
    """Take off some objects' meshes the layers of marks that no plant has any more."""
    meshes = {obj.data for obj in objects if obj.type == "MESH" and not obj.data.library}
    layers = [(mesh, layer.name) for mesh in meshes for layer in mesh.attributes]
    layers = [layer for layer in layers if layer[1].startswith(MARK_PREFIX)]
    if layers:
        used = {name for obj in bpy.data.objects for mark in of_lead(obj) for name in mark.layers}
        for mesh, name in (layer for layer in layers if layer[1] not in used):
            changes.on_success(partial(attributes.remove, mesh, name))
