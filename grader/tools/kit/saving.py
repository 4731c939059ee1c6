"""Writing a kit over nothing but an earlier kit's untouched files."""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from grader.exports.packing import zip_of
from grader.grading.kits import MANIFEST, Manifest
from grader.intake.files import listing
from grader.model.errors import InputError
from grader.model.spec import Files
from grader.storage.files import write_atomically


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _written(manifest: bytes) -> dict[str, str]:
    """The digests of an earlier kit's files, its manifest among them."""
    try:
        return msgspec.json.decode(manifest, type=Manifest).files | {MANIFEST: digest(manifest)}
    except ValueError:
        return {}


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{error.filename or out}: {error.strerror}; choose another --out"
        ) from None


def save_folder(files: Files, out: Path) -> list[str]:
    """Write all or nothing, and name what else the folder holds."""
    with _writing(out):
        before = _written((out / MANIFEST).read_bytes()) if (out / MANIFEST).is_file() else {}
        # Nothing outside the folder is ours, whatever a manifest or a link says.
        inside = [n for n in files | before if (out / n).resolve() == out.resolve() / n]
        inside = [n for n in inside if (out.resolve() / n).is_relative_to(out.resolve())]
        found = {n: digest((out / n).read_bytes()) for n in inside if (out / n).is_file()}
        in_the_way = [
            name
            for name, data in files.items()
            if name not in inside
            or any((out / folder).is_file() for folder in Path(name).parents)
            or (
                os.path.lexists(out / name)
                and found.get(name, "") not in (before.get(name), digest(data))
            )
        ]
        if in_the_way:
            raise InputError(
                f"{out}: I will not write over what is not as I wrote it: {listing(in_the_way)}\n"
                "  help: move that away, or choose another --out"
            )
        for name in found.keys() - files.keys():
            if found[name] == before[name]:
                (out / name).unlink()
                with suppress(OSError):
                    os.removedirs((out / name).parent)
        for name, data in files.items():
            if found.get(name) != digest(data):
                write_atomically(out / name, data)
        folders = {folder.as_posix() for name in files for folder in Path(name).parents}
        held = (path.relative_to(out).as_posix() for f in folders for path in (out / f).iterdir())
        return sorted(name for name in held if name not in files and name not in folders)


def save_zip(files: Files, out: Path, folder: str) -> None:
    with _writing(out):
        if os.path.lexists(out) and not _is_untouched_zip(out):
            raise InputError(
                f"{out}: I will not write over this, since it is not a kit as I wrote it\n"
                "  help: move it away, or choose another --out"
            )
        write_atomically(out, zip_of((f"{folder}/{name}", data) for name, data in files.items()))


def _is_untouched_zip(path: Path) -> bool:
    with suppress(zipfile.BadZipFile, KeyError, RuntimeError), zipfile.ZipFile(path) as archive:
        members = {name.partition("/")[2]: name for name in archive.namelist()}
        before = _written(archive.read(members[MANIFEST]))
        return len(before) == len(archive.namelist()) and all(
            digest(archive.read(members[name])) == written for name, written in before.items()
        )
    return False
