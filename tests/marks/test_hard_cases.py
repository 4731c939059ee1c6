"""Ways in which honest markers could get a wrong mark, or lose one, without being told."""

import errno
import os
import re
import shutil

import pytest
from marking import PROGRAMS, SPEC, Marker, exported, regrade
from msgspec.structs import replace
from support import write

import grader
from grader.classroom.graded_class import GradedClass, publish
from grader.marks.files import check_marker_name
from grader.model.results import Flag
from grader.web.desk import server
from grader.web.desk.functions import functions_in

pytest_plugins = ["marking"]


def warnings(course):
    return " ".join(grader.export(course / "out", "csv").notes)


def test_a_stale_page_keeps_the_items_that_it_showed(course):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    ann.do("ada", "item", objective="style", item="names", on=True)
    stale = ann.look("ada")
    ben.mark("ada", "constants")
    ann.mark("ada", page=stale)
    sides = ann.look("ada")["objectives"][1]["sides"]
    assert {side["by"]: side["score"] for side in sides} == {"ann": "2", "ben": "0"}


def test_rewording_an_item_on_a_stale_page_does_not_undo_its_new_points(course):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    ann.mark("ada", "names")
    stale = ben.look("bob")
    ann.do("ada", "define", objective="style", id="names", text="Names", points=-2)
    ben.do("bob", "define", objective="style", id="names", text="Poor", points=-1, page=stale)
    assert exported(course)["ada"] == "" and "ann: -2; ben: -1" in ann.flags("ada")[0]


def test_an_item_that_was_undone_cannot_be_chosen(course):
    with pytest.raises(grader.InputError, match="no longer in the rubric"):
        Marker(course, "ann").mark("ada", "undone_since")


def test_credit_is_flagged_when_a_regrade_moves_the_score_beneath_it(course):
    ann = Marker(course, "ann")
    ann.do("bob", "credit", objective="doubles", points=1.5)
    ann.do("cyd", "item", objective="doubles", item="slow", on=True)
    ann.do("ada", "score", objective="doubles", score=3)
    regrade(
        write(course, {"lab.yaml": SPEC.replace("points: 4", "points: 4\n        partial: true")})
    )
    assert ann.flags("bob") == ["My score for “Doubles” went from 0 to 2 after its marking."]
    assert ann.flags("cyd") == ann.flags("ada") == []
    ann.do("bob", "credit", objective="doubles", points=0.5)
    assert ann.flags("bob") == []


def test_full_marks_for_a_gate_flag_what_is_still_behind_it(course):
    gated = SPEC.replace("manual: true", "manual: true\n        needs: [doubles]")
    regrade(write(course, {"lab.yaml": gated}))
    ann = Marker(course, "ann")
    ann.do("ada", "item", objective="doubles", item="slow", on=True)
    ann.mark("ada")
    ann.do("bob", "credit", objective="doubles", points=4)
    ann.do("cyd", "credit", objective="doubles", points=3)
    assert exported(course) == {"ada": "6", "bob": "4", "cyd": "3", "dee": "0"}
    assert "“Style” still has 0" in ann.flags("bob")[0] and ann.flags("cyd") == []
    ann.do("bob", "score", objective="style", score=0)
    assert ann.flags("bob") == []


@pytest.mark.parametrize(("objective", "is_open"), [("style", True), ("doubles", False)])
def test_a_score_for_style_does_not_settle_doubts_about_the_program(course, objective, is_open):
    ann = Marker(course, "ann")
    ann.mark("ada")
    ann.do("ada", "score", objective=objective, score=2)
    graded = GradedClass(grader.read_results(course / "out"), ann.desk.ledger)
    ada = graded.automatic["ada"]
    doubted = replace(ada, staff=replace(ada.staff, flags=(Flag("trick", "Look at this."),)))
    [row] = graded.changes.apply(doubted)
    assert bool(row.open_flags) == is_open


def test_a_mark_row_is_never_hidden_by_the_desks_total_or_excusal(course):
    rows = "id,kind,objective,value\nada,mark,,5\nbob,mark,style,1\n"
    regrade(write(course, {"out/adjustments.csv": rows}))
    ann = Marker(course, "ann")
    ann.do("ada", "excuse", on=True)
    ann.do("bob", "total", score=6)
    assert (exported(course)["ada"], exported(course)["bob"]) == ("5", "6")
    assert "wins over the excusal" in ann.flags("ada")[0]
    assert "no account of the `mark` row for style" in ann.flags("bob")[0]


def test_a_second_credit_for_many_leaves_out_who_has_one(course):
    ann = Marker(course, "ann")
    ann.do("bob", "credit", objective="doubles", points=2)
    rows = ann.rows("bob", ["everyone"], {"do": "credit", "objective": "doubles", "points": 1})
    assert rows["cyd"]["chosen"] and not rows["bob"]["chosen"]
    assert "replaces their earlier partial credit" in rows["bob"]["effect"]


def test_marks_come_back_with_their_student_and_their_objectives_id(course):
    Marker(course, "ann").mark("ada", "names")
    shutil.rmtree(course / "class/ada")
    renamed = SPEC.replace("id: style", "id: manner")
    ada = regrade(write(course, {"lab.yaml": renamed}))["ada"]
    assert "If it was renamed" in str(ada.staff.flags)
    ada = regrade(write(course, {"lab.yaml": SPEC, "class/ada/lab.py": PROGRAMS["ada"].encode()}))[
        "ada"
    ]
    assert (ada.score, ada.staff.flags) == (6, ())


def test_a_markers_file_that_goes_missing_is_told_of(course, tmp_path):
    Marker(course, "ann").do("ada", "item", objective="doubles", item="slow", on=True)
    publish(course / "out")
    (course / "out/marks/ann.jsonl").rename(tmp_path / "ann.jsonl")
    assert "0 of the 1 edits by ann" in warnings(course)
    ben = Marker(course, "ben")
    assert "edits by ann" in ben.desk.warnings[0]
    said = []
    regrade(course, say=said.append)
    assert "edits by ann" in str(said)


def test_work_that_builds_on_a_file_still_to_come_is_told_of_until_it_comes(course, tmp_path):
    Marker(course, "ann").do("ada", "item", objective="style", item="names", on=True)
    Marker(course, "ben").mark("ada")
    away = (course / "out/marks/ann.jsonl").rename(tmp_path / "ann.jsonl")
    ben = Marker(course, "ben")
    assert "ben built on edits" in warnings(course) and ben.desk.warnings
    away.rename(course / "out/marks/ann.JSONL")
    assert ben.look("ada")["score"] == "6" and ben.desk.warnings == []


@pytest.mark.parametrize("name", ["ann.jsonl.txt", ".ann.jsonl.icloud"])
def test_marks_under_a_name_that_is_not_read_are_told_of(course, name):
    write(course, {f"out/marks/{name}": "", "out/marks/._ann.jsonl": "x"})
    assert f"{name}: I did not read this" in warnings(course) and "._" not in warnings(course)


def test_both_sides_of_a_git_conflict_count(course):
    ann, path = Marker(course, "ann"), course / "out/marks/ann.jsonl"
    ann.mark("ada")
    ann.mark("bob")
    ours, theirs = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"<<<<<<< HEAD\n" + ours + b"=======\n" + theirs + b">>>>>>> main\n")
    assert exported(course, "style") == {"ada": "3", "bob": "3", "cyd": "", "dee": ""}
    assert "damaged" not in warnings(course)


def test_undo_takes_the_last_edit_though_the_clock_was_put_back(course):
    ann, path = Marker(course, "ann"), course / "out/marks/ann.jsonl"
    ann.mark("ada")
    path.write_bytes(re.sub(rb'"at":"\d+', b'"at":"2999', path.read_bytes()))
    ann.mark("bob")
    ann.do("bob", "undo")
    assert exported(course, "style") == {"ada": "3", "bob": "", "cyd": "", "dee": ""}


def test_an_edit_that_was_not_saved_does_not_count(course, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ann = Marker(course, "ann")
    ann.mark("ada")
    with monkeypatch.context() as full_disk, pytest.raises(OSError, match="No space"):
        full_disk.setattr(os, "fsync", fail)
        ann.mark("bob")
    ann.mark("cyd")
    assert exported(course, "style") == {"ada": "3", "bob": "", "cyd": "3", "dee": ""}


@pytest.mark.parametrize(
    ("first", "again"), [("ann", "Ann"), ("Jos\u00e9", "Jose\u0301"), ("अनिता", "अनिता")]
)
def test_a_marker_is_not_their_own_rival_under_another_spelling(course, first, again):
    check_marker_name(again)
    Marker(course, first).mark("ada")
    Marker(course, again).mark("ada", "names")
    assert exported(course)["ada"] == "6" and len(os.listdir(course / "out/marks")) == 1


def test_a_draft_that_was_defined_again_is_not_the_same_function(course):
    regrade(write(course, {"class/dee/lab.py": (PROGRAMS["bob"] + PROGRAMS["ada"]).encode()}))
    ann = Marker(course, "ann")
    assert set(ann.rows("bob", ["function", "lab.py", "1"])) == {"bob", "cyd"}
    assert set(ann.rows("ada", ["function", "lab.py", "2"])) == {"ada", "dee"}


@pytest.mark.parametrize(
    ("language", "code", "one", "other"),
    [
        ("rust", "fn f(r: R) -> u8 { if let NAME(v) = r { v } else { 0 } }", "Ok", "Err"),
        ("python", "def f(a): return a, NAME, 0", "LOW", "HIGH"),
        ("python", "def f(a, NAME): return sorted(a, NAME=NAME)", "key", "reverse"),
    ],
)
def test_a_name_that_changes_the_meaning_is_kept(language, code, one, other):
    [first], [second] = (functions_in(code.replace("NAME", n), language) for n in (one, other))
    assert first.shape != second.shape


def test_the_student_is_told_truly_why_a_score_moved(course):
    ann = Marker(course, "ann")
    ann.do("ada", "credit", objective="doubles", points=-1)
    ann.do("ada", "score", objective="doubles", score=0, reason="Copied.")
    ann.do("ada", "score", objective="doubles", score=None, reason="Copied.")
    ann.do("bob", "score", objective="doubles", score=1)
    results = regrade(course)
    assert [item.text for item in results["ada"].objectives[0].items] == ["A deduction."]
    assert results["bob"].objectives[0].comment == "A marker set this score."


def test_a_hosted_grader_is_given_no_part_of_a_disputed_mark(course):
    for student in ("bob", "cyd", "dee"):
        shutil.rmtree(course / "class" / student)
    regrade(write(course, {"roster.csv": "id\nada\n"}))
    Marker(course, "ann").mark("ada", "names")
    Marker(course, "ben").mark("ada", "constants")
    with pytest.raises(grader.InputError, match="markers disagree"):
        grader.export(course / "out", "gradescope")


def test_a_marker_whom_the_split_does_not_name_is_not_told_that_all_is_marked(course):
    Marker(course, "ann").do("ada", "split", by="student", markers=["ann", "ben"])
    desk = Marker(course, "anne").desk
    question = server._Question({"shown": desk.handles["ada"], "move": "unmarked"}, b"")
    assert "anne has no share" in server._Answers(desk).student(question)["message"]
