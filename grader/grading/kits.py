"""Opening a student's kit. These names and types are its stored format."""

import hashlib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from msgspec import Struct

from grader.model.bank import BANK_FORMAT, Bank
from grader.model.errors import InputError, Place, SpecError, spec_error
from grader.model.spec import Spec
from grader.spec.document import Items, Node, Text, read_document
from grader.spec.load import load_spec
from grader.storage.formats import KIT_STORE, read_stored
from grader.storage.text import decode_text

KIT_FORMAT = 1
HOW_TO, PAGE = "HOW-TO.md", "mission.html"
START = "start-archie.py"
MANIFEST, BANK, ORIGINAL = (f"{KIT_STORE}/{n}" for n in ("kit.json", "bank.json", "original.yaml"))
_AGAIN = "download the kit again, and copy your own files into it"


class Manifest(Struct, frozen=True):
    """`files` has the SHA-256 of each other file as it was written, by its path in the kit."""

    format: int
    archie: str
    files: dict[str, str]


def kit_spec(path: Path) -> Spec:
    read_stored(path.parent / MANIFEST, Manifest, KIT_FORMAT, _AGAIN)
    _refuse_changes(path, path.parent / ORIGINAL)
    try:
        return load_spec(path, in_kit=True)
    except SpecError as error:
        problem = error.problems[0]
        raise spec_error(problem.place, problem.message, _AGAIN) from None


def kit_bank(path: Path) -> Bank:
    """A bank with one digit changed would still open, and would fail right programs."""
    bank_path = path.parent / BANK
    bank = read_stored(bank_path, Bank, BANK_FORMAT, _AGAIN)
    manifest = read_stored(path.parent / MANIFEST, Manifest, KIT_FORMAT, _AGAIN)
    # An editor that merely opened and saved it may have added a line end.
    if hashlib.sha256(bank_path.read_bytes().rstrip()).hexdigest() != manifest.files.get(BANK):
        raise InputError(f"{bank_path}: this has been changed since the kit was made; {_AGAIN}")
    return bank


def _refuse_changes(path: Path, original: Path) -> None:
    """The bank was frozen from the original, so any other spec would be judged by wrong cases."""
    try:
        ours, theirs = decode_text(original.read_bytes()), decode_text(path.read_bytes())
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; {_AGAIN}") from None
    if ours == theirs:
        return
    place = Place(str(path), theirs.count("\n") + 1, 1)
    try:
        texts = (_texts(read_document(source, str(path))) for source in (ours, theirs))
        changed = next(b for a, b in zip_longest(*texts) if _words(a) != _words(b))
        place = changed.place if changed else place
    except StopIteration:
        return
    except SpecError as error:
        place = error.problems[0].place
    help = f"undo the change, or copy {ORIGINAL} over it; your own tests go in your own files"
    raise spec_error(place, "this has been changed since the kit was made", help)


def _words(text: Text | None) -> list[str] | None:
    return text.text.split() if text else None


def _texts(node: Node) -> Iterator[Text]:
    if isinstance(node, Text):
        yield node
        return
    for part in node.items if isinstance(node, Items) else (n for p in node.pairs for n in p):
        yield from _texts(part)
