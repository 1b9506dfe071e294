"""Bind every vertex of a plant to a skeleton."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..anatomy import Anatomy, Wood
from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    cross,
    dot,
    filled,
    gather,
    group_mode,
    group_sum,
    indices,
    length,
    unit,
    vectors,
    whole,
)
from ..geometry.chunks import columns_in_chunks, side_by_side
from ..geometry.surface import Surface
from ..motion.holds import find_holds
from ..motion.rows import OrganVertices, Stems
from ..motion.style import stands_as_a_plant
from ..motion.table import ROWS_ALONG, Table, build_table
from ..parts.kinds import Kind
from ..skeletonize.skeleton import Skeleton
from .anchors import find_anchors, packed
from .blooms import as_wholes
from .cone import search
from .loops import find_loops, in_step
from .matching import Finder, match_cells, stretches_around
from .thickets import Parts, without_ties

_SHORTEST_ROW = 1e-4  # of the plant's size


@dataclass(frozen=True)
class Binding:
    """Each is (vertices,) or (vertices, 3), in the mesh's own coordinates. The table is in the
    anatomy's frame."""

    displacements: Floats
    gradients: Floats
    rows: Ints  # the table row that a vertex grows from; -1 if it stays put
    along: Floats  # and its share of that row's segment
    partners: Floats  # near a seam: a row and share on the other branch, packed
    leans: Floats  # and how far the vertex starts toward that
    kinds: Ints
    table: Table
    develops: bool  # whether it stands as a plant, so that Auto takes Develop
    longest: float  # path from a root to a tip


def bind(anatomy: Anatomy, skeleton: Skeleton, cone_angle: float) -> Binding:
    wood, organs, count = anatomy.wood, anatomy.organs, len(anatomy.positions)
    longest = float(skeleton.arcs.max())
    fine = skeleton.subdivided(max(longest / ROWS_ALONG, _SHORTEST_ROW))[0]
    finder = Finder(
        skeleton, wood.cell_graph.spacing if wood else longest / ROWS_ALONG + _SHORTEST_ROW
    )
    # Each vertex's reference (a segment and a share) and its anchor (a row, a share and a lean).
    columns = [
        np.zeros(count, kind) for kind in (np.int64, np.float32, np.int64, *[np.float32] * 3)
    ]
    stems, cell_segments = Stems.bare(fine), None
    if wood:
        found, stems, cell_segments = _bind_wood(anatomy, wood, finder, fine, cone_angle)
        columns = side_by_side(lambda values: values.take(anatomy.wood_of_vertex), found)
    segments, shares, rows, along, partners, leans = columns

    hung_on, in_organ = indices(0), np.flatnonzero(anatomy.organ_of_vertex >= 0)
    own, loose = anatomy.organ_of_vertex[in_organ], anatomy.wood_of_vertex < 0
    leans[loose] = 0
    if organs:
        hanging = organs.cells >= 0
        near = cell_segments[organs.cells] if cell_segments is not None else filled(len(hanging), 0)
        places = skeleton.project(near, organs.pivots)[0]
        hung_on = np.where(hanging, _same_places(skeleton, fine, near, places)[0], -1)
        segments[in_organ], shares[in_organ] = near[own], places[own]
        loose[in_organ] = ~hanging[own]
    if len(loose := np.flatnonzero(loose)):
        points = anatomy.frame.inward(anatomy.positions[loose])
        segments[loose] = finder(points)
        shares[loose] = skeleton.project(segments[loose], points)[0]
        rows[loose], along[loose] = _same_places(skeleton, fine, segments[loose], shares[loose])

    read = Parts(stems, organs, hung_on, anatomy.organ_of_vertex, rows, along, partners, leans)
    table, parts = _tabled(anatomy, without_ties(anatomy, as_wholes(anatomy, read)))
    kinds = table.kind.take(parts.rows)
    if organs:  # a thicket or a bloom has rows of one kind for parts of all kinds
        kinds[np.isin(kinds, (Kind.CROWN, Kind.PETAL))] = Kind.STEM
        kinds[in_organ] = organs.kinds[own]

    def stored(part: slice) -> tuple[Floats, Floats]:
        at = segments[part], shares[part]
        references, arcs = anatomy.frame.outward(skeleton.point_at(*at)), skeleton.arc_at(*at)
        gradients = (arcs / (longest + TINY)).clip(0, 1).astype(np.float32)
        return references - anatomy.positions[part], gradients

    displacements, gradients = columns_in_chunks(stored, count)
    develops = stands_as_a_plant(anatomy, table)
    return Binding(
        displacements,
        gradients,
        parts.rows,
        parts.along,
        parts.partners,
        parts.leans,
        kinds,
        table,
        develops,
        longest * anatomy.frame.size,
    )


def _tabled(anatomy: Anatomy, parts: Parts) -> tuple[Table, Parts]:
    """The table, and the parts with the rows in it that their organs' vertices follow."""
    rows, along, in_organ = parts.rows, parts.along, np.flatnonzero(parts.organ_of_vertex >= 0)
    on_stems = parts.organ_of_vertex < 0 if len(in_organ) else slice(0)
    seams = anatomy.seams[parts.organ_of_vertex[anatomy.seams] >= 0]
    vertices = OrganVertices(
        anatomy.frame.inward(gather(anatomy.positions, in_organ)),
        parts.organ_of_vertex[in_organ],
        anatomy.edges_among(in_organ),
        np.searchsorted(in_organ, seams),
    )
    holds = find_holds(parts.stems, anatomy.support_distance, anatomy.vessel)
    table, flaps = build_table(
        parts.stems, (rows[on_stems], along[on_stems]), parts.organs, parts.hung_on, vertices, holds
    )
    rows[in_organ], along[in_organ] = flaps.of_vertex, flaps.along
    parts.partners[in_organ], parts.leans[in_organ] = (
        packed(flaps.partners, flaps.along),
        flaps.leans,
    )
    return table, parts


def _bind_wood(
    anatomy: Anatomy, wood: Wood, finder: Finder, fine: Skeleton, cone_angle: float
) -> tuple[list[Floats], Stems, Ints]:
    """The wood's six vertex columns, what is known of each row, and each cell's segment."""
    skeleton, cell_graph = finder.skeleton, wood.cell_graph
    cell_segments, rivals = match_cells(wood, anatomy.axes, finder)
    segments, shares = _references(
        wood, anatomy.axes, skeleton, (cell_segments, rivals), cone_angle
    )
    cell_segments[cell_graph.cell_of_vertex] = segments
    loops, branches = find_loops(skeleton, fine, cell_graph, cell_segments), len(skeleton.firsts)
    pieces = group_mode(skeleton.branches[cell_segments], cell_graph.pieces, branches)
    grafted = pieces != pieces[skeleton.branches[skeleton.tails[skeleton.firsts]]]
    anchors = find_anchors(skeleton, fine, loops, wood.surface.points, (segments, shares), grafted)
    along, offsets = skeleton.project(cell_segments, cell_graph.points)
    cell_rows = _same_places(skeleton, fine, cell_segments, along)[0]
    kinds = group_mode(skeleton.branches[cell_segments], wood.cell_kinds, branches).clip(
        min=Kind.STEM
    )
    stems = Stems.measured(
        fine,
        in_step(fine, loops),
        loops.ends.ravel(),
        kinds[fine.branches],
        cell_rows,
        length(offsets),
        wood.area,
        anchors.segments,
    )
    columns = [segments, shares, anchors.segments, anchors.along, anchors.partners, anchors.leans]
    return columns, stems, cell_segments


def _references(
    wood: Wood, axes: Skeleton, skeleton: Skeleton, candidates: tuple[Ints, Ints], cone_angle: float
) -> tuple[Ints, Floats]:
    surface, cell_graph = wood.surface, wood.cell_graph
    stretches = [
        stretches_around(skeleton, each, cell_graph.points, cell_graph.spacing)
        for each in candidates
    ]
    centres = cell_graph.points - axes.project(wood.cell_segments, cell_graph.points)[1]
    normals = outward_normals(surface, surface.points - gather(centres, cell_graph.cell_of_vertex))

    def searched(part: slice) -> tuple[Ints, Floats]:
        own = [stretch.of(cell_graph.cell_of_vertex[part]) for stretch in stretches]
        return search(skeleton, vectors(surface.points[part]), unit(normals[part]), own, cone_angle)

    segments, along = columns_in_chunks(searched, len(normals))
    return segments, along


def outward_normals(surface: Surface, outward: Floats) -> Floats:
    """For each vertex, the sum of its faces' area normals, each turned to agree with `outward`.

    The mesh's own normals may be flipped, mixed, split or painted by hand.
    """
    firsts, sides = surface.starts[:-1], np.diff(surface.starts)

    def of_faces(part: slice) -> tuple[Floats, ...]:
        # Four corners evenly around a face. A triangle has its first twice.
        quad = [whole(surface.corners.take(firsts[part] + k * sides[part] // 4)) for k in range(4)]
        a, b, c, d = (gather(surface.points, corner) for corner in quad)
        normals = cross(c - a, d - b)
        agreement = dot(normals, gather(outward, quad[1]) + gather(outward, quad[3]))
        return tuple(normals.T * np.copysign(np.float32(1), agreement))

    corners = whole(surface.corners)
    sums = side_by_side(
        lambda column: group_sum(corners, column.astype(np.float64).repeat(sides), len(outward)),
        columns_in_chunks(of_faces, len(sides)),
    )
    return np.array(sums).T


def _same_places(
    skeleton: Skeleton, fine: Skeleton, segments: Ints, along: Floats
) -> tuple[Ints, Floats]:
    return fine.locate(skeleton.branches[segments], skeleton.arc_at(segments, along))
