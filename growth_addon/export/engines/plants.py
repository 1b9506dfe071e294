"""Export one plant for an engine."""

from __future__ import annotations

import base64
import html
import json
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Matrix

from ...scene.binding import live
from ...scene.blender import attributes, current
from ...scene.blender.changes import Changes, temporarily
from ...scene.store import schema, stack, timelines
from ...scene.store.plants import Plant
from ...settings import Values
from ...work import Work
from ..copies import finished_copies, take_names
from ..files import write_model, write_picture
from ..omissions import dropped_motion
from ..staging import Draft
from ..surfaces import fill_empty_slots
from . import encoding, targets, uv_sets
from .motion import Source, read_motion, read_wind
from .targets import Engine

Written = tuple[list[Path], list[str]]  # the files, and the warnings


def export_plant(
    plant: Plant, path: Path, engine: Engine, values: Values, stage: Draft
) -> Work[Written]:
    lead, table = plant.lead, plant.rendered_table
    with temporarily() as changes:
        live.play(changes, list(plant.hosts))
        warnings = dropped_motion(plant, values, keyed_controls=True)
        copies, matrix = finished_copies(changes, plant, values), np.array(lead.matrix_world)
        pinned = schema.PIN in table.data.attributes
        carrier = live.merged_copy(changes, [lead], np.linalg.inv(matrix)) if pinned else None
        growth, values = stack.modifier_of(lead).node_group, values | {"style": plant.style}
        ramps = timelines.ramp_inputs(stack.modifier_of(lead), values)
        source = Source(growth, table, values, ramps, carrier, copies.into @ matrix)
        name = lead.name
        for obj in (*copies.objects, *copies.colliders) if engine.bakes_place else ():
            current.layer().update()
            changes.set(obj, "matrix_world", Matrix(copies.into.tolist()) @ obj.matrix_world)
        take_names(changes, copies)
        yield 0.2
        files, more = yield from write_plant(
            changes, name, copies.objects, copies.colliders, source, path, engine, stage
        )
    return files, warnings + more


def write_plant(
    changes: Changes,
    name: str,
    objects: list[Any],
    beside: list[Any],
    source: Source,
    path: Path,
    engine: Engine,
    stage: Draft,
) -> Work[Written]:
    """`objects` are bound copies, which this alters. Those `beside` are written as they are."""
    meshes, table = [obj.data for obj in objects], source.table.data
    slots = encoding.Slots.used_by(meshes, attributes.read(table, schema.TAIL))
    points, rows = (
        np.concatenate([attributes.read(m, n) for m in meshes])
        for n in (schema.POSITION, schema.ROW)
    )
    first, wind = uv_sets.first_free(meshes, name), read_wind(source.values)
    motion = read_motion(source, encoding.moment_count(name, len(points), slots, wind))
    yield 0.4
    picture = stage(path.with_name(f"{path.stem}.growth.png"))
    write_picture(
        encoding.picture(motion, wind, table, slots, engine.axes)[::-1] / np.float32(255), picture
    )
    dropped: list[str] = []
    for mesh in meshes:
        fill_empty_slots(changes, mesh)
        data = encoding.vertex_data(mesh, slots)
        dropped += uv_sets.write(mesh, first, data, path.suffix.lower() in engine.flipped)
    yield 0.5
    write_model(objects, beside, stage(path), None)
    yield 0.9
    margin = encoding.margin(motion, wind, points, rows) * abs(np.linalg.det(engine.axes)) ** (
        1 / 3
    )
    _write_code(
        path,
        engine,
        {
            "first_set": first,
            "second_set": first + 1,
            "custom": first // 2 - 1,
            "margin": f"{margin * 1.01:.6f}",
        },
        stage,
    )
    files = [
        path,
        *(path.with_name(path.stem + ending) for ending in (".growth.png", *engine.files)),
    ]
    warnings = [
        f'The unused UV set "{uv}" gave way to growth data in the exported file.' for uv in dropped
    ]
    if first + 2 > engine.uv_sets:
        warnings.append(
            f'The materials of "{name}" use so many UV sets that growth takes sets {first} and '
            f"{first + 1}, which older versions of {engine.label} cannot read."
        )
    return files, warnings


def _write_code(path: Path, engine: Engine, facts: dict[str, Any], stage: Draft) -> None:
    fields = encoding.LAYOUT | {name: str(value) for name, value in facts.items()}
    fields |= targets.shared_code(fields) | {
        "import_script": json.dumps(f"{path.stem}.growth_import.gd", ensure_ascii=False),
        "title": html.escape(path.stem),
    }
    if ".html" in engine.files:
        fields["module"] = targets.filled("three.js", fields)
        for field, file in (("model", path), ("table", path.with_name(f"{path.stem}.growth.png"))):
            fields[field] = base64.b64encode(stage(file).read_bytes()).decode()
    for ending, template in engine.files.items():
        stage(path.with_name(path.stem + ending)).write_text(
            targets.filled(template, fields), "utf-8"
        )
