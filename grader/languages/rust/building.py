"""Compiling a program with its driver, so that no error of the driver's is taken for its own.

The driver goes after the file's last line, and the call to it on the line of `main`'s brace, so
every line keeps its number. If that does not compile, the file is compiled as it was written.
"""

import json
import re
from typing import Any

from grader.languages.base import Built, Finished, Tools
from grader.languages.rust import syntax, toolchain
from grader.languages.rust.driver import MODULE, Driver
from grader.model.interface import Interface
from grader.model.observations import DoesNotLoad, Frame, OutOfMemory, TimedOut
from grader.model.spec import Files

EDITIONS = ("2021", "2024")
_ENTER = f"crate::{MODULE}::enter();".encode()
_STRICTNESS = re.compile(rb"#!?\[\s*(deny|forbid)\b")
# Every way in which one call can leave something for the next names one of these.
_STATE = re.compile(
    rb"(?<!')\bstatic\b"
    rb"|\b(thread|env|fs|process|set_hook|unsafe|leak|forget|RefCell|Drop|include)\b"
)
_SHOWN_ERRORS = 3


class _Stopped(Exception):
    """What the compiler did to break a limit."""


def build(files: Files, file: str, interface: Interface, tools: Tools) -> Built | DoesNotLoad:
    try:
        return _Build(files, file, interface, tools).run()
    except _Stopped as stopped:
        return DoesNotLoad("", f"the compiler {stopped}, so I stopped it")
    except RecursionError:
        return DoesNotLoad("", "its types are nested too deeply for me to follow")


class _Build:
    def __init__(self, files: Files, file: str, interface: Interface, tools: Tools) -> None:
        self.files, self.file, self.tools = files, file, tools
        self.edition = EDITIONS[0]
        self.toolchain = toolchain.find()
        source = files[file]
        # The host's libraries would go on using their own allocator.
        self.hosted = bool(self.toolchain.host) and b"global_allocator" not in source
        root = syntax.parse(source)
        # A warning costs no mark, whatever the file asks for.
        for found in _STRICTNESS.finditer(source):
            node = root.descendant_for_byte_range(*found.span(1))
            if node and node.type == "identifier":
                source = (
                    source[: found.start(1)] + b"warn".ljust(len(found[1])) + source[found.end(1) :]
                )
        self.driver = Driver(syntax.Declarations(root, files), interface, source)
        mains = [
            node.child_by_field_name("body")
            for node, _ in syntax.items(root)
            if node.type == "function_item" and syntax.name_of(node) == "main"
        ]
        self.has_main = bool(mains)
        self.written = self.entered = source + b"\n"
        for body in filter(None, reversed(mains)):
            inner = [each for each in body.children if each.type == "inner_attribute_item"]
            start = inner[-1].end_byte if inner else body.start_byte + 1
            self.entered = self.entered[:start] + _ENTER + self.entered[start:]
        if not mains:
            self.entered += b"fn main() { " + _ENTER + b" }\n"

    def run(self) -> Built | DoesNotLoad:
        kept = self.driver.parts()
        done = self._with_driver(kept)
        if not done.made and (failure := self._own_failure()):
            return failure
        if not done.made and self.edition != EDITIONS[0]:
            done = self._with_driver(kept)
        while not done.made and (blamed := self._blamed(done, kept)):
            kept = [part for part in kept if part not in blamed]
            done = self._with_driver(kept)
        if not done.made:
            # No line was named, as when linking fails. Each part is then tried by itself.
            untried, kept = [self.driver.conversions, *([part] for part in kept)], []
            for parts in untried:
                more = [*dict.fromkeys([*kept, *parts])]
                if (tried := self._with_driver(more)).made:
                    done, kept = tried, more
        if not done.made:
            self._check_toolchain()
            return DoesNotLoad(
                "", "it needs the standard library, and an ordinary `fn main` or none"
            )
        command = self.toolchain.host if self.hosted else f"./{toolchain.PROGRAM}"
        sources = (source for name, source in self.files.items() if name.endswith(".rs"))
        return Built(self.files | done.made, (command,), not any(map(_STATE.search, sources)))

    def _compile(self, source: bytes) -> Finished:
        command = self.toolchain.command(self.file, self.edition, hosted=self.hosted)
        done = self.tools.run(command, self.files | {self.file: source}, [toolchain.PROGRAM])
        match done.stopped:
            case None if self.hosted and done.status == toolchain.NOT_LINKED:
                self.hosted = False
                return self._compile(source)
            case None:
                return Finished(done.status, "", done.errors, {} if done.status else done.made)
            case TimedOut(seconds):
                raise _Stopped(f"was still working after {seconds:g} second{'s' * (seconds != 1)}")
            case OutOfMemory():
                raise _Stopped("ran out of memory")
        raise _Stopped("wrote more than is allowed here")

    def _with_driver(self, kept: list[str]) -> Finished:
        return self._compile(
            self.entered + self.driver.write(kept, has_main=self.has_main).encode()
        )

    def _blamed(self, done: Finished, kept: list[str]) -> set[str]:
        first = self.entered.count(b"\n") + 2
        spans = (span for error in _errors(done) for span in error["spans"])
        lines = {span["line_start"] for span in spans if span["file_name"] == self.file}
        return {part for line, part in enumerate(kept, first) if line in lines}

    def _own_failure(self) -> DoesNotLoad | None:
        """Why the file does not compile by itself. Failing that, `edition` is one that suits it."""
        attempts = []
        for self.edition in EDITIONS:
            attempts.append(self._compile(self.written))
            if [error["code"] for error in _errors(attempts[-1]) if error["code"]] == ["E0601"]:
                attempts[-1] = self._compile(self.written + b"fn main() {}")
            if attempts[-1].made:
                return None
        asks_for_newer = any(EDITIONS[1] in error["message"] for error in _errors(attempts[0]))
        done = attempts[asks_for_newer]
        errors = [error for error in _errors(done) if error["spans"] and error["code"] != "E0601"]
        if not errors:
            self._check_toolchain()
            said = (error["message"] for error in _errors(done))
            return DoesNotLoad("", next(said, f"the compiler crashed, with status {done.status}"))
        message = "".join(error["rendered"] for error in errors[:_SHOWN_ERRORS]).strip()
        if unshown := len(errors[_SHOWN_ERRORS:]):
            message += f"\n\n… and {unshown} more."
        span = min(
            errors[0]["spans"], key=lambda span: (not span["is_primary"], span["byte_start"])
        )
        while span["file_name"] not in self.files and span["expansion"]:
            span = span["expansion"]["span"]
        trace = (Frame(span["file_name"], span["line_start"]),)
        return DoesNotLoad("", message, trace, span["column_start"])

    def _check_toolchain(self) -> None:
        """An error with no place in the file may be none of the student's doing."""
        self.edition = EDITIONS[0]
        done = self._compile(b'fn main() { archie_runtime::enter(&[], true, "") }')
        if not done.made:
            said = "".join(error["rendered"] for error in _errors(done)) or done.errors
            raise toolchain.broken(said)


def _errors(done: Finished) -> list[dict[str, Any]]:
    errors = []
    for line in done.errors.split("\n"):
        try:
            found = json.loads(line)
            if found["level"] == "error":
                errors.append(found | {"code": (found["code"] or {}).get("code")})
        except (ValueError, KeyError, TypeError):
            continue  # The linker and a crashing compiler write plain text.
    return errors
