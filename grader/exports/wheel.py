"""A wheel of this very ARCHIE, made from its installed files, to install on another machine."""

import base64
import hashlib
import re
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from grader.exports.packing import zip_of
from grader.model.errors import GraderFault, InputError
from grader.version import __version__

_WHEEL = b"Wheel-Version: 1.0\nGenerator: archie\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_CLUTTER = re.compile(r"/\.|__pycache__|~$")


def build_wheel() -> tuple[str, bytes]:
    """The file's name and contents. It needs no build tool, no network and no checkout."""
    try:
        installed = metadata.distribution("archie-grader")
    except metadata.PackageNotFoundError:
        raise GraderFault("ARCHIE cannot copy itself until it is installed with pip") from None
    files = _own_files()
    release = f"archie_grader-{__version__}"
    info = f"{release}.dist-info"
    files[f"{info}/METADATA"] = _description(installed.read_text("METADATA") or "").encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{release}-py3-none-any.whl", zip_of(files.items())


def _own_files() -> dict[str, bytes]:
    """An editable install lists none of its files, so the folder itself is what is packed."""
    root = Path(__file__).parent.parent
    paths = {path.relative_to(root.parent).as_posix(): path for path in sorted(root.rglob("*"))}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not _CLUTTER.search(name)
    }


def _description(installed: str) -> str:
    # Less the README, whose examples may well be some assignment's hidden cases.
    headers = installed.partition("\n\n")[0] + "\n"
    headers = re.sub(r"(?m)^License-File: .*\n", "", headers)
    return re.sub(r"(?m)^Version: .*", f"Version: {__version__}", headers)


def requirements(packages: Iterable[str]) -> list[str]:
    """What pip must install for a spec's `packages`."""
    return sorted({name for package in packages for name in _distributions(package)})


def _distributions(package: str) -> list[str]:
    """By what is installed here: under a module's own name, pip may find a stranger's package."""
    if package in sys.stdlib_module_names:
        return []
    if providers := metadata.packages_distributions().get(package):
        return providers
    try:
        return [metadata.metadata(package)["Name"]]
    except metadata.PackageNotFoundError:
        raise InputError(
            f"pip did not install `{package}` here, so I cannot tell it to elsewhere"
        ) from None


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
