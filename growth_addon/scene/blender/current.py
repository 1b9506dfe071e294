"""The scene, view layer and evaluation at hand. Blender's type stubs do not describe these."""

from __future__ import annotations

from typing import Any

import bpy


def scene() -> Any:
    return bpy.context.scene


def layer() -> Any:
    return bpy.context.view_layer


def graph() -> Any:
    """The dependency graph, brought up to date."""
    return bpy.context.evaluated_depsgraph_get()


def objects_in_scenes() -> dict[Any, None]:
    """The objects of every scene, as an ordered set."""
    return dict.fromkeys(obj for scene in bpy.data.scenes for obj in scene.objects)
