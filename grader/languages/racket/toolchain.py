"""Finding Racket, and compiling the worker for it once."""

import errno
import glob
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.model.errors import GraderFault
from grader.sandbox.base import Runtime
from grader.storage.cache import cache_folder

_WORKER = Path(__file__).resolve().with_name("worker")
_SETTING = "ARCHIE_RACKET"
_INSTALL = (
    "  help: install it from https://download.racket-lang.org or with `apt install racket`, "
    f"or set {_SETTING} to its `racket` program"
)
_USUAL_PLACES = (
    "/Applications/Racket*/bin/racket",
    "~/Applications/Racket*/bin/racket",
    "$ProgramFiles/Racket*/Racket.exe",
    "$LOCALAPPDATA/Racket*/Racket.exe",
    "/opt/homebrew/bin/racket",
    "/usr/local/bin/racket",
    "/usr/racket*/bin/racket",
    "/opt/racket*/bin/racket",
    "~/racket*/bin/racket",
)
# Without these, text in an image would have another size than it has in DrRacket.
_FONTS = ("/etc/fonts", "/usr/share/fonts", "/usr/share/fontconfig", "/var/cache/fontconfig")
_COMPILE_SECONDS = 600
_CHECKSUM_FILE = "checksum.txt"
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
# No user's packages and no start-up library: neither would be the same for every student.
_OPTIONS = ("-U", "-n")


def find() -> str:
    if chosen := os.environ.get(_SETTING):
        if found := shutil.which(os.path.expanduser(chosen)):
            return os.path.realpath(found)
        raise GraderFault(f"{_SETTING} is {chosen!r}, which is not a program\n{_INSTALL}")
    found = shutil.which("racket") or _newest_in_usual_places()
    if not found:
        raise GraderFault(f"Racket is not installed\n{_INSTALL}")
    return os.path.realpath(found)


def _newest_in_usual_places() -> str | None:
    for place in _USUAL_PLACES:
        if matches := glob.glob(os.path.expanduser(os.path.expandvars(place))):
            return max(matches, key=_version_in)
    return None


def _version_in(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path)]


def runtime(*, for_suites: bool = False) -> Runtime:
    racket = find()
    folder = _compiled_worker(racket, cache_folder())
    installation = (folder / "folders.txt").read_text(encoding="utf-8").splitlines()
    frameworks = ("-t", str(folder / "suites.rkt")) if for_suites else ()
    return Runtime(
        worker=(racket, *_OPTIONS, *frameworks, "-t", str(folder / "main.rkt")),
        server=(racket, *_OPTIONS, *frameworks, "-t", str(folder / "server.rkt")),
        readable=(racket, str(folder), *installation, *_FONTS),
        environment=(("MALLOC_ARENA_MAX", "1"),),
    )


@cache
def _compiled_worker(racket: str, cache_root: Path) -> Path:
    sources = {path.name: path.read_bytes() for path in sorted(_WORKER.glob("*.rkt"))}
    # The program's size and date stand for its version, which it would take a process to ask.
    stamp = os.stat(racket)
    key = hashlib.sha256(repr((racket, stamp.st_size, stamp.st_mtime_ns, sources)).encode())
    folder = cache_root / "racket" / key.hexdigest()[:16]
    try:
        if not _is_whole(folder):
            _build(racket, sources, folder)
    except (OSError, subprocess.TimeoutExpired) as error:
        # Another first run may have got there first, with the same result.
        if not _is_whole(folder):
            raise _cannot_build(error, cache_root) from error
    return folder


def _cannot_build(error: Exception, cache_root: Path) -> GraderFault:
    if isinstance(error, OSError) and error.errno in _DISK_FULL:
        return GraderFault(
            f"cannot compile Racket's worker: the disk that holds {cache_root} is full\n"
            "  help: free some of it, or set ARCHIE_CACHE to a folder on another disk"
        )
    help = "  help: set ARCHIE_CACHE to a folder that you can write to"
    return GraderFault(f"cannot compile Racket's worker: {error}\n{help}")


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != _CHECKSUM_FILE:
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest().encode()


def _is_whole(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM_FILE).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _build(racket: str, sources: dict[str, bytes], folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "worker")
        draft.mkdir()
        for name, source in sources.items():
            (draft / name).write_bytes(source)
        _compile(racket, draft)
        (draft / _CHECKSUM_FILE).write_bytes(_checksum(draft))
        # A worker may run as another user.
        for path in (draft, *draft.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        if not _is_whole(folder):
            with suppress(FileNotFoundError):
                folder.rename(Path(scratch, "damaged"))
            draft.rename(folder)


def _compile(racket: str, folder: Path) -> None:
    done = subprocess.run(
        [racket, *_OPTIONS, "-t", "install.rkt"],
        cwd=folder,
        env={name: text for name, text in os.environ.items() if not name.startswith("PLT")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_COMPILE_SECONDS,
    )
    if done.returncode == 0 and (folder / "folders.txt").exists():
        return
    reason = done.stderr.decode(errors="replace").strip().partition("\n  context")[0]
    system_error = re.search(r"; errno=(\d+)", reason)
    if system_error and int(system_error[1]) in _DISK_FULL:
        raise OSError(int(system_error[1]), reason)
    raise GraderFault(
        f"{racket} is not Racket 8.3 or later with the teaching languages: "
        f"{reason[:500]}\n{_INSTALL}"
    )
