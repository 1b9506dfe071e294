"""A leaf's material goes on reading its particle, or the face that it stands on."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import objects
import shapes
from copying import COPYING, is_like
from growth_addon import api
from looking import LAST, rendered, select
from scenes import particle_leaves
from shading import glowing, hues, picture

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


def on_particles(pole):
    particle_leaves(pole)
    settings = pole.particle_systems[0].settings
    settings.size_random = 0.6
    return pole, settings.instance_object


def on_two_systems(pole):
    leaf = on_particles(pole)[1]
    second = pole.modifiers.new("more", "PARTICLE_SYSTEM").particle_system
    second.settings, second.seed = pole.particle_systems[0].settings.copy(), 5
    return pole, leaf


def on_faces(pole):
    bpy.data.objects.remove(pole)
    carrier = objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.8, 3)), "carrier")
    (leaf := objects.add(shapes.sheet(1).moved(scale=0.1), "leaf")).parent = carrier
    carrier.instance_type = "FACES"
    return carrier, leaf


def painted(pole, scatter, kind, output):
    carrier, leaf = scatter(pole)
    leaf.data.transform(Matrix.Rotation(1.2, 4, "X") @ Matrix.Scale(2, 4))
    uvs = carrier.data.uv_layers.new().uv
    uvs.foreach_set("vector", np.random.default_rng(0).random(2 * len(uvs)))
    node = glowing(leaf, f"ShaderNode{kind}", output)
    leaf.active_material.cycles.emission_sampling = "NONE"  # or the noise goes by the faces' order
    if hasattr(node, "from_instancer"):
        node.from_instancer = True
    if output == "Generated":  # Cycles gives these from -1 to 0
        (size := node.id_data.nodes.new("ShaderNodeVectorMath")).operation = "ABSOLUTE"
        target = node.outputs[output].links[0].to_socket
        node.id_data.links.new(node.outputs[output], size.inputs[0])
        node.id_data.links.new(size.outputs[0], target)
    return leaf


def swaying(**settings):
    """In a breath of wind, so that the nodes' own instances show on the last frame too."""
    shown = [obj for obj in bpy.context.scene.objects if obj.name in ("pole", "carrier")]
    return api.grow(shown, frame_end=9, wind_strength=1e-5, **settings)


@pytest.mark.parametrize(
    ("scatter", "kind", "output", "copy"),
    [
        (on_particles, "ParticleInfo", "Random", COPYING[2]),
        (on_particles, "ParticleInfo", "Size", COPYING[1]),
        (on_particles, "TexCoord", "UV", COPYING[2]),
        (on_particles, "TexCoord", "Generated", COPYING[1]),
        (on_two_systems, "ObjectInfo", "Random", COPYING[1]),
        (on_faces, "ObjectInfo", "Random", COPYING[2]),
        (on_faces, "UVMap", "UV", COPYING[1]),
    ],
)
def test_it_does_on_the_growing_plant_and_in_a_copy(pole, scatter, kind, output, copy):
    painted(pole, scatter, kind, output)
    wanted = picture(LAST)
    plant = swaying()
    assert is_like(wanted)
    copy(plant)
    assert is_like(wanted)


def test_tint_leaves_each_particle_its_random_number(pole):
    painted(pole, on_particles, "ObjectInfo", "Random")
    wanted = picture(LAST)
    swaying(tint=True)
    assert is_like(wanted)


def test_a_new_name_that_draws_the_numbers_anew_asks_for_bind(pole):
    leaf = painted(pole, on_faces, "ObjectInfo", "Random")
    plant = swaying()
    leaf.name = "blade"
    assert api.status(plant) is api.Status.MESH_CHANGED
    leaf.active_material.node_tree.nodes["Object Info"].mute = True
    assert api.status(api.refresh() or plant) is api.Status.GROWING


def test_what_is_not_stored_of_a_particle_is_said(pole):
    painted(pole, on_particles, "ParticleInfo", "Age")
    swaying()
    assert any("Particle Info" in each for each in api.take_warnings())


@pytest.mark.parametrize("scatter", [on_particles, on_faces])
def test_a_leaf_keeps_its_custom_property(pole, scatter):
    leaf = painted(pole, scatter, "Attribute", "Color")
    node, leaf["mine"] = leaf.active_material.node_tree.nodes["Attribute"], (1.0, 0.5, 0.0)
    node.attribute_type, node.attribute_name = "OBJECT", "mine"
    wanted = picture(LAST)
    plant = swaying()
    assert is_like(wanted)
    COPYING[2](plant)
    assert is_like(wanted)
    leaf["mine"] = (0.0, 0.0, 1.0)
    assert api.status(plant) is api.Status.MESH_CHANGED


@pytest.mark.parametrize("scatter", [on_particles, on_faces])
def test_a_material_that_is_linked_to_the_leafs_object_holds_or_is_said(pole, scatter):
    leaf = painted(pole, scatter, "RGB", "Color")
    glow, leaf.data.materials[0] = leaf.active_material, None
    leaf.material_slots[0].link = "OBJECT"
    leaf.active_material, glow.node_tree.nodes[-1].outputs[0].default_value = glow, (0, 0, 1, 1)
    plant = swaying(tint=True)
    said = " ".join(api.take_warnings())
    assert hues(LAST) == {"B"} if scatter is on_particles else '"leaf" is instanced on' in said
    COPYING[2](plant)
    assert hues(LAST) == {"B"}


def test_a_duplicate_with_one_particle_system_needs_no_bind(pole):
    painted(pole, on_particles, "ObjectInfo", "Random")
    swaying()
    select(pole)
    bpy.ops.object.duplicate()
    assert api.status(bpy.context.object) is api.Status.GROWING


def test_an_export_warns_of_uvs_from_an_instancer(pole, tmp_path):
    painted(pole, on_particles, "TexCoord", "UV")
    exported = api.export(tmp_path / "plant.glb", swaying(), rig=True)
    assert any('"glow"' in each for each in exported.warnings)


def test_new_uvs_on_the_instancer_ask_for_bind(pole):
    painted(pole, on_particles, "TexCoord", "UV")
    plant = swaying()
    pole.data.uv_layers[0].uv[0].vector.x += 0.5
    assert api.status(plant) is api.Status.MESH_CHANGED


@pytest.mark.parametrize("scatter", [on_particles, on_faces])
def test_an_instancers_property_overrules_the_leafs(pole, scatter):
    leaf = painted(pole, scatter, "Attribute", "Color")
    node, leaf["mine"] = leaf.active_material.node_tree.nodes["Attribute"], (0.0, 1.0, 0.0)
    node.attribute_type, node.attribute_name = "INSTANCER", "mine"
    (leaf.parent or pole)["mine"] = (1.0, 0.0, 0.0)
    assert hues(LAST) == {"R"}
    swaying()
    assert hues(LAST) == {"R"}


def test_a_leaf_on_faces_keeps_its_index(pole):
    painted(pole, on_faces, "ObjectInfo", "Object Index").pass_index = 1
    wanted = picture(LAST)
    plant = swaying()
    assert is_like(wanted)
    COPYING[2](plant)
    assert is_like(wanted)


def in_a_collection(leaf):
    bpy.context.scene.collection.children.link(leaves := bpy.data.collections.new("leaves"))
    leaf.users_collection[0].objects.unlink(leaf)
    leaves.objects.link(leaf)
    return leaves


def test_a_leaf_that_is_off_in_viewports_grows_in_a_render(pole):
    on_faces(pole)[1].hide_viewport = True
    whole = len(rendered(LAST))
    swaying()
    assert len(rendered(5)) == whole


def test_another_leaf_that_is_off_in_renders_asks_for_bind(pole):
    leaf = on_faces(pole)[1]
    bpy.context.scene.collection.objects.link(other := leaf.copy())
    leaf.hide_render = True
    plant, leaf.hide_render, other.hide_render = swaying(), False, True
    assert api.status(plant) is api.Status.MESH_CHANGED


@pytest.mark.parametrize("switched", ["leaf", "collection", "collection of particles"])
def test_a_leaf_that_is_off_in_renders_stays_so(pole, switched):
    carrier, leaf = (on_particles if "particles" in switched else on_faces)(pole)
    leaves, leaf.hide_render = in_a_collection(leaf), False
    for system in carrier.particle_systems:
        system.settings.render_type, system.settings.instance_collection = "COLLECTION", leaves
    plant = swaying()
    (leaf if switched == "leaf" else leaves).hide_render = True
    assert api.status(plant) is api.Status.MESH_CHANGED
    api.bind(plant)
    assert len(rendered(5)) == len(carrier.data.loop_triangles)


@pytest.mark.parametrize("keyed", ["size", "property"])
def test_keys_that_the_copies_do_not_play_are_said(pole, scene, keyed):
    leaf = painted(pole, on_particles, "Attribute", "Color")
    node, settings = (
        leaf.active_material.node_tree.nodes["Attribute"],
        pole.particle_systems[0].settings,
    )
    node.attribute_type, node.attribute_name = "OBJECT", "mine"
    for frame, leaf["mine"] in ((9, 1.0), (1, 0.0)):
        owner, path = (settings, "particle_size") if keyed == "size" else (leaf, '["mine"]')
        owner.keyframe_insert(path, frame=frame)
    plant = swaying()
    assert any("do not reach its instances" in each for each in api.take_warnings())
    scene.frame_set(7)
    assert api.status(plant) is api.Status.GROWING
