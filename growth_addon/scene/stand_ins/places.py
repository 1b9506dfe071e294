"""The artist cannot select what is hidden, and so sorts or switches off only what plays for it.

Those changes are passed back. What the artist has done to a hidden object itself stays.
"""

from __future__ import annotations

from collections.abc import Container
from functools import cache
from typing import Any, NamedTuple

from ..blender.changes import Changes
from . import hiding, schedules
from .homes import Collections, Homes, as_mirrored, move, name_of, since


class Place(NamedTuple):
    obj: Any
    homes: Homes
    is_off: bool | None  # in renders, if that has been changed


def new_places(players: dict[Any, list[Any]], closed: Container[Any] = ()) -> list[Place]:
    """For those hidden objects whose players have all been changed alike.

    None of them joins a collection that is `closed`.
    """
    homes, found, switch_of = Collections(), list[Place](), cache(hiding.own_switch)
    move_of = cache(lambda player: _move_of(player, homes.of(player)))
    # A recording that is on leaves out any of its objects that are off.
    has_any_on = {each for obj, own in players.items() if not switch_of(obj) for each in own}

    def shown_switch(player: Any) -> bool | None:
        """One that the artist has keyed is on at some times."""
        return False if schedules.is_artists(player) else switch_of(player)

    for obj, (first, *others) in players.items():
        present = wanted = homes.of(obj)
        left, joined = move_of(first)
        if (left or joined) and all(move_of(each) == (left, joined) for each in others):
            wanted = {each: state for each, state in present.items() if name_of(each) not in left}
            wanted |= {each: state for each, state in joined.items() if each not in closed}
            # One that was appended is in no collection yet, and none may end up so.
            wanted = present if all(present.values()) or all(wanted.values()) else wanted
        is_off = shown_switch(first)
        agreed = all(shown_switch(each) == is_off for each in others)
        if not (agreed and (is_off or first not in has_any_on)) or switch_of(obj) in (None, is_off):
            is_off = None
        if is_off is not None or wanted != present:
            found.append(Place(obj, wanted, is_off))
    return found


def _move_of(player: Any, now: Homes) -> tuple[set[str], Homes]:
    before = as_mirrored(player)
    return (set(), {}) if before is None or all(now.values()) else since(before, now)


def take(changes: Changes, places: list[Place]) -> None:
    homes = Collections()
    for obj, wanted, is_off in places:
        move(changes, obj, wanted, homes.of(obj))
        if is_off is not None:
            hiding.switch(changes, obj, is_off)
