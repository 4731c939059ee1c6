"""What marks at the desk come to, in `export` at once and in the next `grade`."""

import io
import shutil
import zipfile

import pytest
from marking import PROGRAMS, SPEC, Marker, exported, marks_in, regrade
from support import ROOT, write

import grader
from grader.classroom.graded_class import current_results, publish
from grader.exports import FORMATS
from grader.reports.terminal import terminal_report
from grader.spec.load import load_spec

pytest_plugins = ["marking"]
HEADER = "id,kind,objective,value,comment\n"


def test_a_manual_objective_is_blank_until_done_and_stays_in_range(course):
    ann = Marker(course, "ann")
    ann.do("ada", "item", objective="style", item="names", on=True)
    ann.mark("bob")
    ann.mark("cyd", "names", "constants")
    assert exported(course, "style") == {"ada": "", "bob": "3", "cyd": "0", "dee": ""}
    ann.mark("ada")
    assert exported(course)["ada"] == "6"


def test_items_move_an_automatic_score_and_nothing_waits(course):
    ann = Marker(course, "ann")
    for student, item in {"ada": "slow", "bob": "idea", "cyd": "slow"}.items():
        ann.do(student, "item", objective="doubles", item=item, on=True)
    assert exported(course, "doubles") == {"ada": "3", "bob": "1", "cyd": "0", "dee": "0"}


def test_rubric_from_and_the_desks_items_over_the_specs(course):
    write(
        course,
        {"lab.yaml": SPEC.replace("manual: true", "manual: true\n        rubric_from: zero")},
    )
    said = []
    regrade(course, say=said.append)
    assert "4 unchanged" in "".join(said), "a rubric's change runs no program"
    ann = Marker(course, "ann")
    ann.mark("ada", "names")
    ann.mark("bob", "names")
    ann.mark("cyd")
    ann.do("ada", "define", objective="style", id="names", text="Good names", points=2)
    expected = {"ada": "2", "bob": "2", "cyd": "0", "dee": ""}
    assert exported(course, "style") == expected
    regrade(course)
    assert marks_in((course / "out/grades.csv").read_bytes(), "style") == expected
    assert list(ann.rows("ada", ["item", "style", "names"]).keys() ^ {"ada", "bob"}) == []


@pytest.mark.parametrize(("points", "start"), [(1, "zero"), (-1, "full")])
def test_the_usual_start(tmp_path, points, start):
    item = f"{{id: a, text: A, points: {points}}}"
    write(
        tmp_path, {"lab.yaml": f"title: T\nobjectives: [{{id: s, manual: true, rubric: [{item}]}}]"}
    )
    assert load_spec(tmp_path / "lab.yaml").objectives[0].rubric.start == start


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ("examples: f() == 1, rubric_from: zero", "does nothing here"),
        ("manual: true, rubric_from: half", "`full` or `zero`"),
        ("manual: true, rubric: words", "is a list"),
        ("manual: true, rubric: [{text: A, points: 1}]", "`id` is missing"),
        ("manual: true, rubric: [{id: a, text: A, points: .nan}]", "write a number"),
        ("manual: true, rubric: [&a {id: a, text: A, points: 1}, *a]", "id `a` too"),
        ("manual: true, rubric: [{id: a, text: A, points: 1, advice: copied}]", "kind of advice"),
    ],
)
def test_a_bad_rubric_is_refused(tmp_path, keys, problem):
    write(tmp_path, {"lab.yaml": f"title: T\nobjectives: [{{id: s, {keys}}}]"})
    with pytest.raises(grader.SpecError, match=problem):
        load_spec(tmp_path / "lab.yaml")


def test_an_item_that_leaves_the_spec_is_flagged(course):
    Marker(course, "ann").mark("ada", "names")
    write(course, {"lab.yaml": SPEC.replace("id: names", "id: naming")})
    assert "names of style is gone" in regrade(course)["ada"].staff.flags[0].message


def test_adjustments_hold_over_the_desk_without_their_file(course):
    rows = """*,zone,,America/Toronto,
*,due,,2031-03-08 23:59,
*,late,,10% per day,
ada,submitted,,2031-03-10 12:00,
dee,submitted,,2031-03-10 12:00,
bob,mark,style,1,
"""
    write(course, {"late.csv": HEADER + rows})
    regrade(course, adjustments=course / "late.csv")
    (course / "late.csv").rename(course / "away.csv")
    ann = Marker(course, "ann")
    for student in PROGRAMS:
        ann.mark(student)
    ann.do("cyd", "excuse", on=True, reason="Ill.")
    ann.do("dee", "extend", hours=24)
    assert exported(course) == {"ada": "5.6", "bob": "1", "cyd": "", "dee": "2.3"}
    assert ann.flags("bob") == ["A `mark` row for style wins over the desk's marks."]
    ann.do("bob", "settle", flag=ann.look("bob")["flags"][0]["key"])
    ann.do("ada", "total", score=6.5, reason="Agreed.")
    assert ann.flags("bob") == [] and exported(course)["ada"] == "6.5"

    before, _ = current_results(course / "out")
    publish(course / "out")
    assert grader.read_results(course / "out") == before
    (course / "away.csv").rename(course / "late.csv")
    shutil.rmtree(course / "out/.archie")
    regrade(course)
    assert grader.read_results(course / "out") == before


def test_an_excusal_at_the_desk_needs_no_adjustments_and_can_be_undone(course):
    ann = Marker(course, "ann")
    with pytest.raises(grader.InputError, match="no date to extend"):
        ann.do("ada", "extend", hours=24)
    ann.mark("ada")
    ann.do("ada", "excuse", on=True)
    regrade(course)
    shutil.rmtree(course / "out/.archie")
    assert regrade(course)["ada"].staff.excused
    ann.do("ada", "undo")
    assert exported(course)["ada"] == "7"


def test_after_a_resubmission_marks_are_kept_and_flagged_and_comments_follow(course):
    ann = Marker(course, "ann")
    ann.mark("bob", "names")
    ann.do("bob", "comment", text="Not three.", line=3)
    ann.do("bob", "comment", text="Needless.", line=4)
    stale = ann.look("bob")
    again = (
        '# New\n\ndef double(n):\n    """Twice n."""\n    result = n * 2\n    return (2 * n) or 0\n'
    )
    bob = regrade(write(course, {"class/bob/lab.py": again}))["bob"]
    assert bob.score == 6 and "has changed" in bob.staff.flags[0].message
    lost, moved = bob.comments
    assert (moved.message, moved.source.line) == ("Not three.", 5)
    assert lost.source is None and "Needless." in lost.message and "return result" in lost.message
    with pytest.raises(grader.InputError, match="has changed"):
        ann.mark("bob", page=stale)
    ann.do("bob", "settle", flag=ann.look("bob")["flags"][0]["key"])
    assert ann.flags("bob") == []
    assert regrade(write(course, {"class/bob/lab.py": again + "\n"}))["bob"].staff.flags


def test_students_see_items_and_comments_everywhere_and_private_notes_nowhere(course):
    for student in ("bob", "cyd", "dee"):
        shutil.rmtree(course / "class" / student)
    regrade(write(course, {"roster.csv": "id\nada\n"}))
    ann = Marker(course, "ann")
    ann.mark("ada", "names")
    ann.do("ada", "comment", text="Neat <b>sum</b>", line=4)
    ann.do("ada", "comment", text="SECRET doubt", private=True, line=2)
    texts = {to: grader.export(course / "out", to).data for to in FORMATS}
    texts["reports"] = zipfile.ZipFile(io.BytesIO(texts["reports"])).read("ada.html")
    results, _ = current_results(course / "out")
    view = results.submissions[0].view()
    texts["terminal"] = terminal_report(results.mission, view, colour=False).encode()
    for to, text in texts.items():
        assert b"Names say too little (-1)" in text or to == "reports", to
        assert b"Neat" in text and (b"line 4" in text or b"line=4" in text), to
        assert b"SECRET" not in text, to
    assert b"Names say too little" in texts["reports"] and b"<b>sum" not in texts["reports"]
    regrade(course)
    files = [path for path in (course / "out").rglob("*") if path.is_file()]
    assert [path.name for path in files if b"SECRET" in path.read_bytes()] == ["ann.jsonl"]


def test_a_suggestion_becomes_a_comment_and_its_item(course):
    ann = Marker(course, "ann")
    [suggestion] = ann.look("dee")["suggestions"]
    ann.do("dee", "accept", index=suggestion.index)
    ann.mark("dee")
    dee = regrade(course)["dee"]
    assert dee.score == 0.5 and dee.advice == () and dee.comments[0].source.line == 3
    assert ann.look("dee")["suggestions"] == []


def test_a_member_adjusted_alone_has_the_groups_marks(course):
    shutil.rmtree(course / "class")
    files = {
        "class/team1/lab.py": PROGRAMS["ada"],
        "roster.csv": "id,name,group\nada,Ada,team1\nbob,Bob,team1\n",
        "out/adjustments.csv": f"{HEADER}bob,mark,doubles,1,\n",
    }
    regrade(write(course, files))
    Marker(course, "ann").mark("team1", "names")
    assert exported(course) == {"team1": "6", "bob": "3"}


def test_a_folder_of_the_first_release_opens_at_the_desk(tmp_path):
    shutil.copytree(ROOT / "tests/samples/out-1", tmp_path / "out")
    ann = Marker(tmp_path, "ann")
    assert ann.look("bo")["score"] == "3" and ann.look("ada")["files"]
    ann.do("ada", "score", objective="doubles", score=7)
    ann.do("bo", "score", objective="doubles", score=5)
    assert exported(tmp_path) == {"ada": "7", "bo": "3"}, "bo's `mark` row still wins"
    assert "bo: An older ARCHIE adjusted" in grader.export(tmp_path / "out", "csv").notes[0]
