"""A plant's settings, and whether its stored growth is up to date with them and its meshes."""

from __future__ import annotations

import json
from enum import Enum
from typing import Any

import bpy
from bpy.types import Object

from ...errors import GrowthError
from ...settings import DEFAULTS, SETTINGS, Stage, Values
from .. import evaluation
from ..blender import attributes, current
from ..blender.changes import Changes
from ..playback import modifiers as playback
from ..stand_ins import copies as stand_ins
from . import fingerprints, records
from .records import Plant


class Status(Enum):
    """The value is what the panel says."""

    NEWER = "Made by a newer version of Growth"
    SETTINGS_CHANGED = "Settings changed"
    UNBOUND = "Skeleton ready"
    MESH_CHANGED = "The mesh has changed"
    SKELETON_CHANGED = "The skeleton has changed"
    BOUND = "Bound, not yet animated"
    BAKED = "Baked to shape keys"
    GROWING = "Growing"


def settings_of(plant: Plant | None) -> Values:
    scene = current.scene()
    values = DEFAULTS | {"frame_start": scene.frame_start, "frame_end": scene.frame_end}
    if not plant:
        return values
    stored = json.loads(records.get(plant.lead, "settings", "{}"))
    values |= {name: type(DEFAULTS[name])(stored[name]) for name in stored.keys() & DEFAULTS.keys()}
    curve = records.in_scene(records.get(plant.lead, "curve"))
    values["curve"] = curve.name if curve else ""
    if records.is_lead(plant.lead) and (modifier := playback.modifier_of(plant.lead)):
        values |= playback.controls(modifier)
    return values


def store_settings(changes: Changes, lead: Object, values: Values) -> None:
    curve = bpy.data.objects.get(values["curve"]) if values["curve"] else None
    if values["curve"] and (not curve or curve.type != "CURVE"):
        raise GrowthError(
            f'"{values["curve"]}" is not a curve object. Pick a Bezier, NURBS or poly curve.'
        )
    records.update(changes, lead, settings=json.dumps(values), curve=curve, lead=None)


def stage_digest(values: Values, *stages: Stage) -> str:
    """The settings of some stages, less the curve, which may be renamed."""
    return json.dumps(
        [values[s.name] for s in SETTINGS.values() if s.stage in stages and s.name != "curve"]
    )


def skeleton_digest(skeleton: Any) -> str:
    placement = [round(value, 5) for row in skeleton.matrix_basis for value in row]
    # A curve of the user's own does not follow the plant, so only its shape can be compared.
    return fingerprints.of_objects([skeleton]) + (repr(placement) if records.role(skeleton) else "")


def is_baked(plant: Plant) -> bool:
    return bool(evaluation.baked_keys(plant.lead))


def is_bound(plant: Plant) -> bool:
    return all(
        records.get(obj, "table") and all(name in obj.data.attributes for name in attributes.BOUND)
        for obj in plant.players
    )


def status_of(plant: Plant) -> Status:
    lead, skeleton = plant.lead, plant.skeleton
    if records.get(lead, "format") > records.FORMAT:
        return Status.NEWER
    values, players = settings_of(plant), plant.players
    bound_with = records.get(lead, "bound_with")
    if records.get(lead, "built_with") != stage_digest(values, Stage.SKELETON):
        return Status.SETTINGS_CHANGED
    if not bound_with:
        return Status.UNBOUND
    if bound_with != stage_digest(values, Stage.SKELETON, Stage.BIND):
        return Status.SETTINGS_CHANGED
    originals = records.sources_by_stand_in()
    outdated = any(
        stand_ins.is_outdated(obj, originals[obj]) for obj in players if obj in originals
    )
    if (
        outdated
        or not is_bound(plant)
        or records.get(lead, "bound_mesh") != fingerprints.of_objects(players)
    ):
        return Status.MESH_CHANGED
    if skeleton and records.get(lead, "bound_skeleton") != skeleton_digest(skeleton):
        return Status.SKELETON_CHANGED
    if is_baked(plant):
        return Status.BAKED
    return Status.GROWING if playback.modifier_of(lead) else Status.BOUND
