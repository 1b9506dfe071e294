"""Prepare a joined copy's materials for writers that expect one object's worth of them."""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy
import numpy as np

from ..scene.blender import attributes
from ..scene.blender.changes import Changes
from ..scene.playback.materials import live_links, nodes_of
from ..scene.reading.finishes import upstream

_PAINT = "Paint"
_NAMED_BY = {"VERTEX_COLOR": "layer_name", "ATTRIBUTE": "attribute_name"}


def fill_empty_slots(changes: Changes, mesh: Any) -> None:
    """Engines disagree on how to draw a surface with no material, and FBX gives it the first."""
    if not mesh.materials:
        mesh.materials.append(None)
    for slot, material in enumerate(mesh.materials):
        mesh.materials[slot] = material or changes.created(bpy.data.materials.new("Default"))


def link_colour_images(changes: Changes, meshes: list[Any]) -> None:
    """The FBX writer takes only an image that is plugged straight in, and else writes white."""
    for material in {each for mesh in meshes for each in mesh.materials if each}:
        for colour in base_colours(material):
            (link,), tree = colour.links, colour.id_data
            images = (n for n in upstream(colour) if n.type == "TEX_IMAGE" and n.image)
            image = next((n for n in images if not n.image.colorspace_settings.is_data), None)
            if image and image != link.from_node:
                changes.on_failure(partial(tree.links.new, link.from_socket, colour))
                tree.links.new(image.outputs["Color"], colour)


def base_colours(material: Any) -> list[Any]:
    """The inputs for it that have something plugged in."""
    nodes = getattr(material.node_tree, "nodes", ())
    inputs = (node.inputs["Base Color"] for node in nodes if node.type == "BSDF_PRINCIPLED")
    return list(filter(live_links, inputs))


def merge_paint(changes: Changes, meshes: list[Any]) -> None:
    """The glTF writer gives a mesh one colour layer, so each face takes what its material shows."""
    renamed: set[Any] = set()
    for mesh in meshes:
        readers = [_paint_readers(material, mesh) for material in mesh.materials]
        if not any(readers) or len(mesh.color_attributes) < 2:
            continue
        slots = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
        slots = slots.repeat(np.diff(attributes.face_starts(mesh)))
        paint = np.ones((len(slots), 4), np.float32)
        for slot, own in enumerate(readers):
            if shown := next(iter(own.values()), ""):
                paint[slots == slot] = attributes.read(mesh, shown)[slots == slot]
                renamed.update(node for node, name in own.items() if name == shown)
        # A further layer would make Blender 5.2 write the first one white.
        for name in list(mesh.color_attributes.keys()):
            attributes.remove(mesh, name)
        attributes.write(mesh, _PAINT, paint, "FLOAT_COLOR", "CORNER")
    for node in renamed:
        changes.set(node, _NAMED_BY[node.type], _PAINT)


def _paint_readers(material: Any, mesh: Any) -> dict[Any, str]:
    """Its nodes that read a colour layer, with that layer's name. The base colour's come first."""
    colours, found = mesh.color_attributes, dict[Any, str]()
    nodes = list(nodes_of(material and material.node_tree))
    bases = (node.inputs["Base Color"] for node in nodes if node.type == "BSDF_PRINCIPLED")
    for node in [*(each for socket in bases for each in upstream(socket)), *nodes]:
        if node.type in _NAMED_BY and any(socket.is_linked for socket in node.outputs):
            name = getattr(node, _NAMED_BY[node.type])
            name = name or colours.default_color_name * (node.type == "VERTEX_COLOR")
            found |= {node: name} if name in colours else {}
    return found
