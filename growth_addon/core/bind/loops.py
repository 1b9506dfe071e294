"""Where the surface closes a loop that the skeleton, being a forest, leaves open.

Two fronts meet there. A face between them shows nothing for as long as both are points, so they
must arrive together: then no web forms across the gap. A face between three would be a web
however they were timed, so one of those is made to stop short.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    gather,
    group_best,
    group_max,
    group_mean,
    group_min,
    group_sum,
    indices,
    length,
    pair_keys,
    through,
    whole,
)
from ..geometry.cells import CellGraph
from ..geometry.graph import common_ancestors, path_sums
from ..skeletonize.skeleton import Skeleton

_DETOUR = 6  # thicknesses: so much further along the skeleton than across the surface is a loop
_AT_TIP = 3  # thicknesses from the end of a branch
_MOST_ROUNDS = 40  # each settles the loops that lie one loop further from the root
_JUNCTION = 2.5  # thicknesses: two other fronts that are further apart do not meet
_MOST_RETREATS = 3  # rounds, in each of which one front of any junction stops short


@dataclass(frozen=True)
class Loops:
    ends: Ints  # (2, loops): the rows at which the two fronts of each first touch
    depths: Floats  # (2, loops): how much further on they meet, on average
    cell_graph: CellGraph  # without the links across those places
    cell_segments: Ints  # with the cells that a front has given up on its rival's segment
    at_closing: Mask  # (cells,) whose vertices must keep to their cell's side


@dataclass(frozen=True)
class _Places:
    """Where each cell lies on the skeleton."""

    skeleton: Skeleton
    segments: Ints
    arcs: Floats
    thickness: Floats

    @property
    def branches(self) -> Ints:
        return self.skeleton.branches[self.segments]

    def are_far(self, cells: Ints) -> tuple[Mask, Mask]:
        """Which of (2, n) pairs are a detour apart on the skeleton, and which have two roots."""
        forks = common_ancestors(self.skeleton.parents, *self.segments[cells])
        detours = self.arcs[cells].sum(axis=0) - 2 * self.skeleton.arcs[forks]
        return (forks < 0) | (detours > _DETOUR * self.thickness[cells].max(axis=0)), forks < 0


def find_loops(
    skeleton: Skeleton, fine: Skeleton, cell_graph: CellGraph, cell_segments: Ints
) -> Loops:
    """`cell_segments` are on `skeleton`, and `fine` subdivides it."""
    along, offsets = skeleton.project(cell_segments, cell_graph.points)
    arcs, given_up = skeleton.arc_at(cell_segments, along), np.zeros(len(along), bool)
    places = _Places(skeleton, cell_segments, arcs, length(offsets) + cell_graph.spacing)
    closing = _closing_links(places, cell_graph, given_up)
    for _ in range(_MOST_RETREATS):
        replacements = _trim_fronts(places, cell_graph, cell_graph.links[:, closing])
        if (replacements == indices(len(replacements))).all():
            break
        given_up |= replacements != indices(len(replacements))
        places = replace(
            places, segments=places.segments[replacements], arcs=places.arcs[replacements]
        )
        closing = _closing_links(places, cell_graph, given_up)
    cells = cell_graph.links[:, closing].ravel()
    rows = np.sort(
        fine.locate(places.branches[cells], places.arcs[cells])[0].reshape(2, -1), axis=0
    )
    keys = pair_keys(fine.branches[rows[0]], fine.branches[rows[1]], len(fine.firsts))
    pairs, pair = np.unique(keys, return_inverse=True)
    ends = np.array([whole(group_min(pair, side * 1.0, len(pairs))) for side in rows])
    cut = (
        replace(cell_graph, links=np.delete(cell_graph.links, closing, axis=1))
        if len(pairs)
        else cell_graph
    )
    depths = np.array([group_mean(pair, fine.arcs[side], len(pairs)) for side in rows])
    return Loops(
        ends, depths - fine.arcs[ends], cut, places.segments, given_up | among(cells, len(given_up))
    )


def _closing_links(places: _Places, cell_graph: CellGraph, given_up: Mask) -> Ints:
    skeleton, branches = places.skeleton, places.branches
    links = np.flatnonzero(branches[cell_graph.links[0]] != branches[cell_graph.links[1]])
    cells = cell_graph.links[:, links]
    far, of_two_roots = places.are_far(cells)
    # Branches that run side by side, as in a palm, have a seam between them and no loop.
    left = skeleton.arcs[skeleton.lasts[branches[cells]]] - places.arcs[cells]
    at_tip = (left < _AT_TIP * places.thickness[cells]) | given_up[cells]
    return links[of_two_roots | (far & at_tip.any(axis=0))]


def _trim_fronts(places: _Places, cell_graph: CellGraph, closing: Ints) -> Ints:
    """For each cell the one whose place it takes: itself, unless its front meets two others."""
    skeleton, branches, count = places.skeleton, places.branches, len(places.skeleton.firsts)
    cells, others = np.concatenate([closing, closing[::-1]], axis=1)
    last = group_max(branches[cells], places.arcs[cells], count)[branches[cells]]
    at_end = last - places.arcs[cells] < _AT_TIP * places.thickness[cells]
    cells, others = cells[at_end], others[at_end]
    own = branches[cells]
    rivals = through(group_best(own, -places.arcs[others], count), others)
    gaps = length(gather(cell_graph.points, others) - gather(cell_graph.points, rivals[own]))
    together = gaps < _JUNCTION * (group_mean(branches, places.thickness, count)[own])
    crowded = among(own[together & places.are_far(np.array([others, rivals[own]]))[0]], count)
    limits = group_min(own, places.arcs[cells] - places.thickness[cells], count)
    # Only a front that ends there can stop short, and one of a junction is enough.
    forks = group_max(skeleton.branches, np.where(skeleton.forks, skeleton.arcs, -np.inf), count)
    beyond = skeleton.arcs[skeleton.lasts] - group_max(own, places.arcs[cells], count)
    crowded &= (forks < limits) & (
        beyond < _AT_TIP * group_max(own, places.thickness[cells], count)
    )
    # On a thick body all is near the end, and it would give itself up whole.
    crowded &= 2 * limits > skeleton.arcs[skeleton.firsts] + skeleton.arcs[skeleton.lasts]
    crowded[own[crowded[branches[others]] & (branches[others] > own)]] = False
    yields = crowded[branches] & (places.arcs > limits[branches])
    return np.where(yields, rivals[branches], indices(len(branches)))


def in_step(fine: Skeleton, loops: Loops) -> Floats:
    """The length by which each segment is timed: its own, or more on the way to a later front."""
    rows, count = np.unique(loops.ends), len(fine.parents)
    if not len(rows):
        return fine.lengths
    # Each stretch of a branch, up to a place where it meets another, is slowed as one.
    owners = np.searchsorted(rows, indices(count)).clip(max=len(rows) - 1)
    within = (fine.branches[rows[owners]] == fine.branches) & (rows[owners] >= indices(count))
    shares = (
        within * fine.lengths / (group_sum(owners, within * fine.lengths, len(rows))[owners] + TINY)
    )
    sides, waits = np.searchsorted(rows, loops.ends), np.zeros(len(rows))
    for _ in range(_MOST_ROUNDS):
        own = path_sums(fine.parents, fine.lengths + shares * waits[owners])[rows] - waits
        arrivals = (own[sides] + loops.depths)[::-1] - loops.depths
        wanted = group_max(sides.ravel(), arrivals.ravel(), len(rows)) - own
        # A front that meets one of its own offshoots would wait for ever.
        wanted = wanted.clip(0, fine.arcs.max())
        if np.allclose(wanted, waits, atol=1e-5):
            break
        waits = wanted
    return fine.lengths + shares * waits[owners]
