"""The one place that decides what each part of a plant is.

Every feature is a number from 0 to 1 that does not depend on scale. A label's score is the sum of
the features times their weights, and the best label that the artist's marks allow wins. The
weights are set by reasoning. `features` and `fused` say how each feature is measured.
"""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask
from .kinds import UNMARKED, Kind

Features = dict[str, Floats]


class Label(IntEnum):
    """A kind, with the way in which it grows."""

    STEM = 0  # along its axis
    BLADE = 1  # a leaf that grows along its midrib
    SPUR = 2  # a thorn, a vein or another bit of stem that swells as a whole, as all below do
    LEAF = 3
    PETAL = 4
    FRUIT = 5
    CROWN = 6


STEM, BLADE, SPUR, LEAF, PETAL, FRUIT, CROWN = Label
KINDS = np.array(
    [Kind.STEM, Kind.LEAF, Kind.STEM, Kind.LEAF, Kind.PETAL, Kind.FRUIT, Kind.CROWN], np.int64
)
TRACED = np.isin(list(Label), (STEM, BLADE))

WEIGHTS: dict[str, dict[Label, float]] = {
    # Its own shape.
    "any": {LEAF: 1, SPUR: 0.5},
    "sheet": {LEAF: 1},
    "lump": {CROWN: 2, FRUIT: 1.5},
    "tube": {STEM: 6, SPUR: 1.5},
    "twig": {STEM: 4, SPUR: 2.5},
    "strap": {BLADE: 4.5},
    "tuft": {BLADE: 4},
    "most of the plant": {STEM: 3.5},
    "fused stalk": {STEM: 60},
    "thicket": {CROWN: 20},
    # What carries it, and what it carries.
    "limb": {STEM: 4},
    "trunk": {STEM: 4},
    "link": {STEM: 4},
    "flat stalk": {STEM: 10},
    "spine": {STEM: -8},
    "stamen": {STEM: -20, BLADE: -20, PETAL: 5},
    "rides on an organ": {STEM: -40, BLADE: -40},
    # How it sits there.
    "about its stem": {CROWN: 3},
    "crowning": {CROWN: 1},
    "among leaves": {FRUIT: 1},
    "hanging": {FRUIT: 1},
    "berry": {FRUIT: 4.5},
    "cup": {PETAL: 5},
    "head on a leafy stalk": {PETAL: 8},
    "in a ring": {PETAL: 4},
    "heart of a bloom": {PETAL: 7},
    # Its colour, against the rest of the plant's.
    "showy": {PETAL: 4},
    "showy ball": {FRUIT: 2, PETAL: -4},
    "green mass": {CROWN: 1},
    "green plate": {LEAF: 2},
    "green": {PETAL: -3, LEAF: 0.5},
}

# For each contour of a surface in which stems and organs may be fused. A stem scores above zero.
CONTOUR_WEIGHTS = {
    "any": 0.1,
    "tube": 1.0,
    "between tubes": 2.0,
    "flat": -1.0,
    "swollen": -1.5,
    "showy": -1.5,
    "green on bark": -0.7,
}
# For each patch of such a surface that is not stem. An organ scores above zero.
OUTGROWTH_WEIGHTS = {
    "any": -0.9,
    "wide": 2.0,
    "thin": 1.4,
    "green": 0.6,
    "showy": 2.0,
    "among loose leaves": -1.0,
    "stubby": -1.0,
    "unresolved": -1.0,
}
# For a whole plant. One that is a flower head and nothing else scores above zero.
LONE_BLOOM_WEIGHTS = {
    "any": -0.5,
    "showy": 1.0,
    "green": -1.0,
    "white": -1.0,
    "tall": -1.0,
    "lopsided": -1.0,
    "rounded": -1.0,
    "tubes": -1.0,
    "solids": -1.0,
    "small parts": -1.0,
}


def allowed_by(marks: Ints, may_bend: Mask) -> Mask:
    """(pieces, labels)."""
    allowed = ((marks == UNMARKED)[:, None] | (marks[:, None] == KINDS)) & (
        may_bend[:, None] | ~TRACED
    )
    allowed[:, SPUR] &= (marks != Kind.STEM) | ~may_bend
    return allowed


def choose(features: Features, allowed: Mask) -> Ints:
    """Each piece's label. A feature that is not known yet counts as zero."""
    scores = np.where(allowed.T, np.float32(0), np.float32(-np.inf))
    for name, values in features.items():
        for label, weight in WEIGHTS[name].items():
            scores[label] += np.float32(weight) * values
    return scores.argmax(axis=0)


def total(weights: dict[str, float], features: Features) -> Floats:
    return np.sum([weights[name] * values for name, values in features.items()], axis=0)
