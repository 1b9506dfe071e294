"""One plant at many moments, as instances. Nothing here depends on time, so it is made once."""

from __future__ import annotations

from ....settings import WIND
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema
from ...store.schema import Input
from . import growth, pose

POSE_SIZE = Attribute("growth_pose_size", "FLOAT")


def declare_moments(tree: Tree) -> tuple[growth.Inputs, Value, Value]:
    """The sockets of a group that works out many moments; also the timed table and its frame."""
    inputs: growth.Inputs = {
        Input.GEOMETRY: tree.input(Input.GEOMETRY, "Geometry"),
        Input.TABLE: tree.input(Input.TABLE, "Object"),
        Input.POSE_COUNT: tree.input(Input.POSE_COUNT, "Int"),
    }
    inputs |= {switch: tree.input(switch, "Bool") for switch in schema.STYLE_SWITCHES.values()}
    for name, setting in schema.CONTROLS.items():
        if name not in ("progress", *WIND):
            inputs[name] = growth.control(tree, setting)
    table, frame = tree.geometry_of(inputs[Input.TABLE]), tree.matrix_of(inputs[Input.TABLE])
    table = pose.upright(tree, pose.carried(tree, table, inputs[Input.GEOMETRY]), frame)
    return inputs, growth.timed_table(tree, table, inputs), frame


def build(tree: Tree) -> None:
    inputs, table, frame = declare_moments(tree)
    # A pot or a floor is no part of what is scattered.
    mesh = tree.only(inputs[Input.GEOMETRY], tree.attribute(schema.ROW) + 1)
    # Materials read where a vertex rests in its own object, and the skinning where it does here.
    for_materials = tree.sample(mesh, tree.attribute(schema.REST), tree.index())
    mesh = tree.store(mesh, schema.REST, tree.position())

    def with_next(poses: Value) -> Value:
        progress = tree.count(poses, "INSTANCES") / inputs[Input.POSE_COUNT]
        posed, clock = growth.posed_table(tree, table, progress, inputs)
        posed = pose.in_object(tree, posed, frame)
        grown = growth.grown_mesh(tree, mesh, posed, clock, progress < 0, inputs)
        _, low, high = tree.node("GeometryNodeBoundBox", {0: grown})
        diagonal = tree.node("FunctionNodeTransformDirection", {0: high - low, 1: tree.matrix_of()})
        size = tree.vector_math("LENGTH", diagonal[0])
        made = tree.instance_of(tree.choose(progress, grown))
        return tree.joined(poses, tree.store(made, POSE_SIZE, size * (progress > 0), "INSTANCE"))

    poses = tree.repeat(inputs[Input.POSE_COUNT] + 1, tree.joined(), with_next)
    poses = tree.store(poses, schema.REST, for_materials)
    tree.output(tree.placed(poses, tree.matrix_of()))
