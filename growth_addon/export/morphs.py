"""Export the growth as one mesh with one clip of morph targets."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.binding import live
from ..scene.blender import current
from ..scene.blender.changes import temporarily
from ..scene.store.plants import Plant
from ..settings import Values
from ..work import Work, part
from .copies import finished_copies, take_names
from .files import write_model
from .sampling import Baked, baked_size, check_size, growth_frames, key_frames, played_once
from .shape_keys import add_keys, check_topology

_AT_REST = 1e-6  # of the diagonal: smaller offsets are rounding


def export_morphs(plant: Plant, path: Path, values: Values) -> Work[Baked]:
    name = plant.lead.name
    check_size(name, plant.vertex_count, values)
    with temporarily() as changes:
        live.play(changes, list(plant.hosts))
        current.scene().frame_set(growth_frames(values)[1])
        copies = finished_copies(changes, plant, values)
        rest = copies.points
        check_size(name, len(rest), values)
        diagonal = float(np.linalg.norm(np.ptp(rest, axis=0)))

        def play(frame: int) -> Floats:
            pose = live.points(copies.hosts, copies.into, frame)
            check_topology(name, frame, len(pose), len(rest))
            pose -= rest
            return pose * (np.abs(pose) > _AT_REST * diagonal)

        offsets_at = played_once(play, len(rest), values)
        work = key_frames(plant.lead, offsets_at, diagonal, values)
        frames, error = yield from part(work, 0, 0.8)
        poses: dict[float, list[Floats]] = {}
        for frame in frames:
            # The clip starts at time zero, wherever the growth sits in the timeline.
            poses[frame - frames[0]] = copies.split(offsets_at(frame))
            yield 0.8 + 0.1 * len(poses) / len(frames)
        keys = max(
            len(add_keys(changes, obj, {time: pose[level] for time, pose in poses.items()}))
            for level, obj in enumerate(copies.objects)
        )
        take_names(changes, copies)
        write_model(copies.objects, copies.colliders, path, (0, frames[-1] - frames[0]))
    return Baked(keys, error, baked_size(len(rest), keys), values["tolerance"])
