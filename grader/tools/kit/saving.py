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
        manifest = out / MANIFEST
        before = _written(manifest.read_bytes()) if manifest.is_file() else {}
        found = {
            name: digest((out / name).read_bytes())
            for name in files | before
            if _is_inside(out, name) and (out / name).is_file()
        }
        untouched = {name for name in found if found[name] == before.get(name)}
        up_to_date = {name for name, data in files.items() if found.get(name) == digest(data)}
        ours = untouched | up_to_date
        _refuse_obstacles(out, [name for name in files if name not in ours])
        for name in untouched - files.keys():
            (out / name).unlink()
            with suppress(OSError):
                os.removedirs((out / name).parent)
        for name, data in files.items():
            if name not in up_to_date:
                write_atomically(out / name, data)
        return _other_files(out, files)


def _is_inside(out: Path, name: str) -> bool:
    """Nothing outside the folder is ours, whatever a manifest or a link says."""
    path = out.resolve() / name
    return (out / name).resolve() == path and path.is_relative_to(out.resolve())


def _refuse_obstacles(out: Path, new_names: list[str]) -> None:
    in_the_way = [name for name in new_names if not _is_free(out, name)]
    if in_the_way:
        raise InputError(
            f"{out}: I will not write over what is not as I wrote it: {listing(in_the_way)}\n"
            "  help: move that away, or choose another --out"
        )


def _is_free(out: Path, name: str) -> bool:
    if not _is_inside(out, name) or os.path.lexists(out / name):
        return False
    return not any((out / folder).is_file() for folder in Path(name).parents)


def _other_files(out: Path, files: Files) -> list[str]:
    folders = {folder.as_posix() for name in files for folder in Path(name).parents}
    held = (path for folder in folders for path in (out / folder).iterdir())
    names = (path.relative_to(out).as_posix() for path in held)
    return sorted(name for name in names if name not in files and name not in folders)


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
