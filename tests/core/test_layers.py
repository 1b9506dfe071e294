"""Imports run one way."""

import ast
from pathlib import Path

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
    "settings",
    "errors",
    "core",
]


def test_no_module_imports_from_a_layer_above_it():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                names = [node.module.split(".")[0]] if node.module else [n.name for n in node.names]
                assert min(map(LAYERS.index, names)) > LAYERS.index(parts[0]), path
