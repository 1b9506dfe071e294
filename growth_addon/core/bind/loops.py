"""Where the surface closes a loop that the skeleton, being a forest, leaves open.

Two fronts meet there. A face between them shows nothing for as long as both are points, so they
must arrive together: then no web forms across the gap.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    gather,
    group_max,
    group_min,
    group_sum,
    indices,
    length,
    pair_keys,
    whole,
)
from ..geometry.graph import common_ancestors, path_sums
from ..geometry.proxy import Proxy
from ..skeletonize.skeleton import Skeleton

_DETOUR = 6  # thicknesses: so much further along the skeleton than across the surface is a loop
_AT_TIP = 3  # thicknesses from the end of a branch
_MOST_ROUNDS = 40  # each settles the loops that lie one loop further from the root


@dataclass(frozen=True)
class Loops:
    ends: Ints  # (2, loops): the rows at which the two fronts of each meet
    proxy: Proxy  # without the links across those places


def find_loops(skeleton: Skeleton, fine: Skeleton, proxy: Proxy, cell_segments: Ints) -> Loops:
    """`cell_segments` are on `skeleton`, and `fine` subdivides it."""
    branches = skeleton.branches[cell_segments]
    links = np.flatnonzero(branches[proxy.links[0]] != branches[proxy.links[1]])
    cells = proxy.links[:, links].ravel()
    segments = cell_segments[cells]
    along, offsets = skeleton.project(segments, gather(proxy.points, cells))
    arcs = skeleton.arc_at(segments, along).reshape(2, -1)
    thickness = length(offsets).reshape(2, -1).max(axis=0) + proxy.spacing
    forks = common_ancestors(skeleton.parents, *segments.reshape(2, -1))
    left = (skeleton.arcs[skeleton.lasts[branches[cells]]].reshape(2, -1) - arcs).min(axis=0)
    # Branches that run side by side, as in a palm, have a seam between them and no loop.
    around = arcs.sum(axis=0) - 2 * skeleton.arcs[forks] > _DETOUR * thickness
    closing = (forks < 0) | (around & (left < _AT_TIP * thickness))
    rows = fine.locate(branches[cells], arcs.ravel())[0].reshape(2, -1)[:, closing]
    rows = np.sort(rows, axis=0)
    pairs, pair = np.unique(
        pair_keys(fine.branches[rows[0]], fine.branches[rows[1]], len(fine.firsts)),
        return_inverse=True,
    )
    ends = np.array([whole(group_min(pair, side * 1.0, len(pairs))) for side in rows])
    return Loops(
        ends,
        replace(proxy, links=np.delete(proxy.links, links[closing], axis=1))
        if len(pairs)
        else proxy,
    )


def in_step(fine: Skeleton, ends: Ints) -> Floats:
    """The length by which each segment is timed: its own, or more on the way to a later front."""
    rows, count = np.unique(ends), len(fine.parents)
    if not len(rows):
        return fine.lengths
    # Each stretch of a branch, up to a place where it meets another, is slowed as one.
    owners = np.searchsorted(rows, indices(count)).clip(max=len(rows) - 1)
    within = (fine.branches[rows[owners]] == fine.branches) & (rows[owners] >= indices(count))
    shares = (
        within * fine.lengths / (group_sum(owners, within * fine.lengths, len(rows))[owners] + TINY)
    )
    sides, waits = np.searchsorted(rows, ends), np.zeros(len(rows))
    for _ in range(_MOST_ROUNDS):
        own = path_sums(fine.parents, fine.lengths + shares * waits[owners])[rows] - waits
        wanted = group_max(sides.ravel(), own[sides[::-1]].ravel(), len(rows)) - own
        # A front that meets one of its own offshoots would wait for ever.
        wanted = wanted.clip(0, fine.arcs.max())
        if np.allclose(wanted, waits, atol=1e-5):
            break
        waits = wanted
    return fine.lengths + shares * waits[owners]
