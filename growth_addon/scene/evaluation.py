"""What objects look like once Blender has evaluated them."""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Object

from ..core.geometry.arrays import Floats
from .blender import attributes, current, versions
from .blender.changes import Changes, temporarily
from .blender.joining import Piece, materials_of
from .blender.node_builder import Tree, ensure_group
from .playback import modifiers as playback
from .store import records

# A shape key can hold no record, and its name may change, so baked ones have this odd slider limit.
BAKED_MARK = 1 + 1 / 1024
_WEIGHT = "growth_weight"


def without_growth(changes: Changes, objects: list[Any], finishing: bool) -> Any:
    """Show the objects fully grown, with or without the modifiers after Growth; gives the graph."""
    for obj in objects:
        muted = [playback.modifier_of(obj), *([] if finishing else playback.split_stack(obj)[1])]
        for modifier in filter(None, muted):
            changes.set(modifier, "show_viewport", False)
        for key in baked_keys(obj):
            changes.set(key, "mute", True)
    return reveal(changes, objects)


def reveal(changes: Changes, objects: list[Any]) -> Any:
    """Have Blender evaluate objects however they are hidden; gives the graph."""
    for obj in objects:
        for name in records.get(obj, "held_hidden", "").split():
            changes.set(obj.animation_data.drivers.find(name).driver, "expression", "0")
        changes.set(obj, "hide_viewport", False)
    top = current.scene().collection.objects
    for obj in objects:
        if not obj.visible_get() and obj.name not in top:
            top.link(obj)
            changes.on_failure(lambda obj=obj: top.unlink(obj))
    return bpy.context.evaluated_depsgraph_get()


def baked_keys(obj: Object) -> list[Any]:
    keys = getattr(obj.data, "shape_keys", None)
    blocks = keys.key_blocks if keys and records.KEY in keys else ()
    return [key for key in blocks if key.slider_max == BAKED_MARK]


def instancers(graph: Any) -> set[Object]:
    return {item.parent.original for item in graph.object_instances if item.is_instance}


def pieces_of(graph: Any, objects: list[Object]) -> dict[Object, list[Piece]]:
    """Every mesh with faces that each object shows, its instances included."""
    found: dict[Object, dict[Any, Piece]] = {obj: {} for obj in objects}

    def add(owner: Object, shown: Any, matrix: Any) -> None:
        if shown.type == "MESH" and len(shown.data.polygons) and matrix.determinant():
            materials = materials_of(shown)
            key = (shown.data.as_pointer(), *materials)
            piece = found[owner].get(key) or found[owner].setdefault(
                key, Piece(shown.data, materials, [])
            )
            piece.matrices.append(matrix.copy())

    for obj in objects:
        if obj.show_instancer_for_render or not obj.is_instancer:
            add(obj, obj.evaluated_get(graph), obj.matrix_world)
    for item in graph.object_instances:
        if item.is_instance and item.parent.original in found:
            add(item.parent.original, item.object, item.matrix_world)
    return {obj: list(pieces.values()) for obj, pieces in found.items()}


def has_group(obj: Any, name: str) -> bool:
    """A stand-in carries vertex groups as attributes."""
    return obj.type == "MESH" and (name in obj.vertex_groups or name in obj.data.attributes)


def group_weights(objects: list[Object], name: str) -> dict[Object, Floats]:
    """A vertex group on the evaluated mesh of each object that has it.

    Python can read weights only a vertex at a time, so nodes copy them to an attribute.
    """
    if not (objects := [obj for obj in objects if name and has_group(obj, name)]):
        return {}
    with temporarily() as changes:
        group, probes = ensure_group(changes, "Growth Probe", _build_probe), dict[Object, Any]()
        empty = changes.created(bpy.data.meshes.new("probe"))
        for obj in objects:
            probes[obj] = changes.new_object("probe", empty, current.scene().collection)
            modifier = probes[obj].modifiers.new("probe", "NODES")
            modifier.node_group = group
            versions.set_input(modifier, "Source", obj)
            versions.set_input(modifier, "Name", name)
        graph = bpy.context.evaluated_depsgraph_get()
        meshes = {obj: probe.evaluated_get(graph).data for obj, probe in probes.items()}
        return {
            obj: attributes.read(mesh, _WEIGHT)
            for obj, mesh in meshes.items()
            if len(mesh.vertices)
        }


def _build_probe(tree: Tree) -> None:
    tree.input("Geometry", "Geometry")
    mesh = tree.geometry_of(tree.input("Source", "Object"))
    tree.output(tree.store(mesh, _WEIGHT, tree.attribute(tree.input("Name", "String"))))
