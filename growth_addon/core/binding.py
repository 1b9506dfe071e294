"""Bind every vertex of a plant to a skeleton."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import TINY, Floats, Ints, chunks, dot, group_sum, length, rows, stacked, unit, vectors
from .cone import search
from .foliage import attach_leaves
from .front import find_stations
from .homes import Finder, find_homes, stretches_around
from .meetings import in_step
from .plant import Plant
from .skeleton import Skeleton
from .surface import Surface
from .table import ROWS_ALONG, Table, build_table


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


def bind(plant: Plant, skeleton: Skeleton, cone_angle: float) -> Binding:
    proxy, finder = plant.proxy, Finder(skeleton, plant.proxy.spacing)
    homes, rivals = find_homes(plant, finder)
    segments, along = _bind_wood(plant, skeleton, homes, rivals, cone_angle)
    homes[proxy.cell_of_vertex] = segments
    homes = skeleton.slide(homes, proxy.points)
    longest = float(skeleton.arcs.max())
    fine = skeleton.subdivided(max(longest / ROWS_ALONG, 1e-4))[0]
    steps, parted = in_step(skeleton, fine, proxy, homes)
    stations = find_stations(skeleton, fine, parted, homes, plant.wood.points, (segments, along))
    columns = [segments, along, stations.segments, stations.along]
    index = plant.wood_of_vertex.copy()

    def add(vertices: Ints, entries: Ints, *values: Floats) -> None:
        index[vertices] = len(columns[0]) + entries
        columns[:] = map(np.append, columns, values)

    foliage, hung_on = None, np.empty(0, int)
    if plant.foliage:
        foliage = attach_leaves(plant.foliage, proxy, skeleton, homes)
        hung_on = _same_places(skeleton, fine, foliage.segments, foliage.along)[0]
        vertices = np.flatnonzero(plant.foliage_of_vertex >= 0)
        own_rows = len(fine.points) + np.arange(len(hung_on))
        leaves = foliage.leaf_of_vertex[plant.foliage_of_vertex[vertices]]
        add(
            vertices, leaves, foliage.segments, foliage.along, own_rows, np.ones_like(foliage.along)
        )
    if len(loose := np.flatnonzero((index < 0) & ~plant.static)):
        points = plant.frame.inward(plant.positions[loose])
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
    displacements = plant.frame.outward(skeleton.point_at(segments, along)) - plant.positions
    gradients = (skeleton.arc_at(segments, along) / (longest + TINY)).clip(0, 1).astype(np.float32)
    displacements[plant.static], gradients[plant.static], table_rows[plant.static] = 0, 0, -1
    bulk = float(length(skeleton.project(homes, proxy.points)[1]).mean())
    table = build_table(fine, steps, foliage, hung_on, bulk)
    partners, leans = (
        np.append(c, np.float32(0)).take(plant.wood_of_vertex)
        for c in (stations.partners, stations.leans)
    )
    return Binding(displacements, gradients, table_rows, table_along, partners, leans, table)


def _bind_wood(
    plant: Plant, skeleton: Skeleton, homes: Ints, rivals: Ints, cone_angle: float
) -> tuple[Ints, Floats]:
    wood, proxy = plant.wood, plant.proxy
    stretches = [
        stretches_around(skeleton, s, proxy.points, proxy.spacing) for s in (homes, rivals)
    ]
    centres = proxy.points - plant.axes.project(plant.homes, proxy.points)[1]
    normals = outward_normals(wood, wood.points - rows(centres, proxy.cell_of_vertex))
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
        normals *= np.copysign(np.float32(1), dot(normals, rows(outward, corners)))[:, None]
        sums += group_sum(corners, normals, len(sums))
    return unit(sums)


def _same_places(
    skeleton: Skeleton, fine: Skeleton, segments: Ints, along: Floats
) -> tuple[Ints, Floats]:
    return fine.locate(skeleton.branches[segments], skeleton.arc_at(segments, along))
