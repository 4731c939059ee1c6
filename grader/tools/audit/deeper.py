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


def _stem(fault: Fault) -> str:
    return fault.file.removesuffix(languages.get(fault.language).suffix)


def _targets(spec: Spec, stem: str) -> Iterator[Objective]:
    """One item each: the file's own examples with holes, then all that the interface declares of
    it, under the objective that is strictest about it."""
    objectives = [
        o for o in spec.objectives if o.file == stem and (o.examples or o.hidden or o.explore)
    ]
    objectives.sort(key=lambda objective: (not objective.points, objective.by_value))
    for objective in objectives:
        for item in objective.explore:
            if isinstance(item, Example):
                yield replace(objective, explore=(item,))
    called = {name for objective in spec.objectives for name in names_in(objective)}
    for name in (*spec.interface.functions, *spec.interface.classes) if objectives else ():
        callers = [objective for objective in objectives if name in names_in(objective)]
        # Where there is a `check` or a generator, a plain search could show what is not wrong.
        callers.sort(key=lambda objective: (not objective.check, not objective.inputs))
        objective = callers[0] if callers else replace(objectives[0], check=None, inputs=None)
        language = oracle_language(spec, objective)
        source = (
            spec.references[language][stem + languages.get(language).suffix] if language else b""
        )
        # What is a task in one file may be a mere helper in another.
        if callers or (name not in called and re.search(rf"\b{name}\b".encode(), source)):
            yield replace(objective, explore=(Subject(name, objective.place),))


class Deeper:
    def __init__(self, spec: Spec, runner: Runner) -> None:
        self.spec, self.runner = spec, runner
        self.told: dict[Fault, tuple[str, Case]] = {}
        """For a survivor, the id of an objective and a case that it fails there."""
        self.unsearched: dict[str, None] = {}

    def search(self, survivors: Sequence[Fault]) -> None:
        for stem in dict.fromkeys(map(_stem, survivors)):
            targets = list(_targets(self.spec, stem))
            if not targets:
                self.unsearched[f"{stem}: `interface` declares nothing of it"] = None
            for target in targets:
                left = [f for f in survivors if _stem(f) == stem and f not in self.told]
                left = [fault for fault in left if fault.language in target.languages]
                try:
                    if left:
                        self._try(target, left)
                except SpecError as error:
                    self.unsearched[f"{error.problems[0].place}: {error.problems[0].message}"] = (
                        None
                    )

    def _try(self, target: Objective, faults: Sequence[Fault]) -> None:
        spec = replace(self.spec, objectives=tuple(
            target if objective.id == target.id else objective for objective in self.spec.objectives
        ))  # fmt: skip
        oracles = Oracles(spec, self.runner)
        [item] = Explorer(spec, oracles, [fault.source for fault in faults]).items(target)

        def miss(fault: Fault, fault_runner: FaultRunner) -> Case | None:
            return next((case for _, case in list(fault_runner.misses(fault))), None)

        def fault_runner_with(*cases: Case) -> FaultRunner:
            return FaultRunner(spec, {target.id: Section((Item("explore", cases),))}, self.runner)

        fault_runner = fault_runner_with(*item.cases)
        for fault in faults:
            if not (case := miss(fault, fault_runner)):
                continue
            # An example must fail by itself, so one that needs earlier calls takes them in.
            place = next(
                n for n, c in enumerate(item.cases) if c.steps[: len(case.steps)] == case.steps
            )
            earlier = item.cases[:place]
            for leading in ((), *((each,) for each in (*earlier[:10], *earlier[-10:])), earlier):
                steps = tuple(step for each in (*leading, case) for step in each.steps)
                expectations = tuple(e for each in (*leading, case) for e in each.expectations)
                if found := miss(fault, fault_runner_with(Case(steps, expectations))):
                    case = found
                    break
            for name in item.readers:
                case = miss(fault, fault_runner_with(case.without(name))) or case
            self.told[fault] = target.id, case
