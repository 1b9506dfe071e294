"""Find a pot or a patch of ground that is one surface with its plant.

Both are a wide, level top low in the piece, with a slab or a smooth wall under it, from which
something much narrower rises.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Mask,
    group_max,
    pair_keys,
    ramp,
    whole,
)
from ..geometry.graph import components
from ..geometry.samples import evenly_sampled
from ..geometry.surface import Surface
from .colours import green_and_showy
from .pieces import Pieces

_LEVELS = 30  # that are tried, in the lower part of the piece
_SECTORS = 8
_NARROWEST = 0.07  # of the plant's size: the radius of a top


def find_pedestal(pieces: Pieces) -> Mask:
    """Which of the surface's vertices it has."""
    surface, shapes = pieces.surface, pieces.shapes
    found = np.zeros(len(surface.points), bool)
    piece = int((shapes.areas * (shapes.grounded & pieces.unlabelled)).argmax())
    if shapes.sizes[piece] < 0.6 or not pieces.unlabelled[piece] or shapes.faces[piece] < 16:
        return found
    points, normals, area = evenly_sampled(
        surface, pieces.of_vertex == piece if pieces.count > 1 else None
    )
    floor, top = shapes.low[piece, 2], shapes.high[piece, 2]
    foot = points[points[:, 2] < floor + 0.05]
    if not len(foot) or np.ptp(foot[:, :2], axis=0).min() < _NARROWEST:
        return found
    middle = complex(*(foot.min(axis=0) + foot.max(axis=0))[:2] / 2)
    survey = _Profile(
        points[:, 0] + 1j * points[:, 1] - middle, points[:, 2] - floor, normals, area
    )
    tried = np.linspace(0.6, 0, _LEVELS) ** 1.3 * (top - floor)
    for level, radius in filter(None, map(survey.top_at, tried)):
        greens = _greens(pieces, floor + level)
        if survey.holds_a_plant(level, radius, greens):
            height = floor + survey.mound(level, radius)
            rise = min((top - height) / 4, radius / 3)
            return _below(surface, pieces.of_vertex == piece, height, rise)
    return found


class _Profile:
    """Samples by their height above the floor, and their place about the middle of the foot."""

    def __init__(self, places: Floats, heights: Floats, normals: Floats, area: float) -> None:
        self.away, self.heights, self.area = np.abs(places), heights, area
        self.sectors = whole((np.angle(places) / (2 * np.pi) + 1) * _SECTORS) % _SECTORS
        self.level = np.abs(normals[:, 2]) > 0.75
        outward = normals[:, 0] * places.real + normals[:, 1] * places.imag
        self.turned = np.abs(outward) > 0.7 * self.away  # as all of a wall is, and some leaves

    def _all_round(self, chosen: Mask) -> float:
        """How far some samples reach in the direction in which they reach least."""
        return max(float(group_max(self.sectors[chosen], self.away[chosen], _SECTORS).min()), 0)

    def top_at(self, height: float) -> tuple[float, float] | None:
        """The height and radius of a level top at about a height, if one is there."""
        radius = self._all_round(np.abs(self.heights - height) < 0.025)
        near = np.abs(self.heights - height) < 0.25 * radius
        top = near & self.level & (self.away < radius)
        if radius < _NARROWEST or not top.any():
            return None
        # The trunk takes up the middle, so it is the outer rings that must be covered.
        rings = whole(self.away[top] / radius * 4)
        covered = np.unique(pair_keys(rings, self.sectors[top], _SECTORS)[rings > 1])
        if len(covered) < 2 * _SECTORS - 1 or top.sum() * self.area < 0.55 * np.pi * radius**2:
            return None
        outer = self.heights[near & (self.away > radius / 2) & (self.away < radius) & self.level]
        return float(np.percentile(outer, 97)) + 0.02 * radius, radius

    def mound(self, height: float, radius: float) -> float:
        """The height to which the ground rises about the plant's foot."""
        rising = self.level & (self.heights < height + 0.2 * radius) & (self.away < radius)
        return max(height, float(np.percentile(self.heights[rising], 96)))

    def holds_a_plant(self, height: float, radius: float, greens: Floats) -> bool:
        """`greens` are the shares that are green below the height and above it."""
        heights, away = self.heights, self.away
        below, tall = heights < height, heights.max() - height
        # Foliage may hang over a pot's rim, but a cone or a trunk would go on as a wall.
        over = ~below & (heights < height + 0.3 * radius) & (away > 0.6 * radius) & ~self.level
        wall = (
            _SECTORS
            * np.median(np.bincount(self.sectors[over], minlength=_SECTORS))
            * self.area
            * (1 - max(greens[1] - greens[0], 0))
            * ramp(np.array(self.turned[over].sum() / (over.sum() + TINY)), 0.45, 0.8)
            / (1.5 * radius**2)
        )
        if wall > 0.2 or tall < 0.5 * radius or (~below).mean() < 0.12:
            return False
        # Roots and tentacles reach out here and there, where ground is a disc or a square.
        if np.percentile(away[below], 98) > 1.7 * radius:
            return False
        if height < 0.3 * radius:
            foot = ~below & (heights < height + 0.1 * radius)
            return bool(self._all_round(foot) < 0.45 * radius and self.level[below].mean() > 0.7)
        bands = whole(heights[below] / height * 4)
        widths = [
            self._all_round(below & (whole(heights / height * 4) == band)) for band in range(4)
        ]
        steep = ~self.level[below]
        smooth = (away[below] > 0.7 * np.array(widths)[bands])[steep].sum() > 0.75 * steep.sum()
        smooth &= self.turned[below][steep].sum() > 0.65 * steep.sum()
        sole = self._all_round(heights < height / 12)  # a bulb is round underneath
        widths += [sole] * bool(height > 0.6 * radius)
        flared = radius > 0.85 * max(widths) and min(widths) > 0.45 * radius
        return bool(smooth and flared and height < 3 * radius and greens[0] < 0.5)


def _greens(pieces: Pieces, height: float) -> Floats:
    above = pieces.surface.points[:, 2] > height
    return green_and_showy(pieces.swatches, above.astype(np.int64), 2)[0]


def _below(surface: Surface, own: Mask, height: float, rise: float) -> Mask:
    """All of a piece but what rises so far above a height, with the leaves that droop from that."""
    heights = surface.points[:, 2]
    above = heights > height
    edges = surface.edges[:, above[surface.edges[0]] == above[surface.edges[1]]].astype(np.int64)
    patches, count = components(len(above), *edges)
    highest, lowest = (side * group_max(patches, side * heights, count) for side in (1, -1))
    base = own & (lowest[patches] <= heights[own].min() + TINY)
    plant = own & (highest[patches] > height + rise)
    # Each of the other patches, a pebble or the tip of a leaf, goes with what it is joined to.
    others = own & ~base & ~plant
    joined = surface.edges[:, (others | plant)[surface.edges].all(axis=0)].astype(np.int64)
    groups, count = components(len(above), *joined)
    return own & (np.bincount(groups, plant, count)[groups] == 0)
