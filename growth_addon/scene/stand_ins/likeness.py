"""What an object must share with another to render the same."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import bpy
import numpy as np

from ..blender import attributes, cycles, versions
from ..blender.visibility import FLAGS

# How the names of an object's render settings begin. Each version of Blender has added some.
_RENDERING = ("pass_index", "is_holdout", "is_shadow_catcher", "visible_", "hide_probe_",
              "shadow_terminator_", "display_type", "lightgroup")  # fmt: skip
_STRETCHED = 1.5  # times as long as it is thin
_SAME_NORMAL = 2e-3  # custom normals are stored to about this


def properties_of(obj: Any) -> dict[str, Any]:
    """The custom properties that a material can read."""
    values = {name: v.to_list() if hasattr(v, "to_list") else v for name, v in obj.items()}
    return {
        name: v
        for name, v in values.items()
        if isinstance(v, int | float) or hasattr(obj[name], "to_list")
    }


@cache
def _render_paths() -> list[str]:
    own, outlines = (
        [each.identifier for each in kind.bl_rna.properties if not each.is_readonly]
        for kind in list[Any]((bpy.types.Object, bpy.types.ObjectLineArt))
    )
    return [n for n in own if n.startswith(_RENDERING)] + [f"lineart.{n}" for n in outlines]


def _render_settings(obj: Any) -> dict[str, Any]:
    of_cycles = cycles.defaults(obj) | cycles.chosen_settings(obj)
    own = {path: obj.path_resolve(path) for path in _render_paths()}
    # An empty has nothing of its own to hide, where what plays for it may have.
    own["show_instancer_for_render"] = obj.show_instancer_for_render or obj.type != "MESH"
    return own | {f"cycles.{name}": value for name, value in of_cycles.items()}


def set_look(obj: Any, path: str, value: Any) -> None:
    """For a path of `looks_of` that is no custom property."""
    group, _, name = path.rpartition(".")
    setattr(getattr(obj, group) if group else obj, name, value)


def looks_of(obj: Any) -> dict[str, Any]:
    """As plain values, by their data paths."""
    custom = {json.dumps([name], ensure_ascii=False): v for name, v in properties_of(obj).items()}
    return _render_settings(obj) | {"color": list(obj.color)} | custom


def copy_looks(source: Any, target: Any) -> None:
    for path, value in _render_settings(source).items() - _render_settings(target).items():
        set_look(target, path, value)
    target.color = source.color
    for name, value in properties_of(source).items():
        target[name] = value


def rays_of(obj: Any) -> tuple[Any, ...]:
    return tuple(_render_settings(obj).values())


def is_hidden_from_any_ray(obj: Any) -> bool:
    rays = (path for path in _render_paths() if path.startswith("visible_"))
    return obj.is_holdout or not all(map(obj.path_resolve, rays))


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
    kept = keeps_custom_normals(obj.matrix_world) and not obj.matrix_world.is_negative
    return kept or not has_own_normals(obj.data)


def keeps_custom_normals(placement: Any) -> bool:
    """Whether they come through Realize Instances. They are stored as angles to the faces."""
    return versions.REALIZES_CUSTOM_NORMALS and not is_stretched(placement)


def is_stretched(placement: Any) -> bool:
    sizes = [abs(each) for each in placement.to_scale()]
    return max(sizes) > _STRETCHED * min(sizes)


def has_own_normals(mesh: Any) -> bool:
    """Importers give every mesh custom normals, though often they are just those of its faces."""
    if not mesh.has_custom_normals:
        return False
    corners = attributes.read_property(mesh.corner_normals, "vector", 3)
    # From Blender 4.5 on, `polygon_normals` takes in the custom ones.
    faces = attributes.read_property(mesh.polygons, "normal", 3)
    faces = faces.repeat(np.diff(attributes.face_starts(mesh)), axis=0)
    return bool(np.abs(corners - faces).max(initial=0) > _SAME_NORMAL)
