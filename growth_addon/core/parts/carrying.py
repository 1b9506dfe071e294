"""Settle what carries what, and so where each traced piece starts to grow."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    among,
    distinct,
    gather,
    group_best,
    indices,
    running_total,
    stacked,
)
from ..geometry.graph import marked_ancestors
from ..geometry.nearest import nearest
from ..skeletonize.contours import Seeds
from ..skeletonize.seeding import joined, picked_seeds, seeds_at, standing_seeds
from ..skeletonize.survey import Survey
from . import forest, ground, sorting
from .forest import Constraints, Joints
from .ground import Clues, Footing
from .legs import find_soles
from .probes import Probes, scatter
from .sorting import Pieces, Tracing

_ROUNDS = 3  # in each, a lump may turn out to be a stem, which changes the contacts
_MOST_MEASURED = 5000  # organs whose distance to a support is asked for


@dataclass(frozen=True)
class Carrying:
    pieces: Pieces
    tracing: Tracing | None
    footing: Footing | None
    organ_of_piece: Ints  # -1 for one that is traced
    probes: Probes | None
    forest: Joints  # for each of the proxy's pieces, and then each organ
    picked: Ints  # the cells at which the artist has put roots

    def seeds(self, clues: Clues) -> list[Seeds]:
        """Where the traced pieces start. The first is the likeliest; a lump has others."""
        assert self.tracing and self.footing
        survey, footing = self.tracing.survey, self.footing
        own = self.forest.take(indices(survey.proxy.piece_count))
        given = among(survey.proxy.pieces[self.picked], len(own.hosts))
        rooted, carried = (own.cells < 0) & ~given, (own.cells >= 0) & ~given
        others = seeds_at(survey, own.entries[carried])
        if len(self.picked):
            others = joined(picked_seeds(survey, self.picked), others)
        standing = (survey.up > 0) & ~footing.drawn & ~self.pieces.blades[self.tracing.pieces]
        soles = find_soles(survey, rooted & standing)
        under = np.flatnonzero(soles >= 0)
        others = joined(Seeds(under, soles[under], np.zeros(len(under))), others)
        rooted &= ~among(survey.proxy.pieces[under], len(rooted))
        feet = ground.other_feet(survey, footing, rooted & standing)
        feet = ground.surfaced(survey, np.append(footing.bases[rooted], feet), footing.support_gaps)
        plain = ~standing[survey.piece_of_node[feet]]
        others = joined(seeds_at(survey, feet[plain]), others)
        return [joined(seeds, others) for seeds in standing_seeds(survey, feet[~plain])]


def find_carrying(
    pieces: Pieces, tracing: Tracing | None, clues: Clues, links: Floats, detail: float
) -> Carrying:
    """`links` are places in pairs: on a part, and on the part that it grows from."""
    for _ in range(_ROUNDS - 1):
        carrying = _choose(pieces, tracing, clues, links)
        if not carrying.probes:
            return carrying
        parts = np.append(
            tracing.pieces if tracing else indices(0), np.flatnonzero(carrying.organ_of_piece >= 0)
        )
        cells = carrying.forest.cells
        radii = (
            np.append(tracing.survey.girths[tracing.survey.contours.cell_segments], [0])[cells]
            if tracing
            else np.zeros(len(parts))
        )
        changed = sorting.reconsidered(pieces, parts, carrying.forest, radii)
        if np.array_equal(changed.traced, pieces.traced):
            return replace(carrying, pieces=changed)
        pieces, tracing = changed, sorting.trace(changed, detail)
    return _choose(pieces, tracing, clues, links)


def _choose(pieces: Pieces, tracing: Tracing | None, clues: Clues, links: Floats) -> Carrying:
    shapes, rigid = pieces.shapes, ~pieces.traced
    organ_of_piece = np.where(rigid, running_total(rigid) - 1, -1)
    survey, footing, blades, up = None, None, np.zeros(0, bool), 1
    if tracing:
        survey, blades = tracing.survey, pieces.blades[tracing.pieces]
        top = float(shapes.high[:, 2].max())
        if not clues.support_distance and not blades.all() and ground.hangs(survey, top):
            survey, up = Survey(survey.proxy, survey.contours, -1), -1
            tracing = replace(tracing, survey=survey)
    floors = shapes.low[:, 2] if up > 0 else -shapes.high[:, 2]
    if survey:
        solid = rigid & ~shapes.sheets
        footing = ground.find_footing(
            survey, blades, (floors[solid], shapes.extents[solid, 2] / 4), clues
        )
    organs = _organs(pieces, organ_of_piece, floors, clues) if rigid.any() else None

    def parts_at(places: Floats) -> tuple[Ints, Ints]:
        """The part at each place, and its cell there or -1."""
        cells = survey.proxy.points if survey else np.empty((0, 3), np.float32)
        owners = survey.proxy.pieces if survey else indices(0)
        if organs and len(places):
            owners = np.append(owners, len(blades) + organs.probes.owners)
            found = nearest(stacked(cells, organs.probes.points), places)[0]
        else:
            found = nearest(cells, places)[0] if len(places) else indices(0)
        return owners[found], np.where(found < len(cells), found, -1)

    roots, cells = parts_at(np.concatenate([clues.chosen, clues.marked]))
    if survey and len(clues.chosen):
        # A root that is picked near a leaf is meant for the stem there.
        cells[: len(clues.chosen)] = nearest(survey.proxy.points, clues.chosen)[0]
        roots = np.where(cells < 0, roots, survey.proxy.pieces[cells])
    guests, hosts = parts_at(links)[0].reshape(-1, 2).T
    constraints = Constraints(
        roots, bool(len(clues.chosen)), hosts[hosts != guests], guests[hosts != guests]
    )
    joints = forest.choose_forest(survey, footing, blades, organs, constraints)
    # A stem cannot start from an organ, so it starts from where that one hangs.
    below = joints.cells[marked_ancestors(joints.hosts, joints.cells >= 0)]
    joints = replace(joints, cells=np.where(indices(len(below)) < len(blades), below, joints.cells))
    probes = organs.probes if organs else None
    return Carrying(
        pieces, tracing, footing, organ_of_piece, probes, joints, distinct(cells[cells >= 0])
    )


def _organs(pieces: Pieces, organ_of_piece: Ints, floors: Floats, clues: Clues) -> forest.Organs:
    shapes, rigid, of_vertex = pieces.shapes, organ_of_piece >= 0, organ_of_piece[pieces.of_vertex]
    surface, index = pieces.surface.part(pieces.surface.faces_touching(of_vertex >= 0))
    probes = scatter(surface, of_vertex[index >= 0], int(rigid.sum()))
    gaps = np.full(probes.count, np.inf)
    if clues.support_distance and probes.count <= _MOST_MEASURED:
        lowest = group_best(probes.owners, -probes.points[:, 2], probes.count)
        gaps = clues.support_distance(gather(probes.points, lowest))
    return forest.Organs(
        probes,
        shapes.centres[rigid],
        shapes.sizes[rigid],
        ~shapes.sheets[rigid],
        floors[rigid],
        gaps,
    )
