"""Hidden data that cutting must leave, since it stands in one statement with visible data.

A table is safe if the visible tests take all of it, or the very entries that the hidden ones take.
A hook is safe unless it names something that only the hidden tests have.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from grader.languages.python.suites.parts import (
    SuitePart,
    hidden_parts,
    last_name,
    makers_by_name,
    top_parts,
)
from grader.languages.python.suites.sources import Function
from grader.languages.suites import Unsuitable
from grader.model.graphs import reachable
from grader.model.suites import Suite, SuiteTest

_WHOLE = ""
_UNKNOWN = "?"
_SHORTEST_NAME = 3
_METHODS_OF_THE_WHOLE = frozenset(dir(list) + dir(dict)) - {"get"}


def refuse_shared_data(visible: Suite, hidden: Suite, tests: Sequence[SuiteTest]) -> None:
    """`visible` has been cut. `tests` are the hidden ones of `hidden`, which has not."""
    tops = top_parts(hidden)
    own = [top for top in tops if top.file == hidden.file]
    doomed = hidden_parts(own, [test for test in tests if test.line])
    kept_parts = _with_descendants(top_parts(visible))
    kept = _statements(kept_parts)
    texts = {ast.dump(node) for _, node in kept}
    used = _statements(_used_by_tests(doomed, _with_descendants(tops)))
    for file, node in used:
        if ast.dump(node) in texts:
            _refuse_table(file, node, [each for _, each in kept], [each for _, each in used])
    shown, secret = _description(visible.file, kept_parts), _description(hidden.file, doomed)
    hidden_names = {part.name for part in doomed} - {part.name for part in kept_parts}
    for part in kept_parts:
        for text in _strings_in(part):
            is_secret = text in secret and text not in shown
            if is_secret and (_asks_which_test(part) or text in hidden_names):
                raise Unsuitable(
                    f"the statement on line {part.lines.start} of {part.file} names `{text}`, "
                    "so it may hold their data",
                    "give them their cases with `parametrize`, or with a fixture of their own",
                )


def _with_descendants(tops: list[SuitePart]) -> list[SuitePart]:
    return [part for top in tops for part in top.with_descendants()]


def _statements(parts: Iterable[SuitePart]) -> list[tuple[str, ast.stmt]]:
    in_order = sorted(parts, key=lambda part: (part.file, part.lines.start))
    return [(part.file, part.node) for part in in_order if not part.children]


def _used_by_tests(tests: set[SuitePart], among: list[SuitePart]) -> set[SuitePart]:
    makers = makers_by_name(part for part in among if not part.is_test)
    return reachable(tests, lambda part: [m for name in part.uses for m in makers.get(name, ())])


def _refuse_table(file: str, node: ast.stmt, kept: list[ast.stmt], used: list[ast.stmt]) -> None:
    tables = [(name, kept, used) for name in _tables_made_by(node)]
    if isinstance(node, Function):
        inner = (name for line in node.body for name in _tables_made_by(line))
        tables += [(name, [node], [node]) for name in inner]
    for name, visible_code, hidden_code in tables:
        shown, wanted = _entries_taken(name, visible_code), _entries_taken(name, hidden_code)
        if wanted and _WHOLE not in shown and (_UNKNOWN in wanted or not wanted <= shown):
            raise Unsuitable(
                f"`{name}`, on line {node.lineno} of {file}, may hold both their data and others'",
                "give the hidden tests a table of their own",
            )


def _tables_made_by(node: ast.stmt) -> Iterator[str]:
    match node:
        case ast.Assign([target], value) | ast.AnnAssign(target, _, value) if _is_table(value):
            yield from last_name(target)
        case ast.FunctionDef(name, body=[*_, ast.Return(value)]) if _is_table(value):
            yield name
        case ast.ClassDef(name, [], body=[_, _, *_]):
            yield name


def _is_table(value: ast.expr | None) -> bool:
    match value:
        case ast.List(entries) | ast.Tuple(entries) | ast.Dict(_, entries):
            return len(entries) > 1
        case ast.Call(ast.Name("dict" | "SimpleNamespace") | ast.Attribute(_, "SimpleNamespace")):
            return True
    return False


def _entries_taken(name: str, code: list[ast.stmt]) -> set[str]:
    """For each use of the table: what picks its entry, or that it is taken whole."""
    taken = set()
    pending: list[tuple[ast.AST, list[ast.AST]]] = [(node, []) for node in code]
    while pending:
        node, above = pending.pop()
        is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        if is_read and name in last_name(node) and not _only_measures(name, above):
            taken.add(_pick(node, above))
        pending += [(child, [node, *above]) for child in ast.iter_child_nodes(node)]
    return taken


def _only_measures(name: str, above: list[ast.AST]) -> bool:
    """As the inner one does in `cases[: len(cases) // 2]`."""
    slices = (node for node in above[1:] if isinstance(node, ast.Subscript))
    return any(name in last_name(node.value) for node in slices if node.value is not above[0])


def _pick(use: ast.AST, above: list[ast.AST]) -> str:
    match above:
        case [ast.Call(function, []) as call, *rest] if function is use:
            return _pick(call, rest)
        case [ast.Subscript(table, index), *_] if table is use:
            return _constant_text(index)
        case [ast.Attribute(_, "get"), ast.Call(_, [key, *_]), *_]:
            return _constant_text(key)
        case [ast.Attribute(_, "items" | "values") as view, *rest]:
            return _pick(view, rest)
        case [ast.Attribute(_, member), *_] if member not in _METHODS_OF_THE_WHOLE:
            return f".{member}"
        case [ast.comprehension(ifs=[test, *_]), *_]:
            return _filter_text(test)
        case [ast.For(body=[ast.If(test, orelse=[])] | [ast.If(test, [ast.Continue()]), *_]), *_]:
            return _filter_text(test)
    return _WHOLE


def _constant_text(index: ast.expr) -> str:
    has_variable = any(isinstance(part, ast.Name) for part in ast.walk(index))
    return _UNKNOWN if has_variable else ast.unparse(index)


def _filter_text(test: ast.expr) -> str:
    """A filter that compares with a variable may pick anything."""
    comparisons = [part for part in ast.walk(test) if isinstance(part, ast.Compare)]
    sides = ([part.left, *part.comparators] for part in comparisons)
    is_open = any(all(_constant_text(side) == _UNKNOWN for side in each) for each in sides)
    return _UNKNOWN if is_open else f"if {ast.unparse(test)}"


def _description(file: str, parts: Iterable[SuitePart]) -> str:
    """All by which a hook could know these tests: their file, names, marks and parameters."""
    words = [file]
    for part in parts:
        if part.file == file and isinstance(part.node, Function | ast.ClassDef):
            words += [part.name, *map(ast.unparse, part.node.decorator_list)]
            words += [ast.unparse(part.node.args)] if isinstance(part.node, Function) else []
    return " ".join(words)


def _strings_in(part: SuitePart) -> list[str]:
    if part.children or part.is_test:
        return []
    constants = (node.value for node in ast.walk(part.node) if isinstance(node, ast.Constant))
    return [text for text in constants if isinstance(text, str) and len(text) >= _SHORTEST_NAME]


def _asks_which_test(part: SuitePart) -> bool:
    """A hook, or a fixture that runs for every test, which can tell one from another."""
    is_hook = part.name == "pytest_generate_tests"
    return is_hook or (part.is_always_run and "request" in part.uses)
