"""Pin points to triangles of a mesh, so that they go wherever the mesh is bent."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import Floats, Ints, gather, length, unit
from ..geometry.nearest import nearest
from ..geometry.surface import Surface

_CANDIDATES = 100_000


def pin(points: Floats, surface: Surface) -> tuple[Ints, Floats]:
    """For each point (3, n) vertices a, b, c and weights (u, v, w), such that it lies at
    a + u (b - a) + v (c - a) + w times the triangle's unit normal."""
    triangles = surface.triangles[:, :: surface.triangles.shape[1] // _CANDIDATES + 1]
    areas = length(surface.area_normals(triangles))
    triangles = triangles[:, areas >= 1e-3 * np.median(areas)]
    centres = sum(gather(surface.points, corner) for corner in triangles) / 3
    triangles = triangles[:, nearest(np.asarray(centres), points)[0]]
    first, second, third = (
        gather(surface.points, corner).astype(np.float64) for corner in triangles
    )
    axes = np.stack([second - first, third - first, unit(surface.area_normals(triangles))], axis=2)
    return triangles, (np.linalg.pinv(axes) @ (points - first)[:, :, None])[:, :, 0]
