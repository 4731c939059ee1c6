"""Python's values as the runner's JSON. No `__eq__` or `__repr__` of the program's is asked.

A value is sent only if we can see all of it. That holds for the `BUILT_IN_TYPES`, for the
`LIBRARY_TYPES`, and for objects that hold nothing but attributes. Anything else is sent as
opaque, which equals nothing. To compare a new type by value, add it to `LIBRARY_TYPES`.

A value is sent as a tree if it can be. With a cycle, great depth or much sharing, it is sent as
nodes and links: see model/kinds/linked.py.
"""

from __future__ import annotations

import sys

from .attributes import Layout
from .library_types import LIBRARY_TYPES, WRAPPER_TYPES, member_with_value
from .pieces import (
    HUGE,
    MAX_PARTS,
    TooLarge,
    float_text,
    is_a,
    opaque,
    record_text,
    special_text,
    text,
    unseen,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAX_DEPTH = 100
MAX_CHARACTERS = 30_000_000
_LARGE_PARTS = 10_000
_KEPT_LAYOUTS = 100
_KEPT_PARTS = 100
_BASE_FIELD = "<base>"  # As in model/values.py, which a worker cannot import.


class _NotATree(Exception):
    pass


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
        if type(value) is int and -HUGE < value < HUGE:
            return f'["returned",{value}]'  # The commonest answer needs none of the rest.
        self.is_large = False
        for send in (self.encode, self.linked):
            self.parts = self.repeated_characters = 0
            try:
                encoded = send(value)
            except _NotATree:
                continue
            except (TooLarge, MemoryError):
                break
            finally:
                self.large_trees.clear()
            if len(encoded) <= MAX_CHARACTERS:
                return f'["returned",{encoded}]'
        return f'["returned",{opaque("a value too large to check")}]'

    def tree(self, value: object) -> str:
        try:
            return self.encode(value)
        except _NotATree:
            return opaque("a value that holds itself, or is nested too deeply")

    def linked(self, value: object) -> str:
        self.nodes, self.node_indexes = [value], {id(value): 0}
        try:
            # The list grows as it is read.
            return special_text("linked", [self.compound(node) for node in self.nodes])
        finally:
            self.nodes, self.node_indexes = [], None

    def encode(self, value: Any) -> str:
        kind = type(value)
        if kind is int:
            return repr(value) if -HUGE < value < HUGE else _integer(self, value)
        if kind is bool:
            return "true" if value else "false"
        if value is None:
            return "null"
        if kind is str:
            return text(value)
        if kind is float:
            return float_text(value)
        if self.node_indexes is not None:
            index = self.node_indexes.setdefault(id(value), len(self.nodes))
            if index == len(self.nodes):
                self.nodes.append(value)
            return special_text("link", [str(index)])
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
            return special_text(kind, self.each(items))
        except _NotATree:
            if node_indexes is None:
                raise
            return opaque(f"a {kind} that holds a cycle")
        finally:
            self.node_indexes = node_indexes

    def each(self, items: Iterable[object]) -> list[str]:
        listed = list(items)
        self.parts += len(listed)
        if self.parts > _LARGE_PARTS and not self.is_large:
            self.is_large = True
            self.on_large()
        if self.parts > MAX_PARTS:
            raise _NotATree if self.repeated_characters else TooLarge
        return list(map(self.encode, listed))

    def record(self, name: str, fields: dict[str, object]) -> str:
        return record_text(name, fields, self.each(fields.values()))

    def instance(self, value: Any, kind: type) -> str:
        declared = next((c.__name__ for c in kind.__mro__ if c.__name__ in self.records), None)
        if declared and all(hasattr(value, field) for field in self.records[declared]):
            return self.record(declared, {f: getattr(value, f) for f in self.records[declared]})
        for base, send in BUILT_IN_TYPES.items():
            if issubclass(kind, base):
                return self.subclass_of_built_in(value, send(self, value))
        for module, name, send in LIBRARY_TYPES:
            if is_a(kind, module, name):
                return send(self, value)
        for module, name, plain in WRAPPER_TYPES:
            if kind is getattr(sys.modules.get(module), name, None):
                return self.compound(plain(value))
        layout = self.layout(kind)
        if layout.is_whole:
            return self.record(kind.__name__, layout.fields(value))
        return unseen(value)

    def subclass_of_built_in(self, value: Any, plain: str) -> str:
        """The plain value, or a record of that and the attributes that the subclass adds."""
        kind = type(value)
        if is_a(kind, "enum", "Enum"):
            return member_with_value(value, plain)
        fields = self.layout(kind).fields(value)
        if all(name.startswith("_") for name in fields):
            return plain
        return record_text(
            kind.__name__, [_BASE_FIELD, *fields], [plain, *self.each(fields.values())]
        )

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
    if int.__lt__(int.__abs__(number), HUGE):
        return int.__repr__(number)
    return f'["huge","{int.__format__(number, "x")}"]'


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
    return special_text("complex", [float_text(part) for part in parts])


def _view(encoder: Encoder, view: Any) -> str:
    return encoder.special("view", type(view).__name__, list(view))


BUILT_IN_TYPES: dict[type, Callable[[Encoder, Any], str]] = {
    str: _string,
    float: lambda _, number: float_text(number),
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
