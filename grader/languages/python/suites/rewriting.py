"""Adding calls to a suite, so that its worker sees what the framework does not.

Each call goes to `worker/suites/watching.py`, and leaves the meaning of the code as it was:

    assert f(2) == 4        assert holds(present(f)(2), "==", 4, False)
    self.assertIn(a, b)     assertion(False, self.assertIn, a, b)
    from lab import f       with Importing("f", "f"): from lab import f
    def test_f(): BODY      with Defining("test_f"):
                                def test_f():
                                    with Witness("test_f"): BODY
"""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from types import CodeType
from typing import TypeVar

from grader.languages.python.suites import sources
from grader.languages.python.suites.sources import Function

_Node = TypeVar("_Node", bound=ast.AST)
_WATCHER = "@archie"
_RELATIONS = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not",
}  # fmt: skip
_EXPECTED_NAME = re.compile(r"(?i)expect|want|correct|approx")
# Any other decorator might run a test elsewhere, or catch its error on purpose.
_PLAIN_DECORATOR = re.compile(
    r"(\w+\.)*(parametrize|usefixtures|patch(\.\w+)?|skip\w*|weight|number|visibility|tags|points)"
)
_FRAMEWORKS = {"pytest", "gradescope_utils", *sys.stdlib_module_names}


class Rewritten:
    """`lines` and `witnessed` go by the qualified names of functions."""

    def __init__(self, source: bytes, file: str, program: str) -> None:
        self.lines: dict[str, tuple[int, int]] = {}
        self.witnessed: set[str] = set()
        self._frameworks = _FRAMEWORKS - {program}
        self._may_be_absent: set[str] = set()
        tree = sources.parse(source, file)
        self._used = sorted({node.id for node in ast.walk(tree) if isinstance(node, ast.Name)})
        tree.body = [new for old in tree.body for new in self._top_level(old)]
        self.code = _compiled(_Expressions(self._may_be_absent).visit(tree), file)

    def _top_level(self, node: ast.stmt) -> Iterator[ast.stmt]:
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from self._imports(node)
        elif isinstance(node, ast.Try) and all(map(_only_raises, node.handlers)):
            node.body = [new for old in node.body for new in self._top_level(old)]
            yield node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and (names := _assigned(node)):
            self._may_be_absent.update(names)
            yield _within(node, [node], "Defining", *names)
        else:
            yield self._definition(node, "")

    def _imports(self, node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
        for alias in node.names:
            alone: ast.stmt = ast.Import([alias])
            module, wanted = alias.name, ""
            if isinstance(node, ast.ImportFrom):
                alone = ast.ImportFrom(node.module, [alias], node.level)
                module, wanted = node.module or "", alias.name
            ast.copy_location(alone, node)
            name = alias.asname or alias.name.partition(".")[0]
            if module.partition(".")[0] in self._frameworks:
                yield alone
            elif name == "*":
                yield _within(node, [alone], "ImportingAll", module, *self._used)
            else:
                self._may_be_absent.add(name)
                yield _within(node, [alone], "Importing", name, wanted)

    def _definition(self, node: ast.stmt, prefix: str) -> ast.stmt:
        """A fixture that cannot be made must stop the suite, or its tests might run without it."""
        if isinstance(node, ast.ClassDef):
            node.body = [self._definition(each, f"{prefix}{node.name}.") for each in node.body]
            if prefix:
                return node
            self._may_be_absent.add(node.name)
            return _within(node, [node], "Defining", node.name)
        if not isinstance(node, Function):
            return node
        name = prefix + node.name
        first_line = min(each.lineno for each in (node, *node.decorator_list))
        self.lines[name] = first_line, node.end_lineno or node.lineno
        if not sources.is_test_function(node):
            return node
        decorators = (getattr(each, "func", each) for each in node.decorator_list)
        if all(_PLAIN_DECORATOR.fullmatch(ast.unparse(each)) for each in decorators):
            self._witness(node, name)
        else:
            self.witnessed.discard(name)
        return _within(node, [node], "Defining", name)

    def _witness(self, node: Function, name: str) -> None:
        start = 0 if ast.get_docstring(node) is None else 1
        body = node.body[start:] or [ast.copy_location(ast.Pass(), node)]
        node.body[start:] = [_within(body[0], body, "Witness", name)]
        self.witnessed.add(name)


def rewritten_example(source: str) -> CodeType | None:
    """One example of a docstring. None if it does not compile, which may be what it shows."""
    try:
        tree = _Expressions(set()).visit(ast.parse(source, mode="single"))
        return compile(ast.fix_missing_locations(tree), "<doctest>", "single", dont_inherit=True)
    except (SyntaxError, ValueError):
        return None


def _compiled(tree: ast.Module, file: str) -> CodeType:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code: CodeType = compile(
                ast.fix_missing_locations(tree), file, "exec", dont_inherit=True, optimize=0
            )
    except SyntaxError as error:
        raise sources.does_not_compile(error, file) from None
    return code


def _only_raises(handler: ast.ExceptHandler) -> bool:
    return isinstance(handler.body[-1], ast.Raise)


def _assigned(node: ast.Assign | ast.AnnAssign) -> list[str]:
    """The plain names that it sets, unless it sets more, or something that pytest reads."""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    names = [target.id for target in targets if isinstance(target, ast.Name)]
    is_plain = len(names) == len(targets) and not any(n.startswith("pytest") for n in names)
    return names if is_plain else []


def _call(place: ast.AST, name: str, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(ast.Name(_WATCHER, ast.Load()), name, ast.Load())
    return _placed(ast.Call(_placed(function, place), list(arguments), []), place)


def _placed(node: _Node, place: ast.AST) -> _Node:
    """On the first line alone, since Python blames a call on the last line of its function."""
    ast.copy_location(node, place)
    vars(node).update(end_lineno=vars(node)["lineno"], end_col_offset=vars(node)["col_offset"])
    return node


def _within(place: ast.AST, body: list[ast.stmt], manager: str, *arguments: str) -> ast.stmt:
    item = ast.withitem(_call(place, manager, *map(ast.Constant, arguments)))
    return _placed(ast.With([item], body), place)


def _is_swapped(left: ast.expr, right: ast.expr) -> bool:
    """Whether the answer is written first, as in `assertEqual(4, f(2))`."""
    return _likeness_to_an_answer(left) > _likeness_to_an_answer(right)


def _likeness_to_an_answer(side: ast.expr) -> int:
    parts = list(ast.walk(side))
    named = getattr(side, "func", side)
    if isinstance(named, ast.Name | ast.Attribute) and _EXPECTED_NAME.search(ast.unparse(named)):
        return 2
    if not any(isinstance(part, ast.Name) for part in parts):
        return 3
    return 0 if any(isinstance(part, ast.Call) for part in parts) else 1


class _Expressions(ast.NodeTransformer):
    def __init__(self, may_be_absent: set[str]) -> None:
        self.may_be_absent = may_be_absent

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.may_be_absent and isinstance(node.ctx, ast.Load):
            return _call(node, "present", node)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        """A pattern may hold no call."""
        node.guard = node.guard and self.visit(node.guard)
        node.body = [self.visit(statement) for statement in node.body]
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return node  # An annotation does no harm if it is absent.

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        left, *rights = map(self.visit, [node.left, *node.comparators])
        if len(rights) > 1:
            node.left = _call(left, "operand", left)
            node.comparators = [_call(right, "operand", right) for right in rights]
            return node
        return _call(node, "compare", left, ast.Constant(_RELATIONS[type(node.ops[0])]), *rights)

    def visit_Assert(self, node: ast.Assert) -> ast.Assert:
        node.test = self._condition(node.test)
        node.msg = node.msg and self.visit(node.msg)
        return node

    def _condition(self, node: ast.expr) -> ast.expr:
        if not isinstance(node, ast.Compare) or len(node.ops) > 1:
            visited: ast.expr = self.visit(node)
            return visited
        left, right = node.left, node.comparators[0]
        relation = ast.Constant(_RELATIONS[type(node.ops[0])])
        is_swapped = ast.Constant(_is_swapped(left, right))
        return _call(node, "holds", self.visit(left), relation, self.visit(right), is_swapped)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        is_swapped = len(node.args) > 1 and _is_swapped(*node.args[:2])
        node.func = self.visit(node.func)
        node.keywords = [self.visit(keyword) for keyword in node.keywords]
        if method == "assertTrue" and node.args:
            node.args = [self._condition(node.args[0]), *map(self.visit, node.args[1:])]
        else:
            node.args = list(map(self._cases if method == "parametrize" else self.visit, node.args))
        if not method.startswith("assert"):
            return node
        call = _call(node, "assertion", ast.Constant(is_swapped), node.func, *node.args)
        call.keywords = node.keywords
        return call

    def _cases(self, node: ast.expr) -> ast.expr:
        """An absent name among the cases of `parametrize` is let be, to cost only its own case."""
        if not isinstance(node, ast.List | ast.Tuple):
            visited: ast.expr = self.visit(node)
            return visited
        node.elts = [e if isinstance(e, ast.Name) else self._cases(e) for e in node.elts]
        return node
