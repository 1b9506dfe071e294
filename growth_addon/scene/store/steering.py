"""The table columns that change without binding again."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.motion.table import delay_steps
from ..blender import attributes
from ..blender.changes import Changes
from ..playback import modifiers, stack
from ..reading import hints, probes
from . import records, schema
from .instance_bindings import Columns
from .schema import Field, Input, Role


def painted_delays(changes: Changes, hosts: list[Any], group: str) -> Columns:
    """The hosts must be animated, since their modifiers tell each vertex's row."""
    parents = attributes.read(records.get(hosts[0], Field.TABLE).data, schema.PARENT)
    if not group:
        return {schema.DELAY: np.zeros(len(parents))}
    hints.check_group(hosts, group)
    found = probes.weights_and_rows(changes, hosts, group).values()
    weights, rows = (np.concatenate(column) for column in zip(*found, strict=True))
    return {schema.DELAY: delay_steps(parents, rows, weights)}


def write(changes: Changes, hosts: list[Any], columns: Columns) -> None:
    """Copies of a plant share its tables, so a table that differs is replaced and not edited."""
    for obj in hosts:
        if not (table := records.get(obj, Field.TABLE)) or _holds(table.data, columns):
            continue
        helpers = dict(records.get(obj, Field.HELPERS, {}))
        if rendered := helpers.get(Input.RENDER_TABLE):
            helpers[Input.RENDER_TABLE.value] = with_columns(changes, rendered, columns)
        fields = {
            Field.TABLE: with_columns(changes, table, columns),
            Field.HELPERS: helpers or None,
        }
        records.update(changes, obj, fields)
        if modifier := stack.modifier_of(obj):
            modifiers.connect(changes, obj, modifier)


def _holds(mesh: Any, columns: Columns) -> bool:
    return all(
        np.allclose(attributes.read_or_zeros(mesh, name, len(values)), values, rtol=0, atol=1e-7)
        for name, values in columns.items()
    )


def with_columns(changes: Changes, table: Any, columns: Columns) -> Any:
    mesh = changes.created(table.data.copy())
    for name, values in columns.items():
        attributes.write(mesh, name, values, name.data_type)
    return records.helper_object(changes, Role.TABLE, mesh)
