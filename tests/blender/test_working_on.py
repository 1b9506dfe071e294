"""What the artist duplicates, moves or applies after Grow stays theirs."""

import bpy
import numpy as np
import pytest

import objects
from growth_addon import api
from growth_addon.scene.blender import versions
from looking import FIRST, LAST, MIDDLE, same_shape, select, snapshot, triangles
from truth import area

pytestmark = pytest.mark.usefixtures("coarse")


def duplicated(*chosen, linked=False):
    select(*chosen)
    bpy.ops.object.duplicate(linked=linked)
    return list(bpy.context.selected_objects)


@pytest.mark.parametrize("record", [api.bake_shape_keys, api.make_rig])
@pytest.mark.usefixtures("brief")
def test_a_duplicate_of_a_recording_does_not_stand_for_the_plant(pole, record):
    pole.modifiers.new("mine", "MIRROR")
    api.grow()
    record(pole, max_bones=4, max_keys=3)
    copies, before = duplicated(*bpy.context.visible_objects), snapshot()
    for call in (api.remove, api.remove_rig, api.bind, api.grow):
        with pytest.raises(api.GrowthError, match="is a duplicate"):
            call(copies)
    assert snapshot() == before
    api.remove(pole)
    assert set(bpy.context.scene.objects) == {pole, *copies}


@pytest.mark.parametrize("step", [api.bind, api.bake_shape_keys, api.remove])
@pytest.mark.parametrize("painted", [False, True])
@pytest.mark.usefixtures("brief")
def test_a_baked_copy_outlives_its_bake_only_if_it_was_worked_on(pole, tmp_path, step, painted):
    pole.modifiers.new("mine", "MIRROR")
    pole.data.uv_layers.new()
    finished, plant = triangles(LAST), api.grow(max_keys=3)
    api.bake_shape_keys(pole)
    plant.players[0].name = "copy"
    if painted:
        plant.players[0].data.color_attributes.new("paint", "BYTE_COLOR", "CORNER")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "work.blend"))
    step(bpy.data.objects["pole"])
    assert ("copy" in bpy.context.scene.objects) == painted
    assert same_shape(triangles(LAST), finished)


@pytest.mark.usefixtures("brief")
def test_remove_rig_leaves_a_duplicate_of_the_skinned_mesh_with_its_armature(pole):
    plant = api.grow()
    api.make_rig(pole, max_bones=4)
    rig, (skin,) = plant.rig, plant.players
    (copy,) = duplicated(skin)
    api.remove_rig(pole)
    assert set(bpy.context.scene.objects) == {pole, plant.skeleton, copy, rig, skin}
    assert copy.find_armature() == rig


@pytest.mark.parametrize("step", [api.bind, api.remove_shape_keys, api.remove])
@pytest.mark.usefixtures("brief")
def test_a_plant_goes_on_growing_when_its_linked_duplicate_is_unbaked(pole, step):
    one = area(triangles(LAST))
    api.grow()
    api.bake_shape_keys(pole, max_keys=3)
    step(duplicated(pole, linked=True))
    assert area(triangles(FIRST)) == pytest.approx(one * (step is api.remove), abs=1e-4)
    assert area(triangles(LAST)) == pytest.approx(2 * one)


@pytest.mark.usefixtures("brief")
def test_remove_takes_the_baked_copy_of_a_shared_mesh(pole):
    api.grow()
    duplicated(pole, linked=True)
    finished = triangles(LAST)
    api.bake_shape_keys(pole, max_keys=3)
    api.remove(pole)
    assert same_shape(triangles(LAST), finished)


@pytest.mark.parametrize("step", [api.remove, api.bind])
def test_a_tinted_plant_that_is_converted_gets_its_materials_back(pole, scene, step):
    bark = objects.paint(pole, "bark", (0.3, 0.2, 0.1))
    api.grow(tint=True)
    scene.frame_set(LAST)
    bpy.ops.object.convert(target="MESH")
    assert bark not in pole.data.materials[:]
    step(pole)
    assert pole.active_material == bark
    if step is api.remove:
        assert not [each for each in pole.data.attributes if "growth" in each.name]


@pytest.mark.parametrize(("frame", "keyed"), [(FIRST, True), (MIDDLE, False)])
def test_grow_keys_progress_again_only_if_nothing_would_show(pole, scene, frame, keyed):
    api.grow()
    scene.frame_set(frame)
    pole.animation_data_clear()
    api.grow()
    assert bool(versions.all_curves(pole)) == keyed
    assert area(triangles(LAST)) > 0.5


def test_a_rig_follows_progress_that_repeats(pole):
    api.grow(frame_end=25)
    versions.all_curves(pole)[0].modifiers.new("CYCLES")
    live = area(triangles(LAST))
    api.make_rig(pole, max_bones=8)
    assert area(triangles(LAST)) == pytest.approx(live, rel=0.15)


def read_by_leaves(wood, leaves):
    wrap = leaves.modifiers.new("mine", "SHRINKWRAP")
    wrap.target, wrap.show_viewport, wrap.show_render = wood, False, False
    return [wood, leaves]


def with_child(wood, leaves):
    leaves.parent = wood
    return read_by_leaves(wood, leaves)


def instanced(*both):
    collection = bpy.data.collections.new("tree")
    for obj in both:
        bpy.context.scene.collection.objects.unlink(obj)
        collection.objects.link(obj)
    empty = objects.link("instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    return [empty]


@pytest.mark.parametrize("applied", [False, True])
@pytest.mark.parametrize("arrange", [read_by_leaves, with_child, instanced])
def test_remove_leaves_a_moved_stand_in_where_it_stood(leafy, arrange, applied):
    leafy[0].location, leafy[0].rotation_euler.z = (0.1, 0, 0), 0.1
    chosen = arrange(*leafy)
    plant = api.grow(chosen, detail=0.3)
    assert set(plant.players) != set(chosen)
    before = triangles(LAST)
    select(*plant.players)
    bpy.ops.transform.translate(value=(5, 1, 0))
    if applied:
        select(*set(plant.players) - set(chosen))
        bpy.ops.object.transform_apply()
    api.remove(chosen)
    assert same_shape(triangles(FIRST), before + np.array((5, 1, 0)), 1e-3)


def test_an_instance_stays_put_when_the_objects_in_its_collection_have_moved(leafy):
    (empty,) = instanced(*leafy)
    api.grow(empty, detail=0.3)
    for obj in leafy:
        obj.location.x = 3
    api.remove(empty)
    assert not any(empty.location)


def test_a_stand_in_goes_into_the_collection_to_which_its_original_is_moved(scene):
    bpy.ops.surface.primitive_nurbs_surface_cylinder_add()
    original, other = bpy.context.object, bpy.data.collections.new("other")
    scene.collection.children.link(other)
    (stand_in,) = api.grow(original).players
    stand_in.users_collection[0].objects.unlink(original)
    other.objects.link(original)
    api.refresh()
    assert stand_in.users_collection == (other,)


def test_remove_takes_the_keys_and_drivers_that_convert_to_mesh_has_left(pole, twig, scene):
    api.grow([pole, twig])
    scene.frame_set(LAST)
    select(pole, twig)
    bpy.ops.object.convert(target="MESH")
    api.remove(pole)
    assert not (pole.animation_data or twig.animation_data)
