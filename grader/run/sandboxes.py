"""The sandboxes of one runner: one for each language, opened when it is first needed."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader import languages
from grader.model.errors import GraderFault, InputError
from grader.sandbox import exposure, open_sandbox
from grader.sandbox.base import Level, Runtime, Sandbox

_log = logging.getLogger(__name__)


class SandboxPool:
    """A `Sandbox` is the runner's transport. These reach their workers through pipes."""

    def __init__(self, level: Level, packages: tuple[str, ...] = ()) -> None:
        self.level = level
        self.packages = packages
        self._open: dict[str, Sandbox] = {}

    def get(self, language: str) -> Sandbox:
        if language not in self._open:
            _log.debug("opening a %s sandbox for %s", self.level, language)
            runtime = languages.get(language).runtime(self.packages)
            self._open[language] = open_sandbox(self.level, runtime)
        return self._open[language]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def check_packages(self, spec_languages: Sequence[str]) -> None:
        """A package that is not installed would fail a whole class, so it stops the run at once."""
        if self.packages:
            for name in spec_languages:
                languages.get(name).check_packages(self.packages)

    def check_private(self, spec_languages: Sequence[str], *paths: Path) -> None:
        """Refuse to grade with an answer key or a class's work where programs could read it."""
        if self.level == "limits":
            return
        for runtime in self._installed(spec_languages):
            for path in paths:
                if folder := exposure(path, runtime):
                    raise InputError(
                        f"{path}: students' programs could read this, as they need {folder} to run"
                        "\n  help: move it out of that folder, or install `packages` somewhere else"
                    )

    def _installed(self, spec_languages: Sequence[str]) -> Iterator[Runtime]:
        for name in spec_languages:
            # A toolchain that is missing runs no program, and so lets none read anything.
            with suppress(GraderFault):
                yield languages.get(name).runtime(self.packages)
