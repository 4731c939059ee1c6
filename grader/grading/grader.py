"""From a submission to its result."""

import hashlib
from collections.abc import Iterable

import msgspec

from grader.grading.assignment import Assignment, names_in, starters_of
from grader.grading.examination import Examination
from grader.grading.likeness import Gallery, behaviour_of
from grader.grading.marks import Findings, mark
from grader.grading.trial import Trial
from grader.intake.placement import place
from grader.judge.focus import clip
from grader.model.bank import Section
from grader.model.errors import InputError
from grader.model.results import Failure, Flag, Note, Result, Staff, total
from grader.model.spec import Spec
from grader.model.submissions import Solution, Submission
from grader.model.values import name_key
from grader.run.workshop import Workshop

_SOURCE_CHARACTERS = 100_000


def digest_of(submission: Submission) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(sorted(submission.files.items()))).hexdigest()[:16]


class Grader:
    """Grades any number of submissions, one at a time."""

    def __init__(self, assignment: Assignment, workshop: Workshop) -> None:
        self.spec = spec = assignment.spec
        self.bank = assignment.bank
        self.workshop = workshop
        self.starters = {language: starters_of(spec, language) for language in spec.languages}
        self._wanted = {name_key(name) for each in spec.objectives for name in names_in(each)}
        self._gallery = Gallery(spec, self._examine)
        self._trials: dict[str, list[Trial]] = {}
        self._reviewer = None
        if any(objective.review for objective in spec.objectives):
            from grader.review.reviewer import Reviewer

            self._reviewer = Reviewer(spec, self.bank, workshop)

    def trials(self, language: str) -> list[Trial]:
        if language not in self._trials:
            self._trials[language] = [
                Trial(self.spec, each, self.bank.sections.get(each.id, Section(())), language)
                for each in self.spec.objectives_in(language)
            ]
        return self._trials[language]

    def grade(self, submission: Submission, language: str | None = None) -> Result:
        """Whatever goes wrong on our side becomes a blank mark, and stops no one else's."""
        try:
            return self.grade_solution(
                submission, place(self.spec, submission, self.starters, language)
            )
        except InputError:
            raise
        except Exception as error:
            self.workshop.close()
            return faulted(self.spec, submission, f"{type(error).__name__}: {error}")

    def _examine(self, solution: Solution) -> Iterable[Findings]:
        examination = Examination(self.spec, solution, self.workshop, self._wanted)
        examination.run(self.trials(solution.language))
        return examination.findings.values()

    def grade_solution(self, submission: Submission, solution: Solution) -> Result:
        examination = Examination(self.spec, solution, self.workshop, self._wanted)
        examination.run(self.trials(solution.language), self._reviewer)
        findings = examination.findings
        # A hand-in of documents alone has no files, but has a note that names them.
        absent = not (submission.files or submission.notes or submission.refusal)
        for found in findings.values() if absent else ():
            why = solution.absent.get(examination.file(found.objective), "Nothing was handed in.")
            found.verdict = found.verdict or Failure("missing", why)
        fault = self._gallery.recognise(list(findings.values()), solution.language)
        objectives = mark(list(findings.values()))
        score, max_score = total(objectives)
        flags = list(examination.flags)
        nothing_found = not absent and solution.files.keys() <= self.spec.provided.keys()
        if solution.ambiguous or submission.refusal or nothing_found:
            flags += [Flag("files", why) for why in dict.fromkeys(solution.absent.values())]
        staff = Staff(
            student=submission.student,
            digest=digest_of(submission),
            hidden_failures={
                id: tuple(found.hidden_failures)
                for id, found in findings.items()
                if found.hidden_failures
            },
            flags=tuple(flags),
            sources={
                name: clip(data.decode(errors="replace"), _SOURCE_CHARACTERS)
                for name, data in solution.files.items()
                if name.endswith(examination.language.suffix)
                and self.spec.provided.get(name) != data
            },
            behaviour=behaviour_of(findings.values()).whole,
            fault=fault,
            absent=absent,
        )
        return Result(
            id=submission.id,
            score=score,
            max_score=max_score,
            objectives=objectives,
            language=solution.language,
            name=submission.student.name,
            warnings=tuple(examination.warnings),
            notes=tuple(map(Note, solution.notes)),
            advice=tuple(examination.advice),
            staff=staff,
        )


def faulted(spec: Spec, submission: Submission, reason: str) -> Result:
    """A blank result. Only staff read the reason, which could tell of a hidden case."""
    language = spec.languages[0]
    failure = Failure("grader_fault", "I failed while grading this. Your work is not the cause.")
    objectives = mark([Findings(each, verdict=failure) for each in spec.objectives_in(language)])
    flags = (Flag("grader_fault", clip(reason, 2000)),)
    return Result(
        id=submission.id,
        score=None,
        max_score=total(objectives)[1],
        objectives=objectives,
        language=language,
        name=submission.student.name,
        staff=Staff(submission.student, digest_of(submission), flags=flags),
    )
