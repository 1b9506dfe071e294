"""The command line, and the files that it asks for."""

from __future__ import annotations

import argparse
import os
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import NoReturn

from .. import presets
from ..core.parts.kinds import Kind
from ..errors import GrowthError
from ..export.engines.targets import ENGINES
from ..settings import FIELD_SETTINGS, FRAME_PAIR, SETTINGS, Setting, Values, checked
from .loading import READERS

FORMATS = ("blend", "glb", "fbx")
PREVIEWS = ("png", "mp4")
_MARKS = (*Kind.__members__, "ROOT")
_WAVE_OF = {
    "source": "SOURCE",
    "reach": "SOURCE",
    "wave_group": "GROUP",
    "wave_direction": "DIRECTION",
}


@dataclass(frozen=True)
class Task:
    source: Path
    output: Path
    preview: Path | None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GrowthError(f"{message}. See --help.")


def _name(text: str) -> str:
    """An empty one is most likely a variable that a script did not set."""
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def parser() -> argparse.ArgumentParser:
    made = _Parser(prog="growth", description="Make meshes grow from root to tips.")
    add = made.add_argument
    add(
        "inputs",
        nargs="+",
        type=Path,
        metavar="INPUT",
        help=f"{', '.join(READERS)} files, or folders of them",
    )
    add(
        "-o",
        "--output",
        required=True,
        type=_name,
        help="a .blend, .glb or .fbx file; a folder for several inputs",
    )
    add(
        "--format",
        choices=FORMATS,
        help="what to write into a folder (default: blend; glb for an engine or a rig; "
        "fbx for Unreal)",
    )
    add("--engine", choices=ENGINES, help="write a static model and a shader for this engine")
    add("--rig", action="store_true", help="write bones and weights in place of morph targets")
    add(
        "--preset",
        type=_name,
        metavar="NAME",
        help="start from a preset: tree, flower, fern, vine, mushroom, logo, or your own",
    )
    for way in ("material", "group"):
        add(
            f"--mark-{way}",
            nargs=2,
            type=_name,
            action="append",
            default=[],
            metavar=("KIND", "NAME"),
            help=f"say what has this {way}: {', '.join(_MARKS).lower()}",
        )
    add("--bake", action="store_true", help="bake shape keys into the .blend")
    add(
        "--frames",
        nargs=2,
        type=int,
        metavar=("START", "END"),
        help="the frame range of the scene and the growth",
    )
    add("--objects", nargs="+", metavar="NAME", help="the objects to grow (default: all that show)")
    add(
        "--preview",
        nargs="?",
        const="png",
        metavar="FILE",
        help="a .png strip or .mp4 video; png or mp4 alone puts it beside the output",
    )
    add(
        "--report",
        type=Path,
        metavar="FILE",
        help="write counts, timings, warnings and outcomes as JSON",
    )
    existing = made.add_mutually_exclusive_group().add_argument
    existing("--overwrite", action="store_true", help="replace existing outputs")
    existing("--skip-existing", action="store_true", help="pass over inputs whose output exists")
    _add_settings(made.add_argument_group("settings").add_argument, SETTINGS.values())
    add = made.add_argument_group("a field", "Frames, seed and wind apply to it too.").add_argument
    add(
        "--scatter",
        type=_name,
        metavar="GROUND",
        help="scatter the plants on this object of the input, or on this model file",
    )
    add(
        "--shares",
        nargs="+",
        type=float,
        metavar="SHARE",
        help="how common each plant is, in the order of --objects or else of their names",
    )
    _add_settings(
        add, (setting for name, setting in FIELD_SETTINGS.items() if name not in SETTINGS)
    )
    return made


def _add_settings(add: Callable[..., object], settings: Iterable[Setting]) -> None:
    for setting in settings:
        flag, kind = f"--{setting.name.replace('_', '-')}", type(setting.default)
        if kind is bool:
            add(flag, action=argparse.BooleanOptionalAction, help=setting.tooltip)
        elif setting.subtype == FRAME_PAIR:
            add(flag, nargs=2, type=int, metavar=("START", "END"), help=setting.tooltip)
        elif kind is tuple:
            add(flag, nargs="+", metavar="NAME", help=setting.tooltip)
        elif setting.choices:
            add(flag, type=str.upper, choices=setting.choices, help=setting.tooltip)
        else:
            add(flag, type=kind, help=setting.tooltip)


def settings_from(options: argparse.Namespace) -> Values:
    if options.frames and not 0 <= options.frames[0] < options.frames[1]:
        raise GrowthError("--frames takes a start of 0 or more, and an end after it.")
    if options.rig and (options.engine or options.bake or options.scatter):
        raise GrowthError("--rig goes with none of --engine, --bake and --scatter. Leave one out.")
    if options.bake and (options.engine or options.scatter):
        raise GrowthError("--bake goes with neither --engine nor --scatter. Leave one out.")
    for kind, _ in (*options.mark_material, *options.mark_group):
        if kind.upper() not in _MARKS:
            raise GrowthError(
                f"There is no kind {kind!r}. Use one of: {', '.join(_MARKS).lower()}."
            )
    preset = presets.values_of(options.preset) if options.preset else {}
    return checked(preset | _given(options, SETTINGS))


def field_settings_from(options: argparse.Namespace) -> Values:
    given = checked(_given(options, FIELD_SETTINGS), FIELD_SETTINGS)
    given |= {"shares": options.shares} if options.shares else {}
    if not options.scatter and (own := sorted(given.keys() - SETTINGS.keys())):
        raise GrowthError(f"--{own[0].replace('_', '-')} is for a field. Add --scatter GROUND.")
    if options.shares and not (all(0 <= s < inf for s in options.shares) and any(options.shares)):
        raise GrowthError("--shares takes numbers of 0 or more, and at least one above 0.")
    waves = {_WAVE_OF[name] for name in given.keys() & _WAVE_OF.keys()}
    if len(waves := waves | set(filter(None, [options.wave]))) > 1:
        raise GrowthError(
            f"The options ask for a wave by {' and by '.join(sorted(waves)).lower()}. Keep those "
            "of one."
        )
    if waves == {"GROUP"} and not options.wave_group:
        raise GrowthError("--wave group follows a vertex group. Add --wave-group NAME.")
    return given | ({"wave": waves.pop()} if waves else {})


def _given(options: argparse.Namespace, names: Iterable[str]) -> Values:
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    return dict(zip(("frame_start", "frame_end"), options.frames or (), strict=False)) | given


def tasks_from(options: argparse.Namespace) -> list[Task]:
    sources = _sources(options.inputs)
    outputs = _outputs(options, sources)
    if options.scatter and not options.engine and outputs[0].suffix.lower() != ".blend":
        raise GrowthError("Only a shader can grow a field in a .glb or .fbx. Add --engine.")
    previews = [_preview(options.preview, output, len(sources)) for output in outputs]
    grounds = [Path(options.scatter)] if options.scatter else []
    taken = dict.fromkeys(map(_identity, [*sources, *grounds]), "an input")
    for path in filter(None, [*outputs, *previews, options.report]):
        if kind := taken.get(_identity(path)):
            raise GrowthError(f'"{path}" is {kind}, which is never replaced. Write somewhere else.')
        taken[_identity(path)] = "another output"
    for output, preview in zip(outputs, previews, strict=True):
        _check_extras(output, preview, options.report)
    return list(map(Task, sources, outputs, previews))


def _check_extras(output: Path, preview: Path | None, report: Path | None) -> None:
    beside = re.compile(rf"{re.escape(output.stem)}\.(growth|field|plant\d+)\.", re.IGNORECASE)
    for path in filter(None, (preview, report)):
        if beside.match(path.name) and _identity(path.parent) == _identity(output.parent):
            raise GrowthError(f'"{path}" is named as the files beside "{output}" are. Rename it.')
    if preview and not preview.parent.is_dir() and preview.parent.absolute() != output.parent:
        raise GrowthError(f'The folder of "{preview}" does not exist. Make it first.')


def _identity(path: Path) -> object:
    """The same for all names of one file, on a disk that ignores case too."""
    if path.exists() and (found := path.stat()).st_ino:
        return found.st_dev, found.st_ino
    return str(path.resolve()).casefold()


def _outputs(options: argparse.Namespace, sources: list[Path]) -> list[Path]:
    output = Path(options.output).absolute()
    kind, wanted, allowed = output.suffix.lower()[1:], options.format, FORMATS
    if options.engine:
        allowed = tuple(ending[1:] for ending in ENGINES[options.engine].models)
        if wanted not in (None, *allowed):
            raise GrowthError(f"--engine writes .{allowed[0]} files. Leave out --format.")
    one_file = len(options.inputs) == 1 and not options.inputs[0].is_dir()
    if (
        output.is_dir()
        or options.output.endswith(("/", os.sep))
        or not (kind in FORMATS or (kind and one_file))
    ):
        return [
            output / f"{name}.{wanted or ('glb' if options.rig else allowed[0])}"
            for name in _distinct_names(sources)
        ]
    if len(sources) > 1:
        raise GrowthError(
            f'{len(sources)} inputs cannot all be written to "{output}". Give a folder.'
        )
    if kind not in (allowed := [wanted] if wanted else allowed):
        raise GrowthError(
            f'"{output.name}" must end in .{" or .".join(allowed)}. Change the output.'
        )
    return [output]


def _sources(inputs: list[Path]) -> list[Path]:
    found: dict[Path, Path] = {}
    for given in inputs:
        inside = (path for path in sorted(given.glob("[!.]*")) if path.suffix.lower() in READERS)
        for path in filter(Path.is_file, inside) if given.is_dir() else [given]:
            found.setdefault(path.resolve(), path.absolute())
    if not found:
        raise GrowthError(f'"{inputs[0]}" holds no {", ".join(READERS)} file. Give another folder.')
    return list(found.values())


def _distinct_names(sources: list[Path]) -> list[str]:
    """Shared names get a tag from the input's path, so a resumed run gives the same ones."""
    uses = Counter(source.stem.casefold() for source in sources)
    return [
        source.stem
        + (f"-{zlib.crc32(bytes(source.resolve())):08x}" * (uses[source.stem.casefold()] > 1))
        for source in sources
    ]


def _preview(wanted: str | None, output: Path, inputs: int) -> Path | None:
    if not wanted:
        return None
    if wanted.lower() in PREVIEWS:
        return output.with_suffix(f".{wanted.lower()}")
    if inputs > 1 or Path(wanted).suffix.lower()[1:] not in PREVIEWS:
        raise GrowthError(
            f'--preview cannot write "{wanted}". Give png or mp4, or for one input a file '
            "of that kind."
        )
    return Path(wanted).absolute()
