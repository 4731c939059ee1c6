"""A suite's files as statements, each with the names that it makes and those that it uses."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from grader.languages.python.suites import sources
from grader.languages.python.suites.sources import Function
from grader.languages.suites import Unsuitable
from grader.model.suites import NAME_SEPARATOR, Suite, SuiteTest

_ADDING_METHODS = ("append", "extend", "update", "setdefault")
_CALLED_BY_THE_FRAMEWORK = re.compile(
    r"(?i)(async)?(set_?up|tear_?down)\w*|pytest\w*|load_tests|__\w+__|run|maxDiff|longMessage"
)


class SuitePart:
    """A statement. If it has `children`, it stands only for its own heading."""

    def __init__(
        self, file: str, node: ast.stmt, parent: "SuitePart | None", *, opens: bool
    ) -> None:
        self.file = file
        self.node = node
        self.parent = parent
        self.name = node.name if isinstance(node, Function | ast.ClassDef) else ""
        self.children: list[SuitePart] = []
        own: list[ast.AST] = [node]
        if opens and isinstance(node, Function | ast.ClassDef) and _is_taken_apart(node):
            self.children = [SuitePart(file, each, self, opens=True) for each in node.body]
            own = [each for each in ast.iter_child_nodes(node) if each not in node.body]
        self.makes = {self.name} | _strings(node) if self.name else set(_made_by(node))
        self.uses = {name for each in own for name in used_by(each)}

    @property
    def lines(self) -> range:
        decorators = getattr(self.node, "decorator_list", [])
        first = min(each.lineno for each in (self.node, *decorators))
        return range(first, (self.node.end_lineno or first) + 1)

    @property
    def is_test(self) -> bool:
        return sources.is_test_function(self.node)

    @property
    def is_always_run(self) -> bool:
        decorators = "".join(map(ast.unparse, getattr(self.node, "decorator_list", [])))
        return "autouse" in decorators or any(map(_CALLED_BY_THE_FRAMEWORK.fullmatch, self.makes))

    def with_descendants(self) -> Iterator["SuitePart"]:
        yield self
        for child in self.children:
            yield from child.with_descendants()


def _is_taken_apart(node: Function | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        return any(map(sources.is_test_function, ast.walk(node)))
    return node.name.lower().replace("_", "") in ("setup", "setupclass", "setupmethod")


def _strings(node: ast.stmt) -> set[str]:
    """A fixture may be given another name."""
    decorators = getattr(node, "decorator_list", [])
    keywords = (each for d in decorators for each in ast.walk(d) if isinstance(each, ast.keyword))
    return {ast.unparse(each.value).strip("'") for each in keywords if each.arg == "name"}


def _made_by(node: ast.stmt) -> Iterator[str]:
    """The names that a statement sets, or whose values it adds to."""
    for part in ast.walk(node):
        if isinstance(part, ast.alias):
            yield part.asname or part.name.partition(".")[0]
        elif isinstance(getattr(part, "ctx", None), ast.Store):
            yield from last_name(part)
        elif isinstance(part, ast.Attribute) and part.attr in _ADDING_METHODS:
            yield from last_name(part.value)


def last_name(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, ast.Subscript):
        yield from last_name(node.value)


def used_by(node: ast.AST) -> Iterator[str]:
    """A test's own variables are left out, or one called `expected` would keep all of that name."""
    parts = list(ast.walk(node))
    local = set()
    if isinstance(node, Function) and not any(isinstance(part, ast.Global) for part in parts):
        stored = (p for p in parts if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store))
        local = {part.id for part in stored}
    for part in parts:
        if isinstance(part, ast.Name) and part.id not in local:
            yield part.id
        elif isinstance(part, ast.Attribute):
            yield part.attr
        elif isinstance(part, ast.arg):
            yield part.arg
        elif isinstance(part, ast.alias):
            yield part.name
        elif isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield from part.value.split(".")


def top_parts(suite: Suite) -> list[SuitePart]:
    return [
        SuitePart(file, node, None, opens=file == suite.file)
        for file, source in suite.files.items()
        if file.endswith(".py")
        for node in sources.parse(source, file).body
    ]


def makers_by_name(parts: Iterable[SuitePart]) -> dict[str, list[SuitePart]]:
    makers: dict[str, list[SuitePart]] = {}
    for part in parts:
        for name in part.makes:
            makers.setdefault(name, []).append(part)
    return makers


def hidden_parts(tops: list[SuitePart], hidden: Sequence[SuiteTest]) -> set[SuitePart]:
    doomed: set[SuitePart] = set()
    for test in hidden:
        if not test.line:
            raise Unsuitable(f"`{test.name}` is not written out in that file")
        found, among = [], tops
        for name in test.name.partition("[")[0].split(NAME_SEPARATOR):
            # A test that its class only inherits goes with that whole class.
            if named := [part for part in among if part.name == name]:
                found, among = named, named[-1].children
        doomed.update(inner for part in found for inner in part.with_descendants())
    for top in tops:
        tests = {part for part in top.with_descendants() if part.is_test}
        heirs = [other for other in tops if top.name in other.uses and other not in doomed]
        has_base = any(other.name in top.uses and other.children for other in tops)
        if tests and tests <= doomed and not (heirs or has_base):
            doomed.update(top.with_descendants())
    return doomed
