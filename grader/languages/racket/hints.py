"""Beginners' mistakes in Racket. The teaching languages word their own errors with care, so
only some want a second sentence."""

import re

from grader.languages.analysis import Run
from grader.languages.hints import RUNAWAY_RECURSION, FailureContext, Hint, first_meaning
from grader.model.cases import Call, Constant, Step
from grader.model.observations import Returned
from grader.model.results import Excerpt, Note
from grader.model.spec import Files
from grader.model.values import Inexact, Value, children

_MAY_BE_INEXACT = re.compile(rb"#i|\bpi\b|\((sqrt|exp|log|a?sin|a?cos|a?tan|exact->inexact)\s")
_MOST_CHECKS = 100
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


def hint(failure: FailureContext) -> Hint | None:
    error = failure.error
    if not error:
        return None
    if "all question results were false" in error.message:
        return Hint(
            "no_clause_fits",
            "Which question should this input answer? Add a clause for it, or end with else.",
        )
    if re.search(r"(first|rest): expects a non-empty list.*given:? (empty|'\(\))", error.message):
        return Hint("first_of_empty", "Ask empty? of a list before you take its first or its rest.")
    if error.cause == "recursion":
        return RUNAWAY_RECURSION
    return None


def advice(files: Files, file: str, run: Run) -> list[Note]:
    """A `check-expect` that meets an inexact number, which DrRacket refuses to compare."""
    if b"check-expect" not in files[file] or not _MAY_BE_INEXACT.search(files[file]):
        return []
    from grader.languages.racket.analysis.forms import Module

    module = Module(files, file, run)
    checks = [form for form in module.forms if form.head == "check-expect"][:_MOST_CHECKS]
    probes = "".join(
        f"\n(define (archie-{number} archie-nothing) (list {' '.join(map(str, form.rest))}))"
        for number, form in enumerate(checks)
    )
    calls = [
        (Step(Call(f"archie_{n}", (Constant(0),)), observed=True),) for n in range(len(checks))
    ]
    transcripts = run(files | {file: module.source + probes.encode()}, file, calls)
    for form, [seen] in zip(checks, transcripts, strict=False):
        if isinstance(seen.event, Returned) and _is_inexact(seen.event.value):
            text = module.text(form.start, form.end).partition("\n")[0][:200]
            message = (
                "check-expect cannot compare an inexact number. Use check-within, with a tolerance."
            )
            return [Note(message, Excerpt(file, module.spot(form).line, text))]
    return []


def _is_inexact(value: Value) -> bool:
    return isinstance(value, Inexact) or any(map(_is_inexact, children(value)))
