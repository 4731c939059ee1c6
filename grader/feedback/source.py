"""What is said of a program's text. Each check's own sentences are in the module of its name."""

from collections.abc import Iterable

from grader.checks.source_results import Location, NoCode, NotDefined, NotRead
from grader.feedback.messages import misspelling
from grader.feedback.remarks import Feedback
from grader.model.results import Failure, Flag, Note, NoteKind
from grader.model.text import clip

_SHOWN_FAILURES = 12
_MESSAGE_CHARACTERS = 1000


def tell_of_no_code(result: NoCode, id: str, feedback: Feedback) -> None:
    add_failures([Failure("not_started", f"{result.file} has no code in it yet.")], id, feedback)


def tell_of_not_read(result: NotRead, id: str, feedback: Feedback) -> None:
    message = f"I could not review {result.file}: {result.reason}."
    add_failures([failure(message)], id, feedback)
    feedback.flags.append(Flag("review", message))


def add_failures(failures: Iterable[Failure], id: str, feedback: Feedback) -> None:
    """Two checks of one objective may find the same thing, which is said once."""
    new = [each for each in dict.fromkeys(failures) if each not in feedback.failures[id]]
    more = len(new) - _SHOWN_FAILURES
    if more > 1:
        new[_SHOWN_FAILURES:] = [failure(f"I found {more} more such things.")]
    feedback.failures[id] += new


def failure(message: str, location: Location | None = None) -> Failure:
    excerpt = location.excerpt if location else None
    return Failure("broke_rule", clip(message, _MESSAGE_CHARACTERS), source=excerpt)


def note(message: str, location: Location, kind: NoteKind = "") -> Note:
    return Note(clip(message, _MESSAGE_CHARACTERS), location.excerpt, kind=kind)


def flag(message: str, location: Location) -> Flag:
    return Flag("review", clip(f"{location.file}, line {location.line}: {message}"))


def not_defined(absent: NotDefined) -> Failure:
    message = f"I could not find {absent.name} in {absent.file}."
    return failure(message + misspelling(absent.similar))
