"""One spec held ready in this process, for a student's own work or the instructor's references."""

import os
from pathlib import Path

from msgspec.structs import replace

from grader import sandbox
from grader.bank.build import cached_bank
from grader.grading.assignment import Assignment, mission_of
from grader.grading.submission import Grader
from grader.intake.files import read_submission
from grader.model.errors import InputError
from grader.model.results import RESULTS_FORMAT, Diagnosis, Result, View
from grader.model.submissions import Solution, Submission
from grader.run.runner import Runner
from grader.run.sandboxes import SandboxPool
from grader.spec.load import load_spec
from grader.storage.formats import KIT_SPEC, KIT_STORE
from grader.version import __version__


def in_kit(spec: Path) -> bool:
    return spec.name == KIT_SPEC and os.path.isdir(spec.parent / KIT_STORE)


def locate(spec: Path | None, path: Path | None) -> tuple[Path, Path]:
    """The spec and the work that `diagnose` means, where either was left out."""
    if spec and not path and spec.suffix.lower() not in (".yaml", ".yml"):
        # The only argument may be the work, with the spec left to be found.
        found = _spec_above(spec) or _spec_above(Path())
        if found:
            return found, spec
    spec = spec or _spec_above(Path())
    if spec is None:
        raise _no_spec_error()
    if os.path.isfile(spec / KIT_SPEC):
        spec /= KIT_SPEC
    return spec, path or (spec.parent if in_kit(spec) else Path())


def _no_spec_error() -> InputError:
    below = [found.parent.name for found in Path().glob(f"*/{KIT_SPEC}")]
    kit = f"the folder {below[0]}" if len(below) == 1 else "your kit's folder"
    return InputError(
        f"there is no {KIT_SPEC} in this folder or above it\n"
        f"  help: change to {kit} first, or name a spec: archie diagnose SPEC PATH"
    )


def _spec_above(start: Path) -> Path | None:
    start = Path(os.path.abspath(start))
    specs = (folder / KIT_SPEC for folder in (start, *start.parents))
    return next(filter(os.path.isfile, specs), None)


class Diagnostics:
    """It runs one's own code, so it takes whatever sandbox there is.

    A `started` pool is opening a sandbox already, which serves if it has the spec's packages.
    """

    def __init__(self, path: Path, started: SandboxPool | None = None) -> None:
        bank = None
        if in_kit(path):
            from grader.grading import kits

            spec, bank = kits.kit_spec(path), kits.kit_bank(path)
            self._kit_files = {KIT_SPEC, kits.HOW_TO, kits.PAGE}
        else:
            spec = load_spec(path)
            self._kit_files = set()
        self.spec = spec
        if started and started.packages == spec.packages:
            self.runner = Runner.using(started)
        else:
            self.runner = Runner(sandbox.strongest(), spec.packages)
        try:
            self.runner.sandboxes.check_packages(spec.languages)
            self.assignment = Assignment(spec, bank or cached_bank(spec, self.runner))
            self.grader = Grader(self.assignment, self.runner)
        except BaseException:
            self.runner.close()
            raise

    def __enter__(self) -> "Diagnostics":
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.close()

    def diagnose(self, path: Path, language: str | None = None) -> Diagnosis:
        return self.examine(self.read(path), language)

    def read(self, path: Path) -> Submission:
        """The student's files, without the kit's own."""
        submission = read_submission(path)
        files = submission.files.items()
        return replace(submission, files={n: d for n, d in files if n not in self._kit_files})

    def examine(self, submission: Submission, language: str | None = None) -> Diagnosis:
        return self._diagnosis(self.grader.grade(submission, language).view())

    def verify(self) -> list[Diagnosis]:
        spec = self.spec
        if not spec.references:
            raise InputError(
                f"{spec.path}:1:1: there is no reference to verify\n"
                f"  help: put a solution in ../reference/{spec.name}/, or point `reference` to one"
            )
        return [
            self._diagnosis(_with_hidden_failures(self._reference(name)))
            for name in spec.references
        ]

    def _reference(self, language: str) -> Result:
        files = self.spec.provided | self.spec.references[language]
        return self.grader.grade_solution(Submission(language, files), Solution(language, files))

    def _diagnosis(self, view: View) -> Diagnosis:
        return Diagnosis(
            format=RESULTS_FORMAT,
            archie=__version__,
            mission=mission_of(self.spec),
            bank=self.assignment.bank.hash,
            sandbox=self.runner.level,
            submissions=(view,),
        )


def _with_hidden_failures(result: Result) -> View:
    hidden = result.staff.hidden_failures
    objectives = (replace(o, failures=o.failures + hidden.get(o.id, ())) for o in result.objectives)
    return replace(result, objectives=tuple(objectives)).view()
