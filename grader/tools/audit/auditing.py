"""Trying the named faults and the mutants against a spec's bank."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.bank.mutants import FaultRunner
from grader.grading.diagnostics import Diagnostics
from grader.model.audit import Audit, Suspect
from grader.model.bank import Bank
from grader.model.cases import Case
from grader.model.errors import InputError, SpecError
from grader.model.spec import Fault, Spec
from grader.run.runner import Runner
from grader.tools.audit.branches import unreached_branches
from grader.tools.audit.deeper_search import DeeperSearch
from grader.tools.audit.examples import as_example
from grader.tools.audit.gaps import unmutated_files


def audit(path: Path, sample: int) -> Audit:
    with Diagnostics(path) as diagnostics:
        spec = diagnostics.spec
        bank = diagnostics.assignment.bank
        _refuse_unauditable(spec, bank)
        tried = _try_suspects(spec, bank, diagnostics.runner)
        deeper = DeeperSearch(spec, diagnostics.runner)
        deeper.search([fault for fault, suspect in tried if suspect.survives])
        unreached = tuple(unreached_branches(spec, bank, diagnostics.runner))
    suspects = [_with_example(suspect, deeper.exposed.get(fault), spec) for fault, suspect in tried]
    explored = _explored_cases(bank)
    return Audit(
        suspects=tuple(suspects),
        unreached=unreached,
        never_alone=_never_failing_alone(suspects, spec, bank),
        unsearched=tuple(dict.fromkeys([*unmutated_files(spec, bank), *deeper.gaps])),
        explored={id: len(cases) for id, cases in explored.items()},
        sample={id: _sample(cases, sample, spec) for id, cases in explored.items() if sample},
    )


def _refuse_unauditable(spec: Spec, bank: Bank) -> None:
    if not spec.references:
        raise InputError(
            f"{spec.path}:1:1: there is no reference to make wrong programs from\n"
            f"  help: put a solution in ../reference/{spec.name}/, or point `reference` to one"
        )
    if bank.doubts:
        raise SpecError(bank.doubts)  # Every mutant would fail those examples too.


def _try_suspects(spec: Spec, bank: Bank, runner: Runner) -> list[tuple[Fault, Suspect]]:
    fault_runner = FaultRunner(spec, bank.sections, runner, bank)
    costly = _objectives_that_cost_marks(spec)

    def outcome(fault: Fault, *, is_named: bool) -> Suspect:
        caught_by = tuple(objective.id for objective in fault_runner.catchers(fault))
        return Suspect(
            name=fault.name,
            language=fault.language,
            is_named=is_named,
            caught_by=caught_by,
            survives=costly.isdisjoint(caught_by),
        )

    tried = []
    for fault in spec.faults:
        suspect = outcome(fault, is_named=True)
        tried.append((fault, replace(suspect, description=fault.description)))
    for fault, mutant in fault_runner.mutants():
        suspect = outcome(fault, is_named=False)
        tried.append((fault, replace(suspect, before=mutant.before, after=mutant.after)))
    return tried


def _objectives_that_cost_marks(spec: Spec) -> set[str]:
    """The ids of those with points, and of all that those need."""
    needs = {objective.id: objective.needs for objective in spec.objectives}
    waiting = [objective.id for objective in spec.objectives if objective.points]
    found = set()
    while waiting:
        id = waiting.pop()
        if id not in found:
            found.add(id)
            waiting += needs[id]
    return found


def _with_example(suspect: Suspect, exposure: tuple[str, Case] | None, spec: Spec) -> Suspect:
    if not exposure:
        return suspect
    objective, case = exposure
    return replace(suspect, example=as_example(case, spec.interface), objective=objective)


def _never_failing_alone(suspects: Sequence[Suspect], spec: Spec, bank: Bank) -> tuple[str, ...]:
    if not suspects:
        return ()
    alone = {suspect.caught_by[0] for suspect in suspects if len(suspect.caught_by) == 1}
    checked = [each for each in spec.objectives if each.selections or bank.sections[each.id].items]
    scored = [each.id for each in checked if each.points]
    return tuple(id for id in scored if id not in alone)


def _explored_cases(bank: Bank) -> dict[str, list[Case]]:
    explored: dict[str, list[Case]] = {}
    for id, section in bank.sections.items():
        for item in section.items:
            if item.kind == "explore":
                explored.setdefault(id, []).extend(item.cases)
    return explored


def _sample(cases: Sequence[Case], count: int, spec: Spec) -> tuple[str, ...]:
    """Evenly spaced, from the first to the last."""
    count = min(count, len(cases))
    indexes = [(len(cases) - 1) * number // max(count - 1, 1) for number in range(count)]
    return tuple(as_example(cases[index], spec.interface) for index in indexes)
