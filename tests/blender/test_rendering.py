"""What Cycles makes of a growing plant."""

import bpy
import numpy as np

import objects
from growth_addon import api
from growth_addon.batch.preview import render_frame
from looking import LAST, MIDDLE


def glowing(obj, kind, output):
    """A material that shows one node's output as its light."""
    tree = objects.paint(obj, "glow", (0, 0, 0)).node_tree
    node, surface = tree.nodes.new(kind), tree.nodes["Principled BSDF"]
    tree.links.new(node.outputs[output], surface.inputs["Emission Color"])
    surface.inputs["Emission Strength"].default_value = 1
    return node


def test_generated_coordinates_stay_on_the_surface(pole, scene):
    """The tip of a half-grown stem is the stem's top, so it shows colours from further up."""
    glowing(pole, "ShaderNodeTexCoord", "Generated")
    objects.front_camera(96, 5)
    still = render_frame(scene, LAST)
    api.grow()
    half = render_frame(scene, MIDDLE)
    assert np.allclose(half[:25], still[:25], atol=0.01)
    tip = half[..., 2] > 0.5
    assert np.ptp(half[tip][:, 0]) > 0.5
    assert np.allclose(render_frame(scene, LAST), still, atol=0.01)


def test_the_age_reaches_materials(pole, scene):
    glowing(pole, "ShaderNodeAttribute", "Fac").attribute_name = "growth_age"
    objects.front_camera(96, 5)
    api.grow()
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
