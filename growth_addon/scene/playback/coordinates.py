"""Shader nodes that keep a texture where it is on the finished plant."""

from __future__ import annotations

from typing import Any

from ..blender import drivers
from ..blender.node_builder import Value
from ..store import schema
from . import axes
from .materials import (
    AXES,
    INSTANCER,
    ISLAND,
    PARTICLE,
    PLACE,
    attribute_for,
    attribute_for_output,
    given_by_instancer,
    of_instancer,
)
from .shaders import Shader

_COORDINATES = {"Object": schema.REST, "Generated": schema.GENERATED}


def pin(shader: Shader, node: Any, spaces: list[str]) -> None:
    """Have some of what a node reads of its object come from attributes."""
    for space in spaces:
        if space == AXES:
            axes.pin(shader, node, lambda: _generated(shader))
        elif space == INSTANCER:
            for own in given_by_instancer(node):
                if targets := shader.targets_of(own):
                    shader.feed(_from_instancer(shader, Value(shader, own)), targets)
        elif node.type.startswith("TEX_") and node.type != "TEX_COORD":
            shader.feed(_generated(shader), [node.inputs["Vector"]])
        else:
            for own in node.outputs if node.type == "ATTRIBUTE" else [node.outputs[space]]:
                if targets := shader.targets_of(own):
                    pinned = _pinned(shader, Value(shader, own), space)
                    shader.feed(shader.like(own, pinned), targets)


def _generated(shader: Shader) -> Value:
    return _pinned(shader, shader.named("ShaderNodeTexCoord", "Generated", {}), "Generated")


def _from_instancer(shader: Shader, own: Value) -> Value:
    name = own.socket.name
    stored = shader.inherited(of_instancer("Particle" if name in PARTICLE else name))
    value = shader.components(stored)[PARTICLE.index(name)] if name in PARTICLE else stored
    return _unless_missing(shader, stored, value, own)


def _pinned(shader: Shader, own: Value, space: str) -> Value:
    """What takes the place of one output of a node."""
    node, output = own.socket.node, own.socket.name
    if space == "Random":
        # Where the attribute is missing it reads zero, and this gives the wearer's own number.
        number, alone, _ = shader.components(shader.inherited(schema.RANDOM))
        return shader.math("FRACT", own * ~alone + number)
    if space == "Property":
        name, alpha = node.attribute_name, output == "Alpha"
        # An instance that was made real has passed its attributes on to its vertices.
        if node.attribute_type == "INSTANCER" and not alpha:
            own = _unless_missing(shader, own, own, shader.stored(name, output))
        value = shader.inherited(attribute_for(name, alpha))
        return _unless_missing(shader, value, value, own)
    read = shader.inherited if space == "Object Index" else shader.stored
    place = value = read(_COORDINATES.get(space) or attribute_for_output(space))
    if space == "Location":  # where it is missing, that is the wearer's own origin
        return shader.to_world(value)
    if space == ISLAND:  # EEVEE has no such numbers, and gives zero
        place = value * (own > 0)
    if space == "Generated":
        # Blender's are free of the artist's own deformation, which the rest position is not.
        own += shader.stored(schema.SHIFT)
    if space == "Object" and node.object:
        in_copy = shader.stored(attribute_for_output(PLACE))
        place = shader.to_world(_unless_missing(shader, in_copy, in_copy, value))
        *columns, origin = (_column(shader, node.object, index) for index in range(4))
        place = shader.along(columns, place - origin)
    return _unless_missing(shader, value, place, own)


def _column(shader: Shader, obj: Any, index: int) -> Value:
    """Of an object's matrix, with which drivers keep it in step."""
    node = shader.new("CombineXYZ")
    for row, socket in enumerate(node.inputs):
        drivers.pass_on(socket.driver_add("default_value"), obj, f"matrix_world[{index}][{row}]")
    return Value(shader, node.outputs[0])


def _unless_missing(shader: Shader, attribute: Value, place: Value, own: Value) -> Value:
    """Geometry that lacks the attribute, such as an instance, reads zero and keeps its own."""
    inputs = {0: shader.length(attribute) > 0, 1: own, 2: place}
    return shader.node("ShaderNodeMix", inputs, data_type="VECTOR")[0]
