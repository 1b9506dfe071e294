"""What was found in a plant, and the tools that correct it."""

from __future__ import annotations

from typing import Any

from ...scene.steps import marking
from ...scene.store import marks
from .. import part_operators, properties
from .base import Section

_KINDS = (("STEM", "LEAF", "PETAL"), ("FRUIT", "CROWN", "SUPPORT"))
_OTHERS = {marks.ROOT: "Start Here", marks.PARENT: "Grows From", marks.TIMING: "Time a Branch"}
_BLOOMS = {marking.BLOOM: "Whole Bloom", marks.FACING: "It Faces Me"}
_MOST_MARKS = 30


class GROWTH_PT_parts(Section):
    bl_label = "Parts"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        if not (plant := properties.active_plant()):
            self.settings("grow_supports")
            return
        self.settings("show_parts")
        layout.use_property_split = False
        layout.label(
            text="The selection is a" if context.mode == "EDIT_MESH" else "Click a part that is a"
        )
        tools = layout.column(align=True)
        for kinds in _KINDS:
            row = tools.row(align=True)
            for kind in kinds:
                row.operator("growth.pick", text=kind.title()).what = kind
        row = tools.row(align=True)
        for what, label in _BLOOMS.items():
            row.operator("growth.pick", text=label).what = what
        tools.prop(context.window_manager.growth_marking, "like")
        tools = layout.column(align=True)
        for what, label in _OTHERS.items():
            tools.operator("growth.pick", text=label).what = what
        chosen = part_operators.chosen_branch()
        for mark in marks.of_lead(plant.lead)[-_MOST_MARKS:]:
            row = layout.row(align=True)
            if mark.what == marks.TIMING:
                row.operator(
                    "growth.choose_branch", text=str(mark), depress=mark == chosen
                ).number = mark.number
            else:
                row.label(text=str(mark), translate=False)
            row.operator("growth.clear_mark", text="", icon="X").number = mark.number
            for name in ("delay", "speed") if mark == chosen else ():
                layout.prop(context.window_manager.growth_marking, name)


class GROWTH_PT_by_name(Section):
    bl_label = "By Group or Material"
    bl_parent_id = "GROWTH_PT_parts"

    def draw(self, context: Any) -> None:
        self.settings(
            "find_leaves", "leaf_group", "leaf_materials", "static_group", "static_materials"
        )
