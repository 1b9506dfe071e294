"""The Develop style: every row grows by its own age, and the pose follows from that.

`core.motion` has worked out what each row is like while young. Here that fades as it matures.
"""

from __future__ import annotations

from ....core.motion.holds import Hold
from ....core.motion.unfolding import BLADE_LAG
from ....core.parts.kinds import Kind
from ....settings import DEFAULTS
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from . import seedling
from .extend import front_reach, tip_profile
from .plants import own_branch
from .timing import normalised

# A free shoot lengthens all along for this share of the time, and so carries outward what is on
# it. One that is held lengthens only at its tip, and takes the shorter time to fill out.
_FREE_GROWTH, _HELD_GROWTH = 0.5, 0.25
_EMERGING = 0.3  # of a blade's duration: how soon all of it is there, coiled
_UNROLLS = 0.35  # of its maturity, from which a row straightens
_COILED = 0.55  # of its length and width that a coiled blade has
_NECK = 0.7  # of the girth that its age gives the whole stem
_AHEAD_OF_LOAD = 3
_TAPER = 1.5  # of Tip Length: a shoot whose length grows all along needs a longer tip
_SLENDEREST = 0.95
_LATEST_OPENING = 0.85  # of an organ's span
_OPENS_FULLY = 0.15  # of Bloom: below this, buds also close less far
_LIFTS_OFF = 0.8  # of the clock
_CIRCLES = 3  # that a tip makes in the whole time


def _is_wood(tree: Tree) -> Value:
    """A stem, or the axis of a thicket."""
    return (tree.attribute(schema.ROW_KIND).equals(Kind.LEAF) | tree.attribute(schema.RIGID)) < 1


@subgroup
def develop_times(tree: Tree, table: Value, leaf_delay: Value, leaf_duration: Value) -> Value:
    column, wood = tree.attribute, _is_wood(tree)
    growing, waiting, _ = tree.components(column(schema.TIMES))
    window = tree.choose(column(schema.HOLD) > 0, _HELD_GROWTH, _FREE_GROWTH)
    # The table's times for leaves are those at the default delay and duration.
    leaf, slowness = (
        column(schema.ROW_KIND).equals(Kind.LEAF),
        tree.math("EXPONENT", column(schema.SLOWNESS)),
    )
    span = column(schema.SPAN) * tree.choose(leaf, leaf_duration / DEFAULTS["leaf_duration"], 1)
    lag = span * BLADE_LAG * ~column(schema.RIGID)
    onset = (column(schema.ONSET) + leaf * (leaf_delay - DEFAULTS["leaf_delay"])) | 0
    end = tree.choose(wood, growing * (1 - window), (onset + lag * column(schema.LAG)) * slowness)
    return normalised(tree, table, end + waiting, tree.choose(wood, window, span - lag) * slowness)


def _maturity(tree: Tree, clock: Value) -> Value:
    age = clock - tree.attribute(schema.END)
    return tree.math("DIVIDE", age, tree.attribute(schema.DURATION), clamp=True)


def _life(tree: Tree, clock: Value) -> Value:
    """The share that a row has had of all the time from its start to the end."""
    return tree.ramp(clock, tree.attribute(schema.END), 1)


@subgroup
def developed_size(
    tree: Tree,
    clock: Value,
    plant_clock: Value,
    youth: Value,
    girth: Value,
    tip_length: Value,
    tip_shape: Value,
) -> tuple[Value, Value]:
    """Each row's own reach and girth."""
    column, maturity = tree.attribute, _maturity(tree, clock)
    lengthened = maturity * (2 - maturity)
    # Behind a tip, distance goes as the square of maturity.
    behind = tree.math(
        "DIVIDE", maturity * maturity, tree.math("MINIMUM", tip_length * _TAPER, 1), clamp=True
    )
    held = column(schema.HOLD) > Hold.CARRIED
    behind = tree.choose(held, maturity, behind)
    slender = 1 - (1 - girth) * (1 - _SLENDEREST * youth)
    thickness = tip_profile(tree, behind, tip_shape) * (1 - slender * (1 - _life(tree, clock)))
    # A needle could not hold up a bud, so a stalk thickens ahead of its load.
    loaded = tree.math("SQRT", tree.ramp(clock, column(schema.ONSET), 1)) * _AHEAD_OF_LOAD
    stout = tree.math("MINIMUM", loaded, 1 - slender * ~clock)
    thickness |= _NECK * stout * column(schema.LADEN)
    thickness = seedling.slimmed(tree, thickness, plant_clock, youth)
    length = tree.choose(held, front_reach(tree, clock), lengthened)

    room = seedling.organ_size(tree, plant_clock, youth)
    started = column(schema.END) - column(schema.LAG) * column(schema.DURATION)
    emerged = tree.ramp(clock, started, started + _EMERGING * column(schema.DURATION))
    blade = tree.mix(emerged * _COILED, 1, tree.ramp(maturity, 0, 1, smooth=True))
    crown = column(schema.ROW_KIND).equals(Kind.CROWN)
    swollen = tree.choose(crown, tree.ramp(maturity, 0, _EMERGING), maturity)
    organ = tree.choose(column(schema.RIGID), swollen * (2 - swollen), blade) * room
    wood = _is_wood(tree)
    return tree.choose(wood, length, organ), tree.choose(wood, thickness, organ)


@subgroup
def opened(tree: Tree, clock: Value, bloom: Value) -> Value:
    leaf = tree.attribute(schema.ROW_KIND).equals(Kind.LEAF)
    opening = tree.attribute(schema.OPENING) * tree.choose(leaf, 1, 2 * bloom)
    start = tree.math("MINIMUM", opening, _LATEST_OPENING)
    return tree.ramp(_maturity(tree, clock), start, 1, smooth=True)


@subgroup
def _turns(
    tree: Tree,
    clock: Value,
    shut: Value,
    youth: Value,
    unfold: Value,
    bloom: Value,
    curl: Value,
    sway: Value,
    seed: Value,
) -> tuple[Value, Value]:
    """Each row's turn against its parent, and how far its organ is closed."""
    column, maturity, wood = tree.attribute, _maturity(tree, clock), _is_wood(tree)
    leaf = column(schema.ROW_KIND).equals(Kind.LEAF)
    amount = tree.choose(leaf, unfold, tree.ramp(bloom, 0, _OPENS_FULLY))
    closed = amount * ~opened(tree, clock, bloom) | shut
    # Limbs, and the blades that are like them, go on spreading to the end.
    young = 1 - tree.ramp(_life(tree, clock), 0, 1, smooth=True)
    bent = tree.choose(column(schema.RIGID), closed, young * tree.choose(wood, youth, unfold))
    coiled = curl * (1 - tree.ramp(maturity, _UNROLLS, 1, smooth=True))
    circling = tree.heading(360 * (_CIRCLES * clock + tree.random(own_branch(tree), seed)))
    circling = circling * (column(schema.FLEX) * sway * 4 * (1 - maturity) * (1 - maturity))
    return column(schema.BEND) * bent + column(schema.CURL) * coiled + circling, closed


@subgroup
def developed_rows(
    tree: Tree,
    table: Value,
    clock: Value,
    plant_clock: Value,
    shut: Value,
    youth: Value,
    unfold: Value,
    bloom: Value,
    curl: Value,
    sway: Value,
    seed: Value,
    girth: Value,
    tip_length: Value,
    tip_shape: Value,
) -> Value:
    column = tree.attribute
    reach, own = developed_size(tree, clock, plant_clock, youth, girth, tip_length, tip_shape)
    turn, closed = _turns(tree, clock, shut, youth, unfold, bloom, curl, sway, seed)
    turn += seedling.hook(tree, plant_clock, youth, seed)
    table = tree.store(tree.store(table, schema.REACH, reach), schema.TURN, turn)
    table = tree.store(table, schema.GIRTH, own * (1 - column(schema.TUCK) * closed))
    # An organ that is modelled off its stalk sits on that until the plant has nearly grown.
    nestled = column(schema.GAP) * ~tree.ramp(clock, _LIFTS_OFF, 1)
    table = tree.store(table, schema.NESTLED, nestled)
    # Where a branch lies inside its parent it goes with that, so it waits as a bud on the bark.
    parents, collar = tree.at(column(schema.GIRTH), column(schema.FORK)), column(schema.COLLAR)
    table = tree.store(
        table, schema.REACH, tree.mix(column(schema.REACH), parents, collar), selection=collar
    )
    inside = collar * _is_wood(tree)
    return tree.store(
        table, schema.GIRTH, tree.mix(column(schema.GIRTH), parents, collar), selection=inside
    )
