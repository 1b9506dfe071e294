"""Overshoot: each row is full sooner, and spends the rest of its time springing out and back."""

from __future__ import annotations

from ....core.motion.holds import Hold
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .extend import inflation_speed

_SPRING = 0.45  # of a row's time
_LEAST_FULL_SPRING = 0.2  # of Overshoot: below this the spring is also shorter
_SWELL = 0.35  # of its size, at full Overshoot
_SWING = 0.8  # times that share: how far it turns past its place, against its turn while young
_STARTS = 0.6  # of the time in which it becomes full: it is still growing then, so it never pauses


@subgroup
def hurried(tree: Tree, clock: Value, inflate: Value, overshoot: Value) -> tuple[Value, Value]:
    """The quicker clock by which each row grows, and the share by which it is past its size."""
    column = tree.attribute
    age = (clock - column(schema.END) * ~inflate) | 0
    speed = inflation_speed(tree, column(schema.ROW_GRADIENT), column(schema.SHORTFALL))
    maturity = age * tree.choose(inflate, speed, 1 / column(schema.DURATION))
    full = 1 - _SPRING * tree.ramp(overshoot, 0, _LEAST_FULL_SPRING)
    phase = tree.ramp(maturity, full * _STARTS, 1)
    past = (phase * ~phase * 4) ** 2 * (overshoot * _SWELL)
    quicker = tree.math("MINIMUM", clock + age * (1 / full - 1), 1)
    return tree.choose(overshoot, quicker, clock), past


@subgroup
def sprung(tree: Tree, table: Value, develop: Value) -> Value:
    column, past = tree.attribute, tree.attribute(schema.PAST)
    # Where a branch lies inside its parent it swells with that.
    past = tree.mix(past, tree.at(past, column(schema.FORK)), column(schema.COLLAR))
    # A longer stem would leave its support, or tear its loop.
    free = column(schema.HOLD) < Hold.SUPPORT
    swung = column(schema.TURN) - column(schema.BEND) * (past * develop * _SWING)
    table = tree.store(table, schema.REACH, column(schema.REACH) * (1 + past * free))
    table = tree.store(table, schema.GIRTH, column(schema.GIRTH) * (1 + past))
    return tree.store(table, schema.TURN, swung)
