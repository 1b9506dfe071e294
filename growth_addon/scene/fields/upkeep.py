"""Keep a field in step with its ground, its sources and its plants, or say why it is not."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy

from ...errors import GrowthError
from ...settings import Values
from ..binding import dressing, status
from ..binding.status import Status
from ..blender import current, versions
from ..blender.access import is_being_edited, is_linked
from ..blender.changes import Changes
from ..stand_ins import views
from ..store import controls, derived, records, schema, stack
from ..store.plants import Plant, is_lead
from ..store.schema import Field, Input, Role
from . import libraries, poses, surveys
from .handle import Scattered, field_of, poses_input, settings_of
from .sources import Sources

_REMEDIES = {
    Status.LAYOUT_MISSING: "Press Scatter Again, or Remove",
    Status.GROUND_MISSING: "Bring the ground back, or Remove the field",
    Status.GROUP_MISSING: "Pick another group",
    Status.LIBRARY_CHANGED: "Then open this file again",
    Status.PLANT_CHANGED: "Select that plant and press Bind",
    Status.FIELD_CHANGED: "Leave Edit Mode, and see that the ground has faces",
}


def every() -> list[Scattered]:
    """Those that can be changed here, the oldest first."""
    own = [
        obj
        for obj in bpy.data.objects
        if records.role(obj) == Role.FIELD and obj.users_scene
        if not is_linked(obj) and records.format_of(obj) <= schema.FORMAT
    ]
    return list(filter(None, map(field_of, sorted(own, key=lambda obj: obj.session_uid))))


def has_group(ground: Any, name: str) -> bool:
    """A modifier may make it, so the evaluated ground counts too."""
    if name in ground.vertex_groups or name in getattr(ground.data, "attributes", ()):
        return True
    return name in getattr(ground.evaluated_get(current.graph()).data, "attributes", ())


def _group_names(values: Values) -> list[str]:
    return [values["density_group"], values["wave_group"] * (values["wave"] == "GROUP")]


def _obstacle(field: Scattered) -> Status | None:
    """What keeps it from following its ground."""
    if not field.layout:
        return Status.LAYOUT_MISSING
    if not (ground := field.ground) or (field.object.users_scene and not _is_near(field, ground)):
        return Status.GROUND_MISSING
    named = filter(None, _group_names(settings_of(field)))
    return None if all(has_group(ground, name) for name in named) else Status.GROUP_MISSING


def _is_near(field: Scattered, ground: Any) -> bool:
    return not set(field.object.users_scene).isdisjoint(ground.users_scene)


def status_of(field: Scattered) -> Status:
    if is_linked(field.object):  # it shows what its own file holds
        stale = any(map(libraries.has_changed, field.poses))
        stale = stale or dressing.wear_outdated_links(field.poses)
        return Status.LIBRARY_CHANGED if stale else Status.GROWING
    if obstacle := _obstacle(field):
        return obstacle
    plants = list(filter(None, map(poses.plant_of, field.poses)))
    if any(status.status_of(plant) in status.NEEDS_BIND for plant in plants):
        return Status.PLANT_CHANGED
    # A plant whose modifier was applied or deleted no longer grows, so there is nothing to follow.
    plants = [plant for plant in plants if stack.modifier_of(plant.lead)]
    behind = (
        _is_duplicate(field)
        or _other_plants(field)
        or _has_other_ground(field)
        or derived.has_changed(field.object, Field.MADE_FROM, _sources(field).fingerprint)
        or any(map(poses.is_behind, field.poses))
        or dressing.is_behind(field.poses)
        or any(obj.mode == "EDIT" for plant in plants for obj in plant.members)
    )
    if behind:
        return Status.FIELD_CHANGED
    return Status.GROWING if len(plants) == len(field.poses) else Status.PLANT_MISSING


def check_current(field: Scattered) -> None:
    if remedy := _REMEDIES.get(state := status_of(field)):
        raise GrowthError(
            f'"{field.object.name}" is out of date ({state.value.lower()}). {remedy}.'
        )


def _is_duplicate(field: Scattered) -> bool:
    """Whether an older field has its layout."""
    older = (each for each in every() if each.object.session_uid < field.object.session_uid)
    return any(each.layout == field.layout for each in older)


def shares_layout(field: Scattered) -> bool:
    return any(each != field and each.layout == field.layout for each in every())


def part_from_others(changes: Changes) -> None:
    """Give each duplicate a layout of its own."""
    owners: dict[Any, Scattered] = {}
    for field in every():
        owner = owners.setdefault(field.layout, field)
        if field.layout and owner is not field and not changes.is_doomed(field.object):
            layout = changes.created(field.layout.copy())
            layout.data = changes.created(layout.data.copy())
            if layout.animation_data and layout.animation_data.action:
                action = changes.created(layout.animation_data.action.copy())
                versions.swap_action(layout.animation_data, action)
            connect_layout(changes, field, layout)
            if owner.ground == field.ground:
                set_apart(changes, field)
            stow(changes, field)


def connect_layout(changes: Changes, field: Scattered, layout: Any) -> None:
    records.update(changes, field.object, {Field.LAYOUT: layout})
    controls.set_input(changes, field.modifier, Input.LAYOUT, layout)
    versions.relink(field.modifier)


def set_apart(changes: Changes, field: Scattered) -> None:
    """Have it draw other places than any other field on its ground, whatever their seeds."""
    others = [each for each in every() if each != field and each.ground == field.ground]
    salted = [each.modifier_with(Input.SALT) for each in others]
    taken = {versions.get_input(each, Input.SALT) if each else 0 for each in salted}
    if modifier := field.modifier_with(Input.SALT):
        controls.set_input(changes, modifier, Input.SALT, min({*range(len(taken) + 1)} - taken))


def connect(changes: Changes, field: Scattered, helpers: dict[str, Any]) -> None:
    modifier = field.modifier_with(Input.GROUND)
    for name, helper in helpers.items():
        controls.set_input(changes, modifier, name, helper)
    versions.relink(modifier)
    kept = {str(name): each for name, each in (field.helpers | helpers).items() if each}
    records.update(changes, field.layout, {Field.HELPERS: kept})


def stow(changes: Changes, field: Scattered) -> None:
    """A hidden collection keeps the helpers out of a scene that the field is appended to."""
    named = (each for each in field.helpers.values() if isinstance(each, bpy.types.Object))
    hidden = list(dict.fromkeys([field.layout, *filter(records.role, named)]))
    hidden = [obj for obj in hidden if obj != field.ground]
    stowed = records.helper_collection(changes, f"{field.object.name} Growth Data", hidden)
    records.update(changes, field.object, {Field.STOWED: stowed})


def _other_plants(field: Scattered) -> dict[str, Plant]:
    """A copy of the scene points the field's own record at the copies of its plants."""
    helpers = field.helpers
    return {
        name: Plant(lead)
        for number, lead in records.get(field.object, Field.PLANTS, {}).items()
        if is_lead(lead) and records.in_scene(lead)
        if records.get(helpers.get(name := poses_input(int(number))), Field.PLANT) != lead
    }


class _Ground(derived.ArtistsData):
    reads_pixels = True  # of an image that displaces it, or masks a group

    def __init__(self, field: Scattered, named: Iterable[Any]) -> None:
        self._names = _group_names(settings_of(field))
        super().__init__([field.ground], named)
        render = field.scene.render
        levels = render.simplify_subdivision, render.simplify_subdivision_render
        self.note("surveyed", "", (self._names, render.use_simplify and levels))

    def skips(self, struct: Any, name: str) -> bool:
        unused = name == "vertex_groups" and not any(self._names)
        looks = name in ("materials", "color", "pass_index") or name.startswith("visible_")
        return unused or looks or super().skips(struct, name)


def _is_surveyed(field: Scattered) -> bool:
    """A field of format 2 draws its places on the ground itself."""
    return bool(field.modifier_with(Input.SURVEY))


def _has_other_ground(field: Scattered) -> bool:
    if field.helpers.get(Input.GROUND) != field.ground:
        return True
    return _is_surveyed(field) and (
        not field.helpers.get(Input.SURVEY)
        or derived.has_changed(field.layout, Field.MADE_FROM, partial(_Ground, field))
    )


def _sources(field: Scattered) -> Sources:
    values, ground = settings_of(field), field.ground if _is_surveyed(field) else None
    return Sources(field.sources, ground, (values["frame_start"], values["frame_end"]), field.scene)


def remember_sources(changes: Changes, field: Scattered) -> None:
    derived.remember(changes, field.object, Field.MADE_FROM, _sources(field).fingerprint)


def follow(changes: Changes, field: Scattered) -> bool:
    """Says whether there was anything to do. Its plants' poses follow by themselves."""
    if not field.layout:
        return False
    helpers: dict[str, Any] = {n: poses.ensure(changes, p) for n, p in _other_plants(field).items()}
    editing = any(is_being_edited(obj) for obj in views.shown_by(field.ground) if obj)
    if resurveyed := not (_obstacle(field) or editing) and _has_other_ground(field):
        helpers[Input.GROUND] = field.ground
    if resurveyed and _is_surveyed(field):
        frame = records.get(field.layout, Field.FRAME_SURVEYED)
        names = _group_names(settings_of(field))
        helpers |= surveys.surveyed(changes, field.ground, field.scene, frame, names, field.helpers)
        derived.remember(changes, field.layout, Field.MADE_FROM, partial(_Ground, field))
    sources, known = _sources(field), records.get(field.object, Field.MADE_FROM)
    if not known or derived.has_changed(field.object, Field.MADE_FROM, sources.fingerprint):
        helpers |= sources.helpers(changes, (field.helpers | helpers).get(Input.SURVEY))
        remember_sources(changes, field)
    if helpers:
        connect(changes, field, helpers)
        stow(changes, field)
    return bool(helpers)
