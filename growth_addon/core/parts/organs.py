"""Say what each organ is, and about which point it swells."""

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
    running_total,
    through,
    unit,
    vectors,
    whole,
)
from ..geometry.graph import climbed, marked_ancestors
from ..geometry.nearest import nearest
from ..skeletonize.skeleton import Skeleton
from .forest import Joints
from .kinds import Kind
from .probes import Probes
from .shapes import Shapes
from .whorls import find_whorls

_UP = np.array([0, 0, 1], np.float32)
_SUNK = 0.3  # of its size: how far an organ's pivot may lie off it, toward what carries it
_ENCLOSED = 0.3  # of its width: an organ whose centre is this near an axis lies around that stem
_PIERCED = 0.5  # the cosine between a flat sheet's normal and a stem that goes through it
_MOST_ENCLOSING = 2000  # organs, the largest, that are asked about that
_ROUND = 1.7  # length over width: a longer sheet is a leaf, even with a stem through it
_SPIKE = 3.5  # length over width
_BERRY = 0.25  # of the largest crown's size: a smaller lump is fruit
_LEAFY = 0.15  # of the lumps' area: with this much in leaves, lumps are not the foliage
_SECTORS = 5
_ALL_ROUND = 0.4  # of its radius: how far an organ that lies about an axis reaches in each sector
_ASKEW = np.array([0.8, 0.53, 0.28], np.float32)  # a direction that no axis is likely to have
_CORE = 0.3  # of its radius: the middle of an organ that lies about an axis
_LONE = 1.8  # of its longest path: a stem with less length in all has no branches to speak of
_ORNAMENT = 0.3  # of its carrier's size
_FOOT = 0.1  # of its height: the band on which a rooted organ stands


@dataclass(frozen=True)
class Organs:
    """The parts that swell as a whole. Each is (organs,) or (organs, 3)."""

    kinds: Ints
    pivots: Floats
    carriers: Ints  # the organ that carries it, or -1
    cells: Ints  # the stem's cell on which it, or its chain of carriers, hangs; -1 on the ground
    centres: Floats
    normals: Floats  # of a sheet; zero for a lump
    sizes: Floats
    areas: Floats
    axes: Floats  # of a petal's whorl, or of a cap or cup; else zero
    radial: Mask  # whether it lies all round its axis
    shoots: Floats  # the direction of the stem where it hangs
    on_lone_stem: Mask  # whether that stem has no branches, as a mushroom's or a spire's
    bendable: Mask  # an instance is not
    whorls: Ints  # the bloom that a petal is of; else -1


@dataclass(frozen=True)
class Wood:
    """The traced skeleton, as organs need it."""

    skeleton: Skeleton
    cell_segments: Ints
    is_stem: Mask  # (nodes,) and not a midrib
    blade_area: float
    blade_size: float  # of the smallest; 0 if there is none


def describe(
    shapes: Shapes,
    marked: Ints,
    whole_: Mask,
    probes: Probes,
    joints: Joints,
    carriers: Ints,
    wood: Wood | None,
) -> Organs:
    """All are for organs alone. `marked` are the kinds that the artist has given, or -1."""
    sizes, rooted = shapes.sizes, joints.hosts < 0
    stalks = probes.closest_to(joints.places)
    gaps = (_abreast(wood, joints, stalks) if wood else joints.places) - stalks
    pivots = stalks + unit(gaps) * np.minimum(length(gaps), _SUNK * sizes)[:, None]
    if rooted.any():
        pivots[rooted] = _feet(probes, shapes)[rooted]
    cells, shoots = joints.cells.copy(), np.tile(_UP, (len(sizes), 1))
    enclosing = np.zeros(len(sizes), bool)
    if wood:
        enclosing = _seat_on_axes(shapes, wood, pivots, cells) & ~rooted
        carriers = np.where(enclosing, -1, carriers)
        cells = np.where(rooted, -1, cells)[marked_ancestors(carriers, carriers < 0)]
        shoots[cells >= 0] = _shoots(
            wood.skeleton, wood.cell_segments[cells[cells >= 0]], sizes[cells >= 0]
        )

    outward = shapes.centres - pivots
    on_axis = length(rejected(outward, shoots)) < _ENCLOSED * shapes.extents[:, 1]
    radial = (enclosing | on_axis) & ~rooted & (carriers < 0) & (shapes.elongations < _ROUND)
    radial &= ~shapes.sheets | (np.abs(dot(shapes.normals, shoots)) > 0.8) | ~shapes.flat
    radial, cupped = _about_axes(probes, pivots, shoots, radial)
    at_tips = _at_tips(wood, cells, sizes)
    cups = cupped & at_tips & ~shapes.solid
    lumps = shapes.solid | (shapes.plump & ~shapes.sheets)
    # A spike is a thick leaf, unless it lies about its stem as a cypress's crown does.
    lumps &= (shapes.elongations < _SPIKE) | enclosing | on_axis
    leaves = ~lumps & ~radial & (shapes.sheets | shapes.plump)
    crowning = enclosing | rooted | (radial & (dot(outward, shoots) > 0) & (outward[:, 2] > 0))
    fruit = lumps & _are_fruit(shapes, leaves, lumps, crowning, outward[:, 2] < 0, wood)
    kinds = np.select(
        [cups, fruit, lumps | radial, leaves],
        [Kind.PETAL, Kind.FRUIT, Kind.CROWN, Kind.LEAF],
        Kind.STEM,
    )
    # A bit of stem on another organ, like a vein on a leaf, is of that organ's kind.
    kinds = np.where(marked >= 0, marked, kinds[marked_ancestors(carriers, kinds != Kind.STEM)])

    barred = radial | _like_blades(shapes, wood)
    whorls, whorl_axes = find_whorls(shapes, pivots, shoots, cells, at_tips, kinds, marked, barred)
    kinds = np.where((whorls >= 0) & (marked < 0), Kind.PETAL, kinds)
    axes = np.where((whorls >= 0)[:, None], whorl_axes, shoots * radial[:, None])
    normals = shapes.normals * shapes.sheets[:, None]
    return Organs(
        kinds,
        vectors(pivots),
        carriers,
        cells,
        shapes.centres,
        normals,
        sizes,
        shapes.areas,
        axes,
        radial,
        shoots,
        _on_lone_stems(wood, cells),
        ~whole_,
        whorls,
    )


def without_ornaments(organs: Organs, marked: Ints) -> tuple[Organs, Ints]:
    """What is small and lies on a cap, a corolla or a leaf, like a spot or a vein, is part of it
    and so closes with it. Also gives each organ's new index.

    `marked` are the kinds that the artist has given, or -1. What is marked as of another kind than
    the organ under it stays a part of its own.
    """
    hosts, carried = organs.carriers, organs.carriers >= 0
    closes = (organs.kinds != Kind.CROWN) | (organs.radial & organs.on_lone_stem)
    bases = marked_ancestors(hosts, ~carried)
    kept = ~(closes[bases] & (organs.sizes < _ORNAMENT * organs.sizes[bases]))
    kept |= ~organs.bendable | ~organs.bendable[bases]
    kept |= (marked >= 0) & (organs.kinds != organs.kinds[bases])
    index = (running_total(kept) - 1)[marked_ancestors(hosts, kept)]
    left = {name: values[kept] for name, values in vars(organs).items()}
    return Organs(**left | {"carriers": through(hosts[kept], index)}), index


def _abreast(wood: Wood, joints: Joints, stalks: Floats) -> Floats:
    """The joints' places, each slid along its stem until it is level with the organ's stalk.

    A place is only the nearest cell. An organ that turned about that would swing its stalk off.
    """
    skeleton, nodes = wood.skeleton, wood.cell_segments[joints.cells]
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
    """The middle of each organ's lowest part."""
    heights = probes.points[:, 2] - shapes.low[probes.owners, 2]
    low = heights <= _FOOT * (shapes.high - shapes.low)[probes.owners, 2]
    owners, points = probes.owners[low], probes.points[low]
    feet = (
        group_min(owners, points, probes.count).clip(max=1)
        + group_max(owners, points, probes.count).clip(min=0)
    ) / 2
    feet[:, 2] = shapes.low[:, 2]
    return feet


def _seat_on_axes(shapes: Shapes, wood: Wood, pivots: Floats, cells: Ints) -> Mask:
    """Move the pivot of each organ that lies around a stem onto that stem's axis, and say which.

    However small it is, a crown then holds the end of its branch, and a tier rings its trunk.
    """
    skeleton, enclosing = wood.skeleton, np.zeros(len(cells), bool)
    occupied = among(wood.cell_segments, len(wood.is_stem)) & wood.is_stem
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
    cell_of_node[wood.cell_segments] = indices(len(wood.cell_segments))
    pivots[candidates], cells[candidates], enclosing[candidates] = (
        skeleton.points[nodes],
        cell_of_node[nodes],
        True,
    )
    return enclosing


def _on_lone_stems(wood: Wood | None, cells: Ints) -> Mask:
    if not wood:
        return np.zeros(len(cells), bool)
    skeleton = wood.skeleton
    lengths = group_sum(skeleton.roots, skeleton.lengths, len(skeleton.roots))
    return (lengths < _LONE * skeleton.reaches)[skeleton.roots[wood.cell_segments[cells]]] & (
        cells >= 0
    )


def _like_blades(shapes: Shapes, wood: Wood | None) -> Mask:
    """The shorter of a plant's straps, which make a rosette and no bloom."""
    least = wood.blade_size / 2 if wood and wood.blade_size else np.inf
    return (shapes.elongations > 2 * _ROUND) & (shapes.sizes > least)


def _at_tips(wood: Wood | None, cells: Ints, sizes: Floats) -> Mask:
    """Whether each organ hangs within half its size of the end of its shoot."""
    if not wood:
        return np.zeros(len(cells), bool)
    nodes, skeleton = wood.cell_segments[cells], wood.skeleton
    left = skeleton.arcs[skeleton.lasts[skeleton.branches[nodes]]] - skeleton.arcs[nodes]
    return (cells >= 0) & (left < sizes / 2)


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


def _are_fruit(
    shapes: Shapes, leaves: Mask, lumps: Mask, crowning: Mask, hanging: Mask, wood: Wood | None
) -> Mask:
    """A lump is fruit where the plant has other foliage, or is tiny beside the crowns."""
    sizes = shapes.sizes
    leaf_area = shapes.areas[leaves].sum() + (wood.blade_area if wood else 0)
    leafy = leaf_area > _LEAFY * shapes.areas[lumps].sum()
    berries = sizes < _BERRY * sizes[lumps].max(initial=0)
    return berries | (~crowning & (leafy | (hanging & ~(crowning & lumps).any())))
