"""The random numbers that a material reads, which Blender takes from names and vertex numbers."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints, filled, indices
from ...core.geometry.graph import settled
from . import versions

_WORD = 2**32
_UNUSED = 2**31 - 1
_SEED = 0xDEADBEEF + 13  # to which Blender's hashes add the number of bytes hashed


def share_of(words: Any) -> Any:
    """From 0 to 1, for a `random_id` or an array of them."""
    return words % _WORD / (_WORD - 1)


def of_object(obj: Any) -> float:
    return share_of(_mixed(_of_name(obj), 0))


def in_collection(obj: Any, instancer: Any) -> float:
    """For an object of the collection that `instancer` shows."""
    members = instancer.instance_collection.all_objects.values()
    place = members.index(obj) if obj in members else 0
    own = reduce(_mixed, [place, *[_UNUSED] * versions.UNUSED_LEVELS_HASHED], _of_name(obj))
    return share_of(own ^ _mixed(_of_name(instancer), 0))


def _of_name(obj: Any) -> int:
    return reduce(lambda total, byte: total * 37 + byte, obj.name.encode(), 0)


def of_particles(numbers: Ints) -> Floats:
    return share_of(_mixed(numbers.astype(np.uint64), 0))


def of_islands(roots: Ints) -> Floats:
    """Random Per Island, from the number that each island's root has in its own mesh."""
    start = _SEED + 4
    return share_of(_last_mix(start, (start + roots.astype(np.uint64)) % _WORD, start))


def island_roots(count: int, edges: Ints) -> Ints:
    """For each vertex, the one by which Cycles knows its island.

    Cycles joins sets edge by edge, and a set gets another root only where it meets its equal in
    rank. So each round here takes all the sets of the least rank, each by its first edge.
    """
    roots, first, second = indices(count), edges[:, 0], edges[:, 1]
    while (apart := roots[first] != roots[second]).any():
        first, second = first[apart], second[apart]
        ends = np.column_stack([roots[first], roots[second]]).ravel()
        earliest = filled(count, len(ends))
        np.minimum.at(earliest, ends, indices(len(ends)))
        sets, towards = np.flatnonzero(earliest < len(ends)), indices(count)
        towards[sets] = ends[earliest[sets] ^ 1]
        # Of two that choose each other, the one at the edge's first end stays a root.
        winners = sets[(towards[towards[sets]] == sets) & (earliest[sets] % 2 == 0)]
        towards[winners] = winners
        roots = settled(towards)[roots]
    return roots


def _mixed(first: Any, second: int) -> Any:
    start = _SEED + 8
    return _last_mix(start, (start + first) % _WORD, (start + second) % _WORD)


def _last_mix(oldest: Any, older: Any, newest: Any) -> Any:
    """That of Jenkins's lookup3, for numbers or for arrays of them."""
    for bits in (14, 11, 25, 16, 4, 14, 24):
        turned = (newest << bits | newest >> 32 - bits) % _WORD
        oldest, older, newest = older, newest, ((oldest ^ newest) + _WORD - turned) % _WORD
    return newest
