"""What is left when `archie` itself is killed."""

import time

import psutil
import pytest
from confinement import SANDBOXES, USERS, Targets, staged
from support import write

pytestmark = pytest.mark.slow

SPEC = """
    title: Staying
    file: main
    limits: {{seconds: 20}}
    objectives:
      - title: stays
        examples: ["stay({port}) == 1"]
"""
PROGRAM = """
    import subprocess, time

    def stay(port):
        subprocess.Popen(["sleep", f"30.{port}"], start_new_session=True)
        time.sleep(30)
"""


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def killed_midway(stage, targets, level, jobs):
    """Every process that `archie` had started when it was killed."""
    programs = {f"class/s{number}/main.py": f"{PROGRAM}    # {number}" for number in range(jobs)}
    write(stage.folder, {"lab.yaml": SPEC.format(port=targets.port), **programs})
    (stage.folder / "tmp").mkdir()
    stage.own(stage.folder / "tmp")
    stage.environment["TMPDIR"] = str(stage.folder / "tmp")
    with stage.start_grading(level, jobs) as run:
        try:
            assert eventually(lambda: len(targets.survivors()) == jobs)
            family = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
    targets.callback(lambda: [member.kill() for member in family if is_alive(member)])
    return family


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("level", SANDBOXES)
def test_nothing_outlives_a_killed_archie(level, user, jobs):
    with staged(user, level) as stage, Targets(stage, ()) as targets:
        family = killed_midway(stage, targets, level, jobs)
        assert eventually(lambda: not any(map(is_alive, family)))
        assert targets.survivors() == []
        assert list(stage.folder.glob("tmp/archie-*")) == []


def test_without_a_sandbox_something_does():
    with staged("ordinary", "limits") as stage, Targets(stage, ()) as targets:
        killed_midway(stage, targets, "limits", 1)
        time.sleep(0.5)
        assert targets.survivors()
