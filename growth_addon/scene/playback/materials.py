"""Copies of the user's materials that stand in while a plant grows.

Object coordinates follow the moving vertices, so a texture on them would swim. A copy reads
`growth_rest` in their place. The tint goes on such copies too. The originals are never edited.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ..blender.changes import Changes
from ..blender.node_builder import Tree
from ..store import records, schema, stack
from ..store.schema import Field, Group, Input, Role
from . import groups, modifiers
from .tint import colour_input, freshen

_OWN_SPACES = ("Object", "Generated")


def nodes_of(tree: Any) -> Iterator[Any]:
    """The nodes of a tree and of the groups in it."""
    for node in tree.nodes if tree else ():
        yield node
        yield from nodes_of(getattr(node, "node_tree", None))


def _spaces_read(node: Any) -> list[str]:
    """Which of an object's own coordinates a node reads."""
    if node.type == "TEX_COORD":
        return [name for name in _OWN_SPACES if node.outputs[name].is_linked]
    # A procedural texture with nothing plugged in uses Generated coordinates.
    vector = node.inputs.get("Vector") if node.type.startswith("TEX_") else None
    procedural = node.type not in ("TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY", "TEX_IES")
    return ["Generated"] if vector and procedural and not vector.is_linked else []


def reads_its_object(material: Any) -> bool:
    """Whether a material would look different if its mesh were joined to others."""
    return any(
        _spaces_read(node)
        or node.type in ("OBJECT_INFO", "PARTICLE_INFO", "VECT_TRANSFORM")
        or getattr(node, "attribute_type", "") in ("OBJECT", "INSTANCER")
        for node in nodes_of(material and material.node_tree)
    )


def materials_of(objects: list[Any]) -> list[Material]:
    slots = (slot for obj in objects for slot in obj.material_slots)
    return list(dict.fromkeys(slot.material for slot in slots if slot.material))


def swims(material: Any) -> bool:
    return any("Object" in _spaces_read(node) for node in nodes_of(material.node_tree))


def facts(materials: list[Material], tint: bool) -> list[dict[str, Any]]:
    """The nodes of those that need a copy, by which a later edit is noticed."""
    nodes = [node for m in materials if tint or swims(m) for node in nodes_of(m.node_tree)]
    found = [
        {" ": f"{node.name} {node.type}"} | {s.identifier: _socket_fact(s) for s in node.inputs}
        for node in nodes
    ]
    return sorted(found, key=lambda fact: fact[" "])


def _socket_fact(socket: Any) -> Any:
    if socket.is_linked:
        return socket.links[0].from_node.name
    known = socket.type in ("VALUE", "RGBA", "VECTOR") and not socket.id_data.animation_data
    return known and np.round(np.array(socket.default_value, float), 5).tolist()


def refresh(changes: Changes, materials_of_host: dict[Object, list[Material]], tint: bool) -> None:
    """Give each host a modifier that swaps in fresh copies, or take it away if none is needed."""
    every = dict.fromkeys(m for materials in materials_of_host.values() for m in materials)
    copies: dict[Any, Material] = {
        m: growing_copy(changes, m, tint) for m in every if tint or swims(m)
    }
    if tint:
        copies[None] = growing_copy(changes, None, tint)
    group = copies and groups.new(changes, Group.MATERIALS, partial(_build_swap, copies, tint))
    for obj, materials in materials_of_host.items():
        modifier = stack.modifier_of(obj, Group.MATERIALS)
        if tint or copies.keys() & materials:
            modifier = modifier or changes.new_modifier(obj, Group.MATERIALS, "NODES")
            changes.set(modifier, "node_group", group)
            modifiers.place_after(changes, obj, modifier, stack.modifier_of(obj))
        elif modifier:
            modifiers.remove(changes, obj, modifier)
    delete_unused(changes)


def restore(changes: Changes, objects: list[Any]) -> None:
    """Applying the modifier, or converting to a mesh, leaves the copies in an object's slots."""
    for slot in (slot for obj in objects for slot in obj.material_slots):
        if records.role(slot.material) == Role.MATERIAL:
            changes.set(slot, "material", records.get(slot.material, Field.ORIGINAL))


def delete_unused(changes: Changes) -> None:
    groups.delete_unused(changes)
    changes.delete_if_unused(m for m in bpy.data.materials if records.role(m) == Role.MATERIAL)


def growing_copy(changes: Changes, material: Any, tint: bool) -> Material:
    """None stands for faces that have no material."""
    copy: Any = changes.created(material.copy() if material else bpy.data.materials.new("Plain"))
    copy.name, copy.use_fake_user = f"{material.name if material else 'Plain'} Growing", False
    records.stamp(copy, Role.MATERIAL, {Field.ORIGINAL: material})
    if not copy.node_tree or (bpy.app.version < (5, 0) and not copy.use_nodes):
        copy.use_nodes = True
        for node in copy.node_tree.nodes:
            if node.type == "BSDF_PRINCIPLED":
                node.inputs["Base Color"].default_value = copy.diffuse_color
    _patch(changes, copy.node_tree, tint)
    return copy


def _patch(changes: Changes, tree: Any, tint: bool) -> None:
    def needs(node: Any) -> bool:
        return "Object" in _spaces_read(node) or (tint and colour_input(node) is not None)

    for node in list(tree.nodes):
        inner: Any = getattr(node, "node_tree", None)
        if any(map(needs, nodes_of(inner))):
            node.node_tree = changes.created(inner.copy())
            node.node_tree.use_fake_user = False
            records.stamp(node.node_tree, Role.MATERIAL)
            _patch(changes, node.node_tree, tint)
        elif "Object" in _spaces_read(node):
            targets = [link.to_socket for link in node.outputs["Object"].links]
            rest = _rest_coordinates(tree, node)
            for target in targets:
                tree.links.new(rest, target)
        elif needs(node):
            freshen(tree, colour_input(node))


def _rest_coordinates(tree: Any, node: Any) -> Any:
    """What a Texture Coordinate node's Object output is on the finished plant."""
    rest = tree.nodes.new("ShaderNodeAttribute")
    rest.attribute_name, place = schema.REST, rest.outputs["Vector"]
    if node.object:
        world, mapping = (tree.nodes.new(f"ShaderNode{k}") for k in ("VectorTransform", "Mapping"))
        world.vector_type, world.convert_from, world.convert_to = "POINT", "OBJECT", "WORLD"
        location, rotation, scale = node.object.matrix_world.decompose()
        mapping.vector_type = "TEXTURE"
        for socket, value in zip(
            mapping.inputs[1:], (location, rotation.to_euler(), scale), strict=True
        ):
            socket.default_value = value
        tree.links.new(place, world.inputs[0])
        tree.links.new(world.outputs[0], mapping.inputs[0])
        place = mapping.outputs[0]
    # Instances have no such attribute, and their own coordinates never swim.
    moved, choice = tree.nodes.new("ShaderNodeMath"), tree.nodes.new("ShaderNodeMix")
    size = tree.nodes.new("ShaderNodeVectorMath")
    size.operation, moved.operation, choice.data_type = "LENGTH", "GREATER_THAN", "VECTOR"
    moved.inputs[1].default_value = 0
    tree.links.new(rest.outputs["Vector"], size.inputs[0])
    tree.links.new(size.outputs["Value"], moved.inputs[0])
    sockets = [socket for socket in choice.inputs if socket.enabled]
    for source, socket in zip(
        (moved.outputs[0], node.outputs["Object"], place), sockets, strict=True
    ):
        tree.links.new(source, socket)
    return next(socket for socket in choice.outputs if socket.enabled)


def _build_swap(copies: dict[Any, Material], tint: bool, tree: Tree) -> None:
    geometry = swapped = tree.input(Input.GEOMETRY, "Geometry")
    for old, new in copies.items():
        swapped = tree.node("GeometryNodeReplaceMaterial", {0: swapped, 1: old, 2: new})[0]
    away = tree.vector_math("DISTANCE", tree.position(), tree.attribute(schema.REST))
    moving = tree.statistic(tree.part(geometry, "Mesh"), away, "Max") > 0
    tree.output(swapped if tint else tree.choose(moving, swapped, geometry))
