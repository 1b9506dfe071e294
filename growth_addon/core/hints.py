"""What the artist and the scene say about a mesh."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .geometry.arrays import Floats, Ints, Mask
from .geometry.paint import Paint

Distance = Callable[[Floats], Floats]  # from (n, 3) places to the nearest of something


@dataclass(frozen=True)
class Surroundings:
    """What stays put near a plant: its own supports, and the scene's other meshes."""

    corners: Floats  # (3, triangles, 3)
    distance: Distance


def _nowhere() -> Floats:
    return np.empty((0, 3))


@dataclass(frozen=True)
class Hints:
    """Places are (n, 3) in the mesh's own coordinates."""

    detail: float = 1.0
    find_leaves: bool = True  # if not, all that is not marked is a stem
    find_supports: bool = True
    find_plants: bool = True  # if not, it is all one plant
    kinds: Ints | None = None  # (vertices,) as marked, or -1
    instances: Ints | None = None  # (vertices,) the instance that each is of, or -1
    paint: Paint | None = None
    roots: Floats = field(default_factory=_nowhere)  # the only ones, if there are any
    marked_roots: Floats = field(default_factory=_nowhere)  # beside those that are found
    starts: Floats = field(default_factory=_nowhere)  # where the curves that it is made of begin
    links: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))  # each a child and a parent
    # Each a place on a bloom, and one ahead of that in the way that the bloom faces.
    facings: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))
    origins: Floats = field(default_factory=lambda: np.zeros((1, 3)))
    # Given which vertices stay put.
    surroundings: Callable[[Mask], Surroundings | None] = lambda _: None
