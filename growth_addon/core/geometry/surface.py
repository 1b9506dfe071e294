"""The plant as one welded surface of unit size, whatever its seams, units and place."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import (
    Floats,
    Ints,
    Mask,
    cross,
    distinct,
    filled,
    gather,
    grid_keys,
    indices,
    length,
    lookup,
    pair_keys,
    ragged,
    running_total,
    vectors,
)
from .chunks import in_chunks
from .graph import components

_WELD_CELLS = 1 << 16  # across the diagonal
_WELD_OVERLAP = 1 / 16  # of a cell: vertices this close always weld, about 1e-6 of the diagonal
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing
_AREA_SAMPLE = 8000


@dataclass(frozen=True)
class Surface:
    """Convex faces: face i has the vertices corners[starts[i]:starts[i + 1]]."""

    points: Floats  # (n, 3)
    edges: Ints  # (2, e)
    corners: Ints
    starts: Ints  # one more than there are faces

    @cached_property
    def triangles(self) -> Ints:
        """(3, t) vertex indices."""
        return np.concatenate(in_chunks(self.fans, len(self.starts) - 1), axis=1)

    @property
    def is_closed(self) -> bool:
        """Whether there are just enough edges for each to have two faces."""
        return 2 * self.edges.shape[1] == len(self.corners)

    def fans(self, faces: Ints | slice) -> Ints:
        """(3, t) triangles of some faces."""
        firsts = self.starts[:-1][faces]
        face, step = ragged(self.starts[1:][faces] - firsts - 2)
        first = firsts.astype(np.int64).take(face)
        return self.corners.take(np.array([first, first + step + 1, first + step + 2]))

    def area_normals(self, triangles: Ints) -> Floats:
        """Each triangle's normal, as long as its area."""
        first, second, third = (gather(self.points, corner) for corner in triangles)
        return cross(second - first, third - first) / 2

    def estimate_area(self) -> float:
        count = len(self.starts) - 1
        faces = indices(min(count, _AREA_SAMPLE))
        if count > _AREA_SAMPLE:
            faces = np.sort(np.random.default_rng(0).integers(count, size=_AREA_SAMPLE))
        sampled = length(self.area_normals(self.fans(faces))).sum()
        return float(sampled) * count / len(faces)

    def faces_within(self, vertices: Mask) -> Mask:
        return np.logical_and.reduceat(vertices[self.corners], self.starts[:-1])

    def faces_touching(self, vertices: Mask) -> Mask:
        return np.logical_or.reduceat(vertices[self.corners], self.starts[:-1])

    def of_vertices(self, chosen: Mask) -> Surface:
        """Some vertices, loose or not, with the edges and faces among them."""
        index, sides, faces = (
            running_total(chosen) - 1,
            np.diff(self.starts),
            self.faces_within(chosen),
        )
        return Surface(
            gather(self.points, np.flatnonzero(chosen)),
            index[self.edges[:, chosen[self.edges].all(axis=0)]],
            index[self.corners[faces.repeat(sides)]],
            np.append([0], running_total(sides[faces])),
        )

    def part(self, faces: Mask | None = None) -> tuple[Surface, Ints]:
        """Some faces, or all, with no loose edge or vertex; and each vertex's new index or -1."""
        corners, starts = self.corners, self.starts
        if faces is not None:
            sides = np.diff(starts)
            corners, starts = (
                corners[faces.repeat(sides)],
                np.append([0], running_total(sides[faces])),
            )
        used = np.zeros(len(self.points), bool)
        in_chunks(lambda part: used.put(corners[part].astype(np.int64), True), len(corners))
        if used.all():
            return Surface(self.points, self.edges, corners, starts), indices(len(used))
        index = np.where(used, running_total(used) - 1, -1)
        edges = index[self.edges[:, used[self.edges].all(axis=0)]]
        return Surface(
            gather(self.points, np.flatnonzero(used)), edges, index[corners], starts
        ), index


@dataclass(frozen=True)
class Frame:
    """Takes a box to the positive octant with a diagonal of one, so tolerances are relative."""

    corner: Floats
    size: float

    @staticmethod
    def around(points: Floats) -> Frame:
        low, high = points.min(axis=0), points.max(axis=0)
        return Frame(low, float(np.linalg.norm(high.astype(np.float64) - low)) or 1.0)

    def inward(self, points: Floats) -> Floats:
        return vectors((points - self.corner) / self.size)

    def outward(self, points: Floats) -> Floats:
        return points * self.size + self.corner


def welded(surface: Surface, allowed: Mask | None = None) -> tuple[Surface, Ints]:
    """Close the seams of a surface of unit size, or those among the `allowed` vertices.

    Also gives each vertex's new index.
    """
    count = len(surface.points)
    if allowed is None:
        first, second = _coincident_pairs(surface.points)
    else:
        some = np.flatnonzero(allowed)
        first, second = (
            some[np.array(_coincident_pairs(gather(surface.points, some)))]
            if len(some)
            else (some, some)
        )
    if not len(first):
        return surface, indices(count)
    involved, pairs = np.unique(np.append(first, second), return_inverse=True)
    places = components(len(involved), *pairs.reshape(2, -1))[0]
    joins = _along_seams(surface, involved, places)
    groups, merged = components(len(involved), *joins)
    if merged > places.max() + 1:
        joins = np.concatenate([joins, _at_corners(surface, involved, places, joins)], axis=1)
        groups, merged = components(len(involved), *joins)
    leaders = np.empty(merged, np.int64)
    leaders[groups] = involved
    kept = np.ones(count, bool)
    kept[involved], kept[leaders] = False, True
    index = running_total(kept) - 1
    index[involved] = index[leaders][groups]
    points = surface.points.T.compress(kept, axis=1).T
    return Surface(
        points, lookup(index, surface.edges), lookup(index, surface.corners), surface.starts
    ), index


def _along_seams(surface: Surface, involved: Ints, places: Ints) -> Ints:
    """(2, n) pairs among `involved` that are the same ends of coincident edges.

    Leaves that only spring from one point have no edge in common, and stay apart.
    """
    index = filled(len(surface.points), -1)
    index[involved] = indices(len(involved))
    inside = index >= 0

    def among_involved(part: slice) -> Ints:
        some = surface.edges[:, part]
        some = some[:, np.flatnonzero(inside.take(some[0]))]
        return index.take(some.compress(inside.take(some[1]), axis=1))

    edges = np.concatenate(in_chunks(among_involved, surface.edges.shape[1]), axis=1)
    ends = places.take(edges)
    edges = np.where(ends[0] > ends[1], edges[::-1], edges)
    keys = pair_keys(ends.min(axis=0), ends.max(axis=0), len(places))
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys.take(order)) == 0)
    twins = np.array([edges.take(order.take(same + step), axis=1).ravel() for step in (0, 1)])
    return np.concatenate([twins, edges[:, ends[0] == ends[1]]], axis=1)


def _at_corners(surface: Surface, involved: Ints, places: Ints, seams: Ints) -> Ints:
    """Pairs among `involved` by which pieces that each touch others in several places meet."""
    links = np.concatenate([surface.edges, involved[seams]], axis=1, dtype=np.int64)
    labels, count = components(len(surface.points), *links)
    pieces = labels[involved]
    at, touching = np.divmod(distinct(pair_keys(places, pieces, count)), count)
    several = np.bincount(touching[np.bincount(at)[at] > 1], minlength=count) > 1
    chosen = np.flatnonzero(several[pieces])
    leaders = filled(len(places), 0)
    leaders[places[chosen]] = chosen
    return np.array([chosen, leaders[places[chosen]]])


def _coincident_pairs(points: Floats) -> tuple[Ints, Ints]:
    # Sorting short hashes is far quicker than sorting indices, and clears most vertices.
    def hashed(part: slice) -> tuple[Ints, Ints, Ints]:
        keys, owners = _weld_keys(points, part)
        return keys, owners, (keys.view(np.uint64) * _SCRAMBLE >> np.uint64(32)).astype(np.uint32)

    keyed = in_chunks(hashed, len(points))
    hashes = [each[2] for each in keyed]
    in_order = np.concatenate(hashes)
    in_order.sort()
    repeated = np.zeros(1 << 20, bool)
    repeated[in_order[1:][in_order[1:] == in_order[:-1]] >> 12] = True
    suspects = [repeated.take((some >> 12).astype(np.int64)) for some in hashes]
    keys, owners = (
        np.concatenate([pair[side][mask] for pair, mask in zip(keyed, suspects, strict=True)])
        for side in (0, 1)
    )
    order = np.argsort(keys)
    same = np.flatnonzero(np.diff(keys[order]) == 0)
    return owners[order[same]], owners[order[same + 1]]


def _weld_keys(points: Floats, part: slice) -> tuple[Ints, Ints]:
    """Grid cells and their vertices; a vertex next to a wall is also in the cell beyond it."""
    scaled = points[part] * _WELD_CELLS
    cells = scaled.astype(np.int32)
    at_wall = (scaled + _WELD_OVERLAP).astype(np.int32) != cells
    keys, owners = grid_keys(cells), np.arange(len(cells), dtype=np.int32)
    for axis, step in enumerate((1 << 42, 1 << 21, 1)):
        again = np.flatnonzero(at_wall[:, axis].take(owners))
        keys, owners = np.append(keys, keys[again] + step), np.append(owners, owners[again])
    return keys, owners + part.start
