"""Scatter, and the settings of a field."""

from __future__ import annotations

from typing import Any

from ...scene.blender import current, versions
from ...scene.fields.poses import plant_of
from ...scene.fields.scattering import Scattered, share_input
from ...settings import FIELD_SETTINGS, WIND, Stage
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
        if setting.stage is Stage.LIVE and not isinstance(setting.default, str):
            owner = versions.input_property(field.modifier_with(setting.label), setting.label)
            column.prop(*owner, text=setting.label)
        else:
            column.prop(getattr(current.scene(), "growth_field"), setting.name)  # noqa: B009


def _section(layout: Any, label: str, closed: bool = True) -> Any:
    header, body = layout.panel(f"growth_field_{label}", default_closed=closed)
    header.label(text=label)
    return body


def draw_field(layout: Any, field: Scattered) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    _settings(layout, field, "progress", "frame_start", "frame_end", "count")
    if body := _section(layout, "Wave", closed=False):
        _wave(body, field)
    if body := _section(layout, "Plants"):
        for species, poses in enumerate(field.poses):
            name = plant.lead.name if (plant := plant_of(poses)) else poses.name
            owner = versions.input_property(field.layout.modifiers[0], share_input(species))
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
    layout.operator("growth.export", text="Export...", icon="EXPORT").kind = "GODOT"
    layout.operator("growth.remove", icon="X")


def _wave(layout: Any, field: Scattered) -> None:
    _settings(layout, field, "wave")
    wave = getattr(current.scene(), "growth_field").wave  # noqa: B009
    if wave == "SOURCE":
        names = ", ".join(obj.name for obj in field.sources) or "the middle"
        layout.label(text=f"From {names}", translate=False)
        layout.operator("growth.set_sources")
    own = {"SOURCE": "reach", "GROUP": "wave_group", "DIRECTION": "wave_direction"}[wave]
    _settings(layout, field, own, "duration", "width", "raggedness")
