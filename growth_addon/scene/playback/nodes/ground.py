"""Keep a field's plants at their places on a ground that moves, bends or is subdivided anew.

Places are drawn on the bed, which is the ground as it was at Scatter. A survey is a copy of the
ground's present topology, laid on the bed. Each place is pinned to a triangle of a survey, and
follows the ground's own vertices of the same numbers.
"""

from __future__ import annotations

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input

GAP = Attribute("growth_gap", "FLOAT")
NORMAL = Attribute("growth_normal", "FLOAT_VECTOR")
IN_BED = Attribute("growth_in_bed", "FLOAT_VECTOR")
ALIKE = 0.03  # of a ground's size: what lies this near to it counts as on it
_ROUNDING = 0.08  # of its area: what a ground's corners lose to subdivision
_CLEAR = 1e-5  # of the ground's size: a ray starts this far above its own face
_STEEPEST = 0.2  # the upward part of a normal below which a face is a wall

Corners = tuple[Value, Value, Value]


def nearest_on(tree: Tree, mesh: Value, value: Value, place: Value) -> Value:
    inputs = {"Mesh": mesh, "Value": value, "Sample Position": place}
    return tree.node("GeometryNodeSampleNearestSurface", inputs, data_type=value.data_type)[0]


def _corners(tree: Tree, mesh: Value, value: Value) -> Corners:
    first, second, third = (tree.sample(mesh, value, tree.attribute(c)) for c in schema.PINS[:3])
    return first, second, third


def _between(tree: Tree, corners: Corners) -> Value:
    _, second, third = tree.components(tree.attribute(schema.PIN))
    return corners[0] + (corners[1] - corners[0]) * second + (corners[2] - corners[0]) * third


def _normal(tree: Tree, corners: Corners) -> Value:
    return tree.vector_math("CROSS_PRODUCT", corners[1] - corners[0], corners[2] - corners[0])


def _pinned(tree: Tree, points: Value, survey: Value) -> Value:
    for name in schema.PINS:
        found = nearest_on(tree, survey, tree.attribute(name), tree.attribute(IN_BED))
        points = tree.store(points, name, found)
    return points


@subgroup
def with_weights(
    tree: Tree, survey: Value, live: Value, density_group: Value, wave_group: Value
) -> Value:
    """Paint shows at once while the ground has the survey's vertices. Else the survey's holds."""
    fits = tree.count(live).equals(tree.count(survey))
    for stored, name in ((schema.DENSITY, density_group), (schema.WAVE, wave_group)):
        painted = tree.store(survey, stored, tree.sample(live, tree.attribute(name), tree.index()))
        survey = tree.choose(fits & tree.has(live, name), painted, survey)
    return survey


@subgroup
def weighted_bed(tree: Tree, bed: Value, survey: Value) -> Value:
    """Until the ground gets another topology, its survey is the bed."""
    for name in (schema.DENSITY, schema.WAVE):
        weights = nearest_on(tree, survey, tree.attribute(name), tree.position())
        bed = tree.store(bed, name, weights)
    return tree.choose(tree.count(bed), bed, survey)


@subgroup
def open_faces(tree: Tree, bed: Value, align: Value) -> Value:
    """Upright plants keep off walls and undersides, unless the ground is nothing else."""
    rise = tree.components(tree.node("GeometryNodeInputNormal")[0])[2]
    size = tree.vector_math("LENGTH", tree.statistic(bed, tree.position(), "Range"))
    up = tree.vector(0, 0, 1)

    def above(place: Value) -> list[Value]:
        ray = {"Source Position": place + up * (size * _CLEAR), "Ray Direction": up}
        return tree.node("GeometryNodeRaycast", {0: bed, **ray, "Ray Length": size})

    covered, hit, its_normal, *_ = above(tree.position())
    # In a solid that is inside out, the underside faces up at a top which faces down.
    inside_out = (tree.components(its_normal)[2] < 0) & ~above(hit)[0]
    underside = covered & ((rise < 0) | inside_out)
    level = tree.only(bed, tree.math("ABSOLUTE", rise) > _STEEPEST, "FACE")
    inputs = {"Geometry": level, "Attribute": rise}
    faces_down = tree.named("GeometryNodeAttributeStatistic", "Min", inputs, domain="FACE") < 0
    tops = tree.choose(faces_down, tree.only(level, ~underside, "FACE"), level)
    return tree.choose((align < 0.5) & (tree.count(tops) > 0), tops, bed)


def area_of(tree: Tree, mesh: Value, weight: Value | float = 1) -> Value:
    inputs = {"Geometry": mesh, "Attribute": tree.node("GeometryNodeInputMeshFaceArea")[0] * weight}
    return tree.named("GeometryNodeAttributeStatistic", "Sum", inputs, domain="FACE")


@subgroup
def lost_share(tree: Tree, bed: Value, survey: Value) -> Value:
    """How much of the bed the ground has lost. More places are drawn to make up for it."""
    lost = ~(area_of(tree, survey) / area_of(tree, bed))
    return lost * (lost > _ROUNDING) * (tree.count(bed) > 0)


@subgroup
def on_what_is_left(tree: Tree, points: Value, bed: Value, survey: Value) -> Value:
    """Without the places on faces that have been deleted since."""
    place = tree.position()
    size = tree.vector_math("LENGTH", tree.statistic(bed, place, "Range"))
    gap = tree.vector_math("DISTANCE", place, nearest_on(tree, survey, place, place))
    return tree.choose(tree.count(bed), tree.only(points, gap < ALIKE * size), points)


@subgroup
def surveyed(tree: Tree, points: Value, bed: Value, survey: Value) -> Value:
    """Pin places on the bed to the survey, and put them where it found the ground."""
    points = tree.store(points, IN_BED, tree.position())
    points = tree.choose(tree.count(bed), _pinned(tree, points, survey), points)
    corners = _corners(tree, survey, tree.attribute(schema.REST))
    return tree.moved(tree.store(points, NORMAL, _normal(tree, corners)), _between(tree, corners))


def _aligned(tree: Tree, rotation: Value, share: Value | float, direction: Value) -> Value:
    inputs = {"Rotation": rotation, "Factor": share, "Vector": direction}
    return tree.node("FunctionNodeAlignRotationToVector", inputs)[0]


@subgroup
def _carried(
    tree: Tree, points: Value, survey: Value, live: Value, matrix: Value, align: Value
) -> Value:
    """Each plant goes and turns with its triangle, and is then stood up as far as it should be."""
    column = tree.attribute
    first, second, third = (matrix @ corner for corner in _corners(tree, live, tree.position()))
    now, in_bed = (first, second, third), _corners(tree, survey, tree.position())
    # A sheet whose normals point down carries upright plants on its other side.
    side = tree.choose((align < 0.5) & (tree.components(column(NORMAL))[2] < 0), -1, 1)

    def axes(corners: Corners) -> Value:
        inputs = {0: _normal(tree, corners) * side, 1: corners[1] - corners[0]}
        return tree.node("FunctionNodeAxesToRotation", inputs)[0]

    def then(first: Value, second: Value) -> Value:
        return tree.node("FunctionNodeRotateRotation", {0: first, 1: second})[0]

    turn = _aligned(tree, column(schema.PLANT_TURN), 1, _normal(tree, in_bed) * side)
    turn = then(
        then(turn, tree.node("FunctionNodeInvertRotation", {0: axes(in_bed)})[0]), axes(now)
    )
    turn = _aligned(tree, turn, ~align, tree.vector(0, 0, 1))
    # Rounding leaves a trace of a lean, so an upright plant keeps only its heading.
    x, y, _ = tree.components(tree.node("FunctionNodeRotateVector", {0: (1, 0, 0), 1: turn})[0])
    turn = tree.choose(align, turn, tree.rotation(tree.vector(0, 0, tree.math("ARCTAN2", y, x))))
    return tree.moved(tree.store(points, schema.PLANT_TURN, turn), _between(tree, now))


@subgroup
def on_ground(
    tree: Tree,
    points: Value,
    ground: Value,
    survey: Value,
    rendered: Value,
    was: Value,
    align: Value,
) -> Value:
    """`was` is the ground's matrix when it was surveyed."""
    live = tree.part(tree.geometry_of(ground), "Mesh")
    count = tree.count(live)
    as_shown = count.equals(tree.count(survey))
    as_rendered = (count > 0) & count.equals(tree.count(rendered)) & ~as_shown
    fits = as_shown | as_rendered
    points = tree.choose(as_rendered, _pinned(tree, points, rendered), points)
    survey = tree.choose(as_rendered, rendered, survey)
    # A ground that fits neither survey gets its plants as they were, at its nearest points.
    last = tree.moved(survey, tree.inverse(was) @ tree.attribute(schema.REST))
    matrix = tree.choose(count, tree.matrix_of(ground), was)
    points = _carried(tree, points, survey, tree.choose(fits, live, last), matrix, align)
    nearest = nearest_on(
        tree, tree.moved(live, matrix @ tree.position()), tree.position(), tree.position()
    )
    return tree.choose(fits | (count < 1), points, tree.moved(points, nearest))


def build_reading(tree: Tree) -> None:
    """For a survey: an object's own faces, without its instances, and the weights of two groups."""
    tree.input(Input.GEOMETRY, "Geometry")
    mesh = tree.part(tree.geometry_of(tree.input(Input.GROUND, "Object")), "Mesh")
    for stored in (schema.DENSITY, schema.WAVE):
        mesh = tree.store(mesh, stored, tree.attribute(tree.input(stored, "String")))
    tree.output(mesh)


def build_laying(tree: Tree) -> None:
    """Lay a new survey on the bed by way of an earlier one, and note each vertex's gap to that.

    The object's matrix takes the ground from where the earlier one found it to where it is now.
    """
    survey = tree.input(Input.GEOMETRY, "Geometry")
    earlier, rest = (
        tree.geometry_of(tree.input(Input.SURVEY, "Object")),
        tree.attribute(schema.REST),
    )
    shift = tree.matrix_of() @ rest
    earlier = tree.moved(tree.store(earlier, IN_BED, tree.position()), shift)
    survey, place = tree.moved(survey, rest), tree.position()

    gap = tree.vector_math("DISTANCE", place, nearest_on(tree, earlier, place, place))
    laid = nearest_on(tree, earlier, tree.attribute(IN_BED), place)
    tree.output(tree.moved(tree.store(survey, GAP, gap), laid))
