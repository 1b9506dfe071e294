"""One plant at many moments, as instances. Nothing here depends on time, so it is made once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....settings import WIND
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema
from ...store.schema import Input
from .growth import control
from .skin import with_plain_normals
from .source import realize

POSE_SIZE = Attribute("growth_pose_size", "FLOAT")
# What a vertex has gained since the pose before.
MOVED, AGED = Attribute("growth_moved", "FLOAT_VECTOR"), Attribute("growth_aged", "FLOAT")
_VERTEX = Attribute("growth_vertex", "INT")

AtProgress = Callable[..., Value]


def declare_moments(growth: Any, tree: Tree) -> tuple[Value, Value, AtProgress]:
    """The sockets of a group that works out many moments by a plant's own Growth group.

    Gives the mesh, the number of moments, and a function from Progress and any other inputs of that
    group to its result.
    """
    mesh, table = tree.input(Input.GEOMETRY, "Geometry"), tree.input(Input.TABLE, "Object")
    count, known = tree.input(Input.POSE_COUNT, "Int"), growth.interface.items_tree
    inputs: dict[str, Any] = {Input.GEOMETRY: mesh, Input.TABLE: table, Input.RENDER_TABLE: table}
    inputs |= {switch: tree.input(switch, "Bool") for switch in schema.STYLE_SWITCHES.values()}
    for name, setting in schema.CONTROLS.items():
        if name not in ("progress", *WIND) and setting.label in known:
            inputs[setting.label] = control(tree, setting)
    ramps = {
        schema.CONTROLS[n].label: tree.input(ramp, "Vector") for n, ramp in schema.RAMPS.items()
    }

    def at(progress: Value, others: dict[str, Any] | None = None) -> Value:
        own = inputs | (others or {})
        for label in filter(known.__contains__, ramps):
            before, after, rise = tree.components(ramps[label])
            done = tree.ramp(progress, before, ~after)
            own[label] = inputs[label] - rise * ~done if label in inputs else done
        return tree.node("GeometryNodeGroup", own, node_tree=growth)[0]

    return mesh, count, at


def build(growth: Any, tree: Tree) -> None:
    """The first instance is empty, and the last is the finished plant."""
    mesh, count, at = declare_moments(growth, tree)
    column, place, skewed = tree.attribute, tree.position(), tree.input(Input.SKEWED, "Bool")
    # A pot or a floor is no part of what is scattered. All poses share the faces that are left.
    mesh = tree.only(tree.store(mesh, _VERTEX, tree.index()), column(schema.ROW) + 1)
    mesh = tree.store(mesh, schema.POSE_COUNT, count)

    def with_next(poses: Value) -> Value:
        made = tree.count(poses, "INSTANCES")
        grown = at(made / count)
        posed = tree.moved(mesh, tree.sample(grown, place, column(_VERTEX)))
        posed = tree.store(
            posed, schema.AGE, tree.sample(grown, column(schema.AGE), column(_VERTEX))
        )
        posed = with_plain_normals(tree, posed, skewed & (made < count))
        before = realize(tree, tree.only(poses, tree.index().equals(made - 1), "INSTANCE"), 0)
        for name, value in ((MOVED, place), (AGED, column(schema.AGE))):
            posed = tree.store(posed, name, value - tree.sample(before, value, tree.index()))
        _, low, high = tree.node("GeometryNodeBoundBox", {0: posed})
        diagonal = tree.node("FunctionNodeTransformDirection", {0: high - low, 1: tree.matrix_of()})
        size = tree.vector_math("LENGTH", diagonal[0])
        return tree.joined(poses, tree.store(tree.instance_of(posed), POSE_SIZE, size, "INSTANCE"))

    poses = tree.only(tree.repeat(count + 1, tree.joined(), with_next), tree.index(), "INSTANCE")
    tree.output(tree.placed(tree.joined(tree.instance_of(tree.joined()), poses), tree.matrix_of()))
