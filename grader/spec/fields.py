"""Typed reading of a mapping's keys, which collects its problems instead of stopping at one."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from grader.model.errors import Place, Problem, SpecError, nearest, spec_error
from grader.model.spec import EVERY_LANGUAGE
from grader.spec.document import Items, Keys, Node, Text

T = TypeVar("T")
D = TypeVar("D")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Problems(list[Problem]):
    @contextmanager
    def caught(self) -> Iterator[None]:
        try:
            yield
        except SpecError as error:
            self.extend(error.problems)


def choose_from(word: str, known: Collection[str], kind: str) -> str:
    """The way out of an unknown word."""
    if similar := nearest(word, known):
        return f"a similar {kind} is `{similar}`"
    return f"the {kind}s are {', '.join(f'`{name}`' for name in known)}" if known else ""


class Fields:
    """A mapping whose keys are among `known`, or are free if that is None."""

    def __init__(self, node: Node, known: Collection[str] | None, problems: Problems) -> None:
        if not isinstance(node, Keys):
            example = next(iter(known or ["name"]))
            raise spec_error(node.place, "keys are expected here", f"write `{example}: ...`")
        self.place = node.place
        self.problems = problems
        self.nodes: dict[str, Node] = {}
        self.places: dict[str, Place] = {}
        for key, value in node.pairs:
            name = key.text
            if known is not None and name not in known:
                problem = f"unknown key `{name}`", choose_from(name, known, "key")
            elif name in self.places:
                problem = f"`{name}` is given twice", f"keep this or line {self.places[name].line}"
            elif isinstance(value, Text) and not value.style and value.text in ("", "~", "null"):
                problem = f"`{name}` is empty", "give it a value, or remove the key"
                self.places[name] = key.place
            else:
                self.nodes[name], self.places[name] = value, key.place
                continue
            problems.append(Problem(key.place, *problem))

    def __contains__(self, key: str) -> bool:
        return key in self.nodes

    def get(self, key: str, read: Callable[[Node], T], default: D) -> T | D:
        if key in self.nodes:
            with self.problems.caught():
                return read(self.nodes[key])
        return default

    def require(self, key: str, example: str) -> None:
        if key not in self.places:
            self.problems.append(Problem(self.place, f"`{key}` is missing", f"add `{example}`"))

    def by_language(
        self, key: str, read: Callable[[Node], T], languages: Collection[str]
    ) -> dict[str, T]:
        """A key that holds one value, or a map from languages to values."""

        def each(node: Node) -> dict[str, T]:
            if not isinstance(node, Keys):
                return {EVERY_LANGUAGE: read(node)}
            inner = Fields(node, languages, self.problems).nodes
            return {language: read(value) for language, value in inner.items()}

        return self.get(key, each, {})


def scalar(node: Node) -> Text:
    if not isinstance(node, Text):
        raise spec_error(node.place, "text is expected here", "put it in quotes, or under a `|`")
    return node


def text(node: Node) -> str:
    found = scalar(node)
    if not found.style and re.match(r" #[^\s#]", found.rest):
        whole = (found.text + found.rest).replace("'", "''")
        raise spec_error(found.place, "YAML drops all from ` #` on", f"quote it: '{whole}'")
    return found.text.strip()


def identifier(node: Node) -> str:
    found = text(node)
    if not re.fullmatch(r"\w[\w.?!-]*", found):
        help = f"write `{slug(found) or 'a_word'}`"
        raise spec_error(node.place, f"`{found}` cannot be an id", help)
    return found


def slug(title: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower()))


def flag(node: Node) -> bool:
    word = scalar(node).text.lower()
    if word not in _FLAGS:
        raise spec_error(node.place, f"`{word}` is not true or false", "write `true` or `false`")
    return _FLAGS[word]


def number(low: float, high: float) -> Callable[[Node], float]:
    def read(node: Node) -> float:
        written = scalar(node).text
        try:
            found = float(written)
        except ValueError:
            found = math.nan
        if not low <= found <= high:
            help = f"write a number from {low:g} to {high:g}, with a point for decimals"
            raise spec_error(node.place, f"`{written}` will not do here", help)
        return found

    return read


def whole(low: int, high: int) -> Callable[[Node], int]:
    def read(node: Node) -> int:
        written = scalar(node).text
        if not re.fullmatch(r"-?[0-9]{1,20}", written) or not low <= int(written) <= high:
            help = f"write a whole number from {low} to {high}"
            raise spec_error(node.place, f"`{written}` will not do here", help)
        return int(written)

    return read


def entries(node: Node) -> list[Text]:
    """A list of text, or one text."""
    return [scalar(item) for item in (node.items if isinstance(node, Items) else [node])]


def words(node: Node) -> list[Text]:
    """A list of names, or one space-separated string of them."""
    return [
        Text(word[0], entry.place_at(word.start()))
        for entry in entries(node)
        for word in re.finditer(r"[^\s,]+", entry.text)
    ]


def among(known: Collection[str], kind: str) -> Callable[[Node], tuple[str, ...]]:
    def read(node: Node) -> tuple[str, ...]:
        found = words(node)
        problems = [
            Problem(
                word.place, f"unknown {kind} `{word.text}`", choose_from(word.text, known, kind)
            )
            for word in found
            if word.text not in known
        ]
        if problems:
            raise SpecError(problems)
        return tuple(dict.fromkeys(word.text for word in found))

    return read
