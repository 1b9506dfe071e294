"""Notice edits. What the panel shows is costly to work out, so it is kept until one happens."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy

from ..scene.blender import keyframes
from ..scene.store import records, state
from ..scene.store.records import Plant
from . import overlay, properties


@dataclass(frozen=True)
class Summary:
    status: state.Status
    objects: int
    vertices: int


_summaries: dict[Any, Summary] = {}
_painting = False


def summary(plant: Plant) -> Summary:
    lead, skeleton = plant.lead, plant.skeleton
    key = (
        repr(lead[records.KEY].to_dict()),
        *(modifier.show_viewport for modifier in lead.modifiers),
        skeleton and repr(skeleton.matrix_basis),
    )
    if key not in _summaries:
        _summaries.clear()
        objects = sum(records.role(obj) != "STAND_IN" for obj in plant.members) or 1
        _summaries[key] = Summary(state.status_of(plant), objects, plant.vertex_count)
    return _summaries[key]


@bpy.app.handlers.persistent
def forget(*_: Any) -> None:
    _summaries.clear()
    overlay.forget()


@bpy.app.handlers.persistent
def _on_update(_scene: Any, graph: Any) -> None:
    global _painting
    overlay.forget()
    if any(map(graph.id_type_updated, ("MESH", "CURVE", "COLLECTION"))):
        _summaries.clear()
    if graph.id_type_updated("ACTION") and (plant := properties.active_plant()):
        keyframes.adopt(plant.lead)
    was_painting, _painting = _painting, bpy.context.mode == "PAINT_WEIGHT"
    if was_painting and not _painting:
        # Not from within the update itself, where the scene must stay as it is.
        bpy.app.timers.register(_take_in_painted_delay)


@bpy.app.handlers.persistent
def _on_frame(*_: Any) -> None:
    overlay.forget()


def _take_in_painted_delay() -> None:
    if properties.active_plant() and (group := properties.shown_settings()["delay_group"]):
        properties.change("delay_group", group)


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
    forget()
