"""Find a Blender to run, or on Debian make a private one in the user's cache."""

from __future__ import annotations

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

OLDEST = (4, 2)
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "growth"
_PACKAGES = (
    "blender python3-numpy python3-pytest python3-requests python3-cattr "
    "libgl1 libegl1 libglx-mesa0 libgl1-mesa-dri"
)
# Debian suite: what its root holds. Only sid has a Godot that the engine tests can use.
SUITES = {
    "trixie": _PACKAGES,
    "sid": _PACKAGES + " godot libxcursor1 libxi6 libxinerama1 libxrandr2 libxkbcommon0",
}


def blender_command() -> list[str]:
    """$BLENDER, else an installed Blender that is new enough, else a private one."""
    if chosen := os.environ.get("BLENDER"):
        if not shutil.which(chosen) or _version(chosen) < OLDEST:
            sys.exit(f"$BLENDER is {chosen!r}, which is not a Blender of 4.2 or later.")
        return [chosen]
    for name in ("blender", "/Applications/Blender.app/Contents/MacOS/Blender"):
        if (installed := shutil.which(name)) and _version(installed) >= OLDEST:
            return [installed]
    if sys.platform != "linux" or platform.freedesktop_os_release().get("ID") != "debian":
        sys.exit("Install Blender 4.2 or later from blender.org, and set $BLENDER to the program.")
    return [str(private_program("trixie", "blender"))]


def private_program(suite: str, program: str) -> Path:
    """A launcher for a program in a private Debian root, which is made on first use."""
    debian_root(suite, suite, "--variant=apt", f"--include={SUITES[suite]}")
    _install_missing({"bwrap": "bubblewrap"})
    launcher = CACHE / f"{program}-{suite}"
    if not launcher.exists():
        launcher.write_text(
            f'#!/bin/sh\nroot="$(dirname "$0")/{suite}"\n'
            'exec bwrap --die-with-parent --dev-bind / / --ro-bind "$root/usr" /usr '
            f'--ro-bind "$root/etc" /etc --setenv PATH /usr/bin {program} "$@"\n'
        )
        launcher.chmod(0o755)
    return launcher


def _version(program: str) -> tuple[int, ...]:
    printed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"Blender (\d+)\.(\d+)", printed)
    return tuple(map(int, found.groups())) if found else ()


def _as_root(*command: str) -> None:
    subprocess.run(["sudo"] * (os.geteuid() != 0) + list(command), check=True, stdout=sys.stderr)


def _install_missing(package_of_program: dict[str, str]) -> None:
    missing = [package for name, package in package_of_program.items() if not shutil.which(name)]
    if missing:
        _as_root("apt-get", "update", "-qq")
        _as_root("apt-get", "install", "-y", "-qq", "debian-archive-keyring", *missing)


def debian_root(name: str, suite: str, *contents: str) -> Path:
    """A folder of Debian packages, made on first use. `contents` are options of mmdebstrap."""
    root = CACHE / name
    if root.exists():
        return root
    print(f"Making a private Debian in {root} (once, a few minutes).", file=sys.stderr)
    _install_missing({"mmdebstrap": "mmdebstrap"})
    CACHE.mkdir(parents=True, exist_ok=True)
    # A machine that reads a snapshot has this check off, and its roots need the same.
    query = ["apt-config", "dump", "Acquire::Check-Valid-Until"]
    options = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    # Built aside and renamed, so that an interrupted run leaves no half root in use.
    unfinished = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=CACHE))
    unfinished.chmod(0o755)
    _as_root(
        "mmdebstrap",
        *contents,
        *(f"--aptopt={option}" for option in options),
        suite,
        str(unfinished),
    )
    return unfinished.rename(root)
