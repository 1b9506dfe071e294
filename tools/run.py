#!/usr/bin/env python3
"""The project's commands. Each finds or makes the Blender that it needs."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import releases
from find_blender import CACHE, SUITES, blender_command, private_program

PROJECT = Path(__file__).resolve().parent.parent
HEADLESS = ["--background", "--factory-startup", "--python-exit-code", "1"]


def in_blender(script: str, *arguments: str | Path, options: Sequence[str] = ()) -> int:
    command = [
        *blender_command(),
        *HEADLESS,
        *options,
        "--python",
        PROJECT / script,
        "--",
        *arguments,
    ]
    return subprocess.run(command).returncode


def demo(arguments: list[str]) -> int:
    """Grow a generated tree, or the file named; write growth_demo.blend and growth_demo.png."""
    with tempfile.TemporaryDirectory() as folder:
        if not arguments or arguments[0].startswith("-"):
            arguments = [str(Path(folder) / "tree.blend"), *arguments]
            if failed := in_blender("tools/demo_tree.py", arguments[0]):
                return failed
        defaults = [
            "-o",
            "growth_demo.blend",
            "--preview",
            "png",
            "--frames",
            "1",
            "120",
            "--overwrite",
        ]
        return in_blender("growth_addon/__main__.py", arguments[0], *defaults, *arguments[1:])


def test(arguments: list[str]) -> int:
    """Run pytest inside Blender's Python, on several cores unless `--jobs 1` is given."""
    # Where each core has a process of its own, Blender's threads would only get in the way.
    threads = [] if any(each.startswith("--jobs") for each in arguments) else ["--threads", "1"]
    return in_blender("tools/pytest_in_blender.py", CACHE, *arguments, options=threads)


def try_releases(arguments: list[str]) -> int:
    """Run the main jobs and the stored-work tests on releases of PyPI's `bpy` (needs Debian)."""
    return releases.main(arguments)


def benchmark(arguments: list[str]) -> int:
    """Measure `peers` (the default), `accuracy`, `crowds` or `width [SUBJECT...]`."""
    peers = CACHE / "peers"
    if not (peers / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", peers], check=True)
        subprocess.run([peers / "bin/pip", "install", "-q", "skeletor[fast]==1.8.*"], check=True)
        (peers / "ready").touch()
    return subprocess.run(
        [peers / "bin/python", "-m", "benchmarks.report", *arguments], cwd=PROJECT / "tools"
    ).returncode


def build_zip(arguments: list[str]) -> int:
    """Build and validate the extension in dist/, or at the path given."""
    target = Path(arguments[0] if arguments else PROJECT / "dist" / "growth.zip").absolute()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        # An extension has its __init__.py beside the manifest.
        shutil.copytree(PROJECT / "growth_addon", folder, dirs_exist_ok=True)
        for name in ("blender_manifest.toml", "LICENSE"):
            shutil.copy(PROJECT / name, folder)
        extension = [*blender_command(), "--factory-startup", "--command", "extension"]
        built = subprocess.run(
            [*extension, "build", "--source-dir", folder, "--output-filepath", target]
        )
    return built.returncode or subprocess.run([*extension, "validate", target]).returncode


def private(arguments: list[str]) -> int:
    """Print the path of a private Blender on Debian: `trixie` has 4.3, `sid` the newest."""
    parser = argparse.ArgumentParser(prog="run.py private")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("program", nargs="?", default="blender", choices=("blender", "godot"))
    options = parser.parse_args(arguments)
    print(private_program(options.suite, options.program))
    return 0


def pictures(arguments: list[str]) -> int:
    """Make the manual's pictures again, or those named (needs ImageMagick)."""
    with tempfile.TemporaryDirectory() as scratch:
        if failed := in_blender("tools/pictures.py", scratch, *arguments):
            return failed
        for folder in Path(scratch).iterdir():
            *frames, last = sorted(folder.glob("*.png"))
            target = PROJECT / "docs/images" / folder.name
            if folder.name == "growth":
                timing = ["-delay", "9", *frames, "-delay", "150", last]
                small = ["-fuzz", "4%", "-layers", "Optimize", "+dither", "-colors", "96", "+remap"]
                command = [*timing, *small, f"{target}.gif"]
            else:
                command = [*frames, last, "+append", "-strip", "-quality", "82", f"{target}.jpg"]
            subprocess.run(["convert", *command], check=True)
    return 0


COMMANDS = {"demo": demo, "test": test, "zip": build_zip, "benchmark": benchmark,
            "releases": try_releases, "private": private, "pictures": pictures}  # fmt: skip

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(
            "\n".join(f"run.py {name:10} {command.__doc__}" for name, command in COMMANDS.items())
        )
    sys.exit(COMMANDS[sys.argv[1]](sys.argv[2:]))
