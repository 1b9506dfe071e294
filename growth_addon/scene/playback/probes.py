"""Temporary objects through which Python reads what it cannot read quickly from the user's own.

That is a curve's surface, vertex groups, instances in the order in which nodes see them, and any
object that is hidden.
"""

from __future__ import annotations

from enum import IntEnum
from typing import Any

import bpy

from ...core.geometry.arrays import Floats
from ..blender import attributes, current, versions
from ..blender.attributes import Attribute
from ..blender.changes import Changes, temporarily
from ..blender.node_builder import Tree, Value
from ..store import schema, stack
from ..store.schema import Input
from . import groups
from .nodes import source

WEIGHTS = [Attribute(f"growth_weight_{index}", "FLOAT") for index in range(8)]
_DETAIL = "Detail"


class Detail(IntEnum):
    """What becomes of instances."""

    KEPT = 0
    BOXES = 1
    WHOLE = 2


def _build(tree: Tree) -> None:
    tree.input(Input.GEOMETRY, "Geometry")
    shown, binding = (
        tree.geometry_of(tree.input(name, "Object")) for name in (Input.SOURCE, Input.INSTANCES)
    )
    sources, detail = tree.input(Input.SOURCES, "Collection"), tree.input(_DETAIL, "Int")
    shown = source.gathered(tree, shown, binding, sources)
    instances = source.numbered(tree, tree.part(shown, "Instances"))
    boxes = tree.node("GeometryNodeBoundBox", {0: instances})[0]
    real = source.realized(tree, tree.choose(detail.equals(Detail.BOXES), boxes, instances))
    mesh = tree.joined(tree.part(shown, "Mesh"), tree.choose(detail, real, instances))
    count = tree.count(instances, "INSTANCES")
    mesh = tree.choose(count, tree.store(mesh, schema.COUNT, count), mesh)
    tree.output(with_weights(tree, mesh))


def with_weights(tree: Tree, mesh: Value) -> Value:
    """Add an input for the name of each vertex group that is to be stored as an attribute."""
    for weights in WEIGHTS:
        name = tree.input(weights, "String")
        stored = tree.store(mesh, weights, tree.attribute(name))
        mesh = tree.choose(tree.node("FunctionNodeStringLength", {0: name})[0], stored, mesh)
    return mesh


class Probes:
    """`lasting` keeps the node groups, most of which the Growth modifier needs anyway."""

    def __init__(self, lasting: Changes, passing: Changes, objects: list[Any]) -> None:
        self.objects, self._probes = objects, dict[Any, Any]()
        if not objects:
            return
        group = groups.ensure(lasting, "Growth Probe", _build)
        groups.delete_unused(lasting)
        empty = passing.created(bpy.data.meshes.new("probe"))
        for index, obj in enumerate(objects):
            probe = passing.new_object(f"probe {index}", empty, [current.scene().collection])
            probe.modifiers.new("probe", "NODES").node_group = group
            self._probes[obj] = probe
            self.set(obj, {Input.SOURCE: obj})

    def set(self, obj: Any, inputs: dict[Any, Any]) -> None:
        modifier = self._probes[obj].modifiers[0]
        for name, value in inputs.items():
            versions.set_input(modifier, name, value)
        if inputs.get(Input.INSTANCES):
            versions.relink(modifier)

    def set_detail(self, obj: Any, detail: Detail) -> None:
        self.set(obj, {_DETAIL: int(detail)})

    def meshes(self) -> dict[Any, Any]:
        """Valid until the scene next changes."""
        graph = current.graph() if self._probes else None
        return {obj: probe.evaluated_get(graph).data for obj, probe in self._probes.items()}

    def instanced_vertices(self, enough: int) -> int:
        """How many vertices the kept instances have, counted no further than `enough`."""
        total, probes = 0, set(self._probes.values())
        for item in current.graph().object_instances:
            if item.is_instance and item.parent.original in probes and item.object.type == "MESH":
                total += len(item.object.data.vertices)
                if total > enough:
                    break
        return total


def mute_after(changes: Changes, objects: list[Any], with_growth: bool) -> None:
    """Switch off what follows the growth, and perhaps the growth itself."""
    for obj in objects:
        if len(obj.modifiers):
            before, growth = stack.split(obj)[0], stack.modifier_of(obj)
            for modifier in set(obj.modifiers) - set(before):
                changes.set(modifier, "show_viewport", with_growth and modifier == growth)
        for key in stack.baked_keys(obj):
            changes.set(key, "mute", True)


def mute_deformation(changes: Changes, objects: list[Any]) -> None:
    """Leave meshes as they are when Blender works out their Generated coordinates."""
    for obj in objects:
        for modifier in (each for each in obj.modifiers if each.type in stack.DEFORMERS):
            changes.set(modifier, "show_viewport", False)
        for key in obj.data.shape_keys.key_blocks[1:] if obj.data.shape_keys else ():
            changes.set(key, "mute", True)


def weights(changes: Changes, objects: list[Any], group: str) -> dict[Any, Floats]:
    """A vertex group on each object, where the growth is in its stack."""
    return {obj: both[0] for obj, both in weights_and_rows(changes, objects, group).items()}


def weights_and_rows(changes: Changes, objects: list[Any], group: str) -> dict[Any, list[Floats]]:
    with temporarily() as looking:
        mute_after(looking, objects, with_growth=True)
        probes = Probes(changes, looking, objects)
        for obj in objects:
            probes.set(obj, {WEIGHTS[0]: group})
        return {
            obj: [
                attributes.read_or_zeros(mesh, n, len(mesh.vertices))
                for n in (WEIGHTS[0], schema.ROW)
            ]
            for obj, mesh in probes.meshes().items()
        }
