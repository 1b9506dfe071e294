"""Any bloom closes into a bud, with nothing stretched and nothing out of order."""

import numpy as np
import pytest

import shapes
from core.growing import Grown
from core.specimens import (
    HEADS,
    HERB,
    RAYS,
    TOP,
    UP,
    around,
    ball,
    bloom,
    fused,
    leaf,
    stick,
    subdivided,
    tilted,
    turned,
)
from core.test_young_shapes import rotated
from growth_addon.core.parts.kinds import Kind

GREEN, RED = (0.2, 0.45, 0.1), (0.6, 0.05, 0.1)


def closed(grown):
    """The vertices as the rows would put them, with every organ full in size and closed."""
    table, bound, places = grown.table, grown.bound, grown.places

    def blend(rows, along):
        start, end = (
            places[each] + rotated(grown.points - places[each], table.bend[each])
            for each in (table.tail[rows], rows)
        )
        return start + (end - start) * along[:, None]

    own = blend(bound.rows, bound.along)
    return (
        own + (blend(bound.partners.astype(int), bound.partners % 1) - own) * bound.leans[:, None]
    )


def flower(model, lean=0):
    model = {name: tilted(shape, lean) for name, shape in (HERB | model).items()}
    return Grown(model, colours=dict.fromkeys(model, GREEN) | {"head": RED}, detail=0.3)


@pytest.mark.parametrize("lean", [0, 0.6])
@pytest.mark.parametrize("name", HEADS)
def test_a_bud_is_narrow_and_shut_and_its_petals_keep_their_length(name, lean):
    head = subdivided(HEADS[name])
    grown = flower({"head": head}, lean)
    bud = tilted(shapes.Shape(closed(grown)[grown.of("head")], head.faces), -lean).points
    before, after = (np.hypot(*each[:, :2].T) for each in (head.points, bud))
    assert after.max() < 0.6 * before.max()
    assert after[before > 0.95 * before.max()].max() < 0.25 * before.max()
    assert bud[:, 2].min() > head.points[:, 2].min() - 0.02
    sides = [
        np.linalg.norm(np.diff(each[head.faces], axis=1), axis=2) for each in (head.points, bud)
    ]
    assert (sides[1] < 1.5 * sides[0] + 0.02).mean() > 0.98


def test_a_large_disc_stays_flat():
    head = HEADS["disc and rays"]
    grown = flower({"head": head})
    moves = np.linalg.norm(closed(grown) - grown.points, axis=1)[grown.of("head")]
    assert moves[np.hypot(*head.points[:, :2].T) < 0.22].max() < 0.02


def test_sepals_wrap_the_bud_and_stamens_stay_in_it():
    model = {
        "head": HEADS["ring"],
        "sepals": bloom(3.97 * UP, 5, 0.4, -0.3, 0.3),
        "stamens": shapes.merged([stick(TOP, 4.2 * UP + 0.25 * o, 0.008) for o in around(3)]),
    }
    grown = flower(model)
    bud = closed(grown) - TOP
    # The bud narrows toward its top, so only what is equally far from its base compares.
    shell = abs(np.linalg.norm(bud, axis=1) - 0.27) < 0.07
    angles = {n: np.arctan2(np.hypot(*bud[:, :2].T), bud[:, 2])[grown.of(n) & shell] for n in model}
    assert (
        np.median(angles["stamens"]) < np.median(angles["head"]) < np.median(angles["sepals"]) < 1
    )
    assert grown.kinds("sepals") == {Kind.LEAF}
    assert len({row for name in model for row in grown.rows(name)}) == 1


def test_a_leaf_that_reaches_into_a_bloom_is_no_part_of_it():
    grown = flower(
        {"head": HEADS["ring"], "long": leaf((0.03, 0, 1), (0.3, 0, 4.1), 0.3, (1, 0, 0))}
    )
    assert not set(grown.rows("long")) & set(grown.rows("head"))


def test_the_blooms_of_a_plant_open_one_after_another():
    tips = [out + (2.5 + 0.5 * number) * UP for number, out in enumerate(around(3))]
    twigs = shapes.merged([stick(tip[2] * UP - UP, tip, 0.02) for tip in tips])
    grown = flower({"twigs": twigs, "head": shapes.merged([bloom(t, reach=0.3) for t in tips])})
    rows = grown.rows("head")
    ends = np.sort((grown.table.onset + grown.table.span)[rows])
    assert len(rows) == 3
    assert np.diff(ends).min() > 0.05


def test_anthers_stay_in_the_bud():
    tips = 4.25 * UP + 0.15 * around(3)
    anthers = shapes.merged([stick(TOP, tip, 0.004) + ball(tip, 0.03) for tip in tips])
    grown = flower({"head": HEADS["ring"], "anthers": anthers})
    assert set(grown.rows("anthers")) == set(grown.rows("head"))


def test_a_tall_cup_with_sepals_that_hang_closes_along_its_stalk():
    head = bloom(TOP, 6, 0.7, 2.5) + bloom(TOP, 5, 0.6, 4, 0.5) + bloom(TOP, 5, 0.4, -1.5)
    grown = flower({"head": head})
    bud = closed(grown)[grown.of("head")] - TOP
    assert shapes.normalised(bud.mean(axis=0))[2] > 0.97


def test_a_bloom_that_was_modelled_as_a_bud_does_not_flare():
    body = turned([(0.12 * np.cos(t) + 0.01, 4 + 0.6 * np.sin(t)) for t in np.arange(9) / 5.2], 16)
    model = HERB | {"body": body, "tuft": bloom(4.6 * UP, 7, 0.5, 6)}
    grown = Grown(model, marks={"body": Kind.PETAL, "tuft": Kind.PETAL}, detail=0.3)
    widths = [np.ptp(each[grown.of("body"), 0]) for each in (closed(grown), grown.points)]
    assert widths[0] < 1.05 * widths[1]


@pytest.mark.parametrize("looped", [False, True])
def test_an_anther_that_is_one_surface_with_its_filament_stays_in_the_bud(looped):
    tip = TOP + np.array([0.2, 0, 0.45])
    limbs = [shapes.rod(TOP, tip, 0.015, 50), shapes.rod(tip, tip + 0.03 * UP, 0.07, 3)]
    limbs += [
        shapes.rod(a, b, 0.015, 40) for a, b in ((TOP, TOP + 0.4 * UP), (TOP + 0.4 * UP, tip))
    ] * looped
    stamen = fused(limbs, 0.01)
    model = HERB | {"head": bloom(TOP, 8, 0.9, 0.4), "stamen": stamen}
    kinds = np.full(sum(len(each.points) for each in model.values()), -1)
    kinds[-len(stamen.points) :] = np.where(stamen.points[:, 2] > 4.39, Kind.LEAF, Kind.STEM)
    grown = Grown(model, kinds=kinds, colours=dict.fromkeys(model, GREEN) | {"head": RED})
    assert set(grown.rows("stamen")) == set(grown.rows("head"))


def test_a_stalk_that_widens_into_the_disc_swells_with_its_bloom():
    flare = [(0.04, z) for z in np.linspace(0, 3.7, 30)] + [(0.1, 3.8), (0.33, 3.93), (0.33, 4.05)]
    model = {"stalk": turned(flare), "leaves": HERB["leaves"], "head": RAYS}
    grown = Grown(model, marks={"stalk": Kind.STEM, "head": Kind.PETAL}, detail=0.3)
    rows, heights = grown.bound.rows[grown.of("stalk")], model["stalk"].points[:, 2]
    assert set(grown.table.kind[rows[heights > 3.9]]) == {Kind.PETAL}
    assert set(grown.table.kind[rows[heights < 3.6]]) == {Kind.STEM}


@pytest.mark.parametrize(
    ("kind", "foot", "end"), [(Kind.LEAF, 0.15, (0.6, 0, 4.2)), (Kind.PETAL, 0.27, (0.82, 0, 5))]
)
def test_a_petal_that_touches_a_passing_stalk_closes_with_its_own_bloom(kind, foot, end):
    out, other = around(1)[0], np.array(end)
    ring = shapes.merged([leaf(TOP + 0.04 * way, TOP + 0.6 * way, 0.2) for way in around(9)[1:]])
    model = {"head": ring, "stray": leaf(TOP + foot * out, TOP + (foot + 0.42) * out, 0.2)}
    model |= {"passing": stick((0.1, 0, 0), other, 0.03), "other": bloom(other, 8, 0.3)}
    marks = {"stray": kind, "head": Kind.PETAL, "other": Kind.PETAL}
    grown = Grown(HERB | model, marks=marks, detail=0.3)
    assert set(grown.rows("stray")) <= set(grown.rows("head"))
    assert set(grown.rows("head")).isdisjoint(grown.rows("other"))
