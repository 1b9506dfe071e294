"""Axes of shapes that are no plain tubes, and how a surface takes to axes that the artist draws."""

import numpy as np
import pytest

import awkward
import garden
import shapes
from core.growing import Grown
from core.specimens import (
    STRAP,
    UP,
    around,
    curve,
    fused,
    pole,
    stick,
    tilted,
    turned,
)
from growth_addon.core.bind import matching
from growth_addon.core.skeletonize import splines
from shapes import Shape, rod, tube
from truth import on_polyline


def traced(shape):
    grown = Grown(shape, find_leaves=False, detail=0.5)
    return grown.skeleton, grown.planting.frame.outward(grown.skeleton.points)


def torn():
    shape = tube(rod((0, 0, 0), (0, 0, 3), 0.4, 30), 24, capped=False)
    x, y, heights = shape.points.T
    heights *= 1 + np.sin(3 * np.arctan2(y, x)) / 12
    return shape


@pytest.mark.parametrize(
    ("shape", "radius"),
    [
        (torn(), 0.4),
        (stick((0, 0, 0), (0, 0, 4), 0.5, 30, 24).moved(scale=(1, 0.35, 1)), 0.175),
        (shapes.ball(12, 0.25), 1),
        (turned([(1.5, 0), (1.2, 0.5), (0.6, 1), (0.1, 1.2)], 24), 1.2),
    ],
    ids=["torn tube", "flattened tube", "rock", "mound"],
)
def test_an_upright_shape_has_one_axis_up_its_middle(shape, radius):
    skeleton, points = traced(shape)
    assert len(skeleton.firsts) == 1
    assert np.hypot(*points[:, :2].T).max() < radius / 10
    assert points[[0, -1], 2] == pytest.approx([0, shape.points[:, 2].max()], abs=radius / 10)


@pytest.mark.parametrize("opening", [0.3, 0.5, 0.7])
def test_an_arched_shell_does_not_start_in_the_air_beneath_it(opening):
    dome = turned([(1.5, 0), (1.4, 0.3), (1.2, 0.6), (0.9, 0.9), (0.5, 1.1), (0.05, 1.2)], 32)
    x, _, heights = dome.points.T
    heights += opening * (1 - (x / 1.5) ** 2) * (1 - heights / 1.2)
    x, _, heights = traced(dome)[1].T
    assert (heights - opening * (1 - (x / 1.5) ** 2)).min() > -0.1


def test_a_shallow_dish_starts_from_its_lowest_place():
    dish = turned([(0.001, 0), (0.5, 0.01)], 12, capped=False)
    assert traced(dish)[1][0, 2] < 0.002


def test_a_log_starts_from_its_underside():
    assert traced(stick((0, 0, 0.3), (4, 0, 0.3), [0.3, 0.2]))[1][0, 2] == pytest.approx(
        0, abs=0.03
    )


def test_a_trunk_goes_on_through_the_thicker_limb_and_the_other_forks_from_its_axis():
    limbs = [rod((0, 0, 0), (0, 0, 2.5), 0.25, 60), rod((0, 0, 1.5), (2.5, 0, 3), 0.08, 90)]
    skeleton, points = traced(fused(limbs, 0.05))
    assert points[skeleton.lasts] == pytest.approx(
        np.array([(0, 0, 2.75), (2.55, 0, 3.05)]), abs=0.1
    )
    assert points[skeleton.parents[skeleton.firsts[1]]] == pytest.approx((0, 0, 1.5), abs=0.1)


def test_the_editable_skeleton_has_few_points_and_no_twigs_shorter_than_asked():
    twigs = [stick((0, 0, 1), (1.5, 0, 2), 0.04), stick((0, 0, 3), (-0.5, 0, 3.3), 0.02)]
    anatomy = Grown(shapes.merged([pole(), *twigs]), detail=0.5).anatomy
    assert [len(anatomy.skeleton(least / anatomy.frame.size).firsts) for least in (0, 1, 9)] == [
        3,
        2,
        1,
    ]
    assert len(anatomy.skeleton(0).points) < len(anatomy.axes.points) / 5


def test_a_spline_that_follows_no_axis_gets_the_surface_that_is_nearer_to_it():
    axes = [np.linspace((0, 0, 0), (0, 0, 4), 9), np.array([(0, 0, 1), (0.4, 0, 1.5), (0.4, 0, 4)])]
    grown = Grown(stick((0, 0, 0), (0, 0, 4), 0.5, 30, 16), axes, detail=0.4)
    x, _, heights = grown.points.T
    assert grown.references[(x > 0.49) & (heights > 2), 0] == pytest.approx(0.4, abs=1e-3)
    assert grown.references[x < -0.1, 0] == pytest.approx(0, abs=1e-3)


def test_where_two_splines_cross_each_stem_keeps_to_its_own():
    limbs = [rod((-0.4, 0, 0), (0.4, 0, 4), 0.1, 81), rod((0.4, 0, 0), (-0.4, 0, 4), 0.09, 81)]
    grown = Grown(
        {"first": tube(limbs[0]), "second": tube(limbs[1])},
        [limb.axis + np.array([0.02, 0, 0]) for limb in limbs],
        detail=0.5,
    )
    for name in grown.model:
        assert len(set(grown.table.branch[grown.rows(name)])) == 1


def test_the_cone_points_inward_on_a_mesh_that_is_inside_out():
    limb = rod((0, 0, 0), (0, 0, 4), [1.0, 0.2], 21)
    shape = awkward.flipped(tube(limb, 24, capped=False), 1)
    heights = Grown(shape, [limb.axis], 1, detail=0.5).references[10 * 24 : 11 * 24, 2]
    assert heights == pytest.approx(2 - 0.6 * 0.2, abs=0.015)


def test_the_cone_reaches_along_a_finely_drawn_axis():
    limb = rod((0, 0, 0), (0, 0, 3), [1.6, 0.1], 31)
    zigzag = limb.axis + np.outer(np.arange(31) % 2, (0.001, 0, 0))
    heights = Grown(
        tube(limb, 24, capped=False), [zigzag], 3, find_leaves=False, detail=0.6
    ).references[15 * 24 : 16 * 24, 2]
    assert heights == pytest.approx(1.5 - 0.85 * 0.5, abs=0.08)


def test_a_twig_that_is_a_piece_of_its_own_never_follows_its_parent():
    model = {"trunk": pole(0, 0.4), "twig": stick((-0.1, 0, 2), (1.5, 0, 3), 0.15, 30)}
    grown = Grown(model, detail=0.5)
    assert not set(grown.table.branch[grown.rows("twig")]) & set(
        grown.table.branch[grown.rows("trunk")]
    )


def roots_of(lines, roots=()):
    drawn = splines.Splines(
        np.concatenate(lines), np.array([*map(len, lines)]), np.reshape(roots, (-1, 3))
    )
    skeleton = splines.from_splines(drawn)
    return skeleton.points[skeleton.parents < 0]


def test_splines_that_stand_close_together_on_the_ground_are_each_a_root():
    assert len(roots_of([np.array([(x, 0, 0), (x * 9, 0, 0.8)]) for x in (0, 0.02)])) == 2


def test_a_spline_that_starts_at_a_known_root_is_one_whatever_lies_near():
    lines = [np.array([(0, 0, 0), (0, 0, 0.8)]), np.array([(0.01, 0, 0.4), (0.5, 0, 0.6)])]
    assert len(roots_of(lines)) == 1
    assert len(roots_of(lines, [line[0] for line in lines])) == 2


def test_a_thick_leaning_tube_has_its_axis_in_the_middle():
    limb = rod((0, 0, 0), (2, 0, 3.5), 0.4, 20)
    anatomy = Grown(tube(limb, 16, capped=False), detail=0.5).anatomy
    assert on_polyline(limb.axis, anatomy.frame.outward(anatomy.axes.points))[0].mean() < 0.04 * 0.4


def test_a_leaning_trunk_with_a_flared_foot_has_a_straight_axis_to_the_ground():
    trunk = tilted(turned([(0.7, 0), (0.45, 0.4), (0.3, 1), (0.25, 5)], capped=False), 0.1)
    points = tilted(Shape(traced(trunk)[1], None), -0.1).points
    assert np.hypot(*points[:, :2].T).max() < 0.3 / 4


def test_a_capped_stem_is_as_thick_at_its_ends_as_along_it():
    anatomy = Grown(pole(0, 0.3), detail=0.5).anatomy
    assert anatomy.axes.radii * anatomy.frame.size == pytest.approx(0.3, rel=0.15)


def test_the_midribs_of_a_rosette_keep_to_its_blades():
    lines = [curve(0 * UP, UP + 0.2 * out, 2 * out + UP, count=12) for out in around(3)]
    blades = [garden.blade(line, 0.3, STRAP, UP, 0.1) for line in lines]
    anatomy = Grown(shapes.merged(blades), detail=0.5).anatomy
    points = anatomy.frame.outward(anatomy.axes.points)
    assert np.min([on_polyline(line, points)[0] for line in lines], axis=0).max() < 0.3 / 15


def test_a_stem_follows_a_spline_that_is_drawn_far_beside_it():
    zigzag = np.linspace((2, 0, 0), (2, 0, 4), 21) + np.outer(np.arange(21) % 2, (0, 0.01, 0))
    grown = Grown(pole(), [zigzag], detail=0.3)
    assert grown.gradients[:-2] == pytest.approx(grown.points[:-2, 2] / 4, abs=0.1)


def test_vertices_start_from_the_drawn_spline_that_they_are_bound_to():
    axes = [np.linspace((0, 0, 0), (0, 0, 4), 9), np.array([(0, 0, 1), (0.4, 0, 1.5), (0.4, 0, 4)])]
    grown = Grown(stick((0, 0, 0), (0, 0, 4), 0.5, 30, 16), axes, detail=0.4)
    side = (grown.points[:, 0] > 0.49) & (grown.points[:, 2] > 2)
    assert set(grown.table.branch[grown.bound.rows[side]]) == {1}
    assert grown.bound.leans.max() > 0.2


def test_a_card_that_lies_flat_still_gets_a_spline_with_some_length():
    assert Grown(shapes.sheet(1), detail=0.3).anatomy.axes.lengths.sum() > 1e-3


def test_a_spline_that_starts_on_the_ground_under_another_hangs_on_it():
    runner = np.array([(0, 0, 0), (0, 0, 0.04), (0.8, 0, 0.04)])
    assert len(roots_of([runner, np.array([(0.4, 0, 0.01), (0.4, 0.5, 0.3)])])) == 1


def test_a_limb_with_no_spline_grows_out_of_the_place_where_it_leaves_one():
    zigzag = np.linspace(0 * UP, 4 * UP, 41) + np.outer(np.arange(41) % 2, (0, 0.005, 0))
    model = {"trunk": pole(), "limb": stick(UP, (2, 0, 3.5), 0.04)}
    grown = Grown(model, [zigzag], detail=0.4)
    wood, finder = grown.anatomy.wood, matching.Finder(grown.skeleton, 0.01)
    segments = matching.match_cells(wood, grown.anatomy.axes, finder)[0]
    own = segments[wood.cell_graph.cell_of_vertex[grown.anatomy.wood_of_vertex[grown.of("limb")]]]
    assert grown.planting.frame.outward(grown.skeleton.points[own])[:, 2] == pytest.approx(
        1, abs=0.2
    )
