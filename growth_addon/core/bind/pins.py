"""Pin points to triangles of a mesh, so that they go wherever the mesh is bent."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask, gather, group_best, length, unit
from ..geometry.nearest import nearest
from ..geometry.surface import Surface

_CANDIDATES = 100_000  # triangles looked at; on a finer mesh a neighbour does as well
_SLIVER = 1e-3  # of the median area: a smaller triangle has no frame to speak of


def pin_frames(surface: Surface, corners: Ints) -> Floats:
    """(n, 4, 4) whose columns are two sides, the unit normal and the first of (3, n) corners."""
    first, second, third = (gather(surface.points, each).astype(np.float64) for each in corners)
    frames = np.tile(np.eye(4), (len(first), 1, 1))
    normals = unit(surface.area_normals(corners))
    frames[:, :3] = np.stack([second - first, third - first, normals, first], axis=2)
    return frames


def _weights(points: Floats, surface: Surface, corners: Ints) -> Floats:
    frames = pin_frames(surface, corners)
    return (np.linalg.pinv(frames[:, :3, :3]) @ (points - frames[:, :3, 3])[:, :, None])[:, :, 0]


def pin(points: Floats, surface: Surface, triangles: Ints) -> tuple[Ints, Floats]:
    """For (n, 3) points, the (3, n) corners of the nearest of (3, t) triangles, and (n, 3)
    coordinates in its frame."""
    triangles = triangles[:, :: triangles.shape[1] // _CANDIDATES + 1]
    areas = length(surface.area_normals(triangles))
    triangles = triangles[:, areas >= _SLIVER * np.median(areas)]
    centres = np.mean([gather(surface.points, corner) for corner in triangles], axis=0)
    corners = triangles[:, nearest(centres, points)[0]]
    return corners, _weights(points, surface, corners)


def pin_rows(
    points: Floats, rigid: Mask, surface: Surface, row_of_vertex: Ints, strays: bool
) -> tuple[Ints, Floats]:
    """Like `pin`, for a table's rows: a rigid part to itself, and others to what is not rigid.

    With nothing else to hold them, those are pinned to any triangle if `strays`, or else get -1.
    """
    triangles = surface.triangles
    rows = row_of_vertex[triangles[0]]
    on_rigid = np.append(rigid, False)[rows]
    corners, weights = np.full((3, len(points)), -1, np.int64), np.zeros((len(points), 3))
    if strays or not on_rigid.all():
        holding = triangles if on_rigid.all() else triangles[:, ~on_rigid]
        corners, weights = pin(points, surface, holding)
    own = triangles[:, on_rigid]
    largest = group_best(rows[on_rigid], length(surface.area_normals(own)), len(points))
    owners = np.flatnonzero(largest >= 0)
    corners[:, owners] = own[:, largest[owners]]
    weights[owners] = _weights(points[owners], surface, corners[:, owners])
    return corners, weights
