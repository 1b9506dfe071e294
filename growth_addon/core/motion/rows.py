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


@dataclass(frozen=True)
class Flaps:
    """Further rows of organs, toward which their vertices blend."""

    organs: Ints  # (flaps,) the one that each is of
    tails: Ints  # (flaps,) the flap from which it is blended, or -1 for its organ
    positions: Floats  # (flaps, 3)
    bends: Floats  # (flaps, 3)
    tucks: Floats  # (flaps,)
    delays: Floats  # (flaps,) of its opening, as a share of its organ's span
    of_vertex: Ints  # -1 for a vertex that follows its organ's own row
    along: Floats  # for each vertex, how far it follows its flap
    partners: Ints  # for each vertex, a second flap
    leans: Floats  # and the weight of that

    @staticmethod
    def none(vertices: int) -> Flaps:
        empty, nowhere = np.zeros(0), np.zeros((0, 3))
        weights = np.zeros((2, vertices), np.float32)
        followed = filled(vertices, -1), weights[0], filled(vertices, -1), weights[1]
        return Flaps(indices(0), indices(0), nowhere, nowhere, empty, empty, *followed)

    def __add__(self, other: Flaps) -> Flaps:
        """No vertex may follow both."""
        tails, rows, partners = (
            np.where(each < 0, -1, each + len(self.organs))
            for each in (other.tails, other.of_vertex, other.partners)
        )
        return Flaps(
            np.append(self.organs, other.organs),
            np.append(self.tails, tails),
            np.concatenate([self.positions, other.positions]),
            np.concatenate([self.bends, other.bends]),
            np.append(self.tucks, other.tucks),
            np.append(self.delays, other.delays),
            np.maximum(self.of_vertex, rows),
            np.where(rows < 0, self.along, other.along),
            np.maximum(self.partners, partners),
            self.leans + other.leans,
        )
