"""Finding rustc, and building with it, once, the runtime that every program is linked to."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

from grader.model.errors import GraderFault
from grader.sandbox.base import Runtime
from grader.storage.cache import cache_folder

PROGRAM = "archie-program" + ".exe" * (os.name == "nt")
OLDEST = (1, 82)
_SOURCE = Path(__file__).resolve().parent / "runtime"
_INSTALL = "install Rust with rustup (https://rustup.rs), or set ARCHIE_RUSTC to your rustc"
_LIBRARY_PATH = {"darwin": "DYLD_LIBRARY_PATH", "win32": "PATH"}.get(
    sys.platform, "LD_LIBRARY_PATH"
)
# Programs reuse the runtime's copies of generic functions, so it too must check for overflow.
_OURS = "--edition=2021 -Cprefer-dynamic -Copt-level=1 -Coverflow-checks=on -L. --out-dir=."
_PARTS = {
    "lib.rs": "--crate-type=dylib --crate-name=archie_runtime",
    "host.rs": "--extern=archie_runtime -Clink-arg=-Wl,--no-as-needed -Clink-arg=-lm",
}
NOT_LINKED = 77
_QUICKLY = f"""host=$1; shift; "$@" || exit
ld -shared -Bsymbolic --eh-frame-hdr -z noexecstack {PROGRAM}.o -o {PROGRAM} && "$host" try ||
exit {NOT_LINKED}"""
_OPTIONS = """--crate-name=program --crate-type=bin --error-format=json -Awarnings -Cprefer-dynamic
-Ccodegen-units=1 -Coverflow-checks=on -Cdebuginfo=line-tables-only --extern=archie_runtime"""


class Toolchain(Struct, frozen=True):
    """`libraries` holds the standard library, and `folder` our runtime.

    Where there is a `host`, a program can be linked to nothing, for the host to load.
    """

    rustc: str
    sysroot: str
    libraries: str
    folder: str
    host: str

    def command(self, file: str, edition: str, *, hosted: bool) -> list[str]:
        chosen = f"--edition={edition}", f"--sysroot={self.sysroot}", "-L", self.folder
        rustc = [self.rustc, *_OPTIONS.split(), *chosen]
        if hosted:
            rustc += [f"--emit=obj={PROGRAM}.o", "--", file]
            return ["/bin/sh", "-c", _QUICKLY, "sh", self.host, *rustc]
        return [*rustc, "-o", PROGRAM, "--", file]

    def runtime(self) -> Runtime:
        folders = [self.folder, self.libraries, *[os.environ.get("PATH", "")] * (os.name == "nt")]
        return Runtime(
            readable=(self.rustc, os.path.join(self.sysroot, "lib"), self.libraries, self.folder),
            environment=((_LIBRARY_PATH, os.pathsep.join(folders)),),
        )


def broken(said: str) -> GraderFault:
    return GraderFault(
        f"rustc cannot build anything here: {said.strip()[:600]}\n"
        "  help: it needs a linker; on Debian or Ubuntu, run `apt-get install gcc`"
    )


def find() -> Toolchain:
    return _find(os.environ.get("ARCHIE_RUSTC", ""), cache_folder())


@cache
def _find(chosen: str, cache: Path) -> Toolchain:
    cargo = os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")
    usual = [os.path.join(cargo, "bin"), "/usr/local/cargo/bin", "/opt/homebrew/bin"]
    path = os.pathsep.join([os.environ.get("PATH", ""), *usual])
    found = shutil.which(chosen or "rustc", path=path)
    if not found:
        what = f"ARCHIE_RUSTC is {chosen!r}, which is no program" if chosen else "there is no rustc"
        raise GraderFault(f"{what}, so I cannot grade Rust\n  help: {_INSTALL}")
    found = os.path.abspath(found)
    sysroot, libraries = _ask(found, "--print=sysroot", "--print=target-libdir")[:2]
    # What is on PATH may be rustup's proxy, which is slow, and needs a home folder.
    rustc = os.path.realpath(shutil.which("rustc", path=os.path.join(sysroot, "bin")) or found)
    version = _ask(rustc, "-vV")
    release = version[0].split()[1].split(".")
    if (int(release[0]), int(release[1])) < OLDEST:
        needed = ".".join(map(str, OLDEST))
        raise GraderFault(f"{version[0]} is older than {needed}\n  help: {_INSTALL}")
    sources = [source.read_bytes() for source in sorted(_SOURCE.glob("*.rs"))]
    key = hashlib.sha256(repr([version, _OURS, _PARTS, sources]).encode()).hexdigest()
    folder = cache / "rust" / key[:16]
    if not folder.is_dir():
        _build_runtime(rustc, folder)
    if not all(os.access(path, os.X_OK) for path in folder.iterdir()):
        help = "set ARCHIE_CACHE to a folder on a disk that is not mounted `noexec`"
        raise GraderFault(f"Rust's runtime in {folder} may not be run\n  help: {help}")
    has_host = (folder / "host").exists() and shutil.which("ld", path="/usr/bin:/bin")
    return Toolchain(rustc, sysroot, libraries, str(folder), str(folder / "host") * bool(has_host))


def _ask(rustc: str, *options: str) -> list[str]:
    try:
        # In a student's folder, a rust-toolchain.toml could choose what rustup runs.
        done = subprocess.run(
            [rustc, *options], cwd=_SOURCE, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise GraderFault(f"{rustc} does not run: {error}\n  help: {_INSTALL}") from None
    lines = done.stdout.splitlines()
    if done.returncode or len(lines) < 2:
        raise GraderFault(f"{rustc} does not run: {done.stderr.strip()}\n  help: {_INSTALL}")
    return lines


def _build_runtime(rustc: str, folder: Path) -> None:
    """It appears whole or not at all. Of several first runs at once, the first to finish wins."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "draft")
            draft.mkdir()
            for file in list(_PARTS)[: 2 if sys.platform == "linux" else 1]:
                command = [rustc, *_OURS.split(), *_PARTS[file].split(), str(_SOURCE / file)]
                done = subprocess.run(command, cwd=draft, capture_output=True)
                if done.returncode:
                    raise broken(done.stderr.decode(errors="replace"))
            for path in (draft, *draft.iterdir()):
                path.chmod(0o755)  # A worker may run as another user.
            with suppress(OSError):
                draft.rename(folder)
        folder.stat()
    except OSError as error:
        raise GraderFault(
            f"cannot build Rust's runtime in {folder.parent}: {error}\n"
            "  help: set ARCHIE_CACHE to a folder that you can write to"
        ) from None
