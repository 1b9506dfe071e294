"""What a plant may stand on or hang from: its parts that stay put, and unselected meshes."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils.bvhtree import BVHTree

from ...core.geometry.arrays import Floats, Mask, gather
from ...core.geometry.surface import Surface
from ...core.hints import Surroundings
from ..blender import attributes, current, levels
from ..store import plants, records

_SMALLEST = 0.1  # of the plant's size: anything smaller hangs on the plant, not the plant on it
_NEAR = 0.02  # of the plant's size
_MOST_TRIANGLES = 200_000
_MOST_NEIGHBOURS = 16


def _may_support(obj: Any) -> bool:
    ours = plants.lead_of(obj) or records.role(obj)
    return not ours and obj.visible_get() and not levels.is_collider(obj)


def surroundings(
    plant: Surface, static: Mask, own: set[Object], into: Floats
) -> Surroundings | None:
    """`into` takes world space to the plant's."""
    growing = plant.points[~static] if static.any() else plant.points
    low, high = growing.min(axis=0), growing.max(axis=0)
    size = float(np.linalg.norm(high - low))
    low, high = low - _NEAR * size, high + _NEAR * size

    def overlaps(corners: Floats) -> Mask:
        return ((corners.max(axis=0) >= low) & (corners.min(axis=0) <= high)).all(axis=-1)

    parts: list[Floats] = []
    if static.any():
        held = plant.triangles[:, static[plant.triangles].any(axis=0)]
        parts.append(np.array([gather(plant.points, corner) for corner in held]))
    neighbours: list[tuple[float, Any]] = []
    for obj in current.layer().objects:
        if obj.type == "MESH" and obj not in own and _may_support(obj):
            box = attributes.transformed(np.array(obj.bound_box), into @ np.array(obj.matrix_world))
            span = float(np.linalg.norm(np.ptp(box, axis=0)))
            if span > _SMALLEST * size and overlaps(box):
                neighbours.append((span, obj))
    for _, obj in sorted(neighbours, key=lambda pair: -pair[0])[:_MOST_NEIGHBOURS]:
        mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        if len(mesh.polygons):
            surface = attributes.read_surface(mesh)
            points = attributes.transformed(surface.points, into @ np.array(obj.matrix_world))
            corners = np.array([gather(points, corner) for corner in surface.triangles])
            parts.append(corners[:, overlaps(corners)])
    if not sum(part.shape[1] for part in parts):
        return None
    corners = np.concatenate(parts, axis=1)
    corners = corners[:, :: corners.shape[1] // _MOST_TRIANGLES + 1]
    points = corners.transpose(1, 0, 2).reshape(-1, 3)
    tree: Any = BVHTree.FromPolygons(
        points.tolist(), np.arange(len(points)).reshape(-1, 3).tolist()
    )

    def distance(places: Floats) -> Floats:
        return np.array([tree.find_nearest(at)[3] for at in places.tolist()], float)

    return Surroundings(corners, distance)
