"""Have vertices and instances follow the posed table: linear blend skinning."""

from __future__ import annotations

from collections.abc import Callable

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema

_CUSTOM_NORMAL = Attribute("custom_normal", "FLOAT_VECTOR")
_ROUNDING = 1e-3

RowValue = Callable[[Value, Value], Value]  # a field of the table, at a row


def age_at(tree: Tree, of_row: RowValue, clock: Value, row: Value, along: Value) -> Value:
    """Arranged so that what has no row is as old as can be."""
    begin, end = tree.attribute(schema.BEGIN), tree.attribute(schema.END)
    youth = of_row(1 + begin - clock, row)
    return 1 - tree.math("MULTIPLY_ADD", of_row(end - begin, row), along, youth, clamp=True)


def blended(tree: Tree, start: Value, end: Value, along: Value, rest: Value) -> Value:
    """Written so that it is exact where both matrices agree, as on a collapsed face."""
    first = start @ rest
    return tree.vector_math("MULTIPLY_ADD", end @ rest - first, along, first)


@subgroup
def aged(tree: Tree, mesh: Value, table: Value, clock: Value) -> Value:
    row, along = tree.attribute(schema.ROW), tree.attribute(schema.ALONG)
    age = age_at(tree, lambda value, row: tree.sample(table, value, row), clock, row, along)
    return tree.store(mesh, schema.AGE, age)


@subgroup
def skinned_vertices(tree: Tree, mesh: Value, table: Value, every: Value, organs: Value) -> Value:
    """Move `every` vertex that has a row, or else only some `organs`."""
    column = tree.attribute
    ends = tree.at(column(schema.MATRIX), column(schema.TAIL)), column(schema.MATRIX)

    def placed(row: Value, along: Value, rest: Value) -> Value:
        start, end = (tree.sample(table, matrix, row) for matrix in ends)
        return blended(tree, start, end, along, rest)

    row, partner, lean = column(schema.ROW), column(schema.PARTNER), column(schema.LEAN)
    bound = tree.node("FunctionNodeCompare", {0: row, 1: -1}, data_type="INT")[0]
    selection = tree.choose(every, bound, organs)
    mesh = tree.moved(mesh, placed(row, column(schema.ALONG), tree.position()), selection)
    # Few vertices lie near a seam, so their extra work is a step of its own.
    other = placed(tree.math("FLOOR", partner), tree.math("FRACT", partner), column(schema.REST))
    return tree.moved(mesh, tree.mix(tree.position(), other, lean), tree.choose(every, lean, 0))


@subgroup
def skinned_instances(tree: Tree, instances: Value, table: Value, clock: Value) -> Value:
    row = tree.attribute(schema.ROW)
    age = 1 - tree.math(
        "ADD", tree.sample(table, 1 + tree.attribute(schema.END) - clock, row), 0, clamp=True
    )
    instances = tree.store(instances, schema.AGE, age, "INSTANCE")
    return tree.placed(instances, tree.sample(table, tree.attribute(schema.MATRIX), row), row + 1)


@subgroup
def turned_normals(tree: Tree, mesh: Value, table: Value) -> Value:
    """Custom normals that are stored as plain vectors, which would not follow their faces."""
    stored = tree.attribute(_CUSTOM_NORMAL)
    # The usual kind is two large whole numbers, relative to the faces.
    plain = tree.sample(
        mesh, tree.math("COMPARE", tree.vector_math("LENGTH", stored), 1, 0.01), 0, "CORNER"
    )
    inverse = tree.inverse(tree.attribute(schema.MATRIX))
    transposed = tree.node("FunctionNodeTransposeMatrix", {0: inverse})[0]
    row = tree.attribute(schema.ROW)
    inputs = {0: stored, 1: tree.sample(table, transposed, row)}
    turned = tree.vector_math("NORMALIZE", tree.node("FunctionNodeTransformDirection", inputs)[0])
    return tree.choose(plain, tree.store(mesh, _CUSTOM_NORMAL, turned, "CORNER", row + 1), mesh)


def without_skewed_normals(tree: Tree, mesh: Value, skewed: Value) -> Value:
    """Custom normals keep their angles to the faces in the object's space. Where that is much
    stretched, a face that turns sends them into the surface, and the plain ones look better."""
    return tree.choose(skewed, _plain_while_moved(tree, mesh), mesh)


@subgroup
def _plain_while_moved(tree: Tree, mesh: Value) -> Value:
    rest = tree.attribute(schema.REST)
    moved = tree.statistic(mesh, tree.vector_math("DISTANCE", tree.position(), rest), "Max")
    size = tree.statistic(mesh, tree.vector_math("LENGTH", rest), "Max")
    return with_plain_normals(tree, mesh, moved > size * _ROUNDING)


def with_plain_normals(tree: Tree, mesh: Value, wanted: Value) -> Value:
    plain = tree.node("GeometryNodeRemoveAttribute", {0: mesh, "Name": _CUSTOM_NORMAL})[0]
    custom = tree.has(mesh, _CUSTOM_NORMAL, "CORNER")
    return tree.choose(tree.choose(custom, wanted > 0, False), plain, mesh)
