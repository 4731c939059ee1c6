"""Comparisons other than a plain `==`, made among values and so out of the program's reach."""

import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from grader.judge.equality import Equality
from grader.judge.records import is_comparable
from grader.model.cases import Compares, Constant, Equals
from grader.model.kinds import kind_of
from grader.model.native import to_native
from grader.model.values import (
    Bytes,
    Dict,
    List,
    Opaque,
    Record,
    Set,
    Special,
    Tuple,
    Value,
    base_value,
    children,
    is_its_value,
    parts_of,
    rewrite,
)

ORDERS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class _CannotCompare(Exception):
    """Then the comparison fails, and so does its opposite."""


def is_plain(value: Value) -> bool:
    """Whether it holds no object, whose own methods could have a say."""
    return not any(map(is_object, parts_of(base_value(value))))


def is_object(value: Value) -> bool:
    """Whether only its own methods could order it, or say what it holds."""
    if isinstance(value, Special):
        kind = kind_of(value)
        return kind is None or not (kind.is_ordered or is_its_value(value))
    return isinstance(value, Record | Opaque)


def operands_of(rule: Compares, observed: Value, lower: Callable[[Value], Value]) -> list[Value]:
    """Every operand, in order. Empty if `observed` is not what the step gives."""
    count = rule.operands.count(None)
    given = list(children(observed)) if count > 1 else [observed]
    if len(given) != count:
        return []
    return [
        rewrite(each.value, lower) if isinstance(each, Constant) else given.pop(0)
        for each in rule.operands
    ]


def is_met(rule: Compares, observed: Value, lower: Callable[[Value], Value]) -> bool:
    operands = operands_of(rule, observed, lower)
    if _is_negative(rule) and _has_unexpected_object(rule, operands):
        return False
    equality = Equality(Equals(None, rule.within))
    try:
        results = [
            _holds(symbol, left, right, equality)
            for symbol, (left, right) in zip(rule.operators, pairwise(operands), strict=False)
        ]
    except _CannotCompare:
        return False
    return bool(results) and all(results) != rule.negated


def _is_negative(rule: Compares) -> bool:
    return rule.negated or "!=" in rule.operators or "not in" in rule.operators


def _has_unexpected_object(rule: Compares, operands: list[Value]) -> bool:
    """An object differs from every number, so `f(1) != 2` would be no test of it."""
    bounds = [each.value for each in rule.operands if isinstance(each, Constant)]
    if not bounds or not all(bound is not None and is_plain(bound) for bound in bounds):
        return False
    plain = map(base_value, operands)
    return any(is_object(each) and not isinstance(each, Opaque) for each in plain)


def _holds(symbol: str, left: Value, right: Value, equality: Equality) -> bool:
    match symbol:
        case "==":
            return _are_equal(left, right, equality)
        case "!=":
            return not _are_equal(left, right, equality)
        case "in":
            return _contains(base_value(right), left, equality)
        case "not in":
            return not _contains(base_value(right), left, equality)
    if not is_plain(left) or not is_plain(right):
        raise _CannotCompare
    try:
        return bool(ORDERS[symbol](to_native(left), to_native(right)))
    except (TypeError, ValueError, ArithmeticError):
        raise _CannotCompare from None


def _are_equal(left: Value, right: Value, equality: Equality) -> bool:
    if left is None or right is None:
        return left is right
    if not is_comparable(left) or not is_comparable(right):
        raise _CannotCompare
    # Either side may be the written one, which `same` wants first.
    return equality.same(right, left) or equality.same(left, right)


def _contains(container: Value, item: Value, equality: Equality) -> bool:
    match container, base_value(item):
        case str(whole), str(part):
            return part in whole
        case Bytes(whole), Bytes(part):
            try:
                return bytes.fromhex(part) in bytes.fromhex(whole)
            except ValueError:
                raise _CannotCompare from None
        case List(items) | Tuple(items) | Set(items), _:
            return any(_are_equal(item, each, equality) for each in items)
        case Dict(pairs), _:
            return any(_are_equal(item, key, equality) for key, _ in pairs)
    raise _CannotCompare
