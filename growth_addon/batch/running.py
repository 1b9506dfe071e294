"""Grow each input in turn, and say how it went."""

from __future__ import annotations

import json
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import api
from ..errors import GrowthError
from ..export import staging
from ..export.files import write_blend
from ..export.sampling import growth_frames
from ..export.staging import Draft
from ..export.writing import write_export, write_field
from ..scene.blender import current
from ..settings import Values
from ..work import finish
from .growing import Entry, Grown, grow
from .loading import load, load_ground, missing_textures
from .options import Task, field_settings_from, parser, settings_from, tasks_from
from .preview import render_preview
from .stopping import Stopped, stoppable

SOME_FAILED, BAD_USAGE = 1, 2


def main(arguments: list[str]) -> int:
    """The exit code: 0 if every input grew or was skipped."""
    try:
        options = parser().parse_args(arguments)
        settings, tasks = settings_from(options), tasks_from(options)
        field_settings_from(options)
        if options.report:
            # A resumed run writes its report again.
            staging.check_free(options.report, options.overwrite or options.skip_existing)
    except GrowthError as error:
        _complain(str(error))
        return BAD_USAGE
    try:
        with stoppable() as check:
            entries = [_attempt(task, options, settings, check) for task in tasks]
    except Stopped as stopped:
        _complain("Stopped. The outputs that were written are whole.")
        return stopped.exit_code
    if options.report:
        try:
            with staging.staged(options.report, overwrite=True, make_folder=True) as stage:
                stage(options.report).write_text(json.dumps({"inputs": entries}, indent=2), "utf-8")
        except GrowthError as error:
            _complain(str(error))
            return SOME_FAILED
    return SOME_FAILED * any(entry["outcome"] == "failed" for entry in entries)


def _complain(message: str) -> None:
    print("growth: error:", " ".join(message.splitlines()), file=sys.stderr, flush=True)


def _attempt(task: Task, options: Namespace, settings: Values, check: Callable[[], None]) -> Entry:
    entry: Entry = {"input": str(task.source), "output": str(task.output), "outcome": "grown"}
    entry |= {"error": None, "counts": {}, "seconds": {}, "warnings": []}
    api.take_warnings()  # those of a script that ran before
    try:
        if options.skip_existing and task.output.exists():
            entry["outcome"] = "skipped"
        else:
            _run(task, options, settings, entry, check)
        print(f'growth: {entry["outcome"]} "{task.source}" -> "{task.output}"', flush=True)
    except Exception as error:  # whatever goes wrong with one file, the rest still get their turn
        check()
        entry["outcome"] = "failed"
        entry["error"] = str(error) if isinstance(error, GrowthError) else f"Unexpected {error!r}"
        _complain(f'"{task.source}": {entry["error"]}')
    entry["warnings"] += api.take_warnings()
    for warning in entry["warnings"]:
        print(f"growth: warning: {warning}", flush=True)
    return entry


def _run(
    task: Task, options: Namespace, settings: Values, entry: Entry, check: Callable[[], None]
) -> None:
    @contextmanager
    def timed(step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        check()
        entry["seconds"][step] = round(time.perf_counter() - started, 3)

    with timed("load"):
        objects = load(task.source, options.objects)
        ground = options.scatter and load_ground(options.scatter)
    entry["warnings"] += missing_textures()
    with staging.staged(task.output, options.overwrite, make_folder=True) as stage:
        if options.frames:
            current.scene().frame_start, current.scene().frame_end = options.frames
        with timed("grow"):
            grown = grow(objects, ground, options, settings, entry)
        with timed("write"):
            _write(grown, task.output, options, stage, entry)
        if task.preview:
            with timed("preview"):
                render_preview(grown, *growth_frames(api.get_settings(grown)), stage(task.preview))


def _write(grown: Grown, output: Path, options: Namespace, stage: Draft, entry: Entry) -> None:
    if output.suffix.lower() == ".blend":
        baked = api.bake_shape_keys(grown) if options.bake else None
        rigged = api.make_rig(grown) if options.rig else None
        entry["warnings"] += [each for made in (baked, rigged) if made for each in made.warnings]
        write_blend(stage(output))
    else:
        if isinstance(grown, api.Scattered):
            work = write_field(grown, output, options.engine, stage)
        else:
            work = write_export(
                grown, output, options.engine, options.rig, api.get_settings(grown), stage
            )
        exported = finish(work)
        baked, rigged = exported.baked, exported.rigged
        entry["warnings"] += exported.warnings
    if baked:
        entry["shape_keys"] = {"keys": baked.keys, "error": baked.error, "bytes": baked.size}
    if rigged:
        entry["rig"] = {
            "bones": rigged.bones,
            "error": rigged.error,
            "mean_error": rigged.mean_error,
        }
