"""What the settings, the marks and the scene say about a plant's surface."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...core.geometry.arrays import (
    Floats,
    Ints,
    filled,
    group_best,
    renumbered,
    whole,
)
from ...core.geometry.surface import Surface
from ...core.hints import Hints
from ...errors import GrowthError
from ...settings import Values
from ..blender import attributes, current
from ..stand_ins import views
from ..store import stack
from ..store.marks import Mark
from ..store.plants import Hosts
from . import finishes
from .bodies import SELECTED, Share
from .marked import Marked
from .supports import surroundings

_ABOVE_LETTERS = 0.04  # lines: measuring from here, no line's top strays into the one before
_MOST_ORIGINS = 16  # in a plant of more objects each leaf has one, which says nothing of the root


@dataclass(frozen=True)
class UserMarks:
    """What the artist said about a plant earlier, in its lead's space."""

    marks: list[Mark]
    roots: Floats  # (n, 3) that were picked
    matrix: Floats  # from there to world space
    keeps_roots: bool  # wherever the cursor and the selection are now


def read_hints(
    shares: list[Share],
    surface: Surface,
    into: Floats,
    hosts: Hosts,
    values: Values,
    user: UserMarks,
) -> Hints:
    own = [obj for host, originals in hosts.items() for obj in originals or [host]]
    placed = own if len(own) <= _MOST_ORIGINS else own[:1]
    marked = Marked(
        [share.body for share in shares], surface, into @ user.matrix, shares[0].obj.name
    )
    texts = [source.type == "FONT" for share in shares for source in views.shown_by(share.obj)]
    return Hints(
        detail=values["detail"],
        find_leaves=values["find_leaves"] and not all(texts),
        find_plants=not (values["curve"] or all(texts)),
        find_supports=not values["grow_supports"],
        kinds=marked.kinds(values, user.marks),
        instances=_instances(shares),
        paint=finishes.joined([s.body.paint for s in shares], [s.body.surface for s in shares]),
        roots=_picked_roots(shares, marked, into, values, user),
        marked_roots=marked.roots(user.marks),
        starts=np.concatenate([_curve_starts(share) for share in shares]),
        links=marked.links(user.marks),
        facings=marked.facings(user.marks),
        origins=np.array([obj.matrix_world.translation for obj in placed]) + into[:3, 3],
        surroundings=lambda static: surroundings(surface, static, {*hosts, *own}, into),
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
    shares: list[Share], marked: Marked, into: Floats, values: Values, user: UserMarks
) -> Floats:
    before = attributes.transformed(user.roots, into @ user.matrix)
    if user.keeps_roots and len(before) and values["roots"] in ("CURSOR", "SELECTED"):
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
