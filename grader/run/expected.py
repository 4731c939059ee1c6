"""Telling that many cases passed at once, by comparing bytes.

Nearly all of a class's replies are right, and right to the byte. Those need not be read one by one.
Any reply that differs, or has printed text before it, is read and judged as usual.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

MARKER_BYTES = 13
_FOR_THE_MARKER = bytes(MARKER_BYTES)  # JSON holds no such bytes.


class AsExpected(NamedTuple):
    """So many cases in a row gave just the replies that pass them."""

    cases: int


class ExpectedReplies:
    """For each case of a batch, the replies that are sure to pass it. It may have none."""

    def __init__(self, by_case: Iterable[Sequence[bytes]]) -> None:
        texts = [b"".join([_FOR_THE_MARKER + each + b"\n" for each in own]) for own in by_case]
        self._text = b"".join(texts)
        self._starts = [0, *accumulate(map(len, texts))]
        self._unsure = [*(number for number, text in enumerate(texts) if not text), len(texts)]
        self._marker = _FOR_THE_MARKER
        self._marked = memoryview(self._text)

    def match(self, received: bytearray, marker: bytes, first: int) -> tuple[int, int]:
        """How many cases from `first` on open what was received, and the bytes that they take."""
        if marker != self._marker:
            self._marker = marker
            self._marked = memoryview(self._text.replace(_FOR_THE_MARKER, marker))
        starts, start = self._starts, self._starts[first]

        def differs_before(case: int) -> bool:
            return not received.startswith(self._marked[start : starts[case]])

        next_unsure = self._unsure[bisect_left(self._unsure, first)]
        end = min(bisect_right(starts, start + len(received)) - 1, next_unsure)
        if differs_before(end):
            end = first + bisect_left(range(first + 1, end), True, key=differs_before)
        return end - first, starts[end] - start
