"""What differs between Blender 4.2 and 5.x."""

from __future__ import annotations

from typing import Any

import bpy
from idprop.types import IDPropertyArray
from mathutils import Vector

_VECTORS: Any = Vector, IDPropertyArray, bpy.types.bpy_prop_array
_SLOTTED_ACTIONS = bpy.app.version >= (4, 4)
# Custom normals became an attribute then; before, Realize Instances dropped them.
REALIZES_CUSTOM_NORMALS = bpy.app.version >= (4, 4)
# Before Blender 5, an instance's random number took in the unused levels of its persistent ID too.
UNUSED_LEVELS_HASHED = 0 if bpy.app.version >= (5, 0) else 7
WARNING_NODE = "GeometryNodeWarning"  # new in Blender 4.3


def has_input(modifier: Any, name: str) -> bool:
    return name in modifier.node_group.interface.items_tree


def input_property(modifier: Any, name: Any) -> tuple[Any, str]:
    """The owner and the property of a node modifier's input, as `UILayout.prop` takes them.

    In the artist's groups a name may repeat, so here and below the interface's item does as well.
    """
    item = modifier.node_group.interface.items_tree[name] if isinstance(name, str) else name
    identifier = item.identifier
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier), "value"
    return modifier, f'["{identifier}"]'


def input_path(modifier: Any, name: Any) -> str:
    """The input's data path from its object."""
    owner, path = input_property(modifier, name)
    return modifier.path_from_id() + path if owner == modifier else owner.path_from_id(path)


def get_input(modifier: Any, name: Any) -> Any:
    owner, path = input_property(modifier, name)
    value = owner.path_resolve(path)
    # A vector would go on pointing into the modifier.
    return tuple(value) if isinstance(value, _VECTORS) else value


def set_input(modifier: Any, name: Any, value: Any) -> None:
    owner, path = input_property(modifier, name)
    if owner == modifier:
        modifier[path[2:-2]] = value
    else:
        owner.value = value
    modifier.id_data.update_tag()


def relink(modifier: Any) -> None:
    """Blender 5 does not add an object to the dependency graph just for being made an input."""
    modifier.node_group = modifier.node_group


def curves_of(player: Any, copy: Any = None) -> Any:
    """The F-curves that an `AnimData` or an NLA strip plays, or an empty list.

    With a `copy` of its action, their copies.
    """
    if not player or not player.action:
        return []
    if not _SLOTTED_ACTIONS:
        return (copy or player.action).fcurves
    strips = [strip for layer in (copy or player.action).layers for strip in layer.strips]
    slot = player.action_slot_handle
    bags = [bag for strip in strips for bag in strip.channelbags if bag.slot_handle == slot]
    return bags[0].fcurves if bags else []


def prepare_action(action: Any, owner: Any) -> Any:
    """Make a new action ready to animate `owner`, and give its F-curves."""
    if not _SLOTTED_ACTIONS:
        return action.fcurves
    slot = action.slots.new(owner.id_type, owner.name)
    strip = action.layers.new("Growth").strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True).fcurves


def assign_action(player: Any, action: Any) -> None:
    """Have an `AnimData` or an NLA strip play an action that has one slot."""
    player.action = action
    if _SLOTTED_ACTIONS:
        player.action_slot = action.slots[0]


def swap_action(player: Any, copy: Any) -> None:
    """Have an `AnimData` play a copy of its action, through the same slot."""
    play_like(player, copy, player)


def play_like(player: Any, copy: Any, other: Any) -> None:
    """Have it play a copy of another's action, through the same slot."""
    slot = _SLOTTED_ACTIONS and other.action_slot and other.action_slot.identifier
    player.action = copy
    if slot:
        player.action_slot = copy.slots[slot]


def played_curves(owner: Any) -> list[Any]:
    """Those of `all_curves` that set their values, being neither muted nor stashed."""
    if not (data := owner.animation_data):
        return []
    solo = [track for track in data.nla_tracks if track.is_solo]
    tracks = (solo or [track for track in data.nla_tracks if not track.mute]) * data.use_nla
    players = [data, *(strip for track in tracks for strip in track.strips if not strip.mute)]
    curves = [*data.drivers, *(curve for player in players for curve in curves_of(player))]
    return [curve for curve in curves if not (curve.mute or (curve.group and curve.group.mute))]


def all_curves(owner: Any) -> list[Any]:
    """The F-curves of a data-block's action, NLA strips and drivers."""
    if not (data := owner.animation_data):
        return []
    players = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
    return [*data.drivers, *(curve for player in players for curve in curves_of(player))]
