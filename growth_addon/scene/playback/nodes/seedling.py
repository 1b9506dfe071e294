"""The first of Develop: a shoot of even thickness, which comes up hooked and straightens."""

from __future__ import annotations

from math import radians

from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .plants import own_branch

_OUTGROWN = 0.15, 0.6  # of the clock, between which it takes on the shape of the adult's stems
_HEIGHT = 4  # times the square of the clock: the share of its height that it has early on
_FULL_YOUTH = 0.5  # below this it is less of a seedling
_SEED_LEAVES = 0.8  # of the clock: its foliage is large for its height
_BLUNT = 12  # times as thick as a later shoot is behind its tip
_HOOK = radians(125)
_STRAIGHTENS = 0.06, 0.24  # of the clock
_HOOKED = 0.3, 0.9  # of the clock so far: the rows that started between these make the hook
_GOLDEN_ANGLE = 137.5


def _strength(tree: Tree, clock: Value, youth: Value, fades: tuple[float, float]) -> Value:
    return tree.ramp(youth, 0, _FULL_YOUTH) * ~tree.ramp(clock, *fades, smooth=True)


@subgroup
def organ_size(tree: Tree, clock: Value, youth: Value) -> Value:
    """The most that an organ has of its size: none outgrows the young plant that carries it."""
    sprouting = clock * tree.math("MINIMUM", clock * _HEIGHT * 2, _SEED_LEAVES)
    stature = tree.ramp(clock, 0, 1, smooth=True) | sprouting
    swollen = 1 + tree.attribute(schema.SWELLING) * _strength(tree, clock, youth, _OUTGROWN)
    room = stature * tree.attribute(schema.ROOM)
    return tree.math("MINIMUM", room, swollen)


@subgroup
def slimmed(tree: Tree, thickness: Value, clock: Value, youth: Value) -> Value:
    even = tree.attribute(schema.SLIMNESS) * (clock * clock * _HEIGHT)
    own = tree.math("MINIMUM", thickness * _BLUNT, even, clamp=True)
    own = tree.math("MINIMUM", own, thickness | clock)
    return tree.mix(thickness, own, _strength(tree, clock, youth, _OUTGROWN) * (even > 0))


@subgroup
def hook(tree: Tree, clock: Value, youth: Value, seed: Value) -> Value:
    """Each row turns by its share of the hook, so the whole is the same along any path."""
    begin, end = (
        tree.ramp(tree.attribute(time) / clock, *_HOOKED, smooth=True)
        for time in (schema.BEGIN, schema.END)
    )
    angle = (
        _HOOK * _strength(tree, clock, youth, _STRAIGHTENS) * (tree.attribute(schema.SLIMNESS) > 0)
    )
    # The first stem bends across the front view.
    return tree.heading(90 + _GOLDEN_ANGLE * (own_branch(tree) + seed)) * (angle * (end - begin))
