"""Cases in a worker's terms, encoded once so that a whole class can share them."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from grader.languages.base import Language
from grader.model.cases import (
    Call,
    Code,
    Constant,
    RunProgram,
    Steps,
    expressions,
    needs_own_folder,
)
from grader.model.interface import Interface
from grader.model.observations import Run
from grader.model.values import Record
from grader.run.expected import ExpectedReplies
from grader.run.holding import Holding


class Batch(Struct, frozen=True):
    """`has_programs` says that some step is a `program()`, and `only_programs` that nothing else
    needs the file loaded. With `has_files`, some case needs a folder of its own.

    `expected` are the replies that pass, where whoever judges has no need to see those.
    With a `holding`, a worker may be asked to hold its replies.
    """

    cases: tuple[Steps, ...]
    request: bytes
    only_programs: bool
    has_programs: bool
    has_files: bool = False
    expected: ExpectedReplies | None = None
    holding: Holding | None = None

    @classmethod
    def of(cls, cases: Iterable[Steps], language: Language, interface: Interface) -> "Batch":
        adapted = tuple(language.adapt(steps, interface) for steps in cases)
        if request := language.quick_request(adapted):
            return cls(
                adapted, request, only_programs=not adapted, has_programs=False, holding=Holding()
            )
        return cls.of_adapted(adapted)

    @classmethod
    def of_adapted(cls, adapted: Iterable[Steps]) -> "Batch":
        cases = tuple(adapted)
        is_program = {isinstance(step.expression, RunProgram) for steps in cases for step in steps}
        request = msgspec.json.encode(Run(cases))
        # Searching the bytes first spares most batches a walk through every step.
        may_have_files = b'["programwith"' in request or b'["filetext"' in request
        if may_have_files and any(map(needs_own_folder, cases)):
            only_programs = not any(map(_needs_definitions, cases))
            return cls(cases, request, only_programs, any(is_program), has_files=True)
        return cls(cases, request, all(is_program), any(is_program))

    @property
    def calls(self) -> int:
        return sum(map(len, self.cases))


def _needs_definitions(steps: Steps) -> bool:
    parts = (part.value if isinstance(part, Constant) else part for part in expressions(steps))
    return any(isinstance(part, Call | Code | Record) for part in parts)
