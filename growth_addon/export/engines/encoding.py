"""The numbers that a shader reads: four for each vertex, and a picture of rows by moments.

Only rows that vertices follow are in the picture, where they are called slots. docs/format.md gives
the layout, and the templates take their offsets from `LAYOUT`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.bind.anchors import packed
from ...core.geometry.arrays import (
    Floats,
    Ints,
    among,
    filled,
    group_max,
    indices,
    length,
    running_total,
    through,
    whole,
)
from ...core.motion.similarities import applied, scales_and_quaternions
from ...errors import GrowthError
from ...scene.blender import attributes
from ...scene.store import schema
from .motion import Motion, Wind

WIDTH = 2048  # texels
# Whole numbers take one texel of the header, and the others two.
HEADER = (
    "slots",
    "moments",
    "stride",
    "samples",
    "reach",
    "",
    "sway",
    "",
    "signal",
    "",
    "seconds",
    "",
)
FIXED = 4  # texels for each slot: its place at rest (2), its tail's slot, and its flutter
LAYOUT = {f"at_{name}": str(place) for place, name in enumerate(HEADER) if name}
LAYOUT |= {"header": str(len(HEADER)), "fixed": str(FIXED), "width": str(WIDTH)}

_STEPS = 4095  # of a scale
_MOST_LINES = 16_384
_BYTES = 4  # of a texel on the GPU
_FEWEST_MOMENTS, _ENOUGH_MOMENTS, _MOST_MOMENTS = 20, 75, 128
# Bytes of picture for each vertex, within which a plant gets more than enough moments; and those to
# which it is held once its picture is no longer small.
_RICH, _LEAN, _SMALL_PICTURE = 80, 7, 6_000_000
_STRIDES = {False: 4, True: 6}  # texels for each slot and moment, by whether there is wind


@dataclass(frozen=True)
class Slots:
    rows: Ints  # (slots,)
    of_row: Ints  # (rows,) or -1

    @staticmethod
    def used_by(meshes: list[Any], tails: Ints) -> Slots:
        used = np.zeros(len(tails) + 1, bool)
        for mesh in meshes:
            used[attributes.read(mesh, schema.ROW)] = True
            used[
                whole(attributes.read(mesh, schema.PARTNER)[attributes.read(mesh, schema.LEAN) > 0])
            ] = True
        # A slot names its tail, so that one needs a slot too, but not a tail of its own.
        used = used[:-1] | among(tails[used[:-1]], len(tails))
        return Slots(np.flatnonzero(used), np.where(used, running_total(used) - 1, -1))


def vertex_data(mesh: Any, slots: Slots) -> Floats:
    """(vertices, 4): slot + 1, or 0 to stay put; share of its segment; partner; lean."""
    rows, along, partners, leans = (
        attributes.read(mesh, name)
        for name in (schema.ROW, schema.ALONG, schema.PARTNER, schema.LEAN)
    )
    partners = packed(slots.of_row[whole(partners)].clip(min=0), partners % 1)
    return np.column_stack([through(rows, slots.of_row) + 1, along, partners, leans])


def moment_count(name: str, vertices: int, slots: Slots, wind: Wind | None) -> int:
    each = len(slots.rows) * _STRIDES[wind is not None]
    if each * _FEWEST_MOMENTS > WIDTH * _MOST_LINES * 0.9:
        raise GrowthError(
            f'"{name}" has {len(slots.rows):,} moving parts, which no texture holds. Use a coarser '
            "model, or export a rig."
        )
    rich, most = (
        (size // _BYTES - FIXED * len(slots.rows)) // each
        for size in (_RICH * vertices, max(_LEAN * vertices, _SMALL_PICTURE))
    )
    return int(np.clip(min(max(rich, _ENOUGH_MOMENTS), most), _FEWEST_MOMENTS, _MOST_MOMENTS))


def _number(value: float) -> list[int]:
    mantissa, exponent = np.frexp(value)
    return [min(round(mantissa * (1 << 24)), (1 << 24) - 1), int(exponent) + 128]


def _signed(shares: Floats, bits: int) -> Ints:
    """From -1 to 1, such that 0 is exact."""
    half = 1 << (bits - 1)
    return whole(np.rint(shares.clip(-1, 1) * (half - 1))) + half


def _three_bytes(shares: Floats) -> Ints:
    return _signed(shares, 8) @ np.array([1 << 16, 1 << 8, 1], np.int64)


def _vector(shares: Floats) -> list[Ints]:
    """Two texels: the high bytes of x, y and z, and the low ones."""
    return [
        part @ np.array([1 << 16, 1 << 8, 1], np.int64)
        for part in np.divmod(_signed(shares, 16), 256)
    ]


def picture(motion: Motion, wind: Wind | None, table: Any, slots: Slots, axes: Floats) -> Ints:
    """(height, WIDTH, 3) bytes, top line first. `axes` lead to the engine's."""
    scale = abs(np.linalg.det(axes)) ** (1 / 3)
    turn, matrices = (axes / scale).astype(np.float32), motion.matrices[:, slots.rows]
    heads, rests = (
        applied(matrices, motion.rests[slots.rows]) @ axes.T,
        motion.rests[slots.rows] @ axes.T,
    )
    heads[-1] = rests
    scales, turns = scales_and_quaternions(turn @ matrices[..., :3, :3] @ turn.T)
    reach, sways = float(np.abs(heads).max()) or 1.0, motion.sways[:, slots.rows] * scale
    sway = float(np.abs(sways).max()) or 1.0
    # With Overshoot a part is larger than it is modelled. Rounding alone does not count.
    excess = max(int(np.ceil((scales.max() - 1) * _STEPS - 0.5)), 0)
    # Stereographic projection keeps a quaternion to three numbers that are all well conditioned.
    x, y, z = np.moveaxis(_signed(turns[..., 1:] / (1 + turns[..., :1]), 12), -1, 0)
    moving = [
        *_vector(heads / reach),
        x << 12 | y,
        z << 12 | whole(np.rint(scales * _STEPS**2 / (_STEPS + excess))).clip(max=_STEPS),
    ]
    signals, strongest = indices(0), 1.0
    if wind:
        moving += _vector(sways / sway)
        # A mirror turns an axis of rotation the other way.
        vectors = wind.signals @ turn.T * np.array([1, 1, 1, *[np.linalg.det(turn)] * 2])[:, None]
        strongest = float(np.abs(vectors).max())
        signals = np.stack(_vector(vectors / strongest), axis=-1).ravel()
    tails = slots.of_row[attributes.read(table, schema.TAIL)[slots.rows]].clip(min=0)
    flutters = attributes.read(table, schema.FLUTTER)[slots.rows] if wind else 0 * rests
    fixed = np.column_stack([*_vector(rests / reach), tails, _three_bytes(flutters)])
    header = [len(slots.rows), len(heads), len(moving), len(wind.signals) if wind else 0]
    header += [
        part
        for value in (reach, sway, strongest, wind.seconds if wind else 1)
        for part in _number(value)
    ]
    cells = np.concatenate(
        [header, fixed.ravel(), np.stack(moving, axis=-1).ravel(), signals, [excess]]
    )
    cells = np.append(cells, filled(-len(cells) % WIDTH, 0))
    return np.stack([cells >> 16, cells >> 8 & 255, cells & 255], axis=1).reshape(-1, WIDTH, 3)


def margin(motion: Motion, wind: Wind | None, points: Floats, rows: Ints) -> float:
    """How far outside its finished bounds any vertex goes, at most."""
    moves = np.flatnonzero(rows >= 0)
    reaches = group_max(
        rows[moves], length(points[moves] - motion.rests[rows[moves]]), len(motion.rests)
    )
    used = np.flatnonzero(reaches >= 0)
    heads = applied(motion.matrices[:, used], motion.rests[used])
    scales = np.linalg.norm(motion.matrices[:, used][..., :3, 0], axis=-1).clip(min=1)
    radii = (reaches[used] * scales)[..., None] * np.ones(3)
    if wind:
        strengths = np.linalg.norm(wind.signals[:, :3], axis=2).max(axis=0)
        radii = radii + (np.abs(motion.sways[:, used]) @ strengths)[..., None]
    return float(
        max(
            (points.min(axis=0) - heads + radii).max(),
            (heads + radii - points.max(axis=0)).max(),
            0,
        )
    )
