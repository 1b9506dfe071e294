"""Further rows for an organ, toward which its vertices blend: a leaf's two halves, by which it
folds along its midrib, and the rim of a cap, by which it closes."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    among,
    cross,
    dot,
    filled,
    group_max,
    group_min,
    indices,
    length,
    rejected,
    unit,
)
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .rows import Flaps, OrganVertices

_MOST_FOLDED = 5000  # among more leaves, each is too small for its fold to show
_FOLD = np.radians(60)  # of each half
_CREASE = 0.2  # of a leaf's half width, over which it bends
_MOST_STRAIN = 0.05  # of any edge; more would show as a stretched texture
_TUCK, _TUCKED_TO = 0.5, -0.55  # how far a cap's rim draws in, and to what height, in radii
_SHALLOW = 0.62  # depth over width: a deeper crown is a ball, and does not close


def find_flaps(organs: Organs, vertices: OrganVertices) -> Flaps:
    owners = vertices.owners
    of_vertex, along = filled(len(owners), -1), np.ones(len(owners), np.float32)
    leaves, folds, sides = _folds(organs, vertices)
    rims, heights, shares = _rims(organs, vertices)
    for chosen, first, each, weights in ((leaves, 0, 2, sides), (rims, 2 * len(leaves), 1, shares)):
        places = filled(len(organs.kinds), -1)
        places[chosen] = first + each * indices(len(chosen))
        own = np.flatnonzero(places[owners] >= 0)
        of_vertex[own], along[own] = places[owners[own]] + (weights[own] < 0), np.abs(weights[own])
    return Flaps(
        np.append(leaves.repeat(2), rims),
        filled(count := 2 * len(leaves) + len(rims), -1),
        np.concatenate(
            [
                organs.pivots[leaves].repeat(2, axis=0),
                organs.pivots[rims] + organs.axes[rims] * heights[:, None],
            ]
        ),
        np.concatenate(
            [np.stack([folds, -folds], axis=1).reshape(-1, 3), np.zeros((len(rims), 3))]
        ),
        np.append(np.zeros(2 * len(leaves)), np.full(len(rims), _TUCK)),
        np.zeros(count),
        of_vertex,
        along,
        filled(len(owners), -1),
        np.zeros(len(owners), np.float32),
    )


def _folds(organs: Organs, vertices: OrganVertices) -> tuple[Ints, Floats, Floats]:
    """The leaves that fold, the turn of each one's first half, and each vertex's side from -1 to 1.

    Each is folded on trial, and only so far as its mesh allows: a card of one face cannot be.
    """
    count, owners = len(organs.kinds), vertices.owners
    sheets = (
        (organs.kinds == Kind.LEAF) & organs.normals.any(axis=1) & ~organs.radial & organs.bendable
    )
    sheets &= ~among(organs.carriers[organs.carriers >= 0], count)
    if not 0 < sheets.sum() <= _MOST_FOLDED or not vertices.edges.size:
        return indices(0), np.empty((0, 3)), np.zeros(len(owners))
    midribs = unit(organs.centres - organs.pivots)
    normals = unit(rejected(organs.normals, midribs))
    faces = organs.shoots + np.array([0, 0, 1])
    normals *= np.where(dot(normals, faces) < 0, -1, 1)[:, None]
    across = cross(normals, midribs)
    offsets = vertices.points - organs.pivots[owners]
    places = dot(offsets, across[owners]) + 1j * dot(offsets, normals[owners])
    sides = (
        places.real / (_CREASE * group_max(owners, np.abs(places.real), count)[owners] + TINY)
    ).clip(-1, 1)

    moves = np.abs(sides) * places * (np.exp(1j * _FOLD * np.sign(sides)) - 1)
    folded = offsets + across[owners] * moves.real[:, None] + normals[owners] * moves.imag[:, None]
    first, second = vertices.edges
    before, after = (length(each[first] - each[second]) for each in (offsets, folded))
    slack = 0.1 * organs.sizes[owners[first]]  # so that an edge across a leaf's thickness is no bar
    strains = group_max(owners[first], np.abs(after - before) / (before + slack + TINY), count)
    # Strain goes as the square of a small angle.
    angles = _FOLD * np.sqrt(_MOST_STRAIN / strains.clip(min=_MOST_STRAIN))
    leaves = np.flatnonzero(sheets & (strains < _MOST_STRAIN * 6))
    return leaves, midribs[leaves] * angles[leaves, None], sides


def _rims(organs: Organs, vertices: OrganVertices) -> tuple[Ints, Floats, Floats]:
    """The caps that close about an axis, to which height, and each vertex's share."""
    count, owners = len(organs.kinds), vertices.owners
    shares, own = np.zeros(len(owners)), np.flatnonzero((organs.radial & organs.bendable)[owners])
    offsets, axes = vertices.points[own] - organs.pivots[owners[own]], organs.axes[owners[own]]
    distances, heights = length(rejected(offsets, axes)), dot(offsets, axes)
    radii = group_max(owners[own], distances, count)
    depths = group_max(owners[own], heights, count) - group_min(owners[own], heights, count)
    caps = organs.on_lone_stem & (organs.kinds == Kind.CROWN)
    rims = np.flatnonzero(caps & (radii > 0) & (depths < 2 * _SHALLOW * radii))
    shares[own] = (distances / (radii[owners[own]] + TINY)) ** 1.5
    return rims, _TUCKED_TO * radii[rims], shares
