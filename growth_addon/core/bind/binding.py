"""Bind every vertex of a plant to a skeleton."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..anatomy import Anatomy
from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    chunks,
    dot,
    gather,
    group_sum,
    length,
    stacked,
    unit,
    vectors,
)
from ..geometry.surface import Surface
from ..motion.table import ROWS_ALONG, Table, build_table
from ..skeletonize.meetings import in_step
from ..skeletonize.skeleton import Skeleton
from .anchors import find_anchors
from .cone import search
from .foliage import attach_leaves
from .matching import Finder, match_cells, stretches_around


@dataclass(frozen=True)
class Binding:
    """Per vertex of the mesh, in the mesh's own coordinates; the table is in the plant's frame."""

    displacements: Floats
    gradients: Floats
    rows: Ints  # the table row that a vertex grows from; -1 if it stays put
    along: Floats  # and its share of that row's segment
    partners: Floats  # near a seam: a row and share on the other branch, packed
    leans: Floats  # and how far the vertex starts toward that
    table: Table


def bind(anatomy: Anatomy, skeleton: Skeleton, cone_angle: float) -> Binding:
    proxy, finder = anatomy.proxy, Finder(skeleton, anatomy.proxy.spacing)
    cell_segments, rivals = match_cells(anatomy, finder)
    segments, along = _bind_wood(anatomy, skeleton, cell_segments, rivals, cone_angle)
    cell_segments[proxy.cell_of_vertex] = segments
    cell_segments = skeleton.slide(cell_segments, proxy.points)
    longest = float(skeleton.arcs.max())
    fine = skeleton.subdivided(max(longest / ROWS_ALONG, 1e-4))[0]
    steps, parted = in_step(skeleton, fine, proxy, cell_segments)
    anchors = find_anchors(
        skeleton, fine, parted, cell_segments, anatomy.wood.points, (segments, along)
    )
    columns = [segments, along, anchors.segments, anchors.along]
    index = anatomy.wood_of_vertex.copy()

    def add(vertices: Ints, entries: Ints, *values: Floats) -> None:
        index[vertices] = len(columns[0]) + entries
        columns[:] = map(np.append, columns, values)

    foliage, hung_on = None, np.empty(0, int)
    if anatomy.foliage:
        foliage = attach_leaves(anatomy.foliage, proxy, skeleton, cell_segments)
        hung_on = _same_places(skeleton, fine, foliage.segments, foliage.along)[0]
        vertices = np.flatnonzero(anatomy.foliage_of_vertex >= 0)
        own_rows = len(fine.points) + np.arange(len(hung_on))
        leaves = foliage.leaf_of_vertex[anatomy.foliage_of_vertex[vertices]]
        add(
            vertices, leaves, foliage.segments, foliage.along, own_rows, np.ones_like(foliage.along)
        )
    if len(loose := np.flatnonzero((index < 0) & ~anatomy.static)):
        points = anatomy.frame.inward(anatomy.positions[loose])
        found = finder(points)
        shares = skeleton.project(found, points)[0]
        add(
            loose,
            np.arange(len(loose)),
            found,
            shares,
            *_same_places(skeleton, fine, found, shares),
        )

    segments, along, table_rows, table_along = (column.take(index) for column in columns)
    displacements = anatomy.frame.outward(skeleton.point_at(segments, along)) - anatomy.positions
    gradients = (skeleton.arc_at(segments, along) / (longest + TINY)).clip(0, 1).astype(np.float32)
    displacements[anatomy.static], gradients[anatomy.static], table_rows[anatomy.static] = 0, 0, -1
    bulk = float(length(skeleton.project(cell_segments, proxy.points)[1]).mean())
    table = build_table(fine, steps, foliage, hung_on, bulk)
    partners, leans = (
        np.append(c, np.float32(0)).take(anatomy.wood_of_vertex)
        for c in (anchors.partners, anchors.leans)
    )
    return Binding(displacements, gradients, table_rows, table_along, partners, leans, table)


def _bind_wood(
    anatomy: Anatomy, skeleton: Skeleton, cell_segments: Ints, rivals: Ints, cone_angle: float
) -> tuple[Ints, Floats]:
    wood, proxy = anatomy.wood, anatomy.proxy
    stretches = [
        stretches_around(skeleton, s, proxy.points, proxy.spacing) for s in (cell_segments, rivals)
    ]
    centres = proxy.points - anatomy.axes.project(anatomy.cell_segments, proxy.points)[1]
    normals = outward_normals(wood, wood.points - gather(centres, proxy.cell_of_vertex))
    segments, along = np.empty(len(normals), int), np.empty(len(normals), np.float32)
    for part in chunks(len(normals)):
        own = [stretch.of(proxy.cell_of_vertex[part]) for stretch in stretches]
        points = vectors(wood.points[part])
        segments[part], along[part] = search(skeleton, points, normals[part], own, cone_angle)
    return segments, along


def outward_normals(surface: Surface, outward: Floats) -> Floats:
    """Area-weighted vertex normals, each face turned to agree with `outward` at the vertex.

    The mesh's own normals may be flipped, mixed, split or painted by hand.
    """
    sums = np.zeros_like(surface.points)
    # Quarters bound the memory. Smaller parts would need `np.add.at`, which is slow in numpy 1.24.
    for faces in np.array_split(np.arange(len(surface.starts) - 1), 4):
        triangles = surface.fans(faces).astype(np.int64)
        corners, normals = triangles.ravel(), stacked(*[surface.area_normals(triangles)] * 3)
        normals *= np.copysign(np.float32(1), dot(normals, gather(outward, corners)))[:, None]
        sums += group_sum(corners, normals, len(sums))
    return unit(sums)


def _same_places(
    skeleton: Skeleton, fine: Skeleton, segments: Ints, along: Floats
) -> tuple[Ints, Floats]:
    return fine.locate(skeleton.branches[segments], skeleton.arc_at(segments, along))
