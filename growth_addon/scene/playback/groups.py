"""Find or build Growth's node groups in the open file."""

from __future__ import annotations

import json
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import bpy

from ..blender.changes import Changes
from ..blender.fingerprints import Checksums, differ
from ..blender.node_builder import Build, Tree
from ..store import records, stack
from ..store.schema import RECORD, Field, Group, Role
from .materials import nodes_of
from .nodes import field, growth, instances, layout, rider, view

_SCENE_TIME = "GeometryNodeInputSceneTime"
_TYPED_IN = {"VALUE", "INT", "BOOLEAN", "VECTOR", "STRING"}  # sockets
_PACKAGE = Path(__file__).parents[2]
_OF_FIELDS = (Role.FIELD, Role.LAYOUT, Role.POSES)
_PLAYING = (Group.GROWTH, Group.RIDER, Group.FIELD, Group.LAYOUT, Group.POSES)
_BUILDERS = {
    Group.GROWTH: growth.build,
    Group.RIDER: rider.build,
    Group.VIEW: view.build_view,
    Group.ORIGINALS: view.build_originals,
    Group.LAYOUT: layout.build,
    Group.FIELD: field.build,
    Group.INSTANCES: instances.build,
}


@cache
def _signature() -> str:
    """Tells this release's groups from any other's, so that no change to the motion is missed."""
    sources = sorted(path.read_text("utf-8") for path in _PACKAGE.rglob("*.py"))
    return f"{zlib.crc32(''.join(sources).encode()):x}"


def is_current(group: Any) -> bool:
    return records.get(group, Field.SIGNATURE) == _signature()


def ensure(changes: Changes, name: str, build: Build | None = None) -> Any:
    """The file's up-to-date node group of this kind, which is built if there is none."""
    for group in bpy.data.node_groups:
        if records.role(group) == name and is_current(group) and not group.library:
            return group
    return new(changes, name, build or _BUILDERS[Group(name)])


def around(changes: Changes, name: str, growth: Any, build: Callable[[Any, Tree], None]) -> Any:
    """Like `ensure`, for a group that plays a plant's own Growth group, however old that is."""
    for group in bpy.data.node_groups:
        usable = records.role(group) == name and is_current(group) and not group.library
        if usable and records.get(group, Field.ORIGINAL) == growth:
            return group
    group = new(changes, name, partial(build, _timeless(changes, growth)))
    records.update(changes, group, {Field.ORIGINAL: growth})
    return group


def _timeless(changes: Changes, group: Any) -> Any:
    """The group without the wind's clock, which would have Blender evaluate it on every frame."""
    if not any(node.bl_idname == _SCENE_TIME for node in nodes_of(group)):
        return group
    copy = changes.created(group.copy())
    copy.name, copy.is_modifier, copy.use_fake_user = f".Timeless {group.name}", False, False
    records.stamp(copy, "Growth Timeless")
    for node in list(copy.nodes):
        if node.bl_idname == _SCENE_TIME:
            copy.nodes.remove(node)
        elif (inner := getattr(node, "node_tree", None)) and (
            own := _timeless(changes, inner)
        ) != inner:
            node.node_tree = own
    return copy


def new(changes: Changes, name: str, build: Build) -> Any:
    groups: Any = bpy.data.node_groups
    group = changes.created(groups.new(name, "GeometryNodeTree"))
    group.is_modifier = name in set(Group) - {Group.INSTANCES}
    records.stamp(group, name, {Field.SIGNATURE: _signature()})
    build(Tree(group, partial(_ensure_part, changes)))
    records.update(changes, group, {Field.AS_BUILT: json.dumps(_wiring(group))})
    return group


def _wiring(group: Any) -> Checksums:
    """A whole fingerprint of every group would take longer than growing a small plant."""
    values: list[Any] = []
    for node in group.nodes:
        values += node.mute, getattr(node, "operation", "")
        for socket in node.inputs:
            if socket.is_linked:
                values.append(socket.identifier)
            elif socket.type in _TYPED_IN and socket.enabled:
                value = socket.default_value
                values.append(value[:] if socket.type == "VECTOR" else value)
    # Each version of Blender gives nodes other sockets.
    own = {f"values {bpy.app.version[:2]}": zlib.crc32(repr(values).encode())}
    return own | {"nodes": len(group.nodes), "links": len(group.links)}


def _is_edited(group: Any) -> bool:
    built = records.get(group, Field.AS_BUILT)
    return bool(built) and differ(json.loads(built), _wiring(group))


def _ensure_part(changes: Changes, name: str, build: Build) -> Any:
    # A leading dot keeps a group out of Blender's menus.
    return ensure(changes, f".Growth {name}", build)


def delete_unused(changes: Changes) -> None:
    """One that the artist has edited stays."""
    own = [group for group in bpy.data.node_groups if records.role(group) and not group.library]
    for group in filter(_is_edited, set(own) - _played(changes, own)):
        changes.set(group, "use_fake_user", True)
    changes.delete_if_unused(own)


def _played(changes: Changes, own: list[Any]) -> set[Any]:
    """Those that stay in any case, as a plant or a field grows by them. They have most nodes."""
    kept = (obj for obj in bpy.data.objects if RECORD in obj and not changes.is_doomed(obj))
    players = (o for o in kept if records.get(o, Field.TABLE) or records.role(o) in _OF_FIELDS)
    growing = (stack.modifier_of(obj, *_PLAYING) for obj in players)
    played = {modifier.node_group for modifier in growing if modifier}
    data: Any = bpy.data
    users = data.user_map(subset=own, value_types={"NODETREE"}) if played else {}
    while inner := {group for group, outer in users.items() if outer & played} - played:
        played |= inner
    return played


def instancing_nodes() -> list[Any]:
    """The Growth Instances nodes in the artist's own trees."""
    if not (groups := [g for g in bpy.data.node_groups if records.role(g) == Group.INSTANCES]):
        return []
    nodes = (node for tree in bpy.data.node_groups if not records.role(tree) for node in tree.nodes)
    return [node for node in nodes if getattr(node, "node_tree", None) in groups]
