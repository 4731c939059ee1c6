"""Strings, characters, numbers and symbols, as Racket's reader reads them."""

import re
from fractions import Fraction

from grader.model.values import Char, Inexact, Symbol, Value, from_number

_BOOLEANS = {"#t": True, "#T": True, "#true": True, "#f": False, "#F": False, "#false": False}
_UNBOUNDED = {"+inf.0": "inf", "-inf.0": "-inf", "+nan.0": "nan", "-nan.0": "nan"}
_ESCAPED = {
    "a": "\a", "b": "\b", "t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "e": "\x1b",
    '"': '"', "'": "'", "\\": "\\", "\n": "", "\r": "", "\r\n": "",
}  # fmt: skip
_CHARACTER_NAMES = {
    "nul": "\0", "null": "\0", "backspace": "\b", "tab": "\t", "newline": "\n", "linefeed": "\n",
    "vtab": "\v", "page": "\f", "return": "\r", "space": " ", "rubout": "\x7f",
}  # fmt: skip
_ESCAPE = re.compile(
    r"""\\(?:
        u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})
      | (?P<code>[0-7]{1,3} | x[0-9a-fA-F]{1,2} | u[0-9a-fA-F]{1,4} | U[0-9a-fA-F]{1,8})
      | (?P<other>\r\n | .)
    )""",
    re.VERBOSE | re.DOTALL,
)
_CHARACTER_CODE = re.compile(r"[0-7]{3}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}")
_NUMBER_PREFIXES = re.compile(r"(?:#[bodx](?:#[ei])?|#[ei](?:#[bodx])?)?")
_FRACTION = re.compile(r"[+-]?[0-9]{1,4000}(/0*[1-9][0-9]{0,4000})?")
_DECIMAL = re.compile(r"[+-]?([0-9]{1,4000}\.?|[0-9]{0,4000}\.[0-9]{1,4000})(e[+-]?[0-9]{1,3})?")
_BASES = {"b": 2, "o": 8, "x": 16}


class BadLiteral(Exception):
    """An atom that Racket would refuse, or that no value stands for. Its text is the way out."""


def literal(atom: str) -> Value:
    """The value of an atom, or None if the atom is a name."""
    if atom in _BOOLEANS:
        return _BOOLEANS[atom]
    if atom.startswith('"'):
        return _ESCAPE.sub(_unescaped, atom[1:-1])
    if atom.startswith("#\\"):
        return _character(atom[2:])
    number = _number(atom.lower())
    if number is None and (atom.startswith("#") or atom == "."):
        raise BadLiteral
    return number


def symbol(atom: str) -> Symbol:
    """Bars quote what is between them, and a backslash quotes the next character."""
    return Symbol(re.sub(r"\|([^|]*)\||\\(.)", r"\1\2", atom, flags=re.DOTALL))


def _unescaped(escape: re.Match[str]) -> str:
    if escape["high"]:
        return bytes.fromhex(escape["high"] + escape["low"]).decode("utf-16-be")
    if escape["code"]:
        return _from_code(escape["code"])
    if escape["other"] not in _ESCAPED:
        raise BadLiteral("write a backslash as two")
    return _ESCAPED[escape["other"]]


def _from_code(code: str) -> str:
    """A code is octal, or else a letter and hexadecimal."""
    if code.isdigit():
        number, largest = int(code, 8), 0xFF
    else:
        number, largest = int(code[1:], 16), 0x10FFFF
    if number > largest or 0xD800 <= number <= 0xDFFF:
        raise BadLiteral(f"no character has the code `{code}`")
    return chr(number)


def _character(name: str) -> Char:
    if len(name) == 1:
        return Char(name)
    if _CHARACTER_CODE.fullmatch(name):
        return Char(_from_code(name))
    if name.lower() not in _CHARACTER_NAMES:
        raise BadLiteral(f"no character has the name `{name}`")
    return Char(_CHARACTER_NAMES[name.lower()])


def _number(atom: str) -> Value:
    """A plain decimal is a float, whose exactness is for the program's language to choose."""
    found = _NUMBER_PREFIXES.match(atom)
    prefixes = found[0] if found else ""
    digits = atom.removeprefix(prefixes)
    if digits in _UNBOUNDED:
        return Inexact(_UNBOUNDED[digits])
    base = next((base for letter, base in _BASES.items() if letter in prefixes), 10)
    if base == 10 and _DECIMAL.fullmatch(digits) and "i" in prefixes:
        return Inexact(repr(float(digits)))
    if base == 10 and not _FRACTION.fullmatch(digits) and "e" not in prefixes:
        return from_number(float(digits)) if _DECIMAL.fullmatch(digits) else None
    exact = _exact(digits, base)
    if exact is None:
        return None
    if "i" not in prefixes:
        return from_number(exact)
    try:
        return Inexact(repr(float(exact)))
    except OverflowError:
        return Inexact("inf" if exact > 0 else "-inf")


def _exact(digits: str, base: int) -> Fraction | None:
    if base == 10:
        is_number = _FRACTION.fullmatch(digits) or _DECIMAL.fullmatch(digits)
        return Fraction(digits) if is_number else None
    allowed = "0123456789abcdef"[:base]
    return Fraction(int(digits, base)) if re.fullmatch(f"[+-]?[{allowed}]+", digits) else None
