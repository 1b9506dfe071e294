"""From what the user picked to the objects that make up a plant."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object

from ...errors import MOST_OBJECTS, GrowthError, check_vertex_count
from ..blender import attributes, current, levels, versions
from ..blender.access import is_linked
from ..stand_ins.choosing import can_grow, without_prototypes
from ..store import records
from ..store.plants import Plant, is_lead, is_stand_in, lead_of, plants_of
from ..store.schema import Field, Role
from ..store.stored_settings import settings_of
from . import separation

_RAISED = 0.03  # of a plant's height: an object that starts higher does not stand by itself
_MOST_COMPARED = 500
_FLAT = 1e-7  # of its largest scale: an object this thin cannot be undone into its own space


def sources_among(objects: list[Any]) -> list[Object]:
    """The user's own objects: a stand-in means its originals, a lone skeleton its plant."""
    if not objects:
        raise GrowthError("Nothing is selected. Select the mesh objects that make up the plant.")
    # A baked or rigged copy means each of the objects that it shows.
    copies = {obj for obj in objects if records.role(obj) in (Role.BAKED, Role.RIG)}
    shown: dict[Any, list[Any]] = {}
    for host in (host for plant in plants_of(copies) for host in plant.hosts):
        shown.setdefault(records.get(host, Field.BAKED_COPY), []).append(host)
    objects = [
        each
        for obj in objects
        for each in (shown.get(obj, [lead_of(obj) or obj]) if obj in copies else [obj])
    ]
    growing = [obj for obj in objects if can_grow(obj)]
    growing = growing or [obj for plant in plants_of(objects) for obj in plant.members]
    plants = plants_of(filter(is_stand_in, growing))
    originals = {host: team for plant in plants for host, team in plant.hosts.items()}
    shown_for = (each for obj in growing for each in originals.get(obj) or [obj])
    # An empty may have stopped instancing since.
    if not (sources := list(dict.fromkeys(filter(can_grow, shown_for)))):
        _refuse_duplicates(objects)
        raise GrowthError(
            f'"{objects[0].name}" has no surface to grow. Convert it to a mesh, or select a mesh, '
            "curve or text object."
        )
    _check(sources)
    return without_prototypes(sources)


def by_plant(objects: list[Object]) -> list[list[Object]]:
    """All the objects of each plant among them. Those of no plant join the first."""
    present = set(current.scene().objects)
    groups = [[obj for obj in _members(each) if obj in present] for each in _reunited(objects)]
    others = [obj for obj in objects if not lead_of(obj)]
    return [groups[0] + others, *groups[1:]] if groups else [objects]


def _reunited(objects: list[Object]) -> list[list[Plant]]:
    """The plants among the objects, each with those that were separated from it.

    The first of each has the settings. Parts that have since been given others stay apart.
    """
    found: list[list[Plant]] = []
    for family in separation.families(plants_of(objects), objects):
        family.sort(key=lambda plant: not is_lead(plant.lead))
        alike = len(family) == 1 or _alike([plant for plant in family if is_lead(plant.lead)])
        found += [family] if alike else [[plant] for plant in family]
    return found


def _members(plants: list[Plant]) -> list[Object]:
    """Their leads and then the others. Asking each of thousands would scan the scenes each time."""
    leads = dict.fromkeys(plant.lead for plant in plants)
    others = (obj for obj in current.objects_in_scenes() if obj not in leads)
    return [*leads, *(o for o in others if records.get(o, Field.LEAD) and lead_of(o) in leads)]


def kept_apart(objects: list[Object]) -> list[list[Object]]:
    """The objects as one plant; or `by_plant`, if they are whole plants that joining would spoil.

    It would for copies of one plant, and for plants whose settings or keys differ.
    """
    plants, chosen = [family[0] for family in _reunited(objects)], set(objects)
    if len(plants) < 2 or not all(chosen >= set(plant.players) for plant in plants):
        # The first object of a plant passes on its settings, so it must be one that has them.
        return [sorted(objects, key=lambda obj: bool(lead_of(obj)) and not is_lead(lead_of(obj)))]
    meshes = {records.get(plant.lead, Field.BOUND_MESH) for plant in plants}
    return [objects] if _alike(plants) and len(meshes) == len(plants) else by_plant(objects)


def by_species(objects: list[Any]) -> list[list[Object]]:
    """The objects of each plant, in the order given.

    Those that are not grown are one plant if they have one topmost parent, are levels of detail of
    one model, or if one is held up in the air within another's outline, as leaves are by a trunk.
    """
    if not (objects := [obj for obj in objects if can_grow(obj) or lead_of(obj)]):
        raise GrowthError("There is no plant to scatter. Select the plants, and the ground last.")
    current.layer().update()
    groups: dict[Any, list[Any]] = {}
    families: dict[str, Any] = {}
    firsts = {plant.lead: each[0].lead for each in _reunited(objects) for plant in each}
    for obj in without_prototypes(objects):
        top = _topmost(obj)
        key = firsts.get(lead_of(obj)) or families.setdefault(levels.family_of(top), top)
        groups.setdefault(key, []).append(obj)
    boxes = {key: _box(group) for key, group in groups.items() if not lead_of(key)}
    for key, (low, high) in sorted(boxes.items(), key=lambda item: -item[1][0, 2]):
        for other, (below, top) in boxes.items() if len(boxes) <= _MOST_COMPARED else ():
            # Plants that were modelled on one floor have their origins there, whatever hangs below.
            floors = [low[2], key.matrix_world.translation.z, other.matrix_world.translation.z]
            least = _RAISED * (top - below)[2]
            raised = low[2] > below[2] + least and np.ptp(floors) > least
            if raised and other in groups and (low <= top).all() and (high >= below).all():
                groups[other] += groups.pop(key)
                break
    return [by_plant(group)[0] for group in groups.values()]


def _topmost(obj: Any) -> Any:
    return _topmost(obj.parent) if obj.parent else obj


def _box(objects: list[Any]) -> Any:
    corners = [
        attributes.transformed(np.array(o.bound_box), np.array(o.matrix_world)) for o in objects
    ]
    return np.array([np.min(corners, axis=(0, 1)), np.max(corners, axis=(0, 1))])


def _alike(plants: list[Plant]) -> bool:
    steerings = list(map(_steering, plants))
    return all(each == steerings[0] for each in steerings)


def _steering(plant: Plant) -> tuple[Any, ...]:
    curves = versions.all_curves(plant.lead)
    keys = [[tuple(key.co) for key in curve.keyframe_points] for curve in curves]
    return settings_of(plant), keys


def the_plant(objects: list[Object]) -> Plant:
    plants = plants_of(objects)
    if len(plants) > 1:
        raise GrowthError(
            f'"{plants[0].lead.name}" and "{plants[1].lead.name}" are different plants. Select '
            "one of them."
        )
    if not plants:
        _refuse_duplicates(objects)
        name = f'"{objects[0].name}" has not been grown' if objects else "Nothing is selected"
        raise GrowthError(f"{name}. Select a grown plant, or press Grow first.")
    return plants[0]


def _refuse_duplicates(objects: list[Any]) -> None:
    for obj in (obj for obj in objects if records.role(obj) in (Role.BAKED, Role.RIG)):
        raise GrowthError(
            f'"{obj.name}" is a duplicate of a bake or a rig, and plays by itself. Select the '
            "plant that it was made from."
        )


def check_local(objects: list[Any]) -> None:
    for obj in objects:
        if is_linked(obj):
            raise GrowthError(
                f'"{obj.name}" is linked from another file and cannot be changed here. '
                "Use Object > Relations > Make Local first."
            )


def _check(sources: list[Any]) -> None:
    if len(sources) > MOST_OBJECTS:
        raise GrowthError(
            f'"{sources[0].name}" is one of {len(sources):,} objects, and the limit is '
            f"{MOST_OBJECTS:,}. Join some of them first."
        )
    check_local(sources)
    total, present = 0, set(current.scene().objects)
    for obj in sources:
        total += len(obj.data.vertices) if obj.type == "MESH" else 0
        check_vertex_count(obj.name, total)
        if obj not in present:
            raise GrowthError(
                f'"{obj.name}" is not in the current scene. Link it to the scene first.'
            )
    current.layer().update()
    matrices = np.array([obj.matrix_world for obj in sources])
    scales = np.linalg.svd(np.nan_to_num(matrices[:, :3, :3], posinf=0, neginf=0), compute_uv=False)
    flat = ~(scales[:, 2] > _FLAT * scales[:, 0]) | ~np.isfinite(matrices).all(axis=(1, 2))
    if flat.any():
        raise GrowthError(
            f'"{sources[flat.argmax()].name}" has zero scale on an axis, or a transform '
            "that is not a number. Give it, and its parents, a proper scale."
        )
