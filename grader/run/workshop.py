"""The sandboxes of one process of ARCHIE: one cell for each language, opened when first needed."""

from collections.abc import Sequence
from pathlib import Path

from grader import languages, sandbox
from grader.languages.base import Finished
from grader.model.cases import Steps
from grader.model.errors import InputError
from grader.model.interface import Interface
from grader.model.observations import Event, TooMuchOutput
from grader.model.spec import Files
from grader.run.meter import SAMPLE_SECONDS, Budget, Meter
from grader.run.session import BUILD_SECONDS, Session, Transcript, batch
from grader.sandbox.base import Cell, Level

BUILD_MEMORY_BYTES = 2 << 30
_BUILD_OUTPUT_BYTES = 8_000_000


class Workshop:
    """A cell runs one process at a time, so close a session before using the next."""

    def __init__(self, level: Level, packages: tuple[str, ...] = ()) -> None:
        self.level = level
        self.packages = packages
        self._cells: dict[str, Cell] = {}

    def __enter__(self) -> "Workshop":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._cells:
            self._cells.popitem()[1].close()

    def cell(self, language: str) -> Cell:
        if language not in self._cells:
            runtime = languages.get(language).runtime(self.packages)
            self._cells[language] = sandbox.open_cell(self.level, runtime)
        return self._cells[language]

    def check_packages(self, spec_languages: Sequence[str]) -> None:
        """A package that is not installed would fail a whole class, so it stops the run at once."""
        if self.packages and languages.DEFAULT in spec_languages:
            languages.get(languages.DEFAULT).runtime(self.packages)

    def check_private(self, *paths: Path) -> None:
        """Refuse to grade with an answer key or a class's work where programs could read it."""
        if self.level == "limits":
            return
        runtime = languages.get(languages.DEFAULT).runtime(self.packages)
        for path in paths:
            if folder := sandbox.exposure(path, runtime):
                raise InputError(
                    f"{path}: students' programs could read this, as they need {folder} to run\n"
                    "  help: move it out of that folder, or install `packages` somewhere else"
                )

    def tools(self, language: str) -> "CellTools":
        return CellTools(self.cell(language))

    def session(self, language: str, files: Files, file: str, interface: Interface) -> Session:
        ours = languages.get(language)
        built = ours.build(files, file, interface, self.tools(language))
        return Session(self.cell(language), ours, built, file, interface)

    def run_once(
        self,
        language: str,
        interface: Interface,
        budget: Budget,
        files: Files,
        file: str,
        cases: Sequence[Steps],
    ) -> list[Transcript]:
        """Load a file in a new worker and run cases, up to one that costs it. Raises Unloadable."""
        session = self.session(language, files, file, interface)
        try:
            return list(session.run(batch(cases, session.language, interface), budget))
        finally:
            session.close()


class CellTools:
    def __init__(self, cell: Cell) -> None:
        self._cell = cell

    def run(self, command: Sequence[str], files: Files, makes: Sequence[str] = ()) -> Finished:
        process = self._cell.start(files, BUILD_MEMORY_BYTES, command)
        meter = Meter(process, Budget(BUILD_SECONDS, BUILD_SECONDS, BUILD_MEMORY_BYTES))
        output, errors = bytearray(), bytearray()
        stopped: Event | None = None
        while not stopped and (received := process.receive(SAMPLE_SECONDS)) is not None:
            output += received[0]
            errors += received[1]
            too_much = len(output) + len(errors) > _BUILD_OUTPUT_BYTES
            stopped = TooMuchOutput(_BUILD_OUTPUT_BYTES) if too_much else meter.broken_limit()
        status = process.stop(gently=not stopped)
        made = {name: data for name in makes if (data := self._cell.collect(name)) is not None}
        texts = output.decode(errors="replace"), errors.decode(errors="replace")
        return Finished(status, *texts, made, stopped)
