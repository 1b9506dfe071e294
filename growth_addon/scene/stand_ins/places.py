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
    homes, found, switch_of = Collections(), list[Place](), cache(hiding.own_switch)
    move_of = cache(lambda player: _move_of(player, homes.of(player)))
    # A recording that is on leaves out any of its objects that are off.
    has_any_on = {each for obj, own in players.items() if not switch_of(obj) for each in own}
    for obj, (first, *others) in players.items():
        present = wanted = homes.of(obj)
        left, joined = move_of(first)
        if (left or joined) and all(move_of(each) == (left, joined) for each in others):
            wanted = {each: state for each, state in present.items() if name_of(each) not in left}
            wanted |= {each: state for each, state in joined.items() if each not in closed}
            # One that was appended is in no collection yet, and none may end up so.
            wanted = present if all(present.values()) or all(wanted.values()) else wanted
        is_off = switch_of(first)
        agreed = all(switch_of(each) == is_off for each in others)
        if not (agreed and (is_off or first not in has_any_on)) or switch_of(obj) in (None, is_off):
            is_off = None
        if is_off is not None or wanted != present:
            found.append(Place(obj, wanted, is_off))
    return found


def _move_of(player: Any, now: Homes) -> tuple[set[str], Homes]:
    """The names of the collections that it has left since it last followed, and those joined."""
    if (before := as_mirrored(player)) is None or all(now.values()):
        return set(), {}
    joined = {each: state for each, state in now.items() if before.get(name_of(each)) != state}
    return before.keys() - set(map(name_of, now)), joined


def take(changes: Changes, places: list[Place]) -> None:
    homes = Collections()
    for obj, wanted, is_off in places:
        move(changes, obj, wanted, homes.of(obj))
        if is_off is not None:
            hiding.switch(changes, obj, is_off)
