"""Differences, file names and cells: laws that hold for any text."""

import csv
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_results import MISSION, WRONG, objective, result, results
from msgspec.structs import replace

from grader.model.results import Failure, ObjectiveText
from grader.reports import page_name
from grader.reports.difference import compare
from grader.reports.grades import as_text, grades_csv
from grader.reports.outline import outline
from grader.reports.text import safe

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def drawn(expected, actual, outcome="wrong_value"):
    rows = compare(Failure(outcome, "", "f()", expected, actual))
    return [
        f"{label} " + "".join(f"«{text}»" if marked else text for text, marked in pieces)
        for label, pieces in rows
    ]


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ("«66»", "«67»"),
        ("«66»", "«66.0»"),
        ("«1»", "«-1»"),
        ("[«1», 2, «3»]", "[«3», 2, «1»]"),
        ("[1, 2«, 3»]", "[1, 2]"),
        ("…, 7, «8», 9, 10, 1…", "…, 7, «800», 9, 10,…"),
    ],
)
def test_the_difference_is_marked(expected, actual):
    plain = (text.replace("«", "").replace("»", "") for text in (expected, actual))
    assert drawn(*plain) == [f"expected {expected}", f"actual {actual}"]


def test_a_difference_that_cannot_be_seen_is_made_visible():
    assert drawn("'# #'", "'# # '")[1] == "actual '# #«·»'"
    assert drawn("'a b'", "'a\xa0b'") == ["expected 'a«·»b'", "actual 'a«\\xa0»b'"]


def test_output_is_compared_line_by_line():
    assert drawn("a b\nc\nend\n", "a b\ndebug\nc\nend", "wrong_output") == [
        "same a·b↵",
        "actual «debug↵»",
        "same c↵",
        "expected end«↵»",
        "actual end",
    ]
    assert drawn("a\n", "", "wrong_output") == ["expected «a↵»", "actual (no output)"]


def test_a_late_difference_in_long_output_is_not_clipped_away():
    start = "".join(f"{n}\n" for n in range(500))
    rows = drawn(start + "x\n", start + "y\n", "wrong_output")
    assert rows[2] == " … 496 matching lines"
    assert rows[-2:] == ["expected «x»↵", "actual «y»↵"]


@quick
@given(st.text("ab1 ,…\n"), st.text("ab1 ,…\n"), st.sampled_from(["wrong_value", "wrong_output"]))
def test_something_is_marked_exactly_when_texts_differ(expected, actual, outcome):
    assert ("«" in "".join(drawn(expected, actual, outcome))) == (expected != actual)


@quick
@given(st.text("ab1,…"), st.text("ab1,…"))
def test_marking_loses_nothing(expected, actual):
    rows = [row.replace("«", "").replace("»", "") for row in drawn(expected, actual)]
    assert rows == [f"expected {expected}", f"actual {actual}"]


def test_safe_shows_what_would_act_and_keeps_the_rest():
    assert safe("\x1b[2J\0\r\x9b\u202e\udcff") == r"\x1b[2J\x00\r\x9b\u202e\udcff"
    assert safe("é日 👩‍🚀\tx\n") == "é日 👩‍🚀\tx\n"


@quick
@given(st.text(st.characters(exclude_categories=())))
def test_safe_text_holds_no_control(text):
    shown = safe(text)
    assert safe(shown) == shown
    assert all(unicodedata.category(c) not in ("Cc", "Cs") or c in "\t\n" for c in shown)


def test_an_ordinary_id_names_its_page():
    for id in ("s01", "Zoë O'Neil", "Zoe\u0308", "李 雷", "a.b@c", "50% #1"):
        assert page_name(id) == f"{id}.html"


def test_any_other_id_gets_a_safe_name_of_its_own():
    ids = ["", "..", "../x", "a/b", "a\\b", "a:b", "NUL", "con.x", "a\n", "\udcff", "é" * 300]
    ids += [page_name(id).removesuffix(".html") for id in ids]
    names = [page_name(id) for id in ids]
    assert len(set(names)) == len(ids)
    assert all(n.isascii() and len(n) < 100 and not set(n[:-5]) & set("./\\:\n") for n in names)


def sheet(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_sheet_has_each_mark_and_keeps_a_blank_blank():
    data = grades_csv(
        results(
            result(objective(1, WRONG, score=0.5), id="007", name="Zoë, Q"),
            result(objective(0, met=False, score=None), id="=1+1"),
        )
    )
    assert data.startswith(b"\xef\xbb\xbfid,")
    assert sheet(data) == [
        ["id", "name", "score", "max_score", "first", "second", "third"],
        ["007", "Zoë, Q", "2.5", "3", "1", "0.5", "1"],
        ["'=1+1", "", "", "3", "", "1", "1"],
    ]


def test_an_objective_cannot_take_the_totals_column():
    mission = replace(
        MISSION, objectives=(ObjectiveText(id="score", title="Keeps score", points=1),)
    )
    data = grades_csv(results(mission=mission))
    assert data == b"id,name,score,max_score,objective:score\r\n"


@pytest.mark.parametrize("cell", ["=A1", "+1", "-1", "@x", " =A1", "\t=A1", "＝A1"])
def test_no_cell_is_a_formula(cell):
    assert as_text(cell).startswith("'")
    assert as_text(f"Ada;{cell}").startswith("Ada;'")


def test_an_ordinary_cell_is_left_alone():
    assert as_text("Anne-Marie a@b.c") == "Anne-Marie a@b.c"


def test_the_count_of_objectives_leaves_out_those_that_only_staff_can_mark():
    view = result(objective(0, WRONG), objective(1, met=False, score=None))
    assert outline(view).voice == "I count 1 of 2 objectives met. Only one to go."
