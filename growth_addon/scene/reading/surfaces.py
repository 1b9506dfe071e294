"""Join the bodies of a plant's hosts into one surface for each level of detail."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.geometry.arrays import (
    Floats,
    stacked,
)
from ...core.geometry.surface import Surface
from ...core.hints import Hints
from ...errors import GrowthError, check_vertex_count
from ...settings import Values
from ..blender import attributes, levels
from ..blender.changes import Changes
from ..playback.probes import WEIGHTS
from ..store.plants import Hosts
from .bodies import SELECTED, Body, Share, Wanted, read_bodies
from .hints import UserMarks, read_hints
from .named import check_group, named_groups, named_materials

_APART = 0.01  # of the plant's size: how far outside its box a level's middle may be


@dataclass(frozen=True)
class Reading:
    """The surface has the world's axes, about the first host's origin for precision's sake."""

    surface: Surface
    into: Floats  # from world space to the surface's
    shares: list[Share]
    hints: Hints
    coarser: list[Surface]  # further levels of detail, whose shares come last


def read_plant(changes: Changes, hosts: Hosts, values: Values, user: UserMarks) -> Reading | None:
    """None if there are no faces."""
    objects, groups = list(hosts), named_groups(values, user.marks)
    for name in groups:
        check_group(objects, name)
    if len(groups) > len(WEIGHTS):
        raise GrowthError(
            f'"{objects[0].name}" is marked by {len(groups)} vertex groups, and the limit is '
            f"{len(WEIGHTS)}. Merge some of them."
        )
    layers = [SELECTED] * (values["roots"] == "SELECTED") + [
        n for m in user.marks for n in m.layers
    ]
    wanted = Wanted(groups, named_materials(values, user.marks), layers)
    shown, rendered = read_bodies(changes, objects, wanted)
    if not shown:
        return None
    into, by_level, stop = np.eye(4), list[list[Share]](), 0
    into[:3, 3] = -np.array(objects[0].matrix_world.translation)
    for level in _levels_in_place({obj: rendered.get(obj, shown[obj]) for obj in shown}):
        by_level.append([])
        for obj in sorted(level, key=lambda obj: _rank(obj, shown[obj])):
            body, full = shown[obj], rendered.get(obj, shown[obj])
            vertices = slice(stop, stop := stop + len(full.surface.points))
            check_vertex_count(obj.name, stop)
            matrix = into @ np.array(obj.matrix_world)
            by_level[-1].append(Share(obj, vertices, matrix, full, None if full is body else body))
    finest, *coarser = map(_joined, by_level)
    hints = read_hints(by_level[0], finest, into, hosts, values, user)
    places = {obj: place for place, obj in enumerate(objects)}
    shares = [s for level in by_level for s in sorted(level, key=lambda each: places[each.obj])]
    return Reading(finest, into, shares, hints, coarser)


def _rank(obj: Any, body: Body) -> tuple[float, ...]:
    """Ties and chance go by the order of vertices, which must not be that of the selection."""
    points = body.surface.points
    return -len(points), *attributes.transformed(points[:1], np.array(obj.matrix_world))[0].round(4)


def _levels_in_place(bodies: dict[Any, Body]) -> list[list[Any]]:
    """A level that is laid out beside the finest cannot follow it, so it grows as a part of it."""
    finest, *coarser = levels.by_level(list(bodies))
    if not coarser:
        return [finest]

    def box(level: list[Any]) -> Floats:
        placed = (
            attributes.transformed(bodies[obj].surface.points, np.array(obj.matrix_world))
            for obj in level
        )
        points = np.concatenate(list(placed))
        return np.array([points.min(axis=0), points.max(axis=0)])

    (low, high), found = box(finest), [finest]
    for level in coarser:
        middle = box(level).mean(axis=0)
        if max(*(middle - high), *(low - middle)) > _APART * max(high - low):
            finest += level
        else:
            found.append(level)
    return found


def _joined(shares: list[Share]) -> Surface:
    surfaces = [share.body.surface for share in shares]
    points = [attributes.transformed(share.body.surface.points, share.matrix) for share in shares]
    if len(shares) == 1:
        return replace(surfaces[0], points=points[0])
    firsts = np.cumsum([0, *(len(surface.corners) for surface in surfaces)], dtype=np.int64)
    starts = [surface.starts[:-1] + first for surface, first in zip(surfaces, firsts, strict=False)]
    offsets = [share.vertices.start - shares[0].vertices.start for share in shares]
    return Surface(
        stacked(*points),
        np.concatenate([s.edges + at for s, at in zip(surfaces, offsets, strict=True)], axis=1),
        np.concatenate([s.corners + at for s, at in zip(surfaces, offsets, strict=True)]),
        np.concatenate([*starts, firsts[-1:]]),
    )
