"""The part of the panel that always shows."""

from __future__ import annotations

import re
from typing import Any

from ...scene.binding.recorded import is_baked
from ...scene.binding.status import NEEDS_ANIMATE, NEEDS_BIND, Status
from ...scene.blender import current
from ...scene.blender.changes import notices
from ...scene.store import stack
from .. import preset_menu, properties, watching
from .base import GrowthPanel, plant_status
from .field import draw_field

_MOST_NOTICES = 3


class GROWTH_PT_main(GrowthPanel):
    bl_label = "Growth"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if field := properties.active_field():
            if (state := watching.field_status(field)) is not Status.GROWING:
                self.say(layout.box().column(align=True), state.value, "ERROR")
            draw_field(layout, field)
            self._complaint()
            return
        plant, status = properties.active_plant(), plant_status()
        button = layout.row()
        button.scale_y, button.enabled = 2, status is not Status.NEWER
        button.operator("growth.grow", icon="PLAY")
        if status is not Status.NEWER:
            if plant and stack.modifier_of(plant.lead):
                self.settings("progress")
            self._presets()
        self._state(context)
        self._complaint()
        if status is Status.NEWER:
            return
        self.settings("frame_start", "frame_end", "style")
        if plant:
            layout.operator("growth.remove", icon="X")

    def _presets(self) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        row.menu("GROWTH_MT_presets", text=preset_menu.shown_name() or "Preset")
        row.operator("growth.preset_add", text="", icon="ADD")
        row.operator("growth.preset_add", text="", icon="REMOVE").remove_active = True

    def _state(self, context: Any) -> None:
        layout: Any = self.layout
        box, plant = layout.box().column(align=True), properties.active_plant()
        if not plant:
            count = len(context.view_layer.objects.selected)
            text = f"{count:,} selected, not grown" if count else "Select a mesh to grow"
            box.label(text=text, icon="INFO")
            return
        summary = watching.summary(plant)
        stale = summary.status in NEEDS_BIND
        chose = summary.status is Status.GROWING and properties.shown_settings()["style"] == "AUTO"
        text = f"Auto chose {plant.style.title()}" if chose else summary.status.value
        well = summary.status in (Status.GROWING, Status.BAKED, Status.RIGGED, Status.BOUND)
        self.say(box, text, "CHECKMARK" if well else "ERROR")
        if summary.status is Status.RECORDING_CHANGED:
            again = "growth.remove_rig" if plant.rig else "growth.bake_shape_keys"
            box.operator(again, icon="FILE_REFRESH")
        if stale or (summary.status in NEEDS_ANIMATE and not is_baked(plant)):
            box.operator("growth.bind" if stale else "growth.animate", icon="FILE_REFRESH")
        self.say(box, re.sub(r"(?<=\d) ", "\N{NO-BREAK SPACE}", summary.counts))
        if supports := summary.parts.get("support"):
            self.say(
                box,
                f"Left still: {supports} pot, floor or wall"
                if supports == 1
                else f"Left still: {supports} pots, floors or walls",
            )
        if supports or (summary.parts and properties.shown_settings()["grow_supports"]):
            box.prop(getattr(current.scene(), "growth"), "grow_supports")  # noqa: B009

    def _complaint(self) -> None:
        layout: Any = self.layout
        if properties.complaint:
            box = layout.box().column(align=True)
            box.alert = True
            self.say(box, " ".join(properties.complaint))
        if notices:  # from following an edit, where no button could report them
            box = layout.box().column(align=True)
            for notice in list(dict.fromkeys(notices))[-_MOST_NOTICES:]:
                self.say(box, notice, "ERROR")
            box.operator("growth.dismiss_warnings")
