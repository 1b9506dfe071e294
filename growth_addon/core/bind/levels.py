"""Bind coarser levels of detail as the finest is bound, so that they all grow alike."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, Mask, filled, group_mean, group_mode, group_size
from ..geometry.graph import components
from ..geometry.nearest import nearest
from ..geometry.surface import Frame, Surface, welded
from ..parts.kinds import Kind
from .binding import Binding

_PICTURE = 0.6  # of the plant's size: a level whose every piece is as large is a picture of it
_PICTURE_VERTICES = 64
_WHOLE_TIME = 4  # the spread by which an organ's default duration becomes the whole growing time


def with_level(binding: Binding, finest: Floats, frame: Frame, level: Surface) -> Binding:
    """The binding with one more level's vertices after its own. `finest` are its first points."""
    table, points = binding.table, frame.inward(level.points)
    surface, index = welded(replace(level, points=Frame.around(level.points).inward(level.points)))
    pieces, count = components(len(surface.points), *surface.edges.astype(np.int64))
    pieces, partners = pieces[index], nearest(frame.inward(finest), points)[0]
    rows, along = binding.rows[partners], binding.along[partners]
    rigid = np.append(table.rigid, False)[rows]
    # A leaf must follow one row, whichever leaves of the finest level its corners are near.
    organs = group_mean(pieces, rigid * 1.0, count) > 0.5
    own = group_mode(pieces[rigid], table.tail[rows[rigid]], count)
    # And wood must follow wood.
    woody = np.flatnonzero(~np.append(table.rigid, False)[binding.rows[: len(finest)]])
    if len(astray := np.flatnonzero(rigid & ~organs[pieces])) and len(woody):
        partners[astray] = woody[nearest(frame.inward(finest[woody]), points[astray])[0]]
        rows, along = binding.rows[partners], binding.along[partners]
    # A bloom bends by place alone, so its vertices may each follow their own partners.
    whole_ = organs[pieces] & (table.kinds_at(own) != Kind.PETAL)[pieces]
    rows = np.where(whole_, own[pieces], rows)
    if len(points) <= _PICTURE_VERTICES and group_size(pieces, points, count).min() > _PICTURE:
        rows, whole_ = filled(len(points), len(table.parent)), np.ones(len(points), bool)
        table = table.with_rows(_picture_row(binding))
    columns = {
        "displacements": (binding.displacements[partners] + finest[partners] - level.points)
        * (rows >= 0)[:, None],
        "gradients": binding.gradients[partners],
        "rows": rows,
        "along": np.where(whole_, 1, along),
        "partners": binding.partners[partners],
        "leans": binding.leans[partners] * ~whole_,
        "kinds": np.where(whole_, table.kinds_at(rows), binding.kinds[partners]),
    }
    columns = {name: np.concatenate([getattr(binding, name), v]) for name, v in columns.items()}
    return replace(binding, table=table, **columns)


def _picture_row(binding: Binding) -> dict[str, Floats]:
    """A billboard swells from the plant's foot over the whole time."""
    table, one = binding.table, np.ones(1, np.float32)
    return {
        "position": table.position[table.parent < 0][:1],
        "parent": np.flatnonzero(table.parent < 0)[:1],
        "tail": filled(1, len(table.parent)),
        "branch": filled(1, len(table.parent)),
        "kind": filled(1, Kind.CROWN),
        "rigid": np.ones(1, bool),
        "spread": _WHOLE_TIME * one,
        "span": one,
        "room": one,
    }


def slid(
    branches: Ints,
    levels: Floats,
    tails: Ints,
    rigid: Mask,
    rows: Ints,
    along: Floats,
    gradients: Floats,
) -> tuple[Ints, Floats]:
    """Move vertices along their rows' branches to where the table's gradient, `levels`, is theirs.

    Subdividing blends a gradient soundly, and the numbers of rows not at all.
    """
    stems, wood = int((~rigid).sum()), np.flatnonzero(~np.append(rigid, True)[rows])
    own = branches[rows[wood]]
    found = np.searchsorted(2.0 * branches[:stems] + levels[:stems], 2.0 * own + gradients[wood])
    found = found.clip(*(np.searchsorted(branches[:stems], own + end) - end for end in (0, 1)))
    before, rows, along = levels[tails[found]], rows.copy(), along.copy()
    rows[wood] = found
    along[wood] = ((gradients[wood] - before) / (levels[found] - before + TINY)).clip(0, 1)
    return rows, along
