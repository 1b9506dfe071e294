"""Copies of materials follow their originals, wherever they are worn."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from copying import COPYING, as_it_is
from glb import read_glb
from growth_addon import api
from growth_addon.scene.blender import versions
from growth_addon.scene.blender.node_builder import Tree
from looking import EXTEND, LAST, MIDDLE, select, snapshot
from shading import glowing, hues, picture, ramped, turn_blue, worn

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")


def filled(colour):
    image = bpy.data.images.new("plain", 1, 1)
    image.pixels[:] = (*colour, 1)
    return image


def through(nodes, kind):
    """Put a node between the ramp and the light."""
    tree, node = nodes.id_data, nodes.new(kind)
    tree.links.new(node.outputs[0], nodes["Principled BSDF"].inputs["Emission Color"])
    return node


def by_ramp(nodes):
    return lambda: turn_blue(nodes)


def by_image(nodes):
    (node := through(nodes, "ShaderNodeTexImage")).image = filled((1, 0, 0))
    return lambda: setattr(node, "image", filled((0, 0, 1)))


def by_rgb(nodes):
    (colour := through(nodes, "ShaderNodeRGB").outputs[0]).default_value = (1, 0, 0, 1)
    return lambda: setattr(colour, "default_value", (0, 0, 1, 1))


def by_mute(nodes):
    turn_blue(nodes)
    node = through(nodes, "ShaderNodeHueSaturation")
    node.inputs["Hue"].default_value = 0.5 + 1 / 3
    nodes.id_data.links.new(nodes["Color Ramp"].outputs[0], node.inputs["Color"])
    return lambda: setattr(node, "mute", True)


def by_slider_beside_a_key(nodes):
    nodes["Principled BSDF"].inputs["Roughness"].keyframe_insert("default_value")
    (colour := through(nodes, "ShaderNodeGamma").inputs[0]).default_value = (1, 0, 0, 1)
    return lambda: setattr(colour, "default_value", (0, 0, 1, 1))


def by_new_keys(nodes):
    colour = (
        by_rgb(nodes) and nodes["Principled BSDF"].inputs["Emission Color"].links[0].from_socket
    )

    def key():
        colour.default_value = (0, 0, 1, 1)
        colour.keyframe_insert("default_value", frame=MIDDLE)
        colour.default_value = (1, 0, 0, 1)

    return key


def by_output(nodes):
    other, light = nodes.new("ShaderNodeOutputMaterial"), nodes.new("ShaderNodeEmission")
    light.inputs[0].default_value = (0, 0, 1, 1)
    nodes.id_data.links.new(light.outputs[0], other.inputs[0])
    return lambda: setattr(other, "is_active_output", True)


def by_group(nodes):
    group = bpy.data.node_groups.new("mine", "ShaderNodeTree")
    group.interface.new_socket("Colour", in_out="OUTPUT", socket_type="NodeSocketColor")
    ramp, place, out = map(
        group.nodes.new, ("ShaderNodeValToRGB", "ShaderNodeTexCoord", "NodeGroupOutput")
    )
    group.links.new(place.outputs["Object"], ramp.inputs[0])
    group.links.new(ramp.outputs[0], out.inputs[0])
    for element in ramp.color_ramp.elements:
        element.color = (1, 0, 0, 1)
    (node := nodes.new("ShaderNodeGroup")).node_tree = group
    nodes.id_data.links.new(node.outputs[0], nodes["Principled BSDF"].inputs["Emission Color"])
    return lambda: turn_blue(group.nodes)


@pytest.mark.parametrize(
    "prepare",
    [by_ramp, by_image, by_rgb, by_mute, by_slider_beside_a_key, by_new_keys, by_output, by_group],
)
def test_any_edit_is_said_and_reaches_the_next_render(pole, prepare):
    edit = prepare(ramped(pole))
    api.grow()
    assert (hues(MIDDLE), api.status(pole)) == ({"R"}, api.Status.GROWING)
    edit()
    assert api.status(pole) is api.Status.MATERIAL_CHANGED
    assert (hues(MIDDLE), api.status(pole)) == ({"B"}, api.Status.GROWING)
    assert sorted(bpy.data.materials.keys()) == ["glow", "glow Growing"]


def test_what_does_not_show_is_no_edit(pole, scene):
    nodes = ramped(pole)
    strength = nodes["Principled BSDF"].inputs["Emission Strength"]
    for frame in (1, 9):
        strength.default_value = frame
        strength.keyframe_insert("default_value", frame=frame)
    api.grow()
    nodes["Color Ramp"].location.x, nodes["Color Ramp"].select = 99, False
    pole.active_material.name = "bark"
    scene.frame_set(5)
    assert api.status(pole) is api.Status.GROWING


def test_every_wearer_follows_and_so_does_the_saved_file(pole, tmp_path):
    nodes = ramped(pole)
    others = [objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.2))) for _ in range(2)]
    for obj, x in zip(others, (-1, 1), strict=True):
        obj.data.materials.append(pole.active_material)
        obj.location.x = x
    plants = [api.grow(obj) for obj in (pole, *others)]
    api.make_rig(plants[1], max_bones=4)
    api.scatter(plants[2], objects.add(shapes.sheet(1).moved(scale=2)), count=5, duration=1)
    select()
    assert hues(MIDDLE) == {"R"}
    turn_blue(nodes)
    assert {api.status(plant) for plant in plants} == {api.Status.MATERIAL_CHANGED}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    ramps = [each.node_tree.nodes["Color Ramp"] for each in bpy.data.materials]
    assert {tuple(ramp.color_ramp.elements[0].color) for ramp in ramps} == {(0, 0, 1, 1)}
    assert hues(MIDDLE) == {"B"}


def test_a_modifier_that_is_switched_off_stays_off_and_shows_no_tint(pole):
    nodes = objects.paint(pole, "bark", (1, 0, 0)).node_tree.nodes
    api.grow(tint=True)
    modifier = pole.modifiers["Growth"]
    modifier.show_viewport = modifier.show_render = False
    nodes["Principled BSDF"].inputs["Base Color"].default_value = (0, 0, 1, 1)
    api.refresh()
    assert api.status(pole) is api.Status.GROWING
    assert not (modifier.show_viewport or modifier.show_render)
    assert hues(MIDDLE) == {"B"}


@pytest.mark.parametrize("slot", ["OBJECT", "DATA", None])
def test_the_tint_reaches_any_kind_of_slot(pole, slot):
    if slot:
        bark = objects.paint(pole, "bark", (1, 0, 0))
        pole.data.materials[0], pole.material_slots[0].link = None, slot
        pole.material_slots[0].material = bark
    api.grow(tint=True, **EXTEND)
    assert hues(MIDDLE) == ({"R", "G"} if slot else {"G"})


def test_a_keyed_colour_plays_under_the_tint(pole):
    colour = objects.paint(pole, "bark", (1, 0, 0)).node_tree.nodes["Principled BSDF"].inputs[0]
    for frame, colour.default_value in ((MIDDLE, (0, 0, 1, 1)), (LAST, (1, 0, 0, 1))):
        colour.keyframe_insert("default_value", frame=frame)
    api.grow(tint=True)
    assert "B" in hues(MIDDLE)
    assert hues(LAST) == {"R"}


def test_editing_the_keys_of_a_material_is_followed_and_leaves_no_copies_behind(pole):
    tree = objects.paint(pole, "bark", (0, 0, 1)).node_tree
    strength = tree.nodes["Principled BSDF"].inputs["Emission Strength"]
    strength.keyframe_insert("default_value", frame=1)
    api.grow(tint=True)
    before = len(bpy.data.materials), len(bpy.data.actions)
    for value in (2, 3):
        versions.all_curves(tree)[0].keyframe_points[0].co.y = value
        api.refresh()
        (shown,) = worn(pole, MIDDLE)
        keys = [c for c in versions.all_curves(shown.node_tree) if not c.driver]
        assert [curve.keyframe_points[0].co.y for curve in keys] == [value]
    assert (len(bpy.data.materials), len(bpy.data.actions)) == before
    api.remove(pole)
    assert list(bpy.data.actions) == [tree.animation_data.action]


def test_coordinates_of_another_object_follow_it(pole):
    node = glowing(pole, "ShaderNodeTexCoord", "Object")
    node.object = other = objects.link("other", None)
    api.grow(**EXTEND)
    other.location = (-5, 5, 5)
    assert hues(MIDDLE) == hues(LAST) == {"R"}


@pytest.mark.parametrize("options", [{}, {"rig": True, "max_bones": 4}, {"engine": "godot"}])
@pytest.mark.usefixtures("brief")
def test_an_export_has_the_plants_own_colours_under_the_tint(pole, tmp_path, options):
    objects.paint(pole, "bark", (0.5, 0.25, 0))
    api.grow(tint=True, frame_end=9)
    exported = api.export(tmp_path / "plant.glb", pole, **options)
    (material,) = read_glb(tmp_path / "plant.glb")[0]["materials"]
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [0.5, 0.25, 0, 1]
    assert "Tint" in " ".join(exported.warnings)


@pytest.mark.parametrize("step", [api.bind, api.remove, lambda pole: api.refresh()])
def test_a_copy_that_was_edited_after_converting_is_kept(pole, scene, step, tmp_path):
    objects.paint(pole, "bark", (1, 0, 0))
    api.grow(tint=True)
    scene.frame_set(LAST)
    bpy.ops.object.convert(target="MESH")
    nodes = pole.active_material.node_tree.nodes
    nodes["Principled BSDF"].inputs["Metallic"].default_value = 0.25
    bpy.data.materials["bark"].node_tree.nodes["Principled BSDF"].inputs["IOR"].default_value = 2
    step(pole)
    assert pole.active_material.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value
    assert hues(LAST) == {"R"}


def test_a_copy_that_was_edited_in_no_slot_outlives_remove_and_a_save(pole, tmp_path):
    ramped(pole)
    api.grow()
    turn_blue(bpy.data.materials["glow Growing"].node_tree.nodes)
    api.remove(pole)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.revert_mainfile()
    assert "glow Growing" in bpy.data.materials


def test_a_material_that_comes_to_need_a_copy_gets_one_and_loses_it_again(pole):
    node = glowing(pole, "ShaderNodeTexCoord", "UV")
    api.grow()
    before, light = snapshot(), node.outputs["UV"].links[0].to_socket
    for output, name in (("Object", "glow Growing"), ("UV", "glow")):
        node.id_data.links.new(node.outputs[output], light)
        assert api.status(pole) is api.Status.MATERIAL_CHANGED
        api.refresh()
        assert [each.name for each in worn(pole, MIDDLE)] == [name]
    assert snapshot() == before


@pytest.mark.parametrize("copy", COPYING)
@pytest.mark.parametrize("space", ["Generated", "Object", "Color", "Property"])
@pytest.mark.usefixtures("brief")
def test_a_copy_of_the_plant_has_the_textures_of_the_plant(pole, space, copy):
    if space == "Property":
        node = glowing(pole, "ShaderNodeAttribute", "Color")
        node.attribute_type, node.attribute_name = "OBJECT", "mine"
    else:
        glowing(pole, "ShaderNodeObjectInfo" if space == "Color" else "ShaderNodeTexCoord", space)
    pole.color, pole["mine"] = (1, 0, 0, 1), (0.0, 1.0, 0.0)
    twig = objects.add(shapes.tube(shapes.rod((0, 0, 0), (0.4, 0, 0.9), 0.15)), "twig")
    twig.location, twig.scale = (0, -0.1, 2), (2, 1, 2)
    twig.data.materials.append(pole.active_material)
    twig["mine"] = 0.5
    plant = api.grow([pole, twig], frame_end=9)
    wanted = picture(LAST)
    copy(plant)
    assert np.abs(picture(LAST) - wanted).max(axis=2).mean() < 0.002


@pytest.mark.parametrize("copy", [*COPYING[1:], lambda plant: api.bake_shape_keys(plant)])
def test_a_recording_keeps_the_tint_and_the_ages(pole, copy):
    objects.paint(pole, "bark", (1, 0, 0))
    plant = api.grow(tint=True, **EXTEND)
    copy(plant)
    assert (hues(MIDDLE), hues(LAST)) == ({"R", "G"}, {"R"})
    assert api.status(plant) in (api.Status.BAKED, api.Status.RIGGED)
    api.remove_rig(plant)
    assert (hues(MIDDLE), api.status(plant)) == ({"R", "G"}, api.Status.GROWING)
    api.remove(plant)
    assert not (bpy.data.actions or pole.modifiers or "growth_age" in pole.data.attributes)


@pytest.mark.parametrize("way", ["set", "collection"])
def test_the_tint_reaches_materials_that_the_artists_nodes_bring_in(pole, way):
    leaf = objects.add(shapes.ball(4).moved(scale=0.1), "leaf")
    material, leaves = objects.paint(leaf, "leaf", (1, 0, 0)), bpy.data.collections.new("leaves")
    leaves.objects.link(leaf)
    bpy.context.scene.collection.objects.unlink(leaf)
    tree = Tree(group := bpy.data.node_groups.new("mine", "GeometryNodeTree"))
    geometry = tree.input("Geometry", "Geometry")
    if way == "set":
        tree.output(tree.node("GeometryNodeSetMaterial", {0: geometry, 2: material})[0])
    else:
        tree.output(tree.joined(geometry, tree.node("GeometryNodeCollectionInfo", {0: leaves})[0]))
    pole.modifiers.new("mine", "NODES").node_group = group
    api.grow(pole, tint=True)
    names = {each.name for each in worn(pole, MIDDLE) if each}
    assert names & {"leaf", "leaf Growing"} == {"leaf Growing"}


@pytest.mark.usefixtures("brief")
def test_baking_again_binding_and_losing_the_tint_leave_a_plant_up_to_date(pole):
    objects.paint(pole, "bark", (1, 0, 0))
    plant = api.grow(tint=True)
    for _ in range(2):
        api.bake_shape_keys(plant, max_keys=3)
        assert api.status(plant) is api.Status.BAKED
    for tint in (True, False):
        api.bind(plant, tint=tint)
        assert (api.status(plant), len(pole.modifiers)) == (api.Status.GROWING, 1 + tint)


def test_a_copy_follows_the_settings_of_cycles(pole):
    ramped(pole)
    api.grow()
    pole.active_material.cycles.emission_sampling = "NONE"
    api.refresh()
    assert [each.cycles.emission_sampling for each in worn(pole, MIDDLE)] == ["NONE"]


@pytest.mark.parametrize("step", [1, -1])
def test_remapping_a_material_to_another_of_the_plant_takes_its_tinted_copy_too(leafy, step):
    old, new = (obj.active_material for obj in leafy[::step])
    bpy.ops.object.join()
    obj = bpy.context.object
    api.grow(tint=True, detail=0.3)
    old.user_remap(new)
    api.refresh()
    assert {each.name for each in worn(obj, MIDDLE)} == {f"{new.name} Growing"}


@pytest.mark.parametrize("copy", [as_it_is, *COPYING[1:]])
@pytest.mark.usefixtures("brief")
def test_each_object_keeps_its_random_number(pole, copy):
    glowing(pole, "ShaderNodeObjectInfo", "Random")
    twig = objects.add(shapes.tube(shapes.rod((0, 0, 2), (0.8, 0, 3.8), 0.2)), "twig")
    twig.data.materials.append(pole.active_material)
    wrap = twig.modifiers.new("reads the pole", "SHRINKWRAP")
    wrap.target, wrap.wrap_mode = pole, "OUTSIDE"
    wanted = picture(LAST)
    plant = api.grow([pole, twig], frame_end=9)
    assert pole not in plant.players
    copy(plant)
    assert np.abs(picture(LAST) - wanted).max(axis=2).mean() < 0.002


def test_each_plant_of_a_field_has_a_random_number_of_its_own(pole, few_poses):
    glowing(pole, "ShaderNodeObjectInfo", "Random")
    plant, ground = api.grow(pole), objects.add(shapes.sheet(1).moved(scale=2))
    api.scatter(plant, ground, count=6)
    pole.hide_render = ground.hide_render = True
    greys, counts = np.unique(picture(LAST)[..., 0].round(2), return_counts=True)
    assert len(greys[counts > 15]) > 3
