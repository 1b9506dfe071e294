"""Work on long arrays a chunk at a time, on several cores: numpy lets go of Python's lock."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

_CHUNK = 1 << 16  # rows whose temporaries stay in the processor's cache
_THREADS = min(os.cpu_count() or 1, 4)  # more would mostly wait for the lock, between numpy's calls


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """No thread outlives the call, as Blender requires."""
    threads = min(len(items), _THREADS)
    if threads < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def in_chunks(work: Callable[[slice], Result], count: int) -> list[Result]:
    """The results for consecutive slices of `range(count)`, of which there is at least one."""
    starts = range(0, max(count, 1), _CHUNK)
    return side_by_side(work, [slice(start, min(start + _CHUNK, count)) for start in starts])


def columns_in_chunks(work: Callable[[slice], tuple[Any, ...]], count: int) -> list[Any]:
    """For work that gives several arrays for each slice: each of them whole."""
    return [np.concatenate(parts) for parts in zip(*in_chunks(work, count), strict=True)]
