"""Take away what Growth added, and nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
from bpy.types import Collection, Object

from ..errors import GrowthError
from .blender import attributes, current, visibility
from .blender.changes import Changes, select_only
from .playback import groups, keyframes, materials, modifiers, stack
from .stand_ins import hiding, moves, views
from .store import digests, marks, records, storing
from .store.plants import Hosts, Plant, is_stand_in
from .store.schema import RECORD, REST, Field, Group, Input, Role

_HOST_FIELDS = (Field.TABLE, Field.RIDES, Field.HELPERS, Field.VERTEX_COUNT, Field.PLACED,
                Field.BOUND_SETTINGS)  # fmt: skip
_HELPERS = (Role.TABLE, Role.BINDING, Role.FRAME, Role.TWIN, Role.MEMBERS, Role.LAYOUT,
            Role.POSES)  # fmt: skip


def remove_plants(changes: Changes, plants: list[Plant]) -> None:
    skeletons = [plant.built_skeleton for plant in plants]
    members = [obj for plant in plants for obj in (*plant.members, *plant.lingering)]
    hosts = {host: team for plant in plants for host, team in plant.hosts.items()}
    hidden = [obj for obj in members if records.get(obj, Field.STAND_IN)]
    for plant in plants:
        unrig(changes, plant.lead)
    release(changes, members, hosts)
    sweep(changes, skeletons)
    if hidden:
        changes.keep_selection()
        chosen = [*current.layer().objects.selected, *hidden]
        select_only([obj for obj in chosen if obj.visible_get() and not changes.is_doomed(obj)])


def remove_keys(changes: Changes, obj: Any, keys: list[Any]) -> None:
    keyframes.remove(changes, obj.data.shape_keys, tuple(key.path_from_id() for key in keys))
    for key in keys:
        changes.on_success(partial(obj.shape_key_remove, key))


def check_unrigged(lead: Any) -> None:
    """The artist may have posed or painted a rig, so nothing replaces it unasked."""
    if rig := records.in_scene(records.get(lead, Field.RIG)):
        raise GrowthError(f'"{lead.name}" plays through "{rig.name}". Press Remove Rig first.')


def unrig(changes: Changes, lead: Any) -> None:
    """Its skinned copies go with `unbake`."""
    if rig := records.get(lead, Field.RIG):
        delete(changes, [rig, *set(rig.children).intersection(Plant(lead).players)])
        hiding.show_again(changes, [lead] * bool(records.get(lead, Field.BAKED_COPY)))
        changes.pass_selection({rig: lead})
        records.update(changes, lead, {Field.RIG: None})


def unbake(changes: Changes, hosts: list[Any]) -> None:
    """Take baked keys and copies away, and switch back on what the bake switched off."""
    copied = [obj for obj in hosts if records.get(obj, Field.BAKED_COPY)]
    retire_copies(changes, [records.get(obj, Field.BAKED_COPY) for obj in copied])
    hiding.show_again(changes, copied)
    originals: Hosts = {}
    for obj in copied:
        originals.setdefault(records.get(obj, Field.BAKED_COPY), []).append(obj)
    _rehouse(changes, originals)
    changes.pass_selection({records.get(obj, Field.BAKED_COPY): obj for obj in copied})
    for obj in copied:
        records.update(changes, obj, {Field.BAKED_COPY: None})
    keyed = {obj.data: obj for obj in hosts if stack.baked_keys(obj)}
    # A linked duplicate loses the keys too, and so must play live again.
    for obj in bpy.data.objects if keyed else ():
        if obj.data in keyed and not obj.library:
            modifiers.switch_back_on(changes, obj)
            if records.get(obj, Field.SWITCHED_OFF):
                records.update(changes, obj, {Field.SWITCHED_OFF: None})
    for obj in keyed.values():
        _remove_baked_keys(changes, obj, stack.baked_keys(obj))


def retire_copies(changes: Changes, copies: list[Any]) -> None:
    """Delete baked copies. One that the artist has worked on is only hidden, and is then theirs."""
    present = set(copies).intersection(current.objects_in_scenes() if copies else ())
    digest_of = {obj: records.get(obj, Field.AS_BAKED) for obj in present}
    edited = {obj for obj, was in digest_of.items() if was and was != digests.of_handiwork(obj)}
    visibility.set_flags(changes, dict.fromkeys(edited, (True, True)))
    delete(changes, [obj for obj in copies if obj not in edited])


def _remove_baked_keys(changes: Changes, obj: Any, keys: list[Any]) -> None:
    block, active = obj.data.shape_keys, obj.active_shape_key_index
    left, made_basis = len(block.key_blocks) - len(keys), records.get(block, Field.MADE_BASIS)
    for key in keys:
        changes.set(key, "mute", True)
    records.replace(changes, block, None)
    changes.on_success(partial(attributes.remove, obj.data, REST))
    remove_keys(changes, obj, keys)
    if made_basis and left == 1:
        changes.on_success(obj.shape_key_clear)
    else:
        changes.on_success(partial(setattr, obj, "active_shape_key_index", min(active, left - 1)))


def stop_playing(changes: Changes, objects: list[Any]) -> None:
    """Take away the modifiers and the binding. A linked duplicate keeps what it still plays."""
    playing = [o for o in objects if any(records.get(o, field) for field in _HOST_FIELDS)]
    for obj in playing:
        records.update(changes, obj, dict.fromkeys(_HOST_FIELDS))
    unbake(changes, playing)
    materials.restore(changes, objects)
    for obj in objects:
        for modifier in obj.modifiers:
            if stack.role_of(modifier) in (Group.GROWTH, Group.RIDER, Group.MATERIALS):
                modifiers.remove(changes, obj, modifier)
    storing.remove_attributes(changes, playing)


def release(changes: Changes, objects: list[Any], hosts: Hosts) -> None:
    """Give objects back as they were. A stand-in with no originals is all that is left of them."""
    stand_ins = [o for o in objects if hosts.get(o) or (is_stand_in(o) and not records.in_scene(o))]
    stop_playing(changes, objects)
    originals = {host: hosts.get(host, []) for host in stand_ins}
    moves.follow_views(changes, originals)
    hiding.show_again(changes, objects)
    _rehouse(changes, originals)
    for obj in objects:
        # A copy of a view goes on showing the objects that it reads.
        kept = (Field.FORMAT, Field.ROLE, Field.FRAME, Field.MEMBERS)
        fields = {k: v for k, v in records.fields_of(obj).items() if k in kept}
        records.replace(changes, obj, fields if records.role(obj) == Role.VIEW else None)
    marks.remove_unused_layers(changes, objects)
    delete(changes, stand_ins)


def _rehouse(changes: Changes, hosts: Hosts) -> None:
    """Originals that were appended with their stand-in are in no collection but Growth's."""
    collections = records.collections_by_object() if hosts else {}
    for host, team in hosts.items():
        for obj in (obj for obj in team if obj not in collections):
            for collection in collections.setdefault(obj, collections.get(host, ())):
                collection.objects.link(obj)
                changes.on_failure(partial(collection.objects.unlink, obj))


def delete(changes: Changes, objects: list[Any]) -> None:
    """Delete objects that Growth made, with their data. Their children stay where they are."""
    if not (doomed := set(objects)):
        return
    for child in bpy.data.objects:
        if child.parent in doomed and child not in doomed and not child.library:
            changes.set_parent(child, None)
    changes.delete(objects)
    changes.delete_if_unused(obj.data for obj in objects if records.role(obj) != Role.TWIN)


def stow(changes: Changes, plant: Plant) -> None:
    """Keep a plant's helpers and hidden originals in a hidden collection, in no scene.

    Appending the plant then brings that collection. Otherwise Blender would link each of them to
    the scene, and show it.
    """
    hosts = plant.hosts
    _rehouse(changes, {host: team for host, team in hosts.items() if team})
    named = {block for obj in hosts for block in records.pointers(obj)}
    hidden = [obj for obj in named if isinstance(obj, Object) and records.role(obj) in _HELPERS]
    hidden += [obj for team in hosts.values() for obj in team]
    hidden += [obj for obj in hosts if records.get(obj, Field.BAKED_COPY)]
    before = records.get(plant.lead, Field.STOWED)
    if set(hidden) != set(before.objects if before else ()):
        stowed = views.collection_of(changes, f"{plant.lead.name} Growth Data", list(set(hidden)))
        records.update(changes, plant.lead, {Field.STOWED: stowed})


def tidy(changes: Changes, plant: Plant) -> None:
    stow(changes, plant)
    sweep(changes)


def sweep(changes: Changes, skeletons: Iterable[Any] = ()) -> None:
    """Delete those of `skeletons` that no plant uses, and every helper that no record names.

    Records decide, since Blender 5 miscounts the users of an object that was a modifier's input.
    """
    recorded = [obj for obj in bpy.data.objects if RECORD in obj and not changes.is_doomed(obj)]
    alive = [obj for obj in recorded if records.role(obj) not in _HELPERS]
    used = {block for obj in alive for block in records.pointers(obj)}
    used |= {node.inputs[Input.POSES].default_value for node in groups.instancing_nodes()} - {None}
    for role in (Role.LAYOUT, Role.POSES):
        used |= {
            each for obj in used if records.role(obj) == role for each in records.pointers(obj)
        }
    used |= {each for block in used if isinstance(block, Collection) for each in block.children}
    spare = {*filter(None, skeletons), *(o for o in recorded if records.role(o) in _HELPERS)} - used
    delete(changes, [obj for obj in spare if not obj.library])
    changes.delete(
        each
        for each in bpy.data.collections
        if records.role(each) in _HELPERS and each not in used and not each.library
    )
    changes.delete_if_unused(action for action in bpy.data.actions if records.role(action))
    groups.delete_unused(changes)
    materials.delete_unused(changes)
