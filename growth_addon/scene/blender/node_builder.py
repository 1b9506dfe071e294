"""Build node trees from Python, with arithmetic that reads like the formula."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from .attributes import Attribute

# A socket's type: what attribute nodes call it, and what a group's interface does.
_TYPES = {
    "VALUE": ("FLOAT", "Float"),
    "INT": ("INT", "Int"),
    "BOOLEAN": ("BOOLEAN", "Bool"),
    "VECTOR": ("FLOAT_VECTOR", "Vector"),
    "MATRIX": ("FLOAT4X4", "Matrix"),
    "ROTATION": ("QUATERNION", "Rotation"),
    "GEOMETRY": ("", "Geometry"),
    "OBJECT": ("", "Object"),
    "COLLECTION": ("", "Collection"),
    "STRING": ("", "String"),
}
_COLUMN_WIDTH = 220  # in the node editor


@dataclass(frozen=True)
class Value:
    """An output socket. Comparisons give 0 or 1, so `&`, `|` and `~` are arithmetic too."""

    tree: Nodes
    socket: Any

    @property
    def is_vector(self) -> bool:
        return self.socket.type in ("VECTOR", "RGBA")

    @property
    def data_type(self) -> str:
        return _TYPES[self.socket.type][0]

    def _math(self, operation: str, other: Operand) -> Value:
        both = self.is_vector, isinstance(other, tuple) or getattr(other, "is_vector", False)
        if not any(both):
            return self.tree.math(operation, self, other)
        if operation == "MULTIPLY" and not all(both):
            vector, scale = (self, other) if self.is_vector else (other, self)
            inputs = {0: vector, "Scale": scale}
            return self.tree.node("ShaderNodeVectorMath", inputs, operation="SCALE")[0]
        other = (other, other, other) if isinstance(other, int | float) else other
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

    def __pow__(self, other: Operand) -> Value:
        return self._math("POWER", other)

    def __lt__(self, other: Operand) -> Value:
        return self._math("LESS_THAN", other)

    def __gt__(self, other: Operand) -> Value:
        return self._math("GREATER_THAN", other)

    def __or__(self, other: Operand) -> Value:
        return self._math("MAXIMUM", other)

    def __invert__(self) -> Value:
        return 1 - self

    def __rsub__(self, other: float) -> Value:
        return self.tree.math("SUBTRACT", other, self)

    def __rtruediv__(self, other: float) -> Value:
        return self.tree.math("DIVIDE", other, self)

    def __matmul__(self, other: Value) -> Value:
        """This matrix times another, or times a point."""
        if other.is_vector:
            return self.tree.node("FunctionNodeTransformPoint", {0: other, 1: self})[0]
        return self.tree.node("FunctionNodeMatrixMultiply", {0: self, 1: other})[0]

    __radd__ = __add__
    __rmul__ = __and__ = __mul__

    def equals(self, other: Operand) -> Value:
        """For whole numbers."""
        return self.tree.math("COMPARE", self, other, 0.25)


Operand = Value | float | tuple[float, float, float]
Build = Callable[["Tree"], None]


class Nodes:
    """Adds to any node tree, a material's too."""

    def __init__(self, group: Any) -> None:
        self.group, self._made = group, dict[Any, list[Value]]()

    def node(
        self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any
    ) -> list[Value]:
        """Add a node and give its outputs. An input's key is its name or its place."""
        # Every edit costs time, so a repeated node is worth sparing.
        key = (kind, *(inputs or {}).items(), *properties.items())
        if key not in self._made:
            node = self.group.nodes.new(kind)
            for name, value in properties.items():
                if getattr(node, name) != value:
                    setattr(node, name, value)
            self._connect(node, inputs or {})
            self._made[key] = [Value(self, socket) for socket in node.outputs if socket.enabled]
        return self._made[key]

    def named(self, kind: str, output: str, inputs: dict[Any, Any], **properties: Any) -> Value:
        """One output of a node whose outputs have changed places between versions."""
        return next(v for v in self.node(kind, inputs, **properties) if v.socket.name == output)

    def _connect(self, node: Any, inputs: dict[Any, Any]) -> None:
        sockets = [socket for socket in node.inputs if socket.enabled]
        for key, value in inputs.items():
            socket = (
                sockets[key] if isinstance(key, int) else next(s for s in sockets if s.name == key)
            )
            if isinstance(value, Value):
                self.group.links.new(value.socket, socket)
            elif socket.default_value != value:
                socket.default_value = value

    def math(self, operation: str, *operands: Operand, clamp: bool = False) -> Value:
        inputs = dict(enumerate(operands))
        return self.node("ShaderNodeMath", inputs, operation=operation, use_clamp=clamp)[0]

    def vector_math(self, operation: str, *operands: Operand) -> Value:
        return self.node("ShaderNodeVectorMath", dict(enumerate(operands)), operation=operation)[0]

    def ramp(self, value: Operand, low: Operand, high: Operand, smooth: bool = False) -> Value:
        """0 up to `low` and 1 from `high` on."""
        kind = "SMOOTHSTEP" if smooth else "LINEAR"
        inputs = {0: value, 1: low, 2: high}
        return self.node("ShaderNodeMapRange", inputs, interpolation_type=kind)[0]

    def mix(self, first: Operand, second: Operand, share: Operand) -> Value:
        kind = "VECTOR" if getattr(second, "is_vector", False) else "FLOAT"
        return self.node("ShaderNodeMix", {0: share, 1: first, 2: second}, data_type=kind)[0]

    def vector(self, x: Operand, y: Operand, z: Operand) -> Value:
        return self.node("ShaderNodeCombineXYZ", {0: x, 1: y, 2: z})[0]

    def components(self, vector: Value) -> list[Value]:
        return self.node("ShaderNodeSeparateXYZ", {0: vector})


class Tree(Nodes):
    """A geometry node group being built. `subgroups` finds or builds those it uses, by name."""

    def __init__(self, group: Any, subgroups: Callable[[str, Build], Any] | None = None) -> None:
        super().__init__(group)
        self.subgroups = subgroups
        self._inputs = group.nodes.new("NodeGroupInput")
        self._output = group.nodes.new("NodeGroupOutput")
        # Blender analyses the whole group after every edit, but leaves out much of that while its
        # links form a loop. So it has one until it is finished.
        self._loop = [group.nodes.new("FunctionNodeBooleanMath") for _ in range(2)]
        for first, second in (self._loop, self._loop[::-1]):
            group.links.new(first.outputs[0], second.inputs[0])

    def input(self, name: str, kind: str, **properties: Any) -> Value:
        item = self.group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
        for key, value in properties.items():
            setattr(item, key, value)
        return Value(self, self._inputs.outputs[name])

    def declare_output(self, name: str, kind: str) -> None:
        self.group.interface.new_socket(name, in_out="OUTPUT", socket_type=f"NodeSocket{kind}")

    def output(self, *results: Value) -> None:
        """Finish the group. Outputs that were not declared are added."""
        for place, result in enumerate(results):
            if place >= len(self._output.inputs) - 1:
                self.declare_output(f"Result {place or ''}".strip(), _TYPES[result.socket.type][1])
            self.group.links.new(result.socket, self._output.inputs[place])
        for node in self._loop:
            self.group.nodes.remove(node)
        self._lay_out()

    def heading(self, degrees: Value) -> Value:
        """A level unit vector."""
        angle = self.math("RADIANS", degrees)
        return self.vector(self.math("COSINE", angle), self.math("SINE", angle), 0)

    def choose(self, condition: Value, if_true: Operand, if_false: Operand | None = None) -> Value:
        """Where the condition is one value for all, the other branch is never evaluated."""
        kinds = [side.socket.type for side in (if_true, if_false) if isinstance(side, Value)]
        kind = "FLOAT" if not kinds or "VALUE" in kinds else kinds[0]
        inputs = {0: condition, 2: if_true} | ({} if if_false is None else {1: if_false})
        return self.node("GeometryNodeSwitch", inputs, input_type=kind)[0]

    def by_index(self, index: Value, choices: list[Value]) -> Value:
        node = self.group.nodes.new("GeometryNodeIndexSwitch")
        node.data_type = "INT"
        while len(node.index_switch_items) < len(choices):
            node.index_switch_items.new()
        self._connect(node, dict(enumerate([index, *choices])))
        return Value(self, node.outputs[0])

    def transform(self, **parts: Operand) -> Value:
        """A matrix from any of `translation`, `rotation` and `scale`."""
        inputs = {name.title(): part for name, part in parts.items()}
        return self.node("FunctionNodeCombineTransform", inputs)[0]

    def matrix(self, x: Value, y: Value, z: Value, origin: Value) -> Value:
        """The matrix that takes the unit axes and the origin to these."""
        columns = enumerate(map(self.components, (x, y, z, origin)))
        inputs = {4 * at + row: value for at, column in columns for row, value in enumerate(column)}
        return self.node("FunctionNodeCombineMatrix", inputs)[0]

    def inverse(self, matrix: Value) -> Value:
        return self.node("FunctionNodeInvertMatrix", {0: matrix})[0]

    def rotation(self, vector: Value) -> Value:
        """About a vector, by its length in radians."""
        inputs = {0: vector, 1: self.vector_math("LENGTH", vector)}
        return self.node("FunctionNodeAxisAngleToRotation", inputs)[0]

    def random(self, identity: Value, seed: Operand) -> Value:
        inputs = {"ID": identity, "Seed": seed}
        return self.node("FunctionNodeRandomValue", inputs, data_type="FLOAT")[0]

    def position(self) -> Value:
        return self.node("GeometryNodeInputPosition")[0]

    def index(self) -> Value:
        return self.node("GeometryNodeInputIndex")[0]

    def attribute(self, name: str | Value) -> Value:
        """Zero where the geometry has no such attribute."""
        return self._named_attribute(name)[0]

    def has(self, geometry: Value, name: str | Value, domain: str = "POINT") -> Value:
        return self.sample(geometry, self.exists(name), 0, domain)

    def exists(self, name: str | Value) -> Value:
        """On whichever geometry asks."""
        return self._named_attribute(name)[1]

    def _named_attribute(self, name: str | Value) -> list[Value]:
        data_type = name.data_type if isinstance(name, Attribute) else "FLOAT"
        return self.node("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)

    def store(
        self,
        geometry: Value,
        name: str | Value,
        value: Operand,
        domain: str = "POINT",
        selection: Value | None = None,
    ) -> Value:
        inputs = {"Geometry": geometry, "Name": name, "Value": value}
        inputs |= {"Selection": selection} if selection else {}
        data_type = getattr(name if isinstance(name, Attribute) else value, "data_type", "FLOAT")
        kind = "GeometryNodeStoreNamedAttribute"
        return self.node(kind, inputs, data_type=data_type, domain=domain)[0]

    def moved(self, geometry: Value, position: Value, selection: Value | None = None) -> Value:
        inputs = {"Geometry": geometry, "Position": position}
        inputs |= {"Selection": selection} if selection else {}
        return self.node("GeometryNodeSetPosition", inputs)[0]

    def at(self, value: Value, index: Operand) -> Value:
        """A field at another point of the same geometry; zero outside it."""
        inputs = {"Value": value, "Index": index}
        return self.node("GeometryNodeFieldAtIndex", inputs, data_type=value.data_type)[0]

    def nearest(self, geometry: Value) -> Value:
        """The index of the point of another geometry that is nearest to each of this one."""
        return self.node("GeometryNodeSampleNearest", {0: geometry, 1: self.position()})[0]

    def instance_of(self, geometry: Value) -> Value:
        return self.node("GeometryNodeGeometryToInstance", {0: geometry})[0]

    def placed(self, instances: Value, matrix: Value, selection: Value | None = None) -> Value:
        """Instances under a further transform."""
        own = self.node("GeometryNodeInstanceTransform")[0]
        inputs = {0: instances, "Transform": matrix @ own}
        inputs |= {"Selection": selection} if selection else {}
        return self.node("GeometryNodeSetInstanceTransform", inputs)[0]

    def sample(self, geometry: Value, value: Value, index: Operand, domain: str = "POINT") -> Value:
        """A field at an element of another geometry; zero outside it."""
        inputs = {"Geometry": geometry, "Value": value, "Index": index}
        kind = "GeometryNodeSampleIndex"
        return self.node(kind, inputs, data_type=value.data_type, domain=domain)[0]

    def statistic(self, geometry: Value, value: Value, which: str) -> Value:
        """`which` is Max, Min, Sum or Mean."""
        inputs = {"Geometry": geometry, "Attribute": value}
        kind = "FLOAT_VECTOR" if value.is_vector else "FLOAT"
        return self.named("GeometryNodeAttributeStatistic", which, inputs, data_type=kind)

    def count(self, geometry: Value, component: str = "MESH") -> Value:
        """How many vertices, points or instances there are."""
        return self.node("GeometryNodeAttributeDomainSize", {0: geometry}, component=component)[0]

    def part(self, geometry: Value, component: str) -> Value:
        """Only the Mesh or the Instances."""
        return self.named("GeometryNodeSeparateComponents", component, {0: geometry})

    def only(self, geometry: Value, selection: Value, domain: str = "POINT") -> Value:
        inputs = {0: geometry, 1: selection}
        return self.node("GeometryNodeSeparateGeometry", inputs, domain=domain)[0]

    def joined(self, *parts: Value) -> Value:
        node = self.group.nodes.new("GeometryNodeJoinGeometry")
        for geometry in reversed(parts):  # the last link comes first
            self.group.links.new(geometry.socket, node.inputs[0])
        return Value(self, node.outputs[0])

    def geometry_of(self, obj: Value, space: str = "ORIGINAL") -> Value:
        return self.named("GeometryNodeObjectInfo", "Geometry", {0: obj}, transform_space=space)

    def matrix_of(self, obj: Value | None = None, space: str = "ORIGINAL") -> Value:
        """With no object, that of the one whose modifier this is."""
        obj = obj or self.node("GeometryNodeSelfObject")[0]
        return self.named("GeometryNodeObjectInfo", "Transform", {0: obj}, transform_space=space)

    def repeat(self, times: Operand, geometry: Value, body: Callable[[Value], Value]) -> Value:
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
            places += [-_COLUMN_WIDTH * depth, -_COLUMN_WIDTH * filled[depth]]
        self.group.nodes.foreach_set("location", places)


def subgroup(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function of a tree and sockets a node group of its own, which is built once.

    Small groups are far quicker to build than one large one. Keywords that the function does not
    name are passed over, so that a caller can offer all the controls.
    """
    names = list(inspect.signature(function).parameters)[1:]
    words = f"{function.__module__.rpartition('.')[2]}: {function.__name__.strip('_')}"
    title = words.replace("_", " ").title()

    @wraps(function)
    def call(tree: Tree, *values: Value, **offered: Value) -> Any:
        arguments = [*values, *(offered[name] for name in names[len(values) :])]

        def build(inner: Tree) -> None:
            sockets = [
                inner.input(name, _TYPES[argument.socket.type][1])
                for name, argument in zip(names, arguments, strict=True)
            ]
            results = function(inner, *sockets)
            inner.output(*(results if isinstance(results, tuple) else [results]))

        assert tree.subgroups
        group = tree.subgroups(title, build)
        results = tree.node("GeometryNodeGroup", dict(enumerate(arguments)), node_tree=group)
        return results[0] if len(results) == 1 else tuple(results)

    return call
