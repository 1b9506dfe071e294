"""The modifier of a field: the only part of it that runs on every frame."""

from __future__ import annotations

from ....settings import FIELD_SETTINGS
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input
from . import wind
from .growth import control
from .instances import growing_instances

CONTROLS = ("progress", "duration", "smooth_plants", "wind_strength", "wind_direction",
            "wind_gustiness", "wind_loop")  # fmt: skip
_TRAIL_LAG = 0.3  # of a plant's duration: how much later than its middle a trail's edge starts
_LATEST = 0.98
_GUST_SPEED = 6  # metres a second
_JITTER = 0.8  # seconds by which neighbours are out of step
_SHEAR = 0.2  # at full strength, about as far as one plant's tip leans


@subgroup
def _timed(tree: Tree, points: Value, duration: Value) -> Value:
    column = tree.attribute
    passed, remoteness = column(schema.PASSED), column(schema.REMOTENESS)
    room = tree.choose(column(schema.TRAIL), duration * _TRAIL_LAG, (~duration - passed) | 0)
    start = tree.math("MINIMUM", passed + remoteness * room, _LATEST)
    # Starting a whole number of poses apart, plants stay in step and share their shapes exactly.
    pose = duration / column(schema.POSE_COUNT)
    start = tree.math("FLOOR", start / pose) * pose
    points = tree.store(points, schema.START, tree.choose(remoteness > 1.5, 2, start))
    # What a source passes last must hurry, or it would not finish.
    return tree.store(points, schema.DURATION_SHARE, tree.math("MINIMUM", duration, ~start))


@subgroup
def _blown(
    tree: Tree,
    instances: Value,
    phase: Value,
    wind_strength: Value,
    wind_direction: Value,
    wind_gustiness: Value,
) -> Value:
    """Shear each plant about its foot, by the wind as it was upwind a moment ago."""
    down, across, _ = wind.axes(tree, tree.transform(), wind_direction)
    share, period, _ = tree.components(phase)
    foot, chance = tree.position(), tree.random(tree.node("GeometryNodeInputID")[0], 0)
    lag = tree.vector_math("DOT_PRODUCT", foot, down) / _GUST_SPEED + chance * _JITTER
    own = tree.vector(share - lag / period, period, 0)
    lean, aside = wind.rocked(tree, own, wind.force(tree, own, wind_strength, wind_gustiness))
    slant = (down * lean + across * aside) * _SHEAR
    x, y, z = tree.vector(1, 0, 0), tree.vector(0, 1, 0), tree.vector(0, 0, 1)
    return tree.placed(
        instances, tree.matrix(x, y, z + slant, slant * (0 - tree.components(foot)[2]))
    )


@subgroup
def _in_own_space(tree: Tree, instances: Value) -> Value:
    """The layout is in world space, and a field that has a parent is not."""
    points = (tree.vector(*place) for place in ((0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)))
    first, *others = (
        tree.vector_math("DISTANCE", tree.matrix_of() @ each, each) for each in points
    )
    moved = tree.placed(instances, tree.inverse(tree.matrix_of()))
    return tree.choose(sum(others, first), moved, instances)


def build(tree: Tree) -> None:
    tree.input(Input.GEOMETRY, "Geometry")
    inputs, column = (
        {name: control(tree, FIELD_SETTINGS[name]) for name in CONTROLS},
        tree.attribute,
    )
    layout = tree.geometry_of(tree.input(Input.LAYOUT, "Object", hide_in_modifier=True))
    points = _timed(tree, tree.part(layout, "Point Cloud"), **inputs)
    # At the end of the wave rounding must leave nothing unfinished.
    wave = inputs["progress"] * 1.00001
    progress = (wave - column(schema.START)) / column(schema.DURATION_SHARE)
    instances = growing_instances(
        tree,
        points,
        tree.part(layout, "Instances"),
        column(schema.FIRST_POSE) + 0,
        progress * (inputs["progress"] > 0),
        wave / inputs["duration"],
        column(schema.PLANT_TURN),
        tree.vector(1, 1, 1) * column(schema.PLANT_SIZE),
        inputs["smooth_plants"],
    )
    blown = _blown(tree, instances, wind.phase(tree, **inputs), **inputs)
    placement = tree.transform(
        translation=tree.position(),
        rotation=column(schema.PLANT_TURN),
        scale=column(schema.PLANT_SIZE),
    )
    table = tree.node(
        "GeometryNodePointsToVertices", {0: tree.store(points, schema.PLACEMENT, placement)}
    )[0]
    output = tree.input(Input.OUTPUT, "Int", hide_in_modifier=True)
    instances = tree.choose(inputs["wind_strength"], blown, instances)
    tree.output(tree.choose(output, table, _in_own_space(tree, instances)))
