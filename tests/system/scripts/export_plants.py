"""Export test plants for every engine into this folder, with what Blender shows of each."""

import shutil
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

import garden
import looking
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes

MOMENTS = (0, 20, 40, 55, 70, 100)  # frames, which are also percent of Progress
PIXELS = 768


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


def glow(obj):
    """Emission from a texture, which Godot multiplies by a white colour."""
    image = bpy.data.images.new("glow", 4, 4)
    image.pixels.foreach_set(np.tile(np.float32((0.5, 0.1, 0, 1)), 16))
    image.pack()
    obj.data.uv_layers.new()
    tree = obj.active_material.node_tree
    texture, surface = tree.nodes.new("ShaderNodeTexImage"), tree.nodes["Principled BSDF"]
    texture.image, surface.inputs["Emission Strength"].default_value = image, 1
    tree.links.new(texture.outputs["Color"], surface.inputs["Emission Color"])


def from_garden(model, scale):
    made = [objects.add(shape.moved(scale=scale), name) for name, shape in model.items()]
    for obj in made:
        obj.data.shade_smooth()
    return made


def tree():
    wood, leaves = objects.leafy_tree(leaves=500)
    leaves.data.transform(np.diag((-1, 1, 1, 1)))
    leaves.scale.x = -1
    wood.data.shade_smooth()
    return [wood, leaves], {}


def flower():
    return from_garden(garden.flower(), 5.5), {}


def timed():
    """Its clocks end after its Progress, and its parts grow past their size."""
    clocks = {"leaf_frames": (30, 70), "bloom_open_frames": (60, 100)}
    return from_garden(garden.flower(), 4.5), clocks | {"frame_end": 60, "overshoot": 1}


def fern():
    return from_garden(garden.fern(), 6), {}


def extended():
    wood, leaves = objects.leafy_tree(4, leaves=300)
    cut_out(leaves)
    for obj in (wood, leaves):
        obj.rotation_euler.z, obj.location.x = 1, 0.5
    return [wood, leaves], {"style": "EXTEND", "speed_variation": 0.6, "ease_in": 0.4, "girth": 0.5}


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
    return [objects.add(shapes.tubes(shapes.tree_limbs(4)))], {"style": "INFLATE", "ease_out": 0.5}


def sunlight():
    """One sun from the camera's upper right, on matt surfaces, with no shadows."""
    objects.front_camera(PIXELS)
    sun = objects.link("sun", bpy.data.lights.new("sun", "SUN"))
    sun.rotation_euler = Vector((1, -1, 1)).to_track_quat("Z", "Y").to_euler()
    sun.data.energy, sun.data.angle, bpy.context.scene.cycles.max_bounces = 2, 0, 0
    for obj in bpy.data.objects:
        obj.visible_shadow = False


def show(name, plant):
    for engine in api.ENGINES:
        Path(engine).mkdir(exist_ok=True)
        api.export(f"{engine}/{name}.glb", plant, engine=engine)
    poses = [[looking.points_of(obj, frame) for obj in plant.players] for frame in MOMENTS]
    np.save(name, np.array(list(map(np.concatenate, poses))) - plant.lead.matrix_world.translation)
    for frame in MOMENTS:
        scene.frame_current, scene.render.filepath = (
            frame,
            str(Path(f"{name}_{frame}.png").absolute()),
        )
        bpy.ops.render.render(write_still=True)


for make in (tree, flower, timed, fern, extended, smoothed, forked, inflated):
    objects.empty_scene(100)
    name, scene = make.__name__, bpy.context.scene
    chosen, settings = make()
    for obj in chosen:
        if not obj.data.materials:
            objects.paint(obj, "grey", (0.6, 0.6, 0.6))
        obj.active_material.node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = 1
    if make is flower:
        glow(chosen[-1])
    plant = api.grow(chosen, frame_start=0, **settings)
    leaning = sum((attributes.read(obj.data, "growth_lean") > 0).sum() for obj in plant.players)
    assert name != "forked" or leaning > 100
    sunlight()
    show(name, plant)
    if make in (tree, flower, fern):
        assert plant.style == "DEVELOP"
        api.export(f"three/{name}_rig.glb", plant, rig=True)
        shutil.copy(f"three/{name}_rig.glb", "godot")
        api.configure(plant, wind_strength=1, wind_direction=25)
        show(f"{name}_windy", plant)
    if make is smoothed:
        api.export("morphs.glb", plant)

# A field of two species, seen from the front as a row.
objects.empty_scene(100)
scene = bpy.context.scene
ground = objects.add(shapes.sheet(1).moved(scale=(3.3, 1, 1)), "ground")
plants = [api.grow(from_garden(model, 3)) for model in (garden.flower(), garden.fern())]
field = api.scatter(
    [each.lead for each in plants], ground, count=8, wave="DIRECTION", frame_start=0
)
for engine in ("godot", "three"):
    api.export(f"{engine}/meadow.glb", field, engine=engine)
for obj in (ground, *(obj for each in plants for obj in each.players)):
    obj.hide_render = True
sunlight()
for frame in MOMENTS:
    scene.frame_current, scene.render.filepath = frame, str(Path(f"meadow_{frame}.png").absolute())
    bpy.ops.render.render(write_still=True)
