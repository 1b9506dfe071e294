"""Hide and show many objects at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from . import attributes, current, versions
from .changes import Changes

FLAGS = ("hide_viewport", "hide_render")


def set_flags(changes: Changes, flags_of_object: dict[Any, Any]) -> None:
    """Each object gets its own pair of `FLAGS`."""
    before = {obj: [getattr(obj, name) for name in FLAGS] for obj in flags_of_object}
    changes.on_failure(lambda: _write(before))
    _write(flags_of_object)


def _write(flags_of_object: dict[Any, Any]) -> None:
    """Setting one object's flag has Blender go through every layer, so only the last does that."""
    if not flags_of_object:
        return
    places = {obj: place for place, obj in enumerate(bpy.data.objects)}
    index, flags = [places[obj] for obj in flags_of_object], np.array([*flags_of_object.values()])
    for column, name in enumerate(FLAGS):
        every = attributes.read_property(bpy.data.objects, name, kind=bool)
        every[index] = flags[:, column]
        bpy.data.objects.foreach_set(name, every)
    for obj in flags_of_object:
        obj.update_tag(refresh={"OBJECT"})
    last = next(reversed(flags_of_object))
    last.hide_viewport = last.hide_viewport


def reveal(changes: Changes, objects: list[Any]) -> None:
    """Have Blender evaluate objects however they, or their collections, are hidden."""
    set_flags(changes, {obj: [False, obj.hide_render] for obj in objects if obj.hide_viewport})
    top = current.scene().collection.objects
    for obj in set(obj for obj in objects if not obj.visible_get()) - set(top):
        top.link(obj)
        changes.on_failure(lambda obj=obj: top.unlink(obj))
    for obj in objects:
        if obj.hide_get():
            obj.hide_set(False)
            changes.on_failure(lambda obj=obj: obj.hide_set(True))


def in_unrendered_collections(counts: Callable[[Any], bool]) -> set[Any]:
    """The objects of scenes that are only in collections which are off in renders, of those that
    count."""
    on, off = set[Any](), set[Any]()

    def visit(collection: Any, hidden: bool) -> None:
        (off if hidden else on).update(collection.objects)
        for child in filter(counts, collection.children):
            visit(child, hidden or child.hide_render)

    if any(collection.hide_render for collection in filter(counts, bpy.data.collections)):
        for scene in bpy.data.scenes:
            visit(scene.collection, False)
    return off - on


def rendered_within(collection: Any) -> list[Any]:
    """The objects that an instance of a collection renders, at any time, if that is on itself."""

    def shown(outer: Any) -> set[Any]:
        return set(outer.objects).union(*(shown(c) for c in outer.children if not c.hide_render))

    on = shown(collection)
    return [
        obj
        for obj in collection.all_objects
        if obj in on and (is_switched(obj) or not obj.hide_render)
    ]


def is_switched(obj: Any) -> bool:
    """Whether keys or a driver take it in and out of renders."""
    return any(curve.data_path == "hide_render" for curve in versions.played_curves(obj))


def out_of_every_layer() -> set[Any]:
    """The objects that each view layer excludes, holds out or shows only indirectly."""
    on, off = set[Any](), set[Any]()

    def visit(layer: Any, hidden: bool) -> None:
        hidden = hidden or layer.exclude or layer.holdout or layer.indirect_only
        (off if hidden else on).add(layer.collection)
        for child in layer.children:
            visit(child, hidden)

    tops = (layer.layer_collection for scene in bpy.data.scenes for layer in scene.view_layers)
    for top in filter(None, tops):  # a scene that a script has just made has none yet
        visit(top, False)
    doubtful = {obj for collection in off - on for obj in collection.objects}
    return doubtful and doubtful - {obj for collection in on for obj in collection.objects}
