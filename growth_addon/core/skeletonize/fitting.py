"""Move a rough skeleton onto the true axes by fitting tubes to points of the surface.

Nothing here uses normals, so flipped, mixed or custom ones cannot move the skeleton.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    dot,
    filled,
    gather,
    group_max,
    group_sum,
    indices,
    length,
    mix,
    ragged,
    rejected,
    running_total,
    thinned,
    unit,
    vectors,
    whole,
)
from ..geometry.cells import CellGraph
from .contours import BAND, Contours
from .skeleton import Skeleton

_ROUNDS = 3
_SAMPLES_PER_NODE = 32
_SMOOTHING = 0.45  # radii
_SLANTED_END = 2.0  # radii: contours this near an end may be partial
_CAPPED_END = 0.8  # radii: samples this near an end may lie on its cap
_OUT_OF_ROUND = 0.15  # radii: a section this far from a circle is trusted half as much
_MOST_HANDOVERS = 24
_RUN_UP = 4  # times a sideways jump at a fork: the length over which it is made instead


def fitted(cell_graph: CellGraph, contours: Contours, on_blade: Mask) -> tuple[Skeleton, Ints]:
    """The skeleton on the axes, and the segment that each cell belongs to.

    A blade is no tube, and its midrib is only smoothed.
    """
    width = BAND * cell_graph.spacing
    skeleton, index = _unstacked(contours.skeleton, width)
    cell_segments = index[contours.cell_segments]
    weights = np.bincount(cell_segments, cell_graph.weights, len(skeleton.points))
    closing = _meet_others(skeleton, cell_graph, cell_segments)
    skeleton = _eased_into_forks(skeleton, width)
    skeleton = _smoothed(_straight_ends(skeleton, closing, weights, width, _SLANTED_END), width)
    skeleton = _forks_set_back(skeleton, width)
    # Thin twigs bend within a contour's width, and the gaps at forks need nodes too.
    skeleton, index = skeleton.subdivided((1.5 * skeleton.radii).clip(0.4 * width, 1.6 * width))
    cell_segments = index[cell_segments]
    nodes = cell_segments[cell_graph.cell_of_sample]
    some = thinned(nodes, _SAMPLES_PER_NODE / np.bincount(nodes).clip(min=1))
    samples, cells = gather(cell_graph.samples, some), cell_graph.cell_of_sample[some]
    midribs = among(skeleton.branches[cell_segments[on_blade]], len(skeleton.firsts))[
        skeleton.branches
    ]
    for _ in range(_ROUNDS):
        cell_segments = _handed_over(
            skeleton, cell_graph, skeleton.slide(cell_segments, cell_graph.points)
        )
        centred = _centred(skeleton, samples, cell_segments[cells], width)
        centred.points[midribs], centred.radii[midribs] = (
            skeleton.points[midribs],
            skeleton.radii[midribs],
        )
        skeleton = _smoothed(centred, width)
    weights = np.ones(len(skeleton.points))
    skeleton = _straight_ends(skeleton, closing, weights, width, _CAPPED_END)
    return _full_length(
        skeleton, cell_graph.samples, cell_segments[cell_graph.cell_of_sample], width
    ), cell_segments


def _unstacked(skeleton: Skeleton, width: float) -> tuple[Skeleton, Ints]:
    """Contours on a flat cap share one centre; only the first of such a stack is kept."""
    kept = (skeleton.lengths > 0.3 * width) | skeleton.forks
    kept[skeleton.firsts] = True
    return skeleton.only(kept)


def _eased_into_forks(skeleton: Skeleton, width: float) -> Skeleton:
    """Contours take in both limbs up to a crotch, and then jump aside to the one that goes on. Let
    the branch begin that move well before, or it would run out through the crotch."""
    nodes = indices(len(skeleton.points))
    forks = np.flatnonzero(skeleton.forks & (nodes + 1 < skeleton.lasts[skeleton.branches]))
    onward = unit(
        gather(skeleton.points, skeleton.within_branch(forks, forks + 4))
        - gather(skeleton.points, forks + 1)
    )
    jumps = rejected(gather(skeleton.spans, forks + 1), onward)
    steps = forks - skeleton.within_branch(forks, forks - whole(_RUN_UP * length(jumps) / width))
    fork, step = ragged(steps)
    moves = gather(jumps, fork) * (1 - step / steps[fork])[:, None]
    points = skeleton.points + group_sum(forks[fork] - step, moves, len(nodes))
    return replace(skeleton, points=points)


def _smoothed(skeleton: Skeleton, width: float) -> Skeleton:
    """Average along each branch, over a stretch in proportion to its thickness."""
    nodes = indices(len(skeleton.points))
    room = np.minimum(
        nodes - skeleton.firsts[skeleton.branches], skeleton.lasts[skeleton.branches] - nodes
    )

    def blurred(values: Floats, reach: Floats) -> Floats:
        steps = np.minimum(whole(reach), room)
        part = np.where(steps < room, reach % 1, 0)[:, None]
        sums = np.cumsum(np.pad(values, ((2, 1), (0, 0))), axis=0, dtype=np.float64)
        inner = sums[nodes + steps + 2] - sums[nodes - steps + 1]
        outer = sums[nodes + steps + 3] - sums[nodes - steps]
        return vectors((inner + part * (outer - inner)) / (2 * (steps[:, None] + part) + 1))

    radii = blurred(skeleton.radii[:, None], 1 + _SMOOTHING * skeleton.radii / width)[:, 0]
    reach = 0.1 + _SMOOTHING * radii / width
    return replace(skeleton, points=blurred(blurred(skeleton.points, reach), reach), radii=radii)


def _ends(skeleton: Skeleton) -> tuple[Ints, Ints, Ints]:
    """Every tip, and every root that is no fork: its node, the index step inward, and the steps
    that its branch has."""
    rooted = np.flatnonzero((skeleton.parents < 0) & ~skeleton.forks)
    nodes = np.append(rooted, skeleton.lasts)
    inward = np.where(indices(len(nodes)) < len(rooted), 1, -1)
    return nodes, inward, (skeleton.lasts - skeleton.firsts)[skeleton.branches[nodes]]


def _meet_others(skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints) -> Mask:
    """(branches,): those whose tips are no ends of the surface, but close a loop."""
    own, others = cell_segments[cell_graph.arrows]
    branches = skeleton.branches[own]
    meets = (branches != skeleton.branches[others]) & (own >= skeleton.lasts[branches] - 1)
    return among(branches[meets], len(skeleton.firsts))


def _straight_ends(
    skeleton: Skeleton, closing: Mask, weights: Floats, width: float, zone: float
) -> Skeleton:
    """Put the nodes near each end on the line through their centre of mass and the next one's.

    One partial contour is off to a side, but a few together are a whole stub of tube.
    """
    ends, inward, room = _ends(skeleton)
    steps = np.zeros(len(ends), np.int64)
    for _ in range(3):
        radii = skeleton.radii[ends + inward * np.minimum(steps + 1, room // 3)]
        steps = np.maximum(steps, whole(np.ceil(zone * radii / width)))
    steps = np.minimum(steps, room // 3)
    inner, forks = ends + inward * steps, running_total(skeleton.forks)
    forked = (inward > 0) & (forks[inner] > forks[ends])
    slender = (room * width > 6 * skeleton.radii[inner]) & ~forked & (steps > 0)
    slender &= (inward > 0) | ~closing[skeleton.branches[ends]]
    ends, inward, steps = ends[slender], inward[slender], steps[slender]
    end, step = ragged(steps + 1)
    nodes = ends[end] + inward[end] * step

    def centres(some: Ints) -> Floats:
        sums = group_sum(end, gather(skeleton.points, some) * weights[some, None], len(ends))
        return gather(sums / group_sum(end, weights[some], len(ends))[:, None], end)

    middles = centres(nodes)
    outward = unit(middles - centres(nodes + (inward * (steps + 1))[end]))
    points, radii = skeleton.points.copy(order="F"), skeleton.radii.copy()
    points[nodes] = middles + outward * dot(gather(points, nodes) - middles, outward)[:, None]
    radii[nodes] = radii[(ends + inward * steps)[end]]
    return replace(skeleton, points=points, radii=radii)


def _forks_set_back(skeleton: Skeleton, width: float) -> Skeleton:
    """Contours part only where the surfaces do; a branch really leaves where its line, drawn
    backward, meets its parent."""
    firsts = skeleton.firsts[skeleton.parents[skeleton.firsts] >= 0]
    ahead = skeleton.within_branch(firsts, firsts + 3 + whole(2 * skeleton.radii[firsts] / width))
    starts = gather(skeleton.points, firsts)
    headings = unit(gather(skeleton.points, ahead) - starts)
    candidates = skeleton.parents[firsts]
    parents, best = skeleton.parents.copy(), np.full(len(firsts), -np.inf)
    ranges = (
        2 * length(starts - gather(skeleton.points, candidates)) + 2 * skeleton.radii[candidates]
    )
    live = indices(len(firsts))
    while len(live):
        offsets = starts[live] - skeleton.points[candidates[live]]
        spent = length(offsets) / (ranges[live] + TINY)
        scores = dot(unit(offsets), headings[live]) - 0.1 * spent
        better = live[scores > best[live]]
        parents[firsts[better]] = candidates[better]
        best[live] = np.maximum(best[live], scores)
        candidates[live] = skeleton.parents[candidates[live]]
        live = live[(candidates[live] >= 0) & (spent < 1)]
    return replace(skeleton, parents=parents)


def _handed_over(skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints) -> Ints:
    """Where two branches meet, give each cell to the one whose tube it lies on."""

    def misfit(segments: Ints, points: Floats) -> Floats:
        return np.abs(length(skeleton.project(segments, points)[1]) - skeleton.radii[segments])

    cell_segments, (givers, takers) = cell_segments.copy(), cell_graph.arrows
    branches = skeleton.branches[cell_segments]
    border = np.flatnonzero(branches[givers] != branches[takers])
    for _ in range(_MOST_HANDOVERS):
        cells = takers[border]
        points = gather(cell_graph.points, cells)
        offers = skeleton.slide(cell_segments[givers[border]], points)
        gains = misfit(cell_segments[cells], points) - misfit(offers, points)
        wins = np.flatnonzero(gains > 0.1 * skeleton.radii[offers])
        if not len(wins):
            break
        cell_segments[cells[wins]], branches[cells[wins]] = (
            offers[wins],
            skeleton.branches[offers[wins]],
        )
        changed = np.zeros(len(cell_segments), bool)
        changed[cells[wins]] = True
        border = np.flatnonzero(changed.take(givers))
        border = border[branches[givers[border]] != branches[takers[border]]]
    return cell_segments


def _centred(skeleton: Skeleton, samples: Floats, cell_segments: Ints, width: float) -> Skeleton:
    """One robust Gauss-Newton step of a circle fit at every node."""
    cell_segments = skeleton.slide(cell_segments, samples)
    along, offsets = skeleton.project(cell_segments, samples)
    tangents = gather(unit(skeleton.spans), cell_segments)
    offsets -= tangents * dot(offsets, tangents)[:, None]
    distances, count = length(offsets), len(skeleton.points)
    # A branch's first segment begins on its parent, which its samples must not move.
    tails = skeleton.within_branch(cell_segments, cell_segments - 1)

    def at_nodes(values: Floats) -> Floats:
        ahead = (values.T * along).T
        return group_sum(cell_segments, ahead, count) + group_sum(tails, values - ahead, count)

    def misfits(radii: Floats) -> Floats:
        return distances - radii[cell_segments] * along - radii[tails] * (1 - along)

    trust = 1 / (1 + (misfits(skeleton.radii) / (0.5 * skeleton.radii[cell_segments] + TINY)) ** 2)
    # What lies across the end of a thick tube is its cap, not its wall.
    ends, inward, _ = _ends(skeleton)
    capped = np.zeros(count, bool)
    capped[ends] = capped[ends + (inward > 0) * (ends < count - 1)] = True
    trust *= ~(capped & (skeleton.radii > 2 * width))[cell_segments]
    support = at_nodes(trust)
    radii = (at_nodes(trust * distances) + 0.1 * skeleton.radii) / (support + 0.1)
    errors = misfits(radii)
    pulls = at_nodes(unit(offsets) * (trust * errors)[:, None]) / (support + 1)[:, None]
    # What moving the centre cannot explain says how little like a tube the surface is here.
    unexplained = (at_nodes(trust * errors**2) / (support + 1) - 2 * dot(pulls, pulls)).clip(min=0)
    roundness = 1 / (
        1 + (unexplained / (_OUT_OF_ROUND * radii + TINY) ** 2) ** 2 * (radii > 2 * width)
    )
    points = skeleton.points + 2 * pulls * roundness[:, None]
    # A node with all its samples to one side is outside a thin tube, where the fit has no grip.
    sides = at_nodes(unit(offsets) * trust[:, None]) / (support + 1)[:, None]
    points += sides * (radii * (4 * length(sides) - 2.2).clip(0, 1) * (radii < 2 * width))[:, None]
    return _bridged(replace(skeleton, points=points, radii=radii), support > 1)


def _bridged(skeleton: Skeleton, known: Mask) -> Skeleton:
    """Lay the nodes that no sample holds, as inside a parent, on a line between known ones."""
    nodes, known = indices(len(known)), known | (skeleton.parents < 0)
    known[skeleton.lasts] = True
    firsts = skeleton.firsts[skeleton.branches]
    after = np.minimum.accumulate(np.where(known, nodes, len(nodes))[::-1])[::-1]
    before = np.maximum(np.maximum.accumulate(np.where(known, nodes, -1)), firsts - 1)
    share = (nodes - before) / np.maximum(after - before, 1)
    before = np.where(before < firsts, skeleton.parents[firsts], before)
    points = mix(gather(skeleton.points, before), gather(skeleton.points, after), share)
    return replace(skeleton, points=vectors(points), radii=skeleton.radii[after])


def _full_length(
    skeleton: Skeleton, samples: Floats, cell_segments: Ints, width: float
) -> Skeleton:
    """Carry each end on to just inside the surface, which contour centres stop short of."""
    ends, inward, room = _ends(skeleton)
    points, count = skeleton.points.copy(order="F"), len(skeleton.points)
    for side in (1, -1):
        nodes, steps = ends[inward == side], np.minimum(room[inward == side], 3)
        outward = np.zeros_like(points)
        outward[nodes] = unit(gather(points, nodes) - gather(points, nodes + side * steps))
        last = filled(len(skeleton.firsts), -count)
        last[skeleton.branches[nodes]] = nodes
        end_of_sample = last[skeleton.branches[cell_segments]]
        near = np.flatnonzero(np.abs(end_of_sample - cell_segments) <= 2)
        owners = end_of_sample[near]
        offsets = gather(samples, near) - gather(points, owners)
        heights, radii = dot(offsets, gather(outward, owners)), skeleton.radii[nodes]
        # A cap is met along the axis. An open end has only its rim, which may be slanted or torn.
        central = (
            dot(offsets, offsets) - heights**2
            < (0.4 * skeleton.radii[owners]).clip(min=1.5 * width) ** 2
        )
        caps = group_max(owners[central], heights[central], count)[nodes]
        rims = group_max(owners, heights, count)[nodes].clip(max=1.5 * width)
        gains = np.where(caps > -np.inf, caps - 0.05 * radii, rims)
        points[nodes] += outward[nodes] * gains.clip(min=0)[:, None]
    return replace(skeleton, points=points)
