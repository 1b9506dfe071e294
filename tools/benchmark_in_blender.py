"""The measurements that need Blender. Writes figures.json into the current folder (Linux only)."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]
import growth_addon
import objects
import shapes
from growth_addon import api, batch
from growth_addon.scene.blender import attributes
from growth_addon.scene.blender.node_builder import Tree
from growth_addon.ui import panels

Figures = dict[str, float]
ALL_CONTROLS = {"girth": 0.5, "ease_in": 0.5, "tip_shape": 0.8, "delay_variation": 0.5,
                "speed_variation": 0.5, "finish_together": True}  # fmt: skip


def seconds(call: Callable[[], object]) -> float:
    """Includes the evaluation that follows, which the user waits for too."""
    started = time.perf_counter()
    call()
    bpy.context.view_layer.update()
    return time.perf_counter() - started


def extra_memory(call: Callable[[], object]) -> int:
    def status(field: str) -> int:
        return 1024 * int(
            re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        )

    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    seconds(call)
    return status("VmHWM") - before


def frame_time(after: Callable[[], object] = lambda: None) -> float:
    frames = range(2, 61, 3)
    return seconds(
        lambda: [(bpy.context.scene.frame_set(frame), after()) for frame in frames]
    ) / len(frames)


def reopen() -> None:
    bpy.ops.wm.open_mainfile(filepath="input.blend")
    bpy.context.view_layer.update()


def save_selected() -> None:
    for obj in bpy.context.scene.objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = bpy.context.scene.objects[0]
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("input.blend").absolute()), compress=False)


def add_recipe(obj: Any) -> None:
    """The usual recipe: surface distance from the base, and delete what lies beyond the front."""
    tree = Tree(group := bpy.data.node_groups.new("recipe", "GeometryNodeTree"))
    mesh, ends = tree.input("Geometry", "Geometry"), tree.node("GeometryNodeInputMeshEdgeVertices")
    base = tree.node("ShaderNodeSeparateXYZ", {0: tree.position()})[2] < 0.02
    inputs = {"End Vertex": base, "Edge Cost": tree.vector_math("DISTANCE", ends[2], ends[3])}
    distance = tree.node("GeometryNodeInputShortestEdgePaths", inputs)[1]
    front = tree.node("GeometryNodeInputSceneTime")[1] * (7 / 61)
    beyond = {"Geometry": mesh, "Selection": front < distance}
    tree.output(tree.node("GeometryNodeDeleteGeometry", beyond)[0])
    obj.modifiers.new("recipe", "NODES").node_group = group


def peers() -> Figures:
    if not bpy.app.build_options.openvdb:
        sys.exit("This Blender cannot fuse the tree. Set BLENDER=$(tools/run.py private sid).")
    objects.empty_scene()
    obj = objects.add(shapes.tubes(shapes.tree_limbs(1), 16))
    obj.modifiers.new("fuse", "REMESH").voxel_size = 0.0037
    obj.data = bpy.data.meshes.new_from_object(
        obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    )
    obj.modifiers.clear()
    np.savez(
        "tree.npz", points=attributes.positions(obj.data), triangles=attributes.triangles(obj.data)
    )
    save_selected()
    reopen()
    figures: Figures = {"memory": extra_memory(bpy.ops.growth.grow)}
    for name in ("build_skeleton", "grow"):
        figures[name] = float(
            np.median([reopen() or seconds(getattr(bpy.ops.growth, name)) for _ in range(5)])
        )
    figures["frame"] = frame_time()
    reopen()
    add_recipe(bpy.context.object)
    return figures | {"recipe": frame_time()}


def make(name: str, size: int) -> list[Any]:
    """Put a shape in the scene, and give its true axes."""
    limbs = shapes.tree_limbs(7)
    if name.endswith("tree"):
        sides = max(3, int((size / 400) ** 0.5))
        limbs = shapes.tree_limbs(7, rings=size // (40 * sides))
        objects.add(shapes.tubes(limbs, sides, capped=False))
    elif name == "leaf cards":
        objects.add(shapes.tubes(limbs, capped=False) + shapes.leaves(limbs[13:], size, 0.1))
    elif name == "objects":
        objects.add(shapes.tubes(limbs))
        for seed in range(size - 1):
            objects.add(shapes.leaves(limbs[13:], 2, 0.2, seed), f"leaf {seed}")
    elif name == "coil":
        limbs = [shapes.coil(0.5, size / 20_000, size / 4000, 0.01, size // 10)]
        objects.add(shapes.tube(limbs[0], capped=False))
    else:
        limbs = [shapes.rod((0, 0, 0), (0, 0, 2), 1)]
        objects.add(shapes.ball(int((size / 2) ** 0.5), bumps=0.15))
    return [limb.axis for limb in limbs]


def features(name: str, size: str) -> Figures:
    objects.empty_scene()
    axes = make(name, int(size))
    save_selected()
    reopen()
    figures: Figures = {
        "vertices": sum(len(obj.data.vertices) for obj in bpy.context.scene.objects)
    }
    figures["Grow: extra memory"] = extra_memory(api.grow)
    reopen()
    for step in ("build_skeleton", "bind", "animate", "remove"):
        figures[f"{step}, API"] = seconds(getattr(api, step))
    for step in ("grow", "remove"):
        figures[f"{step}, operator"] = seconds(getattr(bpy.ops.growth, step))
    figures["grow, API"] = seconds(api.grow)
    bpy.ops.wm.save_as_mainfile(
        filepath=str(Path("grown.blend").absolute()), copy=True, compress=False
    )
    figures |= _playback() | _exports()
    guide = objects.add_curve(axes)
    figures["bind to own curve"] = seconds(lambda: api.bind(curve=guide))
    figures["batch, .blend to .blend"] = seconds(
        lambda: batch.main(["input.blend", "-o", "out.blend", "--overwrite"])
    )
    return figures


def _playback() -> Figures:
    (player,) = api.Plant(bpy.context.object).players

    def normals() -> object:
        return (
            player.evaluated_get(bpy.context.evaluated_depsgraph_get())
            .data.corner_normals[0]
            .vector
        )

    figures = {"frame": frame_time()}
    api.configure(**ALL_CONTROLS)
    figures["frame, all controls"] = frame_time()
    player.data.shade_smooth()
    figures["frame, with normals"] = frame_time(normals)
    player.data.normals_split_custom_set(
        attributes.read_property(player.data.corner_normals, "vector", 3)
    )
    figures["frame, custom normals"] = frame_time(normals)
    return figures


def _exports() -> Figures:
    figures: Figures = {}
    for name, call in {
        "export for an engine": lambda: api.export("engine.glb", engine="godot", overwrite=True),
        "export .glb morphs": lambda: api.export("out.glb", overwrite=True),
        "export .fbx morphs": lambda: bpy.ops.growth.export(
            filepath=str(Path("out.fbx").absolute()), overwrite=True
        ),
        "bake shape keys": bpy.ops.growth.bake_shape_keys,
    }.items():
        try:
            figures[name] = seconds(call)
        except (api.GrowthError, RuntimeError) as error:
            if "the limit is" not in str(error):
                raise
    if "bake shape keys" in figures:
        figures["remove shape keys"] = seconds(bpy.ops.growth.remove_shape_keys)
    return figures


def panel() -> None:
    """Time the main panel's own drawing in a real window; the viewport shows only boxes."""
    times, draw = list[float](), panels.GROWTH_PT_main.draw

    def timed(self: Any, context: Any) -> None:
        started = time.perf_counter()
        draw(self, context)
        times.append(time.perf_counter() - started)

    def redraw() -> float:
        area = next(
            a for a in bpy.context.window_manager.windows[0].screen.areas if a.type == "VIEW_3D"
        )
        area.spaces.active.show_region_ui = True
        with suppress(AttributeError, TypeError):  # until the sidebar has been drawn once
            next(r for r in area.regions if r.type == "UI").active_panel_category = "Growth"
        area.tag_redraw()
        if len(times) > 10:
            report({"panel, after an edit": times[0], "panel, redraw": float(np.median(times))})
            os._exit(0)
        return 0.1

    panels.GROWTH_PT_main.draw = timed
    bpy.ops.wm.open_mainfile(filepath="grown.blend", load_ui=False)
    for obj in bpy.context.scene.objects:
        obj.display_type = "BOUNDS"
    bpy.app.timers.register(redraw, persistent=True)


def report(figures: Figures | None) -> None:
    if figures:
        Path("figures.json").write_text(json.dumps(figures))


if __name__ == "__main__":
    growth_addon.register()
    job, *arguments = sys.argv[sys.argv.index("--") + 1 :]
    report({"peers": peers, "features": features, "panel": panel}[job](*arguments))
