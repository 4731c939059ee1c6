"""The loop of `diagnose --watch`.

Threads watch the folder and serve the page, and only set an event. All grading is done in the
calling thread, since a sandbox must be opened by a thread that outlives it. Whether there is work
to do is decided by the files' contents, so it does not matter how an editor saves.
"""

import os
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

from grader import languages
from grader.grading.assignment import mission_of
from grader.grading.diagnostics import Diagnostics
from grader.intake.files import is_program
from grader.model.errors import ArchieError
from grader.model.results import ObjectiveResult, View
from grader.model.spec import Files
from grader.model.submissions import Submission
from grader.reports.text import points
from grader.run.cancelling import Cancelled, cancelled_when
from grader.web.live.page import first_news_of, live_page, news_of
from grader.web.live.server import LiveServer
from grader.web.loopback import open_in_browser

_QUIET_MILLISECONDS = 10
"""How long the writes of one save may be apart."""
_POLL_SECONDS = 1.0
"""Some folders, as on a network or in a container, never tell of a change."""
_LOOK_AGAIN_SECONDS = 0.3
"""How often a run stops to see whether it is stale. Most runs end before the first look."""
_USUAL_PORTS = range(20_000, 30_000)
"""Below those that systems hand out to outgoing connections."""


def watch_work(
    spec: Path, path: Path, language: str | None, port: int, say: Callable[[str], None]
) -> None:
    """Serve the page until Ctrl+C."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        watcher = _Watcher(spec, path, language, stack.enter_context(ExitStack()))
        page = live_page(watcher.mission, None, "")
        server = LiveServer(port or _usual_port(path), page, watcher.request_run, say)
        server.show(usual_port=_usual_port(path))
        stop = threading.Event()
        listener = threading.Thread(target=_listen, args=(path, watcher.wake_up, stop), daemon=True)
        listener.start()
        stack.callback(listener.join, 2)
        stack.callback(stop.set)
        stack.enter_context(server.serving())
        say(f"The mission page is at {server.url}\nI check again at every save. Ctrl+C stops me.")
        open_in_browser(server.url)
        while True:
            watcher.step(server, say)
            watcher.wake_up.wait(_POLL_SECONDS)


def _usual_port(path: Path) -> int:
    """The same at each start, so that a page that was left open finds the new server."""
    return _USUAL_PORTS[zlib.crc32(os.fsencode(os.path.realpath(path))) % len(_USUAL_PORTS)]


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
        self.last_look_seconds = 0.0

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
        if found is None or _programs(self._read_work()) != _programs(work):
            # It was saved again meanwhile, or was only half written, so this is already stale.
            self.request_run()
            return
        if isinstance(found, str):
            news = line = f"I cannot check your work just now: {found}"
        else:
            news = self._news(found, _programs(work))
            self.view = found
            line = f"{points(found.score)}/{points(found.max_score)}  {news}"
        self.seen = _programs(work)
        self.runs += 1
        page = live_page(self.mission, self.view, news, undecided=self._is_undecided())
        server.show(page=page, running=False, runs=self.runs, finished_seconds=time.time())
        say(line)

    def _examine(self, work: Submission) -> View | str | None:
        """The result, or why there is none, or None if a newer save cut the run short."""
        self.last_look_seconds = time.monotonic()
        try:
            with cancelled_when(lambda: self._was_saved_again(work)):
                return self.diagnostics.examine(work, self.language).submissions[0]
        except Cancelled:
            self.diagnostics.runner.close()
            return None
        except ArchieError as error:
            return str(error)

    def _was_saved_again(self, work: Submission) -> bool:
        if time.monotonic() - self.last_look_seconds < _LOOK_AGAIN_SECONDS:
            return False
        try:
            return _programs(self.diagnostics.read(self.path)) != _programs(work)
        except (ArchieError, OSError):
            return True
        finally:
            self.last_look_seconds = time.monotonic()

    def _news(self, view: View, programs: Files | str) -> str:
        if empty := self._empty_file(view.language, programs):
            return f"{empty} is empty."
        if self.view is None:
            return first_news_of(view)
        if programs == self.seen and view == self.view:
            return "Nothing has changed since I last looked."
        return news_of(self.view, view)

    def _empty_file(self, language: str, programs: Files | str) -> str | None:
        """One of those that the spec asks for, unless its starter is empty too."""
        if isinstance(programs, str):
            return None
        starters = self.diagnostics.grader.starters[language]
        for stem in self.diagnostics.spec.stems(language):
            name = stem + languages.get(language).suffix
            if name in programs and not programs[name].strip() and starters.get(name) != b"":
                return name
        return None

    def _is_undecided(self) -> bool:
        """Whether starters in several languages are here, and all untouched."""
        if self.language or not self.view or not isinstance(self.seen, dict):
            return False
        suffixes = {PurePosixPath(name).suffix for name in self.seen}
        return len(suffixes) > 1 and all(map(_is_untouched, self.view.objectives))


def _is_untouched(objective: ObjectiveResult) -> bool:
    """An edited file is run, so its unwritten functions are known by a call."""
    return not objective.met and all(
        failure.meaning.state in ("idle", "unchecked") and not failure.call
        for failure in objective.failures
    )


def _programs(work: Submission | str) -> Files | str:
    """Only these start a run, or a log that is kept in the folder would start one for ever."""
    if isinstance(work, str):
        return work
    return {name: data for name, data in work.files.items() if is_program(name)}
