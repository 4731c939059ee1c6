"""Expressions in Python notation.

A closed set of forms becomes the tree that serves every language. Where an objective is set in
Python alone, each smallest part that is outside that set becomes `Code`. Nothing is evaluated.
"""

import ast
import math
import re
from collections.abc import Iterator

from grader import languages
from grader.model.cases import (
    Attribute,
    Builtin,
    Call,
    Code,
    Constant,
    Expression,
    Index,
    Method,
    walk,
)
from grader.model.errors import SpecError
from grader.model.interface import associated_name
from grader.model.spec import SPEC_LANGUAGE
from grader.model.values import Bytes, List, Set, Symbol, Tuple, Value, as_number, from_number
from grader.spec import folding
from grader.spec.draft import Draft
from grader.spec.fields import choose_from
from grader.spec.python_code import CodeMaker
from grader.spec.syntax import Snippet

HELP = (
    "write steps such as `x = f(1)` and `g(x) == 2`, split by `;`. For an example on each line, "
    "open with `examples: |`"
)
ANSWER_WORDS = ("approx", "raises", "prints", "unordered")
_OPERATORS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
    ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
}  # fmt: skip
_MATH = {"pi": math.pi, "e": math.e, "inf": math.inf, "nan": math.nan}


class _NotClosed(Exception):
    """The closed grammar has no form for this node, though Python has."""

    def __init__(self, node: ast.AST) -> None:
        self.node = node


class ExpressionReader:
    def __init__(self, snippet: Snippet, draft: Draft) -> None:
        self.snippet = snippet
        self.draft = draft
        self.takes_code = draft.takes_code(SPEC_LANGUAGE)
        self.maker = CodeMaker(draft)
        self.already_read: dict[ast.expr, Expression] = {}
        """Code reads the calls within it again. Clear this once a name has another value."""

    def outside(self, node: ast.AST, help: str = HELP) -> SpecError:
        written = self.snippet.written(node).split("\n")[0][:60]
        return self.snippet.error(node, f"an example cannot hold `{written}`", help)

    def require_code(self, node: ast.AST) -> None:
        if self.takes_code:
            return
        if not self.draft.languages:
            raise self.outside(node)
        titles = " and ".join(languages.get(name).title for name in self.draft.languages)
        help = (
            f"that is Python code, and this is set in {titles}. Keep to calls and values, "
            "or give it an objective with `languages: [python]`"
        )
        raise self.outside(node, help)

    def code(self, node: ast.expr | ast.stmt) -> Code:
        self.require_code(node)
        if self.draft.is_constants and not isinstance(node, ast.Name):
            # It will be a helper, whose names are looked up where an example uses it.
            return Code(SPEC_LANGUAGE, "")
        for part in ast.walk(node):
            if isinstance(part, ast.Call):
                self.refuse_misplaced_word(part, is_in_code=True)
        calls = tuple(self._calls_within(node, self.maker.free_names(node, self.snippet)))
        return self.maker.code(node, self.snippet, calls)

    def _calls_within(self, node: ast.AST, free: tuple[str, ...]) -> Iterator[Expression]:
        """The outermost calls to the student's functions, and to methods of variables."""
        bound = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        bound |= {name.id for name in names if not isinstance(name.ctx, ast.Load)}
        usable = set(free) - bound
        waiting = list(ast.iter_child_nodes(node))[::-1]
        while waiting:
            part = waiting.pop()
            if isinstance(part, ast.Call) and self._is_telling(part, usable):
                yield self.expression(part)
            else:
                waiting += list(ast.iter_child_nodes(part))[::-1]

    def _is_telling(self, call: ast.Call, usable: set[str]) -> bool:
        if any(isinstance(part, ast.Name) and part.id not in usable for part in ast.walk(call)):
            return False
        match call.func:
            case ast.Name(name):
                return not self.draft.knows(name) and self.maker.is_students(name)
            case ast.Attribute(ast.Name(name)):
                return name in self.draft.variables
        return False

    def is_ours(self, name: str) -> bool:
        """Whether one of our own words, such as `raises`, has no other meaning here."""
        if self.draft.interface.signature(name) or self.maker.is_helper(name):
            return False
        # These came before a reference had any say, and their examples keep their meaning.
        if name in (*ANSWER_WORDS, "program"):
            return True
        return not self.draft.knows(name) and name not in self.maker.reference.defined

    def file_text(self, node: ast.Call) -> Expression | None:
        """The call as our own word, if it is that. Only a reader of steps has the word."""
        return None

    def refuse_misplaced_word(self, node: ast.Call, *, is_in_code: bool = False) -> None:
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name in ANSWER_WORDS and self.is_ours(name):
            raise self.outside(node, f"`{name}(...)` is the whole right side of a `==`")
        if name == "file_text" and is_in_code and self.file_text(node):
            raise self.outside(node, "keep it in a variable first, as in `text = file_text(...)`")
        if name == "program" and self.is_ours(name):
            raise self.outside(node, "`program(...)` is the whole left side of a `==`")

    def constant(self, node: ast.expr) -> Value:
        found = self.draft.resolved(self.expression(node))
        if not isinstance(found, Constant):
            raise self.outside(node, "only a constant can stand here")
        return found.value

    def _operand(self, node: ast.expr, whole: ast.expr) -> Value:
        """Of a form that the closed grammar has only for constants."""
        found = self.draft.resolved(self.expression(node))
        if not isinstance(found, Constant):
            raise _NotClosed(whole)
        return found.value

    def expression(self, node: ast.expr) -> Expression:
        if node not in self.already_read:
            try:
                self.already_read[node] = self._closed(node)
            except folding.Unfoldable as reason:
                raise self.snippet.error(node, str(reason), "write the value another way") from None
            except _NotClosed as refusal:
                self.require_code(refusal.node)
                self.already_read[node] = self.code(node)
        return self.already_read[node]

    def _closed(self, node: ast.expr) -> Expression:
        if self._must_stay_whole(node):
            raise _NotClosed(node)
        found = self.literal(node) or self.collection(node) or self.arithmetic(node)
        if found:
            return found
        each = self.expression
        match node:
            case ast.Name():
                return self.name(node)
            case ast.Attribute(target, name) if not name.startswith("__"):
                return Attribute(each(target), name)
            case ast.Subscript(target, index):
                return Index(each(target), each(index))
            case ast.Call(keywords=keywords) if all(keyword.arg for keyword in keywords):
                return self.literal_call(node) or self.file_text(node) or self.call(node)
        raise _NotClosed(node)

    def _must_stay_whole(self, node: ast.expr) -> bool:
        """Whether it has a part that cannot stand alone, or that sets a variable."""
        parts = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
            parts += node.slice.elts
        if any(isinstance(part, ast.Starred | ast.Slice) for part in parts):
            return True
        may_set = ":=" in self.snippet.source
        return may_set and any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))

    def name(self, node: ast.Name) -> Expression:
        draft, name = self.draft, node.id
        if not draft.knows(name):
            if self.maker.is_helper(name):
                raise _NotClosed(node)
            if self.takes_code and not draft.takes_holes and self.maker.has_meaning(name):
                raise _NotClosed(node)
        return draft.name(name, self.snippet.place(node))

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
                found = as_number(self._operand(operand, node))
                if found is not None:
                    return Constant(from_number(-found if isinstance(sign, ast.USub) else found))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                symbol = _OPERATORS[type(operator)]
                first, second = self._operand(left, node), self._operand(right, node)
                if folding.applies(symbol, first, second) or not self.takes_code:
                    return Constant(folding.operate(symbol, first, second))
        return None

    def literal_call(self, node: ast.Call) -> Expression | None:
        """The values that Python can write only as a call."""
        called = getattr(node.func, "id", "")
        if node.keywords or self.draft.interface.signature(called) or self.maker.is_helper(called):
            return None
        match node.func, node.args:
            case ast.Name("set"), []:
                return Constant(Set(()))
            case ast.Name("float"), [ast.Constant("nan" | "inf" | "-inf" as text)]:
                return Constant(from_number(float(text)))
            case ast.Name("Symbol"), [ast.Constant(str(text))]:
                self.literal(node.args[0])
                return Constant(Symbol(text))
            case ast.Name("list" | "tuple" as kind), [ast.Call(ast.Name("range"), bounds, [])]:
                numbers = tuple(self.counting(bounds, node))
                return Constant(List(numbers) if kind == "list" else Tuple(numbers))
            case ast.Attribute(ast.Name("math"), "sqrt"), [operand]:
                return Constant(folding.square_root(self._operand(operand, node)))
        return None

    def counting(self, bounds: list[ast.expr], whole: ast.expr) -> range:
        if any(isinstance(bound, ast.Starred) for bound in bounds):
            raise _NotClosed(whole)
        return folding.counting([self._operand(bound, whole) for bound in bounds])

    def call(self, node: ast.Call) -> Expression:
        self.refuse_misplaced_word(node)
        match node.func, node.args:
            case ast.Name("bool"), [ast.Compare()]:
                raise _NotClosed(node)
        arguments = tuple(self.expression(argument) for argument in node.args)
        keywords = tuple((word.arg or "", self.expression(word.value)) for word in node.keywords)
        match node.func:
            case ast.Name(name) if self._is_own_function(name):
                self.require_code(node)
                return Method(self.expression(node.func), "__call__", arguments, keywords)
            case ast.Name(name) if self.draft.interface.signature(name):
                return self.draft.record(Call(name, arguments, keywords))
            case ast.Name("len" | "list" | "str" | "sorted" as name) if not keywords:
                if len(arguments) == 1 and not isinstance(arguments[0], Constant):
                    return Builtin(name, arguments[0])
                return Call(name, arguments)
            case ast.Name("eval" | "exec" | "__import__" | "open"):
                raise _NotClosed(node)
            case ast.Name(name):
                self.draft.called.add(name)
                return Call(name, arguments, keywords)
            case ast.Attribute(ast.Name(owner), name) if self._is_associated(owner, name, node):
                return Call(associated_name(owner, name), arguments, keywords)
            case ast.Attribute(target, name) if not name.startswith("__"):
                return Method(self.expression(target), name, arguments, keywords)
        self.require_code(node)
        return Method(self.expression(node.func), "__call__", arguments, keywords)

    def _is_associated(self, owner: str, name: str, call: ast.Call) -> bool:
        """Whether `owner.name` is a function of one of the interface's types."""
        interface = self.draft.interface
        is_type = owner in interface.records or owner in interface.classes
        if not is_type or self.draft.knows(owner) or self.maker.is_helper(owner):
            return False
        declared = interface.functions_of(owner)
        if name not in declared and not self.takes_code:
            help = choose_from(name, declared, "name")
            help = help or f"declare it in `class {owner}`, under `@staticmethod`"
            raise self.snippet.error(call, f"the interface has no `{owner}.{name}`", help)
        return name in declared

    def _is_own_function(self, name: str) -> bool:
        """A helper, or a variable or constant that can hold a function.

        In `area = area(2); area(3)`, both calls are to the student's function.
        """
        draft = self.draft
        if not draft.knows(name):
            return self.maker.is_helper(name)
        if not self.takes_code or name in draft.counters:
            return False
        if name not in draft.variables:
            constant = draft.constants[name]
            called = {part.name for part in walk(constant) if isinstance(part, Call)}
            is_data = isinstance(constant, Constant) or name in called
            return not is_data and not self.maker.is_declared(name)
        values = [step.expression for step in draft.steps if step.binds == name]
        if not values or isinstance(values[-1], Code):
            return True
        if isinstance(values[-1], Constant) or draft.interface.signature(name):
            return False
        return name not in draft.called
