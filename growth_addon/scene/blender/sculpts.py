"""A checksum of what is sculpted on a Multires modifier, which no property shows.

It takes an evaluation, so it is kept until that object's geometry is next updated.
"""

from __future__ import annotations

import math
import zlib
from typing import Any

import bpy

from . import attributes, current
from . import changes as journal
from .apart import Apart

_MOST_CORNERS = 1_000_000
_known: dict[int, int] = {}  # by object


def checksum(obj: Any) -> int | None:
    """None if it has no such modifier, or if that cannot be read now, as when a panel is drawn."""
    if not any(modifier.type == "MULTIRES" for modifier in obj.modifiers):
        return None
    if bpy.app.background:  # nothing watches for updates
        forget(obj)
    if obj.session_uid not in _known and journal.under_way and obj.mode == "OBJECT":
        _known[obj.session_uid] = _read(obj)
    return _known.get(obj.session_uid)


def forget(obj: Any = None) -> None:
    """That of one object, or all."""
    for key in [obj.session_uid] if obj else list(_known):
        _known.pop(key, None)


def _read(obj: Any) -> int:
    with journal.temporarily() as looking:
        apart = Apart(looking, current.scene())
        copy, apart.scene.render.use_simplify = apart.copy_of(obj), False
        copy.animation_data_clear()
        copy.active_shape_key_index, copy.show_only_shape_key = 0, True
        affordable = max(1, int(math.log(_MOST_CORNERS / (len(obj.data.loops) + 1), 4)))
        for modifier in copy.modifiers:
            modifier.show_viewport = modifier.type == "MULTIRES"
            if modifier.show_viewport:
                modifier.levels = min(modifier.total_levels, affordable)
        return zlib.crc32(
            attributes.positions(copy.evaluated_get(apart.graph_at(0)).data).tobytes()
        )
