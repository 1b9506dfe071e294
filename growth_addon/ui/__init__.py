"""The sidebar panel, its operators, and the `blender --command growth` entry."""

from __future__ import annotations

from typing import Any

import bpy

from .. import batch
from . import export_operators, operators, overlay, panels, properties, watching

_CLASSES = (
    properties.GrowthSettings,
    *operators.CLASSES,
    *export_operators.CLASSES,
    *panels.CLASSES,
)
_commands: list[Any] = []


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    scene: Any = bpy.types.Scene
    scene.growth = bpy.props.PointerProperty(type=properties.GrowthSettings)
    watching.register()
    overlay.register()
    _commands.append(bpy.utils.register_cli_command("growth", batch.main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
    overlay.unregister()
    watching.unregister()
    delattr(bpy.types.Scene, "growth")
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
