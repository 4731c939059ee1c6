"""Reviewing Racket: forms from Racket's own reader, and the comments between them."""

from collections.abc import Collection

from grader.languages.racket.analysis.forms import LEVELS as levels
from grader.languages.racket.analysis.reading import read
from grader.languages.racket.analysis.syntax import NAMES

__all__ = ["levels", "read", "vocabulary"]


def vocabulary(name: str) -> Collection[str]:
    is_library = name.partition("/")[0] in ("racket", "2htdp", "htdp", "lang") or ".rkt" in name
    return {name} if is_library else {*NAMES, "recursion", "loop"}
