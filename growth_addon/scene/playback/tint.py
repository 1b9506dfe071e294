"""Shader nodes that make young growth fresh green."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ..blender.changes import Changes
from ..store import schema
from .materials import live_links

_FRESH = (0.3, 0.62, 0.06, 1)
_STRENGTH = 0.8
_AGES = (0.03, 0.16)  # over which the green fades; by default all is older than that in the end
_RENDERERS = ("CYCLES", "EEVEE")
_TINTED = "Growth Tinted"  # how the names of the nodes that lead to the renderers begin
_PLAIN = "Only for exporters"
_COLOURS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color", "BSDF_TRANSLUCENT": "Color"}


def colour_input(node: Any) -> Any:
    return node.inputs[_COLOURS[node.type]] if node.type in _COLOURS else None


def freshen(tree: Any, colour: Any) -> Any:
    """Put a mix toward green before a shader's colour input. Gives the mix's own such input."""
    own, instanced = (tree.nodes.new("ShaderNodeAttribute") for _ in range(2))
    own.attribute_name = instanced.attribute_name = schema.AGE
    instanced.attribute_type = "INSTANCER"
    age, share, mixed = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("Math", "MapRange", "Mix")
    )
    age.operation, share.interpolation_type, mixed.data_type = "MAXIMUM", "SMOOTHSTEP", "RGBA"
    for socket, value in zip(share.inputs[1:5], (*_AGES, _STRENGTH, 0), strict=True):
        socket.default_value = value
    factor, before, after = (socket for socket in mixed.inputs if socket.enabled)
    before.default_value, after.default_value = colour.default_value, _FRESH
    links = [(own.outputs[2], age.inputs[0]), (instanced.outputs[2], age.inputs[1])]
    links += [(age.outputs[0], share.inputs[0]), (_where_grown(tree, age, share), factor)]
    links += [(link.from_socket, before) for link in live_links(colour)]
    for link in (*links, (next(socket for socket in mixed.outputs if socket.enabled), colour)):
        tree.links.new(*link)
    return before


def _where_grown(tree: Any, age: Any, share: Any) -> Any:
    """The share, or none on geometry that the artist has added, which has no age and no place."""
    rest, size, known, scaled = (
        tree.nodes.new(f"ShaderNode{kind}") for kind in ("Attribute", "VectorMath", "Math", "Math")
    )
    rest.attribute_name, size.operation = schema.REST, "LENGTH"
    known.operation, scaled.operation = "ADD", "MULTIPLY"
    (sign := tree.nodes.new("ShaderNodeMath")).operation = "SIGN"
    links = [(rest.outputs["Vector"], size.inputs[0]), (size.outputs["Value"], known.inputs[0])]
    links += [(age.outputs[0], known.inputs[1]), (known.outputs[0], sign.inputs[0])]
    links += [(sign.outputs[0], scaled.inputs[0]), (share.outputs[0], scaled.inputs[1])]
    for link in links:
        tree.links.new(*link)
    return scaled.outputs[0]


def _own_colour(mix: Any) -> Any:
    """The input that has the artist's colour, if the node is a mix toward green."""
    if not (mix and mix.type == "MIX" and mix.data_type == "RGBA"):
        return None
    _, before, after = (socket for socket in mix.inputs if socket.enabled)
    return before if np.allclose(after.default_value, _FRESH) else None


def _source(socket: Any) -> Any:
    return next((link.from_socket for link in live_links(socket)), None)


def hide_from_exporters(tree: Any) -> None:
    """Blender's exporters cannot see through the mix, and would write the material white.

    They read the active output, where a renderer prefers one of its own. So the renderers get
    outputs with the tint, and the active one a shader without it.
    """
    outputs = [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]
    shader = next((node for node in tree.nodes if _is_tinted_principled(node)), None)
    active = tree.get_output_node("ALL")
    if not (shader and active and _source(active.inputs[0])):
        return
    if any(node.target != "ALL" for node in outputs):
        return
    # The FBX exporter takes any Principled BSDF that leads straight to an output.
    detour = tree.nodes.new("NodeReroute")
    tree.links.new(_source(active.inputs[0]), detour.inputs[0])
    tree.links.new(detour.outputs[0], active.inputs[0])
    for target in _RENDERERS:
        output = _twin(tree, active, active.inputs)
        output.target, output.name = target, f"{_TINTED} {target}"
    colour = _own_colour(_source(colour_input(shader)).node)
    plain = _twin(tree, shader, [colour if s == colour_input(shader) else s for s in shader.inputs])
    plain.label, detour.name = _PLAIN, _TINTED
    tree.links.new(plain.outputs[0], active.inputs[0])
    active.is_active_output = True


def _is_tinted_principled(node: Any) -> bool:
    source = (
        node.type == "BSDF_PRINCIPLED" and node.outputs[0].is_linked and _source(node.inputs[0])
    )
    return bool(source and _own_colour(source.node))


def _twin(tree: Any, node: Any, inputs: Any) -> Any:
    """A node of the same kind, with the links and values of some inputs."""
    twin = tree.nodes.new(node.bl_idname)
    for own, given in zip(twin.inputs, inputs, strict=True):
        if source := _source(given):
            tree.links.new(source, own)
        elif hasattr(given, "default_value"):
            own.default_value = given.default_value
    return twin


def remove(changes: Changes, nodes: Iterable[Any]) -> None:
    """Have the shaders take the artist's colours again, for renderers and exporters alike."""
    for node in nodes:
        tree = node.id_data
        if colour := _own_colour(node):
            for link in (link for socket in node.outputs for link in live_links(socket)):
                value = colour.default_value[:]
                changes.on_success(partial(setattr, link.to_socket, "default_value", value))
                source = _source(colour)
                bypass = source and partial(tree.links.new, source, link.to_socket)
                changes.on_success(bypass or partial(tree.links.remove, link))
        elif node.name == _TINTED and _source(node.inputs[0]):
            _remove_outputs(changes, tree, node)


def _remove_outputs(changes: Changes, tree: Any, detour: Any) -> None:
    """Those of the renderers, unless the artist has plugged something of their own into them."""
    if not (active := tree.get_output_node("ALL")):
        return
    added = [each for each in tree.nodes if each.name.startswith(_TINTED) and each != detour]
    for output in added:
        for own, shared in zip(output.inputs, active.inputs, strict=False):
            if _source(own) not in (None, detour.outputs[0], _source(shared)):
                return
    if (surface := _source(active.inputs[0])) and surface.node.label == _PLAIN:
        changes.on_success(partial(tree.links.new, _source(detour.inputs[0]), active.inputs[0]))
    unused = all(link.to_node in added for link in detour.outputs[0].links)
    for node in added + [detour] * unused:
        changes.on_success(partial(tree.nodes.remove, node))
