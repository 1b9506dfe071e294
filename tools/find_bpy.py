"""A Python with a release of PyPI's `bpy`, whose Linux wheels are for x86-64 only.

The Python comes from a private Debian root for x86-64. Other processors run it under qemu.
"""

from __future__ import annotations

import platform
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from find_blender import CACHE, debian_root

_SUITE_OF_PYTHON = {"3.11": "bookworm", "3.13": "trixie"}
_PACKAGES = (
    "python3 libstdc++6 libegl1 libgl1 libgomp1 libsm6 libxfixes3 libxi6 libxkbcommon0 "
    "libxrender1 libxxf86vm1"
)
_PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 42))]


@dataclass(frozen=True)
class Release:
    python: str
    requirements: str


# Up to 5.0 Blender ships numpy 1, though the first wheels do not say so.
RELEASES = {
    "4.2.0": Release("3.11", "bpy==4.2.0 numpy==1.24.*"),
    "4.2": Release("3.11", "bpy==4.2.* numpy==1.24.*"),
    "4.5": Release("3.11", "bpy==4.5.* numpy==1.26.*"),
    "5.0": Release("3.11", "bpy==5.0.* numpy==1.26.*"),
    "newest": Release("3.13", "bpy numpy"),
}


def python_command(name: str) -> list[str]:
    """The command that starts a Python which can import that release, and pytest."""
    release = RELEASES[name]
    suite = _SUITE_OF_PYTHON[release.python]
    root = debian_root(
        f"{suite}-amd64", suite, "--variant=extract", "--arch=amd64", f"--include={_PACKAGES}"
    )
    folders = [root / "lib/x86_64-linux-gnu", root / "usr/lib/x86_64-linux-gnu"]
    # Naming the root's own loader keeps this machine's libraries out, with or without qemu.
    loader = next(path for folder in folders for path in folder.glob("ld-linux-x86-64.so.2"))
    return [
        "env",
        f"PYTHONHOME={root / 'usr'}",
        f"PYTHONPATH={_packages(name)}",
        *_emulator(),
        str(loader),
        "--library-path",
        ":".join(map(str, folders)),
        str(root / f"usr/bin/python{release.python}"),
    ]


def _emulator() -> list[str]:
    if platform.machine() == "x86_64":
        return []
    # Blender 5.3 aborts under Debian 12's qemu. Debian 13's is linked statically, so runs anywhere.
    root = debian_root("qemu", "trixie", "--variant=extract", "--include=qemu-user")
    return [str(root / "usr/bin/qemu-x86_64")]


def _packages(name: str) -> Path:
    """The release's folder of packages. Deleting it brings the newest that match."""
    release, folder = RELEASES[name], CACHE / f"bpy-{name}"
    if folder.exists():
        return folder
    print(f"Installing bpy in {folder} (once, 1 GB).", file=sys.stderr)
    wanted = ["-q", "--only-binary=:all:", f"--python-version={release.python}"]
    wanted += [f"--platform={tag}" for tag in _PLATFORMS]
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        # Two steps, because `pip install` holds packages to the Python that runs it.
        wheels, unfinished = Path(scratch, "wheels"), Path(scratch, "packages")
        _pip("download", *wanted, "--dest", wheels, "pytest", *release.requirements.split())
        as_they_are = ("--no-deps", "--no-compile", "--ignore-requires-python")
        _pip("install", *wanted, *as_they_are, "--target", unfinished, *wheels.iterdir())
        return unfinished.rename(folder)


def _pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", *arguments], check=True, stdout=sys.stderr)
