"""Small array operations that the rest of the method is written in.

Vectors are (n, 3) arrays kept in Fortran order, so that each coordinate is contiguous: numpy's
arithmetic on them is then several times faster.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]

TINY = 1e-20
_CHUNK = 1 << 15  # rows whose temporaries stay in the processor's cache


def chunks(count: int) -> Iterator[slice]:
    for start in range(0, count, _CHUNK):
        yield slice(start, min(start + _CHUNK, count))


def vectors(values: Floats) -> Floats:
    return np.asfortranarray(values, dtype=np.float32)


def gather(values: Floats, index: Ints) -> Floats:
    return values.T.take(index, axis=1).T


def lookup(table: Ints, index: Ints) -> Ints:
    """`table[index]` for a long 32-bit index, which numpy would first copy whole to 64 bits."""
    flat, found = index.ravel(order="K"), np.empty_like(index, dtype=np.int32)
    small, out = table.astype(np.int32), found.ravel(order="K")
    for part in chunks(len(flat)):
        out[part] = small.take(flat[part].astype(np.int64))
    return found


def stacked(*parts: Floats) -> Floats:
    return vectors(np.concatenate([part.T for part in parts], axis=1).T)


def dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def cross(first: Floats, second: Floats) -> Floats:
    (ax, ay, az), (bx, by, bz) = first.T, second.T
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]).T


def length(values: Floats) -> Floats:
    return np.sqrt(dot(values, values))


def unit(values: Floats) -> Floats:
    """Zero vectors stay zero."""
    return values / (length(values) + TINY)[:, None]


def mix(first: Floats, second: Floats, share: Floats) -> Floats:
    return first + (second - first) * share[:, None]


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """For counts [2, 1]: the owners [0, 0, 1] and the steps [0, 1, 0]."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def distinct(keys: Ints) -> Ints:
    """The sorted values of non-negative keys, once each; quicker than `np.unique`."""
    narrow = keys.astype(np.uint32) if keys.max(initial=0) < 1 << 32 else keys
    keys = np.sort(narrow).astype(np.int64)
    return keys[np.diff(keys, prepend=-1) > 0]


def renumbered(labels: Ints) -> tuple[Ints, int]:
    """Small non-negative labels as 0..count-1 in the same order, and that count."""
    used = np.zeros(int(labels.max(initial=-1)) + 1, bool)
    used[labels] = True
    return (np.cumsum(used) - 1)[labels], int(used.sum())


def group_sum(groups: Ints, values: Floats, count: int) -> Floats:
    if values.ndim == 1:
        return np.bincount(groups, values, count).astype(np.float32)
    return np.array([np.bincount(groups, column, count) for column in values.T], np.float32).T


def group_mean(groups: Ints, values: Floats, count: int) -> Floats:
    sizes = np.bincount(groups, minlength=count).clip(min=1).astype(np.float32)
    return (group_sum(groups, values, count).T / sizes).T


def group_max(groups: Ints, values: Floats, count: int) -> Floats:
    """Minus infinity for an empty group."""
    if values.ndim == 2:
        return np.array([group_max(groups, column, count) for column in values.T]).T
    largest = np.full(count, -np.inf, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def group_best(groups: Ints, scores: Floats, count: int) -> Ints:
    """The index of each group's highest score; -1 for an empty group."""
    winners = np.flatnonzero(scores == group_max(groups, scores, count)[groups])
    best = np.full(count, -1)
    best[groups[winners]] = winners
    return best


def group_size(groups: Ints, points: Floats, count: int) -> Floats:
    """The diagonal of each group's bounding box."""
    return length(group_max(groups, points, count) + group_max(groups, -points, count))


def thinned(groups: Ints, chances: Floats) -> Ints:
    """Indices that keep each member with its group's chance, the same on every run."""
    chance = chances.astype(np.float32)
    draws = np.random.default_rng(0)
    kept = [
        part.start
        + np.flatnonzero(
            draws.random(part.stop - part.start, np.float32) < chance.take(groups[part])
        )
        for part in chunks(len(groups))
    ]
    return np.concatenate(kept)


def grid_keys(cells: Ints) -> Ints:
    """One integer for each row of three cell numbers below 2**21."""
    x, y, z = cells.T
    return x.astype(np.int64) << 42 | y.astype(np.int64) << 21 | z
