"""A bake of the artist's own motion is out of date once anything changes that motion."""

import bpy
import pytest

import objects
from copying import grown
from growth_addon import api
from scenes import with_nodes

pytestmark = pytest.mark.usefixtures("brief")


def waving(pole):
    pole.modifiers.new("mine", "WAVE")


def by_the_second(pole):
    def drift(tree, mesh):
        seconds = tree.node("GeometryNodeInputSceneTime")[0]
        return tree.moved(mesh, tree.position() + tree.vector(seconds, 0, 0))

    with_nodes(pole, drift)


def with_two_takes(pole):
    pole.shape_key_add(name="Basis")
    key = pole.shape_key_add(name="mine")
    key.data[0].co.x += 1
    for key.value in (0.2, 0.9):
        key.keyframe_insert("value", frame=1)
        data = key.id_data.animation_data
        data.nla_tracks.new().strips.new("take", 1, data.action)
        data.action = None


def tracks(pole):
    return pole.data.shape_keys.animation_data.nla_tracks


def swap_takes(pole):
    first, second = (track.strips[0] for track in tracks(pole)[:2])
    first.action, second.action = second.action, first.action


def in_a_breeze(pole):
    pole.modifiers.new("mine", "SOFT_BODY")
    bpy.ops.object.effector_add(type="WIND")


CHANGES = {
    "longer scene": (waving, lambda _: setattr(bpy.context.scene, "frame_end", 30)),
    "frame rate": (waving, lambda _: setattr(bpy.context.scene.render, "fps", 60)),
    "longer take": (with_two_takes, lambda _: setattr(bpy.context.scene, "frame_end", 30)),
    "nodes' time": (by_the_second, lambda _: setattr(bpy.context.scene.render, "fps", 60)),
    "solo": (with_two_takes, lambda pole: setattr(tracks(pole)[0], "is_solo", True)),
    "swapped takes": (with_two_takes, swap_takes),
    "force": (in_a_breeze, lambda _: setattr(bpy.data.objects["Wind"].field, "strength", 7)),
    "gravity": (in_a_breeze, lambda _: setattr(bpy.context.scene, "use_gravity", False)),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_to_it_outdates_a_bake(pole, name):
    prepare, change = CHANGES[name]
    prepare(pole)
    api.bake_shape_keys(plant := grown(pole), max_keys=3)
    objects.link("bystander", None)
    assert api.status(plant) is api.Status.BAKED
    change(pole)
    assert api.status(plant) is api.Status.RECORDING_CHANGED


def test_a_bake_of_a_plant_with_no_motion_of_its_own_holds_in_a_longer_scene(pole, scene):
    pole.modifiers.new("mine", "SIMPLE_DEFORM")
    api.bake_shape_keys(plant := grown(pole), max_keys=3)
    scene.frame_end = 300
    assert api.status(plant) is api.Status.BAKED
