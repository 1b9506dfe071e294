"""Sums and products along each row's path from its root, by pointer doubling."""

from __future__ import annotations

from collections.abc import Callable

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema

_ABOVE = Attribute("above", "INT")  # the ancestor reached so far, counted from one; 0 is none


def along_paths(
    tree: Tree, table: Value, name: Attribute, combine: Callable[[Value, Value], Value]
) -> Value:
    """Replace a column by `combine(what the ancestors come to, own value)`."""
    own, parent, above = (tree.attribute(column) for column in (name, schema.PARENT, _ABOVE))
    # Leaves come last and may be most of the rows. They carry nothing, so one step does for them.
    carriers = tree.only(table, tree.index() < tree.statistic(table, parent, "Max") + 1)

    def doubled(rows: Value) -> Value:
        rows = tree.store(rows, name, combine(tree.at(own, above - 1), own), selection=above)
        return tree.store(rows, _ABOVE, tree.at(above, above - 1))

    passes = tree.sample(table, tree.attribute(schema.DOUBLINGS), 0)
    carriers = tree.repeat(passes, tree.store(carriers, _ABOVE, parent + 1), doubled)
    total = combine(tree.sample(carriers, own, parent), own)
    return tree.store(table, name, total, selection=parent + 1)
