"""Switch off each mechanism of core/ in turn, and name those that no test of core/ then misses.

    python tools/mutate.py [--only REGEX] [--seconds N] [--after LOG] [pytest's arguments]

A first run of the tests notes in which of them each mechanism changes anything, and only those are
run without it. Each trial is a forked process, so this needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import ast
import builtins
import copy
import gc
import multiprocessing
import re
import resource
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from mutations import Mutation, amended, mutations, rewritten

ROOT = Path(__file__).resolve().parents[1]
_ENDLESS = 20  # seconds: a test that takes longer has failed
_MOST_MEMORY = 4 << 30
# These only save time or memory, so the benchmark answers for them and no test can.
_SHORTCUTS = re.compile(
    r"_MOST_(MEASURED|FOLDED|ENCLOSING|STAND_INS|PETALS)|_CANDIDATES|_SIMPLE"
    r"|find_soles: .*_RESOLVED|shifts .*_UNSEEN"
    r"|contacts: alive|_cluster: lower|_handed_over: border|_with_organs: (gaps|\(gaps)"
)

_mutations: list[Mutation] = []
_descriptions: list[str] = []
_tests: list[pytest.Item] = []
_felt: set[int] = set()
_functions: dict[tuple[str, str, int], FunctionType] = {}


def _install(mutation: Mutation, swaps: dict[ast.AST, Any]) -> None:
    """Swap the code of a live function, which other modules have imported by name."""
    function = mutation.function
    future = ast.parse("from __future__ import annotations").body
    module = compile(ast.Module([*future, rewritten(function, swaps)], []), mutation.path, "exec")
    code = next(each for each in module.co_consts if isinstance(each, CodeType))
    _functions[str(mutation.path), function.name, code.co_firstlineno].__code__ = code


def _note(index: int, value: Any, without: Any) -> Any:
    arrays = isinstance(value, np.ndarray | np.generic | int | float)
    if index not in _felt and not (np.array_equal(value, without) if arrays else value is without):
        _felt.add(index)
    return value


def _probed(indices: list[int], node: Any) -> Any:
    for index in indices:
        mutation = _mutations[index]
        if isinstance(mutation.node, ast.stmt):
            names = [ast.unparse(each) for each in amended(mutation.node)]
            before = [f"_was{n} = _kept({name})" for n, name in enumerate(names)]
            after = [f"_note({index}, {name}, _was{n})" for n, name in enumerate(names)]
            return [*ast.parse("\n".join(before)).body, node, *ast.parse("\n".join(after)).body]
        # The rest of an `and` may not be safe to work out, so to reach it counts as a change.
        left = ast.Constant(None) if isinstance(mutation.node, ast.BoolOp) else mutation.left
        arguments = [ast.Constant(index), node, copy.deepcopy(left)]
        node = ast.Call(ast.Name("_note", ast.Load()), arguments, [])
    return node


def _passes(test: pytest.Item) -> bool:
    signal.alarm(_ENDLESS)
    return not any(report.failed for report in runtestprotocol(test, log=False))


def _survey(test: int) -> tuple[set[int], float]:
    start = time.perf_counter()
    if not _passes(_tests[test]):
        raise AssertionError(f"{_tests[test].nodeid} fails as it is")
    return _felt, time.perf_counter() - start


def _first_to_fail(trial: tuple[int, list[int]]) -> int | None:
    mutation = _mutations[trial[0]]
    _install(mutation, {mutation.node: lambda _: copy.deepcopy(mutation.left) or ast.Pass()})
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    return next((test for test in trial[1] if not _passes(_tests[test])), None)


def _forked(work: Callable[[Any], Any], jobs: Any) -> Iterator[Any]:
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        yield from pool.imap(work, jobs)


def _surveyed() -> list[tuple[set[int], float]]:
    """For each test, the mechanisms that change anything in it, and how long it takes."""
    vars(builtins).update(_note=_note, _kept=lambda v: v.copy() if hasattr(v, "copy") else v)
    originals = {function: function.__code__ for function in _functions.values()}
    for mutation in {each.function: each for each in _mutations}.values():
        at: dict[ast.AST, list[int]] = {}
        for index, each in enumerate(_mutations):
            if each.function is mutation.function:
                at.setdefault(each.node, []).append(index)
        _install(mutation, {node: partial(_probed, indices) for node, indices in at.items()})
    surveys = list(_forked(_survey, range(len(_tests))))
    for function, code in originals.items():
        function.__code__ = code
    return surveys


def _caught(index: int, test: int) -> str:
    return f"caught {_descriptions[index]} <- {_tests[test].name}"


class Trials:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, seconds: float, earlier: set[str]) -> None:
        self.seconds, self.earlier = seconds, earlier

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        _tests.extend(session.items)
        for path in {each.path for each in _mutations}:
            import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for each in gc.get_objects():
            if type(each) is FunctionType and "growth_addon" in (code := each.__code__).co_filename:
                _functions[code.co_filename, code.co_name, code.co_firstlineno] = each
        signal.signal(signal.SIGALRM, lambda *_: pytest.fail("endless"))
        surveys, left = _surveyed(), list(range(len(_mutations)))
        catches: Counter[tuple[Path, int]] = Counter()
        tried: set[tuple[int, int]] = set()
        # Rounds grow longer, and a test that has caught one of a module's mutants goes first.
        for limit in (*(each for each in (1, 3, 9) if each < self.seconds), self.seconds):
            trials = []
            for index in left:
                path = _mutations[index].path
                tests = [t for t, (felt, _) in enumerate(surveys) if index in felt]
                tests = [test for test in tests if (index, test) not in tried]
                tests.sort(key=lambda t, at=path: surveys[t][1] / (0.1 + catches[at, t]))
                tests.sort(key=lambda t, own=index: _caught(own, t) not in self.earlier)
                count = int((np.cumsum([surveys[t][1] for t in tests]) < limit).sum()) + 1
                tried.update((index, test) for test in tests[:count])
                trials.append((index, tests[:count]))
            for (index, _), test in zip(trials, _forked(_first_to_fail, trials), strict=True):
                if test is not None:
                    left.remove(index)
                    catches[_mutations[index].path, test] += 1
                    print(_caught(index, test), flush=True)
        for index in left:
            felt = sum(index in each for each, _ in surveys)
            print(f"MISSED {_mutations[index]} (changes something in {felt} tests)")
        print(f"{len(_mutations) - len(left)} of {len(_mutations)} caught")
        session.testsfailed = len(left)
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="mutants whose description matches this")
    parser.add_argument("--seconds", type=float, default=np.inf, help="of tests, in the last round")
    parser.add_argument("--after", type=Path, help="an earlier run's output, whose tests go first")
    options, rest = parser.parse_known_args()
    for path in sorted((ROOT / "growth_addon/core").rglob("*.py")):
        found = mutations(path, ast.parse(path.read_text()))
        found = (each for each in found if not _SHORTCUTS.search(str(each)))
        _mutations.extend(each for each in found if re.search(options.only, str(each)))
    _descriptions.extend(map(str, _mutations))
    earlier = set(options.after.read_text().splitlines() if options.after else [])
    return pytest.main(
        ["-qs", *(rest or [str(ROOT / "tests/core")])], [Trials(options.seconds, earlier)]
    )


if __name__ == "__main__":
    sys.exit(main())
