"""Find what each leaf hangs on, and the point from which it unfolds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    gather,
    group_best,
    group_mean,
    group_size,
    length,
    stacked,
    thinned,
    unit,
)
from ..geometry.contacts import contacts
from ..geometry.graph import Network, components, marked_ancestors
from ..geometry.nearest import nearest
from ..geometry.proxy import Proxy
from ..geometry.resample import resample, side_lengths
from ..geometry.surface import Surface
from ..skeletonize.skeleton import Skeleton

_TOUCHING = 0.008  # of the plant's size
_PROBES = 20_000  # points that look for wood, over all leaves


@dataclass(frozen=True)
class Foliage:
    leaf_of_vertex: Ints
    pivots: Floats
    sizes: Floats
    carriers: Ints  # the leaf that a leaf hangs on, or -1 for wood
    segments: Ints  # where on the skeleton the leaf, or its chain of carriers, hangs
    along: Floats


def _points_on_leaves(surface: Surface, leaf_of_vertex: Ints) -> tuple[Floats, Ints]:
    """Places at which a leaf may touch something, and the leaf of each."""
    first, second = surface.edges
    # A card's stalk is usually drawn at the middle of an edge.
    middles = (gather(surface.points, first) + gather(surface.points, second)) / 2
    step = max(_TOUCHING, (surface.estimate_area() / _PROBES) ** 0.5)
    large = surface.triangles[
        :, side_lengths(surface.points, surface.triangles).max(axis=0) > 3 * step
    ]
    inner, links = resample(surface.points, large, step)
    patches, count = components(len(surface.points) + len(inner), *links)
    leaf_of_patch = np.zeros(count, int)
    leaf_of_patch[patches[: len(surface.points)]] = leaf_of_vertex
    owners = np.append(leaf_of_patch[patches], leaf_of_vertex[first])
    return stacked(surface.points, inner, middles), owners


def attach_leaves(
    surface: Surface, wood: Proxy, skeleton: Skeleton, cell_segments: Ints
) -> Foliage:
    """`cell_segments` is the segment of each of the wood's cells."""
    leaf_of_vertex, count = components(len(surface.points), *surface.edges)
    sizes = group_size(leaf_of_vertex, surface.points, count)
    points, owners = _points_on_leaves(surface, leaf_of_vertex)

    def closest_to(targets: Floats) -> Floats:
        return gather(points, group_best(owners, -length(points - gather(targets, owners)), count))

    some = thinned(owners, _PROBES / count / np.bincount(owners))
    probes = stacked(group_mean(owners, points, count), gather(points, some))
    probing = np.append(np.arange(count), owners[some])
    cells, gaps = nearest(wood.points, probes)
    cells = cells[group_best(probing, -gaps, count)]
    stalks = closest_to(gather(wood.points, cells))
    gaps = length(stalks - gather(wood.points, cells))
    segments = skeleton.slide(cell_segments[cells], stalks)
    along = skeleton.project(segments, stalks)[0]
    holds = skeleton.point_at(segments, along)

    carriers = np.full(count, -1)
    if count > 1 and gaps.max() > 2 * _TOUCHING:
        ranks = np.argsort(np.argsort(gaps))
        (hosts, guests), spans = contacts(probes, ranks[probing], _TOUCHING, 4 * _TOUCHING)
        costs = 2 + (spans / _TOUCHING) ** 2
        network = Network(count, probing[hosts], probing[guests], costs)
        arrivals = network.spread((gaps / _TOUCHING) ** 2)[1]
        carried = arrivals >= 0
        carriers = np.where(carried, probing[hosts[arrivals]], -1)
        holds = np.where(carried[:, None], gather(probes, hosts[arrivals]), holds)
        stalks = np.where(carried[:, None], closest_to(holds), stalks)
    # Sunk toward what holds it, a leaf stays in touch while that is still thin.
    depths = np.minimum(length(holds - stalks), 0.3 * sizes)
    pivots = stalks + unit(holds - stalks) * depths[:, None]
    on_wood = marked_ancestors(carriers, carriers < 0)
    return Foliage(leaf_of_vertex, pivots, sizes, carriers, segments[on_wood], along[on_wood])
