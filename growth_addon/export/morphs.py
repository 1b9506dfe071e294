"""Export the growth as one mesh with one clip of morph targets."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.blender import attributes, current
from ..scene.blender.changes import temporarily
from ..scene.playback import live
from ..settings import Values
from ..work import Work, part
from .files import finished_copy, write_model
from .sampling import Baked, baked_size, check_size, growth_frames, key_frames
from .shape_keys import add_keys, check_topology

_AT_REST = 1e-6  # of the diagonal: smaller offsets are rounding


def export_morphs(hosts: list[Any], vertices: int, path: Path, values: Values) -> Work[Baked]:
    name = hosts[0].name
    check_size(name, vertices, values)
    with temporarily() as changes:
        live.play(changes, hosts)
        current.scene().frame_set(growth_frames(values)[1])
        copy, into = finished_copy(changes, hosts)
        rest = attributes.positions(copy.data)
        check_size(name, len(rest), values)
        diagonal = float(np.linalg.norm(np.ptp(rest, axis=0)))

        def offsets_at(frame: int) -> Floats:
            pose = live.points(hosts, into, frame)
            check_topology(name, frame, len(pose), len(rest))
            pose -= rest
            return pose * (np.abs(pose) > _AT_REST * diagonal)

        frames, error = yield from part(key_frames(hosts[0], offsets_at, diagonal, values), 0, 0.8)
        poses: dict[float, Floats] = {}
        for frame in frames:
            # The clip starts at time zero, wherever the growth sits in the timeline.
            poses[frame - frames[0]] = offsets_at(frame)
            yield 0.8 + 0.1 * len(poses) / len(frames)
        keys = len(add_keys(changes, copy, poses))
        write_model([copy], path, (0, frames[-1] - frames[0]))
    return Baked(keys, error, baked_size(len(rest), keys), values["tolerance"])
