"""Examples in Python notation. Python's parser reads each step, and a closed set of its forms
becomes the tree; nothing is evaluated. `docs/spec.md` has the grammar."""

import ast
import math
import re
from collections.abc import Iterator

from msgspec import Struct

from grader.model.cases import (
    EQUALITY_TEST,
    AsReference,
    Attribute,
    Builtin,
    Call,
    Constant,
    Equals,
    Expectation,
    Expression,
    Index,
    Method,
    Prints,
    RunProgram,
    Step,
)
from grader.model.conformance import scopes, signature_of
from grader.model.errors import SpecError, spec_error
from grader.model.interface import ANY, Requirement
from grader.model.values import (
    Bytes,
    List,
    Record,
    Set,
    Symbol,
    Tuple,
    Value,
    as_number,
    from_number,
)
from grader.spec import folding
from grader.spec.document import Text
from grader.spec.draft import MAX_STEPS, Draft, raises
from grader.spec.fields import choose_from
from grader.spec.syntax import Snippet, is_call_to

_HELP = (
    "write steps such as `x = f(1)` and `g(x) == 2`, split by `;`. For an example on each line, "
    "open with `examples: |`"
)
_TOKEN = re.compile(
    r"""
    (?P<string> '''(?:\\.|[^\\])*?''' | \"\"\"(?:\\.|[^\\])*?\"\"\"
              | '(?:\\.|[^\\'\n])*' | "(?:\\.|[^\\"\n])*" )
    | (?P<comment> \#[^\n]* ) | \\\n | [][(){};\n] | \Z
    """,
    re.VERBOSE | re.DOTALL,
)
_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
    ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
}  # fmt: skip
_DEEPEST_INDENT = 200
_MATH = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan}


class Line(Struct):
    """A logical line, as the (start, end) of each step on it."""

    indent: int
    spans: list[tuple[int, int]]
    end: int


def line_at(source: str, start: int) -> Line:
    opening = source[start : start + _DEEPEST_INDENT]
    line = Line(indent=len(opening) - len(opening.lstrip(" ")), spans=[], end=0)
    depth = 0
    for token in _TOKEN.finditer(source, start):
        mark = token[0]
        if mark in ("(", "[", "{"):
            depth += 1
        elif mark in (")", "]", "}"):
            depth -= 1
        if not mark or (depth <= 0 and (mark in (";", "\n") or token["comment"])):
            piece = source[start : token.start()]
            if piece.strip():
                line.spans.append((token.start() - len(piece.lstrip()), token.start()))
            start = line.end = token.end()
            if mark in ("", "\n"):
                break
    return line


def lines_of(source: str, start: int = 0) -> Iterator[Line]:
    while start < len(source):
        line = line_at(source, start)
        start = line.end
        if line.spans:
            yield line


def without_comments(source: str) -> str:
    kept, start = "", 0
    for token in _TOKEN.finditer(source):
        if token["comment"]:
            kept, start = kept + source[start : token.start()].rstrip(" \t"), token.end()
    return (kept + source[start:]).strip()


def read_steps(text: Text, lines: list[Line], draft: Draft) -> None:
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        for start, end in line.spans:
            source = text.text[start:end].rstrip()
            if not source.startswith("for ") or not source.endswith(":"):
                if source.startswith("for ") and line.spans[1:] and lines[1:]:
                    help = "put the loop's steps on indented lines below the `for`"
                    raise spec_error(text.place_at(start), "a `;` would end this loop", help)
                Reader(Snippet(text, start, source, _HELP), draft).statements()
                continue
            first = position
            while position < len(lines) and lines[position].indent > line.indent:
                position += 1
            reader = Reader(Snippet(text, start, source + " pass", _HELP), draft)
            if first == position:
                raise spec_error(text.place_at(start), "this loop has no steps", _HELP)
            for _ in reader.rounds(reader.snippet.body[0]):
                read_steps(text, lines[first:position], draft)


class Reader:
    def __init__(self, snippet: Snippet, draft: Draft) -> None:
        self.snippet = snippet
        self.draft = draft

    def outside(self, node: ast.AST, help: str = _HELP) -> SpecError:
        written = self.snippet.written(node).split("\n")[0][:60]
        return self.snippet.error(node, f"an example cannot hold `{written}`", help)

    def statements(self) -> None:
        for node in self.snippet.body:
            self.statement(node)

    def rounds(self, node: ast.stmt) -> Iterator[None]:
        match node:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds, []), orelse=[]):
                numbers = folding.counting([self.constant(bound) for bound in bounds])
                if not 0 < len(numbers) <= MAX_STEPS:
                    raise self.outside(node, f"a loop runs from 1 to {MAX_STEPS:,} times")
                for number in numbers:
                    self.draft.counters[name] = number
                    yield
                self.draft.counters.pop(name, None)
            case _:
                raise self.outside(node, "a loop is `for _ in range(n): step`")

    def statement(self, node: ast.stmt) -> None:
        add = self.draft.add
        match node:
            case ast.For(body=body):
                for _ in self.rounds(node):
                    self.statement(body[0])
            case ast.Assign([ast.Name(name)], value):
                add(Step(self.expression(value), name), None)
            case ast.Assign([ast.Attribute(target, name)], value):
                arguments: tuple[Expression, ...] = Constant(name), self.expression(value)
                add(Step(Method(self.expression(target), "__setattr__", arguments)), None)
            case ast.Assign([ast.Subscript(target, index)], value):
                arguments = self.expression(index), self.expression(value)
                add(Step(Method(self.expression(target), "__setitem__", arguments)), None)
            case ast.Expr(ast.Call(ast.Name("requires"), [condition], [])):
                if not self.draft.takes_holes:
                    raise self.outside(node, "`requires` belongs in the interface or in `explore`")
                written = self.snippet.written(condition)
                self.draft.requires.append(Requirement(written, self.snippet.place(condition)))
            case ast.Expr(test) | ast.Assert(test, None):
                self.check(test, asserted=isinstance(node, ast.Assert))
            case _:
                raise self.outside(node)

    def check(self, node: ast.expr, *, asserted: bool) -> None:
        tested, answer = self.sides(node, asserted=asserted)
        expectation, stdin = self.expectation(answer) if answer else (AsReference(), "")
        if isinstance(tested, ast.Call) and self.is_ours(tested, "program"):
            stdin = self.text(self.options(tested, 0, "stdin").get("stdin")) or stdin
            self.draft.add(Step(RunProgram(), stdin=stdin), self.as_output(expectation, node))
        else:
            expression = self.expression(tested)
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
                answer_is_first = not any(isinstance(part, ast.Name) for part in ast.walk(left))
                return (right, left) if answer_is_first else (left, right)
            case ast.Compare(left, [ast.Is()], [ast.Constant(None | True | False) as constant]):
                return left, constant
            case ast.Compare():
                help = "compare with `==`; where many answers are right, use the `check` key"
                raise self.outside(node, help)
            case ast.UnaryOp(ast.Not(), operand):
                return operand, ast.Constant(False)
        return node, ast.Constant(True) if asserted else None

    def as_output(self, expectation: Expectation, node: ast.expr) -> Expectation:
        """A program has no value, so its answer is what it prints."""
        match expectation:
            case Equals(str(printed), None, None, False):
                return Prints(printed)
            case AsReference(None):
                return Prints(None)
            case Equals() | AsReference():
                raise self.outside(node, 'compare `program()` with its output, as in "7\\n"')
        return expectation

    def is_ours(self, node: ast.Call, name: str) -> bool:
        return is_call_to(node, name) and not self.draft.interface.signature(name)

    def expectation(self, node: ast.expr) -> tuple[Expectation, str]:
        if not isinstance(node, ast.Call):
            return self.draft.equals(self.expression(node)), ""
        if self.is_ours(node, "prints"):
            given = self.options(node, 1, "stdin", "ignore_case", "ignore_trailing_space")
            printed = self.text(node.args[0]) if node.args else None
            rule = Prints(
                printed,
                ignore_case=self.is_on(given.get("ignore_case")),
                ignore_trailing_space=self.is_on(given.get("ignore_trailing_space")),
            )
            return rule, self.text(given.get("stdin"))
        if self.is_ours(node, "raises"):
            pattern = self.text(self.options(node, 1, "match").get("match"))
            if node.args and not isinstance(node.args[0], ast.Name):
                raise self.outside(node, 'write `raises(ValueError, match="...")`')
            return raises(self.snippet.written(node.args[0]) if node.args else "", pattern), ""
        if self.is_ours(node, "approx") and node.args:
            given = self.options(node, 1, "abs", "rel")
            within, relative = (self.tolerance(given.get(name)) for name in ("abs", "rel"))
            relative = relative if given else 1e-6
            return self.draft.equals(self.expression(node.args[0]), within, relative), ""
        if self.is_ours(node, "unordered") and node.args:
            self.options(node, 1)
            return self.draft.equals(self.expression(node.args[0]), unordered=True), ""
        return self.draft.equals(self.expression(node)), ""

    def options(self, node: ast.Call, positional: int, *names: str) -> dict[str, ast.expr]:
        if len(node.args) > positional:
            raise self.outside(node.args[positional], choose_from("", names, "option") or _HELP)
        for keyword in node.keywords:
            if keyword.arg not in names:
                raise self.outside(
                    keyword, choose_from(keyword.arg or "", names, "option") or _HELP
                )
        return {keyword.arg or "": keyword.value for keyword in node.keywords}

    def constant(self, node: ast.expr) -> Value:
        found = self.draft.resolved(self.expression(node))
        if not isinstance(found, Constant):
            raise self.outside(node, "only a constant can stand here")
        return found.value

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

    def expression(self, node: ast.expr) -> Expression:
        try:
            return self._expression(node)
        except folding.Unfoldable as reason:
            raise self.snippet.error(node, str(reason), "write the value another way") from None

    def _expression(self, node: ast.expr) -> Expression:
        found = self.literal(node) or self.collection(node) or self.arithmetic(node)
        if found:
            return found
        each = self.expression
        match node:
            case ast.Name(name):
                return self.draft.name(name, self.snippet.place(node))
            case ast.Attribute(target, name) if not name.startswith("__"):
                return Attribute(each(target), name)
            case ast.Subscript(target, index):
                return Index(each(target), each(index))
            case ast.Call(ast.Name("bool"), [ast.Compare(left, [ast.Eq()], [right])], []):
                return Call(EQUALITY_TEST, (each(left), each(right)))
            case ast.Call(keywords=keywords) if all(keyword.arg for keyword in keywords):
                return self.literal_call(node) or self.call(node)
        raise self.outside(node)

    def literal(self, node: ast.expr) -> Expression | None:
        match node:
            case ast.Constant(str(text)) if re.search("[\ud800-\udfff]", text):
                raise self.outside(node, "a lone surrogate is not text")
            case ast.Constant(None | bool() | str() as value):
                return Constant(value)
            case ast.Constant(int() | float() as number):
                return Constant(from_number(number))
            case ast.Constant(bytes(data)):
                return Constant(Bytes(data.hex()))
            case ast.Attribute(ast.Name("math"), name) if name in _MATH:
                return Constant(from_number(_MATH[name]))
        return None

    def collection(self, node: ast.expr) -> Expression | None:
        each = self.expression
        match node:
            case ast.List(items):
                return folding.collection("list", [each(item) for item in items])
            case ast.Tuple(items):
                return folding.collection("tuple", [each(item) for item in items])
            case ast.Set(items):
                return folding.collection("set", [each(item) for item in items])
            case ast.Dict(keys, values) if all(keys):
                parts = [part for pair in zip(keys, values, strict=True) for part in pair if part]
                return folding.collection("dict", [each(part) for part in parts])
        return None

    def arithmetic(self, node: ast.expr) -> Expression | None:
        match node:
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                found = as_number(self.constant(operand))
                if found is not None:
                    return Constant(from_number(-found if isinstance(sign, ast.USub) else found))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                symbol = _OPERATORS[type(operator)]
                return Constant(folding.operate(symbol, self.constant(left), self.constant(right)))
        return None

    def literal_call(self, node: ast.Call) -> Expression | None:
        """The values that Python can write only as a call."""
        if node.keywords or self.draft.interface.signature(getattr(node.func, "id", "")):
            return None
        match node.func, node.args:
            case ast.Name("set"), []:
                return Constant(Set(()))
            case ast.Name("float"), [ast.Constant("nan" | "inf" | "-inf" as text)]:
                return Constant(from_number(float(text)))
            case ast.Name("Symbol"), [ast.Constant(str())]:
                return Constant(Symbol(self.text(node.args[0])))
            case ast.Name("list" | "tuple" as kind), [ast.Call(ast.Name("range"), bounds, [])]:
                numbers = tuple(folding.counting([self.constant(bound) for bound in bounds]))
                return Constant(List(numbers) if kind == "list" else Tuple(numbers))
            case ast.Attribute(ast.Name("math"), "sqrt"), [operand]:
                return Constant(folding.square_root(self.constant(operand)))
        return None

    def call(self, node: ast.Call) -> Expression:
        arguments = tuple(self.expression(argument) for argument in node.args)
        keywords = tuple((word.arg or "", self.expression(word.value)) for word in node.keywords)
        match node.func:
            case ast.Name(name) if self.draft.interface.signature(name):
                return self.draft.record(Call(name, arguments, keywords))
            case ast.Name("len" | "list" | "str" | "sorted" as name) if not keywords:
                if len(arguments) == 1 and not isinstance(arguments[0], Constant):
                    return Builtin(name, arguments[0])
                return Call(name, arguments)
            case ast.Name("approx" | "raises" | "prints" | "unordered" as name):
                raise self.outside(node, f"`{name}(...)` is the whole right side of a `==`")
            case ast.Name("program" | "eval" | "exec" | "__import__" | "open"):
                raise self.outside(node)
            case ast.Name(name):
                return Call(name, arguments, keywords)
            case ast.Attribute(target, name) if not name.startswith("__"):
                return Method(self.expression(target), name, arguments, keywords)
        raise self.outside(node)
