"""A first skeleton of some pieces, whose cross-sections tell what they are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Ints, Mask, filled, indices
from ..geometry.cells import build_cell_graph
from ..geometry.surface import Surface
from ..skeletonize.contours import trace_contours
from ..skeletonize.seeding import lowest_seeds
from ..skeletonize.survey import Survey
from .pieces import Pieces


@dataclass(frozen=True)
class Tracing:
    """Some pieces as one surface, with contours from their lowest points."""

    traced: Mask  # (pieces,) which those are
    surface: Surface
    of_vertex: Ints  # each vertex's index in that surface, or -1
    survey: Survey
    pieces: Ints  # the piece that each of the cell graph's own is


def trace(pieces: Pieces, traced: Mask, detail: float) -> Tracing | None:
    surface, index, cell_graph = pieces.surface, indices(len(pieces.of_vertex)), pieces.cell_graph
    if not traced.all():
        faces = surface.faces_touching(traced[pieces.of_vertex])
        if pieces.organ_faces is not None:
            faces &= ~pieces.organ_faces
        if not faces.any():
            return None
        (surface, index), cell_graph = surface.part(faces), None
    cell_graph = cell_graph or build_cell_graph(surface, detail)
    inside = (
        np.flatnonzero((index >= 0) & traced[pieces.of_vertex]) if len(traced) > 1 else indices(1)
    )
    own = filled(cell_graph.piece_count, 0)
    own[cell_graph.pieces[cell_graph.cell_of_vertex[index[inside]]]] = pieces.of_vertex[inside]
    survey = Survey(cell_graph, trace_contours(cell_graph, lowest_seeds(cell_graph)))
    return Tracing(traced, surface, index, survey, own)
