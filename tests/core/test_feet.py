"""Ends that could be taken for feet, and feet that could be missed."""

import numpy as np
import pytest

import shapes
from core.growing import Grown
from core.specimens import UP, around, bent, card, curve, fused, pole, stick
from shapes import Limb, rod

FAR = np.full((1, 3), 50.0)
WALL = card((0, 0, 2), (4, 0, 0), 3 * UP)
LOG = stick((-2, 0, 0.1), (2, 0, 0.1), 0.1)


def even(controls, radius, count=70):
    return Limb(curve(*controls, count=count), rod(0, 1, radius, count).radii)


def spindle():
    limb = rod((-3, 0, 0), (3, 0, 0), [0.01, 0.05, 0.12, 0.05, 0.03, 0.01], 40)
    return shapes.tube(Limb(limb.axis + np.outer(limb.radii, UP), limb.radii))


def low_arch(radii):
    return bent([(-3, 0, 0), (-3, 0, 1.3), (3, 0, 1.3), (3, 0, 0)], radii, 40)


def cleft(radius, gap):
    legs = [
        [(x, 0, radius), (x, 0, 3), (x, 0, 3), 3 * UP, 5 * UP]
        for x in np.array([-1, 1]) * (radius + gap / 2)
    ]
    return fused([even(leg, radius, 120) for leg in legs], 0.05)


def resting():
    hoop = curve((-3, 0, 0), (-2.8, 0, 4), (-0.9, 0, 3), (-0.6, 0, 0.06), (0, 0, 0.06), count=60)
    axis = np.vstack([hoop, hoop[-2:20:-1] * (-1, 1, 1)])
    return shapes.tube(Limb(axis, np.interp(range(len(axis)), (0, 50), (0.15, 0.06))))


def stump(legs):
    return fused([rod(0.9 * UP, 4.5 * UP, 0.5, 30), *legs], 0.06)


def stocky():
    """Its legs are separate stumps at every height that is tried."""
    legs = [rod(0.9 * out + 0.2 * UP, 0.9 * out + 1.2 * UP, 0.2, 16) for out in around(2)]
    return fused([rod((-1.5, 0, 1.6), (1.5, 0, 1.6), 0.55, 30), *legs], 0.06)


# A plant, what else Grow is told, and where its roots are.
CASES = {
    "stems that touch at their feet": (
        lambda: pole() + stick((0.16, 0, 0), (1, 0, 3), [0.06, 0.04]),
        {},
        [(0, 0, 0), (0.16, 0, 0)],
    ),
    "club that is too short for a vine": (
        lambda: stick((0, 0, 0), (0, 0, 4), [0.03, 0.2], 30),
        {},
        [(0, 0, 0)],
    ),
    "bough that butts against a wall": (
        lambda: stick((0, -1, 0), (0, -1, 4), 0.2) + stick((0, -1, 2), (0, 0, 2), 0.1),
        {"beside": WALL},
        [(0, -1, 0)],
    ),
    "espalier with many stout shoots on a low arm": (
        lambda: shapes.merged(
            [pole(), stick((0, 0, 0.35), (2.8, 0, 0.35), [0.07, 0.05])]
            + [stick((x, 0, 0.35), (x, 0, 3), 0.07, 6, 6) for x in np.linspace(0.4, 2.7, 10)]
        ),
        {},
        [(0, 0, 0)],
    ),
    "spindle that lies, thickest toward one end": (
        spindle,
        {},
        [(-3, 0, 0)],
    ),
    "two chosen roots, at the top of one stem and the foot of the next": (
        lambda: pole() + pole(1),
        {"roots": np.array([4 * UP, (1, 0, 0)])},
        [4 * UP, (1, 0, 0)],
    ),
    "thin sprig on a wall beside a thick trunk": (
        lambda: (
            stick((0, -0.3, 0), (0, -0.3, 4), 0.3)
            + stick((1, 0, 2.5), (1.3, -0.7, 3), [0.04, 0.02])
        ),
        {"beside": WALL},
        [(0, -0.3, 0), (1, 0, 2.5)],
    ),
    "stem half sunk in its wall": (
        lambda: stick((0, 0, 0), (0, 0, 4), [0.05, 0.03]),
        {"beside": WALL},
        [(0, 0, 0)],
    ),
    "log with its origin at one end": (
        lambda: LOG,
        {"origins": np.array([(2, 0, 0.1)])},
        [(2, 0, 0)],
    ),
    "log with its origin at the other": (
        lambda: LOG,
        {"origins": np.array([(-2, 0, 0.1)])},
        [(-2, 0, 0)],
    ),
    "creeper with its origin high up": (
        lambda: bent([(-6, 0, 0), *[(0, 0, 0.05)] * 4, (0, 0, 2)], [0.065, 0.055], 40),
        {"origins": np.array([(3, 0, 1.5)])},
        [(-6, 0, 0)],
    ),
    "buried log of which only a twig comes up": (
        lambda: fused(
            [
                rod((-2, 0, -0.6), (2, 0, -0.6), [0.22, 0.15], 50),
                rod((0, 0, -0.6), 2 * UP, 0.07, 70),
            ],
            0.05,
        ),
        {"origins": np.array([(0, 3, 0.0)])},
        [(-2.1, 0, -0.75)],
    ),
    "stem that lies for a stretch and then rises": (
        lambda: bent([(-4, 0, 0), *[(0, 0, 0)] * 5, (0, 0, 3)], [0.11, 0.09], 50),
        {},
        [(-4, 0, -0.1)],
    ),
    "runner that lies all along": (lambda: stick((-2, 0, 0), (2, 0, 0), 0.01), {}, 1),
    "stem that rests on the ground where it is thin": (resting, {}, 1),
    "low arch": (lambda: low_arch(0.08), {}, 2),
    "low arch that tapers to both ends": (lambda: low_arch([0.04, 0.16, 0.04]), {}, 1),
    "stem that is cleft a long way up": (lambda: cleft(0.22, 0.08), {}, 1),
    "body on two legs": (stocky, {"find_leaves": False}, [(-0.9, 0, 0), (0.9, 0, 0)]),
    "trunk on roots that taper": (
        lambda: stump([rod(UP, 0.9 * out, [0.4, 0.02], 40) for out in around(3)]),
        {"find_leaves": False},
        1,
    ),
    "trunk with a cleft foot": (
        lambda: fused(
            [even([(x, 0, 0.3), (x, 0, 2), (0, 0, 2), 5 * UP], 0.3) for x in (-0.335, 0.335)], 0.05
        ),
        {"find_leaves": False},
        1,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_plant_starts_from_its_feet_and_nowhere_else(name):
    make, told, feet = CASES[name]
    roots = Grown(make(), **{"origins": FAR, "detail": 0.5} | told).roots
    if isinstance(feet, int):
        assert len(roots) == feet
    else:
        assert roots == pytest.approx(np.array(feet), abs=0.2)
