"""When each row of the table grows."""

from functools import cache

import numpy as np
import pytest

import garden
import shapes
from core.growing import Grown
from core.specimens import (
    UP,
    ball,
    bloom,
    foliage,
    leaf,
    pole,
    stick,
    strap,
    turned,
)
from growth_addon.core.geometry.graph import path_sums
from growth_addon.core.motion.table import delay_steps
from growth_addon.core.parts.kinds import Kind
from truth import area


def times(grown, column, name):
    """When the front reaches each of a shape's rows."""
    return path_sums(grown.table.parent, getattr(grown.table, column))[grown.rows(name)]


@cache
def forked():
    model = {
        "trunk": pole(0, 0.1),
        "bough": stick((0, 0, 1), (2, 0, 2), 0.07),
        "twig": stick((0, 0, 0.7), (-0.6, 0, 1), 0.02),
        "seedling": pole(3, 0.03, 1),
    }
    return Grown(model, find_plants=False, detail=0.6)


def test_at_one_speed_time_goes_as_length():
    ends = [times(forked(), "step", name).max() for name in forked().model]
    lengths = np.array([4, 1 + 5**0.5, 0.7 + 0.45**0.5, 1])
    assert ends / ends[0] == pytest.approx(lengths / 4, abs=0.03)


@pytest.mark.parametrize("column", ["step_together", "step_develop"])
def test_all_tips_can_finish_together(column):
    ends = np.array([times(forked(), column, name).max() for name in forked().model])
    assert ends == pytest.approx(ends[0], abs=0.03)


def test_slighter_shoots_and_plants_start_later():
    grown = forked()
    table = grown.table
    firsts = {
        name: np.flatnonzero(table.branch == table.branch[grown.rows(name)[-1]])[0]
        for name in grown.model
    }
    waits = {name: table.step_develop[row] for name, row in firsts.items()}
    assert waits["trunk"] == pytest.approx(0, abs=1e-6)
    assert waits["seedling"] > 0.1
    assert waits["twig"] > max(0.15, waits["bough"])


def test_a_stout_plant_keeps_more_of_the_time_for_filling_out():
    slender, stout = (
        times(Grown(pole(0, r), detail=0.4), "step", "all").max() for r in (0.03, 0.4)
    )
    assert slender > 0.9
    assert stout < 0.7


def test_the_rows_that_set_the_pace_stand_for_the_area():
    model = {"stem": pole(0, 0.05), "leaves": foliage([1, 2, 3], 0.9)}
    table = Grown(model, detail=0.4).table
    stem, leaves = (area(each.points[each.triangulated().faces]) for each in model.values())
    assert table.area.sum() == pytest.approx(1)
    assert table.area[table.rigid].sum() == pytest.approx(leaves / (stem + leaves), abs=0.01)


@cache
def herb():
    model = {
        "stem": pole(0, 0.04, 3),
        "leaves": foliage(np.linspace(0.5, 2.4, 12)),
        "outer": bloom(3 * UP, rise=0.2),
        "inner": bloom(3 * UP, reach=0.45, rise=0.8, turn=0.5),
        "fruit": ball((0.17, 0, 1.5), 0.15),
    }
    return Grown(model, detail=0.6)


def test_leaves_come_first_and_fruit_last_and_all_are_done_in_time():
    table, rows = herb().table, {name: herb().rows(name) for name in herb().model}
    assert herb().kinds("fruit") == {Kind.FRUIT}
    assert table.onset[rows["leaves"]].min() < 0.05
    assert table.onset[rows["outer"]].max() < table.onset[rows["fruit"]].min()
    assert (table.onset + table.span)[table.rigid].max() <= 1 + 1e-6


def test_a_herb_has_most_of_its_leaves_early_and_the_lower_ones_first():
    rows = herb().rows("leaves")
    onsets = herb().table.onset[rows]
    assert np.median(onsets) < 0.4 * onsets.max()
    assert np.corrcoef(onsets, herb().places[rows, 2])[0, 1] > 0.7


def test_a_bloom_has_one_clock_and_opens_its_outer_petals_first():
    table, outer, inner = (
        herb().table,
        *(herb().bound.rows[herb().of(n)] for n in ("outer", "inner")),
    )
    assert np.ptp(table.onset[np.append(outer, inner)]) == 0
    assert table.opening[outer].mean() < table.opening[inner].mean()


def test_a_stem_is_blunt_from_when_its_bud_appears():
    table, stem = herb().table, herb().rows("stem")
    assert table.laden[stem[herb().places[stem, 2] > 2.4]].all()
    assert table.onset[stem[-1]] == pytest.approx(table.onset[herb().rows("outer")[0]])
    assert not forked().table.laden.any()


def test_what_an_organ_carries_comes_after_it():
    model = {
        "trunk": pole(0, 0.1, 2),
        "great": ball((0, 0, 2), 0.6),
        "cone": ball((0.8, 0, 2), 0.3),
        "last": ball((1.3, 0, 2), 0.25),
    }
    grown = Grown(
        model, marks={"great": Kind.CROWN, "cone": Kind.FRUIT, "last": Kind.CROWN}, detail=0.4
    )
    rows = [grown.rows(name)[0] for name in ("great", "cone", "last")]
    assert list(grown.table.parent[rows[1:]]) == rows[:-1]
    assert np.diff(path_sums(grown.table.parent, grown.table.step)[rows]).min() > 0
    assert np.diff(grown.table.onset[rows]).min() >= 0
    assert not grown.table.flutter[rows[:-1]].any()
    assert grown.table.flutter[rows[-1]].any()


def test_the_largest_crown_is_the_saplings():
    ends = [(1.5, 0, 1.5), (-1.5, 0, 2), (0, 0, 4)]
    model = {
        "trunk": pole(),
        "boughs": shapes.merged([stick((0, 0, 1), end, 0.05) for end in ends[:2]]),
    }
    crowns = {
        f"crown {i}": ball(end, r)
        for i, (end, r) in enumerate(zip(ends, (0.4, 0.4, 1.6), strict=True))
    }
    grown = Grown(model | crowns, detail=0.4)
    assert np.argmin([grown.table.onset[grown.rows(name)[0]] for name in crowns]) == 2


def test_fronds_come_one_by_one_and_their_leaflets_from_base_to_tip():
    grown = Grown(garden.fern(0), detail=0.6)
    table, leaflets = grown.table, grown.rows("leaf")
    stalks = table.parent[leaflets]
    assert len(set(table.onset[grown.rows("stalk")])) >= 9
    on_stalk = ~table.rigid[stalks]
    delays = (table.onset[leaflets] - table.onset[stalks])[on_stalk]
    assert delays.min() >= 0
    assert np.corrcoef(delays, table.lag[stalks[on_stalk]])[0, 1] > 0.95


def test_a_painted_delay_never_lets_a_row_precede_its_parent():
    parents, rows = np.array([-1, 0, 1, 0]), np.array([0, 1, 1, 2, 3, -1])
    steps = delay_steps(parents, rows, np.array([0.1, 0.4, 0.6, 0.2, 0.3, 9]))
    assert steps == pytest.approx([0.1, 0.4, 0, 0.2])


def test_a_shoot_in_leaf_starts_sooner_than_a_bare_one():
    def wait(model):
        grown = Grown(
            {"trunk": pole(), "twig": stick((0, 0, 2), (1, 0, 2.5), 0.02)} | model, detail=0.4
        )
        return grown.table.step_develop[grown.table.sprouts & ~grown.table.rigid].sum()

    assert wait({"leaf": leaf((1, 0, 2.5), (2.5, 0, 2.5))}) < 0.7 * wait({})


def test_a_great_leaf_fills_out_more_slowly_and_a_small_one_may_be_full_sooner():
    model = {
        "trunk": pole(),
        "small": leaf((0.1, 0, 1), (0.4, 0, 1)),
        "great": leaf((0.1, 0, 3), (1.6, 0, 3)),
    }
    grown = Grown(model, detail=0.4)
    table, (small, great) = grown.table, (grown.rows(name)[0] for name in ("small", "great"))
    assert table.spread[great] > 1.3 * table.spread[small]
    assert table.room[small] > 3 * table.room[great] >= 3


def test_a_young_mushroom_is_mostly_cap():
    cap = turned([(0.05, 0), (0.6, -0.1), (0.5, 0.12), (0.3, 0.25), (0.05, 0.3)])
    grown = Grown({"stalk": pole(0, 0.08, 1.5), "cap": cap.moved(1.4 * UP)}, detail=0.4)
    assert grown.table.room[grown.rows("cap")] > 1.5


def test_a_stem_with_a_tiny_bud_keeps_its_point():
    model = {"stem": pole(0, 0.04), "bud": ball(4 * UP, 0.06)}
    assert not Grown(model, marks={"bud": Kind.CROWN}, detail=0.3).table.laden.any()


def test_a_crown_grows_to_the_end_and_a_leaf_does_not():
    model = {"stem": pole(), "crown": ball(4 * UP, 0.8), "leaf": leaf((0.1, 0, 1), (0.6, 0, 1))}
    grown = Grown(model, detail=0.3)
    ends = grown.table.onset + grown.table.span
    assert ends[grown.rows("leaf")] < 0.5
    assert ends[grown.rows("crown")] == pytest.approx(1)


def test_the_outer_petals_open_as_early_on_an_upright_bloom_as_on_a_flat_one():
    def opening(rise):
        grown = Grown({"stem": pole(0, 0.04), "bloom": bloom(4 * UP, rise=rise)}, detail=0.3)
        return grown.table.opening[grown.rows("bloom")].min()

    assert opening(1.2) == pytest.approx(opening(0.1))


def test_a_leaflet_grows_with_its_frond_but_a_fruit_on_it_comes_late():
    frond = strap([0 * UP, 2 * UP, (1.5, 0, 3)], 0.3, (1, 0, 0), 20)
    model = {
        "frond": frond,
        "leaflet": leaf((0.1, 0.12, 1), (0.1, 0.5, 1)),
        "fruit": ball((-0.05, 0, 0.6), 0.1),
    }
    grown = Grown(model, marks={"fruit": Kind.FRUIT}, detail=0.4)
    table, (blade, leaflet, fruit) = grown.table, (grown.rows(name)[0] for name in model)
    assert table.room[leaflet] == table.room[blade]
    assert table.onset[leaflet] < 0.1 < 0.4 < table.onset[fruit]
