"""Turn what the artist points at into a mark."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ...core.geometry.arrays import (
    Floats,
    Ints,
    Mask,
    among,
    filled,
    gather,
    indices,
    length,
    running_total,
)
from ...core.geometry.graph import path_maxima
from ...core.parts.kinds import Kind
from ...core.parts.picking import Picker, bloom_at, first_hit
from ...errors import GrowthError
from ..binding import live, migrations, storing
from ..blender import attributes
from ..blender.changes import Changes, leave_edit_mode, temporarily
from ..playback import probes
from ..reading.bodies import SELECTED
from ..store import marks, schema
from ..store.marks import Mark
from ..store.plants import Plant

BLOOM = "BLOOM"  # marks as petals all of the bloom at a place
_MOST_PLACES = 5000
_STRAY = 0.1  # of a piece
_CANDIDATES = 200  # triangles whose boxes are nearest to a place
_FARTHEST = 0.25  # of the plant's diagonal: a place that is farther from it points at nothing

Place = Any  # three numbers in world space, on the finished plant


@dataclass(frozen=True)
class Where:
    """One of these; with none, the selected vertices."""

    place: Place | None = None
    material: str = ""
    group: str = ""


class Finished:
    """A plant's fully grown geometry in world space, with the row of each vertex."""

    def __init__(self, plant: Plant) -> None:
        self.plant, self.hosts = plant, list(plant.hosts)
        with temporarily() as looking:
            live.play(looking, self.hosts)
            probes.mute_after(looking, self.hosts, with_growth=True)
            mesh = live.merged_copy(looking, self.hosts, np.eye(4))
            self.surface, count = attributes.read_surface(mesh), len(mesh.vertices)
            self.rows = attributes.read(mesh, schema.ROW).astype(np.int64)
            self.selected = attributes.read_or_zeros(mesh, SELECTED, count) > 0
            self.counts = [len(live.mesh_of(obj).vertices) for obj in live.evaluated(self.hosts)]

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.surface)

    def at(self, place: Place | None) -> Ints:
        """The vertex of the face that is nearest to a place, or else the selected ones."""
        if place is None:
            if not self.selected.any() or self.selected.all():
                raise GrowthError(
                    f'{"All" if self.selected.any() else "None"} of "{self.plant.lead.name}" is '
                    "selected. Select just the faces to mark in Edit Mode, or give a place."
                )
            return np.flatnonzero(self.selected)
        # By faces, since on a coarse mesh the nearest vertex may well be another part's.
        at, triangles = _coordinates(place), self.surface.triangles
        corners = np.array([gather(self.surface.points, each) for each in triangles])
        near = np.argsort(length(at - at.clip(corners.min(axis=0), corners.max(axis=0))))[
            :_CANDIDATES
        ]
        points = corners[:, near].transpose(1, 0, 2).reshape(-1, 3)
        tree: Any = BVHTree.FromPolygons(
            points.tolist(), indices(len(points)).reshape(-1, 3).tolist()
        )
        _, _, found, gap = tree.find_nearest(at.tolist())
        if found is None or gap > _FARTHEST * np.linalg.norm(np.ptp(self.surface.points, axis=0)):
            raise GrowthError(
                f"The place ({', '.join(f'{each:g}' for each in at)}) is far from every part of "
                f'"{self.plant.lead.name}". Give one on the finished plant, in world space.'
            )
        face = near[found]
        return triangles[length(corners[:, face] - at).argmin(keepdims=True), face].astype(np.int64)

    def parts_like(self, vertex: int) -> Mask:
        """(vertices,): the pieces like the one at a vertex, each with the rest of its organ.

        An organ may be several pieces, and a mark on only the lesser of them would be lost.
        """
        like, table = self.picker.like_pieces(vertex), self.plant.table
        branches = attributes.read(table, schema.BRANCH).astype(np.int64)
        organs = np.append(np.where(attributes.read(table, schema.RIGID), branches, -1), [-1])
        organs = organs[self.rows]
        return like | np.isin(organs, organs[like & (organs >= 0)]) | self.part_at(vertex)

    def part_at(self, vertex: int) -> Mask:
        """(vertices,): an organ, or a branch with all of its own piece that grows from it."""
        piece, row = self.picker.whole_pieces(filled(1, vertex)), self.rows[vertex]
        if row < 0:
            return piece & (self.rows < 0)
        parents, branches = (
            attributes.read(self.plant.table, name) for name in (schema.PARENT, schema.BRANCH)
        )
        own = branches == branches[row]
        rigid = attributes.read(self.plant.table, schema.RIGID)[row]
        chosen = np.append(own if rigid else path_maxima(parents, own), False)[self.rows]
        # A few stray vertices are no part of their own.
        nearly_all = (piece & ~chosen).sum() < _STRAY * piece.sum()
        return chosen if rigid else piece & (chosen | nearly_all)

    def bloom_at(self, vertex: int) -> Mask:
        table, pieces = self.plant.table, self.picker.piece_of_vertex
        if self.rows[vertex] < 0:
            return self.part_at(vertex)
        parents = attributes.read(table, schema.PARENT).astype(np.int64)
        matrix = np.array(self.plant.lead.matrix_world)
        places = attributes.transformed(attributes.positions(table), matrix)
        return bloom_at(self.surface, pieces, self.rows, parents, places, vertex)

    def local(self, vertices: Ints) -> list[list[float]]:
        into = np.linalg.inv(np.array(self.plant.lead.matrix_world))
        return attributes.transformed(self.surface.points[vertices], into).tolist()

    def flag(self, changes: Changes, layer: Any, chosen: Mask) -> Mask:
        """Put a layer on the meshes that hold some of the vertices; gives those that none does."""
        left = chosen.copy()
        for obj, own in zip(
            self.hosts, np.split(left, running_total(np.array(self.counts))[:-1]), strict=True
        ):
            if own.any() and _holds_marks(obj):
                count = len(obj.data.vertices)
                attributes.replace(changes, obj.data, layer, own[:count])
                own[:count] = False
        return left


def _coordinates(place: Place, name: str = "place") -> Floats:
    with suppress(TypeError, ValueError, ReferenceError):
        if (at := np.asarray(place, float)).shape == (3,) and np.isfinite(at).all():
            return at
    raise GrowthError(f"{name} is {place!r}. Give three numbers, in world space.")


def place_under(plant: Plant, origin: Any, direction: Any) -> Place | None:
    """Where on the finished plant a ray meets the plant as it shows now."""
    with temporarily() as looking:
        leave_edit_mode(looking)
        migrations.migrate(looking, plant)
        finished = Finished(plant)
        live.play(looking, finished.hosts)
        probes.mute_after(looking, finished.hosts, with_growth=True)
        points = live.points(finished.hosts, np.eye(4))
    triangles = finished.surface.triangles
    hit = first_hit(points, triangles, np.array(origin), np.array(direction))
    return hit and tuple(hit[1] @ finished.surface.points[triangles[:, hit[0]]])


def _holds_marks(obj: Any) -> bool:
    return storing.reads_own_mesh(obj) and not obj.data.library


def kind_mark(changes: Changes, plant: Plant, kind: str, where: Where, like: bool) -> Mark:
    if (name := kind.upper()) not in (*Kind.__members__, marks.ROOT, BLOOM):
        raise GrowthError(f"kind is {kind!r}. Give one of {', '.join(Kind.__members__)}, {BLOOM}.")
    whole_bloom, name = name == BLOOM, Kind.PETAL.name if name == BLOOM else name
    mark = Mark(marks.next_number(), name, material=where.material, group=where.group)
    if where.material or where.group:
        return mark
    finished = Finished(plant)
    vertices = finished.at(where.place)
    if name == marks.ROOT:
        return _at_vertices(changes, finished, mark, [vertices])
    chosen = among(vertices, len(finished.rows))
    if where.place is not None or like:
        chosen = (finished.parts_like if like else finished.part_at)(int(vertices[0]))
    if whole_bloom and where.place is not None:
        chosen = finished.bloom_at(int(vertices[0]))
    left = np.flatnonzero(finished.flag(changes, mark.layer(), chosen))
    one_of_each = left[np.unique(finished.picker.piece_of_vertex[left], return_index=True)[1]]
    return replace(
        mark, places=finished.local(one_of_each), on_vertices=len(left) < int(chosen.sum())
    )


def _at_vertices(changes: Changes, finished: Finished, mark: Mark, sides: list[Ints]) -> Mark:
    count = len(finished.rows)
    held = [
        not finished.flag(changes, mark.layer(i), among(v, count)).any()
        for i, v in enumerate(sides)
    ]
    places = [
        place for each in sides for place in finished.local(each[:: len(each) // _MOST_PLACES + 1])
    ]
    return replace(mark, places=places, on_vertices=any(held))


def parent_mark(changes: Changes, plant: Plant, place: Place | None, host: Place) -> Mark:
    if host is None:
        raise GrowthError("host is None. Give a place on the part that the other grows from.")
    finished = Finished(plant)
    sides = [finished.at(place)[:1], finished.at(host)]
    if len(set(finished.picker.piece_of_vertex[np.concatenate(sides)])) == 1:
        raise GrowthError(
            f'Both places are on one piece of "{plant.lead.name}". Pick the part, and then another '
            "that it grows from; or edit the skeleton."
        )
    return _at_vertices(changes, finished, Mark(marks.next_number(), marks.PARENT), sides)


def facing_mark(changes: Changes, plant: Plant, place: Place | None, direction: Any) -> Mark:
    if not (ahead := _coordinates(direction, "direction")).any():
        raise GrowthError("direction is zero. Give the way that the bloom faces, in world space.")
    finished = Finished(plant)
    vertex = finished.at(place)[:1]
    kinds = np.append(attributes.read(plant.table, schema.ROW_KIND), [Kind.SUPPORT])
    if kinds[finished.rows[vertex[0]]] != Kind.PETAL:
        raise GrowthError(
            f'That part of "{plant.lead.name}" is not in a bloom. Mark it as a Whole Bloom first.'
        )
    mark = _at_vertices(changes, finished, Mark(marks.next_number(), marks.FACING), [vertex])
    ahead = np.linalg.inv(np.array(plant.lead.matrix_world)[:3, :3]) @ ahead
    beyond = mark.places[0] + ahead / np.linalg.norm(ahead)
    return replace(mark, places=[*mark.places, beyond.tolist()])


def timing_mark(changes: Changes, plant: Plant, place: Place | None) -> Mark:
    finished = Finished(plant)
    vertices = finished.at(place)
    if not len(vertices := vertices[finished.rows[vertices] >= 0]):
        raise GrowthError(f'That part of "{plant.lead.name}" stays put. Pick a branch that grows.')
    rows = finished.rows[vertices]
    vertex = vertices[np.argsort(rows)[len(rows) // 2 :][:1]]
    mark = _at_vertices(changes, finished, Mark(marks.next_number(), marks.TIMING), [vertex])
    # Its place is on the axis, so that it is nearer to its own branch than to any other.
    return replace(mark, places=attributes.positions(plant.table)[finished.rows[vertex]].tolist())
