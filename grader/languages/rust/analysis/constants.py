"""The values of Rust's literals, and arithmetic on them."""

import ast
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from grader.languages.rust.analysis.recording import CannotFollow
from grader.model.interface import Interface
from grader.model.values import Value, name_key

_MAX_DIGITS = 100
_LARGEST_OPERAND = 1e40


def _divide(left: float, right: float) -> float:
    if isinstance(left, int) and isinstance(right, int):
        return int(Fraction(left, right))
    return left / right


def _remainder(left: float, right: float) -> float:
    """Rust's takes the sign of the left side, and Python's that of the right."""
    size = abs(left) % abs(right)
    return -size if left < 0 else size


_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "%": _remainder,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def calculate(left: Any, sign: str, right: Any) -> Any:
    for operand in (left, right):
        if not isinstance(operand, int | float) or not abs(operand) < _LARGEST_OPERAND:
            raise CannotFollow
    return _OPERATORS[sign](left, right)


def number(literal: str) -> int | float:
    digits = re.sub(r"_|[iu](\d+|size)$", "", literal[:_MAX_DIGITS])
    if digits.startswith(("0x", "0o", "0b")):
        return int(digits, 0)
    if digits.isdecimal():
        return int(digits)
    return float(digits.removesuffix("f32").removesuffix("f64"))


def string(literal: str) -> str:
    """A string's or a character's text."""
    if raw := re.fullmatch(r'r(#*)"(.*)"\1', literal, re.DOTALL):
        return raw[2]
    # Python's escapes are Rust's, but for these two.
    body = re.sub(r"\\\n\s*", "", literal[1:-1])
    body = re.sub(r"\\u\{(\w+)\}", lambda found: f"\\U{found[1]:0>8}", body)
    quote = literal[0] * 3
    # The space keeps a last quote of the text from joining the closing ones.
    words = str(ast.literal_eval(f"{quote}{body} {quote}"))[:-1]
    return words.encode().decode()  # This refuses half of a surrogate pair, as rustc would.


def integer_limit(path: str) -> int | None:
    """The value of a path such as `i32::MAX`."""
    found = re.fullmatch(r"([iu])(8|16|32|64)::(MAX|MIN)", path)
    if not found:
        return None
    bits = int(found[2])
    if found[1] == "u":
        lowest, highest = 0, (1 << bits) - 1
    else:
        lowest, highest = -(1 << (bits - 1)), (1 << (bits - 1)) - 1
    return highest if found[3] == "MAX" else lowest


def text_of_variant(variant: str, interface: Interface) -> Value:
    """An enum's variant that holds nothing stands for a text of one of the `Literal` types."""
    types = list(interface.aliases.values())
    for signature in (*interface.functions.values(), *interface.records.values()):
        types += [signature.returns, *(parameter.type for parameter in signature.parameters)]
    for declared in types:
        types += declared.arguments
        for value in declared.values:
            if name_key(str(value)) == name_key(variant):
                return value
    raise CannotFollow
