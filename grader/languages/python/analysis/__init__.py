"""Reviewing Python: facts from Python's own parser, and tests replayed against stand-ins."""

from grader.languages.python.analysis.names import vocabulary
from grader.languages.python.analysis.reading import read

levels: tuple[str, ...] = ()

__all__ = ["levels", "read", "vocabulary"]
