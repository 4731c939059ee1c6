"""Finding Racket, and compiling the worker for it once."""

import glob
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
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
# No user's packages and no start-up library: neither would be the same for every student.
_OPTIONS = ("-U", "-n")


def find() -> str:
    if chosen := os.environ.get(_SETTING):
        if found := shutil.which(os.path.expanduser(chosen)):
            return os.path.realpath(found)
        raise GraderFault(f"{_SETTING} is {chosen!r}, which is not a program\n{_INSTALL}")
    found = shutil.which("racket")
    for place in _USUAL_PLACES:
        matches = [] if found else glob.glob(os.path.expanduser(os.path.expandvars(place)))
        found = found or max(matches, key=_version_in, default=None)
    if not found:
        raise GraderFault(f"Racket is not installed\n{_INSTALL}")
    return os.path.realpath(found)


def _version_in(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path)]


def runtime() -> Runtime:
    racket = find()
    folder = _compiled_worker(racket, cache_folder())
    installation = (folder / "folders.txt").read_text(encoding="utf-8").splitlines()
    return Runtime(
        worker=(racket, *_OPTIONS, "-t", str(folder / "main.rkt")),
        server=(racket, *_OPTIONS, "-t", str(folder / "server.rkt")),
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
        if not folder.is_dir():
            _compile(racket, sources, folder)
    except (OSError, subprocess.TimeoutExpired) as error:
        # Another first run may have got there first, with the same result.
        if not folder.is_dir():
            help = "  help: set ARCHIE_CACHE to a folder that you can write to"
            raise GraderFault(f"cannot compile Racket's worker: {error}\n{help}") from error
    return folder


def _compile(racket: str, sources: dict[str, bytes], folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "worker")
        draft.mkdir()
        for name, source in sources.items():
            (draft / name).write_bytes(source)
        done = subprocess.run(
            [racket, *_OPTIONS, "-t", "install.rkt"],
            cwd=draft,
            env={name: text for name, text in os.environ.items() if not name.startswith("PLT")},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_COMPILE_SECONDS,
        )
        if done.returncode or not (draft / "folders.txt").exists():
            reason = done.stderr.decode(errors="replace").strip().partition("\n  context")[0]
            raise GraderFault(
                f"{racket} is not Racket 8.3 or later with the teaching languages: "
                f"{reason[:500]}\n{_INSTALL}"
            )
        # A worker may run as another user.
        for path in (draft, *draft.rglob("*")):
            path.chmod(0o755 if path.is_dir() else 0o644)
        draft.rename(folder)
