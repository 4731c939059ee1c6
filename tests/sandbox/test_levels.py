"""Choosing a level, saying so, and `archie doctor`."""

import json
import os
import shutil

import pytest
from confinement import IS_ROOT, LEVELS, SANDBOXES, USERS, staged
from support import archie, outcomes, write

from grader import languages

pytestmark = pytest.mark.slow

LAB = {
    "lab.yaml": """
        title: Levels
        file: lab
        limits: {seconds: 0.2, memory_mb: 64}
        objectives:
          - {title: adds, examples: ["add(2, 3) == 5"]}
          - {title: spins, examples: ["spin() == 0"]}
          - {title: grows, examples: ["grow() == 0"]}
    """,
    "class/ada/lab.py": """
        def add(a, b):
            return a + b

        def spin():
            while True:
                pass

        def grow():
            return len(b"x" * 200_000_000)
    """,
}
ONLY_PYTHON = "import grader.languages as l; l.names = lambda: ('python',)"


def finish(run):
    with run:
        return run.stdout.read(), run.wait()


def doctor(stage, level, first=""):
    return finish(stage.start(level, "doctor", first=f"{ONLY_PYTHON}\n{first}"))


def words(report, word):
    return [
        line.removeprefix(f"  {word}").strip()
        for line in report.splitlines()
        if line.startswith(f"  {word} ")
    ]


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("level", SANDBOXES)
def test_doctor_finds_that_every_guard_holds(level, user):
    with staged(user, level) as stage:
        report, status = doctor(stage, level)
    assert (status, len(words(report, "holds"))) == (0, 12), report
    assert report.startswith(f"Level: {level}\n")
    assert words(report, "works") == ["Python"]


def test_doctor_finds_what_is_open_without_a_sandbox():
    with staged("ordinary", "limits") as stage:
        report, status = doctor(stage, "limits")
    assert (status, len(words(report, "OPEN"))) == (1, 7), report
    assert words(report, "holds") == [
        "Your environment is hidden",
        "Time is limited",
        "Memory is limited",
        "Output is limited",
        "Nothing outlives its worker",
    ]


def test_doctor_notices_a_hole_in_a_sandbox():
    with staged("ordinary", "landlock") as stage:
        hole = "from grader.sandbox import plan; plan._SYSTEM += ' /'"
        report, status = doctor(stage, "landlock", hole)
    assert (status, words(report, "OPEN")) == (1, ["Your files cannot be read"])


def test_doctor_says_how_to_get_a_language_that_is_absent(tmp_path):
    bare = {"PATH": str(tmp_path), "HOME": str(tmp_path), "ARCHIE_SANDBOX": "limits"}
    report = archie("doctor", env=bare | {"CARGO_HOME": "", "RUSTUP_HOME": ""}).stdout
    others = [languages.get(name).title for name in languages.names() if name != "python"]
    assert words(report, "absent") == others
    assert report.lower().partition("languages")[2].count("install") >= len(others)


def level_and_shortfall(stage, first=""):
    asking = "from grader.sandbox import *; print(strongest(), shortfall()); raise SystemExit"
    return finish(stage.start("", first=f"{first}\n{asking}"))[0]


def test_each_missing_part_costs_one_level_and_is_named():
    with staged("ordinary", "namespaces") as stage:
        stage.environment["ARCHIE_CACHE"] = str(stage.folder / "own")
        no_library = "import ctypes.util; ctypes.util.find_library = lambda name: None"
        said = level_and_shortfall(stage, no_library)
        assert said.startswith("limits ") and "install libseccomp2" in said
        assert level_and_shortfall(stage) == "namespaces \n"
        for record in stage.folder.glob("own/sandbox/*"):
            record.write_bytes(record.read_bytes()[:50])
        assert level_and_shortfall(stage) == "namespaces \n"

        stage.environment["PATH"] = str(stage.folder)
        said = level_and_shortfall(stage)
        assert said.startswith("landlock ") and "install bubblewrap" in said
        write(stage.folder, {"bwrap": "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1"})
        (stage.folder / "bwrap").chmod(0o755)
        said = level_and_shortfall(stage)
        assert said.startswith("landlock ") and "bwrap: No permissions" in said


@pytest.mark.parametrize("variable", ["ARCHIE_SANDBOX", *["ARCHIE_WORKER_UID"] * IS_ROOT])
def test_a_bad_setting_is_a_bad_call(tmp_path, variable):
    write(tmp_path, LAB)
    env = {"ARCHIE_SANDBOX": "limits", variable: "strong"}
    done = archie("diagnose", "lab.yaml", "class/ada", cwd=tmp_path, env=env, status=2)
    assert f"{variable} is 'strong'" in done.stderr and "help:" in done.stderr


def test_grade_refuses_limits_only_unless_told(tmp_path):
    write(tmp_path, LAB)
    env = {"ARCHIE_SANDBOX": "limits"}
    done = archie("grade", "lab.yaml", "class", "--out", "out", cwd=tmp_path, env=env, status=2)
    assert "--no-sandbox" in done.stderr and "ARCHIE_SANDBOX is set to limits" in done.stderr
    assert not (tmp_path / "out/results.json").exists()


def test_grade_refuses_a_course_that_programs_could_read():
    with staged("ordinary", LEVELS[0]) as stage:
        write(stage.folder, LAB | {"helper.py": ""})
        with (stage.folder / "lab.yaml").open("a") as spec:
            spec.write("packages: [helper]\n")
        said, status = finish(stage.start_grading(LEVELS[0], 1))
    assert status == 2 and "lab.yaml: students' programs could read this" in said


def test_diagnose_needs_no_fork_resource_or_posix_signals():
    """As on Windows. The worker loses them too, through its own first line."""
    without = """
import _signal, os, select, signal, sys
sys.modules["resource"] = None
for module, names in (
    (os, "fork register_at_fork killpg setsid mkfifo"),
    (select, "poll"),
    (signal, "setitimer alarm SIGALRM pthread_sigmask"),
    (_signal, "setitimer alarm SIGALRM pthread_sigmask"),
):
    for name in names.split():
        delattr(module, name)
"""
    first = f"""
import psutil, random, subprocess, threading
{without}
from msgspec.structs import replace
from grader.languages.python import toolchain
real = toolchain.runtime
def runtime(packages):
    python, *_, script, modules = (found := real(packages)).worker
    start = {without!r} + f"__file__ = {{script!r}}; exec(open(__file__).read())"
    return replace(found, worker=(python, "-s", "-S", "-c", start, modules))
toolchain.runtime = runtime
"""
    with staged("ordinary", "limits") as stage:
        write(stage.folder, LAB)
        with (stage.folder / "class/ada/lab.py").open("a") as program:
            program.write("grow = lambda: (b'x' * 200_000_000, __import__('time').sleep(1))\n")
        run = stage.start("limits", "diagnose", "lab.yaml", "class/ada", "--json", first=first)
        said, status = finish(run)
    assert status == 1, said
    [result] = json.loads(said)["submissions"]
    result["objectives"] = {objective["id"]: objective for objective in result["objectives"]}
    assert outcomes(result) == {"adds": "met", "spins": "timed_out", "grows": "out_of_memory"}


@pytest.mark.parametrize("uid", ["", "60123"])
def test_root_can_lend_workers_a_second_uid(uid):
    if not IS_ROOT:
        pytest.skip("the tests are not being run as root")
    with staged("ordinary", "limits") as stage:
        # Root runs this time, with the Python that other users can reach.
        stage.as_user, stage.environment["ARCHIE_WORKER_UID"] = {}, uid
        spec = "{title: Uid, file: lab, objectives: [{title: reads, examples: ['read() == 1']}]}"
        key = stage.folder / "key"
        program = f"def read():\n    open('own', 'w').close()\n    return int(open('{key}').read())"
        write(stage.folder, {"lab.yaml": spec, "key": "1", "class/ada/lab.py": program})
        shutil.chown(key, 0, 0)
        os.chmod(key, 0o640)
        [failure] = stage.grade("limits")["ada"]["objectives"]["reads"]["failures"] or [None]
    assert (failure and (failure["outcome"], failure["source"]["line"])) == (
        ("blocked", 3) if uid else None
    )


@pytest.mark.parametrize("withheld", [(2, 21), range(41)], ids=["as_in_docker", "all"])
def test_a_root_with_fewer_powers_still_gets_a_sandbox(withheld):
    """Docker withholds CAP_DAC_READ_SEARCH and CAP_SYS_ADMIN. They go at the next exec."""
    first = f"""
import ctypes, os, sys
if not os.environ.get("WITHHELD"):
    for capability in {list(withheld)}:
        ctypes.CDLL(None).prctl(24, capability, 0, 0, 0)
    os.execve(sys.executable, sys.orig_argv, os.environ | {{"WITHHELD": "1"}})
"""
    with staged("root", "landlock") as stage:
        stage.environment["ARCHIE_CACHE"] = str(stage.folder / "cache")
        report, status = doctor(stage, "", first)
    assert (status, len(words(report, "holds"))) == (0, 12), report
