"""Marks on an organ that is made of several pieces."""

import numpy as np
import pytest

import garden
import objects
import shapes
from growth_addon import api
from growth_addon.core.parts.kinds import Kind
from growth_addon.scene.blender import attributes
from looking import select

UP = np.array([0, 0, 1.0])


@pytest.fixture
def spotted():
    """A stem with two leaves, and a spot on each. Gives the object, and the spots' vertices."""
    leaves, spots = [], []
    for side, height in ((1, 2), (-1, 3)):
        midrib = np.linspace((0.05 * side, 0, height), (0.9 * side, 0, height), 5)
        leaves.append(garden.blade(midrib, 0.5, (0.1, 1, 1, 0.1), cup=0))
        spots.append(shapes.sheet(2).moved((0.6 * side, 0, height + 0.01), 0.04))
    plain = shapes.merged([shapes.tube(shapes.rod((0, 0, 0), 4 * UP, 0.05)), *leaves])
    select(obj := objects.add(shapes.merged([plain, *spots])))
    assert api.grow().parts["leaf"] == 2
    return obj, np.arange(len(plain.points), len(obj.data.vertices))


def petals(obj):
    return attributes.read(obj.data, "growth_kind") == Kind.PETAL


def test_all_like_parts_marks_what_one_click_on_each_would(spotted):
    obj, _ = spotted
    mark = api.mark_kind(obj, "petal", (0.6, 0, 2.02))
    one_click = petals(obj)
    api.clear_mark(obj, mark)
    api.mark_kind(obj, "petal", (0.6, 0, 2.02), like=True)
    assert petals(obj)[one_click].all()
    assert petals(obj).sum() == 2 * one_click.sum() > 0


def test_a_mark_on_only_the_lesser_piece_of_an_organ_is_not_lost(spotted):
    obj, spots = spotted
    obj.vertex_groups.new(name="spots").add(spots.tolist(), 1, "REPLACE")
    api.bind()
    api.mark_kind(obj, "petal", group="spots")
    assert np.flatnonzero(petals(obj)).tolist() == spots.tolist()
