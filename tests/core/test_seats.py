"""Where an organ sits on its twig, and how far it sways there."""

import numpy as np
import pytest

import shapes
from core.growing import Grown
from growth_addon.core.geometry.graph import path_sums


def test_a_leaf_turns_about_its_stalk_even_among_too_many_to_probe_all_over():
    limbs = shapes.tree_limbs(3)
    cards = shapes.leaves(limbs[-27:], 1500, 0.3, 3)
    grown = Grown({"wood": shapes.tubes(limbs), "leaves": cards})
    organs = grown.anatomy.organ_of_vertex[grown.of("leaves")][::4]
    pivots = grown.planting.frame.outward(grown.anatomy.organs.pivots[organs])
    alone = np.bincount(organs)[organs] == 1
    misses = np.linalg.norm(pivots - cards.points[::4], axis=1)[alone]
    assert np.percentile(misses, 95) < 0.015


@pytest.mark.parametrize("rings", [3, 41])
def test_a_leaf_sways_as_far_as_the_bark_under_it(rings):
    stem = shapes.rod((0, 0, 0), (0, 0, 4), 0.015, rings)
    grown = Grown(
        {"wood": shapes.tube(stem, capped=False), "leaves": shapes.leaves([stem], 8, 0.3)}
    )
    table, places, rows = grown.table, grown.places, grown.bound.rows
    lengths = np.linalg.norm(places - places[table.parent], axis=1) * (table.parent >= 0)
    of_rows = path_sums(table.parent, lengths * table.bendiness[:, 0])
    sways = of_rows[table.tail[rows]] + grown.bound.along * (of_rows - of_rows[table.tail])[rows]
    wood, leaves = grown.of("wood"), grown.of("leaves")
    bark = np.interp(grown.points[leaves][::4, 2], grown.points[wood, 2], sways[wood])
    assert sways[leaves] == pytest.approx(bark.repeat(4), abs=0.004)
