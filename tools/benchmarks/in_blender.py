"""Run one measurement, and write figures.json into the current folder: -- JOB [ARGUMENT...]."""

import json
import sys
from pathlib import Path

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[1:3]]
import growth_addon
import objects
from benchmarks import crowds, peers, width, window

JOBS = {
    "peers": peers.measure,
    "errors": peers.errors,
    "cards": crowds.cards,
    "leaf objects": crowds.leaf_objects,
    "plants of a field": crowds.field,
    "one plant": crowds.one_plant,
    "keyed leaves": crowds.keyed_leaves,
    "width": width.measure,
    "old file": width.old_file,
}


def report(figures: dict[str, float]) -> None:
    Path("figures.json").write_text(json.dumps(figures))


growth_addon.register()
job, *arguments = sys.argv[sys.argv.index("--") + 1 :]
if job == "window":
    window.measure(report)
else:
    objects.empty_scene()
    report(JOBS[job](*arguments))
