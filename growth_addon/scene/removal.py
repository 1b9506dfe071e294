"""Take away what Growth added, and nothing else."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object

from . import evaluation
from .blender import attributes, current, keyframes
from .playback import modifiers as playback
from .store import records


def remove_plants(plants: list[records.Plant]) -> None:
    skeletons = [records.get(plant.lead, "skeleton") for plant in plants]
    members = [obj for plant in plants for obj in plant.members]
    doomed = with_originals(members)
    originals = [obj for obj in members if records.get(obj, "stand_in")]
    release(members, doomed)
    sweep(skeletons)
    layer = current.layer()
    layer.update()
    for obj in originals:
        if obj.visible_get():
            obj.select_set(True)
            layer.objects.active = layer.objects.active or obj


def remove_keys(obj: Any, keys: list[Any]) -> None:
    keyframes.remove(obj.data.shape_keys, tuple(key.path_from_id() for key in keys))
    for key in keys:
        obj.shape_key_remove(key)


def remove_baked(obj: Any) -> None:
    if not (keys := evaluation.baked_keys(obj)):
        return
    block, active = obj.data.shape_keys, obj.active_shape_key_index
    remove_keys(obj, keys)
    if block.pop(records.KEY)["made_basis"] and len(block.key_blocks) == 1:
        obj.shape_key_clear()
    else:
        obj.active_shape_key_index = min(active, len(block.key_blocks) - 1)
    for modifier in playback.own_modifiers(obj):
        modifier.show_viewport = modifier.show_render = True


def stop_playing(obj: Any) -> None:
    """Take the modifier away, and the binding unless a linked duplicate still plays it."""
    modifier = playback.modifier_of(obj)
    if modifier:
        playback.remove_modifier(obj, modifier)
    if not (modifier or records.get(obj, "table")):
        return
    obj.get(records.KEY, {}).pop("table", None)
    mesh = obj.data
    sharing = (
        other for other in bpy.data.objects if other.data == mesh and records.role(other) != "TWIN"
    )
    if mesh.users == 1 or not any(records.get(other, "table") for other in sharing):
        remove_baked(obj)
        for name in attributes.BOUND:
            attributes.remove(mesh, name)
        mesh.update_tag()


def show_again(obj: Object) -> None:
    if hidden := records.get(obj, "hidden_before"):
        obj.hide_viewport, obj.hide_render = map(bool, hidden)
        record: Any = obj[records.KEY]
        del record["hidden_before"]
        for name in record.pop("held_hidden", "").split():
            obj.driver_remove(name)
        record.pop("stand_in", None)


def release(objects: Iterable[Object], stand_ins: list[Object]) -> None:
    """Give objects back as they were, and delete those among them that are `stand_ins`."""
    for obj in objects:
        stop_playing(obj)
        show_again(obj)
        obj.pop(records.KEY, None)
    delete(stand_ins)


def with_originals(objects: list[Object]) -> list[Object]:
    """The stand-ins that may be deleted; one without originals is all that is left of its plant."""
    sources = records.sources_by_stand_in() if objects else {}
    return [obj for obj in objects if obj in sources]


def delete(objects: list[Any]) -> None:
    """Delete objects that Growth made, with their data. Their children stay where they are."""
    for obj in objects:
        for child in obj.children:
            if child not in objects:
                matrix, child.parent = child.matrix_world.copy(), None
                child.matrix_world = matrix
    data = [obj.data for obj in objects if obj.data.users == 1 and records.role(obj) != "TWIN"]
    bpy.data.batch_remove([*objects, *data])


def sweep(skeletons: Iterable[Object | None]) -> None:
    """Delete those of `skeletons` that no plant uses, and every helper that no record names.

    Records decide, since Blender 5 miscounts the users of an object that was a modifier's input.
    """

    def unused(candidates: Iterable[Object | None], field: str) -> list[Object]:
        used = {records.get(obj, field) for obj in bpy.data.objects if records.KEY in obj}
        return [obj for obj in set(candidates) - used if obj and not obj.library]

    def made_as(role: str) -> list[Object]:
        return [obj for obj in bpy.data.objects if records.role(obj) == role]

    delete(unused((obj for obj in made_as("STAND_IN") if not records.in_scene(obj)), "stand_in"))
    delete(
        unused(skeletons, "skeleton")
        + unused(made_as("TABLE"), "table")
        + unused(made_as("TWIN"), "twin")
    )
    bpy.data.batch_remove(
        [group for group in bpy.data.node_groups if records.role(group) and not group.users]
    )
