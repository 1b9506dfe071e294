"""A rough skeleton from contours: connected bands of equal surface distance from the roots."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    Mask,
    among,
    gather,
    group_best,
    group_max,
    group_mean,
    group_sum,
    indices,
    length,
    rejected,
    renumbered,
    whole,
)
from ..geometry.graph import components, marked_ancestors, path_sums, subtree_maxima
from ..geometry.proxy import Proxy
from .meetings import handicaps
from .skeleton import Skeleton, arranged

BAND = 1.5  # spacings: the width of a contour
_THINNEST = 1e-7  # so that every radius has a logarithm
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


def trace_contours(proxy: Proxy, seeds: Seeds) -> Contours:
    width = BAND * proxy.spacing
    distances, before, sources = _spread(proxy, seeds)
    if (late := handicaps(proxy, sources, distances, seeds.cells)).any():
        offsets = seeds.offsets + late[sources[seeds.cells]]
        distances, before, sources = _spread(proxy, replace(seeds, offsets=offsets))
        distances += group_max(sources, -distances, len(sources))[sources]
    cell_segments = _contour_of_cell(proxy, whole(distances / width), sources)

    contours = int(cell_segments.max()) + 1
    earliest = group_best(cell_segments, -distances, contours)
    parents = np.append(cell_segments, -1)[before[earliest]]
    # A wide base can start in several places; all of them hang on its first contour.
    roots = group_best(sources[earliest], -distances[earliest], contours)[sources[earliest]]
    parents = np.where((parents < 0) & (roots != indices(contours)), roots, parents)
    weights = proxy.weights.astype(np.float32)
    points = group_sum(cell_segments, proxy.points * weights[:, None], contours)
    points /= group_sum(cell_segments, weights, contours)[:, None]

    depths = subtree_maxima(parents, path_sums(parents, np.ones(contours)))
    skeleton, index = arranged(points, parents, np.zeros(contours, np.float32), depths)
    cell_segments = index[cell_segments]
    skeleton = replace(
        skeleton, radii=_radii(skeleton, proxy.samples, cell_segments[proxy.cell_of_sample])
    )
    skeleton, index = _pruned(skeleton, width)
    cell_segments = index[cell_segments]
    skeleton, index = _by_thickness(skeleton)
    return Contours(skeleton, index[cell_segments], distances)


def _spread(proxy: Proxy, seeds: Seeds) -> tuple[Floats, Ints, Ints]:
    """Each cell's surface distance, the cell before it or -1, and the root that it comes from."""
    labels = np.zeros(len(proxy.points), np.int64)
    labels[seeds.cells] = seeds.labels
    distances, before = proxy.spread(seeds.cells, seeds.offsets)
    return distances, before, renumbered(labels[marked_ancestors(before, before < 0)])[0]


def _contour_of_cell(proxy: Proxy, bands: Ints, sources: Ints) -> Ints:
    """Cells of a band are one contour if they connect within it and the next, which closes gaps."""
    first, second = proxy.links[:, sources[proxy.links[0]] == sources[proxy.links[1]]]
    count, contours = len(bands), np.empty(len(bands), np.int64)
    for parity in (0, 1):
        windows, mine = (bands + parity) // 2, bands % 2 == parity
        same = windows[first] == windows[second]
        contours[mine] = components(count, first[same], second[same])[0][mine] + parity * count
    contours[bands == 0] = 2 * count + sources[bands == 0]
    return renumbered(contours)[0]


def section_offsets(skeleton: Skeleton, samples: Floats, nodes: Ints) -> Floats:
    """From each sample's node to the sample, square to the branch."""
    return rejected(samples - gather(skeleton.points, nodes), gather(skeleton.tangents, nodes))


def _radii(skeleton: Skeleton, samples: Floats, nodes: Ints) -> Floats:
    distances = length(section_offsets(skeleton, samples, nodes))
    return group_mean(nodes, distances, len(skeleton.points)) + np.float32(_THINNEST)


def midribs_only(contours: Contours, on_blade: Mask) -> Contours:
    """Without the side branches that the lobes and folds of blades give. `on_blade` is for cells."""
    skeleton, firsts = contours.skeleton, contours.skeleton.firsts
    branches = skeleton.branches[contours.cell_segments]
    own, longest = (
        skeleton.reaches[firsts] - skeleton.arcs[firsts],
        skeleton.reaches[skeleton.roots[firsts]],
    )
    # The blades of a rosette are each about as long as the longest, and part near its foot.
    lobes = (own < _LOBE * longest) & among(branches[on_blade], len(firsts))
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
    depths = path_sums(skeleton.parents, np.ones(len(skeleton.parents)))
    own = np.minimum(own, width * (subtree_maxima(skeleton.parents, depths) - depths)[firsts])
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
