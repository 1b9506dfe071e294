"""Notice edits. What the panel shows is costly to work out, so it is kept until one happens.

Handlers only observe. What follows from an edit is done by a timer, once the update is over.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy

from .. import api
from ..scene import following
from ..scene.binding.status import Status, status_of
from ..scene.blender import current, main_thread, pixels, sculpts
from ..scene.blender.changes import notices, under_way
from ..scene.fields import upkeep
from ..scene.fields.handle import Scattered
from ..scene.store.plants import Plant
from . import overlay

_WATCHED_TYPES = ("MESH", "CURVE", "COLLECTION", "MATERIAL", "PARTICLE", "META", "ACTION")
_PAUSE = 0.15  # seconds without an edit


@dataclass(frozen=True)
class Summary:
    status: Status
    vertices: int
    parts: dict[str, int]
    plants: int

    @property
    def counts(self) -> str:
        """As in "1 root, 14 stems, 212 leaves"."""
        plural = {"leaf": "leaves", "fruit": "fruit"}
        words = [
            f"{count:,} {name if count == 1 else plural.get(name, name + 's')}"
            for name, count in self.parts.items()
            if count
        ]
        several = f"{self.plants} plants: " * (self.plants > 1)
        return several + (", ".join(words) or f"{self.vertices:,} vertices")


_summaries: dict[int, Summary] = {}
_field_states: dict[int, Status] = {}
_settling = False  # Growth's own updates call for no further look
busy: list[Any] = []  # the operator that is at work, under which the scene must not change


def summary(plant: Plant) -> Summary:
    key = plant.lead.session_uid
    if key not in _summaries:
        _summaries[key] = Summary(status_of(plant), plant.vertex_count, plant.parts, plant.count)
    return _summaries[key]


def field_status(field: Scattered) -> Status:
    key = field.object.session_uid
    if key not in _field_states:
        _field_states[key] = upkeep.status_of(field)
    return _field_states[key]


@bpy.app.handlers.persistent
def forget(*_: Any) -> None:
    _summaries.clear()
    _field_states.clear()
    overlay.forget()


@bpy.app.handlers.persistent
def _on_update(_scene: Any, graph: Any) -> None:
    overlay.forget()
    if any(map(graph.id_type_updated, _WATCHED_TYPES)):
        _summaries.clear()
    if graph.id_type_updated("IMAGE"):
        pixels.forget()
    for update in () if _settling else graph.updates:
        if update.is_updated_geometry:
            sculpts.forget(update.id.original)
    _look_soon()


@bpy.app.handlers.persistent
def _on_leaving(*_: Any) -> None:
    """What has yet to be reported is about the file that is being closed."""
    notices.clear()


@bpy.app.handlers.persistent
def _on_renewal(*_: Any) -> None:
    sculpts.forget()
    forget()
    _look_soon()


def _look_soon() -> None:
    """A drag sends updates without pause, and is looked at once it ends."""
    if _settling:
        return
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    if not bpy.app.background:
        bpy.app.timers.register(_settle, first_interval=_PAUSE)


@bpy.app.handlers.persistent
def _on_frame(_scene: Any, graph: Any) -> None:
    overlay.forget()
    # A handler of the artist's may have changed a material, and Blender sends no update for that.
    if graph.mode == "VIEWPORT" and graph.id_type_updated("MATERIAL") and not _is_job():
        _look_soon()


def _is_job() -> bool:
    """Whether frames are changed for a step of Growth's, or by a bake in a thread of its own."""
    return bool(under_way) or not main_thread.is_current()


def _is_dragging(window: Any) -> bool:
    """Some add-ons keep an operator running all the time, so only Blender's own count.

    A render that is over stays listed until its own window gets an event.
    """
    operators: Any = bpy.types.Operator
    running = {op.bl_idname for op in window.modal_operators} - {"RENDER_OT_render"}
    return not all(map(operators.bl_rna_get_subclass_py, running))


def _settle() -> float | None:
    """Have all that Growth made take in the edits, and the panel look again."""
    global _settling
    windows: Any = bpy.context.window_manager
    if busy or bpy.app.is_job_running("RENDER") or any(map(_is_dragging, windows.windows)):
        return _PAUSE
    _settling = True
    try:
        api.refresh()
        current.layer().update()
    finally:
        _settling = False
    forget()
    for area in (area for window in windows.windows for area in window.screen.areas):
        if area.type == "VIEW_3D":
            next(region for region in area.regions if region.type == "UI").tag_redraw()
    return None


def _subscriptions() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    renewals = (handlers.load_post, handlers.undo_post, handlers.redo_post)
    return [
        (handlers.depsgraph_update_post, _on_update),
        (handlers.load_pre, _on_leaving),
        (handlers.frame_change_post, _on_frame),
        *((listeners, _on_renewal) for listeners in renewals),
    ]


def register() -> None:
    following.watch()
    for listeners, listener in _subscriptions():
        listeners.append(listener)


def unregister() -> None:
    following.stop_watching()
    for listeners, listener in _subscriptions():
        listeners.remove(listener)
    if bpy.app.timers.is_registered(_settle):
        bpy.app.timers.unregister(_settle)
    forget()
