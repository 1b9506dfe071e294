"""Materials whose look a render can read back."""

import bpy

import objects
from growth_addon.batch.preview import render_frame


def glowing(obj, kind, output):
    """A material that shows one node's output as its light. Gives that node."""
    tree = objects.paint(obj, "glow", (0, 0, 0)).node_tree
    node, surface = tree.nodes.new(kind), tree.nodes["Principled BSDF"]
    tree.links.new(node.outputs[output], surface.inputs["Emission Color"])
    surface.inputs["Emission Strength"].default_value = 1
    surface.inputs["Specular IOR Level"].default_value = 0
    return node


def ramped(obj):
    """A glowing material with a Color Ramp on Object coordinates. Gives its nodes."""
    ramp = glowing(obj, "ShaderNodeValToRGB", "Color")
    tree = ramp.id_data
    tree.links.new(tree.nodes.new("ShaderNodeTexCoord").outputs["Object"], ramp.inputs[0])
    for element in ramp.color_ramp.elements:
        element.color = (1, 0, 0, 1)
    return tree.nodes


def turn_blue(nodes):
    for element in nodes["Color Ramp"].color_ramp.elements:
        element.color = (0, 0, 1, 1)


def picture(frame, pixels=48, height=5):
    """From the front, under an even white light."""
    scene = bpy.context.scene
    if not scene.camera:
        objects.front_camera(pixels, height)
        scene.world = bpy.data.worlds.new("even")
        scene.world.color = (1, 1, 1)
    return render_frame(scene, frame)


def hues(frame, **options):
    """Which of red, green and blue are the strongest somewhere in a render."""
    pixels = picture(frame, **options).reshape(-1, 3)
    pixels = pixels[pixels.max(axis=1) > 1.3 * pixels.min(axis=1) + 0.05]
    return {"RGB"[channel] for channel in pixels.argmax(axis=1)}


def worn(owner, frame):
    """The materials on the faces that an object shows, its instances included."""
    bpy.context.scene.frame_set(frame)
    found = set()
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if (item.parent or item.object).original == owner and item.object.type == "MESH":
            slots = [slot.material for slot in item.object.material_slots] or [None]
            used = {face.material_index for face in item.object.data.polygons}
            found |= {slots[index] and slots[index].original for index in used}
    return found
