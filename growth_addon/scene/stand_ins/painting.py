"""Keep what the user painted on a stand-in when its mesh is replaced by a fresh copy."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints
from ...core.geometry.nearest import nearest
from .. import evaluation
from ..blender import attributes
from ..blender.changes import Changes, temporarily
from ..store import fingerprints, records

_WEIGHT_LEVELS = 255  # Blender adds weights one value at a time


def swap_mesh(changes: Changes, obj: Any, mesh: Any) -> None:
    """Give a stand-in a new mesh, keeping the groups and materials that the user gave it."""
    old, copied_materials = obj.data, records.get(obj, "copied_materials")
    records.update(changes, obj, copied_materials=fingerprints.of_materials(mesh))
    if old == mesh:
        return
    with temporarily() as looking:
        evaluation.without_growth(looking, [obj], finishing=False)
        groups = {g.name: evaluation.group_weights([obj], g.name)[obj] for g in obj.vertex_groups}
    changes.set(obj, "data", mesh)
    if groups:
        partners = _partners(attributes.positions(old), attributes.positions(mesh))
        for name, weights in groups.items():
            attributes.remove(mesh, name)
            _add_group(obj, name, weights[partners])
    if copied_materials != fingerprints.of_materials(old):
        mesh.materials.clear()
        for material in old.materials:
            mesh.materials.append(material)
        centres = (attributes.read_property(m.polygons, "center", 3) for m in (old, mesh))
        slots = attributes.read_or_zeros(old, "material_index", len(old.polygons))
        attributes.write(mesh, "material_index", slots[_partners(*centres)], "INT", "FACE")


def _partners(old: Floats, new: Floats) -> Ints:
    """For each new point, the old one that it corresponds to."""
    return np.arange(len(new)) if len(old) == len(new) else nearest(old, new)[0]


def _add_group(obj: Any, name: str, weights: Floats) -> None:
    group, levels = obj.vertex_groups.new(name=name), np.rint(weights * _WEIGHT_LEVELS)
    for level in np.unique(levels[levels > 0]):
        group.add(np.flatnonzero(levels == level).tolist(), level / _WEIGHT_LEVELS, "REPLACE")
