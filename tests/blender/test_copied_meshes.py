"""A copy of a plant's mesh shows what a render of the plant does, or warns."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import objects
import shapes
from copying import COPYING, as_it_is, grown, in_a_field, is_like
from growth_addon import api
from growth_addon.scene.blender import attributes
from looking import FIRST, LAST, rendered, select
from scenes import collection_leaves, node_leaves, particle_leaves, with_nodes
from shading import glowing, hues, picture
from truth import area

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")
WELL = (api.Status.GROWING, api.Status.RIGGED)


@pytest.mark.parametrize("kind", ["NORMAL_EDIT", "UV_WARP"])
def test_a_bake_keeps_what_a_modifier_does_beside_moving_vertices(pole, kind):
    glowing(pole, "ShaderNodeTexCoord", "UV" if kind == "UV_WARP" else "Normal")
    pole.data.uv_layers.new()
    pole.data.shade_smooth()
    plain, modifier = picture(LAST), pole.modifiers.new("mine", kind)
    modifier.offset = (0.5, 0.5) if kind == "UV_WARP" else (2, 2, 0)
    wanted = picture(LAST)
    api.bake_shape_keys(grown(pole), max_keys=3)
    assert is_like(wanted)
    assert not is_like(plain)


@pytest.mark.parametrize("copy", COPYING)
@pytest.mark.parametrize("viewed", [False, True])
def test_a_hidden_emitter_stays_hidden(pole, twig, copy, viewed):
    objects.paint(pole, "blue", (0, 0, 1))
    particle_leaves(pole)
    objects.paint(pole.particle_systems[0].settings.instance_object, "red", (1, 0, 0))
    if viewed:
        twig.modifiers.new("reads the pole", "SHRINKWRAP").target = pole
    pole.show_instancer_for_render = False
    plant = grown(pole, twig)
    assert hues(LAST) == {"R"}
    copy(plant)
    assert hues(LAST) == {"R"}
    pole.show_instancer_for_render = True
    assert "B" in hues(LAST) or api.status(plant) is api.Status.RECORDING_CHANGED


@pytest.mark.parametrize("copy", COPYING)
def test_a_material_reads_a_vertex_group_in_a_copy(pole, copy):
    glowing(pole, "ShaderNodeAttribute", "Color").attribute_name = "moss"
    pole.vertex_groups.new(name="moss").add(range(200), 0.8, "REPLACE")
    wanted = picture(LAST)
    copy(grown(pole))
    assert is_like(wanted)
    assert all(modifier.name != "Growth Copying" for modifier in pole.modifiers)


def hair(pole):
    pole.modifiers.new("fuzz", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"


def dew(pole):
    def with_drops(tree, mesh):
        return tree.joined(mesh, tree.node("GeometryNodeMeshToPoints", {0: mesh})[0])

    with_nodes(pole, with_drops)


def flowing(pole):
    pole.data.uv_layers.new(name="flow")
    warp = pole.modifiers.new("warp", "UV_WARP")
    warp.driver_add("rotation").driver.expression = "frame"


@pytest.mark.parametrize(("add", "word"), [(hair, "hair"), (dew, "points"), (flowing, "flow")])
def test_what_no_copy_can_hold_is_warned_of(pole, tmp_path, add, word):
    add(pole)
    plant = api.grow(pole, frame_end=3)
    said = [api.bake_shape_keys(plant).warnings, api.export(tmp_path / "plant.glb", plant).warnings]
    said.append(api.make_rig(plant, max_bones=3).warnings)
    if add is not flowing:  # a field takes one frame of its plant
        api.take_warnings()
        in_a_field(plant)
        said.append(api.take_warnings())
    assert all(any(word in warning for warning in each) for each in said)


@pytest.mark.parametrize("before_growth", [False, True])
@pytest.mark.parametrize("copy", [as_it_is, in_a_field, COPYING[2]])
def test_a_copy_goes_by_simplify_as_renders_do(pole, scene, copy, before_growth):
    pole.modifiers.new("smooth", "SUBSURF").render_levels = 1
    if before_growth:
        pole.modifiers.new("last", "TRIANGULATE")
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 0
    scene.render.simplify_subdivision_render = 6
    full = len(rendered(LAST))
    copy(plant := grown(pole))
    assert len(rendered(LAST)) == full
    assert area(rendered(FIRST)) < 1e-6
    scene.render.simplify_subdivision_render = 0
    assert len(rendered(LAST)) < full / 2 or api.status(plant) not in WELL


def test_one_name_may_be_another_kind_of_attribute_on_each_object(pole, twig):
    glowing(pole, "ShaderNodeAttribute", "Color").attribute_name = "mask"
    twig.data.materials.append(pole.active_material)
    attributes.write(pole.data, "mask", np.full(len(pole.data.vertices), 0.5), "FLOAT")
    red = np.tile((1.0, 0, 0), (len(twig.data.polygons), 1))
    attributes.write(twig.data, "mask", red, "FLOAT_VECTOR", "FACE")
    wanted = picture(LAST)
    api.make_rig(grown(pole, twig), max_bones=4)
    assert is_like(wanted)


@pytest.mark.parametrize("copy", COPYING[::2])
@pytest.mark.parametrize("name", ["mask", ""])
def test_paint_that_only_one_object_has_stays_off_the_others(pole, twig, copy, name):
    glowing(pole, "ShaderNodeVertexColor", "Color").layer_name = name
    twig.data.materials.append(pole.active_material)
    twig.data.color_attributes.new("mask", "FLOAT_COLOR", "POINT")
    twig.data.color_attributes.default_color_name = "mask"
    wanted = picture(LAST)
    copy(grown(pole, twig))
    assert is_like(wanted)


def test_an_attribute_node_may_name_generated_coordinates(pole):
    glowing(pole, "ShaderNodeAttribute", "Color").attribute_name = "generated"
    pole.rotation_euler.z = 1
    wanted = picture(LAST)
    api.make_rig(grown(pole), max_bones=4)
    assert is_like(wanted)


def test_a_node_that_no_copy_can_serve_is_said_when_it_comes_later(pole, twig):
    (node := glowing(twig, "ShaderNodeParticleInfo", "Age")).mute = True
    api.make_rig(plant := grown(pole, twig), max_bones=4)
    in_a_field(plant)
    api.take_warnings()
    node.mute = False
    api.refresh()
    assert api.status(plant) is api.Status.RECORDING_CHANGED
    assert any("Particle Info" in each for each in api.take_warnings())


@pytest.mark.parametrize("copy", COPYING[1:])
@pytest.mark.parametrize("leaves", [node_leaves, particle_leaves, collection_leaves])
def test_each_instance_keeps_its_random_number(pole, leaves, copy):
    leaves(pole)
    glowing(card := bpy.data.objects["leaf"], "ShaderNodeObjectInfo", "Random")
    card.data.transform(Matrix.Rotation(1.2, 4, "X") @ Matrix.Scale(2, 4))
    wanted = picture(LAST)
    plant = grown(*(obj for obj in bpy.context.scene.objects if obj.type != "CAMERA"))
    assert is_like(wanted)
    copy(plant)
    assert is_like(wanted)


@pytest.mark.parametrize("copy", [in_a_field, COPYING[2]])
def test_a_multires_sculpt_reaches_a_field_and_outdates_a_rig(pole, copy):
    pole.modifiers.new("sculpt", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="sculpt", mode="SIMPLE")
    shown = pole.evaluated_get(bpy.context.evaluated_depsgraph_get())
    wider = bpy.data.meshes.new_from_object(shown)
    wider.transform(Matrix.Diagonal((2, 2, 1, 1)))
    copy(plant := grown(pole))
    assert api.status(plant) in WELL
    hidden, pole.hide_viewport = pole.hide_viewport, False
    select(pole, model := objects.link("model", wider))
    bpy.context.view_layer.objects.active = pole
    bpy.ops.object.multires_reshape(modifier="sculpt")
    bpy.data.objects.remove(model)
    pole.hide_viewport = hidden
    api.refresh()
    if plant.rig:
        assert api.status(plant) is api.Status.RECORDING_CHANGED
    else:
        assert rendered(LAST)[..., 0].max() > 0.35


def test_an_export_warns_of_a_keyed_material(pole, tmp_path):
    surface = objects.paint(pole, "bark", (1, 0, 0)).node_tree.nodes["Principled BSDF"]
    plant = grown(pole)
    assert not api.export(tmp_path / "still.glb", plant, rig=True).warnings
    surface.inputs["Base Color"].keyframe_insert("default_value")
    (warning,) = api.export(tmp_path / "keyed.glb", plant, rig=True).warnings
    assert '"bark"' in warning


def test_an_fbx_warns_of_paint_that_is_not_saved(pole, tmp_path):
    glowing(pole, "ShaderNodeTexImage", "Color").image = image = bpy.data.images.new("bark", 1, 1)
    image.pixels[0] = 1
    (warning,) = api.export(tmp_path / "painted.fbx", grown(pole), rig=True).warnings
    assert '"bark"' in warning


def test_the_location_that_a_field_reads_is_the_same_from_any_frame(pole, scene):
    glowing(pole, "ShaderNodeObjectInfo", "Location")
    for frame, pole.location.x in ((1, 2), (9, 0)):
        pole.keyframe_insert("location", frame=frame)
    wanted, plant = picture(LAST), grown(pole)
    scene.frame_set(1)
    in_a_field(plant)
    assert is_like(wanted)


@pytest.mark.parametrize("before_growth", [False, True])
@pytest.mark.parametrize("on_at_first", [False, True])
def test_simplify_asks_for_bind_if_a_render_gets_another_mesh(
    pole, scene, before_growth, on_at_first
):
    pole.modifiers.new("smooth", "SUBSURF").render_levels = 1
    if before_growth:
        pole.modifiers.new("last", "TRIANGULATE")
    scene.render.use_simplify, scene.render.simplify_subdivision_render = on_at_first, 0
    plant = grown(pole)
    scene.render.use_simplify = not on_at_first
    assert (api.status(plant) is api.Status.MESH_CHANGED) == before_growth


def displaced(pole, coordinates="GLOBAL"):
    bumps = pole.modifiers.new("bumps", "DISPLACE")
    bumps.texture, bumps.texture_coords = bpy.data.textures.new("bumps", "CLOUDS"), coordinates


def projected(pole):
    pole.data.uv_layers.new()
    pole.modifiers.new("slide", "UV_PROJECT").projectors[0].object = objects.link("lens", None)


def cut(pole):
    (cutters := bpy.data.collections.new("cutters")).objects.link(objects.add(shapes.ball(4)))
    cutting = pole.modifiers.new("cut", "BOOLEAN")
    cutting.operand_type, cutting.collection = "COLLECTION", cutters


def leaning_by_its_place(pole):
    with_nodes(pole, lambda tree, mesh: tree.moved(mesh, tree.matrix_of() @ tree.position()))


@pytest.mark.parametrize("shape", [displaced, projected, cut, leaning_by_its_place, None])
def test_moving_a_recording_outdates_it_if_its_shape_goes_by_its_place(pole, shape):
    shape(pole) if shape else displaced(pole, "LOCAL")
    pole.parent = root = objects.link("root", None)
    api.bake_shape_keys(plant := api.grow(pole, frame_end=3), max_keys=2)
    assert api.status(plant) is api.Status.BAKED
    root.location.x = 3
    assert (api.status(plant) is api.Status.RECORDING_CHANGED) == bool(shape)


@pytest.mark.parametrize("shape", [displaced, projected])
@pytest.mark.parametrize("keyed", ["location", "rotation_euler"])
def test_moving_a_keyed_recording_against_what_shapes_it_outdates_it(pole, shape, keyed):
    shape(pole)
    pole.keyframe_insert(keyed, frame=1)
    api.bake_shape_keys(plant := api.grow(pole, frame_end=3), max_keys=2)
    bpy.context.scene.frame_set(2)
    assert api.status(plant) is api.Status.BAKED
    pole.location.x = 3
    pole.keyframe_insert(keyed, frame=3)
    assert api.status(plant) is api.Status.RECORDING_CHANGED


def test_an_export_warns_of_a_procedural_texture(pole, tmp_path):
    glowing(pole, "ShaderNodeTexNoise", "Color")
    (warning,) = api.export(tmp_path / "plant.glb", grown(pole), rig=True).warnings
    assert 'procedural textures and colours of "glow"' in warning


@pytest.mark.parametrize("name", ["plant.fbx", "plant.glb"])
def test_an_export_keeps_an_image_whose_colour_is_edited_and_says_so(pole, tmp_path, name):
    (image := bpy.data.images.new("furrows", 2, 2)).pack()
    tree = objects.paint(pole, "bark", (1, 0, 0)).node_tree
    texture, hue = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "HueSaturation"))
    texture.image, colour = image, tree.nodes["Principled BSDF"].inputs["Base Color"]
    tree.links.new(texture.outputs[0], hue.inputs["Color"])
    tree.links.new(hue.outputs[0], colour)
    pole.data.uv_layers.new()
    (warning,) = api.export(tmp_path / name, grown(pole), rig=True).warnings
    assert 'base colour of "bark"' in warning
    assert (b"base_color_texture" if "fbx" in name else b"furrows") in (
        tmp_path / name
    ).read_bytes()
    assert colour.links[0].from_node == hue
