"""The crates of an instructor's Cargo.toml, built once, offline and in the sandbox, and cached.

Cargo is given the manifest with every source file empty, so nothing of a student's is near it. Its
own calls of rustc then say which crates the library may use, and which the tests may.
"""

import hashlib
import io
import os
import re
import zipfile
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.languages.base import Finished, Tools
from grader.languages.rust import toolchain
from grader.languages.rust.compiler import broken_limit
from grader.languages.rust.manifest import MANIFEST, VENDOR, CargoManifest
from grader.languages.rust.sealed_folders import draft_of, is_whole
from grader.model.errors import GraderFault
from grader.model.spec import Files

_PROBE = "archie_probe"
_PACKED = "crates.zip"
_INDEX = "index.json"
_EXTERN = re.compile(r"--extern ['\"]?(\w+)=.*?([^/\\ ]+\.(?:rlib|rmeta|so|dylib|dll))\b")
_WANTED = re.compile(r"(?:named|package name:|for the requirement) `([\w-]+)")
_whole_folders: set[Path] = set()


class Crates(Struct, frozen=True):
    """The files in `folder` by crate's name: those `for_library`, and all those `for_tests`."""

    folder: str = ""
    for_library: dict[str, str] = {}
    for_tests: dict[str, str] = {}

    def options(self, *, for_tests: bool) -> list[str]:
        named = self.for_tests if for_tests else self.for_library
        externs = [f"--extern={name}={os.path.join(self.folder, named[name])}" for name in named]
        return [f"-Ldependency={self.folder}", *externs] if externs else []


def built_crates(manifest: CargoManifest, provided: Files, tools: Tools) -> Crates:
    """Raises GraderFault if they cannot be built here."""
    if not manifest.crates:
        return Crates()
    project = _project(manifest, provided)
    folder = Path(toolchain.find().crates, _key(project))
    if folder not in _whole_folders or not folder.exists():
        if not is_whole(folder):
            _install(_build(manifest, project, tools), manifest, folder)
        _whole_folders.add(folder)
    for_library, for_tests = msgspec.json.decode((folder / _INDEX).read_bytes())
    return Crates(str(folder), for_library, for_tests)


def _project(manifest: CargoManifest, provided: Files) -> Files:
    project = {name: data for name, data in provided.items() if name.startswith(VENDOR)}
    for name in list(project):
        crate, _, file = name.removeprefix(VENDOR).partition("/")
        if file == MANIFEST:
            # `provided` leaves out hidden files, and Cargo wants this one.
            project[f"{VENDOR}{crate}/.cargo-checksum.json"] = b'{"files":{}}'
    project |= dict.fromkeys(manifest.named_targets, b"fn main() {}")
    project |= {manifest.library_root: b"", f"{_PROBE}.rs": b""}
    probe = f'\n[[test]]\nname = "{_PROBE}"\npath = "{_PROBE}.rs"\n'
    return project | {MANIFEST: provided[MANIFEST] + probe.encode()}


def _sources(project: Files) -> str:
    is_vendored = any(name.startswith(VENDOR) for name in project)
    has_registry = os.path.isdir(toolchain.SYSTEM_CRATES)
    return toolchain.SYSTEM_CRATES if has_registry and not is_vendored else VENDOR


def _key(project: Files) -> str:
    sources = _sources(project)
    installed = [] if sources == VENDOR else sorted(os.listdir(sources))
    inputs = [os.path.basename(toolchain.find().folder), sorted(project.items()), installed]
    return hashlib.sha256(msgspec.msgpack.encode(inputs)).hexdigest()[:16]


def _build(manifest: CargoManifest, project: Files, tools: Tools) -> Finished:
    found = toolchain.find()
    if not found.cargo:
        help = "install it beside rustc; on Debian or Ubuntu, run `apt-get install cargo`"
        raise GraderFault(f"{MANIFEST} names crates, and there is no cargo\n  help: {help}")
    arguments = [found.cargo, found.rustc, _sources(project), _PROBE, _PACKED]
    finished = tools.run([*toolchain.script("build_crates.py"), *arguments], project, [_PACKED])
    if finished.status or finished.stopped or _PACKED not in finished.made:
        raise _cannot_build(finished, manifest)
    return finished


def _cannot_build(finished: Finished, manifest: CargoManifest) -> GraderFault:
    opening = f"I cannot build the crates of {MANIFEST}"
    if finished.stopped:
        reason = f"Cargo {broken_limit(finished.stopped)}"
        return GraderFault(f"{opening}: {reason}\n  help: use fewer crates, or fewer features")
    lines = finished.errors.splitlines()
    first = next((number for number, line in enumerate(lines) if line.startswith("error")), 0)
    said = "\n  ".join(line[:200] for line in lines[first : first + 3])
    wanted = _WANTED.search(finished.errors)
    crate = (wanted[1] if wanted else manifest.crates[0]).replace("_", "-")
    return GraderFault(
        f"{opening}: {said.removeprefix('error: ')}\n"
        f"  help: run `cargo vendor` and add {VENDOR} to `provided`, "
        f"or install Debian's package, as in `apt-get install librust-{crate}-dev`"
    )


def _externs(said: str, crate: str) -> dict[str, str]:
    calls = (line for line in said.splitlines() if f"--crate-name {crate} " in line)
    named = _EXTERN.findall(next(calls, ""))
    return {name: file.replace(".rmeta", ".rlib") for name, file in named}


def _install(finished: Finished, manifest: CargoManifest, folder: Path) -> None:
    for_library = _externs(finished.errors, manifest.library)
    for_tests = _externs(finished.errors, _PROBE)
    for_tests.pop(manifest.library, None)
    try:
        with draft_of(folder) as draft:
            with zipfile.ZipFile(io.BytesIO(finished.made[_PACKED])) as archive:
                archive.extractall(draft)
            (draft / _INDEX).write_bytes(msgspec.json.encode([for_library, for_tests]))
    except OSError as error:
        raise GraderFault(
            f"cannot keep the built crates in {folder.parent}: {error}\n"
            "  help: set ARCHIE_CACHE to a folder that you can write to, on a disk with room"
        ) from None
