"""Make a field, change it and take it away."""

from __future__ import annotations

from math import isfinite
from numbers import Real
from typing import Any

import bpy

from ...errors import MOST_SPECIES, GrowthError
from ...settings import FIELD_SETTINGS, Values, checked
from ..blender import current, drivers, versions
from ..blender.changes import Changes, select_only
from ..playback import groups, modifiers
from ..steps import housekeeping, selection
from ..store import controls, records
from ..store.plants import Plant, is_lead
from ..store.schema import Field, Group, Input, Role
from ..store.stored_settings import FRAMES
from . import poses, surveys, upkeep
from .handle import LIVE, Scattered, poses_input, settings_of, share_input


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
        if ground and not upkeep.has_group(ground, name):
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
    # A modifier may have a ground appear later, so its own faces count too.
    if not any(len(getattr(each, "polygons", ())) for each in (mesh, ground.data)):
        raise GrowthError(
            f'"{ground.name}" has no faces to scatter on. Select the plants, and the ground last.'
        )


def _empty(changes: Changes) -> Any:
    return changes.created(bpy.data.meshes.new("Growth Field"))


def scatter(changes: Changes, plants: list[Plant], ground: Any, given: Values) -> Scattered:
    place = bpy.context.collection or current.scene().collection
    obj = changes.new_object(f"{ground.name} Field", _empty(changes), [place])
    records.stamp(obj, Role.FIELD, {Field.GROUND: ground})
    obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    obj.modifiers.new(Group.FIELD, "NODES").node_group = groups.ensure(changes, Group.FIELD)
    field, frames = Scattered(obj), {name: settings_of(None)[name] for name in FRAMES}
    _lay_out(changes, field, [poses.ensure(changes, plant) for plant in plants])
    configure(changes, field, {"shares": [1.0] * len(plants)} | frames | given)
    changes.keep_selection()
    select_only([obj] * obj.visible_get())
    return field


def scatter_again(changes: Changes, field: Scattered) -> None:
    """Draw its places anew on the ground as that is now, with today's nodes."""
    selection.check_local([field.object])
    name, values, ground = field.object.name, settings_of(field), field.ground
    if not records.in_scene(ground):
        raise GrowthError(
            f'The ground of "{name}" has been deleted. Remove the field, and scatter anew.'
        )
    leads = records.get(field.object, Field.PLANTS, {}).values()
    plants = list(map(poses.plant_of, field.poses)) or [
        Plant(o) if is_lead(o) else None for o in leads
    ]
    if not (plants and all(plants)):
        raise GrowthError(
            f'A plant of "{name}" has been deleted, or is grown no more. Remove the field, and '
            "scatter anew."
        )
    earlier, salted = field.layout, field.modifier_with(Input.SALT)
    records.update(changes, field.object, {Field.GROUND: ground, Field.MADE_FROM: None})
    changes.set(field.modifier, "node_group", groups.ensure(changes, Group.FIELD))
    _lay_out(changes, field, [poses.ensure(changes, plant) for plant in plants if plant])
    if salted:
        salt = versions.get_input(salted, Input.SALT)
        controls.set_input(changes, field.modifier_with(Input.SALT), Input.SALT, salt)
    if earlier:
        changes.name_last(field.layout, earlier.name)
        _take_animation(field.layout, earlier)
        for target in drivers.targets_reading([earlier]):
            changes.set(target, "id", field.layout)
    kept = {name: value for name, value in values.items() if name in LIVE}
    configure(changes, field, kept | {"shares": values["shares"] or [1.0] * len(plants)})
    housekeeping.sweep(changes)


def _take_animation(layout: Any, earlier: Any) -> None:
    """Settings such as Count are on the layout, and so are the artist's keys and drivers."""
    if not (before := earlier.animation_data):
        return
    now = layout.animation_data_create()
    if before.action:
        versions.assign_action(now, before.action)
    for curve in before.drivers:
        if not now.drivers.find(curve.data_path, index=curve.array_index):
            now.drivers.from_existing(src_driver=curve)


def _lay_out(changes: Changes, field: Scattered, species: list[Any]) -> None:
    """Give a field a new layout for the poses of some plants."""
    layout = changes.new_object(f"{field.ground.name} Layout", _empty(changes))
    records.stamp(
        layout, Role.LAYOUT, {Field.FRAME_SURVEYED: surveys.best_frame(field.ground, field.scene)}
    )
    layout.modifiers.new(Group.LAYOUT, "NODES").node_group = groups.ensure(changes, Group.LAYOUT)
    leads = {str(number): records.get(each, Field.PLANT) for number, each in enumerate(species)}
    records.update(changes, field.object, {Field.PLANTS: leads})
    upkeep.connect_layout(changes, field, layout)
    upkeep.connect(changes, field, {poses_input(n): each for n, each in enumerate(species)})
    upkeep.set_apart(changes, field)


def configure(changes: Changes, field: Scattered, given: Values) -> None:
    selection.check_local([field.object])
    name, values = field.object.name, settings_of(field) | given
    if not field.layout:
        upkeep.check_current(field)
    if (
        given.keys() & {"wave", "wave_group"}
        and values["wave"] == "GROUP"
        and not values["wave_group"]
    ):
        raise GrowthError(
            f'The wave of "{name}" would follow a vertex group, and none is named. Give wave_group '
            "a group of the ground."
        )
    upkeep.part_from_others(changes)
    for setting in (LIVE[each] for each in LIVE.keys() & given.keys()):
        value = given[setting.name]
        value = setting.choices.index(value) if setting.choices else value
        if not (modifier := field.modifier_with(setting.label)):
            raise GrowthError(
                f'"{name}" is from before {setting.label}. Press Scatter Again first.'
            )
        controls.set_input(changes, modifier, setting.label, value)
    for species, share in enumerate(given.get("shares", ())):
        label = share_input(species)
        controls.set_input(changes, field.modifier_with(label), label, share)
    if given.keys() & set(FRAMES):
        controls.set_frames(changes, field.modifier, *(values[each] for each in FRAMES))
    if "source" in given:
        chosen = {str(n): current.scene().objects[each] for n, each in enumerate(given["source"])}
        records.update(changes, field.object, {Field.SOURCES: chosen or None})
    if upkeep.follow(changes, field):
        housekeeping.sweep(changes)


def remove(changes: Changes, fields: list[Scattered]) -> None:
    """Its helpers go with the next sweep."""
    selection.check_local(objects := [field.object for field in fields])
    for field in fields:
        modifiers.remove(changes, field.object, field.modifier)
    housekeeping.delete(changes, objects)
