"""Compiling a program with its driver, so that no error of the driver's is taken for its own.

The driver goes after the file's last line, and the call to it on the line of `main`'s brace, so
every line keeps its number. If that does not compile, the file is compiled as it was written.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from grader.languages.base import Built, Tools
from grader.languages.rust import syntax
from grader.languages.rust.compiler import (
    EDITIONS,
    NO_MAIN,
    Compilation,
    CompileError,
    Compiler,
    CompilerStopped,
    load_failure,
    placed_errors,
)
from grader.languages.rust.declarations import Declarations
from grader.languages.rust.driver import MODULE, Driver
from grader.languages.rust.program_types import StarterTypes
from grader.model.errors import GraderFault
from grader.model.interface import Interface
from grader.model.observations import DoesNotLoad
from grader.model.spec import Files

if TYPE_CHECKING:
    from tree_sitter import Node

_ENTER = f"crate::{MODULE}::enter();".encode()
_STARTER = "starter.rs"
_STRICTNESS = re.compile(rb"#!?\[\s*(deny|forbid)\b")
# Every way in which one call can leave something for the next names one of these.
_STATE = re.compile(
    rb"(?<!')\bstatic\b"
    rb"|\b(thread|env|fs|process|set_hook|unsafe|leak|forget|RefCell|Drop|include)\b"
)
_sound_starters: set[bytes] = set()


def build(files: Files, file: str, interface: Interface, tools: Tools) -> Built | DoesNotLoad:
    try:
        return _RustBuild(files, file, interface, tools).run()
    except CompilerStopped as stopped:
        return stopped.failure
    except RecursionError:
        return DoesNotLoad("", "its types are nested too deeply for me to follow")


class _RustBuild:
    def __init__(self, files: Files, file: str, interface: Interface, tools: Tools) -> None:
        self.editions, options = _project_settings(files, tools)
        if options:
            files = {name: data for name, data in files.items() if not name.startswith("vendor/")}
        self.files = files
        self.file = file
        self.interface = interface
        self.tools = tools
        lenient = {
            name: with_warnings_allowed(data) if name.endswith(".rs") else data
            for name, data in files.items()
        }
        self.compiler = Compiler(lenient, file, tools, options)
        self.edition = self.editions[0]
        root = syntax.parse(files[file])
        as_built = _with_features_on(files, options)
        declared = Declarations(syntax.parse(as_built[file]) if options else root, file, as_built)
        self.written = lenient[file] + b"\n"
        self.driver = Driver(declared, interface, self.written)
        mains = _main_bodies(root)
        self.has_main = bool(mains)
        self.entered = _with_driver_entered(self.written, mains)

    def run(self) -> Built | DoesNotLoad:
        done = self.compile_with(self.driver.lines())
        if not done.made:
            if failure := self._choose_edition():
                return failure
            if self.driver.proofs:
                _check_demands(self.interface, self.tools)
            done = self._compile_what_fits(done)
        if not done.made:
            self.compiler.check_toolchain()
            why = "it needs the standard library, and an ordinary `fn main` or none"
            return DoesNotLoad("", why)
        sources = (source for name, source in self.files.items() if name.endswith(".rs"))
        keeps_state = any(map(_STATE.search, sources))
        return Built(self.files | done.made, self.compiler.worker_command(), not keeps_state)

    def compile_with(self, lines: list[str]) -> Compilation:
        driver = self.driver.write(lines, has_main=self.has_main)
        return self.compiler.compile(self.entered + driver.encode(), self.edition)

    def _compile_what_fits(self, done: Compilation) -> Compilation:
        """The file compiles by itself, so leave out the lines of the driver that rustc names."""
        kept = self.driver.lines()
        if self.edition != self.editions[0]:
            done = self.compile_with(kept)
        while not done.made and (blamed := self._blamed(done, kept)):
            for line, error in blamed.items():
                self.driver.note_error(line, error.message)
            kept = [line for line in kept if line not in blamed]
            done = self.compile_with(kept)
        return done if done.made else self._compile_line_by_line(kept) or done

    def _compile_line_by_line(self, lines: list[str]) -> Compilation | None:
        """For when rustc names no line, as when linking fails."""
        best = None
        kept: list[str] = []
        for group in (self.driver.conversions, *([line] for line in lines)):
            more = list(dict.fromkeys([*kept, *group]))
            done = self.compile_with(more)
            if done.made:
                best, kept = done, more
        return best

    def _blamed(self, done: Compilation, kept: list[str]) -> dict[str, CompileError]:
        by_number = dict(enumerate(kept, self.entered.count(b"\n") + 2))
        blamed: dict[str, CompileError] = {}
        for error in done.errors:
            for span in error.spans:
                if span["file_name"] == self.file and span["line_start"] in by_number:
                    blamed.setdefault(by_number[span["line_start"]], error)
        return blamed

    def _choose_edition(self) -> DoesNotLoad | None:
        """Settle on an edition in which the file compiles by itself, or say why there is none."""
        attempts = []
        for edition in self.editions:
            attempts.append(self._compile_alone(edition))
            if attempts[-1].made:
                self.edition = edition
                return None
        older, newer = attempts[0], attempts[-1]
        asks_for_newer = any(EDITIONS[1] in error.message for error in older.errors)
        return self._failure(newer if asks_for_newer else older)

    def _compile_alone(self, edition: str) -> Compilation:
        done = self.compiler.compile(self.written, edition)
        if [error.code for error in done.errors if error.code] == [NO_MAIN]:
            return self.compiler.compile(self.written + b"fn main() {}", edition)
        return done

    def _failure(self, done: Compilation) -> DoesNotLoad:
        if not placed_errors(done):
            # An error with no place in the file may be none of the student's doing.
            self.compiler.check_toolchain()
        return load_failure(done, self.files)


def _check_demands(interface: Interface, tools: Tools) -> None:
    """No student is blamed for a signature that not even the starter has, as rustc sees it."""
    source = StarterTypes.of(interface).source
    if source in _sound_starters:
        return
    starter_build = _RustBuild({_STARTER: source}, _STARTER, interface, tools)
    done = starter_build.compile_with(starter_build.driver.lines())
    if not done.made:
        starter_build.compiler.check_toolchain()
        said = done.errors[0].message if done.errors else done.finished.errors
        raise GraderFault(
            f"the spec's `signatures` do not compile, or cannot take its values: {said}\n"
            "  help: mend them. `archie kit` writes them into a starter that you can compile"
        )
    _sound_starters.add(source)


def _project_settings(files: Files, tools: Tools) -> tuple[tuple[str, ...], list[str]]:
    """The editions to try, and rustc's options. Only an instructor's manifest gets this far."""
    if "Cargo.toml" not in files:
        return EDITIONS, []
    from grader.languages.rust.crates import built_crates
    from grader.languages.rust.manifest import MANIFEST, read_manifest
    from grader.languages.suites import Unsuitable

    try:
        manifest = read_manifest(files[MANIFEST])
    except Unsuitable as unsuitable:
        raise GraderFault(f"{unsuitable.reason}\n  help: {unsuitable.help}") from None
    options = list(manifest.options)
    text = b"\n".join(data for name, data in files.items() if _is_own_source(name))
    if any(re.search(rb"\b%b\b" % crate.encode(), text) for crate in manifest.crates):
        options += built_crates(manifest, files, tools).options(for_tests=False)
    # The driver cannot be written in the first edition, so such a project gets the usual ones.
    return EDITIONS if manifest.edition == "2015" else (manifest.edition,), options


def _with_features_on(files: Files, options: list[str]) -> Files:
    """For reading alone: each test of a feature that is on becomes `all()`, which always holds."""
    features = [option for option in options if option.startswith("--cfg=feature=")]
    names = "|".join(re.escape(option.rpartition("=")[2]) for option in features)
    if not names:
        return files
    test = re.compile(rb"\bfeature\s*=\s*(%b)" % names.encode())
    return {name: test.sub(b"all()", data) for name, data in files.items()}


def _is_own_source(name: str) -> bool:
    return name.endswith(".rs") and not name.startswith("vendor/")


def with_warnings_allowed(source: bytes) -> bytes:
    """A warning costs no mark, whatever the file asks for. Every byte keeps its place."""
    if not _STRICTNESS.search(source):
        return source
    root, edited = syntax.parse(source), bytearray(source)
    for found in _STRICTNESS.finditer(source):
        start, end = found.span(1)
        node = root.descendant_for_byte_range(start, end)
        if node and node.type == "identifier":
            edited[start:end] = b"warn".ljust(end - start)
    return bytes(edited)


def _main_bodies(root: Node) -> list[Node]:
    functions = (node for node, _ in syntax.items(root) if node.type == "function_item")
    mains = (node for node in functions if syntax.name_of(node) == "main")
    return [body for node in mains if (body := node.child_by_field_name("body"))]


def _with_driver_entered(source: bytes, mains: list[Node]) -> bytes:
    if not mains:
        return source + b"fn main() { " + _ENTER + b" }\n"
    for body in reversed(mains):
        attributes = [part for part in body.children if part.type == "inner_attribute_item"]
        start = attributes[-1].end_byte if attributes else body.start_byte + 1
        source = source[:start] + _ENTER + source[start:]
    return source
