"""When the front passes each row."""

from __future__ import annotations

from operator import add

from ....core.motion.holds import Hold
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .paths import along_paths
from .plants import largest_of_plant, own_branch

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
    develop: Value,
    finish_together: Value,
    delay_variation: Value,
    speed_variation: Value,
    seed: Value,
    painted_delay: Value,
) -> Value:
    """Add `times`, in the time that the longest path takes with no delays."""
    column, branch = tree.attribute, own_branch(tree)
    varies = column(schema.HOLD) < Hold.LOOP
    luck = speed_variation * varies * (tree.random(branch, seed * 2) * 2 - 1)
    pace = tree.math("POWER", _FASTEST, luck) * tree.math("EXPONENT", column(schema.SLOWNESS))
    step = tree.choose(finish_together, column(schema.STEP_TOGETHER), column(schema.STEP))
    step = tree.choose(develop, column(schema.STEP_DEVELOP), step)
    chance = tree.random(branch, seed * 2 + 1) * column(schema.SPROUTS) * varies
    wait = delay_variation * _LONGEST_WAIT * chance + painted_delay * column(schema.DELAY)
    times = tree.vector(step * pace, wait + column(schema.WAIT), 0)
    return along_paths(tree, tree.store(table, schema.TIMES, times), schema.TIMES, add)


def normalised(tree: Tree, table: Value, end: Value, duration: Value) -> Value:
    """Add `begin`, `end` and `duration`, scaled so that each plant's last row is full at 1."""
    total = largest_of_plant(tree, table, end + duration) * _HAIR
    table = tree.store(table, schema.DURATION, duration / total)
    table = tree.store(table, schema.END, end / total)
    begin = tree.at(tree.attribute(schema.END), tree.attribute(schema.TAIL))
    return tree.store(table, schema.BEGIN, begin)


@subgroup
def extend_times(
    tree: Tree, table: Value, tip_length: Value, leaf_delay: Value, leaf_duration: Value
) -> Value:
    column = tree.attribute
    growing, waiting, _ = tree.components(column(schema.TIMES))
    end = growing + waiting + leaf_delay * (column(schema.ROW_KIND) > 0)
    duration = tree.choose(column(schema.RIGID), leaf_duration, tip_length) * column(schema.SPREAD)
    return normalised(tree, table, end, duration)
