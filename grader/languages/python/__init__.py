"""Python, run by the same interpreter as ARCHIE itself."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.languages.base import Built, Language, Tools
from grader.languages.python import notebook, starter, toolchain
from grader.languages.python.notation import PythonNotation
from grader.model.interface import Interface
from grader.model.spec import Files
from grader.model.values import Char, Symbol, Value
from grader.sandbox.base import Runtime
from grader.storage.text import decode_text, encoding_of

if TYPE_CHECKING:
    from grader.languages.analysis import Analyser
    from grader.languages.hints import Hints
    from grader.languages.instrumentation import Instrumentation

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
# Using these leaves nothing behind that a fresh load would meet.
_TIDY = b"""__future__ abc bisect cmath collections copy dataclasses datetime doctest enum fractions
functools heapq itertools json math numbers operator pytest random re statistics string sys time
typing unittest""".split()
_IMPORT = re.compile(rb"\bfrom +([\w.]+) +import\b|\bimport +([\w., ]+)")
_UNTIDY = re.compile(
    rb"\b(?:(?:open|exec|setattr) *\(|__(?:builtins|del|import)__|sys\.(?:set[^r]|modules|path)"
    rb"|(?:%b)\.\w+ *=[^=])" % b"|".join(_TIDY)
)


def _is_tidy(files: Files) -> bool:
    """Whether a program has no way to leave a file, a thread or a changed library behind."""
    for source in (data for name, data in files.items() if name.endswith(".py")):
        names = b" ".join(map(b"".join, _IMPORT.findall(source))).replace(b",", b" ").split()
        others = {name.partition(b".")[0] for name in names}.difference(_TIDY)
        if _UNTIDY.search(source) or any(f"{name.decode()}.py" not in files for name in others):
            return False
    return True


class Python(Language):
    name = "python"
    title = "Python"
    suffix = ".py"
    comment = "#"
    defines = r"(?:def|class)\s+"
    has_notebooks = True
    has_instrumentation = True

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.runtime(packages)

    def check_packages(self, packages: tuple[str, ...]) -> None:
        toolchain.runtime(packages)

    def clean(self, source: bytes) -> bytes:
        if encoding_of(source) == "cp1252" and (declared := _CODING.match(source)):
            with suppress(LookupError, ValueError):
                source = source.decode(declared[1].decode()).encode()
        text = decode_text(source)
        return (notebook.as_source(text) if notebook.is_notebook(text) else text).encode()

    def build(self, files: Files, file: str, interface: Interface, tools: Tools) -> Built:
        return Built(files, reloads=_is_tidy(files))

    def notation(self, interface: Interface, file: str, source: bytes) -> PythonNotation:
        return PythonNotation(file, seeded=bool(re.search(rb"(import|from) +random\b", source)))

    def lower(self, value: Value) -> Value:
        return value.text if isinstance(value, Symbol | Char) else value

    def starter(self, interface: Interface) -> str:
        return starter.write(interface)

    def analyser(self) -> "Analyser":
        from grader.languages.python import analysis

        return analysis

    def hints(self) -> "Hints":
        from grader.languages.python import hints

        return hints

    def instrumentation(self) -> "Instrumentation":
        from grader.languages.python.instrumentation import PythonInstrumentation

        return PythonInstrumentation()

    def sample(self) -> dict[str, str]:
        right = (
            "def count_above(items: list[int], limit: int) -> int:\n"
            "    return len([item for item in items if item > limit])\n"
        )
        return {"right": right, "wrong": right.replace("item > limit", "item >= limit")}


LANGUAGE = Python()
