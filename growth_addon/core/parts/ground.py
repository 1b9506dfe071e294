"""Where the ground is, and by which end each piece would stand on it or hang from a support."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    distinct,
    filled,
    gather,
    group_best,
    group_max,
    indices,
    length,
    pair_keys,
    running_total,
    through,
    whole,
)
from ..geometry.contacts import contacts
from ..geometry.nearest import nearest
from ..skeletonize.contours import BAND
from ..skeletonize.survey import STUBBY, Survey
from .vessels import Vessel

NEAR = 0.02  # of the plant's size: pieces this close may well belong together
_LEVEL = 0.03  # of the plant's height: ends this close to the ground's level are on it
_HEIGHT_COST = 6  # rising the plant's whole height counts like being e**6 times thinner
_ORIGIN_BONUS = 1  # an object's origin counts like being e times thicker
_POTTED_BONUS = 6
_OUTWARD_COST = 10  # for the end of a blade, by the plant's sizes from its middle
_HUB_BONUS = 2  # for the end at which several blades meet, as fronds do
_HANGING_COST = 0.45  # most plants stand, so the top must be this much the stouter, as a logarithm
_VINE = 30  # radii: a shorter stem does not hang
_MAIN_STEM = 0.7  # of the greatest girth: only such a stem can hang a plant from a support
_TWIG = 0.2  # of the greatest girth: a thinner end holds nothing up
_STEEP_LEG = 0.2  # of its length: a second foot is one from which half its leg climbs so far
_BURIED = 0.45  # of its height: an origin that is higher is in the middle of a model
_STRIDE = 1.5  # of the sum of their radii: nearer feet are lobes of one
_DIP = 5  # radii to each side, over which a stem that touches down must rise again
_BLUNT = 0.8  # of its branch's mean girth
_AS_STOUT = 0.8  # of the root's girth: a thinner stem that touches down only rests there


@dataclass(frozen=True)
class RootHints:
    """What the scene and the artist say about roots, as (n, 3) places in the surface's frame."""

    chosen: Floats  # the only roots
    marked: Floats  # roots beside those that are found
    starts: Floats  # where curves begin: each is the base of its piece, rooted or not
    origins: Floats  # of objects
    support_distance: Callable[[Floats], Floats] | None = None  # to whatever stays put
    surely_held: bool = False  # the support is part of the plant's own objects
    vessel: Vessel = field(default_factory=Vessel)


@dataclass(frozen=True)
class Footing:
    """How the traced pieces meet the ground."""

    bases: Ints  # (pieces,) the node on which each would stand
    drawn: Mask  # (pieces,) whether that is where the artist began its curve
    main: int  # the base of the likeliest root
    level: float  # the ground's height, along the survey's `up`
    on_ground: Mask  # (nodes,)
    supported: Mask  # (nodes,) at or near something that stays put
    support_gaps: Floats  # (nodes,)
    scores: Floats  # (nodes,) the higher, the more like a root


def hangs(survey: Survey, top: float) -> bool:
    """Whether the stems are vines that reach the plant's `top`, and are stoutest there."""
    tips = np.zeros(len(survey.points), bool)
    tips[survey.skeleton.lasts] = tips[survey.skeleton.parents < 0] = True
    ends = np.flatnonzero(tips & (survey.spans > _VINE * survey.girths))
    # Many thin rays, as of an umbel, hold nothing up.
    if not len(ends := ends[survey.girths[ends] >= _MAIN_STEM * survey.girths.max()]):
        return False
    # By the middle of the stem too, so that an ear of wheat is not taken for a thick end.
    middles = survey.local_radii[(survey.firsts + survey.lasts) // 2]
    girths = np.minimum(survey.girths, 1.5 * middles)
    heights = survey.points[:, 2]
    down, up = (
        _best_level(sign * heights[some], girths[some], survey)[1]
        for sign, some in ((1, survey.ends), (-1, ends))
    )
    rise = (max(heights.max(), top - 3 * NEAR) - heights[ends].max()) / survey.height
    return up - _HEIGHT_COST * rise > down + _HANGING_COST


def _best_level(heights: Floats, radii: Floats, survey: Survey) -> tuple[float, float]:
    """The level at which the most cross-section stands, low ones preferred; and its score."""
    order = np.argsort(heights)
    heights, sums = heights[order], np.append([0], np.cumsum(radii[order] ** 2, dtype=np.float64))
    above = np.searchsorted(heights, heights + _LEVEL * survey.height + survey.cell_graph.spacing)
    scores = np.log(sums[above] - sums[:-1] + TINY) / 2
    scores -= _HEIGHT_COST * (heights - heights[0]) / survey.height
    return float(heights[scores.argmax()]), float(scores.max())


def find_footing(
    survey: Survey, blades: Mask, lumps: tuple[Floats, Floats], root_hints: RootHints, leafy: bool
) -> Footing:
    """`blades` is for pieces. `lumps` are the lowest heights and the radii of solid organs, which
    may stand on the ground too."""
    pieces, count = survey.piece_of_node, survey.cell_graph.piece_count
    gaps = _support_gaps(survey, root_hints)
    supported = _supported(survey, gaps, root_hints.surely_held)
    scores = _root_scores(survey, blades, root_hints.origins)
    # Only a main stem can hang the plant from something; a side limb just touches it.
    held = supported & (survey.girths > _MAIN_STEM * survey.girths.max())
    scores += held * (_HEIGHT_COST + 0.5 + np.log(survey.girths / survey.local_radii))
    # Where leaves are fused to a stem it seems thick, so there its height counts for more.
    scores -= (
        3 * _HEIGHT_COST * leafy * (not root_hints.surely_held) * survey.floors / survey.height
    )
    scores += _POTTED_BONUS * root_hints.vessel.holds(survey.points) * root_hints.surely_held
    bases = group_best(pieces, scores, count)
    bases = np.where(held[bases] | blades, bases, _feet_below(survey, bases))
    main = int(bases[pieces[scores.argmax()]])

    level = float(survey.floors[main])
    if not held[main] and (planted := _at_soil_level(survey, main, root_hints.origins)) != main:
        bases[pieces[main]], main, level = planted, planted, float(survey.floors[planted])
    elif not held[main]:
        feet = np.union1d(
            survey.ends[(survey.rising & (survey.stout | blades[pieces]))[survey.ends]], [main]
        )
        feet = feet[survey.floors[feet] <= level]
        heights = np.append(survey.floors[feet], lumps[0][lumps[0] < level])
        radii = np.append(
            np.maximum(survey.girths, survey.local_radii)[feet], lumps[1][lumps[0] < level]
        )
        level = _best_level(heights, radii, survey)[0]
    on_ground = np.abs(survey.floors - level) < _LEVEL * survey.height + survey.cell_graph.spacing
    # Cut stems end anywhere in their vase. In a pot, what trails below the soil is on no ground.
    if (potted := root_hints.vessel.holds(survey.points)).any() and root_hints.surely_held:
        on_ground = potted
    feet = survey.ends[on_ground[survey.ends] & ~blades[pieces[survey.ends]]]
    best_feet = through(group_best(pieces[feet], scores[feet], count), feet)
    bases = np.where(on_ground[bases] | held[bases] | (best_feet < 0), bases, best_feet)
    drawn = np.zeros(count, bool)
    if len(root_hints.starts):
        ends = survey.ends[nearest(gather(survey.points, survey.ends), root_hints.starts)[0]]
        bases[pieces[ends]], drawn[pieces[ends]] = ends, True
    return Footing(
        bases, drawn, int(bases[pieces[main]]), level, on_ground, supported, gaps, scores
    )


def _at_soil_level(survey: Survey, base: int, origins: Floats) -> int:
    """A stem that lies, and has no foot, starts where it comes out of the soil.

    A plant that is modelled partly buried has its origin at the soil's level.
    """
    piece, heights, soil = survey.piece_of_node[base], survey.points[:, 2], origins[0, 2]
    buried = (soil - survey.floors[base]) / survey.height
    lies = not (survey.rising[base] or survey.lumps[piece] or survey.up < 0)
    if not (lies and soil > heights[base] + survey.girths[base] and buried < _BURIED):
        return base
    crossing = (survey.piece_of_node == piece) & (
        np.abs(heights - soil) < survey.cell_graph.spacing * BAND
    )
    nodes = np.flatnonzero(crossing & (survey.girths > _MAIN_STEM * survey.girths[base]))
    return int(nodes[survey.girths[nodes].argmax()]) if len(nodes) else base


def _root_scores(survey: Survey, blades: Mask, origins: Floats) -> Floats:
    """Thick beats thin and low beats high. A blade is widest in the middle, and has only ends."""
    pieces, radii = survey.piece_of_node, survey.local_radii
    on_blade, is_end = blades[pieces], among(survey.ends, len(pieces))
    radii = np.where(on_blade, survey.piece_means(radii)[pieces] / 2, radii)
    scores = np.log(radii) - _HEIGHT_COST * (survey.floors - 0.5 * radii) / survey.height
    scores += _ORIGIN_BONUS * (nearest(origins, survey.points)[1] < 1.5 * survey.girths + NEAR / 2)
    scores[survey.ends] += _HUB_BONUS * (_crowding(survey) * on_blade[survey.ends])
    outward = (survey.points - survey.cell_graph.points.mean(axis=0)) * (1, 1, 0)
    scores -= _OUTWARD_COST * length(outward) * on_blade
    return np.where(on_blade & ~is_end, -np.inf, scores)


def _crowding(survey: Survey) -> Floats:
    """For each end, from 0 to 1: how many other pieces end near it, against its piece's most."""
    pieces, count = survey.piece_of_node[survey.ends], len(survey.ends)
    if survey.cell_graph.piece_count < 3:
        return np.zeros(count)
    (ends, others), gaps = contacts(gather(survey.points, survey.ends), pieces, NEAR, 3 * NEAR)
    meetings = distinct(pair_keys(ends, pieces[others], count)[gaps < 2 * NEAR])
    crowds = np.bincount(meetings // count, minlength=count).astype(np.float64)
    return crowds / group_max(pieces, crowds, survey.cell_graph.piece_count).clip(min=2)[pieces]


def _feet_below(survey: Survey, nodes: Ints) -> Ints:
    """The lower end of each node's branch, if that is a foot; else the node itself."""
    skeleton, forks = survey.skeleton, running_total(survey.skeleton.forks)
    firsts, lasts, spacing = survey.firsts[nodes], survey.lasts[nodes], survey.cell_graph.spacing
    best, least, radii = nodes, np.full(len(nodes), np.inf), survey.local_radii[nodes]
    steps = whole(np.ceil(radii / (BAND * spacing)))
    for ends, inward, free in ((firsts, 1, skeleton.parents[firsts] < 0), (lasts, -1, True)):
        spans = np.abs(skeleton.arcs[ends] - skeleton.arcs[nodes])
        # The last contour of a stem that lies is the middle of its cap, which is off the ground.
        falls = survey.up * (survey.points[nodes, 2] - survey.points[ends, 2])
        rises = np.minimum(survey.floors[ends] - survey.floors[nodes], np.abs(falls))
        direct = (spans < 4 * (radii + spacing)) | (forks[ends] == forks[nodes])
        # A pointed end that lies level with the node is a buttress or a sheet's corner.
        steep = falls > spans / 2
        blunt = survey.local_radii[skeleton.within_branch(ends, ends + inward * steps)] > radii / 2
        takes = free & direct & (rises < spacing) & (steep | blunt | (spans > 2 * STUBBY * radii))
        takes &= spans + 4 * rises < least
        best, least = np.where(takes, ends, best), np.where(takes, spans + 4 * rises, least)
    return best


def _support_gaps(survey: Survey, root_hints: RootHints) -> Floats:
    """Each node's distance to what stays put; infinity for twigs, which hold nothing."""
    gaps = np.full(len(survey.points), np.inf)
    if root_hints.support_distance:
        thick = survey.girths > _TWIG * survey.girths.max()
        thick[survey.ends] = True
        gaps[thick] = root_hints.support_distance(survey.points[thick])
    return gaps


def _supported(survey: Survey, gaps: Floats, surely_held: bool) -> Mask:
    """Stout ends at or near which the plant meets something that stays put."""
    touching = gaps < 1.3 * survey.girths + 2 * survey.cell_graph.spacing
    counts, ends = np.append([0], running_total(touching)), np.zeros_like(touching)
    ends[survey.ends] = counts[survey.quarters[1]] > counts[survey.quarters[0]]
    if (ends & survey.stout).any() or not surely_held:
        return ends & survey.stout
    return ends if ends.any() else touching


def other_feet(survey: Survey, footing: Footing, rooted: Mask) -> Ints:
    """The further ends on which `rooted` pieces stand, as an arch or a mangrove does."""
    ends = survey.ends
    pieces, girths = survey.piece_of_node[ends], survey.girths[ends]
    bases = footing.bases[pieces]
    # A stem that comes down again midway only rises over its first quarter.
    heights = survey.points[survey.quarters - [[0], [1]], 2]
    hoops = survey.stout[ends] & (
        heights.max(axis=0) - survey.points[ends, 2] > _STEEP_LEG * survey.spans[ends] / 2
    )
    legs = (survey.rising[ends] | hoops) & footing.on_ground[ends] & rooted[pieces]
    # A twig that hangs to the ground is far thinner than the trunk, and tapers to its tip.
    means = survey.skeleton.branch_means(survey.girths)[survey.skeleton.branches[ends]]
    blunt = survey.stout[ends] & (girths > _BLUNT * means)
    steep = survey.climbs[ends] > _STEEP_LEG * survey.spans[ends]
    legs &= blunt | (steep & (girths > survey.girths[bases] / 2))
    legs &= girths > _TWIG * survey.girths[bases]
    apart = length(gather(survey.points, ends) - gather(survey.points, bases))
    feet = ends[legs & (apart > _STRIDE * (survey.flares[ends] + survey.flares[bases]))]
    return np.append(feet, _dips(survey, footing, rooted, np.append(feet, footing.bases[rooted])))


def _dips(survey: Survey, footing: Footing, rooted: Mask, taken: Ints) -> Ints:
    """Where a stem as stout as the root dips to the ground and rises again, as in a lattice."""
    skeleton, pieces, girths = survey.skeleton, survey.piece_of_node, survey.girths
    stout = girths > _AS_STOUT * girths[footing.bases[pieces]]
    nodes = np.flatnonzero(footing.on_ground & rooted[pieces] & stout)
    for side in (-1, 1):
        arcs = skeleton.arcs[nodes] + side * _DIP * girths[nodes]
        away = skeleton.locate(skeleton.branches[nodes], arcs)[0]
        rises = survey.points[away, 2] - survey.points[nodes, 2]
        nodes = nodes[rises > 2 * _STEEP_LEG * _DIP * girths[nodes]]
    if not len(nodes):
        return nodes
    runs = running_total(np.diff(nodes, prepend=-2) > 1) - 1
    nodes = nodes[group_best(runs, -survey.floors[nodes], int(runs[-1]) + 1)]
    gaps = nearest(gather(survey.points, taken), gather(survey.points, nodes))[1]
    return nodes[gaps > _DIP * girths[nodes]]


def surfaced(survey: Survey, feet: Ints, gaps: Floats) -> Ints:
    """A stem whose foot is buried starts where it comes out of the soil."""
    skeleton, foot_of_branch = survey.skeleton, filled(len(survey.skeleton.firsts), -1)
    foot_of_branch[skeleton.branches[feet]] = indices(len(feet))
    crossing = np.flatnonzero(
        (gaps < survey.cell_graph.spacing) & (foot_of_branch[skeleton.branches] >= 0)
    )
    owners = foot_of_branch[skeleton.branches[crossing]]
    depths = np.abs(skeleton.arcs[crossing] - skeleton.arcs[feet[owners]])
    # A stem that runs along its support touches it in many places, and crosses it in none.
    buried = (depths > 2 * survey.girths[crossing]) & (depths < 0.45 * survey.spans[crossing])
    buried &= np.bincount(owners)[owners] < 8
    deepest = group_best(owners[buried], depths[buried], len(feet))
    return np.where(deepest < 0, feet, through(deepest, crossing[buried]))
