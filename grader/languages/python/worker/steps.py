"""Evaluating the tree of a step against a loaded program."""

from __future__ import annotations

from sys import intern

from . import programs
from .code import CodeScope
from .errors import MissingName

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loading import MainFile

_KINDS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set}
_BUILTINS: dict[str, Any] = {"len": len, "list": list, "str": str, "sorted": sorted}


class Scope:
    """One case's variables. Every value is built anew, since programs change their arguments."""

    def __init__(self, program: MainFile) -> None:
        self.program = program
        self.variables: dict[str, Any] = {}
        self.code_scope: CodeScope | None = None

    def evaluate(self, expression: list[Any]) -> Any:
        tag = expression[0]
        if tag == "constant":
            return self.build(expression[1])
        if tag == "variable":
            return self.variables[expression[1]]
        if tag == "call":
            return self.call(self.defined(expression[1]), expression[2], expression[3])
        if tag == "method":
            if expression[2] == "__call__":
                return self.call(self.evaluate(expression[1]), expression[3], expression[4])
            method = self.member(self.evaluate(expression[1]), expression[2])
            return self.call(method, expression[3], expression[4])
        if tag == "attribute":
            return self.member(self.evaluate(expression[1]), expression[2])
        if tag == "index":
            return self.evaluate(expression[1])[self.evaluate(expression[2])]
        if tag == "builtin":
            return _BUILTINS[expression[1]](self.evaluate(expression[2]))
        if tag == "collection":
            items = [self.evaluate(item) for item in expression[2]]
            if expression[1] == "dict":
                return dict(zip(items[::2], items[1::2], strict=True))
            return _KINDS[expression[1]](items)
        if tag == "code":
            return self.run_code(expression)
        if tag == "filetext":
            return programs.file_text(expression[1])
        if tag == "programwith":
            return programs.run(self.program, expression)
        return self.program.run_as_main([])

    def run_code(self, code: list[Any]) -> Any:
        self.code_scope = self.code_scope or CodeScope(self.program.names, self.variables)
        given = {name: self.evaluate(item) for name, item in code[3] if item != ["variable", name]}
        return self.code_scope.run(code, given)

    def call(self, function: Any, arguments: list[Any], keywords: list[Any]) -> Any:
        given = [self.evaluate(argument) for argument in arguments]
        if not keywords:
            return function(*given)
        return function(*given, **{name: self.evaluate(value) for name, value in keywords})

    def defined(self, name: str) -> Any:
        names = self.program.names
        if "." in name:
            return self.borrowed(name)
        if name not in names:
            owner, _, associated = name.partition("::")
            if associated:
                return self.member(self.defined(owner), associated)
            raise MissingName(name, [other for other, thing in names.items() if callable(thing)])
        return names[name]

    def borrowed(self, dotted_name: str) -> Any:
        """Such as `datetime.date`: the program's own `date`, or else the library's."""
        module, _, name = dotted_name.rpartition(".")
        own = self.program.names.get(name)
        return own if callable(own) else getattr(__import__(module, fromlist=[name]), name)

    def member(self, owner: Any, name: str) -> Any:
        try:
            return getattr(owner, name)
        except AttributeError as error:
            # A property that fails inside is the program's error, not a missing name.
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            kind = owner if isinstance(owner, type) else type(owner)
            if kind.__module__ == "builtins":
                raise
        raise MissingName(name, [other for other in dir(owner) if not other.startswith("__")])

    def build_special(self, kind: str, *items: Any) -> Any:
        """Students' own tests can give these. A table or a linked structure cannot be built."""
        if kind == "decimal":
            return __import__("decimal").Decimal(*items)
        if kind == "enum":
            return self.defined(items[0])(items[2])
        if kind == "timedelta":
            return __import__("datetime").timedelta(microseconds=items[0])
        if kind in ("date", "datetime", "time"):
            return getattr(__import__("datetime"), kind).fromisoformat(*items)
        return f"<a {kind}>"

    def build(self, value: Any) -> Any:
        if type(value) is not list:
            # As a literal in pasted source is, or a misused `is` would fail only here.
            return intern(value) if type(value) is str else value
        tag, content = value[0], value[1]
        if tag in _KINDS:
            return _KINDS[tag]([v if type(v) is int else self.build(v) for v in content])
        if tag == "record":
            return self.defined(content)(
                *[v if type(v) is int else self.build(v) for v in value[2]]
            )
        if tag == "dict":
            return {self.build(key): self.build(item) for key, item in content}
        if tag == "special":
            return self.build_special(content, *map(self.build, value[2]))
        if tag == "ratio":
            return content / value[2]
        if tag == "inexact":
            return float(content)
        if tag == "huge":
            return int(content, 16)
        return bytes.fromhex(content) if tag == "bytes" else content


class PlainCallScope(Scope):
    """For the steps of `requests.py` in the folder above, whose arguments come ready built."""

    def evaluate(self, step: Any) -> Any:
        owner, name, arguments, _, _ = step
        function = self.member(self.variables[owner], name) if owner else self.defined(name)
        return function(*arguments)
