"""The node group of the Growth modifier."""

from __future__ import annotations

from typing import Any

from ....settings import Setting
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input, Output
from . import (
    clocks,
    develop,
    extend,
    overshoot,
    pace,
    plants,
    pose,
    rider,
    skin,
    source,
    timing,
    wind,
)

Inputs = dict[str, Value]

_KINDS = {
    Input.GEOMETRY: "Geometry",
    Input.SOURCES: "Collection",
    Input.VERTEX_COUNT: "Int",
    Input.OUTPUT: "Int",
    Input.CARRIES: "Bool",
    Input.SKEWED: "Bool",
} | dict.fromkeys(schema.STYLE_SWITCHES.values(), "Bool")


def control(tree: Tree, setting: Setting) -> Value:
    kind, details = type(setting.default), dict[str, Any](default_value=setting.before)
    if setting.choices:
        kind, details = int, {"min_value": 0, "max_value": len(setting.choices) - 1}
    elif kind in (int, float):
        details |= {"min_value": setting.low, "max_value": setting.high}
    if kind is float:
        details = {"subtype": setting.subtype} | details
    socket = "String" if kind is str else kind.__name__.title()
    return tree.input(setting.label, socket, description=setting.tooltip, **details)


def declare_sockets(tree: Tree) -> Inputs:
    """Live settings by their names in the API, and the other inputs by their own."""
    inputs: Inputs = {}
    for name in schema.SOCKETS:
        if name == Input.RESULT:
            tree.declare_output(name, "Geometry")
        elif name in schema.CONTROLS:
            inputs[name] = control(tree, schema.CONTROLS[name])
        else:
            hidden = name != Input.GEOMETRY and name not in schema.STYLE_SWITCHES.values()
            inputs[name] = tree.input(
                name, _KINDS.get(Input(name), "Object"), hide_in_modifier=hidden
            )
    return inputs


def timed_table(tree: Tree, table: Value, inputs: Inputs) -> Value:
    """The table with its times, which do not depend on the moment."""
    table = timing.front_times(tree, table, inputs[Input.DEVELOP], **inputs)
    developing = develop.develop_times(tree, table, **inputs)
    return tree.choose(
        inputs[Input.DEVELOP], developing, timing.extend_times(tree, table, **inputs)
    )


def posed_table(tree: Tree, table: Value, progress: Value, inputs: Inputs) -> tuple[Value, Value]:
    """A timed table at one moment, without wind; and the clock that each row goes by."""
    styles = inputs[Input.DEVELOP], inputs[Input.INFLATE]
    clock = timing.eased(tree, plants.staggered(tree, table, progress, **inputs), **inputs)
    # Evening the pace is a third of the work, and changes nothing at either end.
    paced = inputs["even_pace"] & (progress > 0) & (progress < 1)
    clock = tree.choose(paced, pace.evened(tree, table, clock, *styles, **inputs), clock)
    inflates = inputs[Input.INFLATE] > inputs[Input.DEVELOP]
    own, shut = (
        clocks.held_back(tree, table, clock, inflates, **inputs),
        clocks.shut(tree, **inputs),
    )
    quick, past = overshoot.hurried(tree, own, inflates, **inputs)
    springs = inputs["overshoot"]
    timed = tree.choose(springs, tree.store(table, schema.PAST, past), table)
    rows = tree.choose(
        inflates,
        extend.inflated_rows(tree, timed, quick),
        extend.extended_rows(tree, timed, quick, **inputs),
    )
    closed = tree.store(rows, schema.TURN, tree.attribute(schema.BEND) * shut)
    rows = tree.choose(
        inputs[Input.DEVELOP],
        develop.developed_rows(tree, timed, quick, clock, shut, **inputs),
        tree.choose(inputs["bloom_open"] < 1, closed, rows),
    )
    rows = tree.choose(springs, overshoot.sprung(tree, rows, inputs[Input.DEVELOP]), rows)
    return pose.posed(tree, rows), own


@subgroup
def _grown_mesh(
    tree: Tree,
    mesh: Value,
    table: Value,
    clock: Value,
    by_matrices: Value,
    moving: Value,
    inflate: Value,
    tip_shape: Value,
    girth: Value,
) -> Value:
    aged, row = skin.aged(tree, mesh, table, clock), tree.attribute(schema.ROW)
    # Organs that cling to their parents follow their rows' matrices in Extend too.
    clings = tree.attribute(schema.CLINGS)
    any_clings = tree.statistic(table, clings, "Max")
    clinging = tree.choose(any_clings, tree.sample(table, clings, row), False)
    extended = extend.extended_vertices(tree, aged, table, clock, clinging, tip_shape, girth)
    skinned = skin.skinned_vertices(
        tree,
        tree.choose(by_matrices, skin.turned_normals(tree, aged, table), extended),
        table,
        by_matrices,
        clinging,
    )
    inflated = extend.inflated_vertices(tree, mesh, table, clock)
    grown = tree.choose(moving, tree.choose(by_matrices | any_clings, skinned, extended), aged)
    return tree.choose(inflate > by_matrices, inflated, grown)


@subgroup
def _at_rest(
    tree: Tree,
    geometry: Value,
    vertices: Value,
    instances: Value,
    sources: Value,
    vertex_count: Value,
) -> tuple[Value, Value]:
    """The bound mesh, and all that is no mesh."""
    geometry = source.gathered(tree, geometry, instances, sources)
    mesh = source.bound_mesh(tree, tree.part(geometry, "Mesh"), vertices, vertex_count)
    others, fits = source.bound_instances(tree, source.others_than_mesh(tree, geometry), instances)
    flag = tree.choose(tree.count(mesh), mesh, tree.node("GeometryNodeMeshLine", {"Count": 1})[0])
    mesh = tree.choose(fits, mesh, tree.store(flag, schema.STALE, True))
    return tree.store(mesh, schema.REST, tree.position()), others


@subgroup
def _shown(
    tree: Tree, mesh: Value, others: Value, instances: Value, moving: Value
) -> tuple[Value, Value]:
    """The grown plant as it shows by itself, and with all its instances."""
    copied = tree.has(instances, schema.SOURCE)
    # Particles are instanced from within their system, and their random values depend on that.
    grown = tree.joined(mesh, tree.choose(copied, tree.instance_of(others), others))
    # Once there is nothing left to move, Blender's own particles show in place of their copies.
    return tree.choose(copied > (moving | tree.has(instances, schema.VIEWED)), mesh, grown), grown


@subgroup
def _made_real(
    tree: Tree, wanted: Value, mesh: Value, others: Value, rest_mesh: Value, rest_others: Value
) -> Value:
    at_rest = wanted.equals(Output.AT_REST)
    others = tree.choose(at_rest, source.numbered(tree, rest_others), others)
    # Once instances are real, materials can tell their own coordinates only from these. Storing
    # them reorders the objects of nested collections, so it is done for every pose alike.
    others = tree.store(others, schema.REST, tree.position())
    return source.realized(tree, tree.joined(tree.choose(at_rest, rest_mesh, mesh), others))


@subgroup
def _helper(tree: Tree, shown: Value, rendered: Value) -> tuple[Value, Value]:
    """A render may have another topology than the viewport, and then has a binding of its own."""
    obj = tree.choose(tree.node("GeometryNodeIsViewport")[0], shown, rendered)
    return tree.geometry_of(obj), tree.matrix_of(obj)


@subgroup
def _motion(
    tree: Tree,
    develop: Value,
    progress: Value,
    wind_strength: Value,
    overshoot: Value,
    bloom_open: Value,
    held: Value,
) -> tuple[Value, Value, Value]:
    """Whether there is wind, whether anything moves, and whether that is by the rows' matrices."""
    windy = wind_strength > 0
    # Only the rows' matrices hold turns, and sizes beyond the model's.
    return (
        windy,
        (progress < 1) | windy | held,
        develop | windy | (bloom_open < 1) | (overshoot > 0),
    )


def build(tree: Tree) -> None:
    inputs = declare_sockets(tree)
    (table, frame), (vertices, _), (instances, _) = (
        _helper(tree, inputs[shown], inputs[rendered])
        for shown, rendered in schema.RENDER_VARIANTS.items()
    )
    bound = vertices, instances, inputs[Input.SOURCES], inputs[Input.VERTEX_COUNT]
    mesh, others = at_rest = _at_rest(tree, inputs[Input.GEOMETRY], *bound)
    held, wanted = clocks.any_held(tree, **inputs), inputs[Input.OUTPUT]
    windy, moving, by_matrices = _motion(tree, inputs[Input.DEVELOP], held=held, **inputs)

    table = timed_table(tree, pose.upright(tree, pose.carried(tree, table, mesh), frame), inputs)
    unposed = tree.store(table, schema.MATRIX, tree.transform())
    table, clock = posed_table(tree, table, inputs["progress"], inputs)
    into = frame @ tree.inverse(tree.matrix_of())
    signals = wind.signals(tree, wind.phase(tree, **inputs), into, **inputs)
    table = tree.choose(windy, wind.blown(tree, wind.weighed(tree, table), *signals), table)
    table = pose.in_object(tree, table, frame)
    # A grown plant may stand for most of a scene, and then needs only its times.
    table = tree.choose(moving | wanted.equals(Output.TABLE), table, unposed)

    mesh = _grown_mesh(
        tree, mesh, table, clock, by_matrices, moving, inputs[Input.INFLATE], **inputs
    )
    mesh = skin.without_skewed_normals(tree, mesh, inputs[Input.SKEWED])
    others = skin.skinned_instances(tree, others, table, clock)
    shown, grown = _shown(tree, mesh, others, instances, moving)
    real = _made_real(tree, wanted, mesh, others, *at_rest)
    carrying = tree.joined(rider.carrier(tree, table, clock), tree.choose(wanted, real, grown))
    shown = tree.choose(inputs[Input.CARRIES], carrying, tree.choose(wanted, real, shown))
    tree.output(tree.choose(wanted.equals(Output.TABLE), table, shown))
