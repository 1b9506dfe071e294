"""Skeletons and bindings of generated plants whose truth is known."""

from functools import cache

import numpy as np
import pytest

import awkward
import shapes
from core.growing import Grown
from shapes import Limb, rod, tube, tubes
from truth import KNOWN, accuracy, on_polyline

VINE = [rod((0, 0, 0), (0, 0, 4), 0.4, 40), shapes.coil(0.45, 3.8, 4, 0.05, 200)]


@cache
def awkwardly(name):
    return Grown(awkward.MESHES.get(name, awkward.TREE), detail=0.6)


@pytest.mark.parametrize(("kind", "seed"), [("tree", 0), ("willow", 1), ("long faces", 0)])
def test_references_lie_on_the_true_axes(kind, seed):
    limbs = KNOWN[kind](seed)
    shape = tubes(limbs)
    grown = Grown(shape)
    off_axis, wrong_axis, gradient = accuracy(
        limbs, shape.points, grown.references, grown.gradients
    )
    assert off_axis <= 0.10
    assert wrong_axis <= 0.01
    assert gradient <= 0.02
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.08)


def test_the_root_is_found_above_twigs_that_hang_lower():
    shape = tubes(shapes.tree_limbs(1, sag=1.8))
    assert shape.points[:, 2].min() < -1
    assert Grown(shape, detail=0.7).roots == pytest.approx(np.zeros((1, 3)), abs=0.08)


@pytest.mark.parametrize("limbs", [VINE, shapes.tree_limbs(6, sag=1.3)])
def test_the_true_axes_as_a_curve_keep_vertices_on_their_own(limbs):
    shape = tubes(limbs)
    grown = Grown(shape, [limb.axis for limb in limbs], detail=0.7)
    _, wrong_axis, gradient = accuracy(limbs, shape.points, grown.references, grown.gradients)
    assert wrong_axis <= 0.01
    assert gradient <= 0.02


def test_a_trunk_and_its_vine_each_have_a_root():
    shape = tubes(VINE, 16)
    grown = Grown(shape, detail=0.6)
    assert len(grown.roots) == 2
    assert accuracy(VINE, shape.points, grown.references, grown.gradients)[1] <= 0.01


def test_the_cone_keeps_bark_off_a_vine_where_plain_nearest_fails():
    """The vine's axis is in the curve, and free for the taking: only the normals can refuse it."""
    trunk = tube(VINE[0], 32, capped=False)
    to_trunk, to_vine = (on_polyline(limb.axis, trunk.points)[0] for limb in VINE)
    assert (to_vine < to_trunk).mean() > 0.5
    references = Grown(trunk, [limb.axis for limb in VINE], detail=0.5).references
    assert (on_polyline(VINE[0].axis, references)[0] > 0.4).mean() < 0.01


def test_a_narrow_cone_follows_the_normal_on_a_taper():
    limb = rod((0, 0, 0), (0, 0, 4), [1.0, 0.2], 21)
    shape = tube(limb, 24, capped=False)
    middle = slice(10 * 24, 11 * 24)
    heights = [
        Grown(shape, [limb.axis], angle, detail=0.5).references[middle, 2] for angle in (1, 90)
    ]
    assert heights[0] == pytest.approx(2 - 0.6 * 0.2, abs=0.015)
    assert heights[1] == pytest.approx(2, abs=1e-3)


def test_both_feet_of_an_arch_are_roots():
    angles = np.linspace(0, np.pi, 40)
    arch = Limb(
        np.column_stack([np.cos(angles), 0 * angles, 2 * np.sin(angles)]), np.full(40, 0.08)
    )
    assert sorted(Grown(tube(arch), detail=0.5).roots[:, 0]) == pytest.approx([-1, 1], abs=0.05)


def test_stems_that_cross_keep_their_own_roots():
    grown = Grown(
        tubes([rod((-1, 0, 0), (1, 0, 4), [0.15, 0.1]), rod((1, 0, 0), (-1, 0, 4), [0.06, 0.04])])
    )
    assert sorted(grown.roots[:, 0]) == pytest.approx([-1, 1], abs=0.08)


def test_plants_side_by_side_share_one_divisor():
    tall, short = (tube(rod((x, 0, 0), (x, 0, height), 0.1)) for x, height in ((0, 4), (2, 1)))
    gradients = Grown(tall + short, detail=0.5).gradients
    assert gradients[: len(tall.points)].max() == pytest.approx(1, abs=0.01)
    assert gradients[len(tall.points) :].max() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_each_plant_on_a_slope_has_one_root_at_its_foot(seed):
    feet = np.array([(0, 0, 0), (5, 0, 1.2), (11, 2, 2.5), (-4, 0, -0.7)])
    trees = [tubes(shapes.tree_limbs(4 * seed + index, levels=2)) for index in range(len(feet))]
    placed = [tree.moved(foot) for tree, foot in zip(trees, feet, strict=True)]
    roots = Grown(shapes.merged(placed), detail=0.7).roots
    assert roots[np.argsort(roots[:, 0])] == pytest.approx(feet[np.argsort(feet[:, 0])], abs=0.25)


def test_leaves_hang_where_they_touch_their_twig():
    cards = shapes.leaves(awkward.LIMBS[4:], 50, 0.3)
    bound = Grown(awkward.TREE + cards).bound
    assert len(set(bound.table.branch[bound.table.rigid])) == 50
    rows = bound.table.tail[bound.rows[len(awkward.TREE.points) :].reshape(-1, 4)]
    assert (rows == rows[:, :1]).all()
    references = (cards.points + bound.displacements[len(awkward.TREE.points) :])[::4]
    assert np.median(np.linalg.norm(references - cards.points[::4], axis=1)) < 0.01


@pytest.mark.parametrize("name", awkward.MESHES)
def test_awkward_meshes_bind_soundly(name):
    shape, grown = awkward.MESHES[name], awkwardly(name)
    table, margin = grown.bound.table, 0.03 * np.ptp(shape.points, axis=0).max()
    assert np.isfinite([table.step, table.step_together, table.spread]).all()
    assert min(table.step.min(), table.step_together.min()) >= 0
    assert grown.gradients.min() >= 0
    assert 0.9 < grown.gradients.max() <= 1
    assert (grown.references >= shape.points.min(axis=0) - margin).all()
    assert (grown.references <= shape.points.max(axis=0) + margin).all()


@pytest.mark.parametrize(
    "name", ["inside out", "mixed winding", "millimetres", "tiny", "10 km away", "soup"]
)
def test_a_file_as_people_save_it_grows_like_a_clean_one(name):
    clean = awkwardly("clean").gradients
    clean = clean[awkward.TREE.faces.ravel()] if name == "soup" else clean
    assert np.abs(awkwardly(name).gradients - clean).mean() < 0.005


def test_a_plant_grows_the_same_every_time():
    assert np.array_equal(Grown(awkward.TREE, detail=0.6).references, awkwardly("clean").references)


def test_coincident_vertices_move_as_one():
    bound, corners = awkwardly("soup").bound, awkward.TREE.faces.ravel()
    twins = np.unique(corners, return_index=True)[1][corners]
    for column in (bound.displacements, bound.gradients, bound.rows, bound.along, bound.leans):
        assert np.array_equal(column, column[twins])


@pytest.mark.parametrize("seed", [0, 2, 6])
def test_properties_of_any_tree(seed):
    random = np.random.default_rng(seed)
    limbs = shapes.tree_limbs(
        seed, random.integers(3), random.uniform(0, 1.5), random.integers(6, 20)
    )
    sides = random.integers(4, 14)
    shape, hints = tubes(limbs, sides), {"detail": random.uniform(0.7, 1.5)}
    grown = Grown(shape, **hints)
    for run in np.split(grown.gradients, len(limbs)):
        assert np.diff(run[:-2].reshape(-1, sides).mean(axis=1)).min() > 0
    other, places = awkward.shuffled(shape.moved(scale=10 ** random.uniform(-3, 3)), seed)
    assert np.abs(Grown(other, **hints).gradients[places] - grown.gradients).mean() < 0.01


@pytest.mark.parametrize("seed", [0, 1, 3, 5, 6, 7])
def test_random_triangles_end_with_numbers(seed):
    random = np.random.default_rng(seed)
    count = random.integers(4, 60)
    points = random.normal(size=(count, 3)) * 10.0 ** random.integers(-3, 2, 3)
    grown = Grown(
        shapes.Shape(points, random.integers(count, size=(random.integers(2, 40), 3))), detail=0.4
    )
    assert np.isfinite(grown.references).all()
    assert np.isfinite([grown.gradients, grown.bound.along, grown.bound.leans]).all()
    assert (grown.bound.rows >= 0).all()
