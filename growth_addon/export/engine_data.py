"""The numbers that a shader needs: four for each vertex, and the table as a picture.

docs/engines.md describes both; shaders/growth.glsl reads them.
"""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ..core.bind.anchors import packed
from ..core.geometry.arrays import Floats, Ints, vectors
from ..core.geometry.graph import skip_pointers
from ..core.geometry.nearest import nearest
from ..core.skeletonize.skeleton import Skeleton
from ..scene import evaluation
from ..scene.blender import attributes, current, versions
from ..scene.blender.changes import temporarily
from ..scene.blender.node_builder import ensure_group
from ..scene.playback import modifiers as playback
from ..scene.playback.growth_nodes import TIMING, build_timing
from ..scene.store import records
from ..settings import Values

WIDTH = 2048  # texels
_FULL = (1 << 24) - 1  # a texel's three bytes

Columns = dict[str, Floats]


def timed_table(players: list[Any], values: Values, into: Floats) -> Columns:
    """The table as the nodes time it, so that the timing exists only there."""
    with temporarily() as changes:
        mesh = changes.created(bpy.data.meshes.new("timing"))
        probe = changes.new_object("timing", mesh, current.scene().collection)
        modifier: Any = probe.modifiers.new("timing", "NODES")
        modifier.node_group = ensure_group(changes, TIMING, build_timing)
        versions.set_input(modifier, "Table", records.get(players[0], "table"))
        playback.set_inputs(changes, modifier, values)
        table: Any = probe.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        names = ("position", "begin", "end", "duration", "tail", "leaf", "parent", "branch")
        columns = {name: attributes.read(table, name) for name in names}
    matrix = into @ np.array(players[0].matrix_world)
    return columns | {"position": attributes.transformed(columns["position"], matrix)}


def vertex_data(
    players: list[Any], table: Columns, values: Values, into: Floats, axes: Floats
) -> Floats:
    """(n, 4) for the merged copy's vertices; `axes` takes a vector to the engine's space."""
    parts: list[Floats] = []
    with temporarily() as looking:
        graph = evaluation.without_growth(looking, players, finishing=True)
        for obj in players:
            shown, matrix = obj.evaluated_get(graph).data, into @ np.array(obj.matrix_world)
            if values["style"] == "INFLATE":
                displacements = (
                    attributes.read(shown, attributes.DISPLACEMENT) @ (axes @ matrix[:3, :3]).T
                )
                parts.append(
                    np.column_stack([displacements, attributes.read(shown, attributes.GRADIENT)])
                )
            else:
                rows, along, partners, leans = _stations(obj.data, shown, table, matrix)
                parts.append(np.column_stack([packed(rows + 1, along), leans, partners, 0 * leans]))
    return np.concatenate(parts)


def _stations(cage: Any, shown: Any, table: Columns, matrix: Floats) -> list[Floats]:
    names = (attributes.ROW, attributes.ALONG, attributes.PARTNER, attributes.LEAN)
    columns = [attributes.read(cage, name) for name in names]
    if len(shown.vertices) == len(cage.vertices):
        return columns
    # Row numbers cannot be blended, so a subdivided vertex finds its own on its neighbour's branch.
    points, corners = (
        attributes.transformed(attributes.positions(m), matrix) for m in (shown, cage)
    )
    neighbours = nearest(corners, points)[0]
    rows, along, partners, leans = (column[neighbours] for column in columns)
    count = int((~table["leaf"]).sum())
    skeleton = Skeleton(
        vectors(table["position"][:count]),
        table["parent"][:count],
        np.zeros(count),
        table["branch"][:count],
    )
    wood = np.flatnonzero((rows >= 0) & (rows < count))
    # Its station lies as far along from its neighbour's as the vertex itself does.
    places = vectors(
        skeleton.point_at(rows[wood], along[wood]) + (points - corners[neighbours])[wood]
    )
    rows[wood] = skeleton.slide(rows[wood], places)
    along[wood] = skeleton.project(rows[wood], places)[0]
    return [rows, along, partners, leans]


def table_texels(table: Columns, values: Values, axes: Floats) -> Ints:
    """(height, WIDTH, 3) bytes, top line first."""
    points, leaf = table["position"].astype(np.float64) @ axes.T, table["leaf"]
    durations = table["duration"] * leaf
    ends = table["end"] + durations
    reach, span = float(np.abs(points).max()) or 1.0, float(ends.max()) or 1.0
    header = [reach, span, ends[~leaf].max(), ends[leaf].max(initial=0), values["ease_in"],
              values["ease_out"], values["style"] == "INFLATE", 0]  # fmt: skip
    mantissas, exponents = np.frexp(np.array(header, float))
    parents = np.where(table["tail"] == np.arange(len(leaf)), -1, table["tail"])
    shares = np.column_stack(
        [points / reach / 2 + 0.5, np.array([table["begin"], table["end"], durations]).T / span]
    )
    cells = np.append(
        np.column_stack([mantissas * _FULL, exponents + 128]),
        np.column_stack([shares * _FULL, table["tail"], skip_pointers(parents)]),
    )
    cells = np.pad(np.rint(cells).astype(np.int64), (0, -len(cells) % WIDTH))
    return np.stack([cells >> 16, cells >> 8 & 255, cells & 255], axis=1).reshape(-1, WIDTH, 3)
