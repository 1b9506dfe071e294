"""Growing instances on points: each shows the pose that is nearest to its own progress."""

from __future__ import annotations

from ....settings import FIELD_SETTINGS
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input
from .growth import control
from .poses import POSE_SIZE
from .source import realize

_PLACE = Attribute("growth_pose", "FLOAT")  # among the poses, with a share toward the next
_PICK = Attribute("growth_pick", "INT")
_SCALE = Attribute("growth_scale", "FLOAT_VECTOR")
_POINT = Attribute("growth_point", "INT")
_APPARENT = Attribute("growth_apparent", "FLOAT")
_SMALLEST_BLENDED = 0.04  # size over distance: a step of a smaller plant is less than a pixel
_IN_RENDERS = 10  # times as many plants are blended


@subgroup
def _blended(tree: Tree, poses: Value, place: Value) -> Value:
    """The plant between two poses."""
    before, after = (
        realize(tree, tree.only(poses, tree.index().equals(index), "INSTANCE"), 0)
        for index in (tree.math("FLOOR", place), tree.math("FLOOR", place) + 1)
    )
    age, share = tree.attribute(schema.AGE), tree.math("FRACT", place)
    later, older = (tree.sample(after, value, tree.index()) for value in (tree.position(), age))
    before = tree.store(before, schema.AGE, tree.mix(age, older, share))
    return tree.moved(before, tree.mix(tree.position(), later, share))


@subgroup
def growing_instances(
    tree: Tree,
    points: Value,
    poses: Value,
    first: Value,
    count: Value,
    progress: Value,
    rotation: Value,
    scale: Value,
    smooth_plants: Value,
) -> Value:
    column = tree.attribute
    points = tree.store(points, schema.PROGRESS, tree.math("ADD", progress, 0, clamp=True))
    points = tree.store(points, _PLACE, first + column(schema.PROGRESS) * count)
    points = tree.store(
        points, _PICK, tree.math("ROUND", column(_PLACE)) | (first + (progress > 0))
    )

    def size_of(index: Value) -> Value:
        return tree.sample(poses, column(POSE_SIZE), index, "INSTANCE")

    # Scaled to the size between two poses, a plant steps only by what is left of its change.
    before, share = tree.math("FLOOR", column(_PLACE)), tree.math("FRACT", column(_PLACE))
    size = tree.mix(size_of(before), size_of(before + 1), share)
    points = tree.store(points, _SCALE, scale * (size / size_of(column(_PICK))))

    eye = tree.matrix_of(tree.node("GeometryNodeInputActiveCamera")[0], "RELATIVE") @ tree.vector(
        0, 0, 0
    )
    apparent = size * tree.components(scale)[2] / tree.vector_math("DISTANCE", tree.position(), eye)
    near = tree.store(
        tree.store(points, _POINT, tree.index()), _APPARENT, apparent, selection=share
    )
    near = tree.only(near, (column(_APPARENT) > _SMALLEST_BLENDED) & (column(_PLACE) > first + 1))
    near = tree.node("GeometryNodeSortElements", {0: near, "Sort Weight": 0 - column(_APPARENT)})[0]
    most = smooth_plants * tree.choose(tree.node("GeometryNodeIsViewport")[0], 1, _IN_RENDERS)

    def with_next(both: Value) -> Value:
        pick = tree.count(both, "INSTANCES")
        rank = pick - tree.count(poses, "INSTANCES")
        point, place = (tree.sample(near, column(name), rank) for name in (_POINT, _PLACE))
        own, chosen = tree.part(both, "Point Cloud"), tree.index().equals(point)
        own = tree.store(
            tree.store(own, _PICK, pick, selection=chosen), _SCALE, scale, selection=chosen
        )
        made = tree.instance_of(_blended(tree, poses, place))
        return tree.joined(own, tree.part(both, "Instances"), made)

    blends = tree.math("MINIMUM", tree.count(near, "POINTCLOUD"), most)
    both = tree.repeat(blends, tree.joined(points, poses), with_next)
    inputs = {
        "Points": tree.part(both, "Point Cloud"),
        "Instance": tree.part(both, "Instances"),
        "Pick Instance": True,
        "Instance Index": column(_PICK),
        "Rotation": rotation,
        "Scale": column(_SCALE),
    }
    return tree.node("GeometryNodeInstanceOnPoints", inputs)[0]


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
    tree.declare_output("Instances", "Geometry")
    tree.output(
        growing_instances(tree, points, poses, count * 0, count, progress, rotation, scale, smooth)
    )
