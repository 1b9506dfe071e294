"""Put generated shapes into a Blender scene."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

import shapes


def empty_scene(last_frame: int = 61) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = last_frame


def link(name: str, data: Any) -> Any:
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add(shape: shapes.Shape, name: str = "plant") -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(shape.points))
    mesh.attributes["position"].data.foreach_set("vector", shape.points.astype(np.float32).ravel())
    mesh.loops.add(shape.faces.size)
    mesh.attributes[".corner_vert"].data.foreach_set("value", shape.faces.astype(np.int32).ravel())
    mesh.polygons.add(len(shape.faces))
    mesh.polygons.foreach_set(
        "loop_start", np.arange(0, shape.faces.size, shape.faces.shape[1], np.int32)
    )
    mesh.update(calc_edges=True)
    if shape.uvs is not None:
        uvs = shape.uvs[shape.faces.ravel()].astype(np.float32)
        mesh.uv_layers.new().uv.foreach_set("vector", uvs.ravel())
    return link(name, mesh)


def add_curve(axes: list[Any], kind: str = "POLY", name: str = "guide") -> Any:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    for axis in axes:
        spline = curve.splines.new(kind)
        if kind == "BEZIER":
            spline.bezier_points.add(len(axis) - 1)
            for point, place in zip(spline.bezier_points, axis, strict=True):
                point.co, point.handle_left_type, point.handle_right_type = place, "AUTO", "AUTO"
        else:
            spline.points.add(len(axis) - 1)
            spline.points.foreach_set("co", np.column_stack([axis, np.ones(len(axis))]).ravel())
            spline.use_endpoint_u = True
    return link(name, curve)


def paint(obj: Any, name: str, colour: tuple[float, float, float]) -> Any:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    if not material.node_tree:  # Blender 5 gives every material nodes
        material.use_nodes = True
    material.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    obj.data.materials.append(material)
    return material


def leafy_tree(seed: int = 3, leaves: int = 1500, levels: int = 3) -> list[Any]:
    """The wood and the leaves, as two objects."""
    limbs = shapes.tree_limbs(seed, levels)
    wood = add(shapes.tubes(limbs), "Wood")
    foliage = add(shapes.leaves(limbs[-(3**levels) :], leaves, 0.3, seed), "Leaves")
    paint(wood, "Bark", (0.3, 0.17, 0.08))
    paint(foliage, "Leaf", (0.2, 0.55, 0.1))
    return [wood, foliage]


def front_camera(pixels: int, height: float = 8) -> None:
    """Cycles at one sharp sample a pixel, looking along +Y at a square standing on z = -0.5."""
    scene = bpy.context.scene
    scene.camera = camera = link("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", height
    camera.location, camera.rotation_euler = (0, -20, height / 2 - 0.5), (np.pi / 2, 0, 0)
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.render.dither_intensity, scene.view_settings.view_transform = 0, "Standard"
    scene.cycles.samples, scene.cycles.filter_width, scene.cycles.use_denoising = 1, 0.01, False
    scene.cycles.transparent_max_bounces = 64
