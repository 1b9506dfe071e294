"""The names that a version of Blender has, read from PyPI's `fake-bpy-module` type stubs."""

from __future__ import annotations

import ast
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from find_blender import CACHE

# Fixed releases, so that a new upload cannot fail an old commit. "latest" is Blender's main branch.
STUBS = {
    **dict.fromkeys(("4.2", "4.3", "4.4", "4.5", "5.0", "5.1", "5.2"), "20260730"),
    "latest": "20261026",
}
MODULES = ("bpy", "bpy_extras", "bl_operators", "bmesh", "gpu", "gpu_extras", "idprop", "mathutils")


class Api:
    def __init__(self, version: str) -> None:
        # The members of each module and class, by its full name.
        self._members: dict[str, set[str]] = defaultdict(set)
        # Every member, and every choice of an enum, whatever it belongs to.
        self.words: set[str] = set()
        self._bases: dict[str, list[str]] = {}
        folder = _download(version)
        for path in (path for name in MODULES for path in folder.glob(f"{name}-stubs/**/*.pyi")):
            module = ".".join(path.relative_to(folder).parent.parts).replace("-stubs", "")
            # Python 3.11 cannot parse `type X = ...` or `class X[T]`, and warns of stray escapes.
            text = re.sub(r"(?m)^type |\\(?=[][])", "", path.read_text("utf-8"))
            text = re.sub(r"(?m)^( *(?:class|def) \w+)\[[^\]]*\]", r"\1", text)
            self.words.update(re.findall(r'"([A-Z][A-Z0-9_]*)"', text))
            parent, _, name = module.rpartition(".")
            self._members[parent].add(name)
            self._read(module, ast.parse(text).body)

    def _read(self, owner: str, body: list[ast.stmt]) -> None:
        names = self._members[owner]
        for statement in body:
            if isinstance(statement, ast.AnnAssign):
                names.add(ast.unparse(statement.target))
            elif isinstance(statement, ast.FunctionDef):
                names.add(statement.name)
                if statement.name == "__new__":  # an operator is a class, and these its options
                    names.update(each.arg for each in statement.args.kwonlyargs)
            elif isinstance(statement, ast.ClassDef):
                names.add(statement.name)
                full_name = f"{owner}.{statement.name}"
                self._bases[full_name] = [f"{owner}.{ast.unparse(b)}" for b in statement.bases]
                self._read(full_name, statement.body)
        self.words |= names

    def has(self, full_name: str) -> bool:
        """Whether a dotted name exists. What follows a variable, such as `bpy.data`, passes."""
        owner = ""
        for name in full_name.split("."):
            if owner not in self._members:
                break
            if not any(name in self._members.get(each, ()) for each in self._lineage(owner)):
                return False
            owner = f"{owner}.{name}".lstrip(".")
        return True

    def _lineage(self, owner: str) -> list[str]:
        return [owner, *(e for base in self._bases.get(owner, ()) for e in self._lineage(base))]


def _download(version: str) -> Path:
    folder = CACHE / f"stubs-{version}-{STUBS[version]}"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
            package = f"fake-bpy-module-{version}=={STUBS[version]}"
            subprocess.run([*pip, Path(scratch, "stubs"), package], check=True)
            Path(scratch, "stubs").rename(folder)
    return folder
