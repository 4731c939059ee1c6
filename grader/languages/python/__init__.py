"""Python, run by the same interpreter as ARCHIE itself."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.languages.base import Built, Language, Tools
from grader.languages.python import toolchain
from grader.languages.python.requests import plain_calls
from grader.model.cases import Steps
from grader.model.interface import Interface
from grader.model.notebooks import is_from_notebook, is_notebook
from grader.model.results import Note
from grader.model.spec import Files
from grader.model.values import Char, Symbol, Value
from grader.sandbox.base import Runtime
from grader.storage.text import decode_text, encoding_of

if TYPE_CHECKING:
    from grader.languages.analysis import Analyser, Run
    from grader.languages.hints import Hints
    from grader.languages.instrumentation import Instrumentation
    from grader.languages.python.notation import PythonNotation
    from grader.languages.suites import Suites
    from grader.languages.tracing import Tracing

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")


class Python(Language):
    """Most of its modules are imported when they are needed, so that its sandbox starts sooner."""

    name = "python"
    title = "Python"
    suffix = ".py"
    comment = "#"
    defines = r"(?:def|class)\s+"
    has_notebooks = True
    has_instrumentation = True

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.runtime(packages)

    def bare_runtime(self) -> Runtime:
        return toolchain.bare_runtime()

    def check_packages(self, packages: tuple[str, ...]) -> None:
        toolchain.runtime(packages)

    def clean(self, source: bytes) -> bytes:
        if encoding_of(source) == "cp1252" and (declared := _CODING.match(source)):
            with suppress(LookupError, ValueError):
                source = source.decode(declared[1].decode()).encode()
        text = decode_text(source)
        if is_notebook(text):
            from grader.languages.python import notebook

            text = notebook.as_source(text)
        return text.encode()

    def build(self, files: Files, file: str, interface: Interface, tools: Tools) -> Built:
        from grader.languages.python.tidiness import is_tidy, may_print

        reloads = is_tidy(files)
        holds = reloads and not may_print(files[file])
        is_bare = not any(b"import" in data for data in files.values())
        return Built(files, reloads=reloads, holds=holds, is_bare=is_bare)

    def notation(self, interface: Interface, file: str, source: bytes) -> "PythonNotation":
        from grader.languages.python.notation import PythonNotation

        seeded = b"random" in source and bool(re.search(rb"(import|from) +random\b", source))
        return PythonNotation(file, seeded=seeded, has_fractions=b"Fraction" in source)

    def lower(self, value: Value) -> Value:
        return value.text if isinstance(value, Symbol | Char) else value

    def quick_request(self, cases: Sequence[Steps]) -> bytes | None:
        return plain_calls(cases)

    def starter(self, interface: Interface) -> str:
        from grader.languages.python import starter

        return starter.write(interface)

    def suites(self) -> "Suites":
        from grader.languages.python.suites import SUITES

        return SUITES

    def analyser(self) -> "Analyser":
        from grader.languages.python import analysis

        return analysis

    def hints(self) -> "Hints":
        from grader.languages.python import hints

        return hints

    def tracing(self) -> "Tracing":
        from grader.languages.python import tracing

        return tracing

    def advice(self, files: Files, file: str, run: "Run") -> list[Note]:
        if not is_from_notebook(files[file]):
            return []
        from grader.languages.python import notebook

        return notebook.left_out(file, files[file])

    def test_files(self, file: str) -> tuple[str, ...]:
        folder, stem = posixpath.split(file.removesuffix(".py"))
        names = f"test_{stem}.py", f"{stem}_test.py", f"{stem}_tests.py", "tests.py"
        return tuple(posixpath.join(folder, name) for name in names)

    def instrumentation(self) -> "Instrumentation":
        from grader.languages.python.instrumentation import PythonInstrumentation

        return PythonInstrumentation()

    def declared_interface(self, source: bytes) -> Interface:
        from grader.languages.python.annotations import read

        return read(source)

    def sample(self) -> dict[str, str]:
        right = (
            "def count_above(items: list[int], limit: int) -> int:\n"
            "    return len([item for item in items if item > limit])\n"
        )
        return {"right": right, "wrong": right.replace("item > limit", "item >= limit")}


LANGUAGE = Python()
