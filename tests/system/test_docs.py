"""The manual's commands and code samples run, and its tables are true."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from growth_addon.settings import BRANCH_TIMING, FIELD_SETTINGS, FRAME_PAIR, SETTINGS, Stage

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
# CI runs the tests itself, and benchmarks have no place in them.
ELSEWHERE = ("tools/run.py test", "tools/run.py benchmark")
# What the scripts expect to find: a selected "Tree" with a "Blossom" material, and a "Ground".
SCENE = """
import looking, objects
objects.empty_scene()
bpy.ops.mesh.primitive_plane_add(size=30)
bpy.context.object.name = "Ground"
looking.select(*objects.leafy_tree(leaves=100, levels=2))
bpy.ops.object.join()
bpy.context.object.name, bpy.data.materials["Leaf"].name = "Tree", "Blossom"
"""
CONTROLS = {
    "Live": [s for s in SETTINGS.values() if s.stage is Stage.LIVE],
    "Immediate": [s for s in SETTINGS.values() if s.stage is Stage.DIRECT],
    "On the next Bind": [s for s in SETTINGS.values() if s.stage in (Stage.SKELETON, Stage.BIND)],
    "Baking": [s for s in SETTINGS.values() if s.stage is Stage.BAKE],
    "One branch": BRANCH_TIMING.values(),
    "A field": FIELD_SETTINGS.values(),
}


def read(name):
    return (ROOT / "docs" / name).read_text("utf-8")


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
    hill = "bpy.ops.mesh.primitive_plane_add(size=99)\nbpy.ops.export_scene.gltf(filepath='hill')"
    python_in_blender(f"import farm_scene, objects\nobjects.empty_scene()\n{hill}", cwd=folder)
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
    assert "Traceback" not in python_in_blender(SCENE + code, cwd=tmp_path)


def range_and_default(setting):
    if setting.name.startswith("frame_"):
        return "A frame", "The scene's"
    if setting.subtype == FRAME_PAIR:
        return "Two frames, or none", ""
    if setting.choices:
        return ", ".join(setting.choices), setting.default
    words = {bool: "Switch", str: "A name", tuple: "Names"}
    span = words.get(type(setting.default), f"{setting.low:,} to {setting.high:,}")
    return span, "" if setting.default == () else str(setting.default)


@pytest.mark.parametrize("heading", CONTROLS)
def test_the_controls_page_matches_the_settings(heading):
    lines = read("controls.md").split(f"\n## {heading}\n")[1].split("\n## ")[0].splitlines()
    rows = [[c.strip() for c in line.split("|")[1:-1]] for line in lines if line.startswith("| `")]
    wanted = [[f"`{s.name}`", *range_and_default(s), s.tooltip] for s in CONTROLS[heading]]
    assert sorted(rows) == sorted(wanted)


def test_the_batch_page_has_every_option_and_all_of_the_api(python_in_blender, tmp_path):
    code = """
import inspect, json, pathlib
from growth_addon import api
from growth_addon.batch.options import parser
calls = {name: call for name in api.__all__ if inspect.isfunction(call := getattr(api, name))}
found = {
    "usage": parser().format_help(),
    "names": [*api.__all__, *api.Status.__members__],
    "calls": {name: list(inspect.signature(call).parameters) for name, call in calls.items()},
}
pathlib.Path("found.json").write_text(json.dumps(found))
"""
    python_in_blender(code, cwd=tmp_path)
    found, page = json.loads((tmp_path / "found.json").read_text()), read("batch.md")

    def options(text):
        flags = {flag.replace("-", "_") for flag in re.findall(r"--(?:no-)?(\w[\w-]*)", text)}
        return flags - {"help", *SETTINGS, *FIELD_SETTINGS}

    assert options("".join(re.findall(r"^\| `-.*", page, re.M))) == options(found["usage"])
    assert set(found["names"]) <= set(re.findall(r"`(\w+)[`(]", page))
    for name, given in re.findall(r"`(\w+)\(([^`]*)\)`", page.split("### Plants")[1]):
        wanted = [each for each in found["calls"][name] if each != "on_progress"]
        assert re.findall(r"(?:^|, )\**(\w+)", given) == wanted, name


def test_the_architecture_page_names_files_and_entries_that_exist():
    page, homes = read("architecture.md"), (ROOT, ROOT / "growth_addon", ROOT / "tests")
    for path in re.findall(r"`([\w./]+(?:/|\.py|\.md|\.glsl|\.js))`", page):
        assert any((home / path).exists() for home in homes), path
    for name, path in re.findall(r"`(?:\w+\.)?(\w+)` in\s`([\w/]+\.py)`", page):
        assert f"def {name}(" in (ROOT / "growth_addon" / path).read_text("utf-8"), name


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    targets = [(page.parent / name if name else page, anchor) for name, anchor in links]
    broken = [
        (target.name, anchor)
        for target, anchor in targets
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken
