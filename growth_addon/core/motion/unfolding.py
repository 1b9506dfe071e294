"""How organs develop: when each appears, and how it lies while it is closed."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    cross,
    distinct,
    gather,
    group_max,
    group_min,
    group_sum,
    length,
    renumbered,
    unit,
)
from ..geometry.graph import path_maxima, subtree_maxima, subtree_sums
from ..parts.kinds import Kind
from ..parts.organs import Organs
from .buds import INNER_DELAY, hinge_instances
from .rows import OrganVertices, Stems
from .seedlings import with_seed_leaves
from .shoots import UP, limited, scattered, turn_between

Columns = dict[str, Floats]

FIRST_BLOOM, LAST_BLOOM, FIRST_PETAL_OPENS = 0.24, 0.34, 0.52
# For each kind: the first and last onset, how long it grows, and the share of that before it opens.
_SCHEDULE = np.zeros((len(Kind), 4))
_SCHEDULE[Kind.STEM] = (0.15, 0.65, 0.3, 0)
_SCHEDULE[Kind.LEAF] = (0.01, 0.72, 0.27, 0.2)
_SCHEDULE[Kind.PETAL] = (FIRST_BLOOM, LAST_BLOOM, 0.64, FIRST_PETAL_OPENS + INNER_DELAY / 2)
_SCHEDULE[Kind.FRUIT] = (0.5, 0.66, 0.34, 0)
_SCHEDULE[Kind.CROWN] = (0.0, 0.3, 0.25, 0.4)
# A leaf's onset goes as a power of its rank, by how many there are: a herb has most of its few
# leaves early, and a tree few of its many.
_LEAF_COUNTS, _RANK_POWERS = (10, 200), (1.6, 0.62)
_MIXING = (0.1, 0.45)  # by those counts: how far chance, and not its place, decides a leaf's turn
_BLADE_ONSET = 0.4  # the last
_BLADE_SPAN = 0.6
BLADE_LAG = 0.5  # of a blade's span: how long after its base its tip unrolls
_HEAVY = 0.06  # of the plant's size: a smaller organ does not need a stalk that shows
_FEW = 6
_STALK = 0.025  # of the size of what it carries: the radius of a stalk that shows
_AHEAD = 0.3  # of that lag, which a leaflet has
_BLOOMS_APART = 0.16  # of the time: how much quicker the first of many blooms is than the last
_ROOM = 0.4  # of the plant's height at any time: the largest that an organ is then
_BUTTON = 1.6  # times that for a cap, which is most of a young mushroom
_LEAF_RAISED = 0.85  # of the angle to its shoot
_MOST_RAISED = np.radians(80)
_MOST_SLIP = 0.03  # of the plant's size
_LEAST_RAISED = np.radians(25)


def schedule(
    stems: Stems, organs: Organs | None, hung_on: Ints, times: Floats
) -> tuple[Columns, Columns]:
    """Columns for the stem rows, of which blades need them, and for the organs.

    `times` says when the front passes each stem row. A leaf may come out before that, and then
    sits where its twig will start: that is what puts a sapling in leaf.
    """
    skeleton, branches = stems.skeleton, stems.skeleton.branches
    forks = skeleton.tails[skeleton.firsts]
    runs = skeleton.arcs - skeleton.arcs[forks][branches]
    spans, blades = runs[skeleton.lasts], np.flatnonzero(stems.on_blades[skeleton.firsts])
    tops = [skeleton.points[:, 2], *([organs.centres[:, 2] + organs.sizes / 4] if organs else [])]
    height = max(float(np.concatenate(tops).max() - skeleton.points[:, 2].min()), 0.1)

    # The outer blades of a rosette, which lie lowest, are the oldest.
    rises = unit(gather(skeleton.points, skeleton.lasts) - gather(skeleton.points, forks))[:, 2]
    onsets, areas = np.zeros(len(spans)), group_sum(branches, stems.areas, len(spans))
    order = times[forks] + 0.1 * rises + 0.15 * scattered(len(spans))
    onsets[blades] = _BLADE_ONSET * _staggered(_ranks(order[blades], areas[blades]), len(blades))
    for_stems = {
        "onset": onsets[branches],
        "span": np.full(len(runs), _BLADE_SPAN),
        "lag": runs / (spans[branches] + TINY),
        "opening": np.zeros(len(runs)),
        "room": np.maximum(1, 2 * _ROOM * height / (spans + TINY))[branches],
    }
    loads = [(forks[blades], spans[blades], areas[blades], onsets[blades])]
    if not organs:
        return for_stems | _laden(stems, loads, for_stems["onset"]), {}
    # Every stalk ends late, so a herb's leaves go by how far up they are.
    many = np.interp(len(hung_on), _LEAF_COUNTS, (0, 1))
    turns = many * times + (1 - many) * skeleton.arcs / (skeleton.arcs.max() + TINY)
    turns = np.where(hung_on < 0, _outwardness(organs), turns[hung_on])
    own = with_seed_leaves(organs, _schedule_organs(organs, turns, height), height)
    # A leaflet comes out as the unrolling of its frond nears it.
    leaflets = np.flatnonzero((hung_on >= 0) & stems.on_blades[hung_on])
    leaflets = leaflets[organs.kinds[leaflets] == Kind.LEAF]
    frond = {name: values[hung_on[leaflets]] for name, values in for_stems.items()}
    own["onset"][leaflets] = frond["onset"] + _BLADE_SPAN * BLADE_LAG * frond["lag"] * _AHEAD
    own["span"][leaflets], own["room"][leaflets] = _BLADE_SPAN * (1 - BLADE_LAG / 2), frond["room"]
    hung = hung_on >= 0
    loads.append((hung_on[hung], organs.sizes[hung], organs.areas[hung], own["onset"][hung]))
    return for_stems | _laden(stems, loads, for_stems["onset"]), own


def _outwardness(organs: Organs) -> Floats:
    """A bush of cards has no stems to time it, and fills out from the middle of its foot."""
    middle = np.average(organs.centres[:, :2], 0, organs.areas + TINY)
    distances = length(organs.centres - np.append(middle, organs.pivots[:, 2].min()))
    return 3 * (distances - distances.min()) / (np.ptp(distances) + TINY)


def _laden(
    stems: Stems, loads: list[tuple[Ints, Floats, Floats, Floats]], onsets: Floats
) -> Columns:
    """A stem that holds up large parts is stout from when the first of them appears.

    Under many it is only as stout as would hold one, since it thickens by itself as they come.
    `loads` are the rows, sizes, areas and onsets of all that stems carry.
    """
    parents, count = stems.skeleton.parents, len(onsets)
    rows, sizes, areas, starts = map(np.concatenate, zip(*loads, strict=True))
    # All that hangs on one row counts as one part, as the petals of a bloom do.
    own, heavy = group_sum(rows, areas, count), sizes > _HEAVY
    few = subtree_sums(parents, own) ** 2 < _FEW * subtree_sums(parents, own**2)
    earliest = -subtree_maxima(parents, -group_min(rows[heavy], starts[heavy], count))
    laden = (earliest < np.inf) & (stems.kinds == Kind.STEM)
    largest = subtree_maxima(parents, group_max(rows, sizes, count).clip(min=0))
    needed = np.where(few, 1, np.minimum(_STALK * largest / (stems.radii + TINY), 1))
    return {"laden": laden * needed, "onset": np.where(laden, earliest, onsets)}


def _ranks(order: Floats, weights: Floats) -> Floats:
    """From 0 for the first to nearly 1: the share of all weight that comes before each."""
    ranks, ordered = np.empty(len(order)), np.argsort(order)
    ranks[ordered] = (np.cumsum(weights[ordered], dtype=np.float64) - weights[ordered]) / (
        weights.sum() + TINY
    )
    return ranks


def _staggered(ranks: Floats, count: int) -> Floats:
    return ranks ** np.interp(count, _LEAF_COUNTS, _RANK_POWERS)


def _schedule_organs(organs: Organs, times: Floats, height: float) -> Columns:
    kinds, count = organs.kinds, len(times)
    first, last, spans, openings = _SCHEDULE[kinds].T
    # The petals of one bloom share a clock.
    petals, ranks = np.flatnonzero(organs.blooms >= 0), np.zeros(count)
    whorls, blooms = renumbered(organs.blooms[petals])
    order = times + np.interp(count, _LEAF_COUNTS, _MIXING) * scattered(count)
    order[petals] = group_min(whorls, order[petals], blooms)[whorls]
    order -= (kinds == Kind.CROWN) * organs.sizes  # the largest stands for the sapling's foliage
    for own in (np.flatnonzero(kinds == kind) for kind in distinct(kinds)):
        ranks[own] = _ranks(order[own], organs.areas[own])
    leaves = kinds == Kind.LEAF
    ranks[leaves] = _staggered(ranks[leaves], int(leaves.sum()))
    ranks[petals] = group_min(whorls, ranks[petals], blooms)[whorls]
    spans[petals] -= _BLOOMS_APART * (ranks[petals].max(initial=0) - ranks[petals])
    onsets = path_maxima(organs.carriers, first + (last - first) * ranks)
    # A cap or a tier opens for as long as the plant grows.
    spans = np.where(
        (kinds == Kind.CROWN) | (kinds == Kind.FRUIT), 1 - onsets, np.minimum(spans, 1 - onsets)
    )
    rooms = np.maximum(1, _ROOM * height / (organs.sizes + TINY))
    rooms *= np.where((kinds == Kind.CROWN) & organs.radial & organs.on_lone_stem, _BUTTON, 1)
    return {"onset": onsets, "span": spans, "opening": openings, "room": rooms}


def unfold_organs(organs: Organs, vertices: OrganVertices, hung_on: Ints, still: Mask) -> Columns:
    """A closed leaf lies along its shoot."""
    outward, against_something = organs.centres - organs.pivots, still[hung_on] & (hung_on >= 0)
    directions = unit(outward)
    raised = (
        turn_between(directions, unit(organs.shoots + UP * ~against_something[:, None]))
        * _LEAF_RAISED
    )
    # One that points along its shoot already still tips over as it opens.
    tipped = unit(cross(directions, _facing_up(organs.normals))) * _LEAST_RAISED
    raised = np.where(
        (length(raised) < _LEAST_RAISED)[:, None], tipped, limited(raised, _MOST_RAISED)
    )
    hinged = (organs.kinds == Kind.LEAF) & (hung_on >= 0) & (length(outward) > organs.sizes / 8)
    bends = raised * hinged[:, None] + hinge_instances(organs, vertices)
    # What is fused along a wide foot turns only so far as keeps that foot in place.
    owners = vertices.owners[vertices.fused]
    feet = length(vertices.points[vertices.fused] - organs.pivots[owners])
    return {"bend": limited(bends, _MOST_SLIP / group_max(owners, feet, len(bends)).clip(min=1e-6))}


def _facing_up(normals: Floats) -> Floats:
    return normals * np.where(normals[:, 2] < 0, -1, 1)[:, None]
