"""Whether the artist has worked on shape keys that were baked into their own mesh."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np

from ..blender import attributes, drivers
from ..blender.changes import Changes
from ..blender.fingerprints import Fingerprint
from . import derived, keyframes, records, stack
from .schema import Field

_NOTICED = 1e-4  # of the mesh's size


class _Keys(Fingerprint):
    """Editing the mesh moves every key along, so it is their offsets from the basis that count."""

    def __init__(self, obj: Any, keys: list[Any], named: Iterable[Any]) -> None:
        self._paths = tuple(key.path_from_id() for key in keys)
        super().__init__([obj.data.shape_keys], named)
        self.note("keys", "", [(key.mute, key.vertex_group) for key in keys])
        self.note("on its action", "", keyframes.is_annotated(obj.data.shape_keys.animation_data))
        self.note("ranges", "", [(key.slider_min, key.slider_max) for key in keys])
        basis = obj.data.shape_keys.reference_key
        self.note("relative", "", [key.relative_key == basis for key in keys])

    def skips(self, struct: Any, name: str) -> bool:
        return name in ("key_blocks", "reference_key", "user")

    def ignores(self, item: Any) -> bool:
        return hasattr(item, "keyframe_points") and not item.data_path.startswith(self._paths)


def _offsets(obj: Any, keys: list[Any]) -> list[float]:
    """One number for each key, which changes with any of its points."""
    basis = attributes.read_property(obj.data.shape_keys.reference_key.points, "co", 3).ravel()
    # No two weights are alike, so that equal and opposite moves do not cancel.
    weights = 1 + np.arange(len(basis)) * np.sqrt(2) % 1
    points = (attributes.read_property(key.points, "co", 3).ravel() for key in keys)
    return [float((each - basis) @ weights) for each in points]


def mark_untouched(changes: Changes, obj: Any, keys: list[Any]) -> None:
    block = obj.data.shape_keys
    derived.remember(changes, block, Field.AS_MADE, partial(_Keys, obj, keys))
    fields = {Field.OFFSETS: _offsets(obj, keys), Field.BAKED_NAMES: {key.name: 1 for key in keys}}
    records.replace(changes, block, records.fields_of(block) | fields)


def readers(obj: Any) -> list[tuple[Any, str]]:
    """The drivers' targets that read a baked key, each with its path from the shape keys."""
    block = obj.data.shape_keys
    leads_to_keys = {obj: "data.shape_keys.", obj.data: "shape_keys.", block: ""}
    paths = tuple(key.path_from_id() for key in stack.baked_keys(obj))
    found = (
        (target, target.data_path.removeprefix(leads_to_keys[target.id]))
        for target in drivers.targets_reading(list(leads_to_keys), but_for=stack.own_paths(obj))
    )
    return [(target, path) for target, path in found if path.startswith(paths)]


def are_touched(obj: Any) -> bool:
    """Keys of an earlier release count from when this one first sees them."""
    block, keys = obj.data.shape_keys, stack.baked_keys(obj)
    if not (before := records.get(block, Field.OFFSETS)):
        return False
    now, size = _offsets(obj, keys), np.ptp(attributes.positions(obj.data), axis=0).max()
    moved = len(now) != len(before) or not np.allclose(now, before, rtol=0, atol=_NOTICED * size)
    built_on = any(key.relative_key in keys for key in block.key_blocks if key not in keys)
    data: Any = bpy.data
    users = data.user_map(subset=[block])[block] - {obj.data, block}
    read = [each for each in users if getattr(each, "data", None) != obj.data] or readers(obj)
    return (
        moved
        or built_on
        or bool(read)
        or derived.has_changed(block, Field.AS_MADE, partial(_Keys, obj, keys))
    )
