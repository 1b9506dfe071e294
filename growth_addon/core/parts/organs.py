"""The parts that swell as a whole, as their motion needs to know them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask, running_total, through
from ..geometry.graph import marked_ancestors
from .blooms import Heads, place_blooms
from .kinds import Kind
from .seating import Seats
from .shapes import Shapes

_ORNAMENT = 0.3  # of its carrier's size


@dataclass(frozen=True)
class Organs:
    """Each is (organs,) or (organs, 3). `Seats` explains those that come from there."""

    kinds: Ints
    pivots: Floats
    gaps: Floats
    carriers: Ints
    cells: Ints
    shoots: Floats
    on_lone_stem: Mask
    centres: Floats
    normals: Floats  # of a sheet; zero for a lump
    sizes: Floats
    areas: Floats
    blooms: Ints  # the bloom that a petal is of; else -1
    bases: Floats  # of its bloom: where the stalk ends
    axes: Floats  # of its bloom, or of a cap; else zero
    hearts: Floats  # the radius of the ring on which its bloom's petals stand
    radial: Mask  # whether it lies all round its axis
    bendable: Mask  # an instance is not
    thickets: Mask  # many leaves and twigs that have run together

    def only(self, kept: Mask) -> tuple[Organs, Ints]:
        """Also each organ's new index, or that of the nearest kept one that carries it, or -1."""
        index = np.where(kept, running_total(kept) - 1, -1)[marked_ancestors(self.carriers, kept)]
        left = {name: values[kept] for name, values in vars(self).items()}
        return Organs(**left | {"carriers": through(self.carriers[kept], index)}), index


def describe(
    shapes: Shapes, kinds: Ints, seats: Seats, heads: Heads, bendable: Mask, thickets: Mask
) -> Organs:
    blooms, bases, axes = place_blooms(shapes, seats, heads, kinds == Kind.PETAL)
    return Organs(
        kinds,
        seats.pivots,
        seats.gaps,
        seats.carriers,
        seats.cells,
        seats.shoots,
        seats.on_lone_stem,
        shapes.centres,
        shapes.normals * shapes.sheets[:, None],
        shapes.sizes,
        shapes.areas,
        blooms,
        bases,
        np.where((blooms >= 0)[:, None], axes, seats.shoots * seats.radial[:, None]),
        np.zeros(len(kinds), np.float32),
        seats.radial,
        bendable,
        thickets,
    )


def without_ornaments(organs: Organs, marked: Mask) -> tuple[Organs, Ints]:
    """What is small and lies on a cap, a corolla or a leaf, like a spot or a vein, is part of it
    and so closes with it. Also gives each organ's new index.

    What is `marked` as of another kind than the organ under it stays a part of its own.
    """
    closes = (organs.kinds != Kind.CROWN) | (organs.radial & organs.on_lone_stem & ~organs.thickets)
    bases = marked_ancestors(organs.carriers, organs.carriers < 0)
    kept = ~(closes[bases] & (organs.sizes < _ORNAMENT * organs.sizes[bases]))
    kept |= ~organs.bendable | ~organs.bendable[bases]
    return organs.only(kept | (marked & (organs.kinds != organs.kinds[bases])))
