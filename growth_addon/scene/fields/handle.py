"""A field as its records and modifiers describe it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...errors import MOST_SPECIES
from ...settings import FIELD_SETTINGS, Stage, Values
from ..blender import current, versions
from ..store import controls, keyframes, records, stack
from ..store.schema import Field, Group, Input, Role
from ..store.stored_settings import FRAMES

LIVE = {name: s for name, s in FIELD_SETTINGS.items() if s.stage is Stage.LIVE}


def poses_input(species: int) -> str:
    return f"{Input.POSES} {species + 1}"


def share_input(species: int) -> str:
    return f"{Input.SHARE} {species + 1}"


@dataclass(frozen=True)
class Scattered:
    """A handle on a field. It holds no state beyond the object that shows it."""

    object: Any

    @property
    def layout(self) -> Any:
        """None if it has been deleted from the file."""
        layout = records.get(self.object, Field.LAYOUT)
        return layout if layout and stack.modifier_of(layout, Group.LAYOUT) else None

    @property
    def helpers(self) -> dict[str, Any]:
        """What the layout reads, by the names of its inputs."""
        return records.fields_of(self.layout).get(Field.HELPERS, {})

    @property
    def ground(self) -> Any:
        """A copy of the scene points the field's own record at the copy of the ground."""
        return records.get(self.object, Field.GROUND) or self.helpers.get(Input.GROUND)

    @property
    def poses(self) -> list[Any]:
        """An object for each species."""
        helpers = self.helpers
        return list(filter(None, (helpers.get(poses_input(n)) for n in range(MOST_SPECIES))))

    @property
    def sources(self) -> list[Any]:
        named = records.get(self.object, Field.SOURCES, {})
        return list(filter(records.in_scene, named.values()))

    @property
    def players(self) -> list[Any]:
        """The objects that show it."""
        return [self.object, *filter(records.in_scene, [self.ground])]

    @property
    def scene(self) -> Any:
        scenes = self.object.users_scene
        return current.scene() if current.scene() in scenes or not scenes else scenes[0]

    @property
    def modifier(self) -> Any:
        return stack.modifier_of(self.object, Group.FIELD)

    def modifier_with(self, label: str) -> Any:
        """What does not change with time is on the layout, so that it is not redone each frame.

        None if neither has the input.
        """
        both = (self.modifier, self.layout and stack.modifier_of(self.layout, Group.LAYOUT))
        return next((each for each in both if each and versions.has_input(each, label)), None)


def field_of(obj: Any) -> Scattered | None:
    if records.role(obj) != Role.FIELD or not stack.modifier_of(obj, Group.FIELD):
        return None
    records.check_format(obj)
    return Scattered(obj)


def settings_of(field: Scattered | None) -> Values:
    scene = current.scene()
    values = {name: setting.default for name, setting in FIELD_SETTINGS.items()}
    values |= {"frame_start": scene.frame_start, "frame_end": scene.frame_end}
    if not field:
        return values
    for name, setting in LIVE.items():
        if modifier := field.modifier_with(setting.label):
            value = versions.get_input(modifier, setting.label)
            values[name] = setting.choices[value] if setting.choices else value
    frames = keyframes.frame_range(field.object, controls.progress_path(field.modifier))
    values |= dict(zip(FRAMES, frames or (), strict=False))
    names = map(share_input, range(len(field.poses)))
    shares = tuple(versions.get_input(field.modifier_with(name), name) for name in names)
    return values | {"source": tuple(obj.name for obj in field.sources), "shares": shares}
