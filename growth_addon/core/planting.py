"""Read all that was selected: what stays put, and each plant among the rest by itself."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .anatomy import Anatomy, analyse
from .geometry import paint
from .geometry.arrays import (
    Floats,
    Ints,
    Mask,
    among,
    distinct,
    filled,
    gather,
    indices,
    length,
    renumbered,
    running_total,
    stacked,
    through,
)
from .geometry.graph import components, marked_ancestors
from .geometry.nearest import nearest
from .geometry.paint import Swatches
from .geometry.surface import Frame, Surface, welded
from .hints import Hints
from .parts import plants as splitting
from .parts.kinds import Kind
from .parts.made import is_made
from .parts.pieces import Pieces, find_pieces
from .parts.supports import find_supports
from .skeletonize.splines import Splines, to_splines

_FULL_DETAIL = (
    32  # plants: more share the cells of so many, each being that much less of the picture
)
_BURIED = 0.01  # of the plant's size: all that starts this far down in one pot is one plant


@dataclass(frozen=True)
class Planting:
    frame: Frame  # about all that grows
    positions: Floats  # of all the mesh's vertices
    static: Mask
    supports: int  # how many things stay put
    plants: list[Anatomy]  # in their order along the ground
    vertices: list[Ints | slice]  # the mesh's that each plant has

    def splines(self, shortest_twig: float) -> Splines:
        """The skeletons of all the plants, in the mesh's own coordinates."""
        each = [to_splines(p.skeleton(shortest_twig)).mapped(p.frame.outward) for p in self.plants]
        return Splines(
            *map(np.concatenate, zip(*(vars(one).values() for one in each), strict=True))
        )


def read_planting(mesh: Surface, hints: Hints) -> Planting:
    static, supports = np.zeros(len(mesh.points), bool), 0
    if hints.kinds is not None and (hints.kinds == Kind.SUPPORT).any():
        static, supports = _with_coincident(mesh, hints.kinds == Kind.SUPPORT)
    swatches = paint.sample(mesh, hints.paint) if hints.paint else None
    pieces = find_pieces(mesh, hints, swatches, mesh.faces_within(~static) if supports else None)
    if hints.find_supports:
        found, count = find_supports(pieces)
        if count:
            # Again, since a wide floor would leave the plants too small a share of the frame.
            static, supports = static | np.append(found, False)[pieces.index], supports + count
            if len(cut := _cut_line(pieces, found)):
                hints = replace(hints, marked_roots=stacked(hints.marked_roots, cut))
            pieces = find_pieces(mesh, hints, swatches, mesh.faces_within(~static))
    reader = _Reader(mesh, hints, swatches, static, pieces)
    plants, vertices = reader.plants(np.flatnonzero(~static) if supports else slice(None))
    return Planting(pieces.frame, mesh.points, static, supports, plants, vertices)


def _cut_line(pieces: Pieces, static: Mask) -> Floats:
    """(n, 3): where plants come out of a support that is one surface with them."""
    edges = pieces.surface.edges
    ends = edges[:, static[edges[0]] != static[edges[1]]].ravel()
    return pieces.frame.outward(gather(pieces.surface.points, distinct(ends[~static[ends]])))


def _with_coincident(mesh: Surface, marked: Mask) -> tuple[Mask, int]:
    """The marked vertices with those that lie on them, and how many pieces they make."""
    surface, index = welded(replace(mesh, points=Frame.around(mesh.points).inward(mesh.points)))
    chosen = among(index[marked], len(surface.points))
    labels = components(len(chosen), *surface.edges[:, chosen[surface.edges].all(axis=0)])[0]
    return chosen[index], len(distinct(labels[chosen]))


class _Reader:
    """Plants that stand apart are split before they are read. Those that mingle are split by the
    roots that a first reading finds, and are read again."""

    def __init__(
        self, mesh: Surface, hints: Hints, swatches: Swatches | None, static: Mask, pieces: Pieces
    ) -> None:
        self.mesh, self.hints, self.swatches, self.pieces = mesh, hints, swatches, pieces
        self.surroundings, self.held = hints.surroundings(static), bool(static.any())
        # The vertex at each place that the artist has given, by which it goes to one plant.
        places = stacked(hints.roots, hints.marked_roots, hints.starts, hints.links.reshape(-1, 3))
        self.places, self.marked = places, indices(0)
        if len(places) and pieces.count > 1:
            growing = np.flatnonzero(pieces.index >= 0)
            self.marked = growing[nearest(gather(mesh.points, growing), places)[0]]

    def plants(self, growing: Ints | slice) -> tuple[list[Anatomy], list[Ints | slice]]:
        pieces = self.pieces
        if (
            not self.hints.find_plants
            or pieces.count == 1
            or is_made(pieces.surface, pieces.shapes)
        ):
            return [self._read(growing, 1, whole=True)], [growing]
        labels = through(pieces.of_mesh_vertex, splitting.by_footprint(pieces))[growing]
        apart, found = self._divided(growing, labels), list[tuple[Anatomy, Ints | slice]]()
        for vertices in apart:
            plant = self._read(vertices, len(apart), whole=len(apart) == 1)
            mingled = self._divided(vertices, _by_roots(plant))
            if len(mingled) == 1 or len(found) + len(mingled) > splitting.MOST_PLANTS:
                found.append((plant, vertices))
            else:
                found += [(self._read(each, len(apart) * len(mingled)), each) for each in mingled]
        corners = np.array([plant.frame.corner[:2] for plant, _ in found])
        order = np.argsort(corners[:, np.ptp(corners, axis=0).argmax()], kind="stable")
        return [found[at][0] for at in order], [found[at][1] for at in order]

    def _divided(self, vertices: Ints | slice, labels: Ints) -> list[Ints | slice]:
        """Some vertices by their labels, as far as the artist's marks allow. -1 is no label."""
        if labels.max() < 1:
            return [vertices]
        own = indices(len(self.mesh.points))[vertices]
        if len(loose := np.flatnonzero(labels < 0)):
            known, points = np.flatnonzero(labels >= 0), gather(self.mesh.points, own)
            labels[loose] = labels[known[nearest(points[known], points[loose])[0]]]
        of_vertex = filled(len(self.mesh.points), -1)
        of_vertex[own] = labels
        marked, count = of_vertex[self.marked], int(labels.max()) + 1
        links = marked[len(marked) - 2 * len(self.hints.links) :].reshape(-1, 2)
        merged, count = components(count, *links[(links >= 0).all(axis=1)].T)
        # Picked roots are the only ones, so a plant that has none must grow from another.
        picked = marked[: len(self.hints.roots)]
        if count == 1 or (len(picked) and not among(merged[picked[picked >= 0]], count).all()):
            return [vertices]
        labels = merged[labels]
        order = np.argsort(labels, kind="stable")
        return list(np.split(own[order], running_total(np.bincount(labels))[:-1]))

    def _read(self, vertices: Ints | slice, count: int, whole: bool = False) -> Anatomy:
        """One of `count` plants, or the `whole` of what grows."""
        mesh, hints = self.mesh, self.hints
        if not isinstance(vertices, slice):
            mesh = mesh.of_vertices(among(vertices, len(mesh.points)))
        if whole:
            pieces = replace(self.pieces, index=self.pieces.index[vertices])
            return analyse(mesh, pieces, hints, self.surroundings, self.held)
        index = filled(len(self.mesh.points), -1)
        index[vertices] = indices(len(mesh.points))
        sizes = running_total(
            np.array([len(hints.roots), len(hints.marked_roots), len(hints.starts)])
        )
        own = zip(
            np.split(self.places, sizes), np.split(index[self.marked] >= 0, sizes), strict=True
        )
        roots, marked_roots, starts, links = (places[mine] for places, mine in own)
        foot = mesh.points[mesh.points[:, 2].argmin()]
        hints = replace(
            hints,
            detail=hints.detail * min(1, (_FULL_DETAIL / count) ** 0.5),
            kinds=None if hints.kinds is None else hints.kinds[vertices],
            instances=None if hints.instances is None else hints.instances[vertices],
            roots=roots,
            marked_roots=marked_roots,
            starts=starts,
            links=links.reshape(-1, 2, 3),
            origins=hints.origins[np.argsort(length(hints.origins - foot))],
        )
        pieces = find_pieces(mesh, hints, self.swatches and self.swatches.renumbered(index))
        return analyse(mesh, pieces, hints, self.surroundings, self.held)


def _by_roots(plant: Anatomy) -> Ints:
    """For each vertex the plant that it is of, going by the root from which it grows; or -1."""
    wood, organs, axes = plant.wood, plant.organs, plant.axes
    count, rooted = len(axes.parents), int((axes.parents < 0).sum()) * bool(wood)
    rooted += int(((organs.carriers < 0) & (organs.cells < 0)).sum()) if organs else 0
    potted = plant.vessel.holds(axes.points[axes.parents < 0] + (0, 0, _BURIED)).any()
    if rooted < 2 or plant.hangs or potted:
        return np.zeros(1, np.int64)
    trees, feet, stems = filled(len(plant.positions), -1), axes.points, np.zeros(count, bool)
    if wood:
        of_cell = axes.roots[wood.cell_segments]
        trees = through(plant.wood_of_vertex, of_cell[wood.cell_graph.cell_of_vertex])
        stems = among(of_cell[wood.cell_kinds == Kind.STEM], count)
    if organs:
        bases = count + marked_ancestors(organs.carriers, organs.carriers < 0)
        if wood:
            bases = np.where(organs.cells < 0, bases, axes.roots[wood.cell_segments[organs.cells]])
        trees = np.maximum(trees, through(plant.organ_of_vertex, bases))
        stems &= among(bases, count + len(bases))[:count]
        feet, stems = (
            stacked(feet, organs.pivots),
            np.append(stems, organs.thickets | ~organs.bendable),
        )
    known = np.flatnonzero(trees >= 0)
    groups = renumbered(trees[known])[0]
    roots = distinct(trees[known])
    points = plant.frame.inward(gather(plant.positions, known))
    trees[known] = splitting.gathered(groups, points, gather(feet, roots), ~stems[roots])[groups]
    # Roots on one surface, as the legs of an arch have, are one plant.
    ends = [trees[plant.seams]]
    if wood:
        of_cell = filled(len(wood.cell_graph.points), -1)
        inside = np.flatnonzero(plant.wood_of_vertex >= 0)
        cells = wood.cell_graph.cell_of_vertex[plant.wood_of_vertex[inside]]
        leaders = filled(wood.cell_graph.piece_count, 0)
        leaders[wood.cell_graph.pieces[cells]] = trees[inside]
        ends.append(np.array([trees[inside], leaders[wood.cell_graph.pieces[cells]]]))
    pairs = np.concatenate(ends, axis=1)
    return through(trees, components(int(trees.max()) + 1, *pairs[:, pairs.min(axis=0) >= 0])[0])
