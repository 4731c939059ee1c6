"""What a kind of value declares."""

from collections.abc import Callable
from typing import Protocol

from grader.model.exhibits import Exhibit
from grader.model.values import Special, Value


class Comparer(Protocol):
    """Equality of any two values, under the example's tolerance."""

    def same(self, expected: Value, actual: Value, *, unordered: bool = False) -> bool: ...


class Kind:
    """A program can forge a reply, so the other methods get only values that are well formed."""

    is_ordered = False
    """Whether `<` means the same of its `native` values as of the program's own."""

    def is_well_formed(self, value: Special) -> bool:
        """Whether the items have the types and sizes that the other methods count on."""
        raise NotImplementedError

    def source(self, value: Special, write: Callable[[Value], str]) -> str:
        """Code that builds it, in the language that has this kind. `write` writes a part."""
        raise NotImplementedError

    def same(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        return len(expected.items) == len(actual.items) and all(
            map(comparer.same, expected.items, actual.items)
        )

    def same_in_any_order(self, expected: Special, actual: Special, comparer: Comparer) -> bool:
        """Under `unordered`."""
        return self.same(expected, actual, comparer)

    def plain(self, value: Special) -> Value:
        """What it counts as beside a value of another kind."""
        return value

    def from_other_kind(self, value: Value) -> Special | None:
        """Such a value as one of this kind, if it can count as one."""
        return None

    def deciding_items(self, value: Special) -> tuple[Value, ...]:
        """If one of these is opaque, nothing can equal the value."""
        return value.items

    def shortened(self, value: Special, shorten: Callable[[Value], Value]) -> Special:
        """A well-formed value whose source is quick to write. That is clipped afterwards."""
        return value

    def remark(self, expected: Special, actual: Special, comparer: Comparer) -> str:
        """A sentence on how two values differ, if their source would not make it plain."""
        return ""

    def exhibits(
        self,
        expected: Special,
        actual: Special,
        comparer: Comparer,
        write: Callable[[Value], str],
    ) -> tuple[Exhibit, ...]:
        """Tables or pictures, of bounded size, that show where two values differ."""
        return ()

    def native(self, value: Special, convert: Callable[[Value], object]) -> object:
        """What a `check` is given, and what `<` compares. `convert` converts a part."""
        plain = self.plain(value)
        return value if plain is value else convert(plain)
