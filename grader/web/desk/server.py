"""The desk's addresses. Only `POST act` and `POST publish` write anything.

Every handler runs on the server's one loop and never waits part way, so the desk needs no lock.
"""

import getpass
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from grader import reports
from grader.classroom.graded_class import publish
from grader.marks.files import MARKS_FOLDER, check_marker_name
from grader.model.errors import ArchieError, InputError
from grader.reports.text import count, safe
from grader.storage.log import Log
from grader.web.desk import lists, team
from grader.web.desk.actions import act
from grader.web.desk.desk import Desk
from grader.web.desk.requests import ActionRequest, ListRequest
from grader.web.desk.student_view import student_view
from grader.web.loopback import LoopbackServer, open_in_browser

_STATIC = Path(__file__).with_name("static")
_SHARED_STYLE = Path(reports.__file__).with_name("templates") / "console.css"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_Request = TypeVar("_Request", ListRequest, ActionRequest)
_log = Log(__name__)


def serve_desk(out: Path, marker: str | None, port: int, say: Callable[[str], None]) -> None:
    """Serve the page until Ctrl+C."""
    marker = _login_name() if marker is None else marker
    check_marker_name(marker)
    if out.is_file():
        raise InputError(f"{out} is a file\n  help: name the folder that `archie grade` wrote")
    desk = Desk(out, marker)
    server = open_server(desk, port, say)
    with suppress(KeyboardInterrupt), server.serving():
        say(f"The marking desk is at {server.url}")
        say(f"I save each edit in {out / MARKS_FOLDER / desk.marker}.jsonl. Ctrl+C stops me.")
        for warning in desk.warnings:
            say(f"warning: {warning}")
        open_in_browser(server.url)
        while True:
            time.sleep(1)
    if desk.unpublished:
        students = count(len(desk.unpublished), "student")
        say(f"grades.csv and the reports are behind for {students}. `archie export` is not.")
        say("To write them again, press w at the desk, or run `archie grade`.")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise InputError("I cannot tell who you are\n  help: add --as NAME") from None


def open_server(desk: Desk, port: int, say: Callable[[str], None]) -> LoopbackServer:
    routes = [_static_route(path) for path in (*_STATIC.iterdir(), _SHARED_STYLE)]
    answers = _Answers(desk)
    routes += [
        answers.route("GET", "student", answers.student),
        answers.route("GET", "lists", answers.catalogue),
        answers.route("GET", "comments", answers.comments),
        answers.route("GET", "team", answers.team),
        answers.route("GET", "history", answers.history),
        answers.route("POST", "list", answers.listing),
        answers.route("POST", "act", answers.act),
        answers.route("POST", "publish", answers.publish),
    ]
    return LoopbackServer(routes, port, say, needs_token=True)


def _static_route(path: Path) -> Route:
    """Read now, so that no address ever names a file."""
    data = path.read_bytes()

    async def send(request: Request) -> Response:
        return Response(data, media_type=_MEDIA_TYPES.get(path.suffix))

    return Route("/" if path.name == "desk.html" else f"/{path.name}", send)


class _Question(msgspec.Struct, frozen=True):
    query: dict[str, str]
    body: bytes

    @property
    def with_names(self) -> bool:
        return "names" in self.query

    def request(self, kind: type[_Request]) -> _Request:
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"I cannot read that request: {error}") from None


class _Answers:
    def __init__(self, desk: Desk) -> None:
        self.desk = desk

    def route(self, method: str, name: str, answer: Callable[[_Question], object]) -> Route:
        async def handle(request: Request) -> Response:
            question = _Question(dict(request.query_params), await request.body())
            status, content = self._attempt(answer, question)
            return Response(msgspec.json.encode(content), status, media_type="application/json")

        return Route(f"/{name}", handle, methods=[method])

    def _attempt(
        self, answer: Callable[[_Question], object], question: _Question
    ) -> tuple[HTTPStatus, object]:
        try:
            self.desk.refresh()
            return HTTPStatus.OK, answer(question)
        except ArchieError as error:
            return HTTPStatus.BAD_REQUEST, {"error": safe(str(error))}
        except OSError as error:
            problem = f"I could not write to {self.desk.out}: {error.strerror}."
        except Exception as error:
            _log.info("our fault at the desk", exc_info=True)
            problem = f"Something went wrong on my side: {error!r}. --verbose logs where."
        return HTTPStatus.INTERNAL_SERVER_ERROR, {"error": safe(problem)}

    def _page(self, id: str, question: _Question, message: str = "") -> dict[str, Any]:
        return {
            "student": student_view(self.desk, id, with_names=question.with_names),
            "progress": team.progress(self.desk),
            "message": safe(message),
        }

    def _shown(self, question: _Question) -> str:
        return self.desk.student(question.query.get("shown", "")).id

    def student(self, question: _Question) -> object:
        """`move` is the way from the student who is `shown`. With neither, the first unmarked."""
        desk, move = self.desk, question.query.get("move")
        if not question.query.get("shown"):
            first = desk.next_unmarked(None) or (desk.mine or desk.order)[0]
            return self._page(first, question)
        id = self._shown(question)
        if move in ("next", "previous"):
            return self._page(desk.neighbour(id, 1 if move == "next" else -1), question)
        if move != "unmarked":
            return self._page(id, question)
        following = desk.next_unmarked(id)
        if not desk.mine:
            return self._page(id, question, f"{desk.marker} has no share. Press t to see who has.")
        if following is None:
            return self._page(id, question, "All of your share is marked.")
        message = "This is the last that waits for you." if following == id else ""
        return self._page(following, question, message)

    def catalogue(self, question: _Question) -> object:
        return lists.catalogue(self.desk, self.desk.graded.automatic[self._shown(question)])

    def comments(self, question: _Question) -> object:
        return lists.comment_library(self.desk)

    def team(self, question: _Question) -> object:
        return team.team(self.desk)

    def history(self, question: _Question) -> object:
        return team.history(self.desk, self._shown(question) if "shown" in question.query else None)

    def listing(self, question: _Question) -> object:
        request = question.request(ListRequest)
        return lists.listing(self.desk, request, with_names=question.with_names)

    def act(self, question: _Question) -> object:
        request = question.request(ActionRequest)
        shown = self.desk.student(request.shown).id
        receipt = act(self.desk, request)
        return self._page(receipt.student or shown, question, receipt.message)

    def publish(self, question: _Question) -> object:
        shown = self._shown(question)
        publish(self.desk.out)
        self.desk.refresh()
        return self._page(shown, question, "grades.csv and the reports are up to date.")
