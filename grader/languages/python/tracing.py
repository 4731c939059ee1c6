"""How a trace of Python is written. The worker sends values as text, since it alone sees them."""

from grader.languages.base import Notation
from grader.model.values import Value

line_text = ""
follows_tests = True
most_steps = 10_000_000


def value(recorded: Value, notation: Notation) -> str:
    return recorded if isinstance(recorded, str) else notation.value(recorded)


def call(function: str, arguments: dict[str, str]) -> str:
    return f"{function}({', '.join(f'{name}={text}' for name, text in arguments.items())})"
