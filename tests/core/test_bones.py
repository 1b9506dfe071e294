"""A few bones stand in for many rows."""

from functools import cache

import numpy as np
import pytest

from growth_addon.core.motion import bones, similarities


def rotation(axis, angle):
    cross = np.cross(np.eye(3), axis / np.linalg.norm(axis))
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def test_quaternions_hold_every_turn_and_never_flip():
    angles = np.linspace(0, 4 * np.pi, 41)
    axes = np.vstack([np.eye(3), np.array([1, -2, 2]) / 3])
    matrices = np.array([[2.5 * rotation(axis, angle) for axis in axes] for angle in angles])
    scales, turns = similarities.scales_and_quaternions(matrices)
    halves = angles[:, None, None] / 2
    wanted = np.dstack([np.cos(halves) * np.ones((4, 1)), np.sin(halves) * axes])
    assert scales == pytest.approx(2.5)
    assert turns[..., 0].min() >= 0
    assert similarities.continuous(turns) == pytest.approx(wanted, abs=1e-6)


def test_what_has_no_size_yet_is_turned_as_it_will_be():
    turn = rotation(np.array([1, 2, 3]), 2)
    turns = similarities.scales_and_quaternions(np.array([[0 * turn], [turn]]))[1]
    assert np.array_equal(turns[0], turns[1])


def test_the_best_fit_finds_a_similarity_and_never_a_mirror():
    points = np.column_stack([np.random.default_rng(0).normal(size=(20, 3)), np.ones(20)])
    true = np.column_stack([0.4 * rotation(np.array([1, 2, 3]), 2), (1, 2, 3)])
    targets = np.array([true, true * (1, 1, -1, 1), 0 * true]) @ points.T
    same, mirrored, vanished = similarities.best_fit(targets @ points, points.T @ points, 0.01)
    assert same == pytest.approx(true)
    assert np.linalg.det(mirrored[:, :3]) > 0
    assert np.linalg.det(vanished[:, :3]) == pytest.approx(0.01**3)


@cache
def stems():
    """Two stems of 30 rows that grow from nothing, curled. Also points about each row."""
    steps = np.tile(np.arange(30), 2)
    rests = np.column_stack([np.repeat([0, 0.1], 30), 0 * steps, steps / 30])
    parents = np.where(steps > 0, np.arange(60) - 1, -1)
    matrices = np.zeros((8, 60, 3, 4))
    for frame, grown in enumerate(np.linspace(0, 1, 8)):
        for row, parent in enumerate(parents):
            linear = grown * rotation(
                np.array([row < 30, row >= 30, 0]), 0.08 * steps[row] * (1 - grown)
            )
            head = (
                rests[row]
                if parent < 0
                else similarities.applied(matrices[frame, parent], rests[row])
            )
            matrices[frame, row] = np.column_stack([linear, head - linear @ rests[row]])
    owners = np.arange(60).repeat(8)
    points = rests[owners] + np.random.default_rng(0).normal(0, 0.01, (len(owners), 3))
    moments = bones.second_moments(points, np.ones(len(points)), owners, rests)
    return bones.Rows(rests, parents, np.zeros(60, bool), moments, matrices), points, owners


def played(most, fit=True):
    """The skinning, and each point's distance from its true place on each frame."""
    rows, points, owners = stems()
    skinning = bones.choose_bones(rows, most, posable=True)
    fitter = bones.Fitter(skinning, rows.moments)
    for frame in rows.matrices:
        fitter.add(frame)
    matrices = fitter.fitted() if fit else rows.matrices[:, skinning.rows]
    blends = np.einsum("rk,frkij->frij", skinning.weights, matrices[:, skinning.bones])
    offsets = similarities.applied((blends - rows.matrices)[:, owners], points)
    return skinning, np.linalg.norm(offsets, axis=2)


def test_a_few_bones_follow_the_rows_to_within_their_thickness():
    skinning, errors = played(12)
    assert len(skinning.rows) == 12
    assert errors.max() < 0.01
    assert errors[0].max() < 2 * bones.LEAST_SCALE
    assert skinning.weights.min() >= 0
    assert skinning.weights.sum(axis=1) == pytest.approx(1)


def test_fitted_bones_do_better_than_their_own_rows():
    assert (played(8)[1] ** 2).mean() < (played(8, fit=False)[1] ** 2).mean() / 2


def test_a_row_follows_only_its_own_plants_bones_next_to_it():
    skinning = played(12)[0]
    for row, (own, weights) in enumerate(zip(skinning.bones, skinning.weights, strict=True)):
        used = skinning.rows[own[weights > 0]]
        assert set(used // 30) == {row // 30}
        between = (skinning.rows > min(*used, row)) & (skinning.rows < max(*used, row))
        assert between.sum() <= 1


def test_what_moves_as_one_needs_one_bone_for_each_root():
    rows = stems()[0]
    stiff = bones.Rows(**vars(rows) | {"matrices": rows.matrices[:, [0, 30]].repeat(30, axis=1)})
    assert sorted(bones.choose_bones(stiff, 12, posable=False).rows) == [0, 30]


def test_a_vertex_gets_each_bone_once_with_whole_weights_that_add_up():
    weights = np.array([(1 / 3, 2 / 3, 0, 0), (1 / 3, 2 / 3, 0, 0)])
    skinning = bones.Skinning(None, None, np.array([(5, 6, 0, 0), (6, 7, 0, 0)]), weights)
    own, counts = bones.vertex_weights(skinning, np.array([(0, 1)]), np.array([(0.5, 0.5)]), 9)
    assert list(own[0, :3]) == [6, 7, 5]
    assert counts.sum() == 9
    assert counts[0] == pytest.approx([4.5, 3, 1.5, 0], abs=0.5)


def test_a_leaf_keeps_to_its_own_twig_only_in_a_rig_for_posing():
    """It hangs at the foot of a stem, but moves as the tip does."""
    rows = stems()[0]
    order = np.append(np.arange(60), [29])
    moments = rows.moments[order] * np.append(np.ones(60), [1e-9])[:, None, None]
    leafy = bones.Rows(
        rows.rests[order],
        np.append(rows.parents, [0]),
        np.arange(61) == 60,
        moments,
        rows.matrices[:, order],
    )
    highest = []
    for posable in (True, False):
        skinning = bones.choose_bones(leafy, 12, posable)
        highest.append(skinning.rows[skinning.bones[60][skinning.weights[60] > 0]].max())
    assert highest[0] < 15 < highest[1] < 30


def test_before_anything_has_grown_every_bone_is_at_its_root():
    rows = stems()[0]
    skinning = bones.choose_bones(rows, 3, posable=False)
    fitter = bones.Fitter(skinning, rows.moments)
    fitter.add(rows.matrices[0])
    [matrices] = fitter.fitted()
    assert np.array_equal(matrices[..., 3], rows.matrices[0, skinning.rows, :, 3])
    assert matrices[..., :3] == pytest.approx(bones.LEAST_SCALE * np.array([np.eye(3)] * 3))


def test_leaves_never_share_the_bones_of_another_plant():
    rows = stems()[0]
    leafy = bones.Rows(
        **vars(rows)
        | {"rigid": rows.parents >= 0, "matrices": rows.matrices[:, np.arange(60) % 30]}
    )
    skinning = bones.choose_bones(leafy, 8, posable=False)
    plants = skinning.rows[skinning.bones] // 30
    assert (plants == np.arange(60)[:, None] // 30)[skinning.weights > 0].all()


def test_moments_are_those_of_the_points_and_no_row_is_empty_or_flat():
    points, rests = np.array([(1.0, 2, 3), (0, 1, 0)]), np.eye(3)
    moments = bones.second_moments(points, np.array([2.0, 1]), np.array([0, 1]), rests)
    assert moments[0] == pytest.approx(2 * np.outer((1, 2, 3, 1), (1, 2, 3, 1)), abs=1e-3)
    assert np.linalg.eigvalsh(moments).min(axis=1) / moments[:, 3, 3] == pytest.approx(
        2e-6, abs=1.9e-6
    )


def test_balanced_weights_are_the_best_that_are_not_negative():
    weights = bones._balanced(
        np.eye(3)[None], np.array([(-0.5, 0.8, 0.6)]), np.array([(1.0, 0, 0)])
    )
    assert weights[0] == pytest.approx((0, 0.6, 0.4), abs=1e-3)


def test_a_row_between_two_bones_blends_them():
    skinning = played(12)[0]
    assert ((skinning.weights > 0.05).sum(axis=1) > 1).mean() > 0.5


def test_a_row_may_follow_the_bone_before_its_own():
    skinning = played(12)[0]
    earlier = skinning.rows[skinning.bones] <= np.arange(60)[:, None]
    assert (earlier & (skinning.weights > 0)).sum(axis=1).max() == 2


def test_a_small_error_on_a_seedling_gets_a_bone_that_it_would_not_on_the_grown_plant():
    rows = stems()[0]

    def count(size):
        matrices = np.tile(size * np.eye(3, 4), (1, 60, 1, 1))
        matrices[0, 15:30, 0, 3] = 2e-4
        return len(
            bones.choose_bones(bones.Rows(**vars(rows) | {"matrices": matrices}), 12, False).rows
        )

    assert count(0.05) > count(1) == 2


def test_a_bone_that_nothing_follows_moves_as_its_row_does():
    rows, weights = stems()[0], np.tile(np.eye(4)[0], (60, 1))
    skinning = bones.Skinning(np.array([0, 20]), None, np.zeros((60, 4), np.int64), weights)
    fitter = bones.Fitter(skinning, rows.moments)
    fitter.add(rows.matrices[4])
    assert fitter.fitted()[0, 1] == pytest.approx(rows.matrices[4, 20], abs=1e-4)
