"""Measure how far growth along a skeleton would show outside the finished shape's outline."""

from __future__ import annotations

from itertools import product

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, length
from ..geometry.proxy import Proxy
from .skeleton import Skeleton

_MOST_PIXELS = 128  # across the plant
_PROBES = 3000
_VIEWS = [view for view in product((-1.0, 0.0, 1.0), repeat=3) if view > (0, 0, 0)]


class Outline:
    """The plant's silhouettes from all around."""

    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy
        self._planes = np.concatenate([np.linalg.svd(np.array([view]))[2][1:] for view in _VIEWS]).T
        self._scale = int(min(_MOST_PIXELS, 1 / proxy.spacing)) + 1
        covered = np.zeros((len(_VIEWS), 4 * self._scale, 4 * self._scale), bool)
        covered[self._pixels(proxy.points)] = True
        for axis in (1, 2):
            covered = covered | np.roll(covered, 1, axis) | np.roll(covered, -1, axis)
        self._covered = covered

    def _outside(self, points: Floats) -> Mask:
        return ~self._covered[self._pixels(points)].all(axis=1)

    def _pixels(self, points: Floats) -> tuple[Ints, Ints, Ints]:
        cells = ((points @ self._planes + 2) * self._scale).astype(int).clip(0, 4 * self._scale - 1)
        return np.arange(len(_VIEWS)), cells[:, ::2], cells[:, 1::2]

    def exposure(self, skeleton: Skeleton, cell_segments: Ints) -> float:
        """The worst share that is outside: of the skeleton, or of a rough growth's surface."""
        some = slice(None, None, len(cell_segments) // _PROBES + 1)
        points = self._proxy.points[some]
        along, offsets = skeleton.project(cell_segments[some], points)
        arcs = skeleton.arc_at(cell_segments[some], along)
        tip = float(0.2 * arcs.max() + 1.6 * length(offsets).mean()) + 1e-6
        fine = skeleton.subdivided(1 / self._scale)[0]
        worst = float(fine.lengths[self._outside(fine.points)].sum() / (fine.lengths.sum() + TINY))
        for clock in np.linspace(0, arcs.max() + tip, 12)[1:-1]:
            missing = (1 - ((clock - arcs) / tip).clip(0, 1)) ** 2
            outside = self._outside(points - offsets * missing[:, None])
            areas = (1 - missing) ** 2
            worst = max(worst, float(areas[outside].sum() / max(areas.sum(), 0.02 * len(areas))))
        return worst
