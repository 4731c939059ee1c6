"""What is said of a suite's tests: each failure as our own examples would show it."""

import re
import textwrap

from msgspec.structs import replace

from grader.checks.results import FailedTest, SuiteResults
from grader.feedback.messages import IN_A_SENTENCE, PRINTED_CHARACTERS, Describer
from grader.feedback.remarks import Feedback
from grader.feedback.runs import tell_of_run
from grader.model.observations import Crashed, Event, Missing, Tested, frames_of
from grader.model.results import Excerpt, Failure, Flag, Note
from grader.model.spec import Objective
from grader.model.suites import NAME_SEPARATOR, Suite, SuiteTest
from grader.model.text import clip, clip_pair
from grader.run.accidents import account, own_words

_SHOWN_FAILURES = 50
_SHOWN_LINES = 14
_LINE_CHARACTERS = 200
_ERROR_CHARACTERS = 2000


def tell_of_suite(
    results: SuiteResults, objective: Objective, describer: Describer, feedback: Feedback
) -> None:
    failures = [
        _failure(failed, results.suite, objective, describer)
        for failed in results.failed[:_SHOWN_FAILURES]
    ]
    if results.not_loaded:
        failures.append(describer.unloadable(results.not_loaded))
    told = feedback.hidden_failures if results.hidden else feedback.failures
    told[objective.id] += failures
    events = [failed.observation.event for failed in results.failed]
    tell_of_run(results, events, objective, describer, feedback)
    if not results.hidden:
        for accident in results.between_tests:
            note = _accident_between_tests(accident, results.suite, objective, describer)
            if note not in feedback.warnings:
                feedback.warnings.append(note)
    for suspicion in results.suspicions:
        message = f"the tests of `{objective.id}` may have been fooled: {clip(suspicion)}"
        feedback.flags.append(Flag("trick", message))


def name_in_words(test_name: str) -> str:
    """`TestAdd::test_two_coins[0]` reads "two coins [0]"."""
    name, bracket, case = test_name.partition("[")
    name = name.rpartition(NAME_SEPARATOR)[2]
    if re.fullmatch(r"[\w-]+", name):
        spaced = (
            re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
            .replace("_", " ")
            .lower()
        )
        name = re.sub(r"^tests?[ -]|[ -]tests?$", "", spaced).strip() or name
    return f"{name} {bracket}{case}".rstrip()


def _failure(
    failed: FailedTest, suite: Suite, objective: Objective, describer: Describer
) -> Failure:
    test, event = failed.test, failed.observation.event
    suites = describer.language.suites()
    assert suites
    title = clip(test.title or name_in_words(test.name), _LINE_CHARACTERS)
    failure = Failure(
        "failed_test",
        message=f"The test “{title}” {_ending(event, objective, describer)}",
        call=suites.command(suite, test, describer.file),
        printed=clip(failed.observation.printed, PRINTED_CHARACTERS),
        test=test.name,
        test_source=_own_lines(test, suite, _line_reached(event, suite)),
    )
    if not isinstance(event, Tested):
        return replace(failure, error=own_words(event), source=_line_of(event, suite, describer))
    if event.error:
        return replace(
            failure, error=own_words(event.error), source=_line_of(event.error, suite, describer)
        )
    failure = replace(
        failure,
        error=clip(event.message, _ERROR_CHARACTERS),
        source=_line_of(event, suite, describer),
    )
    if event.expected is None or event.actual is None:
        return failure
    expected, actual = clip_pair(event.expected, event.actual)
    return replace(failure, expected=expected, actual=actual)


def _accident_between_tests(
    accident: Event, suite: Suite, objective: Objective, describer: Describer
) -> Note:
    ending = account(accident, objective.test_limits.memory_mb)
    message = f"Between two tests, {suite.file} ran code that {ending}. I went on without that."
    return Note(message, _line_of(accident, suite, describer), own_words(accident))


def _line_of(event: Event, suite: Suite, describer: Describer) -> Excerpt | None:
    """The student's own line. They may have a file with the name of one of the suite's."""
    theirs = suite.files.keys() - {describer.file}
    own = tuple(frame for frame in frames_of(event) if frame.file not in theirs)
    return describer.excerpt(Crashed(None, trace=own)) if own else None


def _ending(event: Event, objective: Objective, describer: Describer) -> str:
    """What follows the test's name."""
    cause = (event.error or event) if isinstance(event, Tested) else event
    if isinstance(cause, Missing):
        return f"could not run. {describer.missing(cause)}"
    if not isinstance(cause, Tested):
        ending = f"failed: it {account(cause, objective.test_limits.memory_mb)}."
        return describer.explained(ending, cause)
    if cause.verdict == "skipped":
        return "was skipped, which counts as a failure."
    if _fits(cause.expected) and _fits(cause.actual):
        return f"expected {cause.expected}, but got {cause.actual}."
    return "failed."


def _fits(text: str | None) -> bool:
    return text is not None and len(text) <= IN_A_SENTENCE and "\n" not in text


def _line_reached(event: Event, suite: Suite) -> int:
    if isinstance(event, Tested) and event.line:
        return event.line
    lines = [frame.line for frame in frames_of(event) if frame.file == suite.file]
    return lines[0] if lines else 0


def _own_lines(test: SuiteTest, suite: Suite, reached: int) -> Excerpt | None:
    """The test up to the line that failed, or as much of its end as is worth reading."""
    if not test.line:
        return None
    last = max(test.last_line, test.line)
    if last - test.line >= _SHOWN_LINES:
        is_inside = test.line <= reached <= last
        last = min(last, reached + 2 if is_inside else test.line + _SHOWN_LINES - 1)
    first = max(test.line, last - _SHOWN_LINES + 1)
    lines = suite.source.decode(errors="replace").split("\n")[first - 1 : last]
    text = textwrap.dedent("\n".join(clip(line.rstrip(), _LINE_CHARACTERS) for line in lines))
    marked = reached if first <= reached <= last else 0
    return Excerpt(suite.file, first, text, marked_line=marked)
