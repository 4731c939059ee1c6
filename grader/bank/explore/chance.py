"""The source of every choice, and the mood in which one input is drawn.

Inputs drawn in one mood are alike within themselves: their numbers crowd together or spread out,
their text shares an alphabet, and parts repeat one another. That is where programs go wrong, and
independent draws almost never go there.
"""

import random
import string
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from grader.model.values import Value

T = TypeVar("T")

# Small enough that one level of recursion for each unit fits on any stack.
MODEST_NUMBER = 200
LARGEST_CONSTANT = 100_000_000
_SPREADS = (1, 2, 2, 3, 3, 4, 6, 9, 12, 20, 50, 100, MODEST_NUMBER)
_LENGTHS = (2, 3, 3, 4, 4, 5, 6, 7, 8, 12)
_ALPHABETS = (
    "ab", "abc", "ab ", "aAbB", "aAb ", "abeiouy", "abcxyz XYZ", "01", "aB1 .,!-_",
    string.ascii_lowercase, string.ascii_lowercase, string.ascii_uppercase, string.digits,
    string.ascii_letters + "    ", string.ascii_letters + string.digits,
    "".join(map(chr, range(32, 127))),
)  # fmt: skip


class Chance:
    """Only `random` and `getrandbits` are used, which no version of Python changes."""

    def __init__(self, seed: str, constants: Iterable[Value]) -> None:
        self.source = random.Random(seed)
        self.random = self.source.random
        known = [constant for _, constant in dict.fromkeys((type(c), c) for c in constants)]
        self.integers = [c for c in known if type(c) is int and abs(c) <= LARGEST_CONSTANT]
        self.floats = [c for c in known if type(c) is float and abs(c) <= LARGEST_CONSTANT]
        self.texts = [c for c in known if type(c) is str and 0 < len(c) <= 60]
        self.mends = 0
        """How often a draw has had to be mended, which counts as effort."""
        self.begin()

    def below(self, count: int) -> int:
        if count < 1 << 40:
            return int(self.random() * count)
        return self.source.getrandbits(count.bit_length() + 16) % count

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def weighted(self, weights: Sequence[float]) -> int:
        total = 0.0
        ends = [total := total + weight for weight in weights]
        point = self.random() * total
        return next((index for index, end in enumerate(ends) if point < end), 0)

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())

    def begin(self) -> None:
        """Take up a new mood."""
        self.seen: dict[str, list[Any]] = {}
        """The parts of this input so far, by kind."""
        self.habits: dict[object, Any] = {}
        """What each shape chose for this input, and keeps to."""
        self.spread = self.pick(_SPREADS)
        self.longest = self.pick(_LENGTHS)
        self.echo = self.pick((0, 0.1, 0.25, 0.5))
        self.special = self.pick((0, 0, 0.1, 0.3, 0.7))
        self.signed = self.random() < 0.45
        self.offset = self.random() if self.random() < 0.3 else 0
        self.distance = 0
        self.evenness = self.pick((0, 0, 0, 1, 2))
        self.room = 4 * self.longest

    def mirrors(self, what: str) -> bool:
        """Whether all that goes by one name is turned about in this input."""
        return bool(self.habits.setdefault(("mirror", what), self.random() < 0.5))

    def alphabet(self) -> Sequence[str]:
        """The characters, or the longer pieces, that this input's text is made of."""
        if "alphabet" not in self.habits:
            pieces = list(self.pick(_ALPHABETS))
            if self.texts and self.random() < 0.5:
                known = [self.pick(self.texts) for _ in range(self.between(1, 6))]
                few = [self.pick(pieces) for _ in range(self.below(4))]
                pieces = few + (known if self.random() < 0.4 else list("".join(known)))
            self.habits["alphabet"] = pieces
        found: Sequence[str] = self.habits["alphabet"]
        return found
