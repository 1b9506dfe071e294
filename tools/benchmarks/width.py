"""Every feature through every interface. A figure's name is "feature/interface"."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import bpy

import studio
from growth_addon import api, batch
from growth_addon.export import files, morphs, rigging
from growth_addon.export.engines import plants

from . import subjects
from .timing import Call, Figures, frame_time, reopen, save, save_input, seconds

_OLD_FILE = Path(__file__).resolve().parents[2] / "tests/fixtures/format_1_kinds.blend"
# For each: the file, the operator's kind, the API's options and batch's.
_EXPORTS = {
    "engine": ("out.glb", "GODOT", {"engine": "godot"}, ["--engine", "godot"]),
    "morph .glb": ("out.glb", "GLB", {}, []),
    "morph .fbx": ("out.fbx", "FBX", {}, []),
    "rig .glb": ("out.glb", "GLB_RIG", {"rig": True}, ["--rig"]),
    "rig .fbx": ("out.fbx", "FBX_RIG", {"rig": True}, ["--rig"]),
}


def _from(file: str, feature: str, **interfaces: Call) -> Figures:
    """Each on the file as freshly opened."""
    return {f"{feature}/{way}": reopen(file) or seconds(call) for way, call in interfaces.items()}


def _batch(*options: str, output: str = "out.blend") -> Call:
    def run() -> None:
        assert batch.main(["input.blend", "-o", output, "--overwrite", *options]) == 0

    return run


def measure(subject: str) -> Figures:
    """Also leaves grown.blend for the window."""
    obj, ops = subjects.BY_NAME[subject](), bpy.ops.growth
    figures: Figures = {"vertices": len(obj.data.vertices)}
    tip = tuple(obj.data.vertices[-1].co)
    obj.vertex_groups.new(name="last").add([len(obj.data.vertices) - 1], 1, "REPLACE")
    studio.ground(20).location.z = -50
    save_input()
    bpy.data.objects["Ground"].select_set(False)
    save("input.blend")
    only, grown = partial(_batch, "--objects", obj.name), partial(_from, "grown.blend")
    figures |= _from("input.blend", "Grow", batch=only(), panel=ops.grow, API=api.grow)
    save("grown.blend")
    figures["frame/API"] = frame_time()
    api.configure(wind_strength=1)
    figures["frame in wind/API"] = frame_time()
    figures |= grown(
        "live setting",
        panel=lambda: setattr(bpy.context.scene.growth, "girth", 0.5),
        API=lambda: api.configure(girth=0.5),
    )
    figures |= grown("Bind", panel=ops.bind, API=api.bind)
    figures |= grown(
        "mark",
        panel=lambda: ops.mark(what="FRUIT", place=tip),
        API=lambda: api.mark_kind(None, "FRUIT", tip),
        batch=only("--mark-group", "FRUIT", "last"),
    )
    figures |= grown(
        "bake", panel=ops.bake_shape_keys, API=api.bake_shape_keys, batch=only("--bake")
    )
    figures |= grown("Make Rig", panel=ops.make_rig, API=api.make_rig)
    figures |= grown(
        "Scatter",
        panel=_press_scatter,
        API=lambda: api.scatter(None, bpy.data.objects["Ground"]),
        batch=only("--scatter", "Ground"),
    )
    figures |= _exports(only) | grown("Remove", panel=ops.remove, API=api.remove)
    return figures


def old_file() -> Figures:
    shutil.copy(_OLD_FILE, "old.blend")
    opened = seconds(lambda: reopen("old.blend"))
    return {"open": opened, "edit": seconds(lambda: api.configure(bpy.data.objects["Plain"]))}


def _press_scatter() -> None:
    bpy.context.view_layer.objects.active = bpy.data.objects["Ground"]
    bpy.ops.growth.scatter()


def _exports(only: Any) -> Figures:
    """Also the time within Blender's own exporter, as "feature/writer"."""
    figures: Figures = {}
    writing: list[float] = []
    for module in (morphs, rigging, plants):
        module.write_model = lambda *given: writing.append(
            seconds(lambda: files.write_model(*given))
        )
    for name, (file, kind, options, flags) in _EXPORTS.items():
        path = str(Path(file).absolute())
        figures |= _from(
            "grown.blend",
            f"export, {name}",
            panel=partial(bpy.ops.growth.export, filepath=path, kind=kind, overwrite=True),
            batch=only(*flags, output=file),
            API=partial(api.export, path, overwrite=True, **options),
        )
        figures[f"export, {name}/writer"] = writing[-1]
    return figures
