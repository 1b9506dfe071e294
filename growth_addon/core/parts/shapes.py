"""What each piece of a surface is like, judged from a sample of its triangles.

Nothing here depends on winding, so flipped, mixed and doubled faces give the same result.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    cross,
    distinct,
    dot,
    gather,
    group_max,
    group_mean,
    group_min,
    group_outer,
    group_sum,
    indices,
    length,
    pair_keys,
    principal,
    rejected,
    renumbered,
    thinned,
    unit,
    whole,
)
from ..geometry.graph import components
from ..geometry.nearest import nearest
from ..geometry.surface import Surface

_FACES_PER_PIECE = 1000  # a larger piece is judged by a sample
_SLICES = 4  # along its length, since a bent tube as a whole faces one way more than others too
_FLAT = 0.75  # share of the area that faces along one line: 1 for a card, 0.5 for a tube
_SHEET = 0.62  # the same share, within each slice of a curved or folded blade
_OPEN = 15  # its rim squared over its area: 16 for a square, and far less for a tube or a dome
_SIMPLE = 200  # faces: a piece with more is not judged by its rim, which may be torn
_PLUMP = 0.6  # area over size squared: about 1 for a ball, and far less for a tube
_LOW = 0.05  # of the plant's height: what reaches this low may stand on the ground
_CONVEX = 0.7
_CRUMB = 0.01  # of the plant's size: a smaller solid is a broken-off bit of twig
_FEW = 4  # triangles, which can make no solid worth the name
_SAME_CENTRE = 0.18  # of their width: cards whose centres are this near are crossed
_ALIKE = 0.7  # the least ratio of the sizes of crossed cards
_STRAP = 0.1  # mean width over length
_PLANE = 0.999  # flatness
_MOST_CARDS = 50_000  # among more, crossed ones are too small to tell


@dataclass(frozen=True)
class Shapes:
    """Each is (pieces,) or (pieces, 3), except as marked."""

    centres: Floats
    axes: Floats  # (3, pieces, 3): the unit directions of length, width and thickness
    extents: Floats  # along those
    normals: Floats  # the line along which most of the area faces
    low: Floats
    high: Floats
    areas: Floats
    faces: Ints  # how many it has, by which repeats of one shape are known
    flatness: Floats  # the share of the area that faces along the normal
    convexity: Floats  # how squarely it faces away from its centre: 1 for a ball
    sheets: Mask  # thin, however they are curved

    def take(self, pieces: Ints) -> Shapes:
        axes = self.axes[:, pieces]
        return Shapes(**{n: axes if n == "axes" else v[pieces] for n, v in vars(self).items()})

    @property
    def sizes(self) -> Floats:
        return length(self.extents)

    @property
    def height(self) -> float:
        """Of them all."""
        return float(self.high[:, 2].max() - self.low[:, 2].min())

    @property
    def grounded(self) -> Mask:
        return self.low[:, 2] <= self.low[:, 2].min() + _LOW * self.height

    @property
    def flat(self) -> Mask:
        return self.flatness > _FLAT

    @property
    def plump(self) -> Mask:
        return (self.areas > _PLUMP * self.sizes**2) & (self.sizes > _CRUMB)

    @property
    def solid(self) -> Mask:
        """Like a ball, an egg or a box, and not a shell or a tangle."""
        return ~self.sheets & (self.convexity > _CONVEX)

    def among_repeats(self, values: Floats, weights: Floats, fewest_faces: int) -> Floats:
        """For each piece, the mean over those with as many faces, if that is more than so many."""
        keys = np.where(self.faces > fewest_faces, self.faces, -indices(len(values)))
        repeats, repeat = np.unique(keys, return_inverse=True)
        return group_mean(repeat, values, len(repeats), weights)[repeat]

    @property
    def elongations(self) -> Floats:
        return self.extents[:, 0] / (self.extents[:, 1] + TINY)


def measure(surface: Surface, piece_of_vertex: Ints, count: int) -> Shapes:
    """A face belongs to the piece of its first vertex."""
    piece_of_face = piece_of_vertex.take(surface.corners.take(surface.starts[:-1]))
    faces = np.bincount(piece_of_face, minlength=count)
    chances = (_FACES_PER_PIECE / faces.clip(min=1)).clip(max=1)
    triangles = surface.fans(thinned(piece_of_face, chances))
    owners, normals = piece_of_vertex.take(triangles[0]), surface.area_normals(triangles)
    weights, corners = length(normals) + TINY, [gather(surface.points, c) for c in triangles]
    middles = (corners[0] + corners[1] + corners[2]) / 3
    centres, sampled = (
        group_mean(owners, middles, count, weights),
        group_sum(owners, weights, count),
    )
    # A triangle's second moment is that of the middles of its sides.
    offsets = [(3 * middles - corner) / 2 - gather(centres, owners) for corner in corners]
    moments = np.sum([group_outer(owners, o * weights[:, None], o, count) for o in offsets], axis=0)
    axes = _principal_axes(moments)

    some = thinned(piece_of_vertex, chances * _SLICES)
    points, pieces = gather(surface.points, some), piece_of_vertex.take(some)
    along = np.array([dot(points, gather(axis, pieces)) for axis in axes]).T
    starts = np.nan_to_num(group_min(pieces, along, count), posinf=0)
    extents = (group_max(pieces, along, count) - starts).clip(min=0)
    facing, lines = principal(group_outer(owners, unit(normals), normals, count))
    flatness = facing / (sampled + TINY)

    curved = np.flatnonzero((flatness <= _FLAT)[owners])
    ranks, curved_count = renumbered(owners[curved])
    shares = (dot(middles, gather(axes[0], owners)) - starts[owners, 0]) / (
        extents[owners, 0] + TINY
    )
    slices = ranks * _SLICES + whole(shares[curved] * _SLICES).clip(0, _SLICES - 1)
    bent = gather(normals, curved)
    sliced = principal(group_outer(slices, unit(bent), bent, curved_count * _SLICES))[0]
    sheets, chosen = flatness > _FLAT, distinct(owners[curved])
    several = np.bincount(owners, minlength=count)[chosen]
    sheets[chosen] = (several <= _FEW) | np.where(
        several > _FEW * _SLICES,
        sliced.reshape(-1, _SLICES).sum(axis=1) / sampled[chosen] > _SHEET,
        flatness[chosen] > _SHEET,
    ) & (length(extents[chosen]) > _CRUMB)
    some = np.flatnonzero((~sheets & (faces <= _SIMPLE))[owners])
    rims = _rim_lengths(surface.points, triangles[:, some], piece_of_vertex, count)
    sheets |= rims**2 > _OPEN * sampled
    outward = np.abs(dot(unit(normals), unit(middles - gather(centres, owners))))
    convexity = group_mean(owners, outward, count, weights)
    low, high = group_min(pieces, points, count), group_max(pieces, points, count)
    return Shapes(
        centres,
        axes,
        extents,
        lines,
        low,
        high,
        sampled / chances,
        faces,
        flatness,
        convexity,
        sheets,
    )


def _rim_lengths(points: Floats, triangles: Ints, piece_of_vertex: Ints, count: int) -> Floats:
    """For each piece, the length of the sides that only one of its triangles has."""
    ends = np.sort([triangles.ravel(), np.roll(triangles, 1, axis=0).ravel()], axis=0)
    keys, uses = np.unique(pair_keys(ends[0], ends[1], len(points)), return_counts=True)
    first, second = np.divmod(keys[uses == 1], len(points))
    return group_sum(
        piece_of_vertex[first], length(gather(points, first) - gather(points, second)), count
    )


def _principal_axes(moments: Floats) -> Floats:
    spread, first = principal(moments)
    rest = moments - spread[:, None, None] * first[:, :, None] * first[:, None, :]
    second = unit(rejected(principal(rest)[1], first))
    return np.array([first, second, cross(first, second)], np.float32)


def _are_arched_straps(shapes: Shapes) -> Mask:
    """Blades of grass, whose arch would pass for a card's width."""
    return (shapes.areas < _STRAP * shapes.extents[:, 0] ** 2) & (shapes.flatness < _PLANE)


def crossed_cards(shapes: Shapes, allowed: Mask) -> tuple[Ints, int]:
    """A label for each piece that cards standing through one another share, and how many."""
    count = len(allowed)
    cards = np.flatnonzero(allowed & shapes.flat & ~_are_arched_straps(shapes))
    if not 1 < len(cards) <= _MOST_CARDS:
        return indices(count), count
    centres, sizes, own = gather(shapes.centres, cards), shapes.sizes[cards], indices(len(cards))
    # A third card of a star is found by the second, or finds the first itself.
    others, gaps = nearest(centres, centres, own, own)
    smaller, larger = np.minimum(sizes, sizes[others]), np.maximum(sizes, sizes[others])
    crossed = (gaps < _SAME_CENTRE * shapes.extents[cards, 1]) & (smaller > _ALIKE * larger)
    return components(count, cards[crossed], cards[others[crossed]])
