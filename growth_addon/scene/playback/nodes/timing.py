"""When the front passes each row."""

from __future__ import annotations

from operator import add

from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .paths import along_paths

_FASTEST = 3  # with full Speed Variation a branch is up to this many times faster or slower
_LONGEST_WAIT = 0.3  # of the growing time, with full Delay Variation
_HAIR = 1.00001  # times run this much short, so that rounding leaves nothing unfinished at the end


@subgroup
def eased(tree: Tree, progress: Value, ease_in: Value, ease_out: Value) -> Value:
    """A cubic from 0 to 1 whose slope at each end is one less the easing there."""
    done = tree.math("ADD", progress, 0, clamp=True)
    left = 1 - done
    return done + done * left * (ease_out * done - ease_in * left)


@subgroup
def front_times(
    tree: Tree,
    table: Value,
    finish_together: Value,
    delay_variation: Value,
    speed_variation: Value,
    seed: Value,
    painted_delay: Value,
) -> Value:
    """Add `end`, in the time that the longest path takes with no delays."""
    column, branch = tree.attribute, tree.attribute(schema.BRANCH)
    pace = tree.math("POWER", _FASTEST, speed_variation * (tree.random(branch, seed * 2) * 2 - 1))
    step = tree.choose(finish_together, column(schema.STEP_TOGETHER), column(schema.STEP))
    chance = tree.random(branch, seed * 2 + 1) * column(schema.SPROUTS)
    wait = delay_variation * _LONGEST_WAIT * chance + painted_delay * column(schema.DELAY)
    return along_paths(tree, tree.store(table, schema.END, step * pace + wait), schema.END, add)


@subgroup
def extend_times(
    tree: Tree, table: Value, tip_length: Value, leaf_delay: Value, leaf_duration: Value
) -> Value:
    """Add `begin` and `duration`, and scale all so that the last row is full at 1."""
    column = tree.attribute
    end = column(schema.END) + leaf_delay * (column(schema.ROW_KIND) > 0)
    duration = tree.choose(column(schema.RIGID), leaf_duration, tip_length) * column(schema.SPREAD)
    total = tree.statistic(table, end + duration, "Max") * _HAIR
    table = tree.store(table, schema.DURATION, duration / total)
    table = tree.store(table, schema.END, end / total)
    return tree.store(table, schema.BEGIN, tree.at(column(schema.END), column(schema.TAIL)))
