"""Beginners' mistakes in Racket. The teaching languages word their own errors with care, so
only some want a second sentence."""

import re

from grader.languages.clues import Clues, first_meaning

_MEANINGS = (
    (r"expected a `(.)` to close", r"A bracket opened here is never closed with \1."),
    (r"unexpected `(.)`|expected `.` to close preceding", "A closing bracket has no partner."),
    (r"expected a closing `\"`", "A string starts here, and its closing quote is missing."),
    (r"all question results were false", "None of the questions of this cond was true."),
    (r"question result is not true or false", "Each question must produce true or false."),
    (r"(\w+): expects a non-empty list", r"\1 needs a list with at least one item."),
    (r"expected a function after the open paren", "Brackets call a function; they do not group."),
    (r"(\S+): this (function|variable) is not defined", r"Nothing called \1 is defined there."),
    (r"(\S+): unbound identifier", r"Nothing called \1 is defined there."),
    (r"defined previously", "A name can be defined only once, and built-in ones are taken."),
    (r"division by zero", "Something was divided by zero."),
    (
        r"(\S+): expects (only |at least )?\w+ arguments?,",
        r"The number of arguments does not fit \1.",
    ),
    (
        r"(\S+): (expects an? |contract violation)",
        r"\1 was given a kind of value that it does not take.",
    ),
)


def meaning(kind: str, message: str) -> str:
    return first_meaning(_MEANINGS, f"{kind}: {message}" if kind else message)


def hint(clues: Clues) -> str:
    error = clues.error
    if not error:
        return ""
    if "all question results were false" in error.message:
        return "Which question should this input answer? Add a clause for it, or end with else."
    if re.search(r"(first|rest): expects a non-empty list.*given:? (empty|'\(\))", error.message):
        return "Ask empty? of a list before you take its first or its rest."
    if error.cause == "recursion":
        return "Recursion needs a base case, and each recursive call must come closer to it."
    return ""
