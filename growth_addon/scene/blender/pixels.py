"""A checksum of an image's pixels. A large one is slow to read, so that of a file is kept."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

import bpy
import numpy as np

_known: dict[int, tuple[Any, int]] = {}  # by image: what it was read from, and its checksum


def checksum(image: Any) -> int | None:
    """None for a film or a render, whose pixels go with the frame."""
    if image.source not in ("FILE", "GENERATED", "TILED"):
        return None
    if image.is_dirty or image.source != "FILE":
        return _read(image)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    stamp = image.packed_file.size if image.packed_file else path.exists() and path.stat().st_mtime
    origin = path, stamp, image.colorspace_settings.name
    if _known.get(image.session_uid, (None,))[0] != origin:
        _known[image.session_uid] = origin, _read(image)
    return _known[image.session_uid][1]


def forget() -> None:
    _known.clear()


def _read(image: Any) -> int:
    values = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(values)
    return zlib.crc32(values.data)
