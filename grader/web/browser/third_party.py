"""The parts of a site that others wrote, fetched by `npm` and `pip` and then kept in the cache.

`pins.json` gives the version and digest of each. MarkupSafe and PyYAML publish no wheel for the
browser, so we pin their smallest, for Windows, and keep the pure Python that both fall back on.
"""

import base64
import hashlib
import importlib.util
import io
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from grader.model.errors import GraderFault
from grader.model.spec import Files
from grader.storage.cache import read_cached, write_cached

_FETCH_SECONDS = 600
_QUOTED_LINES = 6


class Pin(Struct, frozen=True):
    """`digest` is of the archive, spelt as npm's `integrity` is. `module` is its ES module."""

    name: str
    version: str
    licence: str
    digest: str
    module: str = ""

    @property
    def stem(self) -> str:
        return f"{self.name.removeprefix('@').replace('/', '-')}-{self.version}"

    def is_digest_of(self, archive: bytes) -> bool:
        algorithm, _, wanted = self.digest.partition("-")
        return base64.b64encode(hashlib.new(algorithm, archive).digest()).decode() == wanted


class Pins(Struct, frozen=True):
    """`python` and `platforms` say which of a release's wheels pip should take."""

    python: str
    platforms: list[str]
    pyodide: Pin
    editor: list[Pin]
    wheels: list[Pin]


@cache
def pins() -> Pins:
    return msgspec.json.decode(Path(__file__).with_name("pins.json").read_bytes(), type=Pins)


def npm_packages(wanted: Sequence[Pin]) -> dict[Pin, Files]:
    return {pin: _untarred(data) for pin, data in _archives(wanted, _npm_command).items()}


def wheels(wanted: Sequence[Pin]) -> dict[Pin, Files]:
    return {pin: _unzipped(data) for pin, data in _archives(wanted, _pip_command).items()}


def _archives(
    wanted: Sequence[Pin], command_for: Callable[[Sequence[Pin], str], list[str]]
) -> dict[Pin, bytes]:
    archives = {pin: read_cached(f"web/{pin.stem}") or b"" for pin in wanted}
    if missing := [pin for pin in wanted if not pin.is_digest_of(archives[pin])]:
        with tempfile.TemporaryDirectory() as folder:
            _fetch(command_for(missing, folder), missing)
            fetched = [path.read_bytes() for path in Path(folder).iterdir()]
        for pin in missing:
            archives[pin] = _genuine(pin, fetched)
            write_cached(f"web/{pin.stem}", archives[pin])
    return archives


def _npm_command(wanted: Sequence[Pin], folder: str) -> list[str]:
    npm = shutil.which("npm")
    if not npm:
        raise GraderFault(
            "the site needs Pyodide and CodeMirror, and there is no `npm` here to fetch them\n"
            "  help: install Node.js, which brings npm; only the first build needs it"
        )
    names = [f"{pin.name}@{pin.version}" for pin in wanted]
    return [npm, "pack", "--ignore-scripts", "--pack-destination", folder, *names]


def _pip_command(wanted: Sequence[Pin], folder: str) -> list[str]:
    options = ["--no-deps", "--only-binary=:all:", f"--python-version={pins().python}"]
    options += [f"--platform={platform}" for platform in pins().platforms]
    names = [f"{pin.name}=={pin.version}" for pin in wanted]
    return [*_pip(), "download", "--no-input", "--dest", folder, *options, *names]


def _pip() -> list[str]:
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    # An environment that uv or pipx made has no pip of its own.
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip]
    raise GraderFault(
        "the site needs a few Python libraries, and there is no `pip` here to fetch them\n"
        f"  help: run `{sys.executable} -m ensurepip`; only the first build needs it"
    )


def _fetch(command: list[str], wanted: Sequence[Pin]) -> None:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_FETCH_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        said = str(error)
    else:
        if done.returncode == 0:
            return
        said = done.stderr.decode(errors="replace")
    quoted = "".join(f"    {line}\n" for line in said.strip().splitlines()[-_QUOTED_LINES:])
    others = f" and {len(wanted) - 1} more" if len(wanted) > 1 else ""
    raise GraderFault(
        f"I could not fetch {wanted[0].name} {wanted[0].version}{others} for the site:\n{quoted}"
        "  help: check the network, and the settings of npm and pip; later builds need neither"
    )


def _genuine(pin: Pin, fetched: Sequence[bytes]) -> bytes:
    for archive in fetched:
        if pin.is_digest_of(archive):
            return archive
    raise GraderFault(
        f"the {pin.name} {pin.version} that I fetched is not the file that ARCHIE pins\n"
        "  help: see whether npm or pip uses a mirror or a proxy that changes files"
    )


def _untarred(data: bytes) -> Files:
    files = {}
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        for member in archive:
            if file := archive.extractfile(member):
                files[member.name.partition("/")[2]] = file.read()
    return files


def _unzipped(data: bytes) -> Files:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
