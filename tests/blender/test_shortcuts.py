"""What the tests share with each other must not change what they see."""

import bpy
import pytest

import objects
import shapes
from growth_addon import api
from looking import MIDDLE, select, snapshot, triangles


def grown_limb(beside_a_wall):
    objects.empty_scene()
    if beside_a_wall:
        bpy.ops.mesh.primitive_cube_add(size=4, location=(2, 0, 2))
    select(objects.add(shapes.tube(shapes.rod((-2, 0, 0), (-0.05, 0, 3), 0.1)), "limb"))
    api.grow(style="DEVELOP")
    return snapshot()["node_groups"], triangles(MIDDLE).tolist()


@pytest.mark.afresh
@pytest.mark.parametrize("beside_a_wall", [False, True])
def test_a_plant_from_shared_work_is_the_same(shortcuts, monkeypatch, beside_a_wall):
    wanted = grown_limb(beside_a_wall)
    for module, name, shortcut in shortcuts:
        monkeypatch.setattr(module, name, shortcut)
    grown_limb(beside_a_wall=False)
    assert grown_limb(beside_a_wall) == wanted


def test_a_snapshot_notices_a_shared_node_group_that_is_left_behind(pole):
    for keeps_group in (False, True):
        before = snapshot()
        api.grow()
        pole.modifiers[0].node_group.use_fake_user = keeps_group
        api.remove()
        assert (snapshot() != before) == keeps_group
