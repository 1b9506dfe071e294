"""Notice edits. What the panel shows is costly to work out, so it is kept until one happens.

Handlers only observe. What follows from an edit is done by a timer, once the update is over.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import bpy

from .. import api
from ..scene.binding.status import Status, status_of
from ..scene.store.plants import Plant
from . import overlay, properties

# The panel takes these in by itself, since they need no new binding.
_TAKEN_IN = (Status.PAINT_CHANGED, Status.MATERIAL_CHANGED, Status.KEYS_OVERRULED)
_WATCHED_TYPES = ("MESH", "CURVE", "COLLECTION", "MATERIAL", "PARTICLE", "META", "ACTION")
_PAUSE = 0.3  # seconds without an edit


@dataclass(frozen=True)
class Summary:
    status: Status
    vertices: int
    parts: dict[str, int]

    @property
    def counts(self) -> str:
        """As in "1 root, 14 stems, 212 leaves"."""
        plural = {"leaf": "leaves", "fruit": "fruit"}
        words = [
            f"{count:,} {name if count == 1 else plural.get(name, name + 's')}"
            for name, count in self.parts.items()
            if count
        ]
        return ", ".join(words) or f"{self.vertices:,} vertices"


_summaries: dict[int, Summary] = {}
busy: list[Any] = []  # the operator that is at work, under which the scene must not change


def summary(plant: Plant) -> Summary:
    key = plant.lead.session_uid
    if key not in _summaries:
        _summaries[key] = Summary(status_of(plant), plant.vertex_count, plant.parts)
    return _summaries[key]


@bpy.app.handlers.persistent
def forget(*_: Any) -> None:
    _summaries.clear()
    overlay.forget()


@bpy.app.handlers.persistent
def _on_update(_scene: Any, graph: Any) -> None:
    overlay.forget()
    if any(map(graph.id_type_updated, _WATCHED_TYPES)):
        _summaries.clear()
    # A drag sends updates without pause, and is looked at once it ends.
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    if not bpy.app.background:
        bpy.app.timers.register(_settle, first_interval=_PAUSE)


@bpy.app.handlers.persistent
def _on_frame(*_: Any) -> None:
    overlay.forget()


def _settle() -> float | None:
    """Look at the plant again, and take in what can be without a Bind."""
    windows: Any = bpy.context.window_manager
    if busy or bpy.app.is_job_running("RENDER") or any(w.modal_operators for w in windows.windows):
        return _PAUSE
    _summaries.clear()
    plant = properties.active_plant()
    editable = plant and not (plant.lead.library or plant.lead.override_library)
    if plant and editable and bpy.context.mode == "OBJECT" and summary(plant).status in _TAKEN_IN:
        with properties.complaining():
            api.animate(plant.lead)
        forget()
    if bpy.context.mode == "OBJECT":
        with suppress(api.GrowthError):  # a plant that cannot be followed says so in its own panel
            api.refresh()
    for area in (area for window in windows.windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            next(region for region in area.regions if region.type == "UI").tag_redraw()
    return None


def _subscriptions() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    renewals = (handlers.load_post, handlers.undo_post, handlers.redo_post)
    return [
        (handlers.depsgraph_update_post, _on_update),
        (handlers.frame_change_post, _on_frame),
        *((listeners, forget) for listeners in renewals),
    ]


def register() -> None:
    for listeners, listener in _subscriptions():
        listeners.append(listener)


def unregister() -> None:
    for listeners, listener in _subscriptions():
        listeners.remove(listener)
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    forget()
