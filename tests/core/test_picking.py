"""From a click to a part, and to the parts like it."""

import numpy as np
import pytest

import shapes
from core.growing import surface_of
from core.specimens import card, leaf, pole, stick
from growth_addon.core.parts.picking import Picker, first_hit

PARTS = {
    "leaf": leaf((0, 0, 1), (1, 0, 1)),
    "like leaf": leaf((0, 0, 2), (0, 0.7, 2.2)),
    "tiny leaf": leaf((0, 0, 3), (0.2, 0, 3)),
    "card": card((2, 0, 0), (0.5, 0, 0), (0, 0.3, 0)),
    "stub of as many faces": stick((3, 0, 0), (3, 0, 1), 0.2, 2, 4),
    "trunk": pole(),
}
SOUPS = [part.triangulated().soup() for part in PARTS.values()]
NAMES = np.repeat(list(PARTS), [len(soup.points) for soup in SOUPS])


def test_a_vertex_stands_for_its_whole_piece_across_split_faces():
    picked = Picker(surface_of(shapes.merged(SOUPS))).whole_pieces(np.array([0, len(NAMES) - 1]))
    assert np.array_equal(picked, np.isin(NAMES, ["leaf", "trunk"]))


def test_like_pieces_have_the_same_faces_and_about_the_same_shape_and_size():
    picked = Picker(surface_of(shapes.merged(SOUPS))).like_pieces(0)
    assert np.array_equal(picked, np.isin(NAMES, ["leaf", "like leaf"]))


def test_a_ray_hits_the_nearest_triangle_ahead_of_it_from_either_side():
    points = np.array([(x, y, z) for z in (-1, 3, 2) for x, y in ((0, 0), (1, 0), (0, 1))], float)
    triangles, up = np.arange(9).reshape(3, 3).T, np.array([0, 0, 1.0])
    for direction, wanted in ((up, 2), (-up, 0)):
        triangle, weights = first_hit(points, triangles, np.array([0.2, 0.3, 0]), direction)
        assert (triangle, weights) == (wanted, pytest.approx([0.5, 0.2, 0.3]))
    assert first_hit(points, triangles, np.array([0.8, 0.8, 0]), up) is None
    assert first_hit(points, triangles, np.array([0.2, 0.3, 4]), up) is None
