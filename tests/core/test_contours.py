"""The steps from a surface to its axes, each on an input whose answer can be worked by hand."""

import numpy as np
import pytest

import shapes
from core.growing import MIDDLE, skeleton_of, surveyed
from core.specimens import UP, around, bent, fused, stick, turned
from growth_addon.core.geometry.arrays import vectors
from growth_addon.core.motion.rows import Stems
from growth_addon.core.skeletonize import axes, contours, fitting, seeding
from growth_addon.core.skeletonize.outline import Outline
from shapes import rod


@pytest.mark.parametrize("late", [0, 3])
def test_seeds_on_two_sides_of_a_rim_make_one_root(late):
    cell_graph = surveyed(turned([(0.1, 0), (0.1, 0.8)], capped=False)).cell_graph
    cells = np.array(
        [
            np.linalg.norm(cell_graph.points - MIDDLE - 0.1 * out, axis=1).argmin()
            for out in around(2)
        ]
    )
    seeds = contours.Seeds(cells, np.zeros(2, np.int64), np.array([0, late * cell_graph.spacing]))
    skeleton = contours.trace_contours(cell_graph, seeds).skeleton
    [root] = skeleton.points[skeleton.parents < 0]
    assert root - MIDDLE == pytest.approx((0.1 * bool(late), 0, 0), abs=0.04)


def test_the_girth_of_an_end_is_its_quarters_mean_and_its_flare_the_most():
    survey = surveyed(turned([(0.02, 0), (0.1, 0.2), (0.1, 0.9)], capped=False))
    assert survey.local_radii[0] < 0.04
    assert (survey.girths[0], survey.flares[0]) == pytest.approx((0.065, 0.1), abs=0.01)


def test_a_squat_stump_does_not_rise_from_its_foot_as_a_stem_does():
    squat, tall = (surveyed(turned([(0.1, 0), (0.1, top)], capped=False)) for top in (0.3, 0.9))
    assert (squat.rising[0], tall.rising[0]) == (False, True)


def test_a_stem_that_was_traced_from_its_foot_starts_there_as_before():
    survey = surveyed(stick(0 * UP, (0.3, 0, 0.8), 0.05))
    [seeds] = seeding.standing_seeds(survey, np.array([0]))
    assert set(survey.contours.cell_segments[seeds.cells]) == {0}
    assert np.array_equal(seeds.offsets, survey.contours.distances[seeds.cells])


def test_a_log_that_starts_midway_does_so_from_its_underside():
    survey = surveyed(stick(0.05 * UP, (0.8, 0, 0.05), 0.05))
    [seeds] = seeding.standing_seeds(survey, np.array([len(survey.points) // 2]))
    assert survey.cell_graph.points[seeds.cells, 2].max() - MIDDLE[2] < 0.05


def test_a_blade_keeps_its_long_branches_and_loses_its_lobes():
    skeleton = skeleton_of(
        (-1, np.linspace(0 * UP, UP, 5)),
        (0, [(0.1, 0, 0.1), (0.7, 0, 0.7)]),
        (2, [(0.1, 0, 0.5), (0.3, 0, 0.5)]),
    )
    traced = contours.Contours(skeleton, np.arange(9), np.zeros(9))
    assert list(
        contours.midribs_only(traced, np.empty((2, 0), int), np.ones(9, bool)).skeleton.lasts
    ) == [4, 6]


def test_short_tubes_at_the_end_of_a_trunk_are_limbs_and_no_torn_rim():
    limbs = [rod(0.5 * UP, 0.5 * UP + 0.2 * (out + 0.6 * UP), 0.045, 20) for out in around(2)]
    assert (
        len(surveyed(fused([rod(0.1 * UP, 0.5 * UP, 0.12, 20), *limbs], 0.015)).skeleton.firsts)
        == 2
    )


def test_a_trunk_makes_its_move_to_one_limb_before_the_crotch():
    trunk = np.linspace(0 * UP, UP, 21)
    trunk[11:, 0] = 0.1
    skeleton = skeleton_of((-1, trunk), (10, trunk[11:] * (-1, 1, 1)))
    points = fitting._eased_into_forks(skeleton, 0.05).points
    assert np.diff(points[:21, 0]).max() < 0.02
    assert points[[0, 20]] == pytest.approx(trunk[[0, 20]])


def tube_samples(radii):
    shape = stick(0 * UP, UP, radii, 61, 12)
    return vectors(shape.points[: 61 * 12])


def test_a_line_that_lies_outside_a_thin_tube_is_drawn_toward_it():
    skeleton = skeleton_of((-1, np.linspace((0.02, 0, 0), (0.02, 0, 1), 11)), radius=0.02)
    samples = tube_samples(0.005)
    segments = skeleton.slide(np.ones(len(samples), np.int64), samples)
    assert np.abs(fitting._centred(skeleton, samples, segments, 0.05).points[2:-2, 0]).max() < 0.005


def test_each_sample_counts_for_the_nodes_abreast_of_it_wherever_its_cell_lies():
    skeleton, samples = (
        skeleton_of((-1, np.linspace(0 * UP, UP, 11)), radius=0.03),
        tube_samples([0.02, 0.04]),
    )
    radii = fitting._centred(skeleton, samples, np.full(len(samples), 5), 0.05).radii
    assert radii[1:-1] == pytest.approx(np.linspace(0.02, 0.04, 11)[1:-1], abs=0.002)


def test_surface_that_would_cross_the_air_to_its_skeleton_is_exposed():
    survey = surveyed(bent([0 * UP, 0.9 * UP, (0.5, 0, 0.9), (0.5, 0, 0.1)], 0.03))
    outline, segments = Outline(survey.cell_graph), survey.contours.cell_segments
    assert outline.exposure(survey.skeleton, segments) < 0.01
    assert outline.exposure(survey.skeleton, segments.clip(max=10)) > 0.3


def test_rows_past_the_last_cell_take_the_mean_radius_of_their_branch():
    skeleton, none = skeleton_of((-1, np.linspace(0 * UP, UP, 4))), np.empty(0, np.int64)
    stems = Stems.measured(
        skeleton, skeleton.lengths, none, none, np.array([1, 2]), np.full(2, 0.1), 1, none
    )
    assert stems.radii == pytest.approx([0.1, 0.1, 0.1, 0.075])


def test_the_short_prongs_of_a_flat_shape_are_no_torn_rim():
    sheet = shapes.sheet(20)
    x, heights, _ = sheet.points.T
    middles = sheet.points[sheet.faces].mean(axis=1)
    kept = sheet.faces[(np.abs(middles[:, 0]) > 0.3) | (middles[:, 1] < 0.7)]
    used, faces = np.unique(kept, return_inverse=True)
    points = np.column_stack([0.15 * x, 0 * x, 0.4 * (heights + 1)])[used]
    assert len(surveyed(shapes.Shape(points, faces.reshape(-1, 4))).skeleton.firsts) == 2


def test_a_bump_whose_contours_jump_about_is_no_branch():
    bump = [(0.02, 0, 0.5), (0.3, 0, 0.5)]
    skeleton = skeleton_of((-1, np.linspace(0 * UP, UP, 51)), (25, bump), radius=0.05)
    assert len(contours._pruned(skeleton, 0.02)[0].firsts) == 1


def test_cells_pass_to_the_tube_that_they_lie_on_for_as_far_as_it_goes():
    cell_graph = surveyed(stick(0 * UP, 0.8 * UP, 0.05)).cell_graph
    line = np.linspace(0 * UP, 0.8 * UP, 9) + MIDDLE
    skeleton = skeleton_of((-1, line), (-1, line + np.array([0.3, 0, 0])), radius=0.05)
    heights = cell_graph.points[:, 2] - MIDDLE[2]
    segments = skeleton.slide(np.where(np.abs(heights - 0.4) < 0.1, 13, 4), cell_graph.points)
    assert not skeleton.branches[fitting._handed_over(skeleton, cell_graph, segments)].any()


def test_a_piece_that_is_a_single_contour_gets_a_stub_for_an_axis():
    cell_graph, point = (
        surveyed(stick(0 * UP, 0.1 * UP, 0.1)).cell_graph,
        skeleton_of((-1, [MIDDLE])),
    )
    stub = axes._with_length(point, cell_graph, np.zeros(len(cell_graph.points), np.int64))[0]
    assert list(stub.parents) == [-1, 0]
    assert 0 < stub.lengths[1] < 0.02


@pytest.mark.parametrize(("shown", "set_down"), [(0.02, True), (0.2, False)])
def test_a_root_is_set_down_on_the_underside_unless_much_would_show(shown, set_down, monkeypatch):
    def is_down(skeleton):
        return skeleton.points[0, 2] < MIDDLE[2] + 0.02

    survey = surveyed(stick(0.05 * UP, (0.8, 0, 0.05), 0.05))
    monkeypatch.setattr(Outline, "exposure", lambda _, skeleton, __: shown * is_down(skeleton))
    choices = [seeding.seeds_at(survey, np.array([0]))] * 2
    assert (
        is_down(axes.trace_axes(survey, choices, np.array([-1]), np.zeros(1, bool))[0]) == set_down
    )
