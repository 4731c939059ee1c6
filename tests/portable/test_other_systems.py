"""A student's and an instructor's commands, with nothing in the tests that only Linux has.

`make test-windows` names a folder in ARCHIE_TEST_WINE, and they then run on Windows CPython under
Wine. Otherwise they run on the Python that runs the tests. They install packages, so `make test`
leaves them out.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from support import ROOT, archie, by_id, outcomes, write

WINE = os.environ.get("ARCHIE_TEST_WINE")
PYTHON = ["wine", f"{WINE}/python/python.exe"] if WINE else [sys.executable]
START = "start-archie.py"
SPEC = """
    title: Portable
    file: lab
    limits: {seconds: 0.5, memory_mb: 64}
    objectives:
      - {title: Doubles, examples: ["double(2) == 4"], hidden: ["double(-3) == -6"]}
      - {title: Greets, examples: ['greet("Zoë") == prints("Hello, Zoë\\n")']}
"""
RIGHT = "def double(n):\n    return 2 * n\n\ndef greet(name):\n    print('Hello,', name)\n"
BODIES = {
    "met": "return 2 * n",
    "wrong_value": "return n",
    "raised": "return 1 / 0",
    "timed_out": "while True: pass",
    "out_of_memory": "kept = b'x' * 200_000_000; __import__('time').sleep(1)",
    "too_much_output": "print('x' * 3_000_000)",
}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    found = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    found["ARCHIE_CACHE"] = there(tmp_path_factory.mktemp("cache"))
    # Python takes the first browser that succeeds, and this one opens nothing.
    found["BROWSER"] = f'"{Path(sys.executable).as_posix()}" -c "" %s'
    if WINE:
        found |= {"WINEPREFIX": f"{WINE}/wine", "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        found |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": there(f"{WINE}/wheels")}
        found["BROWSER"] = "cmd /c rem %s"
    return found


def there(path):
    """A path as the Python under test spells it."""
    return "Z:" + str(path).replace("/", "\\") if WINE else str(path)


def run(environment, folder, *arguments, status=0):
    done = subprocess.run(
        [*PYTHON, *map(str, arguments)],
        cwd=folder,
        env=environment,
        input=b"",
        capture_output=True,
        timeout=900,
    )
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


@pytest.fixture(scope="module")
def kit(tmp_path_factory, environment):
    """Made here, then unzipped and set up there, as its guide says."""
    course = write(tmp_path_factory.mktemp("course"), {"lab.yaml": SPEC})
    archie("kit", "lab.yaml", "--out", "lab.zip", cwd=course, status=0)
    with zipfile.ZipFile(course / "lab.zip") as archive:
        archive.extractall(course / "Zoë's labs")
    kit = course / "Zoë's labs/lab"
    assert f"py {START}" in (kit / "HOW-TO.md").read_text("utf-8")
    assert run(environment, kit, START, "--version").startswith(b"archie ")
    return kit


@pytest.fixture
def their_archie(kit, environment):
    return lambda *arguments, **options: run(environment, kit, START, *arguments, **options)


def test_the_python_under_test_is_of_the_right_system(kit, environment):
    platform = run(environment, kit, "-c", "import sys; print(sys.platform)").strip().decode()
    assert platform == ("win32" if WINE else sys.platform)


def test_diagnose_and_pytest_follow_the_work(kit, their_archie):
    write(kit, {"lab.py": RIGHT.replace("2 * n", "n").replace("\n", "\r\n")})
    report = their_archie("diagnose", status=1)
    assert b" Not met: Doubles" in report and b" Met: Greets" in report
    assert b"\\u" not in report and b"\x1b" not in report
    assert b"1 failed, 1 passed" in their_archie("pytest", "-q", status=1)
    write(kit, {"lab.py": RIGHT})
    assert b"Score: 2/2" in their_archie("diagnose")


def test_the_script_alone_opens_the_live_page_which_follows_a_save(kit, environment, tmp_path):
    write(kit, {"lab.py": RIGHT.replace("2 * n", "n")})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    # Wine's processes have no parent, so they are known by this.
    marked = environment | {"ARCHIE_TEST_MARK": str(tmp_path)}
    with subprocess.Popen([*PYTHON, there(kit / START)], cwd=tmp_path, env=marked, **pipes) as page:
        try:
            url = re.search(rb"http://\S+", page.stdout.readline())[0].decode()
            wait_for(url, "double(2)", "should return")
            write(kit, {"lab.py": RIGHT})
            wait_for(url, "Mended “Doubles”")
        finally:
            end_marked(str(tmp_path))
            page.kill()


def wait_for(url, *texts):
    deadline = time.monotonic() + 120
    while True:
        with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
            page = response.read().decode()
        if all(text in page for text in texts):
            return
        assert time.monotonic() < deadline, page
        time.sleep(0.2)


def end_marked(mark):
    for process in psutil.process_iter():
        try:
            is_python = "python" in process.name().lower()
            if is_python and process.environ().get("ARCHIE_TEST_MARK") == mark:
                process.kill()
        except (psutil.Error, OSError, SystemError):
            continue


def test_a_kit_made_there_works_here(their_archie, tmp_path):
    write(tmp_path, {"lab.yaml": SPEC})
    their_archie("kit", there(tmp_path / "lab.yaml"), "--out", there(tmp_path / "kit"))
    write(tmp_path, {"kit/lab.py": RIGHT})
    archie("diagnose", cwd=tmp_path / "kit", status=0)


def grade_there(their_archie, spec, folder):
    paths = there(spec), there(folder / "class"), "--out", there(folder / "there")
    their_archie("grade", *paths, "--no-sandbox", "--jobs", 2)
    return by_id(json.loads((folder / "there/results.json").read_bytes()))


def test_grade_stops_each_way_of_going_wrong(their_archie, tmp_path):
    write(tmp_path, {"lab.yaml": SPEC})
    for outcome, body in BODIES.items():
        write(tmp_path, {f"class/{outcome}/lab.py": RIGHT.replace("return 2 * n", body)})
    results = grade_there(their_archie, tmp_path / "lab.yaml", tmp_path)
    found = {name: outcomes(result) for name, result in results.items()}
    assert found == {outcome: {"doubles": outcome, "greets": "met"} for outcome in BODIES}


@pytest.mark.skipif(not WINE, reason="it needs Linux beside the system under test")
@pytest.mark.parametrize("name", ["shields", "adventure", "reversi"])
def test_the_python_sample_students_get_the_marks_that_linux_gives(name, their_archie, tmp_path):
    for student in (ROOT / "submissions" / name).iterdir():
        if {file.suffix for file in student.rglob("*")} & {".py", ".rkt", ".rs"} == {".py"}:
            shutil.copytree(student, tmp_path / "class" / student.name)
    spec = ROOT / "assignments" / f"{name}.yaml"
    archie("grade", spec, tmp_path / "class", "--out", tmp_path / "here", status=0)
    here = by_id(json.loads((tmp_path / "here/results.json").read_bytes()))

    def marks(results):
        return {id: (result["score"], outcomes(result)) for id, result in results.items()}

    assert len({result["score"] for result in here.values()}) > 1
    assert marks(grade_there(their_archie, spec, tmp_path)) == marks(here)
