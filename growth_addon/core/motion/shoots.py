"""How stems and blades develop: when each starts, and the shape that it has while young.

The younger stages are worked out from the finished plant, as by Pirk and others ("Capturing and
Animating the Morphogenesis of Polygonal Tree Models", 2012). Turns are rotation vectors, each
against the row's parent, in the finished plant's axes.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    cross,
    dot,
    gather,
    group_sum,
    indices,
    length,
    smoothstep,
    unit,
)
from ..geometry.graph import path_sums, subtree_maxima, subtree_sums
from ..parts.kinds import Kind
from ..parts.organs import Organs
from ..skeletonize.skeleton import Skeleton
from .holds import Hold, Holds
from .rows import Stems

UP = np.array([0, 0, 1], np.float32)
_LONGEST_WAIT = 0.5  # of the time left: for the slightest of side shoots
_ROOT_WAIT = 0.3  # the same for the slightest of several plants
_FLARE_WAIT = 0.85  # and for the roots that flare from a trunk
_FLARE = 0.15  # of the plant's height: a branch that stays lower is a root
_COLLAR = 1.5  # of its own radius: how far outside its parent a branch becomes its own
_UPRIGHT = 0.6  # of the angle to its parent and the sky: how far a young branch is raised
_MOST_RAISED = np.radians(50)
_HINGE = 0.25  # of a branch's length, over which it is raised
_UNSAG = 0.6  # of its downward bends that a young branch has yet to make
_LADEN = 0.3  # of the plant's size: a branch under a larger crown hardly moves
_BLADE_RAISED = 0.75  # of the angle to its shoot
_COIL = 2 * np.pi * 1.4  # a fiddlehead's whole turn
_TURN_PER_RING = np.radians(42)  # more would cut across a coarse mesh
_FROND_ARCH = np.radians(35)  # a blade that arches so far from the ground is a frond
_FROND_WIDTH = 40  # of its mean radius: a longer blade is grass
_BROAD = 12  # the same: a shorter one would crumple
_SLIGHT_CURL = 0.12  # of a fiddlehead's, for other blades
_TENDRIL_TURN = np.radians(200)  # a bare, slender shoot that winds so far is a tendril
_TENDRIL_LENGTH = 40  # radii
_SWAY = 0.5  # radians, over the length of the longest path


def turn_between(first: Floats, second: Floats) -> Floats:
    """The rotation vectors that take unit directions to others."""
    normals = cross(first, second)
    return unit(normals) * np.arctan2(length(normals), dot(first, second))[:, None]


def limited(turns: Floats, most: Floats | float) -> Floats:
    return turns * np.minimum(1, most / (length(turns) + TINY))[:, None]


def scattered(count: int) -> Floats:
    """Numbers from 0 to 1 that look random and cover the range evenly, by the golden ratio."""
    return indices(count) * 0.6180339887 % 1


def develop_shoots(
    stems: Stems, holds: Holds, loads: Floats, organs: Organs | None, hung_on: Ints
) -> dict[str, Floats]:
    """`loads` is the area of each row with that of the organs on it."""
    skeleton, branches = stems.skeleton, stems.skeleton.branches
    forks = skeleton.tails[skeleton.firsts]
    runs = skeleton.arcs - skeleton.arcs[forks][branches]  # from the start of its branch
    spans, blades = runs[skeleton.lasts], stems.on_blades[skeleton.firsts]
    sides = (skeleton.parents[skeleton.firsts] >= 0)[branches]
    beyond = (
        length(skeleton.points - gather(skeleton.points, forks[branches]))
        - stems.radii[forks[branches]]
    )
    collars = (
        sides
        * (1 - smoothstep(beyond / (_COLLAR * stems.radii + TINY)))
        * (runs < spans[branches] / 2)
    )

    # A thicket reaches far from its axis, and would be torn by a sharp turn or a collar.
    thickets = stems.kinds == Kind.CROWN
    collars, freedom = collars * ~thickets, 1.0 * ~(holds.still | thickets)
    if organs:
        large = (organs.sizes > _LADEN) & (organs.kinds == Kind.CROWN) & (hung_on >= 0)
        freedom *= 1 - 0.8 * subtree_maxima(skeleton.parents, among(hung_on[large], len(runs)))
    curvature = _curvature(skeleton)
    bends = _hinges(skeleton, runs, spans, collars, blades)
    # Undoing an upward bend would point a low blade into the ground.
    sagging = cross(curvature, skeleton.tangents)[:, 2] < 0
    straightened = np.where(blades[branches], _BLADE_RAISED, sides * _UNSAG) * sagging
    bends -= curvature * straightened[:, None]
    bare = group_sum(branches, loads - stems.areas + skeleton.forks, len(spans)) == 0
    return {
        "hold": holds.kinds,
        "step_develop": _steps(stems, holds, loads),
        "fork": forks[branches],
        "collar": collars,
        "bend": bends * freedom[:, None],
        "curl": _curls(stems, curvature, runs, spans, blades, bare) * freedom[:, None],
        "flex": _SWAY
        * freedom
        * skeleton.lengths
        / (np.sqrt(spans * spans.max())[branches] + TINY),
    }


def _steps(stems: Stems, holds: Holds, loads: Floats) -> Floats:
    """Each row's time from its parent. All tips finish together; slighter shoots start later."""
    skeleton, parents, firsts = stems.skeleton, stems.skeleton.parents, stems.skeleton.firsts
    carried = subtree_sums(parents, loads) + TINY
    rooted = parents[firsts] < 0
    rivals = np.where(
        rooted, carried[firsts][rooted].max(), carried[skeleton.tails[firsts]] - carried[firsts]
    )
    waits = np.zeros(len(parents))
    slightness = 1 - np.sqrt(carried[firsts] / rivals.clip(min=TINY)).clip(max=1)
    # Flaring roots may be stout, but a seedling has none.
    heights = skeleton.points[:, 2] - skeleton.points[:, 2].min()
    low = subtree_maxima(parents, heights)[firsts] < _FLARE * heights.max()
    low &= ~stems.on_blades[firsts]
    waits[firsts] = (
        np.maximum(slightness, low)
        * np.select([low, rooted], [_FLARE_WAIT, _ROOT_WAIT], _LONGEST_WAIT)
        * (0.6 + 0.4 * scattered(len(firsts)))
    )
    ends = path_sums(parents, stems.steps)
    ahead = subtree_maxima(parents, ends) - ends
    # A held row keeps the time that it has in Extend, by which loops close.
    held = holds.kinds >= Hold.SUPPORT
    ahead = np.where(held, ends.max() - ends, ahead)
    kept = (ahead + 1e-12) / (ahead + stems.steps + 1e-12) * (1 - waits * ~held)
    left = np.exp(path_sums(parents, np.log(kept)))
    return (np.append(left, [1])[parents] - left).clip(min=0)


def _curvature(skeleton: Skeleton) -> Floats:
    """(rows, 3): the turn from each row's segment to the next one's."""
    rows = indices(len(skeleton.parents))
    before = gather(skeleton.tangents, skeleton.within_branch(rows, rows - 1))
    return turn_between(before, skeleton.tangents)


def _hinges(
    skeleton: Skeleton, runs: Floats, spans: Floats, collars: Floats, blades: Mask
) -> Floats:
    """Raise each side branch and blade, by a turn that is spread over its first rows."""
    branches, firsts = skeleton.branches, skeleton.firsts
    rooted = skeleton.parents[firsts] < 0
    near = skeleton.locate(
        indices(len(firsts)), skeleton.arcs[firsts] + spans * np.where(blades, _HINGE, 2 * _HINGE)
    )[0]
    headings = unit(gather(skeleton.points, near) - gather(skeleton.points, firsts))
    shoots = np.where(rooted[:, None], UP, gather(skeleton.tangents, skeleton.tails[firsts]))
    turns = turn_between(headings, unit(shoots + UP))
    turns = np.where(
        blades[:, None],
        turns * _BLADE_RAISED,
        limited(turns * _UPRIGHT, _MOST_RAISED) * ~rooted[:, None],
    )
    inside = group_sum(branches, collars * skeleton.lengths, len(firsts))[branches]
    weights = (1 - collars) * (1 - (runs - inside) / (_HINGE * spans[branches] + TINY)).clip(
        min=0
    ) + TINY
    return (
        gather(turns, branches)
        * (weights / group_sum(branches, weights, len(firsts))[branches])[:, None]
    )


def _curls(
    stems: Stems, curvature: Floats, runs: Floats, spans: Floats, blades: Mask, bare: Mask
) -> Floats:
    """Coil fronds against their arch, and tendrils the way that they wind, tightest at the tip."""
    skeleton, count = stems.skeleton, len(spans)
    branches, radii = skeleton.branches, skeleton.branch_means(stems.radii)
    arches = group_sum(branches, curvature, count)
    fronds = (length(arches) > _FROND_ARCH) & ((spans < 2 * _FROND_WIDTH * radii) | ~bare)
    fronds &= (spans > _BROAD * radii) | ~bare
    fronds &= blades[skeleton.branches[skeleton.roots[skeleton.firsts]]]
    winding = group_sum(branches, length(curvature), count)
    tendrils = ~blades & bare & (winding > _TENDRIL_TURN) & (spans > _TENDRIL_LENGTH * radii)
    amounts = _COIL * np.select([blades & fronds, blades, tendrils], [1, _SLIGHT_CURL, 0.5], 0)
    # Each ring of vertices is anchored on about two rows.
    amounts = np.minimum(amounts, _TURN_PER_RING * group_sum(branches, stems.occupied * 0.5, count))
    weights = skeleton.lengths * (runs / (spans[branches] + TINY)) ** 1.5 + TINY
    weights *= (amounts / group_sum(branches, weights, count))[branches]
    axes = np.where(blades[branches, None], -unit(arches)[branches], unit(curvature))
    return axes * weights[:, None]
