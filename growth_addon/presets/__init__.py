"""Named sets of settings, in the files that Blender's own preset menu runs and writes."""

from __future__ import annotations

import ast
from pathlib import Path

import bpy

from ..errors import GrowthError
from ..settings import LIVE, Values

FOLDER = "growth"
SAVED = [*(setting.name for setting in LIVE if setting.name != "progress"), "tint"]
_SHIPPED = Path(__file__).parent / FOLDER


def files() -> dict[str, Path]:
    """By lower-case name. The artist's own take the place of those that ship."""
    folders = [_SHIPPED, *(Path(f) for f in bpy.utils.preset_paths(FOLDER) if Path(f) != _SHIPPED)]
    return {_key(path.stem): path for folder in folders for path in sorted(folder.glob("*.py"))}


def _key(name: str) -> str:
    return name.lower().replace("_", " ")


def values_of(name: str) -> Values:
    """The file is read, and never run."""
    known = files()
    if not (path := known.get(_key(str(name)))):
        raise GrowthError(f"There is no preset {name!r}. Use one of: {', '.join(known)}.")
    try:
        lines = [line for line in ast.parse(path.read_bytes()).body if isinstance(line, ast.Assign)]
        return {
            target.attr: ast.literal_eval(line.value)
            for line in lines
            for target in line.targets
            if isinstance(target, ast.Attribute)
        }
    except (SyntaxError, ValueError) as error:
        raise GrowthError(
            f'The preset "{path}" holds more than plain values. Save it again from the panel.'
        ) from error
