"""The plain bounds that a condition states, such as `0 <= n < 10` or `len(items) > 0`.

They only narrow what is drawn. Each input is still checked against the whole condition, so a bound
that is not recognised here costs time, and never lets a forbidden input through.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

from grader.bank.explore.generators.natives import in_order, length_or_zero

PartPath: TypeAlias = tuple[str, ...]
"""The way to a part: fields by name or number, and the three steps below."""
ITEM = "*"
"""Each item of a collection, or each key of a dict."""
VALUES = "values"
"""Each value of a dict."""
LENGTH = "#"

# A strict bound is moved this far inside, which `Integers` rounds to the next whole number.
_STRICT_MARGIN = 2.0**-20
_LARGEST_WITH_ROOM_FOR_MARGIN = 1 << 30
_SWAPPED: dict[type, type] = {
    ast.Lt: ast.Gt,
    ast.LtE: ast.GtE,
    ast.Gt: ast.Lt,
    ast.GtE: ast.LtE,
    ast.Eq: ast.Eq,
}


class Bounds(Struct):
    low: float = -math.inf
    high: float = math.inf
    options: Sequence[Any] | None = None

    def copy(self) -> "Bounds":
        return Bounds(self.low, self.high, self.options)


BoundsByPath: TypeAlias = dict[PartPath, Bounds]
_PathByName: TypeAlias = Mapping[str, PartPath]


def bounds_within(bounds: BoundsByPath, part: str) -> BoundsByPath:
    return {path[1:]: each for path, each in bounds.items() if path[:1] == (part,)}


def narrow(condition: ast.expr, paths: _PathByName, bounds: BoundsByPath) -> None:
    """Add what the condition states to `bounds`. `paths` says which part each name stands for."""
    match condition:
        case ast.BoolOp(ast.And(), parts):
            for part in parts:
                narrow(part, paths, bounds)
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(test, loops) | ast.ListComp(test, loops)]):
            if inner_paths := _with_loop_variables(loops, paths):
                narrow(test, inner_paths, bounds)
        case ast.Compare(first, operators, rest):
            for left, operator, right in zip([first, *rest], operators, rest, strict=False):
                _narrow_left_side(left, type(operator), right, paths, bounds)
                _narrow_left_side(right, _SWAPPED.get(type(operator)), left, paths, bounds)


def _with_loop_variables(loops: list[ast.comprehension], outer: _PathByName) -> _PathByName | None:
    """None unless each loop goes over every item of a known part."""
    paths = dict(outer)
    for loop in loops:
        match loop.iter:
            case ast.Call(ast.Attribute(collection, "values")):
                step = VALUES
            case collection:
                step = ITEM
        path = _path_of(collection, paths)
        if loop.ifs or not path:
            return None
        if isinstance(loop.target, ast.Tuple | ast.List):
            for index, target in enumerate(loop.target.elts):
                paths[ast.unparse(target)] = (*path, step, str(index))
        else:
            paths[ast.unparse(loop.target)] = (*path, step)
    return paths


def _narrow_left_side(
    left: ast.expr, operator: type | None, right: ast.expr, paths: _PathByName, bounds: BoundsByPath
) -> None:
    limit = _literal_value(right)
    match left, limit:
        case ast.Call(ast.Name("abs"), [inner]), int() | float() if operator in (ast.Lt, ast.LtE):
            _narrow_left_side(inner, ast.GtE, ast.Constant(-limit), paths, bounds)
            left = inner
        case ast.Call(ast.Name("set"), [inner]), set() if operator is ast.LtE:
            left = ast.Attribute(inner, ITEM)
            operator = ast.In
    path = _path_of(left, paths)
    if limit is not None and path:
        _tighten(bounds.setdefault(path, Bounds()), operator, limit)


def _tighten(bounds: Bounds, operator: type | None, limit: Any) -> None:
    if operator is ast.In and isinstance(limit, range) and limit:
        bounds.low, bounds.high = sorted((limit[0], limit[-1]))
    elif operator is ast.In and length_or_zero(limit):
        bounds.options = in_order(list(limit))
    elif type(limit) in (int, float):
        margin = _STRICT_MARGIN if abs(limit) < _LARGEST_WITH_ROOM_FOR_MARGIN else 1
        if operator in (ast.Gt, ast.GtE, ast.Eq):
            bounds.low = max(bounds.low, limit + margin if operator is ast.Gt else limit)
        if operator in (ast.Lt, ast.LtE, ast.Eq):
            bounds.high = min(bounds.high, limit - margin if operator is ast.Lt else limit)


def _path_of(node: ast.expr, paths: _PathByName) -> PartPath | None:
    match node:
        case ast.Name(name):
            return paths.get(name)
        case ast.Attribute(holder, part) | ast.Subscript(holder, ast.Constant(int(part))):
            step = str(part)
        case ast.Call(ast.Name("len"), [holder]):
            step = LENGTH
        case _:
            return None
    path = _path_of(holder, paths)
    return (*path, step) if path else None


def _literal_value(node: ast.expr) -> Any:
    """What an expression of literals comes to, or None."""
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    if not names <= {"range", "set"}:
        return None
    try:
        return eval(ast.unparse(node), {})
    except Exception:
        return None
