"""The types that a program chose, for showing calls and values as it would have them written."""

import re
from functools import cached_property, lru_cache

import msgspec

from grader.languages.rust import entries, starter, syntax
from grader.languages.rust.declarations import Declarations
from grader.languages.rust.fitting import Fit, Fitter
from grader.languages.rust.literals import LiteralWriter
from grader.languages.rust.syntax import WrittenType
from grader.model.interface import Interface, Type

_starters: dict[bytes, "StarterTypes"] = {}


class StarterTypes:
    """What reports ask for, where a program has nothing that fits. A whole class shares one."""

    def __init__(self, interface: Interface) -> None:
        self.interface = interface
        self.source = starter.write(interface).encode()
        self.declared = Declarations.of_source(self.source)
        self.fitter = Fitter(self.declared, interface)

    @classmethod
    def of(cls, interface: Interface) -> "StarterTypes":
        key = msgspec.json.encode(interface)
        if key not in _starters:
            _starters[key] = cls(interface)
        return _starters[key]

    @cached_property
    def fits(self) -> dict[str, Fit]:
        return _fits(self.fitter, self.declared)


class ProgramTypes:
    """What the student has not written, or not so that it fits, is shown as the starter has it."""

    def __init__(self, usual: StarterTypes, source: bytes) -> None:
        self.interface = usual.interface
        root = syntax.parse(source)
        self.own = Fitter(Declarations(root, "", {}), usual.interface)
        self.own_fits = _fits(self.own, usual.declared)
        self.fits = usual.fits | self.own_fits
        self.layouts = usual.fitter.layouts | self.own.layouts
        uses = (node for node, _ in syntax.items(root) if node.type == "use_declaration")
        imported = frozenset(re.findall(r"\b(\w+)\s*[,;}]", " ".join(map(syntax.text, uses))))
        self.arguments = LiteralWriter(self.layouts, imported, typed=True)
        self.results = LiteralWriter(self.layouts, imported, typed=False)

    def has_trait(self, written: WrittenType, trait: str) -> bool:
        """Whether all of the program's own types within a type have it."""
        own = self.own.own(written)
        if own and trait not in own.traits:
            return False
        return all(self.has_trait(argument, trait) for argument in written.arguments)


@lru_cache(1)
def types_of(usual: StarterTypes, source: bytes) -> ProgramTypes:
    """Each objective that a program fails asks in turn."""
    return ProgramTypes(usual, source)


def _fits(fitter: Fitter, wanted: Declarations) -> dict[str, Fit]:
    fits = {}
    for entry, signature in entries.signatures(fitter.interface):
        if fit := entries.best_fit(fitter, entry, signature, wanted):
            fits[entry] = fit
    for name in fitter.interface.records:
        fitter.fits(fitter.resolve_name(name), Type(name))
    return fits
