"""Holding a spec's `signatures` to its interface, so that no student pays for a slip in them."""

from msgspec.structs import replace

from grader.languages.base import BadSignature, ExactSignatures
from grader.languages.rust import entries, starter
from grader.languages.rust.declarations import Declarations
from grader.languages.rust.exact import demands
from grader.languages.rust.exact.demands import Demand, Demands
from grader.languages.rust.fitting import Fitter
from grader.languages.rust.program_types import StarterTypes
from grader.model.errors import nearest
from grader.model.interface import Interface


def check(source: str, interface: Interface) -> ExactSignatures:
    """Raises BadSignature."""
    demanded = demands.read(source)
    interface = replace(interface, exact_signatures=demanded.source())
    wanted = StarterTypes.of(interface).declared
    fitter = Fitter(wanted, interface)
    signatures = dict(entries.signatures(interface))
    entry_of = {entries.declared_name(entry, fitter): entry for entry in signatures}
    for key, demand in demanded.functions.items():
        _check_declared(key, demand, wanted)
        _check_names(demand, demanded, wanted)
        _check_generic_owner(key, demanded, fitter)
    for key, demand in demanded.functions.items():
        if not entries.best_fit(fitter, entry_of[key], signatures[entry_of[key]], wanted):
            line = signatures[entry_of[key]].place.line
            reason = f"this does not fit what the interface declares on line {line}"
            help = "mend one of them. An example cannot pass a closure or an iterator"
            raise BadSignature(demand.offset, reason, help)
    offsets = {entry_of[key]: demand.offset for key, demand in demanded.functions.items()}
    return ExactSignatures(interface.exact_signatures, offsets)


def _check_declared(key: str, demand: Demand, wanted: Declarations) -> None:
    written = [name for name, each in wanted.functions.items() if not each.trait and name != "main"]
    if key not in written:
        similar = nearest(key, written)
        help = f"a similar name is `{similar}`" if similar else "declare it under `interface`"
        raise BadSignature(demand.offset, f"the interface has no function `{key}`", help)


def _check_names(demand: Demand, demanded: Demands, wanted: Declarations) -> None:
    known = {*demands.PRELUDE.split(), *demands.USUAL_IMPORTS, *wanted.types, *demanded.types}
    known |= demands.words_of(" ".join(demanded.imports))
    if unknown := sorted(demand.names - known):
        help = (
            "mend its spelling, or add its `use` here, such as `use std::fmt::Display;`. "
            "If it is the student's, write out its `struct`, `enum` or `trait` here"
        )
        raise BadSignature(demand.offset, f"I know no `{unknown[0]}`", help)


def _check_generic_owner(key: str, demanded: Demands, fitter: Fitter) -> None:
    """The interface cannot say where a type's parameters go, so the signatures must."""
    function, offset = fitter.declared.functions[key], demanded.functions[key].offset
    owner = key.rpartition(".")[0]
    if "<" not in function.owner_heading:
        return
    if owner not in demanded.types:
        help = f"write out its `struct` here, such as `struct {owner}<T> {{ items: Vec<T> }}`"
        raise BadSignature(offset, f"the starter needs the fields of a generic `{owner}`", help)
    for name in starter.members_of(owner, fitter.interface):
        if f"{owner}.{name}" not in demanded.functions:
            help = "give one for each function of a generic type"
            raise BadSignature(offset, f"`{owner}::{name}` has no signature", help)
