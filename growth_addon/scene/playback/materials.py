"""What a material reads of the object that wears it."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from bpy.types import Material

from ..blender import versions, wiring
from ..blender.attributes import Attribute
from ..store import schema, stack

NOT_ZERO = 1e-9  # a material takes zero to mean that an attribute is missing
COORDINATES = ("Object", "Generated")  # these follow the moving vertices
AXES, ISLAND = "Axes", "Random Per Island"
INSTANCER = (
    "Instancer"  # what an instance has from its particle, vertex or face, and a node's lacks
)
PARTICLE = ("Index", "Size", "Random")  # the outputs of Particle Info that are stored
_OBJECT_INFO = ("Color", "Random", "Location", "Alpha", "Object Index")
RARELY_READ = (*_OBJECT_INFO[2:], AXES, ISLAND)  # a copy holds these only if they are
PLACE = "Place"  # a vertex's own in a copy, from which the coordinates of another object follow
# These are lost in a copy of its mesh, as its coordinates are.
OWN_SPACES = (*COORDINATES, *_OBJECT_INFO, "Property", AXES, ISLAND, INSTANCER)
_MEASURED_IN_A_SPACE = (
    "ShaderNodeNormalMap",
    "ShaderNodeDisplacement",
    "ShaderNodeVectorDisplacement",
)
_OUTPUTS = {
    "TEX_COORD": COORDINATES,
    "OBJECT_INFO": _OBJECT_INFO,
    "NEW_GEOMETRY": (ISLAND,),
}


def nodes_of(tree: Any) -> Iterator[Any]:
    """The nodes of a tree and of the groups in it."""
    for node in tree.nodes if tree else ():
        yield node
        yield from nodes_of(getattr(node, "node_tree", None))


def live_links(socket: Any) -> list[Any]:
    """Not those that are muted, or come from a reroute or a muted node with nothing to pass."""
    links = (link for link in (socket.links if socket.is_linked else ()) if not link.is_muted)
    return [link for link in links if _gives(link.from_socket)]


def _gives(output: Any) -> bool:
    if (node := output.node).type == "REROUTE":
        return bool(live_links(node.inputs[0]))
    passed = (link.from_socket for link in node.internal_links if link.to_socket == output)
    return not node.mute or any(map(live_links, passed))


def spaces_read(node: Any) -> list[str]:
    """Which of an object's own coordinates a node reads."""
    return [] if node.mute else _values_read(node) + [AXES] * _reads_axes(node)


def default_tangent(node: Any) -> Any:
    """An anisotropic shader's input for it, if that may be left to circle the object's Z axis."""
    inputs = node.inputs if node.type.startswith("BSDF") else {}
    amount, tangent = inputs.get("Anisotropic") or inputs.get("Anisotropy"), inputs.get("Tangent")
    if not (amount and tangent):
        return None
    keyed = {curve.data_path for curve in versions.all_curves(node.id_data)}
    used = amount.default_value or amount.is_linked or amount.path_from_id("default_value") in keyed
    given = any(link.from_node.type != "GROUP_INPUT" for link in live_links(tangent))
    return tangent if used and not given else None


def _reads_axes(node: Any) -> bool:
    if node.type in ("TEX_COORD", "NEW_GEOMETRY"):
        return bool(live_links(node.outputs["Normal" if node.type == "TEX_COORD" else "Tangent"]))
    if node.type == "VECT_TRANSFORM":
        reads = (node.convert_from == "OBJECT") != (node.convert_to == "OBJECT")
    elif node.bl_idname in _MEASURED_IN_A_SPACE:
        reads = node.space in ("OBJECT", "BLENDER_OBJECT")
    elif node.type == "TANGENT":
        reads = node.direction_type == "RADIAL"
    else:
        reads = (
            node.projection == "BOX" if node.type == "TEX_IMAGE" else bool(default_tangent(node))
        )
    return reads and any(map(live_links, node.outputs))


def given_by_instancer(node: Any) -> list[Any]:
    """The outputs of Particle Info, or of a node that is set to From Instancer."""
    names = PARTICLE if node.type == "PARTICLE_INFO" else ("UV", "Generated")
    return [socket for socket in node.outputs if socket.name in names]


def _values_read(node: Any) -> list[str]:
    if node.type == "PARTICLE_INFO" or getattr(node, "from_instancer", False):
        own = node.type == "TEX_COORD" and live_links(node.outputs["Object"])
        return ["Object"] * bool(own) + [INSTANCER] * any(map(live_links, given_by_instancer(node)))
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


def property_of(obj: Any, name: str) -> list[float]:
    """As an Attribute node finds it: a property or a data path, of the object or its data."""
    for owner in filter(None, (obj, getattr(obj.original, "data", None))):
        with suppress(ValueError, TypeError):
            numbers = np.array(owner[name] if name in owner else owner.path_resolve(name), float)
            own = [float(numbers)] * 3 if numbers.ndim == 0 else numbers.ravel().tolist()
            return [*own, *[0, 0, 0, 1][len(own) :]][:4]
    return []


def property_nodes(materials: list[Any]) -> list[Any]:
    nodes = (node for each in materials for node in nodes_of(each and each.node_tree))
    return [node for node in nodes if "Property" in spaces_read(node)]


def properties_read(materials: list[Any]) -> set[str]:
    return {node.attribute_name for node in property_nodes(materials)}


def rarely_read(materials: list[Any]) -> set[str]:
    nodes = [node for each in materials for node in nodes_of(each and each.node_tree)]
    read = {name for node in nodes for name in spaces_read(node)}
    elsewhere = any("Object" in spaces_read(node) and node.object for node in nodes)
    return read & {*RARELY_READ} | ({PLACE} if elsewhere else set())


def attribute_for_output(name: str) -> str:
    """The same for an output of Object Info."""
    return schema.COLOUR if name == "Color" else attribute_for(f"Object Info {name}")


def of_instancer(name: str) -> Attribute:
    return Attribute(attribute_for_output(f"{INSTANCER} {name}"), "FLOAT_VECTOR")


def attribute_for_axis(index: int) -> str:
    return attribute_for_output(f"Axis {'XYZ'[index]}")


def reads_particles(material: Any) -> bool:
    """Whether it reads more of them than is stored."""
    nodes = (n for n in nodes_of(material and material.node_tree) if n.type == "PARTICLE_INFO")
    outputs = (socket for node in nodes if not node.mute for socket in node.outputs)
    return any(socket.name not in PARTICLE and live_links(socket) for socket in outputs)


def needs_own_object(material: Any) -> bool:
    """Whether a renderer treats it by the whole mesh, which no attribute can make up for."""
    displaces = getattr(material, "displacement_method", "BUMP") != "BUMP"
    return any(
        getattr(node, "only_local", False)
        or (displaces and node.type == "OUTPUT_MATERIAL" and node.inputs["Displacement"].is_linked)
        for node in nodes_of(material and material.node_tree)
    )


def reads_its_object(material: Any) -> bool:
    """Whether a material would look different if its mesh were joined to others."""
    return needs_own_object(material) or any(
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
