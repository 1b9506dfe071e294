"""Keep a surface whole where parts that would move apart are fused.

Leaves of a scan touch one another and other twigs. Each such tie would stretch into a sheet or a
bar. So all that lies beyond the fork from which its two sides grow is a thicket, and is bound to
one straight axis. Its motion then depends on place alone, and cannot part neighbours. Organs that
stand free of it still unfold by themselves.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..anatomy import Anatomy
from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    distinct,
    dot,
    filled,
    gather,
    group_best,
    group_max,
    group_mean,
    group_sum,
    indices,
    length,
    pair_keys,
    ragged,
    renumbered,
    running_total,
    stacked,
    through,
    unit,
    whole,
)
from ..geometry.graph import (
    common_ancestors,
    components,
    depths,
    marked_ancestors,
    path_maxima,
    subtree_maxima,
)
from ..motion.rows import Stems
from ..motion.table import ROWS_ALONG
from ..parts.kinds import Kind
from ..parts.organs import Organs
from ..skeletonize.skeleton import Skeleton

_NEAR_PIVOT = 0.03  # of the plant's size: a seam this near its organ's pivot cannot open far
_BROAD_FOOT = 0.2  # the same as a share of the organ's size, up to twice as far
_ALONG_STEM = (
    0.12  # of the plant's size, for a seam that runs along the organ's own stem, and hides in that
)
_FEWEST_ROWS = 12


@dataclass(frozen=True)
class Parts:
    """A plant's parts, and what each vertex follows: a place on a row, or else an organ."""

    stems: Stems
    organs: Organs | None
    hung_on: Ints  # (organs,) a stem row, or -1
    organ_of_vertex: Ints
    rows: Ints  # (vertices,) as are the next three
    along: Floats
    partners: Floats
    leans: Floats


def without_ties(anatomy: Anatomy, parts: Parts) -> Parts:
    organs, skeleton = parts.organs, parts.stems.skeleton
    if not organs or not (anatomy.seams.size or organs.thickets.any()):
        return parts
    count, ties = len(skeleton.parents), _ties(anatomy, parts, organs)
    # Rows and organs are numbered as one forest.
    parents = np.append(
        skeleton.parents, np.where(organs.carriers < 0, parts.hung_on, count + organs.carriers)
    )
    thickets = count + np.flatnonzero(organs.thickets)
    ties = np.concatenate([ties, [thickets, thickets]], axis=1)
    if not ties.size:
        return parts
    joined = np.concatenate([parts.stems.closings.reshape(2, -1), _grown_together(parts)], axis=1)
    return _on_axes(anatomy, parts, organs, parents, _tied_together(parents, count, ties, joined))


def _grown_together(parts: Parts) -> Ints:
    """(2, n) rows of branches that are still one surface far beyond their fork."""
    skeleton, leaning = parts.stems.skeleton, np.flatnonzero(parts.leans > 0)
    count = len(skeleton.parents)
    keys = distinct(pair_keys(parts.rows[leaning], whole(parts.partners[leaning]), count))
    pairs = np.array(np.divmod(keys, count))
    forks = common_ancestors(skeleton.parents, *pairs)
    return pairs[:, skeleton.arcs[pairs].min(axis=0) - skeleton.arcs[forks] > _ALONG_STEM]


def _ties(anatomy: Anatomy, parts: Parts, organs: Organs) -> Ints:
    """(2, n) rows and organs that share a seam which is not where one grows from the other."""
    skeleton, count = parts.stems.skeleton, len(parts.stems.steps)
    ends = anatomy.seams[:, np.not_equal(*parts.organ_of_vertex[anatomy.seams])]
    own, rows = parts.organ_of_vertex[ends], parts.rows[ends]
    first, second = (anatomy.frame.inward(gather(anatomy.positions, end)) for end in ends)
    sound, edges = np.zeros(ends.shape[1], bool), 1.2 * length(first - second)
    for side, other in ((0, 1), (1, 0)):
        organ, seat, row = own[side], parts.hung_on[own[side]], rows[other]
        on_stem = (own[other] < 0) & (organs.carriers[organ] < 0) & (seat >= 0)
        gaps = length((second, first)[side] - organs.pivots[organ]) - edges
        gaps -= 2 * parts.stems.radii[row] * on_stem
        forks = common_ancestors(skeleton.parents, row, seat.clip(min=0))
        ways = skeleton.arcs[[row, seat]] - skeleton.arcs[forks]
        # Two ways that run abreast part less than two that do not.
        detours = np.minimum(ways.sum(axis=0), ways.max(axis=0) + np.ptp(ways, axis=0))
        on_stem &= (forks >= 0) & (detours < _ALONG_STEM + edges + 4 * parts.stems.radii[row])
        along_stem = on_stem & (skeleton.branches[row] == skeleton.branches[seat])
        aside = length((second, first)[side] - gather(skeleton.points, row))
        along_stem &= aside < 2 * skeleton.radii[row] + edges
        carried = on_stem | ((own[other] >= 0) & (organs.carriers[organ] == own[other]))
        near = (_BROAD_FOOT * organs.sizes[organ]).clip(_NEAR_PIVOT, 2 * _NEAR_PIVOT)
        sound |= (organ >= 0) & carried & (gaps < np.where(along_stem, _ALONG_STEM, near))
    return np.where(own < 0, rows, count + own)[:, ~sound]


def _tied_together(parents: Ints, count: int, ties: Ints, loops: Ints) -> Ints:
    """The thicket of each row and organ, or -1. The first `count` are rows."""
    levels, nodes, inside = depths(parents), indices(len(parents)), np.zeros(len(parents), bool)
    for _ in range(2):  # the second time with the stems that are joined to a thicket
        forks = np.tile(np.append(levels, [-1])[common_ancestors(parents, *ties)], 2)
        # All that is on the way from a tie down to its fork, and every stem beyond that.
        inside = (
            -subtree_maxima(parents, group_max(ties.ravel(), -1.0 * forks, len(nodes))) < levels
        )
        inside[ties[ties >= count]] = True
        inside[:count] = path_maxima(parents[:count], inside[:count])
        ties = np.concatenate([ties, loops[:, inside[loops].any(axis=0)]], axis=1)
    links = np.concatenate([ties, [nodes[parents >= 0], parents[parents >= 0]]], axis=1)
    labels = components(len(nodes), *links[:, inside[links].all(axis=0)])[0]
    groups = filled(len(nodes), -1)
    groups[inside] = renumbered(labels[inside])[0]
    return groups


def _on_axes(anatomy: Anatomy, parts: Parts, organs: Organs, parents: Ints, groups: Ints) -> Parts:
    stems, skeleton = parts.stems, parts.stems.skeleton
    count, total = len(skeleton.parents), int(groups.max()) + 1
    inside = np.flatnonzero(groups >= 0)
    places = stacked(skeleton.points, organs.pivots)
    areas = np.append(stems.areas, organs.areas) + TINY
    centres = group_mean(
        groups[inside], stacked(skeleton.points, organs.centres)[inside], total, areas[inside]
    )
    # A thicket starts where the lowest way into it leaves the rest of the plant.
    entries = inside[np.append(groups, [-1])[parents[inside]] < 0]
    arcs = np.append(skeleton.arcs, np.zeros(len(organs.kinds) + 1))[parents[entries]]
    entries = entries[group_best(groups[entries], -arcs - 0.1 * places[entries, 2], total)]
    forks, bases = parents[entries], gather(places, entries)
    forks = np.where(forks < count, forks, parts.hung_on[(forks - count).clip(min=0)])
    directions = unit(centres - bases + (0, 0, 1e-3))

    of_vertex = groups[
        np.where(parts.organ_of_vertex < 0, parts.rows, count + parts.organ_of_vertex)
    ]
    vertices = np.flatnonzero(of_vertex >= 0)
    own = of_vertex[vertices]
    points = anatomy.frame.inward(gather(anatomy.positions, vertices))
    spans = group_max(own, dot(points - bases[own], directions[own]), total).clip(min=1e-3)
    cuts = whole(spans * ROWS_ALONG).clip(min=_FEWEST_ROWS)
    kept = groups[:count] < 0
    first_rows = kept.sum() + running_total(cuts + 1) - cuts - 1

    def located(points: Floats, thickets: Ints) -> tuple[Ints, Floats]:
        shares = dot(points - bases[thickets], directions[thickets]) / spans[thickets]
        steps = shares.clip(0, 1 - 1e-6) * cuts[thickets]
        return first_rows[thickets] + 1 + whole(steps), steps % 1

    # A row that is gone stands for the nearest that is left below it, or for its thicket.
    index = np.where(kept, running_total(kept) - 1, first_rows[groups[:count]])
    rows, along, leans = index[parts.rows], parts.along.copy(), parts.leans.copy()
    rows[vertices], along[vertices] = located(points, own)
    partners = whole(parts.partners)
    leans *= kept[partners] & (of_vertex < 0)

    thicket, step = ragged(cuts + 1)
    steps = (spans / cuts)[thicket] * (step > 0)
    left_branches, branch_count = renumbered(skeleton.branches[kept])
    radii = np.append(stems.radii, [0.005])[forks][thicket].astype(np.float32)
    joined = Skeleton(
        stacked(
            skeleton.points[kept], bases[thicket] + directions[thicket] * (steps * step)[:, None]
        ),
        np.append(
            through(skeleton.parents[kept], index),
            np.where(step > 0, first_rows[thicket] + step - 1, through(forks, index)[thicket]),
        ),
        np.append(skeleton.radii[kept], radii),
        np.append(left_branches, branch_count + thicket),
    )
    vertex_counts = np.bincount(rows[vertices], minlength=len(joined.parents))[kept.sum() :]
    shares = vertex_counts / (group_sum(thicket, vertex_counts, total)[thicket] + TINY)
    loops = stems.closings.reshape(2, -1)
    stems = Stems(
        joined,
        np.append(stems.steps[kept], joined.lengths[kept.sum() :]),
        index[loops[:, kept[loops].all(axis=0)]].ravel(),
        np.append(stems.kinds[kept], filled(len(step), Kind.CROWN)),
        np.append(stems.radii[kept], radii),
        np.append(
            stems.areas[kept], shares * group_sum(groups[inside], areas[inside], total)[thicket]
        ),
        np.append(stems.occupied[kept], vertex_counts > 0),
    )

    free = groups[count:] < 0
    # The first of each chain of free organs, and the thicket that it hangs on.
    holders = np.append(groups, [-1])[parents[count:]]
    firsts = marked_ancestors(organs.carriers, holders >= 0)
    moved = np.flatnonzero(holders[firsts] >= 0)
    hung_on = through(parts.hung_on, index)
    hung_on[moved] = located(organs.pivots[firsts[moved]], holders[firsts[moved]])[0]
    left, organ_index = replace(organs, carriers=np.where(holders < 0, organs.carriers, -1)).only(
        free
    )
    return Parts(
        stems,
        left if free.any() else None,
        hung_on[free],
        np.where(of_vertex < 0, through(parts.organ_of_vertex, organ_index), -1),
        rows,
        along,
        (index[partners] + parts.partners % 1).astype(np.float32),
        leans,
    )
