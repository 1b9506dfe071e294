"""Play the live growth and find the poses that shape keys need."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import Object

from ..core.geometry.arrays import Floats
from ..core.motion.keys import blend_error, choose_keys
from ..errors import MOST_BAKED_BYTES, GrowthError
from ..scene import evaluation
from ..scene.blender import current
from ..scene.blender.changes import Changes
from ..scene.playback import modifiers as playback
from ..settings import Values

Result = TypeVar("Result")
# Long work yields the share that is done. Closing it early leaves everything as it was.
Work = Generator[float, None, Result]

_MOST_FRAMES = 600  # a longer animation is looked at on this many frames
_WATCHED = 20_000  # vertices from which keys are chosen; all are checked afterwards
_BYTES_PER_VERTEX = 12


@dataclass(frozen=True)
class Baked:
    keys: int
    error: float  # the largest on any frame, as a share of the plant's diagonal
    size: int  # in bytes
    tolerance: float

    @property
    def warnings(self) -> list[str]:
        if self.error <= self.tolerance:
            return []
        return [
            f"Max Keys leaves an error of {self.error:.2%}, above the tolerance of "
            f"{self.tolerance:.2%}."
        ]

    def __str__(self) -> str:
        return f"{self.keys} shape keys, {self.size / 1e6:.1f} MB, largest error {self.error:.2%}"


def finish(work: Work[Result]) -> Result:
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value


def frames_to_bake(values: Values) -> list[int]:
    scene = current.scene()
    first, last = (
        min(values["frame_start"], scene.frame_start),
        max(values["frame_end"], scene.frame_end),
    )
    spread = np.linspace(first, last, min(last - first + 1, _MOST_FRAMES)).round().astype(int)
    return sorted({*spread.tolist(), values["frame_start"], values["frame_end"]})


def baked_size(vertices: int, keys: int) -> int:
    return vertices * keys * _BYTES_PER_VERTEX


def largest_size(vertices: int, values: Values) -> int:
    return baked_size(vertices, min(values["max_keys"], len(frames_to_bake(values))))


def check_size(name: str, vertices: int, values: Values) -> None:
    size = largest_size(vertices, values)
    if size > MOST_BAKED_BYTES:
        raise GrowthError(
            f'Shape keys for "{name}" could take {size / 1e9:.1f} GB, and the limit is '
            f"{MOST_BAKED_BYTES / 1e9:.0f} GB. Lower Max Keys, or export for an engine's shader."
        )


def play_live(changes: Changes, players: list[Object]) -> None:
    """Show the nodes' growth even on a baked plant, and come back to this frame afterwards."""
    scene = current.scene()
    frame, subframe = scene.frame_current, scene.frame_subframe
    changes.on_failure(lambda: scene.frame_set(frame, subframe=subframe))
    evaluation.reveal(changes, players)
    for obj in players:
        playback.switch_on(changes, obj)
        for key in evaluation.baked_keys(obj):
            changes.set(key, "mute", True)


def evaluated_at(frame: int, players: list[Object]) -> list[Any]:
    current.scene().frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    return [obj.evaluated_get(graph) for obj in players]


def key_frames(
    offsets_at: Callable[[int], Floats], diagonal: float, values: Values
) -> Work[tuple[list[int], float]]:
    """The frames to keep, and the error that blending between them leaves."""
    frames, tolerance = frames_to_bake(values), values["tolerance"] * diagonal
    count = len(offsets_at(frames[0]))
    partial = count > _WATCHED
    watched = (
        np.random.default_rng(0).choice(count, _WATCHED, replace=False) if partial else slice(None)
    )
    poses: list[Floats] = []
    for frame in frames:
        poses.append(offsets_at(frame)[watched])
        yield len(poses) / len(frames) * (0.4 if partial else 0.8)
    # Keys hold their value before the first and after the last, so still frames there need none.
    moving = [i for i in range(1, len(poses)) if not np.array_equal(poses[i - 1], poses[i])]
    moving = moving or [len(poses) - 1]
    span = slice(
        min(moving[0] - 1, frames.index(values["frame_start"])),
        max(moving[-1], frames.index(values["frame_end"])) + 1,
    )
    frames, poses = frames[span], poses[span]
    # The finished plant is the basis, which costs no key.
    most = values["max_keys"] + (not poses[-1].any() or not poses[0].any())
    keys, error = choose_keys(poses, frames, tolerance, most)
    if not partial:
        return [frames[key] for key in keys], error / diagonal

    def worst_between(first: int, last: int) -> Work[tuple[float, int]]:
        worst = (0.0, first)
        if last - first > 1:
            before, after = offsets_at(frames[first]), offsets_at(frames[last])
            for index in range(first + 1, last):
                share = (frames[index] - frames[first]) / (frames[last] - frames[first])
                worst = max(
                    worst, (blend_error(offsets_at(frames[index]), before, after, share), index)
                )
                yield 0.4 + 0.4 * index / len(frames)
        return worst

    errors: dict[tuple[int, int], tuple[float, int]] = {}
    while True:
        for span in pairwise(keys):
            if span not in errors:
                errors[span] = yield from worst_between(*span)
        error, index = max(errors[span] for span in pairwise(keys))
        if error <= tolerance or len(keys) >= most:
            return [frames[key] for key in keys], error / diagonal
        keys = sorted([*keys, index])
