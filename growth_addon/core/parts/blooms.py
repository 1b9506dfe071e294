"""Blooms as regions: the organs that spring from one place, with their base and their axis."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    dot,
    gather,
    group_best,
    group_mean,
    group_outer,
    indices,
    length,
    principal,
    ramp,
    rejected,
    renumbered,
    unit,
)
from ..geometry.graph import components, marked_ancestors
from ..geometry.nearest import nearest
from .seating import Seats
from .shapes import Shapes

_FEWEST = 4  # petals in a ring
_TOGETHER = 0.45  # of a petal's size: how far apart the feet of neighbours are at most
_ROUNDS = 3  # in each, every group of organs joins its nearest
_MOST_PETALS = 50_000


@dataclass(frozen=True)
class Heads:
    """Organs in groups that may be blooms. Each is (organs,)."""

    groups: Ints
    in_ring: Floats  # how much its group is like a ring of petals, and unlike the plant's leaves
    hearts: Mask  # whether it is the disc or a stamen of a group of petals


def find_heads(shapes: Shapes, seats: Seats, sheets: Mask, showy: Mask, blades: float) -> Heads:
    """`showy` organs are coloured or marked as petals. `blades` is the size of the plant's smallest
    blade, or infinity."""
    count, sizes = len(sheets), shapes.sizes
    groups, in_ring = indices(count), np.zeros(count, np.float32)
    # The shorter of a plant's straps make a rosette, and no bloom.
    plain = sheets & seats.at_tips & ~showy & ~seats.radial
    plain &= (shapes.elongations < 3.4) | (sizes < blades / 2)
    # Leaves may spring from the same place as a bloom, so like sheets are also tried on their own.
    for sorts in (np.zeros(count), shapes.faces):
        if _FEWEST <= len(own := np.flatnonzero(plain & (in_ring < 0.5))) <= _MOST_PETALS:
            found, total = _gathered(seats.pivots[own], sizes[own], sorts[own])
            rings = _ringness(shapes.take(own), seats.pivots[own], seats.shoots[own], found, total)
            rings *= _distinctness(shapes, sheets & (in_ring < 0.5), own, found, rings > 0.5)
            groups[own], in_ring[own] = groups.max() + 1 + found, rings[found]
    if 0 < len(own := np.flatnonzero(showy)) <= _MOST_PETALS:
        feet = seats.pivots[marked_ancestors(seats.carriers, seats.carriers < 0)]
        feet = np.where((seats.cells >= 0)[:, None], feet, seats.pivots)[own]
        groups[own] = groups.max() + 1 + _gathered(feet, sizes[own], np.zeros(len(own)))[0]

    petals = np.flatnonzero((in_ring > 0.5) | (showy & sheets))
    inner = np.flatnonzero(~sheets & (seats.cells >= 0))
    hearts = np.zeros(count, bool)
    if len(petals) and len(inner):
        found, gaps = nearest(seats.pivots[petals], gather(shapes.centres, inner))
        petals = petals[found]
        near = gaps < np.maximum(sizes[inner], _TOGETHER * sizes[petals])
        near &= (sizes[inner] < 2 * sizes[petals]) & (np.bincount(groups)[groups[petals]] > 2)
        groups[inner[near]], hearts[inner[near]] = groups[petals[near]], True
    return Heads(renumbered(groups)[0], in_ring, hearts)


def _gathered(feet: Floats, sizes: Floats, sorts: Floats) -> tuple[Ints, int]:
    """Groups of feet that are close together and of one sort, and how many there are."""
    feet = feet + 2.0 * np.unique(sorts, return_inverse=True)[1][:, None]
    groups, count = indices(len(feet)), len(feet)
    for _ in range(_ROUNDS):
        others, gaps = nearest(feet, feet, groups, groups)
        near = gaps < _TOGETHER * sizes
        merged, count = components(count, groups[near], groups[others[near]])
        groups = merged[groups]
    return groups, count


def _ring_axes(directions: Floats, shoots: Floats, groups: Ints, count: int) -> Floats:
    """A bloom may nod, so its axis is that about which its petals' directions spread."""
    spreads = directions - group_mean(groups, directions, count)[groups]
    moments = group_outer(groups, spreads, spreads, count)
    least = principal(np.einsum("nii->n", moments)[:, None, None] * np.eye(3) - moments)[1]
    ahead = group_mean(groups, shoots + directions, count)
    return least * np.where(dot(least, ahead) < 0, -1, 1)[:, None]


def _ringness(shapes: Shapes, feet: Floats, shoots: Floats, groups: Ints, count: int) -> Floats:
    """For each group: like sheets, round one level of an axis, that do not droop like fronds."""

    def mean(values: Floats) -> Floats:
        return group_mean(groups, values, count)

    def spread(values: Floats) -> Floats:
        return np.sqrt(mean((values - mean(values)[groups]) ** 2))

    sizes, directions = shapes.sizes + TINY, unit(shapes.centres - feet)
    axes = _ring_axes(directions, 3 * shoots, groups, count)[groups]
    faults = [
        length(mean(unit(rejected(directions, axes)))) / 0.35,
        spread(dot(feet, axes)) / mean(sizes) / 0.12,
        mean(sizes) / 0.3,
        spread(sizes) / mean(sizes) / 0.3,
        spread(dot(directions, axes)) / 0.3,
        -mean(dot(directions, axes)) / 0.3,
    ]
    return ramp(np.max(faults, axis=0), 1.2, 0.8) * (np.bincount(groups) >= _FEWEST)


def _distinctness(shapes: Shapes, leaves: Mask, own: Ints, groups: Ints, rings: Mask) -> Mask:
    """Which groups are not just some of the plant's leaves."""
    petals, others = own[rings[groups]], leaves.copy()
    others[petals] = False
    if others.sum() < 30:
        # Many rings, and little else, are the foliage.
        foliage = shapes.areas[others].sum() < shapes.areas[petals].sum() / 4 and rings.sum() > 6
        return np.full(len(rings), not foliage, bool)
    smallest, largest = np.percentile(shapes.sizes[others], (10, 90)) * (0.85, 1.15)
    # Petals whose blooms were not found are among the others, so a rare shape does not count.
    faces, counts = np.unique(shapes.faces[others], return_counts=True)
    like = np.isin(shapes.faces[own], faces[counts > 0.4 * counts.max()])
    like &= (shapes.sizes[own] > smallest) & (shapes.sizes[own] < largest)
    return group_mean(groups, like * 1.0, len(rings)) < 0.5


def place_blooms(
    shapes: Shapes, seats: Seats, heads: Heads, petals: Mask
) -> tuple[Ints, Floats, Floats]:
    """Each organ's bloom or -1, and that bloom's base and axis."""
    own, blooms = np.flatnonzero(petals), np.full(len(petals), -1, np.int64)
    bases, axes = seats.pivots.copy(), seats.shoots.copy()
    if not len(own):
        return blooms, bases, axes
    groups, count = renumbered(heads.groups[own])
    parts = shapes.take(own)
    # A disc or a stamen starts anywhere, so it counts for little beside a petal.
    middles = group_mean(groups, seats.pivots[own], count, parts.areas * (0.01 + parts.sheets))
    centres = group_mean(groups, parts.centres, count, parts.areas)
    shoots, largest = (
        unit(group_mean(groups, seats.shoots[own], count)),
        group_best(groups, parts.areas, count),
    )
    # One head or card faces the way of its stalk, or along its own normal if it is flat.
    ahead = unit(2 * (centres - middles) + shoots * parts.sizes[largest, None] / 4)
    wide = (parts.extents[:, 2] < parts.extents[:, 1] / 2) & (parts.elongations < 1.5)
    normals = parts.axes[2, largest]
    offsets = length(rejected(centres - middles, normals)) / (parts.sizes[largest] + TINY)
    faced = (wide[largest] & (offsets < 0.2))[:, None]
    found = np.where(faced, normals * np.where(dot(normals, ahead) < 0, -1, 1)[:, None], ahead)
    found = np.where(seats.radial[own[largest], None] & ~faced, shoots, found)
    sheets = np.flatnonzero(parts.sheets)
    directions = unit(parts.centres - middles[groups])[sheets]
    rings = _ring_axes(directions, seats.shoots[own[sheets]], groups[sheets], count)
    ringed = np.bincount(groups[sheets], minlength=count) >= _FEWEST
    lone_sheet = parts.sheets[largest] & ~faced[:, 0] & ~ringed
    found = np.where(ringed[:, None], rings, np.where(lone_sheet[:, None], shoots, found))
    blooms[own], bases[own], axes[own] = groups, middles[groups], found[groups]
    return blooms, bases, axes
