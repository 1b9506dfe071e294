"""Scatter, and the settings of a field."""

from __future__ import annotations

from typing import Any

from ...scene.blender import current, versions
from ...scene.fields import upkeep
from ...scene.fields.handle import Scattered, share_input
from ...scene.fields.poses import plant_of
from ...settings import FIELD_SETTINGS, WIND
from .base import Section


class GROWTH_PT_field(Section):
    bl_label = "Field"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        self.say(layout.column(align=True), "Select plants and any source, then the ground last.")
        layout.operator("growth.scatter", icon="OUTLINER_OB_POINTCLOUD")


def _settings(layout: Any, field: Scattered, *names: str) -> None:
    column = layout.column()
    for setting in map(FIELD_SETTINGS.__getitem__, names):
        modifier = field.modifier_with(setting.label)
        # Until a duplicate has a layout of its own, changes go through the API, which gives it one.
        own = modifier == field.modifier or not upkeep.shares_layout(field)
        if modifier and own and not isinstance(setting.default, str):
            column.prop(*versions.input_property(modifier, setting.label), text=setting.label)
        else:
            column.prop(getattr(current.scene(), "growth_field"), setting.name)  # noqa: B009


def _section(layout: Any, label: str, closed: bool = True) -> Any:
    header, body = layout.panel(f"growth_field_{label}", default_closed=closed)
    header.label(text=label)
    return body


def draw_field(layout: Any, field: Scattered) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    if field.layout:
        _draw_settings(layout, field)
        layout.operator("growth.export", text="Export...", icon="EXPORT").kind = "GODOT"
    layout.operator("growth.scatter_again", icon="FILE_REFRESH")
    layout.operator("growth.remove", icon="X")


def _draw_settings(layout: Any, field: Scattered) -> None:
    _settings(layout, field, "progress", "frame_start", "frame_end", "count")
    if body := _section(layout, "Wave", closed=False):
        _wave(body, field)
    if body := _section(layout, "Plants"):
        for species, poses in enumerate(field.poses):
            name = plant.lead.name if (plant := plant_of(poses)) else poses.name
            label = share_input(species)
            owner = versions.input_property(field.modifier_with(label), label)
            body.prop(*owner, text=name, translate=False)
        _settings(
            body,
            field,
            "density_group",
            "spacing",
            "seed",
            "size_min",
            "size_max",
            "turn",
            "align",
            "smooth_plants",
        )
    if body := _section(layout, "Wind"):
        _settings(body, field, *(name for name in WIND if name in FIELD_SETTINGS))


def _wave(layout: Any, field: Scattered) -> None:
    _settings(layout, field, "wave")
    wave = getattr(current.scene(), "growth_field").wave  # noqa: B009
    if wave == "SOURCE":
        names = ", ".join(obj.name for obj in field.sources) or "the middle"
        layout.label(text=f"From {names}", translate=False)
        layout.operator("growth.set_sources")
    own = {"SOURCE": "reach", "GROUP": "wave_group", "DIRECTION": "wave_direction"}[wave]
    _settings(layout, field, own, "duration", "width", "raggedness")
