"""Rust: each file is compiled, with a driver made for its signatures, into its own worker."""

from __future__ import annotations

from typing import TYPE_CHECKING

from grader.languages.base import Language
from grader.model.observations import Crashed, OutOfMemory, Raised
from grader.model.values import Char, List, Symbol, Tuple

if TYPE_CHECKING:
    from collections.abc import Collection

    from grader.languages.analysis import Analyser
    from grader.languages.base import Built, ExactSignatures, Notation, Tools
    from grader.languages.hints import Hints
    from grader.languages.suites import Suites
    from grader.model.cases import Steps
    from grader.model.interface import Interface
    from grader.model.observations import DoesNotLoad, Event
    from grader.model.spec import Files
    from grader.model.values import Value
    from grader.sandbox.base import Runtime


class Rust(Language):
    """Its modules are imported when they are needed, so that Python's users do not pay for them."""

    name = "rust"
    title = "Rust"
    suffix = ".rs"
    comment = "//"
    defines = r"(?:pub\S*\s+)?(?:fn|struct)\s+"
    needs_interface = True
    has_results = True

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        from grader.languages.rust import toolchain

        return toolchain.find().runtime()

    def is_project_file(self, name: str, provided: Collection[str]) -> bool:
        is_vendored = name.startswith("vendor/") and "Cargo.toml" in provided
        return is_vendored or name == "Cargo.toml"

    def build(
        self, files: Files, file: str, interface: Interface, tools: Tools
    ) -> Built | DoesNotLoad:
        from grader.languages.rust import building

        return building.build(files, file, interface, tools)

    def explain(self, crash: Crashed) -> Event:
        if crash.status and "has overflowed its stack" in crash.errors:
            return Raised("fatal runtime error", "stack overflow", cause="recursion")
        if crash.status and "memory allocation of " in crash.errors:
            return OutOfMemory()
        return crash

    def notation(self, interface: Interface, file: str, source: bytes) -> Notation:
        from grader.languages.rust.notation import RustNotation

        return RustNotation(interface, file, source)

    def lower(self, value: Value) -> Value:
        # A `Vec` may stand for a tuple and an array for either, so a worker sends both as lists.
        if isinstance(value, Tuple):
            return List(value.items)
        return value.text if isinstance(value, Symbol | Char) else value

    def adapt(self, steps: Steps, interface: Interface) -> Steps:
        from grader.languages.rust import adapting

        return adapting.adapt(steps, interface)

    def starter(self, interface: Interface) -> str:
        from grader.languages.rust import starter

        return starter.write(interface)

    def hints(self) -> Hints:
        from grader.languages.rust import hints

        return hints

    def suites(self) -> Suites:
        from grader.languages.rust.suites import RustSuites

        return RustSuites()

    def analyser(self) -> Analyser:
        from grader.languages.rust import analysis

        return analysis

    def declared_interface(self, source: bytes) -> Interface:
        from grader.languages.rust.signatures import read

        return read(source)

    def read_signatures(self, source: str, interface: Interface) -> ExactSignatures:
        from grader.languages.rust.exact import checking

        return checking.check(source, interface)

    def sample(self) -> dict[str, str]:
        right = (
            "fn count_above(items: &[i64], limit: i64) -> usize {\n"
            "    items.iter().filter(|&&item| item > limit).count()\n"
            "}\n"
        )
        return {"right": right, "wrong": right.replace("item > limit", "item >= limit")}


LANGUAGE = Rust()
