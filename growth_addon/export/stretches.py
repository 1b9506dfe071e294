"""Apply the scale of a much stretched object to its baked copy.

Custom normals keep their angles to the faces in the object's own space. Where that space is much
stretched, a face that turns sends them into the surface, and it shades darkly.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats, unit
from ..scene.binding import live
from ..scene.blender import attributes
from ..scene.playback import modifiers
from ..scene.stand_ins import likeness
from ..scene.store import stack


def spoils_normals(obj: Any) -> bool:
    if not modifiers.is_stretched(obj) or any(m.type != "SUBSURF" for m in stack.split(obj)[1]):
        return False  # any other modifier would work differently once the scale is applied
    return likeness.has_own_normals(live.mesh_of(live.evaluated([obj])[0]))


def stretch_of(obj: Any) -> Floats:
    """Its matrix with the move, the turn and any mirroring taken out."""
    _, scales, axes = np.linalg.svd(np.array(obj.matrix_world)[:3, :3])
    stretch = np.eye(4)
    stretch[:3, :3] = axes.T * scales @ axes
    return stretch


def apply(mesh: Any, stretch: Floats) -> None:
    before = attributes.read_property(mesh.corner_normals, "vector", 3)
    mesh.transform(stretch.tolist())
    mesh.normals_split_custom_set(unit(before @ np.linalg.inv(stretch[:3, :3])))
