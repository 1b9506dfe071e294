"""Where, and by which end, a part joins what carries it."""

import numpy as np
import pytest

import garden
from core.growing import Grown
from core.specimens import (
    STRAP,
    UP,
    ball,
    bent,
    card,
    curve,
    leaf,
    pole,
    stick,
    strap,
)
from growth_addon.core.parts.kinds import Kind

TRUNK = {"trunk": pole()}


def first_to_grow(grown, name):
    own = grown.of(name)
    return grown.points[own][grown.gradients[own].argmin()]


def pivot(grown, name):
    [place] = grown.places[grown.rows(name)]
    return place


def test_a_blade_starts_from_its_base_although_it_touches_further_along():
    blade = strap([(-0.8, 0.1, 2), (1, 0.1, 2.3), (2.5, 0.1, 2)], 0.2)
    grown = Grown(TRUNK | {"blade": blade}, detail=0.4)
    assert first_to_grow(grown, "blade")[0] == pytest.approx(-0.8, abs=0.05)


def test_a_curve_joins_by_its_first_point():
    model = TRUNK | {"other": pole(1.6), "bar": stick((0, 0, 2), (1.6, 0, 2.5), [0.06, 0.02])}
    grown = Grown(model, starts=np.array([(1.6, 0, 2.5)]), detail=0.4)
    assert grown.carriers("bar") == {"other"}


def test_a_curve_that_touches_only_by_its_end_still_grows_from_its_first_point():
    model = TRUNK | {"bar": stick((0.6, 0, 3.5), (0, 0, 3), 0.03)}
    grown = Grown(model, starts=np.array([(0.6, 0, 3.5)]), detail=0.4)
    assert first_to_grow(grown, "bar") == pytest.approx((0.6, 0, 3.5), abs=0.06)


@pytest.mark.parametrize("order", [1, -1])
def test_a_handle_starts_from_its_lower_end(order):
    handle = bent([(0, 0, 1), (1.5, 0, 1), (1.5, 0, 3.5), (0, 0, 3.5)][::order], 0.04)
    assert first_to_grow(Grown(TRUNK | {"handle": handle}, detail=0.4), "handle")[2] < 1.2


def test_a_twig_that_ends_on_a_blade_grows_from_the_stem_that_it_just_misses():
    grass = strap([(1.2, 0, 0), (1.2, 0, 3)], 0.25, (1, 0, 0))
    model = TRUNK | {"grass": grass, "twig": stick((0.135, 0, 2.5), (1.2, 0, 2), 0.03)}
    assert Grown(model, detail=0.6).carriers("twig") == {"trunk"}


def test_a_lump_links_two_stems_although_it_is_nearer_to_the_upper():
    model = {
        "low": pole(0, 0.1, 2),
        "link": ball((0, 0, 2.25), 0.23),
        "high": stick((0, 0, 2.3), (0, 0, 4), 0.08),
    }
    grown = Grown(model | {"other": pole(0.5, 0.1)}, detail=0.4)
    assert (grown.carriers("link"), grown.carriers("high")) == ({"low"}, {"link"})


def test_of_two_lumps_on_the_ground_the_larger_carries_the_smaller():
    model = {"small": ball((1, 0, 0.2), 0.3), "large": ball((0, 0, 0.9), 1)}
    grown = Grown(model, detail=0.4)
    assert (grown.carriers("large"), grown.carriers("small")) == ({"ground"}, {"large"})


def test_a_leaf_that_lies_along_its_stem_is_held_by_an_end():
    blade = garden.blade(
        curve((0.13, 0, 2), (0.11, 0, 2.35), (0.13, 0, 2.7), count=7),
        0.15,
        STRAP,
        np.array([1.0, 0, 0]),
        0,
    )
    assert abs(pivot(Grown(TRUNK | {"leaf": blade}, detail=0.6), "leaf")[2] - 2.35) > 0.25


def test_a_leaf_that_is_a_little_off_its_stem_swells_from_the_stem():
    grown = Grown(TRUNK | {"leaf": leaf((0.2, 0, 2), (0.9, 0, 2))}, detail=0.6)
    assert pivot(grown, "leaf") == pytest.approx((0.1, 0, 2), abs=0.03)


def test_a_card_hangs_by_the_middle_of_its_edge():
    grown = Grown(TRUNK | {"card": card((0.14, 0, 2), (0.04, 0, 0), (0, 0.05, 0))}, detail=0.6)
    assert pivot(grown, "card") == pytest.approx((0.1, 0, 2), abs=0.025)


def test_a_large_card_is_held_where_a_twig_meets_its_face():
    model = TRUNK | {
        "twig": stick((0, 0, 3), (1, 0, 3), 0.03),
        "card": card((1, 0.25, 3.3), (0, 0.7, 0), 0.7 * UP),
    }
    assert pivot(Grown(model, detail=0.4), "card") == pytest.approx((1, 0, 3), abs=0.06)


def test_a_stem_on_a_marked_organ_starts_from_where_that_hangs():
    model = {
        "low": pole(0, 0.1, 2),
        "knot": ball((0, 0, 2.3), 0.35),
        "high": stick((0, 0, 2.6), (0, 0, 4), 0.05),
    }
    grown = Grown(model, marks={"knot": Kind.FRUIT, "high": Kind.STEM}, detail=0.4)
    assert grown.carriers("high") <= {"low", "knot"}
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.05)


def test_a_link_overrules_a_root():
    model, link = TRUNK | {"other": pole(1)}, [(1, 0, 0), (0, 0, 1)]
    assert Grown(model, links=np.array([link], float), detail=0.4).carriers("other") == {"trunk"}


def test_a_leaf_that_hugs_its_stem_is_held_by_an_end():
    model = {"stem": pole(0, 0.04, 3), "leaf": leaf((0, -0.04, 2), (0, -0.1, 2.5), face=(0, 1, 0))}
    grown = Grown(model, detail=0.5)
    assert grown.places[grown.rows("leaf")[0], 2] == pytest.approx(2, abs=0.08)


def test_a_low_bough_with_a_small_gap_hangs_on_its_trunk():
    bough = bent([(0.24, 0, 0.3), (2, 0, 1), (3, 0, 4)], [0.06, 0.03])
    assert Grown({"trunk": pole(), "bough": bough}, detail=0.6).carriers("bough") == {"trunk"}
