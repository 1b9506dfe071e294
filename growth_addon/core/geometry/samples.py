"""Points spread evenly over a surface, however it is divided into faces."""

from __future__ import annotations

import numpy as np

from .arrays import Floats, Mask, gather, indices, length, thinned, unit
from .surface import Surface

_SAMPLES = 6000


def evenly_sampled(surface: Surface, vertices: Mask | None) -> tuple[Floats, Floats, float]:
    """Points that each stand for the same area, their unit normals, and that area."""
    count = len(surface.starts) - 1
    faces = thinned(np.zeros(count, np.int64), np.array([4 * _SAMPLES / count]))
    triangles = surface.fans(faces)
    triangles = triangles if vertices is None else triangles[:, vertices[triangles[0]]]
    normals = surface.area_normals(triangles)
    totals = np.cumsum(length(normals), dtype=np.float64)
    chosen = np.searchsorted(totals, (indices(_SAMPLES) + 0.5) / _SAMPLES * totals[-1])
    weights = np.random.default_rng(0).dirichlet(np.ones(3), _SAMPLES).T[..., None]
    corners = np.array([gather(surface.points, each[chosen]) for each in triangles])
    area = float(totals[-1]) * count / len(faces) / _SAMPLES
    return (corners * weights).sum(axis=0), unit(normals[chosen]), area
