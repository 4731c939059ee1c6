"""The review keys of a spec, applied to one solution at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from msgspec.structs import replace

from grader import languages
from grader.languages.facts import Run, Transcripts, Unreadable
from grader.model.bank import Bank
from grader.model.cases import Steps
from grader.model.errors import GraderFault
from grader.model.results import Failure, Flag
from grader.model.review import Review
from grader.model.spec import EVERY_LANGUAGE, Files, Limits, Objective, Spec, for_language
from grader.model.submissions import Solution
from grader.review import advice, recipe, rules
from grader.review.faults import prepare
from grader.review.source import Remarks, Source, key
from grader.review.student_tests import Trials
from grader.run.meter import Budget
from grader.run.session import Unloadable, budget_for
from grader.run.workshop import Workshop
from grader.spec.rules import called_by

_SHOWN_FAILURES = 12
_READING = Limits(seconds=10, memory_mb=512)


class Reviewer:
    def __init__(self, spec: Spec, bank: Bank, workshop: Workshop) -> None:
        self.spec = spec
        self.bank = bank
        self.workshop = workshop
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
        self, language: str, budget: Budget, files: Files, file: str, cases: Sequence[Steps]
    ) -> Transcripts:
        if budget.spent_seconds > budget.total_seconds:
            raise Unreadable("its tests take too long")
        try:
            return self.workshop.run_once(language, self.spec.interface, budget, files, file, cases)
        except Unloadable:
            raise Unreadable("it does not load") from None

    def read(self, language: str, files: Files, file: str) -> Source:
        """Raises Unreadable. No other session of the language may be open."""
        run: Run = partial(self._run, language, budget_for(_READING))
        try:
            reading = languages.get(language).reviewer().read(files, file, run)
        except MemoryError:
            raise Unreadable("it is nested too deeply") from None
        given = {name for name, data in self.spec.provided.items() if files.get(name) == data}
        return Source(reading, language, file, self._wanted, given)

    def begin(self, solution: Solution) -> Callable[[Objective, Unloadable | None], Remarks]:
        """What reviews one solution's objectives, each with why its file did not load, if so."""
        sources: dict[str, Source] = {}

        def review(objective: Objective, unloadable: Unloadable | None) -> Remarks:
            assert objective.review
            file = objective.file + languages.get(solution.language).suffix
            tested = objective.review.student_tests
            only_tests = objective.review == Review(
                student_tests=tested, faults=objective.review.faults
            )
            if unloadable and not only_tests:
                raise unloadable
            try:
                if file not in sources:
                    sources[file] = self.read(solution.language, solution.files, file)
                # In some languages, to use a function that is not written yet is not to compile.
                if unloadable and all(map(sources[file].find, tested)):
                    raise unloadable
                return self._review(objective, solution.language, sources[file])
            except (Unreadable, RecursionError) as error:
                if unloadable:
                    raise unloadable from None
                reason = error if isinstance(error, Unreadable) else "it is nested too deeply"
                message = f"I could not review {file}: {reason}."
                return Remarks([Failure("broke_rule", message)], flags=[Flag("review", message)])

        return review

    def _review(self, objective: Objective, language: str, source: Source) -> Remarks:
        review, remarks = objective.review, Remarks()
        assert review
        if not (source.reading.uses or source.reading.definitions or review.student_tests):
            return Remarks([Failure("not_started", f"{source.file} has no code in it yet.")])
        if names := for_language(review.forbid, language, ()):
            rules.forbid(source, names, remarks)
        if review.allow.keys() & {language, EVERY_LANGUAGE}:
            rules.allow(source, for_language(review.allow, language, ()), remarks)
        rules.level(source, review.level, languages.get(language).reviewer().levels, remarks)
        for caller, called in review.uses.items():
            rules.uses(source, caller, called, remarks)
        if review.recipe:
            functions = recipe.functions_of(source, review.recipe, remarks)
            recipes = recipe.check(source, functions, self.spec.interface, remarks)
            remarks.advice += advice.copied(source, recipes, self._task)
            remarks.advice += advice.repeated(source)
        if review.student_tests:
            trials = self._trials_of(objective)
            budget = budget_for(objective.limits, 100 * len(trials.faults))
            trials.check(source, partial(self._run, language, budget), self.workshop, remarks)
        failures = list(dict.fromkeys(remarks.failures))
        if (more := len(failures) - _SHOWN_FAILURES) > 1:
            failures[_SHOWN_FAILURES:] = [source.failure(f"I found {more} more such things.")]
        return replace(remarks, failures=failures)

    def _trials_of(self, objective: Objective) -> Trials:
        if objective.id not in self._trials:
            try:
                trials = prepare(self.spec, self.bank, objective, self.workshop, self.read)
            except Unreadable as reason:
                raise GraderFault(f"I cannot read the reference or a fault: {reason}") from None
            self._trials[objective.id] = trials
        return self._trials[objective.id]
