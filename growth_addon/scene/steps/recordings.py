"""Take away recordings of the growth: baked shape keys, baked copies and rigs."""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy

from ...errors import GrowthError
from ..blender import attributes, drivers
from ..blender.changes import Changes
from ..playback import modifiers
from ..stand_ins import hiding, places
from ..store import baked_keys, controls, keyframes, records, stack
from ..store.plants import Hosts, Plant
from ..store.schema import AGE, AGEING, REST, Field, Group, Input, Role
from .housekeeping import delete, rehouse, retire, set_aside, worked_on


def check_unrigged(lead: Any) -> None:
    """The artist may mean to pose or paint a rig, so nothing replaces it unasked."""
    if rig := records.in_scene(records.get(lead, Field.RIG)):
        raise GrowthError(f'"{lead.name}" plays through "{rig.name}". Press Remove Rig first.')


def remove(changes: Changes, plant: Plant) -> None:
    """Have a plant play live again."""
    lead, hosts = plant.lead, list(plant.hosts)
    moved = places_of_recordings(hosts)
    if rig := records.get(lead, Field.RIG):
        skins = {records.get(obj, Field.BAKED_COPY) for obj in hosts} - {None}
        both = list(filter(records.in_scene, [rig, *skins]))
        # Separating a skin leaves its parts in place. A duplicate that stands elsewhere plays on.
        others = [
            obj for obj in rig.children if records.role(obj) == Role.BAKED and obj not in skins
        ]
        parts = [o for o in others if any(o.matrix_basis == skin.matrix_basis for skin in skins)]
        # Neither the armature nor the skin is any use alone.
        if others or worked_on(changes, both) or any(map(records.is_put_away, [rig, *skins])):
            set_aside(changes, both + parts)
            delete(changes, list({rig, *skins} - set(both)))
        else:
            delete(changes, [rig, *skins])
        hiding.show_again(changes, hosts)
        changes.pass_selection({rig: lead})
        records.update(changes, lead, {Field.RIG: None})
    unbake(changes, hosts, moved)


def places_of_recordings(hosts: list[Any]) -> list[places.Place]:
    copies = {obj: records.in_scene(records.get(obj, Field.BAKED_COPY)) for obj in hosts}
    return places.new_places({obj: [copy] for obj, copy in copies.items() if copy})


def unbake(changes: Changes, hosts: list[Any], moved: list[places.Place] | None = None) -> None:
    """Take baked keys and copies away, and switch back on what the bake switched off.

    The hosts take the places to which the artist has `moved` the copies.
    """
    moved = places_of_recordings(hosts) if moved is None else moved
    copied = [obj for obj in hosts if records.get(obj, Field.BAKED_COPY)]
    retire(changes, [records.get(obj, Field.BAKED_COPY) for obj in copied])
    hiding.show_again(changes, [obj for obj in hosts if not records.get(obj, Field.STAND_IN)])
    places.take(changes, moved)
    originals: Hosts = {}
    for obj in copied:
        originals.setdefault(records.get(obj, Field.BAKED_COPY), []).append(obj)
    rehouse(changes, originals)
    changes.pass_selection({records.get(obj, Field.BAKED_COPY): obj for obj in copied})
    for obj in hosts:
        if records.get(obj, Field.BAKED_COPY) or records.get(obj, Field.RECORDED_FROM):
            records.update(changes, obj, {Field.BAKED_COPY: None, Field.RECORDED_FROM: None})
    keyed = {obj.data: obj for obj in hosts if stack.baked_keys(obj)}
    for obj in keyed.values():
        keep_edited_keys(changes, obj)
    lost = {obj.data for obj in hosts if stack.has_lost_keys(obj)}
    for mesh in lost:
        _remove_recorded_attributes(changes, mesh)
    # A linked duplicate loses the keys too, and so must play live again.
    for obj in bpy.data.objects if (meshes := lost | keyed.keys()) else ():
        if obj.data in meshes and not obj.library:
            modifiers.switch_back_on(changes, obj)
            remove_ages(changes, obj)
            if records.get(obj, Field.SWITCHED_OFF):
                records.update(changes, obj, {Field.SWITCHED_OFF: None})
    for obj in keyed.values():
        _remove_baked_keys(changes, obj, stack.baked_keys(obj))


def keep_edited_keys(changes: Changes, obj: Any) -> None:
    """Baked keys that the artist has worked on go to a hidden copy, before they are taken away."""
    if not (stack.baked_keys(obj) and baked_keys.are_touched(obj)):
        return
    mesh = changes.created(obj.data.copy())
    copy = changes.new_object(f"{obj.name} Baked", mesh, obj.users_collection[:1])
    copy.matrix_world = obj.matrix_world
    records.stamp(copy, Role.BAKED)
    records.replace(changes, mesh.shape_keys, None)
    for target, path in baked_keys.readers(obj):
        changes.on_failure(partial(drivers.aim, target, target.id, target.data_path))
        drivers.aim(target, mesh.shape_keys, path)
    set_aside(changes, [copy])


def remove_ages(changes: Changes, obj: Any) -> None:
    modifier = stack.modifier_of(obj, Group.MATERIALS)
    if modifier and controls.is_keyed(modifier, Input.LAG):
        modifiers.remove(changes, obj, modifier)


def _remove_recorded_attributes(changes: Changes, mesh: Any) -> None:
    for name in (REST, AGE, AGEING):
        changes.on_success(partial(attributes.remove, mesh, name))


def _remove_baked_keys(changes: Changes, obj: Any, keys: list[Any]) -> None:
    block, active = obj.data.shape_keys, obj.active_shape_key_index
    left, made_basis = len(block.key_blocks) - len(keys), records.get(block, Field.MADE_BASIS)
    for key in keys:
        changes.set(key, "mute", True)
    records.replace(changes, block, None)
    _remove_recorded_attributes(changes, obj.data)
    remove_keys(changes, obj, keys)
    if made_basis and left == 1:
        changes.on_success(obj.shape_key_clear)
    else:
        changes.on_success(partial(setattr, obj, "active_shape_key_index", min(active, left - 1)))


def remove_keys(changes: Changes, obj: Any, keys: list[Any]) -> None:
    keyframes.remove(changes, obj.data.shape_keys, tuple(key.path_from_id() for key in keys))
    block = obj.data.shape_keys
    # A key of the artist's that is relative to one of these goes on doing what it did.
    for own in (key for key in block.key_blocks if key not in keys and key.relative_key in keys):
        shape, base, basis = (
            attributes.read_property(key.points, "co", 3)
            for key in (own, own.relative_key, block.reference_key)
        )
        changes.set(own, "relative_key", block.reference_key)
        changes.on_success(partial(own.points.foreach_set, "co", (shape - base + basis).ravel()))
    for key in keys:
        changes.on_success(partial(obj.shape_key_remove, key))
