"""What plays for an object keeps to its collections, and to those that the artist puts it in."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

import objects
import shapes
from copying import COPYING, grown, in_a_field, is_like
from growth_addon import api
from looking import LAST, rendered, same_shape
from scenes import node_leaves, with_nodes
from shading import glowing, hues, picture

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


def collection(name, *members):
    bpy.context.scene.collection.children.link(new := bpy.data.collections.new(name))
    for obj in members:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        new.objects.link(obj)
    return new


def homes(obj):
    return {each.name for each in obj.users_collection if "Growth" not in each.name}


def instance_of(source):
    bpy.context.scene.collection.children.unlink(source)
    empty = objects.link("instance", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", source
    return empty


@pytest.mark.parametrize("copy", COPYING[1:])
def test_only_changes_to_the_originals_collections_are_passed_on(pole, copy):
    plants = collection("plants", pole)
    copy(plant := grown(pole))
    (player,) = plant.players
    sun = objects.link("sun", bpy.data.lights.new("sun", "SUN"))
    sun.light_linking.receiver_collection = lit = bpy.data.collections.new("lit")
    lit.objects.link(player)

    def after(*_):
        api.refresh()
        return homes(player)

    assert after(setattr(plants, "name", "trees")) == {"trees", "lit"}
    assert after(collection("extra").objects.link(pole)) == {"trees", "extra", "lit"}
    assert after(plants.objects.unlink(pole)) == {"extra", "lit"}
    collection("hero").objects.link(player)
    assert after(bpy.data.collections["extra"].objects.unlink(player)) == {"hero", "lit"}
    assert after(setattr(bpy.data.collections["extra"], "name", "spare")) == {"hero", "lit"}


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize("inner", [False, True])
def test_an_instanced_collection_that_is_off_in_renders_stays_so(pole, twig, scene, inner, late):
    objects.paint(twig, "blue", (0, 0, 1))
    outer, twigs = collection("asset", pole), collection("twigs", twig)
    scene.collection.children.unlink(twigs)
    outer.children.link(twigs)
    empty, switched = instance_of(outer), twigs if inner else outer
    switched.hide_render = True
    wanted, switched.hide_render = picture(LAST), not late
    plant, switched.hide_render = grown(empty), True
    api.refresh()
    if api.status(plant) is api.Status.MESH_CHANGED:
        plant = api.bind(plant)
    assert is_like(wanted)
    switched.hide_render = False
    api.bind(plant)
    assert hues(LAST) == {"B"}


def test_a_field_that_is_appended_as_an_instance_shows_no_helpers(pole, scene, tmp_path):
    in_a_field(grown(pole))
    collection("meadow", *scene.objects)
    wanted = picture(2)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "meadow.blend"), copy=True)
    objects.empty_scene()
    folder = str(tmp_path / "meadow.blend" / "Collection")
    bpy.ops.wm.append(directory=folder, filename="meadow", instance_collections=True)
    assert np.abs(picture(2) - wanted).mean() < 0.002


def test_a_stand_in_loses_the_last_slot_with_its_original(pole):
    objects.paint(pole, "blue", (0, 0, 1))
    plant = grown(instance_of(collection("asset", pole)))
    assert hues(LAST) == {"B"}
    pole.data.materials.clear()
    assert not hues(LAST)
    api.remove(plant)
    assert not any("Growth" in obj.name for obj in bpy.data.objects)


def test_an_empty_that_stops_instancing_asks_for_bind(pole):
    plant = grown(empty := instance_of(collection("asset", pole)))
    empty.instance_type = "NONE"
    assert api.status(plant) is api.Status.MESH_CHANGED


def make_blue_by_its_object(obj):
    objects.paint(obj, "red", (1, 0, 0))
    obj.material_slots[0].link = "OBJECT"
    obj.active_material = objects.paint(objects.add(shapes.sheet(1), "spare"), "blue", (0, 0, 1))
    bpy.data.objects.remove(bpy.data.objects["spare"])


@pytest.mark.parametrize("late", [False, True])
def test_an_object_of_a_nested_instance_keeps_its_own_material(pole, late):
    outer = instance_of(collection("outer", instance_of(collection("inner", pole))))
    late or make_blue_by_its_object(pole)
    plant = grown(outer)
    if late:
        make_blue_by_its_object(pole)
        assert api.status(plant) is api.Status.MESH_CHANGED
        plant = api.bind(plant)
    assert hues(LAST) == {"B"}
    assert api.status(plant) is api.Status.GROWING


@pytest.mark.parametrize("copy", COPYING)
def test_instanced_leaves_keep_their_objects_material_in_a_copy(pole, copy):
    card = instanced_card(pole)
    make_blue_by_its_object(card)
    mesh, plant = card.data, grown(pole)
    copy(plant)
    assert hues(LAST) == {"B"}
    assert (card.data, mesh.materials.keys(), len(card.material_slots)) == (mesh, ["red"], 1)


def test_a_copy_says_what_it_cannot_keep_of_instanced_leaves(pole):
    instanced_card(pole).visible_shadow = False
    said = " ".join(api.make_rig(grown(pole), max_bones=3).warnings)
    assert '"leaf" is instanced' in said


def instanced_card(pole):
    node_leaves(pole)
    (card := bpy.data.objects["leaf"]).data.transform(
        Matrix.Rotation(1.2, 4, "X") @ Matrix.Scale(2, 4)
    )
    nodes = pole.modifiers[0].node_group.nodes
    next(n for n in nodes if n.type == "OBJECT_INFO").inputs["As Instance"].default_value = True
    card.location.x = 100
    return card


def test_instanced_leaves_keep_their_objects_material_on_a_tinted_plant(pole):
    make_blue_by_its_object(instanced_card(pole))
    api.grow(pole, frame_end=9, tint=True)
    assert hues(LAST) - {"G"} == {"B"}


def test_a_plant_that_is_all_instances_is_exported_for_a_shader(pole, tmp_path):
    make_blue_by_its_object(pole)
    plant = grown(instance_of(collection("outer", instance_of(collection("inner", pole)))))
    assert api.export(tmp_path / "plant.glb", plant, engine="three").files[0].exists()


def test_remove_passes_on_the_bone_that_a_stand_in_hangs_on(pole):
    plant = grown(empty := instance_of(collection("asset", pole)))
    bpy.ops.object.armature_add(location=(1, 2, 3), rotation=(0.4, 0, 0))
    armature, (view,) = bpy.context.object, plant.players
    armature.data.bones.active = armature.data.bones[0]
    view.select_set(True)
    bpy.ops.object.parent_set(type="BONE")
    shown = rendered(LAST)
    api.remove(plant)
    assert (empty.parent, empty.parent_bone) == (armature, "Bone")
    assert same_shape(rendered(LAST), shown, 1e-3)


def test_remove_passes_on_the_vertices_that_a_stand_in_hangs_on(pole):
    plant = grown(empty := instance_of(collection("asset", pole)))
    (ground := objects.add(shapes.sheet(4), "ground")).rotation_euler.x = 0.4
    (view,), ground.hide_render = plant.players, True
    view.parent, view.parent_type, view.parent_vertices = ground, "VERTEX_3", (0, 1, 2)
    shown = rendered(LAST)
    api.remove(plant)
    assert (empty.parent_type, *empty.parent_vertices) == ("VERTEX_3", 0, 1, 2)
    assert same_shape(rendered(LAST), shown, 1e-3)


def test_a_stand_in_follows_when_its_scene_is_rendered_from_another(pole, scene):
    (view,) = grown(empty := instance_of(collection("asset", pole))).players
    picture(LAST, pixels=8)
    bpy.context.window.scene, empty.color = bpy.data.scenes.new("other"), (0, 0, 1, 1)
    bpy.ops.render.render(scene=scene.name)
    assert tuple(view.color) == (0, 0, 1, 1)


def test_a_bake_of_instanced_collections_within_collections_is_not_scrambled(pole):
    node_leaves(pole)
    blossom = objects.add(shapes.ball(4).moved(scale=0.1), "blossom")
    twig = collection("twig", bpy.data.objects["leaf"])
    twig.children.link(collection("blossoms", blossom))
    tree = pole.modifiers[0].node_group
    (info := tree.nodes.new("GeometryNodeCollectionInfo")).inputs[0].default_value = twig
    scattering = next(node for node in tree.nodes if node.type == "INSTANCE_ON_POINTS")
    tree.links.new(info.outputs[0], scattering.inputs["Instance"])
    finished = rendered(LAST)
    api.bake_shape_keys(grown(pole), max_keys=3)
    assert same_shape(rendered(LAST), finished)


def switch_off(obj, frame):
    for at in (frame, 1):
        obj.hide_render = at == frame
        obj.keyframe_insert("hide_render", frame=at)


@pytest.mark.parametrize("twice", [False, True])
@pytest.mark.parametrize("grown_on", [1, 15, None])
def test_keys_on_render_visibility_within_a_collection_play(pole, twig, scene, grown_on, twice):
    empty = instance_of(collection("asset", pole, twig))
    plant = grown_on or grown(empty)
    switch_off(twig, 12)
    twice and switch_off(empty, 20)
    if grown_on:
        scene.frame_set(grown_on)
        plant = grown(empty)
    elif twice:
        assert api.status(plant) is api.Status.MESH_CHANGED
        plant = api.bind(plant)
    api.refresh()
    whole, less = (len(rendered(frame)) for frame in (10, 15))
    assert (whole, less) == (count_triangles(pole, twig), count_triangles(pole))
    assert api.status(plant) is api.Status.GROWING
    assert len(rendered(25)) == (0 if twice else less)


def count_triangles(*meshes):
    return sum(len(obj.data.loop_triangles) for obj in meshes)


def test_bind_leaves_out_an_empty_that_has_stopped_instancing(pole, twig):
    plant = grown(twig, empty := instance_of(collection("asset", pole)))
    empty.instance_type = "NONE"
    api.bind(plant)
    assert len(rendered(LAST)) == count_triangles(twig)


def test_a_bake_warns_a_script_of_a_light_that_it_loses(pole):
    lamp = objects.link("lamp", bpy.data.lights.new("lamp", "POINT"))
    plant = grown(instance_of(collection("asset", pole, lamp)))
    assert any('"lamp" is a light' in each for each in api.bake_shape_keys(plant).warnings)


def test_a_material_picked_on_a_stand_in_outlasts_the_one_that_it_replaced(pole):
    objects.paint(pole, "red", (1, 0, 0))
    (view,) = grown(instance_of(collection("asset", pole))).players
    view.active_material = pick = bpy.data.materials.new("autumn")
    pole.active_material = bpy.data.materials.new("green")
    api.refresh()
    assert (view.active_material, pick.use_fake_user) == (pick, False)


def test_a_picked_material_that_has_nothing_left_to_replace_stays_in_the_file(throng):
    objects.paint(throng[5], "red", (1, 0, 0))
    view = next(obj for obj in api.grow(throng).players if obj not in throng)
    view.active_material = pick = bpy.data.materials.new("autumn")
    throng[5].active_material = bpy.data.materials.new("green")
    api.refresh()
    assert pick.use_fake_user


@pytest.mark.parametrize("copy", COPYING[1:])
def test_a_copy_keeps_the_custom_normals_of_stretched_instances(pole, copy):
    card = instanced_card(pole)
    card.data.normals_split_custom_set_from_vertices([(0.6, 0, 0.8)] * len(card.data.vertices))
    nodes = pole.modifiers[0].node_group.nodes
    scattering = next(node for node in nodes if node.type == "INSTANCE_ON_POINTS")
    scattering.inputs["Scale"].default_value = (1, 1, 0.2)
    glowing(card, "ShaderNodeNewGeometry", "Normal")
    wanted = picture(LAST)
    copy(grown(pole))
    assert is_like(wanted)


@pytest.mark.parametrize("moved", ["stand-in", "original"])
def test_a_move_is_followed_though_the_collection_was_just_renamed(pole, moved):
    plants = collection("plants", empty := instance_of(collection("asset", pole)))
    (view,) = grown(empty).players
    plants.name = "trees"
    collection("hero", view if moved == "stand-in" else empty)
    api.refresh()
    assert homes(view) == homes(empty) == {"hero"}


def test_a_stand_in_that_was_off_and_is_now_keyed_leaves_its_original_on(pole):
    plant = grown(instance_of(collection("asset", pole)))
    (view,) = plant.players
    view.hide_render = True
    api.refresh()
    switch_off(view, 20)
    api.remove(plant)
    assert len(rendered(10)) == count_triangles(pole)


def by_its_switch(pole, twig, inner):
    twig.hide_viewport = twig.hide_render = pole.hide_viewport = True
    return twig, "hide_render"


def from_the_camera(pole, twig, inner):
    twig.visible_camera = False
    return twig, "visible_camera"


def by_its_collection(pole, twig, inner):
    twig.users_collection[0].hide_viewport = twig.users_collection[0].hide_render = True
    return twig.users_collection[0], "hide_render"


def by_its_empty(pole, twig, inner):
    inner.hide_render = True
    return inner, "hide_render"


@pytest.mark.parametrize(
    ("hide", "copy"),
    [*((by_its_switch, copy) for copy in COPYING)]
    + [(hide, COPYING[2]) for hide in (from_the_camera, by_its_collection, by_its_empty)],
)
def test_an_instanced_object_that_the_camera_does_not_see_is_in_no_copy(pole, twig, copy, hide):
    objects.paint(twig, "blue", (0, 0, 1))
    objects.paint(pole, "red", (1, 0, 0))
    inner = instance_of(collection("helpers", twig))
    outer = instance_of(collection("outer", instance_of(collection("asset", pole, inner))))
    block, switch = hide(pole, twig, inner)
    plant = grown(outer)
    assert hues(LAST) == {"R"}
    copy(plant)
    assert hues(LAST) == {"R"}
    setattr(block, switch, not getattr(block, switch))
    assert "B" in hues(LAST) or api.status(plant) is api.Status.RECORDING_CHANGED


@pytest.mark.parametrize("copy", [lambda plant: api.configure(plant, tint=True), COPYING[2]])
@pytest.mark.parametrize("whole", [False, True])
def test_what_is_off_in_a_collection_that_nodes_instance_stays_so(pole, copy, whole):
    node_leaves(pole)
    objects.paint(helper := objects.add(shapes.ball(4).moved(scale=0.3), "helper"), "b", (0, 0, 1))
    helper.hide_render, tree = not whole, pole.modifiers[0].node_group
    info = tree.nodes.new("GeometryNodeCollectionInfo")
    info.inputs[0].default_value = collection("twig", bpy.data.objects["leaf"], helper)
    info.inputs[0].default_value.hide_render = whole
    scattering = next(node for node in tree.nodes if node.type == "INSTANCE_ON_POINTS")
    tree.links.new(info.outputs[0], scattering.inputs["Instance"])
    assert "B" not in hues(LAST)
    copy(grown(pole))
    assert "B" not in hues(LAST)


def bezier():
    """As the Add menu makes it: with Path Animation on, and starting away from its origin."""
    bpy.ops.curve.primitive_bezier_curve_add(rotation=(0, 1.2, 0))
    bpy.context.object.data.bevel_depth = 0.1
    assert bpy.context.object.data.use_path
    return bpy.context.object


@pytest.mark.parametrize("copy", ["instance", api.bake_shape_keys, api.make_rig])
def test_what_plays_for_a_curve_is_not_put_on_its_path(copy):
    curve, wanted = bezier(), rendered(LAST)
    plant = grown(instance_of(collection("asset", curve)) if copy == "instance" else curve)
    bpy.context.view_layer.update()
    line = [plant.skeleton.matrix_world @ p.co.xyz for p in plant.skeleton.data.splines[0].points]
    assert np.abs(np.mean(line, axis=0) - wanted.mean(axis=(0, 1))).max() < 0.3
    callable(copy) and copy(plant)
    assert same_shape(rendered(LAST), wanted, 1e-3)
    carrier = bpy.data.objects["instance"] if copy == "instance" else curve
    carrier.location.x = 2
    assert same_shape(rendered(LAST), wanted + np.array([2, 0, 0]), 1e-3)
    assert api.status(plant) in (api.Status.GROWING, api.Status.BAKED, api.Status.RIGGED)
    api.remove(plant)
    assert {obj.name for obj in bpy.data.objects} == {curve.name, carrier.name}


def test_a_duplicate_of_a_curves_baked_copy_stays_behind():
    api.bake_shape_keys(plant := grown(curve := bezier()))
    bpy.ops.object.duplicate()
    duplicate, before = bpy.context.object, curve.matrix_world.copy()
    api.refresh()
    curve.location.x = 2
    bpy.context.view_layer.update()
    assert duplicate not in plant.players
    assert np.allclose(duplicate.matrix_world, before, atol=1e-5)


@pytest.mark.parametrize("record", [api.bake_shape_keys, api.make_rig])
def test_a_curves_recording_that_is_given_a_parent_moves_once(record):
    record(plant := grown(curve := bezier()))
    root = objects.link("root", None)
    curve.parent = (plant.rig or plant.players[0]).parent = root
    api.refresh()
    before, root.location.x = rendered(LAST), 1
    assert same_shape(rendered(LAST), before + np.array([1, 0, 0]), 1e-3)


@pytest.mark.parametrize("count", [1, 9])
def test_a_bake_leaves_out_instances_of_a_collection_that_is_off_in_renders(pole, twig, count):
    objects.paint(twig, "blue", (0, 0, 1))
    asset, stems = collection("asset", twig), collection("stems", pole)
    empties = [instance_of(asset), instance_of(stems)]
    for step in range(1, count):
        bpy.context.scene.collection.objects.link(other := empties[1].copy())
        other.location.y, empties = step / 4, [*empties, other]
    asset.hide_render = True
    plant = grown(*empties)
    assert len(rendered(LAST)) == count * count_triangles(pole)
    api.bake_shape_keys(plant, max_keys=2)
    assert len(rendered(LAST)) == count * count_triangles(pole)
    asset.hide_render = False
    assert "B" in hues(LAST) or api.status(plant) is not api.Status.BAKED


def test_a_large_stretched_instance_keeps_its_custom_normals(pole):
    def with_crown(tree, mesh):
        inputs = {"Points": mesh, "Selection": tree.index().equals(300), "Scale": (1, 1, 0.25)}
        inputs |= {"Instance": tree.geometry_of(crown)}
        return tree.joined(mesh, tree.node("GeometryNodeInstanceOnPoints", inputs)[0])

    (crown := objects.add(shapes.ball(8).moved(scale=2), "crown")).hide_render = True
    crown.data.shade_smooth()
    crown.data.normals_split_custom_set_from_vertices(
        [(each.normal + Vector((0.8, 0, 0.8))).normalized() for each in crown.data.vertices]
    )
    glowing(crown, "ShaderNodeNewGeometry", "Normal")
    with_nodes(pole, with_crown)
    wanted = picture(LAST)
    api.bind(grown(pole))
    assert is_like(wanted)
