"""What an object must share with another to render the same."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from ..blender import attributes, versions
from ..blender.visibility import FLAGS

_RAYS = ("pass_index", "is_holdout", "is_shadow_catcher", "visible_camera", "visible_diffuse",
         "visible_glossy", "visible_shadow", "visible_transmission", "visible_volume_scatter",
         "display_type", "lightgroup")  # fmt: skip
_SAME_NORMAL = 2e-3  # custom normals are stored to about this


def properties_of(obj: Any) -> dict[str, Any]:
    """The custom properties that a material can read."""
    values = {name: v.to_list() if hasattr(v, "to_list") else v for name, v in obj.items()}
    return {
        name: v
        for name, v in values.items()
        if isinstance(v, int | float) or hasattr(obj[name], "to_list")
    }


def looks_of(obj: Any) -> dict[str, Any]:
    """As plain values, by their data paths."""
    custom = {json.dumps([name], ensure_ascii=False): v for name, v in properties_of(obj).items()}
    return {name: getattr(obj, name) for name in _RAYS} | {"color": list(obj.color)} | custom


def copy_looks(source: Any, target: Any) -> None:
    for name in (*_RAYS, "color"):
        setattr(target, name, getattr(source, name))
    for name, value in properties_of(source).items():
        target[name] = value


def rays_of(obj: Any) -> tuple[Any, ...]:
    return tuple(getattr(obj, name) for name in _RAYS)


def team_key(obj: Any) -> tuple[Any, ...]:
    """Objects with the same key can be shown by one."""
    mesh = obj.data if obj.type == "MESH" else None
    uv_set = mesh and next((uv.name for uv in mesh.uv_layers if uv.active_render), "")
    colours = mesh and mesh.color_attributes.default_color_name
    mirrored = mesh and obj.matrix_world.is_negative
    return *rays_of(obj), uv_set, colours, mirrored


def can_join(obj: Any, reads_its_object: Callable[[Any], bool]) -> bool:
    """Whether a mesh object would look the same as part of a larger mesh."""
    if obj.type != "MESH" or obj.is_instancer or len(obj.particle_systems):
        return False
    if any(slot.link == "OBJECT" or reads_its_object(slot.material) for slot in obj.material_slots):
        return False
    if any(curve.data_path in FLAGS for curve in versions.all_curves(obj)):
        return False
    kept = versions.REALIZES_CUSTOM_NORMALS and not obj.matrix_world.is_negative
    return kept or not has_own_normals(obj.data)


def has_own_normals(mesh: Any) -> bool:
    """Importers give every mesh custom normals, though often they are just those of its faces."""
    if not mesh.has_custom_normals:
        return False
    corners = attributes.read_property(mesh.corner_normals, "vector", 3)
    faces = attributes.read_property(mesh.polygon_normals, "vector", 3)
    faces = faces.repeat(np.diff(attributes.face_starts(mesh)), axis=0)
    return bool(np.abs(corners - faces).max(initial=0) > _SAME_NORMAL)
