"""Each main job once, on a small plant. `tools/run.py releases` runs these on other Blenders."""

import addon_utils
import bpy
import numpy as np
import pytest

import growth_addon
import objects
from glb import read_glb
from growth_addon import api
from growth_addon.scene.blender import randoms
from instances import instance_tops
from looking import FIRST, LAST, MIDDLE, assert_grows, same_shape, select, triangles
from truth import area


@pytest.fixture
def finished():
    """The triangles of a small tree, which has been given to Grow."""
    select(*objects.leafy_tree(leaves=30, levels=1))
    whole = triangles(LAST)
    assert bpy.ops.growth.grow() == {"FINISHED"}
    return whole


@pytest.fixture
def brief(finished, scene):
    """A bake, a rig and an export take their time by the frame, which adds up under emulation."""
    scene.frame_end = 5
    api.configure(frame_end=5)


def test_enable():
    def refuse(error):
        raise error

    growth_addon.unregister()
    try:
        assert addon_utils.enable("growth_addon", handle_error=refuse)
        assert bpy.context.scene.growth.youth > 0
        addon_utils.disable("growth_addon", handle_error=refuse)
        assert not hasattr(bpy.context.scene, "growth")
    finally:
        growth_addon.register()


def test_grow(finished):
    assert_grows(finished)
    api.remove()
    assert same_shape(triangles(FIRST), finished)


@pytest.mark.usefixtures("brief")
def test_bake(finished):
    live = triangles(3)
    api.bake_shape_keys()
    assert api.status() is api.Status.BAKED
    assert area(triangles(FIRST)) < 1e-6
    assert area(triangles(3)) == pytest.approx(area(live), rel=0.1)
    assert same_shape(triangles(LAST), finished)


@pytest.mark.usefixtures("brief")
def test_rig(finished):
    api.make_rig(max_bones=16)
    assert len(bpy.data.armatures) == 1
    assert area(triangles(FIRST)) < 0.01 * area(finished)
    assert same_shape(triangles(LAST), finished, 1e-3)


# Blender 5.3's own FBX exporter sets an array's shape, of which numpy 2.5 and later warn.
@pytest.mark.filterwarnings("ignore:Setting the shape:DeprecationWarning:io_scene_fbx")
@pytest.mark.usefixtures("brief")
def test_export(tmp_path):
    api.export(tmp_path / "morphs.glb")
    api.export(tmp_path / "rig.glb", rig=True, max_bones=16)
    api.export(tmp_path / "shader.glb", engine="godot")
    api.export(tmp_path / "morphs.fbx")
    morphs, rig, shader = (
        read_glb(tmp_path / f"{name}.glb")[0] for name in ("morphs", "rig", "shader")
    )
    assert morphs["animations"] and morphs["meshes"][0]["primitives"][0]["targets"]
    assert rig["animations"] and rig["skins"]
    assert "TEXCOORD_3" in shader["meshes"][0]["primitives"][0]["attributes"]
    assert (tmp_path / "shader.growth.png").exists()
    assert b"BlendShapeChannel" in (tmp_path / "morphs.fbx").read_bytes()


def test_field(finished):
    plant = bpy.context.selected_objects
    bpy.ops.mesh.primitive_plane_add(size=30)
    field = api.scatter(plant, bpy.context.object, count=7).object
    young, old = (instance_tops(field, frame) for frame in (MIDDLE, LAST))
    assert len(old) == 7
    assert young[:, 2].sum() < old[:, 2].sum()


def test_render(finished, scene, tmp_path):
    objects.front_camera(32)
    covered = []
    for frame in (FIRST, MIDDLE, LAST):
        scene.frame_set(frame)
        scene.render.filepath = str(tmp_path / f"{frame}.png")
        bpy.ops.render.render(write_still=True)
        covered.append(np.sum(bpy.data.images.load(scene.render.filepath).pixels[:][3::4]))
    assert 0 == covered[0] < covered[1] < covered[2]


def test_save(finished, tmp_path):
    middle = triangles(MIDDLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "tree.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "tree.blend"))
    assert api.status() is api.Status.GROWING
    assert same_shape(triangles(MIDDLE), middle)


def test_random_numbers(pole):
    empty = objects.link("instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections.new("own")
    for obj in (objects.link("first", None), pole):
        empty.instance_collection.objects.link(obj)
    items = bpy.context.evaluated_depsgraph_get().object_instances
    (word,) = (item.random_id for item in items if item.is_instance and item.object.type == "MESH")
    assert randoms.in_collection(pole, empty) == randoms.share_of(word)
