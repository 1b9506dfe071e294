"""The helper object that says what a host's instances are, and which row each follows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.bind.pins import pin, pin_frames
from ...core.geometry.arrays import Floats, Mask
from ...core.geometry.surface import Surface
from ..blender.attributes import Attribute, point_mesh
from ..blender.changes import Changes
from ..store import records, schema
from ..store.schema import Role

if TYPE_CHECKING:
    from .copied_instances import Copied

Columns = dict[Attribute, Floats]


def source_columns(
    copied: Copied | None, sources: list[Any], unpacked: tuple[Mask, ...], carrier: Surface | None
) -> Columns:
    """What the nodes need to come to the same instances. They ride on `carrier`, if given."""
    columns: Columns = dict(zip(schema.UNPACK, unpacked, strict=False))
    if not copied:
        return columns
    places, matrices = {obj: place for place, obj in enumerate(sources)}, copied.matrices
    if carrier:
        corners = pin(matrices[:, :3, 3], carrier, carrier.triangles)[0]
        matrices = np.linalg.pinv(pin_frames(carrier, corners)) @ matrices
        columns |= dict(zip(schema.PINS, corners, strict=False))
    columns |= copied.shading
    return columns | {
        schema.SOURCE: np.array([places[obj] for obj in copied.sources]),
        schema.PLACEMENT: matrices,
        schema.IDENTITY: copied.identities,
        schema.AS_GEOMETRY: np.array([copied.as_geometry]),
    }


def sources_of(*copies: Copied | None) -> list[Any]:
    return list(dict.fromkeys(obj for copied in copies if copied for obj in copied.sources))


def collection(changes: Changes, sources: list[Any]) -> Any:
    return records.helper_collection(changes, "Growth Instanced", sources) if sources else None


def new(changes: Changes, columns: Columns) -> Any:
    mesh = point_mesh(changes, "Growth Instances", columns) if columns else None
    return mesh and records.helper_object(changes, Role.BINDING, mesh)


def for_probe(
    changes: Changes, copied: Copied | None, unpacked: tuple[Mask, ...]
) -> tuple[Any, Any]:
    """A binding with no rows yet, and the collection that it picks from."""
    sources = sources_of(copied)
    return new(changes, source_columns(copied, sources, unpacked, None)), collection(
        changes, sources
    )
