"""What all calls share: their arguments, and the transaction in which they work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from bpy.types import Object

from .. import presets
from ..errors import GrowthError
from ..scene import following
from ..scene.binding import migrations
from ..scene.blender import current
from ..scene.blender.changes import Changes, leave_edit_mode, notices, transaction
from ..scene.fields import handle
from ..scene.fields.handle import Scattered
from ..scene.steps import selection
from ..scene.store.plants import Plant
from ..settings import Values, checked
from .arguments import existing, in_a_scene, not_lingering, of_type

Objects = Object | Plant | Scattered | Iterable[Object | Plant | Scattered] | None


def listed(objects: Objects, whole_plants: bool = False) -> list[Object]:
    """A `Plant` gives its lead; or with `whole_plants`, all that it was grown from."""
    if objects is None:
        return list(current.layer().objects.selected)
    given = (
        [*objects] if isinstance(objects, Iterable) and not isinstance(objects, str) else [objects]
    )
    found = not_lingering(list(map(_object_of, given)))
    plants = (each for each in given if isinstance(each, Plant) and whole_plants)
    return found + [obj for plant in plants for obj in plant.members if obj != plant.lead]


def _object_of(given: Any) -> Object:
    if isinstance(given, Plant):
        return of_type(given.lead, Object, "the object of a Plant")
    if isinstance(given, Scattered):
        return of_type(given.object, Object, "the object of a Scattered")
    return of_type(given, Object, "an object")


def field_among(objects: Objects) -> Scattered | None:
    fields = list(dict.fromkeys(filter(None, map(handle.field_of, listed(objects)))))
    if len(fields) > 1:
        first, second = (field.object.name for field in fields[:2])
        raise GrowthError(f'"{first}" and "{second}" are different fields. Select one of them.')
    return fields[0] if fields else None


def checked_settings(settings: Values) -> Values:
    """Scripts may name a preset, which other settings overrule, and give the curve itself."""
    settings = dict(existing(settings))
    if name := settings.pop("preset", None):
        settings = presets.values_of(name) | settings
    curve = settings.get("curve")
    if isinstance(curve, Object):
        settings["curve"] = in_a_scene([curve])[0].name
    return checked(settings)


@contextmanager
def editing(*plants: Plant) -> Iterator[Changes]:
    """A transaction in Object Mode, in which some plants are in today's format."""
    selection.check_local([obj for plant in plants for obj in plant.members])
    following.watch()
    with transaction() as changes:
        leave_edit_mode(changes)
        for plant in plants:
            migrations.migrate(changes, plant)
        yield changes
        following.follow(changes)


def refresh() -> None:
    """Have material copies, fields and all else that Growth derives take in the artist's edits.

    The other calls do this by themselves, and so do a render, a save and the window.
    """
    following.watch()
    following.refresh()


def take_warnings() -> list[str]:
    """What Growth has had to say since this was last called, beside the warnings of results.

    Such as what a field cannot hold of its plant, or which work of the artist's has been set aside.
    """
    taken = list(dict.fromkeys(notices))
    notices.clear()
    return taken
