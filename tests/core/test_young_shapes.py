"""How shoots and organs lie while they are young, and how they give to the wind."""

from functools import cache

import numpy as np
import pytest

import shapes
from core.growing import Grown
from core.specimens import (
    UP,
    around,
    ball,
    bent,
    bloom,
    card,
    leaf,
    pole,
    stick,
    strap,
    turned,
)
from growth_addon.core.parts.kinds import Kind


def rotated(points, turns):
    angles = np.linalg.norm(turns, axis=-1, keepdims=True)
    axes = turns / (angles + 1e-12)
    along = axes * (points * axes).sum(axis=-1, keepdims=True)
    return along + (points - along) * np.cos(angles) + np.cross(axes, points) * np.sin(angles)


def size(turns):
    return np.linalg.norm(turns, axis=-1)


def branch(grown, name):
    """All the rows of the branch that a shape ends on."""
    return np.flatnonzero(grown.table.branch == grown.table.branch[grown.rows(name)[-1]])


@cache
def tree():
    model = {
        "trunk": pole(0, 0.15),
        "level": stick((0, 0, 2), (2, 0, 2), 0.04),
        "sagging": bent([(0, 0, 3), (-1, 0, 3), (-1.8, 0, 3), (-2, 0, 2)], 0.04),
        "tendril": shapes.tube(shapes.coil(0.25, 0.8, 2.5, 0.015, 60), 6).moved((-0.25, 0, 4)),
    }
    return Grown(model, detail=0.7)


def test_a_young_branch_is_raised_near_its_base_and_the_trunk_is_not():
    bends, rows = tree().table.bend, branch(tree(), "level")
    assert rotated(np.array([1, 0, 0]), bends[rows].sum(axis=0))[2] == pytest.approx(
        np.sin(np.radians(50)), abs=0.03
    )
    assert size(bends[rows[len(rows) // 2 :]].sum(axis=0)) < 0.05
    assert size(bends[branch(tree(), "trunk")].sum(axis=0)) < 0.02


def test_a_young_branch_has_yet_to_sag():
    rows = branch(tree(), "sagging")
    # About y, which lifts what points along -x.
    assert tree().table.bend[rows[len(rows) // 2 :], 1].sum() > 0.4


def test_a_branch_goes_with_its_parent_only_while_inside_it():
    rows = branch(tree(), "level")
    collars, away = tree().table.collar[rows], tree().places[rows, 0]
    assert collars[away < 0.13].min() == 1
    assert collars[away > 0.3].max() == 0


def test_a_tendril_coils_the_way_that_it_winds_and_a_bough_does_not():
    curls = tree().table.curl
    assert curls[branch(tree(), "tendril"), 2].sum() > 2
    assert not curls[branch(tree(), "sagging")].any()


def test_thin_wood_gives_more_to_the_wind_and_branches_have_their_own_phases():
    table = tree().table
    gains = {}
    for name in ("trunk", "level", "sagging"):
        first, last = branch(tree(), name)[[5, -1]]
        span = table.gradient[last] - table.gradient[first]
        gains[name] = (table.bendiness[last] - table.bendiness[first]) / span
    assert gains["level"][0] > 2 * gains["trunk"][0] > 0
    assert shapes.normalised(gains["level"][1:]) @ shapes.normalised(gains["sagging"][1:]) < 0.9
    assert table.flex[branch(tree(), "level")].min() >= 0 < table.flex.sum()


def test_a_bough_under_a_great_crown_hardly_moves():
    model = {
        "trunk": pole(),
        "bare": stick((0, 0, 3), (-2, 0, 3), 0.05),
        "laden": stick((0, 0, 2), (2, 0, 2), 0.05),
    }
    grown = Grown(model | {"crown": ball((2, 0, 2), 0.9)}, detail=0.5)
    bare, laden = (
        size(grown.table.bend[branch(grown, name)].sum(axis=0)) for name in ("bare", "laden")
    )
    assert laden < bare / 3


def test_a_frond_coils_against_its_arch_and_tightest_at_the_tip_but_grass_does_not():
    arch = np.array([(0, 0, 0), (0.2, 0, 2), (1.8, 0, 1.8)])
    model = {
        "frond": strap(arch, 0.4, count=40),
        "grass": strap(arch, 0.04, count=40).moved((0, 1, 0)),
        "coarse": strap(arch, 0.4, count=5).moved((0, 2, 0)),
    }
    grown = Grown(model)
    frond, grass, coarse = (grown.table.curl[branch(grown, name), 1] for name in model)
    assert frond.sum() < -2 * np.pi
    assert frond[len(frond) // 2 :].sum() < 0.75 * frond.sum()
    assert -np.pi / 2 < grass.sum() < 0
    assert coarse.sum() > -np.pi * 1.5


@cache
def flower():
    model = {
        "stem": pole(0, 0.04, 3),
        "leaf": leaf((0.05, 0, 1), (0.55, 0, 1)),
        "great leaf": leaf((0, 0, 0.6), (0, 1.4, 0.6)),
        "card": card((-0.3, 0, 1.5), (0.3, 0, 0), (0, 0.2, 0)),
        "upright": leaf((0, -0.04, 2), (0, -0.15, 2.5), 0.2, face=(0, 1, 0)),
        "bloom": bloom(3 * UP, rise=0.2),
    }
    return Grown(model, detail=0.5)


def closed_directions(grown, name):
    organs, own = grown.anatomy.organs, np.unique(grown.anatomy.organ_of_vertex[grown.of(name)])
    return rotated(
        shapes.normalised((organs.centres - organs.pivots)[own]), grown.table.bend[grown.rows(name)]
    )


def test_a_closed_leaf_lies_along_its_shoot_and_an_upright_one_still_tips():
    assert closed_directions(flower(), "leaf")[0, 2] > 0.9
    assert size(flower().table.bend[flower().rows("upright")]) > np.radians(20)


def test_a_leaf_folds_upward_along_its_midrib_and_a_card_cannot():
    grown = flower()
    own = grown.of("leaf")
    rows, offsets = grown.bound.rows[own], grown.points[own] - (0, 0, 1)
    edges = np.abs(offsets[:, 1]) > 0.1
    folded = rotated(offsets, grown.table.bend[rows])[edges]
    assert (folded[:, 2] > 0.06).all()
    assert folded[:, 0] == pytest.approx(offsets[edges, 0], abs=0.03)
    assert grown.bound.along[own][5:10].max() < 0.2
    assert set(grown.bound.rows[grown.of("card")]) == set(grown.rows("card"))


def test_small_leaves_flutter_most():
    small, great, petal = (
        size(flower().table.flutter[flower().rows(name)[0]])
        for name in ("leaf", "great leaf", "bloom")
    )
    assert small > 1.3 * great > 0
    assert petal == 0  # or the meridians of its bloom would part


def test_a_cap_closes_downward_and_a_ball_not_at_all():
    heads = {
        "cap": turned([(0.05, 0), (0.6, -0.1), (0.5, 0.12), (0.3, 0.25), (0.05, 0.3)]),
        "ball": ball((0, 0, 0.1), 0.5),
    }
    model = {name: head.moved((2 * x, 0, 1.98)) for x, (name, head) in enumerate(heads.items())}
    grown = Grown(model | {f"stalk {x}": pole(2 * x, 0.06, 2) for x in range(2)}, detail=0.5)
    own = grown.of("cap")
    [rim] = set(grown.bound.rows[own])
    assert 0.3 < grown.table.tuck[rim] < 1
    assert grown.places[rim, 2] < 1.8
    away = size((grown.points[own] - grown.places[rim])[:, :2])
    assert grown.bound.along[own][[away.argmin(), away.argmax()]] == pytest.approx([0, 1], abs=0.1)
    assert not grown.table.tuck[grown.bound.rows[grown.of("ball")]].any()


def test_every_leaf_folds_upward_and_none_so_far_as_to_stretch():
    """The last has no vertices on its midrib."""
    fine = [leaf(2 * UP + 0.1 * out, 2 * UP + 0.7 * out) for out in around(5)]
    coarse = shapes.sheet(3).moved((0.4, 0, 3), (0.3, 0.25, 1))
    grown = Grown(shapes.merged([pole(), *fine, coarse]), detail=0.5)
    table, bound = grown.table, grown.bound
    flaps = table.rigid[bound.rows] & (table.tail[bound.rows] != bound.rows)
    offsets = grown.points - grown.places[bound.rows]
    moves = (rotated(offsets, table.bend[bound.rows]) - offsets) * (bound.along * flaps)[:, None]
    assert moves[:, 2].min() > -0.01
    assert (moves[:, 2] > 0.03).sum() >= 5 * 4
    faces = grown.shape.faces
    before, after = (
        size(each[faces] - each[np.roll(faces, 1, axis=1)])
        for each in (grown.points, grown.points + moves)
    )
    assert np.abs(after - before).max() < 0.015


def test_a_leaf_that_carries_something_does_not_fold_away_from_it():
    model = {
        "trunk": pole(),
        "leaf": leaf((0.1, 0, 2), (1.1, 0, 2)),
        "next": leaf((0.9, 0, 2), (1.7, 0, 2.1)),
    }
    grown = Grown(model, detail=0.5)
    assert grown.carriers("next") == {"leaf"}
    assert [len(set(grown.bound.rows[grown.of(name)])) for name in ("leaf", "next")] == [1, 2]


def test_a_palms_blade_does_not_coil_like_a_ferns():
    blade = strap([(0, 0, 4), (0.2, 0, 6), (1.8, 0, 5.8)], 0.4, count=40)
    grown = Grown({"trunk": pole(0, 0.2), "blade": blade}, detail=0.5)
    assert -np.pi / 2 < grown.table.curl[branch(grown, "blade"), 1].sum() < 0


def test_a_leaf_on_a_runner_closes_along_it_and_not_toward_the_sky():
    model = {
        "trunk": pole(),
        "runner": stick((0, 0, 0.05), (3, 0, 0.04), 0.04),
        "leaf": leaf((1.5, 0.04, 0.05), (1.5, 0.5, 0.05)),
    }
    assert closed_directions(Grown(model, detail=0.5), "leaf")[0, 0] > 0.9


def test_the_wind_never_turns_a_row_so_far_that_it_would_look_stretched():
    model = {"trunk": pole(0, 0.3), "wisp": stick((0, 0, 3.9), (0, 0.3, 5), 0.01)}
    assert 0.4 < np.abs(Grown(model, detail=0.5).table.bendiness).max() <= 0.7 + 1e-6


@pytest.mark.parametrize("kind", list(Kind))
def test_any_kind_may_be_marked_among_leaves_that_each_end_a_stem(kind):
    model = {
        "stems": shapes.merged([pole(x, 0.04, 2) for x in range(7)]),
        "leaves": shapes.merged([leaf((x, 0, 2), (x + 0.4, 0, 2.2)) for x in range(6)]),
        "marked": ball((6, 0, 2.15), 0.2),
    }
    grown = Grown(model, marks={"marked": kind}, detail=0.3)
    assert kind == Kind.SUPPORT or grown.kinds("marked") == {kind}
    assert all(np.isfinite(column).all() for column in vars(grown.table).values())


def test_a_bough_under_a_small_crown_moves_as_a_bare_one():
    boughs = {
        name: stick((x / 50, 0, 2), (x, 0, 2), 0.05) for name, x in (("bare", -2), ("laden", 2))
    }
    grown = Grown(
        {"trunk": pole(), "crown": ball((2, 0, 2), 0.25)} | boughs,
        marks={"crown": Kind.CROWN},
        detail=0.4,
    )
    bare, laden = (size(grown.table.bend[branch(grown, name)].sum(axis=0)) for name in boughs)
    assert laden == pytest.approx(bare, rel=0.1)


def test_a_wide_blade_that_hardly_arches_is_no_frond():
    grown = Grown(
        strap([0 * UP, 1.5 * UP, (0.7, 0, 3)], 0.4, (1, 0, 0), 40),
        marks={"all": Kind.LEAF},
        detail=0.4,
    )
    assert 0 < size(grown.table.curl.sum(axis=0)) < np.pi / 2


def test_a_stout_coil_is_no_tendril():
    assert not Grown(shapes.tube(shapes.coil(0.6, 1.5, 0.9, 0.17, 40)), detail=0.4).table.curl.any()
