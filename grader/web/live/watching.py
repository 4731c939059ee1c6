"""The loop of `diagnose --watch`.

Threads watch the folder and serve the page, and only set an event. All grading is done in the
calling thread, since a sandbox must be opened by a thread that outlives it. Whether there is work
to do is decided by the files' contents, so it does not matter how an editor saves.
"""

import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

from grader.grading.assignment import mission_of
from grader.grading.diagnostics import Diagnostics
from grader.intake.files import is_program
from grader.model.errors import ArchieError
from grader.model.results import View
from grader.model.spec import Files
from grader.model.submissions import Submission
from grader.reports.text import points
from grader.web.live.page import live_page, news_of
from grader.web.live.server import LiveServer

_QUIET_MILLISECONDS = 10
"""How long the writes of one save may be apart."""
_POLL_SECONDS = 1.0
"""Some folders, as on a network or in a container, never tell of a change."""


def watch_work(
    spec: Path, path: Path, language: str | None, port: int, say: Callable[[str], None]
) -> None:
    """Serve the page until Ctrl+C."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        watch = _Watcher(spec, path, language, stack.enter_context(ExitStack()))
        page = live_page(watch.mission, None, "")
        server = _open_server(port, page, watch.request_run, say)
        stop = threading.Event()
        listener = _in_background(lambda: _listen(path, watch.wake_up, stop))
        stack.callback(listener.join, 2)
        stack.callback(stop.set)
        stack.enter_context(server.serving())
        say(f"The mission page is at {server.url}\nI check again at every save. Ctrl+C stops me.")
        # With BROWSER set, this waits for the browser to close.
        _in_background(lambda: webbrowser.open(server.url))
        while True:
            watch.step(server, say)
            watch.wake_up.wait(_POLL_SECONDS)


def _open_server(
    port: int, page: str, run: Callable[[], None], say: Callable[[str], None]
) -> LiveServer:
    try:
        return LiveServer(port, page, run)
    except OSError as error:
        say(f"I cannot use port {port} ({error.strerror}), so I have taken another.")
        return LiveServer(0, page, run)


def _in_background(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _listen(path: Path, wake_up: threading.Event, stop: threading.Event) -> None:
    from watchfiles import watch

    # If the system has no watches left, the loop's own polling still finds each save.
    with suppress(OSError, RuntimeError):
        for _ in watch(
            # A save by rename replaces the file, so it is the folder that must be watched.
            path if path.is_dir() else path.parent,
            recursive=path.is_dir(),
            watch_filter=None,
            step=_QUIET_MILLISECONDS,
            debounce=200,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            wake_up.set()


class _Watcher:
    def __init__(self, spec: Path, path: Path, language: str | None, stack: ExitStack) -> None:
        self.spec = spec
        self.path = path
        self.language = language
        self.stack = stack
        self.wake_up = threading.Event()
        self.run_requested = threading.Event()
        self.source = b""
        self.spec_error = ""
        self._open()
        # A bad call is told of at once, and not on the page.
        self.diagnostics.examine(Submission("", {}), language)
        self.diagnostics.read(path)
        self.seen: Files | str | None = None
        self.view: View | None = None
        self.runs = 0

    def _open(self) -> None:
        with suppress(OSError):
            self.source = self.spec.read_bytes()
        diagnostics = Diagnostics(self.spec)
        self.stack.close()
        self.diagnostics = self.stack.enter_context(diagnostics)
        self.mission = mission_of(diagnostics.spec)

    def request_run(self) -> None:
        self.run_requested.set()
        self.wake_up.set()

    def _read_work(self) -> Submission | str:
        """The work as it stands, or why it cannot be checked."""
        try:
            if self.spec.read_bytes() != self.source:
                self.seen = None
                self.spec_error = ""
                try:
                    self._open()
                except ArchieError as error:
                    # Kept, since finding it again could mean building a bank every second.
                    self.spec_error = str(error)
            return self.spec_error or self.diagnostics.read(self.path)
        except (ArchieError, OSError) as error:
            return str(error)

    def step(self, server: LiveServer, say: Callable[[str], None]) -> None:
        self.wake_up.clear()
        work = self._read_work()
        if _programs(work) == self.seen and not self.run_requested.is_set():
            return
        self.run_requested.clear()
        server.show(running=True)
        found = work if isinstance(work, str) else self._examine(work)
        if _programs(self._read_work()) != _programs(work):
            # It was saved again meanwhile, or was only half written, so this is already stale.
            self.request_run()
            return
        if isinstance(found, str):
            news = line = f"I cannot check your work just now: {found}"
        else:
            news = self._news(found, is_same=_programs(work) == self.seen)
            self.view = found
            line = f"{points(found.score)}/{points(found.max_score)}  {news}"
        self.seen = _programs(work)
        self.runs += 1
        page = live_page(self.mission, self.view, news, undecided=self._is_undecided())
        server.show(page=page, running=False, runs=self.runs)
        say(line)

    def _examine(self, work: Submission) -> View | str:
        try:
            return self.diagnostics.examine(work, self.language).submissions[0]
        except ArchieError as error:
            return str(error)

    def _news(self, view: View, *, is_same: bool) -> str:
        if self.view is None:
            return "Diagnostics complete."
        if is_same and view == self.view:
            return "Nothing has changed since I last looked."
        return news_of(self.view, view)

    def _is_undecided(self) -> bool:
        """Whether starters in several languages are here, and all untouched."""
        if self.language or not self.view or not isinstance(self.seen, dict):
            return False
        outcomes = {f.outcome for objective in self.view.objectives for f in objective.failures}
        suffixes = {PurePosixPath(name).suffix for name in self.seen}
        return (
            len(suffixes) > 1
            and outcomes - {"not_checked"} == {"not_started"}
            and not any(objective.met for objective in self.view.objectives)
        )


def _programs(work: Submission | str) -> Files | str:
    """Only these start a run, or a log that is kept in the folder would start one for ever."""
    if isinstance(work, str):
        return work
    return {name: data for name, data in work.files.items() if is_program(name)}
