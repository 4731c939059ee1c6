"""The mission page with its button, and the words for what a change did."""

from functools import cache
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from grader.intake.files import listing
from grader.model.results import AssignmentText, Failure, Note, View
from grader.reports.states import state_of
from grader.reports.student import page_context, prose_context
from grader.reports.templating import environment, script_digest
from grader.reports.text import place
from grader.reports.trace_html import trace_assets


def _read_beside(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def _template() -> Template:
    script = _read_beside("live.js")
    names = {"script": Markup(script), "script_digest": script_digest(script)}
    return environment().from_string(_read_beside("live.html"), names)


def live_page(
    mission: AssignmentText, view: View | None, news: str, *, undecided: bool = False
) -> str:
    """While the student's language is `undecided`, the task is shown in each."""
    context = page_context(mission, view)
    if undecided:
        context |= prose_context(mission, None)
    return _template().render(context, news=news, trace_assets=trace_assets())


def news_of(before: View, after: View) -> str:
    """What the last change mended or broke, after any error that keeps the work from loading."""
    sentences = [*_load_problems(before, after)[:1], *_changes(before, after)]
    return " ".join(sentences) or "That change mended no objective, and broke none."


def first_news_of(view: View) -> str:
    return next(iter(_load_problems(None, view)), "Diagnostics complete.")


def _load_problems(before: View | None, after: View) -> list[str]:
    """An error that stops a file is news until it is mended. A warning is news only once."""
    problems: list[Failure | Note] = [
        failure
        for objective in after.objectives
        for failure in objective.failures
        if not failure.call and failure.meaning.about_file and (failure.source or failure.error)
    ]
    old_errors = {warning.error for warning in before.warnings} if before else set()
    problems += [warning for warning in after.warnings if warning.error not in old_errors]
    return [_in_one_line(problem) for problem in problems]


def _in_one_line(problem: Failure | Note) -> str:
    what = (problem.error or problem.message).partition("\n")[0].removesuffix(".")
    return f"{place(problem.source)}: {what}." if problem.source else f"{what}."


def _changes(before: View, after: View) -> list[str]:
    was = {objective.id: objective for objective in before.objectives}
    pairs = [(was[new.id], new) for new in after.objectives if new.id in was]
    # Our own fault, or a gate that has just closed, is nothing that the change broke here.
    lost = [new for old, new in pairs if old.met and state_of(new) in ("failed", "idle")]
    failing = [
        (old, new)
        for old, new in pairs
        if state_of(old) == state_of(new) == "failed" and old.checked and new.checked
    ]
    groups = {
        "Mended": [new for old, new in pairs if new.met and not old.met],
        "Broke": lost,
        "Closer on": [new for old, new in failing if new.passed > old.passed],
        "Further from": [new for old, new in failing if new.passed < old.passed],
    }
    return [
        f"{word} {listing((f'“{objective.title}”' for objective in group), 2)}."
        for word, group in groups.items()
        if group
    ]
