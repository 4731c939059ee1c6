"""When an actual value counts as the expected one. `docs/spec.md` states the rules."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.model.cases import Equals
from grader.model.values import (
    AnyOrder,
    Dict,
    Inexact,
    List,
    Number,
    Opaque,
    Record,
    Set,
    Tuple,
    Value,
    as_number,
    children,
    name_key,
)

RELATIVE = Fraction(1, 10**9)
ABSOLUTE = Fraction(1, 10**12)
_MATCHING_LIMIT = 40


def order(value: Value) -> tuple[Any, ...]:
    """A key that sorts any values, and puts equal ones in the same place."""
    number = as_number(value)
    if number is not None:
        return (0, number) if number == number else (1,)
    if isinstance(value, Set | Dict):
        return 2, type(value).__name__, sorted(map(order, members(value)))
    if isinstance(value, List | Tuple | Record):
        return 3, [order(item) for item in value.items]
    return 4, value if isinstance(value, str) else repr(value)


def members(value: Value) -> Sequence[Value]:
    return [Tuple(pair) for pair in value.pairs] if isinstance(value, Dict) else children(value)


def aligned(expected: Value, actual: Value) -> Sequence[Value] | None:
    """The actual's parts in the order of the expected's, if the two are of one kind."""
    if isinstance(expected, Record | Tuple) and isinstance(actual, Record | Tuple):
        if isinstance(expected, Tuple) and isinstance(actual, Tuple):
            return actual.items
        if not expected.name or name_key(expected.name) != name_key(actual.name):
            return None
        if isinstance(expected, Record) and isinstance(actual, Record):
            by_name = dict(zip(map(name_key, actual.fields), actual.items, strict=False))
            wanted = [name_key(field) for field in expected.fields]
            if len(wanted) == len(actual.items) and set(wanted) == by_name.keys():
                return [by_name[field] for field in wanted]
        return actual.items
    if isinstance(expected, List | Set | Dict) and type(actual) is type(expected):
        return members(actual)
    return actual.items if isinstance(expected, AnyOrder) and isinstance(actual, List) else None


class Equality:
    """Equality under one expectation's tolerance."""

    def __init__(self, rule: Equals) -> None:
        self.rule = rule

    def same(self, expected: Value, actual: Value, *, unordered: bool = False) -> bool:
        if type(expected) is type(actual) and isinstance(actual, int | str) and expected == actual:
            return True
        wanted, found = as_number(expected), as_number(actual)
        if wanted is not None and found is not None:
            if self.rule.exact and isinstance(actual, Inexact):
                return isinstance(expected, Inexact) and self._close(wanted, found)
            return self._close(wanted, found)
        parts = aligned(expected, actual)
        if parts is None:
            alike = type(expected) is type(actual) and not isinstance(actual, Opaque | Record)
            return alike and expected == actual
        if len(parts) != len(members(expected)):
            return False
        if unordered or isinstance(expected, Set | Dict | AnyOrder):
            return self._same_in_any_order(members(expected), parts)
        return all(map(self.same, members(expected), parts))

    def _close(self, expected: Number, actual: Number) -> bool:
        rule = self.rule
        if rule.integers and isinstance(expected, int) and isinstance(actual, float):
            return False
        if expected == actual:
            return True
        floats = [number for number in (expected, actual) if isinstance(number, float)]
        if not all(map(math.isfinite, floats)):
            return expected != expected and actual != actual
        if not floats and rule.within is None and rule.relative is None:
            return False
        size = abs(Fraction(expected))
        allowed = max(Fraction(rule.within or 0), Fraction(rule.relative or 0) * size)
        # 1.42 is within 0.01 of 1.41, though in binary it is a hair further.
        allowed = max(allowed * (1 + RELATIVE), RELATIVE * size * bool(floats), ABSOLUTE)
        return abs(Fraction(expected) - Fraction(actual)) <= allowed

    def _same_in_any_order(self, expected: Sequence[Value], actual: Sequence[Value]) -> bool:
        if all(map(self.same, sorted(expected, key=order), sorted(actual, key=order))):
            return True
        if len(expected) > _MATCHING_LIMIT:
            return False
        # Values that are only close can sort differently, so look for a perfect matching.
        fits = [[n for n, item in enumerate(actual) if self.same(one, item)] for one in expected]
        partner: dict[int, int] = {}

        def pair(one: int, tried: set[int]) -> bool:
            for other in fits[one]:
                if other not in tried:
                    tried.add(other)
                    if other not in partner or pair(partner[other], tried):
                        partner[other] = one
                        return True
            return False

        return all(pair(one, set()) for one in range(len(expected)))
