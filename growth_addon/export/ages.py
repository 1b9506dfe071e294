"""Let materials read each vertex's age on a bake or a rig, where no nodes work it out.

All vertices of a plant age at one rate once they have appeared. So a recording holds the greatest
age of each, and keys of how far the present is short of that. Several plants have a clock each, as
do parts that are held back. Then the keys are the mean of those clocks, with three moments for each
vertex to say how it keeps time with that.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats, Ints, group_max, renumbered
from ..core.parts.kinds import Kind
from ..scene.binding import dressing, live
from ..scene.blender import attributes, drivers, versions
from ..scene.blender.changes import Changes
from ..scene.playback.nodes.swap import YOUNG
from ..scene.store import controls, keyframes, records, schema, stack
from ..scene.store.plants import lead_of
from ..scene.store.schema import Field, Input
from ..settings import CLOCKS
from .sampling import time_of

_MOST_FRAMES = 48
_HAIR = 1e-5


@dataclass(frozen=True)
class Ages:
    greatest: dict[Any, Floats]  # for each host
    lags: keyframes.Keys
    ageing: dict[Any, Floats]  # for each host, if there are several clocks


def read_ages(hosts: list[Any], first: int, last: int) -> Ages | None:
    """None if no material would read them. Needs `live.play`."""
    if not any(map(dressing.needs_ages, hosts)):
        return None
    frames = np.unique(np.linspace(first, last, _MOST_FRAMES).round()).astype(np.int64).tolist()
    of_rows = {obj: _clock_of_rows(obj) for obj in hosts}
    count = max(int(each.max()) for each in of_rows.values()) + 1
    greatest, plants, oldest = (
        dict[Any, Floats](),
        dict[Any, Ints](),
        np.zeros((len(frames), count)),
    )
    for frame, now in zip(frames, oldest, strict=True):
        for obj, shown in zip(hosts, live.evaluated(hosts, frame), strict=True):
            mesh = live.mesh_of(shown)
            ages, rows = (attributes.read(mesh, name) for name in (schema.AGE, schema.ROW))
            greatest[obj] = np.maximum(greatest.get(obj, ages), ages)
            plants[obj] = of_rows[obj].take(rows, mode="clip")
            np.maximum(now, group_max(plants[obj], ages * (rows >= 0), count), out=now)
    lags = oldest.max(axis=0) - oldest
    keys = list(zip(map(time_of, frames), lags.mean(axis=1).tolist(), strict=True))
    ageing = {obj: _ageing(greatest[obj], plants[obj], lags) for obj in hosts if count > 1}
    return Ages(greatest, keys, ageing)


def _clock_of_rows(host: Any) -> Ints:
    table = (records.get(host, Field.TABLE) or records.get(lead_of(host), Field.TABLE)).data
    plants, modifier = (
        attributes.read_or_zeros(table, schema.PLANT, 1),
        stack.modifier_of(lead_of(host)),
    )
    clocks = (schema.CONTROLS[name] for name in CLOCKS)
    if any(
        controls.is_keyed(modifier, c.label) or controls.value_of(modifier, c) < 1 for c in clocks
    ):
        return renumbered(plants * len(Kind) + attributes.read(table, schema.ROW_KIND))[0]
    return plants.astype(np.int64)


def _ageing(greatest: Floats, plants: Ints, lags: Floats) -> Floats:
    """(vertices, 3) from (frames, plants) lags."""
    lags = lags[np.argsort(lags.mean(axis=1))]
    wanted = np.outer(greatest, (1, 1 - YOUNG, 0))
    for plant, own in enumerate(lags.T):
        # Each plant waits before its turn and after it, and only the time between counts.
        values = wanted[plants == plant].clip(_HAIR, own.max() - _HAIR)
        wanted[plants == plant] = np.interp(values, own, lags.mean(axis=1))
    return (wanted + _HAIR * np.array([2, 1, 0])).astype(np.float32)


def write_ages(
    changes: Changes, obj: Any, hosts: list[Any], ages: Ages, keyed: tuple[Any, str]
) -> None:
    """On an object that has the vertices of some hosts, in order.

    The lags are `keyed` on a data-block and a path beside the motion, so that both are retimed
    together.
    """
    greatest = np.concatenate([ages.greatest[host] for host in hosts])
    attributes.replace(changes, obj.data, schema.AGE, greatest)
    if ages.ageing:
        ageing = np.concatenate([ages.ageing[host] for host in hosts])
        attributes.replace(changes, obj.data, schema.AGEING, ageing)
    modifier = dressing.modifier_for_ages(changes, obj)
    path = versions.input_path(modifier, Input.LAG)
    keyframes.animation_of(changes, obj)
    curve = obj.driver_add(path)
    changes.on_failure(partial(obj.driver_remove, path))
    drivers.pass_on(curve, *keyed)
