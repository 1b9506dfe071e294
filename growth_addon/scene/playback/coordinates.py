"""Shader nodes that keep a texture where it is on the finished plant."""

from __future__ import annotations

from typing import Any

from ..store import schema
from .materials import attribute_for, spaces_read

_ATTRIBUTES = {"Object": schema.REST, "Generated": schema.GENERATED, "Color": schema.COLOUR}


def pin(tree: Any, node: Any) -> None:
    """Have what a node reads of its object's coordinates come from attributes."""
    for space in spaces_read(node):
        if space == "Random":
            _pin_random(tree, node.outputs[space])
            continue
        if node.type in ("TEX_COORD", "OBJECT_INFO"):
            own, targets = node.outputs[space], [k.to_socket for k in node.outputs[space].links]
        elif node.type == "ATTRIBUTE":  # its Color, Vector and Factor all say the same
            own, targets = node.outputs[1], [k.to_socket for s in node.outputs[:3] for k in s.links]
        else:
            own, targets = (
                tree.nodes.new("ShaderNodeTexCoord").outputs[space],
                [node.inputs["Vector"]],
            )
        stored = tree.nodes.new("ShaderNodeAttribute")
        stored.attribute_name = _ATTRIBUTES.get(space) or attribute_for(node.attribute_name)
        place = value = stored.outputs["Vector"]
        if space == "Object" and node.object:
            place = _in_space_of(tree, node.object, value)
        pinned = _unless_missing(tree, value, place, own)
        for target in targets:
            tree.links.new(pinned, target)


def _pin_random(tree: Any, own: Any) -> None:
    """Where the attribute is missing it reads zero, and this gives the wearer's own number."""
    targets = [link.to_socket for link in own.links]
    stored, parts = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("Attribute", "SeparateXYZ"))
    added, total, wrapped = (tree.nodes.new("ShaderNodeMath") for _ in range(3))
    stored.attribute_name, added.inputs[0].default_value = schema.RANDOM, 1
    added.operation, total.operation, wrapped.operation = "SUBTRACT", "MULTIPLY_ADD", "FRACT"
    tree.links.new(stored.outputs["Vector"], parts.inputs[0])
    tree.links.new(parts.outputs["Y"], added.inputs[1])
    for source, socket in zip(
        (own, added.outputs[0], parts.outputs["X"]), total.inputs, strict=True
    ):
        tree.links.new(source, socket)
    tree.links.new(total.outputs[0], wrapped.inputs[0])
    for target in targets:
        tree.links.new(wrapped.outputs[0], target)


def _in_space_of(tree: Any, obj: Any, place: Any) -> Any:
    """Drivers keep this in step with the other object, wherever that goes."""
    world, mapping = (tree.nodes.new(f"ShaderNode{k}") for k in ("VectorTransform", "Mapping"))
    world.vector_type, world.convert_from, world.convert_to = "POINT", "OBJECT", "WORLD"
    mapping.vector_type = "TEXTURE"
    for socket, channel in zip(mapping.inputs[1:], ("LOC", "ROT", "SCALE"), strict=True):
        for curve, axis in zip(socket.driver_add("default_value"), "XYZ", strict=True):
            curve.driver.type, variable = "AVERAGE", curve.driver.variables.new()
            variable.type = "TRANSFORMS"
            target = variable.targets[0]
            target.id, target.transform_type, target.rotation_mode = obj, f"{channel}_{axis}", "XYZ"
    tree.links.new(place, world.inputs[0])
    tree.links.new(world.outputs[0], mapping.inputs[0])
    return mapping.outputs[0]


def _unless_missing(tree: Any, attribute: Any, place: Any, own: Any) -> Any:
    """Geometry that lacks the attribute, such as an instance, reads zero and keeps its own."""
    size, present, choice = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("VectorMath", "Math", "Mix")
    )
    size.operation, present.operation, choice.data_type = "LENGTH", "GREATER_THAN", "VECTOR"
    present.inputs[1].default_value = 0
    tree.links.new(attribute, size.inputs[0])
    tree.links.new(size.outputs["Value"], present.inputs[0])
    sockets = [socket for socket in choice.inputs if socket.enabled]
    for source, socket in zip((present.outputs[0], own, place), sockets, strict=True):
        tree.links.new(source, socket)
    return next(socket for socket in choice.outputs if socket.enabled)
