"""Try the add-on on releases of PyPI's `bpy`, one at a time, with warnings as errors."""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from find_blender import CACHE
from find_bpy import RELEASES, python_command

PROJECT = Path(__file__).resolve().parent.parent
_MAIN_JOBS, _STORED_WORK = "test_main_jobs", "test_stored_work"
# The module crashes as Python shuts down if any property had a callback, so this leaves at once.
_START = """
import os, pathlib, sys
import bpy, numpy, pytest
pathlib.Path(sys.argv[1]).write_text(f"{bpy.app.version_string.split()[0]} {numpy.__version__}")
os._exit(pytest.main(sys.argv[2:]))
"""
Row = dict[str, str]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="run.py releases", description=__doc__, epilog="Other options go to pytest."
    )
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(RELEASES)}; by default, all")
    first_option = next((at for at, each in enumerate(arguments) if each.startswith("-")), None)
    for_pytest = [] if first_option is None else arguments[first_option:]
    if {"-h", "--help"} & set(for_pytest):
        parser.parse_args(["--help"])
    names = parser.parse_args(arguments[:first_option]).names or list(RELEASES)
    if unknown := set(names) - set(RELEASES):
        parser.error(f"{', '.join(unknown)} is none of {', '.join(RELEASES)}")
    rows = [_try_release(name, for_pytest) for name in names]
    print(_table(rows))
    return int(any(row["result"] != "passed" for row in rows))


def _try_release(name: str, for_pytest: list[str]) -> Row:
    python, started = python_command(name), time.monotonic()
    print(f"Trying bpy {name}.", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        versions, report = Path(folder, "versions"), Path(folder, "report.xml")
        tests = [f"tests/blender/{module}.py" for module in (_MAIN_JOBS, _STORED_WORK)]
        options = ["-W", "error", f"--junitxml={report}", *for_pytest]
        # Compiling is slow under emulation, so its result is kept, outside the project.
        environment = os.environ | {
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
            "BLENDER_USER_RESOURCES": folder,
        }
        code = subprocess.run(
            [*python, "-uc", _START, versions, *tests, *options], cwd=PROJECT, env=environment
        ).returncode
        bpy, numpy = versions.read_text().split() if versions.exists() else (name, "-")
        return {
            "bpy": bpy,
            "Python": RELEASES[name].python,
            "numpy": numpy,
            "result": "passed" if code == 0 else "FAILED" if report.exists() else "CRASHED",
            "seconds": f"{time.monotonic() - started:.0f}",
            **(_outcomes(report) if report.exists() else {}),
        }


def _outcomes(report: Path) -> Row:
    """A column for each main job, and one for all of the stored work."""
    passed: dict[str, list[bool]] = {}
    for case in ElementTree.parse(report).iter("testcase"):
        is_job = case.attrib["classname"].endswith(_MAIN_JOBS)
        column = case.attrib["name"].removeprefix("test_") if is_job else "stored work"
        faults = [child for child in case if child.tag in ("failure", "error", "skipped")]
        passed.setdefault(column, []).append(not faults)
    return {column: f"{sum(each)}/{len(each)}" for column, each in passed.items()}


def _table(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, *([row.get(column, "-") for column in columns] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
