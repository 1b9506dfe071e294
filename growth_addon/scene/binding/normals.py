"""Give a copy back the custom normals of instances that were made real.

Realize Instances bends those of a stretched instance, and before Blender 4.4 drops them all.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...core.geometry.arrays import Floats, group_mean, ragged
from ...core.geometry.nearest import nearest
from ..blender import attributes, current, joining
from ..blender.changes import temporarily
from ..stand_ins.likeness import has_own_normals, keeps_custom_normals
from ..store import records, stack
from ..store.schema import Field, Input

_LIFT = 0.01  # of the way from a corner to its face's middle, which tells two sides of a leaf apart


def restore(mesh: Any, hosts: list[Any], into: Floats) -> None:
    """`mesh` is a finished copy of the hosts, in the space that `into` takes world space to."""
    instancing = any(Input.INSTANCES in records.get(obj, Field.HELPERS, {}) for obj in hosts)
    if not instancing:
        return
    with temporarily() as looking:
        for obj in hosts:
            looking.set(stack.modifier_of(obj), "show_viewport", False)
        pieces = joining.pieces_of(current.graph(), hosts)
        doubtful = (p for p in pieces if not all(map(keeps_custom_normals, p.matrices)))
        if any(has_own_normals(piece.mesh) for piece in doubtful):
            joining.join(pieces, ungrown := looking.created(bpy.data.meshes.new("ungrown")), into)
            normals = attributes.read_property(ungrown.corner_normals, "vector", 3)
            mesh.normals_split_custom_set(normals[nearest(_corners(ungrown), _corners(mesh))[0]])


def _corners(mesh: Any) -> Floats:
    """A place of its own for each corner, a little way into its face and off it."""
    corners = attributes.positions(mesh)[attributes.read(mesh, ".corner_vert")]
    faces = ragged(np.diff(attributes.face_starts(mesh)))[0]
    inward = group_mean(faces, corners, len(mesh.polygons))[faces] - corners
    facing = attributes.read_property(mesh.polygon_normals, "vector", 3)[faces]
    return corners + inward / 4 + facing * _LIFT * np.linalg.norm(inward, axis=1, keepdims=True)
