"""The table columns that change without binding again."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.geometry.arrays import length
from ...core.geometry.graph import path_sums
from ...core.motion.table import delay_steps
from ..blender import attributes
from ..blender.changes import Changes, temporarily
from ..playback import modifiers, probes
from ..reading import named
from ..reading.instance_bindings import Columns
from ..store import marks, records, schema, stack
from ..store.marks import Mark
from ..store.plants import Plant
from ..store.schema import Field, Input, Role
from . import storing


def painted_delays(changes: Changes, hosts: list[Any], group: str) -> Columns:
    """The hosts must be animated, since their modifiers tell each vertex's row."""
    parents = attributes.read(records.get(hosts[0], Field.TABLE).data, schema.PARENT)
    if not group:
        return {schema.DELAY: np.zeros(len(parents))}
    named.check_group(hosts, group)
    with temporarily() as looking:
        for obj in hosts:
            modifiers.switch_back_on(looking, obj)
        found = probes.weights_and_rows(changes, hosts, group).values()
    weights, rows = (np.concatenate(column) for column in zip(*found, strict=True))
    return {schema.DELAY: delay_steps(parents, rows, weights)}


def marked_timing(plant: Plant) -> Columns:
    """Each timing mark delays the start of its branch, and paces all that grows from there."""
    table = plant.table
    parents, branches = (attributes.read(table, name) for name in (schema.PARENT, schema.BRANCH))
    waits, slowness = np.zeros((2, len(parents)))
    for mark in (mark for mark in marks.of_lead(plant.lead) if mark.what == marks.TIMING):
        first = np.flatnonzero(branches == branches[_row_of(mark, plant)])[0]
        waits[first] += mark.delay
        slowness[first] -= np.log(mark.speed)
    return {schema.WAIT: waits, schema.SLOWNESS: path_sums(parents, slowness)}


def _row_of(mark: Mark, plant: Plant) -> int:
    for obj in plant.hosts if mark.on_vertices else ():
        if storing.reads_own_mesh(obj) and mark.layer() in obj.data.attributes:
            rows = attributes.read(obj.data, schema.ROW)[attributes.read(obj.data, mark.layer())]
            if len(rows := rows[rows >= 0]):
                return int(rows[0])
    return int(length(attributes.positions(plant.table) - mark.places[0]).argmin())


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
    copy = records.helper_object(changes, Role.TABLE, mesh)
    copy.matrix_basis = table.matrix_basis
    return copy
