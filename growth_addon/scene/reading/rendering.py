"""Where a render shows more of an object than the viewport does."""

from __future__ import annotations

from typing import Any

from ..blender.changes import Changes
from ..store import stack

# For a modifier's type: the setting that the viewport uses, and the one that a render does.
_LEVELS = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
}


def differences(obj: Any, modifiers: Any = None) -> list[tuple[Any, str, Any]]:
    """Each setting that would have to change for the viewport to show what a render does.

    Unless others are given, the modifiers are those that come before the growth.
    """
    wanted: list[tuple[Any, str, Any]] = []
    for modifier in (modifiers or stack.split(obj)[0]) if len(obj.modifiers) else ():
        wanted.append((modifier, "show_viewport", modifier.show_render))
        if levels := _LEVELS.get(modifier.type):
            wanted.append((modifier, levels[0], getattr(modifier, levels[1])))
    for settings in (system.settings for system in obj.particle_systems):
        wanted += [(settings, "display_percentage", 100), (settings, "display_method", "RENDER")]
        if settings.child_type != "NONE":
            wanted.append((settings, "child_percent", settings.rendered_child_count))
    if resolution := getattr(obj.data, "render_resolution_u", 0):
        wanted.append((obj.data, "resolution_u", resolution))
    return [(owner, name, value) for owner, name, value in wanted if getattr(owner, name) != value]


def show_as_rendered(changes: Changes, objects: list[Any]) -> None:
    for obj in objects:
        for difference in differences(obj):
            changes.set(*difference)
