"""Find blooms: like sheets that spring from one level of a shoot's end, all round it."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    among,
    dot,
    filled,
    gather,
    group_mean,
    group_outer,
    indices,
    length,
    principal,
    rejected,
    unit,
)
from ..geometry.graph import components
from ..geometry.nearest import nearest
from .kinds import Kind
from .shapes import Shapes

_FEWEST = 4  # petals
_TOGETHER = 0.45  # of a petal's size: how far apart the feet of neighbours are at most
_NEIGHBOURS = 3  # rounds in which each group of petals joins its nearest
_ALL_ROUND = 0.35  # the length of the petals' mean direction across the axis: 0 if even
_ONE_LEVEL = 0.12  # of a petal's size: how far their feet are spread along the axis
_ALIKE = 0.3  # the spread of their sizes
_DROOP = -0.3  # the sine of the lowest angle at which they stand out; fronds hang lower
_FEW_BLOOMS = 6  # with more, and no other leaves, they are the leaves
_MANY_LEAVES = 30  # among so many, a ring of them is chance unless it differs from the rest
_RARE = 0.4  # of the number of the commonest shape of leaf
_MOST_PETALS = 50_000


def find_whorls(
    shapes: Shapes,
    pivots: Floats,
    shoots: Floats,
    cells: Ints,
    at_tips: Mask,
    kinds: Ints,
    marked: Ints,
    barred: Mask,
) -> tuple[Ints, Floats]:
    """For each organ its bloom or -1, and that bloom's axis. The bloom takes in its centre."""
    count, sizes = len(kinds), shapes.sizes
    whorls, axes = filled(count, -1), shoots.copy()
    told = marked == Kind.PETAL
    open_, total = ((kinds == Kind.LEAF) & (marked < 0) & at_tips) & ~barred, 0
    # Leaves may spring from the same place as a bloom, so like sheets are also tried on their own.
    for chosen, sorts in ((open_ | told, told), (open_, shapes.faces)):
        sheets = np.flatnonzero(chosen & ~barred & (whorls < 0))
        if not (_FEWEST <= len(sheets) <= _MOST_PETALS or told[sheets].any()):
            continue
        groups, found = _gathered(pivots[sheets], sizes[sheets], sorts[sheets])
        blooms, own = _are_blooms(shapes, sheets, groups, found, pivots[sheets], shoots[sheets])
        blooms &= _stand_out(shapes, (kinds == Kind.LEAF) & (whorls < 0), sheets, groups, blooms)
        petals = blooms[groups] | told[sheets]
        whorls[sheets[petals]], axes[sheets[petals]] = total + groups[petals], own[groups[petals]]
        total += found
    alone = np.flatnonzero((kinds == Kind.PETAL) & (whorls < 0))
    whorls[alone] = total + indices(len(alone))
    petals = np.flatnonzero(whorls >= 0)
    hearts = np.flatnonzero((whorls < 0) & (marked < 0) & ~shapes.sheets & (cells >= 0))
    if len(petals) and len(hearts):
        found, gaps = nearest(pivots[petals], gather(shapes.centres, hearts))
        petals = petals[found]
        near = (gaps < np.maximum(sizes[hearts], _TOGETHER * sizes[petals])) & (
            sizes[hearts] < 2 * sizes[petals]
        )
        whorls[hearts[near]], axes[hearts[near]] = whorls[petals[near]], axes[petals[near]]
    return whorls, axes


def _stand_out(shapes: Shapes, leaves: Mask, sheets: Ints, groups: Ints, blooms: Mask) -> Mask:
    """Which groups are not just some of the plant's leaves."""
    petals = sheets[blooms[groups]]
    others = leaves & ~among(petals, len(leaves))
    if others.sum() < _MANY_LEAVES:
        alone = shapes.areas[others].sum() < shapes.areas[petals].sum() / 4
        return blooms & (blooms.sum() <= _FEW_BLOOMS or not alone)
    sizes, usual = shapes.sizes[sheets], np.percentile(shapes.sizes[others], (10, 90))
    # Petals whose blooms were not found are among the others, so a rare shape does not count.
    faces, counts = np.unique(shapes.faces[others], return_counts=True)
    like = np.isin(shapes.faces[sheets], faces[counts > _RARE * counts.max()])
    like &= (sizes > usual[0] * (1 - _ALIKE / 2)) & (sizes < usual[1] * (1 + _ALIKE / 2))
    return group_mean(groups, like * 1.0, len(blooms)) < 0.5


def _gathered(feet: Floats, sizes: Floats, sorts: Ints) -> tuple[Ints, int]:
    """Groups of feet that are close together and of one sort, and how many there are."""
    feet = feet + 2.0 * np.unique(sorts, return_inverse=True)[1][:, None]
    groups, count = indices(len(feet)), len(feet)
    for _ in range(_NEIGHBOURS):
        others, gaps = nearest(feet, feet, groups, groups)
        near = gaps < _TOGETHER * sizes
        merged, count = components(count, groups[near], groups[others[near]])
        groups = merged[groups]
    return groups, count


def _are_blooms(
    shapes: Shapes, sheets: Ints, groups: Ints, count: int, feet: Floats, shoots: Floats
) -> tuple[Mask, Floats]:
    def mean(values: Floats) -> Floats:
        return group_mean(groups, values, count)

    def spread(values: Floats) -> Floats:
        return np.sqrt(mean((values - mean(values)[groups]) ** 2))

    sizes, directions = shapes.sizes[sheets], unit(shapes.centres[sheets] - feet)
    # A bloom may nod, so its axis is that about which the petals' directions spread, if they do.
    spreads = directions - mean(directions)[groups]
    moments = group_outer(groups, spreads, spreads, count)
    least = principal(np.einsum("nii->n", moments)[:, None, None] * np.eye(3) - moments)[1]
    shoots = unit(mean(shoots))
    axes = least * np.where(dot(least, shoots) < 0, -1, 1)[:, None]
    axes = np.where((np.bincount(groups) >= _FEWEST)[:, None], axes, shoots)
    own = axes[groups]
    blooms = (np.bincount(groups) >= _FEWEST) & (
        length(mean(unit(rejected(directions, own)))) < _ALL_ROUND
    )
    blooms &= (spread(dot(feet, own)) < _ONE_LEVEL * mean(sizes)) & (
        spread(sizes) < _ALIKE * mean(sizes)
    )
    return blooms & (mean(dot(directions, own)) > _DROOP) & (
        spread(dot(directions, own)) < _ALIKE
    ), axes
