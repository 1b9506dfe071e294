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
PLANTS = ("bare", "leafy", "low_poly", "smoothed", "forked", "inflated")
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
            finished = done.wait(90)
            os.killpg(browser.pid, signal.SIGKILL)
        server.shutdown()
    assert finished, [
        line for line in (folder / "log").read_text().splitlines() if "CONSOLE" in line
    ]


@pytest.fixture(scope="module")
def three(folder):
    browse(folder, f"three_shots.html?{','.join(PLANTS)}")
    return folder / "three"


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


@pytest.mark.parametrize("plant", PLANTS)
@pytest.mark.parametrize("engine", ["godot", "three"])
def test_the_engine_shows_what_blender_does(request, folder, engine, plant):
    shots = request.getfixturevalue(engine)
    shown, wanted = (
        {m: pixels(place / f"{plant}_{m}.png")[..., 3] > 127 for m in MOMENTS}
        for place in (shots, folder)
    )
    if plant not in ("forked", "inflated"):
        assert not shown[0].any()
    overlaps = [overlap(shown[moment], wanted[moment]) for moment in MOMENTS[1:]]
    print(engine, plant, np.round(overlaps, 3))
    assert min(overlaps) >= 0.95
    colours = pixels(shots / f"{plant}_100.png") - pixels(shots / f"{plant}_plain.png")
    assert np.abs(colours[shown[100]]).mean() < 1
    shadow = pixels(shots / f"{plant}_shadow.png")[..., 0]
    shadow = shadow < shadow.max() * 0.7
    assert overlap(shadow, wanted[70]) > max(0.6, overlap(shadow, wanted[100]))


def test_the_preview_page_has_a_slider_that_grows_the_plant(folder):
    page = (
        (folder / "three/leafy.html")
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
    files = [
        folder / place / f"{plant}.glb" for plant in PLANTS for place in (".", "godot", "unity")
    ]
    assert run("node", "-e", check, *files, cwd=folder).split() == ["[]"] * len(files)


# From glTF's axes and units to the engine's, as its importer does.
IMPORTERS = {
    "unity": np.diag((-1, 1, 1)),
    "unreal": np.array([(1, 0, 0), (0, 0, 1), (0, 1, 0)]) * 100,
}
BLENDER_TO_GLTF = np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)])
HARNESS = """
Texture2D Table;
Texture2D Inputs;
float4 main(float4 pixel : SV_Position) : SV_Target {
    int3 at = int3(pixel.x, (int)pixel.y * 3, 0);
    float4 rest = Inputs.Load(at), data = Inputs.Load(at + int3(0, 1, 0));
    float4 set = Inputs.Load(at + int3(0, 2, 0));
    Growth growth;
    return float4(growth.Position(Table, rest.xyz, data, set.x, set.y, set.z, set.w), 1);
}"""


@pytest.mark.parametrize("engine", IMPORTERS)
def test_the_hlsl_function_puts_vertices_where_blender_does(folder, run, engine):
    bottom_up = engine == "unity"
    (folder / "test.hlsl").write_text(
        "#define GROWTH_BOTTOM_UP\n" * bottom_up
        + (folder / engine / "bare.growth.hlsl").read_text()
        + HARNESS
    )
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
    # Blender subdivides after growing and an engine before, so those agree in outline only.
    for plant in sorted(set(PLANTS) - {"smoothed"}):
        model, accessor = read_glb(folder / engine / f"{plant}.glb")
        primitives = [primitive["attributes"] for primitive in model["meshes"][0]["primitives"]]
        rest, first, second = (
            np.concatenate([accessor(p[name]) for p in primitives])
            for name in ("POSITION", "TEXCOORD_2", "TEXCOORD_3")
        )
        some = np.random.default_rng(0).choice(len(rest), 500)
        rest, data = rest[some], np.column_stack([first, second])[some]
        data[:, 1::2] = 1 - data[:, 1::2] if bottom_up else data[:, 1::2]
        truth = np.load(folder / f"{plant}.npz")
        poses = truth["poses"] @ BLENDER_TO_GLTF.T
        # Where vertices of different parts coincide, any of them may be the one.
        wanted[plant] = (
            poses @ IMPORTERS[engine].T,
            np.linalg.norm(rest[:, None] - poses[-1], axis=2) < 1e-5,
        )
        rest = np.pad(rest @ IMPORTERS[engine].T, ((0, 0), (0, 1)))
        inputs = [
            (rest, data, np.tile([moment / 100, *truth["shape"]], (500, 1))) for moment in MOMENTS
        ]
        np.array(inputs, np.float32).tofile(folder / f"{plant}.in")
        table = pixels(folder / engine / f"{plant}.growth.png").astype(np.uint8)
        (table[::-1] if bottom_up else table).tofile(folder / f"{plant}.table")
        jobs.append({"name": plant, "shader": shader, "width": 500, "height": len(MOMENTS)})
    (folder / "jobs.json").write_text(json.dumps(jobs))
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
        assert errors.max() < 1e-4 * np.ptp(poses[-1], axis=0).max(), plant
