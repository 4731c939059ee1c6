"""Looking for a text or a regular expression in what a program wrote."""

import re
from functools import lru_cache
from itertools import islice

from grader.judge.output import NUMBER, are_close
from grader.model.cases import TextPattern
from grader.model.errors import NotCheckableHere

SEARCH_SECONDS = 2
# Or the 25 of an answer could be found in 125, or in 25.9.
_NUMBER_STARTS = r"(?<![0-9])(?<![0-9]\.)(?!(?<=[-.])[0-9])"
_NUMBER_ENDS = r"(?![0-9]|\.[0-9]|[eE][-+]?[0-9])"
_REPEATED_GROUP = re.compile(r"(?<!\\)\)[*+{]")
_MOST_UNTIMED_CHARACTERS = 5000


class PatternTooSlow(Exception):
    """An expression that backtracks can take years on a long line."""


def end_of(pattern: TextPattern, text: str) -> int | None:
    """Where in the text the pattern's first match ends, if it has one. Raises PatternTooSlow."""
    searched = _tidied(text, pattern)
    if pattern.is_regex:
        end = _end_of_regex(pattern, searched)
        if isinstance(end, PatternTooSlow):
            raise end
    else:
        end = _end_of_text(pattern, searched)
    if end is None or searched == text:
        return end
    return _after_characters(text, len("".join(searched[:end].split())))


def _tidied(text: str, pattern: TextPattern) -> str:
    if pattern.ignore_space:
        return " ".join(text.split())
    if pattern.ignore_trailing_space:
        return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    return text


def _after_characters(text: str, count: int) -> int:
    """The place after so many characters that are not white space."""
    if not count:
        return 0
    return next(islice(re.finditer(r"\S", text), count - 1, None)).end()


# Feedback asks again what the judge has asked, and should not wait again.
@lru_cache(maxsize=8)
def _end_of_regex(pattern: TextPattern, text: str) -> int | PatternTooSlow | None:
    # Python's own `re` cannot be stopped once it has begun.
    try:
        import regex
    except ImportError:
        return _end_without_a_clock(pattern, text)

    flags = regex.IGNORECASE if pattern.ignore_case else 0
    try:
        found = regex.search(pattern.text, text, flags, timeout=SEARCH_SECONDS)
    except (TimeoutError, MemoryError):
        return PatternTooSlow(f"{pattern.text!r} took over {SEARCH_SECONDS} seconds on its text")
    return int(found.end()) if found else None


def _end_without_a_clock(pattern: TextPattern, text: str) -> int | None:
    """A browser has no `regex`, so only a search that is unlikely to run away is begun there."""
    source = pattern.text or ""
    if _REPEATED_GROUP.search(source) or len(text) > _MOST_UNTIMED_CHARACTERS:
        raise NotCheckableHere("I cannot check this here, since its pattern could take too long.")
    found = re.search(source, text, re.IGNORECASE if pattern.ignore_case else 0)
    return found.end() if found else None


def _end_of_text(pattern: TextPattern, text: str) -> int | None:
    wanted = _tidied(pattern.text or "", pattern)
    # Splitting leaves the words at even places, and the numbers at odd ones.
    pieces = [wanted] if pattern.within is None else NUMBER.split(wanted)
    source = (NUMBER.pattern + _NUMBER_ENDS).join(map(re.escape, pieces[::2]))
    if len(pieces) > 1 and not pieces[0]:
        source = _NUMBER_STARTS + source
    compiled = re.compile(source, re.IGNORECASE if pattern.ignore_case else 0)
    start = 0
    while found := compiled.search(text, start):
        numbers = zip(pieces[1::2], found.groups(), strict=True)
        if all(are_close(one, other, pattern.within or 0) for one, other in numbers):
            return found.end()
        start = found.start() + 1
    return None
