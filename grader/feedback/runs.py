"""What is said of running a program, whether on cases or on a suite: warnings, and flags."""

from collections.abc import Sequence

from grader.checks.results import RunResults
from grader.feedback.messages import Describer
from grader.feedback.remarks import Feedback
from grader.model.observations import Event, OutOfMemory, Raised, TimedOut
from grader.model.results import Flag
from grader.model.spec import Objective


def tell_of_run(
    results: RunResults,
    failures: Sequence[Event],
    objective: Objective,
    describer: Describer,
    feedback: Feedback,
) -> None:
    if not results.hidden:
        _warn(results.load_warnings, describer, feedback)
    went_over = any(isinstance(event, TimedOut | OutOfMemory) for event in failures)
    has_earned = results.passed > 0 and (objective.partial or not results.has_failed)
    if results.close_to and has_earned and not went_over:
        message = f"`{objective.id}` came close to its {' and '.join(results.close_to)} limit"
        feedback.flags.append(Flag("near_limit", message))
    if results.was_killed:
        message = f"`{objective.id}` was killed twice, by the program itself or by this machine"
        feedback.flags.append(Flag("unsteady", message))


def _warn(events: Sequence[Event], describer: Describer, feedback: Feedback) -> None:
    told = {note.source for note in feedback.warnings}
    has_asked_for_input = False
    for event in events:
        cause = event.cause if isinstance(event, Raised) else ""
        # A name that is unset only because we gave no input is no mistake of the student's.
        if has_asked_for_input and cause in ("input", "undefined"):
            continue
        has_asked_for_input = has_asked_for_input or cause == "input"
        note = describer.warning(event)
        if note.source not in told:
            feedback.warnings.append(note)
