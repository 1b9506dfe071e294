"""Each plant of a selection is read by itself."""

from functools import cache

import numpy as np
import pytest

import garden
import shapes
from core.growing import Grown
from core.specimens import UP, around, ball, bloom, card, foliage, leaf, pole, stick, turned
from growth_addon.core import planting
from growth_addon.core.parts import plants
from growth_addon.core.parts.kinds import Kind

FLOWER = {"stalk": pole(0, 0.04), "leaves": foliage([1, 1.5, 2, 2.5]), "petals": bloom(4 * UP)}
OAK = pole(0, 0.6, 14) + stick(12 * UP, (7, 0, 15), 0.3) + ball((7, 0, 15), 3)


def flower_at(x, y=0):
    return shapes.merged(list(FLOWER.values())).moved((x, y, 0))


def count(model, **hints):
    return len(Grown(model, detail=0.3, **hints).planting.plants)


@cache
def alone():
    return Grown({name: shape.triangulated() for name, shape in FLOWER.items()}, detail=0.4)


@pytest.mark.parametrize("x", [-20, -6], ids=["apart", "under its crown"])
def test_a_plant_beside_a_tree_has_the_table_that_it_has_alone(x):
    grown = Grown({"oak": OAK.moved((x, 0, 0)).triangulated()} | FLOWER, detail=0.4)
    own, rows = ~grown.of("oak"), alone().bound.rows
    assert len(grown.planting.plants) == 2
    assert np.array_equal(grown.bound.kinds[own], alone().bound.kinds)
    for name in ("step", "step_develop", "onset", "span", "room", "bend", "bendiness", "area"):
        ours, theirs = (getattr(each.table, name) for each in (grown, alone()))
        assert ours[grown.bound.rows[own]] == pytest.approx(theirs[rows], abs=1e-3), name
    assert grown.places[grown.bound.rows[own]] == pytest.approx(alone().places[rows], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_bed_has_as_many_plants_as_were_put_in_it_and_a_sound_table(seed):
    random = np.random.default_rng(seed)
    spots = random.permutation(np.indices((3, 3)).reshape(2, -1).T)[: random.integers(2, 6)]
    bed = [flower_at(0).moved((*(3 * at), 0), random.uniform(0.3, 1.5)) for at in spots]
    grown = Grown({str(number): each for number, each in enumerate(bed)}, detail=0.25)
    table, carried = grown.table, grown.table.parent >= 0
    owners = [set(table.plant[grown.bound.rows[grown.of(name)]]) for name in grown.model]
    assert sorted(owners, key=min) == [{number} for number in range(len(bed))]
    assert np.array_equal(table.plant[table.parent[carried]], table.plant[carried])
    assert (np.diff(table.rigid * 1) >= 0).all()
    assert np.bincount(table.plant, table.area) == pytest.approx(1)


def block(x, y, height):
    return turned([(0.2, 0), (0.2, height)], 4).moved((x, y, 0))


ONE = {
    "tuft": shapes.merged(list(garden.grass(0, blades=12, radius=0.15).values())),
    "stems of one bush": flower_at(0) + flower_at(0.3),
    "stray leaf in the air": flower_at(0) + leaf((1, 0, 3), (1.4, 0, 3)),
    "speck": flower_at(0) + ball((1.5, 0, 0.02), 0.02),
    "columns": shapes.merged([block(x, y, 2) for x in (0, 3) for y in (0, 3)]),
    "two in a pot": shapes.merged(
        [flower_at(-0.5), flower_at(0.5), turned([(0.9, -0.1), (1.1, 0.6), (1, 0.6), (0.9, 0.1)])]
    ),
}


@pytest.mark.parametrize("name", ONE)
def test_what_belongs_together_stays_whole(name):
    assert count(ONE[name]) == 1


def test_a_speck_on_the_ground_is_no_root():
    assert len(Grown(ONE["speck"], detail=0.3).roots) == 1


@pytest.mark.parametrize(
    ("hints", "plants"),
    [
        ({"links": np.array([[(5, 0, 1), (0, 0, 1)]])}, 1),
        ({"roots": np.zeros((1, 3))}, 1),
        ({"roots": np.array([(0, 0, 0), (5, 0, 0)])}, 2),
        ({"marked_roots": np.array([(5, 0, 2.0)])}, 2),
    ],
)
def test_marks_may_join_plants(hints, plants):
    assert count(flower_at(0) + flower_at(5), **hints) == plants


def test_a_marked_root_goes_to_its_own_plant():
    grown = Grown(flower_at(0) + flower_at(5), marked_roots=np.array([(5, 0, 3.0)]), detail=0.3)
    assert grown.roots[:, 2] == pytest.approx([0, 3], abs=0.15)


def test_a_crowd_shares_its_cells_and_a_greater_one_is_read_together(monkeypatch):
    row = shapes.merged([flower_at(3 * x) for x in range(4)])
    full = Grown(row, detail=0.3).planting.plants[0].wood.cell_graph.spacing
    monkeypatch.setattr(planting, "_FULL_DETAIL", 1)
    assert Grown(row, detail=0.3).planting.plants[0].wood.cell_graph.spacing > 1.5 * full
    monkeypatch.setattr(plants, "MOST_PLANTS", 3)
    assert count(row) == 1


def test_a_bush_of_cards_spreads_from_its_middle():
    rings = [(0.3, 1, 3), (0.8, -1, 7), (1.3, 1, 11)]
    cards = [
        card(reach * out + 0.3 * UP, 0.3 * (out + lean * UP), 0.3 * np.cross(out, UP))
        for reach, lean, number in rings
        for out in around(number)
    ]
    grown = Grown(shapes.merged(cards), detail=0.3)
    assert grown.kinds("all") == {Kind.LEAF}
    assert np.hypot(*grown.roots[:, :2].T).max() < 0.6
    inner, middle, outer = np.split(grown.table.onset[grown.bound.rows[::4]], [3, 10])
    assert inner.max() < middle.min() <= middle.max() < outer.min()
