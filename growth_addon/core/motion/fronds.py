"""Find compound leaves: a fern's or a palm's stalks, each of which unrolls with its leaflets."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import Ints, dot, gather, group_max, indices, unit
from ..geometry.nearest import nearest
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .rows import Stems

_FEWEST_LEAFLETS = 8
_FEWEST_FRONDS = 3
_ARCH = np.radians(25)
_TOGETHER = 0.25  # of a frond's length: how far its foot is from the next one's
_SPREAD = 0.85  # the length of their mean direction over the ground
_MOST_FOLIAGE = 0.6  # of the leaves' area: with less on such stalks, they are just twigs


def with_fronds(stems: Stems, organs: Organs, hung_on: Ints) -> Stems:
    """With the stalks of fronds counted as blades."""
    skeleton, leaves = stems.skeleton, (organs.kinds == Kind.LEAF) & (hung_on >= 0)
    firsts, lasts, count = skeleton.firsts, skeleton.lasts, len(skeleton.firsts)
    carriers, forks = skeleton.branches[hung_on[leaves]], skeleton.tails[firsts]
    starts, spans = skeleton.arcs[forks], skeleton.arcs[lasts] - skeleton.arcs[forks]
    stalks = np.bincount(carriers, minlength=count) >= _FEWEST_LEAFLETS
    # Stalks that spring from one place may hang on one another there.
    last_forks = group_max(skeleton.branches, skeleton.arcs * skeleton.forks, count)
    stalks &= last_forks < starts + _TOGETHER * spans
    roots = skeleton.roots[firsts]
    highest = group_max(roots, starts * stalks, len(skeleton.roots))[roots]
    stalks &= starts >= highest - _TOGETHER * spans
    early = gather(skeleton.tangents, (3 * firsts + lasts) // 4)
    stalks &= dot(early, gather(skeleton.tangents, lasts)) < np.cos(_ARCH)
    if len(own := np.flatnonzero(stalks)) < _FEWEST_FRONDS:
        return stems
    feet, each = gather(skeleton.points, forks[own]), indices(len(own))
    stalks[own] = nearest(feet, feet, each, each)[1] < _TOGETHER * spans[own]
    # Fronds spread out, where vines that are twisted together all go one way.
    headings = unit((gather(skeleton.points, lasts[own]) - feet) * (1, 1, 0))
    if np.linalg.norm(headings.mean(axis=0)) > _SPREAD:
        return stems
    if organs.areas[leaves][stalks[carriers]].sum() < _MOST_FOLIAGE * organs.areas[leaves].sum():
        return stems
    return replace(stems, kinds=np.where(stalks[skeleton.branches], Kind.LEAF, stems.kinds))
