"""What goes with a binding once it is made: coarser levels, finer meshes and bent ones."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import shapes
from core.growing import Grown, surface_of
from core.specimens import (
    UP,
    card,
    leaf,
    stick,
    tilted,
)
from growth_addon.core.bind import anchors, levels, pins
from shapes import Shape


@cache
def finest():
    leaves = {"low": leaf((0.1, 0, 2), (0.8, 0, 2)), "high": leaf((0.1, 0, 2.3), (0.8, 0, 2.3))}
    return Grown({"trunk": stick((0, 0, 0), (0, 0, 4), 0.1, 9)} | leaves, detail=0.5)


def with_level(shape):
    """The table, and the level's own columns."""
    grown = finest()
    bound = levels.with_level(
        grown.bound, grown.anatomy.positions, grown.planting.frame, surface_of(shape)
    )
    columns = {n: v[len(grown.points) :] for n, v in vars(bound).items() if np.ndim(v)}
    return replace(bound, **columns)


def test_a_coarser_trunk_follows_wood_even_where_a_leaf_is_nearer():
    level = stick((0, 0, 0), (0, 0, 4), 0.16, 15, 6)
    bound = with_level(level)
    assert not bound.table.rigid[bound.rows].any()
    assert bound.gradients == pytest.approx(level.points[:, 2] / 4, abs=0.07)
    assert np.abs((level.points + bound.displacements)[:, :2]).max() < 0.02


def test_a_coarser_leaf_follows_one_row():
    level = Shape(
        np.array([(0.1, 0, 2), (0.5, 0.2, 2), (0.8, 0, 2.3), (0.5, -0.2, 2)]),
        np.array([[0, 1, 2, 3]]),
    )
    assert set(with_level(level).rows) == set(finest().rows("low"))


def test_a_billboard_swells_as_a_whole_from_the_foot():
    bound = with_level(card(2 * UP, (0.8, 0, 0), 2 * UP))
    [row] = set(bound.rows)
    assert bound.table.rigid[row]
    assert (bound.table.parent < 0).sum() == 1
    assert finest().anatomy.frame.outward(bound.table.position[row]) == pytest.approx(0, abs=0.03)


def test_subdivided_vertices_slide_to_the_row_of_their_gradient():
    rows, along = levels.slid(
        branches=np.array([0, 0, 0, 1, 1, 2]),
        levels=np.array([0, 0.4, 0.8, 0.6, 1, 0.4]),
        tails=np.array([0, 0, 1, 1, 3, 5]),
        rigid=np.arange(6) == 5,
        rows=np.array([0, 1, 4, 5, -1]),
        along=np.full(5, 0.9),
        gradients=np.array([0.5, 0.95, 0.5, 0.1, 0.1]),
    )
    assert list(rows) == [2, 2, 3, 5, -1]
    assert along == pytest.approx([0.25, 1, 0.5, 0.9, 0.9])


def test_a_packed_place_never_rounds_up_to_the_next_row():
    rows = np.array([0, 7, 100_000])
    assert np.array_equal(np.floor(anchors.packed(rows, np.ones(3, np.float32))), rows)


def test_pinned_rows_go_with_their_own_parts():
    grown = finest()
    surface, table = surface_of(grown.shape), grown.table
    rows = np.where(table.rigid, table.tail, np.arange(len(table.tail)))[grown.bound.rows]
    corners, weights = pins.pin_rows(grown.places, table.rigid, surface, rows, strays=False)
    moved = tilted(grown.shape, 0.7).moved(np.outer(grown.of("low"), (0, 5, 0)))
    frames = pins.pin_frames(surface_of(moved), corners)
    places = np.einsum("nij,nj->ni", frames[:, :3, :3], weights) + frames[:, :3, 3]
    wanted = tilted(Shape(grown.places, None), 0.7).points
    wanted[grown.rows("low")] += (0, 5, 0)
    assert places == pytest.approx(wanted, abs=1e-4)


def test_nothing_is_pinned_to_a_sliver():
    sheet = shapes.sheet(2).triangulated()
    surface = surface_of(Shape(sheet.points, np.vstack([sheet.faces, [(3, 4, 5)]])))
    point = np.array([(0, 0, 0.3)])
    corners, weights = pins.pin(point, surface, surface.triangles)
    assert pins.pin_frames(surface, corners)[0, :3] @ (*weights[0], 1) == pytest.approx(point[0])
