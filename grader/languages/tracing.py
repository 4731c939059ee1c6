"""What a language declares if its worker can record a call: how the steps are written."""

from typing import Protocol

from grader.languages.base import Notation
from grader.model.values import Value


class Tracing(Protocol):
    line_text: str
    """What a `line` step means, where it is more than that the line began."""
    follows_tests: bool
    """Whether the worker of its suites can record too."""
    most_steps: int
    """How many steps its worker can count in a few seconds."""

    def value(self, recorded: Value, notation: Notation) -> str:
        """A value of a recording, as the student would write it."""

    def call(self, function: str, arguments: dict[str, str]) -> str: ...
