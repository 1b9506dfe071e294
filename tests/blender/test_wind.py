"""Leaves stay on their twigs in the strongest wind."""

import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes
from looking import points_of

YOUNG, GROWN = 36, 75


def drifts(wood, leaves, frame):
    """How much farther from the bark the wind takes the stalk of each leaf."""
    gaps = []
    for strength in (1e-6, 2):
        api.configure(wood, wind_strength=strength)
        bark = BVHTree.FromPolygons(
            points_of(wood, frame).tolist(), attributes.triangles(wood.data).tolist()
        )
        gaps.append([bark.find_nearest(stalk)[3] for stalk in points_of(leaves)[::4].tolist()])
    return np.subtract(gaps[1], gaps[0])


def without_crossings(cards):
    """Cards that stand through each other are one part, which has only one stalk."""
    corners = cards.points.reshape(-1, 4, 3)
    centres = corners.mean(axis=1)
    crowded = np.tril(np.linalg.norm(centres[:, None] - centres, axis=2) < 0.05, -1).any(axis=1)
    points = corners[~crowded].reshape(-1, 3)
    return shapes.Shape(points, np.arange(len(points)).reshape(-1, 4))


def test_the_leaves_of_a_crowded_tree_stay_on_their_twigs():
    limbs = shapes.tree_limbs(3)
    cards = without_crossings(shapes.leaves(limbs[-27:], 1500, 0.3, 3))
    wood, leaves = objects.add(shapes.tubes(limbs), "wood"), objects.add(cards, "leaves")
    api.grow([wood, leaves])
    for style in ("DEVELOP", "EXTEND"):
        api.configure(wood, style=style)
        for frame in (YOUNG, GROWN):
            assert (drifts(wood, leaves, frame) > 0.02).mean() < 0.005, (style, frame)


@pytest.mark.parametrize("rings", [3, 41])
def test_leaves_keep_to_the_bark_however_long_its_faces_are(rings):
    stem = shapes.rod((0, 0, 0), (0, 0, 4), 0.015, rings)
    wood = objects.add(shapes.tube(stem), "wood")
    leaves = objects.add(without_crossings(shapes.leaves([stem], 30, 0.3)), "leaves")
    api.grow([wood, leaves], wind_flutter=0)
    assert drifts(wood, leaves, GROWN).max() < 0.003
