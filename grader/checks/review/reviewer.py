"""The review keys of a spec, applied to one solution at a time."""

from collections.abc import Sequence
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from grader import languages
from grader.checks.base import Stage
from grader.checks.results import ReviewResults
from grader.checks.review import advice, recipe, rules
from grader.checks.review.faults import prepare
from grader.checks.review.source import Remarks, Source, key
from grader.checks.review.student_tests import Trials
from grader.languages.analysis import Analyser, Run, Transcripts, Unreadable
from grader.model.bank import Bank
from grader.model.cases import Steps
from grader.model.errors import GraderFault
from grader.model.results import Failure, Flag
from grader.model.review import Review
from grader.model.spec import EVERY_LANGUAGE, Files, Limits, Objective, Spec, for_language
from grader.run.meter import Budget
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.spec.rules import called_by

_SHOWN_FAILURES = 12
_READING = Limits(seconds=10, memory_mb=512)


class ReviewCheck:
    stage = Stage.SOURCE

    def __init__(self, reviewer: "Reviewer", objective: Objective) -> None:
        self.reviewer = reviewer
        self.objective = objective

    def run(self, program: Program) -> ReviewResults:
        remarks = self.reviewer.review(self.objective, program)
        return ReviewResults(
            broke_rule=bool(remarks.failures),
            failures=tuple(remarks.failures),
            advice=tuple(remarks.advice),
            flags=tuple(remarks.flags),
        )


def _analyser(language: str) -> Analyser:
    analyser = languages.get(language).analyser()
    assert analyser, "a spec has review keys only in a language that has one"
    return analyser


class Reviewer:
    def __init__(self, spec: Spec, bank: Bank, runner: Runner) -> None:
        self.spec = spec
        self.bank = bank
        self.runner = runner
        self._sources: WeakKeyDictionary[Program, Source] = WeakKeyDictionary()
        self._trials: dict[str, Trials] = {}
        names = [*called_by(spec.objectives), *spec.interface.functions]
        names += (name for each in spec.interface.classes.values() for name in each.methods)
        for review in filter(None, (objective.review for objective in spec.objectives)):
            names += (*review.uses, *review.recipe, *review.student_tests)
        self._wanted = set(map(key, names))

    @cached_property
    def _task(self) -> set[tuple[str, ...]]:
        return advice.task_runs(self.spec)

    def _run(
        self,
        language: str,
        limits: Limits,
        budget: Budget,
        files: Files,
        file: str,
        cases: Sequence[Steps],
    ) -> Transcripts:
        if budget.is_spent:
            raise Unreadable("its tests take too long")
        try:
            program = Program(languages.get(language), files, file, self.spec.interface)
            return self.runner.run_cases(program, cases, limits, budget)
        except Unloadable:
            raise Unreadable("it does not load") from None

    def read(self, language: str, files: Files, file: str) -> Source:
        """Raises Unreadable."""
        run: Run = partial(self._run, language, _READING, Budget.under(_READING))
        try:
            reading = _analyser(language).read(files, file, run)
        except MemoryError:
            raise Unreadable("it is nested too deeply") from None
        given = {name for name, data in self.spec.provided.items() if files.get(name) == data}
        return Source(reading, language, file, self._wanted, given)

    def review(self, objective: Objective, program: Program) -> Remarks:
        assert objective.review
        unloadable = None
        try:
            self.runner.check_compiles(program, objective.limits)
        except Unloadable as failure:
            unloadable = failure
        tested = objective.review.student_tests
        only_tests = objective.review == Review(
            student_tests=tested, faults=objective.review.faults
        )
        if unloadable and not only_tests:
            raise unloadable
        language = program.language.name
        try:
            if program not in self._sources:
                self._sources[program] = self.read(language, program.files, program.file)
            source = self._sources[program]
            # In some languages, to use a function that is not written yet is not to compile.
            if unloadable and all(map(source.find, tested)):
                raise unloadable
            return self._review(objective, language, source)
        except (Unreadable, RecursionError) as error:
            if unloadable:
                raise unloadable from None
            reason = error if isinstance(error, Unreadable) else "it is nested too deeply"
            message = f"I could not review {program.file}: {reason}."
            return Remarks([Failure("broke_rule", message)], flags=[Flag("review", message)])

    def _review(self, objective: Objective, language: str, source: Source) -> Remarks:
        review, remarks = objective.review, Remarks()
        assert review
        if not (source.reading.uses or source.reading.definitions or review.student_tests):
            return Remarks([Failure("not_started", f"{source.file} has no code in it yet.")])
        if names := for_language(review.forbid, language, ()):
            rules.forbid(source, names, remarks)
        if review.allow.keys() & {language, EVERY_LANGUAGE}:
            rules.allow(source, for_language(review.allow, language, ()), remarks)
        rules.level(source, review.level, _analyser(language).levels, remarks)
        for caller, called in review.uses.items():
            rules.uses(source, caller, called, remarks)
        if review.recipe:
            functions = recipe.functions_of(source, review.recipe, remarks)
            recipes = recipe.check(source, functions, self.spec.interface, remarks)
            remarks.advice += advice.copied(source, recipes, self._task)
            remarks.advice += advice.repeated(source)
        if review.student_tests:
            trials = self._trials_of(objective)
            budget = Budget.under(objective.limits, 100 * len(trials.faults))
            trials.check(
                source, partial(self._run, language, objective.limits, budget), self.runner, remarks
            )
        failures = list(dict.fromkeys(remarks.failures))
        if (more := len(failures) - _SHOWN_FAILURES) > 1:
            failures[_SHOWN_FAILURES:] = [source.failure(f"I found {more} more such things.")]
        return replace(remarks, failures=failures)

    def _trials_of(self, objective: Objective) -> Trials:
        if objective.id not in self._trials:
            try:
                trials = prepare(self.spec, self.bank, objective, self.runner, self.read)
            except Unreadable as reason:
                raise GraderFault(f"I cannot read the reference or a fault: {reason}") from None
            self._trials[objective.id] = trials
        return self._trials[objective.id]
