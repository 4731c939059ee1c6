"""Beginners' mistakes in Python: what an error means, and what the code shows of its cause."""

from grader.languages.python.mentor.meanings import meaning
from grader.languages.python.mentor.mistakes import hint

__all__ = ["hint", "meaning"]
