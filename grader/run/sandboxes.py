"""The sandboxes of one runner: one for each language, opened when it is first needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader import languages
from grader.model.errors import GraderFault, InputError
from grader.model.spec import Spec
from grader.model.suites import Suite
from grader.sandbox import exposure, open_sandbox
from grader.sandbox.base import Level, Runtime, Sandbox
from grader.storage.log import Log

_log = Log(__name__)


class SandboxPool:
    """A `Sandbox` is the runner's transport. These reach their workers through pipes."""

    def __init__(self, level: Level, packages: tuple[str, ...] = ()) -> None:
        self.level = level
        self.packages = packages
        self._open: dict[Runtime, Sandbox] = {}
        self._by_use: dict[tuple[str, bool, tuple[str, ...]], Sandbox] = {}
        self._bare: dict[str, Sandbox] = {}

    def get(self, language: str, suite: Suite | None = None) -> Sandbox:
        """A language's suites may need another runtime than its plain programs do."""
        own = languages.get(language)
        suites = own.suites() if suite else None
        frameworks = suites.frameworks(suite) if suite and suites else ()
        use = language, bool(suite), frameworks
        if use not in self._by_use:
            runtime = (suites or own).runtime((*self.packages, *frameworks))
            self._by_use[use] = self._opened(runtime, language)
        return self._by_use[use]

    def get_bare(self, language: str) -> Sandbox:
        if language not in self._bare:
            self._bare[language] = self._opened(languages.get(language).bare_runtime(), language)
        return self._bare[language]

    def _opened(self, runtime: Runtime, language: str) -> Sandbox:
        if runtime not in self._open:
            _log.debug("opening a %s sandbox for %s", self.level, language)
            self._open[runtime] = open_sandbox(self.level, runtime)
        return self._open[runtime]

    def adopt(self, runtime: Runtime, opened: Sandbox) -> None:
        self._open[runtime] = opened

    def shortage(self) -> str:
        """What the host lacks of the room that programs are promised, if it lacks anything."""
        return next(filter(None, (sandbox.shortage() for sandbox in self._open.values())), "")

    def close(self) -> None:
        self._by_use.clear()
        self._bare.clear()
        while self._open:
            self._open.popitem()[1].close()

    def check_packages(self, spec_languages: Sequence[str]) -> None:
        """A package that is not installed would fail a whole class, so it stops the run at once."""
        if self.packages:
            for name in spec_languages:
                languages.get(name).check_packages(self.packages)

    def check_private(self, spec: Spec, *paths: Path) -> None:
        """Refuse to grade with an answer key or a class's work where programs could read it."""
        if self.level == "limits":
            return
        for runtime in self._installed(spec):
            for path in paths:
                if folder := exposure(path, runtime):
                    raise InputError(
                        f"{path}: students' programs could read this, as they need {folder} to run"
                        "\n  help: move it out of that folder, or install `packages` somewhere else"
                    )

    def _installed(self, spec: Spec) -> Iterator[Runtime]:
        tested = {each.suite.language for o in spec.objectives for each in o.selections}
        for name in spec.languages:
            # A toolchain that is missing runs no program, and so lets none read anything.
            with suppress(GraderFault):
                yield languages.get(name).runtime(self.packages)
                if name in tested and (suites := languages.get(name).suites()):
                    yield suites.runtime(self.packages)
