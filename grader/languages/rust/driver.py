"""The module that is added to a program, through which the runtime calls it.

Each entry and each conversion is one line, so that a compile error points at one of them.
"""

import re
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from grader.languages.rust import conversions, entries, starter
from grader.languages.rust.conversions import (
    RUNTIME,
    VALUE,
    item_at,
    slice_of,
    string_literal,
    take,
)
from grader.languages.rust.declarations import Declarations, DeclaredFunction
from grader.languages.rust.exact import demands, proofs
from grader.languages.rust.fitting import Fit, Fitter
from grader.languages.rust.program_types import StarterTypes
from grader.languages.rust.syntax import UNKNOWN, WrittenType
from grader.model.interface import NOTHING, Interface, Signature, Type
from grader.model.observations import Missing

MODULE = "archie_driver_"
_SOME, _NONE = "::std::option::Option::Some", "::std::option::Option::None"
_OK, _ERR = "::std::result::Result::Ok", "::std::result::Result::Err"
# What a case made is never dropped if a static could still borrow it, or a destructor could print.
_MUST_NOT_DROP = re.compile(rb"\bDrop\b|\A(?=.*'static)(?=.*[^']static\b)", re.DOTALL)


def _reply(missing: Missing) -> str:
    return string_literal(msgspec.json.encode(missing).decode())


class Driver:
    """Each entry that seems to fit has a body. Every entry has a reply for when it has none.

    Where the spec demands an exact signature, the entry also needs its proof to compile.
    """

    def __init__(self, declared: Declarations, interface: Interface, source: bytes) -> None:
        self._declared = declared
        self._interface = interface
        self._source = source
        self._wanted = StarterTypes.of(interface).declared
        self._fitter = fitter = Fitter(declared, interface)
        self._bodies: dict[str, str] = {}
        self._replies: dict[str, Missing] = {}
        self._demands = demands.read(interface.exact_signatures)
        self.proofs: dict[str, str] = {}
        self._explained: set[str] = set()
        for entry, signature in entries.signatures(interface):
            self._add_entry(entry, signature)
        for name in interface.records:
            self._add_record(name)
        classes = (name for name in interface.classes if name in declared.types)
        self.conversions = [
            *(conversions.for_layout(*layout, fitter) for layout in fitter.layouts.items()),
            *(conversions.for_class(name, fitter) for name in classes),
        ]

    def lines(self) -> list[str]:
        """The lines that can be left out, should they not compile."""
        return [*self.conversions, *map(self._line, self._bodies), *self.proofs.values()]

    def note_error(self, line: str, message: str) -> None:
        """Where a signature reads just as the wanted one, only rustc can say what is wrong."""
        for entry in self._bodies:
            reply = self._replies[entry]
            reads_as_wanted = reply.found and reply.wanted in reply.found
            is_its_line = line in (self._line(entry), self.proofs.get(entry))
            if is_its_line and reads_as_wanted and entry not in self._explained:
                self._explained.add(entry)
                because = message.replace("`", "")
                self._replies[entry] = replace(reply, found=f"{reply.found} /* {because} */")

    def write(self, kept: Collection[str], *, has_main: bool) -> str:
        """The module, whose lines after the first are those that are `kept`."""
        rows = []
        for entry, reply in self._replies.items():
            is_kept = entry in self._bodies and self._line(entry) in kept
            if entry in self.proofs and self.proofs[entry] not in kept:
                is_kept, reply = False, replace(reply, is_inexact=True)
            function = f"{_SOME}({self._function_name(entry)})" if is_kept else _NONE
            rows.append(f"({string_literal(entry)}, {function}, {_reply(reply)})")
        may_drop = "false" if _MUST_NOT_DROP.search(self._source) else "true"
        no_main = '""' if has_main else _reply(Missing("main", wanted="fn main()"))
        opening = (
            f"#[allow(unsafe_code)] mod {MODULE} {{ use super::*; "
            f"use {RUNTIME}::{{Debugged as _, Displayed as _, Given as _, Silent as _}};"
        )
        enter = f"pub fn enter() {{ {RUNTIME}::enter({slice_of(rows)}, {may_drop}, {no_main}) }}"
        return "\n".join([opening, *kept, f"{enter} }}"])

    def _function_name(self, entry: str) -> str:
        return f"archie_entry_{list(self._bodies).index(entry)}"

    def _line(self, entry: str) -> str:
        heading = f"fn {self._function_name(entry)}({VALUE}: &[{RUNTIME}::Value])"
        return f"{heading} -> {RUNTIME}::Value {{ {self._bodies[entry]} }}"

    def _unfit_type(self, name: str) -> Missing:
        """The reply for a type that is missing, or does not fit."""
        both = self._wanted.types.get(name), self._declared.types.get(name)
        wanted, found = (each.source if each else "" for each in both)
        return Missing(name, tuple(self._declared.types), wanted, found)

    def _add_record(self, name: str) -> None:
        fitter = self._fitter
        written = fitter.resolve_name(name)
        self._replies[name] = self._unfit_type(name)
        fields = conversions.field_names(name, self._interface)
        value = f"{RUNTIME}::named({string_literal(name)}, {fields}, {VALUE}.to_vec())"
        if fitter.own(written) and fitter.fits(written, Type(name)):
            self._bodies[name] = f"{RUNTIME}::result({take(f'&{value}', fitter.spell(written))})"
        elif any(name in arms for arms in fitter.layouts.values()):
            self._bodies[name] = value  # It is a variant of an enum, or is only ever read.

    def _add_entry(self, entry: str, signature: Signature) -> None:
        owner, member = entries.owner_and_name(entry, self._interface)
        if not owner:
            self._add_function(entry, signature)
        elif owner not in self._declared.types:
            absent = Missing(owner, tuple(self._declared.types))
            self._replies[entry] = self._replies[f"{entry}="] = absent
        elif member == "__str__":
            self._replies[entry] = Missing("Display", wanted=f"impl Display for {owner}")
            shown = f"::std::string::ToString::to_string({self._receiver(owner)})"
            self._bodies[entry] = f"{RUNTIME}::result({shown})"
        elif "." in entry and member in self._interface.classes[owner].attributes:
            self._add_attribute(entry, signature)
        else:
            self._add_function(entry, signature)

    def _receiver(self, owner: str) -> str:
        return take(item_at(0), f"&mut {self._fitter.spell(self._fitter.instance(owner))}")

    def _add_attribute(self, entry: str, getter: Signature) -> None:
        """An attribute is a field, or else a method of that name. `entry=` sets the field."""
        fitter = self._fitter
        owner, _, member = entry.partition(".")
        written = fitter.instance(owner)
        own, field = fitter.own(written), starter.identifier(member)
        fields = own.variants[0].fields if own and own.variants else {}
        wanted = f"{field}: {starter.StarterWriter(self._interface).type(getter.returns)}"
        found = own.source if own and field in fields else ""
        self._replies[entry] = Missing(member, tuple(fields), wanted, found)
        self._replies[f"{entry}="] = self._replies[entry]
        if own and found:
            known = dict(zip(own.generics, written.arguments, strict=False))
            if fitter.fits(fitter.resolve(fields[field].given(known)), getter.returns, answer=True):
                place = f"{self._receiver(owner)}.{field}"
                self._bodies[entry] = f"{RUNTIME}::give(&{place})"
                self._bodies[f"{entry}="] = f"{place} = {take(item_at(1))}; {RUNTIME}::Value::None"
                return
        if f"{written.name}.{member}" in self._declared.functions:
            self._add_function(entry, getter)

    def _add_function(self, entry: str, signature: Signature) -> None:
        owner, name = entries.owner_and_name(entry, self._interface)
        wanted_name = f"{owner}.{name}" if owner else name
        usual = self._wanted.functions.get(wanted_name)
        demand = self._demands.functions.get(wanted_name)
        fit = self._fit(entry, signature, usual)
        if not fit and demand and demand.gives_iterator:
            fit = self._fit_as_iterator(entry, signature)
        self._replies[entry] = self._unfit_function(entry, usual, fit)
        if not fit:
            if self._fitter.unfit_type in self._wanted.types:
                self._replies[entry] = self._unfit_type(self._fitter.unfit_type)
            return
        if usual and demand:
            if proofs.is_too_generic(fit.function, usual, self._fitter):
                self._replies[entry] = replace(self._replies[entry], is_inexact=True)
                return
            writer = proofs.ProofWriter(self._demands, self._wanted, self._declared)
            module = f"archie_proof_{len(self.proofs)}"
            self.proofs[entry] = writer.write(module, demand, fit.function)
        self._bodies[entry] = self._call(self._callee(fit, owner), fit, signature.returns)

    def _fit(self, entry: str, signature: Signature, usual: DeclaredFunction | None) -> Fit | None:
        self._fitter.unfit_type = ""
        if entries.declared_name(entry, self._fitter) in self._declared.functions:
            return entries.best_fit(self._fitter, entry, signature, self._wanted)
        if usual and self._declared.is_partial and usual.path.encode() in self._source:
            # A macro may have written it.
            return entries.fit_of(self._fitter, entry, signature, usual)
        return None

    def _fit_as_iterator(self, entry: str, signature: Signature) -> Fit | None:
        """A result such as `slice::Iter` is one too, as its proof will show."""
        function = self._declared.functions.get(entries.declared_name(entry, self._fitter))
        if not function:
            return None
        function = replace(function, returns=WrittenType("impl", (UNKNOWN,)))
        return entries.fit_of(self._fitter, entry, signature, function)

    def _unfit_function(
        self, entry: str, usual: DeclaredFunction | None, fit: Fit | None
    ) -> Missing:
        """The reply for a function that is missing, or does not fit."""
        key = entries.declared_name(entry, self._fitter)
        holder, _, name = key.rpartition(".")
        function = self._declared.functions.get(key)
        if function and fit:
            function = fit.function
        everything = (other.rpartition(".") for other in self._declared.functions)
        siblings = tuple(other for its_holder, _, other in everything if its_holder == holder)
        wanted, found = (each.whole_heading if each else "" for each in (usual, function))
        return Missing(name, siblings, wanted, found)

    def _callee(self, fit: Fit, owner: str) -> str:
        function, spell = fit.function, self._fitter.spell
        if not owner:
            holder = "super"
        elif function.trait:
            # Two traits may have methods of one name, as PartialEq and Iterator have `eq`.
            holder = f"<{spell(self._fitter.instance(owner))} as {spell(function.trait)}>"
        else:
            holder = f"<{spell(self._fitter.instance(owner))}>"
        generics = f"::<{', '.join(fit.generics)}>" if fit.generics else ""
        return f"{holder}::{function.path}{generics}"

    def _call(self, callee: str, fit: Fit, returns: Type) -> str:
        arguments = (take(item_at(position), each) for position, each in enumerate(fit.spelled))
        call = f"{callee}({', '.join(arguments)})"
        if fit.error:
            fail = self._failure(fit.error)
            succeed = f"{{ {RUNTIME}::note_ok(); {VALUE} }}"
            call = f"match {call} {{ {_OK}({VALUE}) => {succeed}, {_ERR}({VALUE}) => {fail} }}"
        if returns == NOTHING:
            return f"let _ = {call}; {RUNTIME}::Value::None"
        if fit.result.name == "impl":
            call = f"<::std::vec::Vec<_> as ::std::iter::FromIterator<_>>::from_iter({call})"
        return f"{RUNTIME}::result({call})"

    def _failure(self, error: WrittenType) -> str:
        """An `Err` goes by its Display, its Debug and its variant, whichever of them it has."""
        own = self._fitter.own(error)
        variants = [variant for variant in own.variants if variant.name] if own else []
        arms = []
        for variant in variants:
            names = {field: f"archie_field_{place}" for place, field in enumerate(variant.fields)}
            pattern = "".join(f"{field}: {name}, " for field, name in names.items())
            wrapped_fields = (f"(&&{RUNTIME}::Error({name}))" for name in names.values())
            held = slice_of(f"{field}.archie_value()" for field in wrapped_fields)
            described = f"({string_literal(variant.name)}, <[_]>::to_vec({held}))"
            arms.append(f"{error.path}::{variant.name} {{ {pattern}.. }} => {described}, ")
        which = f'match &{VALUE} {{ {"".join(arms)}_ => ("", ::std::vec::Vec::new()) }}'
        wrapped = f"(&&{RUNTIME}::Error(&{VALUE}))"
        views = ", ".join(f"{wrapped}.archie_{view}()" for view in ("display", "debug", "value"))
        return f"{RUNTIME}::fail({views}, {which})"
