"""ARCHIE inside the browser: it opens the site's kit, and checks the editor's files."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.grading.diagnostics import Diagnostics
from grader.grading.kits import kit_spec
from grader.model.results import View
from grader.model.spec import Files
from grader.model.submissions import Submission
from grader.reports.student import student_page
from grader.reports.text import count, points
from grader.web.browser.transport import BrowserSandboxes, PageLink, Superseded
from grader.web.live.page import first_news_of, news_of

LANGUAGE = "python"
_WHOSE = "Your work"


class BrowserEngine:
    """`ask` sends one request to the page, and waits for its answer. Both are JSON."""

    def __init__(self, spec_path: str, ask: Callable[[str], str]) -> None:
        # The browser's console is the only place where staff can read of a fault of ours.
        logging.basicConfig(level=logging.INFO, stream=sys.stdout)
        self._page = PageLink(ask)
        sandboxes = BrowserSandboxes(self._page, kit_spec(Path(spec_path)).packages)
        self._diagnostics = Diagnostics(Path(spec_path), sandboxes)
        self._starters = self._diagnostics.grader.starters[LANGUAGE]
        self._last: View | None = None

    def rehearse(self) -> None:
        """Check a program that defines nothing, so that no real run waits for our imports."""
        spec = self._diagnostics.spec
        self._examine({f"{stem}.py": b"rehearsal = 1\n" for stem in spec.stems(LANGUAGE)})

    def check(self, texts: str) -> str:
        """From the editor's texts by file name, to the report and a line of news. Both are JSON."""
        edited = msgspec.json.decode(texts, type=dict[str, str])
        examined = self._examine({name: text.encode() for name, text in edited.items()})
        if not examined:
            return "null"
        view, page = examined
        news = self._news(view)
        self._last = view
        return msgspec.json.encode({"page": page, "news": news}).decode()

    def _examine(self, edited: Files) -> tuple[View, str] | None:
        """None if the student asked for another run meanwhile."""
        self._page.has_run_out_of_stack = False
        try:
            submission = Submission(_WHOSE, self._starters | edited)
            diagnosis = self._diagnostics.examine(submission, LANGUAGE)
        except Superseded:
            self._diagnostics.runner.stop_workers()
            return None
        [view] = diagnosis.submissions
        mission = diagnosis.mission
        if self._page.has_run_out_of_stack:
            # Most often that is a recursion without end, which is no time for congratulations.
            mission = replace(mission, debrief="")
        return view, student_page(mission, view)

    def _news(self, view: View) -> str:
        sentences = []
        if view.score is not None and view.max_score:
            sentences.append(f"{points(view.score)} of {points(view.max_score)}.")
        if unchecked := sum(objective.not_checked for objective in view.objectives):
            sentences.append(f"{count(unchecked, 'objective')} not checked here.")
        sentences.append(news_of(self._last, view) if self._last else first_news_of(view))
        return " ".join(sentences)
