"""The runner's transport in a browser. The page keeps the web worker that stands for a process.

The runner's own meter holds it to its limits, as it does any process. `scripts/programs.js` is the
other end.
"""

import time
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Struct

from grader.model.errors import GraderFault, NotCheckableHere
from grader.model.spec import Files
from grader.model.suites import Suite
from grader.run.channel import MAX_OUTPUT_BYTES
from grader.run.sandboxes import SandboxPool
from grader.sandbox.base import DISK_BYTES, Process, Sandbox, Usage

SLOWDOWN = 3
"""Python is slower in a browser, so this many seconds there count as one."""

# Recursion through C has a few hundred calls' room here. A right program may need more, as with
# `functools.cache`, so we cannot tell that this one is wrong.
_OUT_OF_STACK = (
    "Your calls went deeper than a browser allows, so I cannot check this here. "
    "If a function calls itself, make sure that it stops."
)


class Superseded(BaseException):
    """The student has asked for a newer run. It is no Exception, which would be graded as a bug."""


class _Answer(Struct, rename="camel"):
    """Each character of `output` and `errors` stands for one byte.

    A process that has ended has a `status`, and `lacks` names what it needed and could not have.
    """

    output: str = ""
    errors: str = ""
    status: int | None = None
    lacks: str = ""
    out_of_stack: bool = False
    fault: str = ""
    superseded: bool = False


class PageLink:
    def __init__(self, ask: Callable[[str], str]) -> None:
        self._ask = ask
        self.has_run_out_of_stack = False

    def request(self, do: str, **details: object) -> _Answer:
        text = self._ask(msgspec.json.encode({"do": do, **details}).decode())
        answer = msgspec.json.decode(text, type=_Answer)
        if answer.superseded:
            raise Superseded
        if answer.fault:
            raise GraderFault(answer.fault)
        self.has_run_out_of_stack |= answer.out_of_stack
        return answer


class BrowserProcess:
    def __init__(self, page: PageLink) -> None:
        self._page = page
        self._unsent = b""
        self._latest = _Answer()
        self._stopped_status: int | None = None

    def send(self, data: bytes) -> None:
        self._unsent += data  # It goes with the next wait, which spares a trip to the page.

    def receive(self, timeout_seconds: float) -> tuple[bytes, bytes] | None:
        if self._latest.out_of_stack:
            raise NotCheckableHere(_OUT_OF_STACK)
        if self._latest.lacks:
            raise NotCheckableHere(
                f"I cannot check this in a browser, since it needs {self._latest.lacks}."
            )
        if self._latest.status is not None:
            return None
        *lines, self._unsent = self._unsent.split(b"\n")
        texts = [line.decode() for line in lines]
        self._latest = self._page.request("exchange", lines=texts, seconds=timeout_seconds)
        return self._latest.output.encode("latin-1"), self._latest.errors.encode("latin-1")

    def usage(self) -> Usage:
        """A browser tells no CPU time. The web worker refuses memory beyond the limit itself."""
        return Usage(time.monotonic() / SLOWDOWN, memory_bytes=0, runnable=True)

    def stop(self, *, gently: bool = False) -> int:
        if self._stopped_status is None:
            self._stopped_status = self._page.request("stop").status or 0
        return self._stopped_status


class BrowserSandbox:
    def __init__(self, page: PageLink, packages: tuple[str, ...]) -> None:
        self._page = page
        self._packages = packages

    def start(self, files: Files, memory_bytes: int, command: Sequence[str] = ()) -> Process:
        if command:
            raise NotCheckableHere("I cannot check this in a browser, which can start no tool.")
        self._page.request(
            "start",
            files=files,
            packages=self._packages,
            memoryBytes=memory_bytes,
            outputBytes=MAX_OUTPUT_BYTES,
            diskBytes=DISK_BYTES,
        )
        return BrowserProcess(self._page)

    def collect(self, name: str) -> bytes | None:
        """Only a command leaves files to collect."""
        return None

    def shortage(self) -> str:
        return ""

    def close(self) -> None:
        self._page.request("stop")


class BrowserSandboxes(SandboxPool):
    def __init__(self, page: PageLink, packages: tuple[str, ...]) -> None:
        super().__init__("limits", packages)
        self._sandbox = BrowserSandbox(page, packages)

    def get(self, language: str, suite: Suite | None = None) -> Sandbox:
        if suite:
            raise NotCheckableHere("I cannot run your instructor’s test suite in a browser.")
        return self._sandbox

    def close(self) -> None:
        self._sandbox.close()

    def check_packages(self, spec_languages: Sequence[str]) -> None:
        """None is here. A program that imports one leaves its objective unchecked."""
