"""The steps and checks of examples in Python notation. `docs/spec.md` has the grammar."""

import ast
import re
from collections.abc import Iterator

from grader.model.cases import (
    AsReference,
    Builtin,
    Code,
    Constant,
    Equals,
    Expectation,
    Expression,
    FileText,
    Method,
    Prints,
    PrintsPart,
    Raises,
    RaisesImported,
    Step,
    walk,
)
from grader.model.conformance import scopes, signature_of
from grader.model.errors import spec_error
from grader.model.interface import ANY, Requirement
from grader.model.values import List, Record, Tuple, Value, as_number, children
from grader.spec import folding, python_comparisons
from grader.spec.document import Text
from grader.spec.draft import MAX_STEPS, Draft, is_changeable, raises
from grader.spec.fields import choose_from
from grader.spec.programs import ProgramWords
from grader.spec.python_expressions import HELP, ExpressionReader
from grader.spec.python_lines import Line, opens_block, rest_of_block
from grader.spec.syntax import Snippet, is_call_to

_JUMP = re.compile(r"(?:^|:)\s*(?:break|continue)\s*$", re.MULTILINE)


def read_steps(text: Text, lines: list[Line], draft: Draft) -> None:
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        block: list[Line] = []
        if opens_block(text.text, line):
            later = (lines[index] for index in range(position, len(lines)))
            block = rest_of_block(text.text, line, later, line.indent)
            position += len(block)
        for start, end in line.spans[:-1] if block else line.spans:
            source = text.text[start:end].rstrip()
            if source.startswith("for ") and source.endswith(":"):
                raise spec_error(text.place_at(start), "this loop has no steps", HELP)
            if source.startswith("for ") and line.spans[1:] and lines[1:]:
                help = "put the loop's steps on indented lines below the `for`"
                raise spec_error(text.place_at(start), "a `;` would end this loop", help)
            Reader(Snippet(text, start, source, HELP), draft).statements()
        if block:
            _read_block(text, line, block, draft)


def _read_block(text: Text, opener: Line, block: list[Line], draft: Draft) -> None:
    """A loop over constants is unrolled, so that it can hold checks. Any other block is code."""
    start, end = opener.spans[-1]
    heading = text.text[start:end].rstrip()
    is_loop = heading.startswith("for ") and heading.endswith(":")
    if is_loop and all(line.indent > opener.indent for line in block):
        body = "\n".join(text.text[slice(*span)] for line in block for span in line.spans)
        reader = Reader(Snippet(text, start, heading + " pass", HELP), draft)
        [loop] = reader.snippet.body
        if isinstance(loop, ast.For) and not _JUMP.search(body) and (items := reader.items(loop)):
            for _ in reader.rounds(loop, items, body):
                read_steps(text, block, draft)
            return
    source = text.text[start : block[-1].spans[-1][1]].replace("\n" + " " * opener.indent, "\n")
    Reader(Snippet(text, start, source, HELP), draft).statements()


class Reader(ExpressionReader):
    def statements(self) -> None:
        for node in self.snippet.body:
            self.statement(node)

    def items(self, loop: ast.For) -> range | tuple[Value, ...]:
        """What a loop runs over, if it can be unrolled."""
        match loop:
            case ast.For(orelse=[_, *_]):
                return ()
            case ast.For(ast.Name(), ast.Call(ast.Name("range"), bounds, [])):
                if not all(map(self.is_constant, bounds)):
                    return ()
                numbers = folding.counting([self.constant(bound) for bound in bounds])
                if not 0 < len(numbers) <= MAX_STEPS:
                    raise self.outside(loop, f"a loop runs from 1 to {MAX_STEPS:,} times")
                return numbers
        self.require_code(loop)
        match self.constant(loop.iter) if self.is_constant(loop.iter) else None:
            case List(items) | Tuple(items):
                return items
            case str(letters):
                return tuple(letters)
        return ()

    def is_constant(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Starred):
            return False
        return isinstance(self.draft.resolved(self.expression(node)), Constant)

    def rounds(self, loop: ast.For, items: range | tuple[Value, ...], body: str) -> Iterator[None]:
        """The loop's names stand for constants, so that an answer among them stays an answer."""
        draft = self.draft
        for item in items:
            named = dict(self._unpacked(loop.target, item))
            for name, value in named.items():
                if is_changeable(value) and _uses(name, body) > 1:
                    draft.add(Step(Constant(value), name), None)
                else:
                    draft.counters[name] = value
            yield
            for name in named:
                draft.counters.pop(name, None)

    def _unpacked(self, target: ast.expr, value: Value) -> Iterator[tuple[str, Value]]:
        match target:
            case ast.Name(name):
                yield name, value
            case ast.Tuple(targets) | ast.List(targets) if len(targets) == len(children(value)):
                for inner, part in zip(targets, children(value), strict=True):
                    yield from self._unpacked(inner, part)
            case _:
                raise self.outside(target, "give the loop one name for each part of an item")

    def statement(self, node: ast.stmt) -> None:
        self.already_read.clear()
        add = self.draft.add
        match node:
            case ast.For(body=[only]) if items := self.items(node):
                for _ in self.rounds(node, items, self.snippet.written(only)):
                    self.statement(only)
            case ast.Assign([ast.Name(name)], value):
                self.assignment(node, name, self.expression(value))
            case ast.Assign([ast.Attribute(target, name)], value):
                arguments: tuple[Expression, ...] = Constant(name), self.expression(value)
                add(Step(Method(self.expression(target), "__setattr__", arguments)), None)
            case ast.Assign([ast.Subscript(target, index)], value) if not _has_slice(index):
                arguments = self.expression(index), self.expression(value)
                add(Step(Method(self.expression(target), "__setitem__", arguments)), None)
            case ast.Expr(ast.Call(ast.Name("requires"), [condition], [])):
                if not self.draft.takes_holes:
                    raise self.outside(node, "`requires` belongs in the interface or in `explore`")
                written = self.snippet.written(condition)
                self.draft.requires.append(Requirement(written, self.snippet.place(condition)))
            case ast.Expr(test) | ast.Assert(test, None):
                self.check(test, asserted=isinstance(node, ast.Assert))
            case ast.Assert(test) if self.takes_code:
                self.check(test, asserted=True)
            case _:
                self.code_statement(node)

    def assignment(self, node: ast.stmt, name: str, value: Expression) -> None:
        if self.draft.is_constants and any(isinstance(part, Code) for part in walk(value)):
            self.maker.add_helper(node, self.snippet)
        else:
            self.draft.add(Step(value, name), None)

    def code_statement(self, node: ast.stmt) -> None:
        self.require_code(node)
        if self.draft.is_constants:
            self.maker.add_helper(node, self.snippet)
            return
        if check := next(_checks_within(node), None):
            help = (
                "a check stands alone, or in a loop over constants. Keep a result in a variable, "
                "and check it afterwards"
            )
            raise self.outside(check, help)
        self.draft.add(Step(self.code(node)), None)

    def check(self, node: ast.expr, *, asserted: bool) -> None:
        if self.takes_code and python_comparisons.is_conjunction(node):
            assert isinstance(node, ast.BoolOp)
            for part in node.values:
                self.check(part, asserted=True)
            return
        if python_comparisons.is_open_comparison(node):
            self.require_code(node)
            self.draft.add(*python_comparisons.read(node, self))
            return
        tested, answer = self.sides(node, asserted=asserted)
        if isinstance(tested, ast.Call) and self.is_word(tested, "program"):
            ProgramWords(self).add_run(tested, answer, node)
            return
        expectation, stdin = self.expectation(answer) if answer else (AsReference(), "")
        expression = self.expression(tested)
        if isinstance(expression, FileText) and isinstance(expectation, Prints | PrintsPart):
            raise self.outside(node, "compare a file with its text, or with `contains(...)`")
        if self.wants_result(expression, expectation):
            expression = Builtin("result", expression)
        self.draft.add(Step(expression, stdin=stdin), expectation)

    def wants_result(self, tested: Expression, expectation: Expectation) -> bool:
        """Whether an `Ok` or `Err` is Rust's, since it cannot be a record of the program's own."""
        if not isinstance(expectation, Equals) or not isinstance(expectation.value, Record):
            return False
        interface, answer = self.draft.interface, expectation.value
        if answer.name not in ("Ok", "Err") or interface.signature(answer.name):
            return False
        *_, (_, variables) = scopes([*self.draft.steps, Step(tested)], interface)
        signature = signature_of(tested, variables, interface)
        is_declared = signature is not None and ANY not in interface.options(signature.returns)
        return is_declared and len(answer.items) == 1

    def sides(self, node: ast.expr, *, asserted: bool) -> tuple[ast.expr, ast.expr | None]:
        """What a check tests, and its answer, unless it leaves that to the reference."""
        match node:
            case ast.Compare(left, [ast.Eq()], [right]):
                return (right, left) if self.is_answer(left) else (left, right)
            case ast.Compare(left, [ast.Is()], [ast.Constant(None | True | False) as constant]):
                return left, constant
            case ast.UnaryOp(ast.Not(), operand):
                return operand, ast.Constant(False)
        return node, ast.Constant(True) if asserted else None

    def is_answer(self, left: ast.expr) -> bool:
        """Whether the left of a `==` names nothing, or only helpers that are our own."""
        names = {part.id for part in ast.walk(left) if isinstance(part, ast.Name)}
        return all(not self.draft.knows(n) and self.maker.is_own_helper(n) for n in names)

    def file_text(self, node: ast.Call) -> Expression | None:
        return ProgramWords(self).file_text(node)

    def is_word(self, node: ast.Call, name: str) -> bool:
        return is_call_to(node, name) and self.is_ours(name)

    def expectation(self, node: ast.expr) -> tuple[Expectation, str]:
        if not isinstance(node, ast.Call):
            return self.draft.equals(self.expression(node)), ""
        if self.is_word(node, "prints"):
            return ProgramWords(self).prints(node)
        if part := ProgramWords(self).part_of_string(node):
            return part, ""
        if self.is_word(node, "raises"):
            return self.error_wanted(node), ""
        if self.is_word(node, "approx") and node.args:
            given = self.options(node, 1, "abs", "rel")
            within, relative = (self.tolerance(given.get(name)) for name in ("abs", "rel"))
            relative = relative if given else 1e-6
            return self.draft.equals(self.expression(node.args[0]), within, relative), ""
        if self.is_word(node, "unordered") and node.args:
            self.options(node, 1)
            return self.draft.equals(self.expression(node.args[0]), unordered=True), ""
        return self.draft.equals(self.expression(node)), ""

    def error_wanted(self, node: ast.Call) -> Raises:
        pattern = self.text(self.options(node, 1, "match").get("match"))
        if node.args and not isinstance(node.args[0], ast.Name):
            raise self.outside(node, 'write `raises(ValueError, match="...")`')
        rule = raises(self.snippet.written(node.args[0]) if node.args else "", pattern)
        if imported := self.maker.library_import(rule.kind):
            module, kind = imported
            return RaisesImported(kind, pattern, module)
        return rule

    def options(self, node: ast.Call, positional: int, *names: str) -> dict[str, ast.expr]:
        if len(node.args) > positional:
            raise self.outside(node.args[positional], choose_from("", names, "option") or HELP)
        for keyword in node.keywords:
            if keyword.arg not in names:
                raise self.outside(keyword, choose_from(keyword.arg or "", names, "option") or HELP)
        return {keyword.arg or "": keyword.value for keyword in node.keywords}

    def text(self, node: ast.expr | None) -> str:
        found = self.constant(node) if node else ""
        if not isinstance(found, str):
            raise self.outside(node or ast.Pass(), "a string is expected here")
        return found

    def is_on(self, option: ast.expr | None) -> bool:
        return option is not None and self.constant(option) is True

    def tolerance(self, node: ast.expr | None) -> float | None:
        if node is None:
            return None
        found = as_number(self.constant(node))
        if found is None or not 0 <= found < 1e300:
            raise self.outside(node, "a tolerance is a number, 0 or more")
        return float(found)


def _uses(name: str, source: str) -> int:
    """In `program(args=args)`, the first is no use of the variable."""
    as_keyword = re.findall(rf"[(,]\s*{name}=(?!=)", source)
    return len(re.findall(rf"\b{name}\b", source)) - len(as_keyword)


def _has_slice(index: ast.expr) -> bool:
    return any(isinstance(part, ast.Slice) for part in ast.walk(index))


def _checks_within(node: ast.AST) -> Iterator[ast.stmt]:
    """A worker would run these and tell us nothing, or be given their answers."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return
    match node:
        case ast.Assert() | ast.Expr(ast.Compare() | ast.UnaryOp(ast.Not())):
            yield node
        case ast.Expr(value) if python_comparisons.is_claim(value):
            yield node
    for part in ast.iter_child_nodes(node):
        yield from _checks_within(part)
