"""A Racket file with the student's files that it requires."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from grader.languages.analysis import Definition, Recipe, Run, Spot, StandIns, Suite, Unreadable
from grader.languages.racket.analysis import comments
from grader.languages.racket.analysis.checks import Extraction
from grader.languages.racket.analysis.forms import Module
from grader.languages.racket.analysis.scopes import Walk, defined, statements
from grader.languages.racket.translation import spellings
from grader.model.interface import Interface, Signature
from grader.model.spec import Files
from grader.model.values import name_key

_MAX_FILES = 5
_MAX_COMMENT_LINES = 120
_FRAGMENT_BYTES = 800
_BOX = "\ufffc"
"""What stands for a comment box or an image in DrRacket's binary format."""


class RacketReading:
    def __init__(self, files: Files, file: str, run: Run) -> None:
        self.modules = {file: Module(files, file, run)}
        self.main = self.modules[file]
        required = (form.walk() for form in self.main.forms if form.head == "require")
        names = {part.text.strip('"') for parts in required for part in parts} & files.keys()
        for name in sorted(names - {file})[:_MAX_FILES]:
            with suppress(Unreadable):
                self.modules[name] = Module(files, name, run)
        self.files = files | {name: module.source for name, module in self.modules.items()}
        self.level = self.main.level
        self.walk = Walk([*self.modules.values()][::-1])
        self.uses, self.definitions = self.walk.uses, self.walk.definitions

    def spelt(self, name: str) -> str:
        return spellings(name)[0]

    def code(self, name: str) -> str:
        return str(self.walk.forms[name])

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        for name, definition in self.definitions.items():
            module = self.modules[definition.spot.file]
            for form in self.walk.forms[name].walk() if definition.kind == "function" else ():
                if not form.name and form.end - form.start < _FRAGMENT_BYTES:
                    yield module.text(form.start, form.end), module.spot(form)

    @cached_property
    def _comments(self) -> dict[str, list[str]]:
        """Each function's lines of comment: those since the function before, and its own."""
        found: dict[str, list[str]] = {}
        for module in self.modules.values():
            end, lines = module.start, []
            for form in statements(module.forms):
                lines += comments.lines_of(module.text(end, form.start))
                end = form.end
                name, parameters, body = defined(form)
                if form.name == _BOX:
                    lines.append(_BOX)
                elif form.head == ":":
                    lines.append(": ".join(map(str, form.rest)))
                elif parameters is not None and body:
                    lines += comments.lines_of(module.text(form.rest[0].end, body[0].start))
                    found[name], lines = lines[-_MAX_COMMENT_LINES:], []
            found[f"<after {module.file}>"] = lines + comments.lines_of(module.text(end, 1 << 30))
        return found

    @cached_property
    def _words(self) -> tuple[set[str], set[str]]:
        """The keys of the structures' names, and the names of functions."""
        forms = [form for module in self.modules.values() for form in module.forms]
        types = {name_key(f.rest[0].name) for f in forms if "struct" in f.head and f.rest}
        arrowed = {part.name for form in forms for part in form.walk() if "->" in part.name}
        return types, arrowed | self.definitions.keys()

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        name, parameters = function.name, function.parameters
        types, others = self._words
        types = types | {*map(name_key, (*interface.records, *interface.aliases))}
        reader = comments.Comments(name, len(parameters), types, others)
        # A recipe that opens with the function's name is its own wherever it stands.
        apart, is_open = [], False
        for holder, lines in self._comments.items():
            for line in lines if holder != name else ():
                if is_open or (name in line and reader.opens(line)):
                    first = line.split(":")[0].replace("(", " ").split()[:1]
                    is_open = bool(line.strip()) and holder not in first
                    apart += [line] * is_open
        own = self._comments.get(name, [])
        purpose, contract, stated, doubt = reader.read(
            [*apart[: _MAX_COMMENT_LINES // 4], "", *own]
        )
        shown = ["..."] * (len(parameters) + 1)
        if signature and len(signature.parameters) == len(parameters):
            declared = [*(parameter.type for parameter in signature.parameters), signature.returns]
            shown = [comments.written(each) for each in declared]
        check = f"(check-expect ({name} ...) ...)"
        if _BOX in own:
            return Recipe("", None, {"example": check, "test": check}, doubt="a comment box")
        return Recipe(
            purpose=purpose,
            contract=tuple(comments.term_of(text, interface) for text in contract or ()) or None,
            samples={
                "purpose": f";; ({' '.join([name, *parameters])}) produces ...",
                "contract": f";; {' '.join([f'{name}:', *shown[:-1]])} -> {shown[-1]}",
                "requirements": ";; requires: ...",
                "example": check,
                "test": check,
            },
            has_requirements=stated,
            doubt=doubt,
        )

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        checks = Extraction(self.main, self.walk, stand_ins, interface).checks(self.files, run)
        return lambda _: checks


def read(files: Files, file: str, run: Run) -> RacketReading:
    return RacketReading(files, file, run)
