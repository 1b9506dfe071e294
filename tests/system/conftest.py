"""Tests that start Blender, and other programs, from an ordinary Python."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from find_blender import blender_command

PROJECT = Path(__file__).resolve().parents[2]


def _run(*command, code=0, timeout=300, env=None, **options):
    done = subprocess.run(
        [str(part) for part in command],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=timeout,
        **options,
    )
    assert done.returncode == code, done.stdout[-4000:]
    return done.stdout


@pytest.fixture(scope="session")
def run():
    """Run a command, check its exit code and give what it printed."""
    return _run


@pytest.fixture(scope="session")
def project():
    return PROJECT


@pytest.fixture(scope="session")
def blender():
    return blender_command()[0]


@pytest.fixture(scope="session")
def python_in_blender(blender):
    """Run code that can import the project, its tools and the tests' helpers."""

    def start(code, *before, prefix=(), program=blender, **options):
        paths = [
            str(PROJECT / folder) for folder in (".", "tools", "tests", "tests/system/scripts")
        ]
        code = f"import sys, bpy; sys.path[:0] = {paths!r}\n{code}"
        return _run(
            *prefix,
            program,
            "-b",
            "--factory-startup",
            *before,
            "--python-exit-code",
            1,
            "--python-expr",
            code,
            **options,
        )

    return start


@pytest.fixture(scope="session")
def tree_file(tmp_path_factory, python_in_blender):
    path = tmp_path_factory.mktemp("models") / "tree.glb"
    python_in_blender(
        "import objects; objects.empty_scene(); objects.leafy_tree(leaves=200, levels=2); "
        f"bpy.ops.export_scene.gltf(filepath={str(path)!r})"
    )
    return path


@pytest.fixture(scope="session")
def installed(tmp_path_factory, blender):
    """The environment of a clean Blender with the extension's zip installed."""
    folder = tmp_path_factory.mktemp("installed")
    env = {"BLENDER_USER_RESOURCES": folder / "user"}
    (folder / "user").mkdir()
    _run(sys.executable, PROJECT / "tools/run.py", "zip", folder / "growth.zip", env=env)
    _run(
        blender,
        "--command",
        "extension",
        "install-file",
        "-r",
        "user_default",
        "--enable",
        folder / "growth.zip",
        env=env,
        cwd=folder,
    )
    return env
