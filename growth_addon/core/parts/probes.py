"""Points on the organs, by which to find what each one touches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    Floats,
    Ints,
    filled,
    gather,
    group_best,
    group_max,
    group_mean,
    indices,
    length,
    stacked,
    thinned,
    vectors,
    whole,
)
from ..geometry.graph import components
from ..geometry.paint import Swatches
from ..geometry.resample import resample, side_lengths
from ..geometry.surface import Surface

_TOUCHING = 0.008  # of the plant's size
_PROBES = 20_000  # that look for neighbours, over all organs, beside one at each centre
_FAINTEST = 0.1  # alpha
_FEWEST_SWATCHES = 16  # that can outline a picture
_LARGE_FACE = 3  # steps: a face with a longer side gets points inside it


@dataclass(frozen=True)
class Probes:
    points: Floats  # (n, 3) all over the organs
    owners: Ints  # (n,)
    few: Floats  # (m, 3) some of those, and at least one of each organ
    few_owners: Ints  # (m,)
    count: int  # of organs

    def closest_to(self, targets: Floats) -> Floats:
        """Each organ's point that is nearest to its own of (organs, 3) targets."""
        gaps = length(self.points - gather(targets, self.owners))
        return gather(self.points, group_best(self.owners, -gaps, self.count))


def scatter(
    surface: Surface, organ_of_vertex: Ints, count: int, swatches: Swatches | None
) -> Probes:
    """`surface` holds the organs' faces. A vertex that they share with a stem has organ -1.

    `swatches` have organs in place of vertices.
    """
    first, second = surface.edges
    # A card's stalk is usually drawn at the middle of an edge.
    middles = (gather(surface.points, first) + gather(surface.points, second)) / 2
    step = max(_TOUCHING, (surface.estimate_area() / _PROBES) ** 0.5)
    inner, inner_owners = np.empty((0, 3), np.float32), indices(0)
    if count < _PROBES:
        longest = side_lengths(surface.points, surface.triangles).max(axis=0)
        inner, links = resample(
            surface.points, surface.triangles[:, longest > _LARGE_FACE * step], step
        )
        patches, total = components(len(surface.points) + len(inner), *links)
        of_patch = group_max(patches[: len(surface.points)], organ_of_vertex * 1.0, total)
        inner_owners = whole(of_patch[patches[len(surface.points) :]])
    owners = np.concatenate(
        [organ_of_vertex, inner_owners, np.maximum(organ_of_vertex[first], organ_of_vertex[second])]
    )
    points = stacked(surface.points, inner, middles)
    if swatches:
        points, owners = _as_drawn(points, owners, swatches, count)
    points, owners = vectors(points[owners >= 0]), owners[owners >= 0]
    sizes = np.bincount(owners, minlength=count).clip(min=1)
    one = filled(count, 0)
    one[owners] = indices(len(owners))
    some = np.append(one, thinned(owners, _PROBES / count / sizes))
    if count < _PROBES:
        some = np.append(some, np.setdiff1d(_ends(points, owners, count), some))
    return Probes(points, owners, gather(points, some), owners[some], count)


def _as_drawn(points: Floats, owners: Ints, swatches: Swatches, count: int) -> tuple[Floats, Ints]:
    """A card has the outline of the picture on it, so its points are those that show."""
    organs, showing = swatches.vertices, swatches.alphas > _FAINTEST
    shown, clear = (np.bincount(organs, each, count) for each in (showing, ~showing))
    cards = np.append((shown >= _FEWEST_SWATCHES) & (clear > shown / 4), False)
    showing &= cards[organs]
    owners = np.append(np.where(cards[owners], -1, owners), organs[showing])
    return stacked(points, swatches.points[showing]), owners


def _ends(points: Floats, owners: Ints, count: int) -> Ints:
    """The two points of each organ that are about the farthest apart.

    A leaf's stalk is at one of them. A sample that missed it would hang the leaf on whatever
    other twig the blade comes near.
    """

    def farthest_from(places: Floats) -> Ints:
        return group_best(owners, length(points - gather(places, owners)), count)

    first = farthest_from(group_mean(owners, points, count))
    return np.append(first, farthest_from(gather(points, first)))
