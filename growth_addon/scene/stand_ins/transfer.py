"""Keep what the artist added to a snapshot when its mesh is replaced by a fresh copy."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints, group_mean, ragged
from ...core.geometry.nearest import nearest
from ..blender import attributes, versions
from ..blender.changes import Changes
from ..playback import probes
from ..store import digests, records, schema, stack
from ..store.schema import Field

_WEIGHT_LEVELS = 255  # Blender adds weights one value at a time
_FROM_GEOMETRY = ("position", "sharp_face", "sharp_edge", *schema.VERTEX, schema.UNDEFORMED)


def swap_mesh(changes: Changes, obj: Any, mesh: Any) -> None:
    """Give a snapshot a new mesh. Layers that differ from those it was copied with go along."""
    old, copied = obj.data, records.get(obj, Field.COPIED_LAYERS, {})
    painted = [name for name, crc in digests.of_layers(old).items() if copied.get(name) != crc]
    # Where it is not known what was copied, the original's layers count, and others go along.
    painted = [name for name in painted if copied or name not in mesh.attributes]
    own_materials = copied.get(" materials") != _materials(old)
    layers = digests.of_layers(mesh) | {" materials": _materials(mesh)}
    records.update(changes, obj, {Field.COPIED_LAYERS: layers})
    weights = {g.name: probes.weights(changes, [obj], g.name)[obj] for g in obj.vertex_groups}
    partners = cache(lambda domain: _partners(_places(old, domain), _places(mesh, domain)))

    if own_materials and len(old.materials):
        mesh.materials.clear()
        for material in old.materials:
            mesh.materials.append(material)
        painted += ["material_index"] * ("material_index" in old.attributes)
    for name in set(painted) - {*_FROM_GEOMETRY}:
        layer = old.attributes[name]
        values = attributes.read(old, name)[partners(layer.domain)]
        attributes.remove(mesh, name)
        attributes.write(mesh, name, values, layer.data_type, layer.domain)
    keys = [
        key for key in getattr(old.shape_keys, "key_blocks", ()) if key not in stack.baked_keys(obj)
    ]
    changes.set(obj, "data", mesh)
    changes.delete_if_unused([old])
    for name, values in weights.items():
        _add_group(obj, name, values[partners("POINT")])
    if len(keys) > 1:
        _add_keys(obj, keys, partners("POINT"))


def _materials(mesh: Any) -> str:
    return repr([material and material.name for material in mesh.materials])


def _places(mesh: Any, domain: str) -> Floats:
    """A point for each element. A corner's lies a little way into its face."""
    points = attributes.positions(mesh)
    if domain == "POINT":
        return points
    if domain == "EDGE":
        return points[attributes.read(mesh, ".edge_verts")].mean(axis=1)
    corners = points[attributes.read(mesh, ".corner_vert")]
    faces = ragged(np.diff(attributes.face_starts(mesh)))[0]
    centres = group_mean(faces, corners, len(mesh.polygons))
    return centres if domain == "FACE" else (3 * corners + centres[faces]) / 4


def _partners(old: Floats, new: Floats) -> Ints:
    """For each new point, the old one that it corresponds to."""
    return np.arange(len(new), dtype=np.int64) if len(old) == len(new) else nearest(old, new)[0]


def _add_group(obj: Any, name: str, weights: Floats) -> None:
    group, levels = obj.vertex_groups.new(name=name), np.rint(weights * _WEIGHT_LEVELS)
    for level in np.unique(levels[levels > 0]):
        group.add(np.flatnonzero(levels == level).tolist(), level / _WEIGHT_LEVELS, "REPLACE")


def _add_keys(obj: Any, keys: list[Any], partners: Ints) -> None:
    basis = attributes.read_property(keys[0].points, "co", 3)
    for key in keys:
        offsets = (attributes.read_property(key.points, "co", 3) - basis)[partners]
        made = obj.shape_key_add(name=key.name, from_mix=False)
        made.points.foreach_set("co", (attributes.positions(obj.data) + offsets).ravel())
        for name in ("slider_min", "slider_max", "value", "mute", "vertex_group"):
            setattr(made, name, getattr(key, name))
    if (data := keys[0].id_data.animation_data) and data.action:
        versions.assign_action(obj.data.shape_keys.animation_data_create(), data.action)
