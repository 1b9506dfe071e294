"""Exact nearest neighbours for many queries at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import (
    Floats,
    Ints,
    filled,
    gather,
    grid_keys,
    indices,
    length,
    running_total,
    vectors,
    whole,
)

_BATCH = 1024  # queries at a time, so that what they need stays in the processor's cache
_PAIRS = 1 << 17  # the same, for a search that tries every pair
_FEW_QUERIES, _FEW_POINTS = 48, 32  # with fewer of either, a tree costs more than it saves
_CHILDREN, _LEAF = 4, 16  # the most boxes in a box, and points in the last; both are powers of two
_MIXED = -2  # in place of a group, for a box that holds several
_MOST_EXACT = 50_000


def nearest(
    points: Floats,
    queries: Floats,
    point_groups: Ints | None = None,
    query_groups: Ints | None = None,
) -> tuple[Ints, Floats]:
    """The index of the point nearest to each query, and its distance.

    With groups, a query passes over the points of its own; if none is left it gets infinity.
    """
    points, queries = vectors(points), vectors(queries)
    found, squares = filled(len(queries), 0), np.full(len(queries), np.inf, np.float32)
    asked = indices(len(queries))
    if point_groups is not None and np.ptp(point_groups) == 0:
        asked = np.flatnonzero(query_groups != point_groups[0])
    if len(asked) < _FEW_QUERIES or len(points) < _FEW_POINTS:
        finder, size = _EveryPair(points, point_groups), max(_PAIRS // max(len(points), 1), 1)
    else:
        finder, size = _Tree(points, point_groups), _BATCH
    for batch in (asked[start : start + size] for start in range(0, len(asked), size)):
        barred = None if query_groups is None else query_groups[batch]
        found[batch], squares[batch] = finder.search(gather(queries, batch), barred)
    return found, np.sqrt(squares)


def nearest_roughly(points: Floats, queries: Floats, step: float) -> tuple[Ints, Floats]:
    """Like `nearest`, but very many queries share one answer for each voxel of about `step`."""
    if len(queries) <= _MOST_EXACT:
        return nearest(points, queries)
    low, firsts, voxels = queries.min(axis=0), indices(len(queries)), indices(len(queries))
    while len(firsts) > _MOST_EXACT:
        keys = grid_keys(whole((queries - low) / step))
        firsts, voxels = np.unique(keys, return_index=True, return_inverse=True)[1:]
        step *= 1.5
    found = nearest(points, gather(queries, firsts))[0][voxels]
    return found, length(queries - gather(vectors(points), found))


def _squared(offsets: Floats) -> Floats:
    """The squared lengths of (3, ...) offsets, which are overwritten."""
    offsets *= offsets
    return offsets[0] + offsets[1] + offsets[2]


@dataclass(frozen=True)
class _EveryPair:
    points: Floats
    groups: Ints | None

    def search(self, queries: Floats, barred: Ints | None) -> tuple[Ints, Floats]:
        squares = _squared(queries.T[:, :, None] - self.points.T[:, None])
        if barred is not None:
            squares[barred[:, None] == self.groups] = np.inf
        found = squares.argmin(axis=1)
        return found, squares[indices(len(found)), found]


def _leaves(points: Floats) -> Ints:
    """(leaves, width): the points of a balanced k-d tree. Some repeat, to fill every leaf."""
    depth = ((len(points) - 1) // _LEAF).bit_length()
    order = indices(-(-len(points) >> depth) << depth) % len(points)
    for level in range(depth):
        blocks = order.reshape(1 << level, -1)
        some = points.T.take(blocks[:, :: max(1, blocks.shape[1] // 8)].T, axis=1)
        widest = np.ptp(some, axis=1).argmax(axis=0)
        along = points.T.ravel().take(blocks + len(points) * widest[:, None])
        halves = np.argpartition(along, blocks.shape[1] // 2, axis=1)
        order = order.take((halves + blocks.shape[1] * indices(len(blocks))[:, None]).ravel())
    return order.reshape(1 << depth, -1)


class _Tree:
    """Bounding boxes over points in k-d order, searched a level at a time.

    A level is (9, boxes, children): for each child one of its points, and its lowest and highest
    corner. The last level has the points alone. A box's children lie side by side, since numpy
    copies a short run as quickly as one number. Groups are laid out alike, as (2, boxes, children):
    that of the one point, and that which all in the child share.
    """

    def __init__(self, points: Floats, groups: Ints | None) -> None:
        leaves = _leaves(points)
        self.order = leaves.ravel()
        low = high = points.T.take(leaves, axis=1)
        members, self.levels = low.reshape(3, -1), [low]
        while (count := low.shape[1]) > 1:
            shape, step = (3, -1, min(count, _CHILDREN)), leaves.size // count
            # Numpy is slow to reduce a short last axis, so that goes first.
            low = np.moveaxis(low, 2, 0).copy().min(axis=0).reshape(shape)
            high = np.moveaxis(high, 2, 0).copy().max(axis=0).reshape(shape)
            middles = members[:, step // 2 :: step].reshape(shape)
            self.levels.insert(0, np.concatenate([middles, low, high]))
        self.groups = (
            [] if groups is None else [self._grouped(groups, each) for each in self.levels]
        )

    def _grouped(self, groups: Ints, level: Floats) -> Ints:
        own = groups[self.order].reshape(*level.shape[1:], -1)
        shared = np.where(np.ptp(own, axis=2) == 0, own[..., 0], _MIXED)
        return np.array([own[..., own.shape[2] // 2], shared])

    def search(self, queries: Floats, barred: Ints | None) -> tuple[Ints, Floats]:
        """Every query must have a point that is not of its group."""
        count = len(queries)
        asking, boxes, bound = indices(count), filled(count, 0), np.full(count, np.inf, np.float32)
        for depth, level in enumerate(self.levels):
            width = level.shape[2]
            runs = np.bincount(asking, minlength=count) * width
            at = queries.T.repeat(runs, axis=1)
            children = level.take(boxes, axis=1).reshape(len(level), -1)
            offers = gaps = _squared(children[:3] - at)
            if len(level) > 3:
                gaps = _squared(np.minimum(np.maximum(children[3:6], at), children[6:]) - at)
            if barred is not None:
                own = self.groups[depth].take(boxes, axis=1).reshape(2, -1) == barred.repeat(runs)
                offers, gaps = np.where(own[0], np.inf, offers), np.where(own[1], np.nan, gaps)
            bound = np.minimum(bound, np.minimum.reduceat(offers, running_total(runs) - runs))
            parents, places = np.divmod(np.flatnonzero(gaps <= bound.repeat(runs)), width)
            asking, boxes = asking.take(parents), boxes.take(parents) * width + places
        found = filled(count, 0)
        found[asking] = boxes
        return self.order[found], bound
