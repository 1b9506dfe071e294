"""The sections that hold a plant's settings."""

from __future__ import annotations

from typing import Any

from ...export.sampling import largest_size
from ...scene.binding.recorded import is_baked
from ...scene.binding.status import Status
from ...scene.blender import current
from ...settings import CLOCKS, WIND
from .. import properties, watching
from .base import Section, plant_status

_HELD = {
    "leaf_progress": ("leaf", "crown"),
    "bloom_progress": ("petal",),
    "bloom_open": ("petal",),
    "fruit_progress": ("fruit",),
}


def _develops() -> bool:
    plant = properties.active_plant()
    return (plant.style if plant else properties.shown_settings()["style"]) in ("AUTO", "DEVELOP")


class GROWTH_PT_look(Section):
    bl_label = "Young Plant"

    def draw(self, context: Any) -> None:
        living = ("youth", "unfold", "bloom", "curl", "sway") * _develops()
        self.settings(*living, "tip_length", "tip_shape", "girth", "tint")


class GROWTH_PT_timing(Section):
    bl_label = "Timing"

    def draw(self, context: Any) -> None:
        # In Develop all tips finish together anyway.
        together = ("finish_together",) * (not _develops())
        self.settings(
            "even_pace",
            "ease_in",
            "ease_out",
            "overshoot",
            *together,
            "leaf_delay",
            "leaf_duration",
        )
        if (plant := properties.active_plant()) and watching.summary(plant).plants > 1:
            self.settings("stagger")
        self.settings("delay_variation", "speed_variation", "seed", "delay_group", "painted_delay")


class GROWTH_PT_clocks(Section):
    bl_label = "Leaves, Blooms and Fruit"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        plant, growth = properties.active_plant(), getattr(current.scene(), "growth")  # noqa: B009
        parts, values = plant and watching.summary(plant).parts, properties.shown_settings()
        names = [
            name
            for name, frames in CLOCKS.items()
            if not parts or values[frames] or values[name] < 1 or any(map(parts.get, _HELD[name]))
        ]
        if not names:
            self.say(layout, "This plant has none. Mark some under Parts.", "INFO")
        for name in names:
            self.settings(name)
            row = layout.row(align=True, heading="Frames")
            row.prop(growth, f"use_{CLOCKS[name]}", text="")
            frames = row.row(align=True)
            frames.active = bool(values[CLOCKS[name]])
            for index in range(2):
                frames.prop(growth, CLOCKS[name], index=index, text="")
            layout.separator(factor=0.5)


class GROWTH_PT_wind(Section):
    bl_label = "Wind"

    def draw(self, context: Any) -> None:
        self.settings(*WIND)


class GROWTH_PT_skeleton(Section):
    bl_label = "Roots and Skeleton"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        group = ["root_group"] * (properties.shown_settings()["roots"] == "GROUP")
        self.settings("roots", *group, "show_gradient", "curve", "detail", "prune", "cone_angle")
        if (plant := properties.active_plant()) and plant.skeleton:
            layout.prop(plant.skeleton, "show_in_front", text="Curve in Front")
            layout.prop(plant.skeleton, "hide_viewport", text="Hide Curve", toggle=0, icon="NONE")
        steps = layout.column(align=True)
        for operator in ("growth.build_skeleton", "growth.bind", "growth.animate"):
            steps.operator(operator)


class GROWTH_PT_export(Section):
    bl_label = "Bake and Export"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return plant_status() not in (None, Status.NEWER)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        self.settings("tolerance", "max_keys")
        if plant := properties.active_plant():
            size = largest_size(watching.summary(plant).vertices, properties.shown_settings())
            layout.label(text=f"Shape keys take up to {size / 1e6:,.1f} MB")
        layout.operator("growth.bake_shape_keys", icon="SHAPEKEY_DATA")
        if plant and is_baked(plant) and not plant.rig:
            layout.operator("growth.remove_shape_keys", icon="X")
        self.settings("max_bones")
        layout.operator("growth.make_rig", icon="ARMATURE_DATA")
        if plant and plant.rig:
            layout.operator("growth.remove_rig", icon="X")
        layout.operator("growth.export", text="Export...", icon="EXPORT")
