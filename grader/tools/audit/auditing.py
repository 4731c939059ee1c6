"""Trying the named faults and the mutants against a spec's bank."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.bank.explore.instrumented import InstrumentedReference
from grader.bank.mutants import FaultRunner
from grader.bank.oracle import Oracles, oracle_language
from grader.grading.diagnostics import Diagnostics
from grader.languages.instrumentation import Branch
from grader.model.audit import Audit, Suspect
from grader.model.bank import Bank
from grader.model.cases import RunProgram
from grader.model.errors import InputError, SpecError
from grader.model.spec import Fault, Spec
from grader.run.runner import Runner
from grader.tools.audit.deeper import Deeper
from grader.tools.audit.examples import as_example


def audit(path: Path, sample: int) -> Audit:
    with Diagnostics(path) as diagnostics:
        spec, bank, runner = diagnostics.spec, diagnostics.assignment.bank, diagnostics.runner
        if not spec.references:
            raise InputError(
                f"{spec.path}:1:1: there is no reference to make wrong programs from\n"
                f"  help: put a solution in ../reference/{spec.name}/, or point `reference` to one"
            )
        if bank.doubts:
            raise SpecError(bank.doubts)  # Every mutant would fail those examples too.
        suspects = _suspects(spec, bank, runner)
        deeper = Deeper(spec, runner)
        deeper.search([fault for fault, suspect in suspects if suspect.survives])
        unreached = tuple(_unreached(spec, bank, runner))
    found = []
    for fault, suspect in suspects:
        if fault in deeper.told:
            objective, case = deeper.told[fault]
            suspect = replace(
                suspect, example=as_example(case, spec.interface), objective=objective
            )
        found.append(suspect)
    explored = {
        id: cases
        for id, section in bank.sections.items()
        if (cases := [c for item in section.items if item.kind == "explore" for c in item.cases])
    }
    alone = {suspect.caught_by[0] for suspect in found if len(suspect.caught_by) == 1}
    scored = [o.id for o in spec.objectives if o.points and bank.sections[o.id].items]
    return Audit(
        suspects=tuple(found),
        unreached=unreached,
        never_alone=tuple(id for id in scored if found and id not in alone),
        unsearched=tuple(deeper.unsearched),
        explored={id: len(cases) for id, cases in explored.items()},
        sample={
            id: tuple(as_example(cases[n], spec.interface) for n in _spread(len(cases), sample))
            for id, cases in explored.items()
            if sample
        },
    )


def _spread(length: int, count: int) -> list[int]:
    count = min(count, length)
    return [(length - 1) * n // max(count - 1, 1) for n in range(count)]


def _suspects(spec: Spec, bank: Bank, runner: Runner) -> list[tuple[Fault, Suspect]]:
    fault_runner = FaultRunner(spec, bank.sections, runner)
    counting = {objective.id for objective in spec.objectives if objective.points}
    for _ in spec.objectives:
        counting |= {need for each in spec.objectives if each.id in counting for need in each.needs}

    def tried(fault: Fault, **details: str) -> tuple[Fault, Suspect]:
        caught_by = tuple(objective.id for objective, _ in fault_runner.misses(fault))
        return fault, Suspect(
            name=fault.name,
            language=fault.language,
            is_named="after" not in details,
            caught_by=caught_by,
            survives=counting.isdisjoint(caught_by),
            **details,
        )

    return [
        *(tried(fault, description=fault.description) for fault in spec.faults),
        *(
            tried(fault, before=each.before, after=each.after)
            for fault, each in fault_runner.mutants()
        ),
    ]


def _unreached(spec: Spec, bank: Bank, runner: Runner) -> Iterator[str]:
    branches: dict[str, Branch] = {}
    reached: set[str] = set()
    # A whole program's run is not probed, and may call any function.
    runs_programs = False
    oracles = Oracles(spec, runner)
    for objective in spec.objectives:
        cases = [case.steps for item in bank.sections[objective.id].items for case in item.cases]
        if not cases or not oracle_language(spec, objective):
            continue
        runs_programs |= any(isinstance(s.expression, RunProgram) for c in cases for s in c)
        laboratory = InstrumentedReference(*oracles.probed(objective))
        if laboratory.probed:
            laboratory.most_ticks = 1 << 40
            branches |= laboratory.probed.branches
            for _, reading in laboratory.run(cases):
                reached.update(mark.partition(":")[0] for mark in reading.marks)
    for key, branch in sorted(branches.items(), key=lambda pair: (pair[1].file, pair[1].line)):
        uncalled = branch.entry == key and not runs_programs
        if key not in reached and (uncalled or branch.entry in reached):
            yield f"{branch.file}:{branch.line}: no case {branch.way}"
