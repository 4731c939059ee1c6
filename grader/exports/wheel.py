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


def build_wheel() -> tuple[str, bytes]:
    """The file's name and contents. It needs no build tool, no network and no checkout."""
    try:
        installed = metadata.distribution("archie-grader")
    except metadata.PackageNotFoundError:
        raise GraderFault("ARCHIE cannot copy itself until it is installed with pip") from None
    root = Path(__file__).parent.parent
    # An editable install lists none of its files, so the folder itself is what is packed.
    files = {
        name: path.read_bytes()
        for path in sorted(root.rglob("*"))
        if not re.search(r"/\.|__pycache__|~$", name := path.relative_to(root.parent).as_posix())
        and path.is_file()
    }
    release = f"archie_grader-{__version__}"
    described = re.sub(
        r"(?m)^(Version|License-File): .*\n",
        lambda line: f"Version: {__version__}\n" if line[1] == "Version" else "",
        # Less the README, whose examples may well be some assignment's hidden cases.
        (installed.read_text("METADATA") or "").partition("\n\n")[0] + "\n",
    )
    info = f"{release}.dist-info"
    files[f"{info}/METADATA"] = described.encode()
    files[f"{info}/entry_points.txt"] = (installed.read_text("entry_points.txt") or "").encode()
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{release}-py3-none-any.whl", zip_of(files.items())


def requirements(packages: Iterable[str]) -> list[str]:
    """What pip must install for a spec's `packages`."""
    return sorted({name for package in packages for name in _distributions(package)})


def _distributions(package: str) -> list[str]:
    """By what is installed here: under a module's own name, pip may find a stranger's package."""
    if package in sys.stdlib_module_names:
        return []
    try:
        return metadata.packages_distributions().get(package) or [
            metadata.metadata(package)["Name"]
        ]
    except metadata.PackageNotFoundError:
        raise InputError(
            f"pip did not install `{package}` here, so I cannot tell it to elsewhere"
        ) from None


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
