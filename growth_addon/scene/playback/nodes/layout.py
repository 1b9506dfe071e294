"""Where a field's plants stand, and their order in the wave. It does not depend on time."""

from __future__ import annotations

from itertools import accumulate
from math import tau

from ....errors import MOST_SPECIES
from ....settings import FIELD_SETTINGS
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input
from .growth import control
from .source import realize

CONTROLS = ("count", "density_group", "spacing", "seed", "size_min", "size_max", "turn", "align",
            "wave", "reach", "wave_group", "wave_direction", "width", "raggedness")  # fmt: skip
_NORMAL = Attribute("growth_normal", "FLOAT_VECTOR")
_WEIGHT = Attribute("growth_weight", "FLOAT")
_DISTANCE = Attribute("growth_distance", "FLOAT")
_ROUND = Attribute("growth_round", "INT")
_SPARE = 1.1, 100  # times and plus: how many points are drawn, so that enough are left to count
_CROWDED = 6  # times as many again, where a spacing will thin them
_CLEAR = 1e-5  # of the ground's size: a ray starts this far above its own face
_LOBES = 5  # across the field, of a ragged wave
_STRETCHES = 12  # of a path, which may pass one place in several
_CURVE_POINTS = 400  # on each spline of a source


@subgroup
def _open_ground(tree: Tree, ground: Value, align: Value) -> Value:
    """Its faces, less the underside of a slab if plants stand upright: they would come through."""
    mesh = tree.part(realize(tree, tree.geometry_of(ground, "RELATIVE"), 0), "Mesh")
    x, y, z = (
        tree.node("FunctionNodeTransformDirection", {0: axis, 1: tree.matrix_of(ground)})[0]
        for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    )
    mirrored = tree.vector_math("DOT_PRODUCT", tree.vector_math("CROSS_PRODUCT", x, y), z) < 0
    mesh = tree.choose(mirrored, tree.node("GeometryNodeFlipFaces", {0: mesh})[0], mesh)
    down = tree.components(tree.node("GeometryNodeInputNormal")[0])[2] < 0
    size = tree.vector_math("LENGTH", tree.statistic(mesh, tree.position(), "Range"))
    up = tree.vector(0, 0, 1)
    ray = {"Source Position": tree.position() + up * (size * _CLEAR), "Ray Direction": up}
    covered = tree.node("GeometryNodeRaycast", {0: mesh, **ray, "Ray Length": size})[0]
    tops = tree.only(mesh, ~(down & covered), "FACE")
    return tree.choose((align < 0.5) & tree.statistic(mesh, down, "Max"), tops, mesh)


@subgroup
def _scattered(
    tree: Tree, ground: Value, count: Value, density_group: Value, spacing: Value, seed: Value
) -> Value:
    weight = tree.choose(tree.has(ground, density_group), tree.attribute(density_group), 1)
    # Spaced points are first drawn at the greatest density on every face, so that is kept low.
    weight = (weight | 0) / tree.statistic(ground, weight, "Max")
    ground, weight = tree.store(ground, _WEIGHT, weight, "CORNER"), tree.attribute(_WEIGHT)
    area = tree.node("GeometryNodeInputMeshFaceArea")[0]
    inputs = {"Geometry": ground, "Attribute": area * weight}
    total = tree.named("GeometryNodeAttributeStatistic", "Sum", inputs, domain="FACE")
    density, kind = (count * _SPARE[0] + _SPARE[1]) / total, "GeometryNodeDistributePointsOnFaces"
    loose = tree.node(kind, {0: ground, "Density": density * weight, "Seed": seed})
    inputs = {"Distance Min": spacing, "Density Max": density * _CROWDED, "Density Factor": weight}
    inputs["Selection"] = weight
    spaced = tree.node(kind, {0: ground, "Seed": seed, **inputs}, distribute_method="POISSON")
    points = tree.choose(
        spacing, *(tree.store(each[0], _NORMAL, each[1]) for each in (spaced, loose))
    )
    order = tree.random(tree.node("GeometryNodeInputID")[0], seed)
    points = tree.node("GeometryNodeSortElements", {0: points, "Sort Weight": order})[0]
    return tree.only(points, tree.index() < count)


@subgroup
def _varied(
    tree: Tree,
    points: Value,
    seed: Value,
    size_min: Value,
    size_max: Value,
    turn: Value,
    align: Value,
) -> Value:
    identity, up = tree.node("GeometryNodeInputID")[0], tree.vector(0, 0, 1)
    points = tree.store(
        points, schema.PLANT_SIZE, tree.mix(size_min, size_max, tree.random(identity, seed + 1))
    )
    about_stem = tree.rotation(up * ((tree.random(identity, seed + 2) - 0.5) * turn * (tau / 360)))
    inputs = {"Rotation": about_stem, "Factor": align, "Vector": tree.attribute(_NORMAL)}
    return tree.store(
        points, schema.PLANT_TURN, tree.node("FunctionNodeAlignRotationToVector", inputs)[0]
    )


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
    wave_group: Value,
    wave_direction: Value,
    width: Value,
    raggedness: Value,
    seed: Value,
) -> Value:
    column, choices = tree.attribute, FIELD_SETTINGS["wave"].choices
    from_source, by_group = (wave.equals(choices.index(name)) for name in ("SOURCE", "GROUP"))
    along = tree.vector_math("DOT_PRODUCT", tree.position(), tree.heading(wave_direction))
    others = tree.store(points, _DISTANCE, tree.choose(by_group, ~column(wave_group), along))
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


def build(tree: Tree) -> None:
    tree.input(Input.GEOMETRY, "Geometry")
    inputs = {name: control(tree, FIELD_SETTINGS[name]) for name in CONTROLS}
    ground, path = (tree.input(name, "Object") for name in (Input.GROUND, Input.PATH))
    still = _source_points(
        tree, *(tree.input(name, "Collection") for name in (Input.PLACES, Input.SHAPES))
    )
    ground = _open_ground(tree, ground, **inputs)
    points = _varied(tree, _scattered(tree, ground, **inputs), **inputs)
    points = _in_wave(tree, points, still, tree.geometry_of(path), **inputs)
    tree.output(_with_species(tree, points, inputs["seed"]))
