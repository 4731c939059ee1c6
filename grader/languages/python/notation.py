"""Values and steps as Python source."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec

from grader.languages.python import pasting
from grader.languages.writing import fold_repeats, runs_a_program, shell_command, show_file_command
from grader.model import cases, values
from grader.model.cases import Constant, Expression, Method, Step, Steps
from grader.model.kinds import as_special, kind_of
from grader.model.values import Value

# Much of a class fails the same few cases.
_KEPT_CASES = 256
_written: dict[tuple[str, bool, bytes], list[str]] = {}


class PythonNotation:
    returns = ("return", "returned")
    names_errors = True

    def __init__(self, file: str, *, seeded: bool, has_fractions: bool = False) -> None:
        self.file = file
        self.seeded = seeded
        self.has_fractions = has_fractions

    def value(self, value: Value) -> str:
        special = as_special(value)
        if special and (kind := kind_of(special)):
            return kind.source(special, self.value)
        match value:
            case None | bool() | int() | float() | str():
                return repr(value)
            case values.List(items):
                return _collection("list", map(self.value, items))
            case values.Tuple(items, ""):
                return _collection("tuple", map(self.value, items))
            case values.Set(items):
                return _collection("set", map(self.value, items))
            case values.Dict():
                return _collection("dict", map(self.value, values.children(value)))
            case values.Record(name, items) | values.Tuple(items, name):
                return f"{name}({', '.join(map(self.value, items))})"
            case values.Symbol(text) | values.Char(text):
                return repr(text)
            case values.Bytes(digits):
                with suppress(ValueError):
                    return repr(bytes.fromhex(digits))
            case values.Ratio(numerator, denominator) if self.has_fractions:
                return f"Fraction({numerator}, {denominator})"
            case values.Ratio(numerator, denominator):
                return f"{numerator} / {denominator}"
            case values.Inexact(text):
                return f"float({text!r})" if text in ("nan", "inf", "-inf") else text
            case values.Huge(digits):
                return f"-0x{digits[1:]}" if digits.startswith("-") else f"0x{digits}"
            case values.Opaque(description):
                return description
        return "<unreadable>"

    def steps(self, steps: Steps) -> list[str]:
        # As JSON, since Python would take the steps of `f(1)` and `f(True)` to be equal.
        key = self.file, self.seeded, msgspec.json.encode(steps)
        lines = _written.get(key)
        if lines is None:
            if len(_written) >= _KEPT_CASES:
                _written.clear()
            lines = _written[key] = self._write(steps)
        return list(lines)

    def _write(self, steps: Steps) -> list[str]:
        lines = fold_repeats([line for step in steps for line in self._lines(step, steps)], _loop)
        may_end_in_shell = isinstance(steps[-1].expression, cases.RunProgram | cases.FileText)
        if self.seeded and not (may_end_in_shell and runs_a_program(steps)):
            lines.insert(0, "import random; random.seed(0)")
        codes = [code for step in steps for code in pasting.codes_in(step.expression)]
        return _imports(steps) + pasting.helper_lines(codes, self._expression) + lines

    def _lines(self, step: Step, steps: Steps) -> Iterator[str]:
        if isinstance(step.expression, cases.FileText) and runs_a_program(steps):
            yield show_file_command(step.expression.path)
            return
        for code in pasting.codes_in(step.expression):
            yield from pasting.lines_before(code, self._expression)
        yield pasting.ended(self._step(step))

    def _step(self, step: Step) -> str:
        source = self._expression
        match step.expression:
            case cases.RunProgram():
                return shell_command(f"python3 {self.file}", step)
            case Method(target, "__setattr__", (Constant(name), value)):
                return f"{self._target(target)}.{name} = {source(value)}"
            case Method(target, "__setitem__", (index, value)):
                return f"{self._target(target)}[{source(index)}] = {source(value)}"
        written = source(step.expression)
        return f"{step.binds} = {written}" if step.binds else written

    def _expression(self, expression: Expression) -> str:
        source = self._expression
        match expression:
            case Constant(value):
                # A worker gives a ratio to the program as a float.
                return PythonNotation(self.file, seeded=False).value(value)
            case cases.Variable(name):
                return name
            case cases.FileText(path):
                return f"open({path!r}).read()"
            case cases.Code():
                return pasting.source_of(expression, source)
            case cases.Call(_, arguments, keywords) | Method(_, _, arguments, keywords):
                given = [*map(source, arguments), *(f"{k}={source(v)}" for k, v in keywords)]
                return f"{self._callee(expression)}({', '.join(given)})"
            case cases.Attribute(target, name):
                return f"{self._target(target)}.{name}"
            case cases.Index(target, index):
                return f"{self._target(target)}[{source(index)}]"
            case cases.Collection(kind, items):
                return _collection(kind, map(source, items))
            case cases.Builtin(name, target):
                return f"{name}({source(target)})"
        return "program()"

    def _target(self, target: Expression) -> str:
        written = self._expression(target)
        is_loose = isinstance(target, cases.Code) and pasting.needs_brackets(target)
        return f"({written})" if is_loose else written

    def _callee(self, call: cases.Call | Method) -> str:
        if isinstance(call, cases.Call):
            return call.name.rpartition(".")[2].replace("::", ".")
        target = self._target(call.target)
        return target if call.name == "__call__" else f"{target}.{call.name}"


def _imports(steps: Steps) -> list[str]:
    """What must come first, for steps that borrow a name from the library."""
    called = {part.name for part in cases.expressions(steps) if isinstance(part, cases.Call)}
    dotted = (name.rpartition(".") for name in sorted(called))
    return [
        f"from {module} import {name}"
        for module, _, name in dotted
        if module not in ("", "builtins")
    ]


def _collection(kind: str, written: Iterable[str]) -> str:
    items = list(written)
    if kind == "dict":
        items = [f"{key}: {value}" for key, value in zip(items[::2], items[1::2], strict=True)]
    inside = ", ".join(items)
    if kind == "list":
        return f"[{inside}]"
    if kind == "tuple":
        return f"({inside},)" if len(items) == 1 else f"({inside})"
    return f"{{{inside}}}" if items or kind == "dict" else "set()"


def _loop(count: int, body: Sequence[str]) -> str:
    lines = [line for statement in body for line in statement.rstrip("\n").split("\n")]
    # An interactive interpreter needs the blank line to end the loop.
    return f"for _ in range({count}):\n" + "".join(f"    {line}\n" for line in lines)
