"""Make the growth front smooth on thick shapes.

References jump where two branches compete, and scatter where normals are noisy. On a thin twig
that is invisible; on a palm it would tear the front. So playback starts each vertex from an
anchor: its reference, slid along the skeleton until arc length is smooth over the surface, and
near a seam between two branches blended toward the other.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    dot,
    filled,
    gather,
    group_sum,
    length,
    unit,
    vectors,
)
from ..geometry.chunks import columns_in_chunks, in_chunks
from ..geometry.graph import marked_ancestors
from ..geometry.proxy import Proxy
from ..skeletonize.skeleton import Skeleton
from .loops import Loops

_SPREAD = 0.7  # radii over which a jump in arc length is spread
_JUMP = 0.3  # arc length per surface length, beyond what the skeleton's direction explains
_SOLVER_STEPS = 24
_SEAM_WIDTH = 0.8  # of the gap between the two branches


@dataclass(frozen=True)
class Anchors:
    """For each vertex, a segment and share of `fine`, and how far it leans toward a second."""

    segments: Ints
    along: Floats
    partners: Floats  # the second segment and its share, packed
    leans: Floats


def packed(segments: Ints, along: Floats) -> Floats:
    """A segment and a share of it as one number, which never rounds up to the next segment."""
    highest = np.nextafter((segments + 1).astype(np.float32), 0)
    return np.minimum(segments + along, highest).astype(np.float32)


def find_anchors(
    skeleton: Skeleton,
    fine: Skeleton,
    loops: Loops,
    points: Floats,
    references: tuple[Ints, Floats],
    grafted: Mask,
) -> Anchors:
    """`references` are each vertex's segment and share on `skeleton`; `fine` subdivides it.

    A `grafted` branch begins a piece of its own, whose vertices never anchor on its parent.
    """
    proxy, cell_segments = loops.proxy, loops.cell_segments
    along, offsets = skeleton.project(cell_segments, proxy.points)
    thickness, tangents = length(offsets), gather(unit(skeleton.spans), cell_segments)
    field = _Field(proxy)
    levels = _evened(field, skeleton.arc_at(cell_segments, along), thickness, tangents)
    smooth = field.at(points, levels, tangents)
    # Cells are too coarse to speak for a twig thinner than themselves.
    trust = (thickness / proxy.spacing - 1).clip(0, 1)

    def evened_arcs(part: slice) -> Floats:
        raw = skeleton.arc_at(references[0][part], references[1][part])
        return raw + trust.take(proxy.cell_of_vertex[part]) * (smooth[part] - raw)

    arcs = np.concatenate(in_chunks(evened_arcs, len(points)))
    own = skeleton.branches[cell_segments]
    rivals, nearness = _seams(proxy, own, proxy.points - offsets, thickness, tangents)
    near = np.flatnonzero((rivals >= 0).take(proxy.cell_of_vertex))
    cells, branches = proxy.cell_of_vertex[near], skeleton.branches.take(references[0])
    branches[near] = own[cells]
    if loops.at_closing.any():
        # Where two fronts meet, each vertex is on its cell's side, or faces would join them.
        astray = np.flatnonzero(loops.at_closing.take(proxy.cell_of_vertex))
        branches[astray], arcs[astray] = own[proxy.cell_of_vertex[astray]], smooth[astray]
    segments, along = columns_in_chunks(
        lambda part: _place_at(fine, branches[part], arcs[part], grafted), len(arcs)
    )
    others, shares = _place_at(fine, rivals[cells], arcs[near], grafted)
    here = fine.point_at(segments[near], along[near])
    across = fine.point_at(others, shares) - here
    partners, leans = np.zeros((2, len(points)), np.float32)
    partners[near] = packed(others, shares)
    leans[near] = (dot(gather(points, near) - here, across) / (dot(across, across) + TINY)).clip(
        0, 1
    )
    leans[near] *= field.at(gather(points, near), nearness, 0 * tangents, cells).clip(0, 1)
    return Anchors(segments, along, partners, leans)


def _place_at(
    skeleton: Skeleton, branches: Ints, arcs: Floats, grafted: Mask
) -> tuple[Ints, Floats]:
    """The place at each arc length on a branch, or on the way to it if the branch starts later."""
    forks = skeleton.tails[skeleton.firsts]
    starts = np.where(
        (skeleton.parents[skeleton.firsts] < 0) | grafted, -np.inf, skeleton.arcs[forks]
    )
    early = np.flatnonzero(arcs < starts.take(branches))
    while len(early):
        branches[early] = skeleton.branches[forks[branches[early]]]
        early = early[arcs[early] < starts[branches[early]]]
    return skeleton.locate(branches, arcs)


def _seams(
    proxy: Proxy, branches: Ints, feet: Floats, thickness: Floats, tangents: Floats
) -> tuple[Ints, Floats]:
    """For each cell the branch across the nearest seam or -1, and 1 there fading to 0 far off."""
    cells, others = proxy.arrows[:, branches[proxy.arrows[0]] != branches[proxy.arrows[1]]]
    gaps, thicker = (
        length(feet[cells] - feet[others]),
        np.maximum(thickness[cells], thickness[others]),
    )
    # Where a loop closes, two fronts meet head on and have nothing between them to lean into.
    abreast = (dot(tangents[cells], tangents[others]) > -0.5) & (gaps < 4 * thicker)
    seam = abreast & (thicker > 2 * proxy.spacing)
    count, cells = len(branches), cells[seam]
    widths, across = np.zeros(count), filled(count, -1)
    widths[cells] = _SEAM_WIDTH * np.maximum(gaps, 0.7 * thicker)[seam]
    across[cells] = branches[others[seam]]
    distances, before = proxy.spread(cells, limit=widths.max())
    sources = marked_ancestors(before, before < 0)
    nearness = (1 - distances / (widths[sources] + TINY)).clip(0, 1) * (
        branches[sources] == branches
    )
    rivals = np.where(nearness > 0, across[sources], -1)
    # Between two seams the lean passes through zero where it changes sides.
    first, second = proxy.arrows
    turning = (
        (branches[first] == branches[second])
        & (rivals[first] != rivals[second])
        & (rivals[second] >= 0)
    )
    clear = proxy.spread(first[turning & (rivals[first] >= 0)], limit=widths.max())[0]
    nearness = np.minimum(nearness, clear / (clear + distances + TINY))
    return rivals, nearness**2 * (3 - 2 * nearness)


def _evened(field: _Field, levels: Floats, thickness: Floats, tangents: Floats) -> Floats:
    """The least change to arc lengths that takes the jumps out of the links.

    It is a screened Poisson problem, solved by preconditioned conjugate gradients.
    """
    (first, second), count = field.proxy.links, len(levels)
    expected = dot(gather(tangents, first) + gather(tangents, second), field.steps) / 2
    jumps = levels[second] - levels[first] - expected
    jumps *= np.abs(jumps) > _JUMP * length(field.steps)
    stiffness = (
        _SPREAD * np.maximum(thickness[first], thickness[second]) / field.proxy.spacing
    ) ** 2

    def divergence(flows: Floats) -> Floats:
        return np.bincount(second, flows, count) - np.bincount(first, flows, count)

    diagonal = 1 + field.at_cells(stiffness)
    change, residual = np.zeros(count), -divergence(stiffness * jumps)
    direction = residual / diagonal
    size = (residual * direction).sum()
    for _ in range(_SOLVER_STEPS):
        pushed = direction + divergence(
            stiffness * (direction.take(second) - direction.take(first))
        )
        step = size / ((direction * pushed).sum() + TINY)
        change, residual = change + step * direction, residual - step * pushed
        scaled = residual / diagonal
        size, before = (residual * scaled).sum(), size
        direction = scaled + size / (before + TINY) * direction
    return levels + change


class _Field:
    """Carries a value from cells to vertices along each cell's least-squares gradient."""

    def __init__(self, proxy: Proxy) -> None:
        self.proxy = proxy
        self.steps = gather(proxy.points, proxy.links[1]) - gather(proxy.points, proxy.links[0])
        moments = np.stack(
            [self.at_cells(self.steps * step[:, None]) for step in self.steps.T], axis=1
        )
        self._damping = 0.05 * proxy.spacing**2
        self._inverses = np.linalg.inv(moments + self._damping * np.eye(3))

    def at_cells(self, of_links: Floats) -> Floats:
        first, second = (
            group_sum(ends, of_links, len(self.proxy.points)) for ends in self.proxy.links
        )
        return first + second

    def at(
        self, points: Floats, values: Floats, guesses: Floats, cells: Ints | None = None
    ) -> Floats:
        """`guesses` are the gradients in directions that no link explores."""
        first, second = self.proxy.links
        wanted = (
            self.at_cells(self.steps * (values[second] - values[first])[:, None])
            + self._damping * guesses
        )
        slopes = vectors(np.einsum("nij,nj->ni", self._inverses, wanted))
        bases = (values - dot(slopes, self.proxy.points)).astype(np.float32)
        own = self.proxy.cell_of_vertex if cells is None else cells

        def carried(part: slice) -> Floats:
            return bases.take(own[part]) + dot(gather(slopes, own[part]), points[part])

        return np.concatenate(in_chunks(carried, len(points)))
