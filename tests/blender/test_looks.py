"""What plays for an object renders with that object's own settings."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import objects
import shapes
from copying import COPYING, as_baked_copy, as_it_is, grown, in_a_field, is_like
from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.scene.blender.attributes import Attribute
from growth_addon.scene.blender.node_builder import Tree
from growth_addon.scene.stand_ins import views
from looking import LAST, same_shape, select, snapshot, triangles, view_of
from shading import glowing, hues, picture

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")
RECORDING = COPYING[1:]


@pytest.mark.parametrize("copy", COPYING[::2])
@pytest.mark.parametrize("output", ["Color", "Alpha", "Object Index", "Location"])
def test_object_info_gives_each_object_its_own_even_if_zero(pole, twig, output, copy):
    glowing(pole, "ShaderNodeObjectInfo", output)
    twig.data.materials.append(pole.active_material)
    pole.color, twig.color, pole.pass_index = (1, 0, 0, 1), (0, 0, 0, 0), 1
    plant, wanted = grown(pole, twig), picture(LAST)
    copy(plant)
    assert is_like(wanted)


@pytest.mark.parametrize("copy", RECORDING)
def test_a_keyed_colour_plays_on_a_recording(pole, twig, copy):
    glowing(twig, "ShaderNodeObjectInfo", "Color")
    for frame, twig.color in ((10, (0, 1, 0, 1)), (20, (1, 0, 0, 1))):
        twig.keyframe_insert("color", frame=frame)
    copy(grown(pole, twig))
    assert (hues(10), hues(20)) == ({"G"}, {"R"})


def test_a_material_that_comes_to_read_a_property_is_followed_or_said(pole, twig):
    twig["mine"] = (0.0, 0.0, 1.0)
    node = glowing(twig, "ShaderNodeAttribute", "Color")
    api.make_rig(plant := grown(pole, twig), max_bones=4)
    node.attribute_type, node.attribute_name = "OBJECT", "mine"
    assert api.status(plant) is api.Status.RECORDING_CHANGED
    api.remove_rig(plant)
    node.attribute_name = ""
    in_a_field(plant)
    node.attribute_name = "mine"
    assert hues(LAST) == {"B"}


def unseen_by_the_camera(obj):
    obj.visible_camera = obj.visible_diffuse = obj.visible_glossy = False


def excluded(obj):
    bpy.context.view_layer.layer_collection.children["own"].exclude = True


@pytest.mark.parametrize("hide", [unseen_by_the_camera, excluded])
@pytest.mark.parametrize("copy", COPYING[::2])
def test_an_object_that_does_not_show_stays_so_in_a_copy(pole, twig, scene, copy, hide):
    objects.paint(twig, "blue", (0, 0, 1))
    scene.collection.children.link(own := bpy.data.collections.new("own"))
    scene.collection.objects.unlink(twig)
    own.objects.link(twig)
    plant = grown(pole, twig)
    assert hues(LAST) == {"B"}
    hide(twig)
    copy(plant)
    assert not hues(LAST)


@pytest.mark.parametrize("copy", [as_it_is, as_baked_copy, COPYING[2]])
@pytest.mark.parametrize("late", [False, True])
def test_a_light_that_excludes_an_object_excludes_what_plays_for_it(pole, twig, copy, late):
    twig.modifiers.new("reads the pole", "SHRINKWRAP").target = pole
    twig.modifiers[0].wrap_mode = "OUTSIDE"
    sun, lit = objects.link("sun", bpy.data.lights.new("sun", "SUN")), bpy.data.collections.new("l")

    def exclude():
        sun.light_linking.receiver_collection = lit
        lit.objects.link(pole)
        lit.collection_objects[0].light_linking.link_state = "EXCLUDE"

    late or exclude()
    copy(plant := grown(pole, twig))
    late and exclude()
    api.refresh()
    if late and plant.rig:  # one skin showed both objects
        assert api.status(plant) is api.Status.RECORDING_CHANGED
        api.remove_rig(plant)
        copy(plant)
    (player,) = (obj for obj in lit.objects if not obj.hide_render)
    assert player in plant.players
    assert {each.light_linking.link_state for each in lit.collection_objects} == {"EXCLUDE"}


@pytest.mark.parametrize("count", [1, 9])
def test_a_collection_instance_keeps_the_colour_and_visibility_of_its_empty(pole, scene, count):
    glowing(pole, "ShaderNodeObjectInfo", "Color")
    scene.collection.objects.unlink(pole)
    (library := bpy.data.collections.new("library")).objects.link(pole)
    empties = [objects.link("instance", None) for _ in range(count)]
    for place, empty in enumerate(empties):
        empty.instance_type, empty.instance_collection = "COLLECTION", library
        empty.location.x, empty.color, empty["mine"] = place / 4, (place > 0, 0, place == 0, 1), 1
    wanted, before = hues(LAST), snapshot()
    plant = grown(*empties)
    assert hues(LAST) == wanted >= {"B"}
    empties[0].visible_camera = False
    assert hues(LAST) == wanted - {"B"}
    empties[0].visible_camera = True
    api.remove(plant)
    assert snapshot() == before


@pytest.mark.parametrize("copy", RECORDING)
def test_coordinates_of_a_mirrored_object_hold_in_a_copy(pole, twig, copy):
    node = glowing(pole, "ShaderNodeTexCoord", "Object")
    twig.data.materials.append(pole.active_material)
    pole.rotation_euler.z, pole.scale = 2, (1.5, 1.5, 1)
    node.object = objects.link("space", None)
    node.object.location, node.object.scale = (0.3, 0.2, 0.4), (-1, 2, 3)
    node.object.rotation_euler.y = 0.4
    wanted = picture(LAST)
    copy(grown(pole, twig))
    assert is_like(wanted)


def test_locking_a_bone_is_work(pole):
    api.make_rig(plant := grown(pole), max_bones=4)
    name = plant.rig.name
    plant.rig.pose.bones[1].lock_location[0] = True
    api.remove_rig(plant)
    assert name in bpy.data.objects


@pytest.mark.parametrize("copy", COPYING[::2])
@pytest.mark.parametrize(("name", "output"), [("color", "Color"), ("mine", "Alpha")])
def test_an_attribute_node_reads_data_paths_and_alpha(pole, twig, name, output, copy):
    node = glowing(pole, "ShaderNodeAttribute", output)
    node.attribute_type, node.attribute_name = "OBJECT", name
    twig.data.materials.append(pole.active_material)
    pole["mine"] = pole.color = (1, 0, 1, 0.2)
    twig["mine"] = twig.color = (0, 1, 1, 0.9)
    plant, wanted = grown(pole, twig), picture(LAST)
    copy(plant)
    assert is_like(wanted)


def test_a_material_still_reads_the_properties_of_the_field(pole):
    node = glowing(pole, "ShaderNodeAttribute", "Color")
    node.attribute_type, node.attribute_name = "INSTANCER", "mine"
    in_a_field(grown(pole))
    bpy.context.object["mine"] = (0.0, 0.0, 1.0)
    assert hues(LAST) == {"B"}


@pytest.mark.parametrize("copy", COPYING)
@pytest.mark.parametrize("reads", ["attribute", "location"])
def test_instanced_leaves_keep_their_own_values_in_a_copy(pole, copy, reads):
    leaf = objects.add(shapes.ball(6).moved(scale=0.3), "leaf")
    leaf.hide_render, node = True, glowing(leaf, "ShaderNodeAttribute", "Color")
    node.attribute_type, node.attribute_name = "INSTANCER", "mine"
    if reads == "location":  # the leaf is high up, so that is blue too
        glowing(leaf, "ShaderNodeObjectInfo", "Location")
        leaf.data.materials.pop(index=0)
    tree = Tree(bpy.data.node_groups.new("leaves", "GeometryNodeTree"))
    mesh, shown = tree.input("Geometry", "Geometry"), tree.node("GeometryNodeObjectInfo", {0: leaf})
    inputs = {"Points": mesh, "Selection": tree.index().equals(400), "Instance": shown[-1]}
    leaves = tree.node("GeometryNodeInstanceOnPoints", inputs)[0]
    mine = Attribute("mine", "FLOAT_VECTOR")
    tree.output(tree.joined(mesh, tree.store(leaves, mine, tree.vector(0, 0, 1), "INSTANCE")))
    pole.modifiers.new("leaves", "NODES").node_group = tree.group
    plant = grown(pole)
    assert hues(LAST) == {"B"}
    copy(plant)
    assert hues(LAST) == {"B"}


@pytest.mark.parametrize("muted", ["link", "node"])
def test_what_is_muted_stays_so_in_a_copy(pole, muted):
    node = glowing(pole, "ShaderNodeTexCoord", "Object")
    tree, surface = node.id_data, node.id_data.nodes["Principled BSDF"]
    surface.inputs["Emission Color"].default_value = (1, 0, 0, 1)
    tree.links.new(node.outputs["Object"], surface.inputs["Base Color"]).is_muted = True
    node.mute, node.outputs["Object"].links[0].is_muted = muted == "node", muted == "link"
    wanted = picture(LAST)
    api.make_rig(api.grow(pole, tint=True, frame_end=9), max_bones=4)
    assert is_like(wanted)


def test_a_copy_follows_keys_on_the_influence_of_a_strip(pole):
    node = glowing(pole, "ShaderNodeRGB", "Color")
    node.outputs[0].keyframe_insert("default_value", frame=1)
    data = node.id_data.animation_data
    strip, data.action = data.nla_tracks.new().strips.new("strip", 1, data.action), None
    plant = api.grow(pole, tint=True)
    strip.use_animated_influence, strip.influence = True, 0.2
    strip.keyframe_insert("influence", frame=1)
    assert api.status(plant) is api.Status.MATERIAL_CHANGED


@pytest.mark.parametrize("copy", [as_it_is, *RECORDING])
def test_what_plays_for_an_object_has_all_its_render_settings(pole, twig, copy):
    twig.modifiers.new("reads the pole", "SHRINKWRAP").target = pole
    twig.modifiers[0].wrap_mode = "OUTSIDE"
    pole.cycles.use_motion_blur, pole.hide_probe_sphere = False, True
    copy(plant := grown(pole, twig))
    (player,) = (obj for obj in plant.players if obj.hide_probe_sphere)
    assert player != pole
    assert not player.cycles.use_motion_blur
    pole.cycles.is_caustics_receiver, pole.lineart.usage = True, "EXCLUDE"
    api.refresh()
    assert (player.cycles.is_caustics_receiver, player.lineart.usage) == (True, "EXCLUDE")


def agreements(frame):
    """For each triangle that shows, the cosine between its own normal and its shading normal."""
    bpy.context.scene.frame_set(frame)
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        shown, hidden = item.object, (item.parent or item.object).original.hide_render
        if shown.type == "MESH" and len((mesh := shown.data).polygons) > 1 and not hidden:
            linear = np.array(item.matrix_world)[:3, :3]
            corners = attributes.read_property(mesh.corner_normals, "vector", 3)[::3]
            faces = attributes.read_property(mesh.polygons, "normal", 3)
            corners, faces = (each @ np.linalg.inv(linear) for each in (corners, faces))
            areas = attributes.read_property(mesh.polygons, "area") * np.linalg.norm(faces, axis=1)
            out = areas * np.linalg.det(linear) > 1e-3
            yield from (shapes.normalised(corners[out]) * shapes.normalised(faces[out])).sum(axis=1)


@pytest.mark.parametrize("copy", [as_it_is, in_a_field, api.bake_shape_keys, COPYING[2]])
def test_the_normals_of_a_stretched_object_do_not_turn_into_its_surface(copy):
    if bpy.app.version < (4, 5) and copy in (as_it_is, in_a_field):
        pytest.skip("Nodes cannot reach custom normals")
    limb, stretch = shapes.rod((0, 0, 0), (0, 0, 4), 0.1), np.array([20, 1, 1])
    obj = objects.add(shapes.merged([shapes.tube(limb), shapes.leaves([limb], 30, 0.6, 1)]))
    obj.data.shade_smooth()
    faces = attributes.read_property(obj.data.polygon_normals, "vector", 3)
    obj.data.transform(np.diag([*1 / stretch, 1]).tolist())
    obj.data.normals_split_custom_set(shapes.normalised((faces + 0.3) * stretch).repeat(3, 0))
    obj.scale, obj.rotation_euler.z = stretch, 0.5
    finished, shape = sorted(agreements(LAST)), triangles(LAST)
    copy(grown(obj))
    if copy is in_a_field:
        api.configure(bpy.context.object, duration=1)
    growing = [each for frame in range(4, 9) for each in agreements(frame)]
    assert np.percentile(growing, 1) > 0.5
    assert sorted(agreements(LAST)) == pytest.approx(finished, abs=5e-3)
    assert copy is in_a_field or same_shape(triangles(LAST), shape, 1e-4)


def reads_its_colour(leaves):
    glowing(leaves[0], "ShaderNodeObjectInfo", "Color")
    leaves[0].color = (0, 0, 1, 1)


def is_unseen(leaves):
    objects.paint(leaves[0], "blue", (0, 0, 1))
    unseen_by_the_camera(leaves[0])


@pytest.mark.parametrize(("edit", "wanted"), [(reads_its_colour, {"B"}), (is_unseen, set())])
def test_objects_that_can_no_longer_share_a_stand_in_ask_for_bind(throng, edit, wanted):
    plant = grown(*throng)
    edit([max(set(throng) - set(plant.players), key=lambda obj: obj.dimensions.z)])
    assert api.status(plant) is api.Status.SHARING_CHANGED
    assert api.status(api.bind(plant)) is api.Status.GROWING
    assert hues(LAST, pixels=96) == wanted


def test_a_stand_in_follows_while_another_object_is_being_painted(pole, twig):
    twig.modifiers.new("reads the pole", "SHRINKWRAP").target = pole
    glowing(pole, "ShaderNodeObjectInfo", "Color")
    grown(pole, twig)
    select(objects.add(shapes.sheet(1)))
    bpy.ops.object.mode_set(mode="VERTEX_PAINT")
    pole.color = (0, 0, 1, 1)
    assert hues(LAST) == {"B"}


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="It has no Visual Geometry to Objects")
def test_objects_that_were_made_from_a_field_keep_their_look_through_a_material_edit(pole, scene):
    glowing(pole, "ShaderNodeObjectInfo", "Color")
    pole.color = (0, 0, 1, 1)
    in_a_field(grown(pole))
    field, scene.frame_current = bpy.context.object, LAST
    bpy.ops.object.visual_geometry_to_objects()
    field.hide_render = True
    pole.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.6
    assert hues(LAST) == {"B"}


def test_generated_coordinates_hold_on_keys_baked_in_place(pole):
    glowing(pole, "ShaderNodeTexCoord", "Generated")
    plant, wanted = grown(pole), picture(5)
    api.bake_shape_keys(plant, tolerance=0.001)
    assert api.status(plant) is api.Status.BAKED
    assert np.abs(picture(5) - wanted).max() < 0.05
    api.remove_shape_keys(plant)
    assert api.status(plant) is api.Status.GROWING


@pytest.mark.parametrize("copy", COPYING)
def test_generated_coordinates_of_a_copy_leave_out_the_artists_deformers(pole, copy):
    glowing(pole, "ShaderNodeTexCoord", "Generated")
    bend = pole.modifiers.new("bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "Y"
    pole.modifiers.new("lean", "DISPLACE").direction = "X"
    wanted = picture(LAST)
    copy(grown(pole))
    assert is_like(wanted)


@pytest.mark.parametrize("builder", [None, "MIRROR"])
def test_generated_coordinates_stay_on_a_bent_plant_as_it_grows(pole, builder):
    glowing(pole, "ShaderNodeTexCoord", "Generated")
    if builder:
        pole.data.transform(Matrix.Translation((0.5, 0, 0)))
        pole.modifiers.new("builder", builder)
    bend = pole.modifiers.new("bend", "SIMPLE_DEFORM")
    bend.deform_method, bend.deform_axis = "BEND", "Y"
    picture(1)
    before, plant = snapshot(), grown(pole)
    wanted = picture(5)
    api.bake_shape_keys(plant, tolerance=0.001)  # whose coordinates are those of the last frame
    assert np.abs(picture(5) - wanted).max() < 0.05
    api.grow(plant)
    picture(1)
    api.remove(plant)
    assert snapshot() == before


def test_a_split_team_leaves_most_of_it_the_work_on_its_stand_in_and_says_so(throng):
    plant = grown(*throng)
    view = view_of(throng)
    view.modifiers.new("mine", "SOLIDIFY")
    first, *others = views.members_of(view)
    first.visible_shadow = False
    api.take_warnings()
    api.bind(plant)
    assert set(views.members_of(view)) == set(others)
    assert [first.name in each for each in api.take_warnings()] == [True]


def test_remove_gives_the_originals_the_parent_of_their_stand_in(throng):
    plant, carrier = grown(*throng), objects.link("carrier", None)
    for obj in plant.players:
        obj.parent = carrier
    carrier.location.x = 5
    wanted = triangles(LAST)
    api.remove(plant)
    assert same_shape(triangles(LAST), wanted)
    carrier.location.x = 0
    assert same_shape(triangles(LAST), wanted - (5, 0, 0))


def test_holdout_within_an_instanced_collection_is_as_cycles_has_it(pole, scene):
    objects.paint(pole, "blue", (0, 0, 1))
    scene.collection.objects.unlink(pole)
    empty, pole.is_holdout, scene.render.engine = objects.link("instance", None), True, "CYCLES"
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections.new("own")
    empty.instance_collection.objects.link(pole)
    wanted = hues(LAST)
    grown(empty)
    assert hues(LAST) == wanted == {"B"}
