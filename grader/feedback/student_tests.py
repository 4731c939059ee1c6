"""What is said of a student's own tests."""

from grader.checks.source_results import (
    CircularTest,
    FaultsUncaught,
    MistakenTest,
    NotTested,
    Refusal,
    StudentTestFailure,
    StudentTestResults,
    UnusedTest,
)
from grader.feedback.messages import misspelling
from grader.feedback.remarks import Feedback
from grader.feedback.source import add_failures, failure, flag, note
from grader.model.results import Failure, Note

_SHOWN_NOTES = 5
_WHY_UNUSED = {
    "broken": "it stopped with an error of its own",
    "unanswered": "my own solution gave no answer to it",
    "unread": "I could not follow it",
}


def tell_of_student_tests(result: StudentTestResults, id: str, feedback: Feedback) -> None:
    add_failures(map(_failure, result.failures), id, feedback)
    feedback.advice += map(_note, result.ineffective[:_SHOWN_NOTES])
    for location in result.unfollowed:
        message = "I could not follow this test. It may catch what the others miss."
        feedback.flags.append(flag(message, location))
    for location in result.half_checked[:_SHOWN_NOTES]:
        message = "I counted this test, but could not check that it expects the right error."
        feedback.flags.append(flag(message, location))


def _failure(found: StudentTestFailure) -> Failure:
    match found:
        case MistakenTest(subjects, location):
            message = (
                f"This test fails even on a correct {' and '.join(subjects)}, so it expects "
                "something that the task does not ask for. Read the task again, and work this "
                "case out by hand."
            )
            return failure(message, location)
        case NotTested(name, similar):
            message = f"I found no test that checks an answer of {name}."
            return failure(message + misspelling(similar))
        case FaultsUncaught():
            which = "a wrong solution" if found.count == 1 else f"{found.count} wrong solutions"
            advice = "Add a test that would show it."
            return failure(f"Your tests let {which} through. {_description(found)} {advice}")


def _description(faults: FaultsUncaught) -> str:
    if faults.mutants_of:
        names = " or ".join(faults.mutants_of)
        return f"I made one small slip in a correct {names}, such as in a boundary or a sign."
    if not faults.description:
        return f"It is known as “{faults.name.replace('_', ' ')}”"
    return f"{faults.description}." if faults.description[-1].isalnum() else faults.description


def _note(test: UnusedTest | CircularTest) -> Note:
    if isinstance(test, CircularTest):
        message = (
            "This test only compares the function's answer with itself, so it can catch nothing. "
            "Write the answer that you expect."
        )
    elif not isinstance(test.cause, Refusal):
        message = f"I left this test out: {_WHY_UNUSED[test.cause]}."
    elif test.cause.problem:
        message = f"I left this test out: {test.cause.problem.replace('this example', 'it')}."
    else:
        message = "I left this test out: I cannot put its values to my own solution."
    return note(message, test.location)
