"""A plant's settings: the live ones are its modifier's inputs, and the rest are in its record."""

from __future__ import annotations

import json

import bpy
from bpy.types import Object

from ...errors import GrowthError
from ...settings import DEFAULTS, SETTINGS, Stage, Values
from ..blender import current
from ..blender.changes import Changes
from . import controls, records, stack
from .plants import Plant, is_lead
from .schema import Field

FRAMES = ("frame_start", "frame_end")


def parsed(text: str) -> Values:
    """Stored settings. One that is newer than the text has the value that keeps things as then."""
    stored = json.loads(text)
    return {
        name: type(setting.default)(stored.get(name, setting.before))
        for name, setting in SETTINGS.items()
        if name in stored or name not in FRAMES
    }


def settings_of(plant: Plant | None) -> Values:
    """Frames that have no keys and were never set are the scene's."""
    scene, lead = current.scene(), plant and plant.lead
    values = DEFAULTS | {"frame_start": scene.frame_start, "frame_end": scene.frame_end}
    if not lead or not is_lead(lead):
        return values
    values |= parsed(records.get(lead, Field.SETTINGS))
    curve = records.in_scene(records.get(lead, Field.CURVE))
    values["curve"] = curve.name if curve else ""
    if modifier := stack.modifier_of(lead):
        values |= controls.read(modifier, values)
    return values


def store(changes: Changes, lead: Object, values: Values, given: Values) -> None:
    """`given` are those among `values` that the user has just asked for."""
    curve = bpy.data.objects.get(values["curve"]) if values["curve"] else None
    if values["curve"] and (not curve or curve.type != "CURVE"):
        raise GrowthError(
            f'"{values["curve"]}" is not a curve object. Pick a Bezier, NURBS or poly curve.'
        )
    chosen = given.keys() | json.loads(records.get(lead, Field.SETTINGS, "{}")).keys()
    kept = {name: value for name, value in values.items() if name in chosen or name not in FRAMES}
    fields = {Field.SETTINGS: json.dumps(kept), Field.CURVE: curve, Field.LEAD: None}
    records.update(changes, lead, fields)


def of_stages(values: Values, *stages: Stage) -> Values:
    """The settings of some stages, less the curve, which may be renamed."""
    names = [name for name, s in SETTINGS.items() if s.stage in stages and name != "curve"]
    return {name: values[name] for name in names}


def have_changed(text: str | None, values: Values, *stages: Stage) -> bool:
    return not text or of_stages(parsed(text), *stages) != of_stages(values, *stages)
