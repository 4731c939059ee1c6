"""When an actual value counts as the expected one. `docs/spec.md` states the rules."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.judge.records import meant_beside, member_beside, number_written_as, paired_fields
from grader.model.cases import Equals
from grader.model.kinds import as_special, kind_of
from grader.model.kinds.base import Kind
from grader.model.values import (
    AnyOrder,
    Dict,
    Inexact,
    List,
    Number,
    Opaque,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    as_number,
    base_value,
    children,
    is_linked,
)

RELATIVE = Fraction(1, 10**9)
ABSOLUTE = Fraction(1, 10**12)
_LAST_BIT = Fraction(1, 2**52)


def order(value: Value) -> tuple[Any, ...]:
    """A key that sorts any values, and puts equal ones in the same place."""
    number = as_number(value)
    if number is not None:
        return (1,) if _is_nan(number) else (0, number)
    if isinstance(value, Set | Dict):
        return 2, type(value).__name__, sorted(map(order, members(value)))
    if isinstance(value, List | Tuple | Record | Special):
        return 3, [order(item) for item in value.items]
    return 4, value if isinstance(value, str) else repr(value)


def members(value: Value) -> Sequence[Value]:
    return [Tuple(pair) for pair in value.pairs] if isinstance(value, Dict) else children(value)


def paired_parts(expected: Value, actual: Value) -> tuple[Sequence[Value], Sequence[Value]] | None:
    """The parts of each that are to be compared, if the two are collections of one kind."""
    if isinstance(expected, Tuple) and isinstance(actual, Tuple):
        return expected.items, actual.items
    if isinstance(expected, Record | Tuple) and isinstance(actual, Record | Tuple):
        return paired_fields(expected, actual)
    if isinstance(expected, List | Set | Dict) and type(actual) is type(expected):
        return members(expected), members(actual)
    if isinstance(expected, AnyOrder) and isinstance(actual, List):
        return expected.items, actual.items
    return None


def shared_kind(expected: Special, actual: Special) -> Kind | None:
    """Their kind, if they have the same one and both are well formed."""
    return kind_of(actual) if expected.kind == actual.kind and kind_of(expected) else None


def _beside(value: Value, other: Value) -> Value:
    """What a value counts as when the other is of another kind."""
    if isinstance(other, Special) and (kind := kind_of(other)):
        if isinstance(value, Special) and value.kind == other.kind:
            return value
        if widened := kind.from_other_kind(value):
            return widened
    if isinstance(value, Special) and (kind := kind_of(value)):
        return value if kind.from_other_kind(other) else kind.plain(value)
    return value


class Equality:
    """Equality under one expectation's tolerance."""

    def __init__(self, rule: Equals) -> None:
        self.rule = rule
        self.has_tolerance = rule.within is not None or rule.relative is not None

    def same(self, expected: Value, actual: Value, *, unordered: bool = False) -> bool:
        if type(expected) is type(actual) and isinstance(actual, int | str) and expected == actual:
            return True
        if is_linked(expected) or is_linked(actual):
            from grader.judge.linked import first_mismatch

            return first_mismatch(expected, actual, self.rule, unordered=unordered) is None
        if isinstance(actual, Record) and not isinstance(expected, Record):
            actual = base_value(actual)
        if (number := as_number(actual)) is not None:
            if isinstance(expected, Special) and as_number(expected) is None:
                return self._same_special(expected, actual, unordered=unordered)
            if self.rule.integers and type(expected) is int and isinstance(actual, Special):
                return False
            if self.rule.exact and isinstance(actual, Inexact):
                return isinstance(expected, Inexact) and self._same_number(expected, number)
            return self._same_number(expected, number)
        if isinstance(expected, Special) or isinstance(actual, Special):
            return self._same_special(expected, actual, unordered=unordered)
        if unordered and as_special(expected) and as_special(actual):
            return self._same_special(as_special(expected), as_special(actual), unordered=True)
        expected = meant_beside(expected, actual)
        parts = paired_parts(expected, actual)
        if parts is None:
            alike = type(expected) is type(actual) and not isinstance(actual, Opaque | Record)
            return alike and expected == actual
        wanted, found = parts
        if len(wanted) != len(found):
            return False
        if unordered or isinstance(expected, Set | Dict | AnyOrder):
            return self._same_in_any_order(wanted, found)
        return all(map(self.same, wanted, found))

    def _same_special(self, expected: Value, actual: Value, *, unordered: bool) -> bool:
        actual = member_beside(expected, actual)
        one, other = _beside(expected, actual), _beside(actual, expected)
        if not isinstance(one, Special) and not isinstance(other, Special):
            return self.same(one, other, unordered=unordered)
        if not isinstance(one, Special) or not isinstance(other, Special):
            return False
        if not (kind := shared_kind(one, other)):
            return False
        if unordered:
            return kind.same_in_any_order(one, other, self)
        return kind.same(one, other, self)

    def _same_number(self, expected: Value, actual: Number) -> bool:
        wanted = (
            number_written_as(expected) if isinstance(expected, Record) else as_number(expected)
        )
        is_exact = isinstance(wanted, Fraction) and isinstance(expected, Record | Special)
        if is_exact and not self.has_tolerance:
            return wanted == actual  # As in Python, the float 1 / 3 is not Fraction(1, 3).
        return wanted is not None and self.close(wanted, actual)

    def close(self, expected: Number, actual: Number) -> bool:
        if self.rule.integers and isinstance(expected, int) and isinstance(actual, float):
            return False
        if expected == actual:
            return True
        floats = [number for number in (expected, actual) if isinstance(number, float)]
        if not all(map(math.isfinite, floats)):
            return _is_nan(expected) and _is_nan(actual)
        if not floats and not self.has_tolerance:
            return False
        allowed = self._allowed_gap(abs(Fraction(expected)), has_floats=bool(floats))
        return abs(Fraction(expected) - Fraction(actual)) <= allowed

    def _allowed_gap(self, size: Fraction, *, has_floats: bool) -> Fraction:
        """A tolerance adds to the usual ones for rounding, unless it is finer than they are."""
        within, relative = self.rule.within, self.rule.relative
        stated = max(Fraction(within or 0), Fraction(relative or 0) * size)
        # 1.42 is within 0.01 of 1.41, though in binary it is a hair further.
        gaps = [stated * (1 + RELATIVE)]
        if within is None:
            gaps.append(ABSOLUTE)
        if has_floats and _is_fine(within, relative):
            gaps.append(stated + _LAST_BIT * size if stated else stated)
        elif has_floats:
            gaps.append(RELATIVE * size)
        return max(gaps)

    def _same_in_any_order(self, expected: Sequence[Value], actual: Sequence[Value]) -> bool:
        if all(map(self.same, sorted(expected, key=order), sorted(actual, key=order))):
            return True
        # Values that are only close can sort differently.
        from grader.judge.matching import pairing

        return pairing(expected, actual, self.same) is not None


def _is_fine(*tolerances: float | None) -> bool:
    stated = [each for each in tolerances if each is not None]
    return bool(stated) and max(stated) < RELATIVE


def _is_nan(number: Number) -> bool:
    return isinstance(number, float) and math.isnan(number)
