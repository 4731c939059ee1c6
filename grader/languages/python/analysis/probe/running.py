"""Running a student's files one statement at a time, and then the tests that they define."""

from __future__ import annotations

import ast
import io
import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from itertools import product
from types import GeneratorType, ModuleType
from typing import Any

from . import small_pytest
from .stand_ins import histories, modules, setting, stand_in
from .watching import MAX_CALLS, watcher

_WHOLE_FILE = -1
_SET_UPS = ("setUpClass", "setUp", "setup_method")

_statements: dict[str, list[ast.stmt]] = {}
_stand_ins: dict[str, Any] = {}


def begin(text: str) -> None:
    setting.update(json.loads(text))
    for name, methods in setting["stand_ins"].items():
        _stand_ins[name] = stand_in(name, methods)
    sys.modules["pytest"] = small_pytest.module()


def execute(file: str, position: int) -> None:
    """Run one top-level statement, or at -1 make the file's module."""
    if position == _WHOLE_FILE:
        _make_module(file)
    else:
        with suppress(BaseException):
            # This file's own `from __future__ import annotations` holds for the student's too.
            code = compile(ast.Module([_statements[file][position]], []), file, "exec")
            exec(code, vars(modules[file]))
    _put_stand_ins(vars(modules[file]))


def _put_stand_ins(names: dict[str, Any]) -> None:
    names.update(_stand_ins)
    for function, replacement in _stand_ins.items():
        owner, _, name = function.rpartition("::")
        if isinstance(names.get(owner), type):
            setattr(names[owner], name, staticmethod(replacement))


def collect(file: str, position: int) -> None:
    """Run the tests and doctests that one statement defines, or at -1 the file's own doctests."""
    if position == _WHOLE_FILE:
        _run_doctests(file, 1, modules[file].__doc__)
        return
    node = _statements[file][position]
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return
    members = [part for part in node.body if isinstance(part, ast.FunctionDef)]
    for part in (node, *members):
        _run_doctests(file, part.body[0].lineno, ast.get_docstring(part, clean=False))
    for test in [node] if isinstance(node, ast.FunctionDef) else members:
        if test.name.startswith("test") and _stand_ins.keys().isdisjoint([node.name, test.name]):
            _run_test(file, test, vars(modules[file]).get(node.name), is_method=test is not node)


def report() -> str:
    return json.dumps([watcher.seen, histories[:MAX_CALLS]])


class AssertionWrapper(ast.NodeTransformer):
    """Puts each assertion inside `with __assertion__(...)`, so that a failure ends only itself."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.assertions = set(map(tuple, setting["plan"][file]["assertions"]))
        self.by_start: dict[tuple[int, int], ast.stmt] = {}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.expr):
            return node
        if not isinstance(node, ast.stmt):
            return self.generic_visit(node)
        start = node.lineno, node.col_offset
        if start in self.assertions:
            self.by_start[start] = self._wrapped(node)
        else:
            self.generic_visit(node)
            self.by_start[start] = node
        return self.by_start[start]

    def _wrapped(self, node: ast.stmt) -> ast.stmt:
        reads = sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)})
        given = f"{self.file!r}, {node.lineno}, {reads}, __locals__()"
        wrapper = ast.parse(f"with __assertion__({given}): pass").body[0]
        assert isinstance(wrapper, ast.With)
        wrapper.body = [node]
        return wrapper


def _assertion(
    file: str, line: int, reads: Sequence[str], local_names: Mapping[str, object]
) -> AbstractContextManager[None]:
    names = vars(modules[file])
    return watcher.assertion(file, line, [local_names.get(name, names.get(name)) for name in reads])


def _make_module(file: str) -> None:
    with open(file, encoding="utf-8", errors="replace") as source:
        tree = ast.parse(source.read())
    wrapper = AssertionWrapper(file)
    wrapper.visit(tree)
    starts = setting["plan"][file]["statements"]
    _statements[file] = [wrapper.by_start[line, column] for line, column in starts]
    name = file.removesuffix(".py").replace("/", ".")
    if name in sys.stdlib_module_names:
        name += "_"
    module = ModuleType(name, ast.get_docstring(tree, clean=False))
    vars(module).update(__assertion__=_assertion, __locals__=locals)
    modules[file] = sys.modules[name] = module


def _run_test(file: str, node: ast.FunctionDef, defined: Any, *, is_method: bool) -> None:
    """`defined` is the test, or the class of a method."""
    tables = small_pytest.parameter_tables(
        getattr(defined, node.name, None) if is_method else defined
    )
    for rows in product(*tables):
        watcher.begin_test()
        try:
            test = _method_after_set_up(defined, node.name) if is_method else defined
            arguments = {name: value for row in rows for name, value in row.items()}
            _call_with_fixtures(test, arguments, vars(modules[file]))
        except BaseException as error:
            if _has_assertion(node):
                with watcher.assertion(file, node.lineno):
                    raise error


def _has_assertion(node: ast.FunctionDef) -> bool:
    return any(isinstance(part, ast.Name) and part.id == "__assertion__" for part in ast.walk(node))


def _method_after_set_up(test_class: Any, name: str) -> Any:
    is_unittest = hasattr(test_class, "assertEqual")
    instance = test_class(name) if is_unittest else test_class()
    for set_up in _SET_UPS:
        if hasattr(instance, set_up):
            getattr(instance, set_up)()
    return getattr(instance, name)


def _call_with_fixtures(function: Any, given: dict[str, Any], names: dict[str, Any]) -> Any:
    code = function.__code__
    first = 1 if hasattr(function, "__self__") else 0
    required = code.co_varnames[first : code.co_argcount - len(function.__defaults__ or ())]
    known = {"capsys": small_pytest.capsys} | names
    fixtures = {
        name: _call_with_fixtures(known[name], {}, names) for name in required if name not in given
    }
    result = function(**fixtures, **given)
    return next(result) if isinstance(result, GeneratorType) else result


def _run_doctests(file: str, line: int, docstring: str | None) -> None:
    if not docstring or ">>>" not in docstring:
        return
    import doctest

    names = dict(vars(modules[file]))
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    for example in doctest.DocTestParser().get_examples(docstring):
        # An example that shows no output only sets up the others.
        guard: AbstractContextManager[None] = suppress(BaseException)
        if example.want:
            guard = watcher.assertion(file, line + example.lineno)
        with guard:
            wanted, got = _run_example(example, file, names)
            assert doctest.OutputChecker().check_output(wanted, got, flags)


def _run_example(example: Any, file: str, names: dict[str, Any]) -> tuple[str, str]:
    """What it should have shown, and what it did."""
    import traceback

    output = sys.stdout
    sys.stdout = printed = io.StringIO()
    try:
        exec(compile(example.source, file, "single"), names)
    except Exception as error:
        if not example.exc_msg:
            raise
        return example.exc_msg, traceback.format_exception_only(error)[-1]
    finally:
        sys.stdout = output
    return example.want, printed.getvalue()
