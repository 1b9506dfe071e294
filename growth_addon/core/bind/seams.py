"""Seams: where the surface of a thick shape passes from one branch to another beside it.

At each arc length, the branches of a palm or a fork are so many points. Each cell is first given
its own branch's point. The jumps at seams are smoothed out of that, and the result is put on the
line between two neighbouring branches, since a vertex can follow two rows and no more.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    dot,
    filled,
    gather,
    group_best,
    group_max,
    group_min,
    indices,
    length,
    mix,
    pair_keys,
    ragged,
    running_total,
    smoothstep,
)
from ..geometry.graph import marked_ancestors
from ..geometry.proxy import Proxy
from .smoothing import Field, without_jumps

_SPREAD = 1.5  # radii over which the jump at a seam is spread
_REACH = 3  # radii from a seam, beyond which nothing leans
_PASSED_OVER = 4  # how much a branch between two others counts against pairing those
_THICK = 2  # spacings: on a thinner branch no seam shows
_HEAD_ON = -0.5  # the cosine between two fronts that close a loop, and have no seam
_WIDEST_GAP = 4  # radii

PointAt = Callable[[Ints, Floats], Floats]  # of branches, at arc lengths


@dataclass(frozen=True)
class Sections:
    """Where each cell lies on the skeleton. Each is (cells,) or (cells, 3)."""

    branches: Ints
    levels: Floats  # arc lengths, smooth over the surface
    feet: Floats
    tangents: Floats
    thickness: Floats


@dataclass(frozen=True)
class Leaning:
    """The vertices near a seam. Each is (n,), except as marked."""

    vertices: Ints
    pairs: Ints  # (2, n) the branches that each starts between
    leans: Floats  # from the first to the second


def find_leaning(
    proxy: Proxy, sections: Sections, point_at: PointAt, points: Floats, arcs: Floats
) -> Leaning:
    """`points` and `arcs` are those of all vertices."""
    branches, levels, thickness = sections.branches, sections.levels, sections.thickness
    seams = _seam_links(proxy, sections)
    if not len(seams):
        return Leaning(indices(0), np.empty((2, 0), np.int64), np.empty(0))
    ends = proxy.links[:, seams]
    reaches, across = np.zeros(len(levels)), filled(len(levels), -1)
    # A twig on a trunk must soon be its own, yet has a wide gap to cover.
    reaches[ends] = _REACH * np.sqrt(thickness[ends] * thickness[ends].max(axis=0))
    across[ends] = branches[ends[::-1]]
    distances, before = proxy.spread(ends.ravel(), limit=reaches.max())
    sources = marked_ancestors(before, before < 0)
    nearness = 1 - distances / (reaches[sources] + TINY)
    cells, index = np.flatnonzero(nearness > 0), running_total(nearness > 0) - 1

    jumps, middles = np.zeros((proxy.links.shape[1], 3), order="F"), levels[ends].mean(axis=0)
    jumps[seams] = point_at(branches[ends[1]], middles) - point_at(branches[ends[0]], middles)
    inside = (nearness > 0)[proxy.links].all(axis=0)
    links, jumps = index[proxy.links[:, inside]], jumps[inside].T
    widths = _SPREAD / _REACH * reaches[sources[cells]] / proxy.spacing
    fade = smoothstep(2 * nearness[cells])
    shifts = np.array([without_jumps(links, each, widths) * fade for each in jumps])

    known, levels = np.array([branches[cells], across[sources[cells]]]), levels[cells]
    offered, pairs = _pairs_near(branches[ends], middles, reaches[ends].max(axis=0), known, levels)
    targets = gather(point_at(known[0], levels) + shifts.T, offered)
    tips = [point_at(each, levels[offered]) - targets for each in pairs]
    pairs = pairs[:, group_best(offered, -_misfits(offered, pairs, tips), len(cells))]

    near = np.flatnonzero((nearness > 0).take(proxy.cell_of_vertex))
    field = Field(gather(proxy.points, cells), links, proxy.spacing)
    own, points, arcs = index[proxy.cell_of_vertex[near]], gather(points, near), arcs[near]
    shifts = np.array([field.at(points, own, s, 0, j) for s, j in zip(shifts, jumps, strict=True)])
    pairs, branches = pairs[:, own], known[0, own]
    targets = point_at(branches, arcs) + shifts.T
    leans = _leans(*(point_at(each, arcs) - targets for each in pairs))
    # Whatever reads one row alone should get the vertex's own branch, or else the nearer.
    swapped = (pairs[0] != branches) & ((pairs[1] == branches) | (leans > 0.5))
    return Leaning(near, np.where(swapped, pairs[::-1], pairs), np.where(swapped, 1 - leans, leans))


def _seam_links(proxy: Proxy, sections: Sections) -> Ints:
    links = np.flatnonzero(np.diff(sections.branches[proxy.links], axis=0))
    first, second = proxy.links[:, links]
    thicker = np.maximum(sections.thickness[first], sections.thickness[second])
    abreast = dot(sections.tangents[first], sections.tangents[second]) > _HEAD_ON
    abreast &= length(sections.feet[first] - sections.feet[second]) < _WIDEST_GAP * thicker
    return links[abreast & (thicker > _THICK * proxy.spacing)]


def _pairs_near(
    sides: Ints, middles: Floats, reaches: Floats, known: Ints, levels: Floats
) -> tuple[Ints, Ints]:
    """For cells at `levels`, each pair of branches with a seam near that level and one of their
    (2, cells) `known` branches in it: the cell, and the (2, n) pair.

    The first three are for each link across a seam: its two branches, its level and its reach.
    """
    count, stride = int(sides.max()) + 1, 2 * (np.abs(levels).max() + reaches.max())
    keys, pair = np.unique(pair_keys(*np.sort(sides, axis=0), count), return_inverse=True)
    pairs = np.array(np.divmod(keys, count))
    lows = group_min(pair, middles - 2 * reaches, len(keys))
    highs = group_max(pair, middles + 2 * reaches, len(keys))
    places = (known * stride + levels).ravel()
    order = np.argsort(places)
    starts, stops = (
        np.searchsorted(places[order], (pairs * stride + each).ravel()) for each in (lows, highs)
    )
    side, step = ragged(stops - starts)
    cells = order[starts[side] + step] % len(levels)
    cells, pair = np.divmod(np.unique(pair_keys(cells, side % len(keys), len(keys))), len(keys))
    return cells, pairs[:, pair]


def _leans(first: Floats, second: Floats) -> Floats:
    """The share of the way between two points that is nearest to the origin."""
    across = second - first
    return (-dot(first, across) / (dot(across, across) + TINY)).clip(0, 1)


def _misfits(cells: Ints, pairs: Ints, tips: list[Floats]) -> Floats:
    """How ill each line suits its cell, as a squared distance. `cells` are in order, and `tips`
    are the points of the (2, n) `pairs` of branches, as seen from the cell's target.

    Branches have their own pace, so neighbouring cells keep together only if no line skips a
    branch. As in a Gabriel graph, one does if a way round lies within the sphere that it spans.
    """
    counts, branches = np.bincount(cells), int(pairs.max()) + 1
    line, step = ragged(counts[cells])
    other = (running_total(counts) - counts)[cells][line] + step
    nearest, depths = mix(*tips, _leans(*tips)), np.zeros(len(cells))
    lines = pair_keys(pairs[0], pairs[1], branches)
    for side in (0, 1):
        # The other line leaves this one's first branch, and a third line must reach its second.
        onward = np.sort([pairs[side, other], pairs[1, line]], axis=0)
        round_ = pairs[1 - side, other] == pairs[0, line]
        round_ &= np.isin(pair_keys(onward[0], onward[1], branches), lines)
        first, second = (gather(each, line) - gather(tips[side], other) for each in tips)
        depths = np.maximum(depths, group_max(line, -dot(first, second) * round_, len(cells)))
    return dot(nearest, nearest) + _PASSED_OVER * depths
