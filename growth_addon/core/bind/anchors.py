"""Make the growth front smooth on thick shapes.

References jump where two branches compete, and scatter where normals are noisy. On a thin twig
that is invisible; on a palm it would tear the front. So playback starts each vertex from an
anchor: its reference, slid along the skeleton until arc length is smooth over the surface, and
near a seam between two branches blended toward the other.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    dot,
    gather,
    length,
    unit,
)
from ..geometry.chunks import columns_in_chunks, in_chunks
from ..skeletonize.skeleton import Skeleton
from .loops import Loops
from .seams import Sections, find_leaning
from .smoothing import Field, without_jumps

_SPREAD = 0.7  # radii over which a jump in arc length is spread


@dataclass(frozen=True)
class Anchors:
    """For each vertex, a segment and share of `fine`, and how far it leans toward a second."""

    segments: Ints
    along: Floats
    partners: Floats  # the second segment and its share, packed
    leans: Floats


def packed(segments: Ints, along: Floats) -> Floats:
    """A segment and a share of it as one number, which never rounds up to the next segment."""
    highest = np.nextafter((segments + 1).astype(np.float32), 0)
    return np.minimum(segments + along, highest).astype(np.float32)


def find_anchors(
    skeleton: Skeleton,
    fine: Skeleton,
    loops: Loops,
    points: Floats,
    references: tuple[Ints, Floats],
    grafted: Mask,
) -> Anchors:
    """`references` are each vertex's segment and share on `skeleton`; `fine` subdivides it.

    A `grafted` branch begins a piece of its own, whose vertices never anchor on its parent.
    """
    cell_graph, cell_segments = loops.cell_graph, loops.cell_segments
    along, offsets = skeleton.project(cell_segments, cell_graph.points)
    thickness, tangents = length(offsets), gather(unit(skeleton.spans), cell_segments)
    field = Field(cell_graph.points, cell_graph.links, cell_graph.spacing)
    levels, (first, second) = skeleton.arc_at(cell_segments, along), cell_graph.links
    expected = dot(gather(tangents, first) + gather(tangents, second), field.steps) / 2
    # A jump is what the skeleton's direction does not explain.
    jumps = levels[second] - levels[first] - expected
    levels = levels + without_jumps(
        cell_graph.links, jumps, _SPREAD * thickness / cell_graph.spacing
    )
    smooth = field.at(points, cell_graph.cell_of_vertex, levels, tangents)
    # Cells are too coarse to speak for a twig thinner than themselves.
    trust = (thickness / cell_graph.spacing - 1).clip(0, 1)

    def evened_arcs(part: slice) -> Floats:
        raw = skeleton.arc_at(references[0][part], references[1][part])
        return raw + trust.take(cell_graph.cell_of_vertex[part]) * (smooth[part] - raw)

    def point_at(branches: Ints, arcs: Floats) -> Floats:
        return skeleton.point_at(*_place_at(skeleton, branches, arcs, grafted))

    arcs = np.concatenate(in_chunks(evened_arcs, len(points)))
    own, branches = skeleton.branches[cell_segments], skeleton.branches.take(references[0])
    sections = Sections(own, levels, cell_graph.points - offsets, tangents, thickness)
    leaning = find_leaning(cell_graph, sections, point_at, points, arcs)
    near = leaning.vertices
    branches[near] = leaning.pairs[0]
    partners, leans = np.zeros((2, len(points)), np.float32)
    partners[near] = packed(*_place_at(fine, leaning.pairs[1], arcs[near], grafted))
    leans[near] = leaning.leans
    if loops.at_closing.any():
        # Where two fronts meet, each vertex is on its cell's side, or faces would join them.
        astray = np.flatnonzero(loops.at_closing.take(cell_graph.cell_of_vertex))
        branches[astray], arcs[astray] = own[cell_graph.cell_of_vertex[astray]], smooth[astray]
    segments, along = columns_in_chunks(
        lambda part: _place_at(fine, branches[part], arcs[part], grafted), len(arcs)
    )
    return Anchors(segments, along, partners, leans)


def _place_at(
    skeleton: Skeleton, branches: Ints, arcs: Floats, grafted: Mask
) -> tuple[Ints, Floats]:
    """The place at each arc length on a branch, or on the way to it if the branch starts later."""
    forks = skeleton.tails[skeleton.firsts]
    starts = np.where(
        (skeleton.parents[skeleton.firsts] < 0) | grafted, -np.inf, skeleton.arcs[forks]
    )
    early, branches = np.flatnonzero(arcs < starts.take(branches)), branches.copy()
    while len(early):
        branches[early] = skeleton.branches[forks[branches[early]]]
        early = early[arcs[early] < starts[branches[early]]]
    return skeleton.locate(branches, arcs)
