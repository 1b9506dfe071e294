"""Write a grown plant as the kind of export that is asked for."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..errors import GrowthError
from ..scene.store.plants import Plant
from ..settings import Values
from .engines import ENGINES, export_for_engine
from .morphs import export_morphs
from .sampling import Baked, Work
from .staging import Draft


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    baked: Baked | None  # None for an engine's shader
    warnings: list[str]


def check_kind(path: Path, engine: str | None) -> None:
    if engine and engine not in ENGINES:
        raise GrowthError(f"There is no engine {engine!r}. Use one of: {', '.join(ENGINES)}.")
    suffixes = (".glb",) if engine else (".glb", ".fbx")
    if path.suffix.lower() not in suffixes:
        raise GrowthError(
            f'"{path.name}" is not a kind of file that this export writes. '
            f"End it in {' or '.join(suffixes)}."
        )


def write_export(
    plant: Plant, path: Path, engine: str | None, values: Values, stage: Draft
) -> Work[Exported]:
    if engine:
        files, warnings = yield from export_for_engine(
            list(plant.hosts), path, engine, values, stage
        )
        return Exported(files, None, warnings)
    baked = yield from export_morphs(list(plant.hosts), plant.vertex_count, stage(path), values)
    return Exported([path], baked, baked.warnings)
