"""What all calls share: their arguments, and the transaction in which they work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bpy.types import Object

from .. import presets
from ..scene import selection
from ..scene.blender import current
from ..scene.blender.changes import Changes, leave_edit_mode, transaction
from ..scene.fields import poses, scattering
from ..scene.fields.scattering import Scattered
from ..scene.store import migrations
from ..scene.store.plants import Plant
from ..settings import Values, checked

Objects = Object | Plant | Scattered | Iterable[Object] | None


def listed(objects: Objects) -> list[Object]:
    if objects is None:
        return list(current.layer().objects.selected)
    if isinstance(objects, Plant | Scattered):
        return [objects.lead if isinstance(objects, Plant) else objects.object]
    return [objects] if isinstance(objects, Object) else list(objects)


def field_among(objects: Objects) -> Scattered | None:
    return next(filter(None, map(scattering.field_of, listed(objects))), None)


def checked_settings(settings: Values) -> Values:
    """Scripts may name a preset, which other settings overrule, and give the curve itself."""
    settings = dict(settings)
    if name := settings.pop("preset", None):
        settings = presets.values_of(name) | settings
    curve = settings.get("curve")
    return checked(settings | {"curve": curve.name} if isinstance(curve, Object) else settings)


@contextmanager
def editing(*plants: Plant) -> Iterator[Changes]:
    """A transaction in Object Mode, in which some plants are in today's format."""
    selection.check_local([obj for plant in plants for obj in plant.members])
    with transaction() as changes:
        leave_edit_mode(changes)
        for plant in plants:
            migrations.migrate(changes, plant)
        yield changes
        follow(changes)


def follow(changes: Changes) -> None:
    poses.follow(changes)
    for field in filter(scattering.is_behind, scattering.in_scene()):
        scattering.configure(changes, field, {})


def refresh() -> None:
    """Have fields and Growth Instances nodes take in what has changed in their plants and sources.

    The other calls do this by themselves, and so does the panel.
    """
    with transaction() as changes:
        follow(changes)
