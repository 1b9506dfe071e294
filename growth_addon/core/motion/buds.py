"""Close a bloom into a bud by bending the space about it.

Seen from the ring on which its petals stand, each point keeps its distance, and its angle from the
axis shrinks until the outermost lie on an egg. Those angles keep their order, so nothing comes to
cross. A lattice of rows carries this to bakes, rigs and shaders: rows stand on meridians about the
axis, and each is turned further than the one before it.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    cross,
    dot,
    filled,
    gather,
    group_max,
    group_mean,
    group_quantile,
    indices,
    ragged,
    renumbered,
    running_total,
    unit,
    whole,
)
from ..parts.organs import Organs
from .rows import Flaps, OrganVertices

_EGG = np.radians(56)  # from the axis, at its bottom
_TIP = np.radians(10)  # the room that is left for all the petals at its top
_LOWEST = np.radians(160)  # what lies further from the axis is the stalk, and stays
_OUTLYING = 1.15  # times the length of nearly all of a bloom: the longest that its bud is
_FLAT = 0.75  # of the radius of a heart: beyond this it curls up with the petals
_MERIDIANS = 4, 32
_STEP = np.radians(18)  # the most between two rows of a meridian
_MOST_ROWS = 4000  # beyond the fewest meridians
_MOST_BLOOMS = 3000  # among more, each is too small for its opening to show
INNER_DELAY = 0.2  # of a bloom's span: how much later than the outermost petals its heart opens
_ASKEW = np.array([0.8, 0.53, 0.28], np.float32)  # a direction that no axis is likely to have


class _Places:
    """Vertices of blooms, by their meridian and their place within its plane."""

    def __init__(self, organs: Organs, vertices: OrganVertices) -> None:
        self.vertices = np.flatnonzero(organs.blooms[vertices.owners] >= 0)
        self.owners = vertices.owners[self.vertices]
        self.blooms, self.count = renumbered(organs.blooms[self.owners])
        self.leaders = filled(self.count, 0)
        self.leaders[self.blooms] = self.owners
        self.axes, self.hearts = organs.axes[self.leaders], _FLAT * organs.hearts[self.leaders]
        self.east = unit(cross(self.axes, _ASKEW[None]))
        self.north = cross(self.axes, self.east)
        offsets = vertices.points[self.vertices] - gather(organs.bases, self.owners)
        x, y, z = (dot(offsets, gather(v, self.blooms)) for v in (self.east, self.north, self.axes))
        self.headings, self.aside = np.arctan2(y, x) % (2 * np.pi), np.hypot(x, y)
        # From the ring. The angle of this number is that from the axis.
        self.rays = z + 1j * (self.aside - self.hearts[self.blooms])

    def outward(self, blooms: Ints, headings: Floats) -> Floats:
        return (
            self.east[blooms] * np.cos(headings)[:, None]
            + self.north[blooms] * np.sin(headings)[:, None]
        )

    def turns(self) -> Floats:
        """How far each turns toward the axis as its bloom closes."""
        blooms, count, reaches, angles = (
            self.blooms,
            self.count,
            abs(self.rays),
            np.angle(self.rays),
        )
        outer = angles > 0
        # One long stamen must not keep the petals from meeting.
        usual = group_quantile(blooms[outer], reaches[outer], 0.97, count)
        longest = group_max(blooms[outer], reaches[outer], count).clip(min=0)
        lengths = np.minimum(longest, _OUTLYING * usual)[blooms] + TINY
        far = outer & (reaches > lengths / 4)
        # Petals lean in over a heart, until they meet above it.
        inmost = -np.arcsin((0.9 * self.hearts[blooms] / lengths).clip(max=0.8))
        egg = inmost + _TIP + (_EGG - _TIP) * (1 - reaches / lengths).clip(min=0) ** 0.8
        last = group_max(blooms[far], angles[far], count).clip(_TIP, _LOWEST)[blooms]
        most = np.minimum(group_quantile(blooms[far], angles[far], 0.9, count)[blooms], 0.95 * last)
        # The few that droop beyond most are pressed together, so that the bud is full.
        closed, knots = inmost, ((inmost, inmost), (most, inmost + 0.72 * (egg - inmost)))
        knots += ((last, egg), (np.pi, np.pi))
        for (start, low), (end, high) in pairwise(knots):
            closed = closed + (high - low) * ((angles - start) / (end - start + TINY)).clip(0, 1)
        return (angles - closed).clip(min=0)


def hinge_instances(organs: Organs, vertices: OrganVertices) -> Floats:
    """(organs, 3): a petal that cannot bend turns as a whole, as its vertices would on average."""
    if (organs.bendable | (organs.blooms < 0)).all():
        return np.zeros_like(organs.pivots)
    places = _Places(organs, vertices)
    hinges = cross(places.outward(places.blooms, places.headings), places.axes[places.blooms])
    turns = group_mean(places.owners, hinges * places.turns()[:, None], len(organs.kinds))
    return turns * ~organs.bendable[:, None]


def find_lattices(organs: Organs, vertices: OrganVertices) -> Flaps:
    places = _Places(organs, vertices)
    bending = organs.bendable[places.owners]
    if not bending.any() or places.count > _MOST_BLOOMS:
        return Flaps.none(len(vertices.owners))
    blooms, turns = places.blooms, places.turns() * bending
    widest = group_max(blooms, turns, places.count).clip(min=1e-3)
    levels = whole(np.ceil(1.1 * widest / _STEP))
    steps = 1.1 * widest / levels
    # A bloom of few faces needs few meridians, and so does one of a crowd.
    sides = np.minimum(1.5 * np.sqrt(np.bincount(blooms)), _MOST_ROWS / levels.sum())
    sides = whole(sides.clip(*_MERIDIANS))
    firsts = running_total(sides * levels) - sides * levels

    between = places.headings / (2 * np.pi) * sides[blooms]
    meridians, weights = whole(between) % sides[blooms], between % 1
    # A blend of two meridians falls short of the turn, by this much.
    bulges = weights * (1 - weights) * (2 * np.pi / sides[blooms]) ** 2 * (1 - np.cos(turns))
    closed = np.angle(places.rays) - turns
    turns = turns + bulges * np.cos(closed) * places.aside / (
        abs(places.rays) + places.aside / 4 + TINY
    )
    heights = (turns / steps[blooms]).clip(0, levels[blooms] - 1e-3)
    rows, partners = (
        firsts[blooms] + each % sides[blooms] * levels[blooms] + whole(heights)
        for each in (meridians, meridians + 1)
    )

    bloom, place = ragged(sides * levels)
    meridian, level = np.divmod(place, levels[bloom])
    outward = places.outward(bloom, 2 * np.pi * meridian / sides[bloom])
    leaders = places.leaders.copy()
    leaders[blooms[bending]] = places.owners[bending]
    flaps = Flaps.none(len(vertices.owners))
    own = places.vertices[bending]
    flaps.of_vertex[own], flaps.along[own] = rows[bending], heights[bending] % 1
    flaps.partners[own], flaps.leans[own] = partners[bending], weights[bending]
    return Flaps(
        leaders[bloom],
        np.where(level > 0, indices(len(level)) - 1, -1),
        organs.bases[leaders[bloom]] + outward * places.hearts[bloom, None],
        cross(outward, places.axes[bloom]) * ((level + 1) * steps[bloom])[:, None],
        np.zeros(len(level)),
        INNER_DELAY * (0.5 - (level + 1) / levels[bloom]),
        flaps.of_vertex,
        flaps.along,
        flaps.partners,
        flaps.leans,
    )
