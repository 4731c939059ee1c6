"""The files that a spec points to: references, named faults, provided files and hooks."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from grader import languages
from grader.model.errors import Place, spec_error
from grader.model.spec import Fault, Files, Hook
from grader.spec.document import Node, Text
from grader.spec.fields import entries, scalar
from grader.storage.text import decode_text

MAX_BYTES = 50_000_000
_SKIPPED = {"faults", "__pycache__", "target", "compiled"}


def located(folder: Path, name: Text) -> Path:
    path = folder / name.text.strip().replace("\\", "/")
    if not os.path.exists(path):
        help = "give a path from the folder that holds the spec"
        raise spec_error(name.place, f"there is no `{name.text.strip()}`", help)
    return path


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if n not in _SKIPPED and not n.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _read(paths: dict[str, Path], place: Place) -> Files:
    try:
        if sum(path.stat().st_size for path in paths.values()) > MAX_BYTES:
            help = "point to a smaller file, or to a folder of its own"
            raise spec_error(place, f"this holds over {MAX_BYTES // 10**6} MB", help)
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    except OSError as error:
        message = f"{error.filename} cannot be read: {error.strerror}"
        raise spec_error(place, message, "mend it or remove it") from None


def read_files(folder: Path, node: Node) -> Files:
    """Each file under its bare name, and each folder under its own with all that it holds."""
    paths: dict[str, Path] = {}
    for name in entries(node):
        path = located(folder, name)
        inner = _walk(path) if path.is_dir() else [path]
        paths |= {found.relative_to(path.parent).as_posix(): found for found in inner}
    return _read(paths, node.place)


def read_starter(folder: Path, node: Node, language: str, stems: Sequence[str]) -> Files:
    found: Files = {}
    for name in entries(node):
        found |= _sources(located(folder, name), language, name.place)
    return _under_wanted_names(found, language, stems)


def _sources(path: Path, language: str, place: Place) -> Files:
    """What a file or folder holds, less the other languages' sources."""
    ours = languages.get(language)
    foreign = {languages.get(name).suffix for name in languages.names()} - {ours.suffix}
    if path.is_dir():
        paths = {found.relative_to(path).as_posix(): found for found in _walk(path)}
    else:
        paths = {path.name: path}
    files = _read({name: p for name, p in paths.items() if p.suffix not in foreign}, place)
    return {n: ours.clean(data) if n.endswith(ours.suffix) else data for n, data in files.items()}


def _under_wanted_names(files: Files, language: str, stems: Sequence[str]) -> Files:
    suffix = languages.get(language).suffix
    sources = [name for name in files if name.endswith(suffix)]
    if len(sources) == len(stems) == 1:
        files[stems[0] + suffix] = files.pop(sources[0])
    elif (first := stems[0] + suffix if stems else "") not in files and "/" in first:
        # The folder that was named may be the package itself.
        package, _, name = first.rpartition("/")
        if name in files:
            files = {f"{package}/{inner}": data for inner, data in files.items()}
    return files if any(stem + suffix in files for stem in stems) else {}


def read_sources(path: Path, language: str, stems: Sequence[str], place: Place) -> Files:
    """Empty if none is a file that students write."""
    return _under_wanted_names(_sources(path, language, place), language, stems)


def read_reference(path: Path, language: str, stems: Sequence[str], place: Place) -> Files:
    """Empty if there is none in this language."""
    files = read_sources(path, language, stems, place)
    if not files:
        return {}
    for stem in stems:
        name = stem + languages.get(language).suffix
        if name not in files:
            raise spec_error(place, f"the reference has no {name}", f"add it to {path}")
    # The reference is built just as a student's files are.
    is_project_file = languages.get(language).is_project_file
    return {name: data for name, data in files.items() if not is_project_file(name, ())}


def read_faults(path: Path, language: str, stems: Sequence[str], place: Place) -> Iterator[Fault]:
    ours = languages.get(language)
    folder = (path if path.is_dir() else path.parent) / "faults"
    if not folder.is_dir():
        return
    for name, source in _sources(folder, language, place).items():
        if not name.endswith(ours.suffix):
            continue
        mistake, _, file = name.partition("/")
        file = next(
            (s + ours.suffix for s in stems if f"/{s}{ours.suffix}".endswith(f"/{file}")), file
        )
        if file.removesuffix(ours.suffix) not in stems and (file or len(stems) > 1):
            help = f"save it as faults/<mistake>/{stems[0]}{ours.suffix}, or another wanted name"
            raise spec_error(place, f"the fault {folder / name} replaces no file", help)
        comment = _first_comment(source.decode(errors="replace"), ours.comment)
        description, _, hint = comment.partition("Hint:")
        mistake, file = mistake.removesuffix(ours.suffix), file or stems[0] + ours.suffix
        yield Fault(mistake, language, file, source, description.strip(), hint.strip())


def _first_comment(source: str, opener: str) -> str:
    lines = [line.strip() for line in source.split("\n")]
    # DrRacket's header is two lines of comment and one that names the reader.
    if len(lines) > 2 and lines[2].startswith("#reader"):
        lines = lines[3:]
    # A change of marker, as from `//` to `///`, starts another comment.
    for marker, comment in groupby(lines, lambda line: _marker_of(line, opener)):
        if marker.startswith(opener):
            return " ".join(line.removeprefix(marker).strip() for line in comment)
    return ""


def _marker_of(line: str, opener: str) -> str:
    return line.removesuffix(line.lstrip(opener + "!"))


def read_hook(folder: Path, node: Node) -> Hook:
    written = scalar(node)
    file, _, name = written.text.strip().rpartition(":")
    if not file or not name.isidentifier():
        raise spec_error(node.place, "this does not name a function", "write `file.py:name`")
    from grader.spec.hook_files import neighbours_of

    path = Path(os.path.abspath(located(folder, Text(file, node.place))))
    source = _read({file: path}, node.place).get(file, b"")
    files = neighbours_of(path, source)
    return Hook(file, name, decode_text(source), node.place, str(path.parent), files)
