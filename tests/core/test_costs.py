"""Each named cost of the forest, with a case that is read rightly by it and wrongly without it."""

import numpy as np
import pytest

from core.growing import Grown
from core.specimens import ball, bent, card, leaf, pole, stick, strap
from growth_addon.core.parts import forest

TRUNK = {"trunk": pole(0, 0.1)}
TWO = TRUNK | {"other": pole(1.6, 0.1)}
# For each cost: a plant, and what the shape called "part" grows from.
CASES = {
    # A leaf that is sunk into its stem has no gap to pay for.
    "JOINT": (TRUNK | {"part": leaf((0, 0, 2), (0.5, 0, 2.1))}, "trunk"),
    # A twig that just misses two stems is the nearer one's, although its other end is lower.
    "GAP": (TWO | {"part": stick((0.12, 0, 2.6), (1.4, 0, 2), 0.03)}, "trunk"),
    # A tapering twig whose tip brushes another stem.
    "THIN_END": (TWO | {"part": stick((0.13, 0, 2.6), (1.55, 0, 2), [0.06, 0.015])}, "trunk"),
    # An even twig that passes through another stem.
    "MIDWAY": (TWO | {"part": stick((0.13, 0, 2.6), (3, 0, 2), 0.03)}, "trunk"),
    # A bough that ends on a thin cane.
    "THICKER": (
        TRUNK | {"cane": pole(1.6, 0.03), "part": stick((0.14, 0, 2.6), (1.6, 0, 2), 0.07)},
        "trunk",
    ),
    # A leaf whose tip touches a blade of grass.
    "ON_BLADE": (
        TRUNK
        | {
            "grass": strap([(0.65, 0, 0), (0.65, 0, 3)], 0.25, (1, 0, 0)),
            "part": leaf((0.14, 0, 2), (0.66, 0, 2)),
        },
        "trunk",
    ),
    # A leaf that lies across another. A stray one makes contacts between organs count at all.
    "ON_ORGAN": (
        TRUNK
        | {
            "other": leaf((0, 0, 2), (0.7, 0, 2.1)),
            "part": leaf((0.15, 0, 2.2), (0.5, 0, 2.05)),
            "stray": leaf((0.9, 0, 3), (1.3, 0, 3)),
        },
        "trunk",
    ),
    # A frond that droops to the ground.
    "STANDING_BLADE": (
        TRUNK | {"part": strap([(0.05, 0, 2), (2.5, 0, 3), (2, 0, 1), (0.5, 0, 0)], 0.3)},
        "trunk",
    ),
    # A twig that weeps to the ground.
    "STANDING_TWIG": (
        {
            "trunk": pole(0, 0.2),
            "part": bent([(0.15, 0, 3), (2, 0, 4), (2, 0, 2), (2, 0, 0)], 0.02),
        },
        "trunk",
    ),
    # A runner along the ground.
    "LYING": (TRUNK | {"part": stick((0.05, 0, 0.06), (2, 0, 0.04), 0.04)}, "trunk"),
    # A fruit that rests on the ground beside its stem.
    "FALLEN_ORGAN": (TRUNK | {"part": ball((0.33, 0, 0.25), 0.25)}, "trunk"),
    # A card that hangs to the ground from a ribbon of a stalk.
    "DROOPING": (
        {
            "stalk": card((0.24, 0, 0.085), (0, 0.005, 0), (-0.06, 0, 0.085)),
            "part": card((0.18, 0, 0.085), (0, 0.08, 0), (0, 0, 0.085)),
            "top": card((-0.1, 0, 0.6), (0.3, 0, 0), (0, 0, 0.43)),
        },
        "stalk",
    ),
    # A great leaf, low down, whose stalk is not modelled.
    "AERIAL": (TRUNK | {"part": leaf((0.6, 0, 0.25), (3, 0, 4), 3)}, "trunk"),
    # A high bough that stops well short of its trunk.
    "LIFT": (TRUNK | {"part": stick((0.6, 0, 2.5), (2.5, 0, 4), [0.06, 0.03])}, "trunk"),
}


def carriers(model, **hints):
    return Grown(model, detail=0.6, **hints).carriers("part")


def test_every_cost_has_a_case():
    names = [name for name in vars(forest) if name.isupper() and not name.startswith("_")]
    assert set(names) - {"TINY", "NEAR"} == set(CASES)


@pytest.mark.parametrize("cost", CASES)
def test_a_cost_decides_its_case(cost, monkeypatch):
    model, right = CASES[cost]
    assert carriers(model) == {right}
    monkeypatch.setattr(forest, cost, 0.0)
    assert carriers(model, find_plants=False) != {right}


@pytest.mark.parametrize(
    "part",
    [
        stick((1, 0, 0.06), (3, 0, 0.04), 0.04),
        ball((1.5, 0, 0.25), 0.25),
        strap([(0.8, 0, 0), (0.8, 0, 1), (1.5, 0, 2)], 0.2, (1, 0, 0)),
        stick((1.5, 0, 0.7), (1.7, 0, 4), [0.08, 0.04]),
    ],
    ids=["log", "fallen fruit", "grass", "tall stem that starts a little high"],
)
def test_what_is_low_and_apart_has_a_root_of_its_own(part):
    assert carriers(TRUNK | {"part": part}) == {"ground"}


def test_a_path_of_many_good_joints_beats_one_doubtful_joint():
    """The last link of a jointed stem passes near another, and is still that stem's."""
    joints = np.linspace((0, 0, 0), (0, 0, 4), 9)
    links = {f"link {i}": stick(joints[i], joints[i + 1] + (0, 0, 0.02), 0.03) for i in range(8)}
    part = stick((0, 0, 3.95), (1.45, 0, 3.5), 0.025)
    assert carriers(links | {"other": pole(1.53, 0.03), "part": part}) == {"link 7"}
