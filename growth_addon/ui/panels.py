"""The Growth tab of the 3D view's sidebar."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy

from ..export.sampling import largest_size
from ..scene.blender import current, versions
from ..scene.playback import stack
from ..scene.store.schema import CONTROLS
from ..scene.store.status import NEEDS_ANIMATE, NEEDS_BIND, Status
from ..settings import SETTINGS
from . import properties, watching

_MOST_MATERIALS = 24
_LETTER_WIDTH = 7  # pixels


def _status() -> Status | None:
    plant = properties.active_plant()
    return watching.summary(plant).status if plant else None


class _GrowthPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Growth"

    def settings(self, *names: str) -> None:
        """Live settings are the modifier's own inputs once there is one, so they can be keyed."""
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        plant, scene = properties.active_plant(), current.scene()
        modifier, column = plant and stack.modifier_of(plant.lead), layout.column()
        for setting in map(SETTINGS.__getitem__, names):
            if (
                modifier
                and setting.name in CONTROLS
                and versions.has_input(modifier, setting.label)
            ):
                row = column.row()
                row.active = modifier.show_viewport
                row.prop(*versions.input_property(modifier, setting.label), text=setting.label)
            elif isinstance(setting.default, tuple):
                self._materials(column, setting.name)
            else:
                column.prop(getattr(scene, "growth"), setting.name)  # noqa: B009

    def _materials(self, layout: Any, name: str) -> None:
        marked = properties.shown_settings()[name]
        objects = properties.objects_at_hand()
        slots = (slot for obj in objects for slot in obj.material_slots)
        materials = sorted({slot.material.name for slot in slots if slot.material} | set(marked))
        column = layout.column(align=True)
        if materials:
            column.label(text=SETTINGS[name].label)
        for material in materials[:_MOST_MATERIALS]:
            chosen = material in marked
            icon = "CHECKBOX_HLT" if chosen else "CHECKBOX_DEHLT"
            button = column.operator(
                "growth.toggle_material", text=material, translate=False, icon=icon, depress=chosen
            )
            button.setting, button.material = name, material


class GROWTH_PT_main(_GrowthPanel):
    bl_label = "Growth"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        plant, status = properties.active_plant(), _status()
        button = layout.row()
        button.scale_y, button.enabled = 2, status is not Status.NEWER
        button.operator("growth.grow", icon="PLAY")
        self._state(context)
        if status is Status.NEWER:
            return
        if plant and stack.modifier_of(plant.lead):
            self.settings("progress")
        self.settings("frame_start", "frame_end", "style", "tip_length", "girth")
        if plant:
            self.settings("show_gradient")
            layout.operator("growth.remove", icon="X")

    def _state(self, context: Any) -> None:
        layout: Any = self.layout
        box, plant = layout.box().column(align=True), properties.active_plant()
        if not plant:
            count = len(context.view_layer.objects.selected)
            box.label(
                text=f"{count:,} selected, not grown" if count else "Select a mesh to grow",
                icon="INFO",
            )
        else:
            summary = watching.summary(plant)
            stale = summary.status in NEEDS_BIND
            box.label(
                text=summary.status.value,
                icon="ERROR" if stale or summary.status is Status.NEWER else "CHECKMARK",
            )
            plural = "s" * (summary.objects > 1)
            box.label(text=f"{summary.objects:,} object{plural}, {summary.vertices:,} vertices")
            if stale or summary.status in NEEDS_ANIMATE:
                box.operator("growth.bind" if stale else "growth.animate", icon="FILE_REFRESH")
        letters = (
            int(context.region.width / _LETTER_WIDTH / (context.preferences.system.ui_scale or 1))
            - 6
        )
        for line in textwrap.wrap(" ".join(properties.complaint), max(letters, 16)):
            box.alert = True
            box.label(text=line, translate=False)


class _Section(_GrowthPanel):
    bl_parent_id = "GROWTH_PT_main"
    bl_options = {"DEFAULT_CLOSED"}
    shown: tuple[str, ...] = ()

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _status() is not Status.NEWER

    def draw(self, context: Any) -> None:
        self.settings(*self.shown)


class GROWTH_PT_roots(_Section):
    bl_label = "Roots and Still Parts"

    def draw(self, context: Any) -> None:
        group = ["root_group"] * (properties.shown_settings()["roots"] == "GROUP")
        self.settings("roots", *group, "static_group", "static_materials")


class GROWTH_PT_skeleton(_Section):
    bl_label = "Skeleton"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        self.settings("curve", "detail", "prune", "cone_angle")
        if (plant := properties.active_plant()) and plant.skeleton:
            layout.prop(plant.skeleton, "show_in_front", text="Curve in Front")
            layout.prop(plant.skeleton, "hide_viewport", text="Hide Curve", toggle=0, icon="NONE")
        steps = layout.column(align=True)
        for operator in ("growth.build_skeleton", "growth.bind", "growth.animate"):
            steps.operator(operator)


class GROWTH_PT_timing(_Section):
    bl_label = "Tips and Timing"
    shown = ("tip_shape", "ease_in", "ease_out", "finish_together", "delay_variation",
             "speed_variation", "seed", "delay_group", "painted_delay")  # fmt: skip


class GROWTH_PT_leaves(_Section):
    bl_label = "Leaves"
    shown = ("leaf_delay", "leaf_duration", "find_leaves", "leaf_group", "leaf_materials")


class GROWTH_PT_export(_Section):
    bl_label = "Bake and Export"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return _status() not in (None, Status.NEWER)

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        self.settings("tolerance", "max_keys")
        if plant := properties.active_plant():
            size = largest_size(watching.summary(plant).vertices, properties.shown_settings())
            layout.label(text=f"Shape keys take up to {size / 1e6:,.1f} MB")
        layout.operator("growth.bake_shape_keys", icon="SHAPEKEY_DATA")
        if _status() is Status.BAKED:
            layout.operator("growth.remove_shape_keys", icon="X")
        layout.operator("growth.export", text="Export...", icon="EXPORT")


CLASSES = (
    GROWTH_PT_main,
    GROWTH_PT_roots,
    GROWTH_PT_skeleton,
    GROWTH_PT_timing,
    GROWTH_PT_leaves,
    GROWTH_PT_export,
)
