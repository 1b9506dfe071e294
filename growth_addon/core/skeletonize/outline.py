"""Measure how far growth along a skeleton would show outside the finished shape's outline."""

from __future__ import annotations

from itertools import product

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, indices, whole
from ..geometry.proxy import Proxy
from .skeleton import Skeleton

_MOST_PIXELS = 128  # across the plant
_PROBES = 3000
_SPOKE = (0.25, 0.5, 0.75)  # the shares of the way in at which a spoke is looked at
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
        cells = whole((points @ self._planes + 2) * self._scale).clip(0, 4 * self._scale - 1)
        return indices(len(_VIEWS)), cells[:, ::2], cells[:, 1::2]

    def exposure(self, skeleton: Skeleton, cell_segments: Ints) -> float:
        """The worse of two shares that are outside: of the skeleton, and of the spokes from it
        to the surface, along which the surface will travel."""
        some = slice(None, None, len(cell_segments) // _PROBES + 1)
        points = self._proxy.points[some]
        spokes = skeleton.project(cell_segments[some], points)[1]
        fine = skeleton.subdivided(1 / self._scale)[0]
        shares = [
            self._outside(points - spokes * inward).mean() * (1 - inward) for inward in _SPOKE
        ]
        return float(
            max(
                fine.lengths[self._outside(fine.points)].sum() / (fine.lengths.sum() + TINY),
                *shares,
            )
        )
