"""Entries: the names by which steps call a program.

They are such as `total`, `Stack` for a constructor, `Stack.push` and `Stack::from_vec`.
"""

from collections.abc import Iterator

from grader.languages.rust import starter
from grader.languages.rust.declarations import Declarations, DeclaredFunction
from grader.languages.rust.fitting import Fit, Fitter
from grader.model.interface import Interface, Signature, Type, split_name


def signatures(interface: Interface) -> Iterator[tuple[str, Signature]]:
    """All that a step can call, by the name of its entry."""
    yield from interface.functions.items()
    for name, declared in interface.classes.items():
        if declared.has_constructor:
            yield name, declared.constructor
        getters = {key: Signature(key, (), kind) for key, kind in declared.attributes.items()}
        for key, method in (getters | declared.methods).items():
            yield f"{name}.{key}", method


def owner_and_name(entry: str, interface: Interface) -> tuple[str, str]:
    """The type in whose `impl` an entry's function stands, if any, and its name in Rust."""
    if entry in interface.classes:
        return entry, "new"
    owner, name = split_name(entry.replace(".", "::"))
    return owner, starter.member_name(name) if owner else name


def declared_name(entry: str, fitter: Fitter) -> str:
    """The name under which `Declarations` would list an entry's function."""
    owner, name = owner_and_name(entry, fitter.interface)
    return f"{fitter.resolve_name(owner).name}.{name}" if owner else name


def fit_of(
    fitter: Fitter, entry: str, signature: Signature, function: DeclaredFunction
) -> Fit | None:
    owner, _ = owner_and_name(entry, fitter.interface)
    types = [parameter.type for parameter in signature.parameters]
    if "." in entry:
        if not function.has_self:
            return None
        types.insert(0, Type(owner))
    instance = fitter.instance(owner) if owner else None
    return fitter.function(function, types, signature.returns, instance)


def best_fit(fitter: Fitter, entry: str, signature: Signature, wanted: Declarations) -> Fit | None:
    """Of several functions of the entry's name, one with the `wanted` parameters comes first."""
    name = declared_name(entry, fitter)
    usual = wanted.functions[name].parameters if name in wanted.functions else ()
    functions = sorted(fitter.declared.functions_called(name), key=lambda f: f.parameters != usual)
    return next(filter(None, (fit_of(fitter, entry, signature, each) for each in functions)), None)
