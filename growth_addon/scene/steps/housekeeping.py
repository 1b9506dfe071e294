"""Keep the helpers that are in use out of sight, and delete the rest."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..blender import current, parenting, versions, visibility, wiring
from ..blender.changes import Changes
from ..playback import groups, material_copies
from ..stand_ins import slots, views
from ..store import derived, keyframes, records
from ..store.plants import Hosts, Plant
from ..store.schema import RECORD, Field, Input, Role

_HELPERS = (Role.TABLE, Role.BINDING, Role.FRAME, Role.TWIN, Role.MEMBERS, Role.LAYOUT,
            Role.POSES, Role.SURVEY)  # fmt: skip
# These list or show an object, and do not depend on it.
_HOLDERS = ("COLLECTION", "SCENE", "SCREEN", "WINDOWMANAGER", "WORKSPACE")


def tidy(changes: Changes, plant: Plant) -> None:
    stow(changes, plant)
    sweep(changes)


def stow(changes: Changes, plant: Plant) -> None:
    """Keep a plant's helpers and hidden originals in a hidden collection, in no scene.

    Appending the plant then brings that collection. Otherwise Blender would link each of them to
    the scene, and show it.
    """
    hosts = plant.hosts
    rehouse(changes, {host: team for host, team in hosts.items() if team})
    named = {block for obj in hosts for block in records.pointers(obj)}
    hidden = [obj for obj in named if isinstance(obj, Object) and records.role(obj) in _HELPERS]
    hidden += [obj for team in hosts.values() for obj in team]
    hidden += [obj for obj in hosts if records.get(obj, Field.BAKED_COPY)]
    before = records.get(plant.lead, Field.STOWED)
    if set(hidden) != set(before.objects if before else ()):
        stowed = records.helper_collection(
            changes, f"{plant.lead.name} Growth Data", list(set(hidden))
        )
        records.update(changes, plant.lead, {Field.STOWED: stowed})


def take_helpers_out(changes: Changes) -> None:
    """Blender 5 shows them all the same, if their plant is appended as an instance."""
    scene = current.scene()
    for collection in (scene.collection, *scene.collection.children_recursive):
        own = () if collection.library or records.role(collection) else collection.objects
        for obj in [obj for obj in own if RECORD in obj and records.role(obj) in _HELPERS]:
            collection.objects.unlink(obj)
            changes.on_failure(partial(collection.objects.link, obj))


def rehouse(changes: Changes, hosts: Hosts) -> None:
    """Originals that were appended with their stand-in are in no collection but Growth's."""
    collections = records.collections_by_object() if hosts else {}
    for host, team in hosts.items():
        for obj in (obj for obj in team if obj not in collections):
            for collection in collections.setdefault(obj, collections.get(host, ())):
                collection.objects.link(obj)
                changes.on_failure(partial(collection.objects.unlink, obj))


def sweep(changes: Changes, skeletons: Iterable[Any] = ()) -> None:
    """Delete those of `skeletons` that no plant uses, and every helper that no record names.

    Records decide, since Blender 5 miscounts the users of an object that was a modifier's input.
    """
    recorded = [obj for obj in bpy.data.objects if RECORD in obj and not changes.is_doomed(obj)]
    alive = [obj for obj in recorded if records.role(obj) not in _HELPERS]
    used = {block for obj in alive for block in records.pointers(obj)}
    for node in groups.instancing_nodes():
        used |= wiring.objects_reaching(node.inputs[Input.POSES]) - {None}
    for role in (Role.LAYOUT, Role.POSES):
        used |= {
            each for obj in used if records.role(obj) == role for each in records.pointers(obj)
        }
    used |= {each for block in used if isinstance(block, Collection) for each in block.children}
    spare = {*filter(None, skeletons), *(o for o in recorded if records.role(o) in _HELPERS)} - used
    spare = {obj for obj in spare if not obj.library}
    for curve in (kept := worked_on(changes, [obj for obj in spare if _is_shown_skeleton(obj)])):
        records.replace(changes, curve, None)
        changes.tell(f'"{curve.name}" may hold work of yours, so it is now a curve of your own.')
    delete(changes, list(spare - set(kept)))
    changes.delete(
        each
        for each in bpy.data.collections
        if records.role(each) in _HELPERS and each not in used and not each.library
    )
    changes.delete_if_unused(filter(keyframes.is_own, bpy.data.actions))
    material_copies.delete_unused(changes)


def _is_shown_skeleton(obj: Any) -> bool:
    return records.role(obj) == Role.SKELETON and bool(obj.users_scene)


def delete(changes: Changes, objects: list[Any]) -> None:
    """Delete objects that Growth made, with their data. Their children stay where they are.

    One that the artist has put away is theirs.
    """
    objects = [o for o in objects if records.role(o) in _HELPERS or not records.is_put_away(o)]
    if not (doomed := set(objects)):
        return
    for child in bpy.data.objects:
        if child.parent in doomed and child not in doomed and not child.library:
            changes.set_parent(child, None)
    changes.delete(objects)
    changes.delete_if_unused(obj.data for obj in objects if records.role(obj) != Role.TWIN)


def retire(changes: Changes, objects: list[Any]) -> None:
    """Delete what Growth made to show a plant, unless the artist has worked on it."""
    present = current.objects_in_scenes() if objects else {}
    objects = [obj for obj in dict.fromkeys(objects) if not changes.is_doomed(obj)]
    kept = worked_on(changes, [obj for obj in objects if obj in present])
    set_aside(changes, kept)
    delete(changes, [obj for obj in objects if obj not in kept])


def worked_on(changes: Changes, objects: list[Any]) -> list[Any]:
    """Those that the artist has changed, or has made anything of theirs depend on."""
    data: Any = bpy.data
    users = data.user_map(subset=objects) if objects else {}

    def is_shown_elsewhere(obj: Any) -> bool:
        """In a scene, or in an instanced or lit collection, that the plant itself is not in."""
        if records.role(obj) not in (Role.RIG, Role.BAKED):
            return False
        plant = [
            each
            for each in users[obj]
            if isinstance(each, Object) and obj in records.pointers(each)
        ]
        own = [
            each for each in users[obj] if isinstance(each, Collection) and not records.role(each)
        ]
        extra = [c for c in own if not any(each.name in c.objects for each in plant)]
        holders = data.user_map(subset=extra).values() if extra else ()
        scenes = {scene for each in plant for scene in each.users_scene}
        used = any(each.id_type not in _HOLDERS for found in holders for each in found)
        return used or bool(scenes and set(obj.users_scene) - scenes)

    def is_touched(obj: Any) -> bool:
        theirs = (
            each for each in users[obj] if not (records.role(each) or changes.is_doomed(each))
        )
        # A plant of format 1 names its skeleton in a property that goes at the end of the step.
        owner = parenting.leader_of(obj) if records.role(obj) == Role.SKELETON else None
        dependent = (each for each in theirs if each.id_type not in _HOLDERS and each != owner)
        needed = any(obj not in records.pointers(each) for each in dependent)
        needed |= any(obj in each.values() for each in users[obj] if each.id_type == "SCENE")
        picked = records.role(obj) == Role.VIEW and (
            slots.chosen_on(obj) or views.has_own_geometry(obj)
        )
        # Each plant of an earlier release has a skeleton with no fingerprint, and few are edited.
        known = records.role(obj) != Role.SKELETON or records.get(obj, Field.AS_MADE)
        edited = bool(picked or (known and derived.is_touched(obj)))
        return needed or is_shown_elsewhere(obj) or edited

    return list(filter(is_touched, objects))


def set_aside(changes: Changes, objects: list[Any]) -> None:
    """Hide objects that are the artist's from now on."""
    objects = [obj for obj in objects if changes.is_first((set_aside, obj))]
    visibility.set_flags(changes, dict.fromkeys(objects, (True, True)))
    for obj in objects:
        if any(curve.data_path in visibility.FLAGS for curve in versions.all_curves(obj)):
            _shut_away(changes, obj)
        changes.tell(f'"{obj.name}" may hold work of yours, so it is kept, hidden.')
        records.replace(changes, obj, records.fields_of(obj) | {Field.AS_MADE: None})


def _shut_away(changes: Changes, obj: Any) -> None:
    """The artist's keys or drivers would show it again, and a hidden collection overrules them."""
    for collection in obj.users_collection:
        collection.objects.unlink(obj)
        changes.on_failure(partial(collection.objects.link, obj))
    kept = changes.created(bpy.data.collections.new(f"{obj.name} Kept"))
    kept.hide_viewport = kept.hide_render = True
    current.scene().collection.children.link(kept)
    kept.objects.link(obj)
