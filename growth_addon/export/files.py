"""Blender's own writers of models, scenes and pictures."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..core.geometry.arrays import Floats
from ..scene.blender import current
from ..scene.blender.changes import select_only, temporarily
from .surfaces import fill_empty_slots, link_colour_images, merge_paint


def write_model(
    copies: list[Any], beside: list[Any], path: Path, frames: tuple[int, int] | None
) -> None:
    """Write objects as .glb or .fbx, with their animation over `frames` if given.

    `copies` are joined meshes, which this alters. Those `beside` are written as they are.
    """
    scene, meshes = current.scene(), [obj.data for obj in copies]
    with temporarily() as changes:
        changes.keep_selection()
        select_only([*beside, *copies])
        changes.set(scene.render, "frame_map_new", scene.render.frame_map_old)
        # Setting either end of the range can push the other along.
        before = scene.frame_start, scene.frame_end
        changes.on_failure(lambda: _set_range(scene, *before))
        _set_range(scene, *(frames or before))
        if path.suffix == ".glb":
            merge_paint(changes, meshes)
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_selection=True,
                use_active_scene=True,
                export_animations=bool(frames),
                export_animation_mode="ACTIVE_ACTIONS",
                export_force_sampling=False,
                # A collapsed face has no normal to blend toward.
                export_morph_normal=False,
            )
        else:
            for mesh in (mesh for mesh in meshes if any(mesh.materials)):
                fill_empty_slots(changes, mesh)
            link_colour_images(changes, meshes)
            bpy.ops.export_scene.fbx(
                filepath=str(path),
                use_selection=True,
                use_mesh_modifiers=False,
                add_leaf_bones=False,
                bake_anim=bool(frames),
                bake_anim_use_all_actions=False,
                bake_anim_use_nla_strips=False,
                bake_anim_simplify_factor=0,
                path_mode="COPY",
                embed_textures=True,
            )


def write_blend(path: Path) -> None:
    """Save a copy of the open file."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    # On a full disk Blender 5 cuts a compressed file off and reports success.
    try:
        libraries: Any = bpy.data.libraries
        with libraries.load(str(path)):
            pass
    except OSError as error:
        raise RuntimeError("it came out incomplete") from error


def write_picture(pixels: Floats, path: Path) -> None:
    """Write (height, width, 3) values as a PNG exactly as they are, bottom line first."""
    height, width, _ = pixels.shape
    with temporarily() as changes:
        image: Any = changes.created(bpy.data.images.new("picture", width, height))
        image.pixels.foreach_set(
            np.dstack([pixels, np.ones((height, width))]).astype(np.float32).ravel()
        )
        image.file_format = "PNG"
        image.save(filepath=str(path))


def _set_range(scene: Any, first: int, last: int) -> None:
    scene.frame_start, scene.frame_end = first, last
