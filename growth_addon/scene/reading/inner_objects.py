"""The objects that reach a host as instances, through its nodes or within nested collections.

A node that works on an instance turns it into plain geometry, which loses what its object had of
its own: materials that are linked to the object, and visibility. Lights are lost altogether.
"""

from __future__ import annotations

from typing import Any

from ..blender.visibility import is_switched
from ..playback import materials
from ..stand_ins import likeness, views
from ..store import records

LIGHTS = ("LIGHT", "LIGHT_PROBE")


def within(collection: Any) -> list[Any]:
    """With those of the collections that its objects instance in turn."""
    members = list(collection.all_objects) if collection else []
    inner = {obj.instance_collection for obj in members if obj.instance_type == "COLLECTION"}
    return members + [obj for each in inner for obj in within(each)]


def _by_empties(host: Any) -> list[Any]:
    shown = {obj.instance_collection for obj in views.shown_by(host)}
    return [obj for collection in shown for obj in within(collection)]


def _by_nodes(host: Any) -> list[Any]:
    found: list[Any] = []
    for obj in (obj for obj in views.shown_by(host) if len(obj.modifiers)):
        trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
        nodes = (n for tree in trees if not records.role(tree) for n in materials.nodes_of(tree))
        switches = (node.inputs["As Instance"] for node in nodes if node.type == "OBJECT_INFO")
        if any(each.default_value or each.is_linked for each in switches):
            found += materials.named_by_modifiers(obj, "Object")
        found += (o for c in materials.named_by_modifiers(obj, "Collection") for o in within(c))
    return found


def has_own_materials(obj: Any) -> bool:
    slots = zip(obj.material_slots, getattr(obj.data, "materials", ()), strict=False)
    return any(slot.material != material for slot, material in slots)


def _has_own_looks(obj: Any) -> bool:
    return obj.type in LIGHTS or has_own_materials(obj) or likeness.is_hidden_from_any_ray(obj)


def with_own_looks(host: Any) -> list[Any]:
    """Those that would not look the same as plain geometry."""
    nested = _by_empties(host)
    hidden = [obj for obj in nested if obj.data and (obj.hide_render or is_switched(obj))]
    return hidden + [obj for obj in (*nested, *_by_nodes(host)) if _has_own_looks(obj)]


def unseen(host: Any) -> set[Any]:
    """Those that the camera does not see. An instance by nodes ignores the switch."""
    nested = _by_empties(host)
    off = [obj for obj in nested if obj.hide_render and not is_switched(obj)]
    return {*off, *(obj for obj in (*nested, *_by_nodes(host)) if not obj.visible_camera)}


def count_particular(host: Any) -> int:
    """How many of them, and of their materials, keep an instance from being made real."""
    worn = materials.materials_of(_by_empties(host) + _by_nodes(host))
    return len(with_own_looks(host)) + sum(map(materials.reads_its_object, worn))
