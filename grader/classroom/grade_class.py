"""From a download to the marks and reports of a class, grading only what has changed."""

import hashlib
import sqlite3
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader import languages, sandbox
from grader.bank.build import cached_bank
from grader.classroom.adjustments import Adjustments
from grader.classroom.cores import cores
from grader.classroom.head_start import HeadStart
from grader.classroom.jobs import grade_here, in_batches
from grader.classroom.outputs import Outputs
from grader.classroom.staff_changes import StaffChanges
from grader.classroom.staff_inputs import USUAL_ADJUSTMENTS, StaffInputs
from grader.classroom.state import State
from grader.classroom.summary import summary
from grader.grading.assignment import Assignment, mission_of
from grader.intake.download import Download, open_download
from grader.marks.files import MarkFiles
from grader.marks.ledger import Ledger
from grader.model.errors import GraderFault, InputError
from grader.model.results import RESULTS_FORMAT, MarkingBasis, Result, Results
from grader.model.rubric import Rubric
from grader.model.spec import Spec
from grader.model.submissions import Submission
from grader.run.runner import Runner
from grader.sandbox.base import Level
from grader.spec.identity import identity
from grader.spec.load import load_spec
from grader.storage.cache import cache_folder
from grader.storage.log import Log
from grader.version import __version__

_log = Log(__name__)


class Options(Struct, frozen=True, kw_only=True):
    out: Path
    jobs: int | None
    language: str | None
    roster: Path | None
    adjustments: tuple[Path, ...]
    scheduler: str | None
    afresh: bool
    no_sandbox: bool
    head_start: HeadStart
    at_the_end: ExitStack
    progress: Callable[[int, int], None]
    say: Callable[[str], None]


def grade_class(path: Path, submissions: Path, options: Options) -> Results:
    spec, out = load_spec(path), options.out
    level = _level(options)
    _check_options(spec, submissions, options)
    inputs = StaffInputs(out, options.say)
    roster = inputs.roster(options.roster)
    options = replace(options, language=inputs.language(options.language, spec.languages))
    download = open_download(submissions, wanted=_file_names(spec), roster=roster)
    assignment = _prepare(spec, (path, submissions, out), level, options)
    try:
        with (
            closing(State(out)) as state,
            closing(Outputs(out, state, mission_of(spec))) as outputs,
        ):
            changes = _read_staff_changes(spec, download, inputs, outputs, options)
            return _ClassRun(
                assignment, download, level, options, outputs, changes, inputs
            ).finish()
    except BrokenPipeError:
        raise  # Whoever read the summary has gone, which is no fault of the folder's.
    except (OSError, sqlite3.Error) as error:
        help = "the last good outputs are whole; mend that, and run this again to go on"
        raise GraderFault(f"I could not write to {out}: {error}\n  help: {help}") from error


def _check_options(spec: Spec, submissions: Path, options: Options) -> None:
    if options.language and options.language not in spec.languages:
        choices = " or ".join(spec.languages)
        raise InputError(f"{spec.path} is not set in {options.language}; choose {choices}")
    if options.out.resolve().is_relative_to(submissions.resolve()) or options.out.is_file():
        help = f"give --out a folder outside {submissions}"
        raise InputError(f"{options.out} cannot hold the reports\n  help: {help}")


def _file_names(spec: Spec) -> list[str]:
    return [
        stem + languages.get(language).suffix
        for language in spec.languages
        for stem in spec.stems(language)
    ]


def _prepare(spec: Spec, private: tuple[Path, ...], level: Level, options: Options) -> Assignment:
    """Check that this machine can grade, with `private` out of programs' reach. Get the bank."""
    with Runner(sandbox.strongest() if options.scheduler else level, spec.packages) as runner:
        runner.sandboxes.check_packages(spec.languages)
        runner.sandboxes.check_private(spec, *private, cache_folder())
        bank = cached_bank(spec, runner)
    for problem in (*spec.warnings, *bank.warnings):
        options.say(f"warning: {problem}")
    return Assignment(spec, bank)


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


def _read_staff_changes(
    spec: Spec, download: Download, inputs: StaffInputs, outputs: Outputs, options: Options
) -> StaffChanges:
    inputs.adopt_notes(outputs.state)
    paths = inputs.adjustments(options.adjustments)
    if not (options.adjustments or inputs.was_stored):
        _notice_lost_adjustments(paths, outputs, options)
    adjustments = Adjustments()
    if paths:
        from grader.classroom.adjustments_csv import read_adjustments

        _log.info("reading adjustments from %s", ", ".join(map(str, paths)))
        adjustments = read_adjustments(paths, outputs.mission, download.students)
    marks = MarkFiles(options.out)
    ledger = Ledger(marks.read_new()[0])
    inputs.save()
    outputs.state.forget_notes()
    changes = StaffChanges(
        adjustments,
        download.students,
        download.doubts_if_absent,
        override_digests=inputs.overrides,
        earlier_digests={id: result.staff.digest for id, result in outputs.earlier.items()},
        ledger=ledger,
        specified_rubrics={
            each.id: replace(each.rubric or Rubric(), file=each.file, needs=each.needs)
            for each in spec.objectives
        },
    )
    for warning in (*marks.warnings, *changes.warnings(outputs.earlier_edit_counts)):
        options.say(f"warning: {warning}")
    return changes


def _notice_lost_adjustments(paths: list[Path], outputs: Outputs, options: Options) -> None:
    """The last results were adjusted, and nothing in the folder names the file that did it."""
    if not outputs.was_adjusted_by_files:
        return
    usual = options.out / USUAL_ADJUSTMENTS
    if outputs.has_lost_state and not paths:
        raise InputError(
            f"{options.out}: these marks were adjusted, and the record of by which file is lost\n"
            "  help: give --adjustments again; or, to drop them, "
            f"write only the line `id,kind` in {usual}"
        )
    if outputs.has_lost_state:
        options.say(f"warning: I read only {usual}; if there were others, give --adjustments again")
    elif not paths:
        options.say("warning: the last run had adjustments, and this one has none")


class _ClassRun:
    def __init__(
        self,
        assignment: Assignment,
        download: Download,
        level: Level,
        options: Options,
        outputs: Outputs,
        changes: StaffChanges,
        inputs: StaffInputs,
    ) -> None:
        self.assignment = assignment
        self.download = download
        self.level = level
        self.options = options
        self.outputs = outputs
        self.state = outputs.state
        self.changes = changes
        self.inputs = inputs
        self.published: dict[str, list[Result]] = {}
        self.altered: dict[str, Result] = {}
        self.keys: dict[str, str] = {}
        self.reused = 0

    def finish(self) -> Results:
        if self.options.afresh:
            self.state.forget_results()
        with closing(self._grade(self._changed())) as graded:
            for result in graded:
                if result.is_settled:
                    self.state.keep(self.keys[result.id], result)
                self._add(result)
        self.state.save()
        self.inputs.save()
        results = self._results()
        _log.info("writing %d results to %s", len(results.submissions), self.options.out)
        self.outputs.publish(results, msgspec.json.encode(self.assignment.bank))
        self.state.forget_results(but=self.keys)
        earlier, remarks = self.outputs.earlier, self.download.remarks
        for line in summary(results, earlier, self.reused, remarks, self.options.out):
            self.options.say(line)
        return results

    def _results(self) -> Results:
        return Results(
            format=RESULTS_FORMAT,
            archie=__version__,
            mission=self.outputs.mission,
            bank=self.assignment.bank.hash,
            sandbox=self.level,
            submissions=tuple(result for id in self.keys for result in self.published[id]),
            system=self.download.system,
            unplaced=self.download.unplaced,
            basis=MarkingBasis(
                rubrics=dict(self.changes.specified_rubrics),
                automatic=tuple(self.altered[id] for id in self.keys if id in self.altered),
                adjustments=tuple(self.changes.adjustments.rows),
                doubts_if_absent=dict(self.changes.doubts_if_absent),
                override_digests=dict(sorted(self.changes.override_digests.items())),
                edit_counts=self.changes.ledger.edit_counts(),
            ),
        )

    def _changed(self) -> Iterator[Submission]:
        """The submissions that need grading. The others' results are taken on the way."""
        spec, bank = self.assignment.spec, self.assignment.bank
        setting = f"{identity(spec)} {bank.hash} {self.level} {self.options.language}".encode()
        for submission in self.download:
            key = hashlib.sha256(setting + msgspec.json.encode(submission)).hexdigest()
            self.keys[submission.id] = key
            if result := self.state.result(submission.id, key):
                _log.debug("%s is unchanged, so its result is kept", submission.id)
                self.reused += 1
                self._add(result)
            else:
                yield submission

    def _grade(self, submissions: Iterator[Submission]) -> Generator[Result, None, None]:
        options = self.options
        batches = in_batches(submissions, len(self.download))
        if options.scheduler:
            from grader.classroom.cluster import grade_on_cluster

            _log.info("grading on the cluster at %s", options.scheduler)
            return grade_on_cluster(
                self.assignment, self.level, batches, options.language, options.scheduler
            )
        jobs = max(min(options.jobs or cores(), len(self.download)), 1)
        _log.info("grading with %d jobs, at the level %s", jobs, self.level)
        return grade_here(
            self.assignment,
            self.level,
            batches,
            options.language,
            jobs,
            options.head_start,
            options.at_the_end,
        )

    def _add(self, automatic: Result) -> None:
        self.published[automatic.id] = self.changes.apply(automatic)
        if self.published[automatic.id] != [automatic]:
            self.altered[automatic.id] = automatic
        for result in self.published[automatic.id]:
            self.outputs.add(result)
        self.options.progress(len(self.published), len(self.download))
