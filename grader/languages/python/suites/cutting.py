"""Cutting hidden tests out of a suite, with all that only they use.

The files are taken apart into statements, each with the names that it makes and those that it uses.
What the remaining tests cannot reach by name goes, if the hidden ones could. Names are matched
without regard to scope, so a doubt keeps a statement. Lines are blanked, and so keep their numbers.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.languages.python.suites import reading, sources
from grader.languages.python.suites.sources import Function
from grader.languages.suites import Unsuitable
from grader.model.suites import NAME_SEPARATOR, Suite, SuiteTest

_ADDING_METHODS = ("append", "extend", "update", "setdefault")
_CALLED_BY_THE_FRAMEWORK = re.compile(
    r"(?i)(async)?(set_?up|tear_?down)\w*|pytest\w*|load_tests|__\w+__|run|maxDiff|longMessage"
)


class _Part:
    """A statement. If it has `children`, it stands only for its own heading."""

    def __init__(self, file: str, node: ast.stmt, parent: "_Part | None", *, opens: bool) -> None:
        self.file = file
        self.node = node
        self.parent = parent
        self.name = node.name if isinstance(node, Function | ast.ClassDef) else ""
        self.children: list[_Part] = []
        own: list[ast.AST] = [node]
        if opens and isinstance(node, Function | ast.ClassDef) and _is_taken_apart(node):
            self.children = [_Part(file, each, self, opens=True) for each in node.body]
            own = [each for each in ast.iter_child_nodes(node) if each not in node.body]
        self.makes = {self.name} | _strings(node) if self.name else set(_made_by(node))
        self.uses = {name for each in own for name in _used_by(each)}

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

    def with_descendants(self) -> Iterator["_Part"]:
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
            yield from _last_name(part)
        elif isinstance(part, ast.Attribute) and part.attr in _ADDING_METHODS:
            yield from _last_name(part.value)


def _last_name(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    elif isinstance(node, ast.Attribute):
        yield node.attr
    elif isinstance(node, ast.Subscript):
        yield from _last_name(node.value)


def _used_by(node: ast.AST) -> Iterator[str]:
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


def without(suite: Suite, hidden: Sequence[SuiteTest]) -> Suite:
    tops = [
        _Part(file, node, None, opens=file == suite.file)
        for file, source in suite.files.items()
        if file.endswith(".py")
        for node in sources.parse(source, file).body
    ]
    parts = [part for top in tops for part in top.with_descendants()]
    doomed = _hidden_parts([top for top in tops if top.file == suite.file], hidden)
    # What a shared helper offers may be there for a hidden suite in another file.
    offered = [p for p in tops if p.file != suite.file and p.makes and not _is_import(p)]
    suspects = _reached([*doomed, *offered], parts)
    others = [part for part in parts if part not in doomed]
    kept = _reached([p for p in others if p not in suspects or _must_stay(p, suite)], others)
    _refuse_if_needed(doomed, kept)
    files = dict(suite.files)
    for file in {part.file for part in parts}:
        own = [part for part in parts if part.file == file]
        files[file] = _blanked(files[file], [part for part in own if part not in kept], kept)
    narrowed = _without_idle_imports(suite, files[suite.file])
    if narrowed != files[suite.file]:
        return without(replace(suite, files=files | {suite.file: narrowed}), [])
    return replace(suite, files=_still_imported(suite, files))


def _without_idle_imports(suite: Suite, cut: bytes) -> bytes:
    """`from data import SHOWN, HIDDEN` would otherwise keep both in their helper."""
    tree = sources.parse(cut, suite.file)
    idle = _names_in_use(sources.parse(suite.source, suite.file)) - _names_in_use(tree)
    lines = cut.splitlines(keepends=True)
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom | ast.Import)]
    for node in reversed(imports):
        needed = [alias for alias in node.names if (alias.asname or alias.name) not in idle]
        if needed and needed != node.names:
            node.names = needed
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            statement = before + ast.unparse(node).encode() + after
            lines[first : last + 1] = [statement, *[b"\n"] * (last - first)]
    return b"".join(lines)


def _names_in_use(tree: ast.Module) -> set[str]:
    users = (node for node in tree.body if not isinstance(node, ast.Import | ast.ImportFrom))
    return {name for node in users for name in _used_by(node)}


def _is_import(part: _Part) -> bool:
    return isinstance(part.node, ast.Import | ast.ImportFrom)


def _hidden_parts(tops: list[_Part], hidden: Sequence[SuiteTest]) -> set[_Part]:
    doomed: set[_Part] = set()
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


def _must_stay(part: _Part, suite: Suite) -> bool:
    """A class that a framework would not collect by itself stays only for its heirs."""
    if part.parent:
        return False
    if isinstance(part.node, ast.ClassDef) and part.children:
        return bool(part.node.bases) or part.name.startswith("Test")
    return part.is_always_run or (part.is_test and part.file == suite.file)


def _reached(starts: Iterable[_Part], among: list[_Part]) -> set[_Part]:
    makers: dict[str, list[_Part]] = {}
    for part in among:
        for name in part.makes:
            makers.setdefault(name, []).append(part)
    reached: set[_Part] = set()
    pending = list(starts)
    while pending:
        part = pending.pop()
        if part in reached:
            continue
        reached.add(part)
        pending += [maker for name in part.uses for maker in makers.get(name, ())]
        pending += filter(None, [part.parent])
        needed = (c for c in part.children if c.is_test or c.is_always_run or not c.makes)
        pending += [child for child in needed if child in among]
    return reached


def _refuse_if_needed(doomed: set[_Part], kept: set[_Part]) -> None:
    made = {name for part in kept for name in part.makes}
    used = {name for part in kept for name in part.uses} - made
    for part in sorted(doomed, key=lambda part: part.lines.start):
        if part.name in used and (part.is_test or not part.parent):
            raise Unsuitable(f"the rest of it uses `{part.name}`")


def _blanked(source: bytes, cut: list[_Part], kept: set[_Part]) -> bytes:
    lines = source.splitlines(keepends=True)
    for part in cut:
        if part.parent and part.parent not in kept:
            continue
        _refuse_shared_lines(part, kept)
        for number in (*_comments_around(part, lines), *part.lines):
            lines[number - 1] = b"\n"
        is_last = part.parent and part is part.parent.children[-1]
        if is_last and part.parent and kept.isdisjoint(part.parent.children):
            indent = source.splitlines()[part.node.lineno - 1][: part.node.col_offset]
            lines[part.lines.start - 1] = indent + b"pass\n"
    return b"".join(lines).rstrip() + b"\n" if cut else source


def _refuse_shared_lines(part: _Part, kept: set[_Part]) -> None:
    for other in kept:
        last_line = other.node.lineno if other.children else other.lines[-1]
        is_shared = other.lines.start <= part.lines[-1] and part.lines.start <= last_line
        if other.file == part.file and is_shared:
            raise Unsuitable(
                f"line {part.lines.start} of {part.file} holds more than one statement"
            )


def _comments_around(part: _Part, lines: list[bytes]) -> Iterator[int]:
    """Those above it, and those below it that are indented as part of it."""
    for number in range(part.lines.start - 1, 0, -1):
        if lines[number - 1].strip()[:1] not in (b"#", b""):
            break
        yield number
    for number in range(part.lines[-1] + 1, len(lines) + 1):
        line = lines[number - 1]
        if line.strip() and not (
            line.strip()[:1] == b"#" and line.find(b"#") > part.node.col_offset
        ):
            break
        yield number


def _still_imported(suite: Suite, files: dict[str, bytes]) -> dict[str, bytes]:
    reached = sources.reached_from(files, [suite.file, *reading.conftests(suite.file, files)])
    folders = {folder for name in reached for folder in sources.folders_above(name)}
    needed = {*reached, reading.SETTINGS, *(f"{folder}/__init__.py" for folder in folders)}
    return {name: data for name, data in files.items() if name in needed}
