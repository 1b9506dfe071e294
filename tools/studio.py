"""Textured materials, daylight and a camera for the garden's plants."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector

import garden
import objects
import shapes

Colour = tuple[float, float, float]
# Two colours, and what chooses between them: a scale of noise on the object, or veins by the UVs.
_LOOKS: dict[str, tuple[Colour, Colour, Any]] = {
    "bark": ((0.05, 0.03, 0.018), (0.24, 0.15, 0.09), (30, 30, 4)),
    "stalk": ((0.1, 0.22, 0.03), (0.2, 0.33, 0.06), (40, 40, 8)),
    "leaf": ((0.3, 0.48, 0.08), (0.06, 0.24, 0.025), None),
    "needle": ((0.07, 0.2, 0.06), (0.015, 0.09, 0.035), None),
    "petal": ((0.85, 0.13, 0.32), (0.95, 0.55, 0.66), None),
    "heart": ((0.7, 0.35, 0.01), (0.95, 0.7, 0.05), (150, 150, 150)),
    "cap": ((0.5, 0.015, 0.01), (0.8, 0.1, 0.02), (6, 6, 6)),
    "flesh": ((0.6, 0.52, 0.38), (0.85, 0.8, 0.68), (40, 40, 5)),
    "spot": ((0.85, 0.8, 0.68), (0.9, 0.88, 0.8), (9, 9, 9)),
    "wall": ((0.36, 0.24, 0.18), (0.55, 0.43, 0.33), (3, 3, 12)),
    "lawn": ((0.16, 0.22, 0.06), (0.24, 0.28, 0.09), (3, 3, 3)),
    "soil": ((0.1, 0.075, 0.04), (0.2, 0.17, 0.08), (4, 4, 4)),
}


def dress(obj: Any, look: str, colour: Colour | None = None) -> None:
    first, second, scale = _LOOKS[look]
    tree = objects.paint(obj, look.title(), colour or second).node_tree
    nodes, link = tree.nodes, tree.links.new
    place, mapping, ramp = (
        nodes.new(f"ShaderNode{k}") for k in ("TexCoord", "Mapping", "ValToRGB")
    )
    pattern = nodes.new("ShaderNodeTexNoise" if scale else "ShaderNodeTexGradient")
    if scale:
        mapping.inputs["Scale"].default_value, stops = scale, (0.35, 0.65)
    else:
        pattern.gradient_type, stops = "SPHERICAL", (0.97, 0.72)
        mapping.inputs["Scale"].default_value = (2, 0.12, 0)
        mapping.inputs["Location"].default_value = (-1, 0, 0)
    ordered = sorted(zip(stops, (first, colour or second), strict=True))
    for element, (stop, value) in zip(ramp.color_ramp.elements, ordered, strict=True):
        element.position, element.color = stop, (*value, 1)
    link(place.outputs["Object" if scale else "UV"], mapping.inputs[0])
    link(mapping.outputs[0], pattern.inputs[0])
    link(pattern.outputs["Fac"], ramp.inputs[0])
    link(ramp.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])


def plant(model: garden.Model, name: str, petal_colour: Colour | None = None) -> list[Any]:
    """An object for each material."""
    made = [objects.add(shape, f"{name} {look}") for look, shape in model.items()]
    for obj, look in zip(made, model, strict=True):
        dress(obj, look, petal_colour if look == "petal" else None)
        obj.data.shade_smooth()
    return made


def ground(size: float, hill: float = 0, look: str = "soil") -> Any:
    flat = shapes.sheet(40)
    rise = hill * np.exp(-3 * (flat.points**2).sum(axis=1, keepdims=True))
    obj = objects.add(shapes.Shape(flat.points * size + rise * garden.UP, flat.faces), "Ground")
    dress(obj, look)
    obj.data.shade_smooth()
    return obj


def light_and_frame(centre: Any, span: float, pixels: tuple[int, int], tilt: float = 80) -> None:
    """Daylight, and a camera whose picture is about `span` high at `centre`."""
    scene, view = bpy.context.scene, Euler(np.radians((tilt, 0, 20)))
    scene.camera = camera = objects.link("Camera", bpy.data.cameras.new("Camera"))
    camera.data.sensor_fit, camera.data.angle_y = "VERTICAL", 2 * np.arctan(1 / 6)
    camera.rotation_euler, camera.data.clip_end = view, 100 * span
    camera.location = Vector(centre) + view.to_matrix() @ Vector((0, 0, 3 * span))
    sun = objects.link("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.rotation_euler, sun.data.energy, sun.data.angle = np.radians((48, 0, -30)), 3.2, 0.1
    scene.world = bpy.data.worlds.new("Sky")
    if not scene.world.node_tree:
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.62, 0.76, 0.92, 1)
    scene.render.engine, scene.view_settings.view_transform = "CYCLES", "Standard"
    scene.render.resolution_x, scene.render.resolution_y = pixels
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.max_bounces = 24, False, 3
    scene.render.dither_intensity = 0
