"""The step from format 2 to format 3.

Format 2 kept no fingerprints. They are taken now of the stand-ins and baked copies that show no
sign of the artist's work. All else, and so any rig, counts as touched.
"""

from __future__ import annotations

import zlib
from json import dumps
from typing import Any

import numpy as np

from ...blender import attributes, versions
from ...blender.changes import Changes
from ...store import derived, digests, records, stack
from ...store.plants import Plant, is_stand_in
from ...store.schema import Field, Role

_AS_BAKED = "as_baked"
_DROPPED = ("bound_materials", _AS_BAKED)


def migrate(changes: Changes, plant: Plant) -> None:
    copies = {records.get(obj, Field.BAKED_COPY) for obj in plant.hosts} - {None}
    for obj in (*plant.members, *plant.lingering, *copies):
        if not obj.library:
            untouched = _is_as_baked(obj) if obj in copies else _is_a_plain_stand_in(obj)
            fields = records.fields_of(obj) | dict.fromkeys(_DROPPED) | {Field.FORMAT: 3}
            records.replace(changes, obj, fields)
            if untouched:
                derived.mark_untouched(changes, obj)


def _is_a_plain_stand_in(obj: Any) -> bool:
    if not is_stand_in(obj) or len(obj.vertex_groups) or stack.has_own_keys(obj):
        return False
    keyed = any(not curve.data_path.startswith("modifiers") for curve in versions.all_curves(obj))
    copied = records.get(obj, Field.COPIED_LAYERS)
    painted = records.role(obj) == Role.SNAPSHOT and any(
        copied and copied.get(name) != crc and not name.startswith("growth_")
        for name, crc in digests.of_layers(obj.data).items()
    )
    return not (keyed or painted) and all(map(stack.role_of, obj.modifiers))


def _is_as_baked(obj: Any) -> bool:
    """By that format's digest, and by what that left out."""
    mesh = obj.data
    place = [round(1e4 * value) for row in obj.matrix_basis for value in row]
    facts = [digests.of_shape(obj), len(obj.modifiers), obj.vertex_groups.keys(), place]
    digest = zlib.crc32(dumps(facts).encode())
    for layer in (*mesh.color_attributes, *mesh.uv_layers):
        digest = zlib.crc32(np.ascontiguousarray(attributes.read(mesh, layer.name)).data, digest)
    keys = mesh.shape_keys.key_blocks[1:] if mesh.shape_keys else ()
    known = {slot.material for slot in obj.parent.material_slots} if obj.parent else set()
    return (
        records.get(obj, _AS_BAKED) == f"{digest:x}"
        and all(key.name.startswith("Growth ") for key in keys)
        and known | {None} >= {slot.material for slot in obj.material_slots}
    )
