"""Whether a plant's stored growth is up to date with its settings and its objects."""

from __future__ import annotations

from enum import Enum
from typing import Any

from ...settings import Values
from ..store import controls, keyframes, records, schema, stack
from ..store.plants import Hosts, Plant
from ..store.schema import Field
from ..store.stored_settings import settings_of
from . import migrations, storing


class Status(Enum):
    """The value is what the panel says."""

    NEWER = "Made by a newer version of Growth"
    SETTINGS_CHANGED = "Settings changed"
    UNBOUND = "Skeleton ready"
    MESH_CHANGED = "The mesh has changed"
    SKELETON_CHANGED = "The skeleton has changed"
    PAINT_CHANGED = "The delay group has changed"
    MATERIAL_CHANGED = "A material has changed"
    KEYS_OVERRULED = "Your Progress keys hide Growth's"
    BOUND = "Bound, not yet animated"
    BAKED = "Baked to shape keys"
    RIGGED = "Rigged"
    GROWING = "Growing"


NEEDS_BIND = (Status.SETTINGS_CHANGED, Status.UNBOUND, Status.MESH_CHANGED, Status.SKELETON_CHANGED)
NEEDS_ANIMATE = (Status.PAINT_CHANGED, Status.MATERIAL_CHANGED, Status.KEYS_OVERRULED, Status.BOUND)


def is_baked(plant: Plant) -> bool:
    lead = plant.lead
    return bool(stack.baked_keys(lead) or records.in_scene(records.get(lead, Field.BAKED_COPY)))


def _has_binding(obj: Any) -> bool:
    if obj in records.get(obj, Field.HELPERS, {}).values():  # as undo can leave it; see `records`
        return False
    if storing.reads_own_mesh(obj):
        return all(name in obj.data.attributes for name in (schema.ROW, schema.GRADIENT))
    return bool(records.get(obj, Field.TABLE) or records.get(obj, Field.RIDES))


def is_bound(plant: Plant, hosts: Hosts) -> bool:
    return bool(plant.table and hosts) and all(map(_has_binding, hosts))


def _lacks_columns(plant: Plant, values: Values) -> bool:
    """Whether it is set to move in a way for which an earlier release made no columns."""
    asked = values["style"] in ("AUTO", "DEVELOP") or values["wind_strength"] or values["even_pace"]
    return bool(asked and plant.table and schema.STEP_DEVELOP not in plant.table.attributes)


def status_of(plant: Plant) -> Status:
    lead = plant.lead
    if records.format_of(lead) > schema.FORMAT:
        return Status.NEWER
    hosts, values = plant.hosts, settings_of(plant)
    changed = migrations.changes_since_bind(plant, hosts, values)
    if changed.skeleton_settings:
        return Status.SETTINGS_CHANGED
    if not records.get(lead, Field.BOUND_WITH):
        return Status.UNBOUND
    if changed.bind_settings or _lacks_columns(plant, values):
        return Status.SETTINGS_CHANGED
    if changed.mesh or not is_bound(plant, hosts):
        return Status.MESH_CHANGED
    if changed.skeleton:
        return Status.SKELETON_CHANGED
    if is_baked(plant):
        return Status.RIGGED if plant.rig else Status.BAKED
    if not all(map(stack.modifier_of, hosts)):
        return Status.BOUND
    if changed.paint:
        return Status.PAINT_CHANGED
    if changed.materials:
        return Status.MATERIAL_CHANGED
    overruled = keyframes.overruled(lead, controls.progress_path(stack.modifier_of(lead)))
    return Status.KEYS_OVERRULED if overruled else Status.GROWING
