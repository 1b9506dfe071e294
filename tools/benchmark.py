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

from find_blender import blender_command

TOOLS = Path(__file__).resolve().parent
# Each shape at its full size and at a tenth of it.
SHAPES = {"small tree": 1000, "large tree": 10_000_000, "leaf cards": 100_000, "objects": 2000,
          "coil": 1_000_000, "blob": 1_000_000}  # fmt: skip


def measure(folder: str, *arguments: Any, window: bool = False) -> dict[str, float]:
    start = (
        ["xvfb-run", "-a", *blender_command()] if window else [*blender_command(), "--background"]
    )
    script = [
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
        TOOLS / "benchmark_in_blender.py",
    ]
    done = subprocess.run(
        [*start, *script, "--", *map(str, arguments)], cwd=folder, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stdout[-2000:] + done.stderr[-2000:])
    return json.loads((Path(folder) / "figures.json").read_text())


def against_peers() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours = measure(folder, "peers")
        tree = dict(np.load(Path(folder) / "tree.npz"))
    times = []
    for _ in range(5):
        mesh, started = (
            trimesh.Trimesh(tree["points"], tree["triangles"], process=False),
            time.perf_counter(),
        )
        skeletor.skeletonize.by_wavefront(mesh, waves=1, progress=False)
        times.append(time.perf_counter() - started)
    peer = float(np.median(times))
    print(
        f"A fused tree of {len(tree['points']):,} vertices; medians of five runs, and the "
        "mean frame.\n"
    )
    print("| | Growth | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    for name, theirs, goal in (
        ("build_skeleton", peer, 0.5),
        ("grow", peer, 2),
        ("frame", ours["recipe"], 0.1),
    ):
        print(
            f"| {name} | {ours[name]:.3f} s | {theirs:.3f} s | {ours[name] / theirs:.3f} | {goal} |"
        )
    print(
        f"| extra peak memory | {ours['memory'] / len(tree['points']):.0f} bytes a "
        "vertex | | | 400 |"
    )


def width(names: list[str]) -> None:
    table: dict[str, dict[str, str]] = {}
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            tenth = (
                measure(folder, "features", name, SHAPES[name] // 10) if SHAPES[name] > 1000 else {}
            )
            full = measure(folder, "features", name, SHAPES[name])
            full |= measure(folder, "panel", window=True)
        for row, value in full.items():
            shown = (
                f"{value / 1e6:.0f} MB"
                if "memory" in row
                else f"{value:,}"
                if row == "vertices"
                else f"{value:.3g}"
            )
            table.setdefault(row, {})[name] = shown + (
                f" ({value / tenth[row]:.1f}x)" if tenth.get(row) else ""
            )
    print("Seconds, and in brackets the ratio to a shape a tenth the size.\n")
    print(f"| | {' | '.join(names)} |\n{'|---' * (len(names) + 1)}|")
    for row, cells in table.items():
        print(f"| {row} | {' | '.join(cells.get(name, 'refused') for name in names)} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["width"]:
        width(sys.argv[2:] or list(SHAPES))
    else:
        against_peers()
