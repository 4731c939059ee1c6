"""Choosing the faults that an objective's `student_tests` must catch."""

from collections.abc import Callable, Collection, Iterator

from msgspec.structs import replace

from grader import languages
from grader.bank.mutants import told_apart
from grader.bank.oracle import oracle_language, reference_files
from grader.checks.review.source import Source, key
from grader.checks.review.student_tests import Trials
from grader.languages.analysis import StandIns
from grader.model.bank import Bank, Section
from grader.model.cases import Call, Case, expressions
from grader.model.errors import spec_error
from grader.model.spec import Fault, Files, Objective, Spec
from grader.run.program import Program
from grader.run.runner import Runner
from grader.spec.rules import called_by


def prepare(
    spec: Spec,
    bank: Bank,
    objective: Objective,
    runner: Runner,
    read: Callable[[str, Files, str], Source],
) -> Trials:
    review, language = objective.review, oracle_language(spec, objective)
    assert review and language
    subjects, file = review.student_tests, objective.file + languages.get(language).suffix
    files = reference_files(spec, language, file)

    def checked(source: bytes, what: str) -> Source:
        found = read(language, files | {file: source}, file)
        for name in (name for name in subjects if not found.find(name)):
            message = f"`student_tests` names `{name}`, which {what} lacks"
            raise spec_error(objective.place, message, f"mend the name here, or in its {file}")
        return found

    reference = checked(files[file], "the reference")
    inside = _inside(subjects, reference)
    faults = [
        fault
        for fault in spec.faults
        if (fault.language, fault.file) == (language, file)
        and (fault.name in review.faults or not review.faults)
        and (faulty := checked(fault.source, f"the fault `{fault.name}`"))
        and (review.faults or any(_differs(name, reference, faulty) for name in inside))
    ]
    # A test is about a whole object, whichever of its methods it calls.
    found = ((name, reference.find(name)[0].name) for name in subjects)
    subjects = tuple({own.partition(".")[0] if "." in own else name: 0 for name, own in found})
    faults = faults or list(_mutants(spec, bank, subjects, reference, runner))
    if not faults:
        help = "put a wrong version in the reference's faults/ folder, or give them examples"
        message = f"`student_tests` has no fault to catch in {' or '.join(subjects)}"
        raise spec_error(objective.place, message, help)

    def program(source: bytes) -> Program:
        return Program(languages.get(language), files | {file: source}, file, spec.interface)

    programs = {program(fault.source): _words(fault) for fault in faults}
    stand_ins = _stand_ins(spec, reference, subjects)
    return Trials(spec, objective, subjects, stand_ins, program(files[file]), programs)


def _words(fault: Fault) -> str:
    words = fault.description or f"It is known as “{fault.name.replace('_', ' ')}”"
    return words + "." * words[-1].isalnum()


def _inside(subjects: Collection[str], reference: Source) -> set[str]:
    """These definitions and their helpers, without the spec's other functions."""
    definitions = reference.reading.definitions
    starts = {definition.name for name in subjects for definition in reference.find(name)}
    others = {
        name
        for name, definition in definitions.items()
        if definition.kind == "function" and "." not in name and reference.is_wanted(name)
    }
    return reference.reach(starts, stop=others) & definitions.keys()


def _differs(name: str, reference: Source, fault: Source) -> bool:
    ours, theirs = reference.reading, fault.reading
    return name not in theirs.definitions or ours.code(name) != theirs.code(name)


def _mutants(
    spec: Spec, bank: Bank, subjects: Collection[str], reference: Source, runner: Runner
) -> Iterator[Fault]:
    """Those that the bank tells from the reference by calling nothing but the subjects."""

    def is_ours(case: Case) -> bool:
        called = {part.name for part in expressions(case.steps) if isinstance(part, Call)}
        called -= spec.interface.records.keys()
        return bool(called) and called <= {*subjects}

    def ours(section: Section) -> Section:
        items = (replace(item, cases=tuple(filter(is_ours, item.cases))) for item in section.items)
        return replace(section, items=tuple(item for item in items if item.cases))

    names = " or ".join(subjects)
    words = f"I made one small slip in a correct {names}, such as in a boundary or a sign."
    for fault in told_apart(spec, {id: ours(s) for id, s in bank.sections.items()}, runner):
        if fault.file == reference.file:
            yield replace(fault, description=words)


def _stand_ins(spec: Spec, reference: Source, subjects: Collection[str]) -> StandIns:
    """The spec's other functions are the reference's too, so that a student's mistake in one of
    them never fails a test."""
    interface = spec.interface
    called = sorted({*subjects, *called_by(spec.objectives), *interface.functions})
    found: dict[str, list[str]] = {}
    for name in (name for name in called if name not in interface.records):
        methods = [method for method in called if reference.find(f"{name}.{method}")]
        for definition in reference.find(name)[:1]:
            if key(definition.name) == key(name) and (methods or definition.kind != "type"):
                found[name] = methods
    return found | {n: [*c.methods] for n, c in interface.classes.items() if reference.find(n)}
