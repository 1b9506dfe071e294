"""Read a mesh as one plant: what grows along a skeleton, and what that carries."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .geometry.arrays import Floats, Ints, Mask, among, filled, indices, through
from .geometry.cells import CellGraph
from .geometry.graph import marked_ancestors
from .geometry.surface import Frame, Surface
from .hints import Distance, Hints, Surroundings
from .parts import features, labelling
from .parts import organs as organ_parts
from .parts.attachments import Attachments, attach
from .parts.blooms import find_heads
from .parts.fused import cut_organs
from .parts.ground import RootHints
from .parts.kinds import UNMARKED, Kind
from .parts.labelling import Features, Label
from .parts.lone_blooms import is_lone_bloom
from .parts.made import is_lettering
from .parts.organs import Organs
from .parts.pieces import Pieces
from .parts.seating import Bearers, find_seats
from .parts.tracing import trace
from .parts.vessels import Vessel, find_vessel
from .skeletonize.axes import stand_in_axes, trace_axes
from .skeletonize.skeleton import Skeleton

_CURVE_TOLERANCE = 0.04  # radii: how far the editable curve may stray from the traced axis
_MOST_FOLDED_VERTICES = 1_000_000
_ROUNDS = 3  # in each, a lump may turn out to be a stem, which changes what touches what


@dataclass(frozen=True)
class Wood:
    """The stems and blades, which grow along the skeleton."""

    surface: Surface
    cell_graph: CellGraph
    cell_segments: Ints  # the segment of the axes that each cell belongs to
    cell_kinds: Ints
    area: float


@dataclass(frozen=True)
class Anatomy:
    """Lengths are in `frame`. Arrays are for the mesh's own vertices, with -1 for "in none"."""

    frame: Frame
    mesh: Surface  # in its own coordinates
    wood_of_vertex: Ints
    organ_of_vertex: Ints
    seams: Ints  # (2, n) the ends of each edge that runs from one part to another
    wood: Wood | None
    organs: Organs | None
    axes: Skeleton
    support_distance: Distance | None
    vessel: Vessel
    hangs: bool
    facings: Floats  # as in `Hints`

    @property
    def positions(self) -> Floats:
        return self.mesh.points

    def edges_among(self, vertices: Ints) -> Ints:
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


def analyse(
    mesh: Surface, pieces: Pieces, hints: Hints, surroundings: Surroundings | None, held: bool
) -> Anatomy:
    """`held` says that some of the surroundings were selected with the plant."""
    frame = pieces.frame
    root_hints = _root_hints(hints, pieces, surroundings, held)
    if not hints.find_leaves or is_lettering(pieces.surface, pieces.shapes):
        pieces = replace(pieces, marks=np.where(pieces.unlabelled, Kind.STEM, pieces.marks))
    elif pieces.unlabelled.all() and is_lone_bloom(pieces):
        pieces = replace(pieces, marks=filled(pieces.count, Kind.PETAL))
    pieces = pieces.with_cards_crossed()
    stems = (pieces.marks == Kind.STEM) & ~pieces.rigid
    tracing, fused = trace(pieces, stems | features.worth_tracing(pieces), hints.detail), None
    if tracing:
        pieces, fused = cut_organs(pieces, tracing, not held)
    known = features.of_shape(pieces, tracing, fused)
    allowed = labelling.allowed_by(
        pieces.marks, ~pieces.rigid & ~(fused.organs if fused else np.False_)
    )

    labels, links = labelling.choose(known, allowed), frame.inward(hints.links.reshape(-1, 3))
    rounds_left = _ROUNDS
    while True:
        rounds_left -= 1
        traced = labelling.TRACED[labels]
        if not (tracing and np.array_equal(traced, tracing.traced)):
            tracing = trace(pieces, traced, hints.detail)
        attachments = attach(pieces, tracing, labels == Label.BLADE, root_hints, links)
        if not attachments.probes or not rounds_left:
            break
        found = features.of_attachment(pieces, attachments)
        known |= {name: np.maximum(values, known.get(name, 0)) for name, values in found.items()}
        labels = labelling.choose(known, allowed)
        if np.array_equal(labelling.TRACED[labels], traced):
            blades = (labels == Label.BLADE)[tracing.pieces] if tracing else attachments.blades
            attachments = replace(attachments, blades=blades)
            break

    wood, axes = _wood(pieces, attachments)
    organs, organ_of_piece = _organs(pieces, attachments, wood, axes, known, allowed)
    organ_of_vertex, tracing = through(pieces.of_mesh_vertex, organ_of_piece), attachments.tracing
    in_wood = through(pieces.index, tracing.of_vertex) if tracing else filled(len(mesh.points), -1)
    if axes is None:
        assert organs
        axes = stand_in_axes(organs)
    seams = pieces.seams
    if seams.size:
        originals = filled(len(pieces.of_vertex) + 1, 0)
        originals[pieces.index] = indices(len(pieces.index))
        seams = originals[seams]
    return Anatomy(
        frame,
        mesh,
        np.where(organ_of_vertex < 0, in_wood, -1) if organs else in_wood,
        organ_of_vertex,
        seams,
        wood,
        organs,
        axes,
        root_hints.support_distance,
        root_hints.vessel,
        bool(tracing and tracing.survey.up < 0),
        frame.inward(hints.facings.reshape(-1, 3)).reshape(-1, 2, 3),
    )


def _distance_in_frame(surroundings: Surroundings, frame: Frame, places: Floats) -> Floats:
    return surroundings.distance(frame.outward(places)) / frame.size


def _root_hints(
    hints: Hints, pieces: Pieces, surroundings: Surroundings | None, held: bool
) -> RootHints:
    frame = pieces.frame
    chosen, marked, starts, origins = map(
        frame.inward, (hints.roots, hints.marked_roots, hints.starts, hints.origins)
    )
    if not surroundings:
        return RootHints(chosen, marked, starts, origins)
    distance = partial(_distance_in_frame, surroundings, frame)
    return RootHints(
        chosen, marked, starts, origins, distance, held, find_vessel(surroundings.corners, pieces)
    )


def _wood(pieces: Pieces, attachments: Attachments) -> tuple[Wood | None, Skeleton | None]:
    if not (tracing := attachments.tracing):
        return None, None
    cell_graph, blades = tracing.survey.cell_graph, attachments.blades
    area = float(pieces.shapes.areas[attachments.traced].sum())
    parents = attachments.forest.cells[: cell_graph.piece_count]
    axes, segments = trace_axes(tracing.survey, attachments.seeds(), parents, blades)
    kinds = np.where(blades, Kind.LEAF, Kind.STEM)[cell_graph.pieces]
    return Wood(tracing.surface, cell_graph, segments, kinds, area), axes


def _organs(
    pieces: Pieces,
    attachments: Attachments,
    wood: Wood | None,
    axes: Skeleton | None,
    known: Features,
    allowed: Mask,
) -> tuple[Organs | None, Ints]:
    """Also the organ that each piece is of, or -1."""
    organ_of_piece, first = filled(pieces.count, -1), len(attachments.blades)
    if not attachments.probes:
        return None, organ_of_piece
    own = np.flatnonzero(~attachments.traced)
    shapes, marks = pieces.shapes.take(own), pieces.marks[own]
    joints, bearers = attachments.forest.take(first + indices(len(own))), None
    if wood and axes:
        midribs = axes.branches[wood.cell_segments[wood.cell_kinds != Kind.STEM]]
        bearers = Bearers(
            axes, wood.cell_segments, ~among(midribs, len(axes.firsts))[axes.branches]
        )
    carriers = np.where(joints.parents < first, -1, joints.parents - first)
    seats = find_seats(shapes, attachments.probes, joints, carriers, bearers)

    showy = features.showiness(pieces, own, seats)
    blades = pieces.shapes.sizes[attachments.pieces_of_parts[:first][attachments.blades]]
    heads = find_heads(
        shapes,
        seats,
        known["sheet"][own],
        np.where(marks == UNMARKED, showy > 0.5, marks == Kind.PETAL),
        float(blades.min(initial=np.inf)),
    )
    known = known | features.of_seat(pieces, own, seats, heads, known)
    allowed = (
        allowed | (indices(len(Label)) == Label.SPUR) & allowed[:, [Label.STEM]]
    ) & ~labelling.TRACED
    labels = labelling.choose(known, allowed)[own]
    # A spur on another organ, like a vein on a leaf, is of that organ's kind.
    marked = (marks != UNMARKED) & ((marks != Kind.STEM) | pieces.rigid[own])
    kinds = labelling.KINDS[labels][
        marked_ancestors(seats.carriers, marked | (labels != Label.SPUR))
    ]
    thickets = known.get("thicket", np.zeros(pieces.count, bool))[own]
    bendable = ~pieces.rigid[own] | (~pieces.instanced[own] & (kinds == Kind.PETAL))
    organs = organ_parts.describe(shapes, kinds, seats, heads, bendable, thickets)
    organs, organ_of_piece[own] = organ_parts.without_ornaments(organs, marked)
    return organs, organ_of_piece
