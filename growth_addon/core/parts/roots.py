"""Decide where each piece starts to grow: from the ground, or from another piece."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask, gather, group_best, length
from ..geometry.nearest import nearest
from ..geometry.proxy import Proxy
from ..skeletonize.contours import BAND, Contours, Seeds
from ..skeletonize.seeding import joined, picked_seeds, seeds_at, standing_seeds
from ..skeletonize.survey import STUBBY, Survey
from .linking import link_pieces

_LEVEL = 0.03  # of the plant's height: ends this close to the main root's level are on the ground
_STEEPEST = 0.4  # rise over run: ground that is not in the scene may slope this much
_HEIGHT_COST = 6  # rising the plant's whole height counts like being e**6 times thinner
_DOUBTFUL = 0.6  # the cost of a root that a good joint should beat


@dataclass(frozen=True)
class Clues:
    """What the scene says about the roots, in the surface's frame."""

    chosen: Floats  # (n, 3) places that the user picked; they overrule all else
    origins: Floats  # (n, 3) object origins
    support_distance: Callable[[Floats], Floats] | None = None  # to whatever stays put
    surely_held: bool = False  # the user named the support, so any touch of it counts


@dataclass(frozen=True)
class Starts:
    choices: list[Seeds]  # the first is the likeliest; a lump or a split foot has others
    hosts: Ints  # for each piece, the cell of another that it grows out of, or -1


def find_starts(proxy: Proxy, contours: Contours, clues: Clues) -> Starts:
    """`contours` is a first skeleton from any seeds: it tells thickness and ends."""
    survey = Survey(proxy, contours)
    if len(clues.chosen):
        chosen = np.unique(nearest(proxy.points, clues.chosen)[0])
        root_costs = np.where(
            np.isin(np.arange(proxy.piece_count), proxy.pieces[chosen]), 0, np.inf
        )
        entries, hosts = link_pieces(survey, root_costs)
        picked = picked_seeds(survey, chosen)
        return Starts([joined(picked, seeds_at(survey, entries[hosts >= 0]))], hosts)

    gaps = _support_gaps(survey, clues)
    supported = _supported(survey, gaps, clues.surely_held)
    scores = _root_scores(survey, clues.origins)
    # Only a main stem can hang the plant from something; a side limb just touches it.
    hangs = supported & (survey.girths > 0.7 * survey.girths.max())
    scores += hangs * (_HEIGHT_COST + 0.5 + np.log(survey.girths / survey.local_radii))
    bases = group_best(survey.piece_of_node, scores, proxy.piece_count)
    bases = np.where(hangs[bases], bases, _feet_below(survey, bases))
    main = int(bases[survey.piece_of_node[scores.argmax()]])
    level = np.abs(survey.floors - survey.floors[main]) < _LEVEL * survey.height + proxy.spacing
    feet = survey.ends[level[survey.ends]]
    best_feet = group_best(survey.piece_of_node[feet], scores[feet], proxy.piece_count)
    bases = np.where(level[bases] | (best_feet < 0), bases, np.append(feet, 0)[best_feet])

    entries, hosts = link_pieces(survey, _root_costs(survey, bases, main, level, supported))

    # One piece can stand on several feet, as an arch or a banyan does.
    stems = feet[(survey.stout & survey.rising & survey.blunt)[feet]]
    stems = stems[hosts[survey.piece_of_node[stems]] < 0]
    own_bases = bases[survey.piece_of_node[stems]]
    apart = length(gather(survey.points, stems) - gather(survey.points, own_bases))
    stems = stems[apart > 2 * (survey.girths[stems] + survey.girths[own_bases])]
    standing = standing_seeds(survey, _surfaced(survey, np.append(bases[hosts < 0], stems), gaps))
    hanging = seeds_at(survey, entries[hosts >= 0])
    return Starts([joined(seeds, hanging) for seeds in standing], hosts)


def _root_costs(survey: Survey, bases: Ints, main: int, level: Mask, supported: Mask) -> Floats:
    """What it costs each piece to be a plant of its own, standing on its node in `bases`."""
    # A piece that touches nothing is a plant of its own if it is large and starts low.
    lifts = np.abs(survey.floors[bases] - survey.floors[main])
    costs = ((1 + 8 * lifts / survey.height) / survey.sizes.clip(min=0.05)) ** 2 + 2
    apart = np.hypot(*(survey.points[bases, :2] - survey.points[main, :2]).T)
    on_slope = (lifts < _STEEPEST * apart) & survey.stout[bases]
    # Slighter and higher costs more, so that such a plant's low branches still hang on its trunk.
    bulks = survey.thickest * (survey.sizes + survey.proxy.spacing)
    costs[on_slope] = np.minimum(
        costs, _DOUBTFUL * np.cbrt(bulks.max() / bulks) + 0.5 * lifts / survey.height
    )[on_slope]
    costs[level[bases] | (np.bincount(survey.piece_of_node, supported) > 0)] = _DOUBTFUL
    costs[(level & survey.stout & survey.rising)[bases]] = 0
    costs[survey.piece_of_node[main]] = 0
    return costs


def _support_gaps(survey: Survey, clues: Clues) -> Floats:
    """Each node's distance to what stays put; infinity for twigs, which hold nothing."""
    gaps = np.full(len(survey.points), np.inf)
    if clues.support_distance:
        thick = np.flatnonzero(survey.girths > 0.2 * survey.girths.max())
        gaps[thick] = clues.support_distance(gather(survey.points, thick))
    return gaps


def _surfaced(survey: Survey, feet: Ints, gaps: Floats) -> Ints:
    """A stem whose foot is buried starts where it comes out of the soil."""
    skeleton, foot_of_branch = survey.skeleton, np.full(len(survey.skeleton.firsts), -1)
    foot_of_branch[skeleton.branches[feet]] = np.arange(len(feet))
    crossing = np.flatnonzero(
        (gaps < survey.proxy.spacing) & (foot_of_branch[skeleton.branches] >= 0)
    )
    owners = foot_of_branch[skeleton.branches[crossing]]
    depths = np.abs(skeleton.arcs[crossing] - skeleton.arcs[feet[owners]])
    spans = (skeleton.arcs[survey.lasts] - skeleton.arcs[survey.firsts])[crossing]
    # A stem that runs along its support touches it in many places, and crosses it in none.
    buried = (
        (depths > 2 * survey.girths[crossing])
        & (depths < 0.45 * spans)
        & (np.bincount(owners)[owners] < 8)
    )
    deepest = group_best(owners[buried], depths[buried], len(feet))
    return np.where(deepest < 0, feet, np.append(crossing[buried], 0)[deepest])


def _supported(survey: Survey, gaps: Floats, surely_held: bool) -> Mask:
    """Stout ends at or near which the plant meets something that stays put."""
    touching = gaps < 1.3 * survey.girths + 2 * survey.proxy.spacing
    counts, ends = np.append(0, np.cumsum(touching)), np.zeros_like(touching)
    ends[survey.ends] = counts[survey.quarters[1]] > counts[survey.quarters[0]]
    if (ends & survey.stout).any() or not surely_held:
        return ends & survey.stout
    return ends if ends.any() else touching


def _root_scores(survey: Survey, origins: Floats) -> Floats:
    """Thick beats thin, low beats high, and an object's origin tips the balance."""
    scores = (
        np.log(survey.local_radii)
        - _HEIGHT_COST * (survey.floors - 0.5 * survey.local_radii) / survey.height
    )
    return scores + (nearest(origins, survey.points)[1] < 1.5 * survey.girths + 0.01)


def _feet_below(survey: Survey, nodes: Ints) -> Ints:
    """The lower end of each node's branch, if that is a foot; else the node itself."""
    skeleton, forks = survey.skeleton, np.cumsum(survey.skeleton.forks)
    firsts, lasts, spacing = survey.firsts[nodes], survey.lasts[nodes], survey.proxy.spacing
    best, least = nodes, np.full(len(nodes), np.inf)
    steps = np.ceil(survey.local_radii[nodes] / (BAND * spacing)).astype(int)
    for ends, inward, free in ((firsts, 1, skeleton.parents[firsts] < 0), (lasts, -1, True)):
        spans = np.abs(skeleton.arcs[ends] - skeleton.arcs[nodes])
        rises = survey.floors[ends] - survey.floors[nodes]
        direct = (spans < 4 * survey.local_radii[nodes] + 4 * spacing) | (
            forks[ends] == forks[nodes]
        )
        # A pointed end that lies level with the node is a buttress or a sheet's corner.
        steep = survey.points[nodes, 2] - survey.points[ends, 2] > 0.5 * spans
        blunt = (
            survey.local_radii[skeleton.within_branch(ends, ends + inward * steps)]
            > 0.5 * survey.local_radii[nodes]
        )
        slender = spans > 2 * STUBBY * survey.local_radii[nodes]
        takes = free & direct & (rises < spacing) & (steep | blunt | slender)
        takes &= spans + 4 * rises < least
        best, least = np.where(takes, ends, best), np.where(takes, spans + 4 * rises, least)
    return best
