"""Sets up ARCHIE for this kit if need be, and opens the mission page. It is not part of your work.

    python3 start-archie.py                    opens the mission page
    python3 start-archie.py diagnose --hints   runs any command of `archie`
    python3 start-archie.py pytest             runs pytest

On Windows, write `py` for `python3`. All that it installs goes into the folder `.venv`, here.
"""

import sys

# A file of yours called random.py or signal.py must not stand in for Python's own.
if __name__ == "__main__" and not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
    del sys.path[0]

import hashlib
import os
import signal
import subprocess
from pathlib import Path

OLDEST_PYTHON = (3, 10)
KIT = Path(__file__).resolve().parent
REQUIREMENTS = KIT / ".archie" / "requirements.txt"
ENVIRONMENT = KIT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = ENVIRONMENT / "archie-installed"


class SetupError(Exception):
    def __init__(self, problem: str, advice: str) -> None:
        super().__init__(f"{problem}\n  help: {advice}")


def succeeds(python: "str | Path", *arguments: str, quietly: bool = False) -> bool:
    output = subprocess.DEVNULL if quietly else None
    try:
        # With -I, as above, Python imports nothing from the kit's folder.
        command = [str(python), "-I", *arguments]
        return subprocess.call(command, cwd=KIT, stdout=output, stderr=output) == 0
    except OSError:
        return False


def wanted_digest() -> str:
    """It changes when a new kit is unzipped over this one."""
    if not REQUIREMENTS.is_file():
        raise SetupError(
            f"I cannot find {REQUIREMENTS}",
            "unzip the whole kit, with its hidden .archie folder, and run me from there",
        )
    digest = hashlib.sha256()
    for path in (REQUIREMENTS, *sorted(REQUIREMENTS.parent.glob("*.whl"))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def is_installed(digest: str) -> bool:
    if not INSTALLED.is_file() or INSTALLED.read_bytes() != digest.encode():
        return False
    return succeeds(PYTHON, "-c", "import grader.version", quietly=True)


def make_environment() -> None:
    if succeeds(PYTHON, "-c", "import pip", quietly=True):
        return
    if sys.version_info < OLDEST_PYTHON:
        raise SetupError(
            f"ARCHIE needs Python 3.10 or later, and this is {sys.version.split()[0]}",
            "install a newer one from python.org, and run me with that",
        )
    options = []
    if (ENVIRONMENT / "pyvenv.cfg").is_file() and not succeeds(PYTHON, "-c", "", quietly=True):
        # It came from another computer, or its Python has been removed.
        options.append("--clear")
    if not succeeds(sys.executable, "-m", "venv", *options, str(ENVIRONMENT)):
        raise SetupError(
            f"I could not make {ENVIRONMENT}",
            "see that you can write there; on Debian or Ubuntu, `sudo apt install python3-venv`",
        )
    (ENVIRONMENT / ".gitignore").write_text("*\n")


def install() -> None:
    # pip would keep another kit's ARCHIE if it had the same version.
    succeeds(PYTHON, "-m", "pip", "uninstall", "--yes", "archie-grader", quietly=True)
    options = ["--quiet", "--disable-pip-version-check", "--requirement", str(REQUIREMENTS)]
    if not succeeds(PYTHON, "-m", "pip", "install", *options):
        raise SetupError(
            "I could not install what ARCHIE needs",
            "this step needs a network, so check yours and run me again",
        )


def set_up() -> None:
    digest = wanted_digest()
    if is_installed(digest):
        return
    print("Setting up ARCHIE. This happens once, and needs a network.", file=sys.stderr, flush=True)
    make_environment()
    install()
    INSTALLED.write_bytes(digest.encode())


def run(arguments: "list[str]") -> int:
    if arguments[0] != "pytest":
        arguments = ["grader", *arguments]
    command = [str(PYTHON), "-I", "-m", *arguments]
    here = Path.cwd().resolve()
    if KIT not in (here, *here.parents):
        os.chdir(KIT)
    if os.name != "nt":
        os.execv(command[0], command)
    # Ctrl+C reaches both processes, and it is for ARCHIE to answer.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command)


def main() -> int:
    try:
        set_up()
        status = run(sys.argv[1:] or ["diagnose", "--watch"])
    except (SetupError, OSError) as error:
        print(error, file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        return 130
    if status and os.name == "nt" and not sys.argv[1:] and sys.stdout.isatty():
        # A window that a double click opened would close before the error could be read.
        input("Press Enter to close.")
    return status


if __name__ == "__main__":
    sys.exit(main())
