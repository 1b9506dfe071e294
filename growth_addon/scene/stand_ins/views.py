"""Stand-ins that show their hidden originals live, and so hold none of the artist's data."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..blender import parenting, versions
from ..blender.attributes import point_mesh
from ..blender.changes import Changes
from ..playback import controls, groups, stack
from ..store import records
from ..store.schema import POSITION, Field, Group, Input, Role
from . import likeness


def of_one(changes: Changes, original: Any, source: Any, collections: tuple[Any, ...]) -> Any:
    """A view of `source`, which is `original` itself or an object of a collection that it shows."""
    view = _new(changes, source, original, collections)
    records.update(changes, view, {Field.ORIGINAL: original})
    controls.set_input(changes, _modifier(view), Input.SOURCE, source)
    frame = records.get(view, Field.FRAME)
    if source != original:
        frame.parent = source
        view.matrix_basis = _place_in_instance(original, source)
    view.hide_render = records.get(original, Field.HIDDEN_BEFORE, [0, original.hide_render])[1] > 0
    for slot in source.material_slots:
        view.data.materials.append(slot.material)
        view.material_slots[-1].link = slot.link
        view.material_slots[-1].material = slot.material
    return view


def _place_in_instance(empty: Any, source: Any) -> Matrix:
    return Matrix.Translation(-empty.instance_collection.instance_offset) @ source.matrix_world


def of_team(changes: Changes, team: list[Any], collections: tuple[Any, ...]) -> Any:
    return _new(changes, team[0], _common_parent(team), collections)


def set_team(changes: Changes, view: Any, team: list[Any]) -> None:
    """A copy of the view shares its collection, so a new team gets a new one."""
    if set(team) != set(members_of(view)):
        members = collection_of(changes, f"{view.name} Originals", team)
        records.update(changes, view, {Field.MEMBERS: members})
        controls.set_input(changes, _modifier(view), Input.MEMBERS, members)


def collection_of(changes: Changes, name: str, objects: list[Any]) -> Any:
    """A collection in no scene, through which nodes read objects."""
    collection = changes.created(bpy.data.collections.new(name))
    records.stamp(collection, Role.MEMBERS)
    collection.hide_viewport = collection.hide_render = True  # appending links it to the scene
    for obj in objects:
        collection.objects.link(obj)
    return collection


def members_of(view: Any) -> list[Any]:
    members = records.get(view, Field.MEMBERS)
    return list(members.objects) if members else []


def shown_by(host: Any) -> list[Any]:
    """The objects whose geometry a host shows: itself, or those that it is a view of."""
    if not (modifier := _modifier(host)):
        return [host]
    source = versions.get_input(modifier, Input.SOURCE)
    return [source] if source else members_of(host)


def _modifier(view: Any) -> Any:
    return stack.modifier_of(view, Group.VIEW)


def _common_parent(team: list[Any]) -> Any:
    """The nearest object above them all."""

    def ancestors(obj: Any) -> list[Any]:
        return [obj.parent, *ancestors(obj.parent)] if obj.parent else []

    shared = set(ancestors(team[0])).intersection(*map(ancestors, team))
    return next((obj for obj in ancestors(team[0]) if obj in shared), None)


def _new(changes: Changes, like: Any, parent: Any, collections: tuple[Any, ...]) -> Any:
    name = f"{like.name} Growth"
    axes = point_mesh(changes, name, {POSITION: np.eye(4, 3, -1)})
    view = changes.new_object(name, axes, collections)
    # As a sibling, the frame is made up for just as the view is when the parent's transform is
    # applied; but the artist never moves it, and a copy of the view still reads this one.
    frame = records.helper_object(changes, Role.FRAME, None, f"{name} Frame")
    parenting.attach(view, parent)
    parenting.attach(frame, parent)
    records.stamp(view, Role.VIEW, {Field.FRAME: frame})
    likeness.copy_looks(like, view)
    modifier = view.modifiers.new(Group.VIEW, "NODES")
    modifier.node_group = groups.ensure(changes, Group.VIEW)
    controls.set_input(changes, modifier, Input.FRAME, frame)
    return view
