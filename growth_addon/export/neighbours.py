"""Keep an export from replacing the files that another model needs.

The files beside a model are named after it without its ending. So a .glb and an .fbx of one name
would share them, and they fit only one of the two.
"""

from __future__ import annotations

import json
import struct
from collections.abc import Callable
from pathlib import Path

from ..errors import GrowthError

_MODELS = (".glb", ".fbx")
_GLB_HEADER = struct.Struct("<12xI4x")  # it gives the length of the JSON that follows


def check_plant(path: Path) -> None:
    _check(path, path.with_name(f"{path.stem}.growth.png"), _has_growth_uv_sets)


def check_field(path: Path, species: int) -> None:
    listing = path.with_name(f"{path.stem}.field.json")
    # A field's list names the models of its plants, which end as the field's own model does.
    _check(path, listing, lambda other: f'{other.suffix}"'.encode() in listing.read_bytes())
    for number in range(species):
        check_plant(path.with_name(f"{path.stem}.plant{number + 1}{path.suffix}"))


def _check(path: Path, shared: Path, needs_it: Callable[[Path], bool]) -> None:
    if not shared.is_file():
        return
    for other in filter(needs_it, _namesakes(path)):
        raise GrowthError(
            f'"{path.name}" would replace "{shared.name}", which "{other.name}" needs. Give '
            "another name, or delete the older export."
        )


def _namesakes(path: Path) -> list[Path]:
    """The other models of that name. The disk says whether upper and lower case differ."""
    endings = {each.suffix for each in path.parent.iterdir() if each.suffix.lower() in _MODELS}
    others = filter(Path.is_file, map(path.with_suffix, sorted(endings)))
    return [other for other in others if not (path.exists() and other.samefile(path))]


def _has_growth_uv_sets(model: Path) -> bool:
    """Whether a shader grows it. Morph targets and rigs play with no file beside them."""
    if model.suffix.lower() == ".fbx":
        contents = model.read_bytes()
        return b"growth_0" in contents and b"growth_1" in contents
    with model.open("rb") as file:
        try:
            text = file.read(*_GLB_HEADER.unpack(file.read(_GLB_HEADER.size)))
            animated = "animations" in json.loads(text)
        except (struct.error, ValueError, TypeError):
            return False  # it is no model, and so needs nothing
    # A .glb does not name its UV sets. Growth's come after the first two, in a model with no clip.
    return b'"TEXCOORD_3"' in text and not animated
