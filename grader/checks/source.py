"""A program's text as a graph of definitions. It is read once, for all the checks that need it."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from grader import languages
from grader.checks.base import Stage
from grader.checks.results import SourceResults
from grader.checks.source_results import Location, NoCode, NotDefined, NotRead
from grader.languages.analysis import (
    TESTS,
    TOP_LEVEL,
    Definition,
    ParsedProgram,
    Run,
    Spot,
    Transcripts,
    Unreadable,
    Use,
)
from grader.model.cases import Steps
from grader.model.errors import nearest
from grader.model.graphs import reachable
from grader.model.interface import split_name
from grader.model.notebooks import in_its_cell
from grader.model.results import Excerpt
from grader.model.spec import Files, Limits, Objective, Spec
from grader.model.text import clip
from grader.model.values import name_key
from grader.run.meter import Budget
from grader.run.program import Program, Unloadable
from grader.run.runner import Runner
from grader.spec.rules import analyser_of, called_by

_READING_LIMITS = Limits(seconds=10, memory_mb=512)
_MAX_SIMILAR_NAMES = 500
_TOO_DEEP = "it is nested too deeply"


def key(name: str) -> str:
    """The same for a spec's name and for each language's spelling of it."""
    return name_key(name) or name


class SourceGraph:
    """`wanted` holds the keys of the names that the spec calls. `provided` are unchanged files
    of the instructor's."""

    def __init__(
        self,
        parsed: ParsedProgram,
        language: str,
        file: str,
        wanted: Collection[str],
        provided: Collection[str],
    ) -> None:
        self.parsed = parsed
        self.definitions = parsed.definitions
        self.language = language
        self.file = file
        self.wanted = wanted
        self.provided = provided

    def find(self, name: str) -> list[Definition]:
        """What a name in the spec means here. A method may be named without its class."""
        if name in self.definitions:
            return [self.definitions[name]]
        wanted = key(name)
        if same := [each for each in self.definitions.values() if key(each.name) == wanted]:
            return same
        return [
            each
            for each in self.definitions.values()
            if each.kind == "function" and key(each.name.rpartition(".")[2]) == wanted
        ]

    def is_wanted(self, name: str) -> bool:
        return key(name.rpartition(".")[2]) in self.wanted

    @cached_property
    def uses_in(self) -> dict[str, list[Use]]:
        found = defaultdict(list)
        for use in self.parsed.uses:
            found[use.owner].append(use)
        return dict(found)

    def reach(self, starts: Iterable[str], stop: Collection[str] = ()) -> set[str]:
        """These definitions and all that they may use, short of those in `stop`."""

        def used_by(name: str) -> list[str]:
            own = (use for use in self.uses_in.get(name, ()) if use.kind == "own")
            return [used for use in own for used in use.names + use.maybe if used not in stop]

        return reachable(starts, used_by)

    @cached_property
    def tests(self) -> set[str]:
        """The owners of test code, which is whatever only tests use."""
        definitions = self.definitions.values()
        wanted = {each.name for each in definitions if self.is_wanted(each.name)}
        tests = {each.name for each in definitions if each.kind == "test"} - wanted
        tests.add(TESTS)
        tested = self.reach(tests)
        others = [each.name for each in definitions if each.name not in tested]
        if not wanted:
            # Any function may be what the task is about.
            others += (each.name for each in definitions if each.kind == "function")
        return tested - self.reach(wanted) - self.reach([TOP_LEVEL, *others], stop=tests)

    def locate(self, spot: Spot) -> Location:
        return Location(spot.file, spot.line, self._excerpt(spot))

    def _excerpt(self, spot: Spot) -> Excerpt | None:
        text = self.parsed.files.get(spot.file, b"")
        lines = text.split(b"\n")
        if not 0 < spot.line <= len(lines):
            return None
        line = lines[spot.line - 1]
        column = len(line[: spot.offset].decode(errors="replace")) + 1 if spot.offset else 0
        shown = clip(line.decode(errors="replace").rstrip())
        return in_its_cell(Excerpt(spot.file, spot.line, shown, column), text)

    def not_defined(self, name: str) -> NotDefined:
        return NotDefined(self.spelt(name), self.file, self.similar(name))

    def spelt(self, name: str) -> str:
        found = self.find(name)
        return found[0].name if found else self.parsed.spelt(name)

    def similar(self, name: str) -> str:
        """What seems to be a misspelling of a function that is not there."""
        if self.find(name):
            return ""
        own = [other for other in self.definitions if not self.is_wanted(other)]
        return nearest(self.spelt(name), own[:_MAX_SIMILAR_NAMES]) or ""


class SourceReader:
    """Reads the programs of one spec. What it keeps of one goes when that program does."""

    def __init__(self, spec: Spec, runner: Runner) -> None:
        self.spec = spec
        self.runner = runner
        self._wanted = set(map(key, _names_asked_for(spec)))
        self._graphs: WeakKeyDictionary[Program, SourceGraph] = WeakKeyDictionary()

    def graph_of(self, program: Program) -> SourceGraph:
        """Raises Unreadable."""
        if program not in self._graphs:
            self._graphs[program] = self.read(program.language.name, program.files, program.file)
        return self._graphs[program]

    def read(self, language: str, files: Files, file: str) -> SourceGraph:
        """Raises Unreadable."""
        run = self.run_under(language, _READING_LIMITS, Budget.under(_READING_LIMITS))
        try:
            parsed = analyser_of(language).read(files, file, run)
        except (MemoryError, RecursionError):
            raise Unreadable(_TOO_DEEP) from None
        provided = {name for name, data in self.spec.provided.items() if files.get(name) == data}
        return SourceGraph(parsed, language, file, self._wanted, provided)

    def run_under(self, language: str, limits: Limits, budget: Budget) -> Run:
        """A way for an analyser to run files of its own making, all on one budget."""

        def run(files: Files, file: str, cases: Sequence[Steps]) -> Transcripts:
            if budget.is_spent:
                raise Unreadable("its tests take too long")
            program = Program(languages.get(language), files, file, self.spec.interface)
            try:
                return self.runner.run_cases(program, cases, limits, budget)
            except Unloadable:
                raise Unreadable("it does not load") from None

        return run


def _names_asked_for(spec: Spec) -> list[str]:
    names = [*called_by(spec.objectives), *spec.interface.functions]
    for each in spec.interface.classes.values():
        names += each.methods
    for objective in spec.objectives:
        if review := objective.review:
            names += (*review.uses, *review.recipe, *review.student_tests)
    return [split_name(name)[1] for name in names]


class SourceCheck(ABC):
    """A check of a program's text. A file that cannot be read, or is empty, meets none."""

    stage = Stage.SOURCE

    def __init__(self, objective: Objective, reader: SourceReader) -> None:
        assert objective.review
        self.objective = objective
        self.review = objective.review
        self.reader = reader

    def run(self, program: Program) -> SourceResults:
        self.require_compiles(program)
        try:
            source = self.reader.graph_of(program)
            if self.needs_code and not (source.parsed.uses or source.definitions):
                return NoCode(file=program.file, broke_rule=True)
            return self.examine(source)
        except Unreadable as reason:
            return NotRead(file=program.file, reason=str(reason), broke_rule=True)
        except RecursionError:
            return NotRead(file=program.file, reason=_TOO_DEEP, broke_rule=True)

    @property
    def needs_code(self) -> bool:
        """Whether the objective's own file must have some. Tests may lie in another."""
        return not self.review.student_tests

    def require_compiles(self, program: Program) -> None:
        self.reader.runner.check_compiles(program, self.objective.limits)

    @abstractmethod
    def examine(self, source: SourceGraph) -> SourceResults:
        """Raises Unreadable."""
