"""Measure how far growth along a skeleton would show outside the finished shape's outline."""

from __future__ import annotations

from itertools import product

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, indices, running_total, whole
from ..geometry.cells import CellGraph
from .skeleton import Skeleton

_MOST_PIXELS = 128  # across the plant
_PROBES = 3000
_SPOKE = (0.25, 0.5, 0.7, 0.85)  # the shares of the way in at which a spoke is looked at
_SPECK = 0.02  # of the finished area: less than this is judged as if it were this much
_VIEWS = [view for view in product((-1.0, 0.0, 1.0), repeat=3) if view > (0, 0, 0)]


class Outline:
    """The plant's silhouettes from all around."""

    def __init__(self, cell_graph: CellGraph) -> None:
        self._cell_graph = cell_graph
        self._planes = np.concatenate([np.linalg.svd(np.array([view]))[2][1:] for view in _VIEWS]).T
        self._scale = int(min(_MOST_PIXELS, 1 / cell_graph.spacing)) + 1
        covered = np.zeros((len(_VIEWS), 4 * self._scale, 4 * self._scale), bool)
        covered[self._pixels(cell_graph.points)] = True
        for axis in (1, 2):
            covered = covered | np.roll(covered, 1, axis) | np.roll(covered, -1, axis)
        self._covered = covered

    def _outside(self, points: Floats) -> Mask:
        return ~self._covered[self._pixels(points)].all(axis=1)

    def _pixels(self, points: Floats) -> tuple[Ints, Ints, Ints]:
        cells = whole((points @ self._planes + 2) * self._scale).clip(0, 4 * self._scale - 1)
        return indices(len(_VIEWS)), cells[:, ::2], cells[:, 1::2]

    def exposure(self, skeleton: Skeleton, cell_segments: Ints) -> float:
        """The worst share that is outside: of the skeleton, or of any first stretch of the surface
        when that is drawn some of the way in, along its spokes to the skeleton."""
        some = slice(None, None, len(cell_segments) // _PROBES + 1)
        points, segments = self._cell_graph.points[some], cell_segments[some]
        along, spokes = skeleton.project(segments, points)
        order = np.argsort(skeleton.arc_at(segments, along))
        fine = skeleton.subdivided(1 / self._scale)[0]
        worst = fine.lengths[self._outside(fine.points)].sum() / (fine.lengths.sum() + TINY)
        for inward in _SPOKE:
            outside = running_total(self._outside(points - spokes * inward)[order])
            seen = np.maximum(indices(len(order)) + 1, _SPECK * len(order) / (1 - inward) ** 2)
            worst = max(worst, (outside / seen).max())
        return float(worst)
