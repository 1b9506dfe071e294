"""What Cycles makes of a growing plant."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from growth_addon import api
from growth_addon.batch.preview import render_frame
from growth_addon.scene.blender import attributes
from looking import EXTEND, LAST, MIDDLE, snapshot, triangles
from shading import glowing

pytestmark = pytest.mark.usefixtures("coarse")


def read_by_another(pole):
    reader = objects.add(shapes.ball(3).moved((0, 0, 1), 0.01), "reader")
    reader.modifiers.new("wrap", "SHRINKWRAP").target = pole
    return [pole, reader]


def as_a_curve(pole):
    curve = objects.link("curve", bpy.data.curves.new("curve", "CURVE"))
    spline = curve.data.splines.new("POLY")
    spline.points.add(20)
    spline.points.foreach_set("co", np.linspace((0, 0, 0, 1), (0, 0, 4, 1), 21).ravel())
    curve.data.dimensions, curve.data.bevel_depth = "3D", 0.2
    curve.data.materials.append(pole.active_material)
    bpy.data.objects.remove(pole)
    return [curve]


def stretched_by_a_key(pole):
    pole.shape_key_add()
    key = pole.shape_key_add()
    key.points.foreach_set("co", (attributes.positions(pole.data) * (1, 1, 1.15)).ravel())
    key.value = 1
    return [pole]


@pytest.mark.parametrize("make", [lambda p: [p], read_by_another, as_a_curve, stretched_by_a_key])
def test_generated_coordinates_stay_on_the_surface(pole, scene, make):
    """Blue is their height, which a growing shoot carries with it as it does its rest position."""
    node = glowing(pole, "ShaderNodeTexCoord", "Generated")
    objects.front_camera(96, 5)
    made = make(pole)
    box, top = made[0].data, triangles(LAST)[..., 2].max()

    def blues(frame):
        return render_frame(scene, frame)[:, 48, 2]

    still, half = blues(LAST), box.texspace_size.z
    api.grow(made, style="DEVELOP", youth=0, sway=0)
    assert max(np.abs(blues(frame) - still).mean() for frame in (LAST - 1, LAST)) < 0.01
    young, tree = blues(MIDDLE), node.id_data
    rest, scaled = map(tree.nodes.new, ("ShaderNodeAttribute", "ShaderNodeVectorMath"))
    rest.attribute_name, scaled.operation = "growth_rest", "MULTIPLY_ADD"
    scaled.inputs[1].default_value[2] = 2 / half / top
    scaled.inputs[2].default_value[2] = 0.5 - 1 / half
    tree.links.new(rest.outputs["Vector"], scaled.inputs[0])
    tree.links.new(scaled.outputs[0], node.outputs["Generated"].links[0].to_socket)
    assert np.abs(young - blues(MIDDLE)).max() < 0.025


def test_the_age_reaches_materials(pole, scene):
    glowing(pole, "ShaderNodeAttribute", "Fac").attribute_name = "growth_age"
    objects.front_camera(96, 5)
    api.grow(**EXTEND)
    column = render_frame(scene, MIDDLE)[:, 48, 0]
    assert column[12] > column[30] > column[45] > 0


def test_motion_blur_smears_the_tip(pole, scene):
    glowing(pole, "ShaderNodeValue", 0).outputs[0].default_value = 1
    objects.front_camera(96, 5)
    scene.render.film_transparent, scene.cycles.samples = False, 16
    api.grow(frame_end=5)

    def partly_covered():
        pixels = render_frame(bpy.context.scene, 3)[..., 0]
        return ((pixels > 0.2) & (pixels < 0.9)).sum()

    sharp = partly_covered()
    scene.render.use_motion_blur = True
    assert partly_covered() > sharp + 30


@pytest.mark.parametrize("plant", ["pole", "mirrored"])
@pytest.mark.parametrize("space", ["Object", "Generated"])
def test_a_texture_does_not_swim(pole, scene, plant, space):
    """Each place shows its finished height, so the tip is as bright as the finished top."""
    material = glowing(pole, "ShaderNodeTexCoord", space).id_data
    if plant == "mirrored":
        pole.modifiers.new("array", "ARRAY").relative_offset_displace = (0, 2, 0)
    objects.front_camera(96, 5)
    pole.data.transform(np.diag((1, 1, 0.25, 1)))
    pole.scale.z = 4
    still, links = render_frame(scene, LAST), len(material.links)
    api.grow(pole, style="EXTEND", girth=0.9)
    half = render_frame(scene, MIDDLE)
    # A thin stem shows the whole range of the finished one's width.
    assert np.ptp(half[20, :, 0]) > 0.8 * np.ptp(still[20, :, 0])
    assert np.allclose(render_frame(scene, LAST), still, atol=0.01)
    assert len(material.links) == links


def test_an_edit_of_a_copied_material_is_noticed_and_remove_takes_the_copy(pole):
    tree = glowing(pole, "ShaderNodeTexCoord", "Object").id_data
    before = snapshot()
    api.grow()
    assert len(bpy.data.materials) == 2
    tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 0.1
    assert api.status() is api.Status.MATERIAL_CHANGED
    api.animate()
    assert (api.status(), len(bpy.data.materials)) == (api.Status.GROWING, 2)
    api.remove()
    assert snapshot() == before


@pytest.mark.parametrize(
    "node", [("ShaderNodeTexCoord", "Generated"), ("ShaderNodeObjectInfo", "Random")]
)
def test_many_objects_keep_what_their_materials_read_of_them(throng, scene, node):
    glowing(throng[0], *node)
    for obj in throng[1:]:
        obj.data.materials.append(throng[0].active_material)
    objects.front_camera(96, 5)
    still = render_frame(scene, LAST)
    api.grow(throng)
    assert np.allclose(render_frame(scene, LAST), still, atol=0.01)
    assert render_frame(scene, 1).max() == 0


def test_objects_whose_materials_read_their_axes_or_islands_share_no_stand_in(throng):
    glowing(throng[5], "ShaderNodeTexCoord", "Normal")
    glowing(throng[6], "ShaderNodeNewGeometry", "Random Per Island")
    players = api.grow(throng).players
    assert [obj in players for obj in throng[5:8]] == [True, True, False]
