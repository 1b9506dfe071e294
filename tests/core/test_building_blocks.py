"""The fast routines, each against a slow and obvious version."""

import numpy as np
import pytest

import shapes
from core.growing import surface_of
from growth_addon.core.bind import cone
from growth_addon.core.bind.blooms import carried_as_wholes
from growth_addon.core.geometry import graph
from growth_addon.core.geometry.arrays import (
    distinct,
    in_order,
    pair_keys,
    principal,
    smoothstep,
    unit,
    vectors,
)
from growth_addon.core.geometry.cells import build_cell_graph
from growth_addon.core.geometry.contacts import contacts
from growth_addon.core.geometry.nearest import nearest, nearest_roughly
from growth_addon.core.geometry.resample import resample
from growth_addon.core.geometry.surface import Surface, welded
from growth_addon.core.motion import keys
from growth_addon.core.skeletonize import splines
from growth_addon.core.skeletonize.skeleton import Skeleton

seeds = pytest.mark.parametrize("seed", range(5))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("degrees", [5, 30, 60, 90])
def test_cone_search_follows_the_rule(seed, degrees):
    random = np.random.default_rng(seed)
    axis = random.normal(size=(13, 3)).cumsum(axis=0)
    skeleton = Skeleton(vectors(axis), np.arange(13) - 1, np.zeros(13), np.zeros(13, int))
    points, normals = (
        vectors(random.normal(axis.mean(0), 2, (150, 3))),
        vectors(unit(random.normal(size=(150, 3)))),
    )
    runs = [
        cone.Stretches(random.integers(1, 9, 150), random.integers(low, 5, 150)) for low in (1, 0)
    ]
    found = skeleton.point_at(*cone.search(skeleton, points, normals, runs, np.radians(degrees)))

    fell_back = 0
    for index, (point, normal) in enumerate(zip(points, normals, strict=True)):
        own = [run.firsts[index] + step for run in runs for step in range(run.counts[index])]
        offsets = (
            np.concatenate([np.linspace(axis[end - 1], axis[end], 3000) for end in own]) - point
        )
        distances = np.linalg.norm(offsets, axis=1)
        in_cone = offsets @ -normal >= np.cos(np.radians(degrees)) * distances
        fell_back += not in_cone.any()
        wanted = distances[in_cone].min() if in_cone.any() else distances.min()
        assert np.linalg.norm(found[index] - point) == pytest.approx(wanted, abs=5e-3)
    assert fell_back > 0


@seeds
def test_nearest_is_exact_and_passes_over_its_own_group(seed):
    random = np.random.default_rng(seed)
    count = 30 if seed % 3 == 2 else 300  # few queries are answered without a tree
    points, queries = random.random((1 + 200 * seed, 3)), random.normal(0.5, 1, (count, 3))
    distances = np.linalg.norm(queries[:, None] - points, axis=2)
    assert np.array_equal(nearest(points, queries)[0], distances.argmin(axis=1))
    groups, own = (points[:, 0] * 3).astype(int), random.integers(3, size=count)
    groups = random.permutation(groups) if seed % 2 else groups
    distances[own[:, None] == groups] = np.inf
    assert np.allclose(nearest(points, queries, groups, own)[1], distances.min(axis=1), atol=1e-5)


@seeds
def test_shortest_paths_and_components_agree_with_floyd_warshall(seed):
    random = np.random.default_rng(seed)
    (first, second), costs = random.integers(60, size=(2, 55)), random.uniform(0.1, 1, 55)
    table = np.where(np.eye(60), 0, np.inf)
    np.minimum.at(table, (first, second), costs)
    table = np.minimum(table, table.T)
    for via in range(60):
        table = np.minimum(table, table[:, via, None] + table[via])
    network = graph.Network(
        60, np.append(first, second), np.append(second, first), np.tile(costs, 2)
    )
    assert np.allclose(
        network.shortest_paths(np.where(np.arange(60) < 2, 0, np.inf))[0], table[:2].min(axis=0)
    )
    labels = graph.components(60, first, second)[0]
    assert np.array_equal(labels[:, None] == labels, np.isfinite(table))


@seeds
def test_sums_and_ancestors_in_a_forest(seed):
    random = np.random.default_rng(seed)
    parents, values = (np.arange(200) - random.integers(1, 4, 200)).clip(min=-1), random.random(200)
    paths = []
    for node, parent in enumerate(parents):
        paths.append([node, *(paths[parent] if parent >= 0 else [])])
    assert np.allclose(graph.path_sums(parents, values), [values[path].sum() for path in paths])
    below = [max(values[path[0]] for path in paths if node in path) for node in range(200)]
    assert np.allclose(graph.subtree_maxima(parents, values), below)
    sums = [sum(values[path[0]] for path in paths if node in path) for node in range(200)]
    assert np.allclose(graph.subtree_sums(parents, values), sums)
    first, second = random.integers(200, size=(2, 50))
    shared = [
        next((n for n in paths[a] if n in paths[b]), -1) for a, b in zip(first, second, strict=True)
    ]
    assert list(graph.common_ancestors(parents, first, second)) == shared


@seeds
def test_vertices_a_rounding_error_apart_always_weld(seed):
    random = np.random.default_rng(seed)
    points = random.uniform(0.01, 0.57, (5000, 3))
    both = vectors(np.concatenate([points, points + random.uniform(-6e-7, 6e-7, points.shape)]))
    edges, nothing = np.arange(10_000).reshape(-1, 2).T, np.empty(0, int)
    surface, index = welded(Surface(both, edges, nothing, np.zeros(1, int)))
    assert np.array_equal(index[:5000], index[5000:])
    assert len(surface.points) == 5000


def test_keys_sit_on_the_corners_of_a_motion():
    times = list(range(41))
    poses = [np.array([[np.interp(time, (0, 10, 25, 40), (0, 1, 1.5, 0)), 0, 0]]) for time in times]
    chosen, error = keys.choose_keys(poses, times, 1e-4, 64)
    assert chosen == [0, 10, 25, 40]
    assert error < 1e-6
    chosen, error = keys.choose_keys(poses, times, 1e-4, 3)
    assert len(chosen) == 3
    assert 0.1 < error < 0.6


def test_splines_that_start_near_each_other_still_find_the_trunk():
    trunk, left, right = (
        [(0, 0, 0), (0, 0, 0.5)],
        [(0, 0.01, 0.5), (-0.3, 0, 0.8)],
        [(0.001, 0.01, 0.5), (0.3, 0, 0.8)],
    )
    apart = [(0.6, 0, 0), (0.6, 0, 0.3)]
    lines = splines.Splines(np.array(left + right + trunk + apart), np.full(4, 2), np.empty((0, 3)))
    skeleton = splines.from_splines(lines)
    assert np.allclose(skeleton.points[skeleton.parents < 0], [trunk[0], apart[0]])
    assert skeleton.arcs[skeleton.lasts[:2]] == pytest.approx(0.5 + 0.01 + 0.424, abs=0.005)


def test_pair_keys_of_narrow_indices_do_not_overflow():
    first, second = np.array([(2_000_000, 3), (1_999_999, 0)], np.int32)
    assert np.array_equal(
        np.divmod(pair_keys(first, second, 2_000_001), 2_000_001), [first, second]
    )


def test_very_many_queries_get_nearly_the_nearest():
    random = np.random.default_rng(0)
    points, queries = random.random((20, 3)), random.random((60_000, 3))
    least = np.linalg.norm(queries[:, None] - points, axis=2).min(axis=1)
    excess = nearest_roughly(points, queries, 0.05)[1] - least
    assert -1e-5 < excess.min() <= excess.max() < 2 * 0.05 * 3**0.5


def test_pieces_that_nearly_touch_are_in_contact_wherever_they_lie():
    rods = np.outer(np.append(np.arange(-100, 0), np.arange(1, 101)) / 1000, (1, 0, 0))
    for shift in np.linspace(0.4, 0.44, 41):
        points = vectors(rods + np.array([shift, 0.5, 0.5]))
        assert contacts(points, np.repeat([0, 1], 100), 0.01, 0.04)[1].min() < 0.0101


def test_each_piece_in_a_crowded_place_meets_the_one_before_it():
    pairs = contacts(vectors(np.full((9, 3), 0.5)), np.arange(9), 0.01, 0.02)[0]
    assert {(each, each + 1) for each in range(8)} <= set(zip(*pairs, strict=True))


def test_patches_weld_where_they_share_several_corners_and_leaves_not_at_one():
    def count(*cards):
        return len(welded(surface_of(shapes.merged([*cards]).moved(0.3, 0.1)))[0].points)

    fine = shapes.sheet(2)
    assert count(fine, shapes.sheet(1).moved((2, 0, 0))) == 9 + 4 - 2
    assert count(fine, shapes.sheet(1).moved((2, 2, 0))) == 9 + 4


def test_needles_get_a_bounded_number_of_cells():
    needles = [
        shapes.tube(shapes.rod((0, y, 0), (1, y, 0), 1e-6, 2), 3) for y in np.arange(20) / 100
    ]
    assert (
        len(build_cell_graph(surface_of(shapes.merged(needles).moved(0.01)), 0.3).points) < 16_000
    )


def test_long_faces_are_filled_in_alike_whatever_the_width_of_their_indices():
    sheet = shapes.sheet(1).triangulated()
    points = vectors(np.vstack([np.zeros((70_000, 3)), sheet.points]))
    wide, narrow = (
        resample(points, (sheet.faces.T + 70_000).astype(kind), 0.5)
        for kind in (np.int64, np.int32)
    )
    assert all(map(np.array_equal, wide, narrow))


def test_distinct_keys_may_be_wider_than_32_bits():
    assert list(distinct(np.array([2**32 + 5, 5, 7, 5], np.int64))) == [5, 7, 2**32 + 5]


def test_flat_needles_get_a_bounded_number_of_cells():
    random = np.random.default_rng(10)
    points = random.random((40, 3)) * (1, 1e-4, 1e-4)
    assert (
        len(
            build_cell_graph(
                surface_of(shapes.Shape(points, random.permutation(39).reshape(-1, 3))), 0.4
            ).points
        )
        < 50_000
    )


@seeds
def test_the_principal_axis_agrees_with_numpy(seed):
    turns = np.linalg.qr(np.random.default_rng(seed).normal(size=(20, 3, 3)))[0]
    values, axes = principal(turns * (2, 1.5, 1) @ turns.transpose(0, 2, 1))
    assert values == pytest.approx(2, abs=1e-3)
    assert np.abs((axes * turns[:, :, 0]).sum(axis=1)) == pytest.approx(1, abs=1e-3)


def test_a_smooth_step_is_level_beyond_its_ends():
    assert list(smoothstep(np.array([-1, 0.5, 2]))) == [0, 0.5, 1]


def test_one_piece_alone_has_no_contacts():
    assert not contacts(vectors(np.eye(3)), np.zeros(3, np.int64), 0.01, 0.04)[1].size


def test_very_many_queries_are_answered_however_fine_the_step(monkeypatch):
    monkeypatch.setattr("growth_addon.core.geometry.nearest._MOST_EXACT", 50)
    queries = np.random.default_rng(0).random((200, 3))
    assert not nearest_roughly(np.zeros((1, 3)), queries, 1e-3)[0].any()


def test_leaves_with_split_midribs_weld_along_those_and_not_to_each_other():
    halves = [
        shapes.Shape(np.array([(0, 0, 0), (x, 0, 0), (x / 2, y, 0)]), np.array([(0, 1, 2)]))
        for x in (-1, 1)
        for y in (-0.3, 0.3)
    ]
    assert len(welded(surface_of(shapes.merged(halves).moved(0.3, 0.1)))[0].points) == 2 * 4


def test_sliding_leaves_the_callers_segments_as_they_are():
    line = Skeleton(
        vectors(np.outer(range(4), (0, 0, 1))), np.arange(4) - 1, np.zeros(4), np.zeros(4, int)
    )
    segments = np.array([1])
    assert (line.slide(segments, np.array([(0, 0, 2.5)]))[0], segments[0]) == (3, 1)


@pytest.mark.parametrize("bits", [3, 54, 55, 62])
def test_keys_of_any_size_are_put_in_stable_order(bits):
    random = np.random.default_rng(bits)
    keys = random.choice(random.integers(1 << bits, size=40, dtype=np.int64), 300)
    assert np.array_equal(in_order(keys), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("parents", [[1, 0], [1, 2, 0, 0, -1]])
def test_a_loop_of_parents_is_an_error_and_no_hang(parents):
    with pytest.raises(AssertionError, match="own ancestor"):
        graph.depths(np.array(parents))


@pytest.mark.parametrize("seed", range(5))
def test_parts_that_are_taken_into_blooms_never_come_to_carry_themselves(seed):
    random, own = np.random.default_rng(seed), np.arange(12)
    for _ in range(50):
        carriers, blooms = random.integers(-1, own), random.integers(-2, 2, len(own))
        leaders = np.array([random.choice(np.append(own[blooms == n], [0])) for n in (0, 1)])
        blooms[leaders] = 0, 1
        heads = np.where(blooms < 0, own, leaders[blooms.clip(min=0)])
        assert graph.depths(carried_as_wholes(carriers, heads, blooms >= 0)).max() < len(own)
