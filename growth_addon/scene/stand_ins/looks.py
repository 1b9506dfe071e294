"""A stand-in takes over each change to its original's looks, properties or collections.

Only what changes is passed on, so a setting that the artist has made on the stand-in stays.
"""

from __future__ import annotations

import json
from functools import partial
from typing import Any

from ..blender import versions
from ..blender.changes import Changes
from ..store import derived, records
from ..store.plants import Hosts
from ..store.schema import Field, Role
from . import hiding, likeness, views

_COLLECTIONS = "users_collection"


def follow(changes: Changes, hosts: Hosts) -> None:
    for stand_in, originals in hosts.items():
        shown = views.shown_by(stand_in) if records.role(stand_in) == Role.VIEW else originals
        if originals and shown:
            _follow(changes, stand_in, shown[0], originals[0])
            hiding.pass_on_keys(changes, originals, stand_in)


def _follow(changes: Changes, stand_in: Any, original: Any, placed: Any) -> None:
    """`placed` is the original too, or the object that instances its collection."""
    homes = _homes(placed)
    keyed = {curve.data_path for curve in versions.all_curves(original)}
    now = {p: "keyed" if p in keyed else v for p, v in likeness.looks_of(original).items()}
    now[_COLLECTIONS] = sorted(each.name for each in homes)
    stored = records.get(stand_in, Field.MIRRORED_LOOKS)
    if now == (before := json.loads(stored) if stored else {}):
        return
    untouched = not derived.is_touched(stand_in)
    for path, value in now.items():
        if path == _COLLECTIONS:
            if homes and before.get(path, value) != value:
                _move(changes, stand_in, homes)
        elif value == "keyed" and before.get(path) != value:
            _drive(changes, stand_in, original, path)
        elif stored and before.get(path) != value:
            _set(changes, stand_in, path, value, was_driven=before.get(path) == "keyed")
    fields = records.fields_of(stand_in) | {Field.MIRRORED_LOOKS: json.dumps(now)}
    records.replace(changes, stand_in, fields)
    if untouched:
        derived.mark_untouched(changes, stand_in)


def _homes(obj: Any) -> set[Any]:
    return {each for each in obj.users_collection if not (records.role(each) or each.library)}


def _move(changes: Changes, obj: Any, homes: set[Any]) -> None:
    before = _homes(obj)
    for collection in homes - before:
        collection.objects.link(obj)
        changes.on_failure(partial(collection.objects.unlink, obj))
    for collection in before - homes:
        collection.objects.unlink(obj)
        changes.on_failure(partial(collection.objects.link, obj))


def _set(changes: Changes, obj: Any, path: str, value: Any, was_driven: bool) -> None:
    if was_driven:
        changes.on_success(partial(obj.driver_remove, path))
    if path.startswith("["):
        changes.on_success(partial(obj.__setitem__, json.loads(path)[0], value))
        changes.on_success(obj.update_tag)
    else:
        before = getattr(obj, path)
        changes.on_failure(partial(setattr, obj, path, before[:] if path == "color" else before))
        setattr(obj, path, value)


def _drive(changes: Changes, obj: Any, original: Any, path: str) -> None:
    taken = {curve.data_path for curve in versions.all_curves(obj)}
    if path in taken or path not in likeness.looks_of(obj):
        return
    changes.on_failure(partial(obj.driver_remove, path) if taken else obj.animation_data_clear)
    added = obj.driver_add(path)
    for curve in added if isinstance(added, list) else [added]:
        curve.driver.type, target = "AVERAGE", curve.driver.variables.new().targets[0]
        target.id = original
        target.data_path = f"{path}[{curve.array_index}]" if isinstance(added, list) else path
