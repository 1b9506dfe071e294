"""Build geometry node groups from Python, with arithmetic that reads like the formula."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy

from ..store import records
from .changes import Changes

_SOCKET_TYPES = {"VALUE": "FLOAT", "INT": "INT", "VECTOR": "FLOAT_VECTOR", "BOOLEAN": "BOOLEAN"}
_SWITCH_TYPES = {"VALUE": "FLOAT"}


@dataclass(frozen=True)
class Value:
    """An output socket. In vector arithmetic the vector stands on the left."""

    tree: Tree
    socket: Any

    def _math(self, operation: str, other: Operand) -> Value:
        if self.socket.type != "VECTOR":
            return self.tree.math(operation, self, other)
        if operation == "MULTIPLY":
            return self.tree.node(
                "ShaderNodeVectorMath", {0: self, "Scale": other}, operation="SCALE"
            )[0]
        return self.tree.vector_math(operation, self, other)

    def __add__(self, other: Operand) -> Value:
        return self._math("ADD", other)

    def __sub__(self, other: Operand) -> Value:
        return self._math("SUBTRACT", other)

    def __mul__(self, other: Operand) -> Value:
        return self._math("MULTIPLY", other)

    def __truediv__(self, other: Operand) -> Value:
        """Dividing by zero gives zero."""
        return self._math("DIVIDE", other)

    def __lt__(self, other: Operand) -> Value:
        return self._math("LESS_THAN", other)

    def __rsub__(self, other: float) -> Value:
        return self.tree.math("SUBTRACT", other, self)

    def __rtruediv__(self, other: float) -> Value:
        return self.tree.math("DIVIDE", other, self)

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def data_type(self) -> str:
        return _SOCKET_TYPES[self.socket.type]


Operand = Value | float


class Tree:
    def __init__(self, group: Any) -> None:
        self.group = group
        self._made: dict[Any, list[Value]] = {}
        self._inputs = group.nodes.new("NodeGroupInput")
        self._output = group.nodes.new("NodeGroupOutput")

    def input(self, name: str, kind: str, **properties: Any) -> Value:
        item = self.group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        for key, value in properties.items():
            setattr(item, key, value)
        return Value(self, self._inputs.outputs[name])

    def output(self, geometry: Value) -> None:
        self.group.interface.new_socket("Result", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        self.group.links.new(geometry.socket, self._output.inputs[0])
        self._lay_out()

    def node(
        self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any
    ) -> list[Value]:
        """Add a node and give its outputs. An input's key is its name or its place."""
        # Blender checks the whole group after every edit, so a repeated node is worth sparing.
        key = (kind, *(inputs or {}).items(), *properties.items())
        if key not in self._made:
            node = self.group.nodes.new(kind)
            for name, value in properties.items():
                if getattr(node, name) != value:
                    setattr(node, name, value)
            self._connect(node, inputs or {})
            self._made[key] = [Value(self, socket) for socket in node.outputs if socket.enabled]
        return self._made[key]

    def _connect(self, node: Any, inputs: dict[Any, Any]) -> None:
        sockets = [socket for socket in node.inputs if socket.enabled]
        for key, value in inputs.items():
            socket = (
                sockets[key] if isinstance(key, int) else next(s for s in sockets if s.name == key)
            )
            if isinstance(value, Value):
                self.group.links.new(value.socket, socket)
            else:
                socket.default_value = value

    def math(self, operation: str, *operands: Operand, clamp: bool = False) -> Value:
        inputs = dict(enumerate(operands))
        return self.node("ShaderNodeMath", inputs, operation=operation, use_clamp=clamp)[0]

    def vector_math(self, operation: str, *operands: Operand) -> Value:
        return self.node("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)[0]

    def mix(self, first: Operand, second: Value, share: Operand) -> Value:
        kind = "VECTOR" if second.socket.type == "VECTOR" else "FLOAT"
        return self.node("ShaderNodeMix", {0: share, 1: first, 2: second}, data_type=kind)[0]

    def choose(self, condition: Value, if_true: Value, if_false: Operand) -> Value:
        kind = _SWITCH_TYPES.get(if_true.socket.type, if_true.socket.type)
        return self.node(
            "GeometryNodeSwitch", {0: condition, 1: if_false, 2: if_true}, input_type=kind
        )[0]

    def position(self) -> Value:
        return self.node("GeometryNodeInputPosition")[0]

    def index(self) -> Value:
        return self.node("GeometryNodeInputIndex")[0]

    def attribute(self, name: str | Value, data_type: str = "FLOAT") -> Value:
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)[0]

    def store(self, geometry: Value, name: str, value: Value) -> Value:
        inputs = {"Geometry": geometry, "Name": name, "Value": value}
        return self.node("GeometryNodeStoreNamedAttribute", inputs, data_type=value.data_type)[0]

    def moved(self, geometry: Value, position: Value, selection: Value | None = None) -> Value:
        inputs = {"Geometry": geometry, "Position": position}
        return self.node(
            "GeometryNodeSetPosition", inputs | ({"Selection": selection} if selection else {})
        )[0]

    def at(self, value: Value, index: Value) -> Value:
        """A field at another point of the same geometry; zero outside it."""
        inputs = {"Value": value, "Index": index}
        return self.node("GeometryNodeFieldAtIndex", inputs, data_type=value.data_type)[0]

    def sample(self, geometry: Value, value: Value, index: Value | int) -> Value:
        """A field at a point of another geometry; zero outside it."""
        inputs = {"Geometry": geometry, "Value": value, "Index": index}
        return self.node("GeometryNodeSampleIndex", inputs, data_type=value.data_type)[0]

    def geometry_of(self, obj: Value) -> Value:
        return self.node("GeometryNodeObjectInfo", {"Object": obj})[-1]

    def repeat(self, times: Value, geometry: Value, body: Callable[[Value], Value]) -> Value:
        start = self.group.nodes.new("GeometryNodeRepeatInput")
        end = self.group.nodes.new("GeometryNodeRepeatOutput")
        start.pair_with_output(end)
        self._connect(start, {"Iterations": times, "Geometry": geometry})
        self._connect(end, {"Geometry": body(Value(self, start.outputs["Geometry"]))})
        return Value(self, end.outputs["Geometry"])

    def _lay_out(self) -> None:
        """Columns by distance from the output, so that the group can be read in the editor."""
        links = [(link.from_node, link.to_node) for link in self.group.links]
        depths: dict[Any, int] = dict.fromkeys(self.group.nodes, 0)
        while late := [(a, b) for a, b in reversed(links) if depths[a] <= depths[b]]:
            for source, target in late:
                depths[source] = max(depths[source], depths[target] + 1)
        filled: dict[int, int] = {}
        places: list[int] = []
        for depth in depths.values():
            filled[depth] = filled.get(depth, -1) + 1
            places += [-220 * depth, -220 * filled[depth]]
        self.group.nodes.foreach_set("location", places)


def ensure_group(changes: Changes, name: str, build: Callable[[Tree], None]) -> Any:
    """The file's node group of this kind and format, which is built if there is none."""
    for group in bpy.data.node_groups:
        ours = records.role(group) == name and records.get(group, "format") == records.FORMAT
        if ours and not group.library:
            return group
    groups: Any = bpy.data.node_groups
    group = changes.created(groups.new(name, "GeometryNodeTree"))
    group.is_modifier = True
    records.stamp(group, name)
    build(Tree(group))
    return group
