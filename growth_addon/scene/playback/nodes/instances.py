"""Growing instances on points, which share a few shapes and yet change on every frame.

Plants that grow at one rate all pass from pose to pose in step. So each pose is blended toward the
one before by the same share, the phase, and every plant shows the blend that is nearest to it.
"""

from __future__ import annotations

from math import tau

import bpy

from ....settings import FIELD_SETTINGS
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...blender.versions import WARNING_NODE
from ...store import schema
from ...store.schema import Input
from .growth import control
from .poses import AGED, MOVED, POSE_SIZE

_PLACE = Attribute("growth_pose", "FLOAT")  # among its plant's poses, with a share toward the next
_SHOWN = Attribute("growth_shown", "FLOAT")  # the same for the shape that it is given
_PICK = Attribute("growth_pick", "INT")
_SCALE = Attribute("growth_scale", "FLOAT_VECTOR")
_POINT = Attribute("growth_point", "INT")
_APPARENT = Attribute("growth_apparent", "FLOAT")
_NO_PLANT = "Pick a grown plant on the Growth Instances node, or on a group input that leads to it"
_IN_STEP = 0.02  # of the way between two poses
_SMALLEST_BLENDED = 0.04  # size over distance: a step of a smaller plant is less than a pixel
_IN_RENDERS = 10  # times as many plants get a shape of their own


def _rewound(tree: Tree, poses: Value, share: Value) -> Value:
    """Each pose taken some of the way back to the one before."""
    back, column = 0 - share, tree.attribute
    place = tree.vector_math("MULTIPLY_ADD", column(MOVED), back, tree.position())
    age = tree.math("MULTIPLY_ADD", column(AGED), back, column(schema.AGE))
    # Set Position would move the instances, where this reaches the meshes in them.
    return tree.store(tree.store(poses, schema.POSITION, place), schema.AGE, age)


@subgroup
def _with_own_shapes(
    tree: Tree, both: Value, poses: Value, first: Value, scale: Value, smooth_plants: Value
) -> Value:
    """Give those that are out of step and nearest to the camera a blend of their own."""
    column, points = tree.attribute, tree.part(both, "Point Cloud")
    camera = tree.matrix_of(tree.node("GeometryNodeInputActiveCamera")[0], "RELATIVE")
    distance = tree.vector_math("DISTANCE", tree.position(), camera @ tree.vector(0, 0, 0))
    size = tree.sample(poses, column(POSE_SIZE), first + column(_PLACE), "INSTANCE")
    near = tree.store(points, _POINT, tree.index())
    near = tree.only(near, tree.math("ABSOLUTE", column(_PLACE) - column(_SHOWN)) > _IN_STEP)
    near = tree.store(near, _APPARENT, size * tree.components(scale)[2] / distance)
    near = tree.only(near, column(_APPARENT) > _SMALLEST_BLENDED)
    near = tree.node("GeometryNodeSortElements", {0: near, "Sort Weight": 0 - column(_APPARENT)})[0]
    most = smooth_plants * tree.choose(tree.node("GeometryNodeIsViewport")[0], 1, _IN_RENDERS)
    shared = tree.count(both, "INSTANCES")

    def with_next(both: Value) -> Value:
        pick = tree.count(both, "INSTANCES")
        point, place = (
            tree.sample(near, value, pick - shared)
            for value in (column(_POINT), first + column(_PLACE))
        )
        own, chosen = tree.part(both, "Point Cloud"), tree.index().equals(point)
        own = tree.store(own, _PICK, pick, selection=chosen)
        own = tree.store(own, _SCALE, scale, selection=chosen)
        later = tree.math("CEIL", place)
        made = _rewound(
            tree, tree.only(poses, tree.index().equals(later), "INSTANCE"), later - place
        )
        return tree.joined(own, tree.part(both, "Instances"), made)

    return tree.repeat(tree.math("MINIMUM", tree.count(near, "POINTCLOUD"), most), both, with_next)


@subgroup
def growing_instances(
    tree: Tree,
    points: Value,
    poses: Value,
    first: Value,
    progress: Value,
    clock: Value,
    rotation: Value,
    scale: Value,
    smooth_plants: Value,
) -> Value:
    """`clock` is one value that advances as the progress of most plants does."""
    column, count = tree.attribute, tree.attribute(schema.POSE_COUNT)
    points = tree.store(points, schema.PROGRESS, tree.math("ADD", progress, 0, clamp=True))
    points = tree.store(points, _PLACE, column(schema.PROGRESS) * count)
    place, phase = column(_PLACE), tree.math("FRACT", clock * count)
    blend = tree.math("MINIMUM", tree.math("ROUND", place - phase), count - 1) + phase
    # Before the first pose there is too little to scale to another size.
    fits = (blend > 1) | (tree.math("ABSOLUTE", blend - place) < _IN_STEP) & (blend > 0)
    growing = (place > 0) & (place < count) & fits
    still = tree.math("ROUND", place) | (place > 0)
    points = tree.store(points, _SHOWN, tree.choose(growing, blend, still))
    blended = tree.count(poses, "INSTANCES") + tree.math("ROUND", blend - phase) + 1
    points = tree.store(points, _PICK, first + tree.choose(growing, blended, still))

    def size_at(place: Value) -> Value:
        before = first + tree.math("FLOOR", place)
        low, high = (tree.sample(poses, column(POSE_SIZE), before + n, "INSTANCE") for n in (0, 1))
        return tree.mix(low, high, tree.math("FRACT", place))

    # Scaled to its true size, a plant that is out of step is off by much less.
    points = tree.store(points, _SCALE, scale * (size_at(place) / size_at(column(_SHOWN))))
    any_growing = tree.statistic(points, column(_PICK), "Max") + 1 > tree.count(poses, "INSTANCES")
    both = tree.joined(points, poses, tree.choose(any_growing, _rewound(tree, poses, ~phase)))
    both = _with_own_shapes(tree, both, poses, first, scale, smooth_plants)
    inputs = {
        "Points": tree.part(both, "Point Cloud"),
        "Instance": tree.part(both, "Instances"),
        "Pick Instance": True,
        "Instance Index": column(_PICK),
        "Rotation": rotation,
        "Scale": column(_SCALE),
    }
    return tree.node("GeometryNodeInstanceOnPoints", inputs)[0]


def _common_clock(tree: Tree, points: Value, progress: Value, count: Value) -> Value:
    """The mean phase of the points that are growing, which advances at their common rate."""
    weight = (progress * ~progress) | 0
    around = tree.heading(360 * progress * count) * weight
    x, y, _ = tree.components(tree.statistic(points, around, "Sum"))
    return tree.math("ARCTAN2", y, x) / tau / count


def build(tree: Tree) -> None:
    """The node for the artist's own trees."""
    points = tree.input("Points", "Geometry", description="Points, or a mesh's vertices")
    tree.input(Input.PLANT, "Object", description="A grown plant")
    progress = tree.input("Progress", "Float", default_value=1, min_value=0, max_value=1)
    rotation, scale = (
        tree.input("Rotation", "Rotation"),
        tree.input("Scale", "Vector", default_value=(1, 1, 1)),
    )
    smooth = control(tree, FIELD_SETTINGS["smooth_plants"])
    poses = tree.input(Input.POSES, "Object", description="Growth fills this in from the plant")
    vertices = tree.node("GeometryNodeMeshToPoints", {0: tree.part(points, "Mesh")})[0]
    points, poses = tree.joined(tree.part(points, "Point Cloud"), vertices), tree.geometry_of(poses)
    count = tree.count(poses, "INSTANCES") - 1
    points = tree.store(points, schema.POSE_COUNT, count)
    if hasattr(bpy.types, WARNING_NODE):
        tree.node(WARNING_NODE, {"Show": count < 0, "Message": _NO_PLANT})
    clock = _common_clock(tree, points, progress, count)
    tree.declare_output("Instances", "Geometry")
    tree.output(
        growing_instances(tree, points, poses, count * 0, progress, clock, rotation, scale, smooth)
    )
