"""Wrong programs, made by small changes to the reference, and trying them against a bank."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from grader import languages
from grader.bank.oracle import judge_for, reference_files
from grader.languages.instrumentation import Instrumentation, Mutant
from grader.model.bank import Bank, Section
from grader.model.cases import Case
from grader.model.observations import Missing
from grader.model.spec import Fault, Objective, Spec
from grader.model.suites import FixedTests, Suite
from grader.run.batch import Batch
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.run.suites import batch_of_tests, budget_of_tests, has_passed, run_tests

_FIRST_CHUNK = 12


def told_apart(spec: Spec, sections: Mapping[str, Section], runner: Runner) -> list[Fault]:
    """The mutants of the reference that some case of `sections` tells from it, for
    `student_tests` to use where a spec has no named fault.

    Each is a `Fault` that replaces one file, named `file:line`, whose description shows the
    change. Its loops are limited: one that would never end raises within milliseconds. So its
    source is for running, and its line numbers may not be the reference's.

    To learn which mutants are wrong in certain functions, pass only the sections that call
    those. The list is empty where the oracle's language has no mutants, and the same for the same
    spec everywhere.
    """
    fault_runner = FaultRunner(spec, sections, runner)
    return [fault for fault, _ in fault_runner.mutants() if next(fault_runner.misses(fault), None)]


class FaultRunner:
    """Runs faults on the cases of a bank alone: no gate, rule or mark comes into it."""

    def __init__(
        self, spec: Spec, sections: Mapping[str, Section], runner: Runner, bank: Bank | None = None
    ) -> None:
        """With a `bank`, its suites are run too."""
        self.bank = bank
        self.spec = spec
        self.sections = sections
        self.runner = runner
        self._chunks: dict[tuple[str, str], list[tuple[Sequence[Case], Batch]]] = {}

    def objectives(self, language: str, file: str) -> list[Objective]:
        suffix = languages.get(language).suffix
        ours = (each for each in self.spec.objectives_in(language) if each.file + suffix == file)
        return [each for each in ours if self._has_cases(each) or self._tests(each, language)]

    def _has_cases(self, objective: Objective) -> bool:
        return bool(self.sections.get(objective.id, Section(())).items)

    def _tests(self, objective: Objective, language: str) -> list[tuple[Suite, FixedTests]]:
        return self.bank.tests_of(objective.id, language) if self.bank else []

    def mutants(self) -> Iterator[tuple[Fault, Mutant]]:
        """Those of the first reference, which is the oracle."""
        if not self.spec.references:
            return
        language = languages.get(next(iter(self.spec.references)))
        if not (instrumentation := language.instrumentation()):
            return
        for stem in self.spec.stems(language.name):
            file = stem + language.suffix
            if self.objectives(language.name, file):
                yield from self._mutants_of(language.name, file, instrumentation)

    def _mutants_of(
        self, language: str, file: str, instrumentation: Instrumentation
    ) -> Iterator[tuple[Fault, Mutant]]:
        reference = self.spec.references[language][file]
        limited = Fault("", language, file, instrumentation.with_loop_limit(reference), "")
        # A reference whose own loops are that long would make every mutant look wrong.
        can_limit_loops = limited.source == reference or not self.catchers(limited)
        for mutant in instrumentation.mutants(reference):
            source = mutant.source
            if can_limit_loops:
                source = instrumentation.with_loop_limit(source)
            change = f"`{mutant.after}` in place of `{mutant.before}`"
            yield Fault(f"{file}:{mutant.line}", language, file, source, change), mutant

    def misses(self, fault: Fault) -> Iterator[tuple[Objective, Case]]:
        """Each objective that gets a wrong result from a fault, with the first case that does, up
        to its failing step. A name that is missing is no result, nor is a file that does not load.
        """
        program = self._program(fault)
        for objective in filter(self._has_cases, self.objectives(fault.language, fault.file)):
            with suppress(Unloadable):
                if case := self._first_miss(program, objective):
                    yield objective, case

    def catchers(self, fault: Fault) -> list[Objective]:
        """The objectives whose cases or suites get a wrong result from a fault."""
        by_cases = {objective.id for objective, _ in self.misses(fault)}
        program = self._program(fault)
        return [
            objective
            for objective in self.objectives(fault.language, fault.file)
            if objective.id in by_cases or self._fails_a_test(program, objective)
        ]

    def _program(self, fault: Fault) -> Program:
        files = reference_files(self.spec, fault.language, fault.file) | {fault.file: fault.source}
        return Program(languages.get(fault.language), files, fault.file, self.spec.interface)

    def _fails_a_test(self, program: Program, objective: Objective) -> bool:
        limits = objective.test_limits
        for suite, fixed in self._tests(objective, program.language.name):
            tested = program.with_suite(suite, self.spec.provided)
            tests = batch_of_tests(fixed.tests)
            observations = run_tests(self.runner, tested, tests, limits, budget_of_tests(limits))
            with suppress(Unloadable):
                if not all(map(has_passed, observations)):
                    return True
        return False

    def _first_miss(self, program: Program, objective: Objective) -> Case | None:
        key = objective.id, program.language.name
        section = self.sections[objective.id]
        if key not in self._chunks:
            self._chunks[key] = list(_in_growing_chunks(section, program))
        judge = judge_for(self.spec, objective, program.language.name)
        for number, (cases, batch) in enumerate(self._chunks[key]):
            fresh = number == 0 or section.fresh
            transcripts = list(self.runner.run(program, batch, objective.limits, fresh=fresh))
            for case, transcript in zip(cases, transcripts, strict=False):
                index = judge.first_miss(case, transcript)
                if index is not None and not isinstance(transcript[index].event, Missing):
                    return case.up_to(index)
        return None


def _in_growing_chunks(
    section: Section, program: Program
) -> Iterator[tuple[Sequence[Case], Batch]]:
    """Most wrong programs fail early, so the first request is a small one."""
    cases = [case for item in section.items for case in item.cases]
    size = 1 if section.fresh else _FIRST_CHUNK
    while cases:
        chunk, cases = cases[:size], cases[size:]
        yield chunk, Batch.of((case.steps for case in chunk), program.language, program.interface)
        if not section.fresh:
            size *= 3
