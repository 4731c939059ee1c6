"""A site's one page: the mission page, with the editor where the command to run would be."""

from pathlib import Path

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from grader.grading.assignment import mission_of
from grader.model.results import AssignmentText
from grader.model.spec import EVERY_LANGUAGE, Files, Spec, for_language
from grader.reports.student import page_context
from grader.reports.templating import environment, script_digest
from grader.reports.trace_html import trace_assets
from grader.storage.text import decode_text
from grader.web.browser.engine import LANGUAGE

INDEX = "index.html"
_LARGEST_SHOWN_BYTES = 100_000


class SiteLayout(Struct, frozen=True):
    """The folders of our own files and of Pyodide's, and each of the editor's modules by name."""

    own: str
    pyodide: str
    modules: dict[str, str]


def index_page(spec: Spec, starters: Files, layout: SiteLayout) -> str:
    provided = {name: data for name, data in spec.provided.items() if name not in starters}
    settings = {
        "assignment": spec.name,
        "pyodide": f"{layout.pyodide}/",
        # These are pairs, since the order of an object's keys is not kept.
        "starters": _texts(starters),
        "provided": _texts(provided),
    }
    import_map = htmlsafe_json_dumps({"imports": layout.modules})
    template = environment().from_string(_own("workbench.html"))
    return template.render(
        page_context(_mission_in_python(spec), None),
        layout=layout,
        trace_assets=trace_assets(),
        settings=htmlsafe_json_dumps(settings),
        import_map=import_map,
        import_map_digest=script_digest(import_map),
        style=Markup(_own("workbench.css")),
    )


def _own(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _texts(files: Files) -> list[tuple[str, str]]:
    """Those that an editor can show. The engine has the others from the kit."""
    texts = ((name, decode_text(data)) for name, data in files.items() if _may_be_shown(name, data))
    return [(name, text) for name, text in texts if "\0" not in text]


def _may_be_shown(name: str, data: bytes) -> bool:
    return name.endswith(".py") or len(data) <= _LARGEST_SHOWN_BYTES


def _mission_in_python(spec: Spec) -> AssignmentText:
    def in_python(texts: dict[str, str]) -> dict[str, str]:
        text = for_language(texts, LANGUAGE, "")
        return {EVERY_LANGUAGE: text} if text else {}

    mission = mission_of(replace(spec, objectives=tuple(spec.objectives_in(LANGUAGE))))
    objectives = tuple(
        replace(each, task=in_python(each.task), hint=in_python(each.hint))
        for each in mission.objectives
    )
    return replace(
        mission, objectives=objectives, task=in_python(mission.task), hint=in_python(mission.hint)
    )
