"""Tell the parts into which a plant was separated from copies of it.

Blender gives both the whole record of their original, so each looks like a plant of its own. But a
copy repeats the original's faces, and the parts share them out.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.geometry.arrays import Ints, indices
from ...core.geometry.graph import components
from ..binding import storing
from ..blender import attributes, current
from ..store import records, schema
from ..store.plants import Plant, lead_of
from ..store.schema import Field

_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0x27D4EB2F], np.int64)  # large and odd, as in a hash


def families(plants: list[Plant], objects: list[Any]) -> list[list[Plant]]:
    """Group the plants of some objects, so that those which were separated from one are together.

    Groups, and the plants in each, keep the order given.
    """
    if len(plants) < 2:
        return [[plant] for plant in plants]
    number, graph = {plant.lead: index for index, plant in enumerate(plants)}, current.graph()
    # Until the next Bind, an object's parts and copies all name the table that it had.
    by_table: dict[Any, list[Any]] = {}
    for obj in (obj for obj in dict.fromkeys(objects) if obj.type == "MESH"):
        table = records.get(obj, Field.TABLE)
        if table and not records.role(obj) and _may_be_a_part(obj, graph):
            by_table.setdefault(table, []).append(obj)
    links = [
        (number[lead_of(parts[0])], number[lead_of(part)])
        for group in by_table.values()
        if len(group) > 1
        for parts in _wholes(sorted(group, key=lambda obj: -len(obj.data.vertices)))
        for part in parts[1:]
    ]
    labels = components(len(plants), *np.array(links, np.int64).reshape(-1, 2).T)[0]
    found: dict[int, list[Plant]] = {}
    for plant, label in zip(plants, labels.tolist(), strict=True):
        found.setdefault(label, []).append(plant)
    return list(found.values())


def _may_be_a_part(obj: Any, graph: Any) -> bool:
    """Whether it has another number of vertices than was bound."""
    if storing.reads_own_mesh(obj):
        return len(obj.data.vertices) != records.get(obj, Field.VERTEX_COUNT)
    return schema.STALE in obj.evaluated_get(graph).data.attributes


def _wholes(objects: list[Any]) -> list[list[Any]]:
    """Objects of one origin, the largest first, as groups in which none repeats another."""
    if _add_up(objects) or not any(_repeats(objects)):
        return [objects]
    # With copies about, parts are known by standing where their original did.
    found: list[list[Any]] = []
    places: dict[tuple[float, ...], list[Any]] = {}
    for obj in objects:
        places.setdefault(tuple(np.round(obj.matrix_world, 4).ravel().tolist()), []).append(obj)
    for left in places.values():
        while left:
            repeats = [False] * len(left) if _add_up(left) else _repeats(left)
            found.append([obj for obj, again in zip(left, repeats, strict=True) if not again])
            left = [obj for obj, again in zip(left, repeats, strict=True) if again]
    return found


def _add_up(objects: list[Any]) -> bool:
    """Whether they have just the vertices that were bound, as a mesh's loose parts do. Those may
    well repeat each other, since a two-sided leaf is often the same card twice."""
    total = sum(len(obj.data.vertices) for obj in objects)
    return total == records.get(objects[0], Field.VERTEX_COUNT)


def _repeats(objects: list[Any]) -> list[bool]:
    """Whether most of each object's faces are in objects that come before it."""
    keys = [_face_keys(obj) for obj in objects]
    owners = indices(len(objects)).repeat(list(map(len, keys)))
    _, firsts, key = np.unique(np.concatenate(keys), return_index=True, return_inverse=True)
    seen = np.bincount(owners, owners[firsts[key]] < owners, len(objects))
    return (2 * seen > np.bincount(owners, minlength=len(objects))).tolist()


def _face_keys(obj: Any) -> Ints:
    """A number for each face that its copies share.

    It comes from the binding where the mesh holds that, and so outlasts reshaping.
    """
    mesh, surface = obj.data, attributes.read_surface(obj.data)
    facts = surface.points
    if storing.reads_own_mesh(obj) and all(name in mesh.attributes for name in schema.VERTEX):
        # All that stays put has the same binding, so there the position has to do.
        grows = attributes.read(mesh, schema.ROW)[:, None] >= 0
        bound = attributes.read(mesh, schema.DISPLACEMENT)
        facts = np.where(grows, bound + attributes.read(mesh, schema.GRADIENT)[:, None], facts)
    keys = np.ascontiguousarray(facts, np.float32).view(np.int32).astype(np.int64) @ _MIXERS
    return np.diff(np.append(np.int64(0), np.cumsum(keys[surface.corners]))[surface.starts])
