"""Small changes to a source, of the kinds that people make by mistake."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

from grader.languages.instrumentation import Mutant
from grader.languages.python.instrumentation.tree import parse, working_nodes

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt), ast.LtE: (ast.Lt, ast.GtE), ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE), ast.Eq: (ast.NotEq,), ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,), ast.NotIn: (ast.In,), ast.Is: (ast.IsNot,), ast.IsNot: (ast.Is,),
    ast.Add: (ast.Sub,), ast.Sub: (ast.Add,), ast.Mult: (ast.Add,), ast.Div: (ast.FloorDiv,),
    ast.FloorDiv: (ast.Div, ast.Mod), ast.Mod: (ast.FloorDiv,), ast.Pow: (ast.Mult,),
    ast.And: (ast.Or,), ast.Or: (ast.And,),
}  # fmt: skip
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_PASSING_THROUGH = ("min", "max", "abs", "sorted", "reversed", "round", "set")
_TIDYING = ("lower", "upper", "casefold", "strip", "lstrip", "rstrip", "copy")
_LEASH = """
def _archie_leash(rounds=[100_000]):
    yield from range(rounds[0])
    rounds[0] = 1000  # The program is known to be wrong now, so it gets less patience.
    raise RecursionError("this loop does not end")
"""


def _with(node: Any, **fields: object) -> Any:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    """A part of the node, and what could stand in its place."""
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        yield from ((node, _with(node, op=other())) for other in _OPERATORS.get(type(node.op), ()))
    match node:
        case ast.Compare(_, operators):
            for index, operator in enumerate(operators):
                for other in _OPERATORS[type(operator)]:
                    changed = [*operators[:index], other(), *operators[index + 1 :]]
                    yield node, _with(node, ops=changed)
        case ast.BoolOp(_, values):
            for value in values:
                rest = [other for other in values if other is not value]
                yield node, _with(node, values=rest) if rest[1:] else rest[0]
        case ast.BinOp(left, ast.Add() | ast.Sub()):
            yield node, left
        case ast.BinOp(left, ast.FloorDiv(), right):
            quotient = ast.BinOp(left, ast.Div(), right)
            yield node, ast.Call(ast.Name("round", ast.Load()), [quotient], [])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield node, operand
        case ast.Constant(bool(truth)):
            yield node, ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from ((node, ast.Constant(number + step)) for step in (1, -1))
        case ast.Call(ast.Name(name), arguments, keywords):
            if name in _OPPOSITES:
                yield node, _with(node, func=ast.Name(_OPPOSITES[name], ast.Load()))
            if name in _PASSING_THROUGH and (name not in _OPPOSITES or arguments[1:]):
                yield from ((node, each) for each in arguments[: 1 if name == "round" else None])
            if name in _PASSING_THROUGH and keywords:
                yield node, _with(node, keywords=keywords[:-1])
        case ast.Call(ast.Attribute(target, name), []) if name in _TIDYING:
            yield node, target
        case ast.If(test) | ast.IfExp(test):
            yield from ((test, ast.Constant(truth)) for truth in (True, False))
        case ast.comprehension(ifs=tests):
            yield from ((test, ast.Constant(True)) for test in tests)
        case ast.AugAssign(target, _, value):
            yield node, ast.Assign([target], value, lineno=0)
            yield node, ast.Pass()
        case ast.Break():
            yield node, ast.Continue()
        case ast.Continue():
            yield node, ast.Break()
        case ast.Expr(ast.Call()) | ast.Raise() | ast.Assign([ast.Attribute() | ast.Subscript()]):
            yield node, ast.Pass()


def mutants(source: bytes) -> list[Mutant]:
    module, lines = parse(source), source.splitlines(keepends=True)
    found: dict[str, Mutant | None] = {ast.dump(module): None}
    for node in working_nodes(module):
        for old, new in _changes(node):
            # Columns count bytes of UTF-8.
            head = b"".join(lines[: old.lineno - 1]) + lines[old.lineno - 1][: old.col_offset]
            tail = lines[old.end_lineno - 1][old.end_col_offset :] + b"".join(
                lines[old.end_lineno :]
            )
            text = ast.unparse(new).encode()
            changed = head + text + tail
            meaning = ast.dump(tree := parse(changed))
            if isinstance(new, ast.expr):
                bracketed = head + b"(" + text + b")" + tail
                if (meant := ast.dump(tree := parse(bracketed))) != meaning:
                    changed, meaning = bracketed, meant
            if tree.body and meaning not in found:
                before = b" ".join(line.strip() for line in lines[old.lineno - 1 : old.end_lineno])
                after = changed.splitlines()[old.lineno - 1].strip()
                texts = (each.decode(errors="replace") for each in (before, after))
                found[meaning] = Mutant(changed, old.lineno, *texts)
    return sorted(filter(None, found.values()), key=lambda mutant: mutant.line)


class _Leasher(ast.NodeTransformer):
    def visit_While(self, node: ast.While) -> ast.stmt:
        self.generic_visit(node)
        if node.orelse:
            return node
        loop: Any = ast.parse("for _archie_round in _archie_leash():\n if not _: break").body[0]
        loop.body[0].test.operand = node.test
        loop.body += node.body
        return ast.copy_location(loop, node)  # type: ignore[no-any-return]


def with_loop_limit(source: bytes) -> bytes:
    if b"while" not in source or not (module := parse(source)).body:
        return source
    body = _Leasher().visit(module).body
    first = sum(getattr(node, "module", "") == "__future__" for node in body)
    first += ast.get_docstring(module) is not None
    body[first:first] = ast.parse(_LEASH).body
    return ast.unparse(module).encode()
