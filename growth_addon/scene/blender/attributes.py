"""Mesh attributes to and from numpy."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh

from ...core.geometry.arrays import Floats, Ints, lookup, vectors
from ...core.geometry.surface import Surface
from .changes import Changes


class Attribute(str):
    """An attribute's name, which knows its data type and says what it holds."""

    data_type: str
    holds: str

    def __new__(cls, name: str, data_type: str, holds: str = "") -> Attribute:
        made = super().__new__(cls, name)
        made.data_type, made.holds = data_type, holds
        return made


# Data type: the property that holds a value, its width and its numpy type.
LAYOUTS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int8),
    "BOOLEAN": ("value", 1, bool),
    "FLOAT2": ("vector", 2, np.float32),
    "INT32_2D": ("value", 2, np.int32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
    "QUATERNION": ("value", 4, np.float32),
    "FLOAT4X4": ("value", 16, np.float32),  # column by column
}


def read(mesh: Mesh, name: str) -> Floats:
    attribute: Any = mesh.attributes[name]
    field, width, kind = LAYOUTS[attribute.data_type]
    values = np.empty(len(attribute.data) * width, kind)
    attribute.data.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def read_or_zeros(mesh: Mesh, name: str, count: int) -> Floats:
    """Blender leaves out built-in attributes that hold nothing but zeros."""
    return read(mesh, name) if name in mesh.attributes else np.zeros(count, np.int32)


def write(mesh: Mesh, name: str, values: Floats, data_type: Any, domain: Any = "POINT") -> None:
    field, _, kind = LAYOUTS[data_type]
    attribute: Any = mesh.attributes.get(name) or mesh.attributes.new(name, data_type, domain)
    attribute.data.foreach_set(field, np.ascontiguousarray(values, kind).ravel())


def read_matrices(mesh: Mesh, name: str) -> Floats:
    """(n, 4, 4), row by row."""
    return read(mesh, name).reshape(-1, 4, 4).transpose(0, 2, 1)


def point_mesh(changes: Changes, name: str, columns: dict[Attribute, Floats]) -> Mesh:
    """A new mesh of loose vertices that holds a table. Short columns end in zeros."""
    mesh = changes.created(bpy.data.meshes.new(name))
    mesh.vertices.add(count := max(map(len, columns.values())))
    for column, values in columns.items() if count else ():
        values = values.transpose(0, 2, 1) if values.ndim == 3 else values
        if missing := count - len(values):
            values = np.concatenate([values, np.zeros((missing, *values.shape[1:]), values.dtype)])
        write(mesh, column, values, column.data_type)
    return mesh


def replace(changes: Changes, mesh: Mesh, name: Attribute, values: Floats) -> None:
    """Write a point attribute, such that a failure brings back what was there."""
    if existing := mesh.attributes.get(name):
        before, layout = read(mesh, name), (existing.data_type, existing.domain)
        changes.on_failure(lambda: write(mesh, name, before, *layout))
        remove(mesh, name)
    changes.on_failure(lambda: remove(mesh, name))
    write(mesh, name, values, name.data_type)
    mesh.update_tag()


def remove(mesh: Mesh, name: str) -> None:
    if attribute := mesh.attributes.get(name):
        mesh.attributes.remove(attribute)


def read_property(items: Any, name: str, width: int = 1, kind: Any = np.float32) -> Floats:
    """A property of each item of a collection."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def _read_indices(items: Any, name: str, width: int = 1) -> Ints:
    """Blender declares these unsigned, and copies them into any other type very slowly."""
    return read_property(items, name, width, np.uint32).view(np.int32)


def positions(mesh: Mesh) -> Floats:
    """(n, 3). In Edit Mode attributes are empty, and these are the positions from before it."""
    if mesh.is_editmode or not len(mesh.vertices):
        return read_property(mesh.vertices, "co", 3)
    return read(mesh, "position")


def face_starts(mesh: Mesh) -> Ints:
    return np.append(_read_indices(mesh.polygons, "loop_start"), np.int32(len(mesh.loops)))


def triangles(mesh: Mesh) -> Ints:
    """(t, 3) vertices of Blender's own triangulation."""
    return lookup(read(mesh, ".corner_vert"), _read_indices(mesh.loop_triangles, "loops", 3))


def triangulation(mesh: Mesh) -> tuple[Ints, Ints] | None:
    """If it has n-gons: the face of each of Blender's own triangles, and their corners in a row.

    Only Blender knows how to fill a concave face.
    """
    if len(mesh.loops) == 3 * len(mesh.polygons) or np.diff(face_starts(mesh)).max(initial=0) <= 4:
        return None
    every = mesh.loop_triangles
    return _read_indices(mesh.loop_triangle_polygons, "value"), _read_indices(
        every, "loops", 3
    ).ravel()


def read_surface(mesh: Mesh) -> Surface:
    corners, starts = read_or_zeros(mesh, ".corner_vert", 0), face_starts(mesh)
    edges = read_or_zeros(mesh, ".edge_verts", 0).reshape(-1, 2).T
    if filled := triangulation(mesh):
        corners = lookup(corners, filled[1])
        starts = np.arange(0, len(corners) + 1, 3, dtype=np.int32)
    return Surface(vectors(positions(mesh)), edges, corners, starts)


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Points under a 4x4 matrix, or directions under a 3x3 one."""
    if np.array_equal(matrix, np.eye(len(matrix))):
        return points
    moved = (matrix[:3, :3].astype(np.float32) @ points.T).T
    return moved + matrix[:3, 3].astype(np.float32) if len(matrix) == 4 else moved
