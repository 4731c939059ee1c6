"""Python's values as the runner's JSON. No `__eq__` or `__repr__` of the program's is asked.

A value is sent only if we can see all of it. That holds for the `BUILT_IN_TYPES`, for the
`LIBRARY_TYPES`, and for objects that hold nothing but attributes. Anything else is sent as
opaque, which equals nothing. To compare a new type by value, add it to `LIBRARY_TYPES`.

A value is sent as a tree if it can be. With a cycle, great depth or much sharing, it is sent as
nodes and links: see model/kinds/linked.py.
"""

from __future__ import annotations

import sys
from json.encoder import encode_basestring_ascii

from .attributes import Layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAX_DEPTH = 100
MAX_PARTS = 4_000_000
MAX_CHARACTERS = 30_000_000
_LARGE_PARTS = 10_000
_HUGE = 1 << 13_000
_KEPT_LAYOUTS = 100
_KEPT_PARTS = 100
_DECIMAL_DIGITS = 2000
_DECIMAL_EXPONENT = 999
_FINE_UNITS = ("[ns]", "[ps]", "[fs]", "[as]")
_BASE_FIELD = "<base>"  # As in model/values.py, which a worker cannot import.


class _TooLarge(Exception):
    pass


class _NotATree(Exception):
    pass


def text(string: str) -> str:
    if not str.isascii(string):
        string = str.encode(string, "utf-8", "backslashreplace").decode()
    return encode_basestring_ascii(string)


def _opaque(description: str) -> str:
    return f'["opaque",{text(f"<{description}>")}]'


def _unseen(value: object) -> str:
    return _opaque(f"a {type(value).__name__} object")


def _record(name: str, fields: Iterable[str], items: Iterable[str]) -> str:
    return f'["record",{text(name)},[{",".join(items)}],[{",".join(map(text, fields))}]]'


def _special(kind: str, items: Iterable[str]) -> str:
    return f'["special","{kind}",[{",".join(items)}]]'


def _is_a(kind: type, module: str, name: str) -> bool:
    """A module that the program never imported can have made none of its values."""
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


class Encoder:
    """`records` has the fields of each record that the interface declares."""

    def __init__(self, records: dict[str, list[str]], on_large: Callable[[], None]) -> None:
        self.records = records
        self.on_large = on_large
        self.parts = 0
        self.is_large = False
        self.enclosing: set[int] = set()
        self.layouts: dict[int, Layout] = {}
        # By id and depth: the value, which keeps its id taken, its text, and its count of parts.
        self.large_trees: dict[tuple[int, int], tuple[object, str, int]] = {}
        self.repeated_characters = 0
        self.nodes: list[object] = []
        self.node_indexes: dict[int, int] | None = None

    def reply(self, value: object) -> str:
        if type(value) is int and -_HUGE < value < _HUGE:
            return f'["returned",{value}]'  # The commonest answer needs none of the rest.
        self.is_large = False
        for send in (self.encode, self.linked):
            self.parts = self.repeated_characters = 0
            try:
                encoded = send(value)
            except _NotATree:
                continue
            except (_TooLarge, MemoryError):
                break
            finally:
                self.large_trees.clear()
            if len(encoded) <= MAX_CHARACTERS:
                return f'["returned",{encoded}]'
        return f'["returned",{_opaque("a value too large to check")}]'

    def tree(self, value: object) -> str:
        try:
            return self.encode(value)
        except _NotATree:
            return _opaque("a value that holds itself, or is nested too deeply")

    def linked(self, value: object) -> str:
        self.nodes, self.node_indexes = [value], {id(value): 0}
        try:
            # The list grows as it is read.
            return _special("linked", [self.compound(node) for node in self.nodes])
        finally:
            self.nodes, self.node_indexes = [], None

    def encode(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return repr(value) if -_HUGE < value < _HUGE else _integer(self, value)
        if kind is bool:
            return "true" if value else "false"
        if value is None:
            return "null"
        if kind is str:
            return text(value)
        if kind is float:
            return _float(self, value)
        if self.node_indexes is not None:
            index = self.node_indexes.setdefault(id(value), len(self.nodes))
            if index == len(self.nodes):
                self.nodes.append(value)
            return _special("link", [str(index)])
        if id(value) in self.enclosing or len(self.enclosing) >= MAX_DEPTH - 1:
            raise _NotATree
        place = id(value), len(self.enclosing)
        if place in self.large_trees:
            return self.repeated(place)
        parts_before = self.parts
        self.enclosing.add(id(value))
        try:
            encoded = self.compound(value)
        finally:
            self.enclosing.discard(id(value))
        if self.parts - parts_before > _KEPT_PARTS and len(encoded) < MAX_CHARACTERS // MAX_DEPTH:
            self.large_trees[place] = value, encoded, self.parts - parts_before
        return encoded

    def repeated(self, place: tuple[int, int]) -> str:
        """Sharing can double a tree at every level, so a large part is written only once."""
        _, encoded, parts = self.large_trees[place]
        self.parts += parts
        self.repeated_characters += len(encoded)
        if self.parts > MAX_PARTS or self.repeated_characters > MAX_CHARACTERS:
            raise _NotATree
        return encoded

    def compound(self, value: Any) -> str:
        kind = type(value)
        if type(kind) is type and kind in BUILT_IN_TYPES:
            return BUILT_IN_TYPES[kind](self, value)
        return self.instance(value, kind)

    def special(self, kind: str, *items: object) -> str:
        """One of model/kinds. Its items are always trees."""
        node_indexes, self.node_indexes = self.node_indexes, None
        try:
            return _special(kind, self.each(items))
        except _NotATree:
            if node_indexes is None:
                raise
            return _opaque(f"a {kind} that holds a cycle")
        finally:
            self.node_indexes = node_indexes

    def each(self, items: Iterable[object]) -> list[str]:
        listed = list(items)
        self.parts += len(listed)
        if self.parts > _LARGE_PARTS and not self.is_large:
            self.is_large = True
            self.on_large()
        if self.parts > MAX_PARTS:
            raise _NotATree if self.repeated_characters else _TooLarge
        return list(map(self.encode, listed))

    def record(self, name: str, fields: dict[str, object]) -> str:
        return _record(name, fields, self.each(fields.values()))

    def instance(self, value: Any, kind: type) -> str:
        declared = next((c.__name__ for c in kind.__mro__ if c.__name__ in self.records), None)
        if declared and all(hasattr(value, field) for field in self.records[declared]):
            return self.record(declared, {f: getattr(value, f) for f in self.records[declared]})
        for base, send in BUILT_IN_TYPES.items():
            if issubclass(kind, base):
                return self.subclass_of_built_in(value, send(self, value))
        for module, name, send in LIBRARY_TYPES:
            if _is_a(kind, module, name):
                return send(self, value)
        for module, name, plain in WRAPPER_TYPES:
            if kind is getattr(sys.modules.get(module), name, None):
                return self.compound(plain(value))
        layout = self.layout(kind)
        if layout.is_whole:
            return self.record(kind.__name__, layout.fields(value))
        return _unseen(value)

    def subclass_of_built_in(self, value: Any, plain: str) -> str:
        """The plain value, or a record of that and the attributes that the subclass adds."""
        kind = type(value)
        if _is_a(kind, "enum", "Enum"):
            return _member_with_value(value, plain)
        fields = self.layout(kind).fields(value)
        if all(name.startswith("_") for name in fields):
            return plain
        return _record(kind.__name__, [_BASE_FIELD, *fields], [plain, *self.each(fields.values())])

    def layout(self, kind: type) -> Layout:
        if id(kind) not in self.layouts:
            # Each load makes new classes, and a kept class keeps all of its load in memory.
            if len(self.layouts) >= _KEPT_LAYOUTS:
                self.layouts.clear()
            self.layouts[id(kind)] = Layout(kind)
        return self.layouts[id(kind)]


def _string(_: Encoder, string: str) -> str:
    return text(string)


def _integer(_: Encoder, number: int) -> str:
    if int.__lt__(int.__abs__(number), _HUGE):
        return int.__repr__(number)
    return f'["huge","{int.__format__(number, "x")}"]'


def _float(_: Encoder, number: float) -> str:
    digits = float.__repr__(number)
    return f'["inexact","{digits}"]' if digits in ("nan", "inf", "-inf") else digits


def _list(encoder: Encoder, value: list[object]) -> str:
    return f'["list",[{",".join(encoder.each(list.__iter__(value)))}]]'


def _tuple(encoder: Encoder, value: tuple[object, ...]) -> str:
    kind = type(value)
    name = kind.__name__ if hasattr(kind, "_fields") else ""
    return f'["tuple",[{",".join(encoder.each(tuple.__iter__(value)))}],{text(name)}]'


def _dict(encoder: Encoder, value: dict[object, object]) -> str:
    pairs = zip(encoder.each(dict.keys(value)), encoder.each(dict.values(value)), strict=True)
    return f'["dict",[{",".join(f"[{key},{item}]" for key, item in pairs)}]]'


def _set(encoder: Encoder, value: Any) -> str:
    base = set if issubclass(type(value), set) else frozenset
    return f'["set",[{",".join(sorted(encoder.each(base.__iter__(value))))}]]'


def _bytes(_: Encoder, value: bytes) -> str:
    return f'["bytes","{memoryview(value).hex()}"]'


def _complex(encoder: Encoder, number: complex) -> str:
    parts = complex.real.__get__(number), complex.imag.__get__(number)
    return _special("complex", [_float(encoder, part) for part in parts])


def _view(encoder: Encoder, view: Any) -> str:
    return encoder.special("view", type(view).__name__, list(view))


def _in_microseconds(value: Any) -> Any:
    """NumPy gives a finer time as a bare integer. None if it cannot be made coarser."""
    if value.dtype.kind not in "mM" or not value.dtype.name.endswith(_FINE_UNITS):
        return value
    coarse = value.astype(value.dtype.name.partition("[")[0] + "[us]")
    is_missing = value != value
    return coarse if ((coarse == value) | is_missing).all() else None


def _numpy_scalar(encoder: Encoder, value: Any) -> str:
    if (coarse := _in_microseconds(value)) is None:
        return _unseen(value)
    plain = coarse.item()
    # A missing time comes as None, and a count of months as an integer.
    is_lost_time = value.dtype.kind in "mM" and (plain is None or type(plain) is int)
    if is_lost_time or type(plain) is type(value):
        return _unseen(value)
    if plain is None or type(plain) is bool:
        return encoder.encode(plain)
    return encoder.compound(plain)  # Among linked nodes, `encode` would give a link to it.


def _numpy_array(encoder: Encoder, value: Any) -> str:
    if value.size > MAX_PARTS:
        raise _TooLarge
    if not value.ndim and type(value) is sys.modules["numpy"].ndarray:
        return _numpy_scalar(encoder, value)
    if (coarse := _in_microseconds(value)) is None:
        return _unseen(value)
    return encoder.record("array", {"items": coarse.tolist()})


def _deque(encoder: Encoder, value: Any) -> str:
    return encoder.record("deque", {"items": list(value)})


def _as_float(encoder: Encoder, number: Any) -> str:
    """Only within the range of floats: beyond it, all would equal infinity or 0."""
    if number and not sys.float_info.min <= abs(number) <= sys.float_info.max:
        return _unseen(number)
    return _float(encoder, float(number))


def _decimal(encoder: Encoder, value: Any) -> str:
    if value.is_finite():
        digits = sys.modules["decimal"].Decimal.__str__(value).upper()
        is_short = len(digits) <= _DECIMAL_DIGITS and abs(value.adjusted()) <= _DECIMAL_EXPONENT
        return encoder.special("decimal", digits) if is_short else _unseen(value)
    return _float(encoder, float("nan" if value.is_nan() else value))


def _fraction(encoder: Encoder, value: Any) -> str:
    if max(abs(value.numerator), value.denominator) < _HUGE:
        return f'["ratio",{int(value.numerator)},{int(value.denominator)}]'
    return _as_float(encoder, value)


def _enum_member(encoder: Encoder, value: Any) -> str:
    return encoder.special("enum", type(value).__name__, _member_names(value), value._value_)


def _member_with_value(value: Any, plain: str) -> str:
    """Of an enum that extends a built-in. A link could not stand within a member."""
    if not isinstance(value, int | float | str):
        return plain
    names = f'["list",[{",".join(map(text, _member_names(value)))}]]'
    return _special("enum", [text(type(value).__name__), names, plain, "true"])


def _member_names(value: Any) -> list[str]:
    kind = type(value)
    if value._name_ in kind.__members__:
        return [value._name_]
    return _flag_names(value) if _is_a(kind, "enum", "Flag") else []


def _flag_names(value: Any) -> list[str]:
    """Empty if it has a bit that no member names."""
    bits = {member._value_: member._name_ for member in type(value).__members__.values()}
    held = [bit for bit in bits if bit.bit_count() == 1 and bit & value._value_]
    return sorted(bits[bit] for bit in held) if sum(held) == value._value_ else []


def _moment(encoder: Encoder, value: Any) -> str:
    kind = type(value)
    name = next(n for n in ("datetime", "date", "time") if _is_a(kind, "datetime", n))
    base = getattr(sys.modules["datetime"], name)
    plain = encoder.special(name, base.isoformat(value))
    return plain if kind is base else encoder.subclass_of_built_in(value, plain)


def _duration(encoder: Encoder, value: Any) -> str:
    base = sys.modules["datetime"].timedelta
    plain = encoder.special("timedelta", base.__floordiv__(value, base.resolution))
    return plain if type(value) is base else encoder.subclass_of_built_in(value, plain)


def _pandas_timestamp(encoder: Encoder, value: Any) -> str:
    return _unseen(value) if value.nanosecond else _moment(encoder, value.to_pydatetime())


def _pandas_duration(encoder: Encoder, value: Any) -> str:
    return _unseen(value) if value.nanoseconds else _duration(encoder, value.to_pytimedelta())


def _cells(column: Any) -> list[object]:
    """pandas has several ways to say that a cell is missing, and the column's type picks one."""
    if len(column) > MAX_PARTS:
        raise _TooLarge
    pandas = sys.modules["pandas"]
    missing = {id(None), id(pandas.NA), id(pandas.NaT)}
    return [float("nan") if id(cell) in missing else cell for cell in column.tolist()]


def _series(encoder: Encoder, value: Any) -> str:
    rows = [[cell] for cell in _cells(value)]
    return encoder.special("series", [None], _cells(value.index), rows)


def _frame(encoder: Encoder, value: Any) -> str:
    if value.size > MAX_PARTS:
        raise _TooLarge
    labels, columns = _cells(value.index), [_cells(column) for _, column in value.items()]
    rows = [[column[row] for column in columns] for row in range(len(labels))]
    return encoder.special("frame", _cells(value.columns), labels, rows)


BUILT_IN_TYPES: dict[type, Callable[[Encoder, Any], str]] = {
    str: _string,
    float: _float,
    int: _integer,
    list: _list,
    tuple: _tuple,
    dict: _dict,
    set: _set,
    frozenset: _set,
    bytes: _bytes,
    bytearray: _bytes,
    complex: _complex,
    type({}.keys()): _view,
    type({}.items()): _view,
}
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
    ("pandas.api.typing", "NaTType", lambda _, value: _unseen(value)),
    ("datetime", "date", _moment),
    ("datetime", "time", _moment),
    ("datetime", "timedelta", _duration),
]
