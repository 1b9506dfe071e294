"""Whether a plant's stored growth is up to date with its settings and its objects."""

from __future__ import annotations

from enum import Enum
from typing import Any

from ...settings import Values
from ..stand_ins import choosing, views
from ..store import controls, records, schema, stack
from ..store.plants import Hosts, Plant
from ..store.schema import Field, Group
from ..store.stored_settings import settings_of
from . import dressing, migrations, recorded, storing


class Status(Enum):
    """The value is what the panel says."""

    NEWER = "Made by a newer version of Growth"
    SETTINGS_CHANGED = "Settings changed"
    UNBOUND = "Skeleton ready"
    MESH_CHANGED = "The mesh has changed"
    SHARING_CHANGED = "Some objects can no longer share a stand-in"
    SKELETON_CHANGED = "The skeleton has changed"
    PAINT_CHANGED = "The delay group has changed"
    MATERIAL_CHANGED = "A material has changed"
    LIBRARY_CHANGED = "A library has changed: open and save the file that this is linked from"
    KEYS_OVERRULED = "Your Progress keys hide Growth's"
    RECORDING_CHANGED = "The plant has changed since it was baked or rigged"
    RECORDING_DELETED = "Its rig or bake has been deleted"
    FIELD_CHANGED = "The field has yet to take in a change"
    PLANT_CHANGED = "One of the field's plants needs Bind"
    PLANT_MISSING = (
        "One of the field's plants is gone or no longer grows, and stays in it as it was"
    )
    GROUND_MISSING = "The ground has been deleted, or is in another scene"
    GROUP_MISSING = "The ground lacks the density or wave group"
    LAYOUT_MISSING = "The field's layout has been deleted"
    BOUND = "Bound, not yet animated"
    BAKED = "Baked to shape keys"
    RIGGED = "Rigged"
    GROWING = "Growing"


NEEDS_BIND = (Status.SETTINGS_CHANGED, Status.UNBOUND, Status.MESH_CHANGED,
              Status.SHARING_CHANGED, Status.SKELETON_CHANGED)  # fmt: skip
# Growth takes these in by itself, since they need no new binding.
TAKEN_IN = (Status.PAINT_CHANGED, Status.MATERIAL_CHANGED, Status.KEYS_OVERRULED)
NEEDS_ANIMATE = (*TAKEN_IN, Status.BOUND)


def _has_binding(obj: Any) -> bool:
    if obj in records.get(obj, Field.HELPERS, {}).values():  # as undo can leave it; see `records`
        return False
    if storing.reads_own_mesh(obj):
        return all(name in obj.data.attributes for name in (schema.ROW, schema.GRADIENT))
    return bool(records.get(obj, Field.TABLE) or records.get(obj, Field.RIDES))


def is_bound(plant: Plant, hosts: Hosts) -> bool:
    return bool(plant.table and hosts) and all(map(_has_binding, hosts))


def _is_too_old(plant: Plant, values: Values) -> bool:
    """Whether it is set to move in a way that the release which bound it did not have."""
    modifier = stack.modifier_of(plant.lead, Group.GROWTH)
    if modifier and controls.lacking(modifier, values):
        return True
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
    if changed.bind_settings or _is_too_old(plant, values):
        return Status.SETTINGS_CHANGED
    if changed.mesh or not is_bound(plant, hosts):
        return Status.MESH_CHANGED
    if not all(map(choosing.renders_alike, map(views.members_of, hosts))):
        return Status.SHARING_CHANGED
    if changed.skeleton:
        return Status.SKELETON_CHANGED
    if recorded.leads_of_lost(hosts):
        return Status.RECORDING_DELETED
    if dressing.wear_outdated_links(plant.players):
        return Status.LIBRARY_CHANGED
    if recorded.is_baked(plant):
        if changed.paint or recorded.is_outdated(plant):
            return Status.RECORDING_CHANGED
        if dressing.is_behind(plant.players):
            return Status.MATERIAL_CHANGED
        return Status.RIGGED if plant.rig else Status.BAKED
    if not all(map(stack.modifier_of, hosts)):
        return Status.BOUND
    if changed.paint:
        return Status.PAINT_CHANGED
    if dressing.is_behind(list(hosts)):
        return Status.MATERIAL_CHANGED
    overruled = controls.overruled_paths(stack.modifier_of(lead))
    return Status.KEYS_OVERRULED if overruled else Status.GROWING
