"""A Rust file with the student's modules that it declares."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from grader.languages.analysis import Definition, Recipe, Run, Spot, StandIns, Suite, source_of
from grader.languages.rust.analysis.asserts import extract
from grader.languages.rust.analysis.scopes import Walk, read_tree
from grader.languages.rust.syntax import text
from grader.model.interface import Interface, Signature
from grader.model.spec import Files

_MAX_FILES = 20
_FRAGMENT_BYTES = 800
_DOC = re.compile(r"\s*(///(?!/)|/\*\*|#\[doc)")


def _descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


class RustReading:
    level = ""

    def __init__(self, files: Files, file: str) -> None:
        self.files = files
        self.walk = walk = Walk()
        self.macros: dict[str, set[int]] = {}
        roots, pending = {}, [file]
        for walk.file in pending:
            roots[walk.file], self.macros[walk.file] = read_tree(source_of(files, walk.file))
            walk.declare(roots[walk.file], walk.scope)
            for name, node in walk.nodes.items():
                if node.type == "mod_item" and len(pending) < _MAX_FILES:
                    pending += ({f"{name}.rs", f"{name}/mod.rs"} & files.keys()) - {*pending}
        for walk.file, root in roots.items():
            walk.macros = self.macros[walk.file]
            walk.visit(root, walk.scope, "")
        self.uses, self.definitions = walk.uses, walk.definitions

    def spelt(self, name: str) -> str:
        return name

    def code(self, name: str) -> str:
        parts = _descendants(self.walk.nodes[name])
        words = (part for part in parts if not part.child_count and "comment" not in part.type)
        return " ".join(word for word in map(text, words) if word not in ("//", "/", "/*", "*/"))

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        for name, definition in self.definitions.items():
            for node in (
                _descendants(self.walk.nodes[name]) if definition.kind == "function" else ()
            ):
                is_short = node.end_byte - node.start_byte < _FRAGMENT_BYTES
                if is_short and node.type.endswith(("_expression", "_literal")):
                    row, offset = node.start_point
                    yield text(node), Spot(definition.spot.file, row + 1, offset)

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        notes = self.walk.notes[function.name]
        purpose, _, code = "\n".join(filter(_DOC.match, notes)).partition("```")
        name, given = function.name.rpartition(".")[2], " and ".join(function.parameters)
        call = f"{function.name.replace('.', '::')}(...)"
        return Recipe(
            purpose=purpose + code.rpartition("```")[2],
            contract=None,
            samples={
                "purpose": f"/// What it returns or does{f', given {given}' * bool(given)}.",
                "example": f"#[test] fn {name}_works() {{ assert_eq!({call}, ...); }}",
            },
            examples=int("assert" in code and name in code),
        )

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        checks = extract(self.walk, self.macros, stand_ins, interface)
        return lambda _: checks


def read(files: Files, file: str, run: Run) -> RustReading:
    return RustReading(files, file)
