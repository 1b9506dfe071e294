"""Presets, marks, rigs and fields from the command line."""

import json

import bpy
import numpy as np
import pytest

import objects
import scenes
import shapes
from glb import read_glb
from growth_addon import api, presets
from growth_addon.batch import main
from looking import grown, points_of, triangles
from truth import area

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")

END = 9
FIELD = ["--scatter", "Ground", "--count", 200]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run on the open scene. Gives the report's entry, or the complaint if it is to fail."""
    monkeypatch.chdir(tmp_path)

    def run(*options, output="out.blend", code=0):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"), copy=True)
        arguments = ["in.blend", "-o", output, "--frames", 1, END, "--report", "report.json"]
        exit_code = main([str(each) for each in (*arguments, *options)])
        complaints = [s for s in capsys.readouterr().err.splitlines() if s.startswith("growth:")]
        assert (exit_code, len(complaints)) == (code, bool(code)), complaints
        if code:
            assert not (tmp_path / output).exists()
            return complaints[0]
        if output.endswith(".blend"):
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / output))
        return json.loads((tmp_path / "report.json").read_text())["inputs"][0]

    return run


@pytest.fixture
def sapling():
    return objects.leafy_tree(leaves=20, levels=1)


@pytest.fixture
def meadow(sapling):
    objects.add(shapes.tube(shapes.rod((9, 0, 0), (9, 0, 2), 0.1, 4), 4), "Reed")
    ground = objects.add(shapes.sheet(6).moved(scale=30), "Ground")
    west = [v.index for v in ground.data.vertices if v.co.x < -12]
    ground.vertex_groups.new(name="west").add(west, 1, "REPLACE")
    objects.link("Seed", None).location = points_of(ground).max(axis=0)


def instances(frame):
    """For each: its x, its y, its number of faces and its height."""
    bpy.context.scene.frame_set(frame)
    return np.array(
        [
            (*i.matrix_world.translation[:2], len(i.object.data.polygons), i.object.dimensions.z)
            for i in bpy.context.evaluated_depsgraph_get().object_instances
            if i.is_instance
        ]
    )


def test_a_preset_gives_way_to_other_options_and_marks_change_the_parts(run, sapling):
    entry = run("--preset", "Fern", "--curl", 0.25, "--mark-material", "fruit", "Leaf")
    settings, wanted = api.get_settings(bpy.data.objects["Wood"]), presets.values_of("fern")
    assert {name: settings[name] for name in wanted} == pytest.approx(wanted | {"curl": 0.25})
    assert entry["styles"] == [wanted["style"]]
    assert {kind: n for kind, n in entry["parts"].items() if n} == {
        "root": 1,
        "stem": 4,
        "fruit": 20,
    }


def test_groups_mark_a_root_and_a_support(run, pole):
    pole.vertex_groups.new(name="top").add(list(range(400, 410)), 1, "REPLACE")
    pole.vertex_groups.new(name="foot").add([*range(50), 410], 1, "REPLACE")
    run("--mark-group", "root", "top", "--mark-group", "SUPPORT", "foot")
    pole = bpy.data.objects["pole"]
    assert grown(pole, 1)[:50].all()
    assert points_of(pole, 1)[100:400, 2].min() > 3.9


def test_the_material_of_instanced_leaves_can_be_marked(run, pole):
    scenes.node_leaves(pole)
    objects.paint(bpy.data.objects["leaf"], "Berry", (1, 0, 0))
    assert run("--mark-material", "fruit", "Berry")["parts"]["fruit"] == 18


@pytest.mark.parametrize("output", ["out.blend", "out.glb"])
def test_a_rig(run, sapling, tmp_path, output):
    entry = run("--rig", "--max-bones", 8, output=output)
    if output == "out.glb":
        model = read_glb(tmp_path / output)[0]
        assert not any("targets" in each for each in model["meshes"][0]["primitives"])
        bones = model["skins"][0]["joints"]
    else:
        bones = [bone.name for bone in bpy.data.armatures[0].bones if "Handle" not in bone.name]
        assert area(triangles(1)) < 1e-3 * area(triangles(END))
        assert "Remove Rig" in run("--overwrite", output="again.glb", code=1)
    assert entry["rig"]["bones"] == len(bones) == 8
    assert 0 < entry["rig"]["mean_error"] < entry["rig"]["error"] < 0.2


def test_a_baked_output_can_be_an_input(run, sapling):
    for obj in sapling:
        obj.modifiers.new("thick", "SOLIDIFY").thickness = 0.001
    first = run("--bake")
    assert run("--overwrite", output="again.glb")["counts"] == first["counts"]


def test_a_field_has_its_shares_marks_and_source(run, meadow):
    faces = len(bpy.data.objects["Reed"].data.polygons)
    entry = run(*FIELD, "--shares", 4, 1, "--source", "Seed", "--mark-material", "petal", "Leaf")
    assert entry["field"] == {"ground": "Ground", "plants": ["Reed", "Wood"]}
    assert (entry["parts"]["petal"], len(entry["styles"])) == (20, 2)
    every, early = instances(END), instances(4)
    assert len(every) == 200
    assert (every[:, 2] == faces).mean() == pytest.approx(0.8, abs=0.08)
    assert early[early[:, 3] > 0.01, :2].sum(axis=1).min() > -15


@pytest.mark.parametrize("wave", [["--wave-group", "west"], ["--wave-direction", 0]])
def test_an_option_of_a_wave_chooses_that_wave(run, meadow, wave):
    run(*FIELD, "--objects", "Reed", "--width", 0, "--raggedness", 0, *wave)
    early = instances(2)
    assert len(early := early[early[:, 3] > 0.01]) > 3
    assert early[:, 0].max() < 0


def test_a_ground_from_a_file(run, tmp_path):
    ground = objects.add(shapes.sheet(2).moved(scale=0.5), "Tile")
    bpy.ops.wm.obj_export(filepath=str(tmp_path / "tile.obj"))
    bpy.data.objects.remove(ground)
    objects.add(shapes.tube(shapes.rod((9, 0, 0), (9, 0, 2), 0.1, 4), 4), "Reed")
    run("--scatter", "tile.obj", "--count", 5, "--engine", "three", output="out.glb")
    (plant,) = json.loads((tmp_path / "out.field.json").read_text())["plants"]
    assert np.abs(np.array(plant["transforms"])[:, 12:15]).max() < 1
    assert len(plant["starts"]) == 5
    assert (tmp_path / plant["model"]).exists()


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--preset", "oak"], 2, "no preset 'oak'. Use one of: fern"),
        (["--mark-material", "twig", "Bark"], 2, "no kind 'twig'"),
        (["--mark-material", "leaf", ""], 2, "--mark-material: it is empty"),
        (["--mark-material", "leaf", "Needle"], 1, 'one of: "Bark", "Leaf"'),
        (["--objects", "Reed", "--mark-group", "root", "top"], 1, 'No plant has the group "top"'),
        (["--rig", "--engine", "godot"], 2, "--rig goes with none"),
        (["--count", 5], 2, "Add --scatter"),
        (["--scatter", ""], 2, "--scatter: it is empty"),
        (["--scatter", "Hill"], 1, 'no object or model file "Hill"'),
        (["--scatter", "Seed"], 1, "Give a mesh to --scatter"),
        (["--scatter", "bad.obj"], 1, 'ground "bad.obj" is at fault. Its numbers have decimal'),
        ([*FIELD, "--objects", "Ground"], 1, 'no plant to scatter on "Ground"'),
        ([*FIELD, "--bake"], 2, "--bake goes with neither"),
        ([*FIELD, "-o", "out.glb"], 2, "Add --engine"),
        ([*FIELD, "--shares", 1], 1, 'in this order: "Reed", "Wood"'),
        ([*FIELD, "--shares", 0, 0], 2, "at least one above 0"),
        ([*FIELD, "--shares", "nan", 1], 2, "numbers of 0 or more"),
        ([*FIELD, "--objects", "Reed", "--source", "Sun"], 1, 'no object "Sun" to be a source'),
        ([*FIELD, "--wave", "group"], 2, "Add --wave-group"),
        ([*FIELD, "--source", "Seed", "--wave-direction", 9], 2, "by direction and by source"),
    ],
)
def test_bad_options_are_named(run, meadow, tmp_path, options, code, message):
    (tmp_path / "bad.obj").write_text("v 0,1 0,2 0,3\n")
    assert message in run(*options, code=code)


@pytest.mark.parametrize("name", ["out.growth.png", "missing/strip.png"])
def test_a_preview_that_has_no_place_of_its_own_is_refused(run, sapling, name):
    assert name in run("--engine", "three", "--preview", name, output="out.glb", code=2)
