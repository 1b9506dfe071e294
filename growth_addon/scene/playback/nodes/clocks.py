"""Leaves, blooms and fruit each have a control that holds them back, whatever Progress allows."""

from __future__ import annotations

from ....core.motion.unfolding import FIRST_BLOOM, FIRST_PETAL_OPENS, LAST_BLOOM
from ....core.parts.kinds import Kind
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .plants import largest_of_group

_GROUPS = 4  # for each plant: its stems, and a kind for each control
_BLOOMS_APART = 0.3  # of Bloom Open: how much later than the first bloom the last one starts


@subgroup
def any_held(
    tree: Tree,
    leaf_progress: Value,
    bloom_progress: Value,
    bloom_open: Value,
    fruit_progress: Value,
) -> Value:
    return leaf_progress * bloom_progress * bloom_open * fruit_progress < 1


@subgroup
def held_back(
    tree: Tree,
    table: Value,
    clock: Value,
    inflate: Value,
    leaf_progress: Value,
    bloom_progress: Value,
    fruit_progress: Value,
) -> Value:
    """Each row's own clock. A control runs it from when the first of its kind appears."""
    column, kind = tree.attribute, tree.attribute(schema.ROW_KIND)
    # A crown stands for foliage.
    kind = tree.choose(kind.equals(Kind.CROWN), Kind.LEAF, kind)
    controls = {Kind.LEAF: leaf_progress, Kind.PETAL: bloom_progress, Kind.FRUIT: fruit_progress}
    withheld = sum(kind.equals(each) * ~control for each, control in controls.items())
    start = (column(schema.END) - column(schema.LAG) * column(schema.DURATION)) | 0
    longest = largest_of_group(tree, table, ~start, column(schema.PLANT) * _GROUPS + kind)
    own = tree.math("MINIMUM", clock, 1 - withheld * (longest | inflate))
    return tree.choose(leaf_progress * bloom_progress * fruit_progress < 1, own, clock)


@subgroup
def shut(tree: Tree, bloom_open: Value) -> Value:
    """How far Bloom Open keeps each row of a bloom closed."""
    column = tree.attribute
    turn = tree.ramp(column(schema.ONSET), FIRST_BLOOM, LAST_BLOOM) * _BLOOMS_APART
    inner = tree.ramp(column(schema.OPENING), FIRST_PETAL_OPENS, 1)
    opened = tree.ramp(tree.ramp(bloom_open, turn, 1), inner, 1, smooth=True)
    return tree.choose(bloom_open < 1, column(schema.ROW_KIND).equals(Kind.PETAL) * ~opened)
