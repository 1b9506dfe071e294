"""Blender's own preset menu, for the settings that say how a plant grows."""

from pathlib import Path
from typing import Any

import bpy
from bl_operators import presets as blender_presets

from .. import presets

# Blender looks for `presets/growth` below this.
_PACKAGE = str(Path(presets.__file__).parents[1])
# Blender's type stubs describe neither of these rightly.
_AddPreset: Any = blender_presets.AddPresetBase
_utils: Any = bpy.utils


class GROWTH_MT_presets(bpy.types.Menu):
    bl_label = "Preset"
    preset_subdir = presets.FOLDER
    preset_operator = "script.execute_preset"
    draw: Any = bpy.types.Menu.draw_preset


class GROWTH_OT_preset_add(_AddPreset, bpy.types.Operator):
    """Save these settings as a preset, or delete the chosen one"""

    bl_idname = "growth.preset_add"
    bl_label = "Growth Preset"
    preset_menu = "GROWTH_MT_presets"
    preset_subdir = presets.FOLDER
    # With no `preset_defines`, which Blender 4.3 cannot run on Python 3.13.
    preset_values = [f"bpy.context.scene.growth.{name}" for name in presets.SAVED]


CLASSES = (GROWTH_MT_presets, GROWTH_OT_preset_add)


def register() -> None:
    _utils.register_preset_path(_PACKAGE)


def unregister() -> None:
    _utils.unregister_preset_path(_PACKAGE)
