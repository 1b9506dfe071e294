"""Join a plant's bodies into one surface, with what the settings and the scene say about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.anatomy import Hints
from ...core.geometry.arrays import (
    Floats,
    Ints,
    filled,
    group_best,
    renumbered,
    stacked,
    whole,
)
from ...core.geometry.surface import Surface
from ...errors import GrowthError, check_vertex_count
from ...settings import Values
from ..blender import attributes, current
from ..blender.changes import Changes
from ..playback import stack
from ..stand_ins import views
from ..store.marks import Mark
from ..store.plants import Hosts
from . import levels
from .bodies import SELECTED, Body, Wanted, has_group, read_bodies
from .marked import Marked
from .probes import WEIGHTS
from .supports import support_distance

GROUP_SETTINGS = ("root_group", "static_group", "leaf_group")
MATERIAL_SETTINGS = ("static_materials", "leaf_materials")
_ABOVE_LETTERS = 0.04  # lines: measuring from here, no line's top strays into the one before
_APART = 0.01  # of the plant's size: how far outside its box a level's middle may be
_MOST_ORIGINS = 16  # in a plant of more objects each leaf has one, which says nothing of the root


@dataclass(frozen=True)
class Share:
    """One host's share of the surface."""

    obj: Any
    vertices: slice
    matrix: Floats  # from its own space to the surface's
    body: Body  # as rendered, which is what the surface holds
    in_viewport: Body | None  # if that differs


@dataclass(frozen=True)
class Reading:
    """The surface has the world's axes, about the first host's origin for precision's sake."""

    surface: Surface
    into: Floats  # from world space to the surface's
    shares: list[Share]
    hints: Hints
    coarser: list[Surface]  # further levels of detail, whose shares come last


@dataclass(frozen=True)
class Said:
    """What the artist said about a plant earlier, in its lead's space."""

    marks: list[Mark]
    roots: Floats  # (n, 3) that were picked
    matrix: Floats  # from there to world space
    keeps_roots: bool  # wherever the cursor and the selection are now


def named_groups(values: Values, marks: list[Mark]) -> list[str]:
    used = [name for name in GROUP_SETTINGS if name != "root_group" or values["roots"] == "GROUP"]
    names = [*(values[name] for name in used), *(mark.group for mark in marks)]
    return list(dict.fromkeys(filter(None, names)))


def named_materials(values: Values, marks: list[Mark]) -> list[str]:
    names = [
        *(each for name in MATERIAL_SETTINGS for each in values[name]),
        *(m.material for m in marks),
    ]
    return list(dict.fromkeys(filter(None, names)))


def check_group(hosts: list[Any], name: str) -> None:
    if not any(has_group(obj, name) for obj in hosts):
        raise GrowthError(
            f'"{hosts[0].name}" has no vertex group "{name}". Pick another, or clear the setting.'
        )


def read_plant(changes: Changes, hosts: Hosts, values: Values, said: Said) -> Reading | None:
    """None if there are no faces."""
    objects, groups = list(hosts), named_groups(values, said.marks)
    for name in groups:
        check_group(objects, name)
    if len(groups) > len(WEIGHTS):
        raise GrowthError(
            f'"{objects[0].name}" is marked by {len(groups)} vertex groups, and the limit is '
            f"{len(WEIGHTS)}. Merge some of them."
        )
    layers = [SELECTED] * (values["roots"] == "SELECTED") + [
        n for m in said.marks for n in m.layers
    ]
    wanted = Wanted(groups, named_materials(values, said.marks), layers)
    shown, rendered = read_bodies(changes, objects, wanted)
    if not shown:
        return None
    into, by_level, stop = np.eye(4), list[list[Share]](), 0
    into[:3, 3] = -np.array(objects[0].matrix_world.translation)
    for level in _levels_in_place({obj: rendered.get(obj, shown[obj]) for obj in shown}):
        by_level.append([])
        for obj in level:
            body, full = shown[obj], rendered.get(obj, shown[obj])
            vertices = slice(stop, stop := stop + len(full.surface.points))
            check_vertex_count(obj.name, stop)
            matrix = into @ np.array(obj.matrix_world)
            by_level[-1].append(Share(obj, vertices, matrix, full, None if full is body else body))
    finest, *coarser = map(_joined, by_level)
    hints = _hints(by_level[0], finest, into, hosts, values, said)
    return Reading(finest, into, [share for level in by_level for share in level], hints, coarser)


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


def _hints(
    shares: list[Share], surface: Surface, into: Floats, hosts: Hosts, values: Values, said: Said
) -> Hints:
    own = [obj for host, originals in hosts.items() for obj in originals or [host]]
    placed = own if len(own) <= _MOST_ORIGINS else own[:1]
    marked = Marked(
        [share.body for share in shares], surface, into @ said.matrix, shares[0].obj.name
    )
    texts = [source.type == "FONT" for share in shares for source in views.shown_by(share.obj)]
    return Hints(
        detail=values["detail"],
        find_leaves=values["find_leaves"] and not all(texts),
        find_supports=not values["grow_supports"],
        kinds=marked.kinds(values, said.marks),
        instances=_instances(shares),
        roots=_picked_roots(shares, marked, into, values, said),
        marked_roots=marked.roots(said.marks),
        starts=np.concatenate([_curve_starts(share) for share in shares]),
        links=marked.links(said.marks),
        origins=np.array([obj.matrix_world.translation for obj in placed]) + into[:3, 3],
        support_distance=lambda static: support_distance(surface, static, {*hosts, *own}, into),
    )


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


def _instances(shares: list[Share]) -> Ints | None:
    """For each vertex the instance that it is of, numbered over the whole plant, or -1."""
    if not any(share.body.instance_count for share in shares):
        return None
    found, first = filled(shares[-1].vertices.stop, -1), 0
    for share in shares:
        found[share.vertices][share.body.own_count :] = first + share.body.instance_of_vertex
        first += share.body.instance_count
    return found


def _curve_starts(share: Share) -> Floats:
    """The first point of each open spline of a bevelled curve."""
    source, *others = views.shown_by(share.obj)
    if others or source.type != "CURVE" or stack.split(source)[0]:
        return np.empty((0, 3))
    runs = (s.bezier_points or s.points for s in source.data.splines if not s.use_cyclic_u)
    starts = np.array([points[0].co[:3] for points in runs if len(points) > 1]).reshape(-1, 3)
    return attributes.transformed(starts, share.matrix)


def _line_starts(share: Share) -> Floats:
    """The leftmost point of each line, from which text is written."""
    points, text = share.body.surface.points, views.shown_by(share.obj)[0].data
    across, up, _ = points.T
    spacing = max(text.size * text.space_line, 1e-6)
    lines, count = renumbered(whole(((up.max() - up) / spacing + _ABOVE_LETTERS).clip(max=1e4)))
    return attributes.transformed(points[group_best(lines, -across, count)], share.matrix)


def _picked_roots(
    shares: list[Share], marked: Marked, into: Floats, values: Values, said: Said
) -> Floats:
    before = attributes.transformed(said.roots, into @ said.matrix)
    if said.keeps_roots and len(before) and values["roots"] in ("CURSOR", "SELECTED"):
        return before
    if values["roots"] == "CURSOR":
        return attributes.transformed(np.array([current.scene().cursor.location]), into)
    if values["roots"] == "AUTO":
        is_text = all(views.shown_by(share.obj)[0].type == "FONT" for share in shares)
        return np.concatenate(list(map(_line_starts, shares))) if is_text else np.empty((0, 3))
    by_selection, name = values["roots"] == "SELECTED", values["root_group"]
    picked = (
        marked.layer(SELECTED)
        if by_selection
        else marked.group(name)
        if name
        else np.zeros(1, bool)
    )
    if picked.any() and not picked.all():
        return marked.surface.points[picked]
    if by_selection and len(before):
        return before
    what = "is selected" if by_selection else "is in the root group"
    raise GrowthError(
        f'{"Every" if picked.any() else "No"} vertex of "{shares[0].obj.name}" {what}. '
        "Mark just the places to grow from, or set Roots to Auto."
    )
