"""Checks in Python notation such as `f(1) < 5`, `3 in f(1)` and `a is not b`.

Plain data goes to the judge, where no method of the student's has a say, and a bound never reaches
the worker. Only a comparison of objects, or of identity, is left to Python.
"""

import ast
from collections import Counter, OrderedDict, deque
from collections.abc import Iterator

from grader.model.cases import (
    Attribute,
    Call,
    Code,
    Collection,
    Compares,
    ComparesUnlessObjects,
    Constant,
    Equals,
    Expectation,
    Expression,
    Method,
    Step,
    Variable,
    walk,
)
from grader.model.conformance import scopes, type_of
from grader.model.values import Record
from grader.spec.python_expressions import ExpressionReader

_OPERATORS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in",
}  # fmt: skip
_PLAIN_CLASSES = (int, float, str, bytes, list, tuple, set, dict, deque, Counter, OrderedDict)


def is_claim(node: ast.expr) -> bool:
    """A comparison, or several that `and`, `or` and `not` join."""
    match node:
        case ast.BoolOp(values=parts):
            return any(map(is_claim, parts))
        case ast.UnaryOp(ast.Not(), operand):
            return is_claim(operand)
    return isinstance(node, ast.Compare)


def is_conjunction(node: ast.expr) -> bool:
    return isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) and is_claim(node)


def is_open_comparison(node: ast.expr) -> bool:
    """Any claim but the closed grammar's `x == answer` and `x is None`."""
    match node:
        case ast.Compare(_, [ast.Eq()]):
            return False
        case ast.Compare(_, [ast.Is()], [ast.Constant(None | True | False)]):
            return False
    return is_claim(node)


def read(node: ast.expr, reader: ExpressionReader) -> tuple[Step, Expectation]:
    comparison, negated = node, False
    while isinstance(comparison, ast.UnaryOp):
        comparison, negated = comparison.operand, not negated
    if not isinstance(comparison, ast.Compare) or not _is_of_values(comparison):
        return Step(reader.code(node)), Equals(True)
    operators = tuple(_OPERATORS[type(each)] for each in comparison.ops)
    nodes = [comparison.left, *comparison.comparators]
    operands = [
        _operand(each, before, reader) for each, before in zip(nodes, ("", *operators), strict=True)
    ]
    has_objects = any(_is_object(nodes[i], reader) for i in _deciding(operators))
    if has_objects and reader.draft.takes_holes:
        return Step(reader.code(node)), Equals(True)
    given = _given(operands, reader)
    observed = [each for each, known in zip(operands, given, strict=True) if known is None]
    step = Step(observed[0] if len(observed) == 1 else Collection("tuple", tuple(observed)))
    if reader.draft.takes_holes:
        return step, Compares(operators, given, negated)
    whole = reader.code(node)
    return step, ComparesUnlessObjects(operators, given, negated, None, whole, has_objects)


def _is_of_values(comparison: ast.Compare) -> bool:
    return all(type(each) in _OPERATORS for each in comparison.ops)


def _operand(node: ast.expr, operator_before: str, reader: ExpressionReader) -> Expression:
    """A range or a dict's view cannot travel, and a list of its items serves as well."""
    if operator_before in ("in", "not in") and isinstance(node, ast.Call):
        match node.func:
            case ast.Name("range") | ast.Attribute(_, "keys" | "values" | "items"):
                listed = ast.copy_location(ast.Name("list", ast.Load()), node)
                return reader.expression(ast.copy_location(ast.Call(listed, [node], []), node))
    return reader.expression(node)


def _deciding(operators: tuple[str, ...]) -> Iterator[int]:
    """The operands whose own methods Python would ask."""
    for index, operator in enumerate(operators):
        if operator in ("in", "not in"):
            yield index + 1
        elif operator != "==":
            yield from (index, index + 1)


def _is_object(node: ast.expr, reader: ExpressionReader) -> bool:
    """By its looks, which is all that there is to go by with no reference."""
    if isinstance(node, ast.BinOp):
        return _is_object(node.left, reader) or _is_object(node.right, reader)
    draft = reader.draft
    expression = reader.expression(node)
    *_, (_, variables) = scopes([*draft.steps, Step(expression)], draft.interface)
    declared = type_of(expression, variables, draft.interface)
    if any(draft.interface.signature(each.name) for each in draft.interface.options(declared)):
        return True
    if isinstance(expression, Variable):
        if _is_used_as_object(expression, draft.steps):
            return True
        values = [step.expression for step in draft.steps if step.binds == expression.name]
        expression = values[-1] if values else draft.resolved(expression)
    if isinstance(expression, Constant):
        return isinstance(expression.value, Record)
    name = expression.name if isinstance(expression, Call) else ""
    return name[:1].isupper() and reader.maker.is_students(name)


def _is_used_as_object(variable: Variable, steps: list[Step]) -> bool:
    """Whether, since it was last set, it was asked for a member that plain data lacks."""
    for step in reversed(steps):
        if step.binds == variable.name:
            break
        for part in walk(step.expression):
            if not isinstance(part, Method | Attribute) or part.target != variable:
                continue
            if not any(part.name in dir(each) for each in _PLAIN_CLASSES):
                return True
    return False


def _given(operands: list[Expression], reader: ExpressionReader) -> tuple[Expression | None, ...]:
    """Each operand that is the instructor's own, and None for each that a worker must give."""
    resolved = map(reader.draft.resolved, operands)
    given = [each if _is_instructors(each, reader) else None for each in resolved]
    if None not in given:
        unknown = [index for index, each in enumerate(given) if not isinstance(each, Constant)]
        given[unknown[0] if unknown else 0] = None
    return tuple(given)


def _is_instructors(operand: Expression, reader: ExpressionReader) -> bool:
    parts = list(walk(operand))
    if any(isinstance(p, Code) and p.needs for p in parts):
        return False
    if any(isinstance(p, Call) and reader.maker.is_students(p.name) for p in parts):
        return False
    variables = {part.name for part in parts if isinstance(part, Variable)}
    # A helper that works out a bound from the holes is as secret as one that works out an answer.
    has_helper = any(isinstance(part, Code) and part.helpers for part in parts)
    return not variables or (has_helper and variables.isdisjoint(reader.draft.variables))
