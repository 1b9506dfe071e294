"""Short digests by which an edit to a mesh or a curve is noticed."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from . import attributes, playback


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
