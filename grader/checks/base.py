"""What a check is."""

from enum import IntEnum
from typing import Protocol

from grader.checks.results import CheckResult
from grader.run.program import Program


class Stage(IntEnum):
    """Every objective's checks of one stage run before any of the next."""

    VISIBLE = 1
    """Runs the program on what the student may see. These checks can share one worker."""
    SOURCE = 2
    """Reads the program's text, which may take workers of its own."""
    HIDDEN = 3
    """Runs the program in a worker that no other stage uses, before or after."""


class Check(Protocol):
    """One way to test one objective in one language, ready for any number of programs."""

    stage: Stage

    def run(self, program: Program) -> CheckResult:
        """Raises Unloadable or GraderFault. No earlier program may change the result."""
