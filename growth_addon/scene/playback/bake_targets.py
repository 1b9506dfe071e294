"""Blender bakes a texture into the active image node of the material that shows.

While that is a copy, it must have the node active that the artist has picked in the original. A
bake from a script has no handler of its own, so this runs before each dependency graph update.
"""

from __future__ import annotations

from typing import Any

import bpy

from .material_copies import is_copy, original_of


def mirror() -> None:
    for copy in filter(is_copy, bpy.data.materials):
        original = original_of(copy)
        if not copy.library and original and original.node_tree and copy.node_tree:
            _mirror(original.node_tree, copy.node_tree)


def _mirror(original: Any, copy: Any) -> None:
    picked = original.nodes.active
    own = picked and copy.nodes.get(picked.name)
    if not own or own.type != picked.type or own.type not in ("TEX_IMAGE", "GROUP"):
        return
    if own != copy.nodes.active or own.select != picked.select:
        copy.nodes.active, own.select = own, picked.select
        copy.update_tag()
    if own.type == "GROUP" and own.node_tree and picked.node_tree not in (None, own.node_tree):
        _mirror(picked.node_tree, own.node_tree)
