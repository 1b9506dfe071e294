"""The node group of the Growth modifier."""

from __future__ import annotations

from typing import Any

from ....settings import Setting
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from ...store.schema import Input, Output
from . import extend, pose, rider, skin, source, timing

Inputs = dict[str, Value]

_KINDS = {
    Input.GEOMETRY: "Geometry",
    Input.SOURCES: "Collection",
    Input.VERTEX_COUNT: "Int",
    Input.OUTPUT: "Int",
    Input.CARRIES: "Bool",
} | dict.fromkeys(schema.STYLE_SWITCHES.values(), "Bool")
_VARIANTS = {
    Input.TABLE: Input.RENDER_TABLE,
    Input.VERTICES: Input.RENDER_VERTICES,
    Input.INSTANCES: Input.RENDER_INSTANCES,
}


def _control(tree: Tree, setting: Setting) -> Value:
    kind, details = type(setting.default), dict[str, Any](default_value=setting.before)
    if kind is not bool:
        details |= {"min_value": setting.low, "max_value": setting.high}
    if kind is float:
        details = {"subtype": setting.subtype} | details
    return tree.input(setting.label, kind.__name__.title(), description=setting.tooltip, **details)


def declare_sockets(tree: Tree) -> Inputs:
    """Live settings by their names in the API, and the other inputs by their own."""
    inputs: Inputs = {}
    for name in schema.SOCKETS:
        if name == Input.RESULT:
            tree.declare_output(name, "Geometry")
        elif name in schema.CONTROLS:
            inputs[name] = _control(tree, schema.CONTROLS[name])
        else:
            hidden = name != Input.GEOMETRY and name not in schema.STYLE_SWITCHES.values()
            inputs[name] = tree.input(
                name, _KINDS.get(Input(name), "Object"), hide_in_modifier=hidden
            )
    return inputs


def posed_table(tree: Tree, table: Value, progress: Value, inputs: Inputs) -> tuple[Value, Value]:
    """The table at one moment, and the clock that it goes by."""
    clock = timing.eased(tree, progress, **inputs)
    table = timing.extend_times(tree, timing.front_times(tree, table, **inputs), **inputs)
    rows = tree.choose(
        inputs[Input.INFLATE],
        extend.inflated_rows(tree, table, clock),
        extend.extended_rows(tree, table, clock, **inputs),
    )
    return pose.posed(tree, tree.store(rows, schema.TURN, (0, 0, 0))), clock


@subgroup
def _grown_mesh(
    tree: Tree,
    mesh: Value,
    table: Value,
    clock: Value,
    inflate: Value,
    tip_shape: Value,
    girth: Value,
) -> Value:
    aged = skin.aged(tree, mesh, table, clock)
    # Organs that cling to their parents follow their rows' matrices in any style but Inflate.
    clings, row = tree.attribute(schema.CLINGS), tree.attribute(schema.ROW)
    any_clings = tree.statistic(table, clings, "Max")
    skinned = tree.choose(any_clings, tree.sample(table, clings, row), False)
    extended = extend.extended_vertices(tree, aged, table, clock, skinned, tip_shape, girth)
    extended = tree.choose(
        any_clings, skin.skinned_vertices(tree, extended, table, skinned), extended
    )
    extended = tree.choose(clock < 1, extended, aged)
    return tree.choose(inflate, extend.inflated_vertices(tree, mesh, clock), extended)


def grown_mesh(tree: Tree, mesh: Value, table: Value, clock: Value, inputs: Inputs) -> Value:
    return _grown_mesh(tree, mesh, table, clock, inputs[Input.INFLATE], **inputs)


def build(tree: Tree) -> None:
    inputs = declare_sockets(tree)
    # A render may have another topology than the viewport, and then has a binding of its own.
    in_viewport = tree.node("GeometryNodeIsViewport")[0]
    table, vertices, instances = (
        tree.geometry_of(tree.choose(in_viewport, inputs[shown], inputs[rendered]))
        for shown, rendered in _VARIANTS.items()
    )
    geometry = source.gathered(tree, inputs[Input.GEOMETRY], instances, inputs[Input.SOURCES])
    mesh = source.bound_mesh(
        tree, tree.part(geometry, "Mesh"), vertices, inputs[Input.VERTEX_COUNT]
    )
    others, fits = source.bound_instances(tree, source.others_than_mesh(tree, geometry), instances)
    flag = tree.choose(tree.count(mesh), mesh, tree.node("GeometryNodeMeshLine", {"Count": 1})[0])
    mesh = tree.choose(fits, mesh, tree.store(flag, schema.STALE, True))
    mesh = tree.store(mesh, schema.REST, tree.position())
    at_rest = tree.joined(mesh, others)

    table, clock = posed_table(tree, pose.carried(tree, table, mesh), inputs["progress"], inputs)
    mesh = grown_mesh(tree, mesh, table, clock, inputs)
    others = skin.skinned_instances(tree, others, table, clock)
    copied = tree.has(instances, schema.SOURCE)
    # Particles are instanced from within their system, and their random values depend on that.
    nested = tree.node("GeometryNodeGeometryToInstance", {0: others})[0]
    grown = tree.joined(mesh, tree.choose(copied, nested, others))
    # Once there is nothing left to move, Blender's own particles show in place of their copies.
    shown = tree.choose(copied & ~(clock < 1), mesh, grown)
    carrying = tree.joined(rider.carrier(tree, table, clock), grown)
    shown = tree.choose(inputs[Input.CARRIES], carrying, shown)

    real = source.realized(
        tree,
        tree.choose(
            inputs[Input.OUTPUT].equals(Output.AT_REST), at_rest, tree.joined(mesh, others)
        ),
    )
    shown = tree.choose(inputs[Input.OUTPUT], real, shown)
    tree.output(tree.choose(inputs[Input.OUTPUT].equals(Output.TABLE), table, shown))
