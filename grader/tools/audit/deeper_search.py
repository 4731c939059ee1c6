"""A search, wider and longer than the spec's own, for cases that expose the survivors."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader import languages
from grader.bank.explore.items import Explorer
from grader.bank.mutants import FaultRunner
from grader.bank.oracle import Oracles, oracle_language
from grader.grading.assignment import names_in
from grader.model.bank import Item, Section
from grader.model.cases import Case, Example
from grader.model.errors import SpecError
from grader.model.spec import Fault, Objective, Spec, Subject
from grader.run.runner import Runner
from grader.tools.audit.gaps import undeclared_calls

_EARLIER_CASES_TRIED_ALONE = 10


class DeeperSearch:
    def __init__(self, spec: Spec, runner: Runner) -> None:
        self._spec = spec
        self._runner = runner
        self.exposed: dict[Fault, tuple[str, Case]] = {}
        """For a survivor, the id of an objective and a case that it fails there."""
        self.gaps: list[str] = []
        """Where a survivor could be wrong without this search finding it."""

    def search(self, survivors: Sequence[Fault]) -> None:
        for stem in dict.fromkeys(map(_stem, survivors)):
            self._search_file(stem, [fault for fault in survivors if _stem(fault) == stem])

    def _search_file(self, stem: str, survivors: Sequence[Fault]) -> None:
        targets = list(_targets(self._spec, stem))
        for target in targets:
            left = [
                each for each in self._unexposed(survivors) if each.language in target.languages
            ]
            if not left:
                continue
            try:
                self._search_target(target, left)
            except SpecError as error:
                self.gaps.append(f"{error.problems[0].place}: {error.problems[0].message}")
        if not targets:
            self.gaps.append(f"{stem}: `interface` declares nothing of it")
        for fault in self._unexposed(survivors):
            if targets and not any(fault.language in target.languages for target in targets):
                title = languages.get(fault.language).title
                self.gaps.append(f"{stem}: nothing that `interface` declares is set in {title}")
        if self._unexposed(survivors):
            self.gaps += undeclared_calls(self._spec, stem)

    def _unexposed(self, faults: Sequence[Fault]) -> list[Fault]:
        return [fault for fault in faults if fault not in self.exposed]

    def _search_target(self, target: Objective, faults: Sequence[Fault]) -> None:
        objectives = [target if each.id == target.id else each for each in self._spec.objectives]
        spec = replace(self._spec, objectives=tuple(objectives))
        explorer = Explorer(spec, Oracles(spec, self._runner), [fault.source for fault in faults])
        [item] = explorer.items(target)
        finder = _ExampleFinder(spec, target, item, self._runner)
        for fault in faults:
            if case := finder.example_against(fault):
                self.exposed[fault] = target.id, case


class _ExampleFinder:
    """Finds, among the cases of one item, a short one that a fault fails by itself."""

    def __init__(self, spec: Spec, target: Objective, item: Item, runner: Runner) -> None:
        self._spec = spec
        self._target = target
        self._item = item
        self._runner = runner
        self._whole_item = self._fault_runner(item.cases)

    def example_against(self, fault: Fault) -> Case | None:
        case = _first_miss(self._whole_item, fault)
        if not case:
            return None
        case = self._self_contained(case, fault)
        for name in self._item.readers:
            case = self._miss(case.without(name), fault) or case
        return case

    def _self_contained(self, case: Case, fault: Fault) -> Case:
        """A fault that keeps state may fail only after earlier cases, which are then taken in."""
        earlier = []
        for other in self._item.cases:
            if other.steps[: len(case.steps)] == case.steps:
                break
            earlier.append(other)
        nearest_ends = earlier[:_EARLIER_CASES_TRIED_ALONE] + earlier[-_EARLIER_CASES_TRIED_ALONE:]
        for leading in ([], *([each] for each in nearest_ends), earlier):
            if found := self._miss(_joined([*leading, case]), fault):
                return found
        return case

    def _miss(self, case: Case, fault: Fault) -> Case | None:
        return _first_miss(self._fault_runner((case,)), fault)

    def _fault_runner(self, cases: tuple[Case, ...]) -> FaultRunner:
        sections = {self._target.id: Section((Item("explore", cases),))}
        return FaultRunner(self._spec, sections, self._runner)


def _first_miss(fault_runner: FaultRunner, fault: Fault) -> Case | None:
    cases = [case for _, case in fault_runner.misses(fault)]
    return cases[0] if cases else None


def _joined(cases: Sequence[Case]) -> Case:
    steps = tuple(step for case in cases for step in case.steps)
    expectations = tuple(each for case in cases for each in case.expectations)
    return Case(steps, expectations)


def _stem(fault: Fault) -> str:
    return fault.file.removesuffix(languages.get(fault.language).suffix)


def _targets(spec: Spec, stem: str) -> Iterator[Objective]:
    """Objectives of one `explore` item each: the file's own examples with holes, then all that
    the interface declares of it."""
    objectives = [each for each in spec.objectives if each.file == stem and each.has_cases]
    if not objectives:
        return
    # The strictest first.
    objectives.sort(key=lambda objective: (not objective.points, objective.by_value))
    for objective in objectives:
        for item in objective.explore:
            if isinstance(item, Example):
                yield replace(objective, explore=(item,))
    for name in (*spec.interface.functions, *spec.interface.classes):
        if owner := _objective_for(name, objectives, spec):
            yield replace(owner, explore=(Subject(name, owner.place),))


def _objective_for(name: str, objectives: Sequence[Objective], spec: Spec) -> Objective | None:
    """Of one file's objectives, the one under which to explore a name, if it is of that file."""
    if callers := [objective for objective in objectives if name in names_in(objective)]:
        # Where there is a `check` or a generator, a plain search could show what is not wrong.
        return min(callers, key=lambda objective: (not objective.check, not objective.inputs))
    # What is a task in one file may be a mere helper in another.
    if any(name in names_in(objective) for objective in spec.objectives):
        return None
    objective = objectives[0]
    if language := oracle_language(spec, objective):
        source = spec.references[language][objective.file + languages.get(language).suffix]
        if re.search(rf"\b{name}\b".encode(), source):
            return replace(objective, check=None, inputs=None)
    return None
