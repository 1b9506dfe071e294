"""The command line, run in this Blender. tests/system starts it as a program."""

import json
import re
import shutil

import bpy
import pytest

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.batch import main
from looking import FIRST, LAST, assert_grows, grown, triangles
from truth import area

pytestmark = pytest.mark.usefixtures("coarse")

WRITERS = {
    "blend": lambda path: bpy.ops.wm.save_as_mainfile(filepath=path, copy=True),
    "glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    "gltf": lambda path: bpy.ops.export_scene.gltf(filepath=path, export_format="GLTF_SEPARATE"),
    "fbx": lambda path: bpy.ops.export_scene.fbx(filepath=path),
    "obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    "ply": lambda path: bpy.ops.wm.ply_export(filepath=path, ascii_format="text." in path),
    "stl": lambda path: bpy.ops.wm.stl_export(filepath=path, ascii_format="text." in path),
}


@pytest.fixture
def write(tmp_path):
    def write(name):
        objects.empty_scene()
        objects.paint(objects.add(awkward.POLE, "pole"), "bark", (1, 0, 0))
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        WRITERS[path.suffix[1:]](str(path))
        return path

    return write


def run(*arguments):
    return main([str(argument) for argument in arguments])


def complaints(capsys):
    return [line for line in capsys.readouterr().err.splitlines() if line.startswith("growth:")]


@pytest.mark.parametrize("kind", WRITERS)
def test_each_kind_of_file_under_an_awkward_name(write, tmp_path, kind):
    source = write(f"in.{kind}")
    finished = triangles(LAST)
    source = source.rename(tmp_path / f'it\'s a "树" [1].{kind.upper()}')
    assert run(source, "-o", tmp_path / "new/成长 #1.blend", "--frames", FIRST, LAST) == 0
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["成长 #1.blend"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "new/成长 #1.blend"))
    assert_grows(finished)


@pytest.mark.parametrize("name", ["in.obj", "text.ply", "text.stl"])
def test_text_with_crlf_and_no_mtl(write, tmp_path, name):
    source = write(name)
    finished = triangles(LAST)
    source.write_bytes(source.read_bytes().replace(b"\n", b"\r\n"))
    source.with_suffix(".mtl").unlink(missing_ok=True)
    assert run(source, "-o", tmp_path / "out.blend", "--frames", FIRST, LAST) == 0
    assert_grows(finished)


def with_commas(data):
    return re.sub(rb"(?<=[ \n-]\d)\.(?=\d\d)", b",", data)


def from_first_vertex(data):
    return data[data.index(b"\nv ") + 1 :]


def with_meshopt(data):
    model = json.loads(data)
    model["extensionsRequired"] = model["extensionsUsed"] = ["EXT_meshopt_compression"]
    model["buffers"] = [{"byteLength": 4}]
    return json.dumps(model).encode()


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("in.obj", with_commas, "decimal commas"),
        ("in.obj", lambda data: b"\xef\xbb\xbf" + from_first_vertex(data), "byte order mark"),
        ("in.obj", lambda data: data.replace(b"\n", b"\r"), "CR alone"),
        ("in.obj", lambda data: data.decode().encode("utf-16"), "UTF-16"),
        ("text.ply", with_commas, "decimal commas"),
        ("text.ply", lambda data: data.replace(b"\n", b" \n"), "end in spaces"),
        ("text.ply", lambda data: data.replace(b"\n0", b"\n\n0", 1), "blank line"),
        ("text.stl", with_commas, "decimal commas"),
        ("text.stl", lambda data: data[: len(data) * 9 // 10], "cut off before its last line"),
        ("in.gltf", with_meshopt, "meshopt compression"),
    ],
)
def test_a_file_that_blender_misreads_gets_its_cause(write, tmp_path, capsys, name, spoil, cause):
    source = write(name)
    source.write_bytes(spoil(source.read_bytes()))
    assert run(source, "-o", tmp_path / "out.blend") == 1
    assert cause in complaints(capsys)[0]


def test_a_byte_order_mark_before_a_comment_does_no_harm(write, tmp_path):
    source = write("in.obj")
    finished = triangles(LAST)
    source.write_bytes(b"\xef\xbb\xbf" + source.read_bytes())
    assert run(source, "-o", tmp_path / "out.blend", "--frames", FIRST, LAST) == 0
    assert_grows(finished)


def test_a_missing_texture_is_named(write, tmp_path, capsys):
    source = write("in.obj")
    with source.with_suffix(".mtl").open("a") as file:
        file.write("map_Kd lost bark.png\n")
    assert run(source, "-o", tmp_path / "out.blend") == 0
    assert 'growth: warning: The texture "lost bark.png" is missing' in capsys.readouterr().out


def test_an_output_that_appears_meanwhile_is_kept(write, tmp_path, capsys):
    source, target = write("in.stl"), tmp_path / "out.blend"
    bpy.app.handlers.save_post.append(
        bpy.app.handlers.persistent(lambda *_: target.write_text("theirs"))
    )
    try:
        assert run(source, "-o", target) == 1
    finally:
        bpy.app.handlers.save_post.pop()
    assert "exists already" in complaints(capsys)[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.stl", "out.blend"]
    assert target.read_text() == "theirs"


def test_another_name_of_the_input_is_never_replaced(write, tmp_path, capsys):
    """A hard link is to the code what another case is on a disk that ignores case."""
    source = write("tree.glb")
    (other := tmp_path / "TREE.glb").hardlink_to(source)
    assert run(source, "-o", other, "--overwrite") == 2
    assert "is an input" in complaints(capsys)[0]


@pytest.mark.parametrize("share", [0, 0.3])
@pytest.mark.parametrize("kind", WRITERS)
def test_an_empty_or_cut_off_file_gets_one_line(write, tmp_path, capsys, kind, share):
    source = write(f"in.{kind}")
    source.write_bytes(source.read_bytes()[: int(share * source.stat().st_size)])
    assert run(source, "-o", tmp_path / "new/out.blend") == 1
    (line,) = complaints(capsys)
    assert source.name in line
    assert "Unexpected" not in line
    assert not (tmp_path / "new").exists()


def test_a_folder_goes_on_past_a_bad_file_and_resumes(write, tmp_path):
    write("in/a.obj"), write("in/a.stl"), write("other/a.obj"), write("in/z.ply")
    (tmp_path / "in/b.glb").write_text("not a model")
    arguments = [
        tmp_path / "in",
        tmp_path / "other",
        "-o",
        tmp_path / "out",
        "--report",
        tmp_path / "report.json",
    ]

    def entries():
        return json.loads((tmp_path / "report.json").read_text())["inputs"]

    assert run(*arguments) == 1
    assert [entry["outcome"] for entry in entries()] == [
        "grown",
        "grown",
        "failed",
        "grown",
        "grown",
    ]
    assert len(list((tmp_path / "out").iterdir())) == 4
    assert entries()[0]["counts"] == {
        "objects": 1,
        "vertices": len(awkward.POLE.points),
        "splines": 1,
    }
    assert set(entries()[0]["seconds"]) == {"load", "grow", "write"}
    shutil.move(write("b.glb"), tmp_path / "in/b.glb")
    assert run(*arguments, "--skip-existing") == 0
    assert [entry["outcome"] for entry in entries()] == [
        "skipped",
        "skipped",
        "grown",
        "skipped",
        "skipped",
    ]


def test_files_are_replaced_only_when_asked_and_inputs_never(write, tmp_path, capsys):
    source, target = write("in.blend"), tmp_path / "out.blend"
    target.write_text("theirs")
    assert run(source, "-o", target) == 1
    assert target.read_text() == "theirs"
    assert run(source, "-o", target, "--overwrite") == 0
    (link := tmp_path / "link.blend").symlink_to(source)
    assert run(source, "-o", link, "--overwrite") == 2
    assert run(tmp_path, "-o", tmp_path, "--overwrite") == 2
    assert ["exists" in line or "is an input" in line for line in complaints(capsys)] == [True] * 3


def test_a_new_folder_with_a_dot_in_its_name_takes_output_and_report(write, tmp_path):
    assert run(write("in.stl"), "-o", f"{tmp_path}/v1.2/", "--report", tmp_path / "log/r.json") == 0
    assert (tmp_path / "v1.2/in.blend").exists()
    assert (tmp_path / "log/r.json").exists()


def test_objects_settings_and_baking(tmp_path, leafy):
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "in.blend"))
    options = [
        "--objects",
        "Wood",
        "--style",
        "inflate",
        "--no-find-leaves",
        "--frame-end",
        30,
        "--bake",
    ]
    assert run(source, "-o", tmp_path / "out.blend", *options) == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    wood, leaves = bpy.data.objects["Wood"], bpy.data.objects["Leaves"]
    assert api.status(wood) is api.Status.BAKED
    assert api.get_settings(wood).items() >= {"style": "INFLATE", "find_leaves": False}.items()
    assert grown(leaves, FIRST).all()
    assert grown(wood, 30).all()


def test_an_inputs_scripts_are_not_run(pole, tmp_path):
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    script.use_module = True
    bpy.ops.wm.save_as_mainfile(filepath=str(source := tmp_path / "in.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(source), use_scripts=True)
    (tmp_path / "ran").unlink()
    assert run(source, "-o", tmp_path / "out.blend") == 0
    assert not (tmp_path / "ran").exists()
    assert area(triangles(FIRST)) < 1e-6


@pytest.mark.parametrize(
    "arguments",
    [
        ["-o", "out.abc"],
        ["-o", "out.fbx", "--engine", "godot"],
        ["-o", "out.blend", "--girth", "7"],
        ["-o", "out.blend", "--format", "fbx"],
        ["-o", "out.blend", "--report", "out.blend"],
        ["-o", "out.blend", "--frames", "-10", "20"],
        [],
    ],
)
def test_bad_usage_gets_one_line(write, capsys, arguments):
    assert run(write("in.stl"), *arguments) == 2
    assert len(complaints(capsys)) == 1


def test_the_report_has_the_warnings_of_a_bake_and_of_a_field(tmp_path, pole):
    pole.modifiers.new("fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    pole.particle_systems[0].settings.count = 5
    WRITERS["blend"](source := str(tmp_path / "furry.blend"))
    objects.empty_scene()
    objects.add(shapes.sheet(2), "ground")
    WRITERS["obj"](ground := str(tmp_path / "ground.obj"))
    common = "-o", tmp_path / "out.blend", "--report", tmp_path / "report.json", "--overwrite"
    for step in (["--bake"], ["--scatter", ground]):
        assert run(source, *common, "--frames", 1, 3, *step) == 0
        (entry,) = json.loads((tmp_path / "report.json").read_text())["inputs"]
        assert ["hair" in each for each in entry["warnings"]] == [True]
