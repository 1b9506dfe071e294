"""The growth formula as geometry nodes. docs/how-it-works.md states it in words.

All that can be is worked out per table row, of which there are thousands; a vertex then only
samples its row and blends.
"""

from __future__ import annotations

from ...settings import LIVE, Setting
from ..blender import attributes
from ..blender.node_builder import Tree, Value

GROWTH = "Growth"
TIMING = "Growth Timing"
FOLLOW = "Growth Follow"
AGE = "growth_age"
REST = "growth_rest"

Controls = dict[str, Value]


def socket_name(setting: Setting) -> str:
    """A setting with two choices is a switch, named after the second."""
    return setting.choices[1].title() if setting.choices else setting.label


def build_growth(tree: Tree) -> None:
    mesh, controls, table = _inputs(tree)
    clock = _eased(tree, controls)
    table = _with_front(tree, _carried(tree, _timed(tree, table, controls), mesh), clock)
    mesh = tree.store(mesh, REST, tree.position())
    inflated, extended = _inflated(tree, mesh, clock), _extended(tree, mesh, table, clock, controls)
    tree.output(tree.choose(controls["style"], inflated, extended))


def build_timing(tree: Tree) -> None:
    """The table with its times, which is what engines need."""
    _, controls, table = _inputs(tree)
    tree.output(_timed(tree, table, controls))


def build_follow(tree: Tree) -> None:
    """Keep a copy's vertices on those of the moving object that it was taken from."""
    mesh, source = tree.input("Geometry", "Geometry"), tree.input("Source", "Object")
    live = tree.node("GeometryNodeRealizeInstances", {0: tree.geometry_of(source)})[0]
    count = tree.node("GeometryNodeAttributeDomainSize", {0: live})[0]
    places = tree.sample(live, tree.position(), tree.index())
    tree.output(tree.moved(mesh, places, tree.index() < count))


def _inputs(tree: Tree) -> tuple[Value, Controls, Value]:
    mesh, controls = tree.input("Geometry", "Geometry"), {}
    for setting in LIVE:
        kind, default = type(setting.default), setting.default
        if kind in (int, float):
            details = {
                "min_value": setting.low,
                "max_value": setting.high,
                "default_value": default,
            }
            details = ({"subtype": "FACTOR"} if kind is float else {}) | details
        else:
            kind, details = bool, {}
        controls[setting.name] = tree.input(
            socket_name(setting), kind.__name__.title(), description=setting.tooltip, **details
        )
    return mesh, controls, tree.geometry_of(tree.input("Table", "Object", hide_in_modifier=True))


def _eased(tree: Tree, controls: Controls) -> Value:
    """A cubic from 0 to 1 whose slope at each end is one less the easing there."""
    done = tree.math("ADD", controls["progress"], 0, clamp=True)
    left = 1 - done
    return done + done * left * (controls["ease_out"] * done - controls["ease_in"] * left)


def _doublings(tree: Tree, table: Value) -> Value:
    return tree.sample(table, tree.attribute("doublings", "INT"), 0)


def _timed(tree: Tree, table: Value, controls: Controls) -> Value:
    """Add when the front enters and leaves each row, and how long the row takes to fill out."""
    branch, leaf = tree.attribute("branch", "INT"), tree.attribute("leaf", "BOOLEAN")
    parent, tail = tree.attribute("parent", "INT"), tree.attribute("tail", "INT")

    def chance(stream: int) -> Value:
        inputs = {"ID": branch, "Seed": controls["seed"] * 2 + stream}
        return tree.node("FunctionNodeRandomValue", inputs, data_type="FLOAT")[0]

    pace = tree.math("POWER", 3, controls["speed_variation"] * (chance(0) * 2 - 1))
    step = tree.choose(
        controls["finish_together"], tree.attribute("step_together"), tree.attribute("step")
    )
    wait = controls["delay_variation"] * chance(1) * 0.3 * tree.attribute("sprouts", "BOOLEAN")
    table = tree.store(
        table, "end", step * pace + wait + controls["painted_delay"] * tree.attribute("delay")
    )

    # Sums along each path by pointer doubling. `above` counts from one, so that zero is "none".
    end, above = tree.attribute("end"), tree.attribute("above")

    def doubled(rows: Value) -> Value:
        rows = tree.store(rows, "end", end + tree.at(end, above - 1))
        return tree.store(rows, "above", tree.at(above, above - 1))

    table = tree.repeat(_doublings(tree, table), tree.store(table, "above", parent + 1), doubled)
    table = tree.store(table, "end", end + controls["leaf_delay"] * leaf)
    table = tree.store(table, "begin", tree.at(end, tail))
    duration = tree.choose(leaf, controls["leaf_duration"], controls["tip_length"])
    return tree.store(table, "duration", duration * tree.attribute("spread"))


def _carried(tree: Tree, table: Value, mesh: Value) -> Value:
    """Move rows that are pinned to triangles along with the mesh."""
    first, second, third = (
        tree.sample(mesh, tree.position(), tree.attribute(f"pin_{corner}", "INT"))
        for corner in "abc"
    )
    weights, pinned = tree.node(
        "GeometryNodeInputNamedAttribute", {"Name": "pin"}, data_type="FLOAT_VECTOR"
    )
    along, across, height = tree.node("ShaderNodeSeparateXYZ", {0: weights})
    normal = tree.vector_math(
        "NORMALIZE", tree.vector_math("CROSS_PRODUCT", second - first, third - first)
    )
    place = first + (second - first) * along + (third - first) * across + normal * height
    return tree.choose(tree.sample(table, pinned, 0), tree.moved(table, place), table)


def _with_front(tree: Tree, table: Value, clock: Value) -> Value:
    """Scale times to end at one, and cut each segment back to the front on its path."""
    begin, end, duration = (tree.attribute(name) for name in ("begin", "end", "duration"))
    statistics = tree.node(
        "GeometryNodeAttributeStatistic", {"Geometry": table, "Attribute": end + duration}
    )
    # A hair long, so that rounding leaves no vertex unfinished on the last frame.
    total = next(value for value in statistics if value.socket.name == "Max") * 1.00001
    for name in ("begin", "end", "duration"):
        table = tree.store(table, name, tree.attribute(name) / total)

    tail, front, started = (
        tree.attribute("tail", "INT"),
        tree.attribute("front", "INT"),
        begin < clock,
    )
    table = tree.store(table, "front", tree.choose(started, tree.index(), tail))
    table = tree.repeat(
        _doublings(tree, table),
        table,
        lambda rows: tree.store(rows, "front", tree.at(front, front)),
    )
    origin = tree.at(tree.position(), tail)
    head = tree.at(tree.mix(origin, tree.position(), (clock - begin) / (end - begin)), front)
    table = tree.store(table, "origin", tree.choose(started, origin, head))
    return tree.store(table, "span", head - tree.attribute("origin", "FLOAT_VECTOR"))


def _extended(tree: Tree, mesh: Value, table: Value, clock: Value, controls: Controls) -> Value:
    # Each sample is arranged so that zero means fully grown: a vertex that stays put has no row.
    row, along = tree.attribute(attributes.ROW, "INT"), tree.attribute(attributes.ALONG)
    begin, end = tree.attribute("begin"), tree.attribute("end")
    youth = tree.sample(table, 1 + begin - clock, row)
    age = 1 - tree.math(
        "MULTIPLY_ADD", tree.sample(table, end - begin, row), along, youth, clamp=True
    )
    mesh, age = tree.store(mesh, AGE, age), tree.attribute(AGE)

    haste = tree.sample(table, 1 / tree.attribute("duration") - 1, row)
    filled = tree.math("MULTIPLY_ADD", age, haste, age, clamp=True)
    filled = filled * (2 - filled)
    sharpness = tree.math("POWER", 16, 0.5 - controls["tip_shape"])
    filled = filled / tree.math("MULTIPLY_ADD", filled, 1 - sharpness, sharpness)
    slender = controls["girth"] * (1 - clock) * (1 - tree.attribute("leaf", "BOOLEAN"))
    filled = tree.choose(controls["girth"], filled * (1 - tree.sample(table, slender, row)), filled)

    def station(row: Value, along: Value) -> Value:
        origin, span = (
            tree.sample(table, tree.attribute(name, "FLOAT_VECTOR"), row)
            for name in ("origin", "span")
        )
        return tree.vector_math("MULTIPLY_ADD", span, along, origin)

    mesh = tree.moved(mesh, tree.mix(station(row, along), tree.position(), filled), filled < 1)
    # Few vertices lie near a seam, so their extra work is a step of its own.
    partner, lean = tree.attribute(attributes.PARTNER), tree.attribute(attributes.LEAN)
    across = station(tree.math("FLOOR", partner), tree.math("FRACT", partner)) - station(row, along)
    return tree.moved(mesh, tree.position() + across * (lean * (1 - filled)), lean)


def _inflated(tree: Tree, mesh: Value, clock: Value) -> Value:
    """The root fills out three times as fast as the farthest tip."""
    speed = 3 - 2 * tree.attribute(attributes.GRADIENT)
    filled = tree.math("MULTIPLY", clock, speed, clamp=True)
    displacement = tree.attribute(attributes.DISPLACEMENT, "FLOAT_VECTOR")
    return tree.moved(tree.store(mesh, AGE, filled), tree.position() + displacement * (1 - filled))
