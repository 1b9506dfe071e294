"""Plants that are one skin, as a scan or a mesh made by AI is."""

from functools import cache

import numpy as np

import shapes
from core.specimens import UP, around, fused

HEIGHTS = np.linspace(0.7, 2.8, 8)


def blade(foot, out):
    """With no stalk of its own."""
    ribs = []
    for share in np.linspace(0, 1, 30):
        middle, half = foot + share * out, np.cross(out, UP) * (0.02 + 0.22 * np.sin(np.pi * share))
        ribs.append(shapes.rod(middle - half, middle + half, 0.032, 14))
    return ribs


@cache
def herb(tied=False):
    """A stem and eight leaves. If `tied`, a ninth droops onto the third."""
    outs = [around(1, 2.4 * index)[0] for index in range(len(HEIGHTS))]
    limbs = [shapes.rod(0 * UP, 3 * UP, 0.07, 90)]
    limbs += [
        rib for out, height in zip(outs, HEIGHTS, strict=True) for rib in blade(height * UP, out)
    ]
    if tied:
        limbs += blade((HEIGHTS[2] + 0.75) * UP, 0.85 * outs[2] - 0.75 * UP)
    return fused(limbs, 0.03)
