"""The names that a Racket reference defines, which are the student's, and Racket's own."""

import re
from functools import cache, lru_cache
from pathlib import Path

from msgspec import Struct

from grader.model.errors import Place, SpecError
from grader.spec.code import Helper
from grader.spec.document import Text
from grader.spec.racket_forms import Form, forms_of, without_comments
from grader.spec.racket_predicates import only_for_predicates
from grader.spec.racket_scopes import STRUCTURES, defined_by, free_names
from grader.storage.text import decode_text

RACKET = "racket"
BEGINNER = "lang/htdp-beginner"
TEACHPACKS = ("2htdp/image", "2htdp/universe")
_BINARY = re.compile(rb'(#reader\(lib"read.ss""wxme"\))?WXME\d{4}')


@cache
def built_ins() -> dict[str, str]:
    """The module of each name. Under `racket` are those of the higher teaching levels too."""
    listing = Path(__file__).with_name("racket_built_ins.txt").read_text(encoding="utf-8")
    groups = (paragraph.split() for paragraph in listing.split("\n\n"))
    return {name: module for module, *names in groups for name in names}


class RacketReference(Struct, frozen=True):
    """It `is_whole` if it exists, can be read as text, and takes no name from another file."""

    is_whole: bool = False
    defined: frozenset[str] = frozenset()
    of_structures: frozenset[str] = frozenset()
    libraries: tuple[str, ...] = ()
    """Those whose names are not among `built_ins`."""
    predicates: tuple[Helper, ...] = ()
    """What it defines only for its own `check-satisfied` forms."""


def as_helper(form: Form, text: str) -> Helper:
    source = without_comments(text[form.start : form.end])
    return Helper(RACKET, source, tuple(defined_by(form)), tuple(free_names(form)))


@lru_cache(maxsize=4)
def read_reference(sources: tuple[bytes, ...]) -> RacketReference:
    if not sources or any(map(_BINARY.match, sources)):
        return RacketReference()
    texts = list(map(decode_text, sources))
    try:
        files = [forms_of(Text(text, Place())) for text in texts]
    except (SpecError, RecursionError):
        return RacketReference()
    forms = [form for file in files for form in file]
    forms += [inner for form in forms if form.head == "module" for inner in form.items]
    required = [part for form in forms if form.head == "require" for part in form.items[1:]]
    libraries = [part.atom for part in required if part.atom and not part.atom.startswith('"')]
    renames = any(part.head == "rename-out" for form in forms for part in form.walk())
    predicates = only_for_predicates(forms)
    return RacketReference(
        is_whole=len(libraries) == len(required) and not renames,
        defined=frozenset(name for form in forms for name in defined_by(form)),
        of_structures=frozenset(
            name for form in forms if form.head in STRUCTURES for name in defined_by(form)
        ),
        libraries=tuple(name for name in libraries if name not in (*TEACHPACKS, "spd/tags")),
        predicates=tuple(
            as_helper(form, text)
            for text, file in zip(texts, files, strict=True)
            for form in file
            if any(form is each for each in predicates)
        ),
    )
