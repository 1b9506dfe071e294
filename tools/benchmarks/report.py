"""Run the benchmarks and print their tables. Started by `run.py benchmark`, which adds skeletor."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import skeletor
import trimesh

import shapes
import truth
from find_blender import blender_command

SCRIPT = Path(__file__).resolve().with_name("in_blender.py")
CROWDS = {"cards": 1_000_000, "leaf objects": 19_000, "plants of a field": 100_000}
SUBJECTS = ("game plant", "leafy tree", "scan")
SEEDS = range(100, 112)
INTERFACES = ("panel", "API", "batch")


def measure(folder: Path, job: str, *arguments: Any) -> dict[str, float]:
    """Each in a Blender of its own, so that none finds memory that another has freed."""
    blender = blender_command()
    start = ["xvfb-run", "-a", *blender] if job == "window" else [*blender, "--background"]
    script = ["--factory-startup", "--python-exit-code", "1", "--python", SCRIPT, "--", job]
    done = subprocess.run(
        [*start, *script, *map(str, arguments)], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    return json.loads((folder / "figures.json").read_text())


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(shown, row))} |")
    print(flush=True)


def shown(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:,.0f}" if value > 99 else f"{value:.2g}"


def by_skeletor(points: Any, triangles: Any) -> tuple[float, Any]:
    """The seconds that it takes, and the skeleton."""
    mesh = trimesh.Trimesh(points, triangles, process=False)
    started = time.perf_counter()
    skeleton = skeletor.skeletonize.by_wavefront(mesh, waves=1, progress=False)
    return time.perf_counter() - started, skeleton


def skeletor_off_axis(limbs: list[shapes.Limb]) -> float:
    shape = shapes.tubes(limbs).triangulated()
    skeleton = by_skeletor(shape.points, shape.faces)[1]
    references = skeleton.vertices[skeleton.mesh_map]
    return truth.accuracy(limbs, shape.points, references, np.zeros(len(references)))[0]


def peers(folder: Path) -> None:
    ours, tree = measure(folder, "peers"), dict(np.load(folder / "tree.npz"))
    peer = float(np.median([by_skeletor(**tree)[0] for _ in range(5)]))
    pairs = {
        "Skeleton, against skeletor": (ours["build_skeleton"], peer),
        "The whole of Grow, against skeletor": (ours["grow"], peer),
        "A default frame, against the recipe": (ours["default"], ours["recipe"]),
        "An Extend frame, against the recipe": (ours["extend"], ours["recipe"]),
        "A frame with custom normals, against smooth ones": (ours["custom"], ours["smooth"]),
        "The same, against a frame with no normals read": (ours["custom"], ours["default"]),
    }
    print(f"{len(tree['points']):,} vertices. Grow's extra peak memory is {ours['memory']:.0f}")
    print(f"bytes a vertex, and an engine's data and texture {ours['engine']:.1f}.\n")
    rows = [[name, first, second, first / second] for name, (first, second) in pairs.items()]
    print_table(["", "Seconds", "Against", "Ratio"], rows)


def accuracy(folder: Path) -> None:
    rows = []
    for kind, limbs in truth.KNOWN.items():
        ours = [measure(folder, "errors", kind, seed) for seed in SEEDS]
        theirs = max(skeletor_off_axis(limbs(seed)) for seed in SEEDS)
        rows.append([kind, *(max(each[name] for each in ours) for name in ours[0]), theirs])
    print_table(["", *ours[0], "skeletor, off axis"], rows)


def crowds(folder: Path) -> None:
    rows = []
    for job, count in CROWDS.items():
        tenth, full = (measure(folder, job, each) for each in (count // 10, count))
        rows += [
            [
                f"{count:,} {job}: {name}",
                tenth[name],
                full[name],
                full[name] / max(tenth[name], 1e-9),
            ]
            for name in full
        ]
    print_table(["", "A tenth", "All", "Ratio"], rows)
    keyed = measure(folder, "keyed leaves", 2000)
    print(f"A frame of one of the field's plants: {shown(measure(folder, 'one plant')['frame'])}")
    print(
        f"2,000 keyed leaves: {shown(keyed['before'])} before Grow, {shown(keyed['after'])} after\n"
    )


def width(folder: Path, *subjects: str) -> None:
    table: dict[str, list[str]] = {}
    for subject in subjects or SUBJECTS:
        figures = measure(folder, "width", subject) | measure(folder, "window")
        for feature in dict.fromkeys(name.split("/")[0] for name in figures):
            names = [feature, *(f"{feature}/{way}" for way in INTERFACES)]
            cell = " / ".join(shown(figures[name]) for name in names if name in figures)
            if writer := figures.get(f"{feature}/writer"):
                cell += f" ({figures[f'{feature}/API'] / writer:.1f}x)"
            table.setdefault(feature, []).append(cell)
    print_table(["", *(subjects or SUBJECTS)], [[name, *cells] for name, cells in table.items()])
    old = measure(folder, "old file")
    print(f"A file of format 1: opening {shown(old['open'])}, first edit {shown(old['edit'])}")


if __name__ == "__main__":
    part, *arguments = sys.argv[1:] or ["peers"]
    with tempfile.TemporaryDirectory() as scratch:
        parts = {"peers": peers, "accuracy": accuracy, "crowds": crowds, "width": width}
        parts[part](Path(scratch), *arguments)
