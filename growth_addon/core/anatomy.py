"""Read a mesh as a plant: what stays put, what grows along a skeleton, and what that carries."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from .geometry.arrays import Floats, Ints, Mask, among, distinct, filled, indices, through
from .geometry.graph import components
from .geometry.proxy import Proxy, connected_parts
from .geometry.surface import Frame, Surface, welded
from .parts import organs as organ_parts
from .parts import sorting
from .parts.carrying import Carrying, find_carrying
from .parts.ground import Clues
from .parts.kinds import Kind
from .parts.organs import Organs
from .parts.sorting import UNKNOWN, Pieces
from .parts.supports import find_supports
from .skeletonize.axes import stand_in_axes, trace_axes
from .skeletonize.skeleton import Skeleton

_CURVE_TOLERANCE = 0.04  # radii: how far the editable curve may stray from the traced axis
_MOST_FOLDED_VERTICES = 1_000_000

Distance = Callable[[Floats], Floats]  # from (n, 3) places to the nearest of something


class NothingToGrow(ValueError):
    """No face with any extent is left to grow."""


def _nowhere() -> Floats:
    return np.empty((0, 3))


@dataclass(frozen=True)
class Hints:
    """What the artist and the scene say. Places are (n, 3) in the mesh's own coordinates."""

    detail: float = 1.0
    find_leaves: bool = True  # if not, all that is not marked is a stem
    find_supports: bool = True
    kinds: Ints | None = None  # (vertices,) as marked, or -1
    instances: Ints | None = None  # (vertices,) the instance that each is of, or -1
    roots: Floats = field(default_factory=_nowhere)  # the only ones, if there are any
    marked_roots: Floats = field(default_factory=_nowhere)  # beside those that are found
    starts: Floats = field(default_factory=_nowhere)  # where the curves that it is made of begin
    links: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))  # each a part and its host
    origins: Floats = field(default_factory=lambda: np.zeros((1, 3)))
    # Given which vertices stay put, a measure to those and to the scene's other meshes, if any.
    support_distance: Callable[[Mask], Distance | None] = lambda _: None


@dataclass(frozen=True)
class Wood:
    """The stems and blades, which grow along the skeleton."""

    surface: Surface
    proxy: Proxy
    cell_segments: Ints  # the segment of the axes that each cell belongs to
    cell_kinds: Ints
    area: float


@dataclass(frozen=True)
class Anatomy:
    """Lengths are in `frame`. Arrays are for the mesh's own vertices, with -1 for "in none"."""

    frame: Frame
    mesh: Surface  # in its own coordinates
    static: Mask
    wood_of_vertex: Ints
    organ_of_vertex: Ints
    wood: Wood | None
    organs: Organs | None
    axes: Skeleton
    supports: int  # how many pieces stay put
    support_distance: Distance | None
    hangs: bool

    @property
    def positions(self) -> Floats:
        return self.mesh.points

    def organ_edges(self, vertices: Ints) -> Ints:
        """(2, e): the sides of the triangles among some vertices, numbered as those are."""
        if not 0 < len(vertices) <= _MOST_FOLDED_VERTICES:
            return np.empty((2, 0), np.int64)
        index = filled(len(self.positions), -1)
        index[vertices] = indices(len(vertices))
        triangles = index[self.mesh.fans(np.flatnonzero(self.mesh.faces_within(index >= 0)))]
        return np.array([triangles.ravel(), np.roll(triangles, 1, axis=0).ravel()])

    def skeleton(self, shortest_twig: float) -> Skeleton:
        """The axes less their short twigs, with few enough points to edit."""
        firsts = self.axes.firsts
        spans = self.axes.reaches[firsts] - self.axes.arcs[self.axes.tails[firsts]]
        pruned = self.axes.without_branches(spans < shortest_twig)[0]
        return pruned.simplified(_CURVE_TOLERANCE * pruned.radii)


def analyse(mesh: Surface, hints: Hints) -> Anatomy:
    static, supports = np.zeros(len(mesh.points), bool), 0
    if hints.kinds is not None and (hints.kinds == Kind.SUPPORT).any():
        static, supports = _with_coincident(mesh, hints.kinds == Kind.SUPPORT)
    frame, index, pieces, proxy = _growing_pieces(mesh, static, hints)
    found = find_supports(
        pieces.surface, pieces.of_vertex, pieces.shapes, pieces.open & hints.find_supports
    )
    if found.any():
        # Again, since a wide floor would leave the plant too small a share of the frame.
        static = static | np.append(found[pieces.of_vertex], False)[index]
        frame, index, pieces, proxy = _growing_pieces(mesh, static, hints)
        supports += int(found.sum())

    clues = _clues(hints, frame, static)
    pieces, tracing = sorting.sort_out(pieces, hints.detail, hints.find_leaves, proxy)
    links = frame.inward(hints.links.reshape(-1, 3))
    carrying = find_carrying(pieces, tracing, clues, links, hints.detail)
    wood, axes = _wood(carrying, clues)
    organs, organ_of_piece = _organs(carrying, wood, axes), carrying.organ_of_piece
    if organs:
        organs, merged = organ_parts.without_ornaments(organs, _marked_organs(carrying))
        organ_of_piece = through(organ_of_piece, merged)
    organ_of_vertex = through(index, organ_of_piece[carrying.pieces.of_vertex])
    in_wood = (
        through(index, carrying.tracing.of_vertex) if carrying.tracing else filled(len(index), -1)
    )
    if axes is None:
        assert organs
        axes = stand_in_axes(organs)
    return Anatomy(
        frame,
        mesh,
        static,
        np.where(organ_of_vertex < 0, in_wood, -1) if organs else in_wood,
        organ_of_vertex,
        wood,
        organs,
        axes,
        supports,
        clues.support_distance,
        bool(carrying.tracing and carrying.tracing.survey.up < 0),
    )


def _with_coincident(mesh: Surface, marked: Mask) -> tuple[Mask, int]:
    """The marked vertices with those that lie on them, and how many pieces they make."""
    surface, index = welded(replace(mesh, points=Frame.around(mesh.points).inward(mesh.points)))
    chosen = among(index[marked], len(surface.points))
    labels = components(len(chosen), *surface.edges[:, chosen[surface.edges].all(axis=0)])[0]
    return chosen[index], len(distinct(labels[chosen]))


def _growing_pieces(
    mesh: Surface, static: Mask, hints: Hints
) -> tuple[Frame, Ints, Pieces, Proxy | None]:
    """The welded faces that do not stay put; also each of the mesh's vertices' index in those."""
    surface, index = mesh.part(mesh.faces_within(~static) if static.any() else None)
    if not len(surface.points) or not np.ptp(surface.points, axis=0).any():
        raise NothingToGrow
    frame = Frame.around(surface.points)
    surface = replace(surface, points=frame.inward(surface.points))
    # A watertight scan or sculpt has no seams, and finding that out by welding takes longer.
    parts = connected_parts(surface, hints.detail) if surface.is_closed else None
    if not parts or parts[1] > 1:
        instances = _on_welded(hints.instances, index, len(surface.points))
        joined, merged = welded(surface, None if instances is None else instances < 0)
        parts = parts if parts and joined is surface else connected_parts(joined, hints.detail)
        surface, index = joined, through(index, merged)
    kinds, instances = (
        _on_welded(each, index, len(surface.points)) for each in (hints.kinds, hints.instances)
    )
    patches, count, proxy = parts
    return frame, index, sorting.split(surface, patches, count, kinds, instances), proxy


def _on_welded(labels: Ints | None, index: Ints, count: int) -> Ints | None:
    if labels is None or not (chosen := (labels >= 0) & (index >= 0)).any():
        return None
    merged = filled(count, -1)
    merged[index[chosen]] = labels[chosen]
    return merged


def _clues(hints: Hints, frame: Frame, static: Mask) -> Clues:
    chosen, marked, starts, origins = map(
        frame.inward, (hints.roots, hints.marked_roots, hints.starts, hints.origins)
    )
    clues = Clues(chosen, marked, starts, origins)
    if not (measure := hints.support_distance(static)):
        return clues
    return replace(
        clues,
        support_distance=lambda at: measure(frame.outward(at)) / frame.size,
        surely_held=bool(static.any()),
    )


def _wood(carrying: Carrying, clues: Clues) -> tuple[Wood | None, Skeleton | None]:
    if not (tracing := carrying.tracing):
        return None, None
    proxy, blades = tracing.survey.proxy, carrying.pieces.blades[tracing.pieces]
    hosts = carrying.forest.cells[: proxy.piece_count]
    axes, segments = trace_axes(tracing.survey, carrying.seeds(clues), hosts, blades)
    kinds = np.where(blades, Kind.LEAF, Kind.STEM)[proxy.pieces]
    return Wood(
        tracing.surface,
        proxy,
        segments,
        kinds,
        float(carrying.pieces.shapes.areas[carrying.pieces.traced].sum()),
    ), axes


def _marked_organs(carrying: Carrying) -> Ints:
    """The kind that the artist has given to each organ, or -1."""
    pieces = carrying.pieces
    # A stem that is not traced rides on an organ and is of its kind, unless it is an instance.
    kinds = np.where((pieces.kinds == Kind.STEM) & ~pieces.whole, UNKNOWN, pieces.kinds)
    return kinds[carrying.organ_of_piece >= 0]


def _organs(carrying: Carrying, wood: Wood | None, axes: Skeleton | None) -> Organs | None:
    if not carrying.probes:
        return None
    pieces, first = carrying.pieces, wood.proxy.piece_count if wood else 0
    own = np.flatnonzero(carrying.organ_of_piece >= 0)
    joints = carrying.forest.take(first + indices(len(own)))
    carrier = None
    if wood and axes:
        midribs = among(
            axes.branches[wood.cell_segments[wood.cell_kinds != Kind.STEM]], len(axes.firsts)
        )
        blade_area = float(pieces.shapes.areas[pieces.blades].sum())
        smallest = float(min(pieces.shapes.sizes[pieces.blades], default=0))
        carrier = organ_parts.Wood(
            axes, wood.cell_segments, ~midribs[axes.branches], blade_area, smallest
        )
    carriers = np.where(joints.hosts < first, -1, joints.hosts - first)
    return organ_parts.describe(
        pieces.shapes.take(own),
        _marked_organs(carrying),
        pieces.whole[own],
        carrying.probes,
        joints,
        carriers,
        carrier,
    )
