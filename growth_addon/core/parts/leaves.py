"""Tell leaves from wood. A leaf is a small piece, flat or round, that can unfold by scaling."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    dot,
    gather,
    group_max,
    group_sum,
    length,
    stacked,
    thinned,
    unit,
)
from ..geometry.proxy import Proxy
from ..geometry.surface import Surface

_LARGEST = 0.3  # of the plant's size
_CRUMB = 0.01  # of the plant's size: a smaller solid is a broken-off bit of twig
_MOST_BEND = 0.1  # of the plant's size
_FLAT = 0.75  # share of the area that faces along one line: 1 for a card, 0.5 for a tube
_BLADE = 0.62  # the same share, within each slice of a curved or folded blade
_SLICES = 4
_FACES_PER_PIECE = 1000  # a larger piece is judged by a sample


def find_leaves(surface: Surface, proxy: Proxy) -> Mask:
    """Which vertices belong to leaves."""
    count = proxy.piece_count
    if count == 1:
        return np.zeros(len(surface.points), bool)
    pieces = proxy.pieces.take(proxy.cell_of_vertex)
    piece_of_face = pieces[surface.corners[surface.starts[:-1]]]
    faces = np.bincount(piece_of_face, minlength=count).clip(min=1)
    chances = (_FACES_PER_PIECE / faces).clip(max=1)
    triangles = surface.fans(thinned(piece_of_face, chances))
    owners, normals = pieces[triangles[0]], surface.area_normals(triangles)
    points = stacked(proxy.points, *(gather(surface.points, corner) for corner in triangles))
    piece_of_point = np.concatenate([proxy.pieces, owners, owners, owners])
    low, high = (sign * group_max(piece_of_point, sign * points, count) for sign in (-1, 1))
    sizes, areas = length(high - low), group_sum(owners, length(normals), count) + TINY

    shares, axes = np.linalg.eigh(_facing(owners, normals, count) / areas[:, None, None])
    # Judged in slices, since a bent tube as a whole faces one way more than others too.
    slices = owners * _SLICES + _slice_of_triangle(surface, triangles, low[owners], high[owners])
    sliced = np.linalg.eigvalsh(_facing(slices, normals, count * _SLICES))[:, 2]
    triangle_counts = np.bincount(owners, minlength=count)
    flatness = np.where(
        triangle_counts > 4 * _SLICES, sliced.reshape(count, -1).sum(axis=1) / areas, shares[:, 2]
    )
    flat, blades, crumbs = shares[:, 2] > _FLAT, flatness > _BLADE, sizes < _CRUMB
    cards, plump = triangle_counts <= 4, areas / chances > 0.6 * sizes**2

    doubtful = (sizes < _LARGEST) & ~flat & (blades & crumbs | cards | plump)
    rims = _rim_lengths(
        surface, surface.fans(np.flatnonzero(doubtful[piece_of_face])), pieces, count
    )
    sheets = rims**2 > 14 * areas / chances
    # Scaling a long curved blade would sweep it through the air; it grows along itself instead.
    heights = dot(points, gather(axes[:, :, 2], piece_of_point))
    bends = group_max(piece_of_point, heights, count) + group_max(piece_of_point, -heights, count)
    leaves = (flat | blades & (sheets | ~crumbs) | cards & sheets) & (bends < _MOST_BEND)
    # Fruit, buds and balls of foliage swell as a whole too; a lump on the ground is a pot or rock.
    leaves |= plump & ~sheets & ~crumbs & (low[:, 2] > 0.15 * high[:, 2].max())
    leaves &= sizes < _LARGEST
    # With nothing larger to grow on, flat pieces are the plant itself: letters, blades of grass.
    if sizes[~leaves].max(initial=0) < sizes[leaves].max(initial=0):
        leaves[:] = False
    return leaves[pieces]


def _facing(groups: Ints, normals: Floats, count: int) -> Floats:
    """(count, 3, 3) outer products of normals, which are blind to winding and to doubled faces."""
    directions = unit(normals)
    return np.stack([group_sum(groups, directions * axis[:, None], count) for axis in normals.T], 1)


def _slice_of_triangle(surface: Surface, triangles: Ints, low: Floats, high: Floats) -> Ints:
    """Which part of the longest side of its own box each triangle is in."""
    each, axes = np.arange(len(low)), (high - low).argmax(axis=1)
    offsets = surface.points[triangles, axes].mean(axis=0) - low[each, axes]
    return (offsets / ((high - low)[each, axes] + TINY) * _SLICES).astype(int).clip(0, _SLICES - 1)


def _rim_lengths(surface: Surface, triangles: Ints, pieces: Ints, count: int) -> Floats:
    """The length of each piece's open edges, counting doubled faces once."""
    low, middle, high = np.sort(triangles, axis=0).astype(np.int64)
    vertices = len(surface.points)
    order = np.lexsort((high, low * vertices + middle))
    low, middle, high = low[order], middle[order], high[order]
    new = np.diff([low, middle, high], prepend=-1).any(axis=0)
    sides = np.array([low * vertices + middle, middle * vertices + high, low * vertices + high])
    sides, uses = np.unique(sides[:, new], return_counts=True)
    first, second = np.divmod(sides[uses == 1], vertices)
    spans = length(gather(surface.points, first) - gather(surface.points, second))
    return group_sum(pieces[first], spans, count)
