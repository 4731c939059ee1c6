"""Finding rustc, and building with it, once, the runtime that every program is linked to."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import Struct

from grader.languages.rust.sealed_folders import draft_of, is_whole
from grader.model.errors import GraderFault
from grader.sandbox.base import Runtime
from grader.storage.cache import cache_folder

PROGRAM = "archie-program.exe" if os.name == "nt" else "archie-program"
OLDEST = (1, 82)
_SOURCE = Path(__file__).resolve().parent / "runtime"
SYSTEM_CRATES = "/usr/share/cargo/registry"
"""Where Debian's `librust-*-dev` packages put their sources."""
_SCRIPTS = Path(__file__).resolve().parent / "scripts"
_INSTALL = "install Rust with rustup (https://rustup.rs), or set ARCHIE_RUSTC to your rustc"
_GET_A_LINKER = {
    "win32": 'install Visual Studio\'s Build Tools, with "Desktop development with C++"',
    "darwin": "run `xcode-select --install`",
    "linux": "install gcc; on Debian or Ubuntu, run `apt-get install gcc`",
}
_LIBRARY_PATH = {"darwin": "DYLD_LIBRARY_PATH", "win32": "PATH"}
# How rustc finds MSVC's linker and libraries, and Xcode's.
_LINKER_VARIABLES = {
    "win32": """ProgramData ProgramFiles ProgramFiles(x86) ProgramW6432 LIB LIBPATH INCLUDE
        VCINSTALLDIR VSINSTALLDIR VCToolsInstallDir VSCMD_ARG_TGT_ARCH WindowsSdkDir""",
    "darwin": "DEVELOPER_DIR SDKROOT",
}
# Programs reuse the runtime's copies of generic functions, so it too must check for overflow.
_RUNTIME_OPTIONS = "--edition=2021 -Cprefer-dynamic -Copt-level=1 -Coverflow-checks=on -L."
_RUNTIME_CRATES = {"lib.rs": "--crate-type=dylib --crate-name=archie_runtime"}
if sys.platform == "linux":
    _RUNTIME_CRATES["host.rs"] = (
        "--extern=archie_runtime -Clink-arg=-Wl,--no-as-needed -Clink-arg=-lm"
    )
HARNESS = "archie_harness"
_ROOM_TO_BUILD_BYTES = 16 << 20
_DISK_FULL_WORDS = ("No space left on device", "quota exceeded", "not enough space on the disk")
# Much of a small compile is page faults. These have rustc's allocator take memory in large pages.
_ALLOCATOR = "narenas:1,dirty_decay_ms:-1,muzzy_decay_ms:-1,thp:always"
OBJECT = f"{PROGRAM}.o"
LINK_FOR_HOST = f"ld -shared -Bsymbolic --eh-frame-hdr -z noexecstack {OBJECT} -o {PROGRAM}".split()
_SERVER = "archie_server"
COMMON_OPTIONS = """--error-format=json -Awarnings -Cprefer-dynamic -Ccodegen-units=1
-Cdebuginfo=line-tables-only"""
_PROGRAM_OPTIONS = f"""{COMMON_OPTIONS} --crate-name=program --crate-type=bin -Coverflow-checks=on
--extern=archie_runtime"""


class Toolchain(Struct, frozen=True):
    """`libraries` holds the standard library, `folder` our runtime, and `crates` those that
    projects have had built. `cargo` is empty if there is none.

    Where there is a `host`, a program can be linked to nothing, for the host to load.
    """

    rustc: str
    sysroot: str
    libraries: str
    folder: str
    host: str
    cargo: str = ""
    crates: str = ""
    has_harness: bool = False
    has_server: bool = False

    def command(
        self, file: str, edition: str, options: Sequence[str] = (), *, hosted: bool
    ) -> list[str]:
        chosen = f"--edition={edition}", f"--sysroot={self.sysroot}", "-L", self.folder
        rustc = [self.rustc, *_PROGRAM_OPTIONS.split(), *chosen, *options]
        output = [f"--emit=obj={OBJECT}"] if hosted else ["-o", PROGRAM]
        return [*rustc, *output, "--", file]

    def runtime(self) -> Runtime:
        folders = [self.folder, self.libraries]
        if sys.platform == "win32":
            folders.append(os.environ.get("PATH", ""))
        library_path = _LIBRARY_PATH.get(sys.platform, "LD_LIBRARY_PATH"), os.pathsep.join(folders)
        names = _LINKER_VARIABLES.get(sys.platform, "").split()
        for_linker = ((name, os.environ[name]) for name in names if name in os.environ)
        for_rustc = self.rustc, os.path.join(self.sysroot, "lib"), self.libraries, self.folder
        for_projects = self.cargo, SYSTEM_CRATES, self.crates, str(_SCRIPTS)
        return Runtime(
            server=_server_command(self.rustc) if self.has_server else (),
            serves_commands=self.has_server,
            readable=(*for_rustc, *filter(os.path.exists, for_projects)),
            environment=(library_path, *for_linker),
        )


def _server_command(rustc: str) -> tuple[str, ...]:
    settings = f"LD_PRELOAD=lib{_SERVER}.so", f"MALLOC_CONF={_ALLOCATOR}"
    return "/usr/bin/env", *settings, rustc, "@archie-arguments"


def script(name: str) -> tuple[str, ...]:
    """The command for one of our scripts that run in the sandbox."""
    return os.path.realpath(sys.executable), "-I", "-S", str(_SCRIPTS / name)


def cannot_build(said: str) -> GraderFault:
    """Our fault, with the way out that suits what rustc `said`."""
    if _tells_of_full_disk(said):
        advice = "the disk for temporary files is full; free some, or point TMPDIR to another disk"
    else:
        advice = f"it needs a linker: {_GET_A_LINKER.get(sys.platform, 'install a C compiler')}"
    return GraderFault(f"rustc cannot build anything here: {said.strip()[:600]}\n  help: {advice}")


def _tells_of_full_disk(said: str) -> bool:
    return any(words in said for words in _DISK_FULL_WORDS)


def find() -> Toolchain:
    return _find(os.environ.get("ARCHIE_RUSTC", ""), cache_folder())


@cache
def _find(chosen: str, cache: Path) -> Toolchain:
    found = _locate(chosen)
    sysroot, libraries = _ask(found, "--print=sysroot", "--print=target-libdir")[:2]
    # What is on PATH may be rustup's proxy, which is slow, and needs a home folder.
    rustc = os.path.realpath(shutil.which("rustc", path=os.path.join(sysroot, "bin")) or found)
    folder = cache / "rust" / _runtime_key(_identity(rustc, libraries))
    if not is_whole(folder):
        _check_version(rustc)
        _install_runtime(rustc, folder)
    if not all(os.access(path, os.X_OK) for path in folder.iterdir()):
        advice = "set ARCHIE_CACHE to a folder on a disk that is not mounted `noexec`"
        raise GraderFault(f"Rust's runtime in {folder} may not be run\n  help: {advice}")
    host = folder / "host"
    has_host = host.exists() and shutil.which("ld", path="/usr/bin:/bin")
    cargo = shutil.which("cargo", path=os.path.dirname(rustc))
    return Toolchain(
        rustc,
        sysroot,
        libraries,
        str(folder),
        host=str(host) if has_host else "",
        cargo=os.path.realpath(cargo) if cargo else "",
        crates=_crates_folder(cache),
        has_harness=any(folder.glob(f"*{HARNESS}*")),
        has_server=any(folder.glob(f"*{_SERVER}*")),
    )


def _crates_folder(cache: Path) -> str:
    """It must be there before a sandbox opens, or that would never see what is put in it."""
    folder = cache / "rust-crates"
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        folder.chmod(0o755)
    return str(folder)


def _locate(chosen: str) -> str:
    cargo = os.environ.get("CARGO_HOME") or os.path.expanduser("~/.cargo")
    usual = [os.path.join(cargo, "bin"), "/usr/local/cargo/bin", "/opt/homebrew/bin"]
    path = os.pathsep.join([os.environ.get("PATH", ""), *usual])
    found = shutil.which(chosen or "rustc", path=path)
    if not found:
        what = f"ARCHIE_RUSTC is {chosen!r}, which is no program" if chosen else "there is no rustc"
        raise GraderFault(f"{what}, so I cannot grade Rust\n  help: {_INSTALL}")
    return os.path.abspath(found)


def _identity(rustc: str, libraries: str) -> list[str]:
    """What tells one compiler from another. The file names of its standard library hold a hash
    of its version, and are quicker to read than it is to ask."""
    names = sorted(path.name for path in Path(libraries).glob("*std-*"))
    return names or _ask(rustc, "-vV")


def _check_version(rustc: str) -> None:
    version = _ask(rustc, "-vV")
    major, minor = version[0].split()[1].split(".")[:2]
    if (int(major), int(minor)) < OLDEST:
        needed = ".".join(map(str, OLDEST))
        raise GraderFault(f"{version[0]} is older than {needed}\n  help: {_INSTALL}")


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


def _runtime_key(compiler: list[str]) -> str:
    sources = [source.read_bytes() for source in sorted(_SOURCE.glob("*.rs"))]
    inputs = [compiler, _RUNTIME_OPTIONS, _RUNTIME_CRATES, sources]
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def _install_runtime(rustc: str, folder: Path) -> None:
    try:
        with draft_of(folder) as draft:
            _compile_runtime(rustc, draft, folder.parent)
            _compile_harness(rustc, draft)
            if sys.platform == "linux":
                _compile_server(rustc, draft)
    except OSError as error:
        if _tells_of_full_disk(str(error)):
            raise _cache_is_full(folder.parent) from None
        raise GraderFault(
            f"cannot build Rust's runtime in {folder.parent}: {error}\n"
            "  help: set ARCHIE_CACHE to a folder that you can write to"
        ) from None


def _compile_runtime(rustc: str, draft: Path, cache: Path) -> None:
    for file, options in _RUNTIME_CRATES.items():
        command = [rustc, *_RUNTIME_OPTIONS.split(), *options.split(), str(_SOURCE / file)]
        done = subprocess.run(command, cwd=draft, capture_output=True)
        if not done.returncode:
            continue
        said = done.stderr.decode(errors="replace")
        # A linker that maps its output dies of a full disk without a word.
        if _tells_of_full_disk(said) or shutil.disk_usage(draft).free < _ROOM_TO_BUILD_BYTES:
            raise _cache_is_full(cache)
        raise cannot_build(said)


def _compile_harness(rustc: str, draft: Path) -> None:
    """It only saves time, and needs an unstable feature, so a failure here is no fault."""
    options = "--crate-type=dylib", f"--crate-name={HARNESS}", "-Cstrip=debuginfo"
    command = [rustc, *_RUNTIME_OPTIONS.split(), *options, str(_SOURCE / "harness.rs")]
    environment = os.environ | {"RUSTC_BOOTSTRAP": HARNESS}
    if subprocess.run(command, cwd=draft, env=environment, capture_output=True).returncode:
        for path in draft.glob(f"*{HARNESS}*"):
            path.unlink()


def _compile_server(rustc: str, draft: Path) -> None:
    """It only saves time, so it is kept only if this rustc can be seen to start it."""
    options = "--edition=2021", "--crate-type=cdylib", f"--crate-name={_SERVER}", "-Cstrip=symbols"
    subprocess.run([rustc, *options, "-O", _SOURCE / "server.rs"], cwd=draft, capture_output=True)
    environment = {"LD_LIBRARY_PATH": str(draft)}
    trial = subprocess.run(_server_command(rustc), env=environment, input=b"", capture_output=True)
    if trial.returncode:
        (draft / f"lib{_SERVER}.so").unlink(missing_ok=True)


def _cache_is_full(cache: Path) -> GraderFault:
    return GraderFault(
        f"the disk is full, so I cannot build Rust's runtime in {cache}\n"
        "  help: free some room, or set ARCHIE_CACHE to a folder on another disk"
    )
