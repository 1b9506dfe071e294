"""Pots, floors and walls stay put, and no part of a plant does."""

from itertools import permutations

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
    foliage,
    fused,
    leaf,
    pole,
    stick,
    turned,
)
from growth_addon.core.geometry.graph import path_sums
from growth_addon.core.parts.kinds import Kind
from growth_addon.core.parts.pieces import NothingToGrow

GREEN = (0.2, 0.45, 0.1)
PLANT = {"stem": pole(0, 0.04, 3), "leaves": foliage([1.4, 1.8, 2.2, 2.6])}
POT = turned([(0.35, -0.05), (0.45, 0.65), (0.52, 0.65), (0.52, 0.8), (0.45, 0.8), (0.45, 0.7)], 24)
SOIL = turned([(0.44, 0.72), (0.01, 0.72)], 12, capped=False)
FLOOR = card((0, 0, 0), (2, 0, 0), (0, 2, 0))
WALL = card((0, 0.06, 1.5), (2, 0, 0), (0, 0, 1.6))
PAD = turned([(1.5, 0), (0.01, 0)], capped=False)
SUPPORTS = {
    "pot": {"pot": POT},
    "pot and soil": {"pot": POT, "soil": SOIL},
    "vase": {"vase": turned([(0.2, -0.05), (0.3, 0.4), (0.15, 1.2), (0.13, 1.2), (0.18, 0)], 12)},
    "trough in which it stands on top": {"trough": turned([(0.6, -0.6), (0.7, 0.02)])},
    "floor": {"floor": FLOOR},
    "vast floor": {"floor": FLOOR.moved(scale=50)},
    "round bed": {"bed": turned([(1.5, -0.1), (1.5, 0)])},
    "pot on a floor": {"pot": POT, "floor": FLOOR.moved((0, 0, -0.05))},
    "corner": {"floor": FLOOR.moved((0, -1.9, 0)), "wall": WALL.moved((0, 0.05, 0))},
}


def still(grown):
    return set(grown.names[grown.planting.static])


@pytest.mark.parametrize("name", SUPPORTS)
def test_what_holds_a_plant_stays_put(name):
    grown = Grown(PLANT | SUPPORTS[name], detail=0.3)
    static = np.isin(grown.names, list(SUPPORTS[name]))
    assert np.array_equal(grown.bound.rows < 0, static)
    assert grown.planting.supports == len(SUPPORTS[name].keys() - {"soil"})
    assert not grown.bound.displacements[static].any()
    assert (grown.kinds("stem"), grown.kinds("leaves")) == ({Kind.STEM}, {Kind.LEAF})


@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_a_pot_is_found_in_any_order_under_a_stem_whose_edges_are_nearly_all_high_up(order):
    heights = np.append([0.7], np.linspace(2, 3, 2000))
    stem = shapes.tube(shapes.Limb(np.outer(heights, UP), np.full(len(heights), 0.04)), 6, False)
    parts = [("stem", stem), ("leaves", foliage([2.2, 2.6])), ("pot", POT)]
    assert still(Grown(dict(parts[place] for place in order), detail=0.3)) == {"pot"}


def test_growth_starts_where_the_stem_leaves_the_soil():
    grown = Grown(PLANT | {"pot": POT, "soil": SOIL}, detail=0.5)
    assert grown.roots == pytest.approx(np.array([(0, 0, 0.7)]), abs=0.05)


def test_one_switch_grows_the_pot_too():
    assert still(Grown(PLANT | {"pot": POT}, find_supports=False, detail=0.5)) == set()


def test_a_marked_support_stays_put_and_a_marked_pot_grows():
    model, marks = (
        PLANT | {"pot": POT, "cane": pole(0.2, 0.02)},
        {"cane": Kind.SUPPORT, "pot": Kind.STEM},
    )
    assert still(Grown(model, marks=marks, detail=0.5)) == {"cane"}


def test_with_everything_marked_to_stay_nothing_grows():
    with pytest.raises(NothingToGrow):
        Grown({"floor": FLOOR}, marks={"floor": Kind.SUPPORT})


LOOKALIKES = {
    "square tiers": {
        "trunk": pole(),
        "tiers": shapes.merged([card(z * UP, (1.5, 0, 0), (0, 1.5, 0)) for z in (0.5, 2)]),
    },
    "cup high on a stem": PLANT
    | {"cup": POT.moved((0, 0, 1.5)), "shoot": stick((0.1, 0, 1.6), (0.1, 0, 3.2), 0.03)},
    "card through the middle": PLANT
    | {"card": card((0, 0.01, 1.8), (1.2, 0, 0), 1.2 * UP), "more": foliage([1, 1.2, 1.6, 2])},
    "turnip": PLANT | {"turnip": turned([(0.02, -0.5), (0.4, -0.2), (0.55, 0.1), (0.5, 0.3)])},
    "nested joints": {
        f"joint {i}": turned([(0.15, 0), (0.2, 0.25), (0.45, 0.5), (0.45, 0.6)]).moved(
            (0, 0, 0.55 * i), 1 - 0.55 * i
        )
        for i in range(2)
    },
    "bulb": PLANT | {"bulb": ball((0, 0, 0.2), 0.45, 8)},
    "pumpkin": {
        "body": turned([(0.35, 0), (0.52, 0.18), (0.52, 0.4), (0.36, 0.58), (0.08, 0.52)], 16),
        "stalk": stick((0, 0, 0.5), (0.05, 0, 0.76), 0.05),
    },
    "cactus with a flower": {
        "body": turned([(0.4, 0), (0.5, 0.8), (0.45, 1.7), (0.25, 2), (0.02, 2.1)]),
        "stalk": stick((0, 0, 1.9), (0, 0, 2.8), 0.03),
    },
    "jointed cane": {
        f"joint {i}": turned([(0.25, 0), (0.4, 0.7)]).moved((0, 0, 0.6 * i)) for i in range(4)
    },
    "stump with a trunk as wide": {
        "stump": turned([(0.5, 0), (0.45, 0.7)], 12),
        "trunk": stick((0, 0, 0.5), (0, 0, 4), 0.4),
    },
    "lily pad with a bloom": {
        "pad": turned([(1.5, 0), (0.01, 0)], capped=False),
        "bloom": bloom(np.array([0, 0, 0.02])),
    },
    "star of leaves on the ground": PLANT
    | {
        "star": turned([(1.5, 0), (0.01, 0)], capped=False).moved(
            scale=np.tile([[1], [0.3]], (16, 1))
        )
    },
    "husk at its foot": {"stem": pole(0, 0.02, 3), "husk": POT.moved(scale=0.17)},
    "dish of a leaf at its foot": PLANT
    | {"dish": turned([(0.01, 0), (0.2, 0), (0.35, 0.1)], capped=False)},
    "pad to the left of a reed": PLANT | {"pad": PAD.moved((-2, 0, 0))},
    "pad to the right of a reed": PLANT | {"pad": PAD.moved((2, 0, 0))},
    "card that stands off": PLANT | {"card": card((0.5, -0.5, 1.5), (1.2, 1.2, 0), 1.5 * UP)},
    "gourd below a bud": {
        "gourd": turned([(0.5, 0), (0.55, 0.6)]),
        "stem": pole(1, 0.04, 3),
        "bud": stick(2 * UP, (0.9, 0, 2.5), 0.03),
    },
    "cut trunk with a shoot": {
        "trunk": turned([(0.3, 0), (0.3, 1.6)]),
        "shoot": stick(1.55 * UP, 3 * UP, 0.04),
    },
    "parasol": PLANT | {"parasol": turned([(1.5, 3), (0.01, 3.05)], capped=False)},
    "flat tier half way up": {
        "stem": pole(0, 0.04, 3),
        "crown": ball((0, 0, 3), 0.6),
        "tier": turned([(1.5, 1.4), (0.01, 1.4)], capped=False),
    },
    "large cards of foliage": {
        "trunk": pole(),
        "cards": shapes.merged(
            [
                card((0.9 * x, 0.05, z), (0.9, 0, 0), (0, 0.3 * z - 0.6, 0.9))
                for x, z in ((1, 1.4), (-1, 1.7), (1, 2), (-1, 2.4), (1, 2.8), (-1, 3.2))
            ]
        ),
    },
    "one great leaf": {
        "stem": pole(0, 0.04, 2),
        "leaf": leaf((0, 0.03, 1.5), (0, 0.03, 4), face=(0, 1, 0)),
    },
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_no_part_of_a_plant_is_frozen(name):
    assert still(Grown(LOOKALIKES[name], detail=0.3)) == set()


def test_a_round_patch_under_a_crowd_of_blades_is_ground():
    model = garden.grass(0, blades=20, radius=0.4) | {
        "patch": turned([(0.6, 0), (0.01, 0)], capped=False)
    }
    assert still(Grown(model, detail=0.3)) == {"patch"}


def little_leaves(centres, out):
    return shapes.merged([leaf(centre, centre + out, face=(1, 0, 0)) for centre in centres])


HELD = {
    "level cards over a floor": (
        {"stem": PLANT["stem"], "card": card((0.2, 0, 2), (0.2, 0, 0), (0, 0.2, 0))},
        FLOOR,
    ),
    "leaves alone on a wall": (
        {"leaves": little_leaves(around(14)[:, [0, 2, 1]] + (0, 0.05, 1.5), (0, -0.3, 0.1))},
        WALL,
    ),
    "leaves alone on a round patch": ({"leaves": little_leaves(around(14), 0.3 * UP)}, PAD),
    "stem that leans far out of its pot": (
        {"stem": bent([0.5 * UP, 2 * UP, 2 * UP, (2, 0, 2.5)], 0.04)},
        POT,
    ),
    "shoot low in a pot": ({"stem": PLANT["stem"], "shoot": leaf(0.7 * UP, (0.2, 0, 0.85))}, POT),
    "crown over a pot": ({"stem": PLANT["stem"], "crown": ball(3 * UP, 0.6)}, POT),
}


@pytest.mark.parametrize("name", HELD)
def test_a_support_is_found_whatever_it_holds(name):
    plant, support = HELD[name]
    assert still(Grown(plant | {"support": support}, detail=0.3)) == {"support"}


def test_a_vast_floor_does_not_change_how_the_plant_is_read():
    floor = SUPPORTS["vast floor"]
    alone, selected = (
        Grown(PLANT, beside=floor["floor"], detail=0.3),
        Grown(PLANT | floor, detail=0.3),
    )
    assert selected.references[: len(alone.points)] == pytest.approx(alone.references, abs=1e-4)


def test_a_mark_holds_across_split_faces_and_each_marked_piece_is_counted():
    canes = pole(0.5, 0.05) + pole(1, 0.05)
    kinds = np.full(canes.faces.size, -1)
    kinds[np.unique(canes.faces, return_index=True)[1]] = Kind.SUPPORT
    grown = Grown(
        {"canes": canes.soup(), "stem": PLANT["stem"]},
        kinds=np.append(kinds, [-1] * len(PLANT["stem"].points)),
        detail=0.3,
    )
    assert np.array_equal(grown.planting.static, grown.of("canes"))
    assert grown.planting.supports == 2


@pytest.mark.parametrize("height", [0.4, 0.8])
@pytest.mark.parametrize("hollow", [False, True])
def test_a_plain_pot_stays_put(height, hollow):
    profile = [(0.35, -0.05), (0.5, height)] + [(0.45, height), (0.33, 0)] * hollow
    grown = Grown(PLANT | {"pot": turned(profile, 12)}, detail=0.3)
    assert np.array_equal(grown.planting.static, grown.of("pot"))


@pytest.mark.parametrize(
    "cards",
    [
        card((1.1, 0, 3), (0.9, 0, 0), (0, 0.3, 0)),
        shapes.merged(
            [card((0.9 * x, 0.05, z), (0.9, 0, 0), (0, 0.2, 0.9)) for x, z in ((1, 2), (-1, 3.2))]
        ),
    ],
    ids=["as a ceiling", "as a wall"],
)
def test_cards_of_foliage_are_not_frozen(cards):
    assert not Grown(pole() + cards, detail=0.3).planting.static.any()


def gravel():
    spots = np.random.default_rng(1).uniform(-0.28, 0.28, (30, 2))
    return shapes.merged([ball((x, y, 0.74), 0.04, 3) for x, y in spots])


TRAILING = bent([0.7 * UP, (0.3, 0, 1.3), (0.9, 0, 1.2), (0.8, 0, -0.6)], [0.03, 0.015])
POTTED = {
    "gravel": {"pot": POT, "gravel": gravel()},
    "stand": {"pot": POT}
    | {"legs": shapes.merged([stick(0.4 * o - UP, 0.4 * o + 0.3 * UP, 0.04) for o in around(4)])},
    "separate lip": {
        "pot": turned([(0.35, -0.05), (0.45, 0.7)]),
        "lip": turned([(0.52, 0.65), (0.52, 0.85), (0.45, 0.85), (0.45, 0.7)]),
    },
    "bellied vase": {
        "vase": turned([(0.3, -0.9), (0.4, -0.5), (0.2, 0), (0.2, 0.2), (0.17, -0.2)])
    },
    "plinth": {"pot": POT, "plinth": turned([(1.2, -2), (1.2, -0.05)], 4)},
}


@pytest.mark.parametrize("name", POTTED)
def test_all_that_belongs_to_a_pot_stays_put(name):
    assert still(Grown(PLANT | POTTED[name], detail=0.3)) == set(POTTED[name])


def test_what_trails_from_a_pot_starts_in_it():
    model = {"pot": POT, "stem": PLANT["stem"], "vine": TRAILING}
    grown = Grown(model | {"leaf": leaf((0.8, 0, -0.3), (0.5, 0, -0.7))}, detail=0.4)
    assert still(grown) == {"pot"}
    assert np.abs(grown.roots[:, :2]).max() < 0.2
    assert grown.carriers("leaf") == {"vine"}


def test_the_time_goes_to_what_shows_above_a_vase():
    vase = turned([(0.3, -0.05), (0.4, 0.6), (0.2, 1.5), (0.17, 1.5), (0.2, 0)])
    grown = Grown({"vase": vase, "stem": PLANT["stem"], "top": foliage([2.2, 2.6])}, detail=0.4)
    rows, times = grown.rows("stem"), path_sums(grown.table.parent, grown.table.step_develop)
    assert times[rows][grown.places[rows, 2] < 1.4].max() < 0.15
    assert grown.bound.develops


PEDESTALS = {
    "ground": [(1.5, -0.15), (1.5, 0), (1, 0.01), (0.5, 0.01)],
    "pot": [(0.5, -1), (0.6, -0.5), (0.7, 0), (0.5, 0), (0.3, 0)],
}


def tree_on(profile):
    trunk = [(0.12, height) for height in np.linspace(0.02, 2, 30)]
    crown = [(0.5, 2.1), (0.8, 2.5), (0.7, 3), (0.05, 3.3)]
    return Grown(turned([*profile, *trunk, *crown], 24), detail=0.4)


@pytest.mark.parametrize("name", PEDESTALS)
def test_a_pot_or_a_ground_that_is_one_surface_with_its_plant_stays_put(name):
    grown = tree_on(PEDESTALS[name])
    heights = grown.points[:, 2]
    assert grown.planting.static[heights < 0.015].all()
    assert not grown.planting.static[heights > 0.3].any()
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.2)


@pytest.mark.parametrize(
    "foot", [[(0.7, -1), (0.4, -0.6), (0.2, -0.2)], [(0.1, -1), (0.6, -0.7), (0.5, -0.3)]]
)
def test_a_root_flare_or_a_bulb_is_no_pedestal(foot):
    assert not tree_on(foot).planting.static.any()


def test_a_round_pot_with_heaped_soil_is_told_from_a_bulb_by_its_colour():
    model = PLANT | {"pot": turned([(0.3, -0.05), (0.55, 0.4), (0.4, 0.75), (0.02, 0.8)])}
    for pot, found in (((0.9, 0.9, 0.9), {"pot"}), (GREEN, set())):
        colours = {"stem": GREEN, "leaves": GREEN, "pot": pot}
        assert still(Grown(model, colours=colours, detail=0.3)) == found


def test_leaves_that_are_one_surface_with_their_pot_grow_however_low_they_are():
    tuft = [shapes.rod(0.25 * out, 0.35 * out + 0.4 * UP, 0.04, 20) for out in around(3)]
    spots = np.concatenate([reach * around(30) for reach in np.linspace(0, 0.5, 6)])
    pot = [shapes.rod(0.85 * spot - 0.7 * UP, spot - 0.1 * UP, 0.1, 12) for spot in spots]
    skin = fused([shapes.rod(0 * UP, 2.5 * UP, 0.06, 80), *tuft, *pot], 0.04)
    grown = Grown(skin, detail=0.4)
    heights, static = grown.points[:, 2], grown.planting.static
    assert static[heights < -0.05].all()
    assert not static[heights > 0.2].any()


def test_a_round_pot_is_known_by_the_soil_in_its_mouth():
    pot = turned([(0.3, 0), (0.55, 0.2), (0.6, 0.5), (0.42, 0.95), (0.39, 0.95), (0.5, 0.5)], 24)
    plant = {"stem": stick(0.85 * UP, 2.2 * UP, 0.03), "leaves": foliage([1.3, 1.6, 1.9])}
    soil = turned([(0.4, 0.87), (0.01, 0.87)], 12, capped=False)
    assert still(Grown(plant | {"pot": pot, "soil": soil}, detail=0.3)) == {"pot", "soil"}


def test_a_pot_about_its_soil_and_the_legs_of_its_stand_stay_put():
    stand = {
        "soil": turned([(0.2, 2.1), (0.33, 2.4)]),
        "shell": turned([(0.3, 2), (0.5, 2.45)], 8, capped=False),
        "legs": shapes.merged([stick(out, 2 * UP + 0.1 * out, 0.04) for out in around(3)]),
    }
    plant = {"stem": stick(2.3 * UP, 4 * UP, 0.03), "leaves": foliage([2.9, 3.2, 3.5, 3.8])}
    assert still(Grown(plant | stand, detail=0.3)) == set(stand)


def test_an_urn_that_is_stacked_of_many_pieces_stays_put():
    rings = [(0.5, 0), (0.45, 0.15), (0.15, 0.4), (0.2, 0.6), (0.55, 0.9), (0.4, 1.2), (0.5, 1.35)]
    urn = {
        f"ring {i}": turned(rings[i : i + 2], capped=False).moved(i * 1e-3 * UP) for i in range(6)
    }
    plant = {"stem": stick(1.25 * UP, 3 * UP, 0.03), "leaves": foliage([1.9, 2.2, 2.5, 2.8])}
    colours = dict.fromkeys(urn, (0.4, 0.4, 0.4)) | dict.fromkeys(plant, GREEN)
    assert still(Grown(plant | urn, colours=colours, detail=0.3)) == set(urn)


def test_a_vase_that_is_modelled_shut_is_known_by_the_stems_in_it():
    vase = turned([(0.16, 0), (0.3, 0.7), (0.14, 1.6), (0.01, 1.6)])
    stems = [stick(0.3 * UP - 0.1 * out, 3 * UP + 0.2 * out, 0.02) for out in around(4)]
    model = {"vase": vase, "stems": shapes.merged(stems)}
    assert still(Grown(model, detail=0.3)) == {"vase"}


def test_a_flat_dish_on_a_small_foot_stays_put():
    dish = turned([(0.26, 0), (1, 0.4), (0.9, 0.5), (0.45, 0.7), (0.4, 0.7), (0.4, 0.55)], 24)
    plant = {"stem": stick(0.5 * UP, 3 * UP, 0.03), "leaves": foliage(np.linspace(1.5, 2.9, 14))}
    assert still(Grown(plant | {"dish": dish}, detail=0.3)) == {"dish"}


@pytest.mark.parametrize("place", [(0.45, 0.45, 0.6), (0.5, 0, 0.83)])
def test_a_bud_beside_a_round_pot_or_over_its_lip_is_no_gravel(place):
    trailing = {"bud": ball(place, 0.02), "runner": stick((0, 0, 1.2), place, 0.01)}
    assert still(Grown(PLANT | trailing | {"pot": POT}, detail=0.3)) == {"pot"}
