"""Python, run by the same interpreter as ARCHIE itself."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from grader.languages.base import Built, Language, Tools
from grader.languages.python import notebook, starter, toolchain
from grader.languages.python.notation import PythonNotation
from grader.model.cases import Steps
from grader.model.interface import Interface
from grader.model.observations import Crashed, Event
from grader.model.spec import Files
from grader.model.storage import decode_text, encoding_of
from grader.model.values import Char, Symbol, Value
from grader.sandbox.base import Runtime

if TYPE_CHECKING:
    from grader.languages.clues import Mentor
    from grader.languages.facts import Reviewer
    from grader.languages.insight import Insight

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


class Python:
    name = "python"
    title = "Python"
    suffix = ".py"
    comment = "#"
    defines = r"(?:def|class)\s+"
    reloads = False
    needs_interface = False

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.runtime(packages)

    def clean(self, source: bytes) -> bytes:
        if encoding_of(source) == "cp1252" and (declared := _CODING.match(source)):
            with suppress(LookupError, ValueError):
                source = source.decode(declared[1].decode()).encode()
        text = decode_text(source)
        return (notebook.as_source(text) if notebook.is_notebook(text) else text).encode()

    def build(self, files: Files, file: str, interface: Interface, tools: Tools) -> Built:
        return Built(files, reloads=_is_tidy(files))

    def explain(self, crash: Crashed) -> Event:
        return crash

    def notation(self, interface: Interface, file: str, source: bytes) -> PythonNotation:
        return PythonNotation(file, seeded=bool(re.search(rb"(import|from) +random\b", source)))

    def lower(self, value: Value) -> Value:
        return value.text if isinstance(value, Symbol | Char) else value

    def adapt(self, steps: Steps, interface: Interface) -> Steps:
        return steps

    def starter(self, interface: Interface) -> str:
        return starter.write(interface)

    def reviewer(self) -> "Reviewer":
        from grader.languages.python import review

        return review

    def mentor(self) -> "Mentor":
        from grader.languages.python import mentor

        return mentor

    def insight(self) -> "Insight":
        from grader.languages.python.insight import PythonInsight

        return PythonInsight()

    def sample(self) -> dict[str, str]:
        right = (
            "def count_above(items: list[int], limit: int) -> int:\n"
            "    return len([item for item in items if item > limit])\n"
        )
        return {"right": right, "wrong": right.replace("item > limit", "item >= limit")}


LANGUAGE: Language = Python()
