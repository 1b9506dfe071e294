"""Make each bloom one organ, with its sepals and stamens, and measure the bud that it came from.

Parts that swell and close as one cannot cut through each other.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..anatomy import Anatomy
from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    dot,
    filled,
    gather,
    group_best,
    group_max,
    group_mean,
    group_min,
    group_sum,
    indices,
    length,
    rejected,
    renumbered,
    running_total,
    through,
)
from ..geometry.graph import components, marked_ancestors, subtree_maxima
from ..geometry.nearest import nearest
from ..parts.organs import Organs
from .hubs import find_hubs
from .receptacles import find_stamens, skin_off_stalks, with_receptacles
from .thickets import Parts

_ROUNDS = 4  # in each, every group of petals may join those nearest to its foot and its middle
_NESTED = 0.7  # of the larger one's radius: groups that are this near are one bloom
_RING = 4  # the fewest loose petals that make a bloom within the reach of another
_SEPAL = 0.5  # of the bloom's radius: how far from its base a sepal may start
_BEYOND = 1.35  # times that radius: how far from its middle a sepal or a stamen may reach
_CUP = 0.6  # times that radius: what is this near its axis, and above its base, is inside it
_UNDER = 0.1  # times that radius: how far below its base what is inside it may reach


def as_wholes(anatomy: Anatomy, parts: Parts) -> Parts:
    """One petal of each bloom gets all its vertices. The others keep their rows, and so still
    count as parts, but only an instance follows its own."""
    organs, owners = parts.organs, parts.organ_of_vertex
    if not organs or organs.blooms.max() < 0:
        return parts
    vertices = np.flatnonzero(owners >= 0)
    points, own = anatomy.frame.inward(gather(anatomy.positions, vertices)), owners[vertices]
    fused = among(owners[anatomy.seams].ravel(), len(organs.kinds) + 1)[:-1]
    blooms, count = _regrouped(organs, fused, points, own)
    petals = blooms[own] >= 0
    centres, radii = _balls(blooms[own[petals]], points[petals], count)
    bases, axes, hearts = find_hubs(
        organs, blooms, points[petals], own[petals], radii, anatomy.facings
    )

    members = np.flatnonzero(blooms >= 0)
    carried = np.append(blooms, [-1])[organs.carriers[members]] == blooms[members]
    offsets = length(organs.pivots[members] - bases[blooms[members]]) + organs.gaps[members]
    leaders = members[group_best(blooms[members], fused[members] - offsets - 4 * carried, count)]

    parts = with_receptacles(parts, leaders, centres, radii)
    organs = parts.organs or organs

    # A sepal is a leaf that starts at the base, and is no longer than the petals.
    near = _nearest_bases(organs, bases, radii, points, own)
    offsets = points - gather(bases, near[own])
    gaps = group_min(own, length(offsets), len(near))
    reaches = group_max(own, length(points - gather(centres, near[own])), len(near))
    sepals = (blooms < 0) & _loose_sheets(organs, fused)
    sepals &= (reaches < _BEYOND * radii[near]) & (gaps < _SEPAL * radii[near] + hearts[near])
    # One that lies about the stalk would be stretched as its rim went up.
    aside = length(rejected(offsets, axes[near[own]])) - hearts[near[own]]
    below = -dot(offsets, axes[near[own]]) - 2 * aside.clip(min=0)
    sepals &= group_max(own, below, len(near)) < _SEPAL / 2 * radii[near]
    # What stands inside the bloom, such as an anther, goes with it too.
    strays = (aside > _CUP * radii[near[own]]) | (
        dot(offsets, axes[near[own]]) < -_UNDER * radii[near[own]]
    )
    within = (reaches < radii[near]) & ~among(own[strays], len(near))
    sepals |= within & (blooms < 0) & organs.bendable
    sepals &= ~subtree_maxima(organs.carriers, among(leaders, len(near)))
    others = parts.hung_on[(blooms < 0) & ~sepals]
    stamens = find_stamens(parts, others, parts.hung_on[leaders], centres, radii)
    # One that is one surface with its stalk can only go if the stalk goes too.
    sepals &= ~fused | (through(parts.hung_on, stamens) == near)
    blooms = np.where(sepals, near, blooms)

    inside = blooms >= 0
    heads = np.where(inside, leaders[blooms], indices(len(blooms)))
    takers = np.where(organs.bendable & organs.bendable[heads], heads, indices(len(heads)))

    def of_blooms(values: Floats, others: Floats) -> Floats:
        return np.where(inside.reshape(-1, *[1] * (values.ndim - 1)), values[blooms], others)

    whole = replace(
        organs,
        pivots=organs.pivots[heads],
        gaps=organs.gaps[heads],
        carriers=carried_as_wholes(organs.carriers, heads, inside),
        normals=organs.normals * ~inside[:, None],
        centres=of_blooms(centres, organs.centres),
        sizes=of_blooms(2 * radii, organs.sizes),
        areas=group_sum(takers, organs.areas, len(takers)),
        blooms=np.where(sepals, -1, blooms),
        bases=of_blooms(bases, organs.bases),
        axes=of_blooms(axes, organs.axes),
        hearts=of_blooms(hearts, organs.hearts),
        radial=organs.radial & ~inside,
    )
    stamens = np.where(organs.bendable[leaders[stamens]], through(stamens, leaders), -1)
    owners = np.where(owners < 0, stamens[parts.rows], through(owners, takers))
    if fused[leaders].any():
        skin = skin_off_stalks(anatomy, parts, owners, centres, radii * fused[leaders])
        owners = np.where(skin < 0, owners, leaders[skin])
    return replace(parts, organs=whole, hung_on=parts.hung_on[heads], organ_of_vertex=owners)


def _loose_sheets(organs: Organs, fused: Mask) -> Mask:
    """Those that could be one petal or one sepal, in a piece of its own."""
    return organs.bendable & organs.normals.any(axis=1) & ~organs.radial & ~fused


def _balls(groups: Ints, points: Floats, count: int) -> tuple[Floats, Floats]:
    centres = (group_min(groups, points, count) + group_max(groups, points, count)) / 2
    return centres, group_max(groups, length(points - gather(centres, groups)), count) + TINY


def carried_as_wholes(carriers: Ints, heads: Ints, inside: Mask) -> Ints:
    """The parts `inside` blooms hang where their `heads` do, and on no part of a bloom.

    One that holds up a head stays where it is, or it would come to hang on itself.
    """
    holds_up = subtree_maxima(carriers, among(heads[inside], len(heads)))
    carriers = np.where(holds_up, carriers, carriers[heads])
    return np.where(np.append(inside, False)[carriers] & inside, -1, carriers)


def _regrouped(organs: Organs, fused: Ints, points: Floats, owners: Ints) -> tuple[Ints, int]:
    """Each organ's bloom or -1, and how many there are.

    Florets and whorls that lie within one another are one. Heads that are each one surface with a
    stalk of their own stay apart, or all but one would be torn from it.
    """
    members, blooms = np.flatnonzero(organs.blooms >= 0), filled(len(fused), -1)
    firsts = marked_ancestors(organs.carriers, organs.carriers < 0)[members]
    groups, count = renumbered(organs.blooms[members])
    stalked = fused[firsts] & (organs.blooms[firsts] >= 0)
    middles = group_mean(groups, organs.pivots[firsts], count)[groups]
    stalked &= length(organs.pivots[firsts] - middles) > organs.sizes[firsts] / 4
    blooms[members], count = renumbered(np.where(stalked, count + firsts, groups))
    petals = blooms[owners] >= 0
    for by_feet in (True, False) * _ROUNDS * (count > 1):
        centres, radii = _balls(blooms[owners[petals]], points[petals], count)
        centres = group_mean(blooms[members], organs.pivots[firsts], count) if by_feet else centres
        others, gaps = nearest(centres, centres, indices(count), indices(count))
        held = among(blooms[members[fused[members]]], count)
        near = (gaps < _NESTED * np.maximum(radii, radii[others])) & ~(held & held[others])
        merged, count = components(count, np.flatnonzero(near), others[near])
        blooms = through(blooms, merged)
        if count == 1:
            break
    # A petal or two that were hung on a passing stalk are no bloom of their own.
    if count > 1:
        centres, radii = _balls(blooms[owners[petals]], points[petals], count)
        sizes = np.bincount(
            blooms[members], np.where(_loose_sheets(organs, fused), 1, _RING)[members]
        )
        others, gaps = nearest(centres, centres, indices(count), indices(count))
        kept = (sizes >= _RING) | (sizes[others] < 2 * _RING) | (gaps > radii[others])
        blooms, count = through(blooms, np.where(kept, running_total(kept) - 1, -1)), kept.sum()
    return blooms, int(count)


def _nearest_bases(organs: Organs, bases: Floats, radii: Floats, points: Floats, own: Ints) -> Ints:
    """For each organ the bloom whose base it comes nearest to. Its middle may be nearer another."""
    near, gaps = nearest(bases, organs.centres)
    asked = (gaps < _BEYOND * radii[near])[own] & (len(bases) > 1)
    if asked.any():
        found, gaps = nearest(bases, points[asked])
        best = group_best(own[asked], -gaps, len(near))
        near = np.where(best < 0, near, found[best])
    return near
