"""Tell lettering and built things from plants."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats, length, thinned
from ..geometry.surface import Surface
from .shapes import Shapes

_PLANAR = 0.25  # the thickness of lettering, as a share of its height
_SQUARE = 0.75  # share of a built thing's area that faces along three lines at right angles
_FRONTS = 0.2  # of the area
_SAMPLE = 4000  # faces


def is_lettering(surface: Surface, shapes: Shapes) -> bool:
    """Several flat pieces side by side in one plane, which are drawn and do not unfold."""
    normal, spread = shapes.normals[shapes.areas.argmax()], shapes.centres - shapes.centres[0]
    in_plane = (
        np.ptp(spread @ normal) < 1e-3 and (np.abs(shapes.axes[2] @ normal) > 0.99).mean() > 0.5
    )
    thin = np.median(shapes.extents[:, 2] / (shapes.extents[:, 0] + TINY)) < _PLANAR
    flat = in_plane and thin and np.median(shapes.flatness) > 0.55 and shapes.faces.max() > 2
    return bool(flat and _has_fronts(_some_normals(surface), normal))


def _some_normals(surface: Surface) -> Floats:
    count = len(surface.starts) - 1
    faces = thinned(np.zeros(count, np.int64), np.array([_SAMPLE / count]))
    return surface.area_normals(surface.fans(faces))


def _has_fronts(normals: Floats, direction: Floats) -> bool:
    """Whether much of the area faces exactly one way, as that of a letter does and a leaf's not."""
    areas = length(normals)
    return bool(areas[np.abs(normals @ direction) > 0.9995 * areas].sum() > _FRONTS * areas.sum())


def is_made(surface: Surface, shapes: Shapes) -> bool:
    """Lettering, or solid pieces whose faces are mostly square to one another, as a building's."""
    if is_lettering(surface, shapes):
        return True
    if shapes.faces.max() <= 2:  # cards are square too
        return False
    normals = _some_normals(surface)
    areas, headings = (
        length(normals),
        (normals[:, 0] + 1j * normals[:, 1]) / (length(normals) + TINY),
    )
    # Four times the angle about the upright is the same for all the walls of a box.
    turn = np.exp(-1j * np.angle((headings**4) @ areas))
    square = (np.abs(headings) < 0.02) | ((headings**4 * turn).real > 0.99)
    extruded = _has_fronts(normals, shapes.axes[2, shapes.areas.argmax()]) and not shapes.flat.any()
    return bool(extruded or areas[square].sum() > _SQUARE * areas.sum())
