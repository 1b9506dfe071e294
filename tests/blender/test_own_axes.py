"""In a joined copy, a material reads the axes and the islands that each object or instance had."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import objects
import shapes
from copying import COPYING, grown, in_a_field, is_like
from growth_addon import api
from growth_addon.scene.blender.randoms import island_roots
from looking import LAST
from scenes import with_nodes
from shading import glowing, picture

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")
as_a_rig = COPYING[2]


def reading(kind, output=0, given=None, **properties):
    def paint(obj):
        node = glowing(obj, f"ShaderNode{kind}", output)
        for name, value in properties.items():
            setattr(node, name, value)
        for name, value in (given or {}).items():
            node.inputs[name].default_value = value
        return node

    return paint


def box(blend):
    def paint(obj):
        image = bpy.data.images.new("bark", 3, 3)
        image.pixels = (np.random.default_rng(0).random((9, 4)) ** (1, 1, 1, 0)).ravel()
        node = reading("TexImage", projection="BOX", projection_blend=blend, image=image)(obj)
        node.texture_mapping.scale = (0.7, 0.4, 0.3)
        coordinates = node.id_data.nodes.new("ShaderNodeTexCoord")
        node.id_data.links.new(coordinates.outputs["Object"], node.inputs[0])
        return node

    return paint


def transform(kind, source, target):
    spaces = {"convert_from": source, "convert_to": target}
    return reading("VectorTransform", given={0: (0.3, 0.2, 0.5)}, vector_type=kind, **spaces)


def as_a_number(paint):
    """Blender takes a colour's luminance, where it takes a vector's mean."""

    def through_a_ramp(obj):
        obj.color, tree = (0.1, 1, 0, 1), (node := paint(obj)).id_data
        (link,) = (link for socket in node.outputs for link in socket.links)
        ramp, colour, target = (
            tree.nodes.new("ShaderNodeValToRGB"),
            link.from_socket,
            link.to_socket,
        )
        tree.links.new(colour, ramp.inputs[0])
        tree.links.new(ramp.outputs[0], target)

    return through_a_ramp


def brushed(obj):
    inputs = objects.paint(obj, "brushed", (1, 1, 1)).node_tree.nodes["Principled BSDF"].inputs
    inputs["Metallic"].default_value = inputs["Anisotropic"].default_value = 1
    objects.link("sun", bpy.data.lights.new("sun", "SUN")).rotation_euler.x = 1.2


def on_a_loose_reroute(obj):
    tree = (node := glowing(obj, "ShaderNodeTexGradient", "Color")).id_data
    tree.links.new(tree.nodes.new("NodeReroute").outputs[0], node.inputs[0])


def on_a_muted_node(obj):
    tree = (node := glowing(obj, "ShaderNodeTexGradient", "Color")).id_data
    tree.links.new((mapping := tree.nodes.new("ShaderNodeMapping")).outputs[0], node.inputs[0])
    mapping.mute = True


READERS = {
    "muted node": on_a_muted_node,
    "loose reroute": on_a_loose_reroute,
    "from instancer": reading("TexCoord", "Generated", from_instancer=True),
    "box into a ramp": as_a_number(box(0.3)),
    "colour into a ramp": as_a_number(reading("ObjectInfo", "Color")),
    "tangent": reading("NewGeometry", "Tangent"),
    "anisotropy": brushed,
    "normal": reading("TexCoord", "Normal"),
    "sharp box": box(0),
    "soft box": box(0.6),
    "point out": transform("POINT", "OBJECT", "WORLD"),
    "point in": transform("POINT", "WORLD", "OBJECT"),
    "normal out": transform("NORMAL", "OBJECT", "CAMERA"),
    "normal map": reading("NormalMap", space="BLENDER_OBJECT", given={"Color": (1, 0.2, 0.1, 1)}),
    "displacement": reading("Displacement", given={"Height": 1.2}),
    "vector displacement": reading("VectorDisplacement", space="OBJECT", given={0: (1, 0, 1, 1)}),
    **{f"around {axis}": reading("Tangent", direction_type="RADIAL", axis=axis) for axis in "XY"},
    "islands": reading("NewGeometry", "Random Per Island"),
}


@pytest.fixture
def plant_of_many_axes(pole, twig):
    """A turned and stretched twig, and instances of a flat leaf beside a ball in a collection."""
    turn = Matrix.LocRotScale(None, Matrix.Rotation(0.9, 3, (1, 2, 3)), (1.3, 1, 0.8))
    twig.data.transform(turn.inverted())
    twig.matrix_world = Matrix.Translation((0, 0, 2)) @ turn
    cluster, inner = (bpy.data.collections.new(name) for name in ("cluster", "inner"))
    cluster.children.link(inner)
    parts = shapes.sheet(2).moved(scale=0.3), shapes.ball(6).moved(scale=0.25)
    for shape, home, place in zip(parts, (cluster, inner), (-0.4, -0.9), strict=True):
        bpy.context.scene.collection.objects.unlink(part := objects.add(shape))
        home.objects.link(part)
        part.data.transform(Matrix.Rotation(0.5, 4, (1, 1, 0)))
        part.location.x, part.rotation_euler = place, (1.1, 0.2, place)

    def with_clusters(tree, mesh):
        inputs = {"Points": mesh, "Selection": tree.math("MODULO", tree.index(), 130).equals(120)}
        inputs |= {"Instance": tree.node("GeometryNodeCollectionInfo", {0: cluster})[0]}
        inputs |= {"Rotation": tree.position() * 0.1}
        return tree.joined(mesh, tree.node("GeometryNodeInstanceOnPoints", inputs)[0])

    with_nodes(pole, with_clusters)
    return [pole, twig, *cluster.all_objects]


def check_copy(parts, paint, copy):
    paint(parts[0])
    for obj in parts[1:]:
        obj.data.materials.append(parts[0].active_material)
    wanted = picture(LAST)
    copy(grown(*parts[:2]))
    assert is_like(wanted)
    assert not api.take_warnings()


@pytest.mark.parametrize("reader", READERS)
def test_a_rig_renders_as_the_plant_did(plant_of_many_axes, reader):
    check_copy(plant_of_many_axes, READERS[reader], as_a_rig)


@pytest.mark.parametrize("copy", COPYING[:2])
@pytest.mark.parametrize("reader", ["soft box", "islands"])
def test_so_do_a_field_and_a_bake(plant_of_many_axes, reader, copy):
    check_copy(plant_of_many_axes, READERS[reader], copy)


@pytest.mark.parametrize(
    "paint",
    [reading("ObjectInfo", "Random"), reading("ObjectInfo", "Location"), reading("TexCoord")],
)
def test_each_object_of_an_instanced_collection_keeps_its_own_values(plant_of_many_axes, paint):
    check_copy(plant_of_many_axes, paint, as_a_rig)


def test_a_field_follows_a_material_that_comes_to_read_axes(plant_of_many_axes):
    pole, twig, *_ = plant_of_many_axes
    node = READERS["normal"](twig)
    wanted, node.mute = picture(LAST), True
    in_a_field(grown(pole, twig))
    node.mute = False
    assert is_like(wanted)


@pytest.mark.parametrize("seed", range(5))
def test_island_roots_are_those_of_union_by_rank(seed):
    edges = np.random.default_rng(seed).integers(0, 300, (100 * (seed + 1), 2))
    roots, ranks = np.arange(300), np.zeros(300)
    for edge in edges:
        kept, joined = sorted(roots[edge], key=lambda root: -ranks[root])
        ranks[kept] += kept != joined and ranks[kept] == ranks[joined]
        roots[roots == joined] = kept
    assert (island_roots(300, edges) == roots).all()


def test_keys_on_the_blend_of_a_box_play_on_a_copy(pole):
    node = READERS["sharp box"](pole)
    for frame, node.projection_blend in ((10, 0), (LAST, 1)):
        node.keyframe_insert("projection_blend", frame=frame)
    wanted = picture(LAST)
    bpy.context.scene.frame_set(1)
    as_a_rig(grown(pole))
    assert is_like(wanted)


def test_true_displacement_of_flat_faces_holds_in_a_rig(pole, twig):
    tree = (noise := glowing(pole, "ShaderNodeTexNoise", "Color")).id_data
    pole.active_material.displacement_method = "BOTH"
    tree.links.new(noise.outputs[0], (lift := tree.nodes.new("ShaderNodeDisplacement")).inputs[0])
    tree.links.new(lift.outputs[0], tree.get_output_node("ALL").inputs["Displacement"])
    twig.data.shade_smooth()
    pole.data.shade_flat()
    twig.scale.y, lift.inputs["Scale"].default_value = 2, 2
    wanted = picture(LAST)
    as_a_rig(grown(pole, twig))
    assert is_like(wanted)
