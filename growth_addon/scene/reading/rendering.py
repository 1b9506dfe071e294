"""Where a render shows more of an object than the viewport does."""

from __future__ import annotations

from typing import Any

from ..blender import current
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


def _demands(obj: Any, modifiers: Any) -> list[tuple[str, float]]:
    """Each of the scene's Simplify settings that applies to it, and what a render asks of that."""
    levels = [m.render_levels for m in modifiers if m.type in ("SUBSURF", "MULTIRES")]
    children = any(each.settings.child_type != "NONE" for each in obj.particle_systems)
    wanted: list[tuple[str, float]] = [("simplify_subdivision", level) for level in levels]
    return wanted + [("simplify_child_particles", 1)] * children


def capped(obj: Any, modifiers: Any) -> list[float]:
    """The limits of Simplify that hold back some of its modifiers in a render."""
    render = current.scene().render
    demands = _demands(obj, modifiers) if render.use_simplify else ()
    limits = ((getattr(render, f"{name}_render"), wanted) for name, wanted in demands)
    return [limit for limit, wanted in limits if limit < wanted]


def scene_differences(obj: Any, modifiers: Any = None) -> list[tuple[Any, str, Any]]:
    """As `differences`, with those of the scene's Simplify that bear on it."""
    found, render = differences(obj, modifiers), current.scene().render
    for name, wanted in _demands(obj, modifiers or stack.split(obj)[0]) * render.use_simplify:
        limit = getattr(render, f"{name}_render")
        if min(getattr(render, name), wanted) != min(limit, wanted):
            found.append((render, name, limit))
    return found


def show_as_rendered(changes: Changes, objects: list[Any]) -> None:
    for obj in objects:
        for difference in scene_differences(obj):
            changes.set(*difference)
