"""Compiling a suite against a student's files, with rustc's own `--test`.

In a Cargo project, the library is compiled first, with no suite in sight, and the suite is a crate
of its own. Otherwise the suite is a module at the end of the student's file. What we add to either
is named after a digest of the student's files, so no program can name it, or stand in for it.
"""

import hashlib
import json
import os
import posixpath
import re
from typing import Any

import msgspec

from grader.languages.base import Built, Tools
from grader.languages.rust import syntax, toolchain
from grader.languages.rust.building import with_warnings_allowed
from grader.languages.rust.compiler import EDITIONS, Compilation, load_failure
from grader.languages.rust.declarations import Declarations
from grader.languages.rust.manifest import VENDOR
from grader.languages.rust.suites import assertions, tricks
from grader.languages.rust.suites.outline import SourceItem, module_files, outline, words
from grader.languages.rust.suites.project import Project
from grader.languages.rust.suites.reading import is_unit_suite, without_own_tests
from grader.languages.rust.suites.repairs import Repairs, SuiteError
from grader.model.observations import DoesNotLoad, Frame, Missing, Raised
from grader.model.spec import Files
from grader.model.suites import Suite

_PLAN = "archie-suite.json"
_MOST_REPAIRS = 12
_UNKNOWN_NAME_CODES = ("E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0531", "E0599")
_MAY_REPLACE_A_MACRO = re.compile(rb"macro_rules|macro_use|\buse\b[^;]*\bas\b")
_MAY_LEAVE_FILES = re.compile(rb"\b(fs|File|process|unsafe)\b")
# libtest runs tests in the order of their names, and this letter sorts after any in common use.
_LAST_LETTER = "\U00020000"


class NotBuilt(Exception):
    def __init__(self, failure: DoesNotLoad) -> None:
        super().__init__(failure)
        self.failure = failure


class SuiteBuild:
    def __init__(self, files: Files, file: str, suite: Suite, tools: Tools) -> None:
        self.file = file
        self.suite = suite
        self.project = Project(suite.files, tools)
        self.modules = module_files(suite.files, suite.file)
        self.modules.pop(file, None)
        laid = files | suite.files | {file: files[file]}
        if self.project.manifest:
            laid = {name: data for name, data in laid.items() if not name.startswith(VENDOR)}
        self.files = {name: data for name, data in laid.items() if name not in self.modules}
        self.sources = {name: data for name, data in self.files.items() if name.endswith(".rs")}
        digest = hashlib.sha256(msgspec.msgpack.encode(sorted(self.files.items()))).hexdigest()
        self.tag = f"archie_{digest[:16]}"
        self.first, self.last = f"A0000_{self.tag}", f"{_LAST_LETTER}_{self.tag}"
        self.prefix = ""
        self.binaries: Files = {}
        stub = f"crate::{self.tag}_runtime::does_not_compile"
        self.repairs = Repairs(self._suite_sources(), self.modules, stub)

    def run(self) -> Built:
        """Raises NotBuilt, or CompilerStopped."""
        if self.project.manifest and not is_unit_suite(self.suite):
            program = self._as_integration_tests()
        else:
            program = self._as_child_module()
        # A panic is placed only in a file that is there, but no test's text is laid out to read.
        files = self.files | dict.fromkeys(self.modules, b"") | self.binaries | program
        files[_PLAN] = json.dumps(self._plan()).encode()
        sources = (*self.sources.values(), *self.repairs.sources.values())
        reloads = not any(map(_MAY_LEAVE_FILES.search, sources))
        return Built(files, toolchain.script("run_tests.py"), reloads)

    def _suite_sources(self) -> Files:
        sources = {name: self.suite.files[name] for name in self.modules}
        if any(map(_MAY_REPLACE_A_MACRO.search, self.sources.values())):
            return {name: assertions.with_standard_macros(data) for name, data in sources.items()}
        return sources

    def _as_integration_tests(self) -> Files:
        manifest = self.project.manifest
        assert manifest
        library: Files = {}
        options: list[str] = []
        if manifest.library_root in self.files:
            library = self._required(self.project.compile_library(self.files))
            options += (f"--extern={manifest.library}={made}" for made in library)
        if any(b"CARGO_BIN_EXE_" in source for source in self.repairs.sources.values()):
            self._compile_binaries(library, options)
        options += ["--crate-name=suite_tests", "--cap-lints=allow"]
        return self._with_repairs(self.files | library, self.suite.file, options)

    def _compile_binaries(self, library: Files, options: list[str]) -> None:
        for name, root in self.project.binaries(self.files).items():
            made = f"archie-bin-{name}" + (".exe" if os.name == "nt" else "")
            own = [*options, f"--crate-name={name.replace('-', '_')}"]
            self.binaries |= self._required(
                self.project.compile(self.files | library, root, made, own)
            )
            self.project.variables[f"CARGO_BIN_EXE_{name}"] = f"./{made}"

    def _as_child_module(self) -> Files:
        files = dict(self.files)
        for name, source in self.sources.items():
            files[name] = with_warnings_allowed(without_own_tests(source))
        root = self._crate_root()
        path = self._path_to_suite()
        # An attribute that is left open at the end of the file falls on the constant.
        module = f"\nconst _: () = (); #[path = {json.dumps(path, ensure_ascii=False)}] "
        files[self.file] += f"{module}#[allow(unused)] mod {self.tag};\n".encode()
        self.repairs.sources[self.suite.file] += b"\nuse super::*;\n"
        self.prefix = "::".join([*module_files(self.files, root)[self.file], self.tag, ""])
        return self._with_repairs(files, root, ["--crate-name=program"])

    def _path_to_suite(self) -> str:
        return posixpath.relpath(self.suite.file, posixpath.dirname(self.file) or ".")

    def _crate_root(self) -> str:
        if not (manifest := self.project.manifest):
            return self.file
        roots = [manifest.library_root, *self.project.binaries(self.files).values()]
        holders = (r for r in roots if r in self.files and self.file in module_files(self.files, r))
        return next(holders, self.file)

    def _with_repairs(self, files: Files, root: str, options: list[str]) -> Files:
        def compile_in(edition: str) -> Compilation:
            laid = files | self.repairs.sources
            laid[root] += self._own_tests()
            return self.project.compile(
                laid, root, toolchain.PROGRAM, ["--test", *options], edition
            )

        edition, *later = self.project.editions
        done = compile_in(edition)
        asks_for_later = any(EDITIONS[1] in error.message for error in done.errors)
        if later and (asks_for_later or self._is_program_at_fault(done)):
            again = compile_in(later[0])
            if asks_for_later or not self._is_program_at_fault(again):
                edition, done = later[0], again
        for _ in range(_MOST_REPAIRS):
            if done.made or self._is_program_at_fault(done) or not self.repairs.mend(done.errors):
                break
            done = compile_in(edition)
        if self._is_program_at_fault(done):
            own = [error for error in done.errors if not self.repairs.is_in_suite(error)]
            done = msgspec.structs.replace(done, errors=own)
        return self._required(done)

    def _is_program_at_fault(self, done: Compilation) -> bool:
        return any(error.spans and not self.repairs.is_in_suite(error) for error in done.errors)

    def _own_tests(self) -> bytes:
        runtime, token = f"{self.tag}_runtime", f"{self.tag}_token"
        harness = f"extern crate {toolchain.HARNESS};" if toolchain.find().has_harness else ""
        return (
            f"\nextern crate archie_runtime as {runtime}; {harness} "
            f"static {token}: {runtime}::Token = {runtime}::Token::new(); "
            f"#[test] fn {self.first}() {{ {token}.begin() }} "
            f"#[test] fn {self.last}() {{ {token}.end() }}\n"
        ).encode()

    def _required(self, done: Compilation) -> Files:
        if done.made:
            return done.made
        if not any(error.spans for error in done.errors):
            self._check_toolchain()
        failure = load_failure(done, self.files | self.repairs.sources)
        raise NotBuilt(msgspec.structs.replace(failure, message=self._plainly(failure.message)))

    def _check_toolchain(self) -> None:
        """An error with no place in any file may be none of the student's doing."""
        options = ["--test", "--crate-name=program", "--cap-lints=allow"]
        done = self.project.compile({"a.rs": self._own_tests()}, "a.rs", toolchain.PROGRAM, options)
        if not done.made:
            said = "".join(error.rendered for error in done.errors) or done.finished.errors
            raise toolchain.cannot_build(said)

    def _plainly(self, message: str) -> str:
        roundabout = posixpath.join(posixpath.dirname(self.file), self._path_to_suite())
        message = message.replace(roundabout, self.suite.file)
        return message.replace(f"{self.tag}::", "").replace(self.tag, "tests")

    def _plan(self) -> dict[str, Any]:
        """All that `scripts/run_tests.py` is told. `errors` have a line and an event each."""
        repairs, suite = self.repairs, self.suite
        return {
            "program": toolchain.PROGRAM,
            "environment": self.project.variables,
            "prefix": self.prefix,
            "first": self.first,
            "last": self.last,
            "suite": suite.file,
            "suite_files": list(self.modules),
            "lines": _lines_of_tests(suite.source),
            "expected_first": assertions.lines_with_expected_first(suite.source),
            "errors": self._described_errors(),
            "removed": repairs.removed,
            "lost_macro": repairs.lost_macro,
            "unlistable": self._why_unlistable(),
            "suspicion": tricks.suspicion(self._own_sources(), self.modules),
        }

    def _own_sources(self) -> Files:
        """Neither the instructor's files, nor a student's own tests that are never compiled."""
        return {
            name: without_own_tests(source)
            for name, source in self.sources.items()
            if name == self.file or (name not in self.suite.files and self._is_named(name))
        }

    def _is_named(self, file: str) -> bool:
        stem = posixpath.basename(file.removesuffix(".rs").removesuffix("/mod"))
        if stem in ("lib", "main"):
            return True
        return any(stem.encode() in data for name, data in self.sources.items() if name != file)

    def _described_errors(self) -> list[Any]:
        if not self.repairs.errors:
            return []
        declared = Declarations(syntax.parse(self.files[self.file]), self.file, self.files)
        names = [name.rpartition(".")[2] for name in (*declared.functions, *declared.types)]
        return [
            (each.line if each.file == self.suite.file else 0, self._event(each, names))
            for each in self.repairs.errors
        ]

    def _event(self, found: SuiteError, declared: list[str]) -> Any:
        is_unknown = found.error.code in _UNKNOWN_NAME_CODES and found.subject
        mention = re.compile(rb"\b%b\b" % found.subject.encode())
        is_unwritten = not any(map(mention.search, self._own_sources().values()))
        if is_unknown and is_unwritten:
            return msgspec.to_builtins(Missing(found.subject, tuple(declared)))
        return self._as_raised(found, ())

    def _as_raised(self, found: SuiteError, trace: tuple[Frame, ...]) -> Any:
        message = self._plainly(found.error.rendered).strip()
        return msgspec.to_builtins(Raised("", message, trace, cause="malformed"))

    def _why_unlistable(self) -> Any:
        """An error that no listed test would tell of. Only an instructor's files are listed."""
        repairs = self.repairs
        if self.prefix and (copy := _copied_function(self.suite.source, self.files[self.file])):
            message = (
                f"it defines `{copy.name}` as the program does, so no student's would be called"
            )
            message += "; rename it, or put the tests in a `#[cfg(test)]` module"
            return msgspec.to_builtins(Raised("", message, (Frame(self.suite.file, copy.line),)))
        if repairs.lost_macro is None and (repairs.has_cost_a_function or not repairs.errors):
            return None
        found = repairs.errors[repairs.lost_macro or 0]
        return self._as_raised(found, (Frame(found.file, found.line),))


def _copied_function(suite: bytes, program: bytes) -> SourceItem | None:
    def functions(source: bytes) -> list[SourceItem]:
        items = (item for item in outline(source) if item.node.type == "function_item")
        return [item for item in items if not (item.modules or item.is_only_for_tests)]

    names = {item.name for item in functions(program)}
    return next((item for item in functions(suite) if item.name in names), None)


def _lines_of_tests(source: bytes) -> dict[str, tuple[int, int]]:
    """By name. A word that a macro is given may become a test's name, and stands after a `!`."""
    lines = {}
    for item in outline(source):
        if item.is_test:
            lines[item.path] = item.lines
            lines["::".join([*item.modules, f"!{item.name}"])] = item.lines
        elif item.is_macro_call:
            for word in words(item.node):
                lines.setdefault("::".join([*item.modules, f"!{word}"]), item.lines)
    return lines
