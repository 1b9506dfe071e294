"""The pot or vase that a plant stands in, as the space in which it cannot be seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, group_best, group_max, pair_keys, whole
from .pieces import Pieces

_SECTORS = 6
_BANDS = 8  # of its height
_REACH = 0.6  # of the plant's size: how far off a wall may be
_ROOM = 0.8  # of the plant's height: walls that are higher are a room, and hide nothing
_BELLY = 3  # times the width of its mouth, at most


@dataclass(frozen=True)
class Vessel:
    """Turned about an upright line. The default holds nothing."""

    middle: complex = 0
    heights: tuple[float, ...] = (-np.inf,)  # the last is its rim's
    radii: tuple[float, ...] = (0,)

    @property
    def rim(self) -> float:
        return self.heights[-1]

    def holds(self, points: Floats) -> Mask:
        walls = np.interp(points[:, 2], self.heights, self.radii)
        return (np.abs(_in_plan(points) - self.middle) < walls) & (points[:, 2] < self.rim)


def _in_plan(points: Floats) -> Floats:
    return points[:, 0] + 1j * points[:, 1]


def _sectors(offsets: Floats) -> Ints:
    return whole((np.angle(offsets) / (2 * np.pi) + 1.03) * _SECTORS) % _SECTORS


def find_vessel(corners: Floats, pieces: Pieces) -> Vessel:
    """`corners` are those of the triangles that stay put, in the mesh's own coordinates."""
    middles = (corners + np.roll(corners, 1, axis=0)) / 2
    points, shapes = pieces.frame.inward(np.concatenate([*corners, *middles])), pieces.shapes
    # A plant may lean out of its pot, or trail below it, but seldom both.
    lowest = pieces.surface.points[pieces.surface.points[:, 2].argmin()]
    feet = _in_plan(np.array([lowest, np.average(shapes.centres, 0, shapes.areas + TINY)]))
    found = [_around(foot, points[np.abs(_in_plan(points) - foot) < _REACH]) for foot in feet]
    low = (vessel for vessel in found if vessel.rim < _ROOM * shapes.high[:, 2].max())
    return max(low, key=lambda vessel: vessel.rim, default=Vessel())


def _around(foot: complex, points: Floats) -> Vessel:
    places, heights = _in_plan(points), points[:, 2]
    tops = group_best(_sectors(places - foot), heights, _SECTORS)
    if tops.min() < 0 or (rim := float(heights[tops].min())) <= max(heights.min(), 0):
        return Vessel()
    depth = rim - max(float(heights.min()), 0)
    lip = points[(heights >= rim - depth / _BANDS) & (heights <= heights[tops].max())]
    middle = complex(*(lip.min(axis=0) + lip.max(axis=0))[:2] / 2)
    away, bands = np.abs(places - middle), whole(np.rint((rim - heights) / depth * _BANDS))
    near = (away < _BELLY * np.abs(places[tops] - middle).max()) & (bands >= 0) & (bands <= _BANDS)
    keys = pair_keys(bands[near], _sectors(places[near] - middle), _SECTORS)
    # The least of the sectors, so that the legs of a stand do not count.
    radii = group_max(keys, away[near], (_BANDS + 1) * _SECTORS).reshape(-1, _SECTORS).min(axis=1)
    if not len(known := np.flatnonzero(radii > 0)[::-1]):
        return Vessel()
    levels = rim - known * depth / _BANDS
    return Vessel(
        middle, (*levels.tolist(), rim), (*radii[known].tolist(), float(radii[known[-1]]))
    )
