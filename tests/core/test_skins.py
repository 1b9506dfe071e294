"""Stems and organs that are one surface are told apart, and never torn."""

import numpy as np
import pytest

from core.growing import Grown, skeleton_of
from core.specimens import UP, spun, turned
from fused_plants import HEIGHTS, herb
from growth_addon.core.bind import thickets
from growth_addon.core.geometry.graph import best_subtrees, rerooted
from growth_addon.core.motion.rows import Stems
from growth_addon.core.parts.kinds import Kind


@pytest.mark.parametrize("turn", [0, 2])
def test_each_leaf_of_a_skin_is_an_organ(turn):
    grown = Grown(spun(herb(), turn).moved(scale=1 + turn), detail=0.6)
    away = np.hypot(*grown.points[:, :2].T) / (1 + turn)
    assert set(grown.bound.kinds[away > 0.5]) == {Kind.LEAF}
    below_the_last = grown.points[:, 2] / (1 + turn) < HEIGHTS[-1] - 0.1
    assert (grown.bound.kinds[(away < 0.08) & below_the_last] == Kind.STEM).mean() > 0.95
    assert grown.roots == pytest.approx(np.zeros((1, 3)), abs=0.1 * (1 + turn))
    leaves = np.unique(grown.table.tail[grown.bound.rows[away > 0.5]])
    heights = grown.places[leaves, 2] / (1 + turn)
    assert np.sort(heights) == pytest.approx(HEIGHTS, abs=0.12)


def test_tied_leaves_share_one_axis_and_the_others_stay_free():
    grown = Grown(herb(tied=True), detail=0.6)
    table, rows = grown.table, grown.bound.rows
    on_axis = ~table.rigid[rows] & (table.kind[rows] == Kind.CROWN)
    assert len(set(table.branch[rows[on_axis]])) == 1
    assert not on_axis[grown.points[:, 2] < HEIGHTS[1]].any()
    assert len(set(table.tail[rows[table.rigid[rows]]])) >= 5
    assert Kind.STEM in grown.bound.kinds[on_axis]


@pytest.mark.parametrize("turn", [0, 1.1])
def test_a_bulb_is_a_crown_on_its_stub(turn):
    bulb = turned([(0.03, 0), (0.03, 0.3), (0.5, 0.4), (0.6, 0.8), (0.4, 1.3), (0.05, 1.4)])
    kinds, heights = Grown(spun(bulb, turn), detail=0.3).bound.kinds, bulb.points[:, 2]
    assert (set(kinds[heights < 0.1]), set(kinds[heights > 0.35])) == ({Kind.STEM}, {Kind.CROWN})


def test_marking_a_head_changes_nothing_else():
    head = [(0.3, 3.1), (0.5, 3.4), (0.3, 3.7), (0.02, 3.8)]
    shape = turned([(0.05, height) for height in np.linspace(0, 3, 30)] + head)
    marked = shape.points[:, 2] > 3.05
    plain, told = (
        Grown(shape, kinds=kinds, detail=0.5) for kinds in (None, np.where(marked, Kind.PETAL, -1))
    )
    assert set(told.bound.kinds[marked]) == {Kind.PETAL}
    assert set(told.bound.kinds[~marked]) == {Kind.STEM}
    assert told.roots == pytest.approx(plain.roots, abs=0.03)
    assert told.places[told.rows("all")[-1]] == pytest.approx(3 * UP, abs=0.15)


@pytest.mark.parametrize("seed", range(5))
def test_the_best_subtree_is_the_best_of_all_from_any_root(seed):
    random, count = np.random.default_rng(seed), 9
    parents = np.append(-1, random.integers(np.arange(1, count)))
    turned_ = rerooted(parents, root := random.integers(count, size=1))
    links = [
        {frozenset(link) for link in enumerate(each) if link[1] >= 0} for each in (parents, turned_)
    ]
    assert (links[0], list(np.flatnonzero(turned_ < 0))) == (links[1], list(root))
    gains, every = random.normal(size=count), np.indices([2] * count).reshape(count, -1).T > 0
    connected = (every <= np.where(turned_ < 0, True, every[:, turned_])).all(axis=1)
    best = (every[connected & every[:, root[0]]] @ gains).max()
    assert best_subtrees(turned_, gains) @ gains == pytest.approx(best)


@pytest.mark.parametrize(("height", "taken"), [(1, False), (6, True)])
def test_a_branch_that_is_one_surface_with_a_thicket_far_from_their_fork_is_part_of_it(
    height, taken
):
    """A trunk of rows 0 to 9 has a branch beside it from row 2. Its top is a thicket."""
    rise = np.outer(np.arange(10), UP) / 15
    skeleton = skeleton_of((-1, rise), (2, rise[3:] + np.array([0.02, 0, 0])))
    rows, zeros = np.array([2 + height]), np.zeros(1)
    parts = thickets.Parts(
        Stems.bare(skeleton), None, zeros, zeros, rows, zeros, zeros + 9 + height, zeros + 0.5
    )
    ties, joined = np.array([[3], [2]]), thickets._grown_together(parts)
    groups = thickets._tied_together(skeleton.parents, len(skeleton.parents), ties, joined)
    assert (groups[10:] == groups[9]).all() == taken
