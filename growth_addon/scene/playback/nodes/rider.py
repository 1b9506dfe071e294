"""A light modifier for the many small objects of a plant, which read the pose from its lead."""

from __future__ import annotations

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input, Output
from .skin import blended, without_skewed_normals

_START = Attribute("growth_start", "FLOAT4X4")
_YOUTH = Attribute("growth_youth", "FLOAT")
_LAG = Attribute("growth_lag", "FLOAT")


@subgroup
def carrier(tree: Tree, table: Value, clock: Value) -> Value:
    """The pose as instances of nothing: other objects can read those, and they never show."""
    column = tree.attribute

    def own(value: Value) -> Value:
        return tree.sample(table, value, tree.index())

    points = tree.node("GeometryNodePoints", {"Count": tree.count(table)})[0]
    rows = tree.node("GeometryNodeInstanceOnPoints", {0: points})[0]
    inputs = {0: rows, "Transform": own(column(schema.MATRIX))}
    rows = tree.node("GeometryNodeSetInstanceTransform", inputs)[0]
    for name, value in {
        _START: tree.at(column(schema.MATRIX), column(schema.TAIL)),
        _YOUTH: 1 + column(schema.BEGIN) - clock,
        _LAG: column(schema.END) - column(schema.BEGIN),
    }.items():
        rows = tree.store(rows, name, own(value), "INSTANCE")
    return rows


def build(tree: Tree) -> None:
    """Every node here runs for each of thousands of objects, so there are as few as can be."""
    mesh = tree.input(Input.GEOMETRY, "Geometry")
    lead, vertices = (
        tree.input(name, "Object", hide_in_modifier=True) for name in (Input.LEAD, Input.VERTICES)
    )
    first, count, output = (
        tree.input(name, "Int", hide_in_modifier=True)
        for name in (Input.FIRST_VERTEX, Input.VERTEX_COUNT, Input.OUTPUT)
    )
    # Riders whose own meshes cannot hold their binding share one, and each has a run of it.
    bound, index = mesh, first + tree.math("MINIMUM", tree.index(), count - 1)
    for name in (*schema.VERTEX, schema.UNDEFORMED):
        value = tree.sample(tree.geometry_of(vertices), tree.attribute(name), index)
        bound = tree.store(bound, name, value)
    at_rest = tree.store(tree.choose(count, bound, mesh), schema.REST, tree.position())

    row, along = tree.attribute(schema.ROW), tree.attribute(schema.ALONG)
    ends = tree.attribute(_START), tree.node("GeometryNodeInstanceTransform")[0]

    def of_row(values: tuple[Value, ...], row: Value) -> list[Value]:
        return [tree.sample(tree.geometry_of(lead), each, row, "INSTANCE") for each in values]

    youth, lag = of_row((tree.attribute(_YOUTH), tree.attribute(_LAG)), row)
    age = 1 - tree.math("MULTIPLY_ADD", lag, along, youth, clamp=True)
    mesh = tree.store(at_rest, schema.AGE, age)
    outward = tree.matrix_of(lead, "RELATIVE")
    rest = tree.inverse(outward) @ tree.position()
    start, end = of_row(ends, row)
    place = blended(tree, start, end, along, rest)
    partner, lean = tree.attribute(schema.PARTNER), tree.attribute(schema.LEAN)
    start, end = of_row(ends, tree.math("FLOOR", partner))
    other = tree.mix(place, blended(tree, start, end, tree.math("FRACT", partner), rest), lean)
    place = tree.choose(tree.statistic(at_rest, lean, "Max"), other, place)
    mesh = tree.moved(mesh, outward @ place, row + 1)
    skewed = tree.input(Input.SKEWED, "Bool", hide_in_modifier=True)
    mesh = without_skewed_normals(tree, mesh, skewed)
    tree.output(tree.choose(output.equals(Output.AT_REST), at_rest, mesh))
