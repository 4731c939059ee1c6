"""Rust's suites: `#[test]`s, compiled by `rustc --test` and run by its own harness."""

import posixpath
import shlex
from collections.abc import Collection, Sequence
from pathlib import Path

from grader.languages.base import Built, Tools
from grader.languages.rust import toolchain
from grader.languages.rust.compiler import CompilerStopped
from grader.languages.rust.manifest import MANIFEST
from grader.languages.rust.suites import cutting, reading
from grader.languages.rust.suites.building import NotBuilt, SuiteBuild
from grader.languages.rust.suites.project import Project
from grader.languages.suites import Suites, Unsuitable
from grader.model.observations import DoesNotLoad
from grader.model.spec import Files
from grader.model.suites import Suite, SuiteTest
from grader.sandbox.base import Runtime


class RustSuites(Suites):
    project_files = (MANIFEST,)

    def read(self, path: Path, programs: Collection[str], provided: Collection[str]) -> Suite:
        return reading.read_suite(path, programs, provided)

    def from_block(self, code: str, name: str, program: str) -> Suite:
        is_in_project = program.startswith("src/")
        file = f"{reading.TESTS_FOLDER}{name}.rs" if is_in_project else f"{name}_tests.rs"
        return Suite("rust", file, {file: code.encode()})

    def is_suite(self, source: bytes) -> bool:
        return reading.holds_tests(source)

    def without(self, suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
        return cutting.without_tests(suite, hidden)

    def runtime(self, packages: tuple[str, ...]) -> Runtime:
        return toolchain.find().runtime()

    def check_installed(
        self, suite: Suite, provided: Files, packages: tuple[str, ...], tools: Tools
    ) -> None:
        if MANIFEST in provided and "build.rs" in provided:
            help = "run it yourself, and provide the files that it writes"
            raise Unsuitable("the project has a build.rs, and I run none but those of crates", help)
        Project(provided, tools)

    def build(self, files: Files, file: str, suite: Suite, tools: Tools) -> Built | DoesNotLoad:
        try:
            return SuiteBuild(files, file, suite, tools).run()
        except NotBuilt as not_built:
            return not_built.failure
        except CompilerStopped as stopped:
            return stopped.failure
        except RecursionError:
            return DoesNotLoad("", "its modules are nested too deeply for me to follow")

    def command(self, suite: Suite, test: SuiteTest, program: str) -> str:
        choice = "--include-ignored --exact"
        if suite.file.startswith(reading.TESTS_FOLDER):
            target = posixpath.basename(suite.file.removesuffix(".rs").removesuffix("/main"))
            return f"cargo test --test {shlex.quote(target)} -- {choice} {shlex.quote(test.name)}"
        module = shlex.quote(f'mod suite {{ use super::*; include!("{suite.file}"); }}')
        return (
            f"(cat {shlex.quote(program)}; echo; echo {module}) > one_test.rs && "
            f"rustc --edition 2021 --test one_test.rs && "
            f"./one_test {choice} {shlex.quote(f'suite::{test.name}')}"
        )
