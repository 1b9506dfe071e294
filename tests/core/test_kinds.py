"""Parts that could be taken for one another, and that read the same however they are given."""

import numpy as np
import pytest

import fused_plants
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
    spun,
    stick,
    strap,
    subdivided,
    turned,
)
from growth_addon.core import anatomy
from growth_addon.core.parts import features
from growth_addon.core.parts.kinds import Kind
from shapes import Shape

STEM, LEAF, PETAL, FRUIT, CROWN, _ = Kind
BENDS, SWELLS = "grows along an axis", "swells as a whole"
TRUNK, STALK = {"trunk": pole(0, 0.2)}, {"stalk": pole(0, 0.04)}
LEAFY = STALK | {"leaves": foliage(np.linspace(0.5, 3, 8), 0.7)}
TOP, FUNNEL = 4 * UP, turned([(0.04, 0), (0.25, 0.15), (0.4, 0.4), (0.5, 0.6)], capped=False)


def fan(directions, reaches=0.5):
    tips = TOP + shapes.normalised(directions) * np.reshape(reaches, (-1, 1))
    return shapes.merged([leaf(TOP + 0.08 * (tip - TOP), tip) for tip in tips])


def twisted():
    sheet = shapes.sheet(16)
    x, y, _ = sheet.points.T
    return Shape(
        np.column_stack([x + 1, 0.15 * y * np.cos(7 * x), 0.15 * y * np.sin(7 * x)]), sheet.faces
    )


def keeled():
    sheet = shapes.sheet(6)
    x, y, _ = sheet.points.T
    return Shape(np.column_stack([x + 1, 0.1 * y, 0.09 * np.abs(y)]), sheet.faces)


# The rest of a plant, the part, and what that is and does.
CASES = {
    "small twig": (TRUNK, stick((0.15, 0, 3), (0.5, 0, 3), [0.07, 0.04]), STEM, BENDS),
    "long strap": (TRUNK, strap([(0.1, 0, 3), (1, 0, 4), (2, 0, 3)], 0.3), LEAF, BENDS),
    "short strap": (TRUNK, strap([(0.1, 0, 3), (0.4, 0, 3.3), (0.7, 0, 3)], 0.1), LEAF, SWELLS),
    "long card with a picture": (TRUNK, card((0.8, 0, 3), (0.6, 0, 0), (0, 0.2, 0)), LEAF, SWELLS),
    "flat stalk under a head": (
        {"head": ball((0.5, 0, 3.4), 0.5)},
        strap([(0, 0, 0), (0, 0, 2), (0.5, 0, 3)], 0.15, (1, 0, 0)),
        STEM,
        BENDS,
    ),
    "stubby twig": (TRUNK, stick((0.15, 0, 3), (0.75, 0, 3), 0.07), STEM, BENDS),
    "stump of a limb": (TRUNK, stick((0.1, 0, 3), (0.65, 0, 3), 0.16), STEM, BENDS),
    "vein on a leaf": (
        STALK | {"leaf": leaf((0, 0, 3), (1.6, 0, 3))},
        stick((0.7, 0, 3.01), (1.4, 0, 3.01), 0.015),
        LEAF,
        SWELLS,
    ),
    "lone dumpy shape": ({}, bent([(0, 0, 0), (0, 0, 2), (2, 0, 2), (2, 0, 1)], 0.55), STEM, BENDS),
    "lump that sits on a leafy tree": (
        LEAFY | {"bough": stick((0, 0, 3), (2, 0, 3), 0.04)},
        ball((1.5, 0, 3.3), 0.3),
        FRUIT,
        SWELLS,
    ),
    "lump that hangs on a bare tree": (
        TRUNK | {"bough": stick((0, 0, 3), (2, 0, 3), 0.04)},
        ball((1.5, 0, 2.7), 0.3),
        FRUIT,
        SWELLS,
    ),
    "lump that sits on a bare tree": (
        TRUNK | {"bough": stick((0, 0, 3), (2, 0, 3), 0.04)},
        ball((1.5, 0, 3.3), 0.3),
        CROWN,
        SWELLS,
    ),
    "leaf that its stem pierces near one edge": (
        STALK,
        leaf((-0.03, 0, 3), (0.6, 0, 3), 0.5),
        LEAF,
        SWELLS,
    ),
    "sheet that its stem runs along": (
        STALK,
        Shape(shapes.sheet(3).points[:, [0, 2, 1]], shapes.sheet(3).faces).moved((0, 0.04, 3), 0.3),
        LEAF,
        SWELLS,
    ),
    "long leaf that its stem pierces in the middle": (
        STALK,
        shapes.sheet(4).moved(3 * UP, (0.35, 0.18, 1)),
        LEAF,
        SWELLS,
    ),
    "long oval on the end of a stalk": (
        LEAFY,
        ball(0 * UP, 1).moved(4.35 * UP, (0.18, 0.18, 0.4)),
        FRUIT,
        SWELLS,
    ),
    "long fruit on a thin twig": (
        TRUNK | {"bough": stick((0, 0, 3), (2, 0, 3), 0.04)},
        ball(0 * UP, 1).moved((1.5, 0, 2.6), (0.2, 0.2, 0.4)),
        FRUIT,
        SWELLS,
    ),
    "tall pod high on a bough": (
        TRUNK | {"bough": stick((0, 0, 3), (2, 0, 3), 0.03)},
        stick((1.5, 0, 2.98), (1.5, 0, 2.2), 0.14, 4),
        FRUIT,
        SWELLS,
    ),
    "twisted strap": (STALK, twisted().moved(3 * UP), LEAF, BENDS),
    "keeled strap": (STALK, keeled().moved(3 * UP), LEAF, BENDS),
    "bough as thin as a hair": (
        TRUNK,
        bent([3 * UP, (1, 1, 3), (2, 0, 4)], 0.002, 24, 3),
        STEM,
        BENDS,
    ),
    "tall narrow crown": (LEAFY, stick(3.5 * UP, 7 * UP, [0.3, 0.45, 0.45, 0.3], 8), CROWN, SWELLS),
    "tapering spur": (STALK, stick((0.03, 0, 3), (0.73, 0, 3), [0.07, 0.035], 5, 6), STEM, BENDS),
    "funnel at the tip": (LEAFY, FUNNEL.moved(0.995 * TOP), PETAL, SWELLS),
    "ring at the tip": (LEAFY, fan(around(6) + 0.4 * UP), PETAL, SWELLS),
    "ring half way up": (STALK, bloom(2 * UP), LEAF, SWELLS),
    "fan to one side": (STALK, fan(around(14)[:5] + 0.2 * UP), LEAF, SWELLS),
    "ring of all sizes": (STALK, fan(around(6) + 0.4 * UP, [0.25, 0.75] * 3), LEAF, SWELLS),
    "ring that droops": (STALK, fan(around(6) - 0.9 * UP), LEAF, SWELLS),
    "heart of a rosette of straps": (
        STALK
        | {
            "straps": shapes.merged(
                [
                    strap([TOP + 0.03 * out, TOP + out / 2 + 0.3 * UP, TOP + 1.2 * out], 0.2)
                    for out in around(5)
                ]
            )
        },
        shapes.merged(
            [
                strap(
                    [TOP + 0.03 * out, TOP + 0.4 * UP + 0.2 * out, TOP + 0.6 * out + 0.5 * UP],
                    0.12,
                    count=7,
                )
                for out in around(5, 0.6)
            ]
        ),
        LEAF,
        SWELLS,
    ),
}


def reading(grown, name):
    rigid = set(grown.table.rigid[grown.rows(name)])
    return *grown.kinds(name), *(SWELLS if each else BENDS for each in rigid)


def each(change):
    return lambda model: {name: change(shape) for name, shape in model.items()}


VARIANTS = {
    "as it is": dict,
    "turned, scaled and moved": each(lambda shape: spun(shape, 1.1).moved((70, -3, 9), 37)),
    "subdivided, with split seams": each(lambda shape: subdivided(shape).soup()),
    "beside a tree": lambda model: model | {"tree": pole(9, 0.5, 16) + ball((9, 0, 16), 3)},
}


@pytest.mark.parametrize("name", CASES)
def test_a_part_is_read_by_its_shape_and_place_however_it_is_given(name):
    rest, part, *wanted = CASES[name]
    models = {way: vary(rest | {"part": part}) for way, vary in VARIANTS.items()}
    found = {way: reading(Grown(model, detail=0.3), "part") for way, model in models.items()}
    assert found == dict.fromkeys(VARIANTS, tuple(wanted))


def test_a_lone_card_swells():
    assert reading(Grown(card(UP, (0.6, 0, 0), UP), detail=0.3), "all") == (LEAF, SWELLS)


def test_flat_letters_are_drawn_and_do_not_unfold():
    letters = [shapes.sheet(3).moved((x, 0, 0), (0.3, 0.4, 1)) for x in range(3)]
    assert reading(Grown(shapes.merged(letters), detail=0.3), "all") == (STEM, BENDS)


def test_a_small_card_through_a_large_one_is_a_part_of_its_own():
    model = {"large": card(UP, (1, 0, 0), UP), "small": card(UP, (0, 0.4, 0), 0.4 * UP)}
    assert len(set(Grown(model, detail=0.3).anatomy.organ_of_vertex)) == 2


def test_an_instance_swells_as_one_part_however_it_is_made_and_placed():
    sprig = stick((0.2, 0, 3), (1.5, 0, 3), 0.03) + leaf((1.4, 0, 3), (2, 0, 3))
    bud = ball((1.5, 0, 3.05), 0.05)
    model = TRUNK | {"first": sprig, "twin": sprig, "bud": bud}
    counts = [len(shape.points) for shape in model.values()]
    grown = Grown(model, instances=np.repeat([-1, 0, 1, 2], counts), detail=0.3)
    rows = [row for name in list(model)[1:] for row in set(grown.bound.rows[grown.of(name)])]
    assert len(rows) == len(set(rows)) == 3
    assert grown.table.rigid[rows].all()


def test_a_mark_on_some_faces_cuts_them_from_their_piece():
    shape = stick((0, 0, 0), (0, 0, 4), 0.1, 21)
    head = shape.points[:, 2] > 3.3
    grown = Grown(shape, kinds=np.where(head, FRUIT, -1), detail=0.3)
    assert np.array_equal(grown.table.kinds_at(grown.bound.rows), np.where(head, FRUIT, STEM))


def stalks(starts, reach=1.3, leaflets=10, sag=1.2):
    """Stalks that arch outward from the given places, and their leaflets."""
    lines = [
        curve(at, at + reach * (out / 2 + sag / 2 * UP), at + reach * out, count=leaflets + 4)
        for at, out in zip(starts, around(len(starts)), strict=True)
    ]
    sides = [np.cross(line[-1] - line[0], UP) * 0.2 / reach for line in lines]
    leaves = [
        leaf(at, at + side * (-1) ** i)
        for line, side in zip(lines, sides, strict=True)
        for i, at in enumerate(line[4:])
    ]
    return {
        "part": shapes.tubes([shapes.Limb(line, np.full(len(line), 0.02)) for line in lines], 5),
        "leaflets": shapes.merged(leaves),
    }


HEAD = stalks(np.tile(3.95 * UP, (4, 1)))
TWIGS = [stick(3.95 * UP + 0.9 * out + 0.3 * UP, 4.9 * UP + 0.9 * out, 0.012) for out in around(4)]
FRONDS = {
    "forked": (STALK | HEAD | {"twigs": shapes.merged(TWIGS)}, STEM),
    "at the top": (STALK | HEAD, LEAF),
    "straight": (STALK | stalks(np.tile(3.95 * UP, (4, 1)), sag=0), STEM),
    "below others": (
        STALK
        | {f"high {n}": s for n, s in HEAD.items()}
        | stalks(np.tile(2 * UP, (3, 1)), leaflets=8),
        STEM,
    ),
    "each on a stem of its own": (
        {f"stalk {i}": pole(2 * i, 0.04, 2) for i in range(3)}
        | stalks(np.array([(2 * i, 0, 1.2) for i in range(3)])),
        STEM,
    ),
    "with few leaflets": (STALK | stalks(np.tile(3.95 * UP, (4, 1)), leaflets=5), STEM),
    "a pair": (STALK | stalks(np.tile(3.95 * UP, (2, 1))), STEM),
    "twisted together": (
        {
            n: shapes.merged([stalks(np.array([(0, y, 0)]), 4)[n] for y in (0, 0.1, 0.2)])
            for n in HEAD
        },
        STEM,
    ),
    "with little of the foliage": (LEAFY | HEAD, STEM),
}


@pytest.mark.parametrize("name", FRONDS)
def test_stalks_with_leaflets_are_fronds_only_if_they_arch_together_as_the_plants_head(name):
    model, kind = FRONDS[name]
    assert Grown(model, detail=0.4).kinds("part") == {kind}


def test_a_body_on_thin_legs_is_no_fruit_of_one_of_them():
    legs = [shapes.rod((x, 0, 0), (x / 2, 0, 2), 0.07, 60) for x in (-0.6, 0.6)]
    body = shapes.rod((0, 0, 2.2), (0, 0, 2.4), 0.7, 3)
    grown = Grown(fused([*legs, body], 0.05), detail=0.5)
    assert reading(grown, "all") == (STEM, BENDS)
    assert len(grown.roots) == 2


def test_a_cap_that_is_one_surface_with_its_stalk_takes_in_its_flat_underside():
    stalk = [(0.08, height) for height in np.linspace(0, 2, 11)]
    cap = [(0.25, 2), (0.45, 2), (0.7, 2), (0.6, 2.2), (0.35, 2.35), (0.05, 2.4)]
    grown = Grown(turned(stalk + cap), detail=0.5)
    kinds = grown.table.kinds_at(grown.bound.rows)
    assert set(kinds[np.hypot(*grown.points[:, :2].T) > 0.2]) == {CROWN}
    assert set(kinds[grown.points[:, 2] < 1.9]) == {STEM}


def test_a_thorn_swells_as_a_whole():
    model = {"trunk": pole(0, 0.2), "leaf": leaf((-0.2, 0, 1), (-0.8, 0, 1))}
    grown = Grown(model | {"thorn": stick((0.18, 0, 3), (0.36, 0, 3), [0.025, 0.005])}, detail=0.4)
    assert grown.table.rigid[grown.rows("thorn")].all()


@pytest.mark.parametrize(
    "profile",
    [
        [0.03, 0.03, 0.04, 0.1, 0.2, 0.32, 0.4, 0.05],
        [0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.14, 0.14, 0.14],
    ],
    ids=["beet", "slight swelling"],
)
def test_a_stem_that_only_thickens_has_no_organ_cut_from_it(profile):
    grown = Grown(stick(0 * UP, 4 * UP, profile, 50, 16), detail=0.5)
    assert grown.kinds("all") == {STEM}


def test_a_long_strap_that_is_marked_as_a_petal_swells():
    model = TRUNK | {"part": CASES["long strap"][1]}
    assert reading(Grown(model, marks={"part": PETAL}, detail=0.3), "part") == (PETAL, SWELLS)


def test_a_plant_of_too_many_straps_traces_none(monkeypatch):
    monkeypatch.setattr(features, "_MOST_BLADES", 1)
    straps = [strap([3 * UP + 0.1 * o, 4 * UP + o / 2, 3 * UP + 2 * o], 0.3) for o in around(2)]
    grown = Grown(TRUNK | {"part": shapes.merged(straps)}, detail=0.3)
    assert reading(grown, "part") == (LEAF, SWELLS)


def test_a_coarse_cap_takes_the_long_faces_that_join_it_to_its_stalk():
    grown = Grown(turned([(0.08, 0), (0.08, 2), (0.7, 2), (0.5, 2.3), (0.05, 2.4)], 8), detail=0.5)
    assert grown.kinds("all") == {STEM, CROWN}
    assert (
        np.hypot(
            *grown.anatomy.wood.surface.points[:, :2].T - grown.skeleton.points[0, :2, None]
        ).max()
        < 0.05
    )


def test_crossed_cards_leave_the_marks_of_other_pieces_as_they_are():
    cross = card((1, 0, 0.5), (0.4, 0, 0), 0.5 * UP) + card((1, 0, 0.5), (0, 0.4, 0), 0.5 * UP)
    model = {"cross": cross} | STALK | {"part": leaf(3 * UP, (0.5, 0, 3))}
    assert Grown(model, marks={"part": FRUIT}, detail=0.3).kinds("part") == {FRUIT}


@pytest.mark.parametrize(("bow", "width"), [(0, 0.04), (0.05, 0.5)], ids=["narrow", "bowed"])
def test_narrow_or_bowed_cards_are_crossed_too(bow, width):
    sheet = shapes.sheet(3)
    x, heights, _ = sheet.points.T
    points = np.column_stack([x * width, bow * heights**2, heights + 1])
    cards = Shape(points, sheet.faces) + Shape(points[:, [1, 0, 2]], sheet.faces)
    grown = Grown(STALK | {"cards": cards.moved((0.02, 0.02, 4), 0.3)}, detail=0.3)
    assert set(grown.anatomy.organ_of_vertex[grown.of("cards")]) == {0}


def test_each_bloom_and_each_corolla_is_a_whorl_of_its_own():
    rosette = shapes.merged(
        [card(TOP + 0.3 * o, 0.25 * o, 0.1 * np.cross(o, UP)) for o in around(5)]
    )
    model = {
        "stalks": shapes.merged([pole(2 * x, 0.04) for x in range(4)]),
        "plain": bloom(TOP),
        "among leaves": bloom(TOP, reach=0.2).moved((2, 0, 0)),
        "leaves": Shape(rosette.points[:12], rosette.faces[:3]).moved((2, 0, 0)),
        "funnel": FUNNEL.moved((4, 0, 3.98)),
        "twin": FUNNEL.moved((6, 0, 3.98)),
    }
    grown = Grown(model, find_plants=False, detail=0.4)
    whorls = grown.anatomy.organs.blooms[grown.anatomy.organ_of_vertex]
    found = [
        each
        for name in ("plain", "among leaves", "funnel", "twin")
        for each in set(whorls[grown.of(name)])
    ]
    assert len(set(found) - {-1}) == len(found) == 4


@pytest.mark.parametrize(("reach", "kind"), [(0.25, PETAL), (0.5, LEAF), (0.9, PETAL)])
def test_among_many_leaves_a_ring_of_their_shape_is_a_bloom_only_if_its_size_differs(reach, kind):
    model = STALK | {"leaves": foliage(np.linspace(0.3, 3, 32)), "ring": bloom(TOP, reach=reach)}
    assert Grown(model, detail=0.3).kinds("ring") == {kind}


def test_a_petal_that_is_marked_alone_has_the_axis_of_its_shoot():
    model = {"stalk": stick(0 * UP, (3, 0, 3), 0.04), "petal": leaf((3, 0, 3), (3, 0.5, 3))}
    [axis] = Grown(model, marks={"petal": PETAL}, detail=0.3).anatomy.organs.axes
    assert axis == pytest.approx(shapes.normalised(np.array([1, 0, 1])), abs=0.1)


@pytest.mark.parametrize(("marks", "kind"), [(None, LEAF), ({"part": STEM}, STEM)])
def test_an_instance_of_a_spike_is_no_fruit_and_swells_even_as_a_stem(marks, kind):
    model = LEAFY | {"part": stick((0.03, 0, 3.5), (0.63, 0, 3.5), 0.075)}
    counts = [len(shape.points) for shape in model.values()]
    grown = Grown(model, marks=marks, instances=np.repeat([-1, -1, 0], counts), detail=0.3)
    assert reading(grown, "part") == (kind, SWELLS)


def test_small_organs_cost_no_second_tracing(monkeypatch):
    calls, trace = [], anatomy.trace
    monkeypatch.setattr(anatomy, "trace", lambda *given: calls.append(given) or trace(*given))
    model = STALK | {"leaves": foliage([1, 2, 3]), "berry": ball((0.2, 0, 2.5), 0.18)}
    assert Grown(model, detail=0.3).kinds("berry") == {FRUIT}
    assert len(calls) == 1


def test_thick_pads_in_a_row_are_no_lettering():
    pads = [ball(0 * UP, 1).moved((2.2 * x, 0, 1), (0.9, 0.4, 1)) for x in range(3)]
    assert reading(Grown(shapes.merged(pads), detail=0.3), "all")[-1] == SWELLS


def test_a_stray_petal_among_many_leaves_does_not_make_leaves_of_a_bloom():
    def petal(at, out):
        return card(at + 0.3 * out, 0.25 * out, 0.15 * np.cross(out, UP))

    model = STALK | {
        "leaves": foliage(np.linspace(0.3, 3, 32)),
        "stray": petal(3.4 * UP, around(1)[0]),
    }
    ring = shapes.merged([petal(TOP, out) for out in around(5)])
    assert Grown(model | {"ring": ring}, detail=0.3).kinds("ring") == {PETAL}


def test_a_mark_on_a_lone_vertex_leaves_the_plant_whole():
    model = pole(0, 0.05) + foliage(np.linspace(0.5, 2.5, 8), 0.7)
    kinds = np.where(np.arange(len(model.points)) == 30, Kind.PETAL, -1)
    grown = Grown(model, kinds=kinds, detail=0.3)
    assert all(np.isfinite(column).all() for column in vars(grown.table).values())


@pytest.mark.parametrize("leafy", [True, False])
def test_a_grey_head_in_one_skin_is_a_bloom_only_on_a_stalk_with_leaves(leafy):
    limbs = [shapes.rod(0 * UP, 2 * UP, 0.06, 60)]
    for count, rise in ((8, 0), (7, 0.6), (5, 1.6)):
        for out in around(count, rise):
            limbs += fused_plants.blade(2 * UP, 1.1 * shapes.normalised(out + rise * UP))
    for height, out in zip((0.5, 0.9), around(2), strict=True):
        limbs += fused_plants.blade(height * UP, 0.9 * out) * leafy
    grown = Grown(fused(limbs, 0.03), detail=0.5)
    outer = grown.bound.kinds[grown.points[:, 2] > 2.3]
    assert ((outer == PETAL).mean() > 0.9) == leafy


def test_petals_are_no_autumn_leaves_though_a_pistil_rises_above_them():
    foot = 0.3 * UP
    model = {"stalk": stick(0 * UP, 0.95 * UP, 0.04), "head": bloom(foot, 3, 1, 0.5)}
    colours = {"stalk": (0.2, 0.45, 0.1), "head": (0.8, 0.1, 0.05)}
    assert Grown(model, colours=colours, detail=0.3).kinds("head") == {PETAL}


def test_blooms_down_a_spike_are_no_autumn_leaves_above_green_blades():
    blades = [strap([0 * UP, 0.8 * UP + 0.3 * out, UP + 1.4 * out], 0.25) for out in around(3)]
    spike = [bloom(z * UP + (0.1, 0, 0), 3, 0.8, 0.3, z) for z in (2, 2.6, 3.2)]
    model = {"stalk": pole(0, 0.03, 4.5), "blades": shapes.merged(blades)}
    colours = dict.fromkeys(model, (0.2, 0.45, 0.1)) | {"spike": (0.9, 0.9, 0.9)}
    grown = Grown(model | {"spike": shapes.merged(spike)}, colours=colours, detail=0.3)
    assert grown.kinds("spike") == {PETAL}
