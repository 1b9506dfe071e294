"""Where each organ is attached, and how it lies against its stem there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    cross,
    dot,
    filled,
    gather,
    group_max,
    group_min,
    group_sum,
    indices,
    length,
    pair_keys,
    rejected,
    unit,
    vectors,
    whole,
)
from ..geometry.graph import climbed, marked_ancestors
from ..geometry.nearest import nearest
from ..skeletonize.skeleton import Skeleton
from .forest import JOINT, Joints
from .probes import Probes
from .shapes import Shapes

_UP = np.array([0, 0, 1], np.float32)
_SUNK = 0.3  # of its size: how far an organ's pivot may lie off it, toward what carries it
_DETACHED = 0.015  # of the plant's size
_ENCLOSED = 0.3  # of its width: an organ whose centre is this near an axis lies around that stem
_PIERCED = 0.5  # the cosine between a flat sheet's normal and a stem that goes through it
_MOST_ENCLOSING = 2000  # organs, the largest, that are asked about that
_ROUND = 1.7  # length over width: a longer sheet is a leaf, even with a stem through it
_SECTORS = 5
_ALL_ROUND = 0.4  # of its radius: how far an organ that lies about an axis reaches in each sector
_ASKEW = np.array([0.8, 0.53, 0.28], np.float32)  # a direction that no axis is likely to have
_CORE = 0.3  # of its radius: the middle of an organ that lies about an axis
_LONE = 1.8  # of its longest path: a stem with less length in all has no branches to speak of
_FOOT = 0.1  # of its height: the band on which a rooted organ stands


@dataclass(frozen=True)
class Bearers:
    """The traced skeleton, as organs need it."""

    skeleton: Skeleton
    cell_segments: Ints
    is_stem: Mask  # (nodes,) and not a midrib


@dataclass(frozen=True)
class Seats:
    """Each is (organs,) or (organs, 3)."""

    pivots: Floats  # about which each swells
    gaps: Floats  # between it and what carries it, if the model leaves one that shows
    carriers: Ints  # the organ that carries it, or -1
    cells: Ints  # the stem's cell on which it, or its chain of carriers, hangs; -1 on the ground
    branches: Ints  # of the skeleton there, or -1
    shoots: Floats  # the direction of the stem there
    rooted: Mask
    to_tips: Floats  # how far that stem goes on beyond it, in its own sizes
    on_lone_stem: Mask  # whether that stem has no branches, as a mushroom's or a spire's
    enclosing: Mask  # the stem runs through its middle
    axial: Mask  # that, or the stem points at its middle
    radial: Mask  # it also lies all round that line
    cupped: Mask  # its rim also lies beyond its middle

    @property
    def at_tips(self) -> Mask:
        return self.to_tips < 0.5


def find_seats(
    shapes: Shapes, probes: Probes, joints: Joints, carriers: Ints, bearers: Bearers | None
) -> Seats:
    """All are for organs alone."""
    sizes, rooted = shapes.sizes, joints.parents < 0
    stalks = probes.closest_to(joints.places)
    gaps = (_abreast(bearers, joints, stalks) if bearers else joints.places) - stalks
    air = length(gaps) * (length(gaps) > _DETACHED) * ~rooted * (joints.costs >= JOINT)
    pivots = stalks + unit(gaps) * (np.minimum(length(gaps), _SUNK * sizes) * (air == 0))[:, None]
    if rooted.any():
        pivots[rooted] = _feet(probes, shapes)[rooted]
        # A leaf that lies or droops on the ground starts at the plant's middle, not at its tip.
        lying = rooted & shapes.sheets & (shapes.high[:, 2] - shapes.low[:, 2] < sizes / 2)
        hub = np.append(
            np.average(shapes.centres[:, :2], 0, shapes.areas + TINY), pivots[rooted, 2].min()
        )
        lying &= length(shapes.centres - hub) > sizes / 4
        pivots[lying, :2] = probes.closest_to(np.tile(hub, (len(sizes), 1)))[lying, :2]
    cells, shoots = joints.cells.copy(), np.tile(_UP, (len(sizes), 1))
    enclosing, branches = np.zeros(len(sizes), bool), filled(len(sizes), -1)
    if bearers:
        enclosing = _seat_on_axes(shapes, bearers, pivots, cells) & ~rooted
        carriers = np.where(enclosing, -1, carriers)
        cells = np.where(rooted, -1, cells)[marked_ancestors(carriers, carriers < 0)]
        nodes = bearers.cell_segments[cells[cells >= 0]]
        branches[cells >= 0] = bearers.skeleton.branches[nodes]
        shoots[cells >= 0] = _shoots(bearers.skeleton, nodes, sizes[cells >= 0])

    aside = length(rejected(shapes.centres - pivots, shoots))
    axial = enclosing | (aside < _ENCLOSED * shapes.extents[:, 1])
    radial = axial & ~rooted & (carriers < 0) & (shapes.elongations < _ROUND)
    radial &= ~shapes.sheets | (np.abs(dot(shapes.normals, shoots)) > 0.8) | ~shapes.flat
    return Seats(
        vectors(pivots),
        air * ~enclosing,
        carriers,
        cells,
        branches,
        shoots,
        rooted,
        _to_tips(bearers, cells, sizes),
        _on_lone_stems(bearers, cells),
        enclosing,
        axial,
        *_about_axes(probes, pivots, shoots, radial),
    )


def _abreast(bearers: Bearers, joints: Joints, stalks: Floats) -> Floats:
    """The joints' places, each slid along its stem until it is level with the organ's stalk.

    A place is only the nearest cell. An organ that turned about that would swing its stalk off.
    """
    skeleton, nodes = bearers.skeleton, bearers.cell_segments[joints.cells]
    tangents, branches = gather(skeleton.tangents, nodes), skeleton.branches[nodes]
    back, ahead = (
        skeleton.arcs[ends[branches]] - skeleton.arcs[nodes]
        for ends in (skeleton.firsts, skeleton.lasts)
    )
    slides = dot(stalks - joints.places, tangents).clip(back, ahead) * (joints.cells >= 0)
    return joints.places + tangents * slides[:, None]


def _shoots(skeleton: Skeleton, nodes: Ints, sizes: Floats) -> Floats:
    """The way that the stem runs on coming to each node, over half the size of what is there."""
    behind = climbed(skeleton.parents, skeleton.arcs, nodes, skeleton.arcs[nodes] - sizes / 2)
    branches = skeleton.branches[nodes]
    behind = np.where(skeleton.branches[behind] == branches, behind, skeleton.firsts[branches])
    chords = gather(skeleton.points, nodes) - gather(skeleton.points, behind)
    return unit(chords + gather(skeleton.tangents, nodes) * sizes[:, None] / 10)


def _feet(probes: Probes, shapes: Shapes) -> Floats:
    """The middle of each organ's lowest part that shows."""
    floors = group_min(probes.owners, probes.points[:, 2], probes.count)
    heights = probes.points[:, 2] - floors[probes.owners]
    low = heights <= _FOOT * (shapes.high - shapes.low)[probes.owners, 2]
    owners, points = probes.owners[low], probes.points[low]
    feet = (group_min(owners, points, probes.count) + group_max(owners, points, probes.count)) / 2
    feet[:, 2] = shapes.low[:, 2]
    return feet


def _seat_on_axes(shapes: Shapes, bearers: Bearers, pivots: Floats, cells: Ints) -> Mask:
    """Move the pivot of each organ that lies around a stem onto that stem's axis, and say which.

    However small it is, a crown then holds the end of its branch, and a tier rings its trunk.
    """
    skeleton, enclosing = bearers.skeleton, np.zeros(len(cells), bool)
    occupied = among(bearers.cell_segments, len(bearers.is_stem)) & bearers.is_stem
    candidates = np.flatnonzero(~shapes.sheets | (shapes.elongations < _ROUND) & (shapes.faces > 4))
    candidates = candidates[np.argsort(-shapes.sizes[candidates])][:_MOST_ENCLOSING]
    if not len(candidates) or not occupied.any():
        return enclosing
    found, gaps = nearest(skeleton.points[occupied], gather(shapes.centres, candidates))
    nodes = np.flatnonzero(occupied)[found]
    widths = shapes.extents[candidates, 1]
    around = (gaps < _ENCLOSED * widths) & (widths > 2 * skeleton.radii[nodes])
    # A flat sheet that the stem runs along, and not through, only lies against it.
    facing = np.abs(dot(shapes.normals[candidates], skeleton.tangents[nodes]))
    around &= ~shapes.flat[candidates] | (facing > _PIERCED)
    candidates, nodes = candidates[around], nodes[around]
    cell_of_node = filled(len(occupied), 0)
    cell_of_node[bearers.cell_segments] = indices(len(bearers.cell_segments))
    pivots[candidates], cells[candidates], enclosing[candidates] = (
        skeleton.points[nodes],
        cell_of_node[nodes],
        True,
    )
    return enclosing


def _on_lone_stems(bearers: Bearers | None, cells: Ints) -> Mask:
    if not bearers:
        return np.zeros(len(cells), bool)
    skeleton = bearers.skeleton
    lengths = group_sum(skeleton.roots, skeleton.lengths, len(skeleton.roots))
    return (lengths < _LONE * skeleton.reaches)[skeleton.roots[bearers.cell_segments[cells]]] & (
        cells >= 0
    )


def _to_tips(bearers: Bearers | None, cells: Ints, sizes: Floats) -> Floats:
    if not bearers:
        return np.full(len(cells), np.inf)
    nodes, skeleton = bearers.cell_segments[cells], bearers.skeleton
    left = skeleton.arcs[skeleton.lasts[skeleton.branches[nodes]]] - skeleton.arcs[nodes]
    return np.where(cells >= 0, left / (sizes + TINY), np.inf)


def _about_axes(probes: Probes, pivots: Floats, axes: Floats, asked: Mask) -> tuple[Mask, Mask]:
    """Which of some organs lie all round their axes; and of those, which have their rims beyond
    their middles, as a corolla has and a cap has not."""
    owners, count = probes.owners[asked[probes.owners]], probes.count
    offsets, own = probes.points[asked[probes.owners]] - pivots[owners], axes[owners]
    heights, across = dot(offsets, own), rejected(offsets, own)
    reaches = group_max(owners, length(across), count)
    side = unit(cross(axes, _ASKEW[None]))[owners]
    angles = np.arctan2(dot(across, side), dot(across, cross(own, side)))
    sectors = pair_keys(owners, whole((angles / (2 * np.pi) + 1) * _SECTORS) % _SECTORS, _SECTORS)
    least = group_max(sectors, length(across), count * _SECTORS).reshape(count, -1).min(axis=1)
    radial = asked & (least > _ALL_ROUND * reaches)
    shares = length(across) / (reaches[owners] + TINY)
    middles = group_max(owners[shares < _CORE], heights[shares < _CORE], count)
    outer = shares > _ALL_ROUND
    rims = (
        group_max(sectors[outer], heights[outer], count * _SECTORS).reshape(count, -1).min(axis=1)
    )
    return radial, radial & (rims > np.maximum(middles, _CORE * reaches))
