"""What a material reads of the object that wears it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from bpy.types import Material

from ..blender import versions, wiring
from ..store import schema, stack

COORDINATES = ("Object", "Generated")  # these follow the moving vertices
RARELY_READ = ("Location", "Alpha", "Object Index")  # a copy holds these only if they are
_OBJECT_INFO = ("Color", "Random", *RARELY_READ)
PLACE = "Place"  # a vertex's own in a copy, from which the coordinates of another object follow
# These are lost in a copy of its mesh, as its coordinates are.
OWN_SPACES = (*COORDINATES, *_OBJECT_INFO, "Property")
_OUTPUTS = {"TEX_COORD": COORDINATES, "OBJECT_INFO": _OBJECT_INFO, "PARTICLE_INFO": ("Random",)}


def nodes_of(tree: Any) -> Iterator[Any]:
    """The nodes of a tree and of the groups in it."""
    for node in tree.nodes if tree else ():
        yield node
        yield from nodes_of(getattr(node, "node_tree", None))


def live_links(socket: Any) -> list[Any]:
    return [link for link in socket.links if not link.is_muted] if socket.is_linked else []


def spaces_read(node: Any) -> list[str]:
    """Which of an object's own coordinates a node reads."""
    if node.mute:
        return []
    if node.type in _OUTPUTS:
        return [name for name in _OUTPUTS[node.type] if live_links(node.outputs[name])]
    if node.type == "ATTRIBUTE" and node.attribute_name == "generated":  # Cycles' own name
        return ["Generated"]
    if node.type == "ATTRIBUTE":
        theirs = not schema.is_own_attribute(node.attribute_name)
        return ["Property"] * (theirs and node.attribute_type in ("OBJECT", "INSTANCER"))
    # A procedural texture with nothing plugged in uses Generated coordinates.
    vector = node.inputs.get("Vector") if node.type.startswith("TEX_") else None
    procedural = node.type not in ("TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY", "TEX_IES")
    return ["Generated"] if vector and procedural and not live_links(vector) else []


def attribute_for(property_name: str, alpha: bool = False) -> str:
    """The attribute in which a copy of a mesh holds a custom property of its object."""
    return f"{schema.PROPERTY_PREFIX}{zlib.crc32(property_name.encode()):x}{'_alpha' * alpha}"


def properties_read(materials: list[Any]) -> set[str]:
    nodes = (node for each in materials for node in nodes_of(each and each.node_tree))
    return {node.attribute_name for node in nodes if "Property" in spaces_read(node)}


def rarely_read(materials: list[Any]) -> set[str]:
    nodes = [node for each in materials for node in nodes_of(each and each.node_tree)]
    read = {name for node in nodes for name in spaces_read(node)}
    elsewhere = any("Object" in spaces_read(node) and node.object for node in nodes)
    return read & {*RARELY_READ} | ({PLACE} if elsewhere else set())


def attribute_for_output(name: str) -> str:
    """The same for an output of Object Info."""
    return schema.COLOUR if name == "Color" else attribute_for(f"Object Info {name}")


def uncarried(material: Any, turned: bool, joined: bool) -> list[str]:
    """What it reads that no copy holds.

    One that is `turned` has other axes than its object, and one `joined` other vertex numbers.
    """
    found: list[str] = []
    for node in (node for node in nodes_of(material and material.node_tree) if not node.mute):
        used = {socket.identifier for socket in node.outputs if live_links(socket)}
        particles = node.type == "PARTICLE_INFO" and used - {"Random"}
        found += [node.bl_label] * bool(particles or (used and turned and _reads_axes(node, used)))
        found += used & {"Random Per Island"} if joined else ()
    return found


def _reads_axes(node: Any, used: set[str]) -> bool:
    spaces = (getattr(node, name, "") for name in ("space", "convert_from", "convert_to"))
    return any("OBJECT" in each for each in spaces) or (
        getattr(node, "direction_type", "") == "RADIAL"
        or getattr(node, "projection", "") == "BOX"
        or (node.type == "TEX_COORD" and "Normal" in used)
    )


def reads_its_object(material: Any) -> bool:
    """Whether a material would look different if its mesh were joined to others."""
    return bool(uncarried(material, turned=True, joined=True)) or any(
        spaces_read(node)
        or node.type in ("OBJECT_INFO", "PARTICLE_INFO", "VECT_TRANSFORM")
        or getattr(node, "attribute_type", "") in ("OBJECT", "INSTANCER")
        for node in nodes_of(material and material.node_tree)
    )


def materials_of(objects: list[Any]) -> list[Material]:
    slots = (slot for obj in objects for slot in obj.material_slots)
    return list(dict.fromkeys(slot.material for slot in slots if slot.material))


def reads_any(material: Any, spaces: tuple[str, ...]) -> bool:
    return any(set(spaces) & set(spaces_read(n)) for n in nodes_of(material and material.node_tree))


def reads_paint(material: Any) -> bool:
    nodes = nodes_of(material and material.node_tree)
    return any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in nodes)


def reads_attribute(material: Any, name: str) -> bool:
    nodes = nodes_of(material and material.node_tree)
    return any(getattr(node, "attribute_name", "") == name for node in nodes)


def named_by_modifiers(obj: Any, kind: str) -> list[Any]:
    """The data-blocks of a kind, such as Material, that the artist's geometry nodes on it use."""
    found: list[Any] = []
    for modifier in obj.modifiers:
        if modifier.type == "NODES" and modifier.node_group and not stack.role_of(modifier):
            items = wiring.inputs_of(modifier.node_group, kind)
            found += [versions.get_input(modifier, item) for item in items]
            for node in nodes_of(modifier.node_group):
                found += [s.default_value for s in node.inputs if s.type == kind.upper()]
                found.append(getattr(node, kind.lower(), None))
    return list(filter(None, found))
