"""From a download to the marks and reports of a class, grading only what has changed."""

import hashlib
import sqlite3
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import Struct

from grader import languages, sandbox
from grader.bank.build import cached_bank
from grader.classroom.adjustments import Adjustments
from grader.classroom.jobs import cores, grade_here, in_parcels
from grader.classroom.outputs import Outputs
from grader.classroom.state import State
from grader.classroom.summary import summary
from grader.grading.assignment import Assignment, mission_of
from grader.intake.download import Download, open_download
from grader.model.errors import GraderFault, InputError
from grader.model.results import RESULTS_FORMAT, Result, Results
from grader.model.spec import Spec
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.sandbox.base import Level
from grader.spec.identity import identity
from grader.spec.load import load_spec
from grader.storage.cache import cache_folder
from grader.version import __version__


class Options(Struct, frozen=True, kw_only=True):
    out: Path
    jobs: int | None
    language: str | None
    roster: Path | None
    adjustments: Path | None
    scheduler: str | None
    afresh: bool
    no_sandbox: bool
    progress: Callable[[int, int], None]
    say: Callable[[str], None]


def grade_class(path: Path, submissions: Path, options: Options) -> Results:
    spec, out = load_spec(path), options.out
    level = _level(options)
    if options.language and options.language not in spec.languages:
        raise InputError(
            f"{path} is not set in {options.language}; choose {' or '.join(spec.languages)}"
        )
    wanted = [s + languages.get(name).suffix for name in spec.languages for s in spec.stems(name)]
    download = open_download(submissions, wanted=wanted, roster=options.roster)
    if out.resolve().is_relative_to(submissions.resolve()) or out.is_file():
        raise InputError(
            f"{out} cannot hold the reports\n  help: give --out a folder outside {submissions}"
        )
    with Runner(sandbox.strongest() if options.scheduler else level, spec.packages) as runner:
        runner.sandboxes.check_packages(spec.languages)
        runner.sandboxes.check_private(
            spec.languages, path, submissions, options.out, cache_folder()
        )
        assignment = Assignment(spec, cached_bank(spec, runner))
    for problem in (*spec.warnings, *assignment.bank.doubts):
        options.say(f"warning: {problem}")
    try:
        with closing(State(out)) as state:
            outputs = Outputs(out, state, mission_of(spec))
            try:
                return _Run(assignment, download, level, options, outputs).finish()
            finally:
                outputs.discard()
    except (OSError, sqlite3.Error) as error:
        help = "the last good outputs are whole; mend that, and run this again to go on"
        raise GraderFault(f"I could not write to {out}: {error}\n  help: {help}") from error


def _level(options: Options) -> Level:
    """The level at which programs run here, and the weakest at which they may on a cluster."""
    level = "limits" if options.no_sandbox else sandbox.strongest()
    if level != "limits" or options.no_sandbox:
        return level
    if options.scheduler:
        return "landlock"
    raise InputError(
        "This machine offers no sandbox, so programs could reach your files and network.\n"
        f"{sandbox.shortfall()}\n"
        "  help: grade on Linux (a virtual machine will do), where `archie doctor` checks the "
        "guards; or, if you trust these programs, pass --no-sandbox"
    )


class _Run:
    def __init__(
        self,
        assignment: Assignment,
        download: Download,
        level: Level,
        options: Options,
        outputs: Outputs,
    ) -> None:
        self.assignment = assignment
        self.download = download
        self.level = level
        self.options = options
        self.outputs = outputs
        self.state = outputs.state
        self.adjustments = self._read_adjustments(assignment.spec)
        self.results: dict[str, Result] = {}
        self.keys: dict[str, str] = {}
        self.reused = 0

    def _read_adjustments(self, spec: Spec) -> Adjustments:
        """A file that was named once is remembered, so that no regrade drops it."""
        remembered, usual = self.state.note("adjustments"), self.options.out / "adjustments.csv"
        path = self.options.adjustments or (Path(remembered) if remembered else None)
        if not path and not usual.exists():
            return Adjustments()
        from grader.classroom.sheet import read_adjustments

        found = read_adjustments(path or usual, spec, self.download.students)
        if path:
            self.state.set_note("adjustments", str(path.absolute()))
        return found

    def finish(self) -> Results:
        if self.options.afresh:
            self.state.forget_results()
        with closing(self._grade(self._changed())) as graded:
            for result in graded:
                if result.is_settled:
                    self.state.keep(self.keys[result.id], result)
                self._add(result)
        self.state.save()
        results = Results(
            format=RESULTS_FORMAT,
            archie=__version__,
            mission=self.outputs.mission,
            bank=self.assignment.bank.hash,
            sandbox=self.level,
            submissions=tuple(self.results[id] for id in self.keys),
            system=self.download.system,
            unplaced=self.download.unplaced,
        )
        self.outputs.publish(results, self.assignment.bank)
        self.state.forget_results(but=self.keys)
        for line in summary(results, self.outputs.earlier, self.reused, self.options.out):
            self.options.say(line)
        return results

    def _changed(self) -> Iterator[Submission]:
        """The submissions that need grading. The others' results are taken on the way."""
        spec, bank = self.assignment.spec, self.assignment.bank
        setting = f"{identity(spec)} {bank.hash} {self.level} {self.options.language}".encode()
        for submission in self.download:
            key = hashlib.sha256(setting + msgspec.json.encode(submission)).hexdigest()
            self.keys[submission.id] = key
            if result := self.state.result(submission.id, key):
                self.reused += 1
                self._add(result)
            else:
                yield submission

    def _grade(self, submissions: Iterator[Submission]) -> Generator[Result, None, None]:
        options = self.options
        # Small parcels in a small class, so that no core is left with all the slow programs.
        parcels = in_parcels(submissions, min(len(self.download) // 50, 8))
        if options.scheduler:
            from grader.classroom.cluster import grade_there

            return grade_there(
                self.assignment, self.level, parcels, options.language, options.scheduler
            )
        jobs = max(min(options.jobs or cores(), len(self.download)), 1)
        return grade_here(self.assignment, self.level, parcels, options.language, jobs)

    def _add(self, result: Result) -> None:
        def was_for(override: str) -> str:
            # A new override was written while looking at the last run's reports.
            if (digest := self.state.note(override)) is None:
                digest = self.outputs.earlier.get(result.id, result).staff.digest
                self.state.set_note(override, digest)
            return digest

        self.results[result.id] = adjusted = self.adjustments.apply(result, was_for)
        self.outputs.add(adjusted)
        self.options.progress(len(self.results), len(self.download))
