"""Shader nodes that make young growth fresh green."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ..blender.changes import Changes
from ..blender.node_builder import Value
from ..store import schema
from .materials import live_links, nodes_of
from .shaders import Shader, source_of

_FRESH = (0.3, 0.62, 0.06, 1)
_STRENGTH = 0.8
_AGES = (0.03, 0.16)  # over which the green fades; by default all is older than that in the end
_RENDERERS = ("CYCLES", "EEVEE")
_TINTED = "Growth Tinted"  # how the names of the nodes that lead to the renderers begin
_PLAIN = "Only for exporters"
_LIT = ("BSDF_PRINCIPLED", "BSDF_DIFFUSE", "BSDF_TRANSLUCENT", "BSDF_TOON", "SUBSURFACE_SCATTERING",
        "EEVEE_SPECULAR")  # fmt: skip
_UNLIT = ("EMISSION",)


def shaders_in(material: Any) -> tuple[str, ...]:
    """The types of node that give it its colour, each by its first input.

    A glow counts only on a material that is nothing else, such as that of a shadeless scan.
    """
    present = {
        node.type
        for node in nodes_of(material.node_tree)
        if node.outputs[:1] and node.outputs[0].is_linked
    }
    return next((kinds for kinds in (_LIT, _UNLIT) if present.intersection(kinds)), ())


def freshen(shader: Shader, colour: Any) -> None:
    """Put a mix toward green before a shader's colour input."""
    by_instance = {"attribute_name": schema.AGE, "attribute_type": "INSTANCER"}
    own = shader.node("ShaderNodeAttribute", attribute_name=schema.AGE)[2]
    age = own | shader.node("ShaderNodeAttribute", **by_instance)[2]
    # Geometry that the artist has added has no age and no place, and gets no tint.
    grows = shader.length(shader.stored(schema.REST)) + age > 0
    share = _STRENGTH * ~shader.ramp(age, *_AGES, smooth=True) * grows
    mixed = shader.new("Mix", data_type="RGBA")
    factor, before, after = (socket for socket in mixed.inputs if socket.enabled)
    shader.take_over(colour, "default_value", before)
    after.default_value = _FRESH
    shader.feed(share, [factor])
    if source := source_of(colour):
        shader.feed(Value(shader, source), [before])
    shader.feed(Value(shader, next(each for each in mixed.outputs if each.enabled)), [colour])


def _own_colour(mix: Any) -> Any:
    """The input that has the artist's colour, if the node is a mix toward green."""
    if not (mix and mix.type == "MIX" and mix.data_type == "RGBA"):
        return None
    _, before, after = (socket for socket in mix.inputs if socket.enabled)
    return before if np.allclose(after.default_value, _FRESH) else None


def hide_from_exporters(tree: Any) -> None:
    """Blender's exporters cannot see through the mix, and would write the material white.

    They read the active output, where a renderer prefers one of its own. So the renderers get
    outputs with the tint, and the active one a shader without it.
    """
    outputs = [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL"]
    active = tree.get_output_node("ALL")
    if not active or any(node.target != "ALL" for node in outputs):
        return
    if (plain := _untinted(tree, surface := source_of(active.inputs[0]))) == surface:
        return
    # The FBX exporter takes any Principled BSDF that leads straight to an output.
    (detour := tree.nodes.new("NodeReroute")).name = _TINTED
    tree.links.new(surface, detour.inputs[0])
    for target in _RENDERERS:
        output = _twin(tree, active, [detour.outputs[0], *map(_given, active.inputs[1:])])
        output.target, output.name = target, f"{_TINTED} {target}"
    tree.links.new(plain, active.inputs[0])
    active.is_active_output = True


def _given(socket: Any) -> Any:
    """The output that an input is linked to, or else the input itself."""
    return source_of(socket) or socket


def _untinted(tree: Any, socket: Any) -> Any:
    """What gives the same without the tint, by twins of the shaders between the two."""
    if not (socket and socket.is_output):
        return socket
    if colour := _own_colour(node := socket.node):
        return _given(colour)
    if socket.type != "SHADER" or node.type == "GROUP":
        return socket
    given = list(map(_given, node.inputs))
    if (plain := [_untinted(tree, each) for each in given]) == given:
        return socket
    twin = _twin(tree, node, plain)
    twin.label, twin.mute = _PLAIN, node.mute
    return twin.outputs[0]


def _twin(tree: Any, node: Any, given: list[Any]) -> Any:
    """A node of the same kind, linked to some outputs and with the values of some inputs."""
    twin = tree.nodes.new(node.bl_idname)
    for own, socket in zip(twin.inputs, given, strict=True):
        if socket.is_output:
            tree.links.new(socket, own)
        elif hasattr(socket, "default_value"):
            own.default_value = socket.default_value
    return twin


def remove(changes: Changes, nodes: Iterable[Any]) -> None:
    """Have the shaders take the artist's colours again, for renderers and exporters alike."""
    for node in nodes:
        tree = node.id_data
        if colour := _own_colour(node):
            for link in (link for socket in node.outputs for link in live_links(socket)):
                value = colour.default_value[:]
                changes.on_success(partial(setattr, link.to_socket, "default_value", value))
                source = source_of(colour)
                bypass = source and partial(tree.links.new, source, link.to_socket)
                changes.on_success(bypass or partial(tree.links.remove, link))
        elif node.name == _TINTED and source_of(node.inputs[0]):
            _remove_outputs(changes, tree, node)


def _remove_outputs(changes: Changes, tree: Any, detour: Any) -> None:
    """Those of the renderers, unless the artist has plugged something of their own into them."""
    if not (active := tree.get_output_node("ALL")):
        return
    added = [each for each in tree.nodes if each.name.startswith(_TINTED) and each != detour]
    for output in added:
        for own, shared in zip(output.inputs, active.inputs, strict=False):
            if source_of(own) not in (None, detour.outputs[0], source_of(shared)):
                return
    if (surface := source_of(active.inputs[0])) and surface.node.label == _PLAIN:
        changes.on_success(partial(tree.links.new, source_of(detour.inputs[0]), active.inputs[0]))
    unused = all(link.to_node in added for link in detour.outputs[0].links)
    for node in added + [detour] * unused:
        changes.on_success(partial(tree.nodes.remove, node))
