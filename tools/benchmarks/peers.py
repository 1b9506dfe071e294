"""Growth's side of the comparisons with its peers, and the usual node recipe."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
import numpy as np

import objects
import shapes
import truth
from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.scene.blender.node_builder import Tree
from growth_addon.scene.store import schema

from .subjects import fused_tree
from .timing import (
    Figures,
    frame_time,
    reopen,
    save_input,
    seconds,
    seconds_and_memory,
    shading_frame_time,
)

_UV_BYTES = 16  # two sets of two floats


def _add_recipe(obj: Any) -> None:
    """Surface distance from the base, and delete what lies beyond the front."""
    tree = Tree(group := bpy.data.node_groups.new("recipe", "GeometryNodeTree"))
    mesh, ends = tree.input("Geometry", "Geometry"), tree.node("GeometryNodeInputMeshEdgeVertices")
    base = tree.node("ShaderNodeSeparateXYZ", {0: tree.position()})[2] < 0.02
    inputs = {"End Vertex": base, "Edge Cost": tree.vector_math("DISTANCE", ends[2], ends[3])}
    distance = tree.node("GeometryNodeInputShortestEdgePaths", inputs)[1]
    front = tree.node("GeometryNodeInputSceneTime")[1] * (7 / 61)
    beyond = {"Geometry": mesh, "Selection": front < distance}
    tree.output(tree.node("GeometryNodeDeleteGeometry", beyond)[0])
    obj.modifiers.new("recipe", "NODES").node_group = group


def measure() -> Figures:
    """Also leaves tree.npz for the peer that runs outside Blender."""
    mesh = fused_tree(1, 0.0037).data
    mesh.shade_smooth()
    count = len(mesh.vertices)
    np.savez("tree.npz", points=attributes.positions(mesh), triangles=attributes.triangles(mesh))
    save_input()
    reopen()
    figures: Figures = {"memory": seconds_and_memory(bpy.ops.growth.grow)[1] / count}
    for name in ("build_skeleton", "grow"):
        runs = [reopen() or seconds(getattr(bpy.ops.growth, name)) for _ in range(5)]
        figures[name] = float(np.median(runs))
    figures["default"] = frame_time()
    api.export("tree.glb", engine="three")
    width, height = bpy.data.images.load(str(Path("tree.growth.png").absolute())).size
    figures["engine"] = _UV_BYTES + 4 * width * height / count
    api.configure(style="EXTEND")
    figures["extend"] = frame_time()
    figures |= _shading()
    reopen()
    _add_recipe(bpy.context.object)
    return figures | {"recipe": frame_time()}


def errors(kind: str, seed: str) -> Figures:
    """Of Grow with its defaults, on a plant whose axes are known."""
    shape = shapes.tubes(limbs := truth.KNOWN[kind](int(seed)))
    mesh = api.grow(objects.add(shape)).lead.data
    references = shape.points + attributes.read(mesh, schema.DISPLACEMENT)
    found = truth.accuracy(limbs, shape.points, references, attributes.read(mesh, schema.GRADIENT))
    return dict(zip(("Off axis", "Wrong axis", "Gradient"), map(float, found), strict=True))


def _shading() -> Figures:
    api.configure(style="AUTO")
    obj = bpy.context.object
    smooth = shading_frame_time(obj)
    obj.data.normals_split_custom_set(
        attributes.read_property(obj.data.corner_normals, "vector", 3)
    )
    api.bind()
    return {"smooth": smooth, "custom": shading_frame_time(obj)}
