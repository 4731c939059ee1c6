"""How a trace of Racket is written. Its only `line` steps are the `cond` clauses taken."""

from grader.languages.base import Notation
from grader.model.values import Value

line_text = "took this clause"
follows_tests = False
# A recorded call is never a tail call, so each one that waits takes memory.
most_steps = 300_000


def value(recorded: Value, notation: Notation) -> str:
    return notation.value(recorded)


def call(function: str, arguments: dict[str, str]) -> str:
    return f"({' '.join([function, *arguments.values()])})"
