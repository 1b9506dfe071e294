"""Growth's modifiers among an object's others."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ..blender import parenting, versions
from . import records
from .schema import BAKED_MARK, RECORD, Field, Group

# Modifiers that keep a collapsed face collapsed and topology constant can run on the growing mesh.
_FINISHING = {"SUBSURF", "WEIGHTED_NORMAL"}
# These only move vertices, and Blender works out Generated coordinates without them.
DEFORMERS = {"ARMATURE", "CAST", "CLOTH", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK",
             "LAPLACIANDEFORM", "LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM",
             "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH", "SOFT_BODY", "SURFACE_DEFORM", "WARP",
             "WAVE"}  # fmt: skip
# The role of a modifier that counts as gone, and is removed once the changes are final. It has no
# group, and a new name would reach keys that duplicates share, so its bake directory says so.
LEAVING = "Growth Leaving"


def role_of(modifier: Any) -> str:
    leaving = getattr(modifier, "bake_directory", "") == LEAVING
    return LEAVING if leaving else records.role(getattr(modifier, "node_group", None))


def modifier_of(obj: Object, *roles: Group) -> Any:
    """The modifier that grows an object, or else the one with a role given."""
    wanted = roles or (Group.GROWTH, Group.RIDER)
    return next((modifier for modifier in obj.modifiers if role_of(modifier) in wanted), None)


def own_paths(block: Any) -> tuple[str, ...]:
    """How the data paths of Growth's modifiers on a data-block begin."""
    return tuple(m.path_from_id() for m in getattr(block, "modifiers", ()) if role_of(m))


def split(obj: Object) -> tuple[list[Any], list[Any]]:
    """The modifiers that belong before the growth, and the user's that belong after it."""
    own = (Group.GROWTH, Group.RIDER, Group.MATERIALS, Group.COPYING, LEAVING)
    before, after = [m for m in obj.modifiers if role_of(m) not in own], []
    while before and (before[-1].type in _FINISHING or before[-1].use_pin_to_last):
        after.insert(0, before.pop())
    return before, after


def renders(modifier: Any) -> bool:
    """Whether it is on in a render, or is off only because a bake has recorded it."""
    recorded = records.get(modifier.id_data, Field.SWITCHED_OFF, ())
    return modifier.show_render or modifier.persistent_uid in recorded


def is_baked(key: Any) -> bool:
    """The artist may change a key's range or its name, so either one tells."""
    return key.slider_max == BAKED_MARK or key.name in records.get(
        key.id_data, Field.BAKED_NAMES, ()
    )


def baked_keys(obj: Object) -> list[Any]:
    keys = getattr(obj.data, "shape_keys", None)
    blocks = keys.key_blocks if keys and RECORD in keys else ()
    return [key for key in blocks if is_baked(key)]


def has_lost_keys(obj: Object) -> bool:
    """Whether its modifiers are still off for baked keys that the artist has deleted."""
    return bool(records.get(obj, Field.SWITCHED_OFF)) and not baked_keys(obj)


def has_own_keys(obj: Object) -> bool:
    """Whether the user has given it shape keys, other than a basis."""
    keys = getattr(obj.data, "shape_keys", None)
    return bool(keys) and len(keys.key_blocks) > 1 + len(baked_keys(obj))


def deforms(obj: Object) -> bool:
    """Whether the shape that Growth is given may differ from the object's own mesh."""
    return obj.type != "MESH" or has_own_keys(obj) or bool(split(obj)[0])


def is_deformed(obj: Object) -> bool:
    """Whether shape keys or deformers move its mesh's vertices before the growth."""
    keys = getattr(obj.data, "shape_keys", None)
    by_keys = keys and not all(key.mute or is_baked(key) for key in keys.key_blocks[1:])
    by_modifiers = any(modifier.type in DEFORMERS for modifier in split(obj)[0])
    return obj.type == "MESH" and bool(by_keys or by_modifiers)


def mover(obj: Any) -> Object | None:
    """The object, or the nearest of its parents, that moves by itself."""
    while obj and not (_has_moving_keys(obj) or _is_constrained(obj) or obj.rigid_body):
        if obj.parent and obj.parent_type != "OBJECT":
            break
        obj = parenting.leader_of(obj)
    return obj


def _is_constrained(obj: Any) -> bool:
    """Beside the constraint that one of Growth's objects may have in place of a parent."""
    count = len(obj.constraints)
    return count > bool(count and records.role(obj) and parenting.tie_of(obj))


def _has_moving_keys(obj: Any) -> bool:
    moving = ("location", "rotation", "scale", "delta")
    return any(curve.data_path.startswith(moving) for curve in versions.all_curves(obj))
