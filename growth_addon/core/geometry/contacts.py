"""Where separate pieces touch or come near each other."""

from __future__ import annotations

import numpy as np

from .arrays import Floats, Ints, gather, group_best, in_order, indices, length, pair_keys, whole
from .graph import components
from .nearest import nearest

_PARTNERS = 4
_APART = 3  # of the finest voxel
_MOST_TIGHTENED = 2000  # pieces


def contacts(points: Floats, pieces: Ints, finest: float, reach: float) -> tuple[Ints, Floats]:
    """(2, n) pairs of points on different pieces, each in both orders, and their gaps.

    Pairs are those that share a voxel, from the `finest` size up to `reach`, and beyond it for as
    long as some piece has no path to the others. In a crowded voxel, pieces with low numbers get
    the most pairs.
    """
    count, size = int(pieces.max()) + 1, finest
    pairs, alive = np.empty((2, 0), np.int64), in_order(pieces)
    while size < reach or components(count, pieces[pairs[0]], pieces[pairs[1]])[1] > 1:
        for shift in (0.25, 0.75):
            x, y, z = whole(gather(points, alive) / size + shift).T
            voxels = pair_keys(pair_keys(x, y, int(y.max()) + 1), z, int(z.max()) + 1)
            order = in_order(voxels)
            voxels, members = voxels[order], alive[order]
            new = (np.diff(voxels, prepend=-1) != 0) | (np.diff(pieces[members], prepend=-1) != 0)
            pairs = np.concatenate([pairs, _pairs_in_voxels(voxels[new], members[new])], axis=1)
        if size > 2 * finest:
            alive = alive[np.sort(order[new])]
        size *= 2
    pairs = np.concatenate([pairs, _tightened(points, pieces, pairs, finest)], axis=1)
    return np.concatenate([pairs, pairs[::-1]], axis=1), np.tile(_gaps(points, pairs), 2)


def _gaps(points: Floats, pairs: Ints) -> Floats:
    return length(gather(points, pairs[0]) - gather(points, pairs[1]))


def _tightened(points: Floats, pieces: Ints, pairs: Ints, finest: float) -> Ints:
    """A closer pair for each piece that touches nothing: a large voxel pairs any of its points."""
    ends, gaps = pairs.ravel(), np.tile(_gaps(points, pairs), 2)
    best = group_best(pieces[ends], -gaps, int(pieces.max()) + 1)
    best = best[best >= 0]
    if not 0 < len(own := ends[best[gaps[best] > _APART * finest]]) <= _MOST_TIGHTENED:
        return np.empty((2, 0), np.int64)
    across = nearest(points, gather(points, own), pieces, pieces[own])[0]
    return np.array([nearest(points, gather(points, across), pieces, pieces[across])[0], across])


def _pairs_in_voxels(voxels: Ints, members: Ints) -> Ints:
    """Each member with the first few of its voxel, and with the one before it."""
    places = indices(len(voxels))
    firsts = np.maximum.accumulate(np.where(np.diff(voxels, prepend=-1) != 0, places, 0))
    ranks = places - firsts
    pairs = [(members[ranks > k], members[firsts[ranks > k] + k]) for k in range(_PARTNERS)]
    crowded = np.flatnonzero(ranks > _PARTNERS)
    return np.concatenate([*pairs, (members[crowded], members[crowded - 1])], axis=1)
