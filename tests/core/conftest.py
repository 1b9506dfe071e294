from types import SimpleNamespace

import numpy as np
import pytest

from growth_addon.core import anatomy
from growth_addon.core.bind import binding
from growth_addon.core.geometry.arrays import vectors
from growth_addon.core.geometry.surface import Surface
from growth_addon.core.skeletonize import splines


def _grow(shape, axes=None, angle=45, **hints):
    sides = np.stack([shape.faces, np.roll(shape.faces, 1, axis=1)]).reshape(2, -1)
    starts = np.arange(len(shape.faces) + 1) * shape.faces.shape[1]
    edges = np.unique(np.sort(sides, axis=0), axis=1)
    found = anatomy.analyse(
        Surface(vectors(shape.points), edges, shape.faces.ravel(), starts), anatomy.Hints(**hints)
    )
    lines = splines.to_splines(found.skeleton(0))
    if axes:
        counts = np.array([len(axis) for axis in axes])
        lines = splines.Splines(found.frame.inward(np.concatenate(axes)), counts, np.empty((0, 3)))
    skeleton = splines.from_splines(lines)
    bound = binding.bind(found, skeleton, np.radians(angle))
    return SimpleNamespace(
        skeleton=skeleton,
        roots=found.frame.outward(skeleton.points[skeleton.parents < 0]),
        bound=bound,
        references=found.positions + bound.displacements,
        gradients=bound.gradients,
    )


@pytest.fixture
def grow():
    """Skeleton and binding of a shape, along its own skeleton or the given axes."""
    return _grow
