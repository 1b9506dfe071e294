"""Evaluate objects on any frame without disturbing the artist's scene.

Changing the scene's own frame would undo every pose that has not been keyed yet.
"""

from __future__ import annotations

from typing import Any

import bpy

from .changes import Changes

_RENDER_SETTINGS = ("fps", "fps_base", "frame_map_old", "frame_map_new", "use_simplify")


class Apart:
    """A scene that lasts as long as the changes. Its dependency graph writes nothing back."""

    def __init__(self, changes: Changes, like: Any, as_rendered: bool = False) -> None:
        self._changes, self.scene = changes, changes.created(bpy.data.scenes.new("Growth"))
        render: Any = self.scene.render
        for name in _RENDER_SETTINGS:
            setattr(render, name, getattr(like.render, name))
        for name in ("simplify_subdivision", "simplify_child_particles"):
            setattr(render, name, getattr(like.render, name + "_render" * as_rendered))

    def copy_of(self, obj: Any) -> Any:
        """One that is evaluated here, however the object is hidden."""
        copy = self._changes.created(obj.copy())
        copy.hide_viewport = False
        for curve in list(copy.animation_data.drivers if copy.animation_data else ()):
            if curve.data_path == "hide_viewport":
                copy.animation_data.drivers.remove(curve)
        return self.link(copy)

    def link(self, obj: Any) -> Any:
        self.scene.collection.objects.link(obj)
        return obj

    def graph_at(self, frame: float) -> Any:
        self.scene.frame_set(int(frame // 1), subframe=frame % 1)
        layer: Any = self.scene.view_layers[0]
        return layer.depsgraph
