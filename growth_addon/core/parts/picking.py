"""From a vertex that the artist has picked to the piece that it is of, and those like it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, among
from ..geometry.graph import components
from ..geometry.surface import Frame, Surface, welded
from .shapes import measure

_LIKE_SIZE = 2.5  # the most by which the sizes of like pieces differ, as a factor
_LIKE_SHAPE = 0.12  # and their flatness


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
