"""Transforms that turn, scale evenly and move: all that a row, or a bone, ever does."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats

_VANISHED = 1e-6  # a smaller scale says nothing of its rotation


def applied(matrices: Floats, points: Floats) -> Floats:
    """(..., 3) points under (..., 3 or 4, 4) matrices."""
    return np.einsum("...ij,...j->...i", matrices[..., :3, :3], points) + matrices[..., :3, 3]


def scales_and_quaternions(matrices: Floats) -> tuple[Floats, Floats]:
    """(moments, n) and (moments, n, 4) as w, x, y, z with w >= 0, from (moments, n, 3+, 3+).

    What has no size yet is turned as it will be when it appears, so that blending adds no spin.
    """
    linear = matrices[..., :3, :3]
    scales = np.sqrt(np.einsum("...ij,...ij->...", linear, linear) / 3)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(linear, (-2, -1), (0, 1)) / (
        scales + TINY
    )
    # Each line is the quaternion times four of its own parts; the largest is the most exact.
    lines = np.array([
        (1 + xx + yy + zz, zy - yz, xz - zx, yx - xy),
        (zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx),
        (xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy),
        (yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz),
    ])  # fmt: skip
    best = np.einsum("ii...->i...", lines).argmax(axis=0)
    turns = np.moveaxis(np.take_along_axis(lines, best[None, None], axis=0)[0], 0, -1)
    turns /= np.copysign(np.linalg.norm(turns, axis=-1, keepdims=True), turns[..., :1])
    for moment in range(len(scales) - 2, -1, -1):
        unborn = scales[moment] < _VANISHED
        turns[moment, unborn] = turns[moment + 1, unborn]
    return scales, turns


def continuous(quaternions: Floats) -> Floats:
    """(moments, n, 4) with signs such that each is on the near side of the one before."""
    flips = np.where((quaternions[1:] * quaternions[:-1]).sum(axis=-1) < 0, -1.0, 1.0)
    signs = np.concatenate([np.ones((1, *flips.shape[1:])), np.cumprod(flips, axis=0)])
    return quaternions * signs[..., None]


def best_fit(crosses: Floats, moments: Floats, least_scale: float) -> Floats:
    """The (..., 3, 4) similarities that take points nearest to targets, by Umeyama's method
    ("Least-squares estimation of transformation parameters between two point patterns", 1991).

    `crosses` (..., 3, 4) sums target times point, and `moments` (4, 4) point times point, where
    each point has a fourth part of 1.
    """
    centre, targets = moments[:3, 3] / moments[3, 3], crosses[..., 3] / moments[3, 3]
    left, values, right = np.linalg.svd(crosses[..., :3] - crosses[..., 3:] * centre)
    signs = np.sign(np.linalg.det(left @ right))
    left[..., 2] *= signs[..., None]
    spread = np.trace(moments[:3, :3]) - centre @ moments[:3, 3]
    scales = (values[..., :2].sum(axis=-1) + signs * values[..., 2]) / (spread + TINY)
    linear = left @ right * scales.clip(min=least_scale)[..., None, None]
    return np.concatenate([linear, (targets - linear @ centre)[..., None]], axis=-1)
