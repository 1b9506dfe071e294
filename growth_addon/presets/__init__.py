"""Named sets of settings, in the files that Blender's own preset menu runs and writes."""

from __future__ import annotations

import ast
from contextlib import suppress
from functools import lru_cache
from math import isclose
from pathlib import Path
from typing import Any

import bpy

from ..errors import GrowthError
from ..settings import CLOCKS, LIVE, Values, checked

FOLDER = "growth"
SAVED = [*(setting.name for setting in LIVE if setting.name not in ("progress", *CLOCKS)), "tint"]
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
    return values_in(path)


def values_in(path: Path) -> Values:
    try:
        values = _assignments(path.read_bytes())
    except OSError as error:
        raise GrowthError(
            f'The preset "{path}" cannot be opened ({error.strerror}). Save it again from the '
            "panel."
        ) from error
    except (SyntaxError, TypeError, ValueError) as error:
        raise GrowthError(
            f'The preset "{path}" holds more than plain values. Save it again from the panel.'
        ) from error
    if not values:
        raise GrowthError(
            f'The preset "{path}" holds no settings. Delete it, and save it again from the panel.'
        )
    try:
        return checked(values)
    except GrowthError as error:
        raise GrowthError(f'The preset "{path}" is at fault. {error}') from error


@lru_cache(maxsize=256)  # the panel asks on every redraw
def _assignments(source: bytes) -> Values:
    lines = [line for line in ast.parse(source).body if isinstance(line, ast.Assign)]
    return {
        target.attr: ast.literal_eval(line.value)
        for line in lines
        for target in line.targets
        if isinstance(target, ast.Attribute)
    }


def matching(settings: Values, preferred: str = "") -> Path | None:
    """The preset whose values are all among some settings. Of several, it is the one named
    `preferred`, or else the one that sets the most."""
    found: dict[Path, tuple[bool, int]] = {}
    for name, path in files().items():
        with suppress(GrowthError):  # a broken file matches nothing
            values = values_in(path)
            if all(_same(value, settings[setting]) for setting, value in values.items()):
                found[path] = name == _key(preferred), len(values)
    return max(found, key=found.__getitem__, default=None)


def _same(first: Any, second: Any) -> bool:
    """Blender keeps numbers in 32 bits."""
    if isinstance(first, float):
        return isclose(first, second, rel_tol=1e-6, abs_tol=1e-6)
    return first == second
