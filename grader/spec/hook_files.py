"""The files that a `check` or an `inputs` depends on.

Those that its source names, by an import or in a string, are read with the spec and travel with
it. Any other file that it opens is noted in the cache as it runs. A change to a file of either
sort changes the spec's identity, so the bank is built again and the class is graded again.
"""

import ast
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.model.spec import Files, Hook
from grader.storage.cache import cache_folder, write_cached
from grader.storage.text import python_tree

_MAX_BYTES = 50_000_000
_noted: dict[str, set[str]] = {}
"""By the key of a hook, the paths that it has opened in this process."""


def neighbours_of(hook_file: Path, source: bytes) -> Files:
    """What a hook names, and what those modules name in turn, by path from the hook's folder."""
    folder = hook_file.parent
    found: Files = {hook_file.name: source}
    size_bytes = 0
    unread = [hook_file.name]
    while unread:
        module = unread.pop()
        for path in _named_files(found[module], (folder / module).parent, folder):
            name = Path(os.path.relpath(path, folder)).as_posix()
            with suppress(OSError):
                if name not in found and size_bytes + path.stat().st_size <= _MAX_BYTES:
                    found[name] = path.read_bytes()
                    size_bytes += len(found[name])
                    if name.endswith(".py"):
                        unread.append(name)
    return dict(sorted(found.items()))


def _named_files(source: bytes, own_folder: Path, hook_folder: Path) -> Iterator[Path]:
    for name in sorted(set(_names_in(source))):
        for folder in {own_folder, hook_folder}:
            with suppress(OSError, ValueError):
                yield from _files_called(name, folder)


def _names_in(source: bytes) -> Iterator[str]:
    if not (tree := python_tree(source)):
        return  # Loading the hook will tell of it.
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)):
                yield text
            case ast.alias(module) | ast.ImportFrom(str(module)):
                package = module.partition(".")[0]
                yield from (package, f"{package}.py")


def _files_called(name: str, folder: Path) -> list[Path]:
    """A name may be a file, a folder, or the end of `f"{n}.txt"` or of `"*.txt"`."""
    if re.fullmatch(r"\*?\.\w+", name):
        return sorted(path for path in folder.glob("*" + name.lstrip("*")) if path.is_file())
    if os.path.isabs(name) or not re.search(r"\w", name):
        return []
    path = folder / name
    if path.is_dir():
        inside = (each for each in sorted(path.rglob("*")) if each.is_file())
        return [each for each in inside if "__pycache__" not in each.parts]
    return [path] if path.is_file() else []


def note_opened(hook: Hook, path: str) -> None:
    key = _key(hook)
    if path not in _noted.setdefault(key, set()):
        _noted[key].add(path)
        # One file for each path, since several jobs may write at once.
        encoded = os.fsencode(path)
        write_cached(f"hooks/{key}/{hashlib.sha256(encoded).hexdigest()}.path", encoded)


def opened_digests(hook: Hook) -> list[str]:
    """The present content of each file that the hook was ever seen to open, as a hash."""
    key = _key(hook)
    paths = set(_noted.get(key, ()))
    with suppress(OSError):
        notes = (cache_folder() / "hooks" / key).glob("*.path")
        paths.update(os.fsdecode(note.read_bytes()) for note in notes)
    return [_digest(path) for path in sorted(paths)]


def _key(hook: Hook) -> str:
    return hashlib.sha256(ascii((hook.folder, hook.source)).encode()).hexdigest()[:32]


def _digest(path: str) -> str:
    digest = hashlib.sha256()
    if not os.path.isfile(path):
        return ""
    with suppress(OSError), open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
