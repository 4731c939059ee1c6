"""Beginners' mistakes in Rust."""

import re

from grader.languages.hints import RUNAWAY_RECURSION, FailureContext, Hint, first_meaning

_MEANINGS = (
    (r"attempt to \w+ with overflow", "The result does not fit in its integer type."),
    (r"attempt to (divide|calculate the remainder).* zero", "Something was divided by zero."),
    (r"index out of bounds", "There is no item at that index."),
    (r"unwrap\(\)` on an? `(\w+)`", r"unwrap needs a value, and it met \1."),
    (r"mismatched types", "A value has one type where another is needed."),
    (
        r"(use|borrow) of moved value",
        "This value was given away earlier. Borrow it with &, or clone it.",
    ),
    (
        r"cannot (assign|borrow).* (immutable|mutable|`&` reference)",
        "To be changed, it must be mut.",
    ),
    (r"cannot find \w+ `(\w+)`", r"Nothing called \1 is defined there."),
    (r"unclosed delimiter", "A bracket is opened and never closed."),
    (r"expected `;`", "A statement is missing its semicolon."),
)


def meaning(kind: str, message: str) -> str:
    return first_meaning(_MEANINGS, message.partition("\n")[0])


def hint(failure: FailureContext) -> Hint | None:
    error = failure.error
    if error and error.cause == "recursion":
        return RUNAWAY_RECURSION
    if error and "subtract with overflow" in error.message:
        is_signed = re.search(r"\bi(8|16|32|64|128|size)\b", failure.source)
        if not is_signed or re.search(r"\.len\(\) - ", _line(failure)):
            return Hint(
                "unsigned_below_zero",
                "An unsigned number cannot go below 0. Compare first, or use saturating_sub.",
            )
    return None


def _line(failure: FailureContext) -> str:
    """The line at which it panicked."""
    if not failure.error or not failure.error.trace:
        return ""
    lines = dict(enumerate(failure.source.split("\n"), 1))
    return lines.get(failure.error.trace[-1].line, "")
