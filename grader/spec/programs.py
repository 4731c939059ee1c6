"""The words for whole programs and for text: `program`, `prints`, `contains`, `matches`,
`dialogue` and `file_text`. `docs/spec.md` shows them."""

from __future__ import annotations

import ast
import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.model.cases import (
    AsReference,
    Dialogue,
    Equals,
    Expectation,
    FileText,
    HoldsPart,
    Prints,
    PrintsPart,
    PrintsRoughly,
    RunProgram,
    RunProgramWith,
    Step,
    TextPattern,
)
from grader.model.errors import SpecError
from grader.model.values import Dict, List, Tuple
from grader.spec.draft import flaw_in_pattern
from grader.spec.syntax import is_call_to

if TYPE_CHECKING:
    from grader.spec.python_notation import Reader

_LOOSENESS = ("ignore_case", "ignore_space", "within")
_DEFINITIONS = {"racket": r"\(define\s+\(?{}[\s)]", "rust": r"\bfn\s+{}\b"}
_DIALOGUE_HELP = 'a dialogue holds `expect("...")` and `send("...")`, and may end with `waits()`'


class ProgramWords:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.draft = reader.draft

    def is_word(self, node: ast.expr | None, *names: str) -> bool:
        """A function of the reference, in any language, may have the name of one of these."""
        name = getattr(getattr(node, "func", None), "id", "")
        if name not in names or not self.reader.is_ours(name):
            return False
        return not any(
            re.search(definition.format(name.replace("_", "[-_]")).encode(), source)
            for language, definition in _DEFINITIONS.items()
            for source in self.draft.context.reference_in(language).values()
        )

    def add_run(self, call: ast.Call, answer: ast.expr | None, whole: ast.expr) -> None:
        """The step for `program(...)`, with what is expected of it."""
        reader = self.reader
        given = reader.options(call, 0, "stdin", "args", "files")
        run = RunProgramWith(self._arguments(given.get("args")), self._files(given.get("files")))
        expectation: Expectation
        if isinstance(answer, ast.Call) and self.is_word(answer, "dialogue"):
            if "stdin" in given:
                raise reader.outside(call, "a dialogue gives its input with `send(...)`")
            expectation, stdin = self._dialogue(answer)
            run = replace(run, is_dialogue=True, stops_to_wait=expectation.waits)
        else:
            expectation, stdin = reader.expectation(answer) if answer else (AsReference(), "")
            expectation = self._as_output(expectation, whole)
            stdin = reader.text(given.get("stdin")) or stdin
        if not answer:
            self.draft.bare_programs.append(len(self.draft.steps))
        is_plain = run == RunProgramWith()
        self.draft.add(Step(RunProgram() if is_plain else run, stdin=stdin), expectation)

    def _as_output(self, expectation: Expectation, node: ast.expr) -> Expectation:
        """A program has no value, so its answer is what it prints."""
        match expectation:
            case Equals(str(printed), None, None, False):
                return Prints(printed)
            case AsReference(None):
                return Prints(None)
            case HoldsPart(pattern):
                return PrintsPart(pattern)
            case Equals() | AsReference():
                raise self.reader.outside(node, 'compare `program()` with its output, as in "7\\n"')
        return expectation

    def _arguments(self, node: ast.expr | None) -> tuple[str, ...]:
        if node is None:
            return ()
        match self.reader.constant(node):
            case List(items) | Tuple(items):
                texts = tuple(each for each in items if isinstance(each, str) and "\0" not in each)
                if len(texts) == len(items):
                    return texts
        raise self.reader.outside(node, '`args` is a list of strings, as in ["in.csv", "3"]')

    def _files(self, node: ast.expr | None) -> tuple[tuple[str, str], ...]:
        if node is None:
            return ()
        help = '`files` gives the text of each by its name, as in {"in.csv": "a,b\\n"}'
        given = self.reader.constant(node)
        if not isinstance(given, Dict):
            raise self.reader.outside(node, help)
        files = {}
        for name, text in given.pairs:
            if not isinstance(name, str) or not isinstance(text, str):
                raise self.reader.outside(node, help)
            files[self._file_name(name, node)] = text
        for name in files:
            if any(other.startswith(f"{name}/") for other in files):
                raise self.reader.outside(node, f"`{name}` cannot be both a file and a folder")
        return tuple(files.items())

    def _file_name(self, name: str, node: ast.expr) -> str:
        if re.search(r"[\\:\x00-\x1f]", name) or {"", ".", ".."} & set(name.split("/")):
            help = "name a file within the program's folder, such as `in.csv` or `data/in.csv`"
            raise self.reader.outside(node, help)
        return name

    def file_text(self, node: ast.Call) -> FileText | None:
        """With no step before it to write the file, it is a function of the student's."""
        if not self.draft.steps or len(node.args) != 1 or not self.is_word(node, "file_text"):
            return None
        self.reader.options(node, 1)
        # A bare run that leads up to a file has only to finish.
        for index in self.draft.bare_programs:
            self.draft.expectations[index] = None
        return FileText(self._file_name(self.reader.text(node.args[0]), node.args[0]))

    def prints(self, node: ast.Call) -> tuple[Expectation, str]:
        reader = self.reader
        given = reader.options(node, 1, "stdin", "ignore_trailing_space", *_LOOSENESS)
        stdin = reader.text(given.get("stdin"))
        usual = self._with_options(TextPattern(None), given)
        usual = replace(
            usual, ignore_trailing_space=reader.is_on(given.get("ignore_trailing_space"))
        )
        wanted = node.args[0] if node.args else None
        if isinstance(wanted, ast.Call) and self.is_word(wanted, "contains", "matches"):
            return PrintsPart(self._pattern(wanted, usual)), stdin
        exactly = (
            reader.text(wanted) if wanted else None,
            usual.ignore_case,
            usual.ignore_trailing_space,
        )
        if usual.ignore_space or usual.within is not None:
            return PrintsRoughly(*exactly, usual.ignore_space, usual.within), stdin
        return Prints(*exactly), stdin

    def part_of_string(self, node: ast.Call) -> HoldsPart | None:
        """`contains(...)` or `matches(...)` as an answer."""
        try:
            if self.is_word(node, "dialogue"):
                raise self.reader.outside(node, "write `program() == dialogue(...)`")
            if self.is_word(node, "contains", "matches"):
                return HoldsPart(self._pattern(node, TextPattern(None)))
        except SpecError:
            # A kit has no reference, to tell it that this is one of the reference's functions.
            if not self.draft.context.in_kit:
                raise
        return None

    def _pattern(self, node: ast.Call, usual: TextPattern) -> TextPattern:
        reader = self.reader
        pattern = self._with_options(usual, reader.options(node, 1, *_LOOSENESS))
        text = reader.text(node.args[0]) if node.args else ""
        pattern = self._with_text(pattern, text, node)
        if not is_call_to(node, "matches"):
            return pattern
        if any(keyword.arg == "within" for keyword in node.keywords):
            raise reader.outside(node, "a regular expression has no tolerance: use `contains`")
        if flaw := flaw_in_pattern(text):
            raise reader.outside(node, f"it is not a regular expression: {flaw}")
        return replace(pattern, is_regex=True, within=None)

    def _with_text(self, pattern: TextPattern, text: str, node: ast.expr) -> TextPattern:
        ignores_space = pattern.ignore_space or pattern.ignore_trailing_space
        if not (text.strip() if ignores_space else text):
            raise self.reader.outside(node, "give it a text to look for, or anything would pass")
        return replace(pattern, text=text)

    def _with_options(self, usual: TextPattern, given: dict[str, ast.expr]) -> TextPattern:
        switches = given.keys() & {"ignore_case", "ignore_space"}
        pattern = replace(usual, **{name: self.reader.is_on(given[name]) for name in switches})
        if "within" in given:
            return replace(pattern, within=self.reader.tolerance(given["within"]))
        return pattern

    def _dialogue(self, node: ast.Call) -> tuple[Dialogue, str]:
        """With the lines that it sends."""
        reader = self.reader
        given = reader.options(node, len(node.args), *_LOOSENESS)
        usual = self._with_options(TextPattern(None), given)
        turns: list[list[TextPattern]] = [[]]
        stdin, waits = "", False
        for part in node.args:
            match part:
                case ast.Call(ast.Name("expect")) if not waits:
                    turns[-1].append(self._expected(part, usual))
                    if len(turns[-1]) > 1 and any(each.text is None for each in turns[-1]):
                        help = "`expect()` is all that the reference prints until it next reads"
                        raise reader.outside(part, help)
                case ast.Call(ast.Name("send"), [line], []) if not waits:
                    stdin += self._line(line)
                    turns.append([])
                case ast.Call(ast.Name("waits"), [], []) if not waits:
                    waits = True
                case _:
                    raise reader.outside(part, _DIALOGUE_HELP)
        if not waits and not any(turns):
            turns = [[usual] for _ in turns]
        return Dialogue(tuple(map(tuple, turns)), waits), stdin

    def _expected(self, node: ast.Call, usual: TextPattern) -> TextPattern:
        pattern = self._with_options(usual, self.reader.options(node, 1, *_LOOSENESS))
        if not node.args:
            return pattern
        [wanted] = node.args
        if isinstance(wanted, ast.Call) and self.is_word(wanted, "contains", "matches"):
            return self._pattern(wanted, pattern)
        return self._with_text(pattern, self.reader.text(wanted), node)

    def _line(self, node: ast.expr) -> str:
        line = self.reader.text(node).removesuffix("\n")
        if "\n" in line or "\r" in line:
            raise self.reader.outside(node, "`send` types one line: give each a `send` of its own")
        return line + "\n"
