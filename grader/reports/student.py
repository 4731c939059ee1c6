"""The mission page: one student's report, as one self-contained file."""

import os
from functools import lru_cache
from typing import Any

from markupsafe import escape
from msgspec.structs import replace

from grader.model.results import AssignmentText, View
from grader.model.spec import EVERY_LANGUAGE, for_language
from grader.reports.outline import outline
from grader.reports.templating import environment
from grader.reports.text import safe


def student_page(mission: AssignmentText, view: View | None, *, is_final: bool = False) -> str:
    """Without a view it is the mission alone, with the task in every language."""
    context = page_context(mission, view, is_final=is_final)
    return environment().get_template("student.html").render(context)


class Pages:
    """The graded pages of one class. Many differ only in whose they are, and are rendered once."""

    def __init__(self, mission: AssignmentText) -> None:
        self._mission = mission
        self._name_placeholder = os.urandom(16).hex()
        self._parts_around_name = lru_cache(maxsize=128)(self._render)

    def _render(self, view: View) -> list[bytes]:
        page = student_page(self._mission, view, is_final=True)
        return page.encode().split(self._name_placeholder.encode())

    def of(self, view: View) -> bytes:
        parts = self._parts_around_name(replace(view, id=self._name_placeholder, name=""))
        return escape(safe(view.name or view.id)).encode().join(parts)


def page_context(
    mission: AssignmentText, view: View | None, *, is_final: bool = False
) -> dict[str, Any]:
    """What `student.html` needs, and so any template that extends it."""
    return {
        "mission": mission,
        "view": view,
        "is_final": is_final,
        "outline": outline(view, is_final=is_final) if view else None,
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
