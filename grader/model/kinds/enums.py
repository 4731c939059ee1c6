"""A member of an enum: its class, its names and its value. Only combined flags have many names.

The value decides nothing, since `auto()` numbers members in whatever order they were written.
A member of an `IntEnum` or a `StrEnum` has a fourth item, True: it also is its value.
"""

from collections.abc import Callable

from grader.model.kinds.base import Comparer, Kind
from grader.model.values import List, Record, Special, Value, children, is_its_value, name_key


class EnumMember(Kind):
    def is_well_formed(self, value: Special) -> bool:
        match value.items:
            case (str(), List(names), _) | (str(), List(names), _, True):
                return all(isinstance(name, str) for name in names)
        return False

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        wanted_class, wanted_names, wanted = expected.items[:3]
        found_class, found_names, found = actual.items[:3]
        if name_key(str(wanted_class)) != name_key(str(found_class)):
            are_values = is_its_value(expected) and is_its_value(actual)
            return are_values and comparer.same(wanted, found)
        if children(wanted_names):
            return wanted_names == found_names
        return comparer.same(wanted, found)

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        owner, names, inner = value.items[:3]
        members = [f"{owner}.{name}" for name in children(names)]
        return " | ".join(members) or f"{owner}({write(inner)})"

    def plain(self, value: Special) -> Value:
        """As `Color(1)` is written, and as older banks hold it."""
        if is_its_value(value):
            return value.items[2]
        return Record(str(value.items[0]), value.items[2:], ("value",))

    def deciding_items(self, value: Special) -> tuple[Value, ...]:
        return value.items[:2] if children(value.items[1]) else value.items


KIND = EnumMember()
