"""Where each bloom opens from, and which way it faces."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    dot,
    gather,
    group_max,
    group_mean,
    group_min,
    group_outer,
    group_quantile,
    length,
    mix,
    ramp,
    rejected,
    unit,
)
from ..geometry.graph import marked_ancestors
from ..geometry.nearest import nearest
from ..parts.organs import Organs

_MARKED = 0.1  # of the bloom's radius: how far from its petals a mark may be
_CUPPED = 0.12, 0.28  # times that radius: how far a cup's middle is from its foot
_WIDEST_HEART = 0.6  # of the bloom's radius about its axis
_RING_ABOVE_FOOT = 0.12  # times that radius, beyond what the heart allows


def find_hubs(
    organs: Organs, blooms: Ints, points: Floats, owners: Ints, radii: Floats, facings: Floats
) -> tuple[Floats, Floats, Floats]:
    """The middle, the axis and the radius of the ring from which each bloom's petals spring."""
    count, groups, members = len(radii), blooms[owners], np.flatnonzero(blooms >= 0)
    shoots = group_mean(blooms[members], organs.shoots[members], count)
    axes = group_mean(blooms[members], organs.axes[members], count, organs.areas[members] + TINY)
    # Where its parts do not agree on an axis, the stalk has the last word.
    axes = unit(axes + shoots * (1 - length(axes))[:, None])
    middles = group_mean(groups, points, count)
    offsets = points - gather(middles, groups)
    # A cup faces away from its foot, however its petals spread.
    firsts = marked_ancestors(organs.carriers, np.append(blooms, [-1])[organs.carriers] != blooms)
    feet = group_mean(blooms[members], organs.pivots[firsts[members]], count)
    depths = ramp(length(middles - feet) / radii, *_CUPPED)
    axes = unit(mix(axes, unit(middles - feet), depths))
    # A bloom that is wide and round faces along the line in which it is thinnest.
    spreads, lines = np.linalg.eigh(group_outer(groups, offsets, offsets, count))
    wide = (spreads[:, 0] < 0.5 * spreads[:, 1]) & (spreads[:, 1] > 0.5 * spreads[:, 2])
    normals = lines[..., 0] * np.where(dot(lines[..., 0], axes + shoots / 2) < 0, -1, 1)[:, None]
    axes = np.where(wide[:, None], normals, axes).astype(np.float32)
    if len(facings):
        # Some may be on another plant.
        near, gaps = nearest(points, facings[:, 0])
        own = gaps < _MARKED * radii[groups[near]]
        axes[groups[near[own]]] = unit(facings[own, 1] - facings[own, 0])

    heights, aside = dot(offsets, axes[groups]), length(rejected(offsets, axes[groups]))
    widths = group_max(groups, aside, count) + TINY
    inner, tips = (side * group_max(owners, side * aside, len(blooms))[members] for side in (-1, 1))
    outer = tips > 0.7 * widths[blooms[members]]
    hearts = group_quantile(blooms[members[outer]], inner[outer], 0.4, count)
    # A flat head in one piece has a heart too, though nothing shows where.
    flat = spreads[:, 0] < 0.15 * spreads[:, 1]
    hearts = hearts.clip(0.2 * widths * flat, _WIDEST_HEART * widths)
    # The ring is at the bottom of what lies just outside the heart.
    beyond = np.abs(aside - hearts[groups] - 0.12 * widths[groups])
    ring = beyond <= group_min(groups, beyond, count)[groups] + 0.08 * widths[groups]
    levels = group_quantile(groups[ring], heights[ring], 0.05, count)
    # It is no further above the foot than the heart is wide, or a closed bud would flare.
    levels = np.minimum(levels, dot(feet - middles, axes) + 2 * hearts + _RING_ABOVE_FOOT * radii)
    return middles + axes * levels[:, None], axes, hearts
