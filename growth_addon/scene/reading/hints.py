"""Join a plant's bodies into one surface, with what the settings and the scene say about it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.anatomy import Hints
from ...core.geometry.arrays import Floats, Ints, Mask, group_best, renumbered, stacked
from ...core.geometry.surface import Surface
from ...errors import GrowthError, check_vertex_count
from ...settings import Values
from ..blender import attributes, current
from ..blender.changes import Changes
from ..stand_ins import views
from ..store.plants import Hosts
from .bodies import SELECTED, Body, Wanted, has_group, read_bodies
from .supports import support_distance

GROUP_SETTINGS = ("root_group", "static_group", "leaf_group")
MATERIAL_SETTINGS = ("static_materials", "leaf_materials")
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


def named_groups(values: Values) -> list[str]:
    used = [name for name in GROUP_SETTINGS if name != "root_group" or values["roots"] == "GROUP"]
    return [values[name] for name in used if values[name]]


def named_materials(values: Values) -> list[str]:
    return [material for name in MATERIAL_SETTINGS for material in values[name]]


def check_group(hosts: list[Any], name: str) -> None:
    if not any(has_group(obj, name) for obj in hosts):
        raise GrowthError(
            f'"{hosts[0].name}" has no vertex group "{name}". Pick another, or clear the setting.'
        )


def read_plant(changes: Changes, hosts: Hosts, values: Values, earlier: Floats) -> Reading | None:
    """None if there are no faces. `earlier` are roots picked before, (n, 3) in world space."""
    objects = list(hosts)
    for name in named_groups(values):
        check_group(objects, name)
    layers = [SELECTED] * (values["roots"] == "SELECTED")
    wanted = Wanted(named_groups(values), named_materials(values), layers)
    shown, rendered = read_bodies(changes, objects, wanted)
    if not shown:
        return None
    into, shares = np.eye(4), list[Share]()
    into[:3, 3] = -np.array(objects[0].matrix_world.translation)
    for obj, body in shown.items():
        start, full = shares[-1].vertices.stop if shares else 0, rendered.get(obj, body)
        check_vertex_count(obj.name, stop := start + len(full.surface.points))
        matrix = into @ np.array(obj.matrix_world)
        shares.append(Share(obj, slice(start, stop), matrix, full, None if full is body else body))
    surface = _joined(shares)
    static, leaves = (_marked(shares, kind, values) for kind in ("static", "leaf"))
    if leaves is None and not values["find_leaves"]:
        leaves = np.zeros(len(surface.points), bool)
    roots = _picked_roots(shares, surface, into, values, earlier)
    own = [obj for host, originals in hosts.items() for obj in originals or [host]]
    placed = own if len(own) <= _MOST_ORIGINS else objects[:1]
    origins = np.array([obj.matrix_world.translation for obj in placed]) + into[:3, 3]
    support = support_distance(surface, static, {*hosts, *own}, into)
    hints = Hints(values["detail"], static, leaves, roots, origins, support, _instances(shares))
    return Reading(surface, into, shares, hints)


def _joined(shares: list[Share]) -> Surface:
    surfaces = [share.body.surface for share in shares]
    points = [attributes.transformed(share.body.surface.points, share.matrix) for share in shares]
    if len(shares) == 1:
        return replace(surfaces[0], points=points[0])
    firsts = np.cumsum([0, *(len(surface.corners) for surface in surfaces)], dtype=np.int64)
    starts = [surface.starts[:-1] + first for surface, first in zip(surfaces, firsts, strict=False)]
    offsets = [share.vertices.start for share in shares]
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
    found, first = np.full(shares[-1].vertices.stop, -1, np.int64), 0
    for share in shares:
        found[share.vertices][share.body.own_count :] = first + share.body.instance_of_vertex
        first += share.body.instance_count
    return found


def _group(shares: list[Share], name: str) -> Mask:
    weights = np.concatenate([share.body.groups[name] for share in shares])
    return weights > 0.5 * weights.max()


def _marked(shares: list[Share], kind: str, values: Values) -> Mask | None:
    """What a kind's group and materials mark, or None if neither is set."""
    masks = [_group(shares, name) for name in [values[f"{kind}_group"]] if name]
    for name in values[f"{kind}_materials"]:
        masks.append(np.concatenate([share.body.materials[name] for share in shares]))
        if not masks[-1].any():
            raise GrowthError(
                f'No face of "{shares[0].obj.name}" has the material "{name}". '
                "Pick another, or clear the setting."
            )
    return np.any(masks, axis=0) if masks else None


def _line_starts(share: Share, text: Any) -> Floats:
    """The leftmost point of each line, from which text is written."""
    points = share.body.surface.points
    across, up, _ = points.T
    spacing = max(text.size * text.space_line, 1e-6)
    # Measured from a little above the tallest letter, so that no line's top strays into the last.
    lines, count = renumbered(((up.max() - up) / spacing + 0.04).clip(max=1e4).astype(np.int64))
    return attributes.transformed(points[group_best(lines, -across, count)], share.matrix)


def _picked_roots(
    shares: list[Share], surface: Surface, into: Floats, values: Values, earlier: Floats
) -> Floats:
    if values["roots"] == "CURSOR":
        return attributes.transformed(np.array([current.scene().cursor.location]), into)
    if values["roots"] == "AUTO":
        sources = [views.shown_by(share.obj)[0] for share in shares]
        if any(source.type != "FONT" for source in sources):
            return np.empty((0, 3))
        return np.concatenate(
            [_line_starts(*pair) for pair in zip(shares, (s.data for s in sources), strict=True)]
        )
    if values["roots"] == "SELECTED":
        picked = np.concatenate([share.body.layers[SELECTED] for share in shares])
    else:
        name = values["root_group"]
        picked = _group(shares, name) if name else np.zeros(1, bool)
    if picked.any() and not picked.all():
        return surface.points[picked]
    if values["roots"] == "SELECTED" and len(earlier):
        return attributes.transformed(earlier, into)
    what = "is selected" if values["roots"] == "SELECTED" else "is in the root group"
    raise GrowthError(
        f'{"Every" if picked.any() else "No"} vertex of "{shares[0].obj.name}" {what}. '
        "Mark just the places to grow from, or set Roots to Auto."
    )
