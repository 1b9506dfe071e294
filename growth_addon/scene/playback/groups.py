"""Find or build Growth's node groups in the open file."""

from __future__ import annotations

import zlib
from functools import partial
from typing import Any

import bpy

from ...settings import FIELD_SETTINGS
from ..blender.changes import Changes
from ..blender.node_builder import Build, Tree
from ..store import records, schema
from ..store.schema import Field, Group
from .nodes import field, growth, instances, layout, poses, rider, view

_BUILDERS = {
    Group.GROWTH: growth.build,
    Group.RIDER: rider.build,
    Group.VIEW: view.build_view,
    Group.ORIGINALS: view.build_originals,
    Group.POSES: poses.build,
    Group.LAYOUT: layout.build,
    Group.FIELD: field.build,
    Group.INSTANCES: instances.build,
}


def _signature() -> str:
    """Changes with the format, and whenever an input or a column is added."""
    stored = [schema.FORMAT, *schema.SOCKETS, *schema.VERTEX, *schema.TABLE, *schema.STEERING]
    stored += [*FIELD_SETTINGS, *schema.LAYOUT, *schema.SCATTERED]
    return f"{zlib.crc32(' '.join(map(str, stored)).encode()):x}"


def is_current(group: Any) -> bool:
    return records.get(group, Field.SIGNATURE) == _signature()


def ensure(changes: Changes, name: str, build: Build | None = None) -> Any:
    """The file's up-to-date node group of this kind, which is built if there is none."""
    for group in bpy.data.node_groups:
        if records.role(group) == name and is_current(group) and not group.library:
            return group
    return new(changes, name, build or _BUILDERS[Group(name)])


def new(changes: Changes, name: str, build: Build) -> Any:
    groups: Any = bpy.data.node_groups
    group = changes.created(groups.new(name, "GeometryNodeTree"))
    group.is_modifier = name in set(Group) - {Group.INSTANCES}
    records.stamp(group, name, {Field.SIGNATURE: _signature()})
    build(Tree(group, partial(_ensure_part, changes)))
    return group


def _ensure_part(changes: Changes, name: str, build: Build) -> Any:
    # A leading dot keeps a group out of Blender's menus.
    return ensure(changes, f".Growth {name}", build)


def delete_unused(changes: Changes) -> None:
    changes.delete_if_unused(group for group in bpy.data.node_groups if records.role(group))


def instancing_nodes() -> list[Any]:
    """The Growth Instances nodes in the artist's own trees."""
    if not (groups := [g for g in bpy.data.node_groups if records.role(g) == Group.INSTANCES]):
        return []
    nodes = (node for tree in bpy.data.node_groups if not records.role(tree) for node in tree.nodes)
    return [node for node in nodes if getattr(node, "node_tree", None) in groups]
