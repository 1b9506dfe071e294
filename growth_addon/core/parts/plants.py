"""Split what was selected into plants, so that each can be read in a frame of its own."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    gather,
    group_best,
    group_max,
    group_min,
    indices,
    length,
    renumbered,
    whole,
)
from ..geometry.graph import components, settled
from ..geometry.nearest import nearest
from .pieces import Pieces

MOST_PLANTS = 256  # more, as the blades of a lawn, are read together
_GRID = 256  # squares along the diagonal of the selection
_MARGIN = 0.03  # of a piece's size, about its box
_CLUMP = 0.15  # of the smaller one's size: stems whose feet are this near are one plant
_TUFT = 0.5  # the same for a single leaf or blade
_SPECK = 0.03  # of its neighbour's size
_MINOR = 0.3  # of its neighbour's size: anything smaller that starts in the air is part of that
_STEEPEST = 0.4  # rise over run of the ground


def by_footprint(pieces: Pieces) -> Ints:
    """Each piece's plant. Seen from above, pieces whose boxes overlap are of the same one."""
    shapes = pieces.shapes
    margins = _MARGIN * shapes.sizes[:, None]
    low, high = (
        whole(each[:, :2].clip(0, 1) * _GRID)
        for each in (shapes.low - margins, shapes.high + margins)
    )
    side = _GRID + 2
    # Each box adds one at two corners and takes one at the others, so that sums fill it in.
    signed = ((low, low, 1), (low, high + 1, -1), (high + 1, low, -1), (high + 1, high + 1, 1))
    corners = [s * np.bincount(x[:, 0] * side + y[:, 1], minlength=side**2) for x, y, s in signed]
    covered = (
        np.sum(corners, axis=0)
        .reshape(side, side)
        .cumsum(0, dtype=np.int64)
        .cumsum(1, dtype=np.int64)
        .ravel()
        > 0
    )
    squares = np.flatnonzero(covered)
    links = [np.array([squares, squares + step])[:, covered[squares + step]] for step in (1, side)]
    patches = components(side**2, *np.concatenate(links, axis=1))[0]
    groups, count = renumbered(patches[low[:, 0] * side + low[:, 1]])
    if count == 1:
        return groups
    of_vertex, points = groups[pieces.of_vertex], pieces.surface.points
    feet = gather(points, group_best(of_vertex, -points[:, 2], count))
    leaves = np.bincount(groups, ~shapes.sheets | pieces.rigid) + np.bincount(groups) / 3 < 1
    return gathered(of_vertex, points, feet, leaves)[groups]


def gathered(groups: Ints, points: Floats, feet: Floats, leaves: Mask) -> Ints:
    """The plant of each group of points, given its foot and whether it is a mere leaf.

    Groups that stand close together are one plant, and a doubtful one joins its neighbour.
    """
    count = len(feet)
    low, high = group_min(groups, points, count), group_max(groups, points, count)
    sizes, plants, total = length(high - low), indices(count), count
    level = feet * (1, 1, 0)
    while total > 1:
        others, gaps = nearest(level, level, plants, plants)
        reach = np.where(leaves, _TUFT * sizes, _CLUMP * np.minimum(sizes, sizes[others]))
        if not (near := gaps < reach).any():
            break
        merged, total = components(total, plants[near], plants[others[near]])
        plants = merged[plants]
    if total > 8 * MOST_PLANTS:
        return plants * 0

    low, high = group_min(plants, low, total), group_max(plants, high, total)
    sizes, feet = length(high - low), gather(feet, group_best(plants, -feet[:, 2], total))
    # From each plant's foot to the box of each larger one.
    gaps = np.linalg.norm(feet[:, None] - feet[:, None].clip(low, high), axis=2)
    gaps[sizes[:, None] >= sizes] = np.inf
    others = (gaps / sizes).argmin(axis=1)
    gaps, shares = gaps[indices(total), others], sizes / sizes[others]
    lifts, runs = feet[:, 2] - feet[others, 2], length((feet - feet[others]) * (1, 1, 0))
    doubtful = (shares < _SPECK) | (np.bincount(plants, ~leaves + 0.4) < 1)
    aloft = lifts > _STEEPEST * runs + sizes / 4
    doubtful |= aloft & ((shares < _MINOR) | (gaps < _MINOR * sizes))
    joins = doubtful & (gaps < sizes[others])
    found, total = renumbered(settled(np.where(joins, others, indices(total))))
    return found[plants] * (total <= MOST_PLANTS)
