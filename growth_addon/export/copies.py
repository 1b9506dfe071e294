"""The fully grown copies of a plant that an export writes, and the motion that they would lack."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.binding import live
from ..scene.blender import attributes, current, levels
from ..scene.blender.changes import Changes, temporarily
from ..scene.stand_ins import hiding, looks, views
from ..scene.store import controls, stack, timelines
from ..scene.store.plants import Plant
from ..scene.store.schema import CONTROLS, Output
from ..settings import CLOCKS, Values
from .sampling import growth_frames

_LOOKS = 5  # frames on which other motion is looked for
_STILL = 1e-5  # of the plant's size
_MOST_NAMED = 3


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


def finished_copies(changes: Changes, plant: Plant, in_scene: bool = False) -> Copies:
    """Needs `live.play`. Copies that stay `in_scene` join only objects that render alike."""
    # A plant that is off in renders altogether has only been put out of the way.
    hosts = hiding.rendered(list(plant.hosts)) or list(plant.hosts)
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


def dropped_motion(plant: Plant, values: Values, keyed_controls: bool) -> list[str]:
    """Warnings of what moves in Blender beside growth and wind. Needs `live.play`."""
    hosts, modifier = list(plant.hosts), stack.modifier_of(plant.lead)
    warnings: list[str] = []
    labels = [
        setting.label
        for name, setting in CONTROLS.items()
        if name not in controls.timed_paths(modifier)
    ]
    clocks = (name for name in CLOCKS if not timelines.is_straight(modifier, name))
    bent = [n for n in (CONTROLS[name].label for name in clocks) if controls.is_keyed(modifier, n)]
    if keyed_controls and bent:
        warnings.append(f"Only the first and the last key on {', '.join(bent)} are exported.")
    if keyed_controls and (keyed := [n for n in labels if controls.is_keyed(modifier, n)]):
        warnings.append(
            f"The keys on {', '.join(keyed)} are not exported, only the value on this frame."
        )
    moving = _moving([obj for obj in hosts if stack.deforms(obj) or stack.mover(obj)], values)
    if moving:
        names = ", ".join(f'"{obj.name}"' for obj in moving[:_MOST_NAMED])
        kinds = {m.type.replace("_", " ").title() for o in moving for m in stack.split(o)[0]}
        warnings.append(
            f"The motion that {' or '.join(sorted(kinds)) or 'keys'} give{'s' * (len(kinds) > 0)} "
            f"to {names} is not exported. Export morph targets to keep it."
        )
    return warnings


def _moving(hosts: list[Any], values: Values) -> list[Any]:
    if not hosts:
        return []
    scene, moving, firsts = current.scene(), dict[Any, None](), dict[Any, Floats]()
    with temporarily() as looking:
        looking.keep_frame()
        live.set_output(looking, hosts, Output.AT_REST)
        # Unevenly spaced, so that they do not all fall in step with a cycle.
        first, last = growth_frames(values)
        for frame in first + (last - first) * np.linspace(0, 1, _LOOKS) ** 1.3:
            scene.frame_set(round(frame))
            for obj in hosts:
                points = live.points([obj], np.eye(4))
                start = firsts.setdefault(obj, points)
                if start.shape != points.shape or np.abs(points - start).max() > _STILL * np.ptp(
                    start
                ):
                    moving[obj] = None
    return list(moving)
