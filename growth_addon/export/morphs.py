"""Export the growth as one mesh with one clip of morph targets."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..errors import GrowthError
from ..scene.blender import attributes
from ..scene.blender.changes import temporarily
from ..settings import Values
from .files import merged_copy, write_model
from .sampling import Baked, Work, baked_size, check_size, evaluated_at, key_frames, play_live
from .shape_keys import add_keys

_AT_REST = 1e-6  # of the diagonal: smaller offsets are rounding


def export_morphs(players: list[Any], path: Path, values: Values) -> Work[Baked]:
    check_size(players[0].name, sum(len(obj.data.vertices) for obj in players), values)
    with temporarily() as changes:
        play_live(changes, players)
        copy, into = merged_copy(changes, players)
        rest = attributes.positions(copy.data)
        check_size(players[0].name, len(rest), values)
        diagonal = float(np.linalg.norm(np.ptp(rest, axis=0)))

        def offsets_at(frame: int) -> Floats:
            shown = evaluated_at(frame, players)
            pose = np.concatenate([attributes.placed(obj, into) for obj in shown])
            if len(pose) != len(rest):
                raise GrowthError(
                    f'A modifier after Growth changes the vertex count of "{players[0].name}" on '
                    f"frame {frame}. Apply or remove it, then press Bind."
                )
            pose -= rest
            return pose * (np.abs(pose) > _AT_REST * diagonal)

        frames, error = yield from key_frames(offsets_at, diagonal, values)
        poses: dict[int, Floats] = {}
        for frame in frames:
            # The clip starts at time zero, wherever the growth sits in the timeline.
            poses[frame - frames[0]] = offsets_at(frame)
            yield 0.8 + 0.1 * len(poses) / len(frames)
        keys = len(add_keys(changes, copy, poses))
        write_model(copy, path, (0, frames[-1] - frames[0]))
    return Baked(keys, error, baked_size(len(rest), keys), values["tolerance"])
