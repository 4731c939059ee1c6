"""What a Racket file requires, defines and provides, as far as its text says."""

import re
from collections.abc import Iterable, Iterator

from grader.languages.racket.analysis.forms import SourceForm
from grader.languages.racket.analysis.syntax import STRUCTS, symbols_in

SUBMODULES = ("module", "module*", "module+")
_TEST_HEAD = re.compile(
    r"check-[\w?=-]+|test-(case|begin|suite|equal\?|eqv?\?|=|true|(not-)?false|pred|(not-)?exn)"
)


def is_test(form: SourceForm) -> bool:
    return bool(_TEST_HEAD.fullmatch(form.head))


def required(forms: Iterable[SourceForm]) -> Iterator[str]:
    """Each module path: a file's within its quotes, and a library's without."""
    for form in forms:
        if form.head in SUBMODULES:
            yield from required(form.rest)
        elif form.head == "require":
            for specification in form.rest:
                yield from _paths(specification)


def _paths(specification: SourceForm) -> Iterator[str]:
    if specification.items is None:
        yield specification.text
    elif specification.head in ("only-in", "except-in", "rename-in", "file", "prefix-in"):
        place = 1 if specification.head == "prefix-in" else 0
        for inner in specification.rest[place : place + 1]:
            yield from _paths(inner)


def defined_by(form: SourceForm) -> set[str]:
    if not form.rest or not (form.head.startswith("define") or form.head in STRUCTS):
        return set()
    target = form.rest[0]
    if form.head == "define-values":
        return set(symbols_in([target]))
    while target.items:
        target = target.items[0]
    if form.head not in STRUCTS:
        return {target.name}
    fields = next((part.items for part in form.rest[1:] if part.items is not None), ())
    selectors = {f"{target.name}-{field.name or field.head}" for field in fields}
    constructors = {f"make-{target.name}"} if form.head == "define-struct" else set()
    return {target.name, f"{target.name}?", *constructors, *selectors}


def offered(forms: list[SourceForm], *, only_provided: bool) -> set[str]:
    defined = {name for form in forms for name in defined_by(form)}
    provides = [form for form in forms if form.head in ("provide", "provide/contract")]
    mentioned = set(symbols_in(provides))
    if not only_provided or not provides or "all-defined-out" in mentioned:
        return defined
    parts = [part for form in provides for part in form.walk()]
    structures = {
        part.rest[0].name for part in parts if part.head in ("struct-out", "struct") and part.rest
    }
    of_structures = (defined_by(form) for form in forms if defined_by(form) & structures)
    renamed = (
        clause.items[-1].name
        for part in parts
        if part.head == "rename-out"
        for clause in part.rest
        if clause.items
    )
    return (defined & mentioned).union(renamed, *of_structures)
