"""Start pytest in Blender's Python: -- CACHE [pytest arguments]."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import bpy

cache, *arguments = sys.argv[sys.argv.index("--") + 1 :]
script = Path(__file__).resolve()
os.chdir(script.parent.parent)
if not importlib.util.find_spec("pytest"):
    # blender.org's builds have pip but no pytest; it goes to the cache, not into Blender.
    target = Path(cache) / f"pytest-{sys.implementation.cache_tag}"
    if not (target / "pytest").exists():
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--target", target, "pytest"], check=True
        )
    sys.path.append(str(target))
sys.path.append(str(script.parent))
again = [
    bpy.app.binary_path,
    "--background",
    "--factory-startup",
    "--threads",
    "1",  # each core has a process of its own
    "--python",
    str(script),
    "--",
    cache,
]
sharing = importlib.import_module("pytest_sharing").Options(again)
sys.exit(int(importlib.import_module("pytest").main(arguments, plugins=[sharing])))
