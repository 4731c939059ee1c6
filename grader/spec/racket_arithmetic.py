"""Arithmetic on constants in an example. It is exact, as in the teaching languages, where 0.1 is a
tenth."""

from fractions import Fraction
from functools import reduce

from grader.model.values import Inexact, Value, as_number, from_number
from grader.spec import folding


def operate(head: str, values: list[Value]) -> Value:
    operands = [_operand(head, value) for value in values]
    if len(operands) == 1 and head == "-":
        operands.insert(0, 0)
    elif len(operands) == 1 and head == "/":
        operands.insert(0, 1)

    def apply(left: Value, right: Value) -> Value:
        if head == "/" and isinstance(right, int) and right:
            return folding.operate("*", left, from_number(Fraction(1, right)))
        return folding.operate("**" if head == "expt" else head, left, right)

    return _kept_inexact(reduce(apply, operands))


def square_root(value: Value) -> Value:
    return _kept_inexact(folding.square_root(value))


def _operand(head: str, value: Value) -> Value:
    number = Fraction(repr(value)) if isinstance(value, float) else as_number(value)
    if number is None:
        raise folding.Unfoldable(f"`{head}` takes numbers")
    return from_number(number)


def _kept_inexact(number: Value) -> Value:
    """A bare float would stand for a written decimal, which the teaching languages make exact."""
    return Inexact(repr(number)) if isinstance(number, float) else number
