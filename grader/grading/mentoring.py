"""Adding to what a student is told: an error in a beginner's words, and a hint on evidence."""

from functools import partial
from itertools import islice
from typing import TypeVar, cast

from msgspec.structs import replace

from grader.grading.trial import Miss, Trial
from grader.hints import hint_for
from grader.judge.failures import Describer
from grader.languages.base import Language
from grader.languages.clues import Adviser, Clues
from grader.languages.facts import Unreadable
from grader.model.cases import Call, Case, Equals, Step
from grader.model.conformance import scopes, signature_of
from grader.model.observations import DoesNotLoad, Event, Raised, Returned
from grader.model.results import Failure, Note
from grader.model.spec import Files, Limits
from grader.run.session import Session, Unloadable, batch, budget_for
from grader.run.workshop import Workshop

Told = TypeVar("Told", Failure, Note)
_SWAPPED_CASES = 12
_SWAPPED_SECONDS = 0.05
_ADVICE_SECONDS = 0.2


def explained(told: Told, event: Event, language: Language) -> Told:
    if not isinstance(event, Raised | DoesNotLoad):
        return told
    meaning = language.mentor().meaning(event.kind, event.message)
    return replace(told, message=f"{told.message} {meaning}".rstrip())


def hint(miss: Miss, trial: Trial, session: Session, describer: Describer) -> str:
    steps = miss.case.steps[: miss.index + 1]
    *_, (step, variables) = scopes(steps, trial.interface)
    expectation = miss.case.expectations[miss.index]
    if isinstance(expectation, Equals):
        # Under a `check`, the expected answer is only one of many, and so is no evidence.
        lowered = replace(expectation, value=trial.judge.expected(expectation))
        expectation = None if trial.judge.check else lowered
    clues = Clues(
        step,
        expectation,
        miss.observation.event,
        miss.observation.printed,
        bool(miss.earlier),
        signature_of(step.expression, variables, trial.interface),
        describer.file,
        describer.files[describer.file].decode(errors="replace"),
    )
    found = hint_for(clues, steps[:-1], trial.language.mentor(), describer.notation)
    is_first = miss.position == (0, 0) and isinstance(clues.event, Raised | Returned)
    if not found and is_first and _right_when_swapped(trial, session):
        return "It gives the right answers if I pass the two arguments the other way round."
    return found


def advice(files: Files, session: Session, workshop: Workshop) -> list[Note]:
    """What the language advises in a file that loaded. No session may be open."""
    language, interface = session.language, session.interface
    if not (hasattr(language, "advice") and session.has_loaded):
        return []
    run = partial(workshop.run_once, language.name, interface, budget_for(Limits(_ADVICE_SECONDS)))
    try:
        return cast(Adviser, language).advice(files, session.file, run)
    except (Unloadable, Unreadable, RecursionError):
        return []


def _right_when_swapped(trial: Trial, session: Session) -> bool:
    """Whether the first few visible calls of two arguments all pass with those exchanged."""
    shown = (case for item in trial.section.items if item.kind != "hidden" for case in item.cases)
    cases = []
    for case in islice(shown, _SWAPPED_CASES):
        match case.steps:
            case [Step(Call(_, (one, other), ()) as call) as step]:
                swapped = replace(step, expression=replace(call, arguments=(other, one)))
                cases.append(Case((swapped,), case.expectations))
    if len({case.expectations for case in cases}) < 2:
        return False
    budget = budget_for(Limits(_SWAPPED_SECONDS, trial.objective.limits.memory_mb))
    session.forget()
    request = batch((case.steps for case in cases), trial.language, trial.interface)
    try:
        transcripts = list(session.run(request, budget))
    except Unloadable:
        return False  # A hint must never change a mark.
    misses = map(trial.judge.first_miss, cases, transcripts)
    return len(transcripts) == len(cases) and all(miss is None for miss in misses)
