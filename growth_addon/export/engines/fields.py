"""Export a field for an engine: its ground, each plant once, and a list of the instances."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from ...scene.binding import live
from ...scene.blender import attributes, current, joining, versions
from ...scene.blender.changes import Changes, temporarily
from ...scene.fields import handle
from ...scene.fields.handle import Scattered
from ...scene.fields.poses import growth_of
from ...scene.playback.material_copies import original_of
from ...scene.stand_ins import hiding
from ...scene.store import controls, records, schema, stack, timelines
from ...scene.store.schema import CONTROLS, Field, Group, Input, Output
from ...settings import DEFAULTS, WIND, Values
from ...work import Work, part
from ..files import write_model
from ..staging import Draft
from . import targets
from .motion import Source
from .plants import Written, write_plant
from .targets import Engine

_DECIMALS = 5


def export_field(field: Scattered, path: Path, engine: Engine, stage: Draft) -> Work[Written]:
    values, files, warnings = handle.settings_of(field), [path], list[str]()
    columns, entries = _instances(field), list[dict[str, Any]]()
    into = np.eye(4)
    into[:3, :3] = engine.axes
    for species, poses in enumerate(field.poses):
        # Not "name_1", which may well be another model's.
        model = path.with_name(f"{path.stem}.plant{species + 1}{path.suffix}")
        work = _write_species(poses, values, model, engine, stage)
        more = yield from part(work, species / len(field.poses), (species + 1) / len(field.poses))
        files, warnings = files + more[0], warnings + more[1]
        own = (columns[schema.SPECIES] == species) & (columns[schema.START] <= 1)
        matrices = into @ columns[schema.PLACEMENT][own] @ np.linalg.inv(into)
        numbers = {
            "transforms": matrices.transpose(0, 2, 1).reshape(-1, 16),
            "starts": columns[schema.START][own],
            "durations": columns[schema.DURATION_SHARE][own],
        }
        entries.append(
            {"model": model.name}
            | {k: v.astype(float).round(_DECIMALS).tolist() for k, v in numbers.items()}
        )
    with temporarily() as changes:
        ground = [field.ground]
        hiding.reveal(changes, ground)
        mesh = changes.created(bpy.data.meshes.new("Ground"))
        if pieces := joining.pieces_of(current.graph(), ground):
            joining.join(pieces, mesh, np.eye(4))
        write_model(
            [changes.new_object("Ground", mesh, [current.scene().collection])],
            [],
            stage(path),
            None,
        )
    texts = {".field.json": json.dumps({"plants": entries}, separators=(",", ":"))}
    texts |= {
        ending: targets.filled(template, {}) for ending, template in engine.field_files.items()
    }
    for ending, text in texts.items():
        files.append(path.with_name(path.stem + ending))
        stage(files[-1]).write_text(text, "utf-8")
    return files, warnings


def _instances(field: Scattered) -> dict[Any, Any]:
    with temporarily() as changes:
        hiding.reveal(changes, [field.object])
        controls.set_input(changes, field.modifier, Input.OUTPUT, int(Output.TABLE))
        mesh = live.evaluated([field.object])[0].data
        count, names = len(mesh.vertices), (schema.SPECIES, schema.START, schema.DURATION_SHARE)
        matrices = (
            attributes.read_matrices(mesh, schema.PLACEMENT) if count else np.empty((0, 4, 4))
        )
        return {name: attributes.read_or_zeros(mesh, name, count) for name in names} | {
            schema.PLACEMENT: matrices
        }


def _write_species(
    poses: Any, field_values: Values, path: Path, engine: Engine, stage: Draft
) -> Work[Written]:
    modifier = stack.modifier_of(poses, Group.POSES)
    own = (
        name for name, setting in CONTROLS.items() if versions.has_input(modifier, setting.label)
    )
    values = DEFAULTS | {name: versions.get_input(modifier, CONTROLS[name].label) for name in own}
    values |= {name: field_values[name] for name in WIND if name in field_values}
    table = records.get(poses, Field.HELPERS)[Input.TABLE]
    values["style"] = controls.style_of(modifier)
    with temporarily() as changes:
        growth = growth_of(changes, poses)
        ramps = timelines.ramps_on(modifier)
        source = Source(growth, table, values, ramps, poses.data, np.array(poses.matrix_basis))
        copy = changes.new_object(
            "Growth", _growing_part(changes, poses), [current.scene().collection]
        )
        return (
            yield from write_plant(changes, poses.name, [copy], [], source, path, engine, stage)
        )


def _growing_part(changes: Changes, poses: Any) -> Any:
    mesh = changes.created(bpy.data.meshes.new("Growth"))
    materials = list(map(original_of, poses.data.materials)) or [None]
    joining.join(
        [joining.Piece(poses.data, materials, [poses.matrix_basis])],
        mesh,
        np.eye(4),
    )
    if len(still := np.flatnonzero(attributes.read(mesh, schema.ROW) < 0)):
        editable: Any = bmesh.new()
        editable.from_mesh(mesh)
        editable.verts.ensure_lookup_table()
        bmesh.ops.delete(editable, geom=list(map(editable.verts.__getitem__, still.tolist())))
        editable.to_mesh(mesh)
        editable.free()
    return mesh
