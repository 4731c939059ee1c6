"""Entries: the names by which steps call a program, such as `total`, `Stack` and `Stack.push`."""

from collections.abc import Iterator
from functools import lru_cache

from grader.languages.rust import starter
from grader.languages.rust.declarations import Declarations, DeclaredFunction
from grader.languages.rust.fitting import Fit, Fitter
from grader.model.interface import Interface, Signature, Type

_RUST_NAMES = {"": "new", "__len__": "len"}


@lru_cache(8)
def _declarations(source: str) -> Declarations:
    return Declarations.of_source(source.encode())


def starter_declarations(interface: Interface) -> Declarations:
    """What reports ask for, where a program has nothing that fits."""
    return _declarations(starter.write(interface))


def signatures(interface: Interface) -> Iterator[tuple[str, Signature]]:
    """All that a step can call, by the name of its entry."""
    yield from interface.functions.items()
    for name, declared in interface.classes.items():
        yield name, declared.constructor
        getters = {key: Signature(key, (), kind) for key, kind in declared.attributes.items()}
        for key, method in (getters | declared.methods).items():
            yield f"{name}.{key}", method


def declared_name(entry: str, fitter: Fitter) -> str:
    """The name under which `Declarations` would list an entry's function."""
    owner, _, member = entry.partition(".")
    if owner not in fitter.interface.classes:
        return entry
    return f"{fitter.resolve_name(owner).name}.{_RUST_NAMES.get(member, member)}"


def fit_of(
    fitter: Fitter, entry: str, signature: Signature, function: DeclaredFunction
) -> Fit | None:
    owner, _, member = entry.partition(".")
    if function.has_self != bool(member):
        return None
    instance = fitter.instance(owner) if owner in fitter.interface.classes else None
    types = [parameter.type for parameter in signature.parameters]
    if member:
        types.insert(0, Type(owner))
    return fitter.function(function, types, signature.returns, instance)
