"""Even Pace: the clock at which the plant has a given share of its size."""

from __future__ import annotations

from ....core.parts.kinds import Kind
from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .develop import developed_size, opened
from .extend import extended_girth, inflation

_MOMENTS = 32  # at which the size is measured
_EVENNESS = 0.7  # the rest of the time stays as it was, for changes of shape that are none of size
_BUD = 0.9  # of its area, which a closed petal hides
_SIZE = Attribute("size", "FLOAT")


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
    reach, thickness = developed_size(tree, clock, youth, girth, tip_length, tip_shape)
    filled = tree.choose(
        inflate,
        inflation(tree, clock, column(schema.ROW_GRADIENT)),
        extended_girth(tree, clock, tip_shape, girth),
    )
    # A bud that opens is a large change to the eye, though none of area.
    bud = column(schema.ROW_KIND).equals(Kind.PETAL) * _BUD * ~opened(tree, clock, bloom)
    shown = tree.choose(
        develop, reach * thickness * ~bud, filled * tree.choose(column(schema.RIGID), filled, 1)
    )
    total = tree.node("GeometryNodeAccumulateField", {0: shown * area, 1: moment})[2]
    rows = tree.store(rows, _SIZE, tree.mix(clock, tree.math("SQRT", total), _EVENNESS))
    # The copies of the first row are the moments in order, and each is passed by some share.
    size = column(_SIZE)
    passed = tree.ramp(progress, tree.at(size, tree.index() - 1), size) * (tree.index() < _MOMENTS)
    clock = tree.statistic(rows, passed, "Sum") / _MOMENTS
    return tree.choose((progress < 1) & tree.count(rows), clock, progress)
