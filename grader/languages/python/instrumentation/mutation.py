"""Small changes to a source, of the kinds that people make by mistake."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from grader.languages.instrumentation import Mutant
from grader.languages.python.instrumentation.tree import parse, working_nodes

_MISTAKEN_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.FloorDiv,),
    ast.FloorDiv: (ast.Div, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_FORGETTABLE_FUNCTIONS = ("min", "max", "abs", "sorted", "reversed", "round", "set")
_FORGETTABLE_METHODS = ("lower", "upper", "casefold", "strip", "lstrip", "rstrip", "copy")


def mutants(source: bytes) -> list[Mutant]:
    """One for each distinct program, in the order of their lines."""
    module = parse(source)
    lines = source.splitlines(keepends=True)
    seen = {ast.dump(module)}
    found = []
    for node in working_nodes(module):
        for old, new in _changes(node):
            changed, tree = _replaced(lines, old, new)
            meaning = ast.dump(tree)
            if tree.body and meaning not in seen:
                seen.add(meaning)
                found.append(_mutant(lines, old, changed))
    return sorted(found, key=lambda mutant: mutant.line)


def _replaced(lines: list[bytes], old: Any, new: ast.AST) -> tuple[bytes, ast.Module]:
    """The source with one node replaced, and its tree. It gets brackets only if they matter."""
    # Columns count bytes of UTF-8.
    head = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
    tail = lines[old.end_lineno - 1][old.end_col_offset :] + b"".join(lines[old.end_lineno :])
    text = ast.unparse(new).encode()
    plain = head + text + tail
    plain_tree = parse(plain)
    if isinstance(new, ast.expr):
        bracketed = head + b"(" + text + b")" + tail
        bracketed_tree = parse(bracketed)
        if ast.dump(bracketed_tree) != ast.dump(plain_tree):
            return bracketed, bracketed_tree
    return plain, plain_tree


def _mutant(lines: list[bytes], old: Any, changed: bytes) -> Mutant:
    before = b" ".join(line.strip() for line in lines[old.lineno - 1 : old.end_lineno])
    after = changed.splitlines()[old.lineno - 1].strip()
    return Mutant(
        changed, old.lineno, before.decode(errors="replace"), after.decode(errors="replace")
    )


def _changes(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """A part of the node, and what could stand in its place."""
    for mistakes in (_wrong_operators, _wrong_values, _wrong_calls, _wrong_statements):
        for replacement in mistakes(node):
            yield node, replacement
    match node:
        case ast.If(test) | ast.IfExp(test):
            yield test, ast.Constant(True)
            yield test, ast.Constant(False)
        case ast.comprehension(ifs=tests):
            for test in tests:
                yield test, ast.Constant(True)


def _wrong_operators(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for other in _MISTAKEN_OPERATORS.get(type(node.op), ()):
            yield _with(node, op=other())
    elif isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            for other in _MISTAKEN_OPERATORS[type(operator)]:
                yield _with(node, ops=[*node.ops[:index], other(), *node.ops[index + 1 :]])


def _wrong_values(node: ast.AST) -> Iterator[ast.AST]:
    """A forgotten operand or sign, the wrong rounding, or a constant that is off by one."""
    match node:
        case ast.BoolOp(_, values):
            for forgotten in values:
                rest = [value for value in values if value is not forgotten]
                yield _with(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.BinOp(left, ast.Add() | ast.Sub()):
            yield left
        case ast.BinOp(left, ast.FloorDiv(), right):
            yield ast.Call(ast.Name("round", ast.Load()), [ast.BinOp(left, ast.Div(), right)], [])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield ast.Constant(number + 1)
            yield ast.Constant(number - 1)


def _wrong_calls(node: ast.AST) -> Iterator[ast.AST]:
    """The opposite function, a forgotten call, or a forgotten keyword."""
    match node:
        case ast.Call(ast.Name(name), arguments, keywords):
            if name in _OPPOSITES:
                yield _with(node, func=ast.Name(_OPPOSITES[name], ast.Load()))
            if name in _FORGETTABLE_FUNCTIONS:
                yield from _arguments_like_result(name, arguments)
                if keywords:
                    yield _with(node, keywords=keywords[:-1])
        case ast.Call(ast.Attribute(target, name), []) if name in _FORGETTABLE_METHODS:
            yield target


def _arguments_like_result(function: str, arguments: list[ast.expr]) -> list[ast.expr]:
    """Those that could stand in for the call. `max(items)` is no list, so it has none."""
    if function in ("min", "max") and len(arguments) < 2:
        return []
    return arguments[:1] if function == "round" else arguments


def _wrong_statements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value, lineno=0)
            yield ast.Pass()
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.Expr(ast.Call()) | ast.Raise() | ast.Assign([ast.Attribute() | ast.Subscript()]):
            yield ast.Pass()


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
