"""The source of every random choice, and the style in which one input is drawn."""

import random
import string
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, Literal, TypeVar

from grader.model.values import Value

T = TypeVar("T")

# Small enough that one level of recursion for each unit fits on any stack.
USUAL_NUMBER_LIMIT = 200
LARGEST_CONSTANT = 100_000_000
_LONGEST_CONSTANT_TEXT = 60
# Beyond this, a float has too few bits to reach every number fairly.
_LARGEST_COUNT_BY_FLOAT = 1 << 40

# An option that is listed twice is twice as likely.
_SPREADS = (1, 2, 2, 3, 3, 4, 6, 9, 12, 20, 50, 100, USUAL_NUMBER_LIMIT)
_LENGTHS = (2, 3, 3, 4, 4, 5, 6, 7, 8, 12)
_EqualLengths = Literal["none", "rows", "all"]
_EQUAL_LENGTHS: tuple[_EqualLengths, ...] = ("none", "none", "none", "rows", "all")
_ALPHABETS = (
    "ab",
    "abc",
    "ab ",
    "aAbB",
    "aAb ",
    "abeiouy",
    "abcxyz XYZ",
    "01",
    "aB1 .,!-_",
    string.ascii_lowercase,
    string.ascii_lowercase,
    string.ascii_uppercase,
    string.digits,
    string.ascii_letters + "    ",
    string.ascii_letters + string.digits,
    "".join(map(chr, range(32, 127))),
)


class InputStyle:
    """What the parts of one input have in common.

    Heuristic "one style": an input's numbers crowd together or spread out, and its text shares an
    alphabet. It is for bugs on ties and repeats, which independent draws almost never make.
    """

    def __init__(self, random_source: "RandomSource") -> None:
        self.spread = random_source.pick(_SPREADS)
        """How far numbers go from the simplest one."""
        self.longest = random_source.pick(_LENGTHS)
        self.reuse_probability = random_source.pick((0, 0.1, 0.25, 0.5))
        """That a part repeats an earlier one."""
        self.special_probability = random_source.pick((0, 0, 0.1, 0.3, 0.7))
        """That a part is a bound or a constant."""
        self.has_negatives = random_source.happens(0.45)
        self.shift_fraction = random_source.random() if random_source.happens(0.3) else 0
        """How far up their range all numbers are moved."""
        self.far_offset = 0
        """Added to each number of the collection that is being drawn."""
        self.equal_lengths = random_source.pick(_EQUAL_LENGTHS)
        self.items_left = 4 * self.longest
        """Once these are used up, collections are as short as they may be and trees end."""

        self.earlier_parts: defaultdict[str, list[Any]] = defaultdict(list)
        """By their generator's `kind`."""
        # These are chosen when they are first needed, and kept for the rest of the input.
        self.alphabet: Sequence[str] | None = None
        self.lengths: dict[object, int] = {}
        self.option_weights: dict[object, list[float]] = {}
        self.mirrored: dict[str, bool] = {}


class RandomSource:
    """Only `random` and `getrandbits` are used, which no version of Python changes."""

    def __init__(self, seed: str, constants: Iterable[Value]) -> None:
        self._generator = random.Random(seed)
        self.random = self._generator.random
        # With its type, so that 1, 1.0 and True stay apart.
        known = [each for _, each in dict.fromkeys((type(each), each) for each in constants)]
        self.integers = [n for n in known if type(n) is int and abs(n) <= LARGEST_CONSTANT]
        self.floats = [n for n in known if type(n) is float and abs(n) <= LARGEST_CONSTANT]
        self.texts = [t for t in known if type(t) is str and 0 < len(t) <= _LONGEST_CONSTANT_TEXT]
        self.repair_count = 0
        """How often a draw has had to be repaired, which counts as effort."""
        self.style = InputStyle(self)

    def start_input(self) -> None:
        self.style = InputStyle(self)

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def below(self, count: int) -> int:
        if count < _LARGEST_COUNT_BY_FLOAT:
            return int(self.random() * count)
        return self._generator.getrandbits(count.bit_length() + 16) % count

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def weighted_index(self, weights: Sequence[float]) -> int:
        starts = list(accumulate(weights, initial=0.0))
        index = bisect_right(starts, self.random() * starts[-1]) - 1
        return index if index < len(weights) else 0

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self.random())

    def mirrors(self, name: str) -> bool:
        """Whether all that goes by this name is mirrored in this input."""
        return self.style.mirrored.setdefault(name, self.happens(0.5))

    def alphabet(self) -> Sequence[str]:
        """The characters, or the longer pieces, that this input's text is made of."""
        if self.style.alphabet is None:
            self.style.alphabet = self._new_alphabet()
        return self.style.alphabet

    def _new_alphabet(self) -> list[str]:
        """Heuristic "known text": text is made of the strings of the reference and the examples.
        It is for bugs on the characters that matter to the task, such as brackets or vowels."""
        usual = list(self.pick(_ALPHABETS))
        if not self.texts or not self.happens(0.5):
            return usual
        known = [self.pick(self.texts) for _ in range(self.between(1, 6))]
        others = [self.pick(usual) for _ in range(self.below(4))]
        if self.happens(0.4):
            return others + known
        return others + list("".join(known))
