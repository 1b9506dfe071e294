"""numpy 2.6 warns that `np.append` will choose another type for a bare number, so none is given.

A number in a list keeps the same type in every numpy. True and False never widen an array.
"""

import ast
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def is_bare_number(node):
    if isinstance(node, ast.UnaryOp):
        return is_bare_number(node.operand)
    if isinstance(node, ast.BinOp):
        return is_bare_number(node.left) and is_bare_number(node.right)
    if isinstance(node, ast.Call):
        return ast.unparse(node.func) in ("len", "int", "float")
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float)
    name = getattr(node, "attr", getattr(node, "id", ""))
    return name in ("inf", "nan", "pi") or name.isupper()


def bare_appends(source):
    return [
        ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "np.append"
        if any(map(is_bare_number, node.args))
    ]


@pytest.mark.parametrize(
    ("arguments", "flagged"),
    [
        ("rows, -1", True),
        ("0, sums", True),
        ("gaps, np.inf", True),
        ("kinds, Kind.SUPPORT", True),
        ("starts, len(rows) - 1", True),
        ("rows, [-1]", False),
        ("rows, np.int64(-1)", False),
        ("rigid, False", False),
        ("keys, keys + 1", False),
    ],
)
def test_a_bare_number_is_seen(arguments, flagged):
    assert bool(bare_appends(f"np.append({arguments})")) == flagged


def test_no_bare_number_is_appended():
    paths = [path for name in ("growth_addon", "tools") for path in (PROJECT / name).rglob("*.py")]
    assert not [call for path in paths for call in bare_appends(path.read_text("utf-8"))]
