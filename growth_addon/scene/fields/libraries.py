"""Notice that a scattered plant has changed in the file from which it is linked."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from ..blender.changes import Changes
from ..store import derived, records
from ..store.plants import Plant
from ..store.schema import Field, Group, Input


class _LinkedPlant(derived.ArtistsData):
    """A file that links the field may lack the scene that the poses' own fingerprint needs."""

    counted_modifiers = (Group.GROWTH,)

    def __init__(self, lead: Any, named: Iterable[Any]) -> None:
        players = records.get(lead, Field.PLAYERS, {}).values()
        super().__init__([lead, *filter(None, players)], named)
        for field in (Field.SETTINGS, Field.BOUND_WITH):
            self.note(field, "", str(records.fields_of(lead).get(field)))


def has_changed(poses: Any) -> bool:
    """Whether its plant is linked, and has changed since the poses' own file was saved."""
    if not (lead := records.get(poses, Field.PLANT)) or not lead.library:
        return False
    table = records.get(poses, Field.HELPERS, {}).get(Input.TABLE)
    changed = derived.has_changed(poses, Field.LINKED_FROM, partial(_LinkedPlant, lead))
    return changed or table != Plant(lead).rendered_table


def remember(changes: Changes, poses: Any, lead: Any) -> None:
    if lead.library:
        derived.remember(changes, poses, Field.LINKED_FROM, partial(_LinkedPlant, lead))
