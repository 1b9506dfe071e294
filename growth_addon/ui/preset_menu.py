"""Blender's own preset menu, for the settings that say how a plant grows."""

from typing import Any

import bpy
from bl_operators import presets as blender_presets

from .. import presets

# Blender's type stubs do not describe this rightly.
_AddPreset: Any = blender_presets.AddPresetBase


class GROWTH_MT_presets(bpy.types.Menu):
    bl_label = "Preset"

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

    def execute(self, context: bpy.types.Context) -> Any:
        result = super().execute(context)
        # Blender searches only the artist's own folder, and says nothing if it finds no file.
        if self.remove_active and result == {"CANCELLED"}:
            self.report({"WARNING"}, "Only a preset that you saved can be deleted")
        return result


CLASSES = (GROWTH_MT_presets, GROWTH_OT_preset_add)
