"""What the table is made from: the rows of the stems, and the vertices of the organs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Floats, Ints, Mask, filled, group_mean, indices
from ..parts.kinds import Kind
from ..skeletonize.skeleton import Skeleton


@dataclass(frozen=True)
class Stems:
    """The skeleton cut into rows. All but `closings` are (rows,)."""

    skeleton: Skeleton
    steps: Floats  # the length by which each segment is timed
    closings: Ints  # rows at which a loop closes
    kinds: Ints
    radii: Floats
    areas: Floats
    occupied: Mask  # whether any vertex is anchored on it

    @property
    def on_blades(self) -> Mask:
        return self.kinds == Kind.LEAF

    @staticmethod
    def bare(skeleton: Skeleton) -> Stems:
        """With no surface."""
        count = len(skeleton.parents)
        nothing = np.zeros(count, np.float32)
        return Stems(
            skeleton, skeleton.lengths, indices(0), filled(count, 0), nothing, nothing, nothing > 0
        )

    @staticmethod
    def measured(
        skeleton: Skeleton,
        steps: Floats,
        closings: Ints,
        kinds: Ints,
        cell_rows: Ints,
        cell_radii: Floats,
        area: float,
        vertex_rows: Ints,
    ) -> Stems:
        count = len(skeleton.parents)
        cells, rows = np.bincount(cell_rows, minlength=count), indices(count)
        # A row inside its parent has no cells, and is as thick as the next one that has.
        after = np.minimum.accumulate(np.where(cells > 0, rows, count - 1)[::-1])[::-1]
        radii = group_mean(cell_rows, cell_radii, count)[skeleton.within_branch(rows, after)]
        radii = np.where(radii > 0, radii, skeleton.branch_means(radii)[skeleton.branches])
        areas = (cells * (area / len(cell_rows))).astype(np.float32)
        return Stems(
            skeleton,
            steps,
            closings,
            kinds,
            radii,
            areas,
            np.bincount(vertex_rows, minlength=count) > 0,
        )


@dataclass(frozen=True)
class OrganVertices:
    points: Floats  # (n, 3)
    owners: Ints  # (n,)
    edges: Ints  # (2, e) between those, with the diagonals of faces
    fused: Ints  # those that share an edge with another part
