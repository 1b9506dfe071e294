"""Tell levels of detail and colliders by their names, as game engines do."""

from __future__ import annotations

import re
from typing import Any

BILLBOARD = 100  # the level of a picture of the plant, where its name gives none
_COLLIDER = re.compile(r"^(UCX|UBX|USP|UCP|MCDCX)_|[-_$](conv)?colonly(\.\d+)?$", re.I)
_LEVEL = re.compile(r"(?:^|[^a-z])lod[ _]?(\d+)", re.I)
_PICTURE = re.compile(r"billboard|impost[eo]r", re.I)


def is_collider(obj: Any) -> bool:
    return bool(_COLLIDER.search(obj.name))


def level_of(obj: Any) -> int | None:
    """That which its own name gives, or else the nearest parent's."""
    while obj:
        if found := _LEVEL.search(obj.name):
            return int(found[1])
        if _PICTURE.search(obj.name):
            return BILLBOARD
        obj = obj.parent
    return None


def by_level(objects: list[Any]) -> list[list[Any]]:
    """The finest level first, with all objects that have none. A billboard alone is no level."""
    levels = {obj: level_of(obj) for obj in objects}
    numbers = sorted({level for level in levels.values() if level is not None})
    if not numbers or numbers == [BILLBOARD]:
        return [objects]
    return [
        [o for o in objects if (numbers[0] if levels[o] is None else levels[o]) == n]
        for n in numbers
    ]
