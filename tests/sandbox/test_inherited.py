"""Nothing that ARCHIE inherits from its host decides a mark."""

import json
import os
import subprocess
import sys
from contextlib import closing

import pytest
from confinement import LEVELS
from support import by_id, grade, need, write

from grader import sandbox
from grader.sandbox.base import Runtime

pytestmark = pytest.mark.slow

LAB = {
    "lab.yaml": """
        title: Hosts
        file: lab
        limits: {seconds: 5}
        objectives: [{title: works, examples: ["f() == 1"]}]
    """,
    "class/right/lab.py": "def f(): return 1",
    "class/wrong/lab.py": "def f(): return 2",
    "class/deep/lab.py": """
        import functools, sys
        sys.setrecursionlimit(10**6)
        depth = functools.cache(lambda n: n and 1 + depth(n - 1))
        def f(): return depth(60_000) // 60_000
    """,
    "class/curious/lab.py": """
        import os, resource, signal
        def f():
            assert resource.getrlimit(resource.RLIMIT_STACK) == (8 << 20, 8 << 20)
            assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] >= 256
            assert resource.getrlimit(resource.RLIMIT_CPU)[0] == resource.RLIM_INFINITY
            assert os.umask(0) == 0o022
            assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == set()
            assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
            assert signal.getsignal(signal.SIGINT) == signal.default_int_handler
            assert os.system("exit 3") == 3 << 8
            with open("made", "w") as file:
                file.write("é" * 3_000_000)
            return 1
    """,
}
ODD_HOST = """
for kind, soft in {"STACK": 64 << 20, "NOFILE": 100, "CPU": 50, "FSIZE": 1 << 20}.items():
    kind = getattr(resource, "RLIMIT_" + kind)
    resource.setrlimit(kind, (soft, resource.getrlimit(kind)[1]))
for number in (signal.SIGTERM, signal.SIGINT, signal.SIGCHLD):
    signal.signal(number, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM, signal.SIGUSR1])
os.umask(0o077)
os.close(0)
os.environ |= {"LC_ALL": "POSIX"}
"""


def on_host(setting, *arguments, level, cwd=None):
    """Run Python as the child of a process that has made this setting."""
    need(sys.platform == "linux" and not sandbox.obstacle(level), f"what {level} needs")
    launcher = f"import os, resource, signal, sys\n{setting}\nos.execv(sys.argv[1], sys.argv[1:])"
    return subprocess.run(
        [sys.executable, "-c", launcher, sys.executable, *arguments],
        cwd=cwd,
        env=os.environ | {"ARCHIE_SANDBOX": level},
        capture_output=True,
        text=True,
        timeout=300,
    )


def grade_on_host(setting, level, folder):
    options = ["--out", "out", "--jobs", "1", "--no-sandbox"][: 5 if level == "limits" else 4]
    done = on_host(
        setting, "-m", "grader", "grade", "lab.yaml", "class", *options, level=level, cwd=folder
    )
    results = by_id(json.loads((folder / "out/results.json").read_bytes()))
    return done, {name: result["objectives"]["works"]["score"] for name, result in results.items()}


def hard_limit(name, value):
    return f"resource.setrlimit(resource.RLIMIT_{name}, ({value}, {value}))"


@pytest.mark.parametrize("level", LEVELS)
def test_soft_limits_signals_umask_and_locale_change_no_mark(level, tmp_path):
    done, marks = grade_on_host(ODD_HOST, level, write(tmp_path, LAB))
    assert done.stderr == ""
    assert (done.returncode, marks) == (0, {"right": 1, "wrong": 0, "deep": 0, "curious": 1})


def test_a_failure_under_a_low_hard_limit_is_blank_and_is_not_kept(tmp_path):
    write(tmp_path, LAB)
    done, marks = grade_on_host(hard_limit("STACK", 1 << 20), LEVELS[0], tmp_path)
    assert (done.returncode, marks) == (3, dict.fromkeys(marks) | {"right": 1})
    assert "ulimit -H -s" in (tmp_path / "out/results.json").read_text()
    done, marks = grade_on_host(hard_limit("STACK", 8 << 20), LEVELS[0], tmp_path)
    assert (done.returncode, marks) == (0, {"right": 1, "wrong": 0, "deep": 0, "curious": 1})


@pytest.mark.parametrize("level", ["landlock", "limits"])
def test_each_low_hard_limit_is_named_and_a_roomy_one_is_not(level):
    # Hard limits only go down, so each is lowered in turn, and the last to be checked goes first.
    script = f"""
import resource
from grader import sandbox
def lower(name, value, command=("true",)):
    resource.setrlimit(getattr(resource, "RLIMIT_" + name), (value, value))
    opened = sandbox.open_sandbox({level!r}, sandbox.Runtime())
    process = opened.start({{}}, 256 << 20, command)
    while process.receive(5):
        pass
    print(opened.shortage().partition("ulimit -H ")[2][:2] or "none")
    opened.close()
lower("AS", 8 << 30)
lower("CPU", 600)
lower("CPU", 600, ["sh", "-c", "kill -9 $$"])
lower("CPU", 30)
lower("NOFILE", 100)
lower("FSIZE", 1 << 20)
lower("DATA", 1 << 30)
lower("AS", 1 << 30)
"""
    done = on_host("", "-c", script, level=level)
    assert done.stdout.split() == ["none", "none", "-t", "-t", "-n", "-f", "-d", "-v"], done.stderr


def test_too_few_processes_are_named():
    script = "from grader.sandbox.inherited import *; print(process_shortage(shares_our_uid=False))"
    assert "ulimit -H -u" in on_host(hard_limit("NPROC", 40), "-c", script, level="limits").stdout


@pytest.mark.parametrize("level", ["landlock", "limits"])
def test_a_nearly_full_disk_is_the_hosts_unless_the_program_filled_it(level, monkeypatch):
    need(sys.platform == "linux" and not sandbox.obstacle(level), f"what {level} needs")

    def shortage_after(script, free_mb, free_names=10**6):
        disk = (2**20, 2**20, 10**6, free_mb, free_mb, 10**7, free_names, free_names, 0, 255)
        monkeypatch.setattr(os, "statvfs", lambda _: os.statvfs_result(disk))
        with closing(sandbox.open_sandbox(level, Runtime())) as opened:
            process = opened.start({}, 2**28, ["sh", "-c", script])
            while process.receive(5):
                pass
            return opened.shortage()

    assert "has 60 MB free" in shortage_after("true", 60)
    assert "has 60 MB free" in shortage_after("truncate -s 50M sparse", 60)
    assert shortage_after("head -c 5M /dev/urandom > filler", 60) == ""
    assert "room for 9 more files" in shortage_after("true", 1000, free_names=9)


def test_pythonoptimize_does_not_drop_the_asserts_of_a_check(tmp_path):
    spec = (
        "{title: L, file: lab, objectives: [{title: a, check: 'c.py:ok', examples: ['f() == 1']}]}"
    )
    check = "def ok(*given):\n    assert 2 not in given\n    return True"
    programs = {"right": "def f(): return 1", "wrong": "def f(): return 2"}
    results = grade(tmp_path, spec, programs, files={"c.py": check}, env={"PYTHONOPTIMIZE": "1"})
    assert {name: result["score"] for name, result in results.items()} == {"right": 1, "wrong": 0}
