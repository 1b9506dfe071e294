"""Small array operations that the rest of the method is written in.

Vectors are (n, 3) arrays kept in Fortran order, so that each coordinate is contiguous: numpy's
arithmetic on them is then several times faster. Integers always get an explicit type, since numpy 1
on Windows would make them 32 bits wide, and keys would overflow.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .chunks import in_chunks

Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]

TINY = 1e-20
_SQUARINGS = 6  # of a matrix, after which an eigenvalue that is a tenth larger is all that is left


def indices(count: int) -> Ints:
    return np.arange(count, dtype=np.int64)


def filled(count: int, value: int) -> Ints:
    return np.full(count, value, np.int64)


def running_total(counts: Ints | Mask) -> Ints:
    return counts.cumsum(dtype=np.int64)


def whole(values: Floats) -> Ints:
    """Rounded toward zero."""
    return values.astype(np.int64)


def pair_keys(first: Ints, second: Ints, count: int) -> Ints:
    """One number for each pair, of which the second is below `count`. `np.divmod` undoes it."""
    return first.astype(np.int64) * count + second


def among(chosen: Ints, count: int) -> Mask:
    mask = np.zeros(count, bool)
    mask[chosen] = True
    return mask


def through(index: Ints, mapping: Ints) -> Ints:
    """`mapping[index]`, where -1 stays -1."""
    return np.append(mapping, np.int64(-1)).take(index)


def vectors(values: Floats) -> Floats:
    return np.asfortranarray(values, dtype=np.float32)


def gather(values: Floats, index: Ints) -> Floats:
    """`values[index]` for vectors."""
    return values.T.take(index, axis=1).T


def lookup(table: Ints, index: Ints) -> Ints:
    """`table[index]` for a long 32-bit index, which numpy would first copy whole to 64 bits."""
    flat, found = index.ravel(order="K"), np.empty_like(index, dtype=np.int32)
    small, out = table.astype(np.int32), found.ravel(order="K")
    in_chunks(lambda part: np.copyto(out[part], small.take(whole(flat[part]))), len(flat))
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


def rejected(values: Floats, directions: Floats) -> Floats:
    """Less their parts along unit directions."""
    return values - directions * dot(values, directions)[:, None]


def mix(first: Floats, second: Floats, share: Floats) -> Floats:
    return first + (second - first) * share[:, None]


def ramp(values: Floats, zero: float, one: float) -> Floats:
    """From 0 at one value to 1 at another, which may be the lower, and level beyond them."""
    return ((values - zero) / (one - zero)).clip(0, 1)


def smoothstep(values: Floats) -> Floats:
    values = values.clip(0, 1)
    return values**2 * (3 - 2 * values)


def principal(tensors: Floats) -> tuple[Floats, Floats]:
    """The largest eigenvalue (n,) and its unit vector (n, 3) of symmetric (n, 3, 3) tensors.

    By repeated squaring, which for many small matrices is far quicker than `np.linalg.eigh`.
    """
    power = np.ascontiguousarray(tensors.transpose(1, 2, 0), np.float32)
    for _ in range(_SQUARINGS):
        power = power / (np.einsum("iin->n", power) + TINY)
        power = np.einsum("ijn,jkn->ikn", power, power)
    axes = unit(power[np.einsum("iin->in", power).argmax(axis=0), :, indices(len(tensors))])
    return np.einsum("ni,nij,nj->n", axes, tensors, axes), vectors(axes)


def ragged(counts: Ints) -> tuple[Ints, Ints]:
    """For counts [2, 1]: the owners [0, 0, 1] and the steps [0, 1, 0]."""
    owners = np.repeat(indices(len(counts)), counts)
    return owners, indices(len(owners)) - (running_total(counts) - counts)[owners]


def distinct(keys: Ints) -> Ints:
    """The sorted values of non-negative keys, once each; quicker than `np.unique`."""
    narrow = keys.astype(np.uint32) if keys.max(initial=0) < 1 << 32 else keys
    keys = np.sort(narrow).astype(np.int64)
    return keys[np.diff(keys, prepend=-1) > 0]


def in_order(keys: Ints) -> Ints:
    """The stable order of non-negative keys. Numpy sorts values far quicker than indices."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)) >> 63 - bits:
        return np.argsort(keys, kind="stable")
    return np.sort(keys.astype(np.int64) << bits | indices(len(keys))) & (1 << bits) - 1


def renumbered(labels: Ints) -> tuple[Ints, int]:
    """Small non-negative labels as 0..count-1 in the same order, and that count."""
    used = among(labels, int(labels.max(initial=-1)) + 1)
    return (running_total(used) - 1)[labels], int(used.sum())


def group_sum(groups: Ints, values: Floats, count: int) -> Floats:
    """(count,) or (count, k), from a group and a value or row for each member."""
    if values.ndim == 1:
        return np.bincount(groups, values, count).astype(np.float32)
    return np.array([np.bincount(groups, column, count) for column in values.T], np.float32).T


def group_mean(groups: Ints, values: Floats, count: int, weights: Floats | None = None) -> Floats:
    totals = np.bincount(groups, weights, count).astype(np.float32) + np.float32(TINY)
    values = values if weights is None else (values.T * weights).T
    return (group_sum(groups, values, count).T / totals).T


def group_outer(groups: Ints, first: Floats, second: Floats, count: int) -> Floats:
    """(count, 3, 3) sums of outer products that are known to be symmetric."""
    sums = np.empty((count, 3, 3), np.float32)
    for row, column in zip(*np.triu_indices(3), strict=True):
        products = np.bincount(groups, first[:, row] * second[:, column], count)
        sums[:, row, column] = sums[:, column, row] = products
    return sums


def group_max(groups: Ints, values: Floats, count: int) -> Floats:
    """Minus infinity for an empty group."""
    if values.ndim == 2:
        return np.array([group_max(groups, column, count) for column in values.T]).T
    largest = np.full(count, -np.inf, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def group_min(groups: Ints, values: Floats, count: int) -> Floats:
    return -group_max(groups, -values, count)


def group_best(groups: Ints, scores: Floats, count: int) -> Ints:
    """The index of each group's highest score; -1 for an empty group."""
    winners = np.flatnonzero(scores == group_max(groups, scores, count)[groups])
    best = filled(count, -1)
    best[groups[winners]] = winners
    return best


def group_mode(groups: Ints, labels: Ints, count: int, weights: Floats | None = None) -> Ints:
    """The commonest of each group's non-negative labels; -1 for an empty group."""
    size = int(labels.max(initial=0)) + 1
    pairs, pair = np.unique(pair_keys(groups, labels, size), return_inverse=True)
    votes = np.bincount(pair, weights).astype(np.float64)
    return through(group_best(pairs // size, votes, count), pairs % size)


def group_quantile(groups: Ints, values: Floats, share: float, count: int) -> Floats:
    """The value that a share of each group's are below; zero for an empty group."""
    sizes = np.bincount(groups, minlength=count)
    ordered = np.append(values[np.lexsort((values, groups))], [0])
    return ordered[np.where(sizes > 0, running_total(sizes) - sizes + whole(share * sizes), -1)]


def group_size(groups: Ints, points: Floats, count: int) -> Floats:
    """The diagonal of each group's bounding box; 0 for an empty group."""
    return length((group_max(groups, points, count) - group_min(groups, points, count)).clip(min=0))


def thinned(groups: Ints, chances: Floats) -> Ints:
    """Indices that keep each member with its group's chance, the same on every run."""
    chance = chances.astype(np.float32)
    draws = np.random.default_rng(0).random(len(groups), np.float32)

    def kept(part: slice) -> Ints:
        return part.start + np.flatnonzero(draws[part] < chance.take(groups[part]))

    return np.concatenate(in_chunks(kept, len(groups)))


def grid_keys(cells: Ints) -> Ints:
    """One integer for each row of three cell numbers below 2**21."""
    x, y, z = cells.T
    return x.astype(np.int64) << 42 | y.astype(np.int64) << 21 | z
