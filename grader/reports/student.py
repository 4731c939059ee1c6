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


def student_page(mission: AssignmentText, view: View | None) -> str:
    """Without a view it is the mission alone, with the task in every language."""
    return environment().get_template("student.html").render(page_context(mission, view))


class Pages:
    """The pages of one class. Many differ only in whose they are, and are rendered once."""

    def __init__(self, mission: AssignmentText) -> None:
        self._mission = mission
        self._someone = os.urandom(16).hex()
        self._parts = lru_cache(maxsize=128)(self._render)

    def _render(self, view: View) -> list[bytes]:
        return student_page(self._mission, view).encode().split(self._someone.encode())

    def of(self, view: View) -> bytes:
        parts = self._parts(replace(view, id=self._someone, name=""))
        return escape(safe(view.name or view.id)).encode().join(parts)


def page_context(mission: AssignmentText, view: View | None) -> dict[str, Any]:
    """What `student.html` needs, and so any template that extends it."""

    def chosen(texts: dict[str, str]) -> list[tuple[str, str]]:
        """Each text to show, with the language to head it by if there are several."""
        if view:
            text = for_language(texts, view.language, "")
            return [("", text)] if text else []
        return [("" if name == EVERY_LANGUAGE else name, t) for name, t in texts.items() if t]

    return {
        "mission": mission,
        "view": view,
        "plan": view and outline(view),
        "task": chosen(mission.task),
        "hint": chosen(mission.hint),
        "tasks": {aim.id: chosen(aim.task) for aim in mission.objectives if aim.task},
        "hints": {aim.id: chosen(aim.hint) for aim in mission.objectives if aim.hint},
    }
