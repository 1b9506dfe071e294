"""Settle what carries what, and so where each traced piece starts to grow."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    among,
    distinct,
    filled,
    gather,
    group_best,
    group_mean,
    indices,
    pair_keys,
    running_total,
    stacked,
)
from ..geometry.graph import components, marked_ancestors
from ..geometry.nearest import nearest
from ..skeletonize.contours import Seeds
from ..skeletonize.seeding import joined, picked_seeds, seeds_at, standing_seeds
from ..skeletonize.survey import Survey
from . import forest, ground
from .forest import Constraints, Joints, RigidParts
from .ground import Footing, RootHints
from .legs import find_soles
from .pieces import Pieces
from .probes import Probes, scatter
from .tracing import Tracing

_MOST_MEASURED = 5000  # organs whose distance to a support is asked for
_STALK = 8  # length over width


@dataclass(frozen=True)
class Attachments:
    """The forest's parts are the tracing's own pieces, and then the organs."""

    tracing: Tracing | None
    traced: Mask  # (pieces,)
    blades: Mask  # for each of the tracing's own pieces
    footing: Footing | None
    probes: Probes | None
    forest: Joints  # for each part
    picked: Ints  # the cells at which the artist has put roots
    leafy: bool  # it is mostly organs, some of which are one surface with their stems

    @property
    def pieces_of_parts(self) -> Ints:
        own = self.tracing.pieces if self.tracing else indices(0)
        return np.append(own, np.flatnonzero(~self.traced))

    @property
    def parent_radii(self) -> Floats:
        """For each part, how thick the stem is that carries it; 0 if none does."""
        if not self.tracing:
            return np.zeros(len(self.forest.cells))
        survey = self.tracing.survey
        return np.append(survey.girths[survey.contours.cell_segments], [0])[self.forest.cells]

    def seeds(self) -> list[Seeds]:
        """Where the traced pieces start. The first is the likeliest; a lump has others."""
        assert self.tracing and self.footing
        survey, footing = self.tracing.survey, self.footing
        own = self.forest.take(indices(survey.cell_graph.piece_count))
        given = among(survey.cell_graph.pieces[self.picked], len(own.parents))
        rooted, carried = (own.cells < 0) & ~given, (own.cells >= 0) & ~given
        others = seeds_at(survey, own.entries[carried])
        if len(self.picked):
            others = joined(picked_seeds(survey, self.picked), others)
        standing = (survey.up > 0) & ~footing.drawn & ~self.blades
        # What else of a leafy skin touches the ground is a root or a twig, and no leg.
        legged = standing & (not self.leafy)
        soles = find_soles(survey, rooted & legged)
        under = np.flatnonzero(soles >= 0)
        others = joined(Seeds(under, soles[under], np.zeros(len(under))), others)
        rooted &= ~among(survey.cell_graph.pieces[under], len(rooted))
        feet = ground.other_feet(survey, footing, rooted & legged)
        feet = ground.surfaced(survey, np.append(footing.bases[rooted], feet), footing.support_gaps)
        plain = ~standing[survey.piece_of_node[feet]]
        others = joined(seeds_at(survey, feet[plain]), others)
        return [joined(seeds, others) for seeds in standing_seeds(survey, feet[~plain])]


def attach(
    pieces: Pieces, tracing: Tracing | None, blades: Mask, root_hints: RootHints, links: Floats
) -> Attachments:
    """`links` are places in pairs: on a part, and on the part that it grows from."""
    shapes, survey, footing, up = pieces.shapes, None, None, 1
    traced = among(tracing.pieces if tracing else indices(0), pieces.count)
    blades = blades[tracing.pieces] if tracing else blades[:0]
    if tracing:
        survey, top = tracing.survey, float(shapes.high[:, 2].max())
        if not root_hints.support_distance and not blades.all() and ground.hangs(survey, top):
            survey, up = Survey(survey.cell_graph, survey.contours, -1), -1
            tracing = replace(tracing, survey=survey)
    floors = shapes.low[:, 2] if up > 0 else -shapes.high[:, 2]
    leafy = pieces.organ_faces is not None and shapes.areas @ traced < shapes.areas.sum() / 2
    if survey:
        solid = ~traced & ~shapes.sheets
        footing = ground.find_footing(
            survey, blades, (floors[solid], shapes.extents[solid, 2] / 4), root_hints, leafy
        )
        # Stems that start far above the foliage are carried by it.
        lowest = floors[~traced].min(initial=np.inf)
        if (
            up > 0
            and not root_hints.support_distance
            and footing.level > lowest + shapes.height / 4
        ):
            footing = replace(footing, level=float(lowest), on_ground=footing.on_ground & False)
    organs = None if traced.all() else _rigid_parts(pieces, ~traced, survey, floors, root_hints)

    def parts_at(places: Floats) -> tuple[Ints, Ints]:
        """The part at each place, and its cell there or -1."""
        if not len(places):
            return indices(0), indices(0)
        points, cells, owners = np.empty((0, 3), np.float32), indices(0), indices(0)
        if tracing:
            # With their vertices, since a leaf beside a stem is often nearer than a cell's middle.
            graph = tracing.survey.cell_graph
            points = stacked(graph.points, tracing.surface.points)
            cells = np.append(indices(len(graph.points)), graph.cell_of_vertex)
            owners = graph.pieces[cells]
        if organs:
            points = stacked(points, organs.probes.points)
            owners = np.append(owners, len(blades) + organs.probes.owners)
            cells = np.append(cells, filled(len(organs.probes.owners), -1))
        found = nearest(points, places)[0]
        return owners[found], cells[found]

    roots, cells = parts_at(np.concatenate([root_hints.chosen, root_hints.marked]))
    if survey and len(root_hints.chosen):
        # A root that is picked near a leaf is meant for the stem there.
        cells[: len(root_hints.chosen)] = nearest(survey.cell_graph.points, root_hints.chosen)[0]
        roots = np.where(cells < 0, roots, survey.cell_graph.pieces[cells])
    children, parents = parts_at(links)[0].reshape(-1, 2).T
    apart = parents != children
    constraints = Constraints(roots, bool(len(root_hints.chosen)), parents[apart], children[apart])
    joints = forest.choose_forest(survey, footing, blades, organs, constraints)
    # A stem cannot start from an organ, so it starts from where that one hangs.
    below = joints.cells[marked_ancestors(joints.parents, joints.cells >= 0)]
    joints = replace(joints, cells=np.where(indices(len(below)) < len(blades), below, joints.cells))
    probes = organs.probes if organs else None
    return Attachments(
        tracing, traced, blades, footing, probes, joints, distinct(cells[cells >= 0]), bool(leafy)
    )


def _rigid_parts(
    pieces: Pieces, rigid: Mask, survey: Survey | None, floors: Floats, root_hints: RootHints
) -> RigidParts:
    shapes = pieces.shapes
    of_vertex = np.where(rigid, running_total(rigid) - 1, -1)[pieces.of_vertex]
    surface, index = pieces.surface.part(pieces.surface.faces_touching(of_vertex >= 0))
    swatches = pieces.swatches and pieces.swatches.renumbered(of_vertex)
    probes = scatter(surface, of_vertex[index >= 0], int(rigid.sum()), swatches)
    gaps, stands = np.full(probes.count, np.inf), True
    if root_hints.support_distance and probes.count <= _MOST_MEASURED:
        lowest = group_best(probes.owners, -probes.points[:, 2], probes.count)
        gaps = root_hints.support_distance(gather(probes.points, lowest))
    if root_hints.surely_held and root_hints.vessel.rim > 0:
        # A leaf that trails against the outside of its pot does not stand on that.
        inside = among(probes.owners[root_hints.vessel.holds(probes.points)], probes.count)
        if inside.any() or survey:
            gaps, stands = np.where(inside, 0, np.inf), False
    return RigidParts(
        probes,
        shapes.centres[rigid],
        shapes.sizes[rigid],
        ~shapes.sheets[rigid],
        shapes.elongations[rigid] > _STALK,
        floors[rigid],
        gaps,
        stands,
        _seam_joints(pieces, of_vertex, shapes.areas[rigid], survey),
    )


def _seam_joints(
    pieces: Pieces, organ_of_vertex: Ints, areas: Floats, survey: Survey | None
) -> Joints:
    """A joint in the middle of each seam, by which a stem or a larger organ may carry an organ."""
    ends, first = pieces.seams, survey.cell_graph.piece_count if survey else 0
    ends = np.concatenate([ends, ends[::-1]], axis=1)
    children, parents = organ_of_vertex[ends]
    chosen = (children >= 0) & (np.append(areas, [np.inf])[parents] > areas[children])
    ends, children, parents = ends[:, chosen], children[chosen], parents[chosen]
    pair = np.unique(pair_keys(children, parents + 1, len(areas) + 1), return_inverse=True)[1]
    _, leaders, seam = np.unique(
        pair_keys(_stretches(pieces, ends), pair, len(pair)), return_index=True, return_inverse=True
    )
    places = group_mean(seam, gather(pieces.surface.points, ends[1]), len(leaders))
    children, parents, on_stem = children[leaders], parents[leaders] + first, parents[leaders] < 0
    cells = filled(len(leaders), -1)
    if survey and on_stem.any():
        cells[on_stem] = nearest(survey.cell_graph.points, places[on_stem])[0]
        parents[on_stem] = survey.cell_graph.pieces[cells[on_stem]]
    # Of several seams with a stem, the organ grows from a long and low one.
    shares = np.bincount(seam) / np.bincount(children, np.bincount(seam))[children]
    costs = (np.where(on_stem, 0.25, 0.5) + 0.1 * (1 - shares + places[:, 2])) * forest.JOINT
    return Joints(parents, first + children, costs, cells, places, filled(len(leaders), -1))


def _stretches(pieces: Pieces, ends: Ints) -> Ints:
    """For (2, n) edges across seams, the unbroken stretch of seam that each is in."""
    if not ends.size:
        return indices(0)
    edges, along = pieces.surface.edges, among(ends.ravel(), len(pieces.of_vertex))
    return components(len(along), *edges[:, along[edges[0]] & along[edges[1]]])[0][ends[0]]
