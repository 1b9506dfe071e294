"""The artist moves what shows. When a view goes, its hidden originals must be where it was,
and hang on what it was given as a parent."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..blender import current, parenting
from ..blender.changes import Changes
from ..store import records
from ..store.plants import Hosts
from ..store.schema import Field, Role
from . import views

Moves = dict[Any, Matrix]  # for each original, a transform of world space
_UNMOVED = 1e-4


def follow_views(changes: Changes, hosts: Hosts) -> None:
    """An original that has several views follows them only if all were moved alike."""
    shown = [view for view, team in hosts.items() if team and records.role(view) == Role.VIEW]
    if not shown:
        return
    current.layer().update()
    found: dict[Any, list[Matrix]] = {}
    for view in shown:
        move = views.move_of(view)
        for original in hosts[view]:
            found.setdefault(original, []).append(move)
    moves = {
        obj: first
        for obj, (first, *others) in found.items()
        if not _alike(first, Matrix()) and all(_alike(first, other) for other in others)
    }
    if moves:
        _move(changes, moves)
    for view in shown:
        _pass_on_parent(changes, view, hosts[view])


def is_moved(view: Any) -> bool:
    return _has_new_parent(view) or not _alike(views.move_of(view), Matrix())


def _has_new_parent(view: Any) -> bool:
    frame = records.get(view, Field.FRAME)
    first = records.get(view, Field.ORIGINAL) or (frame and parenting.leader_of(frame))
    return view.parent not in (None, first)


def _pass_on_parent(changes: Changes, view: Any, originals: list[Any]) -> None:
    team = set(originals)
    if _has_new_parent(view) and team.isdisjoint(parenting.with_ancestors(view.parent)):
        for obj in (obj for obj in originals if obj.parent not in team and not obj.library):
            changes.set_parent(obj, view.parent, like=view)


def _alike(first: Any, second: Any) -> bool:
    return first == second or np.allclose(first, second, rtol=_UNMOVED, atol=_UNMOVED)


def _move(changes: Changes, moves: Moves) -> None:
    """The artist's objects that hang on a moved one stay where they are."""
    places = {}
    for obj in bpy.data.objects:
        own_child = obj.parent in moves and not records.role(obj)
        if (obj in moves or own_child) and not obj.library:
            move = moves.get(obj.parent, Matrix()).inverted_safe() @ moves.get(obj, Matrix())
            world = obj.matrix_world
            places[obj] = obj.matrix_basis @ world.inverted_safe() @ move @ world
    for obj, place in places.items():
        changes.set(obj, "matrix_basis", place)
    current.layer().update()
