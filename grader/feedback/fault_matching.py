"""Recognising a submission that behaves just like one of the instructor's named faults."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping

import msgspec
from msgspec import Struct

from grader import languages
from grader.checks.results import (
    CaseResults,
    Evidence,
    FailedCase,
    FailedTest,
    NotLoaded,
    OurFault,
    RunResults,
    SuiteResults,
    Withheld,
)
from grader.feedback.hints import hint_of, with_hint
from grader.feedback.remarks import Feedback
from grader.judge.equality import order
from grader.model.cases import Dialogue, Prints, PrintsPart
from grader.model.errors import GraderFault
from grader.model.observations import DoesNotLoad, Event, Raised, Returned, Tested
from grader.model.spec import Fault, Spec
from grader.model.submissions import Solution
from grader.model.values import Huge, Value, is_large, rewrite
from grader.spec.identity import identity
from grader.storage.cache import read_cached, write_cached


class Behaviour(Struct, frozen=True):
    """Each is the same for programs that fail the same cases in the same way, and empty if they
    fail none. `visible` leaves out the hidden cases."""

    visible: str
    whole: str


def behaviour_of(evidence: Iterable[Evidence]) -> Behaviour:
    run = [own for own in evidence if _runs_program(own)]
    visible = [(own.objective.id, way) for own in run for way in _ways(own, hidden=False)]
    hidden = [(own.objective.id, way) for own in run for way in _ways(own, hidden=True)]
    return Behaviour(_digest(visible), _digest(visible + hidden))


def _runs_program(own: Evidence) -> bool:
    return own.objective.has_cases or bool(own.objective.selections)


def _digest(ways: list[tuple[str, object]]) -> str:
    return hashlib.sha256(ascii(ways).encode()).hexdigest()[:12] if ways else ""


def _ways(own: Evidence, *, hidden: bool) -> Iterator[object]:
    """How an objective went wrong, without what differs between two spellings of one mistake."""
    if not hidden and isinstance(own.obstacle, NotLoaded):
        yield _kind_of(own.obstacle.event)
    elif not hidden and own.obstacle and not isinstance(own.obstacle, Withheld):
        yield type(own.obstacle).__name__
    for result in own.results:
        if not isinstance(result, RunResults) or result.hidden != hidden:
            continue
        if isinstance(result, CaseResults):
            yield from map(_way, result.failed)
        elif isinstance(result, SuiteResults):
            yield from map(_way_of_test, result.failed)
        if result.not_loaded:
            yield _kind_of(result.not_loaded)


def _way_of_test(failed: FailedTest) -> object:
    event = failed.observation.event
    if isinstance(event, Tested):
        return failed.test.name, event.line, _kind_of(event.error or event), event.actual
    return failed.test.name, _kind_of(event)


def _way(failed: FailedCase) -> object:
    place, event = (failed.item, failed.number, failed.step), failed.observation.event
    if not isinstance(event, Returned):
        return place, _kind_of(event)
    if isinstance(failed.case.expectations[failed.step], Prints | PrintsPart | Dialogue):
        return place, failed.observation.printed
    if is_large(event.value):
        return place, msgspec.json.encode(event.value)
    # `order` is the same for equal sets, and for records whatever their fields are called.
    return place, order(rewrite(event.value, _without_long_numbers))


def _without_long_numbers(value: Value) -> Value:
    """Python will not write them in decimal."""
    return value.hex if isinstance(value, Huge) else value


def _kind_of(event: Event) -> tuple[str, str]:
    return type(event).__name__, event.kind if isinstance(event, Raised | DoesNotLoad) else ""


class FaultMatcher:
    """How each named fault behaves. A language's are run when one of its students first fails."""

    def __init__(self, spec: Spec, gather: Callable[[Solution], Mapping[str, Evidence]]) -> None:
        self.spec = spec
        self.gather = gather
        self._known: dict[str, list[Behaviour]] = {}

    def recognise(self, evidence: Mapping[str, Evidence], language: str, feedback: Feedback) -> str:
        """Name the faults that a program is like, and give its student such a fault's hint."""
        faults = [fault for fault in self.spec.faults if fault.language == language]
        has_failed = any(result.has_failed for own in evidence.values() for result in own.results)
        names: list[str] = []
        if faults and has_failed:
            with feedback.optional("matching named faults"):
                known = dict(zip(faults, self._behaviours(language, faults), strict=True))
                for file in dict.fromkeys(fault.file for fault in faults):
                    of_file = {fault: known[fault] for fault in faults if fault.file == file}
                    names += _recognise(_about(file, language, evidence), of_file, feedback)
        return ", ".join(names)

    def _behaviours(self, language: str, faults: list[Fault]) -> list[Behaviour]:
        if language not in self._known:
            name = f"banks/{identity(self.spec)}.{language}.json"
            if cached := read_cached(name):
                self._known[language] = msgspec.json.decode(cached, type=list[Behaviour])
            else:
                self._known[language] = [self._behaviour(fault) for fault in faults]
                write_cached(name, msgspec.json.encode(self._known[language]))
        return self._known[language]

    def _behaviour(self, fault: Fault) -> Behaviour:
        reference = self.spec.references[fault.language]
        files = reference | self.spec.provided | {fault.file: fault.source}
        others = {name: "" for name in reference if name != fault.file}
        evidence = self.gather(Solution(fault.language, files, absent=others))
        for own in evidence.values():
            if isinstance(own.obstacle, OurFault):
                raise GraderFault(f"I could not run `{fault.name}`: {own.obstacle.bug.message}")
        return behaviour_of(_about(fault.file, fault.language, evidence))


def _about(file: str, language: str, evidence: Mapping[str, Evidence]) -> list[Evidence]:
    suffix = languages.get(language).suffix
    return [own for own in evidence.values() if own.objective.file + suffix == file]


def _recognise(
    evidence: list[Evidence], known: Mapping[Fault, Behaviour], feedback: Feedback
) -> list[str]:
    """A hint goes by the visible cases alone, since more would tell of the hidden ones."""
    ours = behaviour_of(evidence)
    alike = [fault for fault, theirs in known.items() if theirs.visible == ours.visible]
    if ours.visible and len(alike) == 1 and alike[0].hint:
        shown = (feedback.failures[own.objective.id] for own in evidence if _runs_program(own))
        if failures := next(filter(None, shown), None):
            failures[0] = with_hint(failures[0], hint_of(alike[0]))
    return [fault.name for fault in alike if ours.whole and known[fault].whole == ours.whole]
