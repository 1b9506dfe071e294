"""Play the live growth and find the poses that shape keys need."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import ceil, floor
from typing import Any, TypeVar

import numpy as np

from ..core.geometry.arrays import Floats
from ..core.motion.keys import blend_error, choose_keys
from ..errors import MOST_BAKED_BYTES, MOST_BAKED_FRAMES, GrowthError
from ..scene.blender import current
from ..scene.store import controls, keyframes, stack, timelines
from ..settings import Values
from ..work import Work, part

_FIRST_LOOK = 64  # frames across the scene at which to look for motion, beside the growth's own
_MOST_WATCHED = 20_000  # vertices from which keys are chosen; all are checked afterwards
_FEWEST_WATCHED = 1000
_WATCHED_IN_ALL = 20_000_000  # over all frames, which bounds the memory
_BYTES_PER_VERTEX = 12

Pose = TypeVar("Pose")
OffsetsAt = Callable[[int], Floats]  # (vertices, 3) on a frame


@dataclass(frozen=True)
class Baked:
    keys: int
    error: float  # the largest on any frame, as a share of the plant's diagonal
    size: int  # in bytes
    tolerance: float
    omissions: tuple[str, ...] = ()  # warnings of what a baked copy cannot hold

    @property
    def warnings(self) -> list[str]:
        if self.error <= self.tolerance:
            return [*self.omissions]
        return [
            *self.omissions,
            (
                f"Max Keys leaves an error of {self.error:.2%}, above the tolerance of "
                f"{self.tolerance:.2%}."
            ),
        ]

    def __str__(self) -> str:
        return f"{self.keys} shape keys, {self.size / 1e6:.1f} MB, largest error {self.error:.2%}"


def time_of(frame: float) -> float:
    """Where a frame falls among keyframes, under the scene's time stretching."""
    render = current.scene().render
    return frame * render.frame_map_old / render.frame_map_new


def growth_frames(values: Values) -> tuple[int, int]:
    """The scene's frames on which the growth starts, and on which its last clock stops."""
    first, last = timelines.whole_frames(values)
    return floor(first / time_of(1)), ceil(last / time_of(1))


def _first_look(lead: Any, values: Values) -> list[int]:
    scene, (start, end) = current.scene(), growth_frames(values)
    first, last = min(start, scene.frame_start), max(end, scene.frame_end)
    paths = controls.timed_paths(stack.modifier_of(lead)).values()
    keys = [frame for path in paths for frame in keyframes.key_frames(lead, path)]
    spread = np.linspace(first, last, _FIRST_LOOK).round()
    return sorted({*map(int, spread), *(round(key / time_of(1)) for key in keys), start, end})


def baked_size(vertices: int, keys: int) -> int:
    return vertices * keys * _BYTES_PER_VERTEX


def largest_size(vertices: int, values: Values) -> int:
    return baked_size(vertices, min(values["max_keys"], _frame_count(values)))


def _frame_count(values: Values) -> int:
    scene, (start, end) = current.scene(), growth_frames(values)
    return max(end, scene.frame_end) - min(start, scene.frame_start) + 1


def played_once(
    on_frame: Callable[[int], Pose], vertices: int, values: Values
) -> Callable[[int], Pose]:
    """Where memory allows, so that the check and the keys need not play a frame again."""
    return cache(on_frame) if vertices * _frame_count(values) <= _WATCHED_IN_ALL else on_frame


def check_size(name: str, vertices: int, values: Values) -> None:
    size = largest_size(vertices, values)
    if size > MOST_BAKED_BYTES:
        raise GrowthError(
            f'Shape keys for "{name}" could take {size / 1e9:.1f} GB, and the limit is '
            f"{MOST_BAKED_BYTES / 1e9:.0f} GB. Lower Max Keys, or export for an engine's shader."
        )


def _watch(
    offsets_at: OffsetsAt, looks: list[int], watched: Any, name: str
) -> Work[dict[int, tuple[Floats, float]]]:
    """For each frame on which anything moves, some of the offsets and a checksum of them all."""
    seen: dict[int, tuple[Floats, float]] = {}

    def look(frame: int) -> None:
        offsets = offsets_at(frame)
        seen[frame] = offsets[watched], float(np.abs(offsets).sum(dtype=np.float64))

    for frame in looks:
        look(frame)
        yield 0.3 * len(seen) / len(looks)
    moving = [(a, b) for a, b in pairwise(looks) if seen[a][1] != seen[b][1]]
    # A still stretch at either end of an interval is not worth halving the interval to find.
    frames = [frame for first, last in moving for frame in range(first + 1, last)]
    if len(frames) > MOST_BAKED_FRAMES:
        raise GrowthError(
            f'"{name}" moves on {len(frames):,} frames, and the limit is {MOST_BAKED_FRAMES:,}. '
            "Shorten the scene's frame range."
        )
    for index, frame in enumerate(frames):
        look(frame)
        yield 0.3 + 0.7 * index / len(frames)
    return dict(sorted(seen.items()))


def key_frames(
    lead: Any, offsets_at: OffsetsAt, diagonal: float, values: Values
) -> Work[tuple[list[int], float]]:
    """The frames to keep, and the error that blending between them leaves on any frame."""
    looks, tolerance = _first_look(lead, values), values["tolerance"] * diagonal
    count = len(offsets_at(looks[0]))
    room = min(_MOST_WATCHED, max(_FEWEST_WATCHED, _WATCHED_IN_ALL // (looks[-1] - looks[0] + 1)))
    partial = count > room
    watched = (
        np.random.default_rng(0).choice(count, room, replace=False) if partial else slice(None)
    )
    seen = yield from part(_watch(offsets_at, looks, watched, lead.name), 0, 1 - 0.5 * partial)
    # Keys hold their value before the first and after the last, so still frames there need none.
    moving = [pair for pair in pairwise(seen) if seen[pair[0]][1] != seen[pair[1]][1]]
    ends = [*growth_frames(values), *(frame for pair in moving for frame in pair)]
    frames = [frame for frame in seen if min(ends) <= frame <= max(ends)]
    poses = [seen[frame][0] for frame in frames]
    # The finished plant is the basis, which costs no key.
    most = values["max_keys"] + (not seen[frames[-1]][1] or not seen[frames[0]][1])
    keys, error = choose_keys(poses, frames, tolerance, most)
    if partial:
        keys, error = yield from part(_checked(offsets_at, frames, keys, tolerance, most), 0.5, 1)
    return [frames[key] for key in keys], error / diagonal


def _checked(
    offsets_at: OffsetsAt, frames: list[int], keys: list[int], tolerance: float, most: int
) -> Work[tuple[list[int], float]]:
    """Measure the error on every vertex, and add keys where it is too large."""
    errors: dict[tuple[int, int], tuple[float, int]] = {}
    done = 0.0
    while True:
        for first, last in (span for span in pairwise(keys) if span not in errors):
            worst = (0.0, first)
            ends = [offsets_at(frames[at]) for at in (first, last) if last - first > 1]
            for index in range(first + 1, last):
                share = (frames[index] - frames[first]) / (frames[last] - frames[first])
                worst = max(
                    worst, (blend_error(offsets_at(frames[index]), ends[0], ends[1], share), index)
                )
                yield (done := max(done, index / len(frames)))
            errors[first, last] = worst
        error, index = max(errors[span] for span in pairwise(keys))
        if error <= tolerance or len(keys) >= most:
            return keys, error
        keys = sorted([*keys, index])
