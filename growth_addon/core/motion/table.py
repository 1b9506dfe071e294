"""The table that playback reads: a row for each short piece of skeleton and for each leaf."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..bind.foliage import Foliage
from ..geometry.arrays import TINY, Floats, Ints, Mask, gather, length, stacked
from ..geometry.graph import path_maxima, path_sums, subtree_maxima
from ..parts.kinds import Kind
from ..skeletonize.skeleton import Skeleton

ROWS_ALONG = 100  # rows on the longest path, at least


@dataclass(frozen=True)
class Table:
    """One value for each row. Fields are named as they are stored; `scene.store.schema` says what
    each holds. Times are shares of the growing time."""

    position: Floats  # (rows, 3): the end of a row's segment, or an organ's pivot
    parent: Ints
    branch: Ints
    kind: Ints
    rigid: Mask
    clings: Mask
    step: Floats
    step_together: Floats
    spread: Floats
    gradient: Floats

    @property
    def tail(self) -> Ints:
        own = np.arange(len(self.parent), dtype=np.int64)
        return np.where(self.rigid | (self.parent < 0), own, self.parent)

    @property
    def sprouts(self) -> Mask:
        return (self.parent >= 0) & (self.branch != self.branch[self.parent])

    @property
    def doublings(self) -> Ints:
        depth = int(path_sums(self.parent, np.ones(len(self.parent))).max())
        return np.full(len(self.parent), depth.bit_length(), np.int64)

    def kinds_at(self, rows: Ints) -> Ints:
        """The kind of each of some rows, of which -1 stays put."""
        return np.append(self.kind, Kind.SUPPORT).take(rows)


def build_table(
    skeleton: Skeleton, steps: Floats, foliage: Foliage | None, hung_on: Ints, bulk: float
) -> Table:
    """`steps` are the lengths by which segments are timed, `hung_on` is each leaf's segment, and
    `bulk` is the plant's mean distance from its skeleton."""
    points, parents = skeleton.points, skeleton.parents
    ends = path_sums(parents, steps)
    longest, count = float(ends.max()), len(points)
    branches, sizes = skeleton.branches, np.full(count, 8 * bulk)
    # Each segment takes its share of the time that is left for the longest way on from it.
    ahead = subtree_maxima(parents, ends) - ends
    left = np.exp(path_sums(parents, np.log((ahead + 1e-12) / (ahead + steps + 1e-12))))
    together = longest * (np.append(left, 1)[parents] - left).clip(min=0)
    if foliage:
        carried = foliage.carriers >= 0
        points = stacked(points, foliage.pivots)
        hosts = np.where(carried, count + foliage.carriers, hung_on)
        waits = 2 * length(foliage.pivots - gather(points, hosts)) * carried
        parents, branches = (
            np.append(parents, hosts),
            np.append(branches, count + np.arange(len(hosts))),
        )
        steps, together = np.append(steps, waits), np.append(together, waits)
        sizes = np.append(sizes, 3 * foliage.sizes)
    total = longest + 8 * bulk + TINY
    leaves = np.arange(len(parents)) >= count
    spreads = (longest + sizes) / total
    arcs = path_sums(parents, np.append(skeleton.lengths, np.zeros(leaves.sum())))
    return Table(
        points,
        parents,
        branches,
        leaves * 1,
        leaves,
        leaves,
        steps / total,
        together / total,
        spreads,
        arcs / (arcs.max() + TINY),
    )


def delay_steps(parents: Ints, row_of_vertex: Ints, weights: Floats) -> Floats:
    """Painted vertex weights as each row's added delay, so that no child precedes its parent."""
    count, bound = len(parents), row_of_vertex >= 0
    vertices = np.bincount(row_of_vertex[bound], minlength=count)
    delays = np.bincount(row_of_vertex[bound], weights[bound], count) / vertices.clip(min=1)
    delays = path_maxima(parents, delays)
    return delays - np.append(delays, 0)[parents]
