"""An evenly spaced stand-in for a surface: small connected patches of it, called cells.

A cell is one connected part of the surface within one voxel, so twigs that pass close by each
other stay apart. Dense meshes shrink to it and long faces are filled in for it, so everything
that follows costs about the same on any mesh. This is vertex clustering (Rossignac and Borrel,
"Multi-resolution 3D approximations for rendering complex scenes", 1993), kept from joining what
the surface does not.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import (
    Floats,
    Ints,
    distinct,
    gather,
    grid_keys,
    group_sum,
    indices,
    length,
    pair_keys,
    stacked,
    thinned,
)
from .chunks import in_chunks
from .graph import Network, components, settled
from .resample import resample, side_lengths
from .surface import Surface

_FEWEST_CELLS = 16_000
_VERTICES_PER_CELL = 64  # dense meshes get more cells than the fewest
_LONG = 1.5  # spacings: a longer edge has its faces resampled
_SAMPLES_PER_CELL = 6
_RUNGS_PER_CELL = 6  # the most that resampling adds
_FINEST = 1e-5  # of the plant's size
_EDGE_SAMPLE = 2000
# Models often lie exactly on round coordinates; voxel walls there would cut them at random.
_GRID_SHIFT = 0.371


@dataclass(frozen=True)
class CellGraph:
    spacing: float
    points: Floats  # the centre of each cell
    weights: Ints  # how many points each cell stands for
    links: Ints  # (2, n) neighbouring cells
    cell_of_vertex: Ints
    samples: Floats  # a few points of each cell that lie exactly on the surface
    cell_of_sample: Ints

    @cached_property
    def pieces(self) -> Ints:
        """The connected piece of each cell."""
        return components(len(self.points), self.links[0], self.links[1])[0]

    @cached_property
    def piece_count(self) -> int:
        return int(self.pieces.max()) + 1

    @cached_property
    def arrows(self) -> Ints:
        """(2, 2n): each link in both directions."""
        return np.concatenate([self.links, self.links[::-1]], axis=1)

    @cached_property
    def _network(self) -> Network:
        spans = length(gather(self.points, self.links[0]) - gather(self.points, self.links[1]))
        costs = np.tile(spans + 1e-3 * self.spacing, 2)
        return Network(len(self.points), self.arrows[0], self.arrows[1], costs)

    def shortest_paths(
        self, cells: Ints, offsets: Floats | float = 0, limit: float = np.inf
    ) -> tuple[Floats, Ints]:
        """Each cell's surface distance from `cells`, up to `limit`, and the one before or -1."""
        starts = np.full(len(self.points), np.inf)
        starts[cells] = offsets
        distances, arrivals = self._network.shortest_paths(starts, limit)
        return distances, np.append(self.arrows[0], [-1])[arrivals]

    def links_among(self, cells: Ints) -> Ints:
        chosen = np.zeros(len(self.points), bool)
        chosen[cells] = True
        return self.links.compress(np.logical_and(*chosen.take(self.links)), axis=1)

    def patches(self, cells: Ints) -> Ints:
        """A label for every cell, shared by those among `cells` that connect."""
        return components(len(self.points), *self.links_among(cells))[0]

    def arrows_across(self, labels: Ints) -> Ints:
        """(2, n): the arrows between cells whose labels differ."""
        return self.arrows.compress(np.not_equal(*labels.take(self.arrows)), axis=1)


def _spacing(surface: Surface, detail: float) -> tuple[float, float]:
    """The side of a voxel, and how many cells that is meant to give."""
    wanted = max(_FEWEST_CELLS, len(surface.points) / _VERTICES_PER_CELL) * detail**2
    return max((surface.estimate_area() / wanted) ** 0.5, _FINEST), wanted


def _has_long_edges(points: Floats, edges: Ints, spacing: float) -> bool:
    spans = length(gather(points, edges[0]) - gather(points, edges[1]))
    return bool(spans.max(initial=0) > _LONG * spacing)


def connected_parts(surface: Surface, detail: float) -> tuple[Ints, int, CellGraph | None]:
    """Each vertex's connected part, and how many there are.

    A dense surface's cell_graph is the quickest way to them, and is given too.
    """
    spacing, edges = _spacing(surface, detail)[0], surface.edges
    if _has_long_edges(surface.points, edges[:, :: edges.shape[1] // _EDGE_SAMPLE + 1], spacing):
        return *components(len(surface.points), *edges.astype(np.int64)), None
    cell_graph = build_cell_graph(surface, detail)
    return cell_graph.pieces.take(cell_graph.cell_of_vertex), cell_graph.piece_count, cell_graph


def build_cell_graph(surface: Surface, detail: float) -> CellGraph:
    """`detail` scales how many cells there are along a line."""
    (spacing, wanted), points = _spacing(surface, detail), surface.points
    cells, count, across = _cluster(points, surface.edges, spacing)
    if _has_long_edges(points, across, spacing):
        sides = side_lengths(points, surface.triangles)
        longest = sides.max(axis=0)
        # A rung is as long as the shortest side, even where all three lie along one line.
        filled_in = float((longest * sides.min(axis=0)).sum()) / 2
        spacing = max(spacing, (filled_in / (_RUNGS_PER_CELL * wanted)) ** 0.5)
        # Needles have length but no area, and would otherwise get points without end.
        spacing = max(spacing, float(longest.sum()) / (_RUNGS_PER_CELL * wanted + 2 * len(longest)))
        long_faces = surface.triangles[:, longest > _LONG * spacing]
        added, links = resample(points, long_faces, spacing)
        short = length(gather(points, surface.edges[0]) - gather(points, surface.edges[1]))
        edges = np.concatenate([surface.edges[:, short <= _LONG * spacing], links], axis=1)
        points = stacked(points, added)
        cells, count, across = _cluster(points, edges, spacing)
    first, second = cells.take(across)
    pairs = distinct(pair_keys(np.minimum(first, second), np.maximum(first, second), count))
    weights = np.bincount(cells)
    sampled = thinned(cells, _SAMPLES_PER_CELL / weights)
    return CellGraph(
        spacing,
        group_sum(cells, points, count) / weights[:, None].astype(np.float32),
        weights,
        np.array(np.divmod(pairs, count)),
        cells[: len(surface.points)],
        gather(points, sampled),
        cells[sampled],
    )


def _cluster(points: Floats, edges: Ints, spacing: float) -> tuple[Ints, int, Ints]:
    """Each point's cell, how many cells there are, and the edges from one voxel to another."""
    scale = np.float32(1 / spacing)
    lower = indices(len(points))

    def voxels_of(part: slice) -> Ints:
        return grid_keys((points[part] * scale + _GRID_SHIFT).astype(np.int32))

    def merge_once(part: slice) -> None:
        """Whichever lower neighbour is written last, the cells come out the same."""
        first, second = edges[:, part].astype(np.int64, order="C")
        inside = np.flatnonzero(voxels.take(first) == voxels.take(second))
        lower[np.maximum(first, second).take(inside)] = np.minimum(first, second).take(inside)

    def between_clumps(part: slice) -> Ints:
        ends = edges[:, part].astype(np.int64, order="C")
        return ends.take(np.flatnonzero(clumps.take(ends[0]) != clumps.take(ends[1])), axis=1)

    voxels = np.concatenate(in_chunks(voxels_of, len(points)))
    # One round of merging leaves the general method few edges to look at.
    in_chunks(merge_once, edges.shape[1])
    heads = np.flatnonzero(lower == indices(len(points)))
    clumps = np.empty(len(points), np.int64)
    clumps[heads] = indices(len(heads))
    clumps = clumps.take(settled(lower))
    ends = np.concatenate(in_chunks(between_clumps, edges.shape[1]), axis=1)
    inside = voxels.take(ends[0]) == voxels.take(ends[1])
    cells, count = components(len(heads), *clumps.take(ends.compress(inside, axis=1)))
    return cells.take(clumps), count, ends.compress(~inside, axis=1)
