"""A leafy plant begins as a seedling: one even shoot with a few leaves, and not a small adult."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats
from ..geometry.graph import path_maxima
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .holds import Hold, Holds
from .rows import Stems

_RADIUS = 0.02  # of the seedling's height
_FOLIAGE = 0.1  # of the stems' area: with less it may be a cactus or a coral, which starts stout
_FIRST_LEAVES = 4  # these come out one after another, whatever their turn would have been
_CROWDED = 0.26  # of the time, by when it may have any number of leaves
_QUICKEST = 0.4  # of a leaf's usual span, which the first one takes
_SEED_LEAF = 0.04  # of the finished plant's height: the least size of those first leaves
_MOST_SWOLLEN = 3
_MANY_LEAVES = 200


def slimness(stems: Stems, holds: Holds, organs: Organs | None) -> Floats:
    """For each row of a free stem, its girth in a seedling that is as tall as the plant; else 0."""
    wood = stems.kinds == Kind.STEM
    foliage = stems.areas[~wood & ~stems.on_blades].sum()
    if organs:
        caps = organs.radial & organs.on_lone_stem & (organs.kinds == Kind.CROWN)
        foliage += organs.areas[np.isin(organs.kinds, (Kind.LEAF, Kind.CROWN)) & ~caps].sum()
    leafy = foliage > _FOLIAGE * stems.areas[wood].sum()
    free = wood & (holds.kinds < Hold.SUPPORT)
    return leafy * free * _RADIUS * stems.skeleton.arcs.max() / (stems.radii + TINY)


def with_seed_leaves(
    organs: Organs, columns: dict[str, Floats], height: float
) -> dict[str, Floats]:
    """The organs' schedule, such that leaves are few at first and those few are soon large."""
    own, swellings = np.flatnonzero(organs.kinds == Kind.LEAF), np.zeros(len(organs.kinds))
    onsets, spans = columns["onset"].copy(), columns["span"].copy()
    # A scrap or a bract would not show, and what hangs on another organ would seem to float.
    areas = organs.areas[own]
    usual = areas @ areas / (areas.sum() + TINY)
    loose = (organs.carriers >= 0) | (organs.gaps > organs.sizes / 4)
    unfit = (areas < usual / 4) + 2.0 * loose[own]
    places = np.argsort(np.argsort(onsets[own] + unfit))
    earliest, first = _CROWDED * (1 - (places + 1.1) ** -0.35), places < _FIRST_LEAVES
    onsets[own] = np.where(first, earliest / 2, (onsets[own] ** 6 + earliest**6) ** (1 / 6))
    spans[own] *= np.interp(places, (0, 4 * _FIRST_LEAVES), (_QUICKEST, 1))
    # Later they shrink to their modelled size, which only a dense crown hides.
    seeds = own[first & (len(own) > _MANY_LEAVES)]
    swellings[seeds] = (_SEED_LEAF * height / (organs.sizes[seeds] + TINY) - 1).clip(
        0, _MOST_SWOLLEN
    )
    return columns | {
        "onset": path_maxima(organs.carriers, onsets),
        "span": spans,
        "swelling": swellings,
    }
