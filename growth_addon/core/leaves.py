"""Tell leaves from wood. A leaf is a small piece, flat or round, that can unfold by scaling."""

from __future__ import annotations

import numpy as np

from .arrays import TINY, Floats, Ints, Mask, group_max, group_size, group_sum, length, rows, unit
from .surface import Surface

_LARGEST = 0.3  # of the plant's size
_FLAT = 0.75  # share of the area that faces along one line: 1 for a card, 0.5 for a tube
_BLADE = 0.62  # the same share, within each slice of a curved or folded blade
_SLICES = 4
_CRUMB = 0.01  # of the plant's size: a smaller solid is a broken-off bit of twig
_MOST_BEND = 0.1  # of the plant's size


def find_leaves(surface: Surface, pieces: Ints) -> Mask:
    """Which vertices belong to leaves, given each vertex's connected piece."""
    count = int(pieces.max()) + 1
    if count == 1:
        return np.zeros(len(pieces), bool)
    sizes = group_size(pieces, surface.points, count)
    small = sizes < _LARGEST
    triangles = surface.triangles[:, small[pieces[surface.triangles[0]]]]
    owners, normals = pieces[triangles[0]], surface.area_normals(triangles)
    areas = group_sum(owners, length(normals), count) + TINY
    sheets, crumbs = (
        _rim_lengths(surface, triangles, pieces, count) ** 2 > 14 * areas,
        sizes < _CRUMB,
    )
    # Judged in slices, since a bent tube as a whole faces one way more than others too.
    slices = owners * _SLICES + _slice_of_triangle(surface, triangles, pieces, count)
    facing = np.linalg.eigvalsh(_facing(slices, normals, count * _SLICES))[:, 2]
    flatness = facing.reshape(count, -1).sum(axis=1) / areas
    few_faces = np.bincount(owners, minlength=count) <= 4 * _SLICES
    shares, axes = np.linalg.eigh(_facing(owners, normals, count) / areas[:, None, None])
    flatness = np.where(few_faces, shares[:, 2], flatness)
    leaves = small & ((shares[:, 2] > _FLAT) | (flatness > _BLADE) & (sheets | ~crumbs))
    leaves |= small & sheets & (np.bincount(owners, minlength=count) <= 4)

    # Scaling a long curved blade would sweep it through the air; it grows along itself instead.
    heights = (surface.points * rows(axes[:, :, 2], pieces)).sum(axis=1)
    leaves &= group_max(pieces, heights, count) + group_max(pieces, -heights, count) < _MOST_BEND
    # Fruit, buds and balls of foliage swell as a whole too; a lump on the ground is a pot or a
    # rock.
    floors = -group_max(pieces, -surface.points[:, 2], count)
    leaves |= (
        small
        & ~sheets
        & ~crumbs
        & (areas > 0.6 * sizes**2)
        & (floors > 0.15 * surface.points[:, 2].max())
    )
    # With nothing larger to grow on, flat pieces are the plant itself: letters, blades of grass.
    if sizes[~leaves].max(initial=0) < sizes[leaves].max(initial=0):
        leaves[:] = False
    return leaves[pieces]


def _facing(groups: Ints, normals: Floats, count: int) -> Floats:
    """(count, 3, 3) outer products of normals: blind to winding, and to faces doubled back to
    back."""
    directions = unit(normals)
    return np.stack([group_sum(groups, directions * axis[:, None], count) for axis in normals.T], 1)


def _slice_of_triangle(surface: Surface, triangles: Ints, pieces: Ints, count: int) -> Ints:
    """Which part of its piece's longest side each triangle is in."""
    low, high = -group_max(pieces, -surface.points, count), group_max(pieces, surface.points, count)
    owners = pieces[triangles[0]]
    axes = (high - low).argmax(axis=1)[owners]
    shares = (surface.points[triangles, axes].mean(axis=0) - low[owners, axes]) / (
        (high - low)[owners, axes] + TINY
    )
    return (shares * _SLICES).astype(int).clip(0, _SLICES - 1)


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
    spans = length(rows(surface.points, first) - rows(surface.points, second))
    return group_sum(pieces[first], spans, count)
