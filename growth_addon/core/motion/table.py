"""The table that playback reads: a row for each short piece of skeleton and for each leaf."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..bind.foliage import Foliage
from ..geometry.arrays import TINY, Floats, Ints, Mask, gather, length, stacked
from ..geometry.graph import path_maxima, path_sums, subtree_maxima
from ..skeletonize.skeleton import Skeleton

ROWS_ALONG = 100  # rows on the longest path, at least


@dataclass(frozen=True)
class Table:
    """Times are shares of the growing time, and a row's step is the time from its parent to it."""

    points: Floats  # the end of a row's segment, or a leaf's pivot
    parents: Ints
    branches: Ints  # each leaf is a branch of its own
    steps: Floats  # with all tips at one speed
    steps_together: Floats  # with all tips finishing together
    spreads: Floats  # scales the tip length or a leaf's duration: more on bulky plants
    leaves: Mask

    def tails(self) -> Ints:
        """The row at which each segment begins; a root or a leaf has no segment but a point."""
        return np.where(
            self.leaves | (self.parents < 0), np.arange(len(self.parents)), self.parents
        )

    def depth(self) -> int:
        """How many doublings of a step reach the root from any row."""
        return int(path_sums(self.parents, np.ones(len(self.parents))).max()).bit_length()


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
    return Table(points, parents, branches, steps / total, together / total, spreads, leaves)


def delay_steps(parents: Ints, row_of_vertex: Ints, weights: Floats) -> Floats:
    """Painted vertex weights as each row's added delay, so that no child precedes its parent."""
    count, bound = len(parents), row_of_vertex >= 0
    vertices = np.bincount(row_of_vertex[bound], minlength=count)
    delays = np.bincount(row_of_vertex[bound], weights[bound], count) / vertices.clip(min=1)
    delays = path_maxima(parents, delays)
    return delays - np.append(delays, 0)[parents]
