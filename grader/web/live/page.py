"""The mission page with its button, and the words for what a change did."""

import base64
import hashlib
from functools import cache
from pathlib import Path

from jinja2 import Template
from markupsafe import Markup

from grader.intake.files import listing
from grader.model.results import AssignmentText, View
from grader.reports.states import state_of
from grader.reports.student import page_context, prose_context
from grader.reports.templating import environment
from grader.reports.trace_html import trace_assets


def _own(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


@cache
def _template() -> Template:
    script = _own("live.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    names = {"script": Markup(script), "script_digest": Markup(digest)}
    return environment().from_string(_own("live.html"), names)


def live_page(
    mission: AssignmentText, view: View | None, news: str, *, undecided: bool = False
) -> str:
    """While the student's language is `undecided`, the task is shown in each."""
    context = page_context(mission, view)
    if undecided:
        context |= prose_context(mission, None)
    return _template().render(context, news=news, trace_assets=trace_assets())


def news_of(before: View, after: View) -> str:
    """What the last change mended or broke."""
    was = {objective.id: objective for objective in before.objectives}
    pairs = [(was[new.id], new) for new in after.objectives if new.id in was]
    # Our own fault, or a gate that has just closed, is nothing that the change broke here.
    lost = [new for old, new in pairs if old.met and state_of(new) in ("failed", "idle")]
    failing = [(a, b) for a, b in pairs if state_of(a) == state_of(b) == "failed" and a.checked]
    groups = {
        "Mended": [new for old, new in pairs if new.met and not old.met],
        "Broke": lost,
        "Closer on": [new for old, new in failing if new.passed > old.passed],
        "Further from": [new for old, new in failing if new.checked and new.passed < old.passed],
    }
    sentences = [
        f"{word} {listing((f'“{objective.title}”' for objective in group), 2)}."
        for word, group in groups.items()
        if group
    ]
    return " ".join(sentences) or "That change mended no objective, and broke none."
