"""On thick shapes the front is smooth: neighbours start together, and from places close by."""

from types import SimpleNamespace

import numpy as np
import pytest

from core.growing import Grown
from core.specimens import (
    UP,
    around,
    curve,
    fused,
    leaf,
    stick,
)
from growth_addon.core.bind import seams
from growth_addon.core.bind.smoothing import without_jumps
from growth_addon.core.geometry.graph import path_sums
from shapes import Limb, Shape, rod


def fork():
    return fused(
        [rod((0, 0, 0), (0, 0, 3), 0.3, 60), rod((0, 0, 1.2), (1.5, 0, 2.9), 0.2, 60)], 0.06
    )


def hand():
    fingers = [rod((0, 0, 1), (x, 0, 3), 0.25, 30) for x in (-1.2, 0, 1.2)]
    return fused([rod((0, 0, 0), (0, 0, 1), 0.45, 20), *fingers], 0.08)


def scan():
    shape = stick((0, 0, 0), (0, 0, 4), 0.5, 60, 40)
    return Shape(
        shape.points + np.random.default_rng(0).normal(0, 0.015, shape.points.shape), shape.faces
    )


def palm():
    """Flat, with fingers that leave it at three heights."""
    knuckles = [((-0.8, 0, 0.9), (-2, 0, 2)), ((0.7, 0, 1.7), (1.5, 0, 3))]
    knuckles += [((x, 0, 2.1), (1.9 * x, 0, 3.8)) for x in (-0.5, -0.05, 0.4)]
    flesh = [rod((0, 0, 0), knuckle, [0.45, 0.28], 30) for knuckle, _ in knuckles]
    return fused(flesh + [rod(*finger, 0.17, 30) for finger in knuckles], 0.06)


def bristly():
    twigs = [
        rod(
            (1 + 0.25 * n) * UP, 1.6 * around(1, 2.4 * n)[0] + (2 + 0.25 * n) * UP, [0.12, 0.06], 60
        )
        for n in range(6)
    ]
    return fused([rod((0, 0, 0), 3.5 * UP, [0.5, 0.35], 40), *twigs], 0.055)


def tripod():
    legs = [curve(1.2 * out, 1.2 * out + 2 * UP, 2 * UP, count=70) for out in around(3)]
    return fused([Limb(leg, np.full(70, 0.1)) for leg in legs], 0.06)


def excess(grown, values):
    """The most by which (vertices, k) values differ over an edge, beyond that edge's length."""
    ends = grown.shape.faces, np.roll(grown.shape.faces, 1, axis=1)
    spans = [
        np.linalg.norm(each[ends[0]] - each[ends[1]], axis=-1) for each in (values, grown.points)
    ]
    return (spans[0] - spans[1]).max()


def arrivals(grown):
    """(vertices, 1): when each starts, as the length that a front covers in that time."""
    table, bound = grown.table, grown.bound
    lengths = np.linalg.norm(grown.places - grown.places[table.tail], axis=1)
    speed = np.median(lengths[lengths > 0] / table.step[lengths > 0])
    times = (
        path_sums(table.parent, table.step)[bound.rows] - (1 - bound.along) * table.step[bound.rows]
    )
    return speed * times[:, None]


def anchors(grown):
    def place(rows, along):
        tails = grown.places[grown.table.tail[rows]]
        return tails + (grown.places[rows] - tails) * along[:, None]

    bound = grown.bound
    own, other = (
        place(bound.rows, bound.along),
        place(bound.partners.astype(int), bound.partners % 1),
    )
    return own + (other - own) * bound.leans[:, None]


@pytest.mark.parametrize(("make", "radius"), [(fork, 0.2), (hand, 0.25), (scan, 0.5)])
def test_the_front_does_not_tear(make, radius):
    grown = Grown(make(), find_leaves=False, detail=0.5)
    assert excess(grown, arrivals(grown)) < radius / 2


@pytest.mark.parametrize(("make", "radius"), [(fork, 0.2), (hand, 0.25)])
def test_a_fork_has_no_crease(make, radius):
    grown = Grown(make(), find_leaves=False, detail=0.5)
    assert excess(grown, anchors(grown)) < radius / 2


@pytest.mark.parametrize(("make", "radius"), [(palm, 0.17), (bristly, 0.15)])
def test_where_many_branches_leave_no_anchor_jumps_by_as_much_as_one_is_thick(make, radius):
    grown = Grown(make(), find_leaves=False, detail=0.6)
    assert excess(grown, anchors(grown)) < radius


def test_fronts_from_three_feet_arrive_together():
    grown = Grown(tripod(), detail=0.5)
    assert len(grown.roots) == 3
    assert excess(grown, arrivals(grown)) < 0.1


def test_a_leaf_never_leans_whichever_vertices_come_before_it():
    shape = fork()
    order = np.argsort(-np.linalg.norm(shape.points - (0.3, 0, 1.9), axis=1))
    wood = Shape(shape.points[order], np.argsort(order)[shape.faces])
    grown = Grown({"wood": wood, "leaf": leaf((-0.3, 0, 1), (-0.9, 0, 1))}, detail=0.5)
    assert grown.bound.leans[len(order) - 1] > 0 == grown.bound.leans[grown.of("leaf")].max()


def test_a_jump_is_spread_as_the_exact_solution_would():
    links, jumps = np.array([range(19), range(1, 20)]), np.eye(19)[9]
    steps = np.diff(np.eye(20), axis=0)
    exact = np.linalg.solve(np.eye(20) + 9 * steps.T @ steps, -9 * steps.T @ jumps)
    assert without_jumps(links, jumps, np.full(20, 3.0)) == pytest.approx(exact, abs=1e-6)


@pytest.mark.parametrize(
    ("thickness", "gap", "heading", "is_seam"),
    [(0.1, 0.2, 1, True), (0.01, 0.02, 1, False), (0.1, 0.6, 1, False), (0.1, 0.2, -1, False)],
    ids=["abreast", "thin", "far apart", "head on"],
)
def test_only_thick_branches_side_by_side_have_a_seam(thickness, gap, heading, is_seam):
    feet, tangents = np.outer((0, gap), (1, 0, 0)), np.outer((1, heading), UP)
    sections = seams.Sections(np.arange(2), np.zeros(2), feet, tangents, np.full(2, thickness))
    cell_graph = SimpleNamespace(links=np.array([[0], [1]]), spacing=0.01)
    assert len(seams._seam_links(cell_graph, sections)) == is_seam


@pytest.mark.parametrize(
    ("pairs", "best"), [([(0, 1), (0, 2), (1, 2)], (1, 2)), ([(0, 1), (0, 2)], (0, 2))]
)
def test_a_line_skips_a_branch_only_if_there_is_no_way_round(pairs, best):
    """The target lies on the line from the first branch to the last."""
    tips, ends = np.array([(-1.5, 0, 0), (-0.5, 0.2, 0), (0.5, 0, 0)]), np.array(pairs).T
    assert pairs[seams._misfits(0 * ends[0], ends, list(tips[ends])).argmin()] == best


def test_no_axis_runs_out_through_a_crotch():
    grown = Grown(hand(), find_leaves=False, detail=0.6)
    inner = grown.places[np.abs(grown.places[:, 2] - 1.9) < 0.9]
    assert np.linalg.norm(inner[:, None] - grown.points, axis=2).min() > 0.25 / 2


def test_few_vertices_lean_and_none_by_too_little_to_show():
    """Each one costs time on every frame."""
    grown = Grown(fork(), detail=0.5)
    leaning = grown.bound.leans > 0
    moved = anchors(grown)
    grown.bound.leans[:] = 0
    assert 0.02 < leaning.mean() < 0.2
    assert np.linalg.norm(moved - anchors(grown), axis=1)[leaning].min() > 0.2 / 200
