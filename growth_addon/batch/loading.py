"""Open an input file as the only thing in Blender."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..errors import GrowthError
from ..export.staging import last_line
from ..scene.blender import current
from ..scene.stand_ins.choosing import can_grow

READERS: dict[str, Callable[[str], Any]] = {
    ".blend": lambda path: bpy.ops.wm.open_mainfile(
        filepath=path, load_ui=False, use_scripts=False
    ),
    ".glb": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ".gltf": lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ".fbx": lambda path: bpy.ops.import_scene.fbx(filepath=path),
    ".obj": lambda path: bpy.ops.wm.obj_import(filepath=path),
    ".ply": lambda path: bpy.ops.wm.ply_import(filepath=path),
    ".stl": lambda path: bpy.ops.wm.stl_import(filepath=path),
}


def load(path: Path, names: list[str] | None) -> list[Object]:
    """The objects to grow: those named, or all that show."""
    if not (reader := READERS.get(path.suffix.lower())):
        raise GrowthError(
            f"Growth does not read this kind of file. Give one of: {', '.join(READERS)}."
        )
    if not path.is_file():
        raise GrowthError("There is no such file. Check the path.")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    try:
        reader(str(path))
    except RuntimeError as error:
        raise GrowthError(
            f"Blender cannot read the file ({last_line(error)}). It may be cut off: "
            "export it again."
        ) from error
    objects = current.layer().objects
    for name in names or ():
        if name not in objects:
            raise GrowthError(f'There is no object "{name}". Check the name given to --objects.')
    shown = [obj for obj in objects if can_grow(obj) and obj.visible_get() and not obj.hide_render]
    if not (chosen := [objects[name] for name in names] if names else shown):
        raise GrowthError(
            "The file holds no visible mesh. It may be empty or cut off: export it again."
        )
    return chosen
