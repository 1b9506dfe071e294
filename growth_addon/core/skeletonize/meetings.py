"""Where fronts from different roots meet on one surface.

Vertices wait at their front, so a face between two fronts is a line, and shows nothing. A face
between three is a web across the air, and so is a face whose one side grows before the other.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, group_best, group_max, group_min
from ..geometry.cells import CellGraph

# The main root's front comes down a lesser root's stem by so many of its radii, or so much of it.
_GIVEN_UP, _MOST_GIVEN_UP = 2, 0.25


def handicaps(cell_graph: CellGraph, sources: Ints, distances: Floats, seeds: Ints) -> Floats:
    """For each source, a late start that keeps it to its own stem if three would meet otherwise.

    Its own stem ends where it would first meet another.
    `sources` and `distances` are per cell, and `seeds` are the cells at which they start.
    """
    count, pieces = int(sources.max()) + 1, cell_graph.pieces
    cells, others = cell_graph.arrows_across(sources)
    rivals = sources[others].astype(float)
    between_two = group_max(cells, rivals, len(sources)) > -group_max(cells, -rivals, len(sources))
    if not between_two.any():
        return np.zeros(count)
    territories = np.bincount(sources)[sources] + sources / count
    main = sources == sources[group_best(pieces, territories, cell_graph.piece_count)][pieces]
    main_seeds = seeds[main[seeds]]
    leads = cell_graph.shortest_paths(main_seeds, distances[main_seeds])[0] - distances
    stems = group_min(sources[cells], distances[cells], count)
    beyond = distances >= stems[sources]
    radii = np.bincount(sources, ~beyond) * cell_graph.spacing**2 / (2 * np.pi * stems + TINY)
    needed = group_max(sources[beyond], leads[beyond], count).clip(min=0)
    spare = group_max(sources, leads, count).clip(min=0) - needed
    crowded = np.bincount(sources, np.isin(pieces, pieces[between_two])) > 0
    # Each front gains what the other loses, so the lead is twice the way given up.
    return (needed + np.minimum(2 * _GIVEN_UP * radii, _MOST_GIVEN_UP * spare)) * crowded
