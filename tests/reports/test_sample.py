"""`reports/sample/` is what ARCHIE writes today. UPDATE_SAMPLE=1 writes it again."""

import os
import re
import shutil

import pytest
from support import ROOT, archie

SAMPLE = ROOT / "reports" / "sample"
SPEC = ROOT / "assignments" / "shields.yaml"
# Right, wrong in two ways, and absent. None has an error, whose wording would vary with Python.
STUDENTS = ("s01", "s04", "s07", "s11")


def steady(text):
    """Leave out what differs between machines."""
    return re.sub(r"Sandbox: \w+ &#183; Bank \w+", "", text)


@pytest.mark.slow
def test_the_sample_is_what_a_fresh_run_writes(tmp_path):
    for student in STUDENTS:
        shutil.copytree(ROOT / "submissions" / "shields" / student, tmp_path / "class" / student)
    out = tmp_path / "out"
    archie("grade", SPEC, tmp_path / "class", "--out", out, status=0)
    names = ["index.html", "grades.csv", *(f"students/{student}.html" for student in STUDENTS)]
    fresh = {name: (out / name).read_text("utf-8") for name in names}
    for student in STUDENTS:
        done = archie("diagnose", SPEC, tmp_path / "class" / student, cwd=tmp_path)
        fresh[f"terminal/{student}.txt"] = re.sub(r"(?m)^Full report: .*\n", "", done.stdout)

    if os.environ.get("UPDATE_SAMPLE"):
        for name, text in fresh.items():
            (SAMPLE / name).parent.mkdir(parents=True, exist_ok=True)
            (SAMPLE / name).write_text(text, "utf-8")
    for name, text in fresh.items():
        assert steady(text) == steady((SAMPLE / name).read_text("utf-8")), name
