"""What plays for an object takes over each change to its looks, properties or collections.

Only what changes is passed on, so a setting that the artist has made on the player stays.
"""

from __future__ import annotations

import json
from functools import cache, partial
from typing import Any

from ..blender import current, drivers, versions
from ..blender.changes import Changes
from ..playback import materials, selections
from ..store import derived, records
from ..store.plants import Hosts
from ..store.schema import Field, Role
from . import hiding, likeness, places, schedules, views
from .homes import (
    COLLECTIONS,
    Collections,
    Homes,
    after_changes,
    as_mirrored,
    move,
    name_of,
    note_names,
)

_KEYED = "keyed"


def follow(changes: Changes, hosts: Hosts, released: bool = False) -> None:
    """Nodes show a hidden object all the same, so originals join a collection that the artist's
    nodes read only when they are about to be `released`."""
    note_names()
    players: dict[Any, list[Any]] = {}
    for host, originals in hosts.items():
        for obj in originals:
            players.setdefault(obj, []).append(host)
    closed = selections.readers() if players and not released else ()
    places.take(changes, places.new_places(players, closed))
    hiding.keep_out_of_renders(changes, players)
    homes, recorded = Collections(), {}
    for host, originals in hosts.items():
        shown = views.shown_by(host) if records.role(host) == Role.VIEW else originals
        if originals and shown:
            wanted = homes.of(originals[0])
            _follow(changes, host, _deciders(shown[0], originals[0]), wanted, homes.of(host))
            hiding.pass_on_schedule(changes, _switchers(originals, shown), host)
            hiding.follow_instanced(changes, originals[0], host)
        if copy := records.in_scene(records.get(host, Field.BAKED_COPY)):
            recorded.setdefault(copy, []).append(host)
    homes = Collections()  # stand-ins may have moved
    for copy, own in recorded.items():
        host = (hiding.rendered(own) or own)[0]
        _follow(changes, copy, _deciders(host, host), homes.of(host), homes.of(copy))


def _switchers(originals: list[Any], shown: list[Any]) -> list[Any]:
    """Whose keys on render visibility a stand-in goes by: an instance's, or else its object's."""
    own = any(map(schedules.of, originals)) or not hiding.rendered(originals[:1])
    return shown if not own and len(shown) == 1 and schedules.of(shown[0]) else originals


def take_on(changes: Changes, host_of_copy: dict[Any, Any]) -> None:
    """For new recordings, which have their hosts' present values already."""
    note_names()
    homes = Collections()
    for copy, host in host_of_copy.items():
        wanted, present = homes.of(host), homes.of(copy)
        if any(not state for state in wanted.values()):
            move(changes, copy, wanted, present)
            present = wanted
        _follow(changes, copy, _deciders(host, host), wanted, present)


def grouped(hosts: list[Any]) -> list[list[Any]]:
    """Those that one object can show, with attributes for the values that differ."""
    homes, groups = Collections(), dict[Any, list[Any]]()
    needs_own_object = cache(materials.needs_own_object)
    for obj in hosts:
        keyed = _keyed(obj) & likeness.looks_of(obj).keys()
        alone = any(needs_own_object(slot.material) for slot in obj.material_slots)
        shown = frozenset(homes.of(obj).items()), schedules.of(obj)
        key = *likeness.rays_of(obj), *shown, obj if keyed or alone else None
        groups.setdefault(key, []).append(obj)
    return list(groups.values())


def _keyed(obj: Any) -> set[str]:
    return {curve.data_path for curve in versions.all_curves(obj)}


def _deciders(shown: Any, placed: Any) -> dict[str, Any]:
    """For each data path, the object whose value renders. `placed` may instance the other."""
    deciders = dict.fromkeys(likeness.looks_of(shown), shown)
    keyed = _keyed(placed)
    for path, value in likeness.looks_of(placed).items() if placed != shown else ():
        hides = path.startswith("visible_") and (path in keyed or not value)
        masks = path.startswith("is_") and (path in keyed or value)
        # Cycles, unlike EEVEE, ignores Holdout on an object that is instanced.
        masks = masks or (path == "is_holdout" and _is_for_cycles(placed))
        if hides or masks or path == "color" or path.startswith("["):
            deciders[path] = placed
    return deciders


def _is_for_cycles(obj: Any) -> bool:
    return next(iter(obj.users_scene), current.scene()).render.engine == "CYCLES"


def _follow(
    changes: Changes, player: Any, deciders: dict[str, Any], homes: Homes, present: Homes
) -> None:
    """The player is in the `present` collections, and should be in `homes`."""
    looks = {
        obj: likeness.looks_of(obj) | dict.fromkeys(_keyed(obj), _KEYED)
        for obj in set(deciders.values())
    }
    now = {path: looks[obj][path] for path, obj in deciders.items()}
    now[COLLECTIONS] = sorted([name_of(each), state] for each, state in homes.items())
    if now == (before := json.loads(records.get(player, Field.MIRRORED_LOOKS, "{}"))):
        return
    untouched = not derived.is_touched(player)
    # With nothing to compare, a new player takes all, and one of an earlier release keeps its own.
    is_new = records.format_of(player) > 2 and untouched
    for path, value in now.items():
        if before.get(path) == value:
            continue
        if path == COLLECTIONS:
            move(changes, player, after_changes(as_mirrored(player), homes, present), present)
        elif value == _KEYED:
            drive(changes, player, deciders[path], path)
        elif before or is_new:
            _set(changes, player, path, value, was_driven=before.get(path) == _KEYED)
    fields = records.fields_of(player) | {Field.MIRRORED_LOOKS: json.dumps(now)}
    records.replace(changes, player, fields)
    if untouched:
        derived.mark_untouched(changes, player)


def _set(changes: Changes, obj: Any, path: str, value: Any, was_driven: bool) -> None:
    if was_driven:
        changes.on_success(partial(obj.driver_remove, path))
    if path.startswith("["):
        _set_property(changes, obj, json.loads(path)[0], value)
    elif (before := likeness.looks_of(obj)[path]) != value:
        changes.on_failure(partial(likeness.set_look, obj, path, before))
        likeness.set_look(obj, path, value)


def _set_property(changes: Changes, obj: Any, name: str, value: Any) -> None:
    before = likeness.properties_of(obj).get(name)
    restore = partial(obj.__setitem__, name, before)
    changes.on_failure(partial(obj.pop, name, None) if before is None else restore)
    obj[name] = value
    obj.update_tag()


def drive(changes: Changes, obj: Any, original: Any, path: str) -> None:
    """Have a property read that of the same path on another object."""
    taken = {curve.data_path for curve in versions.all_curves(obj)}
    if path in taken:
        return
    if path.startswith("[") and path not in likeness.looks_of(obj):
        _set_property(changes, obj, json.loads(path)[0], likeness.looks_of(original)[path])
    changes.on_failure(partial(obj.driver_remove, path) if taken else obj.animation_data_clear)
    drivers.follow(obj, path, original, path)
