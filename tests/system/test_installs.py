"""The zip, the wheel and the git URL, each used from outside the checkout."""

import re
import shutil
import sys
from pathlib import Path

import pytest

CYCLE = """
import addon_utils, bpy
name = "bl_ext.user_default.growth"
for _ in range(2):
    bpy.ops.preferences.addon_disable(module=name)
    assert not hasattr(bpy.context.scene, "growth")
    bpy.ops.preferences.addon_enable(module=name)
assert not addon_utils._extensions_warnings_get(), addon_utils._extensions_warnings_get()
assert bpy.ops.growth.grow() == {"FINISHED"}
bpy.context.scene.frame_set(1)
cube = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
assert sum(face.area for face in cube.data.polygons) < 1e-6
"""
# A Blender with no window can lay a menu out, but crashes as it closes it, so this leaves at once.
LIST_PRESETS = """
import bpy, os
bpy.ops.growth.preset_add(name="My Oak")
menu = bpy.context.window_manager.popmenu_begin__internal("")
menu.layout.menu_contents("GROWTH_MT_presets")
print(menu.layout.introspect(), flush=True)
os._exit(0)
"""


def test_the_preset_menu_offers_those_that_ship_and_the_artists(run, blender, installed, tmp_path):
    env = installed | {"BLENDER_USER_SCRIPTS": tmp_path}
    printed = run(blender, "-b", "--python-exit-code", 1, "--python-expr", LIST_PRESETS, env=env)
    entry = r"""'draw_string': '([\w ]+)'[^{}]*execute_preset\(filepath="([^"]+)", """
    paths = dict(re.findall(entry, printed))
    assert list(paths) == ["Fern", "Flower", "Logo", "Mushroom", "My Oak", "Tree", "Vine"]
    for name, path in paths.items():
        assert Path(path).exists()
        assert Path(path).stem == name.replace(" ", "_")


def test_the_extension_grows_and_survives_being_switched_off(run, blender, installed, tmp_path):
    printed = run(
        blender, "-b", "--python-exit-code", 1, "--python-expr", CYCLE, env=installed, cwd=tmp_path
    )
    assert "Traceback" not in printed
    assert "olicy" not in printed


def test_the_extension_is_a_command(run, blender, installed, tree_file, tmp_path):
    command = (blender, "--command", "growth", tree_file)
    run(
        *command,
        tree_file.with_name("missing.obj"),
        "-o",
        "out",
        "--engine",
        "three",
        env=installed,
        cwd=tmp_path,
        code=1,
    )
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "tree.glb",
        "tree.growth.png",
        "tree.growth.js",
        "tree.growth.webgpu.js",
        "tree.html",
    }
    run(*command, "-o", "tree.blend", env=installed, cwd=tmp_path)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_gives_the_api_and_batch(run, blender, project, tree_file, tmp_path, way):
    source, site, pip = tmp_path / "source", tmp_path / "site", (sys.executable, "-m", "pip")
    shutil.copytree(project, source, ignore=shutil.ignore_patterns(".*", "node_modules"))
    if way == "wheel":
        run(*pip, "wheel", "-w", tmp_path, source)
        run(*pip, "install", "--target", site, *tmp_path.glob("*.whl"))
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "test"],
        ):
            run("git", *step, cwd=source)
        run(*pip, "install", "--target", site, f"git+file://{source}")
    shutil.rmtree(source)
    headless = (blender, "-b", "--factory-startup")
    run(
        *headless,
        "--python",
        site / "growth_addon/__main__.py",
        "--",
        tree_file,
        "-o",
        "a.glb",
        "--engine",
        "godot",
        cwd=tmp_path,
    )
    code = f"import sys; sys.path.append({str(site)!r}); from growth_addon import api; "
    code += "api.grow(); api.export('b.glb', engine='unreal')"
    run(*headless, "--python-exit-code", 1, "--python-expr", code, cwd=tmp_path)
    assert "growth_apply" in (tmp_path / "a.growth.gdshader").read_text()
    assert "struct Growth" in (tmp_path / "b.growth.hlsl").read_text()
