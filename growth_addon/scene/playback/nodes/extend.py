"""The styles that keep to the finished shape: Extend and Inflate."""

from __future__ import annotations

from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema

_SHARPEST = 16  # a needle is this many times thinner than a dome, just behind the front
_ROOT_SPEED = 3  # in Inflate, the root fills out this many times as fast as the farthest tip


@subgroup
def tip_profile(tree: Tree, filled: Value, tip_shape: Value) -> Value:
    """Thickness, from the share of its duration that a place has had."""
    filled = filled * (2 - filled)
    sharpness = tree.math("POWER", _SHARPEST, 0.5 - tip_shape)
    return filled / tree.math("MULTIPLY_ADD", filled, 1 - sharpness, sharpness)


def front_reach(tree: Tree, clock: Value) -> Value:
    """The share of each row's segment that the front has passed."""
    begin, end = tree.attribute(schema.BEGIN), tree.attribute(schema.END)
    return tree.choose(clock < end, tree.ramp(clock, begin, end), 1)


def _thinning(tree: Tree, clock: Value, girth: Value) -> Value:
    return girth * (1 - clock) * ~tree.attribute(schema.RIGID)


@subgroup
def extended_girth(tree: Tree, clock: Value, tip_shape: Value, girth: Value) -> Value:
    age = clock - tree.attribute(schema.END)
    filled = tree.math("DIVIDE", age, tree.attribute(schema.DURATION), clamp=True)
    return tip_profile(tree, filled, tip_shape) * (1 - _thinning(tree, clock, girth))


@subgroup
def extended_rows(tree: Tree, table: Value, clock: Value, tip_shape: Value, girth: Value) -> Value:
    table = tree.store(table, schema.GIRTH, extended_girth(tree, clock, tip_shape, girth))
    return tree.store(table, schema.REACH, front_reach(tree, clock))


@subgroup
def extended_vertices(
    tree: Tree,
    mesh: Value,
    table: Value,
    clock: Value,
    skinned: Value,
    tip_shape: Value,
    girth: Value,
) -> Value:
    """Each vertex fills out by its own age, so a tip is as smooth as the mesh however short it is.

    Each sample is arranged so that zero means fully grown: a vertex that stays put has no row.
    """
    column = tree.attribute
    row, along, age = column(schema.ROW), column(schema.ALONG), column(schema.AGE)
    haste = tree.sample(table, 1 / column(schema.DURATION) - 1, row)
    filled = tip_profile(tree, tree.math("MULTIPLY_ADD", age, haste, age, clamp=True), tip_shape)
    thinning = tree.sample(table, _thinning(tree, clock, girth), row)
    filled = tree.choose(girth, filled * (1 - thinning), filled)
    start = tree.at(column(schema.HEAD), column(schema.TAIL))

    def anchor(row: Value, along: Value) -> Value:
        origin, span = (tree.sample(table, v, row) for v in (start, column(schema.HEAD) - start))
        return tree.vector_math("MULTIPLY_ADD", span, along, origin)

    # Moving all vertices is quicker than first working out which need it.
    mesh = tree.moved(mesh, tree.mix(anchor(row, along), tree.position(), filled | skinned))
    # Few vertices lie near a seam, so their extra work is a step of its own.
    partner, lean = column(schema.PARTNER), column(schema.LEAN)
    across = anchor(tree.math("FLOOR", partner), tree.math("FRACT", partner)) - anchor(row, along)
    shift = across * (lean * (1 - (filled | skinned)))
    return tree.moved(mesh, tree.position() + shift, lean)


def inflation_speed(tree: Tree, gradient: Value, shortfall: Value) -> Value:
    return _ROOT_SPEED - (_ROOT_SPEED - 1) * (gradient / ~shortfall)


def inflation(tree: Tree, clock: Value, gradient: Value, shortfall: Value) -> Value:
    return tree.math("MULTIPLY", clock, inflation_speed(tree, gradient, shortfall), clamp=True)


@subgroup
def inflated_rows(tree: Tree, table: Value, clock: Value) -> Value:
    filled = inflation(tree, clock, *map(tree.attribute, (schema.ROW_GRADIENT, schema.SHORTFALL)))
    table = tree.store(tree.store(table, schema.GIRTH, filled), schema.REACH, 1.0)
    # Here age is how full a place is.
    table = tree.store(table, schema.END, clock - tree.attribute(schema.GIRTH))
    begin = tree.at(tree.attribute(schema.END), tree.attribute(schema.TAIL))
    return tree.store(table, schema.BEGIN, begin)


@subgroup
def inflated_vertices(tree: Tree, mesh: Value, table: Value, clock: Value) -> Value:
    row = tree.attribute(schema.ROW)
    clock, shortfall = (
        tree.sample(table, v, row) for v in (clock - 1, tree.attribute(schema.SHORTFALL))
    )
    filled = inflation(tree, 1 + clock, tree.attribute(schema.GRADIENT), shortfall)
    shift = tree.attribute(schema.DISPLACEMENT) * (1 - filled)
    return tree.moved(tree.store(mesh, schema.AGE, filled), tree.position() + shift)
