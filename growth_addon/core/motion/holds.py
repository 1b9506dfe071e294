"""Which rows must keep their places: on the ground, against a support, or in a loop."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..geometry.arrays import Ints, Mask, among, gather
from ..geometry.graph import path_maxima, subtree_maxima
from ..hints import Distance
from ..parts.vessels import Vessel
from .rows import Stems

_TOUCH = 1.5  # radii, beside the next
_GAP = 0.012  # of the plant's size
_FOOT = 4  # radii: a stem leaves its ground or pot within this far of its root
_MOST_MEASURED = 4000  # rows whose distance to a support is asked for


class Hold(IntEnum):
    """The numbers are stored."""

    FREE = 0
    CARRIED = 1  # free, but on a stem that is held, and so in its slower time
    SUPPORT = 2  # it leads to a place on a support, and lengthens only at its tip
    LOOP = 3  # the same, and it must meet another front on time


@dataclass(frozen=True)
class Holds:
    kinds: Ints  # (rows,) of `Hold`
    still: Mask  # (rows,) neither bends nor sways, since it or what it leads to touches something
    buried: Mask  # (rows,) unseen, and so worth no time
    rim: float  # the height from which the plant shows above its pot


def find_holds(stems: Stems, support_distance: Distance | None, vessel: Vessel) -> Holds:
    skeleton, count = stems.skeleton, len(stems.steps)
    parents, roots, margins = skeleton.parents, skeleton.roots, _TOUCH * stems.radii + _GAP
    wood = stems.kinds == 0
    beyond_foot = wood & (skeleton.arcs > _FOOT * (stems.radii[roots] + _GAP))
    # What lies on level ground stays on it however it is shortened, if only it does not bend.
    level = np.abs(skeleton.points[:, 2] - skeleton.points[roots, 2]) < margins
    against = np.zeros(count, bool)
    if support_distance:
        asked = np.flatnonzero(beyond_foot & ~level)
        asked = asked[:: len(asked) // _MOST_MEASURED + 1]
        against[asked] = support_distance(gather(skeleton.points, asked)) < margins[asked]
    looped, supported, lying = (
        subtree_maxima(parents, marked)
        for marked in (
            among(stems.closings, count),
            against,
            level & wood & (skeleton.branches != skeleton.branches[roots]) | level & beyond_foot,
        )
    )
    held = looped | supported
    kinds = np.select(
        [looped, supported, path_maxima(parents, held)],
        [Hold.LOOP, Hold.SUPPORT, Hold.CARRIED],
        Hold.FREE,
    )
    buried = _buried(stems, support_distance) | (
        wood & ~path_maxima(parents, ~vessel.holds(skeleton.points))
    )
    return Holds(
        np.where(buried, Hold.SUPPORT, kinds).astype(np.int64),
        held | lying | buried,
        buried,
        vessel.rim,
    )


def _buried(stems: Stems, support_distance: Distance | None) -> Mask:
    """The part of a planted stem that goes down from where it comes out of the soil."""
    skeleton = stems.skeleton
    rooted, buried = np.flatnonzero(skeleton.parents < 0), np.zeros(len(skeleton.parents), bool)
    if not support_distance or len(rooted) > _MOST_MEASURED:
        return buried
    rises = skeleton.points[:, 2] - skeleton.points[skeleton.roots, 2]
    tops, depths = (subtree_maxima(skeleton.parents, each) for each in (rises, -rises))
    planted = (
        support_distance(gather(skeleton.points, rooted)) < _TOUCH * stems.radii[rooted] + _GAP
    )
    buried[rooted] = planted & (tops > depths)[rooted]
    return buried[skeleton.roots] & (tops < 0) & ~path_maxima(skeleton.parents, rises > _GAP)
