"""Open an input file as the only thing in Blender, and check what the importer made of it."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from ..errors import GrowthError
from ..export.staging import last_line
from ..scene.blender import attributes, current
from ..scene.stand_ins.choosing import can_grow
from ..scene.store import records
from ..scene.store.schema import Role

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
_HEAD = 1 << 16  # bytes
_TEXT = (".obj", ".ply", ".stl")
_TEXT_STL = rb"solid[^\n\0]*\n\s*facet normal"  # a binary one may begin with "solid" too
# Blender reads these without complaint, into a mesh that may look sound and is not.
_MISREAD = {
    rb"(?m)^[ \t]*(?:v|vertex)?(?:[ \t]*-?\d+(?:,\d+)?[ \t]){2}[ \t]*-?\d+,\d+": (
        "Its numbers have decimal commas. Export it again with decimal points."
    ),
    rb"\A\xef\xbb\xbfv[ \t]": (
        "A byte order mark hides its first vertex. Save it as UTF-8 without one."
    ),
}
# Why an importer may have failed or found nothing.
_UNREAD = {
    rb"_meshopt_compression": "It has meshopt compression. Export it again without.",
    rb"KHR_draco_mesh": "It has Draco compression. Export it again without.",
    rb"\A(\xff\xfe|\xfe\xff)": "It is UTF-16 text. Save it as UTF-8.",
    rb"\A[^\n\0]*\r[^\n\0]*\Z": "Its lines end in CR alone. Save it with LF or CRLF line ends.",
    rb"\Aply[ \t]": "Its lines end in spaces, which a .ply's header must not. Remove them.",
    rb"(?s)\Aply\s+format ascii.*\n\r?\n\S": "It has a blank line. Remove that.",
    rb"\A\Z": "It is empty. Export it again.",
    rb"\A\xef\xbb\xbf": "It begins with a byte order mark. Save it as UTF-8 without one.",
}
_OTHERWISE = "It may be empty or cut off: export it again."


def _cause(head: bytes, causes: dict[bytes, str]) -> str | None:
    return next((cause for sign, cause in causes.items() if re.search(sign, head)), None)


def load(path: Path, names: list[str] | None) -> list[Object]:
    """The objects to grow: those named, or all that show."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return _read(path, names)


def load_ground(name: str) -> Object:
    """An object of the open file, or else the largest in a model file."""
    if name in current.layer().objects:
        return current.layer().objects[name]
    if not Path(name).is_file() or Path(name).suffix.lower() == ".blend":
        raise GrowthError(
            f'There is no object or model file "{name}" to scatter on. A ground in a .blend must '
            "be in the input itself."
        )
    try:
        return max(_read(Path(name), None), key=lambda obj: obj.dimensions.length)
    except GrowthError as error:
        raise GrowthError(f'The ground "{name}" is at fault. {error}') from error


def _read(path: Path, names: list[str] | None) -> list[Object]:
    if not (reader := READERS.get(path.suffix.lower())):
        raise GrowthError(
            f"Growth does not read this kind of file. Give one of: {', '.join(READERS)}."
        )
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD)
            file.seek(max(0, path.stat().st_size - _HEAD))
            tail = file.read()
    except OSError as error:
        raise GrowthError(f"It cannot be opened ({error.strerror}). Check the path.") from error
    if path.suffix.lower() in _TEXT and (cause := _cause(head, _MISREAD)):
        raise GrowthError(cause)
    if re.match(_TEXT_STL, head) and b"endsolid" not in tail:
        raise GrowthError('It is cut off before its last line, "endsolid". Export it again.')
    remedy = _cause(head, _UNREAD) or _OTHERWISE
    before = set(current.layer().objects)
    try:
        reader(str(path))
    except RuntimeError as error:
        raise GrowthError(f"Blender cannot read the file ({last_line(error)}). {remedy}") from error
    objects = current.layer().objects
    for name in names or ():
        if name not in objects:
            raise GrowthError(f'There is no object "{name}". Check the name given to --objects.')
    shown = [obj for obj in objects if obj not in before and _shows_a_surface(obj)]
    chosen = [objects[name] for name in names] if names else sorted(shown, key=lambda obj: obj.name)
    if path.suffix.lower() != ".blend":
        chosen = [obj for obj in chosen if obj.type != "MESH" or _has_area(obj.data)]
    if not chosen:
        raise GrowthError(f"The file holds no visible mesh with any area. {remedy}")
    return chosen


def _shows_a_surface(obj: Any) -> bool:
    grows = can_grow(obj) or records.role(obj) == Role.BAKED
    return grows and obj.visible_get() and not obj.hide_render


def _has_area(mesh: Any) -> bool:
    # Coordinates that are not numbers get a message of their own later.
    return not (attributes.read_property(mesh.polygons, "area") == 0).all()


def missing_textures() -> list[str]:
    """A warning for each picture that the open file names and that is not there."""
    linked = [i for i in bpy.data.images if i.source == "FILE" and i.users and not i.packed_file]
    paths = {Path(bpy.path.abspath(image.filepath, library=image.library)) for image in linked}
    return [
        f'The texture "{path.name}" is missing. Put it at "{path}".'
        for path in sorted(paths)
        if not path.is_file()
    ]
