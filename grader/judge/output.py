"""When printed text counts as the expected text."""

import re

from grader.judge.equality import Equality
from grader.model.cases import Equals, Prints, PrintsLoosely

_NUMBER = re.compile(r"(-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")
_EXACT_DIGITS = 1000


def comparable(text: str, rule: Prints) -> str:
    """Without the differences that the rule ignores."""
    if rule.ignore_trailing_space:
        text = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    return text.casefold() if rule.ignore_case else text


def same_output(rule: Prints, expected: str, printed: str) -> bool:
    """Both texts are `comparable` already."""
    if expected == printed:
        return True
    if not isinstance(rule, PrintsLoosely) or rule.within is None:
        return False
    # Splitting leaves the words at even places, and the numbers at odd ones.
    wanted, found = _NUMBER.split(expected), _NUMBER.split(printed)
    if wanted[::2] != found[::2]:
        return False
    equality = Equality(Equals(None, rule.within))
    return all(
        one == other or _are_close(equality, one, other)
        for one, other in zip(wanted[1::2], found[1::2], strict=True)
    )


def _are_close(equality: Equality, expected: str, actual: str) -> bool:
    wanted, found = _number(expected), _number(actual)
    return abs(wanted) != float("inf") and equality.close(wanted, found)


def _number(digits: str) -> int | float:
    is_whole = digits.removeprefix("-").isdigit() and len(digits) <= _EXACT_DIGITS
    return int(digits) if is_whole else float(digits)
