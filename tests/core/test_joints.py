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
    turned,
)
from growth_addon.core.parts import forest, probes
from growth_addon.core.parts.kinds import Kind
from shapes import Shape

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
    """One that is further off is drawn in as it grows, which is tested in Blender."""
    grown = Grown(TRUNK | {"leaf": leaf((0.15, 0, 2), (0.9, 0, 2))}, detail=0.6)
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


def test_where_only_some_organs_may_carry_the_others_are_still_carried(monkeypatch):
    monkeypatch.setattr(forest, "_MOST_CARRIERS", 2)
    model = TRUNK | {"crown": ball((0, 0, 4), 0.8), "berry": ball((1.05, 0, 4), 0.3)}
    assert Grown(model, detail=0.4).carriers("berry") == {"crown"}


def test_leaves_with_one_probe_each_still_find_that_they_touch_the_stem(monkeypatch):
    """They have so few among very many."""
    monkeypatch.setattr(probes, "thinned", lambda owners, _: owners[:0])
    leaves = {f"leaf {n}": leaf((0.1, 0, 2 + n / 14), (0.8, 0, 2 + n / 14), 0.3) for n in range(3)}
    grown = Grown(TRUNK | leaves)
    assert [grown.carriers(name) for name in leaves] == [{"trunk"}] * 3


def test_a_tier_that_touches_only_the_next_one_hangs_on_the_trunk_that_it_rings():
    tiers = {
        "upper": turned([(0.8, 2.8), (0.02, 4.05)], capped=False),
        "lower": turned([(1.3, 2), (0.72, 2.9)], capped=False),
    }
    assert Grown(TRUNK | tiers, detail=0.4).carriers("lower") == {"trunk"}


def test_a_leaf_has_the_gradient_and_reference_of_its_joint_although_it_reaches_higher():
    grown = Grown(TRUNK | {"leaf": leaf((0.1, 0, 1), (0.7, 0, 1.6))}, detail=0.4)
    assert grown.gradients[grown.of("leaf")] == pytest.approx(0.25, abs=0.02)
    assert np.abs(grown.references[grown.of("leaf")] - UP).max() < 0.08


def test_what_an_organ_carries_has_its_reference_on_that_ones_stem():
    leaves = {"leaf": leaf((0.1, 0, 2), (1.1, 0, 2)), "next": leaf((1, 0, 2), (1.6, 0, 2.1))}
    grown = Grown(TRUNK | leaves | {"other": pole(2.2)}, detail=0.4)
    assert grown.references[grown.of("next"), 0] == pytest.approx(0, abs=0.02)


def test_a_vertex_with_no_face_follows_the_nearest_row():
    shape = pole()
    grown = Grown(Shape(np.vstack([shape.points, (0.3, 0, 1)]), shape.faces), detail=0.3)
    assert grown.places[grown.bound.rows[-1]] == pytest.approx(UP, abs=0.06)


def test_a_leaf_low_on_a_twig_takes_the_twigs_direction_and_not_the_trunks():
    model = TRUNK | {
        "twig": stick((0, 0, 2), (2, 0, 2), 0.04),
        "leaf": leaf((0.3, 0.04, 2), (0.3, 1.2, 2)),
    }
    assert Grown(model, detail=0.4).anatomy.organs.shoots[0, 0] > 0.95


def test_a_flat_ring_about_a_stem_swells_from_its_axis():
    ring = turned([(0.3, 3), (0.5, 3), (0.8, 3)], capped=False)
    assert pivot(Grown(TRUNK | {"ring": ring}, detail=0.4), "ring") == pytest.approx(
        3 * UP, abs=0.05
    )


def test_a_long_leaf_keeps_to_its_own_stem_although_another_goes_through_it():
    model = TRUNK | {"cane": pole(0.45, 0.02), "leaf": leaf((0.1, 0, 2), (0.85, 0, 2), 0.3)}
    assert Grown(model).carriers("leaf") == {"trunk"}
