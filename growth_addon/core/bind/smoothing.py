"""Values on cells: taking the jumps out of them, and carrying them to the vertices."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    cross,
    dot,
    gather,
    group_outer,
    group_sum,
    vectors,
)
from ..geometry.chunks import in_chunks

_SOLVER_STEPS = 24


def without_jumps(links: Ints, jumps: Floats, widths: Floats) -> Floats:
    """The least change to each cell's value that takes out what it `jumps` by over (2, n) links.

    A jump is spread over each cell's `widths`, in cells. It is a screened Poisson problem, solved
    by preconditioned conjugate gradients.
    """
    (first, second), count = links, len(widths)
    stiffness = np.maximum(widths[first], widths[second]) ** 2

    def divergence(flows: Floats) -> Floats:
        return np.bincount(second, flows, count) - np.bincount(first, flows, count)

    diagonal = 1 + np.bincount(first, stiffness, count) + np.bincount(second, stiffness, count)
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
    return change


def _inverted(tensors: Floats) -> Floats:
    """Symmetric (n, 3, 3), by cofactors: many times quicker than `np.linalg.inv`."""
    x, y, z = tensors.T.copy().transpose(0, 2, 1)
    cofactors = np.array([cross(y, z).T, cross(z, x).T, cross(x, y).T])
    return (cofactors / dot(x, cofactors[0].T)).T


class Field:
    """Carries a value from cells to vertices along each cell's least-squares gradient."""

    def __init__(self, centres: Floats, links: Ints, spacing: float) -> None:
        self._centres, self._links = centres, links
        self.steps = gather(centres, links[1]) - gather(centres, links[0])
        first, second = (group_outer(ends, self.steps, self.steps, len(centres)) for ends in links)
        self._damping = 0.05 * spacing**2
        self._inverses = _inverted(first + second + self._damping * np.eye(3))

    def _at_cells(self, of_links: Floats) -> Floats:
        first, second = (group_sum(ends, of_links, len(self._centres)) for ends in self._links)
        return first + second

    def at(
        self,
        points: Floats,
        cells: Ints,
        values: Floats,
        guesses: Floats | float = 0,
        jumps: Floats | float = 0,
    ) -> Floats:
        """`guesses` are the gradients in directions that no link explores, and `jumps` are what
        the values lose over each link that is no part of their slope."""
        rises = values[self._links[1]] - values[self._links[0]] + jumps
        wanted = self._at_cells(self.steps * rises[:, None]) + self._damping * guesses
        slopes = vectors(np.einsum("nij,nj->ni", self._inverses, wanted))
        bases = (values - dot(slopes, self._centres)).astype(np.float32)

        def carried(part: slice) -> Floats:
            return bases.take(cells[part]) + dot(gather(slopes, cells[part]), points[part])

        return np.concatenate(in_chunks(carried, len(points)))
