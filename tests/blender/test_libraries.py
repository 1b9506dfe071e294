"""Plants and fields that are linked from other files."""

import bpy
import pytest

import objects
import shapes
from growth_addon import api

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


def save_as_asset(path, name):
    """With all the scene's own objects in a collection."""
    scene = bpy.context.scene
    scene.collection.children.link(collection := bpy.data.collections.new(name))
    for obj in list(scene.collection.objects):
        collection.objects.link(obj)
        scene.collection.objects.unlink(obj)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def linked(path, name):
    objects.empty_scene(9)
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.collections = [name]
    return wanted.collections[0]


def test_an_override_of_several_objects_is_one_plant_after_it_is_reopened(leafy, tmp_path):
    api.grow()
    save_as_asset(tmp_path / "asset.blend", "asset")
    linked(tmp_path / "asset.blend", "asset").override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.revert_mainfile()
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.visible_get()]
    assert list(map(api.status, meshes)) == [api.Status.GROWING] * 2
    api.configure(meshes[1], girth=0.9)
    assert api.get_settings(meshes[0])["girth"] == pytest.approx(0.9)


def test_an_overridden_rig_keeps_its_plant_however_often_it_is_reopened(pole, tmp_path):
    api.make_rig(api.grow(frame_end=3), max_bones=3)
    save_as_asset(tmp_path / "asset.blend", "asset")
    linked(tmp_path / "asset.blend", "asset").override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    for _ in range(3):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.revert_mainfile()
        assert api.status(bpy.context.scene.objects["pole"]) is api.Status.RIGGED


def taller(pole):
    pole.data.vertices[405].co.z += 1
    api.bind(pole)


EDITS = {
    "material": lambda pole: objects.paint(pole, "red", (1, 0, 0)),
    "mesh": taller,
    "style": lambda pole: api.configure(pole, style="INFLATE"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_linked_field_says_when_its_plant_has_changed_in_a_library(pole, tmp_path, edit):
    asset, hill = tmp_path / "asset.blend", tmp_path / "hill.blend"

    def status_in_a_shot():
        collection = linked(hill, "hill")
        bpy.context.scene.collection.children.link(collection)
        return api.status(bpy.data.objects["ground Field"])

    api.grow()
    save_as_asset(asset, "asset")
    plants = linked(asset, "asset")
    bpy.context.scene.collection.children.link(plants)
    api.scatter([plants.objects["pole"]], objects.add(shapes.sheet(1), "ground"), count=2)
    save_as_asset(hill, "hill")
    assert status_in_a_shot() is api.Status.GROWING
    bpy.ops.wm.open_mainfile(filepath=str(asset))
    EDITS[edit](bpy.data.objects["pole"])
    bpy.ops.wm.save_mainfile()
    assert status_in_a_shot() is api.Status.LIBRARY_CHANGED
    bpy.ops.wm.open_mainfile(filepath=str(hill))
    bpy.ops.wm.save_mainfile()
    assert status_in_a_shot() is api.Status.GROWING


def test_a_linked_plant_says_when_a_material_has_changed_in_a_library(pole, tmp_path):
    paints, asset = str(tmp_path / "paints.blend"), str(tmp_path / "asset.blend")

    def save_paint(colour):
        material = bpy.data.materials.new("paint")
        material.diffuse_color = colour
        bpy.data.libraries.write(paints, {material}, fake_user=True)
        bpy.data.materials.remove(material)

    def status_when_linked():
        objects.empty_scene()
        with bpy.data.libraries.load(asset, link=True) as (_, wanted):
            wanted.objects = ["pole"]
        bpy.context.scene.collection.objects.link(wanted.objects[0])
        return api.status(wanted.objects[0])

    save_paint((1, 0, 0, 1))
    with bpy.data.libraries.load(paints, link=True) as (_, wanted):
        wanted.materials = ["paint"]
    pole.data.materials.append(wanted.materials[0])
    api.grow(tint=True)
    bpy.ops.wm.save_as_mainfile(filepath=asset)
    assert status_when_linked() is api.Status.GROWING
    objects.empty_scene()
    save_paint((0, 0, 1, 1))
    assert status_when_linked() is api.Status.LIBRARY_CHANGED
