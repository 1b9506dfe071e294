"""Where each instance stood before it was made real, from its vertices then and now."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.geometry.arrays import TINY, Floats, Ints, Mask, group_mean, renumbered
from ..blender import attributes
from ..store import schema

# The weight of a face's normal against its edges. It settles the third axis of a flat leaf.
_UPRIGHT = 1e-3


def of_vertices(mesh: Any, islands: Ints, instanced: Mask) -> Floats:
    """(vertices, 4, 4) from each one's own space to the mesh's, fitted island by island."""
    groups, count = renumbered(islands)
    triangles = attributes.triangles(mesh)
    triangles = triangles[instanced[triangles[:, 0]]]
    before, after = attributes.read(mesh, schema.REST), attributes.positions(mesh)
    own, placed = (_frames(points[triangles].astype(np.float64)) for points in (before, after))

    def sums(frames: Floats) -> Floats:
        products = np.einsum("nki,nkj->ijn", frames, own).reshape(9, -1)
        totals = [np.bincount(groups[triangles[:, 0]], each, count) for each in products]
        return np.transpose(totals).reshape(-1, 3, 3)

    matrices, linear = np.tile(np.eye(4), (count, 1, 1)), sums(placed) @ np.linalg.pinv(sums(own))
    starts, ends = (group_mean(groups, points, count) for points in (before, after))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, ends - np.einsum("nij,nj->ni", linear, starts)
    return np.where(instanced[:, None, None], matrices[groups], np.eye(4))


def _frames(corners: Floats) -> Floats:
    """(triangles, 3, 3) two edges and a short normal, which all scale alike."""
    edges = corners[:, 1:] - corners[:, :1]
    normals = np.cross(edges[:, 0], edges[:, 1])[:, None]
    normals *= _UPRIGHT / np.sqrt(np.linalg.norm(normals, axis=2, keepdims=True) + TINY)
    return np.concatenate([edges, normals], axis=1)
