"""Read from the nodes how every row moves as Progress goes from 0 to 1, and how the wind blows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...core.geometry.arrays import Floats
from ...scene.binding import live
from ...scene.blender import attributes, current, versions
from ...scene.blender.changes import Changes, temporarily
from ...scene.playback import groups
from ...scene.playback.nodes import moments
from ...scene.playback.nodes.wind import LONGEST_LOOP
from ...scene.store import controls, schema
from ...scene.store.schema import Input
from ...settings import Values

_WIND_RATE = 24  # samples a second, at least
_MOST_WIND_SAMPLES = 4096


@dataclass(frozen=True)
class Source:
    """A plant, as far as its motion goes."""

    growth: Any  # the node group by which it plays
    table: Any  # the object
    values: Values  # with a style that is not AUTO
    ramps: dict[str, Any]  # the inputs that play its clocks
    carrier: Any  # the mesh to which its rows are pinned, if they are
    placed: Floats  # from its lead's space to the exported mesh's


@dataclass(frozen=True)
class Motion:
    """In the exported mesh's space."""

    rests: Floats  # (rows, 3)
    matrices: Floats  # (moments, rows, 4, 4)
    sways: Floats  # (moments, rows, 3)


@dataclass(frozen=True)
class Wind:
    signals: Floats  # (samples, 5, 3): three vectors that move rows, and two that turn organs
    seconds: float


def _evaluated(
    changes: Changes, group: Any, mesh: Any, values: Values, inputs: dict[Any, Any]
) -> Any:
    mesh = mesh or changes.created(bpy.data.meshes.new("probe"))
    probe = changes.new_object("probe", mesh, [current.scene().collection])
    modifier = probe.modifiers.new("probe", "NODES")
    modifier.node_group = group
    controls.write(changes, modifier, values)
    for socket, value in inputs.items():
        versions.set_input(modifier, socket, value)
    return live.evaluated([probe])[0].data


def read_motion(source: Source, count: int) -> Motion:
    with temporarily() as changes:
        inputs = {Input.TABLE: source.table, Input.POSE_COUNT: count} | source.ramps
        group = groups.around(changes, "Growth Moments", source.growth, moments.build_moments)
        mesh = _evaluated(changes, group, source.carrier, source.values, inputs)
        matrices = attributes.read_matrices(mesh, schema.MATRIX).reshape(count, -1, 4, 4)
        sways = attributes.read(mesh, schema.SWAY).reshape(count, -1, 3)
        rests = attributes.positions(mesh)[: matrices.shape[1]]
    outward = source.placed @ np.linalg.inv(np.array(source.table.matrix_basis))
    scale = abs(np.linalg.det(outward)) ** (1 / 3)
    # The rows are upright, and their matrices are in the lead's own space.
    there, back = (
        each.astype(np.float32) for each in (source.placed, np.linalg.inv(source.placed))
    )
    return Motion(attributes.transformed(rests, outward), there @ matrices @ back, sways * scale)


def read_wind(values: Values) -> Wind | None:
    if not values["wind_strength"]:
        return None
    render = current.scene().render
    rate = render.fps / render.fps_base
    seconds = values["wind_loop"] / rate or LONGEST_LOOP
    count = min(round(seconds * rate * np.ceil(_WIND_RATE / rate - 0.01)), _MOST_WIND_SAMPLES)
    with temporarily() as changes:
        inputs = {Input.POSE_COUNT: count, moments.PERIOD: float(seconds)}
        wind = {name: value for name, value in values.items() if name != "style"}
        group = groups.ensure(changes, "Growth Signals", moments.build_signals)
        mesh = _evaluated(changes, group, None, wind, inputs)
        signals = np.stack([attributes.read(mesh, name) for name in moments.SIGNALS], axis=1)
    return Wind(signals, seconds)
