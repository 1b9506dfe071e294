"""Even out arc lengths across the surface, so that the growth front is smooth on thick shapes.

References jump where two branches compete, and scatter where normals are noisy. On a thin twig
that is invisible; on a palm it would tear the front.
"""

from __future__ import annotations

import numpy as np

from .arrays import TINY, Floats, Ints, chunks, dot, group_sum, length, rows, unit, vectors
from .proxy import Proxy
from .skeleton import Skeleton

_SPREAD = 0.7  # radii over which a jump is spread
_STEEPEST = 1.3  # arc length per surface length; anything steeper is a jump
_SOLVER_STEPS = 24


def evened_arcs(
    skeleton: Skeleton, proxy: Proxy, homes: Ints, points: Floats, arcs: Floats
) -> Floats:
    """New arc lengths for the vertices at `points`, given each cell's segment."""
    along, offsets = skeleton.project(homes, proxy.points)
    thickness = length(offsets) / proxy.spacing
    first, second = proxy.links
    steps = rows(proxy.points, second) - rows(proxy.points, first)
    levels = skeleton.arc_at(homes, along)
    rises, tangents = levels[second] - levels[first], rows(unit(skeleton.spans), homes)
    expected = dot(rows(tangents, first) + rows(tangents, second), steps) / 2
    jumps = np.where(np.abs(rises - expected) > (_STEEPEST - 1) * length(steps), rises - expected, 0)
    stiffness = (_SPREAD * np.maximum(thickness[first], thickness[second])) ** 2
    levels += _spread_out(proxy.links, stiffness, jumps, len(homes))

    slopes = _slopes(proxy, steps, levels[second] - levels[first], tangents)
    bases = (levels - dot(slopes, proxy.points)).astype(np.float32)
    shares = (thickness - 1).clip(0, 1)
    evened = np.empty(len(arcs), np.float32)
    for part in chunks(len(arcs)):
        cells = proxy.cell_of_vertex[part]
        smooth = bases.take(cells) + dot(rows(slopes, cells), points[part])
        evened[part] = arcs[part] + shares.take(cells) * (smooth - arcs[part])
    return evened


def _spread_out(links: Ints, stiffness: Floats, jumps: Floats, count: int) -> Floats:
    """The least change that takes the jumps out of the links: a screened Poisson problem,
    solved by preconditioned conjugate gradients."""
    first, second = links

    def divergence(flows: Floats) -> Floats:
        return np.bincount(second, flows, count) - np.bincount(first, flows, count)

    diagonal = 1 + np.bincount(links.ravel(), np.tile(stiffness, 2), count)
    change, residual = np.zeros(count), -divergence(stiffness * jumps)
    direction = residual / diagonal
    size = (residual * direction).sum()
    for _ in range(_SOLVER_STEPS):
        pushed = direction + divergence(stiffness * (direction.take(second) - direction.take(first)))
        step = size / ((direction * pushed).sum() + TINY)
        change, residual = change + step * direction, residual - step * pushed
        scaled = residual / diagonal
        size, before = (residual * scaled).sum(), size
        direction = scaled + size / (before + TINY) * direction
    return change


def _slopes(proxy: Proxy, steps: Floats, rises: Floats, tangents: Floats) -> Floats:
    """Each cell's least-squares gradient; its tangent in directions that no link explores."""
    count, steps = len(proxy.points), steps / proxy.spacing

    def at_cells(values: Floats) -> Floats:
        return group_sum(proxy.links[0], values, count) + group_sum(proxy.links[1], values, count)

    moments = np.stack([at_cells(steps * step[:, None]) for step in steps.T], axis=1)
    wanted = at_cells(steps * (rises / proxy.spacing)[:, None]) + 0.05 * tangents
    return vectors(np.linalg.solve(moments + 0.05 * np.eye(3), wanted[:, :, None])[:, :, 0])
