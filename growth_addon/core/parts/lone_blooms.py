"""Tell a flower head that has been modelled or scanned without its plant.

With no green beside it, its colour alone says nothing: a coral or a tree in autumn has that too.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    dot,
    group_outer,
    length,
    principal,
    ramp,
    unit,
    whole,
)
from ..geometry.samples import evenly_sampled
from . import labelling
from .pieces import Pieces

_CELLS = 4  # across its radius, within each of which a sheet faces one way


def is_lone_bloom(pieces: Pieces) -> bool:
    shapes, swatches = pieces.shapes, pieces.swatches
    shares = shapes.areas / (shapes.areas.sum() + TINY)
    green, showy = (each @ shares for each in pieces.colours)
    if not (swatches and showy > green):
        return False
    points, normals, _ = evenly_sampled(pieces.surface, None)
    offsets = points - points.mean(axis=0)
    radius = np.percentile(length(offsets[:, :2]), 95) + TINY
    low, quarter, high = np.percentile(offsets[:, 2], (2, 25, 95))
    narrow, wide = np.linalg.eigvalsh(np.cov(offsets[:, :2].T)).clip(min=TINY) ** 0.5
    # Seen from the foot of a bloom, its petals are edge on.
    feet = np.linspace(low - 0.15 * radius, quarter, 5)
    facing = min(np.abs(dot(normals, unit(offsets - (0, 0, foot)))).mean() for foot in feet)
    cells = np.unique(whole(points / radius * _CELLS), axis=0, return_inverse=True)[1].ravel()
    flatness = principal(group_outer(cells, normals, normals, int(cells.max()) + 1))[0].sum()
    hued = swatches.colours.min(axis=1) < 0.8 * swatches.colours.max(axis=1)
    measured = {
        "any": (1, 0, 1),
        "showy": (showy, 0.3, 0.6),
        "green": (green, 0.05, 0.2),
        "white": (np.average(hued, weights=swatches.areas + TINY), 0.4, 0.1),
        "tall": ((high - low) / radius, 1.4, 2),
        "lopsided": (narrow / wide, 0.8, 0.6),
        "rounded": (facing, 0.52, 0.64),
        "tubes": (flatness / len(points), 0.64, 0.56),
        "solids": (shapes.solid @ shares, 0.2, 0.6),
        "small parts": (shapes.sizes @ shares, 0.3, 0.2),
    }
    features = {name: ramp(np.array(value), *span) for name, (value, *span) in measured.items()}
    return bool(labelling.total(labelling.LONE_BLOOM_WEIGHTS, features) > 0)
