"""What an object holds, and whether that is all of it."""

from __future__ import annotations

import os
import sys

from . import errors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_POINTER_BYTES = (sys.maxsize.bit_length() + 1) // 8
# Classes from these modules give an object no attributes.
_STATELESS_MODULES = ("builtins", "typing", "abc", "collections.abc", "numbers")


class Layout:
    """Where the objects of one class keep their state."""

    def __init__(self, kind: type) -> None:
        self.kind = kind
        self.slots = {
            name: slot for base in reversed(kind.__mro__) for name, slot in _slots_of(base).items()
        }
        self.parameters = _constructor_parameters(kind)
        self.is_from_library = any(map(_is_from_library, kind.__mro__))
        self.is_whole = self._holds_only_attributes()

    def _holds_only_attributes(self) -> bool:
        """Any room in an object beyond its slots is state that C keeps, as in a date or a file."""
        kind = self.kind
        if kind.__module__ == "builtins" or kind.__itemsize__:
            return False
        offsets = [offset for offset in (kind.__dictoffset__, kind.__weakrefoffset__) if offset > 0]
        pointers = len(self.slots) + len(offsets)
        return kind.__basicsize__ <= object.__basicsize__ + pointers * _POINTER_BYTES

    def fields(self, value: object) -> dict[str, object]:
        """In the constructor's order, since `Money(2, 4)` in an example is in that order."""
        stored = self._stored(value)
        fields = {}
        for name, item in stored.items():
            field = self._field_name(name)
            fields[name if field in stored or field in fields else field] = item
        if not all(name in fields for name in self.parameters):
            return fields
        return {name: fields[name] for name in self.parameters} | fields

    def _stored(self, value: object) -> dict[str, object]:
        stored = {}
        for name, slot in self.slots.items():
            try:
                stored[name] = slot.__get__(value)
            except AttributeError:
                continue  # It was never assigned.
        if self.kind.__dictoffset__:
            for name, item in object.__getattribute__(value, "__dict__").items():
                if not _is_pythons_own(str(name)):
                    stored[str(name)] = item
        return stored

    def _field_name(self, attribute: str) -> str:
        """A leading `_` tells the judge that a field may be a cache, and decides nothing.

        That is not so of what the constructor was given, nor of a library's state.
        """
        if not attribute.startswith("_"):
            return attribute
        for base in self.kind.__mro__:
            if attribute.startswith(_mangled(base, "__")):
                attribute = attribute.removeprefix(_mangled(base, ""))
        public = attribute.lstrip("_")
        return public if self.is_from_library or public in self.parameters else attribute


def _is_pythons_own(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def _mangled(kind: type, name: str) -> str:
    return f"_{kind.__name__.lstrip('_')}{name}"


def _slots_of(kind: type) -> dict[str, Any]:
    """The descriptors themselves, since a subclass can hide one behind a property."""
    members = vars(kind)
    declared = members.get("__slots__", ())
    slots = {}
    for written in [declared] if isinstance(declared, str) else declared:
        name = _mangled(kind, written) if written.startswith("__") else written
        if type(members.get(name)).__name__ == "member_descriptor":
            slots[name] = members[name]
    return slots


def _constructor_parameters(kind: Any) -> tuple[str, ...]:
    code = getattr(kind.__init__, "__code__", None)
    return code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount] if code else ()


def _is_from_library(kind: type) -> bool:
    if kind.__module__ in _STATELESS_MODULES:
        return False
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return not file or (os.path.isabs(file) and not file.startswith(errors.folder))
