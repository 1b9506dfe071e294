"""Edit a material's node tree."""

from __future__ import annotations

from typing import Any

from ..blender.node_builder import Nodes, Value
from .materials import live_links


def source_of(socket: Any) -> Any:
    """The output that an input is linked to, if any."""
    return next((link.from_socket for link in socket.links if not link.is_muted), None)


class Shader(Nodes):
    def __init__(self, tree: Any) -> None:
        super().__init__(tree)
        # For the data path of each value that a new socket now holds, that socket.
        self.taken_over: dict[str, Any] = {}

    def new(self, kind: str, **properties: Any) -> Any:
        """A node that is never shared."""
        node = self.group.nodes.new(f"ShaderNode{kind}")
        for name, value in properties.items():
            setattr(node, name, value)
        return node

    def take_over(self, owner: Any, name: str, socket: Any) -> None:
        socket.default_value = getattr(owner, name)
        self.taken_over[owner.path_from_id(name)] = socket

    def stored(self, name: str, output: str = "Vector") -> Value:
        """Zero on geometry that lacks the attribute."""
        return self.named("ShaderNodeAttribute", output, {}, attribute_name=name)

    def inherited(self, name: str) -> Value:
        """On an instance, or on the vertices of one that was made real."""
        by_instance = {"attribute_name": name, "attribute_type": "INSTANCER"}
        return self.named("ShaderNodeAttribute", "Vector", {}, **by_instance) + self.stored(name)

    def length(self, vector: Value) -> Value:
        return self.vector_math("LENGTH", vector)

    def dot(self, first: Value, second: Value) -> Value:
        return self.vector_math("DOT_PRODUCT", first, second)

    def cross(self, first: Value, second: Value) -> Value:
        return self.vector_math("CROSS_PRODUCT", first, second)

    def unit(self, vector: Value) -> Value:
        return self.vector_math("NORMALIZE", vector)

    def to_world(self, vector: Value, kind: str = "POINT") -> Value:
        """From the space of the object that wears the material."""
        return self._converted(vector, kind, "OBJECT", "WORLD")

    def from_world(self, vector: Value, kind: str = "POINT") -> Value:
        return self._converted(vector, kind, "WORLD", "OBJECT")

    def _converted(self, vector: Value, kind: str, source: str, target: str) -> Value:
        spaces = {"convert_from": source, "convert_to": target}
        return self.node("ShaderNodeVectorTransform", {0: vector}, vector_type=kind, **spaces)[0]

    def along(self, axes: list[Value], vector: Value) -> Value:
        """How much of each of three axes makes up a vector, by Cramer's rule."""
        across = self.reciprocal(axes)
        return self.vector(*(self.dot(vector, each) for each in across))

    def reciprocal(self, axes: list[Value]) -> list[Value]:
        """The rows of the inverse of the matrix that has the axes for columns."""
        x, y, z = axes
        across = [self.cross(*pair) for pair in ((y, z), (z, x), (x, y))]
        return [each / self.dot(x, across[0]) for each in across]

    def given_to(self, socket: Any) -> Value:
        """What a vector or colour input takes, linked or not."""
        if source := source_of(socket):
            return Value(self, source)
        node = self.new("RGB" if socket.type == "RGBA" else "VectorMath")
        self.take_over(socket, "default_value", (node.inputs or node.outputs)[0])
        return Value(self, node.outputs[0])

    def targets_of(self, output: Any) -> list[Any]:
        return [link.to_socket for link in live_links(output)]

    def like(self, output: Any, value: Value) -> Value:
        """As a colour if the output is one, since Blender makes numbers of colours by luminance."""
        if output.type != "RGBA":
            return value
        return self.node("ShaderNodeMix", {0: 0, 1: value}, data_type="RGBA")[0]

    def feed(self, value: Value, targets: list[Any]) -> None:
        for target in targets:
            self.group.links.new(value.socket, target)
