"""Deadlines, extensions, excusals and overrides."""

import json
from datetime import datetime, timezone

import pytest
from support import ROOT, archie, by_id, grade, write

from grader.classroom.dates import BadValue, read_moment, read_zone

SPEC = """
    title: Doubling
    file: lab
    objectives:
      - title: Doubles
        points: 8
        examples: |
          double(5) == 10
      - title: Style
        points: 2
        manual: true
"""
RIGHT, WRONG = "def double(n): return n + n", "def double(n): return n"
SHEET = (ROOT / "tests/samples/adjustments.csv").read_text()
# Blackboard's names, which carry a time with no zone.
HAND_INS = {
    "ada": ("2031-03-04-23-59-30", RIGHT),
    "bo": ("2031-03-06-01-00-00", RIGHT),
    "cy": ("2031-03-06-01-00-00", RIGHT),
    "di": ("2031-03-04-10-00-00", WRONG),
    "0042": ("2031-03-04-10-00-00", WRONG),
    "fay": ("2031-03-05-00-10-00", RIGHT),
    "gus": ("2031-03-09-00-10-00", WRONG),
}
EXPECTED = {"ada": 10, "bo": 8, "cy": 10, "di": 5.5, "0042": None, "fay": 10, "gus": 7}


def lay_out(folder):
    files = {f"class/Lab_{id}_attempt_{when}_lab.py": text for id, (when, text) in HAND_INS.items()}
    return write(folder, {"lab.yaml": SPEC, **files})


def run(folder, *options, status=0):
    done = archie("grade", "lab.yaml", "class", "--out", "out", *options, cwd=folder, status=status)
    return done.stderr if status else by_id(json.loads((folder / "out/results.json").read_bytes()))


def scores(results):
    return {id: result["score"] for id, result in results.items()}


def test_a_mark_by_hand_is_blank_until_it_is_given(tmp_path):
    [result] = grade(tmp_path, SPEC, {"ada": RIGHT}).values()
    assert result["score"] is None and result["objectives"]["doubles"]["score"] == 8


@pytest.mark.slow
def test_each_kind_of_row_changes_the_mark_and_shows_in_the_report(tmp_path):
    results = run(write(lay_out(tmp_path), {"out/adjustments.csv": SHEET}))
    assert scores(results) == EXPECTED
    pages = {id: (tmp_path / f"out/students/{id}.html").read_text() for id in HAND_INS}
    assert "1 day 1 hour 1 minute late. That costs 2 of 10." in pages["bo"]
    assert "moved to 2031-03-06 23:59" in pages["cy"]
    assert "Right idea, &lt;b&gt;wrong&lt;/b&gt; sign" in pages["di"]
    assert "excused" in pages["0042"] and results["0042"]["staff"]["excused"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_sheet_as_a_spreadsheet_saves_it(tmp_path, encoding):
    text = (
        SHEET.replace(",", ";").replace("3.5", "3,5").replace("0042", "42").replace("mark", "MARK")
    )
    text = "Lab 1 adjustments;;;;\n\n" + text.replace("id;kind", "ID;Kind") + ";;;;\n"
    write(lay_out(tmp_path), {"sheet.csv": text.replace("\n", "\r\n").encode(encoding)})
    assert scores(run(tmp_path, "--adjustments", "sheet.csv")) == EXPECTED
    assert scores(run(tmp_path)) == EXPECTED, "the file is remembered"


@pytest.mark.slow
def test_an_override_whose_hand_in_changed_is_flagged(tmp_path):
    def flagged(results):
        return [
            id for id, result in results.items() if "changed" in str(result["staff"].get("flags"))
        ]

    run(lay_out(tmp_path))
    write(
        tmp_path,
        {"out/adjustments.csv": SHEET, "class/Lab_di_attempt_2031-03-04-11-00-00_lab.py": RIGHT},
    )
    assert flagged(run(tmp_path)) == flagged(run(tmp_path)) == ["di"]
    write(tmp_path, {"out/adjustments.csv": SHEET.replace("3.5", "4")})
    assert flagged(run(tmp_path)) == []


def test_every_bad_row_is_named_and_nothing_is_written(tmp_path):
    rows = [
        ("*,due,,3/4/2031,", "could be March 04 or April 03"),
        ("zed,excused,,,", "no student has the id `zed`"),
        ("ada,mark,dobles,1,", "a similar objective is `doubles`"),
        ("ada,mark,style,3,", "3 is more than the 2 there is"),
        ("bo,mark,style,1,", None),
        ("BO,mark,style,2,", "row 6 has a `mark` for bo too"),
        (",mark,,1,", "this row has no id"),
        ("*,late,,lots,", "not a late policy"),
        ("cy,extension,,2 days,", "no date to extend"),
        ("di,submitted,,2031-03-04 10:00,", "has no zone"),
    ]
    sheet = "\n".join(["id,kind,objective,value,comment", *(row for row, _ in rows)])
    lines = run(write(lay_out(tmp_path), {"out/adjustments.csv": sheet}), status=2).split("\nout/")
    expected = [(n, words) for n, (_, words) in enumerate(rows, 2) if words]
    assert len(lines) == len(expected)
    for line, (number, words) in zip(lines, expected, strict=True):
        assert f"adjustments.csv: row {number}: " in line and words in line
    assert not (tmp_path / "out/results.json").exists()


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2031-03-04", "2031-03-05 04:59:59"),
        ("2031-03-04 17:00", "2031-03-04 22:00:59"),
        ("2031-03-04T17:00:00+01:00", "2031-03-04 16:00:00"),
        ("2031-07-04 5pm Europe/Berlin", "2031-07-04 15:00:59"),
        ("3/24/2031 11:59 PM", "2031-03-25 03:59:59"),
        ("24.03.2031 23:59", "2031-03-25 03:59:59"),
        ("Mar 4, 2031 9:05 PM", "2031-03-05 02:05:59"),
    ],
)
def test_a_deadline_as_people_write_it(text, utc):
    found = read_moment(text, read_zone("America/Toronto"), deadline=True)
    assert found == datetime.fromisoformat(utc).replace(tzinfo=timezone.utc)


@pytest.mark.parametrize(
    "text",
    [
        "01/02/2031",
        "March 4",
        "Friday",
        "",
        "2031-11-02 01:30",
        "2031-03-09 02:30",
        "2031-03-04 9:00 CST",
        "13/03/31",
    ],
)
def test_a_doubtful_date_is_refused(text):
    with pytest.raises(BadValue):
        read_moment(text, read_zone("America/Toronto"), deadline=True)


def test_handing_in_nothing_is_0_and_handing_in_a_document_is_flagged(tmp_path):
    files = {
        "class/ada/lab.py": RIGHT,
        "class/bo/lab.docx": "x",
        "roster.csv": "ID\nada\nbo\ncy\ndi",
    }
    results = run(write(tmp_path, {"lab.yaml": SPEC, **files}), "--roster", "roster.csv")
    assert scores(results) == {"ada": None, "bo": None, "cy": 0, "di": 0}
    assert [id for id, result in results.items() if result["staff"].get("flags")] == ["bo"]
    page = (tmp_path / "out/index.html").read_text()
    assert "<b>–</b> mean" in page.replace("&#8211;", "–")
    said = archie(
        "grade", "lab.yaml", "class", "--out", "out", "--roster", "roster.csv", cwd=tmp_path
    )
    assert "Graded 4" in said.stdout and "mean" not in said.stdout
    assert "2 students on &ldquo;Style&rdquo;" in page, "what waits for its mark has not failed"
    sheet = "id,kind,objective,value\n*,mark,style,2\ndi,mark,style,1\n"
    results = run(write(tmp_path, {"out/adjustments.csv": sheet}), "--roster", "roster.csv")
    assert scores(results) == {"ada": 10, "bo": 2, "cy": 0, "di": 1}
