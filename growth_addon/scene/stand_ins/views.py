"""Stand-ins that show their hidden originals live, and so hold none of the artist's data.

A view reads a helper object, its frame, which in turn reads the originals. The frame is the view's
sibling, so Blender makes up for an applied transform of their parent in both alike. But the artist
never moves the frame, and a copy of the view goes on reading it.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..blender import current, parenting, versions
from ..blender.attributes import point_mesh, positions
from ..blender.changes import Changes
from ..playback import groups
from ..playback.nodes.view import AXIS_POINTS
from ..store import controls, digests, records, stack
from ..store.schema import POSITION, Field, Group, Input, Role
from . import hiding, likeness

_BATCH = 256  # nodes take time by the square of the objects in one collection


def of_one(changes: Changes, original: Any, source: Any, collections: tuple[Any, ...]) -> Any:
    """A view of `source`, which is `original` itself or an object of a collection that it shows."""
    view = _new(changes, source, original, collections)
    records.update(changes, view, {Field.ORIGINAL: original})
    _set_frame(changes, view, _new_frame(changes, view.name, source), {Input.SOURCE: source})
    if source != original:
        view.matrix_basis = _place_in_collection(original, source)
        records.update(
            changes, view, {Field.FIRST_PLACE: np.array(view.matrix_basis).ravel().tolist()}
        )
    view.hide_render = hiding.is_off(original)
    return view


def _place_in_collection(instancer: Any, source: Any) -> Matrix:
    offset = Matrix.Translation(-instancer.instance_collection.instance_offset)
    return offset @ Matrix(np.array(digests.world_matrix(source)).tolist())


def follow_collection(changes: Changes, view: Any) -> None:
    """Move a view as far as its object has moved within the collection that is instanced."""
    if not (stored := records.get(view, Field.FIRST_PLACE)):
        return
    now = _place_in_collection(records.get(view, Field.ORIGINAL), shown_by(view)[0])
    if not np.allclose(np.array(now).ravel(), stored, atol=1e-6):
        first, applied = Matrix(np.reshape(stored, (4, 4)).tolist()), _applied(view)
        move = applied @ first.inverted_safe() @ now @ applied.inverted_safe()
        changes.set(view, "matrix_basis", view.matrix_basis @ move)
        records.update(changes, view, {Field.FIRST_PLACE: np.array(now).ravel().tolist()})
        current.layer().update()


def has_own_geometry(view: Any) -> bool:
    """Whether the artist has joined something to it, or converted it to a mesh."""
    return len(view.data.vertices) != AXIS_POINTS


def _applied(view: Any) -> Matrix:
    """An applied transform has gone into the view's first four points."""
    if len(view.data.vertices) < AXIS_POINTS or not stack.modifier_of(view, Group.VIEW):
        return Matrix()
    origin, *ends = positions(view.data)[:AXIS_POINTS]
    return Matrix(np.vstack([np.column_stack([*(ends - origin), origin]), (0, 0, 0, 1)]).tolist())


def move_of(view: Any) -> Matrix:
    """How the artist has moved a view, as a transform of world space."""
    if in_collection := records.get(view, Field.FIRST_PLACE):
        instance = records.get(view, Field.ORIGINAL).matrix_world
        first = instance @ Matrix(np.reshape(in_collection, (4, 4)).tolist())
    else:
        first = records.get(view, Field.FRAME).matrix_world
    return view.matrix_world @ _applied(view) @ first.inverted_safe()


def of_team(changes: Changes, team: list[Any], collections: tuple[Any, ...], view: Any) -> Any:
    """A view of many objects: `view`, if there is one already."""
    if view and set(team) == set(members_of(view)):
        return view
    if view:
        frame = changes.created(records.get(view, Field.FRAME).copy())
    else:
        view = _new(changes, team[0], parent := _common_parent(team), collections)
        frame = _new_frame(changes, view.name, parent)
        view.hide_render = bool(hiding.own_switch(team[0]))
    members = records.helper_collection(changes, f"{view.name} Originals", [])
    for first in range(0, len(team), _BATCH):
        # Nodes take the batches in the order of their names.
        members.children.link(
            records.helper_collection(changes, f"{first:06} Growth", team[first:][:_BATCH])
        )
    records.update(changes, view, {Field.MEMBERS: members})
    parent = parenting.leader_of(frame)
    turned = team[0].type == "MESH" and team[0].matrix_world.is_negative != _is_negative(parent)
    _set_frame(changes, view, frame, {Input.MEMBERS: members, Input.MIRRORED: turned})
    return view


def _is_negative(obj: Any) -> bool:
    return bool(obj) and obj.matrix_world.is_negative


def members_of(view: Any) -> list[Any]:
    members = records.get(view, Field.MEMBERS)
    return [obj for batch in members.children for obj in batch.objects] if members else []


def shown_by(host: Any) -> list[Any]:
    """The objects whose geometry a host shows: itself, or those that it is a view of."""
    if not (frame := records.get(host, Field.FRAME)):
        return [host]
    source = versions.get_input(frame.modifiers[0], Input.SOURCE)
    return [source] if source else members_of(host)


def _common_parent(team: list[Any]) -> Any:
    """The nearest object above them all."""
    above = [parenting.with_ancestors(obj.parent) for obj in team]
    shared = set(above[0]).intersection(*above)
    return next((obj for obj in above[0] if obj in shared), None)


def _new(changes: Changes, like: Any, parent: Any, collections: tuple[Any, ...]) -> Any:
    name = f"{like.name} Growth"
    view = changes.new_object(
        name, point_mesh(changes, name, {POSITION: np.eye(4, 3, -1)}), collections
    )
    records.stamp(view, Role.VIEW)
    parenting.attach(view, parent)
    likeness.copy_looks(like, view)
    view.modifiers.new(Group.VIEW, "NODES").node_group = groups.ensure(changes, Group.VIEW)
    return view


def _new_frame(changes: Changes, name: str, parent: Any) -> Any:
    mesh = changes.created(bpy.data.meshes.new(f"{name} Frame"))
    frame = records.helper_object(changes, Role.FRAME, mesh)
    parenting.attach(frame, parent)
    modifier = frame.modifiers.new(Group.ORIGINALS, "NODES")
    modifier.node_group = groups.ensure(changes, Group.ORIGINALS)
    return frame


def _set_frame(changes: Changes, view: Any, frame: Any, inputs: dict[Input, Any]) -> None:
    for name, value in inputs.items():
        versions.set_input(frame.modifiers[0], name, value)
    records.update(changes, view, {Field.FRAME: frame})
    controls.set_input(changes, stack.modifier_of(view, Group.VIEW), Input.FRAME, frame)
