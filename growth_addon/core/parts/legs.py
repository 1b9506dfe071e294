"""Find the short legs of a thick body, as an animal has.

Contours that start at one foot sweep over the next, so the first skeleton misses such legs. Cut
level a little above the ground, they are so many separate stumps.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    filled,
    gather,
    group_best,
    group_mean,
    group_min,
    length,
    renumbered,
)
from ..geometry.cells import CellGraph
from ..geometry.nearest import nearest
from ..skeletonize.survey import Survey

# These three are in radii of the body.
_CUTS = (0.15, 0.25, 0.5, 1.0)  # the heights at which legs are looked for
_BELLY = 3  # the height by which they have all joined it; longer ones are branches
_THINNEST = 0.12
_RESOLVED = 4  # spacings: the legs of a thinner body would be less than a cell
_BLUNT = 0.6  # of a leg's radius at the cut that it has low down; a root tapers more
_STRIDE = 0.25  # of a leg's radius: with less air between them, two are lobes of one foot
_SQUAT = 1.2  # of the cut's height: a stump with a greater radius is a belly, or lies down
_LIFTED = 0.3  # of the cut's height: a foot that is higher is off the ground


def find_soles(survey: Survey, allowed: Mask) -> Ints:
    """For each cell the foot whose sole it is, or -1. Only `allowed` pieces are looked at."""
    cell_graph, count = survey.cell_graph, survey.cell_graph.piece_count
    soles, most = filled(len(cell_graph.points), -1), np.ones(count)
    bodies = (allowed & (survey.thickest > _RESOLVED * cell_graph.spacing))[cell_graph.pieces]
    heights, radii = cell_graph.points[:, 2], survey.thickest[cell_graph.pieces]
    rises = (heights - group_min(cell_graph.pieces, heights, count)[cell_graph.pieces]) / radii
    if not len(low := np.flatnonzero(bodies & (rises < _BELLY))):
        return soles
    joined = _patches(cell_graph, low)[0]
    lowest = group_best(cell_graph.pieces[low], -rises[low], count)
    low = low[joined == joined[lowest[cell_graph.pieces[low]]]]
    for cut in _CUTS:
        cells = low[rises[low] < cut]
        stumps, total = _patches(cell_graph, cells)
        floors, pieces = group_min(stumps, rises[cells], total), filled(total, 0)
        pieces[stumps] = cell_graph.pieces[cells]
        shares = (rises[cells] - floors[stumps]) / (cut - floors[stumps])
        outlines = gather(cell_graph.points, cells)[:, :2] / radii[cells, None]
        lower, upper = (
            _girths(stumps[band], outlines[band], total)
            for band in (np.abs(shares - 0.3) < 0.2, shares > 0.7)
        )
        grounded = floors < _LIFTED * cut
        legs = grounded & (upper > _THINNEST) & (lower > _BLUNT * upper)
        if legs.sum() < 2:
            continue
        own, points = stumps[legs[stumps]], gather(cell_graph.points, cells[legs[stumps]])
        gaps = (nearest(points, points, own, own)[1] - cell_graph.spacing) / radii[
            cells[legs[stumps]]
        ]
        legs &= group_min(own, gaps, total) > _STRIDE * upper
        sprawls = np.bincount(pieces, grounded & (upper > _SQUAT * cut), count) > 0
        found = np.bincount(pieces, legs, count) * ~sprawls
        better, most = (found > most)[cell_graph.pieces], np.maximum(most, found)
        under = legs[stumps] & ((rises[cells] - floors[stumps]) < upper[stumps] / 2)
        own = filled(len(soles), -1)
        own[cells[under]] = stumps[under] + soles.max() + 1
        soles = np.where(better, own, soles)
    return soles


def _patches(cell_graph: CellGraph, cells: Ints) -> tuple[Ints, int]:
    return renumbered(cell_graph.patches(cells)[cells])


def _girths(stumps: Ints, outlines: Floats, count: int) -> Floats:
    offsets = outlines - group_mean(stumps, outlines, count)[stumps]
    return group_mean(stumps, length(offsets), count)
