"""Choosing the programs that an objective's `student_tests` are tried on."""

from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from grader import languages
from grader.bank.mutants import told_apart
from grader.bank.oracle import oracle_language, reference_files
from grader.checks.source import SourceGraph, SourceReader, key
from grader.checks.source_results import FaultsUncaught
from grader.languages.analysis import StandIns
from grader.model.bank import Bank, Section
from grader.model.cases import Call, Case, expressions
from grader.model.errors import spec_error
from grader.model.interface import split_name
from grader.model.spec import Fault, Objective, Spec
from grader.run.program import Program
from grader.spec.rules import called_by


class Targets(Struct, frozen=True):
    """The tests must be about `subjects`, hold on `reference`, and fail on each of `faults`.

    The `local_reference` is the one in the student's language, where the oracle's is another.
    These programs are built, and then only copied: each student's tests get their own `apart()`.
    """

    subjects: tuple[str, ...]
    stand_ins: StandIns
    reference: Program
    local_reference: Program | None
    faults: dict[Program, FaultsUncaught]


class TargetChooser:
    """Raises SpecError, Unreadable or Unloadable, none of which is a student's doing."""

    def __init__(self, objective: Objective, bank: Bank, reader: SourceReader) -> None:
        self.spec = reader.spec
        self.objective = objective
        self.bank = bank
        self.reader = reader
        language = oracle_language(self.spec, objective)
        assert objective.review and language
        self.review = objective.review
        self.language = language
        self.file = objective.file + languages.get(language).suffix
        self.files = reference_files(self.spec, language, self.file)
        self.reference = self._read(self.files[self.file], "the reference")

    def choose(self, student_language: str) -> Targets:
        subjects = self._subjects()
        faults = {
            self._build(fault.source): FaultsUncaught(fault.description, _bare_name(fault))
            for fault in self._named_faults()
        }
        if not faults:
            uncaught = FaultsUncaught(mutants_of=subjects)
            faults = {self._build(mutant.source): uncaught for mutant in self._mutants(subjects)}
        if not faults:
            help = "put a wrong version in the reference's faults/ folder, or give them examples"
            message = f"`student_tests` has no fault to catch in {' or '.join(subjects)}"
            raise spec_error(self.objective.place, message, help)
        return Targets(
            subjects=subjects,
            stand_ins=_stand_ins(self.spec, self.reference, subjects),
            reference=self._build(self.files[self.file]),
            local_reference=self._local_reference(student_language),
            faults=faults,
        )

    def _read(self, text: bytes, what: str) -> SourceGraph:
        source = self.reader.read(self.language, self.files | {self.file: text}, self.file)
        for name in self.review.student_tests:
            if not source.find(name):
                message = f"`student_tests` names `{name}`, which {what} lacks"
                help = f"mend the name here, or in its {self.file}"
                raise spec_error(self.objective.place, message, help)
        return source

    def _build(self, text: bytes) -> Program:
        files = self.files | {self.file: text}
        program = Program(languages.get(self.language), files, self.file, self.spec.interface)
        self.reader.runner.check_compiles(program, self.objective.limits)
        return program

    def _local_reference(self, name: str) -> Program | None:
        """It is seldom asked, so it is not built ahead."""
        language = languages.get(name)
        file = self.objective.file + language.suffix
        if name == self.language or file not in self.spec.references.get(name, {}):
            return None
        return Program(language, reference_files(self.spec, name, file), file, self.spec.interface)

    def _subjects(self) -> tuple[str, ...]:
        """A test is about a whole object, whichever of its methods it calls."""
        subjects = []
        for name in self.review.student_tests:
            owner, dot, _ = self.reference.find(name)[0].name.partition(".")
            subjects.append(owner if dot else name)
        return tuple(dict.fromkeys(subjects))

    def _named_faults(self) -> Iterator[Fault]:
        """Those that the objective lists, or else those that change what is tested."""
        listed = self.review.faults
        tested = _with_helpers(self.review.student_tests, self.reference)
        for fault in self.spec.faults:
            if (fault.language, fault.file) != (self.language, self.file):
                continue
            if listed and fault.name not in listed:
                continue
            faulty = self._read(fault.source, f"the fault `{fault.name}`")
            if listed or any(_differs(name, self.reference, faulty) for name in tested):
                yield fault

    def _mutants(self, subjects: Sequence[str]) -> list[Fault]:
        """Those that the bank tells from the reference by calling nothing but the subjects."""

        def calls_only_subjects(case: Case) -> bool:
            called = {part.name for part in expressions(case.steps) if isinstance(part, Call)}
            called -= self.spec.interface.records.keys()
            return bool(called) and subjects_among(called).issubset(subjects)

        def narrowed(section: Section) -> Section:
            items = []
            for item in section.items:
                if cases := tuple(filter(calls_only_subjects, item.cases)):
                    items.append(replace(item, cases=cases))
            return replace(section, items=tuple(items))

        sections = {id: narrowed(section) for id, section in self.bank.sections.items()}
        mutants = told_apart(self.spec, sections, self.reader.runner)
        return [mutant for mutant in mutants if mutant.file == self.file]


def _bare_name(fault: Fault) -> str:
    """Faults with one description are told of together."""
    return "" if fault.description else fault.name


def _with_helpers(names: Collection[str], reference: SourceGraph) -> set[str]:
    """These definitions and their helpers, without the spec's other functions."""
    starts = {definition.name for name in names for definition in reference.find(name)}
    others = {
        name
        for name, definition in reference.definitions.items()
        if definition.kind == "function" and "." not in name and reference.is_wanted(name)
    }
    return reference.reach(starts, stop=others) & reference.definitions.keys()


def subjects_among(names: Collection[str]) -> set[str]:
    """A call of an associated function is about its type."""
    return {owner or name for owner, name in map(split_name, names)}


def _differs(name: str, reference: SourceGraph, fault: SourceGraph) -> bool:
    return name not in fault.definitions or reference.parsed.code(name) != fault.parsed.code(name)


def _stand_ins(spec: Spec, reference: SourceGraph, subjects: Collection[str]) -> StandIns:
    """The spec's other functions are the reference's too, so that a student's mistake in one of
    them never fails a test."""
    interface = spec.interface
    called = sorted({*subjects, *called_by(spec.objectives), *interface.functions})
    stand_ins: dict[str, list[str]] = {}
    for name in called:
        found = reference.find(name)
        if name in interface.records or not found or key(found[0].name) != key(name):
            continue
        methods = [method for method in called if reference.find(f"{name}.{method}")]
        if methods or found[0].kind != "type":
            stand_ins[name] = methods
    for name, declared in interface.classes.items():
        if reference.find(name):
            stand_ins[name] = list(declared.methods)
            for maker in interface.functions_of(name).values():
                if maker.returns.name == name and maker.name in stand_ins:
                    stand_ins[maker.name] = stand_ins[name]
    return stand_ins
