"""Graphs and forests as index arrays. A forest is each node's parent, with -1 for a root.

Values are (nodes,). Sums over a forest use pointer jumping, so they take as many passes as its
depth has bits.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Ints, Mask, among, filled, in_order, indices, running_total, whole


def components(count: int, first: Ints, second: Ints) -> tuple[Ints, int]:
    """A label 0..n-1 for each node, shared by the nodes that links connect, and n."""
    labels: Ints | None = None
    while labels is None or len(first):
        lower = indices(count)
        lower[np.maximum(first, second)] = np.minimum(first, second)
        heads = lower == indices(count)
        merged = (running_total(heads) - 1).take(settled(lower))
        first, second = merged.take(first), merged.take(second)
        apart = np.flatnonzero(first != second)
        first, second = first.take(apart), second.take(apart)
        labels, count = merged if labels is None else merged.take(labels), int(heads.sum())
    return labels, count


def settled(pointers: Ints) -> Ints:
    """Where following the pointers ends: at a node that points to itself."""
    for _ in _rounds(len(pointers)):
        if ((further := pointers.take(pointers)) == pointers).all():
            break
        pointers = further
    return pointers


def _rounds(count: int) -> Iterator[int]:
    """As many doublings as reach the root of any tree. Around a loop they would hang Blender."""
    yield from range(count.bit_length() + 2)
    raise AssertionError("a node is its own ancestor")


def marked_ancestors(parents: Ints, marked: Mask) -> Ints:
    """The first marked node from each node to its root, or else the root."""
    return settled(np.where(marked | (parents < 0), indices(len(parents)), parents))


def _doublings(parents: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Nodes with their ancestors 1, 2, 4... steps up, for as long as there are any."""
    ancestors = parents.copy()
    for _ in _rounds(len(parents)):
        if not len(nodes := (ancestors >= 0).nonzero()[0]):
            return
        above = ancestors[nodes]
        yield nodes, above
        ancestors[nodes] = ancestors[above]


def path_sums(parents: Ints, values: Floats) -> Floats:
    """The sum over each node and its ancestors."""
    sums = values.astype(np.float64)
    for nodes, above in _doublings(parents):
        sums[nodes] += sums[above]
    return sums


def depths(parents: Ints) -> Ints:
    """The steps from each node to its root."""
    return whole(path_sums(parents, parents >= 0))


def path_maxima(parents: Ints, values: Floats) -> Floats:
    """The largest value over each node and its ancestors."""
    largest = values.copy()
    for nodes, above in _doublings(parents):
        largest[nodes] = np.maximum(largest[nodes], largest[above])
    return largest


def subtree_maxima(parents: Ints, values: Floats) -> Floats:
    """The largest value over each node and its descendants."""
    largest = values.copy()
    for nodes, above in _doublings(parents):
        np.maximum.at(largest, above, largest[nodes])
    return largest


def subtree_sums(parents: Ints, values: Floats) -> Floats:
    """The sum over each node and its descendants."""
    sums = values.astype(np.float64)
    for nodes, above in _doublings(parents):
        sums += np.bincount(above, sums[nodes], len(sums))
    return sums


def rerooted(parents: Ints, roots: Ints) -> Ints:
    """The same forest with other roots, one in each tree at most."""
    way = np.flatnonzero(subtree_maxima(parents, among(roots, len(parents))) & (parents >= 0))
    turned = parents.copy()
    turned[parents[way]], turned[roots] = way, -1
    return turned


def best_subtrees(parents: Ints, gains: Floats) -> Mask:
    """In each tree, the connected nodes that include the root and have the largest sum of gains."""
    levels, best = depths(parents), gains.astype(np.float64)
    order = np.argsort(levels)
    for nodes in reversed(np.split(order, running_total(np.bincount(levels))[:-1])[1:]):
        np.add.at(best, parents[nodes], np.maximum(best[nodes], 0))
    return ~path_maxima(parents, (best <= 0) & (parents >= 0))


def _jumps(parents: Ints) -> list[Ints]:
    """Each node's ancestor ..., 4, 2, 1 steps up, or its root."""
    jumps = [np.where(parents < 0, indices(len(parents)), parents)]
    while not np.array_equal(further := jumps[0][jumps[0]], jumps[0]):
        jumps.insert(0, further)
    return jumps


def climbed(parents: Ints, levels: Floats, nodes: Ints, floors: Floats) -> Ints:
    """The highest ancestor of each of some nodes whose level is still at least its floor.

    `levels` must not rise toward the root.
    """
    for jump in _jumps(parents):
        nodes = np.where(levels[jump[nodes]] >= floors, jump[nodes], nodes)
    return nodes


def common_ancestors(parents: Ints, first: Ints, second: Ints) -> Ints:
    """The lowest node above both of each pair; -1 if they have different roots."""
    levels = depths(parents)
    floors = np.minimum(levels[first], levels[second])
    first, second = (climbed(parents, levels, nodes, floors) for nodes in (first, second))
    for jump in _jumps(parents):
        apart = jump[first] != jump[second]
        first, second = np.where(apart, jump[first], first), np.where(apart, jump[second], second)
    return np.where(first == second, first, parents[first])


class Network:
    """One-way links with positive costs, laid out for shortest paths."""

    def __init__(self, count: int, origins: Ints, targets: Ints, costs: Floats) -> None:
        self._links = in_order(origins)
        self._origins, self._targets = origins[self._links], targets[self._links]
        self._costs = costs[self._links].astype(np.float64)
        self._degrees = np.bincount(origins, minlength=count)
        self._ends = running_total(self._degrees)

    def shortest_paths(self, starts: Floats, limit: float = np.inf) -> tuple[Floats, Ints]:
        """Each node's least cost, given a starting cost or infinity for each.

        Also gives the link by which each node is reached, or -1 where it starts by itself.
        Nodes that would cost `limit` or more are not reached. This is Bellman and Ford's method,
        on the whole front at once.
        """
        reached = np.minimum(starts, limit, dtype=np.float64)
        front = np.flatnonzero(reached < limit)
        slot = np.empty(len(reached), np.int64)
        while len(front):
            degrees = self._degrees.take(front)
            ends = running_total(degrees)
            links = (self._ends.take(front) - ends).repeat(degrees) + indices(ends[-1])
            targets = self._targets.take(links)
            offers = reached.take(front).repeat(degrees) + self._costs.take(links)
            better = offers < reached.take(targets)
            targets = targets[better]
            np.minimum.at(reached, targets, offers[better])
            slot[targets] = order = indices(len(targets))
            front = targets[slot.take(targets) == order]
        before, after = reached[self._origins], reached[self._targets]
        used = np.flatnonzero((before + self._costs == after) & (before < after))
        arrivals = filled(len(reached), -1)
        arrivals[self._targets[used]] = self._links[used]
        return reached, arrivals
