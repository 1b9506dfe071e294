"""Blender's own preset menu, for the settings that say how a plant grows."""

from pathlib import Path
from typing import Any

import bpy
from bl_operators import presets as blender_presets

from .. import presets
from ..errors import GrowthError
from . import properties

# Blender looks for `presets/growth` below this.
_PACKAGE = str(Path(presets.__file__).parents[1])
# Blender's type stubs describe neither of these rightly.
_AddPreset: Any = blender_presets.AddPresetBase
_utils: Any = bpy.utils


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
    preset_subdir = presets.FOLDER
    preset_operator = "script.execute_preset"
    post_cb = staticmethod(_complain_of_faults)
    draw: Any = bpy.types.Menu.draw_preset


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


CLASSES = (GROWTH_MT_presets, GROWTH_OT_preset_add)


def register() -> None:
    _utils.register_preset_path(_PACKAGE)


def unregister() -> None:
    _utils.unregister_preset_path(_PACKAGE)
