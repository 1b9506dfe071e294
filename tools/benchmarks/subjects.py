"""The meshes that are timed."""

from __future__ import annotations

import sys
from typing import Any

import bpy

import garden
import objects
import shapes


def fused_tree(seed: int, voxel: float) -> Any:
    """One closed surface, as a scan or a sculpt is."""
    if not bpy.app.build_options.openvdb:
        sys.exit("This Blender cannot fuse the tree. Set BLENDER=$(tools/run.py private sid).")
    obj = objects.add(shapes.tubes(shapes.tree_limbs(seed), 16))
    obj.modifiers.new("fuse", "REMESH").voxel_size = voxel
    fused = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    obj.data = bpy.data.meshes.new_from_object(fused)
    obj.modifiers.clear()
    return obj


def card_tree(cards: int) -> Any:
    limbs = shapes.tree_limbs(7)
    return objects.add(shapes.tubes(limbs, capped=False) + shapes.leaves(limbs[13:], cards, 0.1))


def leaf_objects(count: int) -> list[Any]:
    """The wood, and then an object for each leaf."""
    limbs = shapes.tree_limbs(7)
    leaves = (shapes.leaves(limbs[13:], 1, 0.2, seed) for seed in range(count))
    return [objects.add(shapes.tubes(limbs)), *(objects.add(leaf, "leaf") for leaf in leaves)]


def game_tree() -> Any:
    return objects.add(
        shapes.merged(list(garden.tree(5, levels=2, leaves=8, blossom=False).values()))
    )


BY_NAME = {
    "game plant": game_tree,
    "leafy tree": lambda: card_tree(30_000),
    "scan": lambda: fused_tree(9, 0.008),
}
