"""A Python file with the student's modules that it imports, and the tests that lie beside it."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from grader.languages.analysis import (
    Definition,
    Recipe,
    Run,
    Spot,
    StandIns,
    Suite,
    Term,
    Unreadable,
    source_of,
)
from grader.languages.python import starter
from grader.languages.python.analysis.scopes import Walk
from grader.model.interface import Interface, Signature
from grader.model.spec import Files

_MAX_FILES = 20
_KINDS = {"int", "float", "str", "bool", "list", "dict", "set", "tuple"}
_FRAGMENT_LINES = 8
_FRAGMENTS = (ast.Call, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.If, ast.For, ast.While)


def _parse(files: Files, file: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source_of(files, file).decode(errors="replace"))
    except (SyntaxError, ValueError):
        raise Unreadable(f"{file} does not compile") from None


class PythonReading:
    level = ""

    def __init__(self, files: Files, file: str) -> None:
        self.files = files
        self.file = file
        stem = file.removesuffix(".py")
        beside = (f"test_{stem}.py", f"{stem}_test.py", f"{stem}_tests.py", "tests.py")
        self.tests = [name for name in beside if name in files and name != file]
        self.trees: dict[str, ast.Module] = {}
        pending = [file, *self.tests]

        def is_own(module: str) -> bool:
            name = f"{module}.py"
            found = name in files and module not in sys.stdlib_module_names
            if found and name not in pending and len(pending) < _MAX_FILES:
                pending.append(name)
            return found

        self._walk = walk = Walk(is_own)
        for name in pending:
            # Another file that does not compile is lost alone.
            with suppress(*[Unreadable] * (name != file)):
                self.trees[name] = _parse(files, name)
                walk.add(name, self.trees[name], only_tests=name in self.tests)
        walk.resolve()
        self.uses, self.definitions = walk.uses, walk.definitions

    def spelt(self, name: str) -> str:
        return name

    def code(self, name: str) -> str:
        node = self._walk.nodes[name]
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            return ast.dump(getattr(node, "value", None) or node)
        body = [
            statement
            for statement in node.body[ast.get_docstring(node) is not None :]
            if isinstance(node, ast.FunctionDef) or not isinstance(statement, ast.FunctionDef)
        ]
        defaults = node.args.defaults if isinstance(node, ast.FunctionDef) else []
        return "".join(map(ast.dump, [*defaults, *body]))

    def fragments(self) -> Iterator[tuple[str, Spot]]:
        lines = {file: self.files[file].split(b"\n") for file in self.trees}
        for name, definition in self.definitions.items():
            file = definition.spot.file
            for node in ast.walk(self._walk.nodes[name]) if definition.kind == "function" else ():
                if isinstance(node, ast.Constant) and type(node.value) in (int, float):
                    pass
                elif not isinstance(node, _FRAGMENTS):
                    continue
                span = lines[file][node.lineno - 1 : node.end_lineno][: _FRAGMENT_LINES + 1]
                if 0 < len(span) <= _FRAGMENT_LINES and max(map(len, span)) < 200:
                    span[-1] = span[-1][: node.end_col_offset]
                    text = b"\n".join(span)[node.col_offset :].decode(errors="replace")
                    yield text, Spot(file, node.lineno, node.col_offset)

    def recipe(
        self, function: Definition, signature: Signature | None, interface: Interface
    ) -> Recipe:
        node = self._walk.nodes[function.name]
        assert isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        annotations = {a.arg: a.annotation for a in ast.walk(node.args) if isinstance(a, ast.arg)}
        written = [*(annotations[name] for name in function.parameters), node.returns]
        terms = [_term(annotation, interface) for annotation in written if annotation]
        types = ["..."] * len(written)
        if signature and len(signature.parameters) == len(function.parameters):
            declared = [*(parameter.type for parameter in signature.parameters), signature.returns]
            types = [starter.annotation(each) for each in declared]
        typed = [f"{name}: {kind}" for name, kind in zip(function.parameters, types, strict=False)]
        is_method = "." in function.name
        header = ", ".join(["self"] * is_method + typed)
        given = " and ".join(function.parameters)
        call = f"{'thing.' * is_method}{node.name}({'...' * bool(given)})"
        mentions = re.compile(rf"^[ \t]*(>>>|\.\.\.) .*\b{re.escape(node.name)}\b", re.MULTILINE)
        owner = self._walk.nodes.get(function.name.rpartition(".")[0])
        holders: list[Any] = [self.trees[function.spot.file], node]
        docs = [ast.get_docstring(holder) or "" for holder in holders]
        docs += [ast.get_docstring(owner) or ""] if isinstance(owner, ast.ClassDef) else []
        return Recipe(
            purpose=docs[1].partition(">>>")[0],
            contract=tuple(terms) if len(terms) == len(written) else None,
            samples={
                "purpose": f'"""What it returns or does{f", given {given}" * bool(given)}."""',
                "contract": f"def {node.name}({header}) -> {types[-1]}:",
                "example": f"assert {call} == ...",
            },
            has_partial_contract=len(terms) < len(written),
            examples=sum(len(mentions.findall(doc)) for doc in docs),
        )

    def suite(self, stand_ins: StandIns, interface: Interface, run: Run) -> Suite:
        from grader.languages.python.analysis.replay import Replay

        trees = {name: self.trees[name] for name in (self.file, *self.tests) if name in self.trees}
        return Replay(self.files, trees, stand_ins, interface, run)


def _term(annotation: ast.expr, interface: Interface) -> Term:
    text = ast.unparse(annotation).strip("'")
    name = "" if "|" in text else text.partition("[")[0]
    kind = name.lower() if name.lower() in _KINDS else name
    is_known = kind in _KINDS or kind == "None" or kind in interface.records
    return Term(text, (kind,) * is_known)


def read(files: Files, file: str, run: Run) -> PythonReading:
    return PythonReading(files, file)
