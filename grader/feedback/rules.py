"""What is said of `forbid`, `allow`, `level` and `uses`."""

from grader.checks.source_results import (
    BrokenRule,
    ForbiddenUse,
    LevelTooHigh,
    LevelUnknown,
    NotDefined,
    PossibleUse,
    RuleDoubt,
    RuleResults,
    UnlistedUse,
    UseLacking,
)
from grader.feedback.messages import misspelling
from grader.feedback.remarks import Feedback
from grader.feedback.source import add_failures, failure, flag, not_defined
from grader.model.results import Failure, Flag

_CONSTRUCTS = {
    "recursion": "recursion",
    "loop": "a loop",
    "comprehension": "a comprehension",
    "slice": "a slice",
    "closure": "a closure",
}


def tell_of_rules(result: RuleResults, id: str, feedback: Feedback) -> None:
    add_failures(map(_failure, result.broken), id, feedback)
    feedback.flags += map(_flag, result.doubts)


def _failure(broken: BrokenRule) -> Failure:
    match broken:
        case ForbiddenUse(user, name, location):
            return failure(f"{user} uses {_words(name)}, which is not allowed here.", location)
        case UnlistedUse(user, name, location):
            message = f"{user} uses {_words(name)}, which is not among what you may use here."
            return failure(message, location)
        case LevelTooHigh(file, level, highest):
            message = f"{file} is saved at the level `{level}`. Change its language to `{highest}`."
            return failure(message)
        case UseLacking(function, name, similar, location):
            message = f"{function} must use {_words(name)}, and it does not."
            return failure(message + misspelling(similar), location)
        case NotDefined():
            return not_defined(broken)


def _flag(doubt: RuleDoubt) -> Flag:
    match doubt:
        case PossibleUse(name):
            what = f"`{name}`" if name else "something"
            message = f"this may use {what} that is forbidden. I could not tell, and took no mark."
        case LevelUnknown():
            message = "the file names no language level, so I could not check it, and took no mark."
    return flag(message, doubt.location)


def _words(name: str) -> str:
    return _CONSTRUCTS.get(name, f"`{name}`")
