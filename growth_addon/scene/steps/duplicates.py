"""A duplicate of a rig or of a baked copy is the artist's, and must not hang on the original.

Recordings are children of the plant's hidden objects, which cannot be selected and duplicated too.
"""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from ..blender import current, parenting
from ..blender.access import is_linked
from ..blender.changes import Changes
from ..store import records, stack
from ..store.schema import RECORD, Field, Role


def free_recordings(changes: Changes) -> None:
    objects = [obj for obj in current.scene().objects if not changes.is_doomed(obj)]
    for obj in (obj for obj in objects if RECORD in obj and _is_duplicate(obj)):
        host, tie = parenting.leader_of(obj), parenting.tie_of(obj)
        records.replace(changes, obj, records.fields_of(obj) | {Field.AS_MADE: None})
        if stack.mover(host) == host:  # it would lose the motion that the host has
            changes.tell(
                f'"{obj.name}" is a duplicate of yours, and still moves with "{host.name}".'
            )
            continue
        changes.set_parent(obj, host.parent and _duplicated_with(obj, host.parent, objects))
        if tie and changes.is_first(tie):
            changes.on_success(partial(obj.constraints.remove, tie))
        changes.tell(f'"{obj.name}" is a duplicate of a recording, so it is yours and in no plant.')


def untie_reparented(changes: Changes) -> None:
    """A new parent replaces the one that a constraint stood for, or the two would add up."""
    for obj in (obj for obj in current.scene().objects if len(obj.constraints) and obj.parent):
        if (
            (tie := obj.constraints.get(parenting.TIE))
            and not is_linked(obj)
            and changes.is_first(tie)
        ):
            changes.set(tie, "enabled", False)
            changes.on_success(partial(obj.constraints.remove, tie))


def _is_duplicate(obj: Any) -> bool:
    made = records.role(obj) in (Role.RIG, Role.BAKED) and records.get(obj, Field.AS_MADE)
    if not made or is_linked(obj) or not (host := parenting.leader_of(obj)):
        return False
    own = records.get(host, Field.RIG if records.role(obj) == Role.RIG else Field.BAKED_COPY)
    return own not in (None, obj)


def _duplicated_with(duplicate: Any, parent: Any, objects: list[Any]) -> Any:
    """The copy of the parent that was made with it, or else that parent.

    Blender does not record this. What it has just duplicated is selected, and numbered in a row.
    """
    if not duplicate.select_get() or parent.select_get():
        return parent
    alike = (obj for obj in objects if (_stem(obj), obj.type) == (_stem(parent), parent.type))
    twins = (obj for obj in alike if obj.select_get() and obj.session_uid > parent.session_uid)
    return min(twins, key=lambda obj: abs(obj.session_uid - duplicate.session_uid), default=parent)


def _stem(obj: Any) -> str:
    return re.sub(r"\.\d+$", "", obj.name)
