"""Time the panel's and the overlay's own drawing in a real window, whose viewport shows boxes."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from growth_addon import api
from growth_addon.ui import overlay
from growth_addon.ui.panels.main import GROWTH_PT_main

from .timing import Figures, seconds


def measure(report: Callable[[Figures], object]) -> None:
    times, draw = list[float](), GROWTH_PT_main.draw

    def timed(self: Any, context: Any) -> None:
        started = time.perf_counter()
        draw(self, context)
        times.append(time.perf_counter() - started)

    def redraw() -> float:
        areas = bpy.context.window_manager.windows[0].screen.areas
        area = next(area for area in areas if area.type == "VIEW_3D")
        area.spaces.active.show_region_ui = True
        with suppress(AttributeError, TypeError):  # until the sidebar has been drawn once
            next(r for r in area.regions if r.type == "UI").active_panel_category = "Growth"
        area.tag_redraw()
        if len(times) > 10:
            plant = api.Plant(bpy.context.view_layer.objects.active)
            report(
                {
                    "overlay/panel": seconds(lambda: overlay.prepare(plant, by_kind=True)),
                    "drawing after an edit/panel": times[0],
                    "drawing again/panel": float(np.median(times)),
                }
            )
            os._exit(0)
        return 0.1

    GROWTH_PT_main.draw = timed
    bpy.ops.wm.open_mainfile(filepath="grown.blend", load_ui=False)
    for obj in bpy.context.scene.objects:
        obj.display_type = "BOUNDS"
    bpy.app.timers.register(redraw, persistent=True)
