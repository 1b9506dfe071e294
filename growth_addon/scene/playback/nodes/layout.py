"""Where a field's plants stand, and their order in the wave. Only a moving ground changes it."""

from __future__ import annotations

from itertools import accumulate
from math import tau

from ....errors import MOST_SPECIES
from ....settings import FIELD_SETTINGS
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input
from . import ground
from .growth import control
from .source import realize

CONTROLS = ("count", "density_group", "spacing", "seed", "size_min", "size_max", "turn", "align",
            "wave", "reach", "wave_group", "wave_direction", "width", "raggedness")  # fmt: skip
_WEIGHT = Attribute("growth_weight", "FLOAT")
_DISTANCE = Attribute("growth_distance", "FLOAT")
_ROUND = Attribute("growth_round", "INT")
_SPARE = 1.1, 100  # times and plus: how many points are drawn, so that enough are left to count
_OTHER_DRAW = 7919  # added to the seed
_CROWDED = 6  # times as many again, where a spacing will thin them
_SALTING = 7919  # added to the seed for each earlier field on the same ground
_LOBES = 5  # across the field, of a ragged wave
_STRETCHES = 12  # of a path, which may pass one place in several
_CURVE_POINTS = 400  # on each spline of a source


@subgroup
def _scattered(
    tree: Tree,
    faces: Value,
    bed: Value,
    survey: Value,
    count: Value,
    density_group: Value,
    spacing: Value,
    seed: Value,
) -> Value:
    named = tree.node("FunctionNodeStringLength", {0: density_group})[0]
    weight = tree.choose(named, tree.attribute(schema.DENSITY), 1)
    # Spaced points are first drawn at the greatest density on every face, so that is kept low.
    weight = (weight | 0) / tree.statistic(faces, weight, "Max")
    faces, weight = tree.store(faces, _WEIGHT, weight, "CORNER"), tree.attribute(_WEIGHT)
    total, lost = ground.area_of(tree, faces, weight), ground.lost_share(tree, bed, survey)

    def drawn(area: Value, seed: Value) -> Value:
        """In a random order."""
        density, kind = (
            (count * _SPARE[0] + _SPARE[1]) / area,
            "GeometryNodeDistributePointsOnFaces",
        )
        loose = tree.node(kind, {0: faces, "Density": density * weight, "Seed": seed})
        inputs = {"Distance Min": spacing, "Density Max": density * _CROWDED, "Selection": weight}
        inputs |= {0: faces, "Seed": seed, "Density Factor": weight}
        points = tree.choose(
            spacing, tree.node(kind, inputs, distribute_method="POISSON")[0], loose[0]
        )
        order = tree.random(tree.node("GeometryNodeInputID")[0], seed)
        return tree.node("GeometryNodeSortElements", {0: points, "Sort Weight": order})[0]

    points = ground.on_what_is_left(tree, drawn(total, seed), bed, survey)
    # Further places make up for lost ground. They come last, so that none takes another's turn.
    more = ground.on_what_is_left(tree, drawn(total * ~lost, seed + _OTHER_DRAW), bed, survey)
    more = tree.only(more, _distance_to(tree, points) > spacing)
    points = tree.choose(lost, tree.joined(points, more), points)
    return tree.only(points, tree.index() < count)


@subgroup
def _varied(
    tree: Tree,
    points: Value,
    seed: Value,
    size_min: Value,
    size_max: Value,
    turn: Value,
) -> Value:
    identity, up = tree.node("GeometryNodeInputID")[0], tree.vector(0, 0, 1)
    points = tree.store(
        points, schema.PLANT_SIZE, tree.mix(size_min, size_max, tree.random(identity, seed + 1))
    )
    about_stem = tree.rotation(up * ((tree.random(identity, seed + 2) - 0.5) * turn * (tau / 360)))
    return tree.store(points, schema.PLANT_TURN, about_stem)


@subgroup
def _source_points(tree: Tree, places: Value, shapes: Value) -> Value:
    origins, geometry = (
        tree.node(
            "GeometryNodeCollectionInfo",
            {0: each, "Separate Children": True},
            transform_space="RELATIVE",
        )[0]
        for each in (places, shapes)
    )
    geometry = realize(tree, geometry, 0)
    return tree.joined(
        tree.node("GeometryNodeInstancesToPoints", {0: origins})[0],
        tree.node("GeometryNodeMeshToPoints", {0: tree.part(geometry, "Mesh")})[0],
        tree.node(
            "GeometryNodeCurveToPoints", {0: tree.part(geometry, "Curve"), "Count": _CURVE_POINTS}
        )[0],
    )


def _distance_to(tree: Tree, points: Value) -> Value:
    return tree.vector_math(
        "DISTANCE", tree.position(), tree.sample(points, tree.position(), tree.nearest(points))
    )


@subgroup
def _from_sources(tree: Tree, points: Value, still: Value, path: Value, reach: Value) -> Value:
    """Add each point's distance from a source, and when that source is there."""
    column = tree.attribute
    middle = tree.node(
        "GeometryNodePoints", {"Position": tree.statistic(points, tree.position(), "Mean")}
    )[0]
    sources = tree.joined(still, tree.node("GeometryNodeMeshToPoints", {0: path})[0])
    sources = tree.choose(tree.count(sources, "POINTCLOUD"), sources, middle)
    points = tree.store(points, _DISTANCE, _distance_to(tree, sources))
    points = tree.store(
        points, schema.PASSED, tree.sample(sources, column(schema.PASSED), tree.nearest(sources))
    )
    # Where a path crosses itself, the first pass counts although a later one is nearer.
    near = tree.choose(reach, reach, tree.statistic(points, column(_DISTANCE), "Max") / _STRETCHES)

    def earlier(points: Value) -> Value:
        done = tree.sample(points, column(_ROUND), 0) + 1
        stretch = tree.only(sources, column(schema.PASSED) < 1 - done / _STRETCHES)
        passed = tree.sample(stretch, column(schema.PASSED), tree.nearest(stretch))
        sooner = (_distance_to(tree, stretch) < near) & (
            passed < column(schema.PASSED) - 2 / _STRETCHES
        )
        points = tree.store(points, schema.PASSED, passed, selection=sooner)
        return tree.store(points, _ROUND, done)

    return tree.repeat((tree.count(path) > 0) * (_STRETCHES - 1), points, earlier)


@subgroup
def _in_wave(
    tree: Tree,
    points: Value,
    still: Value,
    path: Value,
    wave: Value,
    reach: Value,
    wave_direction: Value,
    width: Value,
    raggedness: Value,
    seed: Value,
) -> Value:
    column, choices = tree.attribute, FIELD_SETTINGS["wave"].choices
    from_source, by_group = (wave.equals(choices.index(name)) for name in ("SOURCE", "GROUP"))
    along = tree.vector_math("DOT_PRODUCT", tree.position(), tree.heading(wave_direction))
    others = tree.store(points, _DISTANCE, tree.choose(by_group, ~column(schema.WAVE), along))
    points = tree.choose(from_source, _from_sources(tree, points, still, path, reach), others)
    reach = reach * from_source
    within = tree.choose(reach, column(_DISTANCE) < reach, 1)

    def spread(value: Value) -> Value:
        reached = tree.only(points, within)
        low, high = (tree.statistic(reached, value, end) for end in ("Min", "Max"))
        return tree.ramp(value, low, high)

    extent = tree.vector_math("LENGTH", tree.statistic(points, tree.position(), "Range"))
    inputs = {"Vector": tree.position() * (_LOBES / extent) + seed, "Scale": 1}
    lobes = tree.node("ShaderNodeTexNoise", inputs)[0] - 0.5
    chance = tree.random(tree.node("GeometryNodeInputID")[0], seed + 3) - 0.5
    even = spread(column(_DISTANCE))
    # The edge is ragged only once it has left the source.
    order = even + lobes * raggedness * 2 * tree.math("SQRT", even) + chance * width
    points_ = tree.store(points, schema.REMOTENESS, tree.choose(within, spread(order), 2))
    return tree.store(points_, schema.TRAIL, (tree.count(path) > 0) & (reach > 0))


def _with_species(tree: Tree, points: Value, seed: Value) -> Value:
    """Add which plant each point has, and join to them the poses of all the plants."""
    numbers = range(1, MOST_SPECIES + 1)
    poses = [
        tree.geometry_of(tree.input(f"{Input.POSES} {n}", "Object", hide_in_modifier=True))
        for n in numbers
    ]
    shares = [tree.input(f"{Input.SHARE} {n}", "Float", min_value=0) for n in numbers]
    counts, bounds = [tree.count(each, "INSTANCES") for each in poses], list(accumulate(shares))
    draw = tree.random(tree.node("GeometryNodeInputID")[0], seed + 4) * bounds[-1]
    species = sum((draw > bound for bound in bounds[1:-1]), draw > bounds[0])
    points, species = tree.store(points, schema.SPECIES, species), tree.attribute(schema.SPECIES)
    count = tree.by_index(species, counts)
    points = tree.store(points, schema.POSE_COUNT, count - 1)
    points = tree.store(
        points, schema.FIRST_POSE, tree.by_index(species, list(accumulate(counts))) - count
    )
    return tree.joined(tree.only(points, bounds[-1]), *poses)


def _bare(tree: Tree, points: Value) -> Value:
    """Without what only the layout needs, since every frame would copy it."""
    for name in (
        *schema.PINS,
        *schema.SURVEYED,
        schema.REST,
        ground.NORMAL,
        ground.IN_BED,
        _WEIGHT,
    ):
        points = tree.node("GeometryNodeRemoveAttribute", {0: points, "Name": name})[0]
    return points


def build(tree: Tree) -> None:
    tree.input(Input.GEOMETRY, "Geometry")
    inputs = {name: control(tree, FIELD_SETTINGS[name]) for name in CONTROLS}
    live, path, *surveys = (
        tree.input(name, "Object")
        for name in (Input.GROUND, Input.PATH, Input.BED, Input.SURVEY, Input.RENDER_SURVEY)
    )
    (bed, survey, rendered), was = map(tree.geometry_of, surveys), tree.matrix_of(surveys[1])
    still = _source_points(
        tree, *(tree.input(name, "Collection") for name in (Input.PLACES, Input.SHAPES))
    )
    # The wave is laid out on the survey, so sources that ride on the ground are taken back to that.
    back = was @ tree.inverse(tree.matrix_of(live))
    still = tree.moved(still, back @ tree.position(), tree.input(Input.CARRIED, "Bool"))
    painted = ground.with_weights(tree, survey, tree.geometry_of(live), **inputs)
    faces = ground.open_faces(tree, ground.weighted_bed(tree, bed, painted), **inputs)
    salted = inputs | {"seed": inputs["seed"] + _SALTING * tree.input(Input.SALT, "Int")}
    points = ground.surveyed(tree, _scattered(tree, faces, bed, survey, **salted), bed, survey)
    points = _in_wave(
        tree, _varied(tree, points, **inputs), still, tree.geometry_of(path), **inputs
    )
    points = ground.on_ground(tree, points, live, survey, rendered, was, **inputs)
    tree.output(_with_species(tree, _bare(tree, points), inputs["seed"]))
