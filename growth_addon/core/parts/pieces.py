"""A mesh as connected pieces, each with its shape and with what the artist has said of it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask, among, filled, through
from ..geometry.cells import CellGraph, connected_parts
from ..geometry.graph import components
from ..geometry.paint import Swatches
from ..geometry.surface import Frame, Surface, welded
from ..hints import Hints
from .colours import green_and_showy
from .kinds import UNMARKED, Kind
from .shapes import Shapes, crossed_cards, measure


class NothingToGrow(ValueError):
    """No face with any extent is left to grow."""


@dataclass(frozen=True)
class Pieces:
    """Lengths are in `frame`."""

    frame: Frame
    surface: Surface  # welded, with no loose geometry
    index: Ints  # each of the mesh's vertices in that surface, or -1
    of_vertex: Ints  # each of the surface's vertices' piece
    shapes: Shapes
    marks: Ints  # (pieces,) the kind that the artist has given, or UNMARKED
    rigid: Mask  # (pieces,) instances and crossed cards, which are never traced
    instanced: Mask  # (pieces,)
    swatches: Swatches | None
    cell_graph: CellGraph | None  # of the whole surface, if finding the pieces has made one
    organ_faces: Mask | None = None  # (faces,) those that join a fused organ, and are more its own

    @property
    def count(self) -> int:
        return len(self.marks)

    @property
    def unlabelled(self) -> Mask:
        """Those that could be anything."""
        return (self.marks == UNMARKED) & ~self.rigid

    @cached_property
    def colours(self) -> tuple[Floats, Floats]:
        """The shares of each that are green, and that are showy."""
        return green_and_showy(self.swatches, self.of_vertex, self.count)

    @cached_property
    def seams(self) -> Ints:
        """(2, n): the edges from one piece to another, which a mark or a cut has parted."""
        edges = self.surface.edges
        if self.organ_faces is None and (self.marks == UNMARKED).all():
            return np.empty((2, 0), np.int64)
        return edges[:, np.not_equal(*self.of_vertex[edges])].astype(np.int64)

    @property
    def of_mesh_vertex(self) -> Ints:
        return through(self.index, self.of_vertex)

    def regrouped(self, of_vertex: Ints, count: int) -> Pieces:
        """With other pieces, each marked like the one that its vertices were in."""
        old = filled(count, 0)
        old[of_vertex] = self.of_vertex
        shapes = measure(self.surface, of_vertex, count)
        own = {name: getattr(self, name)[old] for name in ("marks", "rigid", "instanced")}
        return replace(self, of_vertex=of_vertex, shapes=shapes, **own)

    def with_cards_crossed(self) -> Pieces:
        """Cards that stand through one another are one piece."""
        labels, count = crossed_cards(self.shapes, self.marks != Kind.STEM)
        if count == self.count:
            return self
        crossed, pieces = np.bincount(labels) > 1, self.regrouped(labels[self.of_vertex], count)
        shapes = replace(pieces.shapes, sheets=pieces.shapes.sheets | crossed)
        return replace(pieces, rigid=pieces.rigid | crossed, shapes=shapes)


def find_pieces(
    mesh: Surface, hints: Hints, swatches: Swatches | None, faces: Mask | None = None
) -> Pieces:
    """Of some faces, or of all. Marked kinds cut pieces apart, and an instance is one piece."""
    surface, index = mesh.part(faces)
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
    of_vertex, count, cell_graph = parts

    if (kinds := _on_welded(hints.kinds, index, len(surface.points))) is not None:
        alike = kinds[surface.edges[0]] == kinds[surface.edges[1]]
        of_vertex, count = components(len(kinds), *surface.edges[:, alike])
    rigid = np.zeros(count, bool)
    if (instances := _on_welded(hints.instances, index, len(surface.points))) is not None:
        inside = np.flatnonzero(instances >= 0)
        leaders = filled(int(instances.max()) + 1, 0)
        leaders[instances[inside]] = of_vertex[inside]
        merged, count = components(count, of_vertex[inside], leaders[instances[inside]])
        of_vertex = merged[of_vertex]
        rigid = among(of_vertex[inside], count)
    marks = filled(count, UNMARKED)
    if kinds is not None:
        marks[of_vertex[kinds >= 0]] = kinds[kinds >= 0]
    if swatches := swatches and swatches.renumbered(index):
        swatches = replace(swatches, points=frame.inward(swatches.points))
    shapes = measure(surface, of_vertex, count)
    return Pieces(
        frame, surface, index, of_vertex, shapes, marks, rigid, rigid, swatches, cell_graph
    )


def _on_welded(labels: Ints | None, index: Ints, count: int) -> Ints | None:
    if labels is None or not (chosen := (labels >= 0) & (index >= 0)).any():
        return None
    merged = filled(count, -1)
    merged[index[chosen]] = labels[chosen]
    return merged
