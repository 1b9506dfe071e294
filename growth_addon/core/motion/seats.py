"""Keep each organ on its twig in the wind.

An organ's row follows the stem row at the end of the segment that it hangs on. The bark under the
organ moves by another amount: it is part of the way along that segment, and on a coarse mesh it is
in the middle of a long face, which stays straight while the skeleton inside it bends. The organ's
own bendiness makes up the difference, so the nodes and the shaders need no further step.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, gather, group_max, group_min, indices, length, mix
from ..geometry.graph import path_sums
from ..skeletonize.skeleton import Skeleton

# Of the plant's size. Dividing by a shorter distance would magnify rounding, and any deformation.
_SHORTEST_STALK = 5e-4

Places = tuple[Ints, Floats]  # (n,) segments of the skeleton, and shares of those


def seat_bendiness(
    skeleton: Skeleton, bendiness: Floats, anchors: Places, pivots: Floats, hung_on: Ints
) -> Floats:
    """(organs, 3): the bendiness with which each organ sways as the bark at its pivot does.

    `bendiness` is that of the stem rows, and `anchors` are those of the wood's vertices. `hung_on`
    is the stem row that carries each organ itself, or -1.
    """
    found, seated = np.zeros((len(hung_on), 3)), np.flatnonzero(hung_on >= 0)
    if not len(seated) or not len(anchors[0]):
        return found
    rows, pivots = hung_on[seated], gather(pivots, seated)
    sways = np.array([path_sums(skeleton.parents, skeleton.lengths * a) for a in bendiness.T]).T

    def sway_at(places: Places) -> Floats:
        return mix(sways[skeleton.tails[places[0]]], sways[places[0]], places[1])

    segments = skeleton.slide(rows, pivots)
    seats = segments, skeleton.project(segments, pivots)[0]
    before, after = _anchors_around(skeleton, anchors, seats)
    start, seat, end = (skeleton.arc_at(*places) for places in (before, seats, after))
    bark = mix(sway_at(before), sway_at(after), ((seat - start) / (end - start + TINY)).clip(0, 1))
    stalks = length(pivots - gather(skeleton.points, rows)).clip(min=_SHORTEST_STALK)
    found[seated] = (bark - sways[rows]) / stalks[:, None]
    return found


def _anchors_around(skeleton: Skeleton, anchors: Places, seats: Places) -> tuple[Places, Places]:
    """The last anchor before each seat and the first after it; or, where the seat's branch has
    none on that side, the seat itself."""
    count = len(skeleton.parents)
    # Sway is linear along a segment, so the outermost two anchors on it stand for all.
    shares = np.column_stack([group_min(*anchors, count), group_max(*anchors, count)]).ravel()
    used = np.isfinite(shares)
    rows, shares = indices(count).repeat(2)[used], shares[used]
    later = np.searchsorted(rows + shares.astype(np.float64), seats[0] + seats[1])

    def on_own_branch(wanted: Ints) -> Places:
        held = wanted.clip(0, len(rows) - 1)
        own = (held == wanted) & (skeleton.branches[rows[held]] == skeleton.branches[seats[0]])
        return np.where(own, rows[held], seats[0]), np.where(own, shares[held], seats[1])

    return on_own_branch(later - 1), on_own_branch(later)
