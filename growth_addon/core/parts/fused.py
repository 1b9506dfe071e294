"""Find leaves, blooms and crowns that are one surface with their stem.

A stem is never much thicker than the stalk that carries it. So where the contours swell after a
stalk of even thickness, and stay wide until they soon end, an organ begins.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Ints,
    Mask,
    filled,
    gather,
    group_mean,
    group_min,
    length,
    renumbered,
)
from ..geometry.graph import (
    climbed,
    marked_ancestors,
    path_maxima,
    subtree_maxima,
    subtree_sums,
)
from ..skeletonize.survey import Survey

_WIDE = 1.65  # times the stalk's radius, over the organ as a whole
_STALK = (0.0, 0.3, 0.7)  # of the organ's mean radius: how far back the stalk is measured
_EVEN = 1.5  # the most that the stalk thickens over that; more is a cone, as a beet is
_THREAD = 0.15  # of the organ's mean radius: on a thinner stalk that does not matter
_SHORT = 9  # of its mean radius: a leaf is at most this long
_SHORT_LUMP = 6
_FLAT = 0.45  # roundness
_NECK = 1.2  # times the stalk's radius: the organ takes in all that is wider
_RESOLVED = 1.5  # spacings: the radius of a thinner swelling is mostly noise
_OFF_GROUND = 0.04  # of the plant's height


def fused_organs(survey: Survey, allowed: Mask) -> Ints:
    """For each cell the organ that it is part of, or -1. Only `allowed` pieces are looked at."""
    skeleton, proxy = survey.skeleton, survey.proxy
    parents, arcs, radii = skeleton.parents, skeleton.arcs, survey.local_radii
    areas = subtree_sums(parents, survey.cells) + TINY
    widths = subtree_sums(parents, survey.cells * radii) / areas
    necks = allowed[survey.piece_of_node] & (
        widths > np.maximum(_WIDE * radii, _RESOLVED * proxy.spacing)
    )
    if not len(necks := np.flatnonzero(necks & (arcs > _STALK[-1] * widths))):
        return filled(len(proxy.points), -1)

    widths, flat = (
        widths[necks],
        (subtree_sums(parents, survey.cells * survey.roundness) / areas)[necks] < _FLAT,
    )
    behind = [climbed(parents, arcs, necks, arcs[necks] - share * widths) for share in _STALK]
    stalks = np.maximum(radii[np.array(behind)], _THREAD * widths)
    fits = stalks.max(axis=0) < _EVEN * stalks.min(axis=0)
    fits &= (skeleton.reaches - arcs)[necks] < np.where(flat, _SHORT, _SHORT_LUMP) * widths
    # A body that has more legs than the one by which it was reached is no fruit.
    floors = group_min(survey.piece_of_node, survey.floors, proxy.piece_count)[survey.piece_of_node]
    fits &= (-subtree_maxima(parents, -survey.floors) - floors)[necks] > np.maximum(
        _OFF_GROUND * survey.height, widths / 2
    )

    # Any node of the stalk may fit, and the organ begins where the contours first widen after it.
    limits = np.full(len(arcs), np.inf)
    limits[necks[fits]] = _NECK * stalks[-1, fits]
    limits = limits[marked_ancestors(parents, limits < np.inf)]
    # The contours of a cap's flat underside share a centre, and have no direction to be square to.
    nodes = survey.contours.cell_segments
    spreads = group_mean(nodes, length(proxy.points - gather(skeleton.points, nodes)), len(arcs))
    begins = np.maximum(radii, spreads - proxy.spacing) > limits
    in_organ = path_maxima(parents, begins)[survey.contours.cell_segments]
    labels = proxy.patches(np.flatnonzero(in_organ))
    organs = filled(len(in_organ), -1)
    organs[in_organ] = renumbered(labels[in_organ])[0]
    return organs
