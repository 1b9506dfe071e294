"""Groups by which an export reads the motion, so that it is written nowhere but in the nodes."""

from __future__ import annotations

from ....settings import WIND
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema
from ...store.schema import Input
from . import growth, wind
from .poses import declare_moments
from .source import realize

PERIOD = "Period"
SIGNALS = [Attribute(f"signal_{index}", "FLOAT_VECTOR") for index in range(5)]


def build_moments(tree: Tree) -> None:
    """The upright table at evenly spaced Progress from 0 to 1, one moment after another."""
    inputs, table, _ = declare_moments(tree)
    place = tree.sample(table, tree.position(), tree.index())
    rows = tree.moved(tree.node("GeometryNodeMeshLine", {"Count": tree.count(table)})[0], place)
    rows = tree.node("GeometryNodeDeleteGeometry", {0: rows}, domain="EDGE", mode="EDGE_FACE")[0]

    def with_next(moments: Value) -> Value:
        progress = tree.count(moments, "INSTANCES") / (inputs[Input.POSE_COUNT] - 1)
        posed, own = wind.weighed(tree, growth.posed_table(tree, table, progress, inputs)[0]), rows
        for name in (schema.MATRIX, schema.SWAY):
            own = tree.store(own, name, tree.sample(posed, tree.attribute(name), tree.index()))
        return tree.joined(moments, tree.instance_of(own))

    tree.output(realize(tree, tree.repeat(inputs[Input.POSE_COUNT], tree.joined(), with_next), 0))


def build_signals(tree: Tree) -> None:
    """The wind's signals over one loop, in world space."""
    tree.input(Input.GEOMETRY, "Geometry")
    count, period = tree.input(Input.POSE_COUNT, "Int"), tree.input(PERIOD, "Float")
    inputs = {name: growth.control(tree, schema.CONTROLS[name]) for name in WIND}
    points = tree.node("GeometryNodeMeshLine", {"Count": count})[0]
    phase = tree.vector(tree.index() / count, period, 0)
    for name, signal in zip(
        SIGNALS, wind.signals(tree, phase, tree.transform(), **inputs), strict=True
    ):
        points = tree.store(points, name, signal)
    tree.output(points)
