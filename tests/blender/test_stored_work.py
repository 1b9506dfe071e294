"""Files saved by each release must play and take edits in every later one."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from growth_addon import api
from growth_addon.scene.store import records
from looking import FIRST, LAST, MIDDLE, assert_grows, points_of, triangles

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=range(1, records.FORMAT + 1))
def players(request):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"format_{request.param}.blend"))
    return [obj for obj in bpy.context.scene.objects if "halfway" in obj]


def test_it_plays_as_it_did(players):
    assert len(players) == 4
    for obj in players:
        assert np.allclose(points_of(obj, MIDDLE).ravel(), obj["halfway"], atol=1e-4)
    states = sorted(api.status(obj).name for obj in players)
    assert states == ["BAKED", "GROWING", "GROWING", "GROWING"]


def test_it_can_be_edited_bound_again_and_removed(players):
    finished, leaves = triangles(LAST), bpy.data.objects["Leaves"]
    assert api.get_settings(leaves).items() >= {"girth": 0.5, "seed": 3, "frame_end": LAST}.items()
    api.configure(leaves, leaf_delay=1)
    assert not np.allclose(points_of(leaves, MIDDLE).ravel(), leaves["halfway"], atol=1e-4)
    for obj in players:
        api.bind(obj)
    assert_grows(finished)
    api.remove(players)
    assert len(triangles(FIRST)) == len(finished)
    assert sorted(bpy.data.objects.keys()) == ["Baked", "Leaves", "Mirrored", "Wood"]
    assert (len(bpy.data.node_groups), len(bpy.data.actions)) == (0, 1)
