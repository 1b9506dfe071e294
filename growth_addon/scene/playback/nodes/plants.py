"""One table holds all the plants of a selection, and each keeps its own time.

With one plant, each value here is the same for all rows, and Blender works it out only once.
"""

from __future__ import annotations

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema

_LARGEST = Attribute("largest", "FLOAT")


def _last_plant(tree: Tree, table: Value) -> Value:
    return tree.statistic(table, tree.attribute(schema.PLANT), "Max")


@subgroup
def own_plant(tree: Tree, table: Value) -> Value:
    return tree.choose(_last_plant(tree, table), tree.attribute(schema.PLANT))


def own_branch(tree: Tree) -> Value:
    """A branch's number within its plant, so that its luck does not depend on the neighbours."""
    return tree.attribute(schema.BRANCH) - tree.attribute(schema.FIRST_BRANCH)


@subgroup
def staggered(tree: Tree, table: Value, progress: Value, stagger: Value) -> Value:
    """Each plant's own Progress."""
    last = _last_plant(tree, table)
    spread = stagger * (last > 0)
    start = spread * own_plant(tree, table) / last
    return tree.choose(progress < 1, tree.ramp(progress, start, start + 1 - spread), 1)


@subgroup
def largest_of_group(tree: Tree, table: Value, value: Value, group: Value) -> Value:
    """No node gives the largest of each group's positive values, so the rows are sorted for it."""
    inputs = {0: table, "Sort Weight": group + value / tree.statistic(table, value, "Max") * 0.5}
    ordered = tree.node("GeometryNodeSortElements", inputs)[0]
    lasts = tree.only(ordered, ~tree.at(group + 1, tree.index() + 1).equals(group + 1))
    # A group may have no rows, so each is found by its number and not by its place.
    lasts = tree.moved(tree.store(lasts, _LARGEST, value), tree.vector(group, 0, 0))
    found = tree.node("GeometryNodeSampleNearest", {0: lasts, 1: tree.vector(tree.index(), 0, 0)})
    every = tree.node("GeometryNodeMeshLine", {"Count": tree.statistic(lasts, group, "Max") + 1})[0]
    return tree.sample(every, tree.sample(lasts, tree.attribute(_LARGEST), found[0]), group)


@subgroup
def largest_of_plant(tree: Tree, table: Value, value: Value) -> Value:
    each = largest_of_group(tree, table, value, tree.attribute(schema.PLANT))
    return tree.choose(_last_plant(tree, table), each, tree.statistic(table, value, "Max"))
