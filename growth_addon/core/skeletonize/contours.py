"""A rough skeleton from contours: connected bands of equal surface distance from the roots.

The method is that of Verroust and Lazarus ("Extracting skeletal curves from 3D scattered data",
2000), and its result is the Reeb graph of that distance with each loop left open.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    filled,
    gather,
    group_best,
    group_max,
    group_mean,
    group_outer,
    indices,
    length,
    pair_keys,
    principal,
    rejected,
    renumbered,
    through,
    whole,
)
from ..geometry.cells import CellGraph
from ..geometry.graph import (
    climbed,
    components,
    depths,
    marked_ancestors,
    path_maxima,
    subtree_maxima,
    subtree_sums,
)
from .meetings import handicaps
from .skeleton import Skeleton, arranged

BAND = 1.5  # spacings: the width of a contour
_THINNEST = 1e-7  # so that every radius has a logarithm
_TORN = 2.5  # radii: how near an open end its contours may break up
_ARC = 0.5  # roundness: a piece of a broken contour has less
_LOBE = 0.45  # of a blade's length: a shorter side branch is part of its edge


@dataclass(frozen=True)
class Seeds:
    """Where the surface distance starts. Cells that share a label make one root."""

    cells: Ints
    labels: Ints
    offsets: Floats  # the distance that each cell starts with


@dataclass(frozen=True)
class Contours:
    skeleton: Skeleton
    cell_segments: Ints  # the segment that each cell belongs to
    distances: Floats  # of each cell, along the surface


def trace_contours(cell_graph: CellGraph, seeds: Seeds) -> Contours:
    width = BAND * cell_graph.spacing
    distances, before, sources = _spread(cell_graph, seeds)
    if (late := handicaps(cell_graph, sources, distances, seeds.cells)).any():
        offsets = seeds.offsets + late[sources[seeds.cells]]
        distances, before, sources = _spread(cell_graph, replace(seeds, offsets=offsets))
    bands = whole(distances / width)

    def linked(contour_of_cell: Ints) -> tuple[Skeleton, Ints]:
        return _linked(cell_graph, contour_of_cell, distances, before, sources)

    skeleton, cell_segments = linked(_contour_of_cell(cell_graph, bands, sources))
    torn = _torn_ends(skeleton, cell_graph, cell_segments, distances, sources)[cell_segments]
    if torn.max() >= 0:
        keys = np.where(torn < 0, cell_segments, pair_keys(torn + 1, bands, len(bands)))
        skeleton, cell_segments = linked(np.unique(keys, return_inverse=True)[1])
    skeleton, index = _pruned(skeleton, width)
    cell_segments = index[cell_segments]
    skeleton, index = _by_thickness(skeleton)
    return Contours(skeleton, index[cell_segments], distances)


def _linked(
    cell_graph: CellGraph, contour_of_cell: Ints, distances: Floats, before: Ints, sources: Ints
) -> tuple[Skeleton, Ints]:
    """A node at each contour's centre, which follows the contour that it was reached from."""
    count = int(contour_of_cell.max()) + 1
    earliest = group_best(contour_of_cell, -distances, count)
    parents = through(before[earliest], contour_of_cell)
    # A wide base can start in several places; all of them hang on its first contour.
    roots = group_best(sources[earliest], -distances[earliest], count)[sources[earliest]]
    parents = np.where((parents < 0) & (roots != indices(count)), roots, parents)
    points = group_mean(
        contour_of_cell, cell_graph.points, count, cell_graph.weights.astype(np.float32)
    )
    reaches = subtree_maxima(parents, depths(parents))
    skeleton, index = arranged(points, parents, np.zeros(count, np.float32), reaches * 1.0)
    cell_segments = index[contour_of_cell]
    radii = _radii(skeleton, cell_graph.samples, cell_segments[cell_graph.cell_of_sample])
    return replace(skeleton, radii=radii), cell_segments


def _torn_ends(
    skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints, distances: Floats, sources: Ints
) -> Ints:
    """For each node past the last whole contour of an open tube, that contour; else -1.

    Distance reaches an open rim unevenly, so the contours there break into arcs. So they do where
    all of a tube's end meets one other root's front.
    """
    parents, count = skeleton.parents, len(skeleton.parents)
    levels = group_max(cell_segments, distances, count)
    behind = climbed(parents, levels, indices(count), levels - 2 * BAND * cell_graph.spacing)
    short = subtree_maxima(parents, levels) - levels < _TORN * skeleton.radii[behind]
    if not (forks := short & skeleton.forks).any():
        return filled(count, -1)
    round_ = roundness(skeleton, cell_graph, cell_segments)
    cells = np.bincount(cell_segments, minlength=count)
    beyond = subtree_sums(parents, round_ * cells) / subtree_sums(parents, cells)
    forks &= (round_[behind] > _ARC) & (
        (beyond < _ARC) | _end_at_one_front(skeleton, cell_graph, cell_segments, sources)
    )
    past = path_maxima(parents, forks)[skeleton.tails] & (parents >= 0)
    return np.where(past, marked_ancestors(parents, ~past), -1)


def _end_at_one_front(
    skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints, sources: Ints
) -> Mask:
    """The nodes beyond which every tip, but for stray cells, meets the same other root."""
    count = len(skeleton.parents)
    own, others = cell_graph.arrows_across(sources)
    rivals = group_max(cell_segments[own], sources[others] * 1.0, count)
    tips = among(skeleton.lasts, count) & (np.bincount(cell_segments) > 1)
    highest, lowest = (
        side * subtree_maxima(skeleton.parents, np.where(tips, side * rivals, -np.inf))
        for side in (1, -1)
    )
    return (highest == lowest) & (lowest >= 0)


def roundness(skeleton: Skeleton, cell_graph: CellGraph, cell_segments: Ints) -> Floats:
    """(nodes,): a cross-section's thickness over its width; 1 for a tube and 0 for a blade."""
    nodes = cell_segments[cell_graph.cell_of_sample]
    offsets = section_offsets(skeleton, cell_graph.samples, nodes)
    moments = group_outer(nodes, offsets, offsets, len(skeleton.points))
    widths = principal(moments)[0]
    return np.sqrt((np.einsum("nii->n", moments) - widths).clip(min=0) / (widths + TINY))


def _spread(cell_graph: CellGraph, seeds: Seeds) -> tuple[Floats, Ints, Ints]:
    """Each cell's surface distance, the cell before it or -1, and the root that it comes from."""
    labels = np.zeros(len(cell_graph.points), np.int64)
    labels[seeds.cells] = seeds.labels
    distances, before = cell_graph.shortest_paths(seeds.cells, seeds.offsets)
    return distances, before, renumbered(labels[marked_ancestors(before, before < 0)])[0]


def _contour_of_cell(cell_graph: CellGraph, bands: Ints, sources: Ints) -> Ints:
    """Cells of a band are one contour if they connect within it and the next, which closes gaps."""
    count, contours = len(bands), np.empty(len(bands), np.int64)
    for parity in (0, 1):
        windows, mine = pair_keys((bands + parity) // 2, sources, count), bands % 2 == parity
        links = cell_graph.links.compress(np.equal(*windows.take(cell_graph.links)), axis=1)
        contours[mine] = components(count, *links)[0][mine] + parity * count
    contours[bands == 0] = 2 * count + sources[bands == 0]
    return renumbered(contours)[0]


def section_offsets(skeleton: Skeleton, samples: Floats, nodes: Ints) -> Floats:
    """From each sample's node to the sample, square to the branch."""
    return rejected(samples - gather(skeleton.points, nodes), gather(skeleton.tangents, nodes))


def _radii(skeleton: Skeleton, samples: Floats, nodes: Ints) -> Floats:
    distances = length(section_offsets(skeleton, samples, nodes))
    return group_mean(nodes, distances, len(skeleton.points)) + np.float32(_THINNEST)


def midribs_only(contours: Contours, links: Ints, on_blade: Mask) -> Contours:
    """Without the side branches that a blade's lobes and folds give. `on_blade` is (cells,)."""
    # A midrib runs to the farthest tip, and not into the widest lobe.
    old = contours.skeleton
    continues = old.branches == old.branches[old.tails]
    priorities = np.where(
        among(contours.cell_segments[on_blade], len(continues)), old.reaches, continues
    )
    skeleton, index = arranged(old.points, old.parents, old.radii, priorities)
    contours, firsts = (
        Contours(skeleton, index[contours.cell_segments], contours.distances),
        skeleton.firsts,
    )
    branches = skeleton.branches[contours.cell_segments]
    own, longest = (
        skeleton.reaches[firsts] - skeleton.arcs[firsts],
        skeleton.reaches[skeleton.roots[firsts]],
    )
    # The blades of a rosette are each about as long as the longest, and part near its foot.
    lobes = own < _LOBE * longest
    # One that is joined to another along its side would tear from that.
    joined = links[:, np.not_equal(*branches[links])].ravel()
    joined = joined[~skeleton.forks[contours.cell_segments[joined]]]
    seams = group_max(branches[joined], skeleton.arcs[contours.cell_segments[joined]], len(firsts))
    lobes |= seams - skeleton.arcs[firsts] > _LOBE * own
    lobes &= among(branches[on_blade], len(firsts))
    skeleton, index = skeleton.without_branches(lobes)
    segments = index[contours.cell_segments]
    return Contours(skeleton, segments, contours.distances)


def _pruned(skeleton: Skeleton, width: float) -> tuple[Skeleton, Ints]:
    """Drop side branches that are mere bumps, or never leave their parent."""
    firsts, tips = skeleton.firsts, gather(skeleton.points, skeleton.lasts)
    own, radii = (
        skeleton.reaches[firsts] - skeleton.arcs[firsts],
        skeleton.branch_means(skeleton.radii),
    )
    # Ring centres jump where fronts meet or part, so length is also counted in contours.
    steps = depths(skeleton.parents)
    own = np.minimum(own, width * (subtree_maxima(skeleton.parents, steps) - steps)[firsts])
    beside = skeleton.slide(skeleton.tails[firsts], tips)
    clearance = length(skeleton.project(beside, tips)[1]) - skeleton.radii[beside]
    dropped = own < np.maximum(radii, width)
    dropped |= (clearance < np.maximum(radii, 0.5 * skeleton.radii[beside])) & (
        own < np.maximum(4 * radii, 2 * skeleton.radii[beside])
    )
    return skeleton.without_branches(dropped)


def _by_thickness(skeleton: Skeleton) -> tuple[Skeleton, Ints]:
    """Let each branch go on through its thickest child; length only settles near ties."""
    nodes = indices(len(skeleton.points))
    ahead = [skeleton.radii[skeleton.within_branch(nodes, nodes + step)] for step in (1, 2, 4, 6)]
    remaining = skeleton.reaches - skeleton.arcs + 1e-6
    priorities = np.mean(ahead, axis=0) * remaining**0.1
    return arranged(skeleton.points, skeleton.parents, skeleton.radii, priorities)
