"""What the artist has done to the objects that show a plant outlasts those objects."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from copying import COPYING, as_baked_copy, grown
from growth_addon import api
from growth_addon.scene.blender import drivers, versions
from growth_addon.scene.blender.node_builder import Tree
from growth_addon.scene.store import controls, stack
from looking import LAST, evaluated, rendered, select
from scenes import with_nodes
from shading import glowing

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


def played(plant, follower):
    found = []
    for frame in range(1, 14):
        bpy.context.scene.frame_set(frame)
        values = api.get_settings(plant)
        found.append([*map(values.get, ("progress", "girth", "bloom")), follower.location.z])
    return np.array(found)


@pytest.mark.parametrize("on_a_track", [False, True])
def test_keys_and_drivers_go_over_to_a_new_lead(pole, twig, on_a_track):
    for obj in (pole, twig) if on_a_track else ():
        obj.keyframe_insert("color")
    plant = grown(pole, twig)
    api.configure(plant, frame_end=12)
    modifier = stack.modifier_of(lead := plant.lead)
    path = controls.progress_path(modifier)
    curve = next(each for each in versions.all_curves(lead) if each.data_path == path)
    curve.keyframe_points.insert(4, 0.8).interpolation = "BOUNCE"
    lead.driver_add(versions.input_path(modifier, "Girth")).driver.expression = "frame / 20"
    drivers.pass_on(
        (follower := objects.link("follower", None)).driver_add("location", 2), lead, path
    )
    before = played(plant, follower)
    plant = api.grow(other := twig if lead == pole else pole)
    assert plant.lead == other
    assert np.allclose(played(plant, follower), before, atol=1e-5)


def test_a_field_keeps_a_plant_that_gets_a_new_lead(pole, twig):
    plant = grown(pole, twig)
    field = api.scatter(plant, objects.add(shapes.sheet(2)), count=1)
    api.grow(twig if plant.lead == pole else pole)
    assert api.status(field) is api.Status.GROWING


def test_a_growth_instances_node_is_named_when_its_plant_gets_a_new_lead(pole, twig):
    lead = (plant := grown(pole, twig)).lead
    api.add_instances_node(bpy.data.node_groups.new("forest", "GeometryNodeTree"), plant)
    api.grow(twig if lead == pole else pole)
    assert any("Growth Instances node" in each for each in api.take_warnings())


def sort(shown):
    bpy.context.scene.collection.children.link(new := bpy.data.collections.new("asset"))
    for obj in shown:
        bpy.context.scene.collection.objects.unlink(obj)
        new.objects.link(obj)
    return new


def move_to_a_new_collection(shown):
    sort(shown).hide_render = True


def switch_off(shown):
    for obj in shown:
        obj.hide_render = True


@pytest.mark.parametrize("put_away", [move_to_a_new_collection, switch_off])
def test_originals_go_where_their_stand_in_was_put(throng, put_away):
    put_away((plant := grown(*throng)).players)
    glowing(throng[5], "ShaderNodeTexCoord", "Object")
    for obj in throng[6:100]:
        obj.visible_shadow = False
    plant = api.bind(plant)
    assert len(plant.players) > 3
    assert not len(rendered(LAST))
    api.remove(plant)
    assert not len(rendered(LAST))


@pytest.mark.parametrize("copy", COPYING[1:])
@pytest.mark.parametrize("put_away", [move_to_a_new_collection, switch_off])
def test_the_live_plant_comes_back_where_its_recording_was_put(pole, put_away, copy):
    copy(plant := grown(pole))
    put_away(plant.players)
    api.remove_rig(plant)
    assert pole.visible_get()
    assert not len(rendered(LAST))


def test_an_original_that_is_shown_to_be_edited_stays_out_of_renders(throng):
    grown(*throng)
    throng[5].hide_viewport = throng[5].hide_render = False
    assert not np.ptp(rendered(1), axis=1).any()
    assert throng[5].visible_get()


def test_a_duplicate_that_cannot_show_its_objects_says_what_to_do(throng):
    select(*grown(*throng).players)
    bpy.ops.object.duplicate()
    throng[5].visible_shadow = False
    with pytest.raises(api.GrowthError, match="duplicate it again"):
        api.bind()


@pytest.mark.parametrize("late", [False, True])
def test_nodes_that_select_by_a_material_still_find_it_on_a_tinted_plant(pole, late):
    def dew(tree: Tree, _):
        wet = tree.node("GeometryNodeMaterialSelection", {0: bark})[0]
        return tree.only(tree.geometry_of(pole), wet, "FACE")

    bark = objects.paint(pole, "bark", (1, 0, 0))
    late and api.grow(pole, tint=True)
    with_nodes(drops := objects.link("dew", bpy.data.meshes.new("dew")), dew)
    api.take_warnings()
    api.refresh() if late else api.grow(pole, tint=True)
    assert len(evaluated(drops, LAST).data.polygons) == len(pole.data.polygons)
    assert any('"bark" gets no tint' in each for each in api.take_warnings())


def test_a_second_bake_takes_the_name_of_the_first_and_says_nothing(pole):
    as_baked_copy(plant := grown(pole))
    api.take_warnings()
    api.bake_shape_keys(plant, max_keys=3)
    assert ([obj.name for obj in plant.players], api.take_warnings()) == (["pole Baked"], [])


@pytest.mark.parametrize("work", ["marker", "named by the scene"])
def test_a_baked_copy_is_kept_for_what_changes_no_picture(pole, scene, work):
    as_baked_copy(plant := grown(pole))
    (copy,) = plant.players
    if work == "marker":
        copy.data.shape_keys.animation_data.action.pose_markers.new("mine")
    else:
        scene["hero"] = copy
    api.remove_shape_keys(plant)
    assert "pole Baked" in scene.objects


def reverse(data):
    data.nla_tracks[0].strips[0].use_reverse = True


def trim(data):
    data.nla_tracks[0].strips[0].frame_end_ui = 5


def repeat(data):
    (strip := data.nla_tracks[0].strips[0]).scale, strip.repeat = 0.5, 3


def come_back(data):
    (track,) = data.nla_tracks
    track.strips.new("back", 10, track.strips[0].action).use_reverse = True


def take_again(data):
    data.id_data.keyframe_insert(controls.progress_path(stack.modifier_of(data.id_data)), frame=4)
    data.nla_tracks[0].mute = True


def sample(data):
    versions.curves_of(data.nla_tracks[0].strips[0])[0].convert_to_samples(1, 9)


def key_its_time(data):
    (strip := data.nla_tracks[0].strips[0]).use_animated_time = True
    for frame, strip.strip_time in ((1, 1), (4, 8), (9, 3)):
        strip.keyframe_insert("strip_time", frame=frame)


def cycle_beside_another_action(data):
    data.action = data.nla_tracks[0].strips[0].action
    data.nla_tracks.remove(data.nla_tracks[0])
    versions.curves_of(data)[0].modifiers.new("CYCLES")
    for obj in bpy.context.scene.objects:
        obj == data.id_data or obj.keyframe_insert("color")


@pytest.mark.parametrize(
    "edit",
    [
        reverse,
        trim,
        repeat,
        come_back,
        take_again,
        sample,
        key_its_time,
        cycle_beside_another_action,
    ],
)
def test_takes_go_over_to_a_new_lead(pole, twig, edit):
    data = (plant := grown(pole, twig)).lead.animation_data
    data.nla_tracks.new().strips.new("take", 1, data.action)
    data.action = None
    edit(data)
    before = played(plant, pole)
    plant = api.grow(twig if plant.lead == pole else pole)
    assert np.allclose(played(plant, pole), before, atol=1e-5)


def homes(*objects_):
    return [
        [each.name for each in obj.users_collection if "Growth" not in each.name]
        for obj in objects_
    ]


@pytest.mark.parametrize("some", [slice(1, 100), slice(100, None)])
def test_originals_that_the_artist_has_sorted_stay_so(throng, some):
    plant = grown(*throng)
    sort(throng[some])
    before = homes(*throng)
    api.refresh()
    assert api.status(plant) is api.Status.SHARING_CHANGED
    api.bind(plant)
    assert homes(*throng) == before


@pytest.mark.parametrize("first", [False, True])
def test_live_objects_that_were_sorted_under_a_rig_stay_so(pole, twig, first):
    api.make_rig(plant := grown(pole, twig), max_bones=3)
    sort([pole if first else twig])
    before = homes(pole, twig)
    api.refresh()
    api.remove_rig(plant)
    assert homes(pole, twig) == before


def test_a_second_bake_goes_where_the_first_was_put(pole):
    as_baked_copy(plant := grown(pole))
    sort(plant.players)
    api.bake_shape_keys(plant, max_keys=3)
    assert homes(*plant.players) == [["asset"]]


def test_nodes_that_select_by_a_material_still_find_it_on_a_tinted_field(pole):
    def snow(tree: Tree, _):
        plants = tree.node("GeometryNodeRealizeInstances", {0: tree.geometry_of(field.object)})[0]
        return tree.only(plants, tree.node("GeometryNodeMaterialSelection", {0: bark})[0], "FACE")

    bark = objects.paint(pole, "bark", (1, 0, 0))
    field = api.scatter(api.grow(pole, tint=True), objects.add(shapes.sheet(2)), count=1)
    with_nodes(flakes := objects.link("snow", bpy.data.meshes.new("snow")), snow)
    api.refresh()
    assert len(evaluated(flakes, LAST).data.polygons) == len(pole.data.polygons)
    api.refresh()
    assert ['"bark" gets no tint' in each for each in api.take_warnings()] == [True]


def test_a_rig_warns_of_nodes_that_read_its_collection(pole):
    sort([pole])
    read = {0: bpy.data.collections["asset"]}
    moss = objects.link("moss", bpy.data.meshes.new("moss"))
    with_nodes(moss, lambda tree, _: tree.node("GeometryNodeCollectionInfo", read)[0])
    api.make_rig(grown(pole), max_bones=3)
    assert any('"moss" read "asset"' in each for each in api.take_warnings())
    api.refresh()
    assert not api.take_warnings()


def test_originals_stay_out_of_a_collection_that_nodes_read_until_they_are_back(throng, scene):
    plant = grown(*throng)
    scene.collection.children.link(read := bpy.data.collections.new("read"))
    for obj in (shown := plant.players):
        read.objects.link(obj)
    forest = objects.link("forest", bpy.data.meshes.new("forest"))
    with_nodes(forest, lambda tree, _: tree.node("GeometryNodeCollectionInfo", {0: read})[0])
    api.bind(plant)
    assert set(read.objects) == set(shown)
    api.remove(plant)
    assert set(read.objects) == set(throng)


def test_originals_go_to_a_second_scene_with_their_stand_in(throng):
    plant, second = grown(*throng), bpy.data.scenes.new("second")
    for obj in plant.players:
        second.collection.objects.link(obj)
    api.remove(plant)
    assert set(second.objects) == set(throng)


def test_grow_says_when_a_solo_track_silences_its_keys(pole):
    pole.keyframe_insert("color")
    pole.animation_data.nla_tracks.new().is_solo = True
    grown(pole)
    assert any("Solo" in each for each in api.take_warnings())


def test_a_rig_is_not_outdated_by_switching_its_collection_off(pole):
    home = sort([pole])
    api.make_rig(plant := grown(pole), max_bones=3)
    home.hide_render = True
    assert api.status(plant) is api.Status.RIGGED
