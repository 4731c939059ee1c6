"""What a student's test may ask of the reference: plain values, held to the interface."""

from bisect import bisect_left
from collections.abc import Iterable

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.checks.source_results import Refusal
from grader.languages.base import Inexpressible, Language
from grader.model.cases import (
    Call,
    Case,
    Constant,
    Example,
    Expression,
    Method,
    Raises,
    Steps,
    expressions,
    transform,
)
from grader.model.conformance import scopes, type_of
from grader.model.errors import Place, SpecError
from grader.model.interface import Interface, Type
from grader.model.kinds import kind_of
from grader.model.values import Opaque, Record, Special, Value, name_key, rewrite
from grader.spec.checking import check_example


class AskedCase(Struct, frozen=True):
    """A case as a test wrote it, with the type of each step. Equal cases have one `identity`."""

    steps: Steps
    identity: bytes
    types: list[Type]


class AdmittedCase(Struct, frozen=True):
    """As much of a case as may be run, and why no more may."""

    steps: Steps
    refusal: Refusal | None = None


class CaseFilter:
    """For one student's tests. `names` are those that the spec calls, and `language` is that of
    the programs that will be asked."""

    def __init__(self, interface: Interface, language: Language, names: Iterable[str]) -> None:
        self.interface = interface
        self.language = language
        self._names = {name_key(name): name for name in names}
        self._asked: dict[int, AskedCase] = {}
        self._admitted: dict[bytes, AdmittedCase] = {}

    def describe(self, steps: Steps) -> AskedCase:
        # Many assertions may share one long case. It is kept, so its id is not used again.
        if id(steps) not in self._asked:
            typed = scopes(steps, self.interface)
            types = [type_of(step.expression, names, self.interface) for step, names in typed]
            self._asked[id(steps)] = AskedCase(steps, msgspec.json.encode(steps), types)
        return self._asked[id(steps)]

    def admit(self, steps: Steps) -> AdmittedCase:
        identity = self.describe(steps).identity
        if identity not in self._admitted:
            self._admitted[identity] = self._longest_fit(steps)
        return self._admitted[identity]

    def _longest_fit(self, steps: Steps) -> AdmittedCase:
        whole = self._fit(steps)
        if not whole.refusal:
            return whole

        def is_refused(length: int) -> bool:
            return self._fit(steps[:length]).refusal is not None

        length = bisect_left(range(1, len(steps)), True, key=is_refused)
        return AdmittedCase(self._fit(steps[:length]).steps, self._fit(steps[: length + 1]).refusal)

    def _fit(self, steps: Steps) -> AdmittedCase:
        try:
            if not any(isinstance(part, Call | Method) for part in expressions(steps)):
                return AdmittedCase(())
            steps = tuple(
                replace(step, expression=transform(step.expression, self._with_spec_names))
                for step in steps
            )
            example = Example(Case(steps, (Raises(),) * len(steps)), Place())
            # The first pass names each record's fields, and the second then finds its `requires`.
            for _ in range(2):
                example = check_example(example, self.interface, all_declared=False)
            self.language.adapt(example.case.steps, self.interface)
        except SpecError as error:
            return AdmittedCase((), Refusal(error.problems[0].message))
        except (Inexpressible, RecursionError, LookupError, TypeError, ValueError):
            return AdmittedCase((), Refusal())
        return AdmittedCase(example.case.steps)

    def _with_spec_names(self, part: Expression) -> Expression:
        if isinstance(part, Constant):
            return Constant(rewrite(part.value, self._with_spec_name))
        return part

    def _with_spec_name(self, value: Value) -> Value:
        """A record is built by calling its name, which must not reach the reference's helpers."""
        if isinstance(value, Opaque):
            raise Inexpressible
        if isinstance(value, Special):
            kind = kind_of(value)
            if kind is None or value.kind in ("frame", "linked", "series"):
                raise Inexpressible
            value = kind.plain(value)
        if isinstance(value, Record):
            return replace(value, name=self._names[name_key(value.name)])
        return value
