"""The fully grown copies of a plant that a rig or an export is made of."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.binding import live
from ..scene.blender import attributes, current, levels
from ..scene.blender.changes import Changes
from ..scene.stand_ins import hiding, looks, schedules, views
from ..scene.store.plants import Plant
from ..settings import Values
from .sampling import growth_frames


@dataclass(frozen=True)
class Copies:
    """A merged object for each level of detail, about the lead's origin, with the world's axes."""

    levels: list[list[Any]]  # the hosts of each
    objects: list[Any]
    into: Floats  # from world space to theirs
    colliders: list[Any]  # the user's own, which are written as they are

    @property
    def hosts(self) -> list[Any]:
        return [obj for level in self.levels for obj in level]

    @property
    def points(self) -> Floats:
        return np.concatenate([attributes.positions(obj.data) for obj in self.objects])

    def split(self, values: Floats) -> list[Floats]:
        """A value for each vertex, by object."""
        ends = np.cumsum([len(obj.data.vertices) for obj in self.objects], dtype=np.int64)
        return np.split(values, ends[:-1])


def finished_copies(
    changes: Changes, plant: Plant, values: Values, in_scene: bool = False
) -> Copies:
    """Needs `live.play`. Copies that stay `in_scene` join only objects that render alike."""
    hosts = hiding.rendered(list(plant.hosts))
    if not in_scene:
        hosts = schedules.shown_on(hosts, growth_frames(values)[1]) or hosts
    # A plant that is off in renders altogether has only been put out of the way.
    hosts = hosts or list(plant.hosts)
    by_level, origin = levels.by_level(hosts), plant.lead.matrix_world.translation.copy()
    if in_scene:
        by_level = [alike for level in by_level for alike in looks.grouped(level)]
    into, objects = np.eye(4), []
    into[:3, 3] = -np.array(origin)
    for hosts in by_level:
        mesh = live.bound_copy(changes, hosts, plant, into)
        objects.append(changes.new_object("Growth", mesh, [current.scene().collection]))
        objects[-1].location = origin
    return Copies(by_level, objects, into, _colliders(by_level[0]))


def take_names(changes: Changes, copies: Copies) -> None:
    """Engines pair levels of detail and colliders by name, so copies borrow their hosts'."""
    if len(copies.levels) > 1 or copies.colliders:
        for obj, hosts in zip(copies.objects, copies.levels, strict=True):
            originals = [each for host in hosts for each in views.shown_by(host)]
            named = list(filter(None, map(levels.namesake, originals)))
            # The first by name, so that levels of several objects each take the same part's.
            lender = min(named, key=lambda each: each.name) if named else originals[0]
            name = lender.name
            changes.set(lender, "name", f"{name} ")
            changes.set(obj, "name", name)


def _colliders(hosts: list[Any]) -> list[Any]:
    originals = [each for host in hosts for each in views.shown_by(host)]
    stems = {re.sub(r"(?i)[ _.]?lod[ _]?\d+.*", "", obj.name) for obj in originals}
    families = {*originals, *(obj.parent for obj in originals)} - {None}
    return [
        obj
        for obj in current.layer().objects
        if obj.type == "MESH"
        and levels.is_collider(obj)
        and obj.visible_get()
        and (obj.parent in families or any(stem in obj.name for stem in stems))
    ]
