"""A warning of checks whose comparing is left to the student's process, where it can be fooled."""

import ast
from collections.abc import Iterator

from grader.model.cases import Call, Code, Equals, Expression, Method
from grader.model.errors import Problem
from grader.model.spec import SPEC_LANGUAGE, Spec, Subject

_GATHERERS = ("all", "any", "builtins.all", "builtins.any")
_HELP = (
    "compare outside, as in `f(1) in (1, 2)` or `min(f(1)) > 0`. "
    "To keep it as it is, write `bool(...) is True`"
)


def inner_comparisons(spec: Spec) -> Iterator[Problem]:
    for objective in spec.objectives:
        for item in objective.entries:
            if isinstance(item, Subject):
                continue
            checks = zip(item.case.steps, item.case.expectations, strict=True)
            tested = (step.expression for step, rule in checks if isinstance(rule, Equals))
            if any(map(_can_be_fooled, tested)):
                message = (
                    "a comparison under `or`, `all` or `any` runs in the student's process, "
                    "where an object that agrees with everything passes it"
                )
                yield Problem(item.place, message, _HELP)


def _can_be_fooled(tested: Expression) -> bool:
    match tested:
        case Call(name, [Code() as inner]) if name in _GATHERERS:
            return _compares_values(_tree_of(inner))
        case Method(Code(source=name), "__call__", [Code() as inner]) if name in _GATHERERS:
            return _compares_values(_tree_of(inner))
        case Code():
            return _joins_comparisons(_tree_of(tested))
    return False


def _tree_of(code: Code) -> ast.AST:
    """Code in another language holds nothing to warn of."""
    match ast.parse(code.source).body if code.language == SPEC_LANGUAGE else []:
        case [ast.Expr(value)]:
            return value
    return ast.Pass()


def _joins_comparisons(node: ast.AST) -> bool:
    match node:
        case ast.UnaryOp(ast.Not(), operand):
            return _joins_comparisons(operand)
        case ast.BoolOp() | ast.Call(ast.Name("all" | "any")):
            return _compares_values(node)
    return False


def _compares_values(node: ast.AST) -> bool:
    """No object has a say in `is`."""
    comparisons = (part for part in ast.walk(node) if isinstance(part, ast.Compare))
    return any(not isinstance(op, ast.Is | ast.IsNot) for each in comparisons for op in each.ops)
