"""Beginners' mistakes in Python: what an error means, and what the code shows of its cause."""

from grader.languages.python.hints.meanings import meaning
from grader.languages.python.hints.mistakes import hint

__all__ = ["hint", "meaning"]
