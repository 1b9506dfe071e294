"""Keep Blender's undo sound after changes that are in no undo step.

Undo keeps each data-block that is the same in both steps, and trusts that it has not changed since.
One that has may point at another that the undo frees, and Blender then crashes. A step of their own
for such changes would cost the artist a second Ctrl+Z for every edit. So the next undo is made to
read the whole file again, which Blender does while its Global Undo preference is off.
"""

from __future__ import annotations

from typing import Any

import bpy

_unrecorded = False  # whether there may be changes that no undo step holds
_restore: list[bool] = []  # while the preference is switched off, whether preferences were unsaved


def note_unrecorded_change() -> None:
    global _unrecorded
    _unrecorded = True


@bpy.app.handlers.persistent
def before_undo(*_: Any) -> None:
    preferences: Any = bpy.context.preferences
    if _unrecorded and preferences.edit.use_global_undo:
        _restore.append(preferences.is_dirty)
        preferences.edit.use_global_undo = False


@bpy.app.handlers.persistent
def after_undo(*_: Any) -> None:
    global _unrecorded
    preferences: Any = bpy.context.preferences
    if _restore:
        preferences.edit.use_global_undo, preferences.is_dirty = True, _restore.pop()
        # A step within another mode restores only what that mode edits.
        _unrecorded = bpy.context.mode != "OBJECT"
