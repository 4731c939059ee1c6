"""A `requires` as the generator uses it: what it narrows, and how to mend what breaks it."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from msgspec import Struct

from grader.bank.explore.chance import Chance
from grader.bank.explore.many import Many, distinct, in_order
from grader.bank.explore.scalars import HAIR, Integers, Shape
from grader.model.errors import Place
from grader.model.interface import Requirement

Path: TypeAlias = tuple[str, ...]
"""The way to a part: fields by name or number, ITEM for each item, and LENGTH."""
ITEM, LENGTH = "*", "#"


class Bounds(Struct):
    low: float = -math.inf
    high: float = math.inf
    options: Sequence[Any] | None = None


Narrowing: TypeAlias = dict[Path, Bounds]


def below(narrowing: Narrowing, part: str) -> Narrowing:
    return {path[1:]: bounds for path, bounds in narrowing.items() if path[:1] == (part,)}


def conditions(requirement: Requirement) -> list[tuple[ast.expr, set[str]]]:
    """The parts that `and` joins, each with the names that it uses."""
    whole = ast.parse(f"({requirement.text}\n)", mode="eval").body
    is_joined = isinstance(whole, ast.BoolOp) and isinstance(whole.op, ast.And)
    binds = any(isinstance(node, ast.NamedExpr) for node in ast.walk(whole))
    parts = whole.values if is_joined and not binds else [whole]  # type: ignore[attr-defined]
    return [(p, {n.id for n in ast.walk(p) if isinstance(n, ast.Name)}) for p in parts]


class Rule:
    """One condition on some fields of a record. `paths` says which field each name stands for."""

    def __init__(
        self,
        condition: ast.expr,
        place: Place,
        paths: Mapping[str, str],
        fields: Sequence[str],
        surroundings: dict[str, Any],
    ) -> None:
        self.condition, self.place, self.paths = condition, place, paths
        self.text = ast.unparse(condition)
        self.fields = [fields.index(field) for field in paths.values()]
        self._test = eval(f"lambda {', '.join(paths)}: ({self.text})", dict(surroundings))
        self.scores: dict[tuple[int, int], list[float]] = {}
        """For each field and remedy, how well it has done and how often it was tried."""

    def holds(self, things: Sequence[Any]) -> bool:
        try:
            return bool(self._test(*[things[field] for field in self.fields]))
        except Exception:
            return False  # Such as `items[0] > 0` of no items.

    def narrow(self, narrowing: Narrowing) -> None:
        _narrow(self.condition, {name: (field,) for name, field in self.paths.items()}, narrowing)

    def mend(self, things: list[Any], shapes: Sequence[Shape], chance: Chance) -> None:
        """Try one remedy on one field. Those that work, and lose little, are tried most."""
        if not self.scores:
            self.scores = {(f, n): [1, 1] for f in self.fields for n in range(len(_REMEDIES))}
        choices = list(self.scores)
        rates = [good / tries for good, tries in self.scores.values()]
        field, remedy = choice = choices[chance.weighted([rate * rate * rate for rate in rates])]
        old = things[field]
        others = [things[other] for other in self.fields if other != field]

        def accepts(thing: Any) -> bool:
            return self.holds([*things[:field], thing, *things[field + 1 :]])

        score = self.scores[choice]
        score[1] += 1
        chance.mends += 1
        for new in _REMEDIES[remedy](shapes[field].option(old), old, others, accepts, chance):
            if accepts(new):
                things[field] = new
                score[0] += min((_length(new) + 1) / (_length(old) + 1), 1)
                return


def _length(thing: Any) -> int:
    return len(thing) if hasattr(thing, "__len__") else 0


Test: TypeAlias = Callable[[Any], bool]


def _redraw(shape: Shape, old: Any, others: list[Any], _: Test, chance: Chance) -> Iterator[Any]:
    for _attempt in range(3):
        chance.habits.pop("alphabet", None)
        chance.room = max(chance.room, chance.longest)
        yield shape.draw(chance)


def _relate(shape: Shape, old: Any, others: list[Any], _: Test, chance: Chance) -> Iterator[Any]:
    """A number up to another or to a length, an item of another, or as many items as another."""
    for other in chance.shuffled(others):
        reach = other if type(other) is int else _length(other)
        if isinstance(shape, Integers) and type(old) is int:
            numbers = chance.between(min(0, reach), max(0, reach)), reach + chance.below(4), reach
            yield from filter(shape.owns, numbers)
        if isinstance(shape, Many) and 0 <= reach <= shape.modest_length:
            items = shape.items(old) + [shape.item.draw(chance) for _ in range(reach + 1)]
            yield from (shape.pack(items[:length]) for length in (reach, reach + 1))
        if isinstance(shape, Many) and shape.item.owns(other):
            yield shape.pack(chance.shuffled([*shape.items(old), other]))
        members = chance.shuffled(other)[:1] if _length(other) else []
        yield from filter(shape.owns, members)


def _adjust(shape: Shape, old: Any, others: list[Any], _: Test, chance: Chance) -> Iterator[Any]:
    """The nearest number that will do, or the same items in order."""
    if isinstance(shape, Integers):
        yield from filter(shape.owns, (old + sign * n for n in range(1, 7) for sign in (1, -1)))
    elif isinstance(shape, Many):
        for field in (None, 0, 1, -1):
            items = in_order(shape.items(old), field)
            orders = items, items[::-1], distinct(shape.items(old)), distinct(items)
            yield from map(shape.pack, orders)
        if all(map(shape.item.owns, numbers := range(len(old) + 1))):
            yield from (shape.pack(chance.shuffled(part)) for part in (numbers[:-1], numbers[1:]))
    else:
        yield from (shape.vary(old, chance) for _ in range(3))


def _sieve(shape: Shape, old: Any, _: list[Any], accepts: Test, chance: Chance) -> Iterator[Any]:
    """Only those items that keep the condition true, topped up with new ones."""
    if isinstance(shape, Many):
        kept: list[Any] = []
        for item in shape.items(old) + [shape.item.fresh(chance) for _ in range(len(old) // 2)]:
            if len(kept) < len(old) and accepts(shape.pack([*kept, item])):
                kept.append(item)
        yield shape.pack(kept)


_REMEDIES = (_redraw, _relate, _adjust, _sieve)


def _path(node: ast.expr, roots: Mapping[str, Path]) -> Path | None:
    match node:
        case ast.Name(name):
            return roots.get(name)
        case ast.Attribute(target, part) | ast.Subscript(target, ast.Constant(int(part))):
            return (inner := _path(target, roots)) and (*inner, str(part))
        case ast.Call(ast.Name("len"), [target]):
            return (inner := _path(target, roots)) and (*inner, LENGTH)
    return None


def _constant(node: ast.expr) -> Any:
    """What an expression of literals comes to, or None."""
    if all(n.id in ("range", "set") for n in ast.walk(node) if isinstance(n, ast.Name)):
        try:
            return eval(ast.unparse(node), {})
        except Exception:
            pass
    return None


def _narrow(node: ast.expr, roots: Mapping[str, Path], narrowing: Narrowing) -> None:
    match node:
        case ast.BoolOp(ast.And(), parts):
            for part in parts:
                _narrow(part, roots, narrowing)
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(test, loops) | ast.ListComp(test, loops)]):
            roots = dict(roots)
            for loop in loops:
                source, inner = loop.iter, [ITEM]
                match source:
                    case ast.Call(ast.Attribute(source, "values")):
                        inner = ["values"]
                if loop.ifs or not (path := _path(source, roots)):
                    return
                targets = getattr(loop.target, "elts", None)
                for number, target in enumerate(targets or [loop.target]):
                    roots[ast.unparse(target)] = (*path, *inner, *[str(number)] * bool(targets))
            _narrow(test, roots, narrowing)
        case ast.Compare(first, operators, rest):
            sides = [first, *rest]
            for left, operator, right in zip(sides, operators, rest, strict=False):
                _compare(left, type(operator), right, roots, narrowing)
                _compare(right, _MIRRORED.get(type(operator)), left, roots, narrowing)


_MIRRORED: dict[type, type] = {
    ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE, ast.Eq: ast.Eq,
}  # fmt: skip


def _compare(
    left: ast.expr,
    operator: type | None,
    right: ast.expr,
    roots: Mapping[str, Path],
    narrowing: Narrowing,
) -> None:
    limit = _constant(right)
    match left, limit:
        case ast.Call(ast.Name("abs"), [inner]), int() | float() if operator in (ast.Lt, ast.LtE):
            _compare(inner, ast.GtE, ast.Constant(-limit), roots, narrowing)
            left = inner
        case ast.Call(ast.Name("set"), [inner]), set() if operator is ast.LtE:
            left, operator = ast.Attribute(inner, ITEM), ast.In
    if limit is None or not (path := _path(left, roots)):
        return
    bounds = narrowing.setdefault(path, Bounds())
    if operator is ast.In and isinstance(limit, range) and limit:
        bounds.low, bounds.high = sorted((limit[0], limit[-1]))
    elif operator is ast.In and _length(limit):
        bounds.options = in_order(list(limit))
    elif type(limit) in (int, float):
        # A hair inside, which an integer's shape rounds to the next whole number.
        margin = HAIR if abs(limit) < 1 << 30 else 1
        if operator in (ast.Gt, ast.GtE, ast.Eq):
            bounds.low = max(bounds.low, limit + margin if operator is ast.Gt else limit)
        if operator in (ast.Lt, ast.LtE, ast.Eq):
            bounds.high = min(bounds.high, limit - margin if operator is ast.Lt else limit)
