"""Where plants start: on the ground, on a wall, from above, or where the artist says."""

import numpy as np
import pytest

import garden
import shapes
from core.growing import Grown, surveyed
from core.specimens import (
    UP,
    around,
    ball,
    bent,
    card,
    curve,
    foliage,
    fused,
    leaf,
    pole,
    stick,
    strap,
    turned,
)
from growth_addon.core.parts import ground
from growth_addon.core.parts.kinds import Kind
from shapes import Limb, rod


def distances(places, others):
    """From each place to the nearest of the others."""
    return np.linalg.norm(np.array(places)[:, None] - others, axis=2).min(axis=1)


def assert_roots(grown, feet, within):
    assert len(grown.roots) == len(feet)
    assert distances(feet, grown.roots).max() < within


@pytest.mark.parametrize(("across", "along"), [(10, 20), (40, 50)])
def test_every_blade_of_a_lawn_has_its_root(across, along):
    random = np.random.default_rng(0)
    feet = np.mgrid[:across, :along, :1].reshape(3, -1).T * 0.06
    feet[:, :2] += random.uniform(-0.015, 0.015, (len(feet), 2))
    blades = []
    for foot in feet:
        top, lean = foot + random.uniform(0.3, 0.6) * UP, around(1, random.uniform(0, 7))[0]
        blades.append(strap([foot, top, top + 0.04 * lean], 0.02, lean, 5))
    grown = Grown(shapes.merged(blades), detail=0.6)
    assert len(grown.roots) == len(feet)
    starts = grown.places[grown.root_rows].reshape(len(feet), -1, 3)
    assert np.linalg.norm(starts - feet[:, None], axis=2).max() < 0.03


@pytest.mark.parametrize(("seed", "wall"), [(0, "selected"), (2, "beside")])
def test_both_stems_of_ivy_start_at_the_foot_of_the_wall(seed, wall):
    model = garden.ivy(seed)
    grown = Grown(model, beside=model.pop("wall") if wall == "beside" else None, detail=0.6)
    assert_roots(grown, [(-0.55, 0, 0), (0.6, 0, 0)], 0.06)


def test_a_second_stem_may_start_higher_on_the_wall():
    stems = {
        "first": bent([(-0.5, -0.03, 0), (-0.9, -0.03, 1), (-0.4, -0.03, 2.4)], [0.03, 0.012]),
        "second": bent([(0.3, -0.03, 0.9), (0.8, -0.03, 1.5), (0.5, -0.03, 2.4)], [0.025, 0.01]),
    }
    grown = Grown(stems, beside=card((0, 0, 1.3), (1.6, 0, 0), (0, 0, 1.3)), detail=0.5)
    assert_roots(grown, [(-0.5, 0, 0), (0.3, 0, 0.9)], 0.06)


def mangrove():
    props = [curve((0, 0, 1.3), 0.9 * out + 1.2 * UP, 1.1 * out, count=60) for out in around(5)]
    return [
        rod((0, 0, 1.1), (0, 0, 4), [0.16, 0.08], 60),
        *(Limb(p, 0.07 + 0 * p[:, 0]) for p in props),
    ]


def animal():
    legs = [
        rod((x, y, 1.1), (x, y * 1.2, 0.1), [0.14, 0.1], 30)
        for x in (-0.8, 0.8)
        for y in (-0.25, 0.25)
    ]
    body, neck = (
        rod((-0.8, 0, 1.3), (0.8, 0, 1.3), 0.4, 30),
        rod((0.9, 0, 1.4), (1.5, 0, 2.1), 0.17, 20),
    )
    return [body, neck, *legs]


@pytest.mark.parametrize(
    "build", [shapes.tubes, lambda limbs: fused(limbs, 0.04)], ids=["apart", "fused"]
)
def test_a_mangrove_stands_on_all_its_props(build):
    assert_roots(Grown(build(mangrove()), detail=0.6), 1.1 * around(5), 0.15)


@pytest.mark.parametrize(
    "build", [shapes.tubes, lambda limbs: fused(limbs, 0.05)], ids=["apart", "fused"]
)
def test_an_animal_stands_on_four_feet(build):
    assert_roots(Grown(build(animal()), detail=0.6), [leg.axis[-1] for leg in animal()[2:]], 0.15)


def beast(leg, radius):
    """A barrel with a neck, on legs that show for `leg`."""
    body = rod((-1.4, 0, leg + 0.6), (1, 0, leg + 0.6), 0.6, 30)
    legs = [
        rod((x, y, leg + 0.4), (x, y, radius), radius, 20) for x in (-0.8, 0.8) for y in (-0.4, 0.4)
    ]
    return [body, rod(body.axis[-1], (1.8, 0, leg + 1.7), 0.25, 20), *legs]


@pytest.mark.parametrize(("leg", "radius"), [(0.25, 0.16), (0.35, 0.12), (0.6, 0.16)])
def test_a_thick_body_stands_on_all_its_stubby_legs(leg, radius):
    limbs = beast(leg, radius)
    feet = [limb.axis[-1] * (1, 1, 0) for limb in limbs[2:]]
    assert_roots(Grown(fused(limbs, 0.06), detail=0.7), feet, 0.15)


def vines():
    lines = [
        [0.05 * out, 0.7 * out, 0.6 * out - drop * UP]
        for out, drop in zip(around(4), (3, 2.2, 2.6, 1.8), strict=True)
    ]
    return shapes.merged([bent(line, [0.03, 0.008], 40, 6) for line in lines]).moved(3 * UP)


def test_a_hanging_plant_grows_from_the_top():
    grown = Grown(vines(), detail=0.5)
    assert grown.anatomy.hangs
    assert distances(grown.roots, [3 * UP]).max() < 0.12
    assert grown.gradients[grown.points[:, 2].argmin()] > 0.97


def test_an_even_stem_hangs_from_a_ceiling_and_stands_without_one():
    stem = stick((0, 0, 3), (0.3, 0, 0), 0.04)
    assert_roots(Grown(stem, beside=card(3 * UP, (2, 0, 0), (0, 2, 0)), detail=0.5), [3 * UP], 0.05)
    assert_roots(Grown(stem, detail=0.5), [(0.3, 0, 0)], 0.05)


def test_an_ear_of_wheat_does_not_hang():
    grown = Grown(stick((0, 0, 0), (0, 0, 4), [0.02] * 17 + [0.06, 0.06, 0.02], 40), detail=0.5)
    assert_roots(grown, [(0, 0, 0)], 0.05)


def test_a_curve_grows_from_its_first_point_although_it_ends_lower_and_thicker():
    line = [(0, 0, 2), (1, 0, 3), (2, 0, 0)]
    grown = Grown(bent(line, [0.05, 0.08]), starts=np.array(line[:1], float), detail=0.5)
    assert_roots(grown, line[:1], 0.08)


def test_a_rosette_starts_where_its_fronds_meet_although_their_tips_hang_lower():
    fronds = [strap([0.03 * out + 0.15 * UP, out + 1.4 * UP, 1.8 * out], 0.25) for out in around(6)]
    assert distances(Grown(shapes.merged(fronds), detail=0.5).roots, [0.15 * UP]).max() < 0.15


def test_a_chosen_root_is_the_only_one():
    model = {"left": pole(0), "right": pole(1), "leaves": foliage([3.9])}
    grown = Grown(model, roots=np.array([(0, 0, 4.0)]), detail=0.5)
    assert_roots(grown, [(0, 0, 4)], 0.15)


def test_a_marked_root_leaves_alone_a_small_plant_that_stands_near():
    model = {"trunk": pole(0), "other": pole(0.45, 0.05, 2)}
    grown = Grown(model, marked_roots=np.array([4 * UP]), detail=0.4)
    assert_roots(grown, [4 * UP, (0.45, 0, 0)], 0.1)


def test_a_marked_root_replaces_only_that_of_its_own_plant():
    model = {"trunk": pole(0), "bough": stick((0, 0, 2), (-1.5, 0, 3), 0.05), "other": pole(2)}
    grown = Grown(model, marked_roots=np.array([(-1.5, 0, 3)]), detail=0.5)
    assert_roots(grown, [(-1.5, 0, 3), (2, 0, 0)], 0.1)
    assert grown.carriers("trunk") == {"bough"}


def test_a_lump_starts_from_the_middle_of_its_underside():
    grown = Grown({"rock": ball((0, 0, 1), 1, 12), "pole": pole(4)}, detail=0.5)
    assert_roots(grown, [(0, 0, 0), (4, 0, 0)], 0.1)


def test_a_root_that_is_chosen_on_a_leaf_is_on_the_stem_there():
    model = {"trunk": pole(), "leaf": leaf((0, 0, 3), (0.7, 0, 3))}
    assert_roots(Grown(model, roots=np.array([(0.5, 0, 3)]), detail=0.4), [3 * UP], 0.1)


def test_a_root_that_is_chosen_on_a_lump_is_at_that_very_place():
    grown = Grown(ball(UP, 1, 12), roots=np.array([(1.0, 0, 1)]), find_leaves=False, detail=0.4)
    assert_roots(grown, [(1, 0, 1)], 0.15)


def test_a_sprig_high_on_a_wall_has_its_own_root():
    stems = {
        "first": stick((0, -0.03, 0), (0, -0.03, 3), 0.03),
        "sprig": stick((0.3, -0.02, 2), (0.6, -0.3, 2.4), [0.02, 0.01]),
    }
    grown = Grown(stems, beside=card((0, 0, 1.5), (2, 0, 0), 1.5 * UP), detail=0.4)
    assert_roots(grown, [(0, 0, 0), (0.3, 0, 2)], 0.06)


def test_a_lump_on_a_ledge_has_its_own_root():
    grown = Grown(
        {"trunk": pole(), "lump": ball((0.6, 0, 2.27), 0.3)},
        beside=card((1.3, 0, 2), (1, 0, 0), (0, 1, 0)),
        detail=0.4,
    )
    assert grown.carriers("lump") == {"ground"}


def test_a_stem_that_is_tied_to_a_marked_peg_starts_there():
    model = {"stem": pole(0, 0.04), "peg": stick((0.03, 0, 2.2), (0.5, 0, 2.2), 0.05, 2, 4)}
    assert_roots(Grown(model, marks={"peg": Kind.SUPPORT}, detail=0.4), [2.2 * UP], 0.2)


def test_a_vine_that_lies_on_the_ground_carries_its_great_melon():
    model = {
        "vine": stick((0, 0, 0.05), (1.6, 0, 0.05), [0.05, 0.03]),
        "melon": ball((1.85, 0, 0.94), 1, 8),
    }
    assert Grown(model, marks={"melon": Kind.FRUIT}, detail=0.4).carriers("melon") == {"vine"}


def test_a_stalk_that_is_stoutest_under_its_crown_does_not_hang():
    model = {"stalk": stick((0, 0, 0), (0, 0, 4), [0.025, 0.06]), "crown": ball((0, 0, 4.9), 1)}
    assert not Grown(model, detail=0.4).anatomy.hangs


def test_a_stem_that_creeps_under_its_origin_starts_where_it_comes_up():
    stem = bent([(-6, 0, -0.7), *[(0, 0, -0.65)] * 4, (0, 0, 1.5)], [0.065, 0.055], 40)
    [root] = Grown(stem, detail=0.4).roots
    assert root[2] == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("radii", [(0.2, 0.065), (0.035, 0.035)], ids=["tapering", "thread"])
def test_a_twig_that_hangs_to_the_ground_is_no_foot(radii):
    twig = Limb(
        curve((0, 0, 2), (1.5, 0, 2.5), (1.5, 0, radii[1]), count=120), np.linspace(*radii, 120)
    )
    grown = Grown(fused([rod((0, 0, 0.25), (0, 0, 3), 0.25, 30), twig], 0.04), detail=0.6)
    assert_roots(grown, [(0, 0, 0)], 0.15)


def hoops():
    hoop = curve((3, 0, 0), (2.8, 0, 4), (0.9, 0, 3), (0.6, 0, 0.1), (0, 0, 0.1), count=60)
    axis = np.vstack([hoop * (-1, 1, 1), hoop[-2::-1]])
    return shapes.tube(Limb(axis, np.full(len(axis), 0.1)))


def test_a_stem_has_a_root_at_each_end_and_where_it_dips_to_the_ground():
    assert_roots(Grown(hoops(), detail=0.5), [(-3, 0, 0), (0, 0, 0), (3, 0, 0)], 0.1)


def test_a_dip_is_one_foot_however_many_contours_touch_the_ground():
    survey, nowhere = surveyed(hoops().moved((0.3, 0, 0), (0.1, 0.1, 0.2)), 1), np.empty((0, 3))
    root_hints = ground.RootHints(nowhere, nowhere, nowhere, survey.points[:1])
    footing = ground.find_footing(survey, np.zeros(1, bool), np.empty((2, 0)), root_hints, False)
    assert len(ground.other_feet(survey, footing, np.ones(1, bool))) == 2


def test_every_arched_blade_of_a_tuft_has_its_root():
    assert len(Grown(garden.grass(0, blades=200, radius=0.5)).roots) == 200


def test_a_bulrush_stands():
    assert not Grown(
        stick((0, 0, 0), (0, 0, 4), [0.02] * 8 + [0.06, 0.06], 40), detail=0.5
    ).anatomy.hangs


def test_an_umbel_stands():
    rays = [stick(3 * UP + 0.02 * out, 3.6 * UP + out, 0.012, 4, 5) for out in around(24)]
    assert len(Grown(shapes.merged([*rays, pole(0, 0.03, 3.02)])).roots) == 1


def test_a_stump_carries_its_side_shoot():
    stump = turned([(0.6, 0), (0.42, 0.15), (0.38, 0.8)], 8, capped=False)
    grown = Grown({"stump": stump, "shoot": stick((0, 0, 0.3), (0.7, 0, 0.8), 0.1, 3, 5)})
    assert_roots(grown, [(0, 0, 0)], 0.15)


def test_a_thick_body_stands_on_its_own_feet_beside_a_tree():
    model = {"tree": pole(-3, 0.8, 9), "body": fused(beast(0.6, 0.16), 0.06)}
    assert len(Grown(model, find_leaves=False).roots) == 1 + 4


def test_a_sapling_with_a_thick_burl_stands_on_its_foot_beside_a_tree():
    sapling = fused(
        [rod(0.06 * UP, 4 * UP, 0.06, 120), rod(UP, (1.2, 0, 1), [0.06, 0.25, 0.25], 30)], 0.045
    )
    assert_roots(Grown(pole(-2, 0.5, 6) + sapling, find_leaves=False), [(-2, 0, 0), (0, 0, 0)], 0.1)


def test_an_udder_is_no_foot():
    udder = rod((0, 0, 1), (0, 0, 0.45), 0.15, 10)
    assert len(Grown(fused([*beast(0.7, 0.16), udder], 0.06), detail=0.7).roots) == 4


@pytest.mark.parametrize("height", [2.7, 3.0, 3.3])
def test_a_root_marked_on_a_stem_beside_a_leaf_is_the_stems(height):
    trunk = pole(0, 0.1)
    place = trunk.points[np.linalg.norm(trunk.points - (0.1, 0, height), axis=1).argmin()]
    beside = leaf(np.add(place, (0.01, 0, 0)), np.add(place, (0.6, 0, 0.1)))
    grown = Grown({"trunk": trunk, "leaf": beside}, marked_roots=place[None], detail=0.4)
    assert grown.carriers("leaf") == {"trunk"}
    assert_roots(grown, [place], 0.3)
