"""The numbers that a shader needs: four for each vertex, and the table as a picture.

docs/engines.md describes both; shaders/growth.glsl reads them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.bind.anchors import packed
from ..core.geometry.arrays import Floats, Ints

skip_pointers = None
from ..scene.blender import attributes
from ..scene.blender.changes import temporarily
from ..scene.playback import live, stack
from ..scene.store import schema
from ..settings import Values

WIDTH = 2048  # texels
_FULL = (1 << 24) - 1  # a texel's three bytes

Columns = dict[str, Floats]


def timed_table(hosts: list[Any], into: Floats) -> Columns:
    """The table as the nodes time it, so that the timing exists only there."""
    with temporarily() as changes:
        live.set_output(changes, hosts[:1], schema.Output.TABLE)
        for modifier in stack.split(hosts[0])[1]:
            changes.set(modifier, "show_viewport", False)
        table = live.mesh_of(live.evaluated(hosts[:1])[0])
        names = ("position", "begin", "end", "duration", "tail", "rigid", "parent", "branch")
        columns = {name: attributes.read(table, name) for name in names}
    matrix = into @ np.array(hosts[0].matrix_world)
    return columns | {"position": attributes.transformed(columns["position"], matrix)}


def vertex_data(mesh: Any) -> Floats:
    rows, along, partners, leans = (
        attributes.read(mesh, name)
        for name in (schema.ROW, schema.ALONG, schema.PARTNER, schema.LEAN)
    )
    return np.column_stack([packed(rows + 1, along), leans, partners, 0 * leans])


def table_texels(table: Columns, values: Values, axes: Floats) -> Ints:
    """(height, WIDTH, 3) bytes, top line first."""
    points, leaf = table["position"].astype(np.float64) @ axes.T, table["rigid"]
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
