"""Give a plant's objects back as they were before Grow."""

from __future__ import annotations

from typing import Any

from ..binding import storing
from ..blender import current
from ..blender.changes import Changes, select_only
from ..playback import material_copies, modifiers
from ..stand_ins import hiding, looks, moves
from ..store import keyframes, marks, records, stack
from ..store.plants import Hosts, Plant, is_stand_in
from ..store.schema import Field, Group, Role
from . import recordings
from .housekeeping import rehouse, retire, sweep

_HOST_FIELDS = (Field.TABLE, Field.RIDES, Field.HELPERS, Field.VERTEX_COUNT, Field.PLACED,
                Field.BOUND_SETTINGS, Field.PROTOTYPES, Field.PARTICULAR,
                Field.SIMPLIFIED)  # fmt: skip


def remove_plants(changes: Changes, plants: list[Plant]) -> None:
    skeletons = [plant.built_skeleton for plant in plants]
    members = [obj for plant in plants for obj in (*plant.members, *plant.lingering)]
    hosts = {host: team for plant in plants for host, team in plant.hosts.items()}
    hidden = [obj for obj in members if records.get(obj, Field.STAND_IN)]
    for plant in plants:
        recordings.remove(changes, plant)
        looks.follow(changes, plant.hosts, released=True)
    release(changes, members, hosts)
    sweep(changes, skeletons)
    if hidden:
        changes.keep_selection()
        chosen = [*current.layer().objects.selected, *hidden]
        select_only([obj for obj in chosen if obj.visible_get() and not changes.is_doomed(obj)])


def stop_playing(changes: Changes, objects: list[Any]) -> None:
    """Take away the modifiers and the binding. A linked duplicate keeps what it still plays."""
    playing = [o for o in objects if any(records.get(o, field) for field in _HOST_FIELDS)]
    for obj in playing:
        records.update(changes, obj, dict.fromkeys(_HOST_FIELDS))
    recordings.unbake(changes, playing)
    material_copies.restore(changes, objects)
    for obj in objects:
        for modifier in obj.modifiers:
            if stack.role_of(modifier) in (Group.GROWTH, Group.RIDER, Group.MATERIALS):
                modifiers.remove(changes, obj, modifier)
    for obj in playing:
        # Convert to Mesh takes a modifier away, and leaves its keys and drivers.
        gone = (name for name in (Group.GROWTH, Group.MATERIALS) if name not in obj.modifiers)
        keyframes.remove(changes, obj, tuple(f'modifiers["{name}"]' for name in gone))
    storing.remove_attributes(changes, playing)


def release(changes: Changes, objects: list[Any], hosts: Hosts) -> None:
    """Give objects back as they were. A stand-in with no originals is all that is left of them."""
    stand_ins = [o for o in objects if hosts.get(o) or (is_stand_in(o) and not records.in_scene(o))]
    stop_playing(changes, objects)
    originals = {host: hosts.get(host, []) for host in stand_ins}
    moves.follow_views(changes, originals)
    hiding.show_again(changes, objects)
    rehouse(changes, originals)
    retire(changes, stand_ins)
    for obj in objects:
        # A copy of a view goes on showing the objects that it reads.
        kept = (Field.FORMAT, Field.ROLE, Field.FRAME, Field.MEMBERS, Field.MIRRORED_SLOTS)
        fields = {k: v for k, v in records.fields_of(obj).items() if k in kept}
        records.replace(changes, obj, fields if records.role(obj) == Role.VIEW else None)
    marks.remove_unused_layers(changes, objects)
