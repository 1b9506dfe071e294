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


def namesake(obj: Any) -> Any:
    """The object whose name gives its level: itself, or else the nearest such parent; or None."""
    while obj and not (_LEVEL.search(obj.name) or _PICTURE.search(obj.name)):
        obj = obj.parent
    return obj


def level_of(obj: Any) -> int | None:
    if not (named := namesake(obj)):
        return None
    return int(found[1]) if (found := _LEVEL.search(named.name)) else BILLBOARD


def family_of(obj: Any) -> str:
    """Its name less the level, which is the same for all levels of one model."""
    return _PICTURE.sub("", _LEVEL.sub("", (namesake(obj) or obj).name)).strip(" _.-")


def by_level(objects: list[Any]) -> list[list[Any]]:
    """The finest level first, with all objects that have none. A billboard alone is no level."""
    levels = {obj: level_of(obj) for obj in objects}
    numbers = {level for level in levels.values() if level is not None}
    if not numbers - {BILLBOARD}:
        return [objects]
    families = {family_of(obj) for obj in objects if levels[obj] is not None}
    # "Oak" beside "Oak_LOD1" is level 0.
    numbers |= {0 for obj in objects if levels[obj] is None and family_of(obj) in families}
    return [
        [o for o in objects if (min(numbers) if levels[o] is None else levels[o]) == n]
        for n in sorted(numbers)
    ]
