"""Seams: where the surface of a thick shape passes from one branch to another beside it.

At each arc length, the branches of a palm or a fork are so many points. A vertex near a seam starts
abreast of itself, on the line from its own branch's point to the other's. Where a third branch
comes in, that would jump. So the jumps are smoothed out, and the result is put back on a line
between two neighbouring branches, since a vertex can follow two rows and no more.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    among,
    distinct,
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
    stacked,
)
from ..geometry.cells import CellGraph
from ..geometry.graph import marked_ancestors
from .smoothing import Field, without_jumps

_SPREAD = 0.7  # radii over which the jump at a seam is spread
_REACH = 3  # radii from a seam, beyond which nothing leans
_UNSEEN = 0.03  # radii: a smaller shift is left out
_ROUNDING = 0.01  # radii: and so is a smaller lean
_WIDTH = 1.2  # radii from its seam within which a cell leans
_MARGIN = 0.6  # radii: this near a seam there is no room for a lean to pass through zero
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


@dataclass(frozen=True)
class _Zone:
    """The cells within reach of a seam. Each is (n,) and counts those, except as marked."""

    cells: Ints  # among all
    links: Ints  # (2, links)
    scales: Floats  # the radius that goes for its seam
    rivals: Ints  # the branch across that
    nearness: Floats  # 1 on a seam, and 0 where a cell keeps to its own branch
    fade: Floats  # the same, over the whole reach
    offered: Ints  # (offers,) in order: a cell
    pairs: Ints  # (2, offers) and two branches that it could start between


def find_leaning(
    cell_graph: CellGraph, sections: Sections, point_at: PointAt, points: Floats, arcs: Floats
) -> Leaning:
    """`points` and `arcs` are those of all vertices."""
    if not len(seams := _seam_links(cell_graph, sections)):
        return Leaning(indices(0), np.empty((2, 0), np.int64), np.empty(0))
    zone = _zone(cell_graph, sections, cell_graph.links[:, seams])
    own, levels = sections.branches[zone.cells], sections.levels[zone.cells]
    centres, (first, second) = gather(cell_graph.points, zone.cells), zone.links

    def starts(cells: Ints, places: Floats, arcs: Floats, nearness: Floats) -> Floats:
        """Toward the branch across the nearest seam of each of some cells."""
        home, rival = (point_at(each[cells], arcs) for each in (own, zone.rivals))
        return mix(home, rival, _leans(home - places, rival - places) * nearness)

    breaks = np.flatnonzero(
        (own[first] != own[second]) | (zone.rivals[first] != zone.rivals[second])
    )
    sides, jumps = zone.links[:, breaks], np.zeros((3, len(first)))
    midway = [each[sides].mean(axis=0) for each in (centres, levels, zone.nearness)]
    jumps[:, breaks] = (starts(sides[1], *midway) - starts(sides[0], *midway)).T
    widths = _SPREAD * zone.scales / cell_graph.spacing
    shifts = np.array([without_jumps(zone.links, each, widths) * zone.fade for each in jumps])
    # Every vertex that leans costs time on each frame, so none does by too little to show.
    shifts *= smoothstep(length(shifts.T) / (_UNSEEN * zone.scales) - 1)
    targets = starts(indices(len(own)), centres, levels, zone.nearness) + shifts.T
    tips: list[Floats] = [
        point_at(each, levels[zone.offered]) - targets[zone.offered] for each in zone.pairs
    ]
    best = group_best(zone.offered, -_misfits(zone.offered, zone.pairs, tips), len(own))

    index, moved = filled(len(cell_graph.points), -1), (zone.nearness > 0) | shifts.any(axis=0)
    index[zone.cells[moved]] = np.flatnonzero(moved)
    near = np.flatnonzero((index >= 0).take(cell_graph.cell_of_vertex))
    cells, points, arcs = index[cell_graph.cell_of_vertex[near]], gather(points, near), arcs[near]
    field = Field(centres, zone.links, cell_graph.spacing)
    targets = starts(cells, points, arcs, field.at(points, cells, zone.nearness).clip(0, 1))
    targets += np.array(
        [field.at(points, cells, s, 0, j) for s, j in zip(shifts, jumps, strict=True)]
    ).T
    chosen, branches = zone.pairs[:, best[cells]], own[cells]
    tips = [point_at(each, arcs) - targets for each in chosen]
    leans = _leans(*tips)
    # Whatever reads one row alone should get the vertex's own branch, or else the nearer.
    swapped = (chosen[0] != branches) & ((chosen[1] == branches) | (leans > 0.5))
    leans = np.where(swapped, 1 - leans, leans)
    leans *= leans * length(tips[1] - tips[0]) > _ROUNDING * zone.scales[cells]
    return Leaning(near, np.where(swapped, chosen[::-1], chosen), leans)


def _zone(cell_graph: CellGraph, sections: Sections, ends: Ints) -> _Zone:
    """`ends` are the (2, n) cells of the links across seams."""
    branches, thickness, count = sections.branches, sections.thickness[ends], len(cell_graph.points)
    scales, across, size = np.zeros(count, np.float32), filled(count, -1), int(branches.max()) + 1
    # A twig on a trunk must soon be its own, yet has a wide gap to cover.
    scales[ends] = np.sqrt(thickness * thickness.max(axis=0)) + TINY
    across[ends] = branches[ends[::-1]]
    # Only where three branches touch is there a wide jump to smooth.
    crowded = among(branches[ends[:, (across[ends] != branches[ends[::-1]]).any(axis=0)]], size)
    reaches = scales * np.where(crowded[branches] & crowded[across], _REACH, _WIDTH)
    distances, before = cell_graph.shortest_paths(ends.ravel(), limit=reaches.max())
    sources = marked_ancestors(before, before < 0)
    inside = distances < reaches[sources]
    cells, index = np.flatnonzero(inside), running_total(inside) - 1
    sources, distances = sources[cells], distances[cells].astype(np.float32)
    fade = smoothstep(2 - 2 * distances / reaches[sources])
    # The nearest cell of a seam may be on its far side.
    rivals = np.where(across[sources] == branches[cells], branches[sources], across[sources])
    offered, pairs = _pairs_near(
        branches[ends],
        sections.levels[ends].mean(axis=0),
        reaches[ends].max(axis=0),
        np.array([branches[cells], rivals]),
        sections.levels[cells],
    )
    # Between two twigs that do not touch, the lean passes through zero where it changes sides.
    links = index[cell_graph.links_among(cells)]
    sides, touching = (_either_way(each, size) for each in (rivals[links], pairs))
    turning = np.equal(*branches[cells][links]) & np.not_equal(*rivals[links])
    turning = cells[links[:, turning & ~np.isin(sides, touching)]].ravel()
    clear = cell_graph.shortest_paths(turning, limit=_WIDTH * scales.max())[0][cells]
    clear += (_MARGIN * scales[sources] - distances).clip(min=0)
    nearness = smoothstep(
        np.minimum(1 - distances / (_WIDTH * scales[sources]), clear / (clear + distances + TINY))
    )
    return _Zone(cells, links, scales[sources], rivals, nearness, fade, offered, pairs)


def _seam_links(cell_graph: CellGraph, sections: Sections) -> Ints:
    links = np.flatnonzero(np.diff(sections.branches[cell_graph.links], axis=0))
    first, second = cell_graph.links[:, links]
    thicker = np.maximum(sections.thickness[first], sections.thickness[second])
    abreast = dot(sections.tangents[first], sections.tangents[second]) > _HEAD_ON
    abreast &= length(sections.feet[first] - sections.feet[second]) < _WIDEST_GAP * thicker
    return links[abreast & (thicker > _THICK * cell_graph.spacing)]


def _pairs_near(
    sides: Ints, middles: Floats, reaches: Floats, known: Ints, levels: Floats
) -> tuple[Ints, Ints]:
    """For cells at `levels`, each pair of branches with a seam near that level and one of their
    (2, cells) `known` branches in it: the cell, and the (2, n) pair.

    The first three are for each link across a seam: its two branches, its level and its reach.
    """
    count, stride = int(sides.max()) + 1, 2 * (np.abs(levels).max() + reaches.max())
    keys, pair = np.unique(_either_way(sides, count), return_inverse=True)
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
    cells, pair = np.divmod(distinct(pair_keys(cells, side % len(keys), len(keys))), len(keys))
    return cells, pairs[:, pair]


def _either_way(pairs: Ints, count: int) -> Ints:
    """A key for each of (2, n) pairs, whichever of the two comes first."""
    return pair_keys(pairs.min(axis=0), pairs.max(axis=0), count)


def _leans(first: Floats, second: Floats) -> Floats:
    """The share of the way between two points that is nearest to the origin."""
    across = second - first
    return (-dot(first, across) / (dot(across, across) + TINY)).clip(0, 1)


def _misfits(cells: Ints, pairs: Ints, tips: list[Floats]) -> Floats:
    """How ill each line suits its cell, as a squared distance. They are in order of cell and pair.
    `tips` are the points of the (2, n) `pairs` of branches, as seen from the cell's target.

    Branches have their own pace, so neighbouring cells keep together only if no line skips a
    branch. As in a Gabriel graph, one does if a way round lies within the sphere that it spans.
    """
    branches = int(pairs.max()) + 1
    lines, kind = np.unique(pair_keys(pairs[0], pairs[1], branches), return_inverse=True)
    offers = pair_keys(cells, kind, len(lines))
    counts, others, sides = _ways_round(lines, branches)
    line, step = ragged(counts[kind])
    way = (running_total(counts) - counts)[kind].take(line) + step
    # A way round counts only for a cell that has been offered its first line too.
    wanted = pair_keys(cells.take(line), others.take(way), len(lines))
    other = np.searchsorted(offers, wanted).clip(max=len(offers) - 1)
    offered = np.flatnonzero(offers.take(other) == wanted)
    line, corner = line[offered], other[offered] + len(cells) * sides[way[offered]]
    corners = gather(stacked(*tips), corner)
    first, second = (gather(each, line) - corners for each in tips)
    depths = group_max(line, -dot(first, second), len(cells)).clip(min=0)
    nearest = mix(tips[0], tips[1], _leans(*tips))
    return dot(nearest, nearest) + _PASSED_OVER * depths


def _ways_round(lines: Ints, branches: int) -> tuple[Ints, Ints, Ints]:
    """Where two lines join the ends of a third. `lines` are the sorted keys of pairs of branches.

    Gives how many ways each line has, from either end; and for each way, in their order, the line
    by which it sets out and the side of that at which it turns.
    """
    ends = np.array(np.divmod(lines, branches)).T.ravel()
    order, degrees = np.argsort(ends), np.bincount(ends)
    start, step = ragged(degrees[ends])
    # The two ends of a line are neighbours, so flipping the last bit gives the far one.
    turn = order[(running_total(degrees) - degrees)[ends[start]] + step] ^ 1
    closed = np.isin(_either_way(ends[[turn, start ^ 1]], branches), lines)
    return np.bincount(start[closed] // 2, minlength=len(lines)), *np.divmod(turn[closed], 2)
