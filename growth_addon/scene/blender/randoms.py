"""The number that a material's Object Info node gives as Random, which Blender takes from names."""

from __future__ import annotations

from functools import reduce
from typing import Any

from . import versions

_WORD = 2**32
_UNUSED = 2**31 - 1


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


def _mixed(first: int, second: int) -> int:
    """The last mix of Jenkins's lookup3."""
    start = 0xDEADBEEF + 21
    oldest, older, newest = start, (start + first) % _WORD, (start + second) % _WORD
    for bits in (14, 11, 25, 16, 4, 14, 24):
        turned = (newest << bits | newest >> 32 - bits) % _WORD
        oldest, older, newest = older, newest, ((oldest ^ newest) - turned) % _WORD
    return newest
