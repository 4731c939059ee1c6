"""Generators of literals, characters and symbols."""

from collections.abc import Iterator, Sequence
from typing import Any

from grader.bank.explore.generators.base import Generator
from grader.bank.explore.random_source import RandomSource
from grader.model.native import to_native
from grader.model.values import Symbol, Value

_SIMPLEST_CHARACTERS = "ab A1c"


class Literals(Generator):
    """One of a fixed list of values, of which the first is the simplest."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._natives = [to_native(value) for value in values]
        self._values = dict(zip(map(repr, self._natives), values, strict=True))
        self.kind = repr(self._natives)
        self.has_one_value = len(values) == 1

    def allows(self, native: Any) -> bool:
        return repr(native) in self._values

    def to_value(self, native: Any) -> Value:
        return self._values.get(repr(native), native)

    def draw_new(self, random_source: RandomSource) -> Any:
        return random_source.pick(self._natives)

    def of_size(self, size: int) -> Sequence[Any]:
        return self._natives[size : size + 1]

    def smaller(self, native: Any) -> Iterator[Any]:
        if self.allows(native) and self._natives.index(native) > 0:
            yield self._natives[0]

    def mirrored(self, native: Any, field: str, random_source: RandomSource) -> Any:
        if self.allows(native) and random_source.mirrors(self.kind):
            return self._natives[self._natives.index(native) - 1]
        return native


class Characters(Generator):
    kind = "character"

    def allows(self, native: Any) -> bool:
        return type(native) is str and len(native) == 1

    def draw_new(self, random_source: RandomSource) -> Any:
        piece = random_source.pick(random_source.alphabet())
        return random_source.pick(piece)

    def of_size(self, size: int) -> Sequence[Any]:
        return _SIMPLEST_CHARACTERS[size : size + 1]

    def smaller(self, native: Any) -> Iterator[Any]:
        if native != "a":
            yield "a"

    def similar(self, native: Any, random_source: RandomSource) -> Any:
        following = chr(ord(native) + 1) if " " <= native < "~" else native
        return random_source.pick((native.swapcase()[0], following))


class Symbols(Generator):
    kind = "symbol"

    def __init__(self, texts: Sequence[str]) -> None:
        known = [text for text in texts if text.isidentifier()]
        self._names = list(dict.fromkeys([*known, "a", "b", "c"]))

    def allows(self, native: Any) -> bool:
        return type(native) is str

    def to_value(self, native: Any) -> Value:
        return Symbol(native)

    def draw_new(self, random_source: RandomSource) -> Any:
        return random_source.pick(self._names)

    def of_size(self, size: int) -> Sequence[Any]:
        return self._names[size : size + 1]
