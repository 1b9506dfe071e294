"""The modifier that shows other materials than an object's own."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value
from ...store import schema
from ...store.schema import Input
from .source import others_than_mesh

Pairs = tuple[tuple[Any, Any], ...]
YOUNG = 0.25  # of its greatest age: the middle one of the moments in `AGEING`
_LONGEST_LABEL = 63  # that Blender keeps
_SPARED = "instances as they are"
_CHOICE = Attribute("growth_choice", "INT")


@dataclass(frozen=True)
class Swaps:
    """Each pair is what to replace and the material to put in its place."""

    chosen: Pairs = ()  # a material, by the one that the artist has picked on a stand-in
    copies: Pairs = ()  # a material, by its copy
    slots: Pairs = ()  # a slot's number, by a copy: such a slot is not the mesh's own
    bare: bool = False  # whether the mesh has no slots, so that all its faces have no material
    tinted: bool = False
    always: bool = False  # whether the finished shape needs the copies too
    random: float | None = None  # what Object Info gives for the object that a stand-in plays for
    box: tuple[float, ...] | None = None  # half the size of what Generated coordinates span
    middle: tuple[float, ...] | None = None  # of that, on an object that is deformed
    spares_instances: bool = False  # which would lose what their objects have of their own
    left: tuple[Any, ...] = ()  # materials that keep their place, since nodes select by them

    def __bool__(self) -> bool:
        return bool(self.chosen or self.copies or self.slots)

    def are_made_by(self, group: Any, worn: list[Any]) -> bool:
        """A group may also replace materials that the object does not wear."""
        steps: dict[str, list[Any]] = {}
        copies: dict[Any, Any] = {}
        for node in group.nodes:
            own = [socket.default_value for socket in node.inputs if socket.type == "MATERIAL"]
            if node.type == "REPLACE_MATERIAL":
                copies.setdefault(own[0], own[1])  # after Remap Users, two may replace one
            elif own:
                steps.setdefault(node.label, []).extend(own)
        wanted = {f"chosen {place}": set(pair) for place, pair in enumerate(self.chosen)}
        wanted |= {f"slot {place}": {copy} for place, copy in self.slots}
        same = all(copies.get(material) == dict(self.copies).get(material) for material in worn)
        values = {schema.RANDOM: self.random, schema.SHIFT: self.box, schema.GENERATED: self.middle}
        same &= any(node.label == _SPARED for node in group.nodes) == self.spares_instances
        noted = {node.label for node in group.nodes if node.label.startswith(tuple(values))}
        same &= noted == {
            _label(name, value) for name, value in values.items() if value is not None
        }
        return same and wanted == {label: set(each) for label, each in steps.items()}


def _label(attribute: str, value: Any) -> str:
    return f"{attribute} {value}"[:_LONGEST_LABEL]


def _labelled(value: Value, label: str) -> Value:
    value.socket.node.label = label
    return value


def _with_chosen(tree: Tree, geometry: Value, swaps: Swaps) -> Value:
    """All faces are told apart first, since one material may be chosen in another's place."""
    for place, (old, _) in enumerate(swaps.chosen):
        wears = _labelled(
            tree.node("GeometryNodeMaterialSelection", {0: old})[0], f"chosen {place}"
        )
        geometry = tree.store(geometry, _CHOICE, place + 1, "FACE", None if swaps.bare else wears)
    for place, (_, new) in enumerate(swaps.chosen):
        inputs = {0: geometry, 1: tree.attribute(_CHOICE).equals(place + 1), 2: new}
        geometry = _labelled(tree.node("GeometryNodeSetMaterial", inputs)[0], f"chosen {place}")
    return geometry


def _with_copies(tree: Tree, geometry: Value, swaps: Swaps) -> Value:
    for old, new in swaps.copies:
        geometry = tree.node("GeometryNodeReplaceMaterial", {0: geometry, 1: old, 2: new})[0]
    if not swaps.slots:
        return geometry
    # An object's own slot overrules the mesh's of that number, so the faces move to a new one.
    number = tree.node("GeometryNodeInputMaterialIndex")[0]
    mesh = tree.store(tree.part(geometry, "Mesh"), _CHOICE, number, "FACE")
    for place, copy in swaps.slots:
        inputs = {0: mesh, 1: tree.attribute(_CHOICE).equals(place), 2: copy}
        mesh = _labelled(tree.node("GeometryNodeSetMaterial", inputs)[0], f"slot {place}")
    return tree.joined(mesh, others_than_mesh(tree, geometry))


def build(swaps: Swaps, tree: Tree) -> None:
    geometry = given = tree.input(Input.GEOMETRY, "Geometry")
    if swaps.spares_instances:
        geometry = tree.part(given, "Mesh")
    # A recording stores each vertex's last age, and keys how far the present is short of that.
    lag = tree.input(Input.LAG, "Float", hide_in_modifier=True)
    greatest, grows = tree.attribute(schema.AGE), tree.attribute(schema.ROW) + 1
    none, some, full = tree.components(tree.attribute(schema.AGEING))
    share = tree.mix(tree.ramp(lag, some, full), tree.ramp(lag, none, some), YOUNG)
    age = tree.choose(tree.has(geometry, schema.AGEING), greatest * share, (greatest - lag) | 0)
    geometry = tree.choose(lag, tree.store(geometry, schema.AGE, age, selection=grows), geometry)
    geometry = _with_chosen(tree, geometry, swaps)
    if swaps.random is not None:
        # Instances keep numbers of their own.
        mesh = tree.store(
            tree.part(geometry, "Mesh"), schema.RANDOM, tree.vector(swaps.random, 1, 0)
        )
        mesh = _labelled(mesh, _label(schema.RANDOM, swaps.random))
        geometry = tree.joined(mesh, others_than_mesh(tree, geometry))
    if swaps.box:
        moved = tree.attribute(schema.REST) - tree.position()
        shift = moved * tree.vector(*(0.5 / each for each in swaps.box))
        stored = tree.store(geometry, schema.SHIFT, shift, selection=tree.exists(schema.REST))
        geometry = _labelled(stored, _label(schema.SHIFT, swaps.box))
    if swaps.box and swaps.middle:
        offset = tree.attribute(schema.UNDEFORMED) - tree.vector(*swaps.middle)
        own = offset * tree.vector(*(0.5 / each for each in swaps.box)) + tree.vector(0.5, 0.5, 0.5)
        known = tree.exists(schema.UNDEFORMED)
        stored = tree.store(geometry, schema.GENERATED, own, selection=known)
        geometry = _labelled(stored, _label(schema.GENERATED, swaps.middle))
    copied = _with_copies(tree, geometry, swaps)
    if swaps.tinted:
        # With Growth's modifier switched off there is no age, and all would be fresh green.
        needed = tree.has(geometry, schema.AGE) | tree.has(geometry, schema.AGE, "INSTANCE")
    else:
        away = tree.vector_math("DISTANCE", tree.position(), tree.attribute(schema.REST))
        needed = tree.statistic(tree.part(geometry, "Mesh"), away, "Max") > 0
    always = swaps.always or (swaps.random is not None and not swaps.tinted)
    geometry = copied if always else tree.choose(needed, copied, geometry)
    if swaps.spares_instances:
        geometry = _labelled(tree.joined(geometry, others_than_mesh(tree, given)), _SPARED)
    tree.output(geometry)
