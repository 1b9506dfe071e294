"""What was traced as stem but belongs to a bloom: the disc under it, and its stamens."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..anatomy import Anatomy
from ..geometry.arrays import (
    Floats,
    Ints,
    among,
    filled,
    gather,
    length,
)
from ..geometry.graph import common_ancestors, marked_ancestors, subtree_maxima
from ..geometry.nearest import nearest
from .thickets import Parts

_STALK = 0.12  # of the bloom's radius: the radius of the thickest stalk
_STAMEN = 0.5  # times that radius: how far along the stalk from its seat a stamen may fork


def with_receptacles(parts: Parts, leaders: Ints, centres: Floats, radii: Floats) -> Parts:
    """A stalk may widen into the disc of its bloom. The bloom then sits where it starts to."""
    organs, skeleton, seats = parts.organs, parts.stems.skeleton, parts.hung_on[leaders]
    near, gaps = nearest(centres, skeleton.points)
    wide = (parts.stems.radii > _STALK * radii[near]) & (gaps < radii[near])
    necks = marked_ancestors(skeleton.parents, ~wide | (skeleton.parents < 0))[seats]
    moved = (seats >= 0) & (parts.stems.radii[seats] > 2 * _STALK * radii)
    moved &= parts.stems.radii[necks] <= _STALK * radii
    if not (organs and moved.any()):
        return parts
    hung_on, pivots, gaps = parts.hung_on.copy(), organs.pivots.copy(), organs.gaps.copy()
    own, necks = leaders[moved], necks[moved]
    hung_on[own], pivots[own], gaps[own] = necks, skeleton.points[necks], 0
    return replace(parts, organs=replace(organs, pivots=pivots, gaps=gaps), hung_on=hung_on)


def skin_off_stalks(
    anatomy: Anatomy, parts: Parts, owners: Ints, centres: Floats, radii: Floats
) -> Ints:
    """For each vertex a bloom or -1: patches of it may have been taken for the end of its stalk."""
    skeleton, found = parts.stems.skeleton, filled(len(owners), -1)
    near, gaps = nearest(centres, skeleton.points)
    ends = np.flatnonzero((gaps < radii[near] / 2)[parts.rows] & (owners < 0))
    places, rows = anatomy.frame.inward(gather(anatomy.positions, ends)), parts.rows[ends]
    far = length(places - gather(skeleton.points, rows)) > 2 * _STALK * radii[near[rows]]
    found[ends[far]] = near[rows[far]]
    return found


def find_stamens(parts: Parts, hung_on: Ints, seats: Ints, centres: Floats, radii: Floats) -> Ints:
    """For each row of the stems, the bloom from whose seat it grows without leaving it; or -1."""
    skeleton = parts.stems.skeleton
    near, gaps = nearest(centres, skeleton.points)
    needed = among(np.append(hung_on, seats), len(near) + 1)[:-1] | (skeleton.parents < 0)
    outside = subtree_maxima(skeleton.parents, needed | (gaps > radii[near]))
    # A loop stays whole.
    loops = parts.stems.closings.reshape(2, -1)
    while (cut := outside[loops[0]] != outside[loops[1]]).any():
        outside |= subtree_maxima(skeleton.parents, among(loops[:, cut].ravel(), len(near)))
    forks = marked_ancestors(skeleton.parents, outside)
    blooms = near[forks]
    own = seats[blooms].clip(min=0)
    shared = common_ancestors(skeleton.parents, forks, own)
    ways = skeleton.arcs[forks] + skeleton.arcs[own] - 2 * skeleton.arcs[shared]
    within = ~outside & (shared >= 0) & (seats[blooms] >= 0) & (ways < _STAMEN * radii[blooms])
    return np.where(within, blooms, -1)
