"""What all the panels share."""

from __future__ import annotations

import textwrap
from typing import Any

import bpy

from ...scene.binding.status import Status
from ...scene.blender import current, versions
from ...scene.store import stack
from ...scene.store.schema import CONTROLS
from ...settings import SETTINGS
from .. import properties, watching

_MOST_MATERIALS = 24
_LETTER_WIDTH = 7  # pixels


def plant_status() -> Status | None:
    plant = properties.active_plant()
    return watching.summary(plant).status if plant else None


class GrowthPanel(bpy.types.Panel):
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

    @staticmethod
    def say(layout: Any, text: str, icon: str = "NONE") -> None:
        """A label that is broken into lines to fit."""
        context: Any = bpy.context
        letters = context.region.width / _LETTER_WIDTH / (context.preferences.system.ui_scale or 1)
        for line in textwrap.wrap(text, max(int(letters) - 6, 16)):
            layout.label(text=line, translate=False, icon=icon)
            icon = "NONE" if icon == "NONE" else "BLANK1"


class Section(GrowthPanel):
    bl_parent_id = "GROWTH_PT_main"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return plant_status() is not Status.NEWER and not properties.active_field()
