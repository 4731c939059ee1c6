"""Running rustc on one version of a program's file, and reading its errors."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.languages.base import Finished, Tools
from grader.languages.rust import toolchain
from grader.model.errors import GraderFault
from grader.model.observations import DoesNotLoad, Event, Frame, OutOfMemory, TimedOut
from grader.model.spec import Files
from grader.storage.log import Log

EDITIONS = ("2021", "2024")
NO_MAIN = "E0601"
_SHOWN_ERRORS = 3
# How a shell, rustc, gcc and clang each say that SIGHUP, SIGINT, SIGKILL or SIGTERM ended a child.
_KILLED_STATUSES = (129, 130, 137, 143)
_KILLED_WORDS = re.compile(
    r"(signal: |terminated with signal )(1|2|9|15)\b|(Killed|Terminated) signal|command: Killed"
)
_log = Log(__name__)


class CompilerStopped(Exception):
    """What the compiler did to break a limit."""

    @property
    def failure(self) -> DoesNotLoad:
        return DoesNotLoad("", f"the compiler {self}, so I stopped it")


class CompileError(Struct, frozen=True):
    """`spans` are its places, as rustc's JSON has them. A linker's error has none."""

    code: str
    message: str
    rendered: str
    spans: list[dict[str, Any]]


class Compilation(Struct, frozen=True):
    """`made` is empty if it failed."""

    made: Files
    errors: list[CompileError]
    finished: Finished


class Compiler:
    """`options` are those of the instructor's project, if there is one."""

    def __init__(self, files: Files, file: str, tools: Tools, options: Sequence[str] = ()) -> None:
        self._files = files
        self._file = file
        self._tools = tools
        self._options = options
        self._toolchain = toolchain.find()
        # The host's libraries would go on using their own allocator, and it has no crates.
        has_allocator = any(b"global_allocator" in source for source in files.values())
        has_crates = any(option.startswith("--extern") for option in options)
        self._is_hosted = bool(self._toolchain.host) and not has_allocator and not has_crates

    def worker_command(self) -> tuple[str, ...]:
        """What runs the program that was compiled last."""
        return (self._toolchain.host if self._is_hosted else f"./{toolchain.PROGRAM}",)

    def compile(self, source: bytes, edition: str) -> Compilation:
        is_hosted = self._is_hosted
        command = self._toolchain.command(self._file, edition, self._options, hosted=is_hosted)
        files = self._files | {self._file: source}
        made = toolchain.OBJECT if is_hosted else toolchain.PROGRAM
        done = run_compiler(command, files, made, self._tools)
        if not (is_hosted and done.made):
            return done
        if linked := self._link_for_host(done.made):
            return replace(done, made=linked)
        self._is_hosted = False
        return self.compile(source, edition)

    def _link_for_host(self, compiled: Files) -> Files:
        """Empty if it needs more than the host has."""
        files = compiled
        for command in (toolchain.LINK_FOR_HOST, [self._toolchain.host, "try"]):
            if files:
                files = run_compiler(command, files, toolchain.PROGRAM, self._tools).made
        return files

    def check_toolchain(self) -> None:
        """Raise GraderFault if not even our own program compiles."""
        done = self.compile(b'fn main() { archie_runtime::enter(&[], true, "") }', EDITIONS[0])
        if not done.made:
            said = "".join(error.rendered for error in done.errors) or done.finished.errors
            raise toolchain.cannot_build(said)


def run_compiler(command: Sequence[str], files: Files, made: str, tools: Tools) -> Compilation:
    for _ in range(2):
        finished = tools.run(command, files, [made])
        if finished.stopped:
            raise CompilerStopped(broken_limit(finished.stopped))
        errors = _errors(finished.errors)
        if not _was_killed(finished, errors):
            return Compilation({} if finished.status else finished.made, errors, finished)
        _log.info("rustc or its linker was killed from outside")
    raise GraderFault("something on this machine killed rustc or its linker twice")


def placed_errors(done: Compilation) -> list[CompileError]:
    return [error for error in done.errors if error.spans and error.code != NO_MAIN]


def load_failure(done: Compilation, files: Files) -> DoesNotLoad:
    """rustc's first errors, at the line of the very first."""
    errors = placed_errors(done)
    if not errors:
        crashed = f"the compiler crashed, with status {done.finished.status}"
        return DoesNotLoad("", done.errors[0].message if done.errors else crashed)
    message = "".join(error.rendered for error in errors[:_SHOWN_ERRORS]).strip()
    if unshown := len(errors[_SHOWN_ERRORS:]):
        message += f"\n\n… and {unshown} more."
    span = min(errors[0].spans, key=lambda span: (not span["is_primary"], span["byte_start"]))
    while span["file_name"] not in files and span["expansion"]:
        span = span["expansion"]["span"]
    trace = (Frame(span["file_name"], span["line_start"]),)
    return DoesNotLoad("", message, trace, span["column_start"])


def broken_limit(event: Event) -> str:
    if isinstance(event, TimedOut):
        unit = "second" if event.seconds == 1 else "seconds"
        return f"was still working after {event.seconds:g} {unit}"
    if isinstance(event, OutOfMemory):
        return "ran out of memory"
    return "wrote more than is allowed here"


def _was_killed(finished: Finished, errors: list[CompileError]) -> bool:
    if finished.status in _KILLED_STATUSES:
        return True
    return any(_KILLED_WORDS.search(error.rendered) for error in errors if not error.spans)


def _errors(printed: str) -> list[CompileError]:
    errors = []
    for line in printed.split("\n"):
        try:
            found = json.loads(line)
            if found["level"] == "error":
                code = found["code"]["code"] if found["code"] else ""
                rendered = found["rendered"] or ""
                errors.append(CompileError(code, found["message"], rendered, found["spans"]))
        except (ValueError, KeyError, TypeError):
            continue  # The linker and a crashing compiler write plain text.
    return errors
