"""numpy 1 on Windows makes integers of 32 bits unless told otherwise, and keys then overflow."""

import ast
import sys
from pathlib import Path

import numpy as np
import pytest

import shapes
from core.growing import Grown
from growth_addon import core

PLATFORM_TYPES = {"int", "np.int_", "np.uint", "np.long", "np.ulong", "'int'", "'l'"}
# Functions that choose a type by themselves, and the place of the argument that would tell them.
CHOOSERS = {"arange": 3, "full": 2, "cumsum": 2, "cumprod": 2, "indices": 1}
# Their arguments are floats, or they count what is few.
HARMLESS = {"np.cumprod(flips, axis=0)"}


def is_float(node):
    """A number with a point, or a named constant or infinity, as fill values are."""
    text = ast.unparse(node)
    return "." in text or text.isupper()


def untyped(source):
    """The calls whose integers would be as wide as the platform likes."""
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", "")
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if name and PLATFORM_TYPES & set(map(ast.unparse, given)):
            yield ast.unparse(call)
        elif name in CHOOSERS and len(call.args) <= CHOOSERS[name]:
            typed = any(keyword.arg == "dtype" for keyword in call.keywords)
            if not typed and not (name == "full" and is_float(call.args[1])):
                yield ast.unparse(call)


@pytest.mark.parametrize(
    ("source", "flagged"),
    [
        ("np.arange(count) * count", True),
        ("np.full(count, -1)", True),
        ("mask.cumsum()", True),
        ("np.zeros(count, int)", True),
        ("cells.astype(np.int_)", True),
        ("np.array(rows, dtype=int)", True),
        ("np.arange(count, dtype=np.int64)", False),
        ("np.full(count, -1, np.int64)", False),
        ("np.full(count, np.inf)", False),
        ("int(labels.max())", False),
    ],
)
def test_integers_without_a_type_are_seen(source, flagged):
    assert bool(list(untyped(source))) == flagged


def test_the_core_gives_its_integers_a_type():
    paths = Path(core.__file__).parent.rglob("*.py")
    assert {call for path in paths for call in untyped(path.read_text("utf-8"))} <= HARMLESS


class NarrowNumpy:
    """numpy, but what it builds from plain Python numbers or truth values has 32 bits."""

    def __getattr__(self, name):
        real = getattr(np, name)
        if name not in {*CHOOSERS, "array", "asarray", "where", "select", "sum", "zeros", "empty"}:
            return real

        def narrowed(*args, **keywords):
            result, given = real(*args, **keywords), [*args, *keywords.values()]
            if getattr(result, "dtype", None) != np.int64 or has_64_bits(given):
                return result
            return result.astype(np.int32)

        return narrowed


def has_64_bits(value):
    if isinstance(value, list | tuple):
        return any(map(has_64_bits, value))
    return value is np.int64 or (isinstance(value, np.ndarray | np.integer) and value.itemsize == 8)


def test_a_dense_tree_grows_the_same_with_narrow_integers(monkeypatch):
    """It has split faces to weld and long ones to fill in, with indices whose squares overflow."""
    limbs = shapes.tree_limbs(3, levels=1, rings=200)
    twigs = shapes.tree_limbs(3, levels=2, rings=200)[len(limbs) :]
    coarse = [shapes.Limb(twig.axis[::66], twig.radii[::66], twig.start) for twig in twigs]
    dense = shapes.tubes(limbs, 84, capped=False)
    shape = shapes.merged([dense, dense, shapes.tubes(coarse).soup()])
    assert len(dense.points) ** 2 > 2**32

    wide = Grown(shape, integers=np.int64).bound
    for name, module in list(sys.modules.items()):
        if name.startswith(core.__name__) and hasattr(module, "np"):
            monkeypatch.setattr(module, "np", NarrowNumpy())
    narrow = Grown(shape).bound
    assert np.array_equal(narrow.rows, wide.rows)
    assert np.array_equal(narrow.gradients, wide.gradients)
    assert np.array_equal(narrow.displacements, wide.displacements)
    # Welding narrows indices on every platform, so the two could also be wrong alike.
    arcs = np.concatenate([limb.arcs.repeat(84) for limb in limbs])
    longest = max(limb.arcs[-1] for limb in limbs + coarse)
    assert np.abs(narrow.gradients[: len(arcs)] - arcs / longest).mean() < 0.02
    assert np.linalg.norm(narrow.displacements, axis=1).max() < 1.2 * limbs[0].radii[0]
