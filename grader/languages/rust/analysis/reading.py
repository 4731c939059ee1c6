"""A Rust file with the student's modules that it declares."""

import re
from collections import ChainMap
from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.analysis import (
    TOP_LEVEL,
    Ask,
    Assertion,
    Definition,
    Recipe,
    Run,
    Spot,
    StandIns,
    Suite,
    Unreadable,
    source_of,
)
from grader.languages.rust.analysis.answers import Asker
from grader.languages.rust.analysis.asserts import extract
from grader.languages.rust.analysis.definitions import (
    DefinitionTable,
    FunctionKind,
    NameScope,
    spot_of,
)
from grader.languages.rust.analysis.evaluation import SuiteContext
from grader.languages.rust.analysis.recording import WorkBudget
from grader.languages.rust.analysis.trees import FileTree, annotated
from grader.languages.rust.analysis.uses import UseFinder
from grader.languages.rust.conditions import is_only_for_tests
from grader.languages.rust.syntax import ModulePlace, descendants, text
from grader.model.interface import Interface, Signature
from grader.model.spec import Files

_MAX_FILES = 100
_FRAGMENT_BYTES = 800
_DOC = re.compile(r"\s*(///(?!/)|/\*\*|#\[doc)")
_COMMENT_MARKS = ("//", "/", "/*", "*/")
_INCLUDE = re.compile(rb'\binclude!\s*[(\[{]\s*"([^"]*)"')


class ParsedRust:
    level = ""

    def __init__(self, files: Files, file: str) -> None:
        self.files = files
        self._table = DefinitionTable()
        self._trees: dict[str, FileTree] = {}
        scope: NameScope = ChainMap()
        self._declare_files(file, scope)
        found = []
        for name, tree in self._trees.items():
            finder = UseFinder(self._table, name, tree)
            finder.visit(tree.root, scope, TOP_LEVEL)
            found += finder.uses
        self.uses = self._table.method_uses + found
        self.definitions = self._table.definitions

    def _declare_files(self, file: str, scope: NameScope) -> None:
        pending: list[tuple[ModulePlace, FunctionKind]] = [(ModulePlace.of_root(file), "function")]
        for place, kind in pending:
            if place.file in self._trees:
                continue
            if len(self._trees) == _MAX_FILES:
                raise Unreadable(f"it has over {_MAX_FILES} files")
            source = source_of(self.files, place.file)
            tree = self._trees[place.file] = FileTree(source)
            self._table.declare(place.file, tree.root, scope, kind=kind)
            pending += self._module_files(tree.root, place, kind)
            pending += ((included, kind) for included in self._included(source, tree, place))

    def _module_files(
        self, body: Node | None, place: ModulePlace, kind: FunctionKind
    ) -> Iterator[tuple[ModulePlace, FunctionKind]]:
        for node, notes in annotated(body):
            if node.type == "mod_item" and (inner := place.child(node, notes, self.files)):
                inner_kind: FunctionKind = "test" if any(map(is_only_for_tests, notes)) else kind
                if inner_body := node.child_by_field_name("body"):
                    yield from self._module_files(inner_body, inner, inner_kind)
                else:
                    yield inner, inner_kind

    def _included(self, source: bytes, tree: FileTree, place: ModulePlace) -> Iterator[ModulePlace]:
        for found in _INCLUDE.finditer(source):
            name = tree.root.descendant_for_byte_range(found.start(), found.start() + 1)
            file = place.beside(found[1].decode(errors="replace"))
            if name and tree.is_macro(name) and file in self.files:
                yield ModulePlace.of_root(file)

    def spelt(self, name: str) -> str:
        return name

    def code(self, name: str) -> str:
        parts = descendants(self._table.nodes[name])
        tokens = (part for part in parts if not part.child_count and "comment" not in part.type)
        return " ".join(word for word in map(text, tokens) if word not in _COMMENT_MARKS)

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        for name, definition in self.definitions.items():
            if definition.kind != "function":
                continue
            for node in descendants(self._table.nodes[name]):
                is_short = node.end_byte - node.start_byte < _FRAGMENT_BYTES
                if is_short and node.type.endswith(("_expression", "_literal")):
                    yield text(node), spot_of(definition.spot.file, node)

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        notes = self._table.notes[function.name]
        before_code, _, code = "\n".join(filter(_DOC.match, notes)).partition("```")
        name = function.name.rpartition(".")[2]
        given = f", given {' and '.join(function.parameters)}" if function.parameters else ""
        call = f"{function.name.replace('.', '::')}(...)"
        return Recipe(
            purpose=before_code + code.rpartition("```")[2],
            contract=None,
            samples={
                "purpose": f"/// What it returns or does{given}.",
                "example": f"#[test] fn {name}_works() {{ assert_eq!({call}, ...); }}",
            },
            examples=int("assert" in code and name in code),
        )

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        for_every_program: list[Assertion] = []

        def assertions(ask: Ask) -> list[Assertion]:
            if for_every_program:
                return for_every_program
            asker = Asker(ask)
            context = SuiteContext(
                self._table, self._trees, stand_ins, interface, WorkBudget(), asker
            )
            found = extract(context)
            if not asker.questions:
                for_every_program.extend(found)
            return found

        return assertions


def read(files: Files, file: str, run: Run) -> ParsedRust:
    return ParsedRust(files, file)
