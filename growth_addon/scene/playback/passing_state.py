"""Give each material copy its original's passing state, which is no edit and needs no new copy.

Blender bakes a texture into the active image node of the material that shows, and shows a change
to a keyed value until the frame changes. A bake from a script has no handler of its own, so this
runs before each dependency graph update.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy

from ..blender import versions
from .material_copies import is_copy, original_of


def mirror() -> None:
    for copy in filter(is_copy, bpy.data.materials):
        if not copy.library and (original := original_of(copy)):
            _mirror_keyed_values(original, copy)
            for trees in _copied_trees(original, copy):
                _mirror_active_node(*trees)
                _mirror_keyed_values(*trees)


def _copied_trees(original: Any, copy: Any) -> Iterator[tuple[Any, Any]]:
    """Each tree of a material or a group node, at any depth, with the copy that stands for it."""
    theirs, ours = original.node_tree, copy.node_tree
    if theirs and ours and theirs != ours:
        yield theirs, ours
        for node in (node for node in theirs.nodes if node.type == "GROUP"):
            if (own := ours.nodes.get(node.name)) and own.type == "GROUP":
                yield from _copied_trees(node, own)


def _mirror_active_node(original: Any, copy: Any) -> None:
    picked = original.nodes.active
    own = picked and copy.nodes.get(picked.name)
    if not own or own.type != picked.type or own.type not in ("TEX_IMAGE", "GROUP"):
        return
    if own != copy.nodes.active or own.select != picked.select:
        copy.nodes.active, own.select = own, picked.select
        copy.update_tag()


def _mirror_keyed_values(original: Any, copy: Any) -> None:
    for curve in (curve for curve in versions.played_curves(copy) if not curve.driver):
        if not (parts := re.fullmatch(r"(?:(.*)\.)?(\w+)", curve.data_path)):
            continue
        # A key may outlive its node.
        with suppress(ValueError):
            theirs, ours = (b.path_resolve(parts[1]) if parts[1] else b for b in (original, copy))
            wanted, shown = theirs.path_resolve(parts[2]), ours.path_resolve(parts[2])
            if isinstance(shown, int | float | str):
                if wanted != shown:
                    setattr(ours, parts[2], wanted)
            elif wanted[curve.array_index] != shown[curve.array_index]:
                shown[curve.array_index] = wanted[curve.array_index]
