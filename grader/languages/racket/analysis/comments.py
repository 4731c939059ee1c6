"""The design recipe in a function's comments, as students really write it.

Comments have no grammar, so each reading is the kindest one that the text can bear.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct

from grader.languages.analysis import Term
from grader.model.interface import INTEGERS, Interface, Type
from grader.model.values import name_key

_ARROW = re.compile(r"[-–—=]+ ?>+|[→⟶⇒⟹↦]")
_LABEL = re.compile(r"^(contract|signature|purpose|helper( function)?)s?\s*\d*\s*:\s*", re.I)
_HEADING = re.compile(
    r"\W*((sample )?(example|test)s?( cases?)?|\w|(part|q|question) ?\w{1,2})\W*", re.I
)
_REQUIRES = re.compile(r"\W*(requir|assum|pre-?cond|constraint|restrict|req\b|where\b)", re.I)
_STATES = re.compile(
    r"\b(requir|assum|pre-?cond|constraint|restrict|req\b|where\b|must\b|ne-?list|non-?empty)", re.I
)
_ASIDE = re.compile(
    r"^\s*\((check-(expect|within|error)|define|cond)\s"
    r"|^\s*An? [A-Z][\w -]*(\(\w+\) )?is (an? \(|one of)"
    r"|\(\d{7,}\)\s*$|^\s*Assignment \d|\b(Fall|Winter|Spring) 20\d\d\s*$"
)
"""Code in a comment, a data definition, or the banner at the top of a file."""
_JOINERS = {"or", "|", "/", "of", "u", "∪"}
_KINDS = {
    **dict.fromkeys(("nat", "int", "integer", "natural"), "int"),
    **dict.fromkeys(("num", "number", "real", "float"), "float"),
    **dict.fromkeys(("str", "string"), "str"),
    **dict.fromkeys(("sym", "symbol"), "Symbol"),
    **dict.fromkeys(("bool", "boolean"), "bool"),
    **dict.fromkeys(("list", "listof", "nelistof"), "list"),
    "posn": "Posn",
}
_OTHERS = {"any", "char", "void", "image", "anyof", "oneof", "union", "empty", "false", "true"}
_WRAPPED_LINES = 4


class Contract(Struct, frozen=True):
    lines: range
    terms: tuple[str, ...]
    is_named: bool
    is_clear: bool


def lines_of(gap: str) -> list[str]:
    """The comments between two forms, each line with its indent but without its `;`."""
    bare = gap.replace("#|", "\n").replace("|#", "\n").split("\n")
    lines = [re.sub(r"^\s*;[; ]*;|^\s*;", "", line[:400]).rstrip(" ;\t") for line in bare]
    return [re.sub(r"^(\s*)\* ", r"\1", line) for line in lines]


class Comments:
    """`types` are the keys of the structures' names, and `others` the file's other names."""

    def __init__(self, name: str, arity: int, types: Collection[str], others: Collection[str]):
        self.name = name
        self.arity = arity
        self.types = {*types, *_KINDS, *_OTHERS}
        self.others = others
        self.opener = re.compile(rf"\(?{re.escape(name)}(?![\w?!*/<>=-])\)?", re.I)

    def opens(self, line: str) -> bool:
        return bool(self.opener.match(_LABEL.sub("", line.strip(), count=1)))

    def read(self, lines: Sequence[str]) -> tuple[str, tuple[str, ...] | None, bool, str]:
        """The purpose, the contract's types, whether requirements are stated, and any doubt."""
        found = list(self._contracts(lines))
        clear = [c for c in found if c.is_clear or (c.is_named and len(c.terms) == self.arity + 1)]
        best = max(
            clear,
            key=lambda c: (len(c.terms) == self.arity + 1, c.is_named, c.is_clear, -len(c.lines)),
            default=None,
        )
        # A purpose may follow its contract on the same line.
        ends = {n: _terms(_ARROW.split(lines[n])[-1]) for n in (best.lines if best else ())}
        taken = {n for n in ends if len(ends[n]) < 4 or not _ARROW.search(lines[n])}
        prose, indent = [], None
        for number, line in enumerate(lines):
            depth = len(line) - len(line.lstrip())
            if _REQUIRES.match(line) and ":" in line[:20]:
                indent = depth
            elif indent is None or depth <= indent or self.opens(line):
                indent = None
                is_aside = _HEADING.fullmatch(line) or (
                    _ASIDE.search(line) and not self.opens(line)
                )
                if number not in taken and not is_aside:
                    prose.append(_LABEL.sub("", line.strip()))
        purpose = " ".join(prose)
        if not re.search(r"[^\W\d]", re.sub(rf"\({re.escape(self.name)}[^()]*\)", "", purpose)):
            purpose = ""
        doubts = [lines[each.lines[0]].strip() for each in found if not best]
        doubts += [line.strip() for line in lines if not best and self._lacks_arrow(line)]
        if best and not best.is_named and lines[best.lines[0]].split(":")[0].strip() in self.others:
            doubts = [lines[best.lines[0]].strip()]
        stated = any(_STATES.search(line) for line in lines)
        return purpose, best.terms if best else None, stated, doubts[0] if doubts else ""

    def _is_type(self, term: str) -> bool:
        word = re.split(r"[\s(\[<]", term.lstrip("([<"))[0]
        key = name_key(word.rstrip("?"))
        is_written_so = (
            word[:1].isupper() or word[:1] in "'\"#" or bool(re.search(r"->|\s[A-Z]|of ", term))
        )
        return is_written_so or key in self.types or key.removesuffix("s") in self.types

    def _unnamed(self, text: str) -> tuple[str, bool]:
        """A contract without the function's name, and whether it had it."""
        text = _LABEL.sub("", text.strip(), count=1)
        is_named = bool(self.opener.match(text))
        lead = re.match(r"(\([^()]*\)|[^\s:]+( [^\s:]+){0,6}?)\s*:+\s*", text)
        if lead and (is_named or " " not in lead[1]):
            return text[lead.end() :], is_named
        own = re.match(rf"\({re.escape(self.name)} [^()]*\)", text) or self.opener.match(text)
        return text[own.end() if own else 0 :].strip(), is_named

    def _lacks_arrow(self, line: str) -> bool:
        text, is_named = self._unnamed(line)
        terms = _terms(text)
        return is_named and len(terms) > 1 and all(map(self._is_type, terms))

    def _contracts(self, lines: Sequence[str]) -> Iterator[Contract]:
        for start in (number for number, line in enumerate(lines) if line.strip()):
            for stop in range(start + 1, min(start + _WRAPPED_LINES, len(lines)) + 1):
                text, is_named = self._unnamed(" ".join(lines[start:stop]))
                words = (
                    w.replace(">", "") if w.strip("(),.") in self.others else w
                    for w in text.split()
                )
                terms = self._split(" ".join(words))
                if terms:
                    is_clear = all(map(self._is_type, terms))
                    has_colon = is_named and ":" in lines[start] and stop == start + 1
                    could_be = len(terms) == self.arity + 1 and all(t[0].isalpha() for t in terms)
                    could_be &= stop == start + 1 and not lines[start].lstrip().startswith("(")
                    if is_clear or has_colon or could_be:
                        yield Contract(range(start, stop), terms, is_named, is_clear)
                    break

    def _split(self, text: str) -> tuple[str, ...]:
        terms = _terms(text)
        if len(terms) == 1 and terms[0][0] in "([":
            terms = _terms(terms[0][1:-1])
            if terms[:1] == ["->"]:
                terms = [*terms[1:-1], "->", *terms[-1:]]
        if "->" not in terms[:-1]:
            return ()
        last = len(terms) - 2 - terms[-2::-1].index("->")
        nothing = ("->",) if self.arity else ("->", "void", "none", "nothing", "()")
        given = [term for term in terms[:last] if term.lower() not in nothing]
        if len(given) == 1 != self.arity and given[0][0] == "(":
            inner = _terms(given[0][1:-1])
            is_group = len(inner) == self.arity and not kinds_of(given[0], Interface())
            given = inner if is_group and not inner[0].endswith("of") else given
        return (*given, terms[last + 1])


def _terms(text: str) -> list[str]:
    """Words and whole brackets. `list of Num` and `Num or Str` are one each."""
    terms: list[str] = []
    depth, joins = 0, False
    for space, token in re.findall(
        r"([\s,]*)([(\[]|[)\]]|[^\s,()\[\]]+)", _ARROW.sub(" -> ", text)
    ):
        follows = bool(terms) and terms[-1] != "->" and token != "->"
        is_glued = follows and not space and terms[-1][-1] not in ")]"
        if depth or is_glued or (follows and (joins or token in _JOINERS)):
            terms[-1] += " " * bool(space) + token
        elif token not in ("x", "*", "×", "and", "&"):
            terms.append(token)
        depth = max(depth + (token in "([") - (token in ")]"), 0)
        joins = not depth and (token in _JOINERS or name_key(token) in ("listof", "nelistof"))
    return [] if depth else terms


def kinds_of(term: str, interface: Interface) -> tuple[str, ...]:
    """None for a name that the student may have given to anything in a data definition."""
    if re.search(r"\b(or|anyof)\b|[|/]|->", term.partition("listof")[0], re.I):
        return ()
    key = name_key(re.split(r"[\s(\[<]", term.lstrip("([<"))[0])
    records = {name_key(name): name for name in interface.records}
    found = records.get(key) or _KINDS.get(key)
    return (found,) if found else ()


def term_of(text: str, interface: Interface) -> Term:
    return Term(text, kinds_of(text, interface))


def written(declared: Type) -> str:
    """A type as a contract has it."""
    name, parts = declared.name, [written(part) for part in declared.arguments]
    plain = {"float": "Num", "str": "Str", "bool": "Bool", "Symbol": "Sym", "None": "false"}
    if name in INTEGERS:
        return "Int" if name[0] == "i" else "Nat"
    if name in ("union", "Literal"):
        values = (f'"{v}"' if isinstance(v, str) else str(v) for v in declared.values)
        return f"(anyof {' '.join([*parts, *values])})"
    if name == "dict":
        return f"(listof (list {' '.join(parts)}))"
    head = "list" if name == "tuple" else "listof"
    return f"({head} {' '.join(parts)})" if parts else plain.get(name, name)
