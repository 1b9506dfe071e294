"""Decide which objects can grow in place, and which need a stand-in to play for them."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from .. import evaluation
from ..blender.changes import Changes, temporarily
from ..playback import modifiers as playback
from .copies import Cast, bends, copies_of

MOST_IN_PLACE = 16  # more objects than this play faster joined than with a modifier each


def cast(changes: Changes, sources: list[Object], groups: list[str]) -> Cast:
    """Players for all sources that have faces. `groups` are the vertex groups to carry over."""
    crowded = len(sources) > MOST_IN_PLACE
    alone = {obj for obj in sources if not crowded or bends(obj)}
    in_place = dict.fromkeys(_fit_to_play([obj for obj in sources if obj in alone]))
    teams: dict[Any, list[Object]] = {}
    for obj in sources:
        if obj not in in_place:
            teams.setdefault(obj if obj in alone else ("with", _mover(obj)), []).append(obj)
    return {obj: [] for obj in in_place} | copies_of(changes, list(teams.values()), groups)


def _mover(obj: Any) -> Object | None:
    """The object, or the nearest of its parents, that moves by itself."""
    while obj and not (obj.animation_data or obj.constraints or obj.parent_type != "OBJECT"):
        obj = obj.parent
    return obj


def _fit_to_play(objects: list[Any]) -> list[Object]:
    """Those whose own mesh can hold the binding: unshared, and with the topology that shows."""
    objects = [
        obj
        for obj in objects
        if obj.type == "MESH"
        and len(obj.data.polygons)
        and not (obj.data.library or obj.data.override_library or obj.is_instancer)
        and obj.data.users - obj.data.use_fake_user == 1
        and not any(m.type in ("SUBSURF", "MULTIRES") for m in playback.split_stack(obj)[0])
    ]
    if not (modified := [obj for obj in objects if playback.split_stack(obj)[0]]):
        return objects
    with temporarily() as changes:
        graph = evaluation.without_growth(changes, modified, finishing=False)
        unfit = evaluation.instancers(graph)
        unfit |= {
            obj for obj in modified if _counts(obj.evaluated_get(graph).data) != _counts(obj.data)
        }
    return [obj for obj in objects if obj not in unfit]


def _counts(mesh: Any) -> tuple[int, ...]:
    return len(mesh.vertices), len(mesh.edges), len(mesh.loops)
