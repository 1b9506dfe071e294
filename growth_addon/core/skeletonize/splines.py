"""Between a skeleton and the loose polylines of a curve object."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Ints, filled, gather, group_best, indices, ragged, vectors
from ..geometry.graph import components
from ..geometry.nearest import nearest
from .skeleton import Skeleton

_STEP = 0.002  # of the plant's size: how finely a start looks for its place on another spline
_EXACT = 2e-5  # of the plant's size
_WIDEST_GAP = 0.08  # of the plant's size
_LEVEL = 0.02  # of the plant's size: a start this close to the lowest one stands on the ground


@dataclass(frozen=True)
class Splines:
    """Polylines that each run from root to tip."""

    points: Floats
    counts: Ints  # how many points each has
    roots: Floats  # (n, 3): a spline that starts here is a root, whatever lies near

    def mapped(self, move: Callable[[Floats], Floats]) -> Splines:
        return Splines(move(self.points), self.counts, move(self.roots))


def to_splines(skeleton: Skeleton) -> Splines:
    """One spline a branch, beginning on its parent."""
    forking = skeleton.parents[skeleton.firsts] >= 0
    counts = np.bincount(skeleton.branches) + forking
    branch, step = ragged(counts)
    nodes = skeleton.firsts[branch] + step - forking[branch]
    nodes = np.where(step == 0, skeleton.tails[skeleton.firsts[branch]], nodes)
    return Splines(gather(skeleton.points, nodes), counts, skeleton.points[skeleton.parents < 0])


def from_splines(splines: Splines) -> Skeleton:
    """Hang each spline on the one that it starts at or near; the others are roots."""
    branches, steps = ragged(splines.counts)
    parents = np.where(steps > 0, indices(len(steps)) - 1, -1)
    loose = Skeleton(vectors(splines.points), parents, np.zeros(len(steps), np.float32), branches)
    fine = loose.subdivided(max(_STEP, float(loose.lengths.sum()) / 200_000))[0]
    parents = fine.parents.copy()
    parents[fine.firsts] = _hosts(fine, splines.roots)
    joined = Skeleton(fine.points, parents, fine.radii, fine.branches)
    return joined.simplified(np.full(len(parents), _EXACT))


def _hosts(loose: Skeleton, roots: Floats) -> Ints:
    """The node that each branch hangs on, or -1."""
    count, starts = len(loose.firsts), gather(loose.points, loose.firsts)
    spans, heights = loose.arcs[loose.lasts], starts[:, 2]
    ranges = np.minimum(0.3 * spans, _WIDEST_GAP) + _STEP
    grounded = heights < heights.min() + _LEVEL
    # Where starts only find each other, the lowest and longest is the one that stays free.
    seniority = spans - 4 * heights
    hosts, groups, open_ = filled(count, -1), indices(count), np.ones(count, bool)
    if len(roots):
        open_ = nearest(roots, starts)[1] > _EXACT
        # A branch that forks at the very root starts there too; a root's spline comes first.
        marked = np.flatnonzero(~open_)
        owners = group_best(nearest(roots, gather(starts, marked))[0], -1.0 * marked, len(roots))
        open_[marked] = True
        open_[marked[owners[owners >= 0]]] = False
    while len(asking := np.flatnonzero(open_)):
        found, gaps = nearest(loose.points, starts[asking], groups[loose.branches], groups[asking])
        beside = (
            grounded[asking] & (gaps > _STEP) & (loose.points[found, 2] < heights.min() + _LEVEL)
        )
        takes = (gaps < ranges[asking]) & ~beside
        open_[asking] = False
        asking, found = asking[takes], found[takes]
        hosted = groups[loose.branches[found]]
        merged, total = components(count, groups[asking], hosted)
        # Merged groups with as many links as members hold a cycle.
        cyclic = np.bincount(merged) == np.bincount(merged[groups[asking]], minlength=total)
        pointers = indices(count)
        pointers[groups[asking]] = hosted
        for _ in range(count.bit_length()):
            pointers = pointers[pointers]
        on_cycle = np.flatnonzero(
            np.isin(groups[asking], pointers) & cyclic[merged[groups[asking]]]
        )
        freed = group_best(merged[groups[asking[on_cycle]]], seniority[asking[on_cycle]], total)
        freed = asking[on_cycle[freed[freed >= 0]]]
        hosts[asking], groups = found, merged[groups]
        hosts[freed], open_[freed] = -1, True
    return hosts
