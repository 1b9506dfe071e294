"""Imports run one way, and the core needs nothing but numpy."""

import ast
import sys
from functools import cache
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "growth_addon"
# Each may import those after it.
LAYERS = [
    "__init__",
    "__main__",
    "ui",
    "batch",
    "api",
    "export",
    "scene",
    "presets",
    "settings",
    "work",
    "errors",
    "core",
]
SCENE_FOLDERS = [
    "__init__", "following", "fields", "steps", "binding", "reading", "stand_ins", "playback",
    "store", "blender",
]  # fmt: skip


def imports(source, folders):
    """The full dotted name of all that a module in some folders of the package imports."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [PACKAGE.name, *folders][: len(folders) + 2 - node.level] if node.level else []
            for alias in node.names:
                yield ".".join(filter(None, [*base, node.module, alias.name]))


def layer_of(name):
    """None for what is not the add-on's."""
    package, layer, *_ = *name.split("."), "__init__"
    if package != PACKAGE.name:
        return None
    return layer if layer in LAYERS else "__init__"


@cache
def all_imports():
    """The importing file, its layer, and the name that it imports."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        names = imports(path.read_text("utf-8"), parts[:-1])
        found += [("/".join(parts), parts[0], name) for name in names]
    return found


@pytest.mark.parametrize(
    ("source", "layer"),
    [
        ("import growth_addon.ui.panels", "ui"),
        ("import os, growth_addon.ui as ui", "ui"),
        ("import growth_addon", "__init__"),
        ("from growth_addon import ui", "ui"),
        ("from growth_addon import register", "__init__"),
        ("from growth_addon.ui.panels import main", "ui"),
        ("from ... import ui", "ui"),
        ("def late():\n    from ...ui.panels import main", "ui"),
        ("from ..geometry import graph", "core"),
        ("from . import kinds", "core"),
    ],
)
def test_every_way_of_importing_is_seen(source, layer):
    assert set(map(layer_of, imports(source, ("core", "parts")))) - {None} == {layer}


def test_every_package_and_module_has_its_place():
    present = {path.relative_to(PACKAGE).with_suffix("").parts[0] for path in PACKAGE.rglob("*.py")}
    assert present == set(LAYERS)


def test_no_module_imports_from_a_layer_above_it():
    upward = [
        (file, name)
        for file, own, name in all_imports()
        if (layer := layer_of(name)) and LAYERS.index(layer) < LAYERS.index(own)
    ]
    assert upward == []


def test_no_folder_of_scene_imports_from_one_above_it():
    """A folder that is not in the list fails too."""
    upward = [
        (file, name)
        for file, own, name in all_imports()
        if own == "scene" == layer_of(name)
        if SCENE_FOLDERS.index(name.split(".")[2]) < SCENE_FOLDERS.index(file.split("/")[1])
    ]
    assert upward == []


def test_the_add_on_never_imports_itself_by_name():
    """Installed as an extension it has another one."""
    by_name = [
        path.name
        for path in PACKAGE.rglob("*.py")
        if path.name != "__main__.py"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        if any(map(layer_of, imports(ast.unparse(node), ())))
    ]
    assert by_name == []


def test_the_core_imports_numpy_and_nothing_of_blender():
    packages = {name.split(".")[0] for _, own, name in all_imports() if own == "core"}
    assert packages - sys.stdlib_module_names == {"numpy", PACKAGE.name}
