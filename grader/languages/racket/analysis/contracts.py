"""Contracts in comments, such as `f: Nat (listof Str) -> Bool`, as students really write them."""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from grader.languages.analysis import Term
from grader.model.interface import INTEGERS, Interface, Type
from grader.model.values import name_key

ARROW = re.compile(r"[-–—=]+ ?>+|[→⟶⇒⟹↦]")
_LABEL = re.compile(
    r"^(contract|signature|purpose( statement)?|helper( function)?)s?\s*\d*\s*(:|[-–—=]+\s)\s*",
    re.IGNORECASE,
)
_LEAD = re.compile(r"(\([^()]*\)|[^\s:]+( [^\s:]+){0,6}?)\s*:+\s*")
"""A name, a header or a few words, and then a colon."""
_TOKEN = re.compile(r"([\s,]*)([(\[]|[)\]]|[^\s,()\[\]]+)")
_JOINERS = {"or", "|", "/", "of", "u", "∪"}
_SEPARATORS = {"x", "*", "×", "and", "&"}
_NO_ARGUMENTS = {"void", "none", "nothing", "()"}
_KINDS = {
    **dict.fromkeys(("nat", "int", "integer", "natural"), "int"),
    **dict.fromkeys(("num", "number", "real", "float"), "float"),
    **dict.fromkeys(("str", "string"), "str"),
    **dict.fromkeys(("sym", "symbol"), "Symbol"),
    **dict.fromkeys(("bool", "boolean"), "bool"),
    **dict.fromkeys(("list", "listof", "nelistof"), "list"),
    "posn": "Posn",
}
_OTHER_TYPES = {"any", "char", "void", "image", "anyof", "oneof", "union", "empty", "false", "true"}
_SPELLINGS = {
    "float": "Num",
    "str": "Str",
    "char": "Str",
    "bool": "Bool",
    "Symbol": "Sym",
    "None": "false",
}
_MAX_WRAPPED_LINES = 4


class Contract(Struct, frozen=True):
    """It `is_named` if it opens with the function's name, and `is_clear` if all its terms look
    like types."""

    lines: range
    terms: tuple[str, ...]
    is_named: bool
    is_clear: bool


def without_label(line: str) -> str:
    return _LABEL.sub("", line.strip(), count=1)


def opens_with(name: str, line: str) -> bool:
    """Whether a line begins with a function's name, or with its header."""
    return bool(_opener(name).match(without_label(line)))


def _opener(name: str) -> re.Pattern[str]:
    return re.compile(rf"\(?{re.escape(name)}(?![\w?!*/<>=-])\)?", re.IGNORECASE)


class ContractFinder:
    """For one function. `types` are the keys of the structures' names, and `names` are those of
    the file's definitions and of any function that has an arrow in its name."""

    def __init__(self, name: str, arity: int, types: Collection[str], names: Collection[str]):
        self.name = name
        self.arity = arity
        self.types = {*types, *_KINDS, *_OTHER_TYPES}
        self.names = names

    def candidates(self, lines: Sequence[str]) -> Iterator[Contract]:
        for start, line in enumerate(lines):
            contract = self._starting_at(start, lines) if line.strip() else None
            if contract and self._is_plausible(contract, line):
                yield contract

    def best(self, candidates: Sequence[Contract]) -> Contract | None:
        def rank(contract: Contract) -> tuple[bool, bool, bool, int]:
            is_right = self._has_right_length(contract)
            return is_right, contract.is_named, contract.is_clear, -len(contract.lines)

        sure = [c for c in candidates if c.is_clear or (c.is_named and self._has_right_length(c))]
        return max(sure, key=rank, default=None)

    def lacks_only_arrow(self, line: str) -> bool:
        text, is_named = self._without_name(line)
        terms = split_terms(text)
        return is_named and len(terms) > 1 and all(map(self._is_type, terms))

    def _has_right_length(self, contract: Contract) -> bool:
        return len(contract.terms) == self.arity + 1

    def _starting_at(self, start: int, lines: Sequence[str]) -> Contract | None:
        """The fewest lines from here that have the shape of a contract."""
        for stop in range(start + 1, min(start + _MAX_WRAPPED_LINES, len(lines)) + 1):
            text, is_named = self._without_name(" ".join(lines[start:stop]))
            if terms := self._types_in(" ".join(map(self._without_false_arrow, text.split()))):
                is_clear = all(map(self._is_type, terms))
                return Contract(range(start, stop), terms, is_named, is_clear)
        return None

    def _is_plausible(self, contract: Contract, first_line: str) -> bool:
        """An example, or a sentence with an arrow in it, has the same shape."""
        if contract.is_clear:
            return True
        if len(contract.lines) > 1:
            return False
        if contract.is_named and ":" in first_line:
            return True
        is_words = all(term[0].isalpha() for term in contract.terms)
        is_call = first_line.lstrip().startswith("(")
        return self._has_right_length(contract) and is_words and not is_call

    def _without_false_arrow(self, word: str) -> str:
        """The arrow in `string->list` is part of a name."""
        return word.replace(">", "") if word.strip("(),.") in self.names else word

    def _is_type(self, term: str) -> bool:
        word = _first_word(term)
        if word[:1].isupper() or word[:1] in "'\"#" or re.search(r"->|\s[A-Z]|of ", term):
            return True
        if re.match(r"\d+[A-Z]", word):  # As in the book's `1String`.
            return True
        key = name_key(word.rstrip("?"))
        return key in self.types or key.removesuffix("s") in self.types

    def _without_name(self, text: str) -> tuple[str, bool]:
        """A contract without the function's name, and whether it had it."""
        text = without_label(text)
        opener = _opener(self.name).match(text)
        lead = _LEAD.match(text)
        if lead and (opener or " " not in lead[1]):
            return text[lead.end() :], bool(opener)
        own = re.match(rf"\({re.escape(self.name)} [^()]*\)", text) or opener
        return text[own.end() if own else 0 :].strip(), bool(opener)

    def _types_in(self, text: str) -> tuple[str, ...]:
        """The parameters' types and then the result's, or none if there is no arrow."""
        terms = split_terms(text)
        if len(terms) == 1 and terms[0][0] in "([":
            terms = split_terms(terms[0][1:-1])
            if terms[:1] == ["->"]:  # As in `(-> Nat Nat)`.
                terms = [*terms[1:-1], "->", *terms[-1:]]
        arrows = [number for number, term in enumerate(terms[:-1]) if term == "->"]
        if not arrows:
            return ()
        given = [term for term in terms[: arrows[-1]] if term != "->"]
        if self.arity == 0:
            given = [term for term in given if term.lower() not in _NO_ARGUMENTS]
        return (*self._ungrouped(given), terms[arrows[-1] + 1])

    def _ungrouped(self, given: list[str]) -> list[str]:
        """Some write `(Nat Nat) -> Nat` for two parameters."""
        if len(given) != 1 or self.arity <= 1 or not given[0].startswith("("):
            return given
        inner = split_terms(given[0][1:-1])
        if len(inner) != self.arity or inner[0].endswith("of") or _kinds_of(given[0], Interface()):
            return given
        return inner


def split_terms(text: str) -> list[str]:
    """Words and whole brackets. `list of Num` and `Num or Str` are one each."""
    terms: list[str] = []
    depth, awaits_more = 0, False
    for space, token in _TOKEN.findall(ARROW.sub(" -> ", text)):
        may_continue = bool(terms) and "->" not in (terms[-1], token)
        is_glued = may_continue and not space and terms[-1][-1] not in ")]"
        is_joined = may_continue and (awaits_more or token in _JOINERS)
        if depth or is_glued or is_joined:
            terms[-1] += f" {token}" if space else token
        elif token not in _SEPARATORS:
            terms.append(token)
        if token in ("(", "["):
            depth += 1
        elif token in (")", "]") and depth:
            depth -= 1
        awaits_more = not depth and (token in _JOINERS or name_key(token) in ("listof", "nelistof"))
    return [] if depth else terms


def _first_word(term: str) -> str:
    return re.split(r"[\s(\[<]", term.lstrip("([<"))[0]


def _kinds_of(term: str, interface: Interface) -> tuple[str, ...]:
    """None for a name that the student may have given to anything in a data definition."""
    if re.search(r"\b(or|anyof)\b|[|/]|->", term.partition("listof")[0], re.IGNORECASE):
        return ()
    key = name_key(_first_word(term))
    records = {name_key(name): name for name in interface.records}
    found = records.get(key) or _KINDS.get(key)
    return (found,) if found else ()


def term_of(text: str, interface: Interface) -> Term:
    return Term(text, _kinds_of(text, interface))


def written(declared: Type) -> str:
    """A type as a contract has it."""
    name, parts = declared.name, [written(part) for part in declared.arguments]
    if name in INTEGERS:
        return "Int" if name.startswith("i") else "Nat"
    if name in ("union", "Literal"):
        values = (f'"{v}"' if isinstance(v, str) else str(v) for v in declared.values)
        return f"(anyof {' '.join([*parts, *values])})"
    if name == "dict":
        return f"(listof (list {' '.join(parts)}))"
    head = "list" if name == "tuple" else "listof"
    return f"({head} {' '.join(parts)})" if parts else _SPELLINGS.get(name, name)
