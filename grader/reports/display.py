"""A diagnosis that Jupyter and IPython show as its report."""

import html
import re
from typing import Any

from msgspec.structs import asdict

from grader.model.results import Diagnosis
from grader.reports.terminal import terminal_report

# The frame keeps the page's style from the notebook's. No script may run in it.
_FRAME = (
    '<iframe title="ARCHIE report" sandbox="allow-same-origin" srcdoc="{}" '
    'style="width:100%;height:40rem;border:0;resize:vertical"></iframe>'
)


class Report(Diagnosis, frozen=True):
    def _repr_html_(self) -> str:
        from grader.reports.student import student_page

        page = student_page(self.mission, self.submissions[0])
        # A program's text is escaped, so each script is ours. Without it, a trace is a table.
        page = re.sub(r"<script\b.*?</script>", "", page, flags=re.DOTALL)
        # Within a frame, a bare fragment would lead to the notebook itself.
        return _FRAME.format(html.escape(page.replace('<a href="#', '<a href="about:srcdoc#')))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(terminal_report(self.mission, self.submissions[0], colour=False))


def displayed(diagnosis: Diagnosis) -> Diagnosis:
    return Report(**asdict(diagnosis))
