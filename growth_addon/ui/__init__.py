"""The sidebar panel, its operators, and the `blender --command growth` entry."""

from __future__ import annotations

from typing import Any

import bpy

from .. import batch
from . import (
    export_operators,
    field_operators,
    operators,
    overlay,
    panels,
    part_operators,
    preset_menu,
    properties,
    watching,
)  # fmt: skip

_MODULES = (
    properties,
    operators,
    part_operators,
    field_operators,
    export_operators,
    preset_menu,
    panels,
)
_CLASSES: list[Any] = [cls for module in _MODULES for cls in module.CLASSES]
_GROUPS = (
    (bpy.types.Scene, "growth", properties.GrowthSettings),
    (bpy.types.Scene, "growth_field", properties.GrowthFieldSettings),
    (bpy.types.WindowManager, "growth_marking", part_operators.GrowthMarking),
)
_ADD_MENU: Any = bpy.types.NODE_MT_add
_commands: list[Any] = []


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    for owner, name, group in _GROUPS:
        setattr(owner, name, bpy.props.PointerProperty(type=group))
    for module in (watching, overlay):
        module.register()
    _ADD_MENU.append(field_operators.add_menu_entry)
    _commands.append(bpy.utils.register_cli_command("growth", batch.main))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
    _ADD_MENU.remove(field_operators.add_menu_entry)
    for module in (watching, overlay):
        module.unregister()
    for owner, name, _ in _GROUPS:
        delattr(owner, name)
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
