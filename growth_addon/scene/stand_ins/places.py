"""The artist cannot select what is hidden, and so sorts or switches off only what plays for it.

Those changes are passed back. What the artist has done to a hidden object itself stays.
"""

from __future__ import annotations

from collections.abc import Container
from functools import cache
from typing import Any, NamedTuple

from ..blender.changes import Changes
from . import hiding
from .homes import Collections, Homes, as_mirrored, move, name_of


class Place(NamedTuple):
    obj: Any
    homes: Homes
    is_off: bool | None  # in renders, if that has been changed


def new_places(players: dict[Any, list[Any]], closed: Container[Any] = ()) -> list[Place]:
    """For those hidden objects whose players have all been changed alike.

    None of them joins a collection that is `closed`.
    """
    homes, found = Collections(), list[Place]()
    switch_of, mirrored = cache(hiding.own_switch), cache(as_mirrored)
    # A recording that is on leaves out any of its objects that are off.
    has_any_on = {each for obj, own in players.items() if not switch_of(obj) for each in own}
    for obj, own in players.items():
        present = homes.of(obj)
        wanted, *others = (_changed(present, mirrored(each), homes.of(each)) for each in own)
        agreed = all(each == wanted for each in others)
        wanted = {
            each: state for each, state in wanted.items() if each in present or each not in closed
        }
        if all(wanted.values()) or not agreed:
            wanted = present
        is_off, *switches = map(switch_of, own)
        meant = all(each == is_off for each in switches) and (is_off or own[0] not in has_any_on)
        if not meant or switch_of(obj) in (None, is_off):
            is_off = None
        if is_off is not None or wanted != present:
            found.append(Place(obj, wanted, is_off))
    return found


def _changed(homes: Homes, before: dict[str, str] | None, now: Homes) -> Homes:
    """An object's collections, once it has come and gone as its player has since `before`."""
    if before is None or all(now.values()) or all(homes.values()):
        return homes
    left = before.keys() - {name_of(each) for each in now}
    kept = {each: state for each, state in homes.items() if name_of(each) not in left}
    return kept | {each: state for each, state in now.items() if before.get(name_of(each)) != state}


def take(changes: Changes, places: list[Place]) -> None:
    homes = Collections()
    for obj, wanted, is_off in places:
        move(changes, obj, wanted, homes.of(obj))
        if is_off is not None:
            hiding.switch(changes, obj, is_off)
