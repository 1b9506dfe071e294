"""Check the Blender names that the add-on uses against every supported version. Needs numpy.

A name whose owner shows in the source is looked up there: `bpy.utils.register_class`, an operator
and its options, a node type in a string and the properties given with it. Most Blender objects are
typed `Any`, so any other attribute, or enum value in a string, need only be a word of that version.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from blender_stubs import MODULES, STUBS, Api

ADD_ON = Path(__file__).resolve().parent.parent / "growth_addon"
# This module asks for the version first, so its names need only be in some Blender.
_VERSION_MODULE = "versions.py"
# The same goes for these, which are used behind a check of their own.
_GUARDED = {"media_type", "VIDEO"}
# Every Blender has these, though some stubs leave them out. Cycles is an add-on.
_NOT_IN_STUBS = {"LINES", "TRIS", "cycles"}
# These are Python's or the add-on's own, in a way that does not show in the source.
_NOT_BLENDERS = {"BLOOM", "FIELD", "loader", "mark_group", "mark_material"}
# The stubs of 4.2 are of a late release, and have these, which 4.2.0 lacks.
_NOT_IN_FIRST_RELEASE = {"bpy.utils.register_preset_path", "bpy.utils.unregister_preset_path"}
_NODE_TYPE = re.compile(r"((Geometry|Shader|Function)Node|NodeSocket|NodeGroup)[A-Z]\w*")
_ENUM_VALUE = re.compile(r"[A-Z][A-Z0-9_]*")


@dataclass(frozen=True, order=True)
class Use:
    path: Path
    line: int
    name: str  # dotted from its module if the owner is known, else a bare word

    def is_in(self, api: Api) -> bool:
        return api.has(self.name) if "." in self.name else self.name in api.words


def faults(folder: Path, apis: dict[str, Api]) -> list[str]:
    trees = {path: ast.parse(path.read_bytes()) for path in sorted(folder.rglob("*.py"))}
    others = {name for tree in trees.values() for name in _other_names(tree)}
    others |= {*_members_of_classes(builtins), *_members_of_classes(np.random)}
    uses = {use for path, tree in trees.items() for use in _uses(path, tree, others)}
    # The add-on makes properties and command-line options from names in strings.
    quoted = {
        text.lstrip("-").replace("-", "_") for each in trees.values() for text in _texts(each)
    }
    found = []
    for use in sorted(uses):
        lacking = [version for version, api in apis.items() if not use.is_in(api)]
        in_none = len(lacking) == len(apis)
        is_guarded = use.path.name == _VERSION_MODULE or use.name in _GUARDED
        if use.name in _NOT_IN_FIRST_RELEASE:
            lacking = ["4.2.0"]
        may_be_ours = use.name in quoted
        if use.name in _NOT_IN_STUBS | _NOT_BLENDERS or (may_be_ours if in_none else is_guarded):
            continue
        if lacking:
            found.append(f"{use.path}:{use.line}: {use.name} is not in {', '.join(lacking)}")
    return found


def _uses(path: Path, tree: ast.Module, others: set[str]) -> Iterator[Use]:
    """`others` are the attributes that the add-on, Python or numpy could be the owner of."""
    aliases = _aliases(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute):
            if full_name := _full_name(node, aliases):
                yield Use(path, node.lineno, full_name)
            is_member = isinstance(node, ast.Attribute) and not _is_from_module(node, aliases)
            if is_member and node.attr not in others and not node.attr.startswith("__"):
                yield Use(path, node.lineno, node.attr)
        elif isinstance(node, ast.Call):
            if owner := _owner_of_keywords(node, aliases):
                named = (each for each in node.keywords if each.arg)
                yield from (Use(path, each.lineno, f"{owner}.{each.arg}") for each in named)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            if _NODE_TYPE.fullmatch(node.value):
                yield Use(path, node.lineno, f"bpy.types.{node.value}")
            elif _ENUM_VALUE.fullmatch(node.value):
                yield Use(path, node.lineno, node.value)


def _texts(tree: ast.Module) -> list[str]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, str)]


def _aliases(tree: ast.Module) -> dict[str, str]:
    """What each imported name stands for, and each second name, as in `x: Any = bpy.utils`."""
    aliases = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            aliases |= {each.asname or each.name: each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            aliases |= {e.asname or e.name: f"{node.module}.{e.name}" for e in node.names}
    for node in tree.body:
        if isinstance(node, ast.AnnAssign) and (full_name := _full_name(node.value, aliases)):
            aliases[ast.unparse(node.target)] = full_name
    return aliases


def _full_name(node: ast.expr | None, aliases: dict[str, str]) -> str | None:
    """The dotted name of something inside one of Blender's modules."""
    first, *rest = ast.unparse(node).split(".") if node else [""]
    parts = [*aliases.get(first, "").split("."), *rest]
    is_blenders = parts[0] in MODULES and len(parts) > 1 and all(map(str.isidentifier, parts))
    return ".".join(parts) if is_blenders else None


def _is_from_module(node: ast.Attribute, aliases: dict[str, str]) -> bool:
    """Whether its owner is a module or a class, rather than an object."""
    if full_name := _full_name(node, aliases):
        return not full_name.startswith(("bpy.context.", "bpy.data."))
    first, *rest = ast.unparse(node.value).split(".")
    return first in aliases and all(map(str.isidentifier, rest))


def _owner_of_keywords(call: ast.Call, aliases: dict[str, str]) -> str | None:
    """The operator that is called, or the type of the node that is added."""
    if (called := _full_name(call.func, aliases) or "").startswith("bpy.ops."):
        return called
    first = getattr(call.args[0], "value", None) if call.args else None
    return f"bpy.types.{first}" if isinstance(first, str) and _NODE_TYPE.fullmatch(first) else None


def _other_names(tree: ast.Module) -> Iterator[str]:
    """Attributes that a module defines, and those of what it imports from outside Blender."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        if isinstance(node, ast.Module | ast.ClassDef):
            for statement in node.body:
                if isinstance(statement, ast.Assign | ast.AnnAssign):
                    stored = (each for each in ast.walk(statement) if isinstance(each, ast.Name))
                    yield from (each.id for each in stored if isinstance(each.ctx, ast.Store))
        elif isinstance(node, ast.Attribute):
            if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
                yield node.attr
        elif isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
            for name in [node.module] if hasattr(node, "module") else [e.name for e in node.names]:
                if name.split(".")[0] not in MODULES:
                    yield from _members_of_classes(importlib.import_module(name))


def _members_of_classes(module: object) -> Iterator[str]:
    for member in vars(module).values():
        if inspect.isclass(member):
            yield from (*dir(member), *getattr(member, "_fields", ()))


if __name__ == "__main__":
    wrong = faults(ADD_ON, {version: Api(version) for version in STUBS})
    print("\n".join(wrong) or f"Every name is in Blender {', '.join(STUBS)}.")
    sys.exit(bool(wrong))
