"""Shader nodes that go by the axes of an object or an instance, which a joined copy has lost.

The copy stores how far each vertex's own axes are from the copy's. Where that is missing it reads
zero, and these nodes do what the artist's did.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..blender.node_builder import Value
from .materials import attribute_for_axis, attribute_for_output, default_tangent, live_links
from .shaders import Shader

_UNITS = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
_SHARPEST = 1e-8  # blend between the sides of a box


class _Axes:
    """Between an object's own space and the copy's. `kind` is a type of Vector Transform."""

    def __init__(self, shader: Shader) -> None:
        self.shader = shader
        self._own = [shader.stored(attribute_for_axis(i)) + unit for i, unit in enumerate(_UNITS)]

    def _origin(self) -> Value:
        return self.shader.stored(attribute_for_output("Location"))

    def to_copy(self, vector: Value, kind: str) -> Value:
        axes = self.shader.reciprocal(self._own) if kind == "NORMAL" else self._own
        x, y, z = (a * b for a, b in zip(axes, self.shader.components(vector), strict=True))
        return x + y + z + self._origin() if kind == "POINT" else x + y + z

    def from_copy(self, vector: Value, kind: str) -> Value:
        shader = self.shader
        if kind == "NORMAL":
            return shader.unit(shader.vector(*(shader.dot(vector, each) for each in self._own)))
        return shader.along(self._own, vector - self._origin() if kind == "POINT" else vector)


def pin(shader: Shader, node: Any, generated: Callable[[], Value]) -> None:
    axes = _Axes(shader)
    if node.type == "TEX_IMAGE":
        _project_on_box(axes, node)
    elif node.type == "TANGENT":
        shader.feed(_radial(axes, node.axis, generated()), shader.targets_of(node.outputs[0]))
    elif node.type == "NEW_GEOMETRY":
        shader.feed(_radial(axes, "Z", generated()), shader.targets_of(node.outputs["Tangent"]))
    elif tangent := default_tangent(node):
        given = shader.given_to(tangent)
        shader.feed(
            shader.mix(_radial(axes, "Z", generated()), given, shader.length(given) > 0), [tangent]
        )
    elif node.type == "TEX_COORD":
        _change_output(shader, node.outputs["Normal"], lambda own: axes.from_copy(own, "NORMAL"))
    elif node.type == "NORMAL_MAP":
        signs = (1, -1, -1) if node.space == "BLENDER_OBJECT" else (1, 1, 1)
        normal = (shader.given_to(colour := node.inputs["Color"]) - 0.5) * signs
        shader.feed(axes.to_copy(normal, "NORMAL") * signs + 0.5, [colour])
    elif node.type != "VECT_TRANSFORM":
        _change_output(shader, node.outputs[0], lambda own: _displacement(axes, node, own))
    elif node.convert_from == "OBJECT":
        shader.feed(axes.to_copy(shader.given_to(node.inputs[0]), node.vector_type), node.inputs)
    else:
        _change_output(shader, node.outputs[0], lambda own: axes.from_copy(own, node.vector_type))


def _change_output(shader: Shader, output: Any, change: Callable[[Value], Value]) -> None:
    targets = shader.targets_of(output)
    shader.feed(change(Value(shader, output)), targets)


def _displacement(axes: _Axes, node: Any, in_world: Value) -> Value:
    """One that the node measures in its object's units."""
    shader = axes.shader
    own = shader.from_world(in_world, "VECTOR")
    if node.type == "DISPLACEMENT":
        own = axes.from_copy(own, "NORMAL") * shader.length(own)
    return shader.to_world(axes.to_copy(own, "VECTOR"), "VECTOR")


def _radial(axes: _Axes, axis: str, generated: Value) -> Value:
    """The tangent that circles an axis of the object."""
    shader, (x, y, z) = axes.shader, axes.shader.components(generated - 0.5)
    around = {"X": (0, 0 - z, y), "Y": (0 - z, 0, x), "Z": (0 - y, x, 0)}[axis]
    around = shader.to_world(axes.to_copy(shader.vector(*around), "NORMAL"), "NORMAL")
    normal = shader.named("ShaderNodeNewGeometry", "Normal", {})
    return shader.cross(normal, shader.unit(shader.cross(around, normal)))


def _project_on_box(axes: _Axes, node: Any) -> None:
    """As three flat projections, since the node takes no normal."""
    shader, links = axes.shader, live_links(node.inputs["Vector"])
    normal = axes.from_copy(shader.named("ShaderNodeTexCoord", "Normal", {}), "NORMAL")
    place = (
        Value(shader, links[0].from_socket)
        if links
        else shader.named("ShaderNodeTexCoord", "UV", {})
    )
    mapping = node.texture_mapping
    moves = {1: mapping.translation[:], 2: mapping.rotation[:], 3: mapping.scale[:]}
    place = shader.node("ShaderNodeMapping", {0: place} | moves, vector_type=mapping.vector_type)[0]
    (x, y, z), facing = shader.components(place), shader.components(normal)
    sides = (y, z, facing[0] < 0), (x, z, facing[1] > 0), (y, x, facing[2] > 0)
    images = [_flat(shader, node, shader.mix(u, ~u, behind), v) for u, v, behind in sides]
    shader.take_over(node, "projection_blend", blend := shader.new("Value").outputs[0])
    weights = _box_weights(shader, normal, Value(shader, blend))
    for output, shown in zip(node.outputs, zip(*images, strict=True), strict=True):
        if targets := shader.targets_of(output):
            first, second, third = (a * b for a, b in zip(shown, weights, strict=True))
            shader.feed(shader.like(output, first + second + third), targets)


def _flat(shader: Shader, node: Any, u: Value, v: Value) -> list[Value]:
    alike = {name: getattr(node, name) for name in ("image", "interpolation", "extension")}
    outputs = shader.node(node.bl_idname, {0: shader.vector(u, v, 0)}, **alike)
    for name in ("frame_duration", "frame_start", "frame_offset", "use_cyclic", "use_auto_refresh"):
        setattr(outputs[0].socket.node.image_user, name, getattr(node.image_user, name))
    return outputs


def _box_weights(shader: Shader, normal: Value, blend: Value) -> list[Value]:
    """Two sides blend where the third's share of the normal is small, and else all three do."""
    sizes = shader.vector_math("ABSOLUTE", normal)
    shares = sizes / shader.vector_math("DOT_PRODUCT", sizes, (1, 1, 1))
    least, width, own = ~blend / 2, blend | _SHARPEST, shader.components(shares)
    weights = (shares * (1 + least) - least) / width
    for third in (1, 0, 2):  # where several hold, the last decides
        first, second = (index for index in range(3) if index != third)
        both = own[first] + own[second]
        share = shader.math("DIVIDE", own[first] / both - least, width, clamp=True)
        pair = {first: share, second: ~share}
        paired = shader.vector(*(pair.get(index, 0) for index in range(3)))
        applies = own[third] < both * least
        weights = weights * ~applies + paired * applies
    return shader.components(weights)
