"""From a vertex that the artist has picked to the piece that it is of, and those like it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import TINY, Ints, Mask, among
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
