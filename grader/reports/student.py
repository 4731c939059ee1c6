"""The mission page: one student's report, as one self-contained file."""

import os
from functools import lru_cache
from typing import Any

from markupsafe import escape
from msgspec.structs import replace

from grader.model.results import AssignmentText, ObjectiveResult, View
from grader.model.spec import EVERY_LANGUAGE, for_language
from grader.model.traces import TraceStep
from grader.reports.outline import outline
from grader.reports.templating import environment
from grader.reports.text import safe
from grader.reports.trace_html import trace_assets, trace_html


def student_page(mission: AssignmentText, view: View | None, *, is_final: bool = False) -> str:
    """Without a view it is the mission alone, with the task in every language."""
    context = page_context(mission, view, is_final=is_final)
    return environment().get_template("student.html").render(context)


class Pages:
    """The graded pages of one class. Many differ only in whose they are, and in their traces.

    Those are rendered once, with a named slot for each such part.
    """

    def __init__(self, mission: AssignmentText) -> None:
        self._mission = mission
        self._slot_edge = os.urandom(16).hex()
        self._parts_and_slots = lru_cache(maxsize=128)(self._render)

    def _slot(self, name: str) -> str:
        return f"{self._slot_edge}{name}{self._slot_edge}"

    def _render(self, view: View) -> list[bytes]:
        context = page_context(self._mission, view, is_final=True)
        context["trace_html"] = lambda failure: self._slot(failure.trace[0].text)
        page = environment().get_template("student.html").render(context)
        return page.encode().split(self._slot_edge.encode())

    def of(self, view: View) -> bytes:
        fillings: dict[str, str] = {"name": escape(safe(view.name or view.id))}
        objectives = tuple(_with_slot_for_trace(each, fillings) for each in view.objectives)
        shared = replace(view, id=self._slot("name"), name="", objectives=objectives)
        parts = list(self._parts_and_slots(shared))
        parts[1::2] = [fillings[name.decode()].encode() for name in parts[1::2]]
        return b"".join(parts)


def _with_slot_for_trace(objective: ObjectiveResult, fillings: dict[str, str]) -> ObjectiveResult:
    """Its trace goes into `fillings`, and leaves one step that names the slot."""
    if not any(failure.trace for failure in objective.failures):
        return objective
    failures = []
    for failure in objective.failures:
        if failure.trace:
            name = str(len(fillings))
            fillings[name] = trace_html(failure)
            stand_in = TraceStep("line", 0, {}, text=name)
            failure = replace(failure, trace=(stand_in,), trace_source=())
        failures.append(failure)
    return replace(objective, failures=tuple(failures))


def page_context(
    mission: AssignmentText, view: View | None, *, is_final: bool = False
) -> dict[str, Any]:
    """What `student.html` needs, and so any template that extends it.

    A page that may be given traces later sets `trace_assets` itself.
    """
    objectives = view.objectives if view else ()
    has_traces = any(failure.trace for each in objectives for failure in each.failures)
    return {
        "mission": mission,
        "view": view,
        "is_final": is_final,
        "outline": outline(view, is_final=is_final) if view else None,
        "trace_assets": trace_assets() if has_traces else None,
        "trace_html": trace_html,
        **prose_context(mission, view.language if view else None),
    }


def prose_context(mission: AssignmentText, language: str | None) -> dict[str, Any]:
    """The tasks and hints in one language, or with None in all."""
    objectives = mission.objectives
    return {
        "task": _texts_in(language, mission.task),
        "hint": _texts_in(language, mission.hint),
        "tasks": {each.id: _texts_in(language, each.task) for each in objectives if each.task},
        "hints": {each.id: _texts_in(language, each.hint) for each in objectives if each.hint},
    }


def _texts_in(language: str | None, texts: dict[str, str]) -> list[tuple[str, str]]:
    """Each text to show, after the language to head it by if there are several."""
    if language is not None:
        text = for_language(texts, language, "")
        return [("", text)] if text else []
    return [("" if name == EVERY_LANGUAGE else name, text) for name, text in texts.items() if text]
