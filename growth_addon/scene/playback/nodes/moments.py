"""Groups by which an export reads the motion, so that it is written nowhere but in the nodes."""

from __future__ import annotations

from typing import Any

from ....settings import WIND
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema
from ...store.schema import Input, Output
from . import growth, wind
from .poses import declare_moments
from .source import realize

PERIOD = "Period"
SIGNALS = [Attribute(f"signal_{index}", "FLOAT_VECTOR") for index in range(5)]


def build_moments(growth_group: Any, tree: Tree) -> None:
    """The table at evenly spaced Progress from 0 to 1, one moment after another."""
    _, count, at = declare_moments(growth_group, tree)
    # Rows get their weights for the wind only if there is one, so there is one too faint to see.
    inputs = {Input.OUTPUT: int(Output.TABLE), schema.CONTROLS["wind_strength"].label: 1e-20}

    def with_next(moments: Value) -> Value:
        posed = at(tree.count(moments, "INSTANCES") / (count - 1), inputs)
        rows = tree.node("GeometryNodePoints", {"Count": tree.count(posed)})[0]
        for name in (schema.POSITION, schema.MATRIX, schema.SWAY):
            rows = tree.store(rows, name, tree.sample(posed, tree.attribute(name), tree.index()))
        return tree.joined(moments, tree.instance_of(rows))

    every = realize(tree, tree.repeat(count, tree.joined(), with_next), 0)
    tree.output(tree.node("GeometryNodePointsToVertices", {0: every})[0])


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
