"""How to send the values of libraries' classes, such as dates, arrays and tables."""

from __future__ import annotations

import sys

from .pieces import (
    HUGE,
    MAX_PARTS,
    TooLarge,
    float_text,
    is_a,
    special_text,
    text,
    unseen,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .encoding import Encoder

_DECIMAL_DIGITS = 2000
_DECIMAL_EXPONENT = 999
_FINE_UNITS = ("[ns]", "[ps]", "[fs]", "[as]")


def _in_microseconds(value: Any) -> Any:
    """NumPy gives a finer time as a bare integer. None if it cannot be made coarser."""
    if value.dtype.kind not in "mM" or not value.dtype.name.endswith(_FINE_UNITS):
        return value
    coarse = value.astype(value.dtype.name.partition("[")[0] + "[us]")
    is_missing = value != value
    return coarse if ((coarse == value) | is_missing).all() else None


def _numpy_scalar(encoder: Encoder, value: Any) -> str:
    if (coarse := _in_microseconds(value)) is None:
        return unseen(value)
    plain = coarse.item()
    # A missing time comes as None, and a count of months as an integer.
    is_lost_time = value.dtype.kind in "mM" and (plain is None or type(plain) is int)
    if is_lost_time or type(plain) is type(value):
        return unseen(value)
    if plain is None or type(plain) is bool:
        return encoder.encode(plain)
    return encoder.compound(plain)  # Among linked nodes, `encode` would give a link to it.


def _numpy_array(encoder: Encoder, value: Any) -> str:
    if value.size > MAX_PARTS:
        raise TooLarge
    if not value.ndim and type(value) is sys.modules["numpy"].ndarray:
        return _numpy_scalar(encoder, value)
    if (coarse := _in_microseconds(value)) is None:
        return unseen(value)
    return encoder.record("array", {"items": coarse.tolist()})


def _deque(encoder: Encoder, value: Any) -> str:
    return encoder.record("deque", {"items": list(value)})


def _as_float(number: Any) -> str:
    """Only within the range of floats: beyond it, all would equal infinity or 0."""
    if number and not sys.float_info.min <= abs(number) <= sys.float_info.max:
        return unseen(number)
    return float_text(float(number))


def _decimal(encoder: Encoder, value: Any) -> str:
    if value.is_finite():
        digits = sys.modules["decimal"].Decimal.__str__(value).upper()
        is_short = len(digits) <= _DECIMAL_DIGITS and abs(value.adjusted()) <= _DECIMAL_EXPONENT
        return encoder.special("decimal", digits) if is_short else unseen(value)
    return float_text(float("nan" if value.is_nan() else value))


def _fraction(encoder: Encoder, value: Any) -> str:
    if max(abs(value.numerator), value.denominator) < HUGE:
        return f'["ratio",{int(value.numerator)},{int(value.denominator)}]'
    return _as_float(value)


def _enum_member(encoder: Encoder, value: Any) -> str:
    return encoder.special("enum", type(value).__name__, _member_names(value), value._value_)


def member_with_value(value: Any, plain: str) -> str:
    """Of an enum that extends a built-in. A link could not stand within a member."""
    if not isinstance(value, int | float | str):
        return plain
    names = f'["list",[{",".join(map(text, _member_names(value)))}]]'
    return special_text("enum", [text(type(value).__name__), names, plain, "true"])


def _member_names(value: Any) -> list[str]:
    kind = type(value)
    if value._name_ in kind.__members__:
        return [value._name_]
    return _flag_names(value) if is_a(kind, "enum", "Flag") else []


def _flag_names(value: Any) -> list[str]:
    """Empty if it has a bit that no member names."""
    bits = {member._value_: member._name_ for member in type(value).__members__.values()}
    held = [bit for bit in bits if bit.bit_count() == 1 and bit & value._value_]
    return sorted(bits[bit] for bit in held) if sum(held) == value._value_ else []


def _moment(encoder: Encoder, value: Any) -> str:
    kind = type(value)
    name = next(n for n in ("datetime", "date", "time") if is_a(kind, "datetime", n))
    base = getattr(sys.modules["datetime"], name)
    plain = encoder.special(name, base.isoformat(value))
    return plain if kind is base else encoder.subclass_of_built_in(value, plain)


def _duration(encoder: Encoder, value: Any) -> str:
    base = sys.modules["datetime"].timedelta
    plain = encoder.special("timedelta", base.__floordiv__(value, base.resolution))
    return plain if type(value) is base else encoder.subclass_of_built_in(value, plain)


def _pandas_timestamp(encoder: Encoder, value: Any) -> str:
    return unseen(value) if value.nanosecond else _moment(encoder, value.to_pydatetime())


def _pandas_duration(encoder: Encoder, value: Any) -> str:
    return unseen(value) if value.nanoseconds else _duration(encoder, value.to_pytimedelta())


def _cells(column: Any) -> list[object]:
    """pandas has several ways to say that a cell is missing, and the column's type picks one."""
    if len(column) > MAX_PARTS:
        raise TooLarge
    pandas = sys.modules["pandas"]
    missing = {id(None), id(pandas.NA), id(pandas.NaT)}
    return [float("nan") if id(cell) in missing else cell for cell in column.tolist()]


def _series(encoder: Encoder, value: Any) -> str:
    rows = [[cell] for cell in _cells(value)]
    return encoder.special("series", [None], _cells(value.index), rows)


def _frame(encoder: Encoder, value: Any) -> str:
    if value.size > MAX_PARTS:
        raise TooLarge
    labels, columns = _cells(value.index), [_cells(column) for _, column in value.items()]
    rows = [[column[row] for column in columns] for row in range(len(labels))]
    return encoder.special("frame", _cells(value.columns), labels, rows)


# Python's `==` takes these for the built-in that they wrap. A subclass is an object like any other.
WRAPPER_TYPES: list[tuple[str, str, Callable[[Any], object]]] = [
    ("collections", "UserDict", dict),
    ("collections", "ChainMap", dict),
    ("collections", "UserList", list),
    ("collections", "UserString", str),
    ("types", "MappingProxyType", dict),
]
# The module, the class, and how to send its objects and those of its subclasses.
LIBRARY_TYPES: list[tuple[str, str, Callable[[Encoder, Any], str]]] = [
    ("numpy", "generic", _numpy_scalar),
    ("numpy", "ndarray", _numpy_array),
    ("collections", "deque", _deque),
    ("decimal", "Decimal", _decimal),
    ("fractions", "Fraction", _fraction),
    ("enum", "Enum", _enum_member),
    ("pandas", "DataFrame", _frame),
    ("pandas", "Series", _series),
    ("pandas", "Timestamp", _pandas_timestamp),
    ("pandas", "Timedelta", _pandas_duration),
    ("pandas.api.typing", "NaTType", lambda _, value: unseen(value)),
    ("datetime", "date", _moment),
    ("datetime", "time", _moment),
    ("datetime", "timedelta", _duration),
]
