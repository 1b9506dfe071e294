"""Whether a plant is one that stands and develops, or a climber or other shape that extends."""

from __future__ import annotations

import numpy as np

from ..anatomy import Anatomy
from ..parts.kinds import Kind
from .holds import Hold
from .table import Table

_HELD = 0.3  # of the stems' rows: with more on a support or in loops, it is a climber or a lattice
_FOLIAGE = 0.03  # of the area
_BRANCHES = 3
_SLENDER = 0.035  # of the plant's size: the mean radius of a bare tree is less, and a hand's more
_UPRIGHT = 0.45  # of the plant's size: its height


def stands_as_a_plant(anatomy: Anatomy, table: Table) -> bool:
    wood = ~table.rigid & (table.kind == Kind.STEM)
    seen = wood & ~anatomy.vessel.holds(table.position)
    held = np.bincount(table.hold[seen], minlength=len(Hold)) / max(seen.sum(), 1)
    lone_lump = not anatomy.wood and not anatomy.organ_of_vertex.max() and table.rigid.any()
    lone_lump &= not (table.kind == Kind.PETAL).any()
    if lone_lump or anatomy.hangs or held[Hold.SUPPORT] > _HELD:
        return False
    if table.area[~wood].sum() > _FOLIAGE:
        return True
    if held[Hold.LOOP] > _HELD:
        return False
    axes = anatomy.axes
    slender = np.average(axes.radii, weights=axes.lengths * axes.radii + 1e-20) < _SLENDER
    rise = axes.points[:, 2].max() - axes.points[axes.parents < 0, 2].min()
    return bool(len(axes.firsts) >= _BRANCHES and slender and rise > _UPRIGHT)
