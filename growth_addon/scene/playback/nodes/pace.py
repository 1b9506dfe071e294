"""Even Pace: the clock at which the plant has a given share of its size."""

from __future__ import annotations

from ....core.parts.kinds import Kind
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .develop import developed_size, opened
from .extend import extended_girth, inflation
from .plants import own_plant

_MOMENTS = 32  # at which the size is measured
_EVENNESS = 0.7  # the rest of the time stays as it was, for changes of shape that are none of size
_BUD = 0.9  # of its area, which a closed petal hides
_SIZE = Attribute("size", "FLOAT")


def _accumulated(tree: Tree, value: Value | float, group: Value) -> list[Value]:
    """Within each group: the sum up to and with each row, that without it, and the total."""
    return tree.node("GeometryNodeAccumulateField", {0: value, 1: group})


@subgroup
def evened(
    tree: Tree,
    table: Value,
    progress: Value,
    develop: Value,
    inflate: Value,
    youth: Value,
    bloom: Value,
    girth: Value,
    tip_length: Value,
    tip_shape: Value,
) -> Value:
    column, area = tree.attribute, tree.attribute(schema.AREA)
    inputs = {0: tree.only(table, area), "Amount": _MOMENTS}
    rows, moment = tree.node("GeometryNodeDuplicateElements", inputs)
    clock = (moment + 1) / _MOMENTS
    reach, thickness = developed_size(tree, clock, clock, youth, girth, tip_length, tip_shape)
    filled = tree.choose(
        inflate,
        inflation(tree, clock, column(schema.ROW_GRADIENT), column(schema.SHORTFALL)),
        extended_girth(tree, clock, tip_shape, girth),
    )
    # A bud that opens is a large change to the eye, though none of area.
    bud = column(schema.ROW_KIND).equals(Kind.PETAL) * _BUD * ~opened(tree, clock, bloom)
    shown = tree.choose(
        develop, reach * thickness * ~bud, filled * tree.choose(column(schema.RIGID), filled, 1)
    )
    plant = column(schema.PLANT)
    total = _accumulated(tree, shown * area, plant * _MOMENTS + moment)[2]
    seen = tree.ramp(tree.math("SQRT", total), column(schema.HIDDEN), 1)
    rows = tree.store(rows, _SIZE, tree.mix(clock, seen, _EVENNESS))
    # The copies of a plant's first row are the moments in order, and each is passed by some share.
    rows = tree.only(rows, _accumulated(tree, 1, plant)[0] < _MOMENTS + 0.5)
    size = column(_SIZE)
    passed = tree.ramp(progress, tree.at(size, tree.index() - 1) * (moment > 0), size)
    clocks = _accumulated(tree, passed, plant)[2] / _MOMENTS
    clock = tree.sample(rows, clocks, own_plant(tree, table) * _MOMENTS)
    return tree.choose((progress < 1) & tree.count(rows), clock, progress)
