"""What kind each part is, what carries it, and where it is attached."""

import numpy as np
import pytest

import garden
import shapes
from core.growing import Grown
from core.specimens import (
    UP,
    around,
    ball,
    bent,
    bloom,
    card,
    curve,
    foliage,
    fused,
    leaf,
    pole,
    stick,
    tilted,
    turned,
)
from growth_addon.core.parts.kinds import Kind
from truth import on_polyline

STEM, LEAF, PETAL, FRUIT, CROWN, SUPPORT = Kind


def pivots(grown, name):
    return grown.places[grown.rows(name)]


@pytest.mark.parametrize(
    ("species", "options", "kinds"),
    [
        ("tree", {"levels": 2}, {"bark": STEM, "leaf": LEAF, "petal": PETAL}),
        ("flower", {}, {"stalk": STEM, "leaf": LEAF, "petal": PETAL, "heart": PETAL}),
        ("mushrooms", {}, {"flesh": STEM, "cap": CROWN, "spot": CROWN}),
        ("palm", {}, {"bark": STEM, "stalk": LEAF, "leaf": LEAF}),
        ("fern", {}, {"stalk": LEAF, "leaf": LEAF}),
        ("ivy", {}, {"bark": STEM, "leaf": LEAF, "wall": SUPPORT}),
        ("grass", {}, {"leaf": LEAF}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_garden_is_read_without_its_names(species, options, kinds):
    grown = Grown(garden.SPECIES[species](1, **options), detail=0.7)
    found = grown.table.kinds_at(grown.bound.rows)
    shares = {name: (found[grown.of(name)] == kind).mean() for name, kind in kinds.items()}
    assert shares == pytest.approx(dict.fromkeys(kinds, 1), abs=0.05)


@pytest.mark.parametrize("capped", [True, False], ids=["solid", "open"])
def test_the_tiers_of_a_pine_each_start_on_the_trunk(capped):
    tiers = {
        f"tier {i}": turned([(1.3 - 0.3 * i, 1 + 0.9 * i), (0.02, 2.3 + 0.9 * i)], 10, capped)
        for i in range(3)
    }
    grown = Grown({"trunk": pole(0, 0.1, 3.8)} | tiers, detail=0.6)
    for name, tier in tiers.items():
        assert (grown.kinds(name), grown.carriers(name)) == ({CROWN}, {"trunk"})
        [(x, y, height)] = pivots(grown, name)
        assert np.hypot(x, y) < 0.03
        assert tier.points[:, 2].min() <= height <= tier.points[:, 2].max()


def test_caps_that_overlap_each_start_from_their_own_stalk():
    dome = turned([(0.05, 0), (0.6, -0.1), (0.5, 0.12), (0.3, 0.25), (0.05, 0.3)])
    model = {
        "tall": pole(0, 0.08, 1.5),
        "short": pole(0.6, 0.06, 1.2),
        "high cap": dome.moved((0, 0, 1.4)),
        "low cap": dome.moved((0.6, 0, 1.15), 0.8),
    }
    grown = Grown(model, detail=0.6)
    for cap, stalk, top in (("high cap", "tall", (0, 0, 1.5)), ("low cap", "short", (0.6, 0, 1.2))):
        assert (grown.kinds(cap), grown.carriers(cap)) == ({CROWN}, {stalk})
        assert pivots(grown, cap)[0] == pytest.approx(top, abs=0.1)


def test_crowns_start_from_the_ends_of_their_boughs_and_carry_their_fruit():
    ends = {
        "left": (-1.2, 0, 3),
        "right": (1.2, 0, 3.2),
        "back": (0, 1.7, 3),
        "front": (0, -1.7, 3),
    }
    model = {"trunk": pole(0, 0.14, 2), "apple": ball((2.1, 0, 3), 0.12)}
    for side, end in ends.items():
        model |= {side: stick((0, 0, 1.8), end, 0.07), f"{side} crown": ball(end, 0.9)}
    grown = Grown(model, detail=0.6)
    for side, end in ends.items():
        assert (grown.kinds(f"{side} crown"), grown.carriers(f"{side} crown")) == ({CROWN}, {side})
        assert pivots(grown, f"{side} crown")[0] == pytest.approx(end, abs=0.1)
    assert (grown.kinds("apple"), grown.carriers("apple")) == ({FRUIT}, {"right crown"})


def test_fruit_starts_where_it_hangs_on_a_slender_twig():
    twig = stick((0, 0, 3), (1.5, 0, 3), 0.012)
    model = {"trunk": pole(), "twig": twig, "leaves": foliage(np.linspace(1, 3.8, 8))}
    pear = turned([(0.08, -0.45), (0.19, -0.36), (0.19, -0.24), (0.1, -0.1), (0.01, 0)])
    grown = Grown(model | {"fruit": pear.moved((1.2, 0, 3))}, detail=0.6)
    assert (grown.kinds("fruit"), grown.carriers("fruit")) == ({FRUIT}, {"twig"})
    assert pivots(grown, "fruit")[0] == pytest.approx((1.2, 0, 3), abs=0.06)


def test_a_melon_on_the_ground_grows_from_its_vine():
    vine = bent([(0, 0, 0), (0, 0, 1.6), (1.5, 0, 1.6), (2, 0, 0.95)], [0.05, 0.025])
    grown = Grown({"vine": vine, "melon": ball((2, 0, 0.5), 0.5, 8)}, detail=0.6)
    assert grown.carriers("melon") == {"vine"}
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.06)


@pytest.mark.parametrize("nod", [0, 0.9])
def test_the_petals_of_a_bloom_are_a_whorl_about_its_own_axis(nod):
    tops = {"left": np.array([0, 0, 3.0]), "right": np.array([2, 0, 2.0])}
    model = {"leaves": foliage([0.6, 1, 1.4, 1.8])}
    for side, top in tops.items():
        model |= {side: pole(top[0], 0.03, top[2]), f"{side} bloom": tilted(bloom(top), nod, top)}
    grown = Grown(model, find_plants=False, detail=0.6)
    organs, whorls = grown.anatomy.organs, []
    for side, top in tops.items():
        name = f"{side} bloom"
        own = np.unique(grown.anatomy.organ_of_vertex[grown.of(name)])
        assert (len(own), grown.kinds(name), grown.carriers(name)) == (6, {PETAL}, {side})
        assert np.linalg.norm(pivots(grown, name) - top, axis=1).max() < 0.08
        assert (organs.axes[own] @ (np.sin(nod), 0, np.cos(nod))).min() > np.cos(np.radians(5))
        whorls.append(set(organs.blooms[own]))
    assert [len(each) for each in whorls] == [1, 1]
    assert whorls[0] != whorls[1]
    assert grown.kinds("leaves") == {LEAF}


def swelling(profile):
    """A stalk 3 high and 0.04 thick that goes on, in one surface, as a line of (radius, height)."""
    return turned([(0.04, height) for height in np.linspace(0, 3, 16)] + profile)


def test_a_bloom_that_is_one_surface_with_its_stem_is_an_organ_on_it():
    grown = Grown(
        swelling([(0.2, 3.1), (0.4, 3.3), (0.55, 3.6), (0.5, 3.6), (0.3, 3.3), (0.02, 3.15)])
    )
    kinds, heights = grown.table.kinds_at(grown.bound.rows), grown.points[:, 2]
    assert set(kinds[heights > 3.2]) == {PETAL}
    assert set(kinds[heights < 2.9]) == {STEM}
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.05)
    [pivot] = grown.planting.frame.outward(grown.anatomy.organs.pivots)
    assert pivot == pytest.approx(3 * UP, abs=0.15)


def test_leaves_that_are_one_surface_with_their_stem_are_organs_on_it():
    limbs, feet = [shapes.rod((0, 0, 0), (0, 0, 3), 0.06, 80)], []
    for out, height in zip(around(3), (1.2, 1.9, 2.6), strict=True):
        feet.append(foot := 0.5 * out + height * UP)
        limbs.append(shapes.rod(height * UP, foot, 0.035, 20))
        for share in np.linspace(0, 1, 30):
            middle, half = (
                foot + 0.8 * share * out,
                np.cross(out, UP) * 0.28 * np.sin(np.pi * share),
            )
            limbs.append(shapes.rod(middle - half, middle + half, 0.03, 20))
    grown = Grown(fused(limbs, 0.025), detail=0.7)
    kinds, away = grown.table.kinds_at(grown.bound.rows), np.hypot(*grown.points[:, :2].T)
    assert set(kinds[away > 0.7]) == {LEAF}
    assert set(kinds[away < 0.4]) == {STEM}
    found = grown.planting.frame.outward(grown.anatomy.organs.pivots)
    assert found[np.argsort(found[:, 2])] == pytest.approx(np.array(feet), abs=0.12)


def test_a_lobed_frond_has_one_midrib_from_base_to_tip():
    ribs = [curve(0.03 * out, 0.5 * out + 1.6 * UP, 2 * out + UP, count=41) for out in around(4)]
    lobes = np.where(np.arange(41) % 4 < 2, 0.25, 1) * np.interp(
        range(41), (0, 12, 40), (0.1, 1, 0.1)
    )
    grown = Grown({f"frond {i}": garden.blade(rib, 0.6, lobes) for i, rib in enumerate(ribs)})
    assert len(grown.skeleton.firsts) == len(ribs)
    for index, rib in enumerate(ribs):
        own = grown.of(name := f"frond {index}")
        assert grown.kinds(name) == {LEAF}
        assert on_polyline(rib, grown.references[own])[0].max() < 0.1
        along = grown.gradients[own].reshape(3, -1)[1]
        assert np.diff(along[::4]).min() > 0
        assert along[[0, -1]] == pytest.approx([0, 1], abs=0.05)


@pytest.mark.parametrize("count", [2, 3])
def test_crossed_cards_are_one_part_that_keeps_its_outline(count):
    star = shapes.merged([card(UP, out, UP) for out in around(2 * count)[:count]])
    grown = Grown({"bush": star, "other": star.moved((3, 0, 0), 0.7)}, detail=0.5)
    for name in grown.model:
        [row] = set(grown.bound.rows[grown.of(name)])
        assert grown.table.rigid[row]
    assert grown.roots == pytest.approx(np.array([(0, 0, 0), (3, 0, 0)]), abs=0.02)


def test_a_short_thick_link_between_two_stems_is_a_stem():
    model = {
        "low": pole(0, 0.1, 2),
        "link": stick((0, 0, 1.95), (0, 0, 2.3), 0.15),
        "high": stick((0, 0, 2.25), (0, 0, 4), 0.08),
    }
    grown = Grown(model, detail=0.6)
    assert grown.kinds("link") == {STEM}
    assert not grown.table.rigid.any()
    assert (grown.carriers("link"), grown.carriers("high")) == ({"low"}, {"link"})


def test_a_mark_adds_to_what_is_found():
    model = {
        "trunk": pole(),
        "leaves": foliage([1, 2, 3]),
        "twig": stick((0, 0, 3.5), (1, 0, 4), 0.03),
    }
    grown = Grown(model, marks={"twig": FRUIT}, detail=0.5)
    assert [grown.kinds(name) for name in model] == [{STEM}, {LEAF}, {FRUIT}]


def test_without_finding_leaves_only_marked_ones_are_leaves():
    model = {"trunk": pole(), "plain": foliage([1, 2]), "marked": foliage([3])}
    grown = Grown(model, marks={"marked": LEAF}, find_leaves=False, detail=0.5)
    assert [grown.kinds(name) for name in model] == [{STEM}, {STEM}, {LEAF}]


@pytest.mark.parametrize(
    "part",
    [stick((0, 0, 2), (1.2, 0, 2.5), 0.03), leaf((0, 0, 2), (0.7, 0, 2.2))],
    ids=["twig", "leaf"],
)
def test_a_part_grows_from_what_the_artist_links_it_to(part):
    model, link = {"near": pole(0), "far": pole(1.6), "part": part}, [(0.5, 0, 2.2), (1.6, 0, 1)]
    assert Grown(model, links=np.array([link]), detail=0.5).carriers("part") == {"far"}
