"""When printed text counts as the expected text."""

import re

from grader.judge.equality import Equality
from grader.model.cases import Equals, Prints, PrintsLoosely, PrintsRoughly

NUMBER = re.compile(r"(-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")
_EXACT_DIGITS = 1000


def comparable(text: str, rule: Prints) -> str:
    """Without the differences that the rule ignores."""
    if rule.ignore_trailing_space:
        text = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    if isinstance(rule, PrintsRoughly) and rule.ignore_space:
        text = " ".join(text.split())
    return text.casefold() if rule.ignore_case else text


def same_output(rule: Prints, expected: str, printed: str) -> bool:
    """Both texts are `comparable` already."""
    if expected == printed:
        return True
    if not isinstance(rule, PrintsLoosely | PrintsRoughly) or rule.within is None:
        return False
    # Splitting leaves the words at even places, and the numbers at odd ones.
    wanted, found = NUMBER.split(expected), NUMBER.split(printed)
    if wanted[::2] != found[::2]:
        return False
    return all(
        are_close(one, other, rule.within)
        for one, other in zip(wanted[1::2], found[1::2], strict=True)
    )


def are_close(expected: str, actual: str, within: float) -> bool:
    """Of two numbers as they are written."""
    if expected == actual:
        return True
    wanted, found = _number(expected), _number(actual)
    return abs(wanted) != float("inf") and Equality(Equals(None, within)).close(wanted, found)


def _number(digits: str) -> int | float:
    is_whole = digits.removeprefix("-").isdigit() and len(digits) <= _EXACT_DIGITS
    return int(digits) if is_whole else float(digits)
