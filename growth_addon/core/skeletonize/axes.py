"""From seeds to the finished axes of the stems and blades."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..geometry.arrays import (
    Ints,
    Mask,
    filled,
    gather,
    group_best,
    group_max,
    group_min,
    indices,
    length,
    running_total,
    stacked,
    through,
    vectors,
)
from ..geometry.cells import CellGraph
from .contours import Seeds, midribs_only, trace_contours
from .fitting import fitted
from .outline import Outline
from .skeleton import Skeleton
from .survey import Survey

if TYPE_CHECKING:
    from ..parts.organs import Organs

_UNNOTICED = 0.012  # share of the growth that may pass outside the outline
_RAISED = 0.03  # in the same terms: the cost of a root that is not set down
_AS_GOOD = 1.5  # times the least that is outside: up to this, the likelier start is kept
_STUB = 0.05  # of its width: the length of the axis of a piece that is a single contour
_LYING = 2  # radii from its root within which a stem's underside is looked for
_SKIN = 0.04  # radii: how far inside the surface a root stays
_MOST_STAND_INS = 64


def trace_axes(
    survey: Survey, choices: list[Seeds], hosts: Ints, blades: Mask
) -> tuple[Skeleton, Ints]:
    """The axes, and each cell's segment. `hosts` is the cell that carries each piece, or -1."""
    cell_graph, first = survey.cell_graph, survey.contours
    outline = Outline(cell_graph) if len(choices) > 1 else None
    tried: list[tuple[float, Skeleton, Ints]] = []
    # A hollow lump has no inside to keep to, so a doubtful start is chosen by how it would look.
    for seeds in choices:
        same = (first.skeleton.parents[first.cell_segments[seeds.cells]] < 0).all()
        contours = first if same else trace_contours(cell_graph, seeds)
        on_blade = blades[cell_graph.pieces]
        skeleton, segments = fitted(
            cell_graph,
            midribs_only(contours, cell_graph.links, on_blade) if blades.any() else contours,
            on_blade,
        )
        skeleton = _grafted(skeleton, cell_graph, segments, hosts)
        # The underside of a shell that is open below may be thin air.
        for each, cost in ((_set_down(skeleton, cell_graph, segments), 0), (skeleton, _RAISED)):
            axes = _with_length(each, cell_graph, segments)
            exposure = outline.exposure(*axes) if outline else 0.0
            if exposure + cost < _UNNOTICED:
                return axes
            tried.append((exposure + cost, *axes))
    least = min(attempt[0] for attempt in tried)
    return next(attempt[1:] for attempt in tried if attempt[0] <= _AS_GOOD * least)


def _set_down(skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints) -> Skeleton:
    """A stem that lies on the ground, or has a round foot, starts from its very underside."""
    roots, heights = np.flatnonzero(skeleton.parents < 0), cell_graph.points[:, 2]
    of_cells, count = skeleton.roots[cell_segments], len(skeleton.parents)
    reaches = length(cell_graph.points - gather(skeleton.points, of_cells))
    near = reaches < _LYING * skeleton.radii[of_cells]
    floors = group_min(of_cells[near], heights[near], count)[roots]
    gaps, radii = skeleton.points[roots, 2] - floors, skeleton.radii[roots]
    # A flat piece, such as a lily pad, is far less high than its radius.
    skins = _SKIN * np.minimum(radii, (group_max(of_cells, heights, count)[roots] - floors) / 2)
    lying = (gaps > skins) & (floors < group_min(of_cells, heights, count)[roots] + radii)
    points = skeleton.points.copy(order="F")
    points[roots[lying], 2] = floors[lying] + skins[lying]
    return replace(skeleton, points=points)


def _grafted(
    skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints, hosts: Ints
) -> Skeleton:
    """Hang each piece that grows out of another on the nearest node of its host's branch."""
    piece_of_branch = filled(len(skeleton.firsts), 0)
    piece_of_branch[skeleton.branches[cell_segments]] = cell_graph.pieces
    roots = np.flatnonzero(skeleton.parents < 0)
    host_cells = hosts[piece_of_branch[skeleton.branches[roots]]]
    roots, host_cells = roots[host_cells >= 0], host_cells[host_cells >= 0]
    bases = gather(skeleton.points, roots)
    segments = skeleton.slide(cell_segments[host_cells], bases)
    parents = skeleton.parents.copy()
    nearer_head = skeleton.project(segments, bases)[0] > 0.5
    parents[roots] = np.where(nearer_head, segments, skeleton.tails[segments])
    return replace(skeleton, parents=parents)


def _with_length(
    skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints
) -> tuple[Skeleton, Ints]:
    """A flat piece is one contour and so one point; a spline needs two, so give it a short stub."""
    points = skeleton.points
    alone = (skeleton.parents < 0) & (skeleton.firsts == skeleton.lasts)[skeleton.branches]
    if not alone.any():
        return skeleton, cell_segments
    offsets = cell_graph.points - gather(points, cell_segments)
    farthest = group_best(cell_segments, length(offsets), len(points))[alone]
    old = np.repeat(indices(len(points)), 1 + alone)
    index = running_total(1 + alone) - 1 - alone
    points, parents = stacked(gather(points, old)), through(skeleton.parents[old], index)
    points[index[alone] + 1] += _STUB * offsets[farthest]
    parents[index[alone] + 1] = index[alone]
    return Skeleton(points, parents, skeleton.radii[old], skeleton.branches[old]), index[
        cell_segments
    ]


def stand_in_axes(organs: Organs) -> Skeleton:
    """For a plant with no stem: a straight line up through each of its largest rooted organs."""
    rooted = np.flatnonzero(organs.carriers < 0)
    rooted = rooted[np.argsort(-organs.sizes[rooted])][:_MOST_STAND_INS]
    feet, spans = organs.pivots[rooted], (organs.centres - organs.pivots)[rooted]
    spans[:, 2] = np.maximum(spans[:, 2], _STUB * organs.sizes[rooted] / 10)
    points = np.stack([feet, feet + 2 * spans], axis=1).reshape(-1, 3)
    nodes = indices(len(points))
    parents = np.where(nodes % 2, nodes - 1, -1)
    return Skeleton(vectors(points), parents, organs.sizes[rooted].repeat(2) / 4, nodes // 2)
