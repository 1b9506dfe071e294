"""Give each cell of the surface its own stretch of a skeleton, whoever drew that skeleton.

A cell belongs with the part of the skeleton nearest to the centre of its own cross-section. That
is what keeps bark off the axis of a vine that lies against it.
"""

from __future__ import annotations

import numpy as np

from ..anatomy import Wood
from ..geometry.arrays import Floats, Ints, filled, gather, group_mode, indices, length
from ..geometry.graph import marked_ancestors, subtree_maxima
from ..geometry.nearest import nearest
from ..skeletonize.skeleton import Skeleton
from .cone import Stretches

_REACH = 0.6  # of the distance to the skeleton: how far a stretch runs to each side
_LONGEST_STRETCH = 24  # segments to each side


class Finder:
    """Finds the segment nearest to any point, to within a step."""

    def __init__(self, skeleton: Skeleton, step: float) -> None:
        self.skeleton = skeleton
        fine, index = skeleton.subdivided(max(step, float(skeleton.lengths.sum()) / 500_000))
        self.points = fine.origins + fine.spans / 2
        self.segments = np.searchsorted(index, indices(len(self.points)))

    def __call__(self, queries: Floats) -> Ints:
        return self.skeleton.slide(self.segments[nearest(self.points, queries)[0]], queries)


def match_cells(wood: Wood, axes: Skeleton, finder: Finder) -> tuple[Ints, Ints]:
    """For each cell its own segment, and one on a rival branch or -1."""
    skeleton, cell_graph = finder.skeleton, wood.cell_graph
    middles = axes.origins + axes.spans / 2
    matches = _consistent(skeleton, axes, middles, finder(middles))
    gaps = length(skeleton.project(matches, middles)[1])

    # A limb that has no spline grows out of the place where it leaves one that has.
    spans = axes.arcs[axes.lasts] - axes.arcs[axes.tails[axes.firsts]]
    covered = axes.branch_means(gaps) < np.maximum(0.2 * spans, axes.branch_means(axes.radii))
    covered = subtree_maxima(axes.parents, covered[axes.branches])
    covered |= (axes.parents[axes.firsts] < 0)[axes.branches]
    anchors = marked_ancestors(axes.parents, covered)[wood.cell_segments]
    targets = np.where(
        covered[wood.cell_segments, None], cell_graph.points, gather(middles, anchors)
    )
    cell_segments = skeleton.slide(matches[anchors], targets)

    rivals = filled(len(cell_segments), -1)
    givers, takers = cell_graph.arrows
    branches = skeleton.branches[cell_segments]
    border = branches[givers] != branches[takers]
    rivals[takers[border]] = cell_segments[givers[border]]

    # Splines that follow no axis were drawn on purpose, and compete wherever they are nearer.
    if gaps.max() > cell_graph.spacing or skeleton.lengths.sum() > 1.001 * axes.lengths.sum():
        fine = Finder(axes, cell_graph.spacing)
        own = fine(finder.points)
        extra = (
            length(axes.project(own, finder.points)[1]) > 0.5 * axes.radii[own] + cell_graph.spacing
        )
        if extra.any():
            found, distances = nearest(finder.points[extra], cell_graph.points)
            found = finder.segments[extra][found]
            nearer = distances < length(skeleton.project(cell_segments, cell_graph.points)[1])
            rivals = np.where(nearer & (skeleton.branches[found] != branches), found, rivals)
    return cell_segments, rivals


def _consistent(skeleton: Skeleton, axes: Skeleton, middles: Floats, matches: Ints) -> Ints:
    """Where splines cross, keep a limb on the one that most of it follows."""
    favourites = group_mode(axes.branches, skeleton.branches[matches], len(axes.firsts))
    loyal = np.flatnonzero(skeleton.branches[matches] == favourites[axes.branches])
    after = np.searchsorted(loyal, indices(len(matches))).clip(max=len(loyal) - 1)
    after -= axes.branches[loyal[after]] != axes.branches
    offers = skeleton.slide(matches[loyal[after]], middles)
    offered, nearest_gaps = (length(skeleton.project(s, middles)[1]) for s in (offers, matches))
    return np.where(offered < nearest_gaps + 0.25 * axes.radii, offers, matches)


def stretches_around(
    skeleton: Skeleton, segments: Ints, points: Floats, margin: float
) -> Stretches:
    """The part of each segment's branch that lies abreast of its point; none for segment -1."""
    along, offsets = skeleton.project(segments, points)
    arcs, reach = skeleton.arc_at(segments, along), _REACH * length(offsets) + margin
    branches = skeleton.branches[segments]
    firsts = np.maximum(skeleton.locate(branches, arcs - reach)[0], segments - _LONGEST_STRETCH)
    lasts = np.minimum(skeleton.locate(branches, arcs + reach)[0], segments + _LONGEST_STRETCH)
    return Stretches(firsts, np.where(segments < 0, 0, lasts - firsts + 1))
