"""Exports run for real: in Godot, in Chromium, and through Khronos's tools."""

import json
import os
import shutil
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from glb import read_glb

HERE = Path(__file__).parent
LIVING = ("tree", "flower", "fern")
PLANTS = (
    *LIVING,
    *(f"{name}_windy" for name in LIVING),
    "timed",
    "extended",
    "smoothed",
    "forked",
    "inflated",
)
ENGINES = ("godot", "three", "webgpu")
MOMENTS = (0, 20, 40, 55, 70, 100)
CHROMIUM_FLAGS = """--headless --enable-unsafe-swiftshader --use-angle=swiftshader --no-first-run
    --disable-background-networking --disable-component-update --disable-sync --disable-quic
    --enable-logging=stderr --remote-debugging-port=0"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, python_in_blender, run):
    made = tmp_path_factory.mktemp("engines")
    python_in_blender("import export_plants", cwd=made)
    shutil.copytree(HERE / "scripts", made, dirs_exist_ok=True)
    shutil.copy(HERE / "package.json", made)
    run("npm", "install", "--no-audit", "--no-fund", cwd=made)
    return made


def browse(folder, page):
    """Open a page of the folder in Chromium, and store what it posts until it posts /done."""
    done = threading.Event()

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            (folder / self.path[1:]).write_bytes(
                self.rfile.read(int(self.headers["Content-Length"]))
            )
            self.send_response(204)
            self.end_headers()
            if self.path == "/done":
                done.set()

        def log_message(self, *_):
            pass

    flags = [*CHROMIUM_FLAGS.split(), f"--user-data-dir={folder / 'profile'}"]
    flags += ["--no-sandbox"] * (os.geteuid() == 0)
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server,
        open(folder / "log", "w") as log,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/{page}"
        with subprocess.Popen(
            ["chromium", *flags, address], stderr=log, start_new_session=True
        ) as browser:
            finished = done.wait(150)
            os.killpg(browser.pid, signal.SIGKILL)
        server.shutdown()
    assert finished, [
        line for line in (folder / "log").read_text().splitlines() if "CONSOLE" in line
    ]


@pytest.fixture(scope="module")
def three(folder):
    browse(folder, f"three_shots.html?three,{','.join(PLANTS)}")
    return folder / "three"


@pytest.fixture(scope="module")
def webgpu(folder):
    (folder / "webgpu").mkdir()
    browse(folder, f"three_shots.html?webgpu,{','.join(PLANTS)}")
    return folder / "webgpu"


@pytest.fixture(scope="module")
def godot(folder, run):
    project, program = folder / "godot", os.environ.get("GODOT", "godot")
    (project / "project.godot").write_text("config_version=5\n")
    shutil.copy(HERE / "scripts/godot_shots.gd", project)
    start = (
        "xvfb-run",
        "-a",
        program,
        "--path",
        project,
        "--rendering-driver",
        "opengl3",
        "--audio-driver",
        "Dummy",
    )
    home = {f"XDG_{kind}_HOME": folder / "home" for kind in ("DATA", "CONFIG", "CACHE")}
    printed = run(*start, "--import", env=home) + run(
        *start, "-s", "godot_shots.gd", "--", *PLANTS, env=home, timeout=200
    )
    assert "SCRIPT ERROR" not in printed
    assert "SHADER ERROR" not in printed
    return project


def pixels(path):
    return np.asarray(Image.open(path).convert("RGBA")).astype(int)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def overlaps(shots, name, folder, wanted_name=None):
    """Of the silhouettes at each moment after the first, and whether anything shows on that."""
    shown, wanted = (
        [pixels(place / f"{each}_{moment}.png")[..., 3] > 127 for moment in MOMENTS]
        for place, each in ((shots, name), (folder, wanted_name or name))
    )
    found = np.round(list(map(overlap, shown[1:], wanted[1:])), 3)
    print(shots.name, name, found)
    return found, shown[0].any()


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("engine", ENGINES)
def test_the_engine_shows_what_blender_does(request, folder, engine, plant):
    shots = request.getfixturevalue(engine)
    found, at_first = overlaps(shots, plant, folder)
    assert found.min() >= 0.95
    assert plant in ("forked", "inflated") or not at_first
    if not plant.endswith("windy"):
        grown, plain = (pixels(shots / f"{plant}_{name}.png") for name in (100, "plain"))
        assert np.abs(grown - plain)[grown[..., 3] > 127].mean() < 1
    shadow = pixels(shots / f"{plant}_shadow.png")[..., 0]
    shadow = shadow < shadow.max() * 0.7
    young, old = (pixels(folder / f"{plant}_{moment}.png")[..., 3] > 127 for moment in (70, 100))
    assert overlap(shadow, young) > max(0.6, overlap(shadow, old))


@pytest.mark.parametrize("plant", [*LIVING, "tree_windy"])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_young_plant_is_lit_as_in_blender(request, folder, engine, plant):
    ours, theirs = (
        pixels(place / f"{plant}_55.png") for place in (request.getfixturevalue(engine), folder)
    )
    both = (ours[..., 3] > 127) & (theirs[..., 3] > 127)
    ours, theirs = ((each[both, 1] / 255) ** 2.2 for each in (ours, theirs))
    print(engine, plant, likeness := np.corrcoef(ours, theirs)[0, 1].round(3))
    assert likeness > 0.85


@pytest.mark.parametrize("engine", ENGINES)
def test_a_thousand_instances_show_their_own_stages_from_one_draw_call_each(request, engine):
    shots = request.getfixturevalue(engine)
    assert json.loads((shots / "calls.json").read_text()) == 2  # bark and leaves
    shown = pixels(shots / "crowd.png")[..., 3] > 127
    by_column = [part.sum() for part in np.array_split(shown, 8, axis=1)]
    assert by_column == sorted(set(by_column))
    assert by_column[-1] > 10 * by_column[0]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_field_grows_in_the_same_wave(request, folder, engine):
    found, at_first = overlaps(request.getfixturevalue(engine), "meadow", folder)
    assert found.min() > 0.85
    assert not at_first


@pytest.mark.parametrize("plant", LIVING)
@pytest.mark.parametrize("engine", ["godot", "three"])
def test_a_rig_grows_with_no_shader(request, folder, engine, plant):
    found, at_first = overlaps(request.getfixturevalue(engine), f"{plant}_rig", folder, plant)
    assert found.min() >= 0.85
    assert not at_first


def test_the_preview_page_has_a_slider_that_grows_the_plant(folder):
    page = (
        (folder / "three/tree.html")
        .read_text()
        .replace("https://cdn.jsdelivr.net/npm/three@0.180.0", "/node_modules/three")
    )
    drive = """
      while (!document.querySelector("canvas")) await new Promise((done) => setTimeout(done, 50));
      for (const value of [0, 0.5, 1]) {
        const slider = document.querySelector("input");
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        const body = await (await fetch(document.querySelector("canvas").toDataURL())).blob();
        await fetch(`/page_${value}.png`, { method: "POST", body });
      }
      await fetch("/done", { method: "POST" });"""
    (folder / "page.html").write_text(f'{page}<script type="module">{drive}</script>')
    browse(folder, "page.html")
    covered = [(pixels(folder / f"page_{value}.png")[..., 3] > 0).sum() for value in (0, 0.5, 1)]
    assert 0 == covered[0] < covered[1] < covered[2]


def test_khronos_finds_no_error(folder, run):
    check = """for (const path of process.argv.slice(1))
        require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(path)))
          .then((report) => report.issues.messages.filter((message) => message.severity == 0))
          .then((errors) => console.log(JSON.stringify(errors)))"""
    files = [folder / "morphs.glb", *folder.glob("three/*.glb"), *folder.glob("unity/*.glb")]
    assert run("node", "-e", check, *files, cwd=folder).split() == ["[]"] * len(files)


# From glTF's axes and units to the engine's, as its importer does.
IMPORTERS = {
    "unity": np.diag((-1, 1, 1)),
    "unreal": np.array([(1, 0, 0), (0, 0, 1), (0, 1, 0)]) * 100,
}
BLENDER_TO_GLTF = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
INPUTS = """
Texture2D Table;
Texture2D Inputs;
float4 read(float4 pixel, int line_) {
    return Inputs.Load(int3(pixel.x, (int)pixel.y * 3 + line_, 0));
}
"""
# What each engine puts about the file.
HARNESSES = {
    "unity": """
struct UnityTexture2D { Texture2D tex; };
float3 TransformObjectToWorldDir(float3 direction) { return direction; }
FILE
float4 main(float4 pixel : SV_Position) : SV_Target {
    UnityTexture2D table;
    table.tex = Table;
    float3 position, normal, tangent;
    Grow_float(table, read(pixel, 0).xyz, float3(0, 1, 0), float3(1, 0, 0), read(pixel, 1).xyxy,
               read(pixel, 1).zwzw, read(pixel, 2).x, 1, read(pixel, 2).y,
               position, normal, tangent);
    return float4(position, length(normal));
}""",
    "unreal": """
FILE
float3 custom(float3 Rest, float3 RestNormal, float2 A, float2 B, float Progress, float Wind,
              float Seconds, float3 Right, float3 Up, float3 Ahead, inout float3 Normal) {
BODY
}
float4 main(float4 pixel : SV_Position) : SV_Target {
    float3 normal = 0, rest = read(pixel, 0).xyz;
    float3 offset = custom(rest, float3(0, 1, 0), read(pixel, 1).xy, read(pixel, 1).zw,
        read(pixel, 2).x, 1, read(pixel, 2).y,
        float3(1, 0, 0), float3(0, 1, 0), float3(0, 0, 1), normal);
    return float4(rest + offset, length(normal));
}""",
}


@pytest.mark.parametrize("engine", IMPORTERS)
def test_the_hlsl_function_puts_vertices_where_blender_does(folder, run, engine):
    bottom_up, code = engine == "unity", (folder / engine / "tree.growth.hlsl").read_text()
    # glslang cannot read a struct's functions inside another function, as Unreal's compiler does.
    code, start, body = code.partition("Growth growth;")
    whole = HARNESSES[engine].replace("FILE", code).replace("BODY", start + body)
    (folder / "test.hlsl").write_text(INPUTS + whole)
    run(
        "glslangValidator",
        "-D",
        "-V",
        "-S",
        "frag",
        "-e",
        "main",
        "--auto-map-bindings",
        "test.hlsl",
        "-o",
        "test.spv",
        cwd=folder,
    )
    shader = run("spirv-cross", "--es", "--version", 300, "test.spv", cwd=folder).replace(
        "mediump", "highp"
    )
    jobs, wanted = [], {}
    # Blender subdivides after growing, and inflates each vertex by itself, so those two agree in
    # outline only.
    for plant in sorted(set(PLANTS) - {"smoothed", "inflated"}):
        model, accessor = read_glb(folder / engine / f"{plant}.glb")
        primitives = [primitive["attributes"] for primitive in model["meshes"][0]["primitives"]]
        rest, first, second = (
            np.concatenate([accessor(p[name]) for p in primitives])
            for name in ("POSITION", "TEXCOORD_2", "TEXCOORD_3")
        )
        some = np.random.default_rng(0).choice(len(rest), 500)
        rest, data = rest[some], np.column_stack([first, second])[some]
        data[:, 1::2] = 1 - data[:, 1::2] if bottom_up else data[:, 1::2]
        poses = np.load(folder / f"{plant}.npy") @ BLENDER_TO_GLTF.T
        calm = np.load(folder / f"{plant.removesuffix('_windy')}.npy")[-1] @ BLENDER_TO_GLTF.T
        # Where vertices of different parts coincide, any of them may be the one.
        wanted[plant] = (
            poses @ IMPORTERS[engine].T,
            np.linalg.norm(rest[:, None] - calm, axis=2) < 1e-5,
        )
        rest = np.pad(rest @ IMPORTERS[engine].T, ((0, 0), (0, 1)))
        inputs = [
            (rest, data, np.tile([moment / 100, moment / 24, 0, 0], (500, 1))) for moment in MOMENTS
        ]
        np.array(inputs, np.float32).tofile(folder / f"{plant}.in")
        table = pixels(folder / engine / f"{plant}.growth.png").astype(np.uint8)
        (table[::-1] if bottom_up else table).tofile(folder / f"{plant}.table")
        jobs.append({"name": plant, "width": 500, "height": len(MOMENTS)})
    (folder / "jobs.json").write_text(json.dumps({"fragment": shader, "jobs": jobs}))
    browse(folder, "run_shader.html")
    for plant, (poses, same) in wanted.items():
        found = np.fromfile(folder / f"{plant}.out", np.float32).reshape(len(MOMENTS), 500, 4)[
            ..., :3
        ]
        ours, theirs = np.nonzero(same)
        errors = np.full(500, np.inf)
        np.minimum.at(
            errors, ours, np.linalg.norm(found[:, ours] - poses[:, theirs], axis=2).max(axis=0)
        )
        errors /= np.ptp(poses[-1], axis=0).max()
        print(engine, plant, errors.mean().round(5), errors.max().round(5))
        assert errors.mean() < 0.002, plant
        assert errors.max() < 0.02, plant
