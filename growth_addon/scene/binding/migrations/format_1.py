"""Format 1, and the step from it to format 2.

It kept settings as lists in a fixed order, told leaves by one flag, and had other digests.
"""

from __future__ import annotations

import json
import zlib
from typing import Any

import numpy as np

from ....core.geometry.arrays import length
from ....core.geometry.graph import path_sums
from ....core.parts.kinds import Kind
from ....settings import Values
from ...blender import attributes
from ...blender.changes import Changes
from ...playback import modifiers
from ...stand_ins import snapshots
from ...store import digests, records, schema, stack, stored_settings
from ...store.plants import Hosts, Plant
from ...store.schema import Field
from .. import steering, storing, tracking

_SKELETON_SETTINGS = ("find_leaves", "leaf_group", "leaf_materials", "roots", "root_group",
                      "static_group", "static_materials", "detail", "prune")  # fmt: skip
_BIND_SETTINGS = (*_SKELETON_SETTINGS, "cone_angle")
_CURVE_SETTINGS = ("size", "extrude", "offset", "bevel_depth", "resolution_u", "space_line")
_DROPPED = ("default_frames", "copied_content", "copied_materials")


def _meaning_the_same(values: Values) -> Values:
    """Marked leaves were the only ones, as they now are with `find_leaves` off."""
    return values | (
        {"find_leaves": False} if values["leaf_group"] or values["leaf_materials"] else {}
    )


def _by_name(listed: str | None, names: tuple[str, ...]) -> str | None:
    return listed and json.dumps(
        _meaning_the_same(dict(zip(names, json.loads(listed), strict=True)))
    )


def _has_changed(listed: str | None, names: tuple[str, ...], values: Values) -> bool:
    return listed != json.dumps([values[name] for name in names])


def _shape_digest(obj: Any) -> int:
    before = [modifier.type for modifier in stack.split(obj)[0]]
    if obj.type == "MESH":
        facts = repr((len(obj.data.loops), before)).encode()
        return zlib.crc32(attributes.positions(obj.data).data, zlib.crc32(facts))
    return digests.of_points(obj.data, repr((getattr(obj.data, "body", ""), before)).encode())


def _modifier_facts(modifier: Any) -> list[Any]:
    facts: list[Any] = []
    for each in modifier.bl_rna.properties:
        if each.type in ("INT", "FLOAT") and not each.is_readonly:
            value = np.array(
                getattr(modifier, each.identifier), float if each.type == "FLOAT" else None
            ).ravel()
            if not np.allclose(value, each.default_array if each.is_array else each.default):
                facts.append((each.identifier, np.round(value, 4).tolist()))
    return sorted(facts)


def _originals_digest(objects: list[Any], precision: Any) -> str:
    total = 0
    for obj in objects:
        slots, uv_sets = [s.name for s in obj.material_slots], getattr(obj.data, "uv_layers", ())
        facts: list[Any] = [slots, len(uv_sets)]
        if not obj.animation_data:
            facts += [_modifier_facts(modifier) for modifier in stack.split(obj)[0]]
            place = np.array([list(row) for row in obj.matrix_basis], precision)
            facts += [np.round(place, 4).tobytes()] * (len(objects) > 1)
        if obj.type in ("CURVE", "FONT"):
            facts += [getattr(obj.data, name, 0) for name in _CURVE_SETTINGS]
        total += zlib.crc32(repr(facts).encode(), _shape_digest(obj))
    return f"{total:x}"


def _is_outdated(snapshot: Any, originals: list[Any]) -> bool:
    """Matrices went into the digest in the precision that each Blender handed to numpy."""
    saved = records.get(snapshot, Field.COPIED_FROM)
    return all(saved != _originals_digest(originals, kind) for kind in (np.float32, np.float64))


def changes_since_bind(plant: Plant, hosts: Hosts, values: Values) -> tracking.Changed:
    lead, curve = plant.lead, plant.skeleton
    return tracking.Changed(
        _has_changed(records.get(lead, Field.BUILT_WITH), _SKELETON_SETTINGS, values),
        _has_changed(records.get(lead, Field.BOUND_WITH), _BIND_SETTINGS, values),
        records.get(lead, Field.BOUND_MESH) != digests.combined(map(_shape_digest, hosts))
        or any(_is_outdated(obj, originals) for obj, originals in hosts.items() if originals),
        bool(curve) and records.get(lead, Field.BOUND_SKELETON) != tracking.skeleton_digest(curve),
    )


def migrate(changes: Changes, plant: Plant) -> None:
    lead, hosts, values = plant.lead, plant.hosts, stored_settings.settings_of(plant)
    before, changed = records.fields_of(lead), changes_since_bind(plant, hosts, values)
    outdated = {
        obj for obj, originals in hosts.items() if originals and _is_outdated(obj, originals)
    }
    keys = [obj.data.shape_keys for obj in hosts if stack.baked_keys(obj)]
    for block in filter(
        None, [*plant.members, *plant.lingering, *keys, records.get(lead, Field.SKELETON)]
    ):
        if not block.library and records.format_of(block) == 1:
            fields = records.fields_of(block) | dict.fromkeys(_DROPPED) | {Field.FORMAT: 2}
            records.replace(changes, block, fields)
    for obj, originals in hosts.items():
        _migrate_host(changes, obj, None if obj in outdated else originals)
    # This format's node group cannot read the new table. Today's plays that as the old one did.
    for obj in hosts:
        modifiers.renew(changes, obj, lead, values)
    if Field.SETTINGS not in before:
        return
    settings = json.loads(before[Field.SETTINGS])
    if [settings[name] for name in stored_settings.FRAMES] == before.get("default_frames"):
        settings = {k: v for k, v in settings.items() if k not in stored_settings.FRAMES}
    if before.get(Field.BOUND_WITH):
        tracking.remember_binding(changes, plant, hosts, values)
        tracking.remember_delay(changes, lead, hosts, values)
    fields = {
        Field.SETTINGS: json.dumps(_meaning_the_same(settings)),
        Field.BUILT_WITH: _by_name(before.get(Field.BUILT_WITH), _SKELETON_SETTINGS),
        Field.BOUND_WITH: _by_name(before.get(Field.BOUND_WITH), _BIND_SETTINGS),
        Field.BOUND_SKELETON: before.get(Field.BOUND_SKELETON),
    }
    records.update(changes, lead, fields | ({Field.BOUND_MESH: "changed"} if changed.mesh else {}))


def _migrate_host(changes: Changes, obj: Any, originals: list[Any] | None) -> None:
    """`originals` is None for a snapshot that is out of date."""
    if records.role(obj) == schema.Role.SNAPSHOT:
        copied = json.dumps(snapshots.facts(originals)) if originals else None
        records.update(changes, obj, {Field.COPIED_FROM: copied})
    if not (table := records.get(obj, Field.TABLE)):
        return
    points, parents, leaves = (
        attributes.read(table.data, name) for name in (schema.POSITION, schema.PARENT, "leaf")
    )
    arcs = path_sums(parents, length(points - points[parents]) * (parents >= 0) * ~leaves)
    columns = {
        schema.ROW_KIND: np.where(leaves, Kind.LEAF, Kind.STEM),
        schema.RIGID: leaves,
        schema.ROW_GRADIENT: arcs / (arcs.max() or 1),
    }
    table = steering.with_columns(changes, table, columns)
    attributes.remove(table.data, "leaf")
    records.update(changes, obj, {Field.TABLE: table})
    if storing.reads_own_mesh(obj) and schema.ROW in obj.data.attributes and not obj.data.library:
        kinds = np.append(columns[schema.ROW_KIND], [Kind.SUPPORT])
        rows = attributes.read(obj.data, schema.ROW).clip(-1, len(leaves) - 1)
        attributes.replace(changes, obj.data, schema.KIND, kinds[rows])
    # Growth's keys went on a track of their own where the object had an action already.
    data = obj.animation_data
    for track in data.nla_tracks if data and data.action else ():
        for action in (strip.action for strip in track.strips):
            if records.role(action) and not action.library:
                fields = records.fields_of(action) | {Field.FORMAT: 2, Field.ON_TRACK: True}
                records.replace(changes, action, fields)
