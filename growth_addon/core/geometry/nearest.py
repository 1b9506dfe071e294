"""Exact nearest neighbours for many queries at once."""

from __future__ import annotations

import numpy as np

from .arrays import (
    Floats,
    Ints,
    dot,
    filled,
    gather,
    grid_keys,
    group_best,
    indices,
    length,
    vectors,
    whole,
)

_BATCH = 4096  # queries at a time, which bounds the memory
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
    order = _median_split_order(points)
    points, queries = vectors(points[order]), vectors(queries)
    groups = np.zeros(len(order), np.int64) if point_groups is None else point_groups[order]
    barred = filled(len(queries), -1) if query_groups is None else query_groups
    tree = _Tree(points, groups)
    found, distances = np.zeros(len(queries), np.int64), np.zeros(len(queries), np.float32)
    for start in range(0, len(queries), _BATCH):
        batch = slice(start, start + _BATCH)
        found[batch], distances[batch] = tree.search(vectors(queries[batch]), barred[batch])
    return order[found], distances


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


def _median_split_order(points: Floats) -> Ints:
    """A balanced k-d tree's order of leaves; some points repeat to fill a power of two."""
    depth = (len(points) - 1).bit_length()
    order = indices(1 << depth) % len(points)
    columns = np.ascontiguousarray(points.T)
    for level in range(depth - 1):
        blocks = order.reshape(1 << level, -1)
        some = columns[:, blocks[:, :: max(1, blocks.shape[1] // 8)]]
        widest = np.ptp(some, axis=2).argmax(axis=0)
        along = columns.ravel().take(blocks + len(points) * widest[:, None])
        halves = np.argpartition(along, blocks.shape[1] // 2, axis=1)
        order = np.take_along_axis(blocks, halves, axis=1).ravel()
    return order


class _Tree:
    """Bounding boxes over points in k-d order, searched a level at a time."""

    def __init__(self, points: Floats, groups: Ints) -> None:
        self.points, self.groups = points, groups
        self.levels = [(points, points, groups)]
        while len(self.levels[0][0]) > 1:
            low, high, shared = self.levels[0]
            self.levels.insert(
                0,
                (
                    vectors(np.minimum(low[::2], low[1::2])),
                    vectors(np.maximum(high[::2], high[1::2])),
                    np.where(shared[::2] == shared[1::2], shared[::2], -2),
                ),
            )

    def search(self, queries: Floats, barred: Ints) -> tuple[Ints, Floats]:
        count = len(queries)
        asking, boxes = indices(count), np.zeros(count, np.int64)
        bound = np.full(count, np.inf, np.float32)
        squared = bound
        for level, (low, high, shared) in enumerate(self.levels):
            if level:
                asking, boxes = asking.repeat(2), (2 * boxes).repeat(2)
                boxes[1::2] += 1
            at, own = gather(queries, asking), barred.take(asking)
            outside = at - np.minimum(np.maximum(at, gather(low, boxes)), gather(high, boxes))
            squared = dot(outside, outside)
            member = (2 * boxes + 1) * (len(self.points) // len(low)) // 2
            offset = at - gather(self.points, member)
            offers = np.where(self.groups.take(member) == own, np.inf, dot(offset, offset))
            np.minimum.at(bound, asking, offers)
            open_ = np.flatnonzero(
                (squared <= bound.take(asking) * 1.00001) & (shared.take(boxes) != own)
            )
            asking, boxes, squared = asking.take(open_), boxes.take(open_), squared.take(open_)
        best = group_best(asking, -squared, count)
        return np.append(boxes, [0])[best], np.sqrt(np.append(squared, [np.inf])[best])
