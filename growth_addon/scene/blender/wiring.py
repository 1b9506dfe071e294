"""Where an object that reaches a socket of the artist's geometry nodes is picked."""

from __future__ import annotations

from typing import Any

import bpy

from . import versions
from .changes import Changes


def inputs_of(tree: Any, kind: str) -> list[Any]:
    """The items of its interface that take a kind of value, such as Object."""
    own = (item for item in tree.interface.items_tree if getattr(item, "in_out", "") == "INPUT")
    return [item for item in own if item.socket_type == f"NodeSocket{kind}"]


def _origin(socket: Any) -> Any:
    """The output that feeds an input, past any reroutes; or else the input itself."""
    link = next((link for link in socket.links if not link.is_muted), None)
    if link and link.from_node.type == "REROUTE":
        return _origin(link.from_node.inputs[0])
    return link.from_socket if link else socket


def exposed_as(socket: Any) -> Any:
    """The item of its tree's interface that feeds an object socket, if one does."""
    origin = _origin(socket)
    items = inputs_of(socket.id_data, "Object") if origin.node.type == "GROUP_INPUT" else ()
    return next((item for item in items if item.identifier == origin.identifier), None)


def modifiers_with(tree: Any) -> list[Any]:
    every = (modifier for obj in bpy.data.objects for modifier in obj.modifiers)
    return [modifier for modifier in every if getattr(modifier, "node_group", None) == tree]


def outer_sockets(item: Any) -> list[Any]:
    """An item's socket on each node that uses its tree as a group."""
    nodes = (node for tree in bpy.data.node_groups for node in tree.nodes)
    users = (node for node in nodes if getattr(node, "node_tree", None) == item.id_data)
    return [each for node in users for each in node.inputs if each.identifier == item.identifier]


def objects_reaching(socket: Any) -> set[Any]:
    """With None for a place where none is picked, or where nodes choose one."""
    if item := exposed_as(socket):
        picked = {versions.get_input(modifier, item) for modifier in modifiers_with(item.id_data)}
        return picked.union(*map(objects_reaching, outer_sockets(item)))
    origin = _origin(socket)
    if origin.is_output:
        return {getattr(origin.node, "object", None)}
    return {getattr(origin, "default_value", None) if origin.type == "OBJECT" else None}


def expose(changes: Changes, socket: Any, beside: Any) -> Any:
    """Feed an object socket from a new input of its tree, as the socket `beside` it is fed."""
    tree = socket.id_data
    item = tree.interface.new_socket(socket.name, socket_type="NodeSocketObject")
    changes.on_failure(lambda: tree.interface.remove(item))
    item.hide_in_modifier = True
    outputs = _origin(beside).node.outputs
    tree.links.new(next(each for each in outputs if each.identifier == item.identifier), socket)
    return item
