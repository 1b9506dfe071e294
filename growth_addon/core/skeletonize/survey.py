"""Thickness, shape and ends of a first skeleton: the facts from which parts and roots are read."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    filled,
    group_max,
    group_mean,
    group_min,
    group_size,
    indices,
    length,
    ramp,
)
from ..geometry.cells import CellGraph
from .contours import Contours, section_offsets

STUBBY = 7  # radii: a smaller piece is a lump, with no axis to speak of
_STOUT = 0.85  # an end thinner than this share of its branch's other end is a tip
_RISE = 0.08  # of a branch's length: it stands on an end from which its first half climbs so far
_LEG = 4  # radii: a shorter branch stands on nothing
_LEAST_HEIGHT = 0.1  # of the plant's size, so that what lies flat is level all over


class Survey:
    """Arrays are (nodes,), unless marked as for pieces. `up` is -1 for a plant that hangs."""

    def __init__(self, cell_graph: CellGraph, contours: Contours, up: int = 1) -> None:
        self.cell_graph, self.contours, self.skeleton, self.up = (
            cell_graph,
            contours,
            contours.skeleton,
            up,
        )
        skeleton, count = contours.skeleton, len(contours.skeleton.points)
        nodes, branches, cell_nodes = indices(count), skeleton.branches, contours.cell_segments
        self.points, heights = skeleton.points, up * cell_graph.points[:, 2]
        self.piece_of_node = filled(count, 0)
        self.piece_of_node[cell_nodes] = cell_graph.pieces
        self.cells = np.bincount(cell_nodes, minlength=count).astype(np.float32)  # stand for area
        self.floors = group_min(cell_nodes, heights, count)
        self.height = max(float(np.ptp(heights)), _LEAST_HEIGHT)
        self.firsts, self.lasts = skeleton.firsts[branches], skeleton.lasts[branches]
        self.ends = np.union1d(np.flatnonzero(skeleton.parents < 0), skeleton.lasts)

        around = [skeleton.within_branch(nodes, nodes + step) for step in range(-2, 3)]
        # Three views of thickness, which differ only at ends, where a contour lies on the cap:
        # its own, and the mean and the largest over the quarter of the branch next to it.
        self.local_radii = np.median(skeleton.radii[np.array(around)], axis=0)
        self.girths, self.flares = self.local_radii.copy(), self.local_radii.copy()
        self.sizes = group_size(
            cell_graph.pieces, cell_graph.points, cell_graph.piece_count
        )  # for pieces
        self.thickest = group_max(
            self.piece_of_node, self.local_radii, cell_graph.piece_count
        )  # too
        self.lumps = self.sizes < STUBBY * self.thickest  # too

        quarter = (self.lasts - self.firsts + 3) // 4
        is_early = nodes - self.firsts < self.lasts - nodes
        early = np.array([self.firsts, self.firsts + quarter + 1])
        late = np.array([self.lasts - quarter, self.lasts + 1])
        own, other = np.where(is_early, early, late), np.where(is_early, late, early)
        self.quarters = own[:, self.ends]  # (2, ends): the nodes next to each, as slices
        sums = np.append([0], np.cumsum(self.local_radii, dtype=np.float64))
        here, there = ((sums[stop] - sums[start]) / (quarter + 1) for start, stop in (own, other))
        self.girths[self.ends] = here[self.ends]
        widest = np.maximum.reduceat(np.append(self.local_radii, [0]), self.quarters.T.ravel())
        self.flares[self.ends] = widest[::2]
        self.stout = here > _STOUT * there  # not the thin end of its branch

        self.spans = skeleton.arcs[self.lasts] - skeleton.arcs[self.firsts]  # of its branch
        inner = np.where(is_early, self.firsts + 2 * quarter, self.lasts - 2 * quarter)
        self.climbs = up * (
            self.points[skeleton.within_branch(nodes, inner), 2] - self.points[:, 2]
        )
        self.rising = (self.climbs > _RISE * self.spans) & (self.spans > _LEG * self.girths)

    def piece_means(self, values: Floats) -> Floats:
        """By area."""
        return group_mean(self.piece_of_node, values, self.cell_graph.piece_count, self.cells)

    @cached_property
    def unevenness(self) -> Floats:
        """How much a contour's distance from its centre varies, over the mean of that.

        It is 0 for a circle, 0.2 for a triangle and 0.58 for the section of a flat leaf.
        """
        nodes, count = self.contours.cell_segments[self.cell_graph.cell_of_sample], len(self.points)
        distances = length(section_offsets(self.skeleton, self.cell_graph.samples, nodes))
        means, squares = (group_mean(nodes, distances**power, count) for power in (1, 2))
        return np.sqrt((squares / (means**2 + TINY) - 1).clip(min=0))

    @property
    def ringness(self) -> Floats:
        return ramp(self.unevenness, 0.36, 0.24)

    @property
    def resolved(self) -> Floats:
        """Cells cannot tell the section of what is thinner than they are."""
        return ramp(self.local_radii / self.cell_graph.spacing, 0.5, 1.1)
