"""Splitting a list or a block into examples, and giving each to its notation."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeAlias

from grader.model.cases import Constant, Example, Expression
from grader.model.errors import Place, spec_error
from grader.model.interface import Interface, associated_name
from grader.model.spec import EVERY_PARAMETER, SPEC_LANGUAGE, Subject
from grader.spec import python_lines, python_notation
from grader.spec.code import CodeContext
from grader.spec.document import Items, Keys, Node, Text
from grader.spec.draft import Draft
from grader.spec.fields import Problems, scalar
from grader.spec.folding import Unfoldable
from grader.spec.python_holes import without_false_holes
from grader.spec.racket_forms import Form, form_at, forms_of, skip_space
from grader.spec.racket_names import VariableNames, interface_name

Piece: TypeAlias = tuple[Place, str, Callable[[Draft], None]]
"""Where an example is, its text, and how to read it."""


class ExampleReader:
    def __init__(
        self, interface: Interface, problems: Problems, context: CodeContext | None = None
    ) -> None:
        self.context = context or CodeContext()
        self.interface = interface
        self.problems = problems
        self.constants: dict[str, Expression] = {}
        self.racket_names = VariableNames()

    def _draft(
        self, languages: tuple[str, ...], *, holes: bool = False, is_constants: bool = False
    ) -> Draft:
        return Draft(
            self.interface,
            self.constants,
            self.racket_names,
            holes=holes,
            languages=languages,
            context=self.context,
            is_constants=is_constants,
        )

    def read_constants(self, node: Node, languages: tuple[str, ...]) -> None:
        if isinstance(node, Keys) and not node.line.count("="):
            raise spec_error(
                node.place, "constants are a block", "write `name = value` under a `|`"
            )
        for place, _, read in _pieces(node):
            with self.problems.caught(), _placed(place):
                draft = self._draft(languages, is_constants=True)
                read(draft)
                for step in draft.steps:
                    if not step.binds:
                        help = "write `name = value` or `(define name value)`"
                        raise spec_error(place, "this is not a constant", help)
                    draft.used |= draft.variables & self.constants.keys()
                    draft.variables -= self.constants.keys()
                    draft.define(step.binds, step.expression)

    def examples(self, node: Node, languages: tuple[str, ...]) -> tuple[Example, ...]:
        items = self._read(node, languages, holes=False)
        return tuple(item for item in items if isinstance(item, Example))

    def explore(self, node: Node, languages: tuple[str, ...]) -> tuple[Example | Subject, ...]:
        return tuple(self._read(node, languages, holes=True))

    def functions(
        self, node: Node, languages: tuple[str, ...]
    ) -> dict[str, tuple[Expression, ...]]:
        """A list or a block of them, or one of those for each parameter."""
        pairs = node.pairs if isinstance(node, Keys) else ()
        lists = {key.text: value for key, value in pairs} or {EVERY_PARAMETER: node}
        return {name: tuple(self._functions(each, languages)) for name, each in lists.items()}

    def _functions(self, node: Node, languages: tuple[str, ...]) -> Iterator[Expression]:
        if len(languages) > 1:
            help = "narrow the objective's `languages`"
            raise spec_error(node.place, "`functions` are code, which serves one language", help)
        for source in sources_of(node):
            named = f"f = {source}" if languages == (SPEC_LANGUAGE,) else f"(define f {source}\n)"
            draft = self._draft(languages)
            with _placed(node.place):
                _read_item(Text(named, node.place, ">"), draft)
                steps = draft.finish(node.place).case.steps
            if len(steps) != 1 or isinstance(steps[0].expression, Constant):
                help = "give a function's name, or a `lambda`"
                raise spec_error(node.place, f"`{source.strip()}` is not a function", help)
            yield steps[0].expression

    def _read(
        self, node: Node, languages: tuple[str, ...], *, holes: bool
    ) -> Iterator[Example | Subject]:
        if isinstance(node, Items) and not node.items:
            raise spec_error(node.place, "this list is empty", "add an example, or remove the key")
        for place, source, read in _pieces(node):
            with self.problems.caught(), _placed(place):
                if holes and (names := _bare_names(source, self.interface)):
                    yield from (Subject(name, place) for name in names)
                    continue
                draft = self._draft(languages, holes=holes)
                read(draft)
                example = draft.finish(place)
                if example.holes and draft.takes_code(SPEC_LANGUAGE):
                    example = without_false_holes(example, draft)
                yield example


def _bare_names(source: str, interface: Interface) -> list[str]:
    """The functions and classes of an `explore` item that is only a list of names."""
    names = []
    for word in source.partition("#")[0].split():
        owner, _, name = word.partition(".")
        if name in interface.functions_of(owner):
            names.append(associated_name(owner, name))
        elif re.fullmatch(r"[^\W\d][\w?!>-]*", word):
            names.append(interface_name(word))
        else:
            return []
    return names


@contextmanager
def _placed(place: Place) -> Iterator[None]:
    try:
        yield
    except Unfoldable as reason:
        raise spec_error(place, str(reason), "write it another way") from None
    except RecursionError:
        raise spec_error(place, "this is nested too deeply", "split it into steps") from None


def _as_meant(node: Node) -> Text:
    """Undo what YAML does to an unquoted example: a `: ` makes a mapping, a ` #` a comment."""
    if isinstance(node, Keys) and node.line and node.line[0] not in "{'\"":
        return Text(node.line, node.place)
    text = scalar(node)
    if not text.style and text.rest.lstrip().startswith("#"):
        return Text(text.text + text.rest, text.place)
    return text


def _pieces(node: Node) -> Iterator[Piece]:
    if not isinstance(node, Items):
        yield from _block(_as_meant(node))
        return
    for item in node.items:
        yield item.place, getattr(item, "text", "?"), partial(_read_item, item)


def sources_of(node: Node) -> list[str]:
    """The text of each example of a list or a block."""
    if isinstance(node, Items):
        return [_as_meant(item).text for item in node.items]
    return [source for _, source, _ in _pieces(node)]


def opens_with_form(source: str, position: int = 0) -> bool:
    """Whether an example is in check-expect notation."""
    start = skip_space(source, position)
    return source.startswith("(", start) and not python_lines.is_python(source, start)


def _read_item(item: Node, draft: Draft) -> None:
    text = _as_meant(item)
    if opens_with_form(text.text):
        for form in forms_of(text):
            _read_form(text, form, draft)
    else:
        python_notation.read_steps(text, list(python_lines.lines_of(text.text)), draft)


def _block(text: Text) -> Iterator[Piece]:
    source, position = text.text, 0
    while (start := skip_space(source, position)) < len(source):
        if opens_with_form(source, start):
            form = form_at(text, start)
            position = form.end
            yield text.place_at(start), source[start:position], partial(_read_form, text, form)
            continue
        lines = [python_lines.line_at(source, start)]
        position = lines[0].end
        if not lines[0].spans:
            continue
        if python_lines.opens_block(source, lines[0]):
            # The indented steps of a loop belong to the example that opens it.
            later = python_lines.lines_of(source, position)
            lines += python_lines.rest_of_block(source, lines[0], later, 0)
            position = lines[-1].end
        read = partial(python_notation.read_steps, text, lines)
        yield text.place_at(start), source[start:position], read


def _read_form(text: Text, form: Form, draft: Draft) -> None:
    # Most specs have no check-expect, and students feel start-up time.
    from grader.spec.check_expect import FormReader

    FormReader(text, draft).statement(form)
