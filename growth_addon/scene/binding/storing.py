"""Store a binding: on each host's own mesh where that can hold it, and else in helper objects."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...core.bind.binding import Binding
from ...core.bind.pins import pin_rows
from ...core.geometry.arrays import Floats, group_mean
from ...core.geometry.nearest import nearest
from ...core.geometry.surface import Frame, Surface
from ..blender import attributes
from ..blender.access import is_linked
from ..blender.changes import Changes
from ..reading import instance_bindings
from ..reading.bodies import Body, Share
from ..reading.instance_bindings import Columns
from ..stand_ins import views
from ..stand_ins.choosing import MOST_POSING
from ..store import records, schema, stack
from ..store.schema import Field, Input, Role

_SMALL = 0.3  # of the plant's size: a smaller object is a leaf or a twig of it
_RENDER = "Render "


@dataclass(frozen=True)
class _Bound:
    """A body with a value of each vertex attribute for each of its points, in its own space."""

    body: Body
    columns: Columns

    def of_own_vertices(self) -> Columns:
        own = {name: values[: self.body.own_count] for name, values in self.columns.items()}
        undeformed = self.body.undeformed
        return own if undeformed is None else own | {schema.UNDEFORMED: undeformed}


def store_binding(changes: Changes, shares: list[Share], binding: Binding, frame: Frame) -> None:
    """The first share is the lead's."""
    riders, shared = _riders(shares, frame.size), list[tuple[Any, Columns]]()
    table = {name: getattr(binding.table, name) for name in schema.TABLE}
    points = frame.outward(binding.table.position)
    apart: list[Any] = []
    for share in shares:
        obj, local = share.obj, np.linalg.inv(share.matrix)
        bound = _Bound(share.body, _vertex_columns(binding, share, local))
        in_place = _holds_its_own(share)
        if in_place:
            for name, values in bound.of_own_vertices().items():
                attributes.replace(changes, obj.data, name, values)
        else:
            apart.append(obj)
        if obj in riders:
            shared += [] if in_place else [(obj, bound.of_own_vertices())]
            _record(changes, share, None, {})
            continue
        variants = {"": bound}
        if share.in_viewport:
            variants = {"": _transferred(bound, share.in_viewport), _RENDER: bound}
        sources = instance_bindings.sources_of(*(each.body.copied for each in variants.values()))
        helpers: dict[str, Any] = {Input.SOURCES: instance_bindings.collection(changes, sources)}
        rows = table | {schema.POSITION: attributes.transformed(points, local)}
        for prefix, each in variants.items():
            made = _helpers(changes, obj, each, rows, sources, in_place)
            # The nodes read from this which way was up, and how the object was scaled.
            made[Input.TABLE].matrix_basis = obj.matrix_world.to_3x3().to_4x4()
            helpers |= {prefix + name: helper for name, helper in made.items()}
        helpers[Input.VERTEX_COUNT] = share.body.own_count * in_place
        _record(changes, share, helpers.pop(Input.TABLE), helpers)
    _store_shared(changes, shared)
    remove_attributes(changes, apart)


def _riders(shares: list[Share], size: float) -> set[Any]:
    """Those that read the pose from the lead: the small ones, and all but a few of the others."""
    spans = {
        share.obj: np.linalg.norm(share.matrix[:3, :3] @ np.ptp(share.body.surface.points, axis=0))
        for share in shares
    }
    if len(shares) <= 2:
        return set()
    largest, mover = sorted(spans, key=spans.__getitem__)[-MOST_POSING:], stack.mover(shares[0].obj)

    def rides(share: Share) -> bool:
        obj = share.obj
        if share.body.instance_count or share.in_viewport or records.role(obj):
            return False
        moves = stack.deforms(obj) or stack.mover(obj) != mover
        return bool(spans[obj] < _SMALL * size) or not (moves or obj in largest)

    return {share.obj for share in shares[1:] if rides(share)}


def _vertex_columns(binding: Binding, share: Share, local: Floats) -> Columns:
    own = share.vertices
    return {
        schema.DISPLACEMENT: attributes.transformed(binding.displacements[own], local[:3, :3]),
        schema.GRADIENT: binding.gradients[own],
        schema.ROW: binding.rows[own],
        schema.ALONG: binding.along[own],
        schema.PARTNER: binding.partners[own],
        schema.LEAN: binding.leans[own],
        schema.KIND: binding.kinds[own],
    }


def _holds_its_own(share: Share) -> bool:
    """Whether its mesh is its alone, and reaches the Growth modifier vertex for vertex."""
    obj, body = share.obj, share.body
    if obj.type != "MESH" or share.in_viewport or body.unpacked or records.role(obj) == Role.VIEW:
        return False
    mesh = obj.data
    if is_linked(mesh) or mesh.users - mesh.use_fake_user > 1:
        return False
    if body.own_count != len(mesh.vertices):
        return False
    edges = attributes.read_or_zeros(mesh, ".edge_verts", 0).T if stack.deforms(obj) else None
    return edges is None or np.array_equal(body.surface.edges[:, : len(mesh.edges)], edges)


def _transferred(bound: _Bound, body: Body) -> _Bound:
    """Another evaluation of the same object, with each point bound as the nearest one is."""
    old, new = bound.body.surface.points, body.surface.points
    partners = np.zeros(len(new), np.int64)
    for theirs, ours in (
        (slice(0, bound.body.own_count), slice(0, body.own_count)),
        (slice(bound.body.own_count, None), slice(body.own_count, None)),
    ):
        theirs = theirs if len(old[theirs]) else slice(0, None)
        partners[ours] = theirs.start + nearest(old[theirs], new[ours])[0]
    columns = {name: values[partners] for name, values in bound.columns.items()}
    moves = (columns[schema.ROW] >= 0)[:, None]
    columns[schema.DISPLACEMENT] = columns[schema.DISPLACEMENT] + (old[partners] - new) * moves
    return _Bound(body, columns)


def _helpers(
    changes: Changes, obj: Any, bound: _Bound, table: Columns, sources: list[Any], in_place: bool
) -> dict[str, Any]:
    body, own = bound.body, slice(0, bound.body.own_count)
    carrier = _carrier(obj, body)
    if carrier:
        rows, strays = bound.columns[schema.ROW], not views.members_of(obj)
        corners, weights = pin_rows(
            table[schema.POSITION], table[schema.RIGID], carrier, rows, strays
        )
        table = table | dict(zip(schema.PINS, (*corners, weights), strict=True))
    helpers: dict[str, Any] = {Input.TABLE: _helper(changes, Role.TABLE, "Growth Table", table)}
    if not in_place:
        columns = bound.of_own_vertices() | {schema.POSITION: body.surface.points[own]}
        helpers[Input.VERTICES] = _helper(changes, Role.BINDING, "Growth Vertices", columns)
    columns = instance_bindings.source_columns(body.copied, sources, body.unpacked, carrier)
    if body.copied and records.role(obj) == Role.VIEW:
        columns[schema.VIEWED] = np.ones(1, bool)
    helpers[Input.INSTANCES] = instance_bindings.new(changes, columns | _instance_rows(bound))
    return helpers


def _helper(changes: Changes, role: Role, name: str, columns: Columns) -> Any:
    return records.helper_object(changes, role, attributes.point_mesh(changes, name, columns))


def _carrier(obj: Any, body: Body) -> Surface | None:
    """The host's own faces, if they may move after binding."""
    shown = views.shown_by(obj)
    moves = any(stack.deforms(each) and each.type != "EMPTY" for each in shown)
    moves |= bool(views.members_of(obj)) and len({*map(stack.mover, shown), stack.mover(obj)}) > 1
    surface = body.surface
    own = int((surface.corners[surface.starts[:-1]] < body.own_count).sum())
    return replace(surface, starts=surface.starts[: own + 1]) if moves and own else None


def _instance_rows(bound: _Bound) -> Columns:
    body, later = bound.body, slice(bound.body.own_count, None)
    if not (count := body.instance_count):
        return {}
    columns = {name: np.full(count, -1, np.int64) for name in (schema.ROW, schema.KIND)}
    for name, values in columns.items():
        values[body.instance_of_vertex] = bound.columns[name][later]
    centres = group_mean(body.instance_of_vertex, body.surface.points[later], count)
    return columns | {schema.POSITION: centres, schema.COUNT: np.array([count])}


def _record(changes: Changes, share: Share, table: Any, helpers: dict[str, Any]) -> None:
    fields = {
        Field.TABLE: table,
        Field.RIDES: None if table else True,
        Field.HELPERS: {str(name): helper for name, helper in helpers.items() if helper} or None,
        Field.VERTEX_COUNT: (share.in_viewport or share.body).own_count,
    }
    records.update(changes, share.obj, fields)


def _store_shared(changes: Changes, riders: list[tuple[Any, Columns]]) -> None:
    if not riders:
        return
    columns = {name: np.concatenate([own[name] for _, own in riders]) for name in schema.VERTEX}
    if any(schema.UNDEFORMED in own for _, own in riders):
        each = (own.get(schema.UNDEFORMED, 0 * own[schema.DISPLACEMENT]) for _, own in riders)
        columns[schema.UNDEFORMED] = np.concatenate(list(each))
    shared, first = _helper(changes, Role.BINDING, "Growth Vertices", columns), 0
    for obj, own in riders:
        count = len(own[schema.ROW])
        helpers = {Input.VERTICES: shared, Input.FIRST_VERTEX: first, Input.VERTEX_COUNT: count}
        records.update(changes, obj, {Field.HELPERS: {str(k): v for k, v in helpers.items()}})
        first += count


def reads_own_mesh(obj: Any) -> bool:
    """Whether an object plays from attributes on its own mesh."""
    bound = records.get(obj, Field.TABLE) or records.get(obj, Field.RIDES)
    return (
        bool(bound)
        and obj.type == "MESH"
        and Input.VERTICES not in records.get(obj, Field.HELPERS, {})
    )


def remove_attributes(changes: Changes, objects: list[Any]) -> None:
    """Take the binding off their meshes, unless a linked duplicate still plays it."""
    meshes = {obj.data for obj in objects if obj.type == "MESH" and not obj.data.library}
    meshes = {mesh for mesh in meshes if any(name in mesh.attributes for name in schema.VERTEX)}
    if meshes:
        meshes -= {obj.data for obj in bpy.data.objects if reads_own_mesh(obj)}
    for mesh in meshes:
        # Applying the modifier leaves what it shows on the mesh too.
        for name in (*schema.VERTEX, schema.UNDEFORMED, *schema.SHOWN):
            changes.on_success(partial(attributes.remove, mesh, name))
        changes.on_success(mesh.update_tag)
