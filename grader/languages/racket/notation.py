"""Values and steps as Racket source, in the notation of the student's own language level."""

import re
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from grader.languages.racket import pasting
from grader.languages.racket.translation import structure, translate
from grader.languages.writing import runs_a_program, shell_command, show_file_command
from grader.model import cases, values
from grader.model.cases import Expression, Step, Steps
from grader.model.interface import Interface
from grader.model.kinds import kind_of
from grader.model.values import Value

_CHARACTERS = {" ": "space", "\n": "newline", "\t": "tab", "\r": "return", "\0": "nul"}
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_UNBOUNDED = {"inf": "+inf.0", "-inf": "-inf.0", "nan": "+nan.0"}
_PLAIN_SYMBOL = re.compile(r"(?![-+]?\.?\d|[-+](i|inf\.0|nan\.0)$|#|\.$)[^][(){}\s\"',`;|\\]+")
_LONGEST_CONS = 4


class RacketNotation:
    returns = ("produce", "produced")
    names_errors = False

    def __init__(self, interface: Interface, file: str, source: str) -> None:
        self.interface = interface
        self.file = file
        language = re.search(r"^ *#(?:lang|reader)(?!\(lib\"read.ss).*", source, re.MULTILINE)
        header = language[0] if language else ""
        self.teaching = not header or "htdp" in header
        self.uses_cons = bool(re.search(r"htdp-beginner-reader|htdp/bsl(?!\+)", header))
        self.as_fractions = not self.teaching or "mixed-fraction" in header
        # The last of DrRacket's settings chooses the constants' style.
        if re.search(r"#t\)\)\)\s*$", header):
            self.true, self.false, self.empty = "true", "false", "empty"
        else:
            self.true, self.false = ("#true", "#false") if self.teaching else ("#t", "#f")
            self.empty = "'()"
        self.words = set(re.findall(r"[^][(){}\s\"';]+", source))
        self.constructors = {
            values.name_key(f"make{name}"): f"make-{name}" if form == "define-struct" else name
            for form, name in re.findall(r"[(\[](define-struct|struct)\s+([^][()\s]+)", source)
        }

    def value(self, value: Value, *, given: bool = False) -> str:
        """A `given` value is part of a translated call."""
        if isinstance(value, values.Special) and (kind := kind_of(value)):
            return kind.source(value, self.value)
        parts = [self.value(part, given=given) for part in values.children(value)]
        match value:
            case None:
                return "(void)"
            case bool():
                return self.true if value else self.false
            case int():
                return str(value)
            case float():
                return repr(value).removesuffix(".0") if self.teaching else repr(value)
            case str():
                return _string(value)
            case values.Record(name):
                return _call(self._constructor(name if given else f"make-{structure(name)}"), parts)
            case values.List() | values.Tuple() | values.Set() | values.Dict():
                return self._list(parts, given)
            case values.Symbol(text):
                return _symbol(text)
            case values.Char(text) if len(text) == 1:
                plain = text if text.isprintable() else f"U{ord(text):08X}"
                return f"#\\{_CHARACTERS.get(text, plain)}"
            case values.Bytes(digits):
                with suppress(ValueError):
                    return _call("bytes", [str(byte) for byte in bytes.fromhex(digits)])
            case values.Ratio(numerator, denominator) if denominator:
                return self._fraction(Fraction(numerator, denominator))
            case values.Inexact(text):
                digits = _UNBOUNDED.get(text, text)
                return f"#i{digits}" if self.teaching else digits
            case values.Huge(digits):
                return f"#x{digits}"
            case values.Opaque(description):
                return description
        return "#<unreadable>"

    def _constructor(self, name: str) -> str:
        return self.constructors.get(values.name_key(name), name)

    def _fraction(self, number: Fraction) -> str:
        if self.as_fractions or 10**12 % number.denominator:
            return str(number)
        digits = abs(number.numerator) * 10**12 // number.denominator
        size = f"{Decimal(f'{digits}e-12'):f}".rstrip("0").rstrip(".")
        return f"-{size}" if number < 0 else size

    def _list(self, parts: Sequence[str], given: bool) -> str:
        # Beginning Student prints every list with `cons`, but reads a long one with `list` too.
        if not parts or (self.uses_cons and not (given and len(parts) > _LONGEST_CONS)):
            return "".join(f"(cons {part} " for part in parts) + self.empty + ")" * len(parts)
        return _call("list", parts)

    def steps(self, steps: Steps) -> list[str]:
        lines = self._lines(translate(steps, self.interface))
        is_program = isinstance(steps[-1].expression, cases.RunProgram | cases.FileText)
        if "random" in self.words and not self.teaching and not is_program:
            return ["(random-seed 0)", *lines]
        return lines

    def _lines(self, steps: Sequence[Step]) -> list[str]:
        """A name can be defined only once, and not at all if the file or the language has it."""
        names: dict[str, str] = {}
        taken = {*self.words, "e", "pi", "list", "first", "rest", "max", "min", "length", "string"}
        lines = pasting.helper_lines(steps, self.words)
        for step in steps:
            if isinstance(step.expression, cases.RunProgram):
                lines.append(shell_command(f"racket {self.file}", step))
                continue
            if isinstance(step.expression, cases.FileText) and runs_a_program(steps):
                lines.append(show_file_command(step.expression.path))
                continue
            source = self._expression(step.expression, names)
            if step.binds:
                name = _free_name(step.binds.replace("_", "-"), taken)
                names[step.binds] = name
                taken.add(name)
                source = f"(define {name} {source})"
            lines.append(source)
        return lines

    def _expression(self, expression: Expression, names: dict[str, str]) -> str:
        match expression:
            case cases.Constant(value):
                return self.value(value, given=True)
            case cases.Variable(name):
                return names.get(name, name)
            case cases.FileText(path):
                return f"(file->string {self.value(path)})"
            case cases.Code(source=source, inputs=inputs):
                given = {name: self._expression(each, names) for name, each in inputs}
                return pasting.with_inputs(source, given)
        assert isinstance(expression, cases.Call)
        arguments = [self._expression(argument, names) for argument in expression.arguments]
        spellings = expression.written.split()
        name = next((each for each in spellings if each in self.words), spellings[0])
        if name == "string-ith" and not self.teaching:
            return _call("string", [_call("string-ref", arguments)])
        return _call(self._constructor(name), arguments)


def _free_name(stem: str, taken: set[str]) -> str:
    name, number = stem, 0
    while name in taken:
        number += 1
        name = f"{stem}{number}"
    return name


def _call(name: str, arguments: Sequence[str]) -> str:
    return f"({' '.join([name, *arguments])})"


def _string(text: str) -> str:
    def escaped(character: str) -> str:
        code = ord(character)
        other = f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}"
        return _ESCAPES.get(character, character if character.isprintable() else other)

    return f'"{"".join(map(escaped, text))}"'


def _symbol(text: str) -> str:
    if not text.isprintable() or "|" in text:
        return f"(string->symbol {_string(text)})"
    return f"'{text}" if _PLAIN_SYMBOL.fullmatch(text) else f"'|{text}|"
