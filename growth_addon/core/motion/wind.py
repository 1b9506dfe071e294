"""How readily each row gives to the wind.

A row moves by a sum of three signals of time, each times a weight: one for the whole plant's lean,
and two a quarter turn apart, which give each branch a phase of its own. A weight is the sum along
the row's path of each segment's present length times its bendiness, so it follows the growth.
Being linear, this is exactly what a shader can do with a few numbers for each row.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats, among
from ..geometry.graph import path_sums
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .holds import Holds
from .rows import Stems
from .shoots import scattered

_THINNER = 0.8  # as a power of how much thinner than the thickest wood a row is
_MOST_PLIANT = 8
_LEAN = 0.22  # of the longest path: how far the farthest tip moves at full strength
_BRANCH_SWAY = 0.07
_MOST_ANGLE = 0.7  # radians, beyond which moving sideways would look like stretching
_FLUTTER = {Kind.LEAF: 1.0, Kind.FRUIT: 0.3, Kind.CROWN: 0.08}
_LARGE_LEAF = 0.1  # of the plant's size: a larger one flutters through a smaller angle


def bendiness(stems: Stems, holds: Holds) -> Floats:
    """(rows, 3): the angle of each row for each of the three signals at full strength."""
    skeleton, longest = stems.skeleton, float(stems.skeleton.arcs.max())
    parents, lengths, blades = skeleton.parents, skeleton.lengths, stems.on_blades
    thickest = stems.radii[~blades].max(initial=0)
    pliancy = np.where(
        blades, _MOST_PLIANT, ((thickest / (stems.radii + TINY)) ** _THINNER).clip(1, _MOST_PLIANT)
    )
    turns = lengths * pliancy * ~holds.still
    phases = np.exp(2j * np.pi * scattered(len(skeleton.firsts)))[skeleton.branches]
    angles = np.array([path_sums(parents, turns * part) for part in (1, phases.real, phases.imag)])
    reaches = np.array([path_sums(parents, lengths * angle) for angle in angles])
    lean = _LEAN * longest / (reaches[0].max() + TINY)
    sway = _BRANCH_SWAY * longest / (np.hypot(reaches[1], reaches[2]).max() + TINY)
    return (angles.T * (lean, sway, sway)).clip(-_MOST_ANGLE, _MOST_ANGLE)


def flutters(organs: Organs) -> Floats:
    """(organs, 3): the weights of two signals by which each turns about its pivot, and a zero."""
    count = len(organs.kinds)
    amounts = np.array([_FLUTTER.get(kind, 0) for kind in Kind])[organs.kinds]
    amounts *= np.sqrt(_LARGE_LEAF / organs.sizes.clip(min=_LARGE_LEAF))
    # What another hangs on keeps still, since that one does not turn with it.
    amounts *= ~among(organs.carriers[organs.carriers >= 0], count)
    phases = amounts * np.exp(2j * np.pi * scattered(count))
    return np.column_stack([phases.real, phases.imag, np.zeros(count)])
