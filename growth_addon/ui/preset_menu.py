"""Blender's own preset menu, for the settings that say how a plant grows."""

from pathlib import Path
from typing import Any

import bpy
from bl_operators import presets as blender_presets

from .. import presets
from ..errors import GrowthError
from . import properties

# Blender's type stubs do not describe this rightly.
_AddPreset: Any = blender_presets.AddPresetBase


def shown_name() -> str:
    """The preset that the panel's settings agree with, if any. Blender's own label for the menu
    only says which was picked last, for whichever plant and in whichever file."""
    path = presets.matching(properties.shown_settings(), GROWTH_MT_presets.bl_label)
    return bpy.path.display_name(path.name, title_case=False) if path else ""


def _complain_of_faults(_context: Any, filepath: str) -> None:
    """Blender runs a preset that sets nothing without a word."""
    try:
        presets.values_in(Path(filepath))
    except GrowthError as error:
        properties.complaint[:] = [str(error)]


class GROWTH_MT_presets(bpy.types.Menu):
    bl_label = "Preset"
    post_cb = staticmethod(_complain_of_faults)

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        # Blender's own `draw_preset` cannot be told of an add-on's folder in the first 4.2.
        for _, path in sorted(presets.files().items()):
            name = bpy.path.display_name(path.name, title_case=False)
            entry = layout.operator("script.execute_preset", text=name, translate=False)
            entry.filepath, entry.menu_idname = str(path), "GROWTH_MT_presets"


class GROWTH_OT_preset_add(_AddPreset, bpy.types.Operator):
    """Save these settings as a preset, or delete the chosen one"""

    bl_idname = "growth.preset_add"
    bl_label = "Growth Preset"
    preset_menu = "GROWTH_MT_presets"
    preset_subdir = presets.FOLDER
    # With no `preset_defines`, which Blender 4.3 cannot run on Python 3.13.
    preset_values = [f"bpy.context.scene.growth.{name}" for name in presets.SAVED]

    def pre_cb(self, _context: Any) -> None:
        """Blender deletes the preset that the menu's label names, so that must be the one shown."""
        if self.remove_active:
            GROWTH_MT_presets.bl_label = shown_name()

    def execute(self, context: bpy.types.Context) -> Any:
        result = super().execute(context)
        # Blender searches only the artist's own folder, and says nothing if it finds no file.
        if self.remove_active and result == {"CANCELLED"}:
            self.report({"WARNING"}, "Only a preset that you saved can be deleted")
        return result


CLASSES = (GROWTH_MT_presets, GROWTH_OT_preset_add)
