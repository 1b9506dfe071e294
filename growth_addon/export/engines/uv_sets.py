"""Put each vertex's growth data into two UV sets, after those that its materials use."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats
from ...errors import GrowthError
from ...scene.blender import attributes
from ...scene.playback.materials import nodes_of

_MOST_UV_SETS = 8
_FIRST_FREE_SET = 2  # the second set is the lightmap's


def first_free(meshes: list[Any], name: str) -> int:
    """An even index, since Godot reads UV sets in pairs."""
    needed = max(_FIRST_FREE_SET, *map(_needed, meshes))
    first = needed + needed % 2
    if first + 2 > _MOST_UV_SETS:
        raise GrowthError(
            f'The materials of "{name}" use UV set {needed}, which leaves no room for growth data. '
            "Remove the UV sets that they do not need, or export shape keys."
        )
    return first


def _needed(mesh: Any) -> int:
    nodes = [
        node for material in mesh.materials if material for node in nodes_of(material.node_tree)
    ]
    used = {getattr(node, name, "") for node in nodes for name in ("uv_map", "attribute_name")}
    wanted = [uv.active_render or uv.name in used for uv in mesh.uv_layers]
    return max((index + 1 for index, is_wanted in enumerate(wanted) if is_wanted), default=0)


def write(mesh: Any, first: int, data: Floats, flipped: bool) -> list[str]:
    """`data` is (vertices, 4). Gives the names of the unused sets that gave way."""
    names, corners = [uv.name for uv in mesh.uv_layers], attributes.read(mesh, ".corner_vert")
    for name in names[first:]:
        attributes.remove(mesh, name)
    for index in range(len(names), first):
        attributes.write(mesh, f"spare_{index}", np.zeros((len(corners), 2)), "FLOAT2", "CORNER")
    data = (data * (1, -1, 1, -1) + (0, 1, 0, 1) if flipped else data).astype(np.float32)
    for index, pair in enumerate((data[:, :2], data[:, 2:])):
        attributes.write(mesh, f"growth_{index}", pair[corners], "FLOAT2", "CORNER")
    return names[first:]
