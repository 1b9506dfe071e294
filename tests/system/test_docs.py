"""The manual's commands and code samples run, and its tables are true."""

import os
import re
import shutil
from pathlib import Path

import pytest

from growth_addon.settings import SETTINGS

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# CI runs the tests itself, and benchmarks have no place in them.
ELSEWHERE = ("tools/run.py test", "tools/run.py benchmark")


def samples(language):
    found = [
        re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S) for page in PAGES
    ]
    return [sample for page in found for sample in page]


COMMANDS = [line for sample in samples("sh") for line in sample.splitlines()]


@pytest.fixture(scope="module")
def clone(tmp_path_factory, tree_file, blender, python_in_blender):
    """A copy of the project, with the files that the samples name and `blender` on the path."""
    folder = tmp_path_factory.mktemp("docs") / "clone"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "growth_demo*"))
    for name in ("models", "bin"):
        (folder / name).mkdir()
    for name in ("tree.glb", "models/oak.glb", "models/ash.glb"):
        shutil.copy(tree_file, folder / name)
    (folder / "bin/blender").write_text(f'#!/bin/sh\nexec "{shutil.which(blender)}" "$@"\n')
    (folder / "bin/blender").chmod(0o755)
    python_in_blender("import farm_scene", cwd=folder)
    (folder / "farm.blend").rename(folder / "shot.blend")
    return folder


@pytest.mark.parametrize("command", [c for c in COMMANDS if not any(e in c for e in ELSEWHERE)])
def test_a_command_runs_and_writes_something(run, clone, installed, command):
    before = set(clone.iterdir())
    run(
        "bash",
        "-c",
        command,
        cwd=clone,
        env=installed | {"PATH": f"{clone / 'bin'}:{os.environ['PATH']}"},
    )
    assert set(clone.iterdir()) > before


@pytest.mark.parametrize("code", samples("python"), ids=lambda code: code.splitlines()[-1][:30])
def test_a_script_runs(python_in_blender, tmp_path, code):
    assert "Traceback" not in python_in_blender(code, cwd=tmp_path)


def test_the_controls_page_matches_the_settings():
    rows = dict(
        re.findall(r"^\| `(\w+)` (.*)", (ROOT / "docs/controls.md").read_text("utf-8"), re.M)
    )
    assert rows.keys() == SETTINGS.keys()
    for name, setting in SETTINGS.items():
        assert setting.tooltip in rows[name]
        if isinstance(setting.default, float):
            assert f"| {setting.low:,} to {setting.high:,} | {setting.default} |" in rows[name]


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
