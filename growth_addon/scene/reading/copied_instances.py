"""Read the instances that nodes cannot see: particles, and those on vertices and faces."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints
from ..blender import current
from ..store import records, stack

_NO_LEVEL = 2**31 - 1  # ends an instance's `persistent_id`


@dataclass(frozen=True)
class Copied:
    sources: list[Any]  # (n,) the object that each shows
    matrices: Floats  # (n, 4, 4) in the instancer's space
    identities: Ints  # (n,)
    as_geometry: bool


def still_systems(obj: Any) -> list[Any]:
    """The particle systems that place objects on it. Those that fall or fly are no part of it."""
    return [
        system
        for system in obj.particle_systems
        if system.settings.render_type in ("OBJECT", "COLLECTION")
        and (system.settings.type == "HAIR" or system.settings.physics_type == "NO")
    ]


def on_geometry(obj: Any) -> bool:
    return obj.instance_type in ("VERTS", "FACES")


def has_any(obj: Any) -> bool:
    return on_geometry(obj) or bool(len(obj.particle_systems) and still_systems(obj))


def read(instancers: list[Any]) -> dict[Any, Copied]:
    """The instancers must show, without their growth."""
    names = {obj: {system.name for system in still_systems(obj)} for obj in instancers}
    found: dict[Any, list[tuple[Any, Any, int]]] = {obj: [] for obj in instancers}
    depths: dict[Any, int] = {}
    for item in current.graph().object_instances if instancers else ():
        if item.is_instance and (owner := item.parent.original) in found:
            source, system = item.instance_object.original, item.particle_system
            ours = system.name in names[owner] if system else source.parent == owner
            ours &= not records.role(source)  # the skeleton may have become such a child
            # What an instanced object instances in turn comes after it, and comes along with it.
            depth = sum(level != _NO_LEVEL for level in item.persistent_id)
            if ours and depth == depths.setdefault((owner, system and system.name), depth):
                found[owner].append((source, item.matrix_world.copy(), item.persistent_id[0]))
    return {
        obj: Copied(
            [source for source, _, _ in items],
            np.linalg.inv(np.array(obj.matrix_world))
            @ np.array([matrix for _, matrix, _ in items]),
            np.array([identity for _, _, identity in items], np.int64),
            on_geometry(obj),
        )
        for obj, items in found.items()
        if items
    }


def prototypes_of(obj: Any) -> list[Any]:
    """The objects that it instances in these ways."""
    found = [child for child in obj.children if not records.role(child)] if on_geometry(obj) else []
    for settings in (system.settings for system in still_systems(obj)):
        if settings.render_type == "OBJECT":
            found += filter(None, [settings.instance_object])
        elif settings.instance_collection:
            found += settings.instance_collection.all_objects
    return found


def stances(obj: Any) -> list[list[float]]:
    """How its prototypes stand, which goes into the matrices that Bind copies. In any order."""
    found = []
    for each in prototypes_of(obj):
        matrix = each.matrix_parent_inverse @ each.matrix_basis
        own = matrix if each.parent == obj else matrix.to_3x3()
        found.append(
            [] if stack.mover(each) == each else np.ravel(own).astype(float).round(4).tolist()
        )
    return sorted(found)
