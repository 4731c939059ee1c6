"""From a spec to the files of its site.

The site holds the local kit whole, as one zip, and the browser runs the ARCHIE that is in it. Each
folder is named for what it holds, so no cache can mix the files of two builds.
"""

from pathlib import Path

import msgspec

from grader.exports.packing import zip_of
from grader.grading.starters import starters_of
from grader.model.errors import InputError
from grader.model.spec import Files, Spec
from grader.spec.load import load_spec
from grader.tools.kit.build import kit_of, refuse_folder_of_spec, with_manifest
from grader.tools.kit.saving import digest, save_folder
from grader.web.browser import third_party
from grader.web.browser.engine import LANGUAGE
from grader.web.browser.page import INDEX, SiteLayout, index_page

_HERE = Path(__file__).parent
# Not every host knows that `.mjs` is a script, and a browser runs no module of another type.
_PYODIDE_FILES = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "python_stdlib.zip": "python_stdlib.zip",
    "pyodide-lock.json": "pyodide-lock.json",
}
# A service worker reaches only the folder that it lies in.
_RELAY = "relay.js"


def write_site(path: Path, out: Path) -> list[str]:
    """Write the folder, and give what staff should know."""
    spec = load_spec(path)
    _refuse_unfit(spec, out)
    refuse_folder_of_spec(path, out)
    kit, notes = kit_of(spec, path)
    if tested := [each.id for each in spec.objectives_in(LANGUAGE) if each.selections]:
        notes.append(f"The site cannot run suites, and so cannot check: {', '.join(tested)}.")
    if spec.packages:
        names = ", ".join(spec.packages)
        notes.append(f"The site cannot check a program that imports its `packages`: {names}.")
    if others := save_folder(with_manifest(_files(spec, kit)), out):
        notes.append(f"{out} also holds {', '.join(others)}. Look before you publish it.")
    return notes


def _refuse_unfit(spec: Spec, out: Path) -> None:
    if out.suffix.lower() == ".zip":
        raise InputError(f"{out}: a site is a folder\n  help: leave .zip off the name")
    if not spec.objectives_in(LANGUAGE):
        raise InputError(
            f"{spec.path}: only Python runs in a browser, and no objective is set in it\n"
            "  help: leave out --web, for a kit that runs on the student's own computer"
        )


def _files(spec: Spec, kit: Files) -> Files:
    pins = third_party.pins()
    packages = third_party.npm_packages([pins.pyodide, *pins.editor])
    scripts = {path.name: path.read_bytes() for path in sorted(_HERE.glob("scripts/*.js"))}
    files = {_RELAY: scripts.pop(_RELAY), ".nojekyll": b"", "third-party.txt": _credits(packages)}
    own = scripts | {
        "kit.zip": zip_of((f"{spec.name}/{name}", data) for name, data in kit.items()),
        "libraries.zip": _libraries(),
    }
    layout = SiteLayout(
        own=f"archie-{digest(msgspec.msgpack.encode(own))[:12]}",
        pyodide=pins.pyodide.stem,
        modules={pin.name: f"./editor/{pin.stem}.js" for pin in pins.editor},
    )
    files |= {f"{layout.own}/{name}": data for name, data in own.items()}
    for theirs, ours in _PYODIDE_FILES.items():
        files[f"{layout.pyodide}/{ours}"] = packages[pins.pyodide][theirs]
    for pin in pins.editor:
        files[layout.modules[pin.name].removeprefix("./")] = packages[pin][pin.module]
    return files | {INDEX: index_page(spec, starters_of(spec, LANGUAGE), layout).encode()}


def _libraries() -> bytes:
    """What the engine imports, less the Windows builds of their speed-ups."""
    wheels = third_party.wheels(third_party.pins().wheels).values()
    return zip_of(
        (name, data)
        for files in wheels
        for name, data in files.items()
        if not name.endswith(".pyd")
    )


def _credits(packages: dict[third_party.Pin, Files]) -> bytes:
    sections = [
        "This site holds these works of others. The licences of the Python libraries are in\n"
        "libraries.zip. Pyodide includes CPython (PSF-2.0), and its source is at\n"
        "https://github.com/pyodide/pyodide.\n"
    ]
    for pin in (*third_party.pins().wheels, *packages):
        licence = packages.get(pin, {}).get("LICENSE", b"").decode()
        sections.append(f"== {pin.name} {pin.version} ({pin.licence})\n{licence}")
    return "\n".join(sections).encode()
