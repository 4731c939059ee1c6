"""A Racket file with the student's files that it requires."""

import posixpath
from collections.abc import Iterator
from functools import cached_property

from grader.languages.analysis import (
    ANYTHING,
    TOP_LEVEL,
    Definition,
    Recipe,
    RecipeStep,
    Run,
    Spot,
    StandIns,
    Suite,
    Unreadable,
    Use,
)
from grader.languages.racket.analysis import contracts
from grader.languages.racket.analysis.assertions import AssertionReader
from grader.languages.racket.analysis.comment_owners import COMMENT_BOX, CommentOwners
from grader.languages.racket.analysis.comments import read_recipe
from grader.languages.racket.analysis.forms import Module
from grader.languages.racket.analysis.scopes import RacketNames
from grader.languages.racket.analysis.syntax import STRUCTS, statements, symbols_in
from grader.languages.racket.translation import spellings
from grader.model.interface import Interface, Signature
from grader.model.spec import Files
from grader.model.values import name_key

_MAX_FILES = 10
_MAX_FRAGMENT_BYTES = 800
_INTERACTIVE = {"big-bang", "universe", "animate", "run-simulation", "launch-many-worlds"}


class RacketProgram:
    def __init__(self, files: Files, file: str, run: Run) -> None:
        self.main = Module(files, file, run)
        self.level = self.main.level
        self.modules = {file: self.main}
        unread = self._read_required(files, run)
        self.files = files | {name: module.source for name, module in self.modules.items()}
        names = RacketNames(list(reversed(self.modules.values())))
        self.forms = names.forms
        self.definitions = names.definitions
        self.uses = names.uses + [Use((), TOP_LEVEL, spot, "free", (ANYTHING,)) for spot in unread]

    def _read_required(self, files: Files, run: Run) -> list[Spot]:
        """Add the modules that those so far require. Give the places of those left unread."""
        unread = []
        pending = [self.main]
        tried = {self.main.file}
        while pending:
            for file, spot in _required_files(pending.pop(0)):
                if file in tried or file not in files:
                    continue
                tried.add(file)
                if len(tried) > _MAX_FILES:
                    unread.append(spot)
                    continue
                try:
                    self.modules[file] = Module(files, file, run)
                    pending.append(self.modules[file])
                except Unreadable:
                    unread.append(spot)
        return unread

    def spelt(self, name: str) -> str:
        return spellings(name)[0]

    def code(self, name: str) -> str:
        return str(self.forms[name])

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        for name, definition in self.definitions.items():
            if definition.kind != "function" or definition.has_blanks:
                continue
            module = self.modules[definition.spot.file]
            for form in self.forms[name].walk():
                if not form.name and form.end - form.start < _MAX_FRAGMENT_BYTES:
                    yield module.text(form.start, form.end), module.spot(form)

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        name = function.name
        samples = _samples(function, signature)
        if name in self._untestable and not signature:
            del samples["example"], samples["test"]
        lines = self._comments.lines_about(name, self._helpers_of(name))
        if COMMENT_BOX in lines:
            del samples["purpose"], samples["contract"], samples["requirements"]
            return Recipe("", None, samples, doubt="a comment box")
        types = self._structures | {*map(name_key, (*interface.records, *interface.aliases))}
        finder = contracts.ContractFinder(name, len(function.parameters), types, self._names)
        found = read_recipe(lines, finder)
        terms = [contracts.term_of(text, interface) for text in found.contract or ()]
        return Recipe(
            purpose=found.purpose,
            contract=tuple(terms) or None,
            samples=samples,
            has_requirements=found.has_requirements,
            doubt=found.doubt,
            designed_with=self._comments.designed_with.get(name, ()),
        )

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        reader = AssertionReader(self.main, self.forms, stand_ins, interface)
        return reader.read(self.files, run)

    def _helpers_of(self, name: str) -> set[str]:
        return {
            each.name.rpartition(".")[2]
            for each in self.definitions.values()
            if each.kind == "inner" and each.name.startswith(f"{name}.")
        } - {name}

    @cached_property
    def _comments(self) -> CommentOwners:
        return CommentOwners(self.modules.values())

    @cached_property
    def _structures(self) -> set[str]:
        """The keys of their names."""
        forms = (form for module in self.modules.values() for form in module.forms)
        return {name_key(form.rest[0].name) for form in forms if form.head in STRUCTS and form.rest}

    @cached_property
    def _names(self) -> set[str]:
        """Those of the definitions, and any other that has an arrow in it."""
        symbols = symbols_in(form for module in self.modules.values() for form in module.forms)
        return {name for name in symbols if "->" in name and name != "->"} | {*self.definitions}

    @cached_property
    def _untestable(self) -> set[str]:
        """`main`, and each function that leads to a world program, which no check can play."""
        found = {"main"}
        leads_on = set(_INTERACTIVE)
        while leads_on:
            owners = {use.owner for use in self.uses if not leads_on.isdisjoint(use.names)}
            leads_on = owners - found
            found |= owners
        return found


def _required_files(module: Module) -> Iterator[tuple[str, Spot]]:
    """Each path that a module requires, from the top of the student's folder."""
    folder = posixpath.dirname(module.file)
    for form in statements(module.forms):
        if form.head != "require":
            continue
        for part in form.walk():
            if part.text.startswith('"'):
                path = posixpath.normpath(posixpath.join(folder, part.text.strip('"')))
                yield path, module.spot(part)


def _samples(function: Definition, signature: Signature | None) -> dict[RecipeStep, str]:
    name, parameters = function.name, function.parameters
    types, result = ["..."] * len(parameters), "..."
    if signature and len(signature.parameters) == len(parameters):
        types = [contracts.written(parameter.type) for parameter in signature.parameters]
        result = contracts.written(signature.returns)
    check = f"(check-expect ({name} ...) ...)"
    return {
        "purpose": f";; ({' '.join([name, *parameters])}) produces ...",
        "contract": " ".join([f";; {name}:", *types, "->", result]),
        "requirements": ";; requires: ...",
        "example": check,
        "test": check,
    }


def read(files: Files, file: str, run: Run) -> RacketProgram:
    return RacketProgram(files, file, run)
