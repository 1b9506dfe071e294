"""Tell leaves from wood. A leaf is a small piece, flat or round, that can unfold by scaling."""

from __future__ import annotations

import numpy as np

from .arrays import TINY, Floats, Ints, Mask, group_max, group_size, group_sum, length, rows, unit
from .surface import Surface

_LARGEST = 0.3  # of the plant's size
_FLAT = 0.75  # share of the area that faces along one line: 1 for a card, 0.5 for a tube
_BLADE = 1.5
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
    # The outer product is blind to winding, and to faces doubled back to back.
    facing = np.stack([group_sum(owners, unit(normals) * n[:, None], count) for n in normals.T], 1)
    shares, axes = np.linalg.eigh(facing / areas[:, None, None])
    sheets = _rim_lengths(surface, triangles, pieces, count) ** 2 > 14 * areas
    crumbs = sizes < _CRUMB
    # A tube faces two ways equally; a blade, even a curved or solid one, favours one.
    leaves = small & ((shares[:, 2] > _FLAT) | (shares[:, 2] > _BLADE * shares[:, 1]) & (sheets | ~crumbs))
    leaves |= small & sheets & (np.bincount(owners, minlength=count) <= 4)

    # Scaling a long curved blade would sweep it through the air; it grows along itself instead.
    heights = (surface.points * rows(axes[:, :, 2], pieces)).sum(axis=1)
    leaves &= group_max(pieces, heights, count) + group_max(pieces, -heights, count) < _MOST_BEND
    # Fruit, buds and balls of foliage swell as a whole too; a lump on the ground is a pot or a rock.
    floors = -group_max(pieces, -surface.points[:, 2], count)
    leaves |= small & ~sheets & ~crumbs & (areas > 0.6 * sizes**2) & (floors > 0.15 * surface.points[:, 2].max())
    # With nothing larger to grow on, flat pieces are the plant itself: letters, blades of grass.
    if sizes[~leaves].max(initial=0) < sizes[leaves].max(initial=0):
        leaves[:] = False
    return leaves[pieces]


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
