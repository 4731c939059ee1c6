"""`grade --scheduler`, on a real Dask scheduler and workers on loopback."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from support import ROOT, archie, by_id, grade, write

import grader

pytestmark = pytest.mark.slow

SPEC = """
    title: Doubling
    file: lab
    provided: [factor.txt]
    objectives:
      - title: Doubles
        examples: |
          double(5) == 10
        hidden: |
          double(0) == 0
"""
PROGRAMS = {
    f"s{n:02}": f"def double(n): return n * int(open('factor.txt').read()) + {n % 3 // 2}"
    for n in range(96)
}


@contextmanager
def running(*arguments, cwd, env=None):
    command = [sys.executable, "-m", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    environment = {**os.environ, "ARCHIE_CACHE": str(cwd / "cache"), **(env or {})}
    cwd.mkdir(exist_ok=True)
    process = subprocess.Popen(command, cwd=cwd, env=environment, stderr=subprocess.PIPE, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(process, words):
    return next(line for line in process.stderr if words in line)


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and a way to start workers, each in a folder of its own."""
    with ExitStack() as stack:
        module = "distributed.cli.dask_scheduler"
        scheduler = stack.enter_context(running(module, "--port", "0", cwd=tmp_path / "scheduler"))
        address = wait_for(scheduler, "Scheduler at:").split()[-1]

        def start(name, env=None):
            arguments = "distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", "1"
            worker = stack.enter_context(running(*arguments, cwd=tmp_path / name, env=env))
            wait_for(worker, "Registered to:")
            return worker

        yield address, start


def test_the_marks_are_a_local_runs_even_if_a_worker_is_killed(tmp_path, cluster):
    address, start = cluster
    local = grade(tmp_path, SPEC, PROGRAMS, files={"factor.txt": "2"})
    assert {result["score"] for result in local.values()} == {0, 1}
    doomed, _ = start("one"), start("two")

    def progress(done, total):
        if done == 8:
            doomed.kill()

    paths = tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "far"
    grader.grade(*paths, scheduler=address, progress=progress)
    assert doomed.wait() == -9
    assert by_id(json.loads((tmp_path / "far/results.json").read_bytes())) == local


def test_a_weaker_sandbox_and_another_version_are_refused(tmp_path, cluster):
    address, start = cluster
    write(tmp_path, {"lab.yaml": SPEC, "factor.txt": "2", "class/s00/lab.py": PROGRAMS["s00"]})
    version = shutil.copytree(ROOT / "grader", tmp_path / "older/grader") / "version.py"
    version.write_text(version.read_text().replace(grader.__version__, "0.0.1"))
    start("weak", {"ARCHIE_SANDBOX": "limits"})
    start("older", {"PYTHONPATH": str(tmp_path / "older")})
    said = archie(
        "grade", "lab.yaml", "class", "--scheduler", address, cwd=tmp_path, status=2
    ).stderr
    assert "its sandbox is weaker" in said and "it has ARCHIE 0.0.1" in said
    assert not (tmp_path / "reports/lab/results.json").exists()


def test_a_scheduler_with_no_worker_says_how_to_start_one(tmp_path, cluster, monkeypatch):
    address, _ = cluster
    monkeypatch.setattr("grader.classroom.cluster._CONNECT_SECONDS", 2)
    write(tmp_path, {"lab.yaml": SPEC, "factor.txt": "2", "class/s00/lab.py": PROGRAMS["s00"]})
    with pytest.raises(grader.InputError, match=r"no workers\n.*dask worker"):
        grader.grade(tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out", scheduler=address)
