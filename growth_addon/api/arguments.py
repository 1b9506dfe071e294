"""Refuse arguments that would otherwise end in an error of Python's own."""

from __future__ import annotations

from inspect import signature
from typing import Any

from bpy.types import ID, Object

from ..errors import GrowthError
from ..scene.blender import current
from ..scene.fields.handle import field_of
from ..scene.store import records
from ..scene.store.plants import lead_of
from ..settings import Values
from ..work import OnProgress


def of_type(value: Any, wanted: Any, description: str) -> Any:
    _check_not_deleted(value, f"What was given as {description}")
    if not isinstance(value, wanted):
        raise GrowthError(f"{value!r} is not {description}. Pass {description} in its place.")
    return value


def existing(settings: Values) -> Values:
    """Settings that name no deleted object."""
    for name, value in settings.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            _check_not_deleted(each, f"What was given as {name}")
    return settings


def _check_not_deleted(value: Any, subject: str) -> None:
    try:
        if isinstance(value, ID):
            _ = value.name
    except ReferenceError:
        raise GrowthError(
            f"{subject} has been deleted, or is from before an undo or the loading of a file. "
            "Look it up again, or pass another."
        ) from None


def in_a_scene(objects: list[Object]) -> list[Object]:
    present = current.objects_in_scenes() if objects else {}
    for obj in (obj for obj in objects if obj not in present):
        raise GrowthError(
            f'"{obj.name}" is not in the current scene, or has been deleted. Link it to the scene '
            "first, or pass another object."
        )
    return objects


def not_lingering(objects: list[Object]) -> list[Object]:
    """An object that the artist deletes stays in the file for as long as anything points at it.

    It is then in none of the artist's collections. Nor are Growth's helpers, and what is linked
    from another file need not be.
    """
    present = current.objects_in_scenes()
    absent = (obj for obj in objects if obj not in present and not obj.library)
    own = (obj for obj in absent if not records.role(obj) or lead_of(obj) or field_of(obj))
    in_a_scene([obj for obj in own if all(map(records.role, obj.users_collection))])
    return objects


def progress_function(on_progress: Any) -> OnProgress | None:
    if on_progress is not None and not _takes_one_number(on_progress):
        raise GrowthError(
            f"on_progress is {on_progress!r}. Give a function that takes the share done, or None."
        )
    return on_progress


def _takes_one_number(function: Any) -> bool:
    try:
        signature(function).bind(0.0)
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not say what they take
        pass
    return True
