"""Batch as a program, on a farm, and in tight places."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PLAYS = """
import looking
from truth import area
assert not hasattr(bpy.types, "GROWTH_OT_grow")
first, middle, last = (area(looking.triangles(frame)) for frame in (1, 31, 61))
assert first < 1e-6 and 0.1 < middle / last < 0.9, (first, middle, last)
"""
SAVES_EACH_KIND = """
import objects, scenes, shapes
from growth_addon import api
objects.empty_scene()
limb = shapes.rod((0, 0, 0), (0, 0, 4), 0.1)
for name in ("mirror", "subdivision", "node leaves", "particle leaves", "text", "metaballs"):
    before = set(bpy.context.scene.objects)
    scenes.SCENES[name](objects.add(shapes.tube(limb), name))
    api.grow(set(bpy.context.scene.objects) - before)
cards = [objects.add(shapes.leaves([limb], 1, 0.6, seed)) for seed in range(220)]
api.grow([objects.add(shapes.tube(limb), "joined"), *cards])
bpy.ops.wm.save_as_mainfile(filepath="kinds.blend")
"""
SAVES_DERIVED_DATA = """
import garden, objects, shapes, studio
from growth_addon import api
objects.empty_scene(9)
def flower(name):
    parts = studio.plant(garden.flower(petals=5, rings=1), name)
    parts[0].modifiers.new("mine", "SOLIDIFY")
    parts[1].modifiers.new("mine", "SHRINKWRAP").target = parts[0]
    for obj in parts:
        obj.data.normals_split_custom_set([(0, 0, 1)] * len(obj.data.loops))
        obj.location.x = 9 * len(bpy.data.actions)
    return api.grow(parts, tint=True, detail=0.3)
api.make_rig(flower("Rigged"), max_bones=6)
api.bake_shape_keys(flower("Baked"), max_keys=3)
ground, walker = objects.add(shapes.sheet(3), "Ground"), objects.link("Walker", None)
ground.modifiers.new("mine", "SUBSURF")
walker.keyframe_insert("location")
api.scatter(flower("Scattered"), ground, count=3, source=walker)
bpy.ops.wm.save_as_mainfile(filepath="derived.blend")
"""
NOTHING_LOOKS_EDITED = """
from growth_addon import api
found = {obj: api.status(obj) for obj in bpy.context.visible_objects if api.status(obj)}
assert {each.name for each in found.values()} == {"GROWING", "BAKED", "RIGGED"}, found
api.remove(found)
left = [each.name for each in (*bpy.data.objects, *bpy.data.materials) if "growth_record" in each]
assert not left and not any(each.use_fake_user for each in bpy.data.materials), left
"""
IS_UP_TO_DATE = """
from growth_addon import api
found = {obj.name: api.status(obj) for obj in bpy.context.visible_objects}
assert len(found) > 14 and set(found.values()) == {api.Status.GROWING}, found
"""


@pytest.fixture
def batch(blender, project):
    return (
        blender,
        "--background",
        "--factory-startup",
        "--python",
        project / "growth_addon/__main__.py",
        "--",
    )


def complaints(printed):
    assert "Traceback" not in printed
    return [line for line in printed.splitlines() if line.startswith("growth: error:")]


def test_failure_exits_non_zero_with_one_line(run, batch, tmp_path):
    (tmp_path / "bad.glb").write_text("not a model")
    (line,) = complaints(run(*batch, "bad.glb", "-o", "out.blend", cwd=tmp_path, code=1))
    assert "bad.glb" in line


@pytest.mark.parametrize("output", ["out.blend", "out.glb", "out.fbx"])
@pytest.mark.parametrize("mount", [("--remount-ro",), ()], ids=["read-only", "full"])
def test_a_folder_that_takes_no_file(run, batch, tree_file, tmp_path, mount, output):
    sandbox = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--size",
        8192,
        "--tmpfs",
        tmp_path,
        *(mount and (*mount, tmp_path)),
    ]
    script = '"$@"; code=$?; echo "left: [$(ls -A "$0")]"; exit $code'
    printed = run(
        *sandbox,
        "sh",
        "-c",
        script,
        tmp_path,
        *batch,
        tree_file,
        "-o",
        tmp_path / output,
        "--frames",
        1,
        5,
        code=1,
    )
    (line,) = [line for line in printed.splitlines() if line.startswith("growth: error:")]
    assert f'{output}" could not be written' in line
    assert "left: []" in printed


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_folder_and_leaves_no_debris(batch, tree_file, tmp_path, number):
    (tmp_path / "in").mkdir()
    for index in range(20):
        shutil.copy(tree_file, tmp_path / f"in/{index}.glb")
    command = [*batch, tmp_path / "in", "-o", (out := tmp_path / "out"), "--format", "glb"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (len(list(out.glob("*"))) > 1 and list(out.glob(".growth*"))):
            assert process.poll() is None
            time.sleep(0.01)
        # A private Blender runs inside a sandbox process.
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.kill(int(children[0]) if children else process.pid, number)
    assert process.returncode == 128 + number
    assert 1 <= len(names := os.listdir(out)) <= 3
    assert not [name for name in names if name.startswith(".")]


def test_previews_show_the_growth(run, batch, tree_file, tmp_path):
    run(*batch, tree_file, "-o", "a.blend", "--preview", cwd=tmp_path)
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("L"))
    covered = [(moment < 200).sum() for moment in np.split(pixels, 7, axis=1)]
    assert 0 < covered[0] < covered[3] < covered[6]
    run(*batch, tree_file, "-o", "b.glb", "--preview", "b#.mp4", "--frames", 1, 4, cwd=tmp_path)
    assert b"ftyp" in (tmp_path / "b#.mp4").read_bytes()[:12]


def test_a_saved_file_plays_without_the_add_on_or_scripts(
    run, batch, python_in_blender, tree_file, tmp_path
):
    run(*batch, tree_file, "-o", tmp_path / "out.blend", "--frames", 1, 61)
    python_in_blender(PLAYS, "--disable-autoexec", tmp_path / "out.blend")


@pytest.mark.skipif("OLDER_BLENDER" not in os.environ, reason="needs a second Blender")
def test_a_file_from_an_older_blender_plays_and_is_up_to_date(python_in_blender, tmp_path):
    python_in_blender(SAVES_EACH_KIND, program=os.environ["OLDER_BLENDER"], cwd=tmp_path)
    python_in_blender(PLAYS + IS_UP_TO_DATE, tmp_path / "kinds.blend")


@pytest.mark.skipif("OLDER_BLENDER" not in os.environ, reason="needs a second Blender")
def test_a_newer_blender_is_not_taken_for_the_artists_edits(python_in_blender, tmp_path):
    python_in_blender(SAVES_DERIVED_DATA, program=os.environ["OLDER_BLENDER"], cwd=tmp_path)
    python_in_blender(NOTHING_LOOKS_EDITED, "derived.blend", cwd=tmp_path)


def test_frames_from_separate_processes_match_those_from_one(
    run, blender, python_in_blender, tmp_path
):
    python_in_blender("import farm_scene", cwd=tmp_path)
    render = (blender, "-b", "farm.blend", "-o")
    run(*render, "//one/##", "-a", cwd=tmp_path)
    run("parallel", *render, "//many/##", "-f", "{}", ":::", 4, 2, 3, cwd=tmp_path)
    frames = {
        way: [np.asarray(Image.open(path)) for path in sorted((tmp_path / way).iterdir())]
        for way in ("one", "many")
    }
    assert np.array_equal(frames["one"], frames["many"])
    assert not np.array_equal(frames["one"][0], frames["one"][1])


@pytest.mark.parametrize("limit", ["vertices", "objects", "baked size"])
def test_input_past_a_limit_is_refused_under_a_memory_cap(python_in_blender, limit):
    assert "the limit is" in python_in_blender(f"import past_limits; past_limits.refuse({limit!r})")
