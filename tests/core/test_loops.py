"""Where a surface closes on itself, its fronts meet with no web between them."""

from types import SimpleNamespace

import numpy as np
import pytest

from core.growing import Grown, skeleton_of
from core.specimens import UP, around, curve, fused
from growth_addon.core.bind import loops
from growth_addon.core.geometry.graph import path_sums
from growth_addon.core.motion.holds import Hold
from shapes import Limb, rod


def ring():
    return fused([Limb(around(120)[:, [0, 2, 1]], np.full(120, 0.12))], 0.06)


def lattice():
    bars = [rod((x, 0, 0), (x, 0, 3), 0.07, 90) for x in (0, 1, 2.3)]
    return fused(bars + [rod((0, 0, z), (2.3, 0, z), 0.07, 70) for z in (0.8, 1.9, 3)], 0.045)


# Two ways from one fork to another, of which one is far longer.
DETOUR = curve((0, 0, 0.5), (2.5, 0, 0.5), (2.5, 0, 2.5), (0, 0, 2), count=120)
LOPSIDED = [rod((0, 0, 0), (0, 0, 3), 0.08, 90), Limb(DETOUR, np.full(120, 0.07))]


def fronts(grown, time):
    """Where each vertex is when stems are bare lines: on its anchor, or waiting at its front."""
    table, bound = grown.table, grown.bound
    arrivals, rows = path_sums(table.parent, table.step), bound.rows
    wanted = np.minimum(time, arrivals[rows] - (1 - bound.along) * table.step[rows])
    while (late := (arrivals[table.tail[rows]] > wanted + 1e-6) & (table.parent[rows] >= 0)).any():
        rows = np.where(late, table.parent[rows], rows)
    left = ((arrivals[rows] - wanted) / (table.step[rows] + 1e-12)).clip(0, 1)[:, None]
    return grown.places[rows] * (1 - left) + grown.places[table.tail[rows]] * left


def widest_web(grown):
    """Faces on bare lines are needles, so one that has any width spans the air."""
    faces, widest = grown.shape.triangulated().faces, 0
    for time in np.linspace(0, 1, 16):
        sides = np.diff(fronts(grown, time)[faces[:, [0, 1, 2, 0]]], axis=1)
        doubled = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
        widest = max(widest, (doubled / (np.linalg.norm(sides, axis=2).max(axis=1) + 1e-9)).max())
    return widest


@pytest.mark.parametrize(
    ("grow", "radius"),
    [
        (lambda: Grown(ring(), detail=0.5), 0.12),
        (lambda: Grown(fused(LOPSIDED, 0.045)), 0.07),
        (lambda: Grown(fused(LOPSIDED, 0.045), [limb.axis for limb in LOPSIDED]), 0.07),
        (lambda: Grown(lattice()), 0.07),
    ],
    ids=["ring", "lopsided", "lopsided as drawn", "lattice"],
)
def test_loops_close_with_no_web_that_their_stems_would_not_hide(grow, radius):
    grown = grow()
    assert widest_web(grown) < radius
    assert (grown.table.hold == Hold.LOOP).any()


def test_the_short_way_round_a_loop_waits_for_the_long_one_and_neither_bends():
    table = Grown(fused(LOPSIDED, 0.05), [limb.axis for limb in LOPSIDED], detail=0.5).table
    looped = table.hold == Hold.LOOP
    for steps in (table.step, table.step_develop):
        times = path_sums(table.parent, steps)
        short, long = (times[looped & (table.branch == branch)].max() for branch in (0, 1))
        assert short == pytest.approx(long, abs=0.01)
    assert not table.bend[looped].any()


def cage(ribs, turn):
    """A stalk that parts into ribs, which all meet again."""
    lines = [
        curve(UP, UP + (1.3 + turn * n) * out, 3 * UP + 1.3 * out, 3 * UP, count=60)
        for n, out in enumerate(around(ribs, turn))
    ]
    return [rod(0 * UP, UP, 0.08, 25), *(Limb(line, np.full(60, 0.08)) for line in lines)]


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize("ribs", [3, 4])
def test_where_several_fronts_meet_no_web_is_wider_than_a_rib(ribs, drawn):
    limbs = cage(ribs, 0.15)
    axes = [limb.axis for limb in limbs] * drawn
    assert widest_web(Grown(fused(limbs, 0.05), axes, detail=0.6)) < 2 * 0.08


def given_up(thickness=0.05, touching=10, also=(), others=(10, 21)):
    """Which cells stop short where three stems meet, each a row of eleven cells. The last stem
    touches the others at its cell `touching`."""
    lines = [np.linspace(out, 0.02 * out, 11) for out in around(3)]
    lines[2] += lines[2][10] - lines[2][touching]
    skeleton = skeleton_of(*((-1, line) for line in lines))
    places = loops._Places(skeleton, np.arange(33), skeleton.arcs, np.full(33, thickness))
    closing = np.array([(10, 21), *((cell, 22 + touching) for cell in others), *also]).T
    replacements = loops._trim_fronts(places, SimpleNamespace(points=skeleton.points), closing)
    return list(np.flatnonzero(replacements != np.arange(33)))


def test_of_three_fronts_one_stops_short_and_only_at_its_tip():
    assert given_up() == given_up(also=[(2, 24)]) == [32]


def test_a_stem_that_goes_on_does_not_stop_short():
    assert given_up(touching=7) == [21]


def test_a_thick_body_does_not_give_itself_up():
    assert given_up(thickness=0.6) == []


def test_a_front_that_meets_two_others_far_apart_does_not_stop_short():
    assert 32 not in given_up(others=(5, 16))
