"""Grow the objects of one input as a plant or a field, and note what was found."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from .. import api
from ..errors import GrowthError
from ..scene.blender import current
from ..scene.fields import poses, upkeep
from ..scene.reading.bodies import has_group
from ..scene.steps.selection import by_species
from ..scene.store import digests, records
from ..scene.store.plants import is_stand_in, plants_of
from ..settings import Values
from .options import field_settings_from

Entry = dict[str, Any]
Grown = api.Plant | api.Scattered


def grow(
    objects: list[Any], ground: Any, options: Namespace, settings: Values, entry: Entry
) -> Grown:
    groups = _species(objects, ground, options) if ground else [objects]
    names = [group[0].name for group in groups]
    plants = [api.grow(group, **settings) for group in groups]
    for way, marks in (("material", options.mark_material), ("group", options.mark_group)):
        for kind, name in marks:
            _mark(plants, kind, way, name)
    parts = [plant.parts for plant in plants]
    entry["counts"] = {
        "objects": sum(not is_stand_in(obj) for plant in plants for obj in plant.members),
        "vertices": sum(plant.vertex_count for plant in plants),
        "splines": sum(len(plant.skeleton.data.splines) for plant in plants),
    }
    entry["parts"] = {name: sum(each[name] for each in parts) for name in parts[0]}
    entry["styles"] = [plant.style for plant in plants]
    if not ground:
        return plants[0]
    field = api.scatter([plant.lead for plant in plants], ground, **field_settings_from(options))
    entry["field"] = {"ground": ground.name, "plants": names}
    return field


def _species(objects: list[Any], ground: Any, options: Namespace) -> list[list[Any]]:
    """The objects of each plant. All that can be checked before they are grown is checked here."""
    if ground.type not in ("MESH", "CURVE", "SURFACE", "FONT"):
        raise GrowthError(f'"{ground.name}" has no faces. Give a mesh to --scatter.')
    objects = [obj for obj in objects if obj != ground and obj.name not in (options.source or ())]
    if not objects:
        raise GrowthError(
            f'There is no plant to scatter on "{ground.name}". Give an input, or --objects, with '
            "more than the ground and the sources."
        )
    _check_unscattered(objects, ground)
    groups = by_species(objects)
    if options.shares and len(options.shares) != len(groups):
        names = ", ".join(f'"{group[0].name}"' for group in groups)
        raise GrowthError(f"--shares needs one number for each plant, in this order: {names}.")
    return groups


def _check_unscattered(objects: list[Any], ground: Any) -> None:
    """Refuse an input that is an earlier run's output. Other plants may share a field's ground."""
    plants = set(plants_of(objects))
    for field in upkeep.every():
        if not (own := records.in_scene(field.ground)):
            continue
        again = plants & set(map(poses.plant_of, field.poses)) and _same_ground(own, ground)
        # A ground that is not this run's would be taken for a plant.
        if again or own in objects:
            raise GrowthError(
                f'"{own.name}" already has the field "{field.object.name}", so this input has been '
                "scattered before. Give the file that it was made from, or name other plants with "
                "--objects."
            )


def _same_ground(first: Any, second: Any) -> bool:
    """A model file that is loaded again gives a new object of the same shape and place."""
    same_place = first.matrix_world == second.matrix_world
    return same_place and digests.of_shape(first) == digests.of_shape(second)


def _mark(plants: list[api.Plant], kind: str, way: str, name: str) -> None:
    """Among several plants, those that lack the material or group are passed over."""
    if not (having := [plant for plant in plants if _has(plant, way, name)]):
        known = ", ".join(
            f'"{each}"' for each in sorted({n for p in plants for n in _names(p, way)})
        )
        raise GrowthError(
            f'No plant has the {way} "{name}". Give --mark-{way} a kind and then '
            f"{f'one of: {known}' if known else f'a {way} of the plant, which has none yet'}."
        )
    where: Values = {way: name}
    for plant in having:
        api.mark_kind(plant, kind, **where)


def _has(plant: api.Plant, way: str, name: str) -> bool:
    if way == "group":
        return any(has_group(obj, name) for obj in plant.hosts)
    return name in _names(plant, way)


def _names(plant: api.Plant, way: str) -> set[str]:
    if way == "group":
        return {group.name for obj in plant.members for group in obj.vertex_groups}
    members = set(plant.members)
    # Instanced leaves have materials that are in no slot of the plant's own objects.
    shown = (
        i for i in current.graph().object_instances if (i.parent or i.object).original in members
    )
    slots = {slot.name for item in shown for slot in item.object.material_slots}
    return (slots | {slot.name for obj in members for slot in obj.material_slots}) - {""}
