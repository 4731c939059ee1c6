"""Trying inputs on the reference, and naming what was special about each."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from grader.bank.explore.chance import MODEST_NUMBER
from grader.bank.oracle import Oracle, question
from grader.languages.instrumentation import Probed, Reading
from grader.model.cases import Case, Steps
from grader.model.observations import Raised, Returned
from grader.model.values import Dict, List, Record, Set, Tuple, Value, as_number, children
from grader.run.worker import Transcript

Feature = tuple[str, str]
"""A family, such as one function's answers, and a member of it."""
HEAVY, UNANSWERED = ("", "heavy"), ("", "unanswered")
LEVEL, ORDER = "level of a division", "order of calls"

USUAL_TICKS = 3000
_SMALL_ANSWER = 128


class Attempt(Struct, eq=False):
    """`kind` says roughly what the answers were. `features` are worth one case each, and
    `details` are if there is room. `cost` estimates the microseconds that a student pays."""

    thing: Any
    size: tuple[int, int, str]
    case: Case
    transcript: Transcript
    reading: Reading
    cost: int
    origin: Literal["listed", "random", "derived"] = "derived"
    kind: str = ""
    features: Sequence[Feature] = ()
    details: Sequence[Feature] = ()


class Laboratory:
    """The reference as the search uses it: probed, if its language allows."""

    def __init__(self, oracle: Oracle, probed: Probed | None) -> None:
        self.oracle, self.probed = oracle, probed
        self.most_ticks = USUAL_TICKS

    def run(self, cases: Sequence[Steps]) -> Iterator[tuple[Transcript, Reading]]:
        if not self.probed or not cases:
            yield from ((each, Reading()) for each in self.oracle.transcripts(cases, fresh=False))
            return
        before, after = self.probed.around(self.most_ticks)
        wrapped = [after, *((*before, *steps, *after) for steps in cases)]
        transcripts = self.oracle.transcripts(wrapped, fresh=False)
        next(transcripts)
        for transcript, steps in zip(transcripts, cases, strict=True):
            last = transcript[-1].event
            is_whole = isinstance(last, Returned) and len(transcript) > len(before) + len(steps)
            reading = self.probed.read(last.value) if is_whole else Reading()  # type: ignore[union-attr]
            yield transcript[len(before) : len(before) + len(steps)], reading

    def transcripts(self, cases: Sequence[Steps]) -> Iterator[Transcript]:
        return (transcript for transcript, _ in self.run(cases))

    def attempts(self, found: Sequence[tuple[Any, str, Case]]) -> Iterator[Attempt]:
        """Each is a thing, its text, and its case."""
        questions = [question(case) for _, _, case in found]
        results = self.run(questions)
        for (transcript, reading), steps, (thing, text, case) in zip(
            results, questions, found, strict=True
        ):
            events = [observation.event for observation in transcript]
            volume = len(msgspec.json.encode([steps, events]))
            volume += sum(len(observation.printed) for observation in transcript)
            cost = 13 * len(steps) + volume // 11 + reading.ticks // 4
            attempt = Attempt(thing, (len(steps), len(text), text), case, transcript, reading, cost)
            if reading.ticks > self.most_ticks:
                attempt.features = [HEAVY]
            else:
                _describe(attempt, steps)
            yield attempt


def _describe(attempt: Attempt, steps: Steps) -> None:
    features: list[Feature] = [(m.partition(".")[0], m) for m in attempt.reading.marks]
    details: list[Feature] = [(LEVEL, level) for level in attempt.reading.levels]
    kinds, names = {}, []
    for step, observation in zip(steps, attempt.transcript, strict=False):
        event, name = observation.event, getattr(step.expression, "name", "")
        names.append(name)
        if isinstance(event, Returned) and not (step.observed or observation.printed):
            continue
        value = event.value if isinstance(event, Returned) else getattr(event, "kind", "")
        value = value if step.observed or isinstance(event, Raised) else observation.printed
        kinds[name] = kind = sketch(value, 1 if len(steps) > 2 else 2)
        features.append((name, sketch(value)))
        if len(names) > 2:
            details.append((ORDER, f"{names[-3:]} {kind}"))
        if isinstance(value, Record | Tuple):
            features += [(f"{name}.{n}", sketch(part)) for n, part in enumerate(value.items[:8])]
        elif isinstance(value, int) and abs(value) <= _SMALL_ANSWER:
            details.append((name, repr(value)))
    attempt.kind = " ".join(kinds[name] for name in sorted(kinds))
    for index, part in enumerate(attempt.thing):
        length = min(len(part), 4) if hasattr(part, "__len__") else ""
        features.append((f"input {index}", f"{type(part).__name__} {length}"))
    attempt.features, attempt.details = features, details


def sketch(value: Value, depth: int = 2) -> str:
    """An answer, roughly."""
    if (number := as_number(value)) is not None:
        if -1 <= number < (8 if depth == 2 else 1) and not number % 1:
            return repr(int(number))
        size = max(number, -number)
        scale = (size > 20) + (size > MODEST_NUMBER) if depth == 2 else ""
        return f"{'+' if number > 0 else '-'}{scale}{'.' * (number % 1 != 0)}"
    if isinstance(value, Record | Tuple) and len(value.items) < 4 and depth:
        return f"{value.name}({' '.join(sketch(item, depth - 1) for item in value.items)})"
    if isinstance(value, List | Set | Dict | Tuple | Record):
        return f"[{min(len(children(value)), 6 if depth == 2 else 1)}]"
    return (
        f"'{min(len(value), 12 if depth == 2 else 1)}'" if isinstance(value, str) else repr(value)
    )
