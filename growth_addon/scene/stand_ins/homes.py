"""The collections that objects are in, those that link lights included."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

import bpy

from ..blender.changes import Changes
from ..store import records
from ..store.schema import Field

COLLECTIONS = "users_collection"  # their key among a player's mirrored looks
Homes = dict[Any, str]  # collections, each with an object's state if it is one that links a light
_bearers: dict[str, int] = {}  # for each name, the collection that was last seen with it


class Collections:
    """Those of all objects at once, since asking each would scan every collection."""

    @cached_property
    def _shown(self) -> dict[Any, tuple[Any, ...]]:
        return records.collections_by_object()

    @cached_property
    def _lit(self) -> dict[Any, Homes]:
        found: dict[Any, Homes] = {}
        for linking in (obj.light_linking for obj in bpy.data.objects):
            for each in (linking.receiver_collection, linking.blocker_collection):
                own = zip(each.objects, each.collection_objects, strict=True) if each else ()
                for obj, link in () if each and each.library else own:
                    found.setdefault(obj, {})[each] = link.light_linking.link_state
        return found

    def of(self, obj: Any) -> Homes:
        return dict.fromkeys(self._shown.get(obj, ()), "") | self._lit.get(obj, {})


def name_of(collection: Any) -> str:
    """The top collections of all scenes have one name."""
    scenes = bpy.data.scenes if collection.is_embedded_data else ()
    own = (f" of {scene.name}" for scene in scenes if scene.collection == collection)
    return collection.name + next(own, "")


def note_names() -> None:
    """So that a collection which is renamed later in this session is known for the same."""
    _bearers.update((each.name, each.session_uid) for each in bpy.data.collections)


def _present_name(name: str) -> str:
    if name in bpy.data.collections or name not in _bearers:
        return name
    return next((c.name for c in bpy.data.collections if c.session_uid == _bearers[name]), name)


def as_mirrored(player: Any) -> dict[str, str] | None:
    """Those of the object that it plays for, by name, when it last followed that."""
    looks = json.loads(records.get(player, Field.MIRRORED_LOOKS, "{}"))
    if COLLECTIONS not in looks:
        return None
    return {_present_name(name): state for name, state in looks[COLLECTIONS]}


def since(before: dict[str, str], now: Homes) -> tuple[set[str], Homes]:
    """The names of the collections that an object has left, and those that it has joined."""
    joined = {each: state for each, state in now.items() if before.get(name_of(each)) != state}
    return before.keys() - set(map(name_of, now)), joined


def after_changes(before: dict[str, str] | None, homes: Homes, present: Homes) -> Homes:
    """The player's collections, once it has come and gone as its original has since `before`.

    That holds names, since a pointer would have each collection appended along with the player.
    """
    if before is None or all(homes.values()):  # an original that was appended is in none
        return present | {each: state for each, state in homes.items() if state}
    left, joined = since(before, homes)
    kept = {each: state for each, state in present.items() if name_of(each) not in left}
    # One that has gone while another has come was renamed, at a time when the add-on was off.
    tops = (scene.collection for scene in bpy.data.scenes)
    gone = left - set(map(name_of, (*present, *bpy.data.collections, *tops)))
    if gone and not all(kept.values()):
        joined = {each: state for each, state in joined.items() if name_of(each) in before}
    return kept | joined


def move(changes: Changes, obj: Any, homes: Homes, before: Homes) -> None:
    for collection, state in homes.items():
        if collection not in before:
            collection.objects.link(obj)
            changes.on_failure(partial(collection.objects.unlink, obj))
        if state:
            link = collection.collection_objects[list(collection.objects).index(obj)]
            changes.set(link.light_linking, "link_state", state)
    for collection in before.keys() - homes.keys():
        collection.objects.unlink(obj)
        changes.on_failure(partial(collection.objects.link, obj))


def put_in(changes: Changes, obj: Any, collections: Iterable[Any]) -> None:
    """In those and no others."""
    move(changes, obj, dict.fromkeys(collections, ""), Collections().of(obj))
