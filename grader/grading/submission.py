"""From a submission to its result: checks, then the score, then feedback."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from grader.checks.base import Stage
from grader.checks.plan import Plan
from grader.checks.programs import SolutionPrograms
from grader.checks.results import Bug, Evidence, FileAbsent, OurFault
from grader.feedback import obstacles
from grader.feedback.fault_matching import FaultMatcher, behaviour_of
from grader.feedback.remarks import Feedback
from grader.feedback.writer import write_feedback
from grader.grading.assignment import Assignment, names_in
from grader.grading.evidence import gather
from grader.grading.other_files import other_files
from grader.grading.scoring import ObjectiveScore, score
from grader.grading.starters import starters_of
from grader.grading.tests_alone import with_empty_solutions
from grader.intake.placement import place
from grader.model.errors import InputError
from grader.model.results import Flag, Note, ObjectiveResult, Result, Staff, as_score, exact, total
from grader.model.spec import Spec
from grader.model.submissions import Solution, Submission
from grader.model.text import clip
from grader.model.values import name_key
from grader.run.runner import Runner
from grader.storage.log import Log

_SOURCE_CHARACTERS = 100_000
_log = Log(__name__)


def digest_of(submission: Submission) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(sorted(submission.files.items()))).hexdigest()[:16]


class Grader:
    """Grades any number of submissions, one at a time."""

    def __init__(self, assignment: Assignment, runner: Runner) -> None:
        self.spec = spec = assignment.spec
        self.bank = assignment.bank
        self.runner = runner
        self.starters = {language: starters_of(spec, language) for language in spec.languages}
        self._wanted = {name_key(name) for each in spec.objectives for name in names_in(each)}
        self._faults = FaultMatcher(spec, self._try_fault)
        self._plans: dict[str, Plan] = {}

    def grade(self, submission: Submission, language: str | None = None) -> Result:
        """Whatever goes wrong on our side becomes a blank mark, and stops no one else's."""
        _log.info("grading %s", submission.id)
        try:
            solution = place(self.spec, submission, self.starters, language)
            if completed := with_empty_solutions(self.spec, submission, solution):
                solution = place(self.spec, completed, self.starters, solution.language)
            return self.grade_solution(submission, solution)
        except InputError:
            raise
        except Exception as error:
            _log.info("our fault in grading %s", submission.id, exc_info=True)
            self.runner.close()
            return faulted(self.spec, submission, Bug.of(error))

    def grade_solution(self, submission: Submission, solution: Solution) -> Result:
        plan = self._plan(solution.language)
        programs = SolutionPrograms(solution, self.spec.interface)
        try:
            evidence = gather(plan, programs)
            if _is_absent(submission):
                evidence = _with_nothing_to_mark(evidence, plan, solution)
            scores = score(evidence)
            feedback = write_feedback(plan, programs, evidence, self._wanted)
            fault = self._faults.recognise(evidence, solution.language, feedback)
        finally:
            self.runner.stop_workers()
        result = _result(submission, solution.language, evidence, scores, feedback)
        sources = self._own_sources(solution, plan.language.suffix)
        graded = self.spec.provided | {name: solution.files[name] for name in sources}
        staff = replace(
            result.staff,
            flags=(*result.staff.flags, *self._file_flags(submission, solution, scores)),
            sources=sources,
            other_files=other_files(submission.files, graded, plan.language),
            behaviour=behaviour_of(evidence.values()).whole,
            fault=fault,
            absent=_is_absent(submission),
        )
        return replace(result, notes=tuple(map(Note, solution.notes)), staff=staff)

    def _plan(self, language: str) -> Plan:
        if language not in self._plans:
            self._plans[language] = Plan(self.spec, self.bank, language, self.runner)
        return self._plans[language]

    def _try_fault(self, solution: Solution) -> dict[str, Evidence]:
        programs = SolutionPrograms(solution, self.spec.interface)
        return gather(self._plan(solution.language), programs, (Stage.VISIBLE, Stage.HIDDEN))

    def _file_flags(
        self, submission: Submission, solution: Solution, scores: Mapping[str, ObjectiveScore]
    ) -> list[Flag]:
        found_nothing = solution.files.keys() <= self.spec.provided.keys()
        is_doubtful = found_nothing and not _is_absent(submission)
        reasons: list[str] = []
        if solution.ambiguous or submission.refusal or is_doubtful:
            reasons += solution.absent.values()
        if any(each.is_lost for each in scores.values()):
            reasons += solution.doubts
        return [Flag("files", why) for why in dict.fromkeys(reasons)]

    def _own_sources(self, solution: Solution, suffix: str) -> dict[str, str]:
        return {
            name: clip(data.decode(errors="replace"), _SOURCE_CHARACTERS)
            for name, data in solution.files.items()
            if name.endswith(suffix) and self.spec.provided.get(name) != data
        }


def faulted(spec: Spec, submission: Submission, bug: Bug) -> Result:
    """A blank result, for a submission that we could not grade at all."""
    language = spec.languages[0]
    feedback = Feedback()
    evidence = {}
    for objective in spec.objectives_in(language):
        evidence[objective.id] = Evidence(objective, obstacle=OurFault(bug))
        obstacles.tell_of_our_fault(OurFault(bug), objective.id, feedback)
    return _result(submission, language, evidence, score(evidence), feedback)


def _is_absent(submission: Submission) -> bool:
    """A hand-in of documents alone has no files, but has a note that names them."""
    return not (submission.files or submission.notes or submission.refusal)


def _with_nothing_to_mark(
    evidence: Mapping[str, Evidence], plan: Plan, solution: Solution
) -> dict[str, Evidence]:
    """Even an objective that is marked by hand need not wait, where nothing was handed in."""
    settled = {}
    for id, own in evidence.items():
        reason = solution.absent.get(plan.file(own.objective), "Nothing was handed in.")
        settled[id] = replace(own, obstacle=own.obstacle or FileAbsent(reason))
    return settled


def _result(
    submission: Submission,
    language: str,
    evidence: Mapping[str, Evidence],
    scores: Mapping[str, ObjectiveScore],
    feedback: Feedback,
) -> Result:
    objectives = tuple(_objective_result(id, evidence, scores[id], feedback) for id in evidence)
    points, max_points = total(objectives)
    return Result(
        id=submission.id,
        score=points,
        max_score=max_points,
        objectives=objectives,
        language=language,
        name=submission.student.name,
        warnings=tuple(dict.fromkeys(feedback.warnings)),
        advice=tuple(dict.fromkeys(feedback.advice)),
        staff=Staff(
            student=submission.student,
            digest=digest_of(submission),
            hidden_failures={id: tuple(f) for id, f in feedback.hidden_failures.items() if f},
            flags=tuple(dict.fromkeys(feedback.flags)),
        ),
    )


def _objective_result(
    id: str, evidence: Mapping[str, Evidence], scored: ObjectiveScore, feedback: Feedback
) -> ObjectiveResult:
    objective = evidence[id].objective
    failures = feedback.failures[scored.blanked_by or id]
    if scored.closed_gates:
        failures = [obstacles.gated([evidence[gate].objective for gate in scored.closed_gates])]
    return ObjectiveResult(
        id=id,
        title=objective.title,
        met=scored.met,
        score=None if scored.points is None else as_score(scored.points),
        max_score=as_score(exact(objective.points)),
        bonus=objective.bonus,
        failures=tuple(failures),
        checked=scored.checked,
        passed=scored.passed,
        has_hidden=objective.has_hidden,
        hidden_checked=scored.hidden_checked,
        hidden_failed=scored.hidden_failed,
    )
