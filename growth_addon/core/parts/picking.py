"""From a vertex that the artist has picked to the piece that it is of, and those like it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    filled,
    group_max,
    group_min,
    group_sum,
    indices,
    length,
)
from ..geometry.graph import components, marked_ancestors, path_sums, subtree_maxima
from ..geometry.surface import Frame, Surface, welded
from .shapes import measure

_LIKE_SIZE = 2.5  # the most by which the sizes of like pieces differ, as a factor
_LIKE_SHAPE = 0.12  # and their flatness
_BARE = 0.3  # of a bloom's size: for this far, the stalk below it adds little area
_LITTLE = 0.2  # of the bloom's
_SMALL = 0.15  # of the plant's size: a larger piece is no single petal


class Picker:
    def __init__(self, mesh: Surface) -> None:
        self._surface, self._index = welded(
            replace(mesh, points=Frame.around(mesh.points).inward(mesh.points))
        )
        self._pieces, self._count = components(
            len(self._surface.points), *self._surface.edges.astype(np.int64)
        )
        self.piece_of_vertex = self._pieces[self._index]

    def whole_pieces(self, vertices: Ints) -> Mask:
        """(vertices,): all of the pieces that some vertices are of."""
        return among(self.piece_of_vertex[vertices], self._count)[self.piece_of_vertex]

    def like_pieces(self, vertex: int) -> Mask:
        """(vertices,): the pieces that have as many faces as this one's, and about its shape."""
        shapes, own = (
            measure(self._surface, self._pieces, self._count),
            self.piece_of_vertex[vertex],
        )
        like = (shapes.faces == shapes.faces[own]) & (
            np.abs(shapes.flatness - shapes.flatness[own]) < _LIKE_SHAPE
        )
        like &= np.abs(np.log((shapes.sizes + TINY) / (shapes.sizes[own] + TINY))) < np.log(
            _LIKE_SIZE
        )
        return like[self.piece_of_vertex]


def bloom_at(
    mesh: Surface, pieces: Ints, rows: Ints, parents: Ints, places: Floats, vertex: int
) -> Mask:
    """(vertices,): the bloom at a vertex, whatever its parts were taken for.

    It is all that the way to the root gathers, until that way becomes a bare stalk. `pieces` and
    `rows` are those of each vertex, and `parents` and `places` those of each row.
    """
    triangles = mesh.triangles
    sizes = length(mesh.area_normals(triangles))
    areas = group_sum(triangles.ravel(), np.tile(sizes, 3), len(rows))
    on_way = subtree_maxima(parents, indices(len(parents)) == rows[vertex])
    way = np.flatnonzero(on_way)[np.argsort(-path_sums(parents, on_way * 1.0)[on_way])]
    steps = filled(len(parents), len(way))
    steps[way] = indices(len(way))
    steps = np.append(steps[marked_ancestors(parents, on_way)], [len(way)])[rows]

    gathered = np.cumsum(group_sum(steps, areas, len(way) + 1)[:-1], dtype=np.float64)
    low = np.minimum.accumulate(group_min(steps, mesh.points, len(way) + 1)[:-1])
    high = np.maximum.accumulate(group_max(steps, mesh.points, len(way) + 1)[:-1])
    gone = np.append([0], np.cumsum(length(np.diff(places[way], axis=0)), dtype=np.float64))
    # A coarse petal that was traced as a stem also has stretches with no vertices.
    own = np.linalg.norm(np.ptp(mesh.points[pieces == pieces[vertex]], axis=0))
    least = min(own, _SMALL * np.linalg.norm(np.ptp(mesh.points, axis=0)))
    least = least * (gathered < 2 * areas[pieces == pieces[vertex]].sum())
    below = np.searchsorted(gone, gone + np.maximum(_BARE * length(high - low), least / 2))
    last = int((gathered.take(below, mode="clip") <= (1 + _LITTLE) * gathered).argmax())
    chosen = steps <= last
    # A disc or a stamen may have been hung on something else.
    count, distances = int(pieces.max()) + 1, length(mesh.points - (low[last] + high[last]) / 2)
    chosen |= (group_max(pieces, distances, count) <= distances[chosen].max())[pieces]
    # The end of a separate stalk is left as it is.
    taken, whole = (group_sum(pieces, each, count) for each in (areas * chosen, areas))
    return chosen & ((taken > whole / 2) | (taken > _LITTLE * taken.sum()))[pieces]


def first_hit(
    points: Floats, triangles: Ints, origin: Floats, direction: Floats
) -> tuple[int, Floats] | None:
    """The nearest of (3, t) triangles that a ray meets, and the weights of its corners there."""
    across = np.linalg.svd(direction[None])[2][1:]
    flat = ((points - origin) @ across.T @ (1, 1j))[triangles]
    weights = (np.roll(flat, -1, axis=0).conj() * np.roll(flat, -2, axis=0)).imag
    hits = np.flatnonzero((weights > 0).all(axis=0) | (weights < 0).all(axis=0))
    weights = weights[:, hits] / weights[:, hits].sum(axis=0)
    depths = (((points[triangles[:, hits]] - origin) @ direction) * weights).sum(axis=0)
    if not (depths > 0).any():
        return None
    nearest = np.where(depths > 0, depths, np.inf).argmin()
    return int(hits[nearest]), weights[:, nearest]
