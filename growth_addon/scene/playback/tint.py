"""Shader nodes that make young growth fresh green."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..blender.changes import Changes
from ..store import schema
from .materials import live_links

_FRESH = (0.3, 0.62, 0.06, 1)
_STRENGTH = 0.8
_AGES = (0.03, 0.16)  # over which the green fades; by default all is older than that in the end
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
    links += [(age.outputs[0], share.inputs[0]), (share.outputs[0], factor)]
    links += [(link.from_socket, before) for link in live_links(colour)]
    for link in (*links, (next(socket for socket in mixed.outputs if socket.enabled), colour)):
        tree.links.new(*link)
    return before


def remove(changes: Changes, nodes: Iterable[Any]) -> None:
    """Have each mix toward green pass on the colour that it is given."""
    for node in nodes:
        if node.type == "MIX" and node.data_type == "RGBA":
            factor, _, after = (socket for socket in node.inputs if socket.enabled)
            if np.allclose(after.default_value, _FRESH):
                for link in factor.links:
                    changes.set(link, "is_muted", True)
                changes.set(factor, "default_value", 0)
