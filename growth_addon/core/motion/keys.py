"""Choose the few poses between which straight blending follows a whole animation."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np

from ..geometry.arrays import Floats


def blend_error(pose: Floats, before: Floats, after: Floats, share: float) -> float:
    """How far the farthest vertex of `pose` is from the blend of two others."""
    offsets = before + (after - before) * np.float32(share) - pose
    return float(np.sqrt(np.einsum("ij,ij->i", offsets, offsets).max()))


def choose_keys(
    poses: list[Floats], times: list[int], tolerance: float, most: int
) -> tuple[list[int], float]:
    """Indices of poses, the first and last among them, and the largest error that remains.

    As few as hold `tolerance`; if that takes more than `most`, the best that `most` can do.
    """

    @cache
    def error(first: int, last: int) -> float:
        span = times[last] - times[first]
        shares = ((poses[i], (times[i] - times[first]) / span) for i in range(first + 1, last))
        return max((blend_error(p, poses[first], poses[last], s) for p, s in shares), default=0.0)

    keys = _longest_strides(error, len(poses), tolerance)
    if len(keys) > most:
        keys = [0, len(poses) - 1]
        low, high = tolerance, error(*keys)
        while high > 1.03 * low + 1e-12:
            middle = (low * high) ** 0.5 or high / 2
            if len(tried := _longest_strides(error, len(poses), middle)) > most:
                low = middle
            else:
                keys, high = tried, middle
    return keys, max(map(error, keys, keys[1:]), default=0.0)


def _longest_strides(error: Callable[[int, int], float], count: int, allowed: float) -> list[int]:
    keys = [0]
    while (first := keys[-1]) < count - 1:
        stride, step, growing = 1, 1, True
        while step:
            fits = first + stride + step < count and error(first, first + stride + step) <= allowed
            stride, growing = stride + step * fits, growing and fits
            step = step * 2 if growing else step // 2
        keys.append(first + stride)
    return keys
