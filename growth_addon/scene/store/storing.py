"""Store a binding: attributes on each player's mesh, and a table object beside it."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.bind.binding import Binding
from ...core.bind.pins import pin
from ...core.geometry.surface import Frame
from ...core.motion.table import delay_steps
from .. import evaluation
from ..blender import attributes
from ..blender.changes import Changes, temporarily
from ..reading import Body, is_deformed, weights_of
from . import records


def store_binding(changes: Changes, bodies: list[Body], binding: Binding, frame: Frame) -> None:
    for body in bodies:
        mesh: Any = body.obj.data
        local = np.linalg.inv(body.matrix)
        displacements = attributes.transformed(binding.displacements[body.vertices], local[:3, :3])
        attributes.replace(changes, mesh, attributes.DISPLACEMENT, displacements, "FLOAT_VECTOR")
        attributes.replace(changes, mesh, attributes.ROW, binding.rows[body.vertices], "INT")
        for name, values in (
            (attributes.GRADIENT, binding.gradients),
            (attributes.ALONG, binding.along),
            (attributes.PARTNER, binding.partners),
            (attributes.LEAN, binding.leans),
        ):
            attributes.replace(changes, mesh, name, values[body.vertices], "FLOAT")
        records.update(changes, body.obj, table=_table_object(changes, body, binding, frame))


def _table_object(changes: Changes, body: Body, binding: Binding, frame: Frame) -> Object:
    """Linked to no scene: it lives through the modifier, and cannot be deleted by accident."""
    table, mesh = binding.table, changes.created(bpy.data.meshes.new("Growth Table"))
    points = attributes.transformed(frame.outward(table.points), np.linalg.inv(body.matrix))
    sprouts = (table.parents >= 0) & (table.branches != table.branches[table.parents])
    columns = {
        "FLOAT_VECTOR": {"position": points},
        "INT": {"parent": table.parents, "tail": table.tails(), "branch": table.branches,
                "doublings": np.full(len(points), table.depth())},
        "FLOAT": {"step": table.steps, "step_together": table.steps_together,
                  "spread": table.spreads},
        "BOOLEAN": {"leaf": table.leaves, "sprouts": sprouts},
    }  # fmt: skip
    if is_deformed(body.obj):
        corners, columns["FLOAT_VECTOR"]["pin"] = pin(points, body.surface)
        columns["INT"] |= dict(zip(("pin_a", "pin_b", "pin_c"), corners, strict=True))
    mesh.vertices.add(len(points))
    for data_type, named in columns.items():
        for name, values in named.items():
            attributes.write(mesh, name, values, data_type)
    obj = changes.new_object(mesh.name, mesh)
    records.stamp(obj, "TABLE")
    obj.hide_viewport = obj.hide_render = True  # appending links it to the scene
    return obj


def store_delays(changes: Changes, players: list[Any], group: str) -> None:
    """Bring the tables' painted delays up to date with a vertex group, or clear them."""
    tables = [records.get(obj, "table").data for obj in players]
    delays = np.zeros(len(tables[0].vertices))
    if group:
        with temporarily() as looking:
            evaluation.without_growth(looking, players, finishing=False)
            weights = weights_of(players, group)
        rows = np.concatenate([attributes.read(obj.data, attributes.ROW) for obj in players])
        delays = delay_steps(attributes.read(tables[0], "parent"), rows, weights)
    for table in tables:
        attributes.replace(changes, table, "delay", delays, "FLOAT")
