"""What keeps its place while a plant grows, and so whether it can develop like a seedling."""

import numpy as np
import pytest

import awkward
import shapes
from core.growing import Grown
from core.specimens import (
    bent,
    card,
    foliage,
    fused,
    pole,
    stick,
)
from growth_addon.core.geometry.graph import path_sums
from growth_addon.core.motion.holds import Hold

WALL = card((0, 0, 2), (3, 0, 0), (0, 0, 2))


def moves(grown, name):
    """Whether the outer half of a shape bends, circles or sways of itself."""
    table, rows = grown.table, grown.rows(name)
    rows = rows[len(rows) // 2 :]
    return bool(
        table.bend[rows].any() or table.flex[rows].any() or np.ptp(table.bendiness[rows, 0])
    )


def test_a_climber_keeps_to_its_wall_and_a_shoot_that_leaves_it_is_free():
    model = {
        "climber": stick((0, -0.05, 0), (0.5, -0.05, 4), 0.05),
        "shoot": stick((0.25, -0.05, 2), (0.25, -1.5, 2.5), 0.03),
        "leaves": foliage([1, 3], x=0.2),
    }
    grown = Grown(model, beside=WALL, detail=0.5)
    assert set(grown.table.hold[grown.rows("climber")]) == {Hold.SUPPORT}
    assert grown.table.hold[grown.rows("shoot")[-1]] == Hold.CARRIED
    assert (moves(grown, "climber"), moves(grown, "shoot")) == (False, True)
    assert not grown.bound.develops


def test_a_runner_stays_on_the_ground():
    model = {"trunk": pole(), "runner": stick((0, 0, 0.05), (2, 0, 0.04), 0.04)}
    grown = Grown(model, detail=0.5)
    assert (moves(grown, "runner"), moves(grown, "trunk")) == (False, True)


def test_no_time_is_spent_under_the_soil():
    grown = Grown(
        stick((0, 0, -1.5), (0, 0, 3), 0.05, 46),
        beside=card((0, 0, 0), (2, 0, 0), (0, 2, 0)),
        detail=0.5,
    )
    times, heights = path_sums(grown.table.parent, grown.table.step), grown.places[:, 2]
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.05)
    assert times[heights.argmin()] < 0.1 * times[heights.argmax()]


def hand():
    fingers = [shapes.rod((0, 0, 1), (x, 0, 3), 0.25, 30) for x in (-1.2, 0, 1.2)]
    return fused([shapes.rod((0, 0, 0), (0, 0, 1), 0.45, 20), *fingers], 0.1)


def trellis():
    bars = [shapes.rod((x, 0, 0), (x, 0, 3), 0.05, 90) for x in (0, 1, 2)]
    return fused(bars + [shapes.rod((0, 0, z), (2, 0, z), 0.05, 60) for z in (1, 2, 3)], 0.04)


def spread_flat():
    return shapes.tubes(
        [shapes.Limb(limb.axis[:, ::-1] * (1, 1, 0.2), limb.radii / 2) for limb in awkward.LIMBS]
    )


def hanging():
    vine = bent([(0, 0, 4), (0.5, 0, 4), (0.5, 0, 0)], [0.04, 0.01], 40)
    return vine + foliage([1, 1.5, 2], x=0.47)


@pytest.mark.parametrize(
    ("make", "stands"),
    [
        (lambda: awkward.TREE, True),
        (lambda: pole() + foliage([1, 2, 3]), True),
        (pole, False),
        (hand, False),
        (trellis, False),
        (hanging, False),
        (spread_flat, False),
    ],
    ids=["bare tree", "herb", "pole", "hand", "trellis", "hanging", "spread flat"],
)
def test_only_what_stands_as_a_plant_develops(make, stands):
    grown = Grown(make(), detail=0.5)
    assert grown.bound.develops == stands


def test_a_stem_is_not_held_by_the_lip_of_its_pot():
    lip = card((0.15, 0, 0.15), (0, 1, 0), (0, 0, 0.15))
    assert set(Grown(pole(), beside=lip, roots=np.zeros((1, 3)), detail=0.3).table.hold) == {
        Hold.FREE
    }


def test_a_bough_that_droops_below_the_soil_is_not_buried():
    model = {"trunk": pole(), "bough": bent([(0, 0, 2), (2, 0, 2), (2, 0, -0.5)], [0.04, 0.02])}
    grown = Grown(model, beside=card((0, 0, 0), (1, 0, 0), (0, 1, 0)), detail=0.4)
    assert Hold.SUPPORT not in grown.table.hold[grown.rows("bough")]
