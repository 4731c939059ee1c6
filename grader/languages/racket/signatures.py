"""The interface that a program's own contracts declare.

A contract is a comment, a `(: name ...)`, an `(@signature ...)`, or the `(-> ...)` of a
`define/contract` or a `contract-out`. A spec is read with no worker, so its text is searched.
"""

import re

from grader.languages.racket.analysis.contracts import ContractFinder, opens_with, split_terms
from grader.model.interface import ANY, FUNCTION, Interface, Parameter, Signature, Type
from grader.model.values import name_key

_NAME = r"[^\s()\[\]]+"
_FUNCTION = re.compile(rf"^\(define(/contract)?\s+\(({_NAME})([^()\[\]]*)\)", re.MULTILINE)
_STRUCTURE = re.compile(rf"^\((?:define-)?struct\s+({_NAME})\s+[(\[]([^()\[\]]*)", re.MULTILINE)
_DATA_DEFINITION = re.compile(r"^;+\s*An? ([A-Z]\w*) is (?:an? )?(\(.*\))\W*$", re.MULTILINE)
_SCALARS = {
    **dict.fromkeys(("nat", "natural", "naturalnumberc", "exactnonnegativeinteger"), "Nat"),
    **dict.fromkeys(("int", "integer", "exactinteger"), "int"),
    **dict.fromkeys(("num", "number", "real", "float"), "float"),
    **dict.fromkeys(("str", "string"), "str"),
    **dict.fromkeys(("sym", "symbol"), "Symbol"),
    **dict.fromkeys(("bool", "boolean"), "bool"),
    **dict.fromkeys(("false", "f", "void"), "None"),
}
_POSN = Signature(
    "Posn", (Parameter("x", Type("float")), Parameter("y", Type("float"))), Type("Posn")
)


def read(source: bytes) -> Interface:
    return _Reader(source.decode(errors="replace")).interface()


def _first_term(text: str) -> str:
    """The bracket that `text` opens with."""
    depth = 0
    for bracket in re.finditer(r"[()\[\]]", text):
        depth += 1 if bracket[0] in "([" else -1
        if depth <= 0:
            return " ".join(text[: bracket.end()].split())
    return ""


def _capitalised(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"\W", name))


class _Reader:
    def __init__(self, source: str) -> None:
        self.source = source
        self.comments = re.findall(r"^\s*;+(.*)", source, re.MULTILINE)
        self.structures = {name: fields.split() for name, fields in _STRUCTURE.findall(source)}
        definitions = _DATA_DEFINITION.findall(source)
        self.meanings = {name: term for name, term in definitions if not term.startswith("(make-")}
        names = ("Posn", *map(_capitalised, self.structures), *self.meanings)
        self.type_names = {name_key(name): name for name in names}

    def interface(self) -> Interface:
        records = {_capitalised(name): self.record(name) for name in self.structures}
        aliases = {name: self.type(term) for name, term in self.meanings.items()}
        functions, start = {}, 0
        for found in _FUNCTION.finditer(self.source):
            if signature := self.function(found, self.source[start : found.start()]):
                functions[signature.name] = signature
            start = found.end()
        return Interface(functions, {"Posn": _POSN} | records, {}, aliases)

    def record(self, name: str) -> Signature:
        """Its fields' types come from a comment such as `A Book is a (make-book Str Nat)`."""
        fields, types = self.structures[name], [ANY] * len(self.structures[name])
        for comment in self.comments:
            _, opening, rest = comment.partition(f"(make-{name} ")
            terms = split_terms(_first_term(opening + rest)[1:-1])[1:]
            if len(terms) == len(fields) and all(re.match(r"[A-Z(]", term) for term in terms):
                types = list(map(self.type, terms))
                break
        own = _capitalised(name)
        return Signature(own, tuple(map(Parameter, fields, types)), Type(own))

    def function(self, header: re.Match[str], before: str) -> Signature | None:
        name, parameters = header[2], header[3].split()
        if "." in parameters or any(each.startswith("#") for each in parameters):
            return None
        finder = ContractFinder(name, len(parameters), self.type_names, [name])
        for lines in self.places_of_contract(header, before):
            contract = finder.best(list(finder.candidates(lines)))
            if contract and len(contract.terms) == len(parameters) + 1:
                *types, returns = map(self.type, contract.terms)
                return Signature(name, tuple(map(Parameter, parameters, types)), returns)
        return None

    def places_of_contract(self, header: re.Match[str], before: str) -> list[list[str]]:
        """The surest first."""
        name = header[2]
        starts = [header.end()] if header[1] else []
        written = rf"\(:\s+{re.escape(name)}\s+|\[{re.escape(name)}\s+(?=\(->)"
        starts += [found.end() for found in re.finditer(written, self.source)]
        in_code = [f"{name}: {_first_term(self.source[start:])}" for start in starts]
        tags = re.findall(r"\(@signature\s+(.*)\)", before)[-1:]
        named = [line for line in self.comments if opens_with(name, line)]
        above = re.findall(r"^;+(.*)", before, re.MULTILINE)
        return [in_code, tags, named, above[::-1], above]

    def type(self, term: str) -> Type:
        if term[:1] in "([":
            return self.compound(split_terms(term[1:-1].replace("/", "")))
        if len(term) > 2 and term[0] == term[-1] == '"':
            return Type("Literal", values=(term[1:-1],))
        if " or " in term:
            return self.compound(["anyof", *term.split(" or ")])
        key = name_key(term.removesuffix("?"))
        if key in self.type_names:
            return Type(self.type_names[key])
        if listed := re.fullmatch(r"list[- ]?of[- ]?(.+)", term, re.IGNORECASE):
            return Type("list", (self.type(listed[1]),))
        # A single letter is a type variable.
        return Type(_SCALARS[key]) if key in _SCALARS and len(term) > 1 else ANY

    def compound(self, terms: list[str]) -> Type:
        if "->" in terms:
            return Type(FUNCTION, tuple(self.type(term) for term in terms if term != "->"))
        if len(terms) == 1:
            return self.type(terms[0])
        parts = tuple(map(self.type, terms[1:]))
        match name_key(terms[0]) if terms else "":
            case "anyof" | "oneof" | "orc" | "mixed" | "enum" if ANY not in parts:
                return Type("union", parts)
            case "list" | "listc":
                return Type("tuple", parts)
        return ANY
