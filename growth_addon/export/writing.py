"""Write a grown plant or a field as the kind of export that is asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import GrowthError
from ..scene.binding import recorded
from ..scene.blender import current
from ..scene.blender.changes import temporarily
from ..scene.fields import handle
from ..scene.fields.handle import Scattered
from ..scene.fields.poses import plant_of
from ..scene.store import records
from ..scene.store.plants import Plant
from ..scene.store.schema import Field
from ..settings import Values
from ..work import Work
from . import neighbours, omissions
from .engines.fields import export_field
from .engines.plants import export_plant
from .engines.targets import ENGINES, Engine
from .morphs import export_morphs
from .rigging import Rigged, export_rig
from .sampling import Baked
from .staging import Draft

_TINT_WARNING = ["Tint is not exported. The file has the plant's own colours."]


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    baked: Baked | None  # for morph targets
    warnings: list[str]
    rigged: Rigged | None = None


def check_kind(path: Path, engine: str | None, rig: bool) -> None:
    if engine and not (isinstance(engine, str) and engine in ENGINES):
        raise GrowthError(f"There is no engine {engine!r}. Use one of: {', '.join(ENGINES)}.")
    if engine and rig:
        raise GrowthError("A rig plays in any engine with no shader. Ask for one or the other.")
    suffixes = ENGINES[engine].models if engine else (".glb", ".fbx")
    if path.suffix.lower() not in suffixes:
        raise GrowthError(
            f'"{path.name}" is not a kind of file that this export writes. '
            f"End it in {' or '.join(suffixes)}."
        )


def _engine(name: str, path: Path) -> Engine:
    """Blender's FBX exporter goes by the scene's Unit Scale, and its glTF exporter does not."""
    engine, units = ENGINES[name], current.scene().unit_settings
    if path.suffix.lower() != ".fbx" or units.system == "NONE":
        return engine
    return replace(engine, rows=tuple(map(tuple, engine.axes * units.scale_length)))


def write_export(
    plant: Plant, path: Path, engine: str | None, rig: bool, values: Values, stage: Draft
) -> Work[Exported]:
    dropped = _TINT_WARNING * values["tint"] + omissions.dropped_visibility(plant)
    dropped += recorded.unused_work(plant) + omissions.dropped_surfaces(list(plant.hosts), values)
    dropped += omissions.dropped_shading(plant, path)
    if engine:
        neighbours.check_plant(path)
        files, warnings = yield from export_plant(plant, path, _engine(engine, path), values, stage)
        return Exported(files, None, warnings + dropped)
    if rig:
        rigged = yield from export_rig(plant, stage(path), values)
        return Exported([path], None, rigged.warnings + dropped, rigged)
    baked = yield from export_morphs(plant, stage(path), values)
    return Exported([path], baked, baked.warnings + dropped)


def write_field(field: Scattered, path: Path, engine: str | None, stage: Draft) -> Work[Exported]:
    if not engine:
        raise GrowthError(
            f'"{field.object.name}" is a field, whose instances only a shader can grow. Export it '
            "for an engine."
        )
    neighbours.check_field(path, len(field.poses))
    with temporarily() as looking:
        looking.keep_frame()
        current.scene().frame_set(handle.settings_of(field)["frame_end"])
        files, warnings = yield from export_field(field, path, _engine(engine, path), stage)
    for plant in filter(None, map(plant_of, field.poses)):
        warnings += recorded.unused_work(plant) + omissions.dropped_shading(plant, path)
    tinted = any(records.get(poses, Field.TINTED) for poses in field.poses)
    return Exported(
        files, None, warnings + omissions.dropped_of_field(field) + _TINT_WARNING * tinted
    )
