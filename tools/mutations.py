"""The ways in which to switch off one mechanism of a module, found from its syntax.

A mechanism is a step that amends a value already worked out, or a condition with a named threshold
in a rule that has several.
"""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_JOINS = (ast.BitAnd, ast.BitOr)


@dataclass(frozen=True)
class Mutation:
    path: Path
    function: ast.FunctionDef
    node: ast.stmt | ast.expr
    left: ast.expr | None  # what is left of an expression; a statement goes whole
    dropped: ast.AST

    def __str__(self) -> str:
        text = " ".join(ast.unparse(self.dropped).split())
        return f"{self.path.parent.name}/{self.path.name} {self.function.name}: {text}"


def mutations(path: Path, module: ast.Module) -> Iterator[Mutation]:
    classes = [node for node in module.body if isinstance(node, ast.ClassDef)]
    for function in (node for owner in (module, *classes) for node in owner.body):
        if not isinstance(function, ast.FunctionDef):
            continue
        inner: set[ast.AST] = set()
        for node in ast.walk(function):
            if isinstance(node, ast.stmt) and amended(node):
                yield Mutation(path, function, node, None, node)
            elif isinstance(node, ast.BoolOp | ast.BinOp) and node not in inner:
                terms = _terms(node, inner)
                for term in filter(_is_named, terms if len(terms) > 1 else []):
                    rest = [other for other in terms if other is not term]
                    yield Mutation(path, function, node, _joined(node, rest), term)


def amended(statement: ast.stmt) -> list[ast.expr]:
    """The variables that a statement changes, if that is all that it does."""
    if isinstance(statement, ast.AugAssign):
        targets, read = [statement.target], None
    elif isinstance(statement, ast.Assign):
        target = statement.targets[0]
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        read = {node.id for node in ast.walk(statement.value) if isinstance(node, ast.Name)}
    else:
        return []
    # Without an assignment within it the code would only crash, and a copy amends nothing.
    if re.search(r":=|\.copy\(\)$", ast.unparse(statement)):
        return []
    if all(
        isinstance(each, ast.Subscript)
        or (isinstance(each, ast.Name) and (read is None or each.id in read))
        for each in targets
    ):
        return [each.value if isinstance(each, ast.Subscript) else each for each in targets]
    return []


def _terms(node: ast.expr, inner: set[ast.AST]) -> list[ast.expr]:
    if isinstance(node, ast.BoolOp):
        return node.values
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, _JOINS):
        return [node]
    inner.add(node)
    alike = isinstance(node.left, ast.BinOp) and isinstance(node.left.op, type(node.op))
    return [*(_terms(node.left, inner) if alike else [node.left]), node.right]


def _is_named(term: ast.expr) -> bool:
    """TINY only guards a division, and a term that is a rule itself has its own mutations."""
    if isinstance(term, ast.BoolOp) or isinstance(getattr(term, "op", None), _JOINS):
        return False
    names = [node.id for node in ast.walk(term) if isinstance(node, ast.Name)]
    return any(name.isupper() and name != "TINY" for name in names)


def _joined(node: ast.BoolOp | ast.BinOp, terms: list[ast.expr]) -> ast.expr:
    if len(terms) == 1:
        return terms[0]
    if isinstance(node, ast.BoolOp):
        return ast.BoolOp(node.op, terms)
    return ast.BinOp(_joined(node, terms[:-1]), node.op, terms[-1])


def rewritten(function: ast.FunctionDef, swaps: dict[ast.AST, object]) -> ast.FunctionDef:
    """A copy in which each of some nodes is what its function in `swaps` makes of its own copy."""
    memo: dict[int, object] = {}
    twin = copy.deepcopy(function, memo)
    makers = {memo[id(node)]: make for node, make in swaps.items()}

    class Swapper(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> object:
            make = makers.get(node)
            node = self.generic_visit(node)
            return make(node) if callable(make) else node

    Swapper().visit(twin)
    return ast.fix_missing_locations(twin)
