"""The skeleton: a forest of points whose branches each take up one run of indices."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    dot,
    gather,
    group_best,
    group_sum,
    indices,
    length,
    mix,
    ragged,
    renumbered,
    running_total,
    unit,
    vectors,
    whole,
)
from ..geometry.graph import marked_ancestors, path_maxima, path_sums, subtree_maxima


@dataclass(frozen=True)
class Skeleton:
    """Segment i runs from node i's parent to node i; a root's segment has no length."""

    points: Floats
    parents: Ints  # -1 for a root; within a branch, the index before
    radii: Floats
    branches: Ints  # the branch of each node, counting up from 0

    @cached_property
    def tails(self) -> Ints:
        """The node at which each segment begins."""
        return np.where(self.parents < 0, indices(len(self.parents)), self.parents)

    @cached_property
    def origins(self) -> Floats:
        return gather(self.points, self.tails)

    @cached_property
    def spans(self) -> Floats:
        return self.points - self.origins

    @cached_property
    def lengths(self) -> Floats:
        return length(self.spans)

    @cached_property
    def tangents(self) -> Floats:
        """(nodes, 3): the unit direction of the branch, over a few nodes to each side."""
        nodes = indices(len(self.parents))
        ahead, behind = (self.within_branch(nodes, nodes + step) for step in (2, -2))
        spans = gather(self.points, ahead) - gather(self.points, behind)
        return unit(spans + self.spans * (ahead == behind)[:, None])

    @cached_property
    def arcs(self) -> Floats:
        """The length of the path from the root to each node."""
        return path_sums(self.parents, self.lengths)

    @cached_property
    def reaches(self) -> Floats:
        """The arc of the farthest tip beyond each node."""
        return subtree_maxima(self.parents, self.arcs)

    @cached_property
    def roots(self) -> Ints:
        """The root that each node grows from."""
        return marked_ancestors(self.parents, self.parents < 0)

    @cached_property
    def firsts(self) -> Ints:
        """The first node of each branch."""
        return np.flatnonzero(np.diff(self.branches, prepend=-1))

    @cached_property
    def lasts(self) -> Ints:
        return np.append(self.firsts[1:], [len(self.branches)]) - 1

    @cached_property
    def forks(self) -> Mask:
        """The nodes from which another branch leaves."""
        forks = np.zeros(len(self.parents) + 1, bool)
        forks[self.parents[self.firsts]] = True
        return forks[:-1]

    def within_branch(self, nodes: Ints, wanted: Ints) -> Ints:
        """The wanted indices, each held to its node's branch."""
        branches = self.branches[nodes]
        return np.minimum(np.maximum(wanted, self.firsts[branches]), self.lasts[branches])

    def branch_means(self, values: Floats) -> Floats:
        count = len(self.firsts)
        return group_sum(self.branches, values, count) / np.bincount(self.branches)

    def point_at(self, segments: Ints, along: Floats) -> Floats:
        return gather(self.origins, segments) + gather(self.spans, segments) * along[:, None]

    def arc_at(self, segments: Ints, along: Floats) -> Floats:
        return self.arcs.take(segments) - (1 - along) * self.lengths.take(segments)

    def locate(self, branches: Ints, arcs: Floats) -> tuple[Ints, Floats]:
        """The segment and share at an arc length on each branch, held to that branch's ends."""
        stride = self.arcs.max() + 1
        found = np.searchsorted(self.branches * stride + self.arcs, branches * stride + arcs)
        segments = self.within_branch(self.firsts[branches], found)
        along = 1 - (self.arcs[segments] - arcs) / (self.lengths[segments] + TINY)
        return segments, along.clip(0, 1).astype(np.float32)

    def project(self, segments: Ints, points: Floats) -> tuple[Floats, Floats]:
        """The share of each segment that is nearest to its point, and the offset from there."""
        spans, offsets = gather(self.spans, segments), points - gather(self.origins, segments)
        along = (dot(offsets, spans) / (self.lengths.take(segments) ** 2 + TINY)).clip(0, 1)
        return along, offsets - spans * along[:, None]

    def slide(self, segments: Ints, points: Floats) -> Ints:
        """Move each segment along its branch for as long as that brings it nearer its point."""
        segments = segments.copy()
        for step, ends, stops in ((1, self.points, self.lasts), (-1, self.origins, self.firsts)):
            limits, moving = stops[self.branches], indices(len(segments))
            while len(moving):
                at = segments.take(moving)
                beyond = dot(gather(points, moving) - gather(ends, at), gather(self.spans, at))
                moving = moving[(step * beyond >= 0) & (at != limits.take(at))]
                segments[moving] += step
        return segments

    def subdivided(self, longest: float | Floats) -> tuple[Skeleton, Ints]:
        """With no segment longer than `longest`; also each node's new index."""
        cuts = whole(np.ceil(self.lengths / longest)).clip(min=1)
        old, cut = ragged(cuts)
        index = running_total(cuts) - 1
        parents = np.where(
            cut > 0, indices(len(old)) - 1, np.append(index, [-1])[self.parents[old]]
        )
        share = (cut + 1) / cuts[old]
        points = vectors(mix(gather(self.origins, old), gather(self.points, old), share))
        return Skeleton(points, parents, self.radii[old], self.branches[old]), index

    def only(self, kept: Mask) -> tuple[Skeleton, Ints]:
        """The kept nodes, roots among them; also the new index of each node or its ancestor."""
        index = (running_total(kept) - 1)[marked_ancestors(self.parents, kept)]
        parents = np.append(index, [-1])[self.parents[kept]]
        branches = renumbered(self.branches[kept])[0]
        return Skeleton(vectors(self.points[kept]), parents, self.radii[kept], branches), index

    def without_branches(self, dropped: Mask) -> tuple[Skeleton, Ints]:
        """Like `only`, less the side branches marked and all that grows from them."""
        dropped = dropped & (self.parents[self.firsts] >= 0)
        return self.only(~path_maxima(self.parents, dropped[self.branches]))

    def simplified(self, tolerances: Floats) -> Skeleton:
        """Douglas-Peucker: without the nodes that lie within their tolerance of a straight line."""
        kept = self.forks | (self.parents < 0)
        kept[self.lasts] = True
        while len(open_ := np.flatnonzero(~kept)):
            coarse, before = self.only(kept)[0], running_total(kept)[open_]
            offsets = coarse.project(before, gather(self.points, open_))[1]
            errors = length(offsets) / (tolerances[open_] + TINY)
            worst = group_best(before, errors, len(coarse.points))
            worst = worst[(worst >= 0) & (errors[worst] > 1)]
            if not len(worst):
                break
            kept[open_[worst]] = True
        return self.only(kept)[0]


def arranged(
    points: Floats, parents: Ints, radii: Floats, priorities: Floats
) -> tuple[Skeleton, Ints]:
    """Sort any forest into branches, each going on through the child of highest priority.

    Also gives each node's new index.
    """
    count = len(parents)
    heirs = group_best(parents + 1, priorities, count + 1)
    starts = (parents < 0) | (heirs[parents + 1] != indices(count))
    heads = marked_ancestors(parents, starts)
    order = np.lexsort((path_sums(parents, np.ones(count)), heads))
    index = np.argsort(order)
    parents = np.append(index, [-1])[parents[order]]
    return Skeleton(
        vectors(points[order]), parents, radii[order], renumbered(heads[order])[0]
    ), index
