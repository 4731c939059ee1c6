"""Jobs inherit the sandboxes that were started for them, and none outlives a run."""

import psutil
import pytest
from support import archie, need, write

import grader
from grader import sandbox
from grader.classroom.cores import cores

SPEC = "title: Lab\nobjectives: [{id: one, examples: 'count() == 1'}]\n"
COUNTS_ITS_CORES = """def count():
    allowed = open("/proc/self/status").read().partition("Cpus_allowed:")[2].split()[0]
    return int(allowed.replace(",", ""), 16).bit_count()
"""


@pytest.fixture
def course(tmp_path):
    need(sandbox.strongest() == "namespaces", "bubblewrap")
    if not 2 <= cores() <= 8:
        pytest.skip("a machine of this size gets no head start")
    students = {f"class/s{n}/lab.py": f"{COUNTS_ITS_CORES}# {n}" for n in range(2 * cores())}
    write(tmp_path, {"lab.yaml": SPEC, **students})
    return tmp_path / "lab.yaml", tmp_path / "class", tmp_path / "out"


def test_no_job_opens_another_and_each_keeps_to_its_core(course):
    done = archie("grade", *course[:2], "--out", course[2], "--verbose", status=0)
    assert "grading s0" in done.stderr and "opening a namespaces sandbox" not in done.stderr
    assert "The mean score is 1." in done.stdout


def test_none_is_left_whether_they_were_used_or_not(course):
    before = set(psutil.Process().children(recursive=True))
    for _ in ("graded", "all kept"):
        assert all(each.score == 1 for each in grader.grade(*course).submissions)
    with pytest.raises(grader.InputError):
        grader.grade(course[0].with_name("absent.yaml"), *course[1:])
    assert set(psutil.Process().children(recursive=True)) <= before
