"""Points across long faces, linked like a finer mesh, so that face size does not matter."""

from __future__ import annotations

import numpy as np

from .arrays import (
    Floats,
    Ints,
    gather,
    indices,
    length,
    mix,
    ragged,
    running_total,
    stacked,
    whole,
)


def side_lengths(points: Floats, triangles: Ints) -> Floats:
    """(3, t): the length of the side opposite each corner."""
    first, second, third = (gather(points, corner) for corner in triangles)
    return np.array([length(third - second), length(first - third), length(second - first)])


def resample(points: Floats, triangles: Ints, step: float) -> tuple[Floats, Ints]:
    """New points about `step` apart on the triangles, numbered after `points`, and (2, n) links.

    Each triangle is filled with rungs from its sharpest corner outward, which keeps a needle
    cheap. Rungs hang on chains along the edges, and neighbouring triangles share those.
    """
    apex, each = side_lengths(points, triangles).argmin(axis=0), indices(triangles.shape[1])
    tip, left, right = (triangles[(apex + turn) % 3, each] for turn in range(3))
    chains = _Chains(points, np.array([[tip, tip, left], [left, right, right]]), step)
    widths, *long_sides = side_lengths(points, np.array([tip, left, right]))
    rungs = _pieces(np.maximum(*long_sides), step)
    triangle, rung = ragged(rungs)
    out = (rung + 0.5) / rungs[triangle]
    counts = _pieces(out * widths[triangle], step)
    of_rung, place = ragged(counts)
    across = (place + 0.5) / counts[of_rung]
    at_tip = gather(points, tip[triangle])
    ends = [
        gather(mix(at_tip, gather(points, side[triangle]), out), of_rung) for side in (left, right)
    ]

    base = len(points) + len(chains.points)
    ids, firsts = base + indices(len(of_rung)), base + running_total(counts) - counts
    inner, later = ids[place > 0], np.flatnonzero(rung[of_rung] > 0)
    previous = of_rung[later] - 1
    last = np.flatnonzero((rung == rungs[triangle] - 1)[of_rung])
    links = [
        chains.links,
        (inner, inner - 1),
        (ids[later], firsts[previous] + whole(across[later] * counts[previous])),
        (firsts, chains.point_on(0, triangle, out)),
        (firsts + counts - 1, chains.point_on(1, triangle, out)),
        (ids[last], chains.point_on(2, triangle[of_rung[last]], across[last])),
    ]
    return stacked(chains.points, mix(ends[0], ends[1], across)), np.concatenate(links, axis=1)


def _pieces(lengths: Floats, step: float) -> Ints:
    return whole(np.ceil(lengths / step)).clip(min=1)


class _Chains:
    """The sides of triangles, each cut once however many triangles share it."""

    def __init__(self, points: Floats, sides: Ints, step: float) -> None:
        """`sides` is (2, 3, t): from and to, for three sides of each triangle."""
        keys = sides.min(axis=0).astype(np.int64) * len(points) + sides.max(axis=0)
        keys, edge_of_side = np.unique(keys.ravel(), return_inverse=True)
        self._edge_of_side, self._backward = edge_of_side.reshape(3, -1), sides[0] > sides[1]
        self._low, self._high = np.divmod(keys, len(points))
        low, high = gather(points, self._low), gather(points, self._high)
        self._cuts = _pieces(length(high - low), step)
        self._before = len(points) + running_total(self._cuts - 1) - self._cuts
        edge, cut = ragged(self._cuts - 1)
        self.points = mix(gather(low, edge), gather(high, edge), (cut + 1) / self._cuts[edge])
        edge, cut = ragged(self._cuts)
        self.links = (self._point(edge, cut), self._point(edge, cut + 1))

    def _point(self, edge: Ints, cut: Ints) -> Ints:
        inner = np.where(cut == self._cuts[edge], self._high[edge], self._before[edge] + cut)
        return np.where(cut == 0, self._low[edge], inner)

    def point_on(self, side: int, triangle: Ints, share: Floats) -> Ints:
        edge = self._edge_of_side[side, triangle]
        share = np.where(self._backward[side, triangle], 1 - share, share)
        return self._point(edge, whole(np.rint(share * self._cuts[edge])))
