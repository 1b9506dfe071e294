"""Let materials read each vertex's age on a bake or a rig, where no nodes work it out.

All vertices age at one rate once they have appeared. So a recording holds the greatest age of each,
and keys of how far the present is short of that.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.binding import dressing, live
from ..scene.blender import attributes, versions
from ..scene.blender.changes import Changes
from ..scene.store import keyframes, schema
from ..scene.store.schema import Input
from .sampling import time_of

_MOST_FRAMES = 48


@dataclass(frozen=True)
class Ages:
    greatest: dict[Any, Floats]  # for each host
    lags: keyframes.Keys


def read_ages(hosts: list[Any], first: int, last: int) -> Ages | None:
    """None if no material would read them. Needs `live.play`."""
    if not any(map(dressing.needs_ages, hosts)):
        return None
    frames = np.unique(np.linspace(first, last, _MOST_FRAMES).round()).astype(np.int64).tolist()
    greatest, oldest = dict[Any, Floats](), list[float]()
    for frame in frames:
        now = 0.0
        for obj, shown in zip(hosts, live.evaluated(hosts, frame), strict=True):
            mesh = live.mesh_of(shown)
            ages, rows = (attributes.read(mesh, name) for name in (schema.AGE, schema.ROW))
            greatest[obj] = np.maximum(greatest.get(obj, ages), ages)
            now = max(now, float(ages[rows >= 0].max(initial=0)))
        oldest.append(now)
    lags = [(time_of(frame), max(oldest) - now) for frame, now in zip(frames, oldest, strict=True)]
    return Ages(greatest, lags)


def write_ages(changes: Changes, obj: Any, hosts: list[Any], ages: Ages) -> None:
    """On an object that has the vertices of some hosts, in order."""
    greatest = np.concatenate([ages.greatest[host] for host in hosts])
    attributes.replace(changes, obj.data, schema.AGE, greatest)
    modifier = dressing.modifier_for_ages(changes, obj)
    keyframes.add_linear(changes, obj, {versions.input_path(modifier, Input.LAG): ages.lags})
