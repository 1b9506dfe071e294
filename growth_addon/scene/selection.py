"""From what the user picked to the objects that make up a plant."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object

from ..errors import MOST_OBJECTS, GrowthError, check_vertex_count
from .blender import current
from .store import records
from .store.records import Plant

_WITH_SURFACE = {"MESH", "CURVE", "FONT", "SURFACE", "META"}


def can_grow(obj: Object) -> bool:
    instances = obj.instance_type == "COLLECTION" and obj.instance_collection is not None
    return records.role(obj) in ("", "STAND_IN") and (obj.type in _WITH_SURFACE or instances)


def sources_among(objects: list[Object]) -> list[Object]:
    """The user's own objects: a stand-in means its originals, a lone skeleton its plant."""
    if not objects:
        raise GrowthError("Nothing is selected. Select the mesh objects that make up the plant.")
    growing = [obj for obj in objects if can_grow(obj)]
    growing = growing or [obj for plant in records.plants_of(objects) for obj in plant.members]
    if not growing:
        raise GrowthError(
            f'"{objects[0].name}" has no surface to grow. Select a mesh, curve or text object.'
        )
    originals = records.sources_by_stand_in()
    sources = list(dict.fromkeys(source for obj in growing for source in originals.get(obj, [obj])))
    _check(sources)
    return sources


def the_plant(objects: list[Object]) -> Plant:
    plants = records.plants_of(objects)
    if len(plants) > 1:
        raise GrowthError(
            f'"{plants[0].lead.name}" and "{plants[1].lead.name}" are different plants. Select '
            "one of them."
        )
    if not plants:
        name = f'"{objects[0].name}" has not been grown' if objects else "Nothing is selected"
        raise GrowthError(f"{name}. Select a grown plant, or press Grow first.")
    return plants[0]


def _check(sources: list[Any]) -> None:
    if len(sources) > MOST_OBJECTS:
        raise GrowthError(
            f'"{sources[0].name}" is one of {len(sources):,} objects, and the limit is '
            f"{MOST_OBJECTS:,}. Join some of them first."
        )
    total, layer = 0, set(current.layer().objects)
    for obj in sources:
        total += len(obj.data.vertices) if obj.type == "MESH" else 0
        check_vertex_count(obj.name, total)
        if obj.library or obj.override_library:
            raise GrowthError(
                f'"{obj.name}" is linked from another file and cannot be changed here. '
                "Use Object > Relations > Make Local first."
            )
        if obj not in layer:
            raise GrowthError(
                f'"{obj.name}" is not in the current view layer. Link it to the scene first.'
            )
    current.layer().update()
    matrices = np.array([obj.matrix_world for obj in sources])
    scales = np.linalg.svd(np.nan_to_num(matrices[:, :3, :3], posinf=0, neginf=0), compute_uv=False)
    flat = ~(scales[:, 2] > 1e-7 * scales[:, 0]) | ~np.isfinite(matrices).all(axis=(1, 2))
    if flat.any():
        raise GrowthError(
            f'"{sources[flat.argmax()].name}" has zero scale on an axis, or a transform '
            "that is not a number. Give it, and its parents, a proper scale."
        )
