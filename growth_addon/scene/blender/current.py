"""The scene and view layer at hand. Blender's type stubs do not describe these."""

from __future__ import annotations

from typing import Any

import bpy


def scene() -> Any:
    return bpy.context.scene


def layer() -> Any:
    return bpy.context.view_layer
