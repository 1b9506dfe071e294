"""What the artist keys or drives beside the growth plays on in a copy, or is said not to."""

import json

import bpy
import numpy as np
import pytest

import objects
import shapes
from copying import COPYING, as_baked_copy, in_a_field
from growth_addon import api
from growth_addon.scene.blender import versions
from growth_addon.scene.blender.node_builder import Tree
from looking import rendered, same_shape, snapshot, triangles
from shading import glowing, hues
from truth import area

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")
RECORDING = COPYING[1:]
WELL = (api.Status.BAKED, api.Status.RIGGED)


@pytest.fixture
def twig(pole):
    return objects.add(shapes.tube(shapes.rod((0, 0, 2), (1, 0, 3.8), 0.2)), "twig")


def key(owner, path, value_on_frame):
    for frame, value in value_on_frame.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)


def drive(obj):
    obj.driver_add("hide_render").driver.expression = "frame > 11"


SWITCHES = {
    "keyed off": lambda obj: key(obj, "hide_render", {1: False, 12: True}),
    "keyed on": lambda obj: key(obj, "hide_render", {1: True, 12: False}),
    "driven": drive,
}


@pytest.mark.parametrize("copy", RECORDING)
@pytest.mark.parametrize("switch", SWITCHES)
def test_a_part_that_is_switched_in_renders_is_so_in_a_recording(pole, twig, switch, copy):
    SWITCHES[switch](twig)
    drivers = twig.animation_data.drivers
    before, plant = [len(curve.modifiers) for curve in drivers], api.grow([pole, twig], frame_end=5)
    wanted = [area(rendered(frame)) for frame in (13, 10)]
    assert max(wanted) > 1.2 * min(wanted)
    copy(plant)
    assert [area(rendered(frame)) for frame in (13, 10)] == pytest.approx(wanted, rel=0.01)
    assert api.status(plant) in WELL
    api.remove(plant)
    assert [area(rendered(frame)) for frame in (13, 10)] == pytest.approx(wanted, rel=0.01)
    assert [len(curve.modifiers) for curve in drivers] == before


def test_a_stand_in_follows_an_edit_of_its_originals_driver(pole, twig):
    twig.modifiers.new("wrap", "SHRINKWRAP").target = pole
    twig.hide_render, whole = True, area(triangles(1))
    drive(pole)
    plant = api.grow([pole, twig], frame_end=5)
    assert pole not in plant.players
    assert 0 == area(rendered(13)) < area(rendered(10)) < whole
    pole.animation_data.drivers.find("hide_render").driver.expression = "frame < 11"
    assert 0 == area(rendered(10)) < area(rendered(13)) < whole


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_field_has_what_shows_when_growth_ends_on_any_frame(pole, twig, switch, tmp_path):
    SWITCHES[switch](twig)
    plant = api.grow([pole, twig], frame_end=13)
    assert any('"twig"' in each for each in api.export(tmp_path / "a.glb", max_keys=2).warnings)
    wanted = area(rendered(13))
    ground = objects.add(shapes.sheet(1).moved(scale=1e-4))
    for frame in (13, 1):
        bpy.context.scene.frame_set(frame)
        field = api.scatter(plant, ground, count=1, size_min=1, size_max=1)
        assert area(rendered(13)) == pytest.approx(2 * wanted, rel=0.01)
        api.remove(field)


@pytest.mark.parametrize("values", [{12: 0, 20: 1}, {21: 0, 22: 1, 23: 0}])
def test_a_rig_warns_of_motion_after_the_growth(scene, pole, values):
    scene.frame_end = 30
    pole.shape_key_add()
    lean = pole.shape_key_add()
    lean.data[-1].co.x += 1
    key(lean, "value", values)
    (warning,) = api.make_rig(api.grow(frame_end=4), max_bones=3).warnings
    assert '"pole" is not exported' in warning


@pytest.mark.parametrize("copy", COPYING)
def test_an_image_that_displaces_the_plant_is_followed_or_said(pole, copy):
    texture = bpy.data.textures.new("bark", "IMAGE")
    texture.image = bpy.data.images.new("bark", 2, 2)
    texture.image.pixels = [0.5] * 16
    pole.modifiers.new("bark", "DISPLACE").texture = texture
    copy(plant := api.grow(frame_end=4))
    before = area(rendered(9))
    assert api.status(plant) is not api.Status.RECORDING_CHANGED
    texture.image.pixels = [0.9] * 16
    texture.image.update_tag()
    if copy is in_a_field:
        assert area(rendered(9)) > 1.5 * before
    else:
        assert api.status(plant) is api.Status.RECORDING_CHANGED


def test_a_keyed_bend_leaves_a_bake_up_to_date_on_every_frame(scene, pole):
    key(pole.modifiers.new("bend", "SIMPLE_DEFORM"), "angle", {1: 0, 9: 1})
    as_baked_copy(plant := api.grow(frame_end=4))
    scene.frame_set(7)
    assert api.status(plant) is api.Status.BAKED


def test_a_field_is_exported_as_its_growth_ends_and_says_what_stays_behind(pole, tmp_path):
    ground = objects.add(shapes.sheet(2).moved(scale=10), "ground")
    field = api.scatter(api.grow(pole, tint=True), ground, count=20)
    assert len(api.export(tmp_path / "a.glb", field, engine="godot").warnings) == 1
    key(ground, "scale", {1: (0.01,) * 3, 9: (1,) * 3})
    api.refresh()
    before = snapshot()
    assert '"ground"' in api.export(tmp_path / "b.glb", field, engine="godot").warnings[0]
    assert (snapshot(), bpy.context.scene.frame_current) == (before, 1)
    (plants,) = json.loads((tmp_path / "b.field.json").read_text())["plants"]
    assert np.ptp(np.reshape(plants["transforms"], (-1, 16))[:, 12]) > 5


def test_a_ground_that_has_yet_to_be_built_takes_a_field(pole):
    ground = objects.add(shapes.sheet(2).moved(scale=10), "ground")
    ground.modifiers.new("build", "BUILD").frame_duration = 5
    bpy.context.scene.frame_set(1)
    alone = area(triangles(9))
    bpy.context.scene.frame_set(1)
    api.scatter(pole, ground, count=10)
    assert area(rendered(9)) > alone + 10


def test_a_rigs_action_that_the_artist_has_set_aside_is_kept(pole):
    api.make_rig(plant := api.grow(frame_end=4), max_bones=3)
    animation = plant.rig.animation_data
    animation.action.name, animation.action = "take 1", None
    api.remove_rig(plant)
    assert "take 1" in bpy.data.actions


def test_a_rig_shows_a_property_of_the_mesh(pole):
    node = glowing(pole, "ShaderNodeAttribute", "Color")
    node.attribute_type, node.attribute_name, pole.data["mine"] = "OBJECT", "mine", (0.0, 1.0, 0.0)
    api.make_rig(api.grow(frame_end=4), max_bones=3)
    assert hues(9) == {"G"}


@pytest.mark.parametrize("playhead", [1, 9])
def test_a_rig_stands_where_its_keyed_plant_does_wherever_the_playhead_was(scene, pole, playhead):
    key(pole, "location", {1: (0, 0, 0), 9: (3, 0, 0)})
    key(pole, "scale", {1: (0.3,) * 3, 9: (1,) * 3})
    plant, wanted = api.grow(frame_end=4), triangles(7)
    scene.frame_set(playhead)
    assert not api.make_rig(plant, max_bones=3).warnings
    assert same_shape(rendered(7), wanted, 1e-3)


def lifting_nodes(pole):
    group = bpy.data.node_groups.new("lift", "GeometryNodeTree")
    tree = Tree(group, None)
    geometry, height = tree.input("Geometry", "Geometry"), tree.input("Height", "Float")
    tree.output(tree.moved(geometry, tree.position() + tree.vector(0, 0, height)))
    modifier = pole.modifiers.new("lift", "NODES")
    modifier.node_group, modifier.use_pin_to_last = group, True
    versions.set_input(modifier, "Height", 2.0)


def keyed_bend(pole):
    modifier = pole.modifiers.new("bend", "SIMPLE_DEFORM")
    modifier.use_pin_to_last = True
    key(modifier, "angle", {1: 0, 9: 2})


@pytest.mark.parametrize("finish", [lifting_nodes, keyed_bend])
def test_a_baked_copy_has_the_inputs_and_keys_of_a_modifier_after_the_growth(pole, finish):
    finish(pole)
    plant, wanted = api.grow(frame_end=4), triangles(7)
    triangles(1)
    as_baked_copy(plant)
    assert same_shape(rendered(7), wanted, 1e-3)


def test_a_rig_warns_of_a_keyed_modifier_after_the_growth(pole):
    keyed_bend(pole)
    assert "Simple Deform" in api.make_rig(api.grow(frame_end=4), max_bones=3).warnings[0]


@pytest.mark.parametrize("copy", RECORDING)
def test_a_new_name_outdates_a_recording_whose_material_reads_the_random_number(pole, copy):
    glowing(pole, "ShaderNodeObjectInfo", "Random")
    copy(plant := api.grow(frame_end=4))
    pole.name = "post"
    assert api.status(plant) is api.Status.RECORDING_CHANGED


def test_a_render_follows_an_image_that_masks_the_density_of_a_finer_ground(pole):
    ground = objects.add(shapes.sheet(6).moved(scale=10), "ground")
    ground.vertex_groups.new(name="bed").add(range(len(ground.data.vertices)), 1, "REPLACE")
    ground.modifiers.new("fine", "SUBSURF")
    mask = ground.modifiers.new("mask", "VERTEX_WEIGHT_MIX")
    mask.vertex_group_a, mask.mix_set, mask.mask_tex_use_channel = "bed", "ALL", "RED"
    mask.mask_texture = bpy.data.textures.new("mask", "IMAGE")
    image = mask.mask_texture.image = bpy.data.images.new("mask", 2, 2)
    image.pixels = [0.0] * 16
    api.scatter(pole, ground, count=10, density_group="bed")
    full = len(rendered(9))
    image.pixels = [1.0] * 16
    image.update_tag()
    assert len(rendered(9)) < full / 2


def test_a_plant_that_is_keyed_up_from_nothing_is_rigged(pole):
    key(pole, "scale", {1: (0,) * 3, 3: (1,) * 3})
    bpy.context.scene.frame_set(4)
    rigged = api.make_rig(api.grow(frame_end=4), max_bones=3)
    assert (rigged.warnings, rigged.mean_error < 0.05) == ([], True)
