"""Odd hand-ins, graded as one class by the real command."""

import pytest
from made_downloads import DOUBLE, RIGHT, SPEC, lay, zip_bytes
from support import grade_class, outcomes, write

ACCENTED = "# Zoë’s\n" + RIGHT.decode()
FULL_MARKS = {
    "browser/lab (1).py": RIGHT,
    "canvas/lab-1.py": RIGHT,
    "capitals/LAB.PY": RIGHT,
    "other/answers.py": RIGHT,
    "mac/lab.zip": zip_bytes({"lab/lab.py": RIGHT, "__MACOSX/lab/._lab.py": b"\x00\x05"}),
    "bom/lab.py": ACCENTED.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16/lab.py": ACCENTED.encode("utf-16"),
    "windows/lab.py": ACCENTED.encode("cp1252"),
    "helped/w/lab.py": b"from tools import *\n",
    "helped/w/tools-1.py": RIGHT,
}
NO_MARKS = {
    "empty/": b"",
    "twice/lab (1).py": RIGHT,
    "twice/lab (2).py": DOUBLE,
    "escapes/lab.zip": zip_bytes({"../lab.py": RIGHT}),
}


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_odd_hand_ins(tmp_path, name):
    write(tmp_path, {"lab.yaml": SPEC})
    path = lay(tmp_path / name, FULL_MARKS | NO_MARKS)
    before = {file: file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()}
    graded = grade_class(tmp_path / "lab.yaml", path, tmp_path / "out")
    assert {id: result["score"] for id, result in graded.items()} == {
        file.split("/")[0]: 5.5 * (file in FULL_MARKS) for file in FULL_MARKS | NO_MARKS
    }
    for id in ("browser", "canvas", "capitals", "other", "mac"):
        assert "lab.py" in graded[id]["notes"][0]["message"]
    reasons = {"empty": "no program", "twice": "lab (1).py and lab (2).py", "escapes": "leaves"}
    for id, reason in reasons.items():
        assert reason in graded[id]["objectives"]["doubles"]["failures"][0]["message"]
        assert bool(graded[id]["staff"].get("flags")) == (id != "empty")
    assert before == {
        file: file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()
    }


def test_damage_to_the_download_is_a_blank_for_one_student(tmp_path):
    data = zip_bytes({"ada/lab.py": RIGHT + b"# ada", "bo/lab.py": RIGHT}, method=0)
    write(tmp_path, {"lab.yaml": SPEC, "class.zip": data.replace(b"# ada", b"# adz")})
    graded = grade_class(tmp_path / "lab.yaml", tmp_path / "class.zip", tmp_path / "out", status=3)
    assert (graded["ada"]["score"], graded["bo"]["score"]) == (None, 5.5)
    assert outcomes(graded["ada"])["doubles"] == "grader_fault"
    assert "zip is damaged" in graded["ada"]["staff"]["flags"][0]["message"]
