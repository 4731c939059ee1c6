"""Working out the constant parts of an example, such as `[0] * 100`, within fixed bounds."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

from grader.model.cases import Collection, Constant, Expression
from grader.model.native import from_native, to_native
from grader.model.values import (
    MAX_DEPTH,
    Bytes,
    Dict,
    List,
    Number,
    Record,
    Set,
    Tuple,
    Value,
    as_number,
    children,
    from_number,
)

MAX_SIZE = 2_500_000
MAX_BITS = 200_000
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}


class Unfoldable(Exception):
    """Why a constant cannot be worked out."""


def size(value: Value, depth: int = 0) -> int:
    if depth >= MAX_DEPTH:
        raise Unfoldable(f"this value is nested over {MAX_DEPTH} deep")
    if isinstance(value, str):
        return 1 + len(value)
    total = 1
    for child in children(value):
        total += 1 if type(child) is int else size(child, depth + 1)
        _check_size(total)
    return total


def _check_size(count: int) -> None:
    if count > MAX_SIZE:
        raise Unfoldable(f"this value has over {MAX_SIZE:,} parts")


def bounded(value: Value) -> Constant:
    size(value)
    return Constant(value)


def constants(items: Sequence[Expression]) -> tuple[Value, ...] | None:
    values = tuple(item.value for item in items if isinstance(item, Constant))
    return values if len(values) == len(items) else None


def collection(
    kind: Literal["list", "tuple", "set", "dict"], items: Sequence[Expression]
) -> Expression:
    values = constants(items)
    if values is None:
        return Collection(kind, tuple(items))
    if kind == "list":
        return bounded(List(values))
    if kind == "tuple":
        return bounded(Tuple(values))
    size(List(values))
    try:
        if kind == "set":
            distinct = {to_native(value): value for value in reversed(values)}
            return Constant(Set(tuple(reversed(distinct.values()))))
        pairs = zip(values[::2], values[1::2], strict=True)
        return Constant(Dict(tuple({to_native(pair[0]): pair for pair in pairs}.values())))
    except TypeError:
        raise Unfoldable("a list or dict cannot be a key, or an item of a set") from None


def applies(symbol: str, left: Value, right: Value) -> bool:
    """Whether `operate` knows this use of an operator. Python has others, as in `"%d" % 1`."""
    if isinstance(left, Record | Set) or isinstance(right, Record | Set):
        return False
    return not (symbol == "%" and isinstance(left, str | Bytes))


def operate(symbol: str, left: Value, right: Value) -> Value:
    first, second = as_number(left), as_number(right)
    if first is None or second is None:
        return _on_sequences(symbol, left, right)
    if _result_bits(symbol, first, second) > MAX_BITS:
        raise Unfoldable("this number is too large")
    try:
        return from_native(OPERATORS[symbol](first, second))
    except (ArithmeticError, TypeError) as error:
        raise Unfoldable(f"this cannot be worked out: {error}") from None


def _result_bits(symbol: str, first: Number, second: Number) -> Number:
    """About how much room an exact result needs. A float needs none to speak of."""
    if isinstance(first, float) or isinstance(second, float):
        return 0
    bits = [max(n.numerator.bit_length(), n.denominator.bit_length()) for n in (first, second)]
    return (bits[0] - 1) * max(second, -second) if symbol == "**" else sum(bits)


def _on_sequences(symbol: str, left: Value, right: Value) -> Value:
    if symbol == "*" and isinstance(left, int):
        left, right = right, left
    match symbol, left, right:
        case "+", str(start), str(end):
            return bounded(start + end).value
        case ("+", List(first), List(second)) | ("+", Tuple(first), Tuple(second)):
            return bounded((List if isinstance(left, List) else Tuple)(first + second)).value
        case "*", str(piece), int(count):
            _check_size(max(len(piece), 1) * abs(count))
            return piece * count
        case "*", List(items) | Tuple(items), int(count):
            _check_size(max(size(left) - 1, 1) * abs(count))
            return (List if isinstance(left, List) else Tuple)(items * count)
    raise Unfoldable(f"`{symbol}` does not apply to these values")


def counting(bounds: Sequence[Value]) -> range:
    whole = [bound for bound in bounds if type(bound) is int]
    if not 1 <= len(whole) == len(bounds) <= 3 or whole[2:] == [0]:
        raise Unfoldable("`range` takes one to three whole numbers")
    numbers = range(*whole)
    _check_size(len(numbers[: MAX_SIZE + 1]))
    return numbers


def square_root(value: Value) -> Value:
    number = as_number(value)
    if number is None or not 0 <= number < 1e300:
        raise Unfoldable("this has no square root")
    root = math.sqrt(number)
    return from_number(int(root) if isinstance(number, int) and int(root) ** 2 == number else root)
