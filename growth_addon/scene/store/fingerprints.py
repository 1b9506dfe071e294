"""Short digests by which an edit to a mesh or a curve is noticed."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from ..blender import attributes
from ..playback import modifiers as playback

_CURVE_SETTINGS = ("size", "extrude", "offset", "bevel_depth", "resolution_u", "space_line")


def of_objects(objects: Iterable[Object]) -> str:
    """The same in any order, since renaming objects reorders them."""
    return f"{sum(map(_of_object, objects)):x}"


def _of_object(obj: Any) -> int:
    before = [modifier.type for modifier in playback.split_stack(obj)[0]]
    if obj.type == "MESH":
        facts = (len(obj.data.loops), before)
        return zlib.crc32(attributes.positions(obj.data).data, zlib.crc32(repr(facts).encode()))
    digest = zlib.crc32(repr((getattr(obj.data, "body", ""), before)).encode())
    for spline in getattr(obj.data, "splines", ()):
        digest = zlib.crc32(f"{spline.type}{spline.use_cyclic_u}".encode(), digest)
        digest = zlib.crc32(attributes.read_property(spline.points, "co", 4).data, digest)
        for name in ("co", "handle_left", "handle_right") if spline.type == "BEZIER" else ():
            digest = zlib.crc32(
                attributes.read_property(spline.bezier_points, name, 3).data, digest
            )
    return digest


def of_originals(objects: list[Any]) -> str:
    """Also what shapes an evaluated copy: modifier and text settings, materials and placement."""
    total = 0
    for obj in objects:
        facts: list[Any] = [
            [slot.name for slot in obj.material_slots],
            len(getattr(obj.data, "uv_layers", ())),
        ]
        # Animated values change with the frame, which is no edit.
        if not obj.animation_data:
            facts += [_settings(modifier) for modifier in playback.split_stack(obj)[0]]
            facts += [np.round(obj.matrix_basis, 4).tobytes()] * (len(objects) > 1)
        if obj.type in ("CURVE", "FONT"):
            facts += [getattr(obj.data, name, 0) for name in _CURVE_SETTINGS]
        total += zlib.crc32(repr(facts).encode(), _of_object(obj))
    return f"{total:x}"


def _settings(modifier: Any) -> list[Any]:
    """The numbers that differ from their defaults, which other versions of Blender will share."""
    own = (
        p for p in modifier.bl_rna.properties if p.type in ("INT", "FLOAT") and not p.is_readonly
    )
    return sorted(
        (p.identifier, np.round(value, 4).tolist())
        for p in own
        if not np.allclose(
            value := np.array(getattr(modifier, p.identifier)).ravel(),
            p.default_array if p.is_array else p.default,
        )
    )


def of_materials(mesh: Any) -> str:
    slots = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
    names = repr([material and material.name for material in mesh.materials])
    return f"{zlib.crc32(slots.data, zlib.crc32(names.encode())):x}"


def of_content(mesh: Any) -> str:
    """Everything about a mesh that shows."""
    names = [a.name for a in mesh.attributes if a.data_type in attributes.LAYOUTS]
    total = sum(zlib.crc32(attributes.read(mesh, name).data) for name in names)
    return f"{total:x} {of_materials(mesh)}"
