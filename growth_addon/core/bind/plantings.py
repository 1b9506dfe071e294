"""Bind each plant of a planting by itself, and join their tables into one."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..anatomy import Anatomy
from ..geometry.arrays import Ints, among, filled, group_mode, indices, ragged, stacked, through
from ..geometry.nearest import nearest
from ..motion.table import Table
from ..parts.kinds import Kind
from ..planting import Planting
from ..skeletonize.splines import Splines, from_splines, to_splines
from .anchors import packed
from .binding import Binding, bind


def bind_planting(planting: Planting, splines: Splines, cone_angle: float) -> Binding:
    """`splines` are in the mesh's own coordinates, and the table is in the planting's frame."""
    plants = planting.plants
    bound = [
        bind(plant, from_splines(own), cone_angle)
        for plant, own in zip(plants, _divided(splines, plants), strict=True)
    ]
    if len(plants) == 1 and not planting.static.any():
        return bound[0]
    longest = max(each.longest for each in bound)
    bound = [_with_divisor(each, longest) for each in bound]
    table, new_rows = _joined(planting, [each.table for each in bound])
    count, names = len(planting.positions), vars(bound[0]).keys() - {"table", "develops", "longest"}
    columns = {name: getattr(bound[0], name) for name in names}
    columns = {name: np.zeros((count, *v.shape[1:]), v.dtype) for name, v in columns.items()}
    columns["rows"][:], columns["kinds"][:] = -1, Kind.SUPPORT
    for own, vertices, rows in zip(bound, planting.vertices, new_rows, strict=True):
        partners = packed(rows[own.partners.astype(np.int64)], own.partners % 1)
        own = replace(own, rows=rows[own.rows], partners=partners)
        for name in names:
            columns[name][vertices] = getattr(own, name)
    sizes = [plant.frame.size for plant in plants]
    develops = np.average([each.develops for each in bound], weights=sizes) >= 0.5
    return Binding(table=table, develops=bool(develops), longest=longest, **columns)


def _with_divisor(own: Binding, longest: float) -> Binding:
    """Gradients are shares of the longest path of all the plants."""
    share = own.longest / longest
    shortfalls = np.full(len(own.table.parent), 1 - share, np.float32)
    table = replace(own.table, gradient=own.table.gradient * share, shortfall=shortfalls)
    return replace(own, gradients=own.gradients * share, table=table)


def _divided(splines: Splines, plants: list[Anatomy]) -> list[Splines]:
    """Each spline goes to the plant that it runs through. One that gets none has its own axes."""
    if len(plants) == 1:
        return [splines.mapped(plants[0].frame.inward)]
    axes = [plant.frame.outward(plant.axes.points) for plant in plants]
    owners = indices(len(plants)).repeat(list(map(len, axes)))
    of_point, of_root = (
        owners[nearest(stacked(*axes), places)[0]] for places in (splines.points, splines.roots)
    )
    of_spline = group_mode(ragged(splines.counts)[0], of_point, len(splines.counts))
    found: list[Splines] = []
    for number, plant in enumerate(plants):
        own = of_spline == number
        points, roots = splines.points[own.repeat(splines.counts)], splines.roots[of_root == number]
        given = Splines(points, splines.counts[own], roots).mapped(plant.frame.inward)
        found.append(given if own.any() else to_splines(plant.skeleton(0)))
    return found


def _joined(planting: Planting, tables: list[Table]) -> tuple[Table, list[Ints]]:
    """Also the new index of each plant's rows. They keep the order of a single plant's table."""
    counts = np.array([len(table.parent) for table in tables])
    plants, firsts = ragged(counts)[0], np.cumsum(counts, dtype=np.int64) - counts
    placed = [
        replace(table, position=planting.frame.inward(plant.frame.outward(table.position)))
        for table, plant in zip(tables, planting.plants, strict=True)
    ]
    columns = {name: np.concatenate([vars(t)[name] for t in placed]) for name in vars(tables[0])}
    columns |= {"plant": plants, "first_branch": firsts[plants]}
    for name in ("parent", "tail", "fork", "branch"):
        columns[name] = np.where(columns[name] < 0, -1, columns[name] + firsts[plants])
    carries = among(columns["parent"], len(plants) + 1)[:-1]
    order = np.lexsort((columns["rigid"] & ~carries, columns["rigid"]))
    index = filled(len(order), 0)
    index[order] = indices(len(order))
    columns |= {name: through(columns[name], index) for name in ("parent", "tail", "fork")}
    table = Table(**{name: values[order] for name, values in columns.items()})
    return table, np.split(index, firsts[1:])
