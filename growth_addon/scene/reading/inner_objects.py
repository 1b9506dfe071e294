"""The objects that reach a host as instances, by its nodes, particles or nested collections.

A node that works on an instance turns it into plain geometry, which loses what its object had of
its own: materials that are linked to the object, and visibility. Lights are lost altogether.
"""

from __future__ import annotations

from typing import Any

from ..blender.visibility import is_switched, rendered_within
from ..playback import materials
from ..stand_ins import likeness, views
from ..store import records
from . import copied_instances

LIGHTS = ("LIGHT", "LIGHT_PROBE")


def within(collection: Any) -> list[Any]:
    """With those of the collections that its objects instance in turn."""
    members = list(collection.all_objects) if collection else []
    inner = {obj.instance_collection for obj in members if obj.instance_type == "COLLECTION"}
    return members + [obj for each in inner for obj in within(each)]


def _by_empties(host: Any) -> list[Any]:
    shown = {obj.instance_collection for obj in views.shown_by(host)}
    return [obj for collection in shown for obj in within(collection)]


def _artists_nodes(obj: Any) -> list[Any]:
    trees = (getattr(modifier, "node_group", None) for modifier in obj.modifiers)
    return [node for tree in trees if not records.role(tree) for node in materials.nodes_of(tree)]


def _by_nodes(host: Any) -> list[Any]:
    found: list[Any] = []
    for obj in (obj for obj in views.shown_by(host) if len(obj.modifiers)):
        nodes = _artists_nodes(obj)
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
    nested, off = _by_empties(host), unrendered(host)
    hidden = [obj for obj in dict.fromkeys((*off, *filter(is_switched, nested))) if obj.data]
    return hidden + [obj for obj in every(host) if _has_own_looks(obj)]


def every(host: Any) -> list[Any]:
    instancers = filter(copied_instances.has_any, views.shown_by(host))
    copied = [each for obj in instancers for each in copied_instances.prototypes_of(obj)]
    return _by_empties(host) + _by_nodes(host) + copied


def collections(host: Any) -> list[Any]:
    """Those that it instances whole, and so by the switches in them. Not those within them."""
    found = [obj.instance_collection for obj in views.shown_by(host)]
    for obj in (obj for obj in views.shown_by(host) if len(obj.modifiers)):
        readers = (node for node in _artists_nodes(obj) if node.type == "COLLECTION_INFO")
        split = all(node.inputs["Separate Children"].default_value for node in readers)
        for named in materials.named_by_modifiers(obj, "Collection"):
            found += named.children if split else [named]
    return list(dict.fromkeys(filter(None, found)))


def unrendered(host: Any) -> list[Any]:
    """Those that are off in renders, as is a collection or an empty that they come by."""

    def rendered(collection: Any) -> set[Any]:
        own = rendered_within(collection)
        inner = (obj.instance_collection for obj in own if obj.instance_type == "COLLECTION")
        return set(own).union(*(rendered(c) for c in inner if c and not c.hide_render))

    # The stand-in of an empty is itself switched off with that one's collection.
    instanced, own = collections(host), {obj.instance_collection for obj in views.shown_by(host)}
    on = set[Any]().union(*(rendered(c) for c in instanced if c in own or not c.hide_render))
    return [obj for each in instanced for obj in within(each) if obj not in on]


def off_in_viewports(host: Any) -> list[Any]:
    """The objects and the collections within what it instances whole."""
    inside = [obj for each in collections(host) for obj in within(each)]
    outer = [*collections(host), *filter(None, (obj.instance_collection for obj in inside))]
    blocks = (*inside, *outer, *(inner for each in outer for inner in each.children_recursive))
    return [block for block in blocks if block.hide_viewport]


def unseen(host: Any) -> set[Any]:
    """Those that the camera does not see."""
    return {*unrendered(host), *(obj for obj in every(host) if not obj.visible_camera)}


def count_particular(host: Any) -> int:
    """How many of them, and of their materials, keep an instance from being made real."""
    worn = materials.materials_of(every(host))
    return len(with_own_looks(host)) + sum(map(materials.reads_its_object, worn))
