"""What artists do to a plant after growing it."""

import bpy
import numpy as np
import pytest

import awkward
import objects
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.playback import modifiers as playback
from looking import (
    FIRST,
    LAST,
    MIDDLE,
    assert_grows,
    grown,
    points_of,
    same_shape,
    select,
    snapshot,
    triangles,
)
from truth import area


@pytest.fixture
def arrayed(pole):
    pole.modifiers.new("array", "ARRAY").relative_offset_displace = (2, 0, 0)
    return pole


def finished_without_growth():
    api.remove()
    return triangles(LAST)


def more_copies(obj):
    obj.modifiers["array"].count = 4


def new_material(obj):
    objects.paint(obj, "red", (1, 0, 0))


def new_uvs(obj):
    obj.data.uv_layers.new()


@pytest.mark.parametrize("edit", [more_copies, new_material, new_uvs])
def test_any_edit_of_an_original_is_noticed_and_taken_in(arrayed, edit):
    api.grow()
    edit(arrayed)
    assert api.status() is api.Status.MESH_CHANGED
    mesh = api.bind().lead.data
    assert list(mesh.materials) == list(arrayed.data.materials)
    assert len(mesh.uv_layers) == len(arrayed.data.uv_layers)
    assert same_shape(triangles(LAST), finished_without_growth())


def test_a_joined_plant_stays_put_when_its_originals_change(crowd):
    for index, obj in enumerate(crowd):
        obj.location.x = index / 100
    api.grow()
    bpy.data.objects.remove(crowd[0])
    crowd[5].location.z = 0.3
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert same_shape(triangles(LAST), finished_without_growth())


def test_painting_on_a_stand_in_outlives_an_edit_of_the_original(arrayed):
    stand_in = api.grow().lead
    stand_in.vertex_groups.new(name="slow").add(list(range(100, 200)), 0.6, "REPLACE")
    objects.paint(stand_in, "red", (1, 0, 0))
    api.configure(delay_group="slow")
    more_copies(arrayed)
    api.bind()
    assert stand_in.vertex_groups["slow"].weight(150) == pytest.approx(0.6)
    assert stand_in.active_material.name == "red"
    assert len(stand_in.data.vertices) == 4 * len(arrayed.data.vertices)


def test_a_stand_in_renders_like_its_original_which_stays_hidden(arrayed):
    arrayed.visible_shadow, arrayed["tint"] = False, 0.5
    for name in ("hide_viewport", "hide_render"):
        arrayed.keyframe_insert(name, frame=1)
    finished, before = triangles(LAST), snapshot()
    api.grow()
    stand_in = api.bind().lead
    assert (stand_in.visible_shadow, stand_in["tint"]) == (False, 0.5)
    assert_grows(finished)
    assert arrayed.hide_render
    api.remove()
    assert snapshot() == before


def test_joining_keeps_named_and_default_uv_sets(crowd):
    for obj, names in ((crowd[0], "A"), (crowd[1], "AB")):
        for name in names:
            obj.data.uv_layers.new(name=name).uv[0].vector = (ord(name), 0)
            obj.data.uv_layers[name].active_render = True
    corner, layers = len(crowd[0].data.loops), api.grow(crowd).lead.data.uv_layers
    default = next(layer for layer in layers if layer.active_render)
    assert [layer.uv[corner].vector.x for layer in (layers["A"], layers["B"], default)] == [
        65,
        66,
        66,
    ]


@pytest.mark.parametrize("call", [api.grow, api.bind, api.remove])
def test_a_copy_of_one_part_is_a_plant_by_itself(leafy, call):
    api.grow()
    select(leafy[1])
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    call(copy)
    assert api.status(leafy[0]) is api.Status.GROWING
    assert not any(grown(obj, FIRST).all() for obj in leafy)
    assert grown(copy, FIRST).all() == (call is api.remove)
    assert grown(copy, LAST).all()


@pytest.mark.parametrize("call", [api.grow, api.remove])
def test_a_part_whose_lead_is_gone_can_be_mended(leafy, call):
    bpy.data.objects.remove(api.grow().lead)
    call(leafy[1])
    assert grown(leafy[1], LAST).all()
    assert len(leafy[1].modifiers) == (call is api.grow)


def test_keying_progress_on_an_animated_object_adds_to_the_growth(pole):
    pole.keyframe_insert("location", frame=1)
    before = snapshot()
    api.grow()
    api.configure(progress=0)
    pole.keyframe_insert(versions.input_path(playback.modifier_of(pole), "Progress"), frame=100)
    bpy.context.view_layer.update()
    assert [area(triangles(frame)) > 1 for frame in (FIRST, LAST, 100)] == [False, True, False]
    api.remove()
    assert snapshot() == before


@pytest.mark.parametrize("way", ["hide_viewport", "exclude"])
def test_a_part_in_a_hidden_collection_is_baked_too(leafy, scene, way):
    api.grow()
    wanted = points_of(leafy[1], 40)
    scene.collection.children.link(collection := bpy.data.collections.new("away"))
    collection.objects.link(leafy[1])
    scene.collection.objects.unlink(leafy[1])
    owner = (
        bpy.context.view_layer.layer_collection.children["away"] if way == "exclude" else collection
    )
    setattr(owner, way, True)
    api.bake_shape_keys(leafy[0])
    assert leafy[1].users_collection == (collection,)
    setattr(owner, way, False)
    assert np.allclose(points_of(leafy[1], 40), wanted, atol=0.05)


def test_growing_switches_the_modifier_back_on(pole):
    finished = triangles(LAST)
    api.grow()
    pole.modifiers[0].show_viewport = False
    api.grow()
    assert_grows(finished)


def test_a_baked_plant_refuses_retiming_and_survives_renamed_keys(pole):
    before = snapshot()
    api.grow()
    api.bake_shape_keys()
    with pytest.raises(api.GrowthError, match="Remove Shape Keys"):
        api.configure(frame_end=30)
    pole.data.shape_keys.key_blocks[1].name = "seed"
    api.remove()
    assert snapshot() == before


def test_an_appended_plant_plays_and_is_removed_cleanly(tree, tmp_path):
    api.grow()
    middle = triangles(MIDDLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plant.blend"), copy=True)
    objects.empty_scene()
    bpy.ops.wm.append(directory=str(tmp_path / "plant.blend/Object"), filename="tree")
    assert same_shape(triangles(MIDDLE), middle)
    api.bind(bpy.data.objects["tree"])
    api.remove(bpy.data.objects["tree"])
    assert bpy.data.objects.keys() == ["tree"]
    assert np.allclose(
        attributes.positions(bpy.data.objects["tree"].data), awkward.TREE.points, atol=1e-6
    )
