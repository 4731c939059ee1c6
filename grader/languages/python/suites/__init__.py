"""pytest, unittest and doctest. This part reads and prepares a suite; `worker/suites/` runs it."""

import builtins
import re
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.languages.base import Built, Tools
from grader.languages.python import toolchain
from grader.languages.python.suites import docstrings, layout, reading, screening, skips, sources
from grader.languages.suites import Suites
from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.model.suites import NAME_SEPARATOR, Suite, SuiteTest
from grader.sandbox.base import Runtime

_TESTS = re.compile(rb"(?m)^(?:[ \t]*(?:async )?def test\w*\(|class \w+\(.*TestCase\b)")
_DEFINED = re.compile(rb"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=)")
_FRAMEWORK_IMPORT = re.compile(rb"(?m)^(?:import|from) (?:unittest|pytest|gradescope_utils)\b")
_CHECKS = re.compile(rb"assert|pytest|unittest")


class PythonSuites(Suites):
    answers_control_test = True

    def read(self, path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
        return reading.read(path, programs, provided)

    def from_block(self, code: str, name: str, program: str) -> Suite:
        file = f"test_{name}.py"
        sources.parse(code.encode(), file)
        return Suite("python", file, {file: code.encode()})

    def for_reference(self, suite: Suite, reference: Files, program: str) -> Suite:
        text = b"\n".join(data for name, data in reference.items() if name.endswith(".py"))
        defined = {(function or value).decode() for function, value in _DEFINED.findall(text)}
        names = defined.intersection(dir(builtins))
        return replace(suite, program_names=tuple(sorted(names)))

    def from_docstrings(self, reference: bytes, names: Sequence[str], program: str) -> Suite:
        return docstrings.suite_of(reference, names, program)

    def is_suite(self, source: bytes) -> bool:
        return bool(_TESTS.search(source) and _CHECKS.search(source)) and sources.has_tests(source)

    def is_helper(self, source: bytes) -> bool:
        return bool(_FRAMEWORK_IMPORT.search(source))

    def without(self, suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
        from grader.languages.python.suites.cutting import without

        return without(suite, hidden)

    def refuse_shared_data(self, visible: Suite, hidden: Suite, tests: Sequence[SuiteTest]) -> None:
        from grader.languages.python.suites.shared_data import refuse_shared_data

        refuse_shared_data(visible, hidden, tests)

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.suite_runtime(packages)

    def frameworks(self, suite: Suite) -> tuple[str, ...]:
        framework = sources.framework_of(suite.source, reading.has_conftest(suite))
        helpers = (data for name, data in suite.files.items() if name.endswith(".py"))
        uses_pytest = framework == "pytest" or any(b"pytest" in data for data in helpers)
        return ("pytest",) if uses_pytest else ()

    def check_imports(self, suite: Suite, beside: Collection[str], *, is_tried: bool) -> None:
        wanted = reading.imported_packages(suite, beside, within_functions=not is_tried)
        for package, file in wanted.items():
            if not toolchain.is_installed(package):
                raise GraderFault(
                    f"{file} imports `{package}`, which is not installed\n"
                    f"  help: install it beside ARCHIE, with `python -m pip install {package}`; "
                    "if it is a file, put it beside the suite, or in the reference"
                )

    def packages(self, suite: Suite, beside: Collection[str]) -> list[str]:
        return list(filter(toolchain.is_installed, reading.mentioned_packages(suite, beside)))

    def untouchable_program(self) -> bytes:
        return skips.UNTOUCHABLE_PROGRAM

    def is_always_skipped(self, suite: Suite, test: SuiteTest) -> bool:
        path = test.name.partition("[")[0].split(NAME_SEPARATOR)
        return skips.is_always_skipped(sources.parse(suite.source, suite.file), path)

    def build(self, files: Files, file: str, suite: Suite, tools: Tools) -> Built:
        return Built(layout.lay_out(files, file, suite))

    def suspicions(self, files: Files, file: str, suite: Suite) -> list[str]:
        own = {name: data for name, data in files.items() if name not in suite.files}
        return screening.suspicions(own | {file: files[file]}, file)

    def command(self, suite: Suite, test: SuiteTest, program: str) -> str:
        framework = sources.framework_of(suite.source, reading.has_conftest(suite))
        if framework == "doctest":
            return shlex.join(["python", suite.file, test.name])
        if framework == "pytest":
            return f"python -m pytest {_quoted(suite.file + NAME_SEPARATOR + test.name)}"
        name = test.name.partition("[")[0].replace(NAME_SEPARATOR, ".")
        # Under -b, a suite can read back what was printed, as it can here.
        return f"python -m unittest -b {_quoted(f'{sources.module_name(suite.file)}.{name}')}"


def _quoted(word: str) -> str:
    """Double quotes work in every shell, where the word allows them."""
    if re.fullmatch(r"[\w./:-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`\\!%]', word) else f'"{word}"'


SUITES = PythonSuites()
