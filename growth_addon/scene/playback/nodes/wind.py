"""Wind as a few signals of time, and each row's weights for them. `core.motion.wind` says why."""

from __future__ import annotations

from math import tau
from operator import add

from ...blender.node_builder import Operand, Tree, Value, subgroup
from ...store import schema
from .paths import along_paths
from .pose import reach_from_parent

LONGEST_LOOP = 20  # seconds
# Cycles a second. Each is rounded to a whole number of cycles in the loop.
_GUSTS = (0.1, 0.25)
_ROCKING = 0.45
_BRANCHES = (0.7, 1.05)
_LEAVES = (2.3, 3.35)
_ROCKS = (0.25, 0.12)  # of the lean: how far the plant rocks along the wind, and across it
_DROOP = 0.25  # what leans also sinks, by this times the square of the lean
_FLUTTER = 0.7  # radians at full strength


@subgroup
def phase(tree: Tree, wind_loop: Value) -> Value:
    """The share of the loop that has passed, and the loop's length in seconds, as x and y."""
    seconds, frame = tree.node("GeometryNodeInputSceneTime")
    period = tree.choose(wind_loop, wind_loop * seconds / frame, LONGEST_LOOP)
    return tree.vector(tree.math("FRACT", seconds / period), period, 0)


@subgroup
def _wave(tree: Tree, phase: Value, frequency: Value) -> tuple[Value, Value]:
    share, period, _ = tree.components(phase)
    angle = share * tau * (tree.math("ROUND", frequency * period) | 1)
    return tree.math("COSINE", angle), tree.math("SINE", angle)


def rocked(tree: Tree, phase: Value, strength: Value) -> tuple[Value, Value]:
    """How far the whole plant leans downwind, and across the wind."""
    rocking = wave(tree, phase, _ROCKING)
    return strength * (1 + _ROCKS[0] * rocking[1]), strength * _ROCKS[1] * rocking[0]


def wave(tree: Tree, phase: Value, frequency: Operand) -> tuple[Value, Value]:
    return _wave(tree, phase, tree.math("ADD", frequency, 0))


@subgroup
def axes(tree: Tree, into: Value, wind_direction: Value) -> tuple[Value, Value, Value]:
    """Downwind, across the wind and up, as unit vectors of the space that `into` leads to."""
    down, across, up = (
        tree.vector_math(
            "NORMALIZE", tree.node("FunctionNodeTransformDirection", {0: v, 1: into})[0]
        )
        for v in (tree.heading(wind_direction), tree.heading(wind_direction + 90), (0, 0, 1))
    )
    return down, across, up


@subgroup
def force(tree: Tree, phase: Value, wind_strength: Value, wind_gustiness: Value) -> Value:
    slow, quick = (wave(tree, phase, frequency)[1] for frequency in _GUSTS)
    return wind_strength * (1 + wind_gustiness * (0.6 * slow + 0.35 * quick)) * 0.6


@subgroup
def signals(
    tree: Tree,
    phase: Value,
    into: Value,
    wind_strength: Value,
    wind_direction: Value,
    wind_gustiness: Value,
    wind_flutter: Value,
) -> tuple[Value, ...]:
    """Three vectors by which rows move, and two rotation vectors by which organs turn."""
    down, across, up = axes(tree, into, wind_direction)
    strength = force(tree, phase, wind_strength, wind_gustiness)
    lean, aside = rocked(tree, phase, strength)
    whole = down * lean + across * aside - up * (_DROOP * lean * lean)
    pushes, bobs = (wave(tree, phase, frequency) for frequency in _BRANCHES)
    swings = [
        (down * a + (across + up) * (0.45 * b)) * strength
        for a, b in zip(pushes, bobs, strict=True)
    ]
    flaps, twists = (wave(tree, phase, frequency) for frequency in _LEAVES)
    amount = strength * wind_flutter * _FLUTTER
    trembles = [
        (across * a + (down + up) * (0.5 * b)) * amount for a, b in zip(flaps, twists, strict=True)
    ]
    return whole, *swings, *trembles


@subgroup
def weighed(tree: Tree, table: Value) -> Value:
    """Add `sway` to a posed table."""
    column, rest = tree.attribute, tree.position()
    length = tree.vector_math("DISTANCE", rest, tree.at(rest, column(schema.PARENT)))
    own = column(schema.BENDINESS) * (length * reach_from_parent(tree))
    return along_paths(tree, tree.store(table, schema.SWAY, own), schema.SWAY, add)


@subgroup
def blown(
    tree: Tree,
    table: Value,
    lean: Value,
    swing: Value,
    swing_later: Value,
    tremble: Value,
    tremble_later: Value,
) -> Value:
    column = tree.attribute
    sway, flutter = (tree.components(column(name)) for name in (schema.SWAY, schema.FLUTTER))
    shift = lean * sway[0] + swing * sway[1] + swing_later * sway[2]
    turn = tree.rotation(tremble * flutter[0] + tremble_later * flutter[1])
    # A flap turns about its organ's pivot.
    pivot = tree.choose(
        column(schema.RIGID), tree.at(column(schema.HEAD), column(schema.TAIL)), column(schema.HEAD)
    )
    about = tree.transform(translation=pivot + shift, rotation=turn) @ tree.transform(
        translation=pivot * -1
    )
    return tree.store(table, schema.MATRIX, about @ column(schema.MATRIX))
