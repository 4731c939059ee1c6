"""Whose each file of a class's download is."""

from datetime import datetime, timezone

import pytest
from made_downloads import DOWNLOADS, HANDED_IN, RIGHT, WRONG, lay, zip_bytes

from grader.intake.download import open_download
from grader.model.errors import InputError


def opened(tmp_path, files, name="class.zip", wanted=("lab.py",)):
    files = files if isinstance(files, dict) else dict.fromkeys(files, RIGHT)
    return open_download(lay(tmp_path / name, files), wanted=wanted)


def contents(download):
    return {submission.id: sorted(submission.files) for submission in download}


IDS = {
    "canvas": ["itobo_12", "leesam_13", "leesam_14", "müller李zoë_15", "quillada_11"],
    "moodle": ["Ada Quill_11", "Bo Ito_12", "Sam Lee_13", "Sam Lee_14", "Zoë Müller-李_15"],
    "brightspace": ["Ada Quill_11", "Bo Ito_12", "Sam Lee_13", "Sam Lee_14", "Zoë Müller-李_15"],
    "blackboard": ["aquill", "b_ito", "slee1", "slee2", "zoe"],
    "markus": ["aquill", "b_ito", "group_0042", "slee1", "slee2", "zoe"],
    "gradescope": ["00101", "00102", "00103", "00104", "00105"],
    "git": [f"lab-1-{user}-gh" for user in HANDED_IN],
}


@pytest.mark.parametrize("wanted", [["lab.py"], []])
@pytest.mark.parametrize("shape", ["folder", "zip", "zipped again"])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_each_system_is_recognised(tmp_path, system, shape, wanted):
    files = DOWNLOADS[system]
    if shape == "zipped again":
        files = {f"Lab 1/{name}": data for name, data in files.items()} | {"__MACOSX/._Lab 1": b""}
    download = opened(tmp_path, files, "class" if shape == "folder" else "class.zip", wanted)
    assert (download.system, download.unplaced, len(download)) == (system, (), len(IDS[system]))
    assert [submission.id for submission in download] == IDS[system]
    programs = {data for submission in download for data in submission.files.values()}
    assert programs == {person[4] for person in HANDED_IN.values()}


@pytest.mark.parametrize(
    ("system", "time"),
    [
        ("brightspace", datetime(2031, 3, 4, 12, 5)),
        ("blackboard", datetime(2031, 3, 4, 12, 5)),
        ("gradescope", datetime(2031, 3, 4, 12, 5, tzinfo=timezone.utc)),
    ],
)
def test_the_latest_attempt_counts(tmp_path, system, time):
    (bo,) = (s for s in opened(tmp_path, DOWNLOADS[system]) if s.student.name == "Bo Ito")
    assert (bo.files, bo.student.submitted_at) == ({"lab.py": HANDED_IN["b_ito"][4]}, time)
    assert bo.notes[0].startswith("Of your 2 attempts I graded the latest, 2031-03-04 12:05")


def test_a_later_attempt_without_a_program_replaces_nothing(tmp_path):
    files = {
        "1-7 - Bo Ito - Dec 31, 2030 1159 PM - lab.py": WRONG,
        "1-7 - Bo Ito - Dec 31, 2030 1159 PM - extra.py": WRONG,
        "1-7 - Bo Ito - Jan 1, 2031 1201 AM - lab.py": RIGHT,
        "1-7 - Bo Ito - Jan 1, 2031 100 AM - report.pdf": b"",
    }
    (bo,) = opened(tmp_path, files)
    assert bo.files == {"lab.py": RIGHT}
    assert bo.notes == (
        "Of your 3 attempts I graded the latest that holds a program, 2031-01-01 00:01.",
        "Only an earlier attempt holds extra.py.",
    )


@pytest.mark.parametrize(
    ("name", "id", "ids", "file"),
    [
        ("quillada_LATE_11_911_lab_2_3_x.py", "quillada_11", {"canvas": "11"}, "lab_2_3_x.py"),
        ("team7_11_911_4_lab.py", "team7_11", {"canvas": "11", "canvas_file": "911"}, "4_lab.py"),
        ("7_11_911_lab.py", "7_11", {"canvas": "11"}, "lab.py"),
        ("de_la_cruz_11_911_lab.py", "de_la_cruz_11", {"canvas": "11"}, "lab.py"),
        ("शर्मा_11_911_lab.py", "शर्मा_11", {"canvas": "11"}, "lab.py"),
        ("LATE_anon_a1B2c_911_lab.py", "anon_a1B2c", {"canvas_anonymous": "a1B2c"}, "lab.py"),
        ("anon_12345_911_lab.py", "anon_12345", {"canvas_anonymous": "12345"}, "lab.py"),
        ("quillada_11_link.html", "quillada_11", {"canvas": "11"}, None),
        ("Ada Quill_11_assignsubmission_file_lab.py", "Ada Quill_11", {"moodle": "11"}, "lab.py"),
        ("Ada Quill_11_assignsubmission_file_/a/b.py", "Ada Quill_11", {"moodle": "11"}, "a/b.py"),
        ("Participant_11_assignsubmission_file/b.py", "Participant_11", {"moodle": "11"}, "b.py"),
        ("Team_2_11_assignsubmission_file/b.py", "Team_2_11", {"moodle": "11"}, "b.py"),
        ("11-7 - aq1 Ada Q - Mar 4, 2031 905 PM/b.py", "Ada Q_11", {"username": "aq1"}, "b.py"),
        ("11-7 - Quill, Ada - 4 March 2031 2105 - a - b.py", "Quill, Ada_11", {}, "a - b.py"),
        ("11-7 - Ada Quill - Mar 4, 2031 905\u202fPM/b.py", "Ada Quill_11", {}, "b.py"),
        ("HW_1__attempt_2031-03-04-21-05-00_b.py", "HW_1_", {}, "b.py"),
        ("HW 1_a.q_attempt_2031-03-04-21-05-00_b_c.py", "a.q", {"username": "a.q"}, "b_c.py"),
    ],
)  # fmt: skip
def test_names_in_their_variety(tmp_path, name, id, ids, file):
    (submission,) = opened(tmp_path, [name])
    assert (submission.id, list(submission.files)) == (id, [file] if file else [])
    assert ids.items() <= submission.student.ids.items()
    assert submission.student.late == ("LATE" in name)


@pytest.mark.parametrize("name", ["class", "class.zip"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["a/lab.py", "b/x/y.py", "c/"], {"a": ["lab.py"], "b": ["x/y.py"], "c": []}),
        (["a.py", "b.c.PY", "a.txt"], {"a": ["a.txt", "lab.py"], "b.c": ["lab.py"]}),
        ([f"all/{id}/lab.py" for id in "abc"], {id: ["lab.py"] for id in "abc"}),
        ([f"x/all/{id}.py" for id in "abc"], {id: ["lab.py"] for id in "abc"}),
        (["a/lab.py", "a/helper.py"], {"a": ["helper.py", "lab.py"]}),
        (["a/lab/lab.py"], {"a": ["lab/lab.py"]}),
        (["a/src/lab.py", "a/tests/t.py"], {"a": ["src/lab.py", "tests/t.py"]}),
        (["target/lab.py", "b.py"], {"target": ["lab.py"], "b": ["lab.py"]}),
        (["s_1_001.py", "s_1_002.py"], {"s_1_001": ["lab.py"], "s_1_002": ["lab.py"]}),
        (["s_1_2_a.py", "s_1_3_b.py"], {"s_1_2_a": ["lab.py"], "s_1_3_b": ["lab.py"]}),
    ],
)
def test_plain_layouts(tmp_path, name, files, expected):
    assert contents(opened(tmp_path, files, name)) == expected


def test_two_programs_in_the_only_folder(tmp_path):
    files = ["x/a.py", "x/b.py"]
    assert contents(opened(tmp_path, files, "class")) == {"x": ["a.py", "b.py"]}
    assert contents(opened(tmp_path, files, "class.zip")) == {"a": ["lab.py"], "b": ["lab.py"]}


def test_two_files_of_one_name_are_not_guessed_between(tmp_path):
    a, b = opened(tmp_path, {"a/lab.py": RIGHT, "a.py": WRONG, "b/lab.py": RIGHT, "b.py": RIGHT})
    assert a.refusal == "Two different files are called lab.py, and I will not guess."
    assert b.files == {"lab.py": RIGHT}


def test_flat_files_of_an_assignment_with_several(tmp_path):
    download = opened(tmp_path, ["a_q1.py", "a_q2.py", "b-q1.py"], wanted=["q1.py", "q2.py"])
    assert contents(download) == {"a": ["q1.py", "q2.py"], "b": ["q1.py"]}


def test_what_is_nobodys_is_listed(tmp_path):
    lay(tmp_path / "class", {"a/lab.py": b"", "b.zip": zip_bytes({"lab.py": b""}), "lab.py": b""})
    (tmp_path / "class/c").symlink_to("a")
    download = opened(tmp_path, ["grades.csv", ".DS_Store"], "class")
    assert contents(download) == {"a": ["lab.py"], "b": ["b.zip/lab.py"]}
    assert download.unplaced == ("c (a link, not followed)", "grades.csv", "lab.py")
    assert opened(tmp_path, DOWNLOADS["canvas"] | {"mine.py": b""}).unplaced == ("mine.py",)


def test_a_brightspace_date_that_cannot_be_read_stops_the_run(tmp_path):
    names = [f"1-7 - Bo Ito - {date}/lab.py" for date in ("04-03-2031 905", "05-03-2031 905")]
    with pytest.raises(InputError, match=r"04-03-2031 905.*\n.*English"):
        opened(tmp_path, names)


def test_gradescope_groups_and_gaps(tmp_path):
    index = """\
submission_1:
  :submitters:
  - {":name": Ada, ":sid": 007, ":email": a@example.edu}
  - {":name": Bo, ":sid": null, ":email": b@example.edu}
  :created_at: &time 2031-03-04 21:05:00.000000000 Z
submission_2:
  :submitters:
  - {":name": Cy, ":sid": "1"}
  :created_at: *time
submission_3:
  :submitters:
  - {":name": Di, ":sid": "1"}
  :created_at: *time
"""
    files = {f"submission_{n}/lab.py": RIGHT for n in range(1, 5)}
    download = opened(tmp_path, files | {"submission_metadata.yml": index.encode()})
    assert [(s.id, s.student.name, len(s.student.members)) for s in download] == [
        ("007+b@example.edu", "Ada, Bo", 2), ("1", "Cy", 0), ("1-2", "Di", 0),
        ("submission_4", "", 0),
    ]  # fmt: skip
    for damaged in (b"a: [", b"[" * 5000, b"", b"\x00"):
        with pytest.raises(InputError, match=r"submission_metadata\.yml.*damaged"):
            opened(tmp_path, files | {"submission_metadata.yml": damaged})


def test_a_download_that_is_none(tmp_path):
    with pytest.raises(InputError, match=r"no hand-ins here, only notes\.pdf"):
        opened(tmp_path, ["notes.pdf"], "class")
    with pytest.raises(InputError, match="is not a zip"):
        open_download(tmp_path / "class/notes.pdf", wanted=["lab.py"])
    with pytest.raises(InputError, match="no such folder"):
        open_download(tmp_path / "nowhere", wanted=["lab.py"])


def test_files_are_read_only_when_their_turn_comes(tmp_path):
    submissions = iter(opened(tmp_path, ["a/lab.py", "b/lab.py"], "class"))
    next(submissions)
    (tmp_path / "class/b/lab.py").write_bytes(WRONG)
    assert next(submissions).files == {"lab.py": WRONG}


@pytest.mark.parametrize(
    "pattern",
    [
        "{email}_{version}_lab.py",
        "{email}_{email}_{version}_lab.py",
        "{version}_{email}_my_lab.py",
        "{version}_cs_one_{email}_my_lab.py",
        "{version}_lab_{email}_1_final.py",
        "{email}_{version}_{email}_my_lab.py",
        "{email}_{version}_lab_{email}_1_final.py",
    ],
)
def test_autolabs_highest_version_counts(tmp_path, pattern):
    attempts = [("a_2_q@x.edu", 9, WRONG), ("a_2_q@x.edu", 10, RIGHT), ("bo@x.edu", 1, WRONG)]
    files = {pattern.format(email=email, version=n): data for email, n, data in attempts}
    download = opened(tmp_path, files)
    ada, bo = download
    assert (download.system, ada.id, bo.id) == ("autolab", "a_2_q@x.edu", "bo@x.edu")
    assert ada.student.ids == {"email": "a_2_q@x.edu"} and list(ada.files.values()) == [RIGHT]
    assert ada.notes == ("Of your 2 attempts I graded the latest, version 10.",)


@pytest.mark.parametrize("name", ["class", "class.zip"])
def test_names_that_are_alike_once_tidied_stay_two_students(tmp_path, name):
    ids = ["a\tb", "a_b", "dept\\s01", "dept_s01"]
    download = opened(tmp_path, {f"{id}/lab.py": id.encode() for id in ids}, name)
    programs = {submission.id: submission.files["lab.py"].decode() for submission in download}
    assert sorted(programs.values()) == ids
    assert (programs["dept\\s01"], programs["dept_s01"]) == ("dept\\s01", "dept_s01")
