"""Export test plants for every engine into this folder, with what Blender shows of each."""

from pathlib import Path

import bpy
import numpy as np

import looking
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes

MOMENTS = (0, 20, 40, 55, 70, 100)  # frames, which are also percent of Progress
PIXELS = 384


def cut_out(leaves):
    """Holes in every leaf, through a texture's alpha."""
    image = bpy.data.images.new("holes", 64, 64, alpha=True)
    pixels = np.full((64, 64, 4), (0.2, 0.7, 0.1, 1), np.float32)
    pixels[16:48, 16:48, 3] = 0
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    corners = np.tile([(0, 0), (1, 0), (1, 1), (0, 1)], (len(leaves.data.polygons), 1))
    attributes.write(leaves.data, leaves.data.uv_layers.new().name, corners, "FLOAT2")
    tree = leaves.active_material.node_tree
    texture, clip = tree.nodes.new("ShaderNodeTexImage"), tree.nodes.new("ShaderNodeMath")
    texture.image, clip.operation, surface = image, "ROUND", tree.nodes["Principled BSDF"]
    tree.links.new(texture.outputs["Color"], surface.inputs["Base Color"])
    tree.links.new(texture.outputs["Alpha"], clip.inputs[0])
    tree.links.new(clip.outputs[0], surface.inputs["Alpha"])


def bare():
    obj = objects.add(shapes.tubes(shapes.tree_limbs(4)))
    obj.rotation_euler.z, obj.location.x = 1, 0.5
    return [obj], {"speed_variation": 0.6, "delay_variation": 0.4, "ease_in": 0.4, "tip_shape": 0.7}


def leafy():
    wood, leaves = objects.leafy_tree(leaves=500)
    leaves.data.transform(np.diag((-1, 1, 1, 1)))
    leaves.scale.x = -1
    cut_out(leaves)
    return [wood, leaves], {"girth": 0.5, "leaf_duration": 0.4}


def low_poly():
    limbs = shapes.tree_limbs(2, levels=1, rings=4)
    crowns = [shapes.ball(3).moved(limb.axis[-1] - (0, 0, 0.4), 0.5) for limb in limbs]
    return [objects.add(shapes.merged([shapes.tubes(limbs, 5), *crowns]))], {
        "finish_together": True
    }


def smoothed():
    obj = objects.add(shapes.tubes(shapes.tree_limbs(2, levels=1), 6))
    obj.modifiers.new("smooth", "SUBSURF")
    return [obj], {}


def forked():
    """One surface with a seam between two thick branches, on a pot that stays."""
    plate = shapes.tube(shapes.rod((0, 0, 0), (0, 0, 1), 0.5, 40), 60)
    x, y, z = plate.points.T
    notched = np.column_stack([x * (1 + 2 * z), y / 2, z * (1.5 + 8 * np.abs(x))])
    obj = objects.add(shapes.Shape(notched, plate.faces) + shapes.ball(4).moved((0, 0, -0.4), 0.3))
    obj.vertex_groups.new(name="pot").add(range(len(notched), len(obj.data.vertices)), 1, "REPLACE")
    return [obj], {"static_group": "pot"}


def inflated():
    return bare()[0], {"style": "INFLATE", "ease_out": 0.5}


for make in (bare, leafy, low_poly, smoothed, forked, inflated):
    objects.empty_scene(100)
    name, scene = make.__name__, bpy.context.scene
    chosen, settings = make()
    plant = api.grow(chosen, frame_start=0, **settings)
    for engine in api.ENGINES:
        Path(engine).mkdir(exist_ok=True)
        api.export(f"{engine}/{name}.glb", plant.lead, engine=engine)
    api.export(f"{name}.glb", plant.lead)
    poses = [
        np.concatenate([looking.points_of(obj, frame) for obj in plant.players])
        for frame in MOMENTS
    ]
    leaning = sum((attributes.read(obj.data, "growth_lean") > 0).sum() for obj in plant.players)
    assert name != "forked" or leaning > 100
    shape = [api.get_settings(plant.lead)[key] for key in ("tip_length", "tip_shape", "girth")]
    np.savez(name, poses=np.array(poses) - plant.lead.matrix_world.translation, shape=shape)
    objects.front_camera(PIXELS)
    for frame in MOMENTS:
        scene.frame_current, scene.render.filepath = (
            frame,
            str(Path(f"{name}_{frame}.png").absolute()),
        )
        bpy.ops.render.render(write_still=True)
