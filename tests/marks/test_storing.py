"""The files under marks/: nothing is lost, and nothing damaged is believed."""

import shutil
from datetime import datetime, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from marking import Marker, exported, regrade
from support import ROOT, write

import grader
from grader.marks.anchors import anchor_at, follow
from grader.marks.edits import Edit, TotalSet
from grader.marks.files import MarkFiles, check_marker_name
from grader.marks.ledger import Ledger

pytest_plugins = ["marking"]
SAMPLE = ROOT / "tests/samples/marks-1.jsonl"
SAMPLES_MARKS = {"ada": "5.5", "bob": "4", "cyd": "", "dee": "2"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.rstrip(),
        lambda data: b"\n".join(reversed(data.split(b"\n"))) + b"\n\n" + data,
    ],
)
def test_the_stored_sample_is_read_however_it_was_synced(course, saved):
    write(course, {"out/marks/ann.jsonl": saved(SAMPLE.read_bytes())})
    write(course, {"out/marks/ann (conflicted copy).jsonl": SAMPLE.read_bytes().split(b"\n")[0]})
    assert exported(course) == SAMPLES_MARKS and grader.export(course / "out", "csv").notes == ()


def test_a_line_cut_at_any_byte_loses_that_edit_alone(tmp_path):
    *whole, last = SAMPLE.read_bytes().splitlines(keepends=True)
    for end in range(1, len(last) - 1):
        write(tmp_path, {"marks/ann.jsonl": b"".join(whole) + last[:end]})
        files = MarkFiles(tmp_path)
        assert len(files.read_new()[0]) == len(whole) and "half-written" in files.warnings[0]


def test_marking_goes_on_after_a_half_written_line(course):
    Marker(course, "ann").mark("ada")
    with open(course / "out/marks/ann.jsonl", "ab") as file:
        file.write(b'{"format":1,"id":"')
    assert "half-written" in grader.export(course / "out", "csv").notes[0]
    Marker(course, "ann").mark("bob")
    assert exported(course, "style") == {"ada": "3", "bob": "3", "cyd": "", "dee": ""}
    assert grader.export(course / "out", "csv").notes == ()


def test_damage_and_strangers_are_told_of_and_a_later_format_is_refused(course):
    stranger = SAMPLE.read_bytes().replace(b'"dee"', b'"zed"')
    write(course, {"out/marks/ann.jsonl": b"not an edit\n" + stranger})
    said = []
    regrade(course, say=said.append)
    assert "ann.jsonl:1: this line is damaged" in str(said) and "in the class: zed" in str(said)
    write(course, {"out/marks/ben.jsonl": '{"format": 2}\n'})
    for read in (exported, regrade):
        with pytest.raises(grader.InputError, match="a newer ARCHIE wrote this"):
            read(course)


def test_an_open_desk_follows_files_that_git_replaces_or_removes(course):
    ben = Marker(course, "ben")
    Marker(course, "ann").mark("ada")
    assert ben.look("ada")["score"] == "7"
    write(course, {"out/marks/ann.jsonl": SAMPLE.read_bytes()})
    assert ben.look("ada")["score"] == "5.5"
    shutil.rmtree(course / "out/marks")
    assert ben.look("ada")["score"] == "–"


def test_no_link_or_name_leads_out_of_the_folder(course):
    (course / "out/marks").mkdir()
    (course / "out/marks/ann.jsonl").symlink_to(course / "roster.csv")
    with pytest.raises(grader.InputError, match="leads out of the folder"):
        Marker(course, "ann")
    for name in ("../ann", "a/b", "a\\b", ".ann", "", "nul", "ann\n"):
        with pytest.raises(grader.InputError, match="cannot be a marker's name"):
            check_marker_name(name)


@given(st.data())
def test_a_chain_of_edits_leaves_its_last_that_is_not_undone_in_any_order(data):
    undone = data.draw(st.sets(st.integers(0, 5)))
    edits = []
    for number in range(6):
        # Clocks are wrong on purpose.
        at = data.draw(
            st.datetimes(timezones=st.just(timezone.utc), min_value=datetime(2000, 1, 1))
        )
        change = TotalSet(student="ada", score=number, replaces=(str(number - 1),))
        edits.append(Edit(format=1, id=str(number), by="ann", at=at, changes=(change,)))
        if number in undone:
            edits.append(Edit(format=1, id=f"u{number}", by="ann", at=at, undoes=str(number)))
    ledger = Ledger(data.draw(st.permutations(edits)))
    left = [number for number in range(6) if number not in undone]
    assert [each.change.score for each in ledger.values("ada", TotalSet)] == left[-1:]


@pytest.mark.parametrize(
    ("now", "line"),
    [
        ("def f():\n    return 0\ndef g():\n    return 0", 4),
        ("def g():\n    return 0\n\n\ndef f():\n    return 0", 2),
        ("def f():\n    return 0\n\ndef g():\n    return 10", 5),
        ("def h():\n    return 0\n\n\ndef i():\n    return 0", None),
        ("def f():\n    return 0", None),
        ("", None),
    ],
)
def test_a_comment_follows_its_line_or_admits_that_it_cannot(now, line):
    anchor = anchor_at({"a": "def f():\n    return 0\ndef g():\n    return 0"}, "a", 4)
    assert follow(anchor, {"a": now}) == line
