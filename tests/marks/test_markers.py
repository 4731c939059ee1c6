"""Several markers in one folder, and one marker on many students."""

import pytest
from marking import Marker, exported, regrade
from support import write

import grader
from grader.web.desk import team
from grader.web.desk.functions import functions_in

pytest_plugins = ["marking"]


@pytest.mark.parametrize("has_seen", [True, False])
def test_markers_who_disagree_are_shown_both_and_neither_wins(course, has_seen):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    early = None if has_seen else ben.look("ada")
    ann.mark("ada", "names")
    ben.mark("ada", "constants", page=early)
    assert exported(course)["ada"] == ""
    for marker in (ann, ben):
        sides = marker.look("ada")["objectives"][1]["sides"]
        scores = [(side["by"], side["score"]) for side in sides]
        assert scores == [("ann", "2"), ("ben", "0" if has_seen else "0.5")]
        assert "Markers disagree" in marker.flags("ada")[0]
    ben.do("ada", "side", objective="style", edit=sides[0]["edit"])
    assert exported(course)["ada"] == "6" and ann.flags("ada") == []
    ben.do("ada", "undo")
    assert exported(course)["ada"] == ""


def test_agreeing_or_adding_to_unfinished_work_is_no_disagreement(course):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    early = ben.look("ada")
    ann.mark("ada", "names")
    ben.mark("ada", "names", page=early)
    ann.do("bob", "item", objective="style", item="names", on=True)
    ben.mark("bob", "constants")
    assert exported(course, "style") == {"ada": "2", "bob": "0", "cyd": "", "dee": ""}


def test_rival_totals_and_rival_points_leave_the_mark_blank(course, tmp_path):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    early = ben.look("ada")
    ann.do("ada", "total", score=5)
    ben.do("ada", "total", score=4, page=early)
    ann.mark("bob", "names")
    ann.do("bob", "define", objective="style", id="names", text="Names", points=-2)
    unsynced = (course / "out/marks/ann.jsonl").rename(tmp_path / "ann.jsonl")
    ben.do("bob", "define", objective="style", id="names", text="Names", points=-0.5)
    unsynced.rename(course / "out/marks/ann.jsonl")
    assert (exported(course)["ada"], exported(course)["bob"]) == ("", "")
    assert "ann: -2; ben: -0.5" in ben.flags("bob")[0]
    ben.do("bob", "define", objective="style", id="names", text="Names", points=-2)
    ben.do("ada", "total", score=5)
    assert (exported(course)["ada"], exported(course)["bob"]) == ("5", "1")


def test_a_split_is_even_and_a_late_student_moves_nobody(course):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    ann.do("ada", "split", by="student", markers=["ann", "ben"])
    ben.desk.refresh()
    shares = list(ann.desk.mine), list(ben.desk.mine)
    assert len(shares[0]) == len(shares[1]) == 2 and not set(shares[0]) & set(shares[1])
    assert ann.desk.order == ben.desk.order != sorted(ann.desk.order)
    ann.mark(shares[0][0], "names")
    ben.mark(shares[1][0])
    ben.mark(shares[1][1], "names")
    means = team.team(ben.desk)["objectives"][1]["means"]
    assert means == [{"mean": "2", "count": 1}, {"mean": "2.5", "count": 2}]
    regrade(write(course, {"class/abe/lab.py": "x = 1"}))
    for marker, share in zip((ann, ben), shares, strict=True):
        marker.desk.refresh()
        assert [id for id in marker.desk.mine if id != "abe"] == share
    assert ("abe" in ann.desk.mine) != ("abe" in ben.desk.mine)
    ann.do("ada", "split", by="objective", markers=["ann", "ben"], owners={"doubles": "ben"})
    assert [each["id"] for each in ann.look("ada")["objectives"] if each["mine"]] == ["style"]


def test_credit_for_a_group_of_mistakes_and_its_undoing(course):
    ann, ben = Marker(course, "ann"), Marker(course, "ben")
    [group] = [each for each in ann.desk.mistake_groups() if set(each.members) == {"bob", "cyd"}]
    ben.do("cyd", "done", objectives=["doubles"])
    credit = {"do": "credit", "objective": "doubles", "points": 1.5}
    rows = ann.rows("bob", ["mistake", group.id], credit)
    assert (rows["bob"]["effect"], rows["bob"]["chosen"]) == ("0 → 1.5", True)
    assert "overrules ben" in rows["cyd"]["effect"] and not rows["cyd"]["chosen"]
    ann.do_to_many(rows.values(), credit)
    assert exported(course, "doubles") == {"ada": "4", "bob": "1.5", "cyd": "1.5", "dee": "0"}
    ann.do("bob", "undo")
    assert exported(course, "doubles") == {"ada": "4", "bob": "0", "cyd": "0", "dee": "0"}
    [undone, _] = team.history(ann.desk, "cyd")
    assert undone["by"] == "ann" and undone["is_undone"] and "2 students" in undone["summary"]


def test_a_comment_for_the_same_function_lands_on_each_ones_own_line(course):
    ann, comment = Marker(course, "ann"), {"do": "comment", "text": "Not three."}
    rows = ann.rows("bob", ["function", "lab.py", "1"], comment, file="lab.py", line=3)
    ann.do_to_many(rows.values(), comment)
    lines = {
        id: [note.source.text for note in each.comments] for id, each in regrade(course).items()
    }
    assert lines == {"ada": [], "bob": ["    result = n * 3"], "cyd": ["  y=x*3"], "dee": []}


def test_a_bad_action_on_many_saves_nothing(course):
    ann = Marker(course, "ann")
    with pytest.raises(grader.InputError, match="from 0 to 3"):
        ann.do_to_many(
            ann.rows("ada", ["everyone"]).values(),
            {"do": "score", "objective": "style", "score": 4},
        )
    assert not (course / "out/marks").exists()


def test_names_are_hidden_unless_asked_for(course):
    ann = Marker(course, "ann")
    assert "Quill" not in str(ann.look("ada")) and "'ada'" not in str(ann.look("ada"))
    assert ann.look("ada", with_names=True)["label"] == "Ada Quill (ada)"


LOOP = "def f(xs):\n    t = 0\n    for x in xs:\n        t += x.size\n    return max(t, 1)\n"
LOOP_RENAMED = """def g( a ):
\t'''Sum.'''
\ts=0
\tfor size in a:  # all
\t\ts+=size.size

\treturn max(s,
1
)
print(g([]))"""
RACKET_RENAMED = ";; Mine\n(define (g q m) (cond ((< (posn-x q) 10) true)\n(else m)))"
RUST_RENAMED = "fn g(x: u32, y: u32) -> u32 {\n let mut z = x;\n z -= y; // less\n z\n}"
RACKET = "(define (f p n)\n  (cond [(< (posn-x p) 10) true] [else n]))"
RUST = "fn f(a: u32, b: u32) -> u32 { let mut c = a; c -= b; c }"


@pytest.mark.parametrize(
    ("language", "one", "other", "is_same"),
    [
        ("python", LOOP, LOOP_RENAMED, True),
        ("python", LOOP, LOOP.replace("    return", "        return"), False),
        ("python", LOOP, LOOP.replace("t = 0", "t = 2"), False),
        ("python", LOOP, LOOP.replace("max", "min"), False),
        ("python", LOOP, LOOP.replace(".size", ".cost"), False),
        ("python", LOOP, LOOP.replace("(t, 1)", "(x, 1)"), False),
        ("python", "def f(a): return 'x y'", "def f(a): return 'x  y'", False),
        ("python", "def f(a): return LOW", "def f(a): return HIGH", False),
        ("python", "def f(a): return g(a, end=1)", "def f(a): return g(a, sep=1)", False),
        ("python", "async def f(a):\n    return 1", "async def f(a):\n    return 2", False),
        ("python", "async def f(a):\n    return a", "async def g(b):\n  return b", True),
        ("python", f"@cache\n{LOOP}", LOOP, False),
        ("python", f"@keep(\n  1\n)\n@a\n{LOOP}", f"@keep(2)\n@a\n{LOOP}", False),
        ("python", f"x = 1\n@cache\n{LOOP}", f"@cache\n{LOOP_RENAMED}", True),
        ("racket", RACKET, RACKET_RENAMED, True),
        ("racket", RACKET, RACKET.replace("true", "false"), False),
        ("racket", RACKET, RACKET.replace("posn-x", "posn-y"), False),
        ("rust", RUST, RUST_RENAMED, True),
        ("rust", RUST, RUST.replace("c = a; c -= b", "c = b; c -= a"), False),
        ("rust", RUST, RUST.replace("u32", "i32"), False),
    ],
)  # fmt: skip
def test_the_same_but_for_names_and_layout(language, one, other, is_same):
    [first], [second] = functions_in(one, language), functions_in(other, language)
    assert (first.shape == second.shape) == is_same


@pytest.mark.parametrize("language", ["python", "racket", "rust"])
def test_unfinished_code_has_no_function_or_a_part_of_one(language):
    for source in (LOOP, RACKET, RUST):
        for end in range(len(source)):
            assert len(functions_in(source[:end], language)) <= 1
