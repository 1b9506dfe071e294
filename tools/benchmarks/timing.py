"""Clocks and memory gauges for work inside Blender (Linux only)."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy

Figures = dict[str, float]
Call = Callable[[], object]


def seconds(call: Call) -> float:
    """Includes the evaluation that follows, which the user waits for too."""
    started = time.perf_counter()
    call()
    bpy.context.view_layer.update()
    return time.perf_counter() - started


def seconds_and_memory(call: Call) -> tuple[float, int]:
    """The bytes are the peak above what was in use before."""

    def status(field: str) -> int:
        text = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{field}:\s*(\d+)", text)[0])

    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    return seconds(call), status("VmHWM") - before


def frame_time(after: Call = lambda: None) -> float:
    frames = range(2, 61, 3)
    played = seconds(lambda: [(bpy.context.scene.frame_set(frame), after()) for frame in frames])
    return played / len(frames)


def shading_frame_time(obj: Any) -> float:
    """With the normals that drawing asks for."""

    def normals() -> object:
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return shown.data.corner_normals[0].vector

    return frame_time(normals)


def save(name: str) -> None:
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True, compress=False)


def save_input() -> None:
    for obj in bpy.context.scene.objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = bpy.context.scene.objects[0]
    save("input.blend")


def reopen(name: str = "input.blend") -> None:
    bpy.ops.wm.open_mainfile(filepath=name)
    bpy.context.view_layer.update()
