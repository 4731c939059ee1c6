"""One spec held ready in this process, for a student's own work or the instructor's references."""

from pathlib import Path

from msgspec.structs import replace

from grader import sandbox
from grader.bank.build import cached_bank
from grader.grading.assignment import Assignment, mission_of
from grader.grading.grader import Grader
from grader.intake.files import read_submission
from grader.model.errors import InputError
from grader.model.results import RESULTS_FORMAT, Diagnosis, Result, View
from grader.model.submissions import Solution, Submission
from grader.run.workshop import Workshop
from grader.spec.load import load_spec
from grader.version import __version__


class Diagnostics:
    """It runs one's own code, so it takes whatever sandbox there is."""

    def __init__(self, path: Path) -> None:
        self.spec = spec = load_spec(path)
        self.workshop = Workshop(sandbox.strongest(), spec.packages)
        try:
            self.workshop.check_packages(spec.languages)
            self.assignment = Assignment(spec, cached_bank(spec, self.workshop))
            self.grader = Grader(self.assignment, self.workshop)
        except BaseException:
            self.workshop.close()
            raise

    def __enter__(self) -> "Diagnostics":
        return self

    def __exit__(self, *_: object) -> None:
        self.workshop.close()

    def diagnose(self, path: Path, language: str | None = None) -> Diagnosis:
        result = self.grader.grade(read_submission(path), language)
        return self._diagnosis(result.view())

    def verify(self) -> list[Diagnosis]:
        spec = self.spec
        if not spec.references:
            raise InputError(
                f"{spec.path}:1:1: there is no reference to verify\n"
                f"  help: put a solution in ../reference/{spec.name}/, or point `reference` to one"
            )
        return [self._diagnosis(_unhidden(self._reference(name))) for name in spec.references]

    def _reference(self, language: str) -> Result:
        files = self.spec.provided | self.spec.references[language]
        return self.grader.grade_solution(Submission(language, files), Solution(language, files))

    def _diagnosis(self, view: View) -> Diagnosis:
        return Diagnosis(
            format=RESULTS_FORMAT,
            archie=__version__,
            mission=mission_of(self.spec),
            bank=self.assignment.bank.hash,
            sandbox=self.workshop.level,
            submissions=(view,),
        )


def _unhidden(result: Result) -> View:
    hidden = result.staff.hidden_failures
    objectives = (replace(o, failures=o.failures + hidden.get(o.id, ())) for o in result.objectives)
    return replace(result, objectives=tuple(objectives)).view()
