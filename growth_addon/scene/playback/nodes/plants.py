"""One table holds all the plants of a selection, and each keeps its own time.

With one plant, each value here is the same for all rows, and Blender works it out only once.
"""

from __future__ import annotations

from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema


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
def largest_of_plant(tree: Tree, table: Value, value: Value) -> Value:
    """No node gives the largest value of each group, so the rows are sorted for it."""
    plant, largest = tree.attribute(schema.PLANT), tree.statistic(table, value, "Max")
    inputs = {0: table, "Sort Weight": plant + value / largest * 0.5}
    ordered = tree.node("GeometryNodeSortElements", inputs)[0]
    lasts = tree.only(ordered, ~tree.at(plant + 1, tree.index() + 1).equals(plant + 1))
    return tree.choose(_last_plant(tree, table), tree.sample(lasts, value, plant), largest)
