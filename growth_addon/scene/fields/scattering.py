"""Make a field, change it and take it away."""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

import bpy

from ...errors import MOST_SPECIES, GrowthError
from ...settings import FIELD_SETTINGS, Stage, Values, checked
from ..blender import current, versions
from ..blender.changes import Changes, select_only
from ..playback import groups, modifiers
from ..steps import housekeeping, selection
from ..store import controls, keyframes, records, stack
from ..store.plants import Plant
from ..store.schema import Field, Group, Input, Role
from ..store.stored_settings import FRAMES
from . import poses, sources

_LIVE = {name: s for name, s in FIELD_SETTINGS.items() if s.stage is Stage.LIVE}


@dataclass(frozen=True)
class Scattered:
    """A handle on a field. It holds no state beyond the object that shows it."""

    object: Any

    @property
    def layout(self) -> Any:
        return records.get(self.object, Field.LAYOUT)

    @property
    def ground(self) -> Any:
        return records.get(self.layout, Field.HELPERS).get(Input.GROUND)

    @property
    def poses(self) -> list[Any]:
        """An object for each species."""
        helpers = records.get(self.layout, Field.HELPERS)
        names = (f"{Input.POSES} {number + 1}" for number in range(MOST_SPECIES))
        return [helpers[name] for name in names if helpers.get(name)]

    @property
    def sources(self) -> list[Any]:
        return list(filter(records.in_scene, records.get(self.object, Field.SOURCES, {}).values()))

    @property
    def players(self) -> list[Any]:
        """The objects that show it."""
        return [self.object, *filter(records.in_scene, [self.ground])]

    @property
    def modifier(self) -> Any:
        return stack.modifier_of(self.object, Group.FIELD)

    def modifier_with(self, label: str) -> Any:
        """What does not change with time is on the layout, so that it is not redone each frame."""
        return (
            self.modifier if versions.has_input(self.modifier, label) else self.layout.modifiers[0]
        )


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
    for name, setting in _LIVE.items():
        value = versions.get_input(field.modifier_with(setting.label), setting.label)
        values[name] = setting.choices[value] if setting.choices else value
    frames = keyframes.frame_range(field.object, controls.progress_path(field.modifier))
    values |= dict(zip(FRAMES, frames or (), strict=False))
    shares = [
        versions.get_input(field.layout.modifiers[0], share_input(i))
        for i in range(len(field.poses))
    ]
    return values | {"source": tuple(obj.name for obj in field.sources), "shares": tuple(shares)}


def share_input(species: int) -> str:
    return f"{Input.SHARE} {species + 1}"


def checked_settings(settings: Values, species: int, ground: Any) -> Values:
    """Scripts may give sources as objects."""
    settings = dict(settings)
    shares, source = settings.pop("shares", None), settings.get("source") or ()
    if "source" in settings:
        source = source if isinstance(source, list | tuple) else [source]
        settings["source"] = [getattr(each, "name", each) for each in source]
    given = checked(settings, FIELD_SETTINGS)
    for name in given.get("source", ()):
        if name not in current.scene().objects:
            raise GrowthError(f'There is no object "{name}" to be a source. Check its name.')
    for name in filter(None, map(given.get, ("density_group", "wave_group"))):
        if ground and name not in (
            *ground.vertex_groups.keys(),
            *getattr(ground.data, "attributes", {}).keys(),
        ):
            raise GrowthError(f'"{ground.name}" has no vertex group "{name}". Pick another.')
    if shares is None:
        return given
    numbers = isinstance(shares, list | tuple) and all(
        isinstance(s, Real) and isfinite(s) for s in shares
    )
    if not numbers or len(shares) != species or min(shares) < 0 or not any(shares):
        raise GrowthError(
            f"shares is {shares!r}. Give {species} numbers of 0 or more, one for each plant, "
            "and not all 0."
        )
    return given | {"shares": [float(share) for share in shares]}


def check_ground(ground: Any, species: int) -> None:
    if species > MOST_SPECIES:
        raise GrowthError(
            f"{species} plants were given, and a field takes {MOST_SPECIES}. Parent the objects "
            "of each plant to one, or make several fields."
        )
    shown = (
        ground.evaluated_get(current.graph())
        if ground.type in ("MESH", "CURVE", "SURFACE", "FONT")
        else None
    )
    mesh = shown and (shown.data if ground.type == "MESH" else shown.to_mesh())
    if not mesh or not len(mesh.polygons):
        raise GrowthError(
            f'"{ground.name}" has no faces to scatter on. Select the plants, and the ground last.'
        )


def scatter(changes: Changes, plants: list[Plant], ground: Any, given: Values) -> Scattered:
    def empty() -> Any:
        return changes.created(bpy.data.meshes.new("Growth Field"))

    helpers = {f"{Input.POSES} {n + 1}": poses.ensure(changes, p) for n, p in enumerate(plants)}
    layout = records.helper_object(changes, Role.LAYOUT, empty(), f"{ground.name} Layout")
    obj = changes.new_object(
        f"{ground.name} Field", empty(), [bpy.context.collection or current.scene().collection]
    )
    records.stamp(obj, Role.FIELD, {Field.LAYOUT: layout})
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    for owner, group in ((layout, Group.LAYOUT), (obj, Group.FIELD)):
        owner.modifiers.new(group, "NODES").node_group = groups.ensure(changes, group)
    versions.set_input(obj.modifiers[0], Input.LAYOUT, layout)
    _connect(changes, layout, helpers | {Input.GROUND: ground})
    defaults = {"shares": [1.0] * len(plants), "source": ()}
    defaults |= {name: settings_of(None)[name] for name in FRAMES}
    configure(changes, Scattered(obj), defaults | given)
    changes.keep_selection()
    select_only([obj] * obj.visible_get())
    return Scattered(obj)


def configure(changes: Changes, field: Scattered, given: Values) -> None:
    selection.check_local([field.object])
    values = settings_of(field) | given
    for name in _LIVE.keys() & given.keys():
        setting, value = _LIVE[name], given[name]
        value = setting.choices.index(value) if setting.choices else value
        controls.set_input(changes, field.modifier_with(setting.label), setting.label, value)
    for species, share in enumerate(given.get("shares", ())):
        controls.set_input(changes, field.layout.modifiers[0], share_input(species), share)
    if given.keys() & set(FRAMES):
        controls.set_frames(changes, field.modifier, *(values[name] for name in FRAMES))
    if "source" in given:
        chosen = {str(n): current.scene().objects[name] for n, name in enumerate(given["source"])}
        records.update(
            changes, field.object, {Field.SOURCES: chosen or None, Field.BOUND_SOURCES: None}
        )
    if is_behind(field):
        _follow_sources(changes, field)


def _frames(field: Scattered) -> tuple[int, int]:
    values = settings_of(field)
    return values["frame_start"], values["frame_end"]


def is_behind(field: Scattered) -> bool:
    """Whether its sources, or their animation, have changed."""
    return records.get(field.object, Field.BOUND_SOURCES) != sources.digest(
        field.sources, _frames(field)
    )


def _follow_sources(changes: Changes, field: Scattered) -> None:
    obj, frames = field.object, _frames(field)
    _connect(changes, field.layout, sources.helpers(changes, field.sources, frames))
    path = records.get(field.layout, Field.HELPERS).get(Input.PATH)
    hidden = [field.layout, *field.poses, *filter(None, [path])]
    fields = {
        Field.BOUND_SOURCES: sources.digest(field.sources, frames),
        Field.STOWED: records.helper_collection(
            changes, f"{obj.name} Growth Data", list(dict.fromkeys(hidden))
        ),
    }
    records.update(changes, obj, fields)
    housekeeping.sweep(changes)


def _connect(changes: Changes, layout: Any, helpers: dict[str, Any]) -> None:
    modifier = layout.modifiers[0]
    for name, helper in helpers.items():
        controls.set_input(changes, modifier, name, helper)
    versions.relink(modifier)
    every = dict(records.get(layout, Field.HELPERS, {})) | helpers
    records.update(changes, layout, {Field.HELPERS: {str(k): v for k, v in every.items() if v}})


def remove(changes: Changes, fields: list[Scattered]) -> None:
    """Its helpers go with the next sweep."""
    selection.check_local(objects := [field.object for field in fields])
    for field in fields:
        modifiers.remove(changes, field.object, field.modifier)
    housekeeping.delete(changes, objects)


def in_scene() -> list[Scattered]:
    own = (
        obj
        for obj in current.scene().objects
        if records.role(obj) == Role.FIELD and not obj.library
    )
    return list(filter(None, map(field_of, own)))
