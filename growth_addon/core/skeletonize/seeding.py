"""Turn a choice of roots into the cells from which surface distance starts."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import Ints, Mask, filled, gather, group_best, group_max, group_size, length
from ..geometry.cells import CellGraph
from ..geometry.graph import components
from .contours import BAND, Seeds
from .survey import Survey

_UNDERSIDES = (0.6, 1.2, 1.8, 0.2, 3.0)  # radii: how far up an underside may reach


def lowest_seeds(cell_graph: CellGraph) -> Seeds:
    """Each piece's foot if it stands on one, else its lowest cell at one side."""
    pieces, count, heights = cell_graph.pieces, cell_graph.piece_count, cell_graph.points[:, 2]
    sideways = 1e-3 * (cell_graph.points[:, 0] + 0.3 * cell_graph.points[:, 1])
    lowest = group_best(pieces, -heights - sideways, count)
    rises = (heights - heights[lowest][pieces]).clip(min=0)
    patches = cell_graph.patches(np.flatnonzero(rises < BAND * cell_graph.spacing))
    foot = np.flatnonzero(patches == patches[lowest][pieces])
    widths = group_size(pieces[foot], gather(cell_graph.points, foot), count)
    stands = widths < group_max(pieces, rises, count)
    cells = np.union1d(foot[stands[pieces[foot]]], lowest)
    return Seeds(cells, pieces[cells], rises[cells])


def joined(first: Seeds, second: Seeds) -> Seeds:
    return Seeds(
        np.append(first.cells, second.cells),
        np.append(first.labels, second.labels + first.labels.max(initial=0) + 1),
        np.append(first.offsets, second.offsets),
    )


def picked_seeds(survey: Survey, cells: Ints) -> Seeds:
    """Picked cells make one root where they touch, or lie around one place on one branch.

    A stem starts all round at once; on a lump only the picked cells do.
    """
    cell_graph, cell_segments, skeleton = (
        survey.cell_graph,
        survey.contours.cell_segments,
        survey.skeleton,
    )
    on_lump = survey.lumps[cell_graph.pieces[cells]]
    around = seeds_at(survey, cell_segments[cells[~on_lump]])
    offsets = np.append(around.offsets, np.zeros(int(on_lump.sum())))
    cells = np.append(around.cells, cells[on_lump])
    in_order = cells[np.argsort(cell_segments[cells])]
    nodes = cell_segments[in_order]
    near = np.diff(skeleton.arcs[nodes]) < 2 * survey.girths[nodes[1:]] + cell_graph.spacing
    near &= (np.diff(skeleton.branches[nodes]) == 0) & ~survey.lumps[
        cell_graph.pieces[in_order[1:]]
    ]
    touching = cell_graph.links_among(cells)
    first, second = np.concatenate([touching, (in_order[:-1][near], in_order[1:][near])], axis=1)
    return Seeds(cells, components(len(cell_graph.points), first, second)[0][cells], offsets)


def seeds_at(survey: Survey, nodes: Ints) -> Seeds:
    """The contour of each node; of a root or tip, only its outermost cells."""
    cell_segments, distances = survey.contours.cell_segments, survey.contours.distances
    cells = np.flatnonzero(np.isin(cell_segments, nodes))
    owners = cell_segments[cells]
    farthest = group_max(owners, distances[cells], len(survey.points))[owners]
    tips = (survey.lasts[owners] == owners) & (survey.skeleton.parents[owners] >= 0)
    offsets = np.where(tips, farthest - distances[cells], 0)
    offsets = np.where(survey.skeleton.parents[owners] < 0, distances[cells], offsets)
    return Seeds(cells, owners, offsets)


def standing_seeds(survey: Survey, nodes: Ints) -> list[Seeds]:
    """Like `seeds_at`, but a lump or a wide foot starts from its whole underside at once."""
    cell_graph, skeleton, pieces = survey.cell_graph, survey.skeleton, survey.piece_of_node[nodes]
    alone = np.bincount(pieces)[pieces] == 1
    lumps = alone & survey.lumps[pieces]
    # The first skeleton may have begun at one point of the rim, with contours too small.
    at_end = np.isin(nodes, survey.ends)
    askew = at_end & survey.rising[nodes]
    askew &= skeleton.radii[nodes] + 2 * cell_graph.spacing < 0.5 * survey.flares[nodes]
    floors = -group_max(survey.piece_of_node, -survey.floors, cell_graph.piece_count)[pieces]
    askew = alone & (askew | ~at_end & (survey.floors[nodes] - floors < 0.6 * survey.girths[nodes]))
    foot = filled(cell_graph.piece_count, -1)
    foot[pieces[lumps | askew]] = np.flatnonzero(lumps | askew)
    cells = np.flatnonzero(foot[cell_graph.pieces] >= 0)
    foot, points = foot[cell_graph.pieces[cells]], gather(cell_graph.points, cells)
    radii = np.where(lumps, survey.thickest[pieces], survey.flares[nodes])[foot]
    near = lumps[foot] | (
        length(points - gather(survey.points, nodes[foot])) < np.where(at_end, 5, 2.5)[foot] * radii
    )
    rises = points[:, 2] + group_max(foot[near], -points[near, 2], len(nodes))[foot]
    others, choices = seeds_at(survey, nodes[~(lumps | askew)]), list[Seeds]()

    def starting_at(some: Ints) -> Seeds:
        return joined(Seeds(cells[some], foot[some], np.zeros(len(some))), others)

    undersides: list[Mask] = []
    for depth in _UNDERSIDES if lumps.any() else _UNDERSIDES[:1]:
        low = near & (rises <= np.where(lumps[foot], depth, _UNDERSIDES[0]) * radii)
        # On a flat lump, several depths take in the same cells.
        if not any(np.array_equal(low, earlier) for earlier in undersides):
            undersides.append(low)
            choices.append(starting_at(np.flatnonzero(low)))
        # Separate patches are the buttresses of one foot, or else feet with air between them.
        if depth == _UNDERSIDES[0]:
            patches = cell_graph.patches(cells[low])[cells[low]]
            largest = group_best(foot[low], np.bincount(patches)[patches] * 1.0, len(nodes))
            if not (chosen := patches == patches[largest[foot[low]]]).all():
                choices.append(starting_at(np.flatnonzero(low)[chosen]))
    # On a wide flat lump, such as scanned ground, any underside takes in what stands on it.
    return [*choices, seeds_at(survey, nodes)] if lumps.any() else choices
