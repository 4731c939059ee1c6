"""From the evidence on one solution to all that is said of it."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from grader.checks.plan import Plan
from grader.checks.programs import SolutionPrograms
from grader.checks.results import CaseResults, CheckResult, Evidence, SourceResults, SuiteResults
from grader.feedback import obstacles
from grader.feedback.cases import CaseFeedback
from grader.feedback.messages import Describer
from grader.feedback.remarks import Feedback
from grader.feedback.traces import Tracer
from grader.languages.analysis import Transcripts, Unreadable
from grader.model.cases import RunTest, Step, Steps
from grader.model.spec import Files, Limits, Objective
from grader.run.program import Program

_ADVICE_LIMITS = Limits(seconds=0.2)


def write_feedback(
    plan: Plan,
    programs: SolutionPrograms,
    evidence: Mapping[str, Evidence],
    wanted: Collection[str],
) -> Feedback:
    """`wanted` holds the names that the spec calls, as `name_key` has them."""
    writer = _Writer(plan, programs, wanted)
    # Visible and hidden results have different workers, so each kind is dealt with in one go.
    for hidden in (False, True):
        for own in evidence.values():
            for result in own.results:
                if result.hidden == hidden and not result.is_uneventful:
                    writer.tell_of_result(own.objective, result)
    for id, own in evidence.items():
        if own.obstacle:
            obstacles.tell_of(own.obstacle, id, writer.describer(own.objective), writer.feedback)
    for program in programs.visible.values():
        if program.has_loaded:
            writer.advise(program)
    return writer.feedback


class _Writer:
    def __init__(self, plan: Plan, programs: SolutionPrograms, wanted: Collection[str]) -> None:
        self.plan = plan
        self.programs = programs
        self.wanted = wanted
        self.feedback = Feedback()
        provided, files = plan.spec.provided, programs.solution.files
        self.tracer = Tracer(plan.runner, [name for name in files if name not in provided])

    def describer(self, objective: Objective) -> Describer:
        files, file = self.programs.solution.files, self.plan.file(objective)
        interface = self.plan.spec.interface
        return Describer(self.plan.language, interface, files, file, self.wanted, objective.limits)

    def tell_of_result(self, objective: Objective, result: CheckResult) -> None:
        """Each kind of result has a module of its own in this folder."""
        program = self.programs.get(self.plan.file(objective), hidden=result.hidden)
        describer = self.describer(objective)
        match result:
            case CaseResults():
                cases, runner = self.plan.cases[objective.id], self.plan.runner
                teller = CaseFeedback(cases, program, runner, describer, self.feedback, self.tracer)
                teller.tell(result)
            case SuiteResults():
                from grader.feedback.suites import tell_of_suite

                tell_of_suite(result, objective, describer, self.feedback)
                if result.failed and not result.hidden:
                    with self.feedback.optional("a trace"):
                        self._trace_test(objective, result, program, describer)
            case SourceResults():
                self._tell_of_source(objective.id, result)

    def _trace_test(
        self, objective: Objective, result: SuiteResults, program: Program, describer: Describer
    ) -> None:
        """Only if its failure is the objective's first."""
        failures, failed = self.feedback.failures[objective.id], result.failed[0]
        if failures[0].test != failed.test.name:
            return
        failures[0] = self.tracer.with_trace(
            failures[0],
            program.with_suite(result.suite, self.plan.spec.provided),
            [(Step(RunTest(failed.test.name)),)],
            failed.observation,
            objective.test_limits,
            describer.notation,
        )

    def _tell_of_source(self, id: str, result: SourceResults) -> None:
        """Few specs have these checks, and students feel start-up time."""
        from grader.checks import source_results
        from grader.feedback.source import tell_of_no_code, tell_of_not_read

        match result:
            case source_results.NoCode():
                tell_of_no_code(result, id, self.feedback)
            case source_results.NotRead():
                tell_of_not_read(result, id, self.feedback)
            case source_results.RuleResults():
                from grader.feedback.rules import tell_of_rules

                tell_of_rules(result, id, self.feedback)
            case source_results.RecipeResults():
                from grader.feedback.recipe import tell_of_recipe

                tell_of_recipe(result, id, self.feedback)
            case source_results.StudentTestResults():
                from grader.feedback.student_tests import tell_of_student_tests

                tell_of_student_tests(result, id, self.feedback)

    def advise(self, program: Program) -> None:
        def run(files: Files, file: str, cases: Sequence[Steps]) -> Transcripts:
            other = Program(program.language, files, file, program.interface)
            return self.plan.runner.run_cases(other, cases, _ADVICE_LIMITS)

        with self.feedback.optional("advice"), suppress(Unreadable, RecursionError):
            self.feedback.advice += program.language.advice(program.files, program.file, run)
