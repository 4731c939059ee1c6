"""Python's values as the runner's JSON. No `__eq__` or `__repr__` of the program's is asked."""

from __future__ import annotations

import sys
from json.encoder import encode_basestring_ascii

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAX_DEPTH = 100
MAX_PARTS = 4_000_000
MAX_CHARACTERS = 30_000_000
_LARGE = 10_000
_HUGE = 1 << 13_000


class _TooLarge(Exception):
    pass


def text(string: str) -> str:
    if not str.isascii(string):
        string = str.encode(string, "utf-8", "backslashreplace").decode()
    return encode_basestring_ascii(string)


def _opaque(description: str) -> str:
    return f'["opaque",{text(f"<{description}>")}]'


def _integer(number: int) -> str:
    if int.__lt__(int.__abs__(number), _HUGE):
        return int.__repr__(number)
    return f'["huge","{int.__format__(number, "x")}"]'


def _float(number: float) -> str:
    digits = float.__repr__(number)
    return f'["inexact","{digits}"]' if "n" in digits else digits


def _is_a(kind: type, module: str, name: str) -> bool:
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


def _slots_of(kind: type) -> list[str]:
    slots = vars(kind).get("__slots__", ())
    owner = f"_{kind.__name__.lstrip('_')}"
    listed = [slots] if isinstance(slots, str) else slots
    return [owner + slot if owner + slot in vars(kind) else slot for slot in listed]


class Encoder:
    def __init__(self, records: dict[str, list[str]], on_large: Callable[[], None]) -> None:
        self.records = records
        self.on_large = on_large
        self.parts = 0
        self.within: set[int] = set()

    def reply(self, value: object) -> str:
        self.parts = 0
        try:
            encoded = self.encode(value)
        except (_TooLarge, MemoryError):
            encoded = _opaque("a value too large to check")
        if len(encoded) > MAX_CHARACTERS:
            encoded = _opaque("a value too large to check")
        return f'["returned",{encoded}]'

    def encode(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return repr(value) if -_HUGE < value < _HUGE else _integer(value)
        if kind is bool:
            return "true" if value else "false"
        if value is None:
            return "null"
        if issubclass(kind, str):
            return text(value)
        if issubclass(kind, float):
            return _float(value)
        if issubclass(kind, int):
            return _integer(value)
        if id(value) in self.within:
            return _opaque("itself")
        if len(self.within) >= MAX_DEPTH - 1:
            return _opaque("nested too deeply")
        self.within.add(id(value))
        try:
            return self.compound(value, kind)
        finally:
            self.within.discard(id(value))

    def each(self, items: Iterable[object]) -> list[str]:
        listed = list(items)
        if self.parts <= _LARGE < self.parts + len(listed):
            self.on_large()
        self.parts += len(listed)
        if self.parts > MAX_PARTS:
            raise _TooLarge
        return list(map(self.encode, listed))

    def record(self, name: str, fields: dict[str, object]) -> str:
        items, names = ",".join(self.each(fields.values())), ",".join(map(text, map(str, fields)))
        return f'["record",{text(name)},[{items}],[{names}]]'

    def compound(self, value: Any, kind: type) -> str:
        name = kind.__name__
        declared = next((c.__name__ for c in kind.__mro__ if c.__name__ in self.records), None)
        if declared and all(hasattr(value, field) for field in self.records[declared]):
            return self.record(declared, {f: getattr(value, f) for f in self.records[declared]})
        if issubclass(kind, list):
            return f'["list",[{",".join(self.each(list.__iter__(value)))}]]'
        if issubclass(kind, tuple):
            named = text(name if hasattr(kind, "_fields") else "")
            return f'["tuple",[{",".join(self.each(tuple.__iter__(value)))}],{named}]'
        if issubclass(kind, dict):
            pairs = zip(self.each(dict.keys(value)), self.each(dict.values(value)), strict=True)
            return f'["dict",[{",".join(f"[{key},{item}]" for key, item in pairs)}]]'
        for base in (set, frozenset):
            if issubclass(kind, base):
                return f'["set",[{",".join(sorted(self.each(base.__iter__(value))))}]]'
        if issubclass(kind, bytes | bytearray):
            return f'["bytes","{memoryview(value).hex()}"]'
        return self.foreign(value, kind, name)

    def foreign(self, value: Any, kind: type, name: str) -> str:
        if _is_a(kind, "numpy", "generic") and type(plain := value.item()) is not kind:
            return self.encode(plain)
        if _is_a(kind, "numpy", "ndarray"):
            return self.record("array", {"items": value.tolist()})
        if _is_a(kind, "collections", "deque"):
            return self.record("deque", {"items": list(value)})
        if _is_a(kind, "decimal", "Decimal"):
            return _float(float(value))
        if _is_a(kind, "fractions", "Fraction"):
            if max(abs(value.numerator), value.denominator) < _HUGE:
                return f'["ratio",{int(value.numerator)},{int(value.denominator)}]'
            return _float(float(value))
        if _is_a(kind, "enum", "Enum"):
            return self.record(name, {"value": value.value})
        if kind.__module__ == "builtins" or issubclass(kind, type):
            return _opaque(f"a {name} object")
        slots = [slot for base in reversed(kind.__mro__) for slot in _slots_of(base)]
        fields = {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}
        fields |= getattr(value, "__dict__", {})
        fields = {key: item for key, item in fields.items() if not str(key).endswith("__")}
        # An object whose state cannot be seen, such as a date, must not equal all of its kind.
        if not fields and not hasattr(value, "__dict__"):
            return _opaque(f"a {name} object")
        return self.record(name, fields)
