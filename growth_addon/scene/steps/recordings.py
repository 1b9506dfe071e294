"""Take away recordings of the growth: baked shape keys, baked copies and rigs."""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy

from ...errors import GrowthError
from ..blender import attributes, current, visibility
from ..blender.changes import Changes
from ..playback import modifiers
from ..stand_ins import hiding
from ..store import digests, keyframes, records, stack
from ..store.plants import Hosts, Plant
from ..store.schema import REST, Field
from .housekeeping import delete, rehouse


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
    rehouse(changes, originals)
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


def remove_keys(changes: Changes, obj: Any, keys: list[Any]) -> None:
    keyframes.remove(changes, obj.data.shape_keys, tuple(key.path_from_id() for key in keys))
    for key in keys:
        changes.on_success(partial(obj.shape_key_remove, key))
