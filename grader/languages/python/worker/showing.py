"""A value as short text, for a trace.

None of the program's code runs: no `__repr__`, property or `__iter__`, and nothing of a metaclass.
No iterator is advanced and no value is kept. The work is bounded however large the value is.
"""

from __future__ import annotations

import os
import re
import sys
from contextlib import suppress
from io import FileIO
from itertools import islice
from types import (
    BuiltinFunctionType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)

from . import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_ROOM = 90
_SHORT_ITEMS = 20
_END_ITEMS = 4
_DEEPEST = 3
_WORD = re.compile(r"\w+")
_LONG_INTEGER = 10**40
_BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
# The `repr` of exactly these classes asks nothing of any object that a program can make.
_PLAIN_CLASSES = {
    "complex": "builtins",
    "range": "builtins",
    "date": "datetime",
    "timedelta": "datetime",
    "Decimal": "decimal",
    "Fraction": "fractions",
    "float64": "numpy",
    "int64": "numpy",
}


class _ProgramWords:
    """A field with a leading `_` is shown only if the student's own files name it. Any other is
    the private business of a provided class, or of a library."""

    def __init__(self) -> None:
        self.look_in([])

    def look_in(self, files: list[str]) -> None:
        """Few programs have such a field, so the files are read only when one is met."""
        self._unread = list(files)
        self._words: set[str] = set()

    def __contains__(self, word: str) -> bool:
        while self._unread:
            with suppress(OSError), FileIO(errors.folder + os.sep + self._unread.pop()) as file:
                self._words.update(_WORD.findall(file.read().decode(errors="replace")))
        return word in self._words


program_words = _ProgramWords()
name_of = vars(type)["__name__"].__get__
_bases_of = vars(type)["__mro__"].__get__
_members_of = vars(type)["__dict__"].__get__


def is_data(value: object) -> bool:
    return not issubclass(type(value), (FunctionType, BuiltinFunctionType, ModuleType, type))


def show(value: Any, depth: int = 0) -> str:
    kind = type(value)
    if kind is int:
        is_short = -_LONG_INTEGER < value < _LONG_INTEGER
        return repr(value) if is_short else f"<an integer of {value.bit_length():,} bits>"
    if value is None or kind is bool or kind is float:
        return repr(value)
    if kind is str or kind is bytes:
        return _string(value)
    if depth > _DEEPEST:
        return "…"
    if kind is list or kind is tuple or kind is set or kind is frozenset:
        return _collection(value, kind, depth)
    if kind is dict:
        return _dictionary(value, depth)
    return _other(value, kind, depth)


def _string(text: str | bytes) -> str:
    if len(text) <= _ROOM - 20:
        return repr(text)
    return f"{text[:30]!r}…{text[-20:]!r} (length {len(text):,})"


def _collection(value: Any, base: Any, depth: int) -> str:
    count = base.__len__(value)
    opening, closing = _BRACKETS[base][0], _BRACKETS[base][1]
    if opening == "{" and not count:
        return f"{base.__name__}()"
    if base is tuple and count == 1:
        closing = ",)"
    if count <= (_SHORT_ITEMS if depth < 2 else _END_ITEMS):
        whole = ", ".join([show(item, depth + 1) for item in base.__iter__(value)])
        if len(whole) <= _ROOM or count == 1:
            return f"{opening}{whole}{closing}"
    first = _fitting(show(item, depth + 1) for item in base.__iter__(value))
    last = []
    if opening != "{":
        rest = base.__getitem__(value, slice(max(count - _END_ITEMS, len(first)), None))
        last = _fitting(show(item, depth + 1) for item in reversed(rest))[::-1]
    return _with_gap(opening, first, last, closing, count)


def _dictionary(value: Any, depth: int) -> str:
    def pairs(items: Iterable[tuple[object, object]]) -> Iterable[str]:
        return (f"{show(key, depth + 1)}: {show(item, depth + 1)}" for key, item in items)

    count, items = dict.__len__(value), dict.items(value)
    if count <= (_SHORT_ITEMS if depth < 2 else _END_ITEMS):
        whole = ", ".join(pairs(items))
        if len(whole) <= _ROOM or count == 1:
            return f"{{{whole}}}"
    first = _fitting(pairs(items))
    last = _fitting(pairs(islice(reversed(items), count - len(first))))[::-1]
    return _with_gap("{", first, last, "}", count)


def _fitting(texts: Iterable[str]) -> list[str]:
    """The few that one end of a collection has room for."""
    kept: list[str] = []
    for text in islice(texts, _END_ITEMS):
        if kept and sum(map(len, kept)) + len(text) > _ROOM // 3:
            break
        kept.append(text)
    return kept


def _with_gap(opening: str, first: list[str], last: list[str], closing: str, count: int) -> str:
    if len(first) + len(last) == count:
        return f"{opening}{', '.join(first + last)}{closing}"
    return f"{opening}{', '.join([*first, '…', *last])}{closing} ({count:,} items)"


def _library_class(module: str, name: str) -> Any:
    found = sys.modules.get(module)
    return vars(found).get(name) if type(found) is ModuleType else None


def _other(value: Any, kind: type, depth: int) -> str:
    name = str.__str__(name_of(kind))  # A class may be named by a subclass of `str`.
    if kind is FunctionType or kind is BuiltinFunctionType:
        return f"<function {value.__name__}>"
    if issubclass(kind, type):
        return f"<class {name_of(value)}>"
    if name in _PLAIN_CLASSES and kind is _library_class(_PLAIN_CLASSES[name], name):
        return repr(value)
    if name == "deque" and kind is _library_class("collections", name):
        items = list(islice(value, 10_000))
        return f"deque({show(items, depth)})" if len(items) == len(value) else "<a long deque>"
    if name == "ndarray" and kind is _library_class("numpy", name) and value.size <= 1000:
        return f"array({show(value.tolist(), depth)})"
    if issubclass(kind, dict):
        return f"{name}({_dictionary(value, depth)})"
    for base in _BRACKETS:
        if issubclass(kind, base):
            return f"{name}({_collection(value, base, depth)})"
    if issubclass(kind, BaseException):
        return f"{name}{show(vars(BaseException)['args'].__get__(value), depth + 1)}"
    fields = {} if kind is ModuleType else _fields(value, kind)
    if type(fields.get("_name_")) is str:
        return f"{name}.{fields['_name_']}"  # A member of an enum.
    fields = {field: item for field, item in fields.items() if _may_be_shown(field)}
    if not fields:
        return f"<{name} object>"
    shown = [f"{field}={show(item, depth + 1)}" for field, item in islice(fields.items(), 8)]
    return f"{name}({', '.join(shown)}{', …' if len(fields) > len(shown) else ''})"


def _may_be_shown(field: str) -> bool:
    if not field.startswith("_") or field in program_words:
        return True
    # Python stores the `__code` of a Lock as `_Lock__code`.
    owner, _, name = field[1:].partition("__")
    return owner in program_words and f"__{name}" in program_words


def _fields(value: object, kind: type) -> dict[str, Any]:
    """Read through Python's own descriptors, which a class cannot make into code of its own."""
    fields = {}
    for base in _bases_of(kind):
        members = _members_of(base)
        if type(members.get("__dict__")) is GetSetDescriptorType:
            stored = dict.items(members["__dict__"].__get__(value))
            fields.update({name: item for name, item in islice(stored, 20) if type(name) is str})
        if "__slots__" in members:
            fields.update(_slots(value, members))
    return fields


def _slots(value: object, members: dict[str, Any]) -> Iterable[tuple[str, object]]:
    for name, member in members.items():
        if type(member) is MemberDescriptorType:
            try:
                yield name, member.__get__(value)
            except AttributeError:
                continue  # It was never assigned.
