"""Racket's suites: test-engine's `check-` forms, and rackunit. `worker/suites.rkt` runs them."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.languages.base import Built, Tools
from grader.languages.racket import LANGUAGE, toolchain
from grader.languages.racket.analysis.syntax import symbols_in
from grader.languages.racket.suites import cutting, helpers, names, one_test
from grader.languages.racket.suites.text import forms_if_readable
from grader.languages.suites import Suites, Unsuitable
from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.model.suites import Suite, SuiteTest
from grader.sandbox.base import Runtime

_NAMES_FILE = "archie-names.json"
_ALWAYS_INSTALLED = re.compile(r"racket|racket/(base|list|class|string)|rackunit(/text-ui)?")
_WAYS_INTO_THE_WORKER = {"ffi/unsafe", "ffi/unsafe/vm", "module->namespace"}
_FIND_LIBRARIES = """
(for ([name (current-command-line-arguments)])
  (with-handlers ([exn:fail? (lambda (_) (displayln name))])
    (module-declared? (string->symbol name) #t)))
"""


class RacketSuites(Suites):
    def read(self, path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
        source = LANGUAGE.clean(path.read_bytes())
        file = posixpath.join(_folder_of(path, source, programs), path.name)
        if file in programs:
            help = "move the tests to a file of their own"
            raise Unsuitable(f"{file} is the file that students write, so it is no suite", help)
        files = {file: source}
        pending = [(file, path)]
        while pending:
            name, place = pending.pop()
            for written, helper in _required_files(name, files[name]):
                found = place.parent / written
                if helper not in {*files, *programs, *provided} and found.is_file():
                    if helper.startswith("../"):
                        help = "move it beside the suite, or list it under `provided`"
                        raise Unsuitable(f"{name} requires {written}, outside its folder", help)
                    files[helper] = LANGUAGE.clean(found.read_bytes())
                    pending.append((helper, found))
        return Suite(LANGUAGE.name, file, files)

    def from_block(self, code: str, name: str, program: str) -> Suite:
        file = posixpath.join(posixpath.dirname(program), f"{name}-test.rkt")
        return Suite(LANGUAGE.name, file, {file: code.encode()})

    def for_reference(self, suite: Suite, reference: Files, program: str) -> Suite:
        for name, source in suite.files.items():
            if name != suite.file and source == reference[program]:
                reason = f"{suite.file} requires {name}, which is the solution"
                raise Unsuitable(reason, f"make it require {posixpath.basename(program)}")
        # A student's copy of a file of the reference's is what the suite should meet.
        files = {
            n: data for n, data in suite.files.items() if n == suite.file or n not in reference
        }
        offered = names.offered(
            forms_if_readable(reference[program]), only_provided=_requires(suite, program)
        )
        return _with_names_in_use(replace(suite, files=files), offered)

    def is_suite(self, source: bytes) -> bool:
        """A file that checks only its own functions is a program, with its author's tests."""
        forms = forms_if_readable(source)
        tests = [part for form in forms for part in form.walk() if names.is_test(part)]
        own = {name for form in forms for name in names.defined_by(form)}
        subjects = {test.rest[0].head for test in tests if test.rest} - {""}
        has_files = any(path.startswith('"') for path in names.required(forms))
        return bool(tests) and (has_files or not subjects or not subjects <= own)

    def without(self, suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
        source = cutting.without_lines(suite.source, {test.line for test in hidden})
        visible = replace(suite, files=suite.files | {suite.file: source})
        visible = replace(visible, files=helpers.without_unused_helpers(visible))
        if suite.program_names is None:
            return visible
        return _with_names_in_use(visible, suite.program_names)

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.runtime(for_suites=True)

    def check_installed(
        self, suite: Suite, provided: Files, packages: tuple[str, ...], tools: Tools
    ) -> None:
        paths = {
            p for data in suite.files.values() for p in names.required(forms_if_readable(data))
        }
        collection = suite.file.partition("/")[0]
        libraries = sorted(
            path
            for path in paths
            if not (path.startswith('"') or _ALWAYS_INSTALLED.fullmatch(path))
            and path.partition("/")[0] not in (collection, "spd", "2htdp")
        )
        if not libraries:
            return
        racket = toolchain.find(), "-U", "-n", "-l", "racket/base"
        done = tools.run([*racket, "-e", _FIND_LIBRARIES, "--", *libraries], {})
        if lacking := done.output.split():
            raise GraderFault(
                f"{suite.file} requires {lacking[0]}, which this machine's Racket cannot load\n"
                "  help: install its package with `raco pkg install --scope installation`"
            )

    def build(self, files: Files, file: str, suite: Suite, tools: Tools) -> Built:
        # Racket would load a student's compiled code in the place of a helper's source.
        own = {name: data for name, data in files.items() if not name.endswith(".zo")}
        listed = {_NAMES_FILE: msgspec.json.encode(suite.program_names)}
        return Built(own | suite.files | listed, reloads=True)

    def suspicions(self, files: Files, file: str, suite: Suite) -> list[str]:
        return [
            f"{name} uses {way}, with which a program can write its own verdicts"
            for name, source in files.items()
            if name.endswith(LANGUAGE.suffix) and name not in suite.files
            for way in sorted(_WAYS_INTO_THE_WORKER)
            if way.encode() in source and way in symbols_in(forms_if_readable(source))
        ]

    def command(self, suite: Suite, test: SuiteTest, program: str) -> str:
        """A suite that does not require the program has no command, but its check can be pasted."""
        if not _requires(suite, program):
            return one_test.to_paste(suite, test)
        is_collection = program not in (
            name for _, name in _required_files(suite.file, suite.source)
        )
        command = one_test.command(suite, test)
        return f'(export PLTCOLLECTS="$PWD:"; {command})' if is_collection else command


def _with_names_in_use(suite: Suite, offered: Collection[str]) -> Suite:
    used = set(symbols_in(forms_if_readable(suite.source)))
    return replace(suite, program_names=tuple(sorted(used.intersection(offered))))


def _required_files(file: str, source: bytes) -> Iterator[tuple[str, str]]:
    """Each as it is written, and by its path from the working folder."""
    for path in names.required(forms_if_readable(source)):
        if path.startswith('"'):
            written = path.strip('"')
            yield written, posixpath.normpath(posixpath.join(posixpath.dirname(file), written))


def _requires(suite: Suite, program: str) -> bool:
    by_path = (name for _, name in _required_files(suite.file, suite.source))
    by_collection = (f"{path}.rkt" for path in names.required(forms_if_readable(suite.source)))
    return program in {*by_path, *by_collection}


def _folder_of(path: Path, source: bytes, programs: Collection[str]) -> str:
    """Where a suite must lie, for its `require` to reach the student's file."""
    for written in names.required(forms_if_readable(source)):
        for program in sorted(programs):
            collection = program.partition("/")[0]
            if "/" in program and written.partition("/")[0] == collection:
                return collection
            parts = posixpath.normpath(written.strip('"')).split("/")
            levels = parts.count("..")
            inner = "/".join(parts[levels:])
            if f"/{program}".endswith(f"/{inner}"):
                own_folders = path.resolve().parent.parts[-levels:] if levels else ()
                return posixpath.join(program.removesuffix(inner), *own_folders).rstrip("/")
    return ""


SUITES = RacketSuites()
