"""One input as it was tried on the reference, with the features that it showed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence, Sized
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from grader.bank.explore.instrumented import InstrumentedReference
from grader.bank.explore.random_source import USUAL_NUMBER_LIMIT
from grader.bank.oracle import question
from grader.languages.instrumentation import ProbeReport
from grader.model.cases import Case, Step, Steps, needs_own_folder
from grader.model.observations import Observation, Raised, Returned
from grader.model.values import Dict, List, Record, Set, Tuple, Value, as_number, children
from grader.run.worker import Transcript

Feature = tuple[str, str]
"""A family, such as one branch or one function's answers, and a member of it."""
TOO_MUCH_WORK: Feature = ("", "too much work")
UNANSWERED: Feature = ("", "unanswered")
QUOTIENT_FAMILY = "exact quotient"
_CALL_ORDER_FAMILY = "order of calls"

_MICROSECONDS_PER_STEP = 13
# A new worker takes far longer, but at its true cost every case would count as too large.
_MICROSECONDS_PER_NEW_WORKER = 1200
_BYTES_PER_MICROSECOND = 11
TICKS_PER_MICROSECOND = 4

_LARGEST_EXACT_ANSWER = 128
_MOST_FIELDS = 8
_LONGEST_DISTINCT_INPUT = 4


class UntriedInput(Struct, frozen=True):
    native: Any
    text: str
    case: Case


class InputSize(NamedTuple):
    step_count: int
    text_length: int
    text: str


class Attempt(Struct, eq=False):
    native: Any
    size: InputSize
    case: Case
    transcript: Transcript
    report: ProbeReport
    cost_microseconds: int
    """An estimate of what a student pays, which is the same on every machine."""
    origin: Literal["listed", "random", "derived"] = "derived"
    answer_kind: str = ""
    """Roughly, the last answer of each function."""
    features: Sequence[Feature] = ()
    """Each is worth a case of its own."""
    details: Sequence[Feature] = ()
    """Each is worth a case if there is room."""


def attempt_all(
    reference: InstrumentedReference, inputs: Sequence[UntriedInput]
) -> Iterator[Attempt]:
    questions = [question(each.case) for each in inputs]
    results = reference.run(questions)
    for (transcript, report), steps, each in zip(results, questions, inputs, strict=True):
        size = InputSize(len(steps), len(each.text), each.text)
        cost = _cost_microseconds(steps, transcript, report)
        attempt = Attempt(each.native, size, each.case, transcript, report, cost)
        if report.ticks > reference.most_ticks:
            attempt.features = [TOO_MUCH_WORK]
        else:
            _describe(attempt, steps)
        yield attempt


def called_name(step: Step) -> str:
    """The function, method, attribute or variable that a step ends in, if any."""
    return getattr(step.expression, "name", "")


def _cost_microseconds(steps: Steps, transcript: Transcript, report: ProbeReport) -> int:
    events = [observation.event for observation in transcript]
    size_bytes = len(msgspec.json.encode([steps, events]))
    size_bytes += sum(len(observation.printed) for observation in transcript)
    starting = _MICROSECONDS_PER_NEW_WORKER if needs_own_folder(steps) else 0
    return (
        starting
        + _MICROSECONDS_PER_STEP * len(steps)
        + size_bytes // _BYTES_PER_MICROSECOND
        + report.ticks // TICKS_PER_MICROSECOND
    )


def _describe(attempt: Attempt, steps: Steps) -> None:
    # Heuristic "branches and boundaries": for a missing case, or `<` in place of `<=`.
    features = [(mark.partition(".")[0], mark) for mark in attempt.report.marks]
    # Heuristic "exact quotients": each whole number that a division comes to exactly. It is for
    # `int(a / b * 100)` in place of `a * 100 // b`, which is wrong at only a few of them.
    details = [(QUOTIENT_FAMILY, quotient) for quotient in attempt.report.exact_quotients]
    precision = _ROUGH if len(steps) > 2 else _FINE
    last_answers = {}
    names = []
    for step, observation in zip(steps, attempt.transcript, strict=False):
        name = called_name(step)
        names.append(name)
        if isinstance(observation.event, Returned) and not (step.observed or observation.printed):
            continue
        answer = _answer(step, observation)
        last_answers[name] = _sketch(answer, precision)
        features += _answer_features(name, answer)
        if len(names) > 2:
            # Heuristic "orders of calls": for state that one method leaves wrong for the next.
            details.append((_CALL_ORDER_FAMILY, f"{names[-3:]} {last_answers[name]}"))
        if isinstance(answer, int) and abs(answer) <= _LARGEST_EXACT_ANSWER:
            details.append((name, repr(answer)))
    attempt.answer_kind = " ".join(last_answers[name] for name in sorted(last_answers))
    attempt.features = features + _input_features(attempt.native)
    attempt.details = details


def _answer(step: Step, observation: Observation) -> Value:
    event = observation.event
    if isinstance(event, Raised):
        return event.kind
    if not step.observed:
        return observation.printed
    return event.value if isinstance(event, Returned) else ""


def _answer_features(name: str, answer: Value) -> list[Feature]:
    """Heuristic "kinds of answer": for programs that are right only where the answer is the usual
    one, such as False, 0 or an empty list."""
    features = [(name, _sketch(answer, _FINE))]
    if isinstance(answer, Record | Tuple):
        for index, part in enumerate(answer.items[:_MOST_FIELDS]):
            features.append((f"{name}.{index}", _sketch(part, _FINE)))
    return features


def _input_features(native: Any) -> list[Feature]:
    features = []
    for index, part in enumerate(native):
        kind = type(part).__name__
        if isinstance(part, Sized):
            kind += f" {min(len(part), _LONGEST_DISTINCT_INPUT)}"
        features.append((f"input {index}", kind))
    return features


class _Precision(Struct, frozen=True):
    """How much a sketch tells apart. `within` is for the fields of a small record."""

    largest_whole_number: int
    longest_collection: int
    longest_text: int
    magnitudes: tuple[int, ...] = ()
    within: "_Precision | None" = None


_ROUGH = _Precision(0, 1, 1, within=_Precision(0, 1, 1))
_FINE = _Precision(7, 6, 12, magnitudes=(20, USUAL_NUMBER_LIMIT), within=_ROUGH)


def _sketch(value: Value, precision: _Precision) -> str:
    """A text that is the same for answers of one kind."""
    if (number := as_number(value)) is not None:
        return _number_sketch(number, precision)
    if isinstance(value, Record | Tuple) and len(value.items) < 4 and precision.within:
        fields = " ".join(_sketch(item, precision.within) for item in value.items)
        return f"{value.name}({fields})"
    if isinstance(value, List | Set | Dict | Tuple | Record):
        return f"[{min(len(children(value)), precision.longest_collection)}]"
    if isinstance(value, str):
        return f"'{min(len(value), precision.longest_text)}'"
    return repr(value)


def _number_sketch(number: Any, precision: _Precision) -> str:
    is_whole = number % 1 == 0
    if is_whole and -1 <= number <= precision.largest_whole_number:
        return repr(int(number))
    sign = "+" if number > 0 else "-"
    magnitude = bisect_left(precision.magnitudes, abs(number)) if precision.magnitudes else ""
    return f"{sign}{magnitude}" if is_whole else f"{sign}{magnitude}."
