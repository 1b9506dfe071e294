"""Colour tells what shape cannot, and changes nothing that shape settles."""

import numpy as np
import pytest

import fused_plants
import garden
import shapes
from core.growing import Grown, surface_of
from core.specimens import (
    UP,
    around,
    ball,
    bloom,
    card,
    foliage,
    fused,
    leaf,
    pole,
    stick,
    subdivided,
    tilted,
    turned,
)
from growth_addon.core.geometry.paint import Finish, Paint, sample
from growth_addon.core.hints import Hints
from growth_addon.core.parts.kinds import Kind
from growth_addon.core.parts.lone_blooms import is_lone_bloom
from growth_addon.core.parts.pieces import find_pieces

STEM, LEAF, PETAL, FRUIT, CROWN, _ = Kind
GREEN, RED, WHITE, YELLOW = (0.2, 0.45, 0.1), (0.6, 0.05, 0.1), (0.95, 0.95, 0.9), (0.95, 0.8, 0.1)
HERB, TOP = {"stalk": pole(0, 0.04), "leaves": foliage(np.linspace(0.5, 3, 8), 0.7)}, 4 * UP
HEADS = {
    "three petals": bloom(TOP, 3),
    "uneven petals": shapes.merged(
        [
            leaf(TOP + 0.03 * o, TOP + (0.25 + 0.3 * (i % 3)) * (o + UP * (i % 2)))
            for i, o in enumerate(around(9))
        ]
    ),
    "one card": card(4.02 * UP, (0.4, 0, 0), (0, 0.4, 0)),
    "ruffled head": turned(
        [(0.05, 4.01), *[(0.25 + 0.2 * (i % 2), 4.05 + 0.04 * i) for i in range(8)]]
    ),
}


@pytest.mark.parametrize("colour", [RED, WHITE, YELLOW, (0.9, 0.9, 0)])
@pytest.mark.parametrize("name", HEADS)
def test_a_showy_head_is_one_bloom_with_its_base_and_axis(name, colour):
    model = {part: tilted(shape, 0.4) for part, shape in (HERB | {"head": HEADS[name]}).items()}
    grown = Grown(model, colours={"stalk": GREEN, "leaves": GREEN, "head": colour}, detail=0.3)
    assert [grown.kinds(part) for part in model] == [{STEM}, {LEAF}, {PETAL}]
    organs, own = grown.anatomy.organs, np.unique(grown.anatomy.organ_of_vertex[grown.of("head")])
    axis = np.array([np.sin(0.4), 0, np.cos(0.4)])
    assert len(set(organs.blooms[own])) == 1
    assert (
        np.linalg.norm(grown.anatomy.frame.outward(organs.bases[own]) - 4 * axis, axis=1).max()
        < 0.15
    )
    assert (organs.axes[own] @ axis).min() > 0.9


@pytest.mark.parametrize("name", HEADS)
def test_the_same_head_in_green_is_foliage(name):
    model = HERB | {"head": HEADS[name], "berry": ball((0.1, 0, 2), 0.08)}
    colours = dict.fromkeys(model, GREEN) | {"berry": RED}
    grown = Grown(model, colours=colours, detail=0.3)
    assert PETAL not in grown.kinds("head")
    assert grown.kinds("berry") == {FRUIT}


@pytest.mark.parametrize(
    ("bark", "leaves"), [(WHITE, GREEN), ((0.3, 0.2, 0.1), RED)], ids=["birch", "autumn"]
)
def test_white_bark_and_red_leaves_are_no_petals(bark, leaves):
    twigs = shapes.merged([stick(3 * UP, 3.5 * UP + out, 0.02) for out in around(3)])
    colours = {"stalk": bark, "twigs": bark, "leaves": leaves}
    grown = Grown(HERB | {"twigs": twigs}, colours=colours, detail=0.3)
    assert [grown.kinds(name) for name in colours] == [{STEM}, {STEM}, {LEAF}]


def test_stamens_are_of_their_bloom():
    stamens = shapes.merged([stick(TOP, 4.5 * UP + 0.2 * out, 0.01) for out in around(3)])
    model = HERB | {"petals": bloom(TOP), "stamens": stamens}
    colours = {"stalk": GREEN, "leaves": GREEN, "petals": RED, "stamens": YELLOW}
    assert Grown(model, colours=colours, detail=0.3).kinds("stamens") == {PETAL}


def test_a_broad_green_leaf_on_the_end_of_its_stalk_is_no_crown():
    model = {
        "stalk": pole(0, 0.03, 2),
        "leaf": turned([(0.01, 2), (0.3, 2), (0.6, 1.95)], 9, False),
    }
    assert Grown(model, colours=dict.fromkeys(model, GREEN), detail=0.3).kinds("leaf") == {LEAF}


@pytest.mark.parametrize("species", ["flower", "fern", "palm"])
def test_where_shape_suffices_colour_changes_nothing(species):
    model = garden.SPECIES[species](2)
    colours = {"leaf": GREEN, "stalk": GREEN, "petal": RED, "heart": YELLOW}
    grey, painted = (Grown(model, colours=each, detail=0.4) for each in (None, colours))
    assert (grey.bound.kinds == painted.bound.kinds).mean() > 0.99


def test_a_card_hangs_by_the_stalk_that_is_drawn_on_it():
    """Its clear half reaches another stem, and its picture starts at the nearer one."""
    image = np.ones((8, 8, 4), np.float32)
    image[:, 5:, 3] = 0
    model = {
        "near": pole(0, 0.05),
        "far": pole(1, 0.05),
        "card": card((0.54, 0, 2), (0.46, 0, 0), 0.3 * UP),
    }
    shape = shapes.merged(list(model.values()))
    uvs = (shape.points[shape.faces.ravel()][:, ::2] - (0.08, 1.7)) / (0.921, 0.601)
    on_card = shape.faces[:, 0] >= len(shape.points) - 4
    paint = Paint([Finish(), Finish(image=image)], on_card * 1, uvs)
    assert Grown(model, detail=0.4).carriers("card") == {"far"}
    assert Grown(model, paint=paint, detail=0.4).carriers("card") == {"near"}


def test_swatches_share_out_the_area_and_blend_the_corners():
    shape = shapes.sheet(3)
    colours = np.repeat((shape.points[shape.faces.ravel(), :1] + 1) / 2, 4, axis=1)
    found = sample(
        surface_of(shape), Paint([Finish(painted=True)], np.zeros(9, int), None, colours)
    )
    assert found.areas.sum() == pytest.approx(4)
    assert found.colours[:, 0] == pytest.approx((found.points[:, 0] + 1) / 2, abs=1e-5)


def test_a_card_that_is_clear_at_the_bottom_starts_under_its_picture():
    image = np.ones((8, 8, 4), np.float32)
    image[:3, :, 3] = image[:, 4:, 3] = 0
    shape = card(UP, (1, 0, 0), UP)
    uvs = (shape.points[shape.faces.ravel()][:, ::2] + (1, 0)) / 2.001
    grown = Grown(shape, paint=Paint([Finish(image=image)], np.zeros(1, int), uvs), detail=0.3)
    assert grown.roots == pytest.approx(np.array([(-0.5, 0, 0)]), abs=0.15)


def test_black_is_not_showy():
    model = HERB | {"head": HEADS["three petals"]}
    colours = {"stalk": GREEN, "leaves": GREEN, "head": (0.02, 0, 0.01)}
    assert Grown(model, colours=colours, detail=0.3).kinds("head") == {LEAF}


def test_dull_heads_in_one_skin_are_blooms_above_green_leaves():
    limbs = [shapes.rod(0 * UP, 1.2 * UP, 0.06, 40)]
    for side in around(2):
        elbow, top = 1.7 * UP + 1.4 * side, 2.4 * UP + 1.4 * side
        limbs += [shapes.rod(1.2 * UP, elbow, 0.05, 60), shapes.rod(elbow, top, 0.05, 30)]
        limbs += fused_plants.blade((0.7 + 0.2 * side[0]) * UP, 1.2 * np.cross(side, UP))
        for count, rise in ((8, 0), (7, 0.6), (5, 1.6)):
            for out in around(count, rise):
                limbs += fused_plants.blade(top, 1.1 * shapes.normalised(out + rise * UP))
    skin = fused(limbs, 0.03)
    high = skin.points[skin.faces, 2].min(axis=1) > 2.3
    model = {}
    for name, faces in (("rest", skin.faces[~high]), ("head", skin.faces[high])):
        used, faces = np.unique(faces, return_inverse=True)
        model[name] = shapes.Shape(skin.points[used], faces.reshape(-1, skin.faces.shape[1]))
    grown = Grown(model, colours={"rest": GREEN, "head": (0.45, 0.42, 0.42)}, detail=0.8)
    assert (grown.table.kind[grown.bound.rows[grown.of("head")]] == PETAL).mean() > 0.9


LONE_HEAD = shapes.merged(
    [bloom(0 * UP, 6, reach, rise, rise) for reach, rise in ((1, 0.3), (0.9, 0.9), (0.7, 2))]
)


@pytest.mark.parametrize("change", [lambda s: s, subdivided, lambda s: tilted(s, 0.3).moved(UP, 9)])
def test_a_flower_head_with_no_plant_is_one_bloom(change):
    grown = Grown(change(LONE_HEAD), colours={"all": RED}, detail=0.3)
    assert grown.kinds("all") == {PETAL}
    assert len(grown.rows("all")) == 1


def fan(count, make):
    tips = [
        shapes.normalised(out + rise * UP) for rise in (0.4, 1.5) for out in around(count, rise)
    ]
    return shapes.merged(list(map(make, tips)))


NO_BLOOMS = {
    "a rosette": (LONE_HEAD, GREEN),
    "a rosette with no colour": (LONE_HEAD, (0.8, 0.8, 0.8)),
    "an apple": (ball(UP, 1, 12), RED),
    "a coral": (fan(9, lambda tip: stick(0 * UP, tip, 0.03)), RED),
    "crystals": (fan(4, lambda tip: stick(0.1 * tip, tip, 0.2, 2, 6)), RED),
    "a toadstool": (turned([(0.2, 0), (0.2, 0.9), (1, 0.8), (0.8, 1.2), (0.1, 1.4)]), RED),
    "a bush in autumn": (
        shapes.leaves([shapes.rod((0, 0, 0), out + UP, 0.1) for out in around(9)], 300, 0.2),
        RED,
    ),
    "a fan": (shapes.merged([leaf(0 * UP, (x, 0, 1), face=(0, 1, 0)) for x in (-1, 0, 1)]), RED),
    "a sapling in autumn": (foliage(np.linspace(0, 4, 12), 1.2), RED),
}


@pytest.mark.parametrize("name", NO_BLOOMS)
def test_what_only_looks_like_a_flower_head_is_none(name):
    shape, colour = NO_BLOOMS[name]
    mesh, paint = surface_of(shape), Paint([Finish((*colour, 1))], np.zeros(len(shape.faces), int))
    assert not is_lone_bloom(find_pieces(mesh, Hints(), sample(mesh, paint)))


@pytest.mark.parametrize(("centre", "kind"), [(4.28 * UP, PETAL), ((0.3, 0, 3.2), FRUIT)])
def test_a_coloured_ball_is_a_bloom_only_where_it_stands_on_the_tip_of_its_stalk(centre, kind):
    colours = dict.fromkeys(HERB, GREEN) | {"ball": RED}
    grown = Grown(HERB | {"ball": ball(centre, 0.3)}, colours=colours, detail=0.3)
    assert grown.kinds("ball") == {kind}
