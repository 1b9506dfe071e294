"""Shader nodes that keep a texture where it is on the finished plant."""

from __future__ import annotations

from typing import Any

from ..blender import drivers
from ..store import schema
from .materials import PLACE, attribute_for, attribute_for_output, live_links, spaces_read

_COORDINATES = {"Object": schema.REST, "Generated": schema.GENERATED}


def pin(tree: Any, node: Any) -> None:
    """Have what a node reads of its object come from attributes."""
    for space in spaces_read(node):
        if node.type.startswith("TEX_") and node.type != "TEX_COORD":
            own = _node(tree, "TexCoord")[space]
            tree.links.new(_pinned(tree, own.node, own, space), node.inputs["Vector"])
            continue
        for own in node.outputs if node.type == "ATTRIBUTE" else [node.outputs[space]]:
            if targets := [link.to_socket for link in live_links(own)]:
                pinned = _pinned(tree, node, own, space)
                for target in targets:
                    tree.links.new(pinned, target)


def _pinned(tree: Any, node: Any, own: Any, space: str) -> Any:
    """What takes the place of one output of a node."""

    def stored(name: str) -> Any:
        return _node(tree, "Attribute", attribute_name=name)

    if space == "Random":
        return _random(tree, stored(schema.RANDOM)["Vector"], own)
    if space == "Property":
        name, alpha = node.attribute_name, own.name == "Alpha"
        # An instance that was made real has passed its attributes on to its vertices.
        if node.attribute_type == "INSTANCER" and not alpha:
            own = _unless_missing(tree, own, own, stored(name)[own.name])
        value = stored(attribute_for(name, alpha))["Vector"]
        return _unless_missing(tree, value, value, own)
    place = value = stored(_COORDINATES.get(space) or attribute_for_output(space))["Vector"]
    if space == "Location":  # where it is missing, that is the wearer's own origin
        return _in_world(tree, value)
    if space == "Generated":
        # Blender's are free of the artist's own deformation, which the rest position is not.
        own = _node(tree, "VectorMath", own, stored(schema.SHIFT)["Vector"], operation="ADD")[0]
    if space == "Object" and node.object:
        in_copy = stored(attribute_for_output(PLACE))["Vector"]
        place = _in_world(tree, _unless_missing(tree, in_copy, in_copy, value))
        place = _in_space_of(tree, node.object, place)
    return _unless_missing(tree, value, place, own)


def _node(tree: Any, kind: str, *inputs: Any, **properties: Any) -> Any:
    """The outputs of a new node. Each input is a socket or a number."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for value, socket in zip(inputs, [each for each in node.inputs if each.enabled], strict=False):
        if isinstance(value, int):
            socket.default_value = value
        else:
            tree.links.new(value, socket)
    return node.outputs


def _random(tree: Any, stored: Any, own: Any) -> Any:
    """Where the attribute is missing it reads zero, and this gives the wearer's own number."""
    number, alone, _ = _node(tree, "SeparateXYZ", stored)
    added = _node(tree, "Math", 1, alone, operation="SUBTRACT")[0]
    total = _node(tree, "Math", own, added, number, operation="MULTIPLY_ADD")[0]
    return _node(tree, "Math", total, operation="FRACT")[0]


def _in_world(tree: Any, place: Any) -> Any:
    spaces = {"convert_from": "OBJECT", "convert_to": "WORLD"}
    return _node(tree, "VectorTransform", place, vector_type="POINT", **spaces)[0]


def _in_space_of(tree: Any, obj: Any, place: Any) -> Any:
    """By Cramer's rule, on columns of its matrix that drivers keep in step with it."""

    def column(index: int) -> Any:
        (result,) = _node(tree, "CombineXYZ")
        for row, socket in enumerate(result.node.inputs):
            curve = socket.driver_add("default_value")
            drivers.pass_on(curve, obj, f"matrix_world[{index}][{row}]")
        return result

    def of(operation: str, first: Any, second: Any) -> Any:
        outputs = _node(tree, "VectorMath", first, second, operation=operation)
        return outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]

    x, y, z, origin = map(column, range(4))
    normals = [of("CROSS_PRODUCT", *pair) for pair in ((y, z), (z, x), (x, y))]
    offset = of("SUBTRACT", place, origin)
    volumes = _node(tree, "CombineXYZ", *(of("DOT_PRODUCT", offset, each) for each in normals))[0]
    return of("DIVIDE", volumes, of("DOT_PRODUCT", x, normals[0]))


def _unless_missing(tree: Any, attribute: Any, place: Any, own: Any) -> Any:
    """Geometry that lacks the attribute, such as an instance, reads zero and keeps its own."""
    size = _node(tree, "VectorMath", attribute, operation="LENGTH")["Value"]
    present = _node(tree, "Math", size, 0, operation="GREATER_THAN")[0]
    choice = _node(tree, "Mix", present, own, place, data_type="VECTOR")
    return next(socket for socket in choice if socket.enabled)
