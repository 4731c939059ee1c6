"""Cases in a worker's terms, encoded once so that a whole class can share them."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct

from grader.languages.base import Language
from grader.model.cases import RunProgram, Steps
from grader.model.interface import Interface
from grader.model.observations import Run


class Batch(Struct, frozen=True):
    """`has_programs` says that some step is a `program()`, and `only_programs` that all are."""

    cases: tuple[Steps, ...]
    request: bytes
    only_programs: bool
    has_programs: bool

    @classmethod
    def of(cls, cases: Iterable[Steps], language: Language, interface: Interface) -> "Batch":
        return cls.of_adapted(language.adapt(steps, interface) for steps in cases)

    @classmethod
    def of_adapted(cls, adapted: Iterable[Steps]) -> "Batch":
        cases = tuple(adapted)
        is_program = {isinstance(step.expression, RunProgram) for steps in cases for step in steps}
        return cls(cases, msgspec.json.encode(Run(cases)), all(is_program), any(is_program))

    @property
    def calls(self) -> int:
        return sum(map(len, self.cases))
