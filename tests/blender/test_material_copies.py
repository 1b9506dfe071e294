"""Copies of materials, among Blender's other tools and in the artist's hands."""

import bpy
import pytest
from bpy_extras.node_shader_utils import PrincipledBSDFWrapper

import objects
from copying import COPYING, as_it_is, grown
from glb import read_glb
from growth_addon import api
from growth_addon.scene.blender import versions
from looking import LAST, select
from shading import glowing, hues, picture, ramped, turn_blue, worn

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


@pytest.mark.parametrize("copy", [as_it_is, COPYING[2]])
def test_a_texture_is_baked_into_the_image_that_is_picked_now(pole, scene, copy):
    nodes = glowing(pole, "ShaderNodeTexNoise", "Color").id_data.nodes
    pole.data.uv_layers.new()
    first, second = (nodes.new("ShaderNodeTexImage") for _ in range(2))
    for node in (first, second):
        node.image = bpy.data.images.new("target", 4, 4)
    nodes.active = first
    copy(plant := api.grow(pole, tint=True, frame_end=9))
    scene.frame_set(LAST)
    select(*plant.players)
    nodes.active, scene.render.engine, scene.cycles.samples = second, "CYCLES", 1
    bpy.ops.object.bake(type="EMIT")
    assert [max(node.image.pixels[:][::4]) > 0 for node in (first, second)] == [False, True]


def test_a_copy_that_a_cryptomatte_would_miss_is_named(pole, scene):
    glowing(pole, "ShaderNodeTexNoise", "Color")
    scene.view_layers[0].use_pass_cryptomatte_material = True
    api.take_warnings()
    grown(pole)
    assert ['"glow Growing"' in each for each in api.take_warnings()] == [True]


def test_a_duplicate_of_a_copy_is_the_artists(pole, twig):
    nodes = ramped(pole)
    grown(pole)
    (duplicate := bpy.data.materials["glow Growing"].copy()).name = "autumn"
    twig.data.materials.append(duplicate)
    turn_blue(nodes)
    api.refresh()
    assert twig.active_material.name == "autumn"
    assert {each.name for each in worn(pole, 5)} == {"glow Growing"}


def test_a_tinted_copy_on_a_mesh_that_never_grew_gives_way_to_its_original(pole, twig):
    original = objects.paint(pole, "bark", (0, 0, 1))
    api.grow(pole, tint=True)
    twig.data.materials.append(bpy.data.materials["bark Growing"])
    api.refresh()
    assert twig.active_material == original


def is_tinted():
    red, green, _ = picture(4).T
    return (green - red).max() > 0.02


@pytest.mark.parametrize("handed_over", [False, True])
def test_blenders_own_exporters_see_the_colour_under_the_tint(pole, tmp_path, handed_over):
    objects.paint(pole, "bark", (0, 0, 1))
    api.grow(pole, tint=True, frame_end=9)
    assert is_tinted()
    select(pole)
    if handed_over:
        bpy.ops.object.convert(target="MESH")
        pole.active_material.roughness = 0.9
        api.remove(pole)
        assert not is_tinted()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "plant.glb"), export_apply=True)
    (written,) = read_glb(tmp_path / "plant.glb")[0]["materials"]
    assert written["name"] == "bark Growing"
    assert written["pbrMetallicRoughness"]["baseColorFactor"] == [0, 0, 1, 1]
    # The FBX exporter reads a material through this.
    seen = PrincipledBSDFWrapper(bpy.data.materials["bark Growing"])
    assert tuple(seen.base_color) == (0, 0, 1)


@pytest.mark.parametrize("sizes", [(16, 64), (200, 24)])
def test_the_textures_of_colour_and_alpha_may_differ_in_size(pole, sizes):
    tree = objects.paint(pole, "card", (0, 1, 0)).node_tree
    pole.data.uv_layers.new()
    for size, name in zip(sizes, ("Base Color", "Alpha"), strict=True):
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = bpy.data.images.new(name, size, size // 2)
        tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs[name])
    assert api.status(grown(pole)) is api.Status.GROWING


@pytest.mark.parametrize("step", [api.refresh, api.remove])
def test_a_copy_in_a_slot_outlives_its_original(pole, step):
    original = objects.paint(pole, "bark", (0, 0, 1))
    api.grow(pole, tint=True, frame_end=9)
    bpy.context.scene.frame_set(LAST)
    bpy.ops.object.convert(target="MESH")
    bpy.data.materials.remove(original)
    step()
    assert hues(LAST) == {"B"}


def test_a_plant_whose_growth_is_applied_still_follows_its_material(pole, scene):
    nodes = ramped(pole)
    api.grow(pole, tint=True, frame_end=9)
    scene.frame_set(LAST)
    bpy.ops.object.modifier_apply(modifier="Growth")
    turn_blue(nodes)
    assert hues(LAST) == {"B"}


def test_an_edited_copy_leaves_the_live_plant_at_once(pole):
    ramped(pole)
    api.grow(pole, tint=True, frame_end=9)
    turn_blue((copy := bpy.data.materials["glow Growing"]).node_tree.nodes)
    assert hues(LAST) == {"R"}
    assert copy.use_fake_user


@pytest.mark.parametrize("kind", ["TRIANGULATE", "SIMPLE_DEFORM"])
def test_copies_are_still_worn_once_bind_has_taken_in_a_new_modifier(pole, kind):
    objects.paint(pole, "bark", (1, 0, 0))
    plant = api.grow(pole, tint=True)
    pole.modifiers.new("mine", kind)
    api.bind(plant)
    assert [each.name for each in pole.modifiers] == ["mine", "Growth", "Growth Materials"]
    assert {each.name for each in worn(pole, 20)} == {"bark Growing"}


@pytest.mark.parametrize("stashed", [False, True])
def test_a_value_whose_keys_do_not_play_is_followed(pole, stashed):
    colour = glowing(pole, "ShaderNodeRGB", 0).outputs[0]
    colour.default_value = (1, 0, 0, 1)
    colour.keyframe_insert("default_value")
    api.grow(pole, tint=True)
    data = colour.id_data.animation_data
    for curve in () if stashed else versions.all_curves(colour.id_data):
        curve.mute = True
    if stashed:
        (track := data.nla_tracks.new()).strips.new("stash", 1, data.action)
        track.mute, data.action = True, None
    api.refresh()
    colour.default_value = (0, 0, 1, 1)
    assert hues(LAST) - {"G"} == {"B"}


def test_a_switch_to_another_group_that_the_material_has_already_is_followed(pole):
    def palette(colour):
        group = bpy.data.node_groups.new("palette", "ShaderNodeTree")
        group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
        group.nodes.new("NodeGroupOutput").inputs[0].default_value = (*colour, 1)
        return group

    tree, red, blue = ramped(pole).id_data, palette((1, 0, 0)), palette((0, 0, 1))
    nodes = [tree.nodes.new("ShaderNodeGroup") for _ in range(3)]
    nodes[0].node_tree, nodes[1].node_tree, nodes[2].node_tree = red, red, blue
    tree.links.new(nodes[0].outputs[0], tree.nodes["Principled BSDF"].inputs["Emission Color"])
    api.grow(pole, tint=True)
    nodes[0].node_tree = blue
    assert hues(LAST) - {"G"} == {"B"}


@pytest.mark.parametrize("copy", [as_it_is, COPYING[0]])
def test_a_change_to_a_keyed_value_shows_until_the_frame_changes(pole, scene, copy):
    def shown():
        graph = bpy.context.evaluated_depsgraph_get()
        worn = bpy.data.materials["glow Growing"].evaluated_get(graph)
        return tuple(worn.node_tree.nodes[colour.node.name].outputs[0].default_value), worn.metallic

    colour = glowing(pole, "ShaderNodeRGB", 0).outputs[0]
    colour.default_value, (material := pole.active_material).metallic = (1, 0, 0, 1), 0
    colour.keyframe_insert("default_value")
    material.keyframe_insert("metallic")
    copy(plant := api.grow(pole, tint=True, frame_end=9))
    scene.frame_set(5)
    status = api.status(plant)
    colour.default_value, material.metallic = (0, 0, 1, 1), 1
    assert shown() == ((0, 0, 1, 1), 1)
    assert api.status(plant) is status
    assert [each.name for each in bpy.data.materials] == ["glow", "glow Growing"]
    scene.frame_set(6)
    assert shown() == ((1, 0, 0, 1), 0)


@pytest.mark.parametrize("when", ["frame_change_pre", "frame_change_post", "render_pre"])
def test_a_material_that_a_handler_changes_is_followed_in_each_frame(pole, scene, tmp_path, when):
    def recolour(scene, *_):
        colour.default_value = (1, 0, 0, 1) if scene.frame_current < 9 else (0, 0, 1, 1)

    colour = glowing(pole, "ShaderNodeRGB", 0).outputs[0]
    api.grow(pole, tint=True, frame_end=3)
    picture(1, pixels=16)
    scene.frame_start, scene.render.filepath = 8, str(tmp_path / "frame")
    scene.render.use_motion_blur = scene.render.use_persistent_data = True
    (listeners := getattr(bpy.app.handlers, when)).append(recolour)
    try:
        bpy.ops.render.render(animation=True)
    finally:
        listeners.remove(recolour)
    images = (bpy.data.images.load(str(path)) for path in sorted(tmp_path.iterdir()))
    assert [sum(each.pixels[:][::4]) > sum(each.pixels[:][2::4]) for each in images] == [
        True,
        False,
    ]


def test_a_material_override_whose_textures_would_slide_is_named(pole, twig, scene):
    glowing(twig, "ShaderNodeTexNoise", "Color")
    scene.view_layers[0].material_override = twig.active_material
    grown(pole)
    assert ["override" in each for each in api.take_warnings()] == [True]


@pytest.mark.parametrize("target", ["ALL", "CYCLES"])
def test_what_is_plugged_into_an_output_of_a_copy_stays_when_it_is_handed_over(pole, scene, target):
    objects.paint(pole, "bark", (1, 0, 0))
    api.grow(pole, tint=True, frame_end=9)
    scene.frame_set(LAST)
    bpy.ops.object.convert(target="MESH")
    tree = pole.active_material.node_tree
    (light := tree.nodes.new("ShaderNodeEmission")).inputs[0].default_value = (0, 0, 1, 1)
    tree.links.new(light.outputs[0], tree.get_output_node(target).inputs[0])
    api.refresh()
    assert hues(LAST) == {"B"}


def test_geometry_that_is_added_to_a_tinted_recording_is_not_fresh_green(pole, twig):
    twig.data.materials.append(objects.paint(pole, "bark", (1, 0, 0)))
    api.make_rig(plant := api.grow(pole, tint=True, frame_end=9), max_bones=3)
    assert "G" in hues(5)
    select(*plant.players, twig)
    bpy.ops.object.join()
    assert hues(LAST) == {"R"}


def shadeless(obj):
    """As Blender's glTF importer builds an unlit material."""
    tree = objects.paint(obj, "scan", (0, 0, 0)).node_tree
    kinds = "Emission", "BsdfTransparent", "LightPath", "MixShader"
    glow, clear, path, mixed = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    glow.inputs[0].default_value = (0, 0, 1, 1)
    for node, socket in zip((path, clear, glow), mixed.inputs, strict=True):
        tree.links.new(node.outputs[0], socket)
    tree.links.new(mixed.outputs[0], tree.get_output_node("ALL").inputs[0])
    return tree


def test_a_shadeless_material_is_tinted_and_still_exported_as_it_is(pole, tmp_path):
    shadeless(pole)
    api.grow(pole, tint=True, frame_end=9)
    assert is_tinted()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "plant.glb"), export_apply=True)
    (written,) = read_glb(tmp_path / "plant.glb")[0]["materials"]
    assert "KHR_materials_unlit" in written["extensions"]
    assert written["pbrMetallicRoughness"]["baseColorFactor"] == [0, 0, 1, 1]


def test_the_glow_of_a_lit_material_gets_no_tint(pole):
    tree = shadeless(pole)
    tree.nodes["Emission"].inputs[0].default_value = (0, 0, 0, 1)
    tree.links.new(tree.nodes["Principled BSDF"].outputs[0], tree.nodes["Mix Shader"].inputs[1])
    api.grow(pole, tint=True, frame_end=9)
    assert not is_tinted()


def test_a_material_that_cannot_take_the_tint_is_named(pole):
    tree = objects.paint(pole, "glass", (0, 0, 0)).node_tree
    glass = tree.nodes.new("ShaderNodeBsdfGlass")
    tree.links.new(glass.outputs[0], tree.get_output_node("ALL").inputs[0])
    api.grow(pole, tint=True)
    assert ['"glass" gets no tint' in each for each in api.take_warnings()] == [True]
